//! What a runner gives a step: a depth-1 checkout of a remote, an event, and files for its results.

use serde_json::{Value, json};

use super::{Project, Run};

pub struct Job {
    pub checkout: Project,
}

impl Project {
    /// Checks a commit of this repository out as actions/checkout does.
    pub fn job(&self, revision: &str, event: &str, payload: Value) -> Job {
        let folder = tempfile::Builder::new().tempdir_in(self.outside("")).unwrap().keep();
        self.at(&folder).write("event.json", payload.to_string()).git("init -q checkout");
        let checkout = self.at(folder.join("checkout"));
        checkout.git(&format!("remote add origin file://{}", self.root.display()));
        checkout.git(&format!("fetch -q --no-tags --depth=1 origin {}:refs/remotes/pull/7/merge", self.id(revision)));
        checkout.git("checkout -q --detach FETCH_HEAD");
        let files = [
            ("GITHUB_EVENT_PATH", "event.json"),
            ("GITHUB_OUTPUT", "output"),
            ("GITHUB_STEP_SUMMARY", "summary"),
            ("RUNNER_TEMP", "temp"),
        ];
        let checkout = files.iter().fold(checkout, |checkout, (name, file)| checkout.with(name, folder.join(file)));
        Job { checkout: checkout.with("CI", "true").with("GITHUB_EVENT_NAME", event) }
    }

    /// Makes the test merge of a branch into main, and returns the event. As on GitHub, `base.sha` may be out of date.
    pub fn open_pull_request(&self, branch: &str) -> Value {
        self.git("checkout -q -B merge main");
        self.git(&format!("merge -q --no-ff {branch}"));
        self.git("checkout -q main");
        let base = self.git(&format!("merge-base main {branch}")).stdout;
        json!({"number": 7, "pull_request": {"number": 7, "head": {"sha": self.id(branch)}, "base": {"ref": "main", "sha": base.trim()}}})
    }

    pub fn pull_request(&self, branch: &str) -> Job {
        self.job("merge", "pull_request", self.open_pull_request(branch))
    }
}

impl Job {
    pub fn with(&self, name: &str, value: &str) -> Self {
        Self { checkout: self.checkout.with(name, value) }
    }

    pub fn run(&self) -> Run {
        self.checkout.write("../output", "").write("../summary", "").run("action")
    }

    pub fn output(&self, name: &str) -> String {
        self.checkout
            .read("../output")
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix('='))
            .unwrap()
            .to_owned()
    }

    pub fn summary(&self) -> String {
        self.checkout.read("../summary")
    }

    /// Runs, and gives `basename:status` for each unit of the plan.
    #[track_caller]
    pub fn finds(&self, exit_code: i32) -> String {
        self.run().exits(exit_code);
        let plan: Value = serde_json::from_str(&self.checkout.read(&self.output("plan"))).unwrap();
        let units =
            plan["units"].as_array().unwrap().iter().map(|unit| format!("{}:{}", unit["basename"], unit["status"]));
        units.collect::<Vec<_>>().join(" ").replace('"', "")
    }
}

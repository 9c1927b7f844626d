//! A project whose `pdd` is a script, and whose example and tests are scripts too.

use super::calc::*;
use super::{Project, Run};

/// A run fails while its marker is in the code.
pub const RUN_COMMANDS: &str =
    "run:\n  python:\n    example: 'sh \"$HOME/run\" CRASH {code}'\n    test: 'sh \"$HOME/run\" FAIL {code} {tests}'\n";

impl Project {
    pub fn with_stand_in(&self) -> Self {
        let home = self.home();
        home.script("pdd", include_str!("pdd_stand_in.sh")).write("calls", "");
        home.write("run", "[ ! -f \"$HOME/during-$1\" ] || . \"$HOME/during-$1\"\n! grep -q \"$1\" \"$2\" || { echo 1 failed; exit 1; }\necho 2 passed\n");
        self.write(".pdd-hook.yaml", RUN_COMMANDS).commit("Configure");
        self.with("PDD_HOOK_PDD", self.outside("pdd"))
    }

    pub fn home(&self) -> Self {
        self.at(self.outside(""))
    }

    /// The operations that pdd was asked for since the last call of this.
    pub fn calls(&self) -> String {
        let calls = self.home().read("calls");
        self.home().write("calls", "");
        calls.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Makes the model start each generation from the first version of the code, and so drop every hand edit.
    pub fn forgetful(&self) -> &Self {
        self.home().write("forgetful", CODE_TEXT);
        self
    }

    /// A fix and a request are about one statement, and the model's answer has only the request.
    pub fn clashing() -> Self {
        let project = Self::calc().with_stand_in();
        project.replace(CODE, "a / b", "a / (b or 1)").commit("Survive zero");
        project.replace(PROMPT, "the quotient.\n", "the quotient.\nIt rounds towards minus infinity.\n");
        project.home().write("forgetful", CODE_TEXT.replace("a / b", "a // b"));
        project
    }

    pub fn request(&self, feature: &str) -> &Self {
        self.append(PROMPT, &format!("Support {feature}.\n"))
    }

    /// Syncs, and asserts that nothing is left to do, also once that is committed.
    #[track_caller]
    pub fn syncs(&self, arguments: &str) -> Run {
        let run = self.run(&format!("sync {arguments}")).exits(0);
        for _ in 0..2 {
            assert!(
                self.status("--all").split(' ').all(|status| status == "in_sync"),
                "{}\n{}",
                run.all(),
                self.run("check --all").all()
            );
            self.run("sync --yes").exits(0).says("nothing to sync");
            self.commit("Sync");
        }
        run
    }
}

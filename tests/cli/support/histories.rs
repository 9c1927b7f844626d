//! Generated histories of the `calc` unit, with merges, squashes, reverts, renames and reformatting.

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use super::Project;
use super::calc::*;

const HISTORIES: u32 = 10;
const TOPICS: [&str; 6] = ["retry", "expiry", "unicode", "audit", "rounding", "budget"];

#[derive(Debug, Clone, Copy)]
pub enum Edit {
    Request,
    Fix,
    Both,
    Regenerate,
    Stamp(&'static str),
    Reset,
    Include,
    Test,
    NewUnit,
    Format,
}

#[derive(Debug, Clone, Copy)]
pub enum Lead {
    Nothing,
    /// A side branch that starts this many commits back is merged.
    Merge(Edit, usize),
    Squash(Edit, Edit),
    Revert,
    Rename,
}

/// What is committed first, and the edits that are then staged.
pub type Step = (Lead, Vec<Edit>);

fn steps() -> impl Strategy<Value = Vec<Step>> {
    use Edit::*;
    let (example, update) = (Stamp("example"), Stamp("update"));
    let edits =
        vec![Request, Request, Fix, Fix, Both, Regenerate, example, update, Reset, Include, Test, NewUnit, Format];
    let edit = || prop::sample::select(edits.clone());
    let lead = prop_oneof![
        5 => Just(Lead::Nothing),
        2 => (edit(), 0..2usize).prop_map(|(edit, back)| Lead::Merge(edit, back)),
        1 => (edit(), edit()).prop_map(|(first, second)| Lead::Squash(first, second)),
        1 => Just(Lead::Revert),
        1 => Just(Lead::Rename),
    ];
    prop::collection::vec((lead, prop::collection::vec(edit(), 1..=2)), 1..=12)
}

/// Checks a property on each history, and shrinks one that fails.
pub fn for_each_history(check: impl Fn(&[Step])) {
    let rng_seed = RngSeed::Fixed(1);
    let config = ProptestConfig {
        cases: HISTORIES,
        rng_seed,
        max_shrink_iters: 60,
        failure_persistence: None,
        ..Default::default()
    };
    let outcome = TestRunner::new(config).run(&steps(), |steps| {
        check(&steps);
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

pub struct History {
    pub project: Project,
    /// The prompt's and the code's paths, which a rename changes.
    pub prompt: String,
    pub code: String,
    edits: usize,
}

impl History {
    pub fn new() -> Self {
        let project = Project::repository();
        project.write_calc().write("docs/style.md", "Be brief.\n");
        project.write(PROMPT, format!("<include>docs/style.md</include>\n{PROMPT_TEXT}")).commit("Add");
        Self { project: project.with_stand_in(), prompt: PROMPT.into(), code: CODE.into(), edits: 0 }
    }

    fn stamp(&self, command: &str) {
        let fingerprint = self.prompt.replace("prompts/", ".pdd/meta/").replace(".prompt", ".json");
        self.project.stamp_files(command, [&self.prompt, &self.code, &fingerprint]);
    }

    pub fn edit(&mut self, edit: Edit) {
        self.edits += 1;
        let (project, prompt, code) = (&self.project, &self.prompt, &self.code);
        let name = format!("{}_{}", TOPICS[self.edits % TOPICS.len()], self.edits);
        let (request, feature) = (format!("Support {name}.\n"), format!("{name} = read(\"{name}\")\n"));
        match edit {
            Edit::Request => _ = project.append(prompt, &request),
            Edit::Fix => _ = project.append(code, &feature),
            Edit::Both => _ = project.append(prompt, &request).append(code, &feature),
            Edit::Regenerate => {
                project.append(prompt, &request).write(code, format!("{CODE_TEXT}{feature}"));
                self.stamp("generate");
            }
            Edit::Stamp(command) => self.stamp(command),
            Edit::Reset => _ = project.write(code, CODE_TEXT),
            Edit::Include => _ = project.append("docs/style.md", &request),
            Edit::Test => _ = project.append(TEST, &format!("# {name}\n")),
            Edit::NewUnit => {
                _ = project.write(&format!("prompts/{name}_go.prompt"), "<include>docs/style.md</include>\n")
            }
            Edit::Format => {
                project.write(code, project.read(code).replace('"', "'").replace("a + b\n", "(a +\n        b)\n"));
            }
        }
    }

    fn lead(&mut self, lead: Lead) {
        let project = self.project.clone();
        let has_same_paths =
            |back: usize| project.try_git(&format!("cat-file -e HEAD~{back}:{}", self.prompt)).code == 0;
        let (edits, back, merge) = match lead {
            Lead::Merge(edit, back) if has_same_paths(back) => (vec![edit], back, "merge -q -X theirs side"),
            Lead::Squash(first, second) => (vec![first, second], 0, "merge -q --squash side"),
            Lead::Revert if has_same_paths(2) => {
                project.git("revert --no-commit -m 1 HEAD");
                project.commit("Revert");
                return;
            }
            Lead::Rename => {
                let old = [self.prompt.clone(), self.code.clone()];
                [self.prompt, self.code] = old.clone().map(|file| file.replace("calc", "calcs"));
                project.git(&format!("mv {} {}", old[0], self.prompt));
                project.git(&format!("mv {} {}", old[1], self.code));
                project.commit("Rename");
                return;
            }
            _ => return,
        };
        project.git(&format!("checkout -q -B side HEAD~{back}"));
        for edit in edits {
            self.edit(edit);
            project.commit("Side");
        }
        project.git("checkout -q main");
        project.git(merge);
        project.commit("Land");
    }

    /// Takes the step up to the point at which it can be committed.
    pub fn stage(&mut self, (lead, edits): &Step) -> &Project {
        self.lead(*lead);
        edits.iter().for_each(|edit| self.edit(*edit));
        self.project.git("add -A");
        &self.project
    }
}

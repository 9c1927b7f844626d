//! The steps that take a unit from its status to `in_sync`.

use serde::{Deserialize, Serialize};

use crate::verdict::plan::{Operation, Status, UnitPlan};

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Pdd(Operation),
    /// Each runs `crash` or `fix` as long as it fails.
    RunExample,
    RunTests,
}

/// What the unit has, beyond what its plan says.
pub struct Holdings {
    pub is_runnable: bool,
    pub has_example: bool,
    /// The example is missing, or nobody has edited it since it was generated.
    pub may_write_example: bool,
    pub has_tests: bool,
    /// The project has examples that `auto-deps` could choose from.
    pub has_other_examples: bool,
}

/// `left_over` are the steps that a stopped sync did not get to.
pub fn steps(entry: &UnitPlan, holdings: &Holdings, left_over: &[Step]) -> Vec<Step> {
    use Operation::{AutoDeps, Crash, Example, Generate, Test, Update, Verify};
    let generates =
        matches!(entry.status, Status::New | Status::PromptAhead | Status::ContextChanged | Status::Diverged);
    let is_planned = |operation| entry.next_operation == operation || entry.follow_up_operations.contains(&operation);
    let writes_example = holdings.is_runnable && holdings.may_write_example && (generates || is_planned(Example));
    let writes_tests = holdings.is_runnable && !holdings.has_tests && (generates || is_planned(Test));
    let has_example = holdings.is_runnable && (holdings.has_example || writes_example);
    let steps = [
        (Step::Pdd(AutoDeps), is_planned(AutoDeps) && holdings.has_other_examples),
        (Step::Pdd(Generate), generates),
        (
            Step::Pdd(Update),
            matches!(entry.status, Status::CodeAhead | Status::Diverged) || generates && !entry.manual_edits.is_empty(),
        ),
        (Step::Pdd(Example), writes_example),
        (Step::RunExample, has_example && (generates || writes_example || is_planned(Verify) || is_planned(Crash))),
        (Step::Pdd(Verify), has_example && is_planned(Verify)),
        (Step::Pdd(Test), writes_tests),
        (Step::RunTests, holdings.is_runnable && (holdings.has_tests || writes_tests)),
    ];
    steps.into_iter().filter(|(step, is_due)| *is_due || left_over.contains(step)).map(|(step, _)| step).collect()
}

/// pdd's own estimates, in US dollars.
pub fn estimate(operation: Operation) -> f64 {
    match operation {
        Operation::AutoDeps => 0.10,
        Operation::Generate => 0.50,
        Operation::Example => 0.30,
        Operation::Crash => 0.40,
        Operation::Verify => 0.35,
        Operation::Test => 0.60,
        Operation::Fix => 0.45,
        Operation::Update => 0.25,
        Operation::Nothing | Operation::ManualMerge => 0.0,
    }
}

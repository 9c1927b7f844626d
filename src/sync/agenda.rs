//! The steps that take a unit from its status to `in_sync`.

use serde::{Deserialize, Serialize};

use crate::verdict::plan::Operation;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Pdd(Operation),
    /// Each runs `crash` or `fix` as long as it fails.
    RunExample,
    RunTests,
}

impl Step {
    /// What a run is of.
    pub fn subject(self) -> &'static str {
        if self == Self::RunExample { "the example" } else { "the tests" }
    }
}

/// What the unit has, beyond what its plan says.
pub struct Holdings {
    pub is_runnable: bool,
    pub has_example: bool,
    /// The example is missing, or nobody has edited it since it was generated.
    pub may_write_example: bool,
    pub has_tests: bool,
}

/// `left_over` are the steps that a stopped sync did not get to.
pub fn steps(operations: &[Operation], holdings: &Holdings, left_over: &[Step]) -> Vec<Step> {
    use Operation::{AutoDeps, Crash, Example, Generate, Test, Update, Verify};
    let is_planned = |operation| operations.contains(&operation);
    let generates = is_planned(Generate);
    let writes_example = holdings.is_runnable && holdings.may_write_example && is_planned(Example);
    let writes_tests = holdings.is_runnable && !holdings.has_tests && is_planned(Test);
    let has_example = holdings.is_runnable && (holdings.has_example || writes_example);
    let steps = [
        (Step::Pdd(AutoDeps), is_planned(AutoDeps)),
        (Step::Pdd(Generate), generates),
        (Step::Pdd(Update), is_planned(Update)),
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

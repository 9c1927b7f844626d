//! Step outputs: the counts, the files, and a matrix that spreads a sync over runners.

use serde_json::json;

use crate::verdict::order;
use crate::verdict::plan::{Level, Plan, UnitPlan};

/// A matrix makes at most this many jobs.
const JOBS: usize = 256;
/// A job's outputs hold 1 MB, counted in UTF-16.
const MATRIX_BYTES: usize = 450_000;

/// The units that `sync` can work on, in groups that do not depend on each other, each in dependency order.
fn groups(plan: &Plan) -> (Vec<Vec<&str>>, usize) {
    let wanted: Vec<&UnitPlan> = plan.units.iter().filter(|unit| unit.can_be_synced()).collect();
    let mut room = MATRIX_BYTES - 30 * JOBS;
    let fits = |unit: &&&UnitPlan| {
        room.checked_sub(json!(unit.prompt).to_string().len() + 1).map(|left| room = left).is_some()
    };
    let units: Vec<_> = wanted.iter().take_while(fits).copied().collect();
    let mut groups = vec![Vec::new(); JOBS];
    for (number, component) in
        order::components(&order::dependencies(units.iter().map(|unit| (&unit.prompt, &unit.depends_on))))
            .into_iter()
            .enumerate()
    {
        groups[number % JOBS].extend(component.into_iter().map(|at| units[at].prompt.as_str()));
    }
    groups.retain(|group| !group.is_empty());
    (groups, wanted.len() - units.len())
}

/// Each output with its value, and how many units did not fit into the matrix.
pub fn of(plan: &Plan) -> (Vec<(&'static str, String)>, usize) {
    let count = |level| plan.units.iter().filter(|unit| unit.status.level() == level).count().to_string();
    let (groups, left_out) = groups(plan);
    let include: Vec<_> =
        (1..).zip(&groups).map(|(group, units): (usize, _)| json!({"group": group, "units": units})).collect();
    let outputs = vec![
        ("base", plan.base.clone().unwrap_or_default()),
        ("conflicts", count(Level::Conflict)),
        ("drift", count(Level::Drift)),
        ("notes", count(Level::Note)),
        ("groups", groups.len().to_string()),
        ("matrix", json!({"include": include}).to_string()),
    ];
    (outputs, left_out)
}

//! Which units a person needs to hear about, grouped by cause, worst first.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::text::{count, shell_path};
use crate::verdict::plan::{Level, Origin, Part, Plan, Status, UnitPlan};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// In the middle of a commit: only what calls for action.
    Hook,
    /// Asked about a change.
    Change,
    /// Asked about every unit, or about named ones.
    Everything,
}

/// Units that have one status for one cause.
pub struct Finding<'a> {
    pub status: Status,
    pub cause: String,
    pub command: Option<String>,
    /// The included file through which the change reaches them.
    pub include: Option<&'a str>,
    pub units: Vec<&'a UnitPlan>,
}

impl Finding<'_> {
    /// Whether the base had all of it already.
    pub fn is_inherited(&self) -> bool {
        self.units.iter().all(|unit| unit.origin == Origin::Inherited)
    }
}

pub(super) fn concerns(unit: &UnitPlan, audience: Audience) -> bool {
    let edited = |part| unit.changed.contains(&part);
    match unit.status {
        _ if unit.adopted.is_some() => false,
        _ if audience == Audience::Everything || !unit.advice.is_empty() && unit.status.level() < Level::Drift => true,
        Status::InSync | Status::CoEdited if audience == Audience::Hook => false,
        Status::InSync => unit.origin == Origin::Fixed,
        Status::ContextChanged => edited(Part::Include) || edited(Part::Prompt) && unit.origin != Origin::Inherited,
        _ => unit.origin != Origin::Inherited || edited(Part::Prompt) || edited(Part::Code),
    }
}

pub fn group(plan: &Plan, audience: Audience) -> Vec<Finding<'_>> {
    let units: Vec<_> = plan.units.iter().filter(|unit| concerns(unit, audience)).collect();
    let mut reached: FxHashMap<&str, usize> = FxHashMap::default();
    for include in
        units.iter().filter(|unit| unit.status == Status::ContextChanged).flat_map(|unit| &unit.changed_includes)
    {
        *reached.entry(include).or_default() += 1;
    }
    for cause in units.iter().filter_map(|unit| unit.shared_cause.as_deref()) {
        *reached.entry(cause).or_default() += 1;
    }
    let (mut findings, mut positions) = (Vec::<Finding<'_>>::new(), FxHashMap::default());
    for unit in units {
        let widest = unit.changed_includes.iter().rev().max_by_key(|include| reached.get(include.as_str()));
        let (cause, command) = match (unit.status, widest) {
            (Status::ContextChanged, Some(include)) if reached[include.as_str()] > 1 => (
                format!("the included file {include} changed"),
                Some(format!("pdd-hook sync --including {}", shell_path(include))),
            ),
            _ if let Some(cause) = unit.shared_cause.as_ref().filter(|cause| reached[cause.as_str()] > 3) => {
                (cause.clone(), unit.command.clone())
            }
            (Status::InSync | Status::CoEdited, _) => (unit.reason.clone(), None),
            _ => (unit.reason.clone(), unit.command.clone()),
        };
        let include = widest.filter(|_| unit.status == Status::ContextChanged).map(String::as_str);
        let at = *positions.entry((unit.status, cause.clone())).or_insert(findings.len());
        match findings.get_mut(at) {
            Some(finding) => finding.units.push(unit),
            None => findings.push(Finding { status: unit.status, cause, command, include, units: vec![unit] }),
        }
    }
    for finding in findings.iter_mut().filter(|finding| finding.status == Status::Unfinished && finding.units.len() > 1)
    {
        finding.command = Some("pdd-hook sync".to_owned());
    }
    findings.sort_by_key(|finding| (Reverse(finding.status.level()), finding.is_inherited(), Reverse(finding.status)));
    findings
}

/// "1 conflict, 2 drifted, 3 notes".
pub fn tally(findings: &[Finding<'_>]) -> String {
    let units = |level| {
        findings
            .iter()
            .filter(|finding| finding.status.level() == level)
            .map(|finding| finding.units.len())
            .sum::<usize>()
    };
    let parts = [Level::Conflict, Level::Drift, Level::Note, Level::Fine]
        .into_iter()
        .filter(|level| units(*level) > 0)
        .map(|level| match level {
            Level::Conflict => count(units(level), "conflict"),
            Level::Drift => format!("{} drifted", units(level)),
            Level::Note => count(units(level), "note"),
            Level::Fine => format!("{} in sync", units(level)),
        });
    parts.collect::<Vec<_>>().join(", ")
}

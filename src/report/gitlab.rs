//! GitLab's Code Quality report, which a merge request shows beside its diff.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::findings::{Audience, concerns};
use super::waivers;
use crate::error::Result;
use crate::project::fingerprint::sha256;
use crate::text::{printable, shorten};
use crate::verdict::plan::{DropCause, EditLines, Gate, Level, Plan, Status, UnitPlan};

const LOST_EDITS_SHOWN: usize = 3;
const EDIT_BYTES: usize = 300;

struct Issue<'a> {
    check: &'a str,
    severity: &'a str,
    description: String,
    path: &'a str,
    line: u32,
    /// What tells it from the unit's other issues of this check, and stays the same from one pipeline to the next.
    identity: String,
}

impl Issue<'_> {
    fn to_json(&self, unit: &UnitPlan) -> Value {
        let description = format!("{}: {}", unit.basename, self.description);
        json!({
            "description": printable(&description),
            "check_name": format!("pdd-hook/{}", self.check),
            "fingerprint": sha256(format!("{}\0{}\0{}", self.check, unit.prompt, self.identity).as_bytes()),
            "severity": self.severity,
            "location": {"path": self.path, "lines": {"begin": self.line}},
        })
    }
}

fn lines(edit: &EditLines) -> String {
    let joined = edit.lines.iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ");
    shorten(&joined, EDIT_BYTES).into_owned()
}

fn finding(unit: &UnitPlan, gate: Gate) -> Issue<'_> {
    let severity = match unit.status.level() {
        _ if gate.fails(unit) => "blocker",
        Level::Conflict => "critical",
        Level::Drift => "major",
        Level::Note | Level::Fine => "info",
    };
    let mut description = unit.reason.clone();
    description.extend(unit.lost_edits.iter().take(LOST_EDITS_SHOWN).map(|edit| format!(". Lost: {}", lines(edit))));
    description.extend(unit.command.iter().map(|command| format!(". Run: {command}")));
    let (path, line) = (&unit.location.path, unit.location.start_line);
    Issue { check: unit.status.name(), severity, description, path, line, identity: String::new() }
}

/// What the change waives, and the hand edits whose loss it waives.
fn waived(unit: &UnitPlan) -> Vec<Issue<'_>> {
    let mut issues = Vec::new();
    for waiver in &unit.waivers {
        let description = format!("waived with {}: {}", waivers::means(waiver.kind), waiver.reason);
        let identity = waiver.reason.clone();
        issues.push(Issue { check: "waived", severity: "info", description, path: &unit.prompt, line: 1, identity });
    }
    for drop in unit.dropped_edits.iter().filter(|drop| drop.cause == DropCause::Accepted) {
        let (symbol, lines) = (waivers::symbol(&drop.edit.symbol), lines(&drop.edit));
        let description = format!("this change drops a hand edit to {symbol}, and waives that: {lines}");
        let (path, identity) = (&unit.paths.code, format!("{symbol}\0{lines}"));
        issues.push(Issue { check: "waived_loss", severity: "minor", description, path, line: 1, identity });
    }
    issues
}

pub fn render(plan: &Plan, audience: Audience, gate: Gate) -> Result<String> {
    let mut units: Vec<_> = plan.units.iter().collect();
    units.sort_by_key(|unit| Reverse(unit.status));
    let mut issues = Vec::new();
    for unit in units {
        if unit.status > Status::CoEdited && concerns(unit, audience) {
            issues.push(finding(unit, gate).to_json(unit));
        }
        issues.extend(waived(unit).iter().map(|issue| issue.to_json(unit)));
    }
    super::json(&issues)
}

//! What a coding agent is told: a few lines, and only what it can act on.

use super::lost_lines;
use crate::engine::{LapseKind, UnitLapses};
use crate::report::reasons::{accept_command, reason, symbols};
use crate::text::{count, printable, some_of};
use crate::verdict::plan::{LostEdit, Status};

const UNITS_NAMED: usize = 5;

pub fn after_tool(units: &[UnitLapses]) -> String {
    let mut lines = Vec::new();
    for unit in units.iter().take(UNITS_NAMED) {
        let (prompt, code) = (&unit.assessment.unit.prompt, &unit.assessment.unit.code.path);
        let wiped_out = wiped_out(unit);
        if !wiped_out.is_empty() {
            lines.push(format!("pdd-hook: your change to {code} wipes out hand-written work that {prompt} lacks:"));
            lines.extend(wiped_out);
            lines.push("Put it back now, unless the user asked you to drop it.".to_owned());
        } else if let Some(edit) = unrecorded(unit) {
            lines.push(format!("pdd-hook: {code} is generated from {prompt}, which does not record {edit}."));
            lines.push(format!("The next regeneration could undo it. {}", how_to_record(prompt)));
        }
    }
    finish(lines, units)
}

pub fn before_stop(units: &[UnitLapses]) -> String {
    let mut lines =
        vec!["pdd-hook: before you stop, bring the prompts and code that you changed back in step.".to_owned()];
    for unit in units.iter().take(UNITS_NAMED) {
        let assessment = &unit.assessment;
        let (prompt, code) = (&assessment.unit.prompt, &assessment.unit.code.path);
        let (status, wiped_out) = (assessment.verdict.status, wiped_out(unit));
        match unrecorded(unit) {
            _ if !wiped_out.is_empty() => {
                lines.push(format!("- {code} has lost hand-written work:"));
                lines.extend(wiped_out);
                lines.push(format!("  Put it back. If the user asked you to drop it, run: {}", accept_command(prompt)));
            }
            Some(edit) if status != Status::Broken => {
                lines.push(format!("- {prompt} does not record {edit} in {code}. {}", how_to_record(prompt)));
            }
            _ => lines.push(format!("- {prompt}: {}. {}", reason(assessment), remedy(status, code))),
        }
    }
    lines.push("You are asked only once. If something must stay as it is, tell the user why.".to_owned());
    finish(lines, units)
}

/// "your edit to divide".
fn unrecorded(unit: &UnitLapses) -> Option<String> {
    let mut edits = Vec::new();
    for lapse in &unit.lapses {
        if let LapseKind::Unrecorded(edit) = &lapse.kind {
            edits.push(edit.clone());
        }
    }
    let symbols = symbols(edits.iter());
    let place = if symbols.is_empty() { String::new() } else { format!(" to {}", some_of(&symbols)) };
    (!edits.is_empty()).then(|| format!("your edit{place}"))
}

fn wiped_out(unit: &UnitLapses) -> Vec<String> {
    let mut edits: Vec<LostEdit> = Vec::new();
    for lapse in &unit.lapses {
        if let LapseKind::WipedOut(edit) = &lapse.kind {
            edits.push(edit.clone());
        }
    }
    lost_lines(&edits, true).into_iter().map(|line| format!("  {line}")).collect()
}

fn how_to_record(prompt: &str) -> String {
    format!(
        "Describe the new behaviour in the prompt, naming each function or class. Only if behaviour is unchanged, run instead: {}",
        accept_command(prompt)
    )
}

fn remedy(status: Status, code: &str) -> String {
    match status {
        Status::Broken => "Mend that.".to_owned(),
        Status::Orphaned => format!("Put the prompt back, or remove {code} too."),
        _ => format!("Make {code} do what the prompt asks."),
    }
}

fn finish(mut lines: Vec<String>, units: &[UnitLapses]) -> String {
    if units.len() > UNITS_NAMED {
        lines.push(format!("`pdd-hook check` lists these and {}.", count(units.len() - UNITS_NAMED, "more unit")));
    }
    lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
}

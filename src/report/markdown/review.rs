//! The sections on what a change waives and drops, which a passing change has too.

use super::{Section, code, escape, unit_list};
use crate::report::waivers;
use crate::text::{count, printable, shorten};
use crate::verdict::plan::{DropCause, EditLines, Plan, UnitPlan, Waiver};

const LINES_SHOWN: usize = 30;
const ITEMS_IN_A_CELL: usize = 5;
const LINES_IN_A_CELL: usize = 3;

/// Hand edits that the change wipes out, with or without a waiver.
pub fn wiped_out(plan: &Plan) -> Section {
    let mut items = Vec::new();
    for unit in &plan.units {
        items.extend(unit.lost_edits.iter().map(|edit| dropped(unit, edit, "**not waived**")));
    }
    for unit in &plan.units {
        let accepted = unit.dropped_edits.iter().filter(|drop| drop.cause == DropCause::Accepted);
        items.extend(accepted.map(|drop| dropped(unit, &drop.edit, "**waived**")));
    }
    Section { opening: "\n#### Hand edits that this change drops\n".to_owned(), items, noun: "more edit", closing: "" }
}

/// Those that it takes away in the ordinary course of work, folded up.
pub fn retired(plan: &Plan) -> Section {
    let mut items = Vec::new();
    for unit in &plan.units {
        let others = unit.dropped_edits.iter().filter(|drop| drop.cause != DropCause::Accepted);
        items.extend(others.map(|drop| dropped(unit, &drop.edit, waivers::cause(drop.cause))));
    }
    let summary = format!("It removes or replaces {} without needing a waiver", count(items.len(), "hand edit"));
    let opening = format!("\n<details><summary>{summary}</summary>\n");
    Section { opening, items, noun: "more edit", closing: "\n</details>\n" }
}

fn dropped(unit: &UnitPlan, edit: &EditLines, fate: &str) -> String {
    let origin = edit.commit.as_ref().map_or_else(String::new, |commit| format!(", from {commit}"));
    let place = format!("{} in {}", code(waivers::symbol(&edit.symbol)), code(&unit.paths.code));
    // Each line starts with its sign, so none of them can close the fence.
    let sign = if edit.was_removal { '+' } else { '-' };
    let mut lines = String::new();
    for line in edit.lines.iter().take(LINES_SHOWN) {
        lines.push_str(&format!("{sign}{}\n", printable(line)));
    }
    if edit.lines.len() > LINES_SHOWN {
        lines.push_str(&format!("@@ and {} @@\n", count(edit.lines.len() - LINES_SHOWN, "more line")));
    }
    format!("\n{place}{}: {fate}\n\n```diff\n{lines}```\n", escape(&origin))
}

/// One row for each acceptance. Units about which it says the same share a row.
pub fn waived(plan: &Plan) -> Section {
    let mut rows: Vec<(String, Vec<&UnitPlan>)> = Vec::new();
    let mut positions = rustc_hash::FxHashMap::default();
    for unit in &plan.units {
        for waiver in &unit.waivers {
            let cells = format!("{} | {} | {}", escape(&waiver.reason), passed_over(unit, waiver), by(waiver));
            let at = *positions.entry(cells.clone()).or_insert(rows.len());
            match rows.get_mut(at) {
                Some((_, units)) => units.push(unit),
                None => rows.push((cells, vec![unit])),
            }
        }
    }
    Section {
        opening: "\n#### Waived\n\n| Unit | Reason | Passes over | By |\n| --- | --- | --- | --- |\n".to_owned(),
        items: rows.iter().map(|(cells, units)| format!("| {} | {cells} |\n", unit_list(units))).collect(),
        noun: "more waiver",
        closing: "",
    }
}

fn by(waiver: &Waiver) -> String {
    let means = waivers::means(waiver.kind);
    match &waiver.commit {
        Some(commit) => format!("{}, with {means} in {:.9}", escape(&commit.author), commit.id),
        None => format!("{means}, not committed"),
    }
}

fn passed_over(unit: &UnitPlan, waiver: &Waiver) -> String {
    let mut items = Vec::new();
    for request in &waiver.requests {
        let what = if request.was_removal { "the prompt no longer says" } else { "the prompt asks" };
        items.push(format!("{what}: {}", code(&shorten(&request.text, 200))));
    }
    for edit in &waiver.edits {
        let verb = if edit.was_removal { "removes" } else { "adds" };
        let mut lines: Vec<_> = edit.lines.iter().take(LINES_IN_A_CELL).map(|line| code(line.trim())).collect();
        if edit.lines.len() > LINES_IN_A_CELL {
            lines.push(format!("and {}", count(edit.lines.len() - LINES_IN_A_CELL, "more line")));
        }
        items.push(format!("a hand edit to {} {verb}: {}", code(waivers::symbol(&edit.symbol)), lines.join(" ")));
    }
    let left_out = items.split_off(items.len().min(ITEMS_IN_A_CELL));
    items.extend((!left_out.is_empty()).then(|| format!("and {} more", left_out.len())));
    let losses = unit.dropped_edits.iter().filter(|drop| drop.cause == DropCause::Accepted).count();
    items.extend((losses > 0).then(|| format!("the loss of {}, shown below", count(losses, "hand edit"))));
    items.extend(waiver.covers_includes.then(|| "a change to an included file".to_owned()));
    if items.is_empty() { "no open request or hand edit".to_owned() } else { items.join("<br>") }
}

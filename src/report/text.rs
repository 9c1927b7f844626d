//! The plan for a person in a hurry: worst first, each cause once, and the command to run.

pub mod agent;
mod debt;
pub mod setup;

use std::cmp::Reverse;
use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::findings::{self, Audience, Finding};
use super::reasons::accept_command;
use crate::text::{count, printable, some_of};
use crate::verdict::plan::{Level, LostEdit, Operation, Plan, Status, UnitPlan};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const FINDINGS_IN_A_HOOK: usize = 10;
/// Up to this many units, the list of all is short enough to be shown whole.
const SMALL_PROJECT_UNITS: usize = 20;
const FINDINGS_IN_AN_OVERVIEW: usize = 12;
const LOST_EDITS_SHOWN: usize = 6;
const LOST_LINES_SHOWN: usize = 8;

pub fn colour(level: Level) -> Style {
    let colour = match level {
        Level::Fine => AnsiColor::Green,
        Level::Note => AnsiColor::Cyan,
        Level::Drift => AnsiColor::Yellow,
        Level::Conflict => AnsiColor::Red,
    };
    colour.on_default().bold()
}

/// Empty when all is well. `blocks` tells which units stop a commit.
pub fn render(plan: &Plan, audience: Audience, blocks: impl Fn(&UnitPlan) -> bool) -> String {
    let findings = findings::group(plan, audience);
    let debt = if audience == Audience::Everything { debt::paragraph(plan, Listing::All) } else { String::new() };
    if findings.is_empty() && debt.is_empty() {
        return String::new();
    }
    let mut out = headline(&findings);
    let shown = if audience == Audience::Hook { FINDINGS_IN_A_HOOK } else { usize::MAX };
    for finding in findings.iter().take(shown) {
        let (listing, age) =
            if audience == Audience::Everything { (Listing::All, Age::Unsaid) } else { (Listing::Some, Age::Said) };
        write_finding(&mut out, finding, listing, age, &blocks);
    }
    if findings.len() > shown {
        let _ = writeln!(
            out,
            "\nand {}; `pdd-hook check --all --verbose` lists every unit",
            count(findings.len() - shown, "more finding")
        );
    }
    out + &debt
}

fn headline(findings: &[Finding<'_>]) -> String {
    let tally = if findings.is_empty() { "nothing new".to_owned() } else { findings::tally(findings) };
    format!("{BOLD}pdd-hook: {tally}{BOLD:#}\n")
}

/// A whole project for a person: how many units have each status, then the worst findings.
pub fn overview(plan: &Plan) -> String {
    if plan.units.len() <= SMALL_PROJECT_UNITS {
        return render(plan, Audience::Everything, |_| false);
    }
    let findings = findings::group(plan, Audience::Everything);
    let mut out = headline(&findings) + "\n";
    for status in Status::ALL.iter().rev() {
        let style = colour(status.level());
        let units = plan.units.iter().filter(|unit| unit.status == *status && unit.adopted.is_none()).count();
        if units > 0 {
            let _ = writeln!(out, "{units:>6} {style}{status}{style:#}");
        }
    }
    // Every conflict comes first. Then each status gets a turn, with the causes that reach most units first.
    let mut worst: Vec<(usize, &Finding<'_>)> = Vec::new();
    for status in Status::ALL.iter().filter(|status| status.level() > Level::Fine) {
        let mut same: Vec<_> = findings.iter().filter(|finding| finding.status == *status).collect();
        same.sort_by_key(|finding| Reverse(finding.units.len()));
        worst.extend(same.into_iter().enumerate());
    }
    worst.sort_by_key(|(turn, finding)| (finding.status.level() < Level::Conflict, *turn, Reverse(finding.status)));
    let left_out = worst.split_off(worst.len().min(FINDINGS_IN_AN_OVERVIEW));
    worst.sort_by_key(|(turn, finding)| (Reverse(finding.status), *turn));
    for (_, finding) in worst {
        write_finding(&mut out, finding, Listing::Some, Age::Unsaid, &|_| false);
    }
    out += &debt::paragraph(plan, Listing::Some);
    let more =
        if left_out.is_empty() { String::new() } else { format!("and {}; ", count(left_out.len(), "more finding")) };
    let _ = writeln!(out, "\n{more}`pdd-hook check --all --verbose` lists every unit");
    out
}

/// How many of the units that share a cause are named.
#[derive(Clone, Copy, PartialEq)]
enum Listing {
    Some,
    All,
}

/// Whether it is said that a finding is older than the change.
#[derive(Clone, Copy, PartialEq)]
enum Age {
    Said,
    Unsaid,
}

fn write_finding(
    out: &mut String,
    finding: &Finding<'_>,
    listing: Listing,
    age: Age,
    blocks: &impl Fn(&UnitPlan) -> bool,
) {
    let (style, first) = (colour(finding.status.level()), finding.units[0]);
    let subject = if finding.units.len() == 1 { printable(&first.prompt) } else { count(finding.units.len(), "unit") };
    let inherited = finding.is_inherited() && finding.status != Status::InSync && age == Age::Said;
    let age = if inherited { format!(" {DIM}(not new in this change){DIM:#}") } else { String::new() };
    let _ = writeln!(out, "\n{style}{}{style:#} {subject}{age}", finding.status);

    let mut lines = vec![finding.cause.clone()];
    let prompts: Vec<_> = finding.units.iter().map(|unit| unit.prompt.clone()).collect();
    match &finding.units[..] {
        [unit] => lines.extend(details(unit)),
        _ if listing == Listing::All => lines.extend(finding.units.iter().map(|unit| {
            let inferred =
                if unit.paths.inferred { format!(" (inferred: {})", unit.paths.code) } else { String::new() };
            format!("- {}{inferred}", unit.prompt)
        })),
        _ => lines.push(some_of(&prompts)),
    }
    // This advice comes before its command.
    let needs_merging = first.status == Status::Diverged && first.next_operation == Operation::ManualMerge;
    for line in lines.iter().chain(first.advice.iter().filter(|_| needs_merging)) {
        let _ = writeln!(out, "  {}", printable(line));
    }
    if let Some(command) = &finding.command {
        let _ = writeln!(out, "  run: {BOLD}{}{BOLD:#}", printable(command));
    }
    for unit in finding.units.iter().filter(|_| !needs_merging) {
        // A hook runs before the commit message exists, so a trailer cannot unblock it.
        let accept = accept_command(&unit.prompt);
        let can_accept = matches!(unit.status, Status::PromptAhead | Status::CodeAhead) && blocks(unit);
        for advice in unit.advice.iter().cloned().chain(can_accept.then(|| format!("if they do agree: {accept}"))) {
            let _ = writeln!(out, "  {DIM}{}{DIM:#}", printable(&advice));
        }
    }
}

/// The lines that these edits had made. `names_each` puts the symbol and the commit above each edit's.
fn lost_lines(edits: &[LostEdit], names_each: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for lost in edits.iter().take(LOST_EDITS_SHOWN) {
        let sign = if lost.was_removal { '+' } else { '-' };
        lines.extend(
            lost.commit.as_ref().filter(|_| names_each).map(|commit| format!("{}, from {commit}:", lost.symbol)),
        );
        lines.extend(lost.lines.iter().take(LOST_LINES_SHOWN).map(|line| format!("  {sign} {line}")));
        if lost.lines.len() > LOST_LINES_SHOWN {
            lines.push(format!("  and {}", count(lost.lines.len() - LOST_LINES_SHOWN, "more line")));
        }
    }
    if edits.len() > LOST_EDITS_SHOWN {
        lines.push(format!("and {}", count(edits.len() - LOST_EDITS_SHOWN, "more edit")));
    }
    lines
}

/// What there is to know about one unit besides the cause, as plain lines.
pub fn details(unit: &UnitPlan) -> Vec<String> {
    let mut lines = lost_lines(&unit.lost_edits, unit.lost_edits.len() > 1);
    if unit.next_operation == Operation::Generate {
        lines.extend(unit.preservation_notes.iter().cloned());
    }
    lines.extend(unit.paths.inferred.then(|| format!("its code is inferred to be {}", unit.paths.code)));
    lines.extend(unit.model_note.as_ref().map(|note| format!("model: {note}")));
    lines
}

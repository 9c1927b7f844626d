//! The plan for a person in a hurry: worst first, each cause once, and the command to run.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};

use super::findings::{self, Audience, Finding};
use crate::decide::verdict::{accept_command, some_of};
use crate::text::{count, printable};
use crate::verdict::plan::{Level, Operation, Plan, Status, UnitPlan};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const FINDINGS_IN_A_HOOK: usize = 10;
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
    let mut out = String::new();
    if findings.is_empty() {
        return out;
    }
    let _ = writeln!(out, "{BOLD}pdd-hook: {}{BOLD:#}", findings::tally(&findings));
    let shown = if audience == Audience::Hook { FINDINGS_IN_A_HOOK } else { usize::MAX };
    for finding in findings.iter().take(shown) {
        write_finding(&mut out, finding, audience, &blocks);
    }
    if findings.len() > shown {
        let _ = writeln!(
            out,
            "\nand {}; `pdd-hook check --all` lists every unit",
            count(findings.len() - shown, "more finding")
        );
    }
    out
}

fn write_finding(out: &mut String, finding: &Finding<'_>, audience: Audience, blocks: &impl Fn(&UnitPlan) -> bool) {
    let (style, first) = (colour(finding.status.level()), finding.units[0]);
    let subject = if finding.units.len() == 1 { printable(&first.prompt) } else { count(finding.units.len(), "unit") };
    let inherited = finding.is_inherited() && finding.status != Status::InSync && audience != Audience::Everything;
    let age = if inherited { format!(" {DIM}(not new in this change){DIM:#}") } else { String::new() };
    let _ = writeln!(out, "\n{style}{}{style:#} {subject}{age}", finding.status);

    let mut lines = vec![finding.cause.clone()];
    let prompts: Vec<_> = finding.units.iter().map(|unit| unit.prompt.clone()).collect();
    match &finding.units[..] {
        [unit] => lines.extend(details(unit)),
        _ if audience == Audience::Everything => lines.extend(finding.units.iter().map(|unit| {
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

/// What there is to know about one unit besides the cause, as plain lines.
pub fn details(unit: &UnitPlan) -> Vec<String> {
    let mut lines = Vec::new();
    for lost in &unit.lost_edits {
        let sign = if lost.was_removal { '+' } else { '-' };
        lines
            .extend(lost.commit.as_ref().filter(|_| unit.lost_edits.len() > 1).map(|commit| format!("from {commit}:")));
        lines.extend(lost.lines.iter().take(LOST_LINES_SHOWN).map(|line| format!("  {sign} {line}")));
        lines.extend(
            lost.lines
                .len()
                .checked_sub(LOST_LINES_SHOWN + 1)
                .map(|more| format!("  and {}", count(more + 1, "more line"))),
        );
    }
    if unit.next_operation == Operation::Generate {
        lines.extend(unit.preservation_notes.iter().cloned());
    }
    lines.extend(unit.paths.inferred.then(|| format!("its code is inferred to be {}", unit.paths.code)));
    lines.extend(unit.model_note.as_ref().map(|note| format!("model: {note}")));
    lines
}

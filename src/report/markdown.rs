//! A table for reviewers, and a graph where a change spreads through includes.

use std::fmt::Write;

use super::findings::{self, Audience, Finding};
use crate::text::{count, printable, shorten};
use crate::verdict::plan::{Level, Plan, Status};

/// GitHub drops a step summary of more than 1 MiB.
pub const SUMMARY_BYTES: usize = 1_000_000;
const CELL_BYTES: usize = 600;
const UNITS_IN_A_ROW: usize = 5;
const GRAPH_CAUSES: usize = 4;
const GRAPH_UNITS: usize = 8;

/// Text that Markdown, HTML and GitHub's mentions leave alone.
pub fn escape(text: &str) -> String {
    let text = printable(&shorten(text, CELL_BYTES));
    let mut escaped = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let is_in_a_word =
            || text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric);
        match character {
            '_' if is_in_a_word() => escaped.push('_'),
            '@' => escaped.push_str("@&#8203;"),
            '&' | '<' | '>' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '\\' | '$' => {
                _ = write!(escaped, "&#{};", character as u32)
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", escape(text))
}

fn row(finding: &Finding<'_>) -> String {
    let mut units: Vec<_> = finding.units.iter().take(UNITS_IN_A_ROW).map(|unit| code(&unit.prompt)).collect();
    units.extend(finding.units.len().checked_sub(UNITS_IN_A_ROW + 1).map(|more| format!("and {} more", more + 1)));
    let (mut why, mut next) = (vec![escape(&finding.cause)], Vec::from_iter(finding.command.as_deref().map(code)));
    if let [unit] = finding.units[..] {
        why.extend(unit.lost_edits.iter().flat_map(|lost| &lost.lines).take(5).map(|line| code(line.trim())));
        why.extend(unit.model_note.iter().map(|note| format!("Model: {}", escape(note))));
        next.extend(unit.advice.iter().map(|advice| escape(advice)));
    }
    let mark = ["✅", "🔵", "🟡", "🔴"][finding.status.level() as usize];
    let age = if finding.is_inherited() && finding.status != Status::InSync { " (inherited)" } else { "" };
    format!(
        "| {mark} `{}`{age} | {} | {} | {} |\n",
        finding.status,
        units.join("<br>"),
        why.join("<br>"),
        next.join("<br>")
    )
}

fn graph(findings: &[Finding<'_>]) -> String {
    let label = |text: &str| {
        let safe = |c: char| {
            if c.is_alphanumeric() || " ./_-".contains(c) { c.to_string() } else { format!("#{};", c as u32) }
        };
        printable(&shorten(text, 80)).chars().map(safe).collect::<String>()
    };
    let mut edges = String::new();
    let spread = findings.iter().filter_map(|finding| Some((finding.include?, &finding.units)));
    for (cause, (include, units)) in spread.take(GRAPH_CAUSES).enumerate() {
        let rest = units.len().checked_sub(GRAPH_UNITS + 1).map(|more| format!("{} more", more + 1));
        for (at, name) in units.iter().take(GRAPH_UNITS).map(|unit| unit.basename.clone()).chain(rest).enumerate() {
            let _ = writeln!(edges, "  i{cause}[\"{}\"] --> u{cause}_{at}[\"{}\"]", label(include), label(&name));
        }
    }
    if edges.is_empty() { edges } else { format!("\n```mermaid\ngraph LR\n{edges}```\n") }
}

/// At most `limit` bytes: rows that do not fit are counted.
pub fn render(plan: &Plan, audience: Audience, limit: usize) -> String {
    let findings = findings::group(plan, audience);
    let tally = if findings.is_empty() {
        "this change puts no unit out of step".to_owned()
    } else {
        findings::tally(&findings)
    };
    let mut out = format!("### pdd-hook: {tally}\n");
    let mut ending = graph(&findings);
    ending.extend(plan.warnings.iter().take(5).map(|warning| format!("\n⚠️ {}\n", escape(warning))));
    let rows: Vec<_> = findings
        .iter()
        .filter(|finding| finding.status.level() > Level::Fine || audience != Audience::Everything)
        .map(row)
        .collect();
    if !rows.is_empty() {
        out.push_str("\n| Status | Unit | Why | Next |\n| --- | --- | --- | --- |\n");
    }
    for (at, row) in rows.iter().enumerate() {
        if out.len() + row.len() + ending.len() + 100 > limit {
            let _ = writeln!(out, "\n{} did not fit; the plan file lists all.", count(rows.len() - at, "more finding"));
            break;
        }
        out.push_str(row);
    }
    out + &ending
}

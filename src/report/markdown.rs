//! For reviewers: a table of findings, what is waived and dropped, and a graph of a change to includes.

mod review;

use std::fmt::Write;

use super::findings::{self, Audience, Finding};
use super::waivers;
use crate::text::{count, printable, shorten};
use crate::verdict::plan::{Level, Plan, Status, UnitPlan};

/// GitHub drops a step summary of more than 1 MiB.
pub const SUMMARY_BYTES: usize = 1_000_000;
/// Enough for all of a section but its items.
const FRAME_BYTES: usize = 200;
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

fn unit_list(units: &[&UnitPlan]) -> String {
    let mut names: Vec<_> = units.iter().take(UNITS_IN_A_ROW).map(|unit| code(&unit.prompt)).collect();
    names.extend(units.len().checked_sub(UNITS_IN_A_ROW + 1).map(|more| format!("and {} more", more + 1)));
    names.join("<br>")
}

fn row(finding: &Finding<'_>) -> String {
    let (mut why, mut next) = (vec![escape(&finding.cause)], Vec::from_iter(finding.command.as_deref().map(code)));
    if let [unit] = finding.units[..] {
        why.extend(unit.model_note.iter().map(|note| format!("Model: {}", escape(note))));
        next.extend(unit.advice.iter().map(|advice| escape(advice)));
    }
    let mark = ["✅", "🔵", "🟡", "🔴"][finding.status.level() as usize];
    let age = if finding.is_inherited() && finding.status != Status::InSync { " (inherited)" } else { "" };
    format!(
        "| {mark} `{}`{age} | {} | {} | {} |\n",
        finding.status,
        unit_list(&finding.units),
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

/// Rows or paragraphs, of which those that do not fit are counted.
struct Section {
    opening: String,
    items: Vec<String>,
    noun: &'static str,
    closing: &'static str,
}

impl Section {
    fn bytes(&self) -> usize {
        self.items.iter().map(String::len).sum()
    }

    /// With at most `room` bytes of items.
    fn render(&self, mut room: usize) -> String {
        if self.items.is_empty() {
            return String::new();
        }
        let mut out = self.opening.clone();
        for (at, item) in self.items.iter().enumerate() {
            let Some(left) = room.checked_sub(item.len()) else {
                let rest = count(self.items.len() - at, self.noun);
                let _ = writeln!(out, "\n{rest} did not fit; the plan file lists all.");
                break;
            };
            room = left;
            out.push_str(item);
        }
        out + self.closing
    }
}

/// Shares `room` out evenly, so that no section can crowd another out. What a short one leaves goes to the longer.
fn shares(sections: &[Section], mut room: usize) -> Vec<usize> {
    let mut shortest_first: Vec<usize> = (0..sections.len()).collect();
    shortest_first.sort_by_key(|at| sections[*at].bytes());
    let mut shares = vec![0; sections.len()];
    for (served, at) in shortest_first.into_iter().enumerate() {
        shares[at] = sections[at].bytes().min(room / (sections.len() - served));
        room -= shares[at];
    }
    shares
}

/// At most `limit` bytes.
pub fn render(plan: &Plan, audience: Audience, limit: usize) -> String {
    let findings = findings::group(plan, audience);
    let tally = match (findings::tally(&findings), waivers::tally(plan)) {
        (_, None) if findings.is_empty() => "this change puts no unit out of step".to_owned(),
        (_, Some(waived)) if findings.is_empty() => waived,
        (found, Some(waived)) => format!("{found}; {waived}"),
        (found, None) => found,
    };
    let mut ending = graph(&findings);
    ending.extend(plan.warnings.iter().take(5).map(|warning| format!("\n⚠️ {}\n", escape(warning))));
    let listed =
        findings.iter().filter(|finding| finding.status.level() > Level::Fine || audience != Audience::Everything);
    let table = Section {
        opening: "\n| Status | Unit | Why | Next |\n| --- | --- | --- | --- |\n".to_owned(),
        items: listed.map(row).collect(),
        noun: "more finding",
        closing: "",
    };
    let sections = [table, review::waived(plan), review::wiped_out(plan), review::retired(plan)];

    let mut out = format!("### pdd-hook: {tally}\n");
    let room = limit.saturating_sub(out.len() + ending.len() + sections.len() * FRAME_BYTES);
    for (section, share) in sections.iter().zip(shares(&sections, room)) {
        out.push_str(&section.render(share));
    }
    out + &ending
}

//! Workflow commands, which GitHub shows as annotations on the lines concerned.

use super::findings::{self, Audience};
use super::text::details;
use crate::text::{count, printable, shorten, some_of};
use crate::verdict::plan::{Gate, Level, Plan};

/// GitHub shows this many of each kind for one step.
const EACH_KIND: usize = 10;
/// It cuts a message at 4,096 characters, and escaping can triple the length.
const MESSAGE_BYTES: usize = 1300;

fn escape(text: &str, special: &str) -> String {
    let encode = |c: char| if special.contains(c) { format!("%{:02X}", c as u32) } else { c.to_string() };
    printable(&text.chars().map(encode).collect::<String>())
}

pub fn command(kind: &str, properties: &[(&str, String)], message: &str) -> String {
    let property = |(name, value): &(&str, String)| format!("{name}={}", escape(value, "%\r\n:,"));
    let properties = properties.iter().map(property).collect::<Vec<_>>().join(",");
    format!("::{}::{}\n", format!("{kind} {properties}").trim_end(), escape(&shorten(message, MESSAGE_BYTES), "%\r\n"))
}

/// One annotation for each cause, worst first. An error is a finding that fails the run.
pub fn annotations(plan: &Plan, audience: Audience, gate: Gate) -> String {
    let mut commands: Vec<_> =
        plan.warnings.iter().map(|warning| ("warning", command("warning", &[], warning))).collect();
    let mut first = Vec::new();
    for finding in findings::group(plan, audience).iter().filter(|finding| finding.status.level() > Level::Fine) {
        let kind = match finding.status.level() {
            _ if finding.units.iter().any(|unit| gate.fails(unit)) => "error",
            Level::Conflict | Level::Drift => "warning",
            _ => "notice",
        };
        let (unit, prompts) = (finding.units[0], finding.units.iter().map(|unit| &unit.prompt).collect::<Vec<_>>());
        let (subject, about) = if prompts.len() == 1 {
            (unit.basename.clone(), details(unit))
        } else {
            (count(prompts.len(), "unit"), vec![some_of(&prompts)])
        };
        let run = finding.command.iter().map(|command| format!("run: {command}"));
        let lines: Vec<_> = [finding.cause.clone()]
            .into_iter()
            .chain(run)
            .chain(unit.advice.iter().cloned())
            .chain(about)
            .map(|line| printable(&line))
            .collect();
        let properties = [
            ("file", unit.location.path.clone()),
            ("line", unit.location.start_line.to_string()),
            ("endLine", unit.location.end_line.to_string()),
            ("title", format!("{}: {}", finding.status, shorten(&subject, 200))),
        ];
        first.push((kind, command(kind, &properties, &lines.join("\n"))));
    }
    // What could not be checked must not be crowded out, but neither may it crowd out every finding.
    let late_warnings = commands.split_off(commands.len().min(2));
    commands.extend(first.into_iter().chain(late_warnings));
    let shown = ["error", "warning", "notice"]
        .map(|wanted| commands.iter().filter(move |(kind, _)| *kind == wanted).take(EACH_KIND));
    let shown: Vec<_> = shown.into_iter().flatten().map(|(_, command)| command.as_str()).collect();
    match commands.len() - shown.len() {
        0 => shown.concat(),
        left_out => format!(
            "{}pdd-hook: {} left out, as GitHub shows {EACH_KIND} of each kind; the summary lists all\n",
            shown.concat(),
            count(left_out, "annotation")
        ),
    }
}

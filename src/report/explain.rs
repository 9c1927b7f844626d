//! Everything behind one unit's verdict.

use std::fmt::Write;

use super::text::{BOLD, colour, details};
use crate::decide::judge::{Answer, Opinion};
use crate::decide::state::Basis;
use crate::project::{Placed, Unit};
use crate::text::{printable, shorten};
use crate::verdict::plan::{CommitView, Level, Part, UnitPlan};

pub struct Explanation<'a> {
    pub entry: &'a UnitPlan,
    pub unit: &'a Unit,
    /// Those of the unit's files that are there.
    pub present: Vec<&'a str>,
    pub includes: Vec<&'a str>,
    pub sync_point: Option<(Basis, Option<CommitView>)>,
    /// The reason given to `accept`.
    pub acceptance: Option<String>,
    pub edits: Vec<(Part, Option<CommitView>)>,
    /// Of the prompt and of the code.
    pub patches: [String; 2],
    pub opinion: Option<Opinion>,
}

fn describe(basis: Basis) -> &'static str {
    match basis {
        Basis::FirstCommit => "the first time that both files were there",
        Basis::Cut => "the history in this clone ends here; the true sync point may be older",
        Basis::Trailer => "accepted by a PDD-Sync trailer",
        Basis::Fingerprint { accepted: true, .. } => "accepted with `pdd-hook accept`",
        Basis::Fingerprint { ignored: true, .. } => "a fingerprint that git ignores matches",
        Basis::Fingerprint { .. } => "pdd's fingerprint matches",
        Basis::Agreed(_) => "both files were edited, and the edits agree",
        Basis::Timestamp => "only modification times are known",
    }
}

impl Explanation<'_> {
    fn files(&self) -> Vec<String> {
        let unit = self.unit;
        let absent = |file: &str| if self.present.contains(&file) { "" } else { ", not there" };
        let placed = |label: &str, placed: &Placed| {
            format!("{label:<12}{} ({}{})", placed.path, placed.rule.describe(), absent(&placed.path))
        };
        let context = unit.context.as_ref().map_or_else(String::new, |context| format!(", context {context}"));
        let mut lines = vec![
            format!("{:<12}{} (unit {}, {}{context})", "prompt", unit.prompt, unit.basename, unit.language),
            placed("code", &unit.code),
        ];
        lines.extend(unit.inference.as_ref().map(|inference| placed("configured", &inference.configured)));
        lines.extend([placed("example", &unit.example), placed("test", &unit.test)]);
        lines.extend(unit.other_tests.iter().map(|file| format!("{:<12}{file} (named like the first test)", "test")));
        let fingerprints = unit.fingerprints.iter().filter(|file| self.present.contains(&file.as_str()));
        lines.extend(fingerprints.map(|file| {
            format!("{:<12}{file}{}", "fingerprint", if unit.strict { " (not used: strict mode)" } else { "" })
        }));
        let changed = |file: &str| {
            if self.entry.changed_includes.iter().any(|changed| changed == file) {
                " (changed since the sync point)"
            } else {
                ""
            }
        };
        lines.extend(self.includes.iter().map(|file| format!("{:<12}{file}{}", "includes", changed(file))));
        lines
    }

    fn verdict(&self) -> Vec<String> {
        let entry = self.entry;
        let mut lines = vec![entry.reason.clone()];
        lines.extend(self.opinion.map(|opinion| match opinion.answer {
            Answer::Agree => format!("the judge finds that the two diffs agree ({:.2})", opinion.confidence),
            Answer::Unsure => "the judge cannot tell whether the two diffs agree".to_owned(),
            Answer::Unrelated => format!(
                "the judge finds the two diffs unrelated: they share too few rare words ({:.2})",
                opinion.confidence
            ),
        }));
        lines.extend(details(entry));
        let operations: Vec<_> = [&entry.next_operation]
            .into_iter()
            .chain(&entry.follow_up_operations)
            .map(|operation| operation.name())
            .collect();
        lines.push(format!("next: {} (confidence {:.2})", operations.join(", then "), entry.confidence));
        lines.extend(
            entry
                .command
                .iter()
                .filter(|command| !command.starts_with("pdd-hook explain"))
                .map(|command| format!("run: {command}")),
        );
        lines.extend(entry.advice.iter().cloned());
        lines
    }

    pub fn render(&self) -> String {
        let (status, style) = (self.entry.status, colour(self.entry.status.level()));
        let mut out = format!("{style}{status}{style:#} {}\n", printable(&self.entry.prompt));
        let commit = |commit: &Option<CommitView>| {
            commit.as_ref().map_or_else(|| "not committed".to_owned(), ToString::to_string)
        };
        let sync_point = self.sync_point.iter().flat_map(|(basis, at)| [commit(at), describe(*basis).to_owned()]);
        let patch = |patch: &str| patch.lines().map(|line| shorten(line, 2000).into_owned()).collect();
        let sections: [(&str, Vec<String>); 6] = [
            ("Files", self.files()),
            (
                "Sync point",
                sync_point.chain(self.acceptance.iter().map(|reason| format!("reason: {reason}"))).collect(),
            ),
            ("Edits since", self.edits.iter().map(|(file, at)| format!("{file:<8}{}", commit(at))).collect()),
            ("Prompt diff", patch(&self.patches[0])),
            ("Code diff", patch(&self.patches[1])),
            ("Verdict", self.verdict()),
        ];
        for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            let _ = writeln!(out, "\n{BOLD}{title}{BOLD:#}");
            for line in lines {
                let style = match line.bytes().next().filter(|_| title.ends_with("diff")) {
                    Some(b'+') => colour(Level::Fine).effects(anstyle::Effects::new()),
                    Some(b'-') => colour(Level::Conflict).effects(anstyle::Effects::new()),
                    _ => anstyle::Style::new(),
                };
                let _ = writeln!(out, "  {style}{}{style:#}", printable(line));
            }
        }
        out
    }
}

//! Everything behind one unit's verdict.

use std::fmt::Write;

use super::text::{BOLD, colour, details};
use super::{faults, plan};
use crate::engine::Explanation;
use crate::id::Id;
use crate::judge::Certainty;
use crate::ledger::{Basis, Fate, HandEdit, Retirement};
use crate::project::Placed;
use crate::text::{printable, shorten};
use crate::verdict::plan::{Level, UnitPlan};

pub fn render(explanation: &Explanation<'_>) -> String {
    Page { of: explanation, entry: plan::unit_plan(explanation.assessment) }.render()
}

struct Page<'a> {
    of: &'a Explanation<'a>,
    entry: UnitPlan,
}

fn describe(basis: Basis) -> &'static str {
    match basis {
        Basis::FirstCommit => "the first time that both files were there",
        Basis::Cut => "the history in this clone ends here; the true sync point may be older",
        Basis::Trailer => "accepted by a PDD-Sync trailer",
        Basis::Accepted { .. } => "accepted with `pdd-hook accept`",
        Basis::Fingerprint { is_ignored: true } => "a fingerprint that git ignores matches",
        Basis::Fingerprint { .. } => "pdd's fingerprint matches",
        Basis::Agreed => "both files were edited, and the edits agree",
        Basis::Adopted => "set aside by `pdd-hook adopt`",
        Basis::Restored => "it was lost there, and has been put back",
        Basis::Timestamp => "only modification times are known",
    }
}

impl Page<'_> {
    fn commit(&self, commit: Id) -> String {
        self.of.commits.get(&commit).map_or_else(|| "not committed".to_owned(), ToString::to_string)
    }

    fn requests(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for request in &self.of.assessment.facts.head.ledger.requests {
            let doubt = if request.certainty == Certainty::Doubtful { "; it may only describe the code" } else { "" };
            lines.push(format!("line {}, {}{doubt}", request.ask.edit.line, self.commit(request.commit)));
            lines.push(format!("  {}", shorten(&request.ask.wording(), 200)));
        }
        lines
    }

    /// An edit's fate, and how it came to it.
    fn fate(&self, edit: &HandEdit) -> (&'static str, String) {
        let dropped_by = |commit: Id| {
            if commit.committed().is_some() {
                format!("dropped by {}", self.commit(commit))
            } else {
                "dropped by the uncommitted change".to_owned()
            }
        };
        match edit.fate {
            Fate::Open => ("open", String::new()),
            Fate::Waived { .. } | Fate::Guarded(_) => ("waived", String::new()),
            Fate::Recorded => ("recorded", String::new()),
            Fate::Lost(loss) => ("lost", dropped_by(loss.commit)),
            Fate::Retired(Retirement::Accepted(loss)) => {
                ("retired", format!("{}, which was accepted", dropped_by(loss.commit)))
            }
            Fate::Retired(Retirement::Reverted | Retirement::Undone) => ("retired", "taken back".to_owned()),
            Fate::Retired(Retirement::Replaced) => ("retired", "replaced".to_owned()),
            Fate::Retired(Retirement::Requested) => ("retired", "as a request asked".to_owned()),
            Fate::Retired(Retirement::Moved) => ("retired", "moved to another file".to_owned()),
        }
    }

    fn hand_edits(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (edit, lost_lines) in &self.of.edits {
            let (fate, how) = self.fate(edit);
            let located =
                self.of.assessment.manual_edits.iter().find(|(listed, _)| std::sync::Arc::ptr_eq(listed, edit));
            let line = located.map_or_else(String::new, |(_, (line, _))| format!(", line {line}"));
            let how = if how.is_empty() { how } else { format!("; {how}") };
            lines.push(format!("{fate:<9}{}{line}: {}{how}", edit.symbol, self.commit(edit.commit)));
            let sign = if edit.is_removal() { '+' } else { '-' };
            lines.extend(lost_lines.iter().map(|line| format!("  {sign} {line}")));
        }
        lines
    }

    fn files(&self) -> Vec<String> {
        let unit = &self.of.assessment.unit;
        let absent = |file: &str| if self.of.present.contains(&file) { "" } else { ", not there" };
        let placed = |label: &str, placed: &Placed| {
            format!("{label:<12}{} ({}{})", placed.path, faults::rule(placed.rule), absent(&placed.path))
        };
        let context = unit.context.as_ref().map_or_else(String::new, |context| format!(", context {context}"));
        let mut lines = vec![
            format!("{:<12}{} (unit {}, {}{context})", "prompt", unit.prompt, unit.basename, unit.language),
            placed("code", &unit.code),
        ];
        lines.extend(unit.inference.as_ref().map(|inference| placed("configured", &inference.configured)));
        lines.extend([placed("example", &unit.example), placed("test", &unit.test)]);
        lines.extend(unit.other_tests.iter().map(|file| format!("{:<12}{file} (named like the first test)", "test")));
        let fingerprints = unit.fingerprints.iter().filter(|file| self.of.present.contains(&file.as_str()));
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
        lines.extend(self.of.includes.iter().map(|file| format!("{:<12}{file}{}", "includes", changed(file))));
        lines
    }

    fn verdict(&self) -> Vec<String> {
        let entry = &self.entry;
        let mut lines = vec![entry.reason.clone()];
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

    fn render(&self) -> String {
        let (status, style) = (self.entry.status, colour(self.entry.status.level()));
        let mut out = format!("{style}{status}{style:#} {}\n", printable(&self.entry.prompt));
        let sync_point = self
            .of
            .assessment
            .facts
            .head
            .ledger
            .sync
            .into_iter()
            .flat_map(|sync| [self.commit(sync.commit), describe(sync.basis).to_owned()]);
        let patch = |patch: &str| patch.lines().map(|line| shorten(line, 2000).into_owned()).collect();
        let sections: [(&str, Vec<String>); 7] = [
            ("Files", self.files()),
            (
                "Sync point",
                sync_point.chain(self.of.acceptance.iter().map(|reason| format!("reason: {reason}"))).collect(),
            ),
            ("Open requests", self.requests()),
            ("Hand edits", self.hand_edits()),
            ("Prompt diff", patch(&self.of.patches[0])),
            ("Code diff", patch(&self.of.patches[1])),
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

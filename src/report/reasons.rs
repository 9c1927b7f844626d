//! The words for a verdict: why a unit has its status, and what clears it.

use std::sync::Arc;

use super::faults;
use rustc_hash::FxHashSet;

use crate::engine::Assessment;
use crate::id::Id;
use crate::ledger::{Basis, Fate, HandEdit, Presence};
use crate::project::{Rule, Unit, settings};
use crate::source::{Kind, MODULE, WHOLE_FILE};
use crate::text::{count, shell_path, some_of};
use crate::verdict::Unfinished;
use crate::verdict::plan::{Level, Operation, Part, Status};

pub fn accept_command(prompt: &str) -> String {
    format!("pdd-hook accept {} --reason \"...\"", shell_path(prompt))
}

fn sync_command(prompt: &str) -> String {
    format!("pdd-hook sync {}", shell_path(prompt))
}

pub fn trailer_advice(unit: &Unit) -> String {
    format!(
        "git ignores this unit's fingerprint, so CI cannot see it; commit with the trailer: PDD-Sync: {}",
        unit.name()
    )
}

/// The symbols of some edits, each once. An import is named only if nothing else is.
pub fn symbols<'a>(edits: impl Iterator<Item = &'a Arc<HandEdit>> + Clone) -> Vec<&'a str> {
    let has_others = edits.clone().any(|edit| edit.kind != Kind::Import);
    let mut seen = rustc_hash::FxHashSet::default();
    let named = edits.filter(|edit| edit.kind != Kind::Import || !has_others).map(|edit| edit.symbol.as_str());
    named
        .filter(|symbol| *symbol != WHOLE_FILE && seen.insert(*symbol))
        .map(|symbol| if symbol == MODULE { "the top level" } else { symbol })
        .collect()
}

struct Words<'a>(&'a Assessment);

impl Words<'_> {
    /// " in abc1234 (Ann: Fix rounding)", or nothing if it is not committed.
    fn commit(&self, word: &str, commit: Option<Id>) -> String {
        commit
            .and_then(|commit| self.0.commits.get(&commit))
            .map_or_else(String::new, |commit| format!(" {word} {commit}"))
    }

    /// "divide in calc.py" for the edits of one commit, that commit, and a mention of the others.
    fn edits(&self, edits: &[Arc<HandEdit>], commit: Option<Id>, word: &str) -> (String, String) {
        let file = &self.0.unit.code.path;
        let own = symbols(edits.iter().filter(|edit| Some(edit.commit) == commit));
        let place = if own.is_empty() { file.clone() } else { format!("{} in {file}", some_of(&own)) };
        let named: FxHashSet<&str> = own.iter().copied().collect();
        let others: Vec<&str> = symbols(edits.iter()).into_iter().filter(|symbol| !named.contains(symbol)).collect();
        let rest = if others.is_empty() { String::new() } else { format!(", and earlier {}", some_of(&others)) };
        (place, self.commit(word, commit) + &rest)
    }

    fn open_edits(&self) -> (String, String) {
        let edits = &self.0.verdict.open_edits;
        self.edits(edits, edits.last().map(|edit| edit.commit), "in")
    }

    /// What the prompt asks for that the code lacks.
    fn requests(&self) -> String {
        let head = &self.0.facts.head;
        let gaps = head.gaps.iter().map(|open| match &open.gap.parameter {
            Some(parameter) => format!("the parameter {parameter} of {}", open.gap.symbol),
            None => open.gap.symbol.clone(),
        });
        let gaps: Vec<String> = gaps.collect();
        let requests = &head.ledger.requests;
        let declares = format!("the prompt's interface declares {}", some_of(&gaps));
        let Some(newest) = requests.iter().max_by_key(|request| request.certainty) else { return declares };
        let mut subjects: Vec<&str> = requests.iter().filter_map(|request| request.ask.subject()).collect();
        subjects.dedup();
        let about = if subjects.is_empty() { String::new() } else { format!(" about {}", some_of(&subjects)) };
        let changed = format!("the prompt changed{about}{}", self.commit("in", Some(newest.commit)));
        if gaps.is_empty() { changed } else { format!("{changed}, {declares}") }
    }

    fn prompt_ahead(&self) -> String {
        let Assessment { unit, facts, .. } = self.0;
        let (code, ledger) = (&unit.code.path, &facts.head.ledger);
        match (&facts.moved_to, ledger.presence) {
            (Some(target), _) => format!("{code} was moved to {target}, where the prompt does not look for it"),
            (_, Presence::CodeDeleted(_)) => format!("{code} was deleted, but its prompt is still there"),
            _ if !unit.shares_code_with.is_empty() && ledger.sync.is_none_or(|sync| sync.prompt.is_none()) => {
                format!("the prompt is new, and {code} was built from {}", some_of(&unit.shares_code_with))
            }
            _ if ledger.requests.is_empty() => format!("{}, which {code} lacks", self.requests()),
            _ => format!("{}, and {code} has not followed", self.requests()),
        }
    }

    fn reason(&self, status: Status) -> String {
        let Assessment { unit, facts, verdict, .. } = self.0;
        let code = &unit.code.path;
        let reason = match status {
            Status::InSync => "prompt and code agree".to_owned(),
            Status::CoEdited => "prompt and code both changed, and the edits agree".to_owned(),
            Status::ContextChanged => format!("an included file changed: {}", some_of(&facts.head.changed_includes)),
            Status::Unfinished => facts.head.unfinished.as_ref().map(unfinished).unwrap_or_default(),
            Status::New => format!("the prompt has no code yet at {code}"),
            Status::Orphaned => format!("the prompt was removed, but {code} is still there"),
            Status::PromptAhead => self.prompt_ahead(),
            Status::CodeAhead => {
                let (place, when) = self.open_edits();
                format!("{place} was edited{when}, and the prompt does not record it")
            }
            Status::Diverged if verdict.open_edits.is_empty() => {
                "prompt and code both changed, and the model finds that the edits differ".to_owned()
            }
            Status::Diverged => {
                let (place, when) = self.open_edits();
                format!("{}, and {place} has a different edit{when}", self.requests())
            }
            Status::Overwritten => {
                let (place, when) =
                    self.edits(&verdict.lost_edits, verdict.lost_edits.last().map(|edit| edit.commit), "from");
                let is_by_merge =
                    verdict.lost_edits.iter().all(|edit| matches!(edit.fate, Fate::Lost(loss) if loss.is_by_merge));
                format!(
                    "{} wipes out a hand edit to {place}{when}",
                    if is_by_merge { "a merge in this change" } else { "this change" }
                )
            }
            Status::Broken => return faults::some_faults(&verdict.faults),
        };
        match facts.head.ledger.basis() {
            Some(Basis::Cut) => format!("{reason}, as far as the history in this clone shows"),
            Some(Basis::Timestamp) => format!("{reason}, going by modification times"),
            _ => reason,
        }
    }

    /// The command that stages the rest of a change of which only a part is staged.
    fn stage_the_rest(&self) -> Option<String> {
        let counterparts: &[Part] = match self.0.verdict.status {
            Status::New | Status::PromptAhead => &[Part::Code, Part::Fingerprint],
            Status::CodeAhead => &[Part::Prompt, Part::Fingerprint],
            Status::Diverged | Status::Overwritten => &[Part::Fingerprint],
            _ => &[],
        };
        let unstaged = &self.0.unstaged;
        let files: Vec<_> = unstaged.iter().map(|(_, file)| shell_path(file)).collect();
        unstaged.iter().any(|(part, _)| counterparts.contains(part)).then(|| format!("git add {}", files.join(" ")))
    }

    fn notes(&self) -> Vec<String> {
        let Assessment { unit, facts, verdict, .. } = self.0;
        let mut notes = Vec::from_iter(self.0.needs_trailer.then(|| trailer_advice(unit)));
        if facts.base.is_none() && unit.code.rule == Rule::Inferred && !facts.changed.contains(&Part::Code) {
            notes.push(format!("if {} is not this prompt's code, add a mapping to {}", unit.code.path, settings::FILE));
        }
        if let Some(candidate) = unit
            .inference
            .as_ref()
            .and_then(|inference| inference.candidates.first())
            .filter(|_| verdict.status == Status::New)
        {
            notes.push(format!("if {candidate} is its code, {}", faults::mapping(&unit.prompt, candidate)));
        }
        if let Some(last) = verdict.dropped_inside.last() {
            let (place, when) = self.edits(&verdict.dropped_inside, Some(last.commit), "from");
            notes.push(format!("note: this change makes a hand edit to {place}{when}, and later drops it again"));
        }
        notes
    }

    fn remedy(&self) -> (Option<String>, Vec<String>) {
        let Assessment { unit, facts, verdict, .. } = self.0;
        if let Some(command) = self.stage_the_rest() {
            return (Some(command), vec!["the rest of the unit changed too but is not staged; stage it".to_owned()]);
        }
        let (mut advice, accept, code) = (self.notes(), accept_command(&unit.prompt), shell_path(&unit.code.path));
        let command = match (verdict.status, &facts.moved_to) {
            (Status::InSync, _) => None,
            (Status::Broken, _) => {
                let hidden = verdict.status_if_sound;
                let is_known = facts.head.ledger.sync.is_some() && hidden.level() >= Level::Drift;
                advice.extend(is_known.then(|| format!("it is also {hidden}: {}", self.reason(hidden))));
                Some(format!("pdd-hook explain {}", shell_path(&unit.prompt)))
            }
            (Status::Orphaned, _) => {
                advice.push(format!("to keep it as hand-written code: {accept}"));
                Some(format!("git rm {code}"))
            }
            (Status::Overwritten, _) => {
                advice.push(format!("that merges the edit back in; if you meant to drop it: {accept}"));
                put_back_command(self.0, &code)
            }
            (Status::Diverged, _) if verdict.next_operation() == Operation::ManualMerge => {
                advice.push("first make prompt and code agree by hand".to_owned());
                Some(accept)
            }
            (Status::Diverged, _) => {
                advice.push(format!("if they do agree: {accept}"));
                Some(sync_command(&unit.prompt))
            }
            (_, Some(target)) => {
                advice.push(faults::mapping(&unit.prompt, target));
                None
            }
            _ => Some(sync_command(&unit.prompt)),
        };
        (command, advice)
    }
}

fn put_back_command(assessment: &Assessment, code: &str) -> Option<String> {
    const COMMITS: usize = 3;
    let mut commits: Vec<Id> =
        assessment.verdict.lost_edits.iter().filter_map(|edit| edit.commit.committed()).collect();
    commits.dedup();
    let apply = |commit: &Id| format!(" && git diff-tree -p {0}~ {0} -- {code} | git apply --3way", commit.short());
    (!commits.is_empty())
        .then(|| format!("git add {code}{}", commits.iter().take(COMMITS).map(apply).collect::<String>()))
}

fn unfinished(unfinished: &Unfinished) -> String {
    match unfinished {
        Unfinished::Stopped { after, missing } => {
            let lacks = missing.iter().map(|operation| operation.name()).collect::<Vec<_>>().join(" or ");
            format!("a sync stopped after `{after}`, and there is no {lacks} yet")
        }
        Unfinished::Crashed { exit_code } => format!("its last run ended with exit code {exit_code}"),
        Unfinished::TestsFailed(failed) => format!("{} failed in its last run", count(*failed as usize, "test")),
    }
}

pub fn reason(assessment: &Assessment) -> String {
    match (assessment.verdict.status, assessment.adopted) {
        (Status::InSync, Some(adopted)) => format!("it was adopted as {adopted}, and has not drifted since"),
        (status, _) => Words(assessment).reason(status),
    }
}

/// The command that clears the finding, and any other advice.
pub fn remedy(assessment: &Assessment) -> (Option<String>, Vec<String>) {
    Words(assessment).remedy()
}

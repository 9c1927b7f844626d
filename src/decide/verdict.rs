//! From the facts about one unit to its entry in the plan.

use super::state::{Basis, Standing, State};
use crate::project::{Fault, Rule, Unit, settings};
use crate::text::{self, shell_path};
use crate::verdict::plan::{
    CommitView, Level, LineRange, LostEdit, MergeStrategy, Method, OpenEdit, Operation, Origin, Part, Paths, Status,
    SyncKind, SyncPointView, UnitPlan,
};

/// What one snapshot and its history show.
#[derive(Debug, Clone, Default)]
pub struct Condition {
    pub state: State,
    pub faults: Vec<Fault>,
    pub changed_includes: Vec<String>,
    pub unfinished: Option<Unfinished>,
}

#[derive(Debug, Clone)]
pub struct Unfinished {
    pub operations: Vec<Operation>,
    pub reason: String,
}

/// What the change from the base to the head did.
#[derive(Default)]
pub struct Facts {
    pub head: Condition,
    /// `None` if the base lacks the unit.
    pub base: Option<Condition>,
    /// The unit's status on the other side of a merge that is being concluded.
    pub merged_in: Vec<Status>,
    pub changed: Vec<Part>,
    pub is_orphaned: bool,
    pub lost_edits: Vec<LostEdit>,
    pub open_edits: Vec<OpenEdit>,
    pub manual_edits: Vec<(u32, u32)>,
    /// The lines that this change edits in the file that the finding is about.
    pub edited_lines: Option<(u32, u32)>,
    /// The unit's files that differ on disk from what is staged.
    pub unstaged: Vec<(Part, String)>,
    /// Without a fingerprint that git ignores, the unit would not pass.
    pub needs_trailer: bool,
}

impl Condition {
    pub fn status(&self) -> Status {
        if self.faults.is_empty() { self.status_if_sound() } else { Status::Broken }
    }

    /// The status that the unit would have without its faults.
    fn status_if_sound(&self) -> Status {
        match self.state.standing {
            Standing::Absent | Standing::NeverBuilt => Status::New,
            Standing::CodeDeleted | Standing::PromptAhead => Status::PromptAhead,
            Standing::CodeAhead => Status::CodeAhead,
            Standing::Diverged(_) => Status::Diverged,
            Standing::InSync if self.unfinished.is_some() => Status::Unfinished,
            Standing::InSync if !self.changed_includes.is_empty() => Status::ContextChanged,
            Standing::InSync => Status::InSync,
        }
    }
}

impl Facts {
    pub fn status(&self) -> Status {
        let moved_sync_point = self.base.as_ref().is_none_or(|base| base.state.sync != self.head.state.sync);
        match self.head.status() {
            _ if self.is_orphaned => Status::Orphaned,
            Status::Broken => Status::Broken,
            _ if !self.lost_edits.is_empty() => Status::Overwritten,
            Status::InSync | Status::ContextChanged
                if moved_sync_point && matches!(self.head.state.basis(), Some(Basis::Agreed(_))) =>
            {
                Status::CoEdited
            }
            status => status,
        }
    }

    fn origin(&self, status: Status) -> Origin {
        let Some(base) = &self.base else {
            return if self.merged_in.contains(&status) { Origin::Inherited } else { Origin::Introduced };
        };
        let (before, now) = (&base.state, &self.head.state);
        let is_further_ahead = match status {
            Status::PromptAhead => self.changed.contains(&Part::Prompt) || before.standing != now.standing,
            Status::CodeAhead => self.changed.contains(&Part::Code),
            // An old fault must not let a new conflict pass.
            Status::Broken => !self.lost_edits.is_empty() || now.is_diverged() && !before.is_diverged(),
            _ => false,
        };
        if base.status().level() >= Level::Drift && status.level() < Level::Drift {
            Origin::Fixed
        } else if (status != base.status() || is_further_ahead) && !self.merged_in.contains(&status) {
            Origin::Introduced
        } else {
            Origin::Inherited
        }
    }

    fn confidence(&self) -> f64 {
        let judged = match (self.head.state.standing, self.head.state.basis()) {
            _ if !self.head.faults.is_empty() => return 1.0,
            _ if !self.lost_edits.is_empty() => 0.8,
            (Standing::Diverged(confidence), _) | (Standing::InSync, Some(Basis::Agreed(confidence))) => confidence,
            (_, Some(Basis::FirstCommit | Basis::Agreed(_))) => 0.9,
            _ => 1.0,
        };
        let evidence = match self.head.state.basis() {
            Some(Basis::Cut) => 0.5,
            Some(Basis::Timestamp) => 0.3,
            _ => 1.0,
        };
        (f64::from(judged.min(evidence)) * 100.0).round() / 100.0
    }

    /// ", in abc1234 (Ann: Fix rounding)" for the oldest listed commit that edited the file.
    fn since(&self, file: Part) -> String {
        let commit = self.open_edits.iter().filter(|edit| edit.file == file).find_map(|edit| edit.commit.as_ref());
        commit.map_or_else(String::new, |commit| format!(" in {commit}"))
    }

    fn reason(&self, unit: &Unit, status: Status) -> String {
        let code = &unit.code.path;
        let reason = match status {
            Status::InSync => "prompt and code agree".to_owned(),
            Status::CoEdited => "prompt and code both changed, and the edits agree".to_owned(),
            Status::ContextChanged => format!("an included file changed: {}", some_of(&self.head.changed_includes)),
            Status::Unfinished => {
                self.head.unfinished.as_ref().map(|unfinished| unfinished.reason.clone()).unwrap_or_default()
            }
            Status::New => format!("the prompt has no code yet at {code}"),
            Status::Orphaned => format!("the prompt was removed, but {code} is still there"),
            Status::PromptAhead if self.head.state.standing == Standing::CodeDeleted => {
                format!("{code} was deleted, but its prompt is still there")
            }
            Status::PromptAhead => {
                format!("the prompt changed{}, and {code} has not followed", self.since(Part::Prompt))
            }
            Status::CodeAhead => {
                format!("{code} was edited{}, and the prompt does not record it", self.since(Part::Code))
            }
            Status::Diverged => {
                format!(
                    "the prompt changed{}, and {code} has a different edit{}",
                    self.since(Part::Prompt),
                    self.since(Part::Code)
                )
            }
            Status::Overwritten => {
                let commit = self.lost_edits.iter().find_map(|lost| lost.commit.as_ref());
                format!(
                    "this change wipes out a hand edit to {code}{}",
                    commit.map_or_else(String::new, |commit| format!(" from {commit}"))
                )
            }
            Status::Broken => some_of(&self.head.faults),
        };
        match self.head.state.basis() {
            Some(Basis::Cut) if status != Status::Broken => {
                format!("{reason}, as far as the history in this clone shows")
            }
            Some(Basis::Timestamp) if status != Status::Broken => format!("{reason}, going by modification times"),
            _ => reason,
        }
    }

    fn operations(&self, status: Status) -> Vec<Operation> {
        use Operation::{AutoDeps, Example, Generate, ManualMerge, Nothing, Test, Update, Verify};
        match status {
            Status::InSync | Status::Orphaned | Status::Broken => vec![Nothing],
            Status::CoEdited => vec![Verify],
            Status::Unfinished => {
                self.head.unfinished.as_ref().map_or(vec![Nothing], |unfinished| unfinished.operations.clone())
            }
            Status::New => vec![AutoDeps, Generate, Example, Test],
            Status::CodeAhead => vec![Update],
            // With no generated text to compare with, nothing tells the hand edit from the rest.
            Status::Diverged if self.head.state.code_edits.iter().any(|edit| edit.from.is_none()) => vec![ManualMerge],
            Status::ContextChanged | Status::PromptAhead | Status::Diverged => vec![Generate, Example, Test],
            Status::Overwritten => vec![ManualMerge],
        }
    }

    /// The command that clears the finding, and any other advice.
    fn remedy(&self, unit: &Unit, status: Status, next: Operation) -> (Option<String>, Vec<String>) {
        let mut advice = Vec::new();
        let counterparts: &[Part] = match status {
            Status::New | Status::PromptAhead => &[Part::Code, Part::Fingerprint],
            Status::CodeAhead => &[Part::Prompt, Part::Fingerprint],
            Status::Diverged | Status::Overwritten => &[Part::Fingerprint],
            _ => &[],
        };
        if self.unstaged.iter().any(|(part, _)| counterparts.contains(part)) {
            let files: Vec<_> = self.unstaged.iter().map(|(_, file)| shell_path(file)).collect();
            return (
                Some(format!("git add {}", files.join(" "))),
                vec!["the rest of the unit changed too but is not staged; stage it".to_owned()],
            );
        }
        if self.needs_trailer {
            advice.push(trailer_advice(unit));
        }
        if self.base.is_none() && unit.code.rule == Rule::Inferred && !self.changed.contains(&Part::Code) {
            advice.push(format!(
                "if {} is not this prompt's code, add a mapping to {}",
                unit.code.path,
                settings::FILE
            ));
        }
        let command = match status {
            Status::InSync => None,
            Status::Broken => {
                let hidden = if self.lost_edits.is_empty() { self.head.status_if_sound() } else { Status::Overwritten };
                let is_known = self.head.state.sync.is_some() && hidden.level() >= Level::Drift;
                advice.extend(is_known.then(|| format!("it is also {hidden}: {}", self.reason(unit, hidden))));
                Some(format!("pdd-hook explain {}", shell_path(&unit.prompt)))
            }
            Status::Orphaned => {
                advice.push(format!("to keep it as hand-written code: {}", accept_command(&unit.prompt)));
                Some(format!("git rm {}", shell_path(&unit.code.path)))
            }
            Status::Overwritten => {
                advice.push(format!(
                    "that merges the edit back in; if you meant to drop it: {}",
                    accept_command(&unit.prompt)
                ));
                let (code, commit) =
                    (shell_path(&unit.code.path), self.lost_edits.iter().find_map(|lost| lost.commit.as_ref()));
                commit.map(|CommitView { id, .. }| {
                    format!("git add {code} && git diff-tree -p {id:.9}~ {id:.9} -- {code} | git apply --3way")
                })
            }
            Status::Diverged => {
                let (command, how) = remedy_for_divergence(&unit.prompt, next);
                advice.push(how);
                Some(command)
            }
            _ => Some(sync_command(&unit.prompt)),
        };
        (command, advice)
    }

    /// The file that a finding is about: the one that this change edited, if only one.
    pub fn subject(&self, status: Status) -> Part {
        match status {
            Status::CodeAhead | Status::Overwritten | Status::Orphaned => Part::Code,
            Status::Diverged if self.changed.contains(&Part::Code) => Part::Code,
            _ => Part::Prompt,
        }
    }

    fn location(&self, unit: &Unit, status: Status) -> LineRange {
        if let Some(fault) = self.head.faults.first().filter(|_| status == Status::Broken) {
            return LineRange {
                path: fault.path.clone(),
                start_line: fault.line.unwrap_or(1),
                end_line: fault.line.unwrap_or(1),
            };
        }
        let (start_line, end_line) = self.edited_lines.unwrap_or((1, 1));
        LineRange {
            path: if self.subject(status) == Part::Code { &unit.code.path } else { &unit.prompt }.clone(),
            start_line,
            end_line,
        }
    }
}

fn sync_command(prompt: &str) -> String {
    format!("pdd-hook sync {}", shell_path(prompt))
}

/// The command, and a line of advice.
pub fn remedy_for_divergence(prompt: &str, next: Operation) -> (String, String) {
    match next {
        Operation::ManualMerge => (accept_command(prompt), "first make prompt and code agree by hand".to_owned()),
        _ => (sync_command(prompt), format!("if they do agree: {}", accept_command(prompt))),
    }
}

pub fn accept_command(prompt: &str) -> String {
    format!("pdd-hook accept {} --reason \"...\"", shell_path(prompt))
}

pub fn trailer_advice(unit: &Unit) -> String {
    format!(
        "git ignores this unit's fingerprint, so CI cannot see it; commit with the trailer: PDD-Sync: {}",
        unit.name()
    )
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[impl ToString]) -> String {
    const SHOWN: usize = 3;
    let shown = names.iter().take(SHOWN).map(ToString::to_string).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}

pub fn decide(unit: &Unit, facts: &Facts) -> UnitPlan {
    let status = facts.status();
    let mut operations = facts.operations(status);
    let next_operation = operations.remove(0);
    let range = |&(start_line, end_line): &(u32, u32)| LineRange { path: unit.code.path.clone(), start_line, end_line };
    let manual_edits: Vec<_> = facts.manual_edits.iter().map(range).collect();
    let preserves = next_operation == Operation::Generate && (status == Status::Diverged || !manual_edits.is_empty());
    let note = format!(
        "keep {} made since the code was generated: {}",
        text::count(manual_edits.len(), "hand edit"),
        some_of(&manual_edits)
    );
    let (command, advice) = facts.remedy(unit, status, next_operation);
    UnitPlan {
        prompt: unit.prompt.clone(),
        basename: unit.basename.clone(),
        language: unit.language.clone(),
        paths: Paths {
            code: unit.code.path.clone(),
            example: unit.example.path.clone(),
            tests: unit.tests().cloned().collect(),
            inferred: unit.code.rule == Rule::Inferred,
        },
        status,
        origin: facts.origin(status),
        changed: facts.changed.clone(),
        sync_point: facts.head.state.sync.map(|sync| SyncPointView {
            kind: match sync.basis {
                Basis::Fingerprint { .. } => SyncKind::Fingerprint,
                Basis::Timestamp => SyncKind::Timestamp,
                _ => SyncKind::Commit,
            },
            commit: sync.commit.committed().map(|commit| commit.to_string()),
        }),
        next_operation,
        follow_up_operations: operations,
        merge_strategy: preserves.then_some(MergeStrategy::PreserveManualFixes),
        preservation_notes: (preserves && !manual_edits.is_empty()).then_some(note).into_iter().collect(),
        manual_edits,
        reason: facts.reason(unit, status),
        analysis_method: Method::Heuristic,
        confidence: facts.confidence(),
        command,
        advice,
        open_edits: facts.open_edits.clone(),
        lost_edits: facts.lost_edits.clone(),
        changed_includes: facts.head.changed_includes.clone(),
        location: facts.location(unit, status),
        depends_on: unit.depends_on.clone(),
        model_note: None,
    }
}

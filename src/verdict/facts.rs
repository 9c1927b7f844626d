//! What is known about one unit across a change.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::names::{Operation, Part, Status};
use crate::judge::{Ask, Certainty};
use crate::ledger::{Ledger, Presence};
use crate::project::Fault;
use crate::source::interface::Gap;

/// What one snapshot and its history since the sync point show.
#[derive(Debug, Clone, Default)]
pub struct Condition {
    pub ledger: Arc<Ledger>,
    pub faults: Vec<Fault>,
    pub gaps: Vec<OpenGap>,
    pub changed_includes: Vec<String>,
    pub unfinished: Option<Unfinished>,
}

/// A declared name or parameter that the code lacks.
#[derive(Debug, Clone)]
pub struct OpenGap {
    pub gap: Gap,
    /// The code lacked it at the sync point too.
    pub is_old: bool,
}

#[derive(Debug, Clone)]
pub enum Unfinished {
    /// A sync stopped after this command, before these operations.
    Stopped {
        after: String,
        missing: Vec<Operation>,
    },
    Crashed {
        exit_code: i32,
    },
    TestsFailed(u32),
}

/// A language model's view of a unit whose two files both changed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Opinion {
    pub next_operation: Operation,
    pub reason: String,
    pub confidence: f64,
    pub preservation_notes: Vec<String>,
    pub follow_up_operations: Vec<Operation>,
}

/// A range as if it were one commit.
pub struct Squashed {
    pub ledger: Ledger,
    pub asks: Vec<Ask>,
    pub new_symbols: Vec<String>,
}

#[derive(Default)]
pub struct Facts {
    pub head: Condition,
    /// `None` if the base lacks the unit.
    pub base: Option<Condition>,
    /// The other sides of a merge that is being concluded; `None` for one that lacks the unit.
    pub merged_in: Vec<Option<Condition>>,
    pub changed: Vec<Part>,
    pub is_orphaned: bool,
    /// The head's ledger over all of history, if that was asked for or the change can have lost an edit.
    pub whole: Option<Arc<Ledger>>,
    /// `None` unless the change is a range of several steps.
    pub squashed: Option<Squashed>,
    /// Where the code is now, if it was moved and not deleted.
    pub moved_to: Option<String>,
    /// The project has examples that `auto-deps` could choose from.
    pub has_other_examples: bool,
    /// `Err` says why the model's answer could not be used.
    pub opinion: Option<Result<Opinion, String>>,
}

impl Condition {
    /// The status by what is open, leaving faults aside.
    pub fn status(&self) -> Status {
        self.status_by(&self.ledger)
    }

    pub fn has_request(&self) -> bool {
        self.has_request_by(&self.ledger)
    }

    fn has_request_by(&self, ledger: &Ledger) -> bool {
        !ledger.requests.is_empty() || !self.gaps.is_empty()
    }

    pub(super) fn status_by(&self, ledger: &Ledger) -> Status {
        let has_edit = ledger.open_edits().next().is_some();
        let has_firm_edit = ledger.edits.iter().any(|edit| edit.is_surely_open());
        let has_firm_request = ledger.requests.iter().any(|request| request.certainty > Certainty::Doubtful)
            || self.gaps.iter().any(|open| !open.is_old && !open.gap.may_be_misnamed);
        match ledger.presence {
            Presence::NoPrompt | Presence::NeverBuilt => Status::New,
            Presence::CodeDeleted(_) => Status::PromptAhead,
            Presence::Both if has_firm_edit && has_firm_request => Status::Diverged,
            Presence::Both if has_edit => Status::CodeAhead,
            Presence::Both if self.has_request_by(ledger) => Status::PromptAhead,
            Presence::Both if self.unfinished.is_some() => Status::Unfinished,
            Presence::Both if !self.changed_includes.is_empty() => Status::ContextChanged,
            Presence::Both => Status::InSync,
        }
    }
}

//! Where a unit stands after a step of its history.

use serde::{Deserialize, Serialize};

use crate::id::Id;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub standing: Standing,
    pub sync: Option<SyncPoint>,
    /// The edits since the sync point that the other file has not caught up with, oldest first.
    pub prompt_edits: Vec<Edit>,
    pub code_edits: Vec<Edit>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Standing {
    #[default]
    Absent,
    NeverBuilt,
    CodeDeleted,
    InSync,
    PromptAhead,
    CodeAhead,
    /// With the judge's confidence.
    Diverged(f32),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SyncPoint {
    pub commit: Id,
    pub basis: Basis,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    FirstCommit,
    /// History ends here, so nothing is known to agree.
    Cut,
    Trailer,
    Fingerprint {
        accepted: bool,
        ignored: bool,
    },
    /// The judge found that the edits agree, with this confidence.
    Agreed(f32),
    Timestamp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    pub commit: Id,
    /// `None` if git never had the text that was edited.
    pub from: Option<Id>,
    pub to: Id,
}

impl State {
    pub fn unpaired(standing: Standing) -> Self {
        Self { standing, ..Self::default() }
    }

    pub fn synced(commit: Id, basis: Basis) -> Self {
        Self { standing: Standing::InSync, sync: Some(SyncPoint { commit, basis }), ..Self::default() }
    }

    pub fn basis(&self) -> Option<Basis> {
        self.sync.map(|sync| sync.basis)
    }

    pub fn is_diverged(&self) -> bool {
        matches!(self.standing, Standing::Diverged(_))
    }
}

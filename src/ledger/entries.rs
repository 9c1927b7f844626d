//! What a ledger holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::place::Place;
use crate::id::Id;
use crate::judge::{Ask, Certainty, Work};
use crate::source::{Change, Extent, Hunk, Kind, Pair, Statement};

const SMALL_EDIT_STATEMENTS: usize = 8;

/// Where a unit stands after a step of its history.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Ledger {
    pub presence: Presence,
    pub sync: Option<SyncPoint>,
    /// The open requests, oldest first.
    pub requests: Vec<Arc<Request>>,
    /// Oldest first.
    pub edits: Vec<Arc<HandEdit>>,
    /// The last version of the code that could be read as symbols. It outlasts a deletion and a syntax error.
    pub readable_code: Option<Id>,
    /// The walk that made it met the end of a shallow clone.
    pub is_cut: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Presence {
    #[default]
    NoPrompt,
    NeverBuilt,
    /// By this commit.
    CodeDeleted(Id),
    Both,
}

/// The newest state in which prompt and code agreed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct SyncPoint {
    pub commit: Id,
    pub basis: Basis,
    /// `None` if git never had that version.
    pub prompt: Option<Id>,
    pub code: Option<Id>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Basis {
    FirstCommit,
    /// History ends here, so nothing is known to agree.
    Cut,
    Trailer,
    Accepted {
        is_ignored: bool,
    },
    Fingerprint {
        is_ignored: bool,
    },
    /// A co-edit, or one file catching up with the other.
    Agreed,
    Timestamp,
    /// The baseline of `adopt`.
    Adopted,
    /// The edit had been lost, and was put back.
    Restored,
}

/// An edit to the prompt that the code has not met.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    pub commit: Id,
    pub ask: Ask,
    pub certainty: Certainty,
}

/// A change to one symbol's form that is not a generation and meets no request.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HandEdit {
    pub commit: Id,
    /// The symbol as it is called now.
    pub symbol: String,
    /// The symbol as it was called then. With the commit, this identifies the edit.
    pub first_symbol: String,
    pub kind: Kind,
    pub fate: Fate,
    pub places: Vec<Place>,
    pub work: Work,
    /// The sorted forms of the statements that it took out and put in, with those that it only moved.
    pub forms: [Vec<u64>; 2],
    /// The keys of the prompt's sentences that it met, or that record it.
    pub sentences: Vec<u64>,
    /// The imports and helpers that its commit added for it.
    pub needs: Vec<String>,
    /// It came in a co-edit with long prose, which may ask for it in other words. It can make drift, but no conflict.
    pub is_doubtful: bool,
    /// The code before and after it.
    pub versions: (Option<Id>, Option<Id>),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Fate {
    /// The prompt does not record it.
    Open,
    /// This sync point passed over it.
    Waived {
        commit: Id,
        basis: Basis,
    },
    /// The prompt came to describe it.
    Recorded,
    Retired(Retirement),
    Lost(Loss),
    /// It may be no hand edit at all, so it is not listed. `sync` takes care of it all the same.
    Guarded(Guard),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Retirement {
    /// A step did nothing but take edits back, or `git revert` made it.
    Reverted,
    /// A step that is no regeneration put its place back as it was.
    Undone,
    Replaced,
    Requested,
    /// It went to another file.
    Moved,
    /// A trailer or `accept` accepted its loss.
    Accepted(Loss),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Loss {
    pub commit: Id,
    pub is_by_merge: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Guard {
    /// A code-only change that met a request.
    Whole,
    /// What a co-edit added, or a fingerprint vouched for: only against removal with nothing in its place.
    AgainstRemoval,
}

impl Basis {
    pub fn is_acceptance(self) -> bool {
        matches!(self, Self::Trailer | Self::Accepted { .. })
    }

    /// Whether it rests on a fingerprint that git ignores.
    pub fn is_ignored(self) -> bool {
        matches!(self, Self::Accepted { is_ignored: true } | Self::Fingerprint { is_ignored: true })
    }
}

impl Fate {
    /// Whether the plan lists it.
    pub fn is_listed(self) -> bool {
        matches!(self, Self::Open | Self::Waived { .. } | Self::Recorded)
    }

    /// Whether it is in the code, so that `sync` keeps it.
    pub fn is_standing(self) -> bool {
        self.is_listed() || matches!(self, Self::Guarded(_))
    }

    /// Whether losing it fails the gate.
    pub fn is_unrecorded(self) -> bool {
        matches!(self, Self::Open | Self::Waived { .. })
    }
}

impl HandEdit {
    /// The part of a change that `is_own` accepts, by hunk and pair. `None` if that is nothing.
    pub fn new(commit: Id, change: &Change, fate: Fate, is_own: impl Fn(usize, &Pair) -> bool) -> Option<Self> {
        let places = Place::all_of(change, is_own);
        let forms_of = |statements: &mut dyn Iterator<Item = &Statement>| {
            let mut forms: Vec<u64> = statements.map(|statement| statement.form).collect();
            forms.sort_unstable();
            forms
        };
        let forms = match fate {
            Fate::Guarded(Guard::AgainstRemoval) => Default::default(),
            _ => [forms_of(&mut change.removed()), forms_of(&mut change.added())],
        };
        (!places.is_empty()).then(|| Self {
            commit,
            symbol: change.symbol.clone(),
            first_symbol: change.symbol.clone(),
            kind: change.kind,
            fate,
            places,
            work: if fate.is_listed() { Work::of(change) } else { Work::default() },
            forms,
            sentences: Vec::new(),
            needs: Vec::new(),
            is_doubtful: false,
            versions: (None, None),
        })
    }

    pub fn identity(&self) -> (Id, &str) {
        (self.commit, &self.first_symbol)
    }

    pub fn is_surely_open(&self) -> bool {
        self.fate == Fate::Open && !self.is_doubtful
    }

    /// Whether a hunk does nothing but take back a part of it.
    pub fn is_undone_by(&self, hunk: &Hunk) -> bool {
        hunk.removed().all(|old| self.put_in(old)) && hunk.added().all(|new| self.took_out(new))
    }

    pub fn took_out(&self, statement: &Statement) -> bool {
        self.forms[0].binary_search(&statement.form).is_ok()
    }

    fn put_in(&self, statement: &Statement) -> bool {
        self.forms[1].binary_search(&statement.form).is_ok()
    }

    /// A small edit may be a few separate fixes, so each part of it counts.
    pub fn is_small(&self) -> bool {
        self.places.iter().map(Place::size).sum::<usize>() <= SMALL_EDIT_STATEMENTS
    }

    pub fn is_forbidden_by(&self, ask: &Ask, symbol: &str) -> bool {
        ask.concerns(symbol) && ask.denies(&self.work)
    }

    /// Whether it wrote the whole symbol that a change removes.
    pub fn made_all_of(&self, removal: &Change) -> bool {
        removal.extent == Extent::Removed
            && self.forms[0].is_empty()
            && self.forms[1].len() >= removal.removed().count()
    }

    /// Whether it only removed statements.
    pub fn is_removal(&self) -> bool {
        self.places.iter().all(|place| place.standing.is_empty())
    }
}

impl Ledger {
    pub fn open_edits(&self) -> impl Iterator<Item = &Arc<HandEdit>> {
        self.edits.iter().filter(|edit| edit.fate == Fate::Open)
    }

    pub fn is_settled(&self) -> bool {
        self.requests.is_empty() && self.open_edits().next().is_none()
    }

    pub fn basis(&self) -> Option<Basis> {
        self.sync.map(|sync| sync.basis)
    }

    pub(super) fn change_fates(&mut self, new_fate: impl Fn(&HandEdit) -> Option<Fate>) {
        for edit in &mut self.edits {
            if let Some(fate) = new_fate(edit) {
                Arc::make_mut(edit).fate = fate;
            }
        }
    }
}

//! All that the engine has to say about one unit.

mod review;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::review::Review;
use crate::id::Id;
use crate::ledger::HandEdit;
use crate::project::Unit;
use crate::verdict::plan::{CommitView, Part, Status};
use crate::verdict::{Facts, Verdict};

/// How much a caller wants to know. The verdict is the same either way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    /// What is open or lost, which takes only the history since the sync point.
    Findings,
    /// Every hand edit too, with its lines, and what the change waives and drops.
    Ledger,
    /// `Ledger` for the units that the change touches, and `Findings` for the rest.
    Review,
}

pub struct Assessment {
    /// With its mapping confirmed against history.
    pub unit: Unit,
    pub facts: Facts,
    pub verdict: Verdict,
    /// The commits that the verdict, and the ledger if it was asked for, speak of.
    pub commits: FxHashMap<Id, CommitView>,
    /// With `Detail::Ledger`: the listed edits, each with its first and last line in the head's code.
    pub manual_edits: Vec<(Arc<HandEdit>, (u32, u32))>,
    /// The lines of each of the verdict's lost edits.
    pub lost_lines: Vec<Vec<String>>,
    /// With `Detail::Ledger`: what the change waives and drops.
    pub review: Review,
    /// The file and the lines to look at first.
    pub location: (Part, (u32, u32)),
    /// For prompt and code: the version at which they last agreed (else the base's), and the head's.
    pub versions: [(Option<Id>, Option<Id>); 2],
    /// The unit's files that differ on disk from what is staged.
    pub unstaged: Vec<(Part, String)>,
    /// Without a fingerprint that git ignores, the unit would not pass.
    pub needs_trailer: bool,
    pub shortfall: Option<Shortfall>,
    /// The status that the baseline set aside, if there is nothing newer to report.
    pub adopted: Option<Status>,
}

/// Why history that the verdict depends on could not be read.
#[derive(Debug, Clone)]
pub enum Shortfall {
    Shallow,
    Unreadable(String),
}

impl Assessment {
    pub fn new(unit: Unit, facts: Facts, verdict: Verdict) -> Self {
        Self {
            unit,
            facts,
            verdict,
            commits: FxHashMap::default(),
            manual_edits: Vec::new(),
            lost_lines: Vec::new(),
            review: Review::default(),
            location: (Part::Prompt, (1, 1)),
            versions: Default::default(),
            unstaged: Vec::new(),
            needs_trailer: false,
            shortfall: None,
            adopted: None,
        }
    }
}

//! Tells a wipe-out from a rework. The gate must be sure.

use rustc_hash::FxHashMap;

use super::drops::Drop;
use super::place::How;
use crate::id::Id;
use crate::judge::{self, Ask};
use crate::source::{self, Change, Code, Extent, Kind, Statement};

/// Beyond this many other statements, a change to a function is a rewrite of it.
const REWRITE_STATEMENTS: usize = 12;

/// Who wrote a step's code.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Author {
    Model,
    /// Its fingerprint may be from a run over a person's work, and long prose may have asked for any rework.
    LikelyModel,
    Unknown,
}

pub(super) struct Losses<'a> {
    author: Author,
    changes: &'a [Change],
    code: &'a Code,
    /// For each edit, how many of its statements are dropped, and how many of those are back to what they were.
    counts: FxHashMap<(Id, &'a str), (usize, usize)>,
}

impl<'a> Losses<'a> {
    /// `code` is the version that the changes lead to.
    pub fn new(dropped: &'a [Drop<'a>], changes: &'a [Change], code: &'a Code, author: Author) -> Self {
        let mut counts: FxHashMap<_, (usize, usize)> = FxHashMap::default();
        for drop in dropped {
            let (all, reverted) = counts.entry(drop.edit.identity()).or_default();
            *all += if drop.how == How::InPart { drop.pairs.len() } else { drop.place.size() };
            *reverted += if matches!(drop.how, How::Reverted { .. }) { drop.place.size() } else { 0 };
        }
        Self { author, changes, code, counts }
    }

    /// `met` are the requests that the change meets, and `None` if it has nothing to do with any.
    pub fn is_surely_lost(&self, drop: &Drop<'_>, met: Option<&[&Ask]>) -> bool {
        let meets_a_request = met.is_some();
        let change = &self.changes[drop.change];
        let is_open = drop.edit.is_surely_open();
        let is_generated = self.author == Author::Model || self.author == Author::LikelyModel && is_open;
        if drop.is_rework {
            return false;
        }
        let (dropped, reverted) = self.counts[&drop.edit.identity()];
        // People rework a corner of an old or large edit all the time.
        let is_most = |count: usize| is_open && drop.edit.is_small() || 2 * count >= drop.edit.work.statements();
        let changed: usize = change.hunks.iter().map(|hunk| hunk.pairs.len()).sum();
        let is_rewrite = !is_open && change.kind != Kind::Constant && changed > 2 * reverted + REWRITE_STATEMENTS;
        let is_in_use = || self.is_left_undefined(source::leaf_of(&change.symbol));
        match (change.kind, change.extent) {
            // An import matters through the code that uses it.
            (Kind::Import, Extent::Removed) => return is_in_use(),
            _ if is_generated => return is_most(dropped) && !(is_rewrite && meets_a_request),
            (_, Extent::Removed) if !change.is_public && !is_open => return is_in_use(),
            _ => {}
        }
        match drop.how {
            How::Reverted { .. } => is_most(reverted) && !is_rewrite,
            How::Displaced => meets_a_request && change.hunks.len() <= if is_open { 2 } else { 1 },
            // With nothing of the fix left, the place is as it was but for what a plain request asked.
            How::Reworked => {
                let is_plain = met.is_some_and(|asks| !asks.is_empty() && !asks.iter().any(|ask| ask.is_prose()));
                is_plain && is_open && drop.edit.is_small() && drop.place.leaves_no_trace_in(change)
            }
            How::InPart => false,
        }
    }

    /// Whether the code still has a name that no new statement imports.
    fn is_left_undefined(&self, name: &str) -> bool {
        let imports_it = |statement: &Statement| statement.mentions("import") && statement.mentions(name);
        judge::has_name(self.code.content(), name) && !self.changes.iter().flat_map(Change::added).any(imports_it)
    }
}

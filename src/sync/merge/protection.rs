//! Which statements of a contested symbol stay, which must not come, and which cannot be reconciled.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::Wishes;
use crate::ledger::{self, Drop, HandEdit, How};
use crate::source::{self, Change, Pair, Role, Statement};

/// A statement is known by where it starts in its file.
#[derive(Default)]
pub struct Protection {
    /// The user's statements that must stay, and the model's that must not come.
    pub protected: FxHashSet<usize>,
    pub banned: FxHashSet<usize>,
    /// The model's statements that only resemble a protected one.
    pub beside: FxHashSet<usize>,
    /// The ids of the statements in the blocks that edits inserted whole.
    pub inserted: FxHashSet<u64>,
    /// The user's and the model's statements that can neither be chosen between nor stand side by side.
    pub clashing: [FxHashSet<usize>; 2],
    /// For a protected statement that the model changed in another place, its text before the edit.
    pub bases: FxHashMap<usize, String>,
}

impl Protection {
    pub fn add(&mut self, change: &Change, unasked: &[&Drop<'_>], allowed: &[&Drop<'_>]) {
        self.protect(unasked);
        self.ban_whole_blocks(change, unasked);
        self.undo_moves(change, unasked);
        self.protect_whole_hunks(change, unasked, allowed);
        self.find_clashes(change, unasked);
    }

    pub fn keep_signature(&mut self, change: &Change) {
        let is_header = |statement: &&Statement| statement.role == Role::Header;
        self.protected.extend(change.removed().find(is_header).map(|old| old.bytes.start));
        self.banned.extend(change.added().find(is_header).map(|new| new.bytes.start));
    }

    pub fn keep_instead(&mut self, own: &[Statement], models: &[Statement]) {
        self.protected.extend(own.iter().map(|old| old.bytes.start));
        self.banned.extend(models.iter().map(|new| new.bytes.start));
    }

    /// What the model wrote in the place of these statements is an addition.
    pub fn keep_beside(&mut self, own: &[Statement], lookalike: &[Statement]) {
        self.protected.extend(own.iter().map(|old| old.bytes.start));
        self.beside.extend(lookalike.iter().map(|new| new.bytes.start));
    }

    /// The oldest dropped edit of a statement gives the version that both sides started from.
    pub fn add_bases(&mut self, drops: &[&Drop<'_>], wishes: Wishes<'_>) {
        let mut tried = FxHashSet::default();
        for drop in drops.iter().filter(|drop| drop.place.replaced().next().is_some()) {
            for (users, models) in drop.pairs.iter().filter_map(|(_, pair)| pair.old.as_ref().zip(pair.new.as_ref())) {
                if self.banned.contains(&models.bytes.start) || !tried.insert(users.bytes.start) {
                    continue;
                }
                // A request that names a part of what the model left out may want that part gone.
                let is_left_out = |token: &&str| drop.place.added_token(token) && !models.mentions(token);
                if users.tokens().filter(is_left_out).any(|token| wishes.asks.iter().any(|ask| ask.quotes(token))) {
                    continue;
                }
                let Some(earlier) = (wishes.code_before)(&drop.edit) else { continue };
                let replaced: FxHashSet<u64> = drop.place.replaced().collect();
                let candidates = earlier.outline().parts_of(&drop.edit.first_symbol).flat_map(|part| part.code());
                let candidates = candidates.filter(|old| replaced.contains(&old.id));
                let base = users.likest(candidates).map(|base| earlier.text_of(base).to_owned());
                self.bases.extend(base.map(|base| (users.bytes.start, base)));
            }
        }
    }

    fn protect(&mut self, drops: &[&Drop<'_>]) {
        for drop in drops {
            let replaced: FxHashSet<u64> = drop.place.replaced().collect();
            let opens_a_guard =
                |pair: &Pair| pair.old.iter().chain(&pair.new).all(|both| both.tokens().next() == Some("if"));
            let tests_another =
                drop.place.standing.len() > 1 && drop.pairs.iter().take(1).all(|(_, pair)| tests_another_thing(pair));
            let shares_nothing = drop.pairs.len() >= drop.place.standing.len() || tests_another;
            let is_another_guard = shares_nothing && drop.pairs.first().is_some_and(|(_, pair)| opens_a_guard(pair));
            self.inserted.extend(drop.place.standing.iter().filter(|_| replaced.is_empty()));
            for (_, pair) in &drop.pairs {
                self.protected.extend(pair.old.iter().map(|old| old.bytes.start));
                let is_back = |new: &&source::Statement| {
                    replaced.contains(&new.id)
                        || pair.old.is_some() && drop.edit.took_out(new)
                        || drop.place.is_moved(new)
                        || pair.old.is_none() && drop.place.standing.is_empty()
                };
                self.banned.extend(pair.new.iter().filter(is_back).map(|new| new.bytes.start));
                // A statement that only looks like the one that the edit inserted is an addition beside it.
                let [old_start, new_start] = [&pair.old, &pair.new].map(|side| side.as_ref().map(subject));
                let was_inserted =
                    replaced.is_empty() && (drop.how == How::Displaced || is_another_guard || old_start != new_start);
                self.beside.extend(pair.new.iter().filter(|_| was_inserted).map(|new| new.bytes.start));
            }
        }
    }

    /// With a line that must not come back go those under it that its edit took out too.
    fn ban_whole_blocks(&mut self, change: &Change, drops: &[&Drop<'_>]) {
        for drop in drops {
            let hunks: FxHashSet<usize> = drop.pairs.iter().map(|(hunk, _)| *hunk).collect();
            for hunk in hunks {
                let mut banned_depth = None;
                for new in change.hunks[hunk].inserted() {
                    if banned_depth.is_none_or(|depth| new.depth <= depth) {
                        banned_depth = self.banned.contains(&new.bytes.start).then_some(new.depth);
                    } else if drop.edit.took_out(new) {
                        self.banned.insert(new.bytes.start);
                    }
                }
            }
        }
    }

    /// A statement that an edit only moved is in no place of the edit, and must go back with those that are.
    fn undo_moves(&mut self, change: &Change, drops: &[&Drop<'_>]) {
        let hunks: FxHashSet<usize> = drops.iter().flat_map(|drop| &drop.pairs).map(|(hunk, _)| *hunk).collect();
        let pairs = || hunks.iter().flat_map(|hunk| &change.hunks[*hunk].pairs);
        let is_unmatched =
            |pair: &&Pair| pair.old.as_ref().map(|old| old.form) != pair.new.as_ref().map(|new| new.form);
        let old = || pairs().filter(is_unmatched).filter_map(|pair| pair.old.as_ref());
        let new = || pairs().filter(is_unmatched).filter_map(|pair| pair.new.as_ref());
        let old_forms: FxHashSet<u64> = old().map(|old| old.form).collect();
        let moved: FxHashSet<u64> = new().map(|new| new.form).filter(|form| old_forms.contains(form)).collect();
        self.protected.extend(old().filter(|old| moved.contains(&old.form)).map(|old| old.bytes.start));
        self.banned.extend(new().filter(|new| moved.contains(&new.form)).map(|new| new.bytes.start));
    }

    /// Once the model has reverted an edit, each hunk that only takes more of it back is the user's too.
    fn protect_whole_hunks(&mut self, change: &Change, unasked: &[&Drop<'_>], asked: &[&Drop<'_>]) {
        let given_up: FxHashSet<usize> = asked.iter().flat_map(|drop| &drop.pairs).map(|(hunk, _)| *hunk).collect();
        let reverts = unasked.iter().filter(|drop| matches!(drop.how, How::Reverted { .. }));
        let mut edits: Vec<&Arc<HandEdit>> = reverts.map(|drop| &drop.edit).collect();
        edits.dedup_by(|left, right| Arc::ptr_eq(left, right));
        for (at, hunk) in change.hunks.iter().enumerate() {
            if !given_up.contains(&at) && edits.iter().any(|edit| edit.is_undone_by(hunk)) {
                self.protected.extend(hunk.removed().map(|old| old.bytes.start));
                self.banned.extend(hunk.added().map(|new| new.bytes.start));
            }
        }
    }

    /// A statement that an edit corrected cannot be put back once the model has done that work in another way.
    fn find_clashes(&mut self, change: &Change, drops: &[&Drop<'_>]) {
        let is_back = |drop: &Drop<'_>| {
            drop.pairs.iter().flat_map(|(_, pair)| &pair.new).any(|new| self.banned.contains(&new.bytes.start))
        };
        let is_rewritten = |drop: &Drop<'_>| {
            drop.how == How::Reworked || drop.how != How::InPart && drop.place.alters() && !is_back(drop)
        };
        let corrections = drops.iter().filter(|drop| drop.place.replaced().next().is_some() && is_rewritten(drop));
        let vanished = corrections.flat_map(|drop| &drop.pairs).filter(|(_, pair)| pair.new.is_none());
        // Nothing tells on which side of a moved statement a new one belongs.
        let moved = drops.iter().filter(|drop| drop.place.swapped.is_some()).flat_map(|drop| &drop.pairs);
        let hunks: FxHashSet<usize> = vanished.chain(moved).map(|(hunk, _)| *hunk).collect();
        for hunk in hunks.into_iter().map(|at| &change.hunks[at]) {
            let adds_more = hunk.inserted().any(|new| !self.banned.contains(&new.bytes.start));
            let removes_more = hunk.deleted().any(|old| !self.protected.contains(&old.bytes.start));
            if adds_more || removes_more {
                self.clashing[0].extend(hunk.removed().map(|old| old.bytes.start));
                self.clashing[1].extend(hunk.added().map(|new| new.bytes.start));
            }
        }
    }
}

/// What a statement assigns to or gives a key to, or else its first word.
fn subject(statement: &Statement) -> Vec<&str> {
    statement.target().unwrap_or_else(|| statement.tokens().take(1).collect())
}

/// Whether two conditions have no more in common than one variable, or are about different values of it.
fn tests_another_thing(pair: &Pair) -> bool {
    let Some((old, new)) = pair.old.as_ref().zip(pair.new.as_ref()) else { return false };
    let telling = old.tokens().filter(|token| source::is_telling(token));
    telling.filter(|token| new.mentions(token)).count() <= 1 || ledger::is_another_case(old, new)
}

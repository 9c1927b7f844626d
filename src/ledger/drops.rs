//! Which hand edits a set of changes drops, and whether anyone asked for that. The ledger and `sync` both ask here.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::{Fate, Guard, HandEdit};
use super::net::{Located, Net};
use super::place::{How, Place};
use super::reworks;
use super::whereabouts::Whereabouts;
use crate::judge::{self, Ask};
use crate::source::{self, Change, Code, Extent, Hunk, Kind, Pair};

/// One place of a hand edit that a change drops.
pub struct Drop<'a> {
    pub edit: Arc<HandEdit>,
    pub place: Place,
    pub how: How,
    /// The index of the change, and its statements that drop the place, each with the index of its hunk.
    pub change: usize,
    pub pairs: Vec<(usize, &'a Pair)>,
    /// A request asks for it, or it is a helper that nothing needs any more.
    pub is_asked_for: bool,
    /// A request may call for it, the edit's work is mostly still in the file, and none of it is back to what it was.
    pub is_rework: bool,
}

impl Drop<'_> {
    /// Whether `sync` may take the change. No part of a fix that the prompt surely lacks is given up unasked.
    pub fn is_allowed(&self) -> bool {
        self.is_asked_for || self.is_rework && !self.edit.is_surely_open()
    }
}

/// How plain a drop must be to count. The gate must be sure, and `sync` must be safe.
#[derive(Clone, Copy, PartialEq)]
pub enum Proof {
    Sure,
    Possible,
}

/// Takes the edits through the changes, which lead to `code`. Returns those that are left, as they stand afterwards, and what was dropped.
pub fn drops<'a>(
    edits: &[Arc<HandEdit>],
    changes: &'a [Change],
    code: &Code,
    asks: &[&Ask],
    proof: Proof,
) -> (Vec<Arc<HandEdit>>, Vec<Drop<'a>>) {
    let by_symbol: FxHashMap<&str, usize> =
        changes.iter().enumerate().map(|(at, change)| (&*change.old_symbol, at)).collect();
    let renames = changes.iter().filter(|change| change.symbol != change.old_symbol);
    let mut passage = Passage {
        nets: &changes.iter().map(Net::of).collect::<Vec<_>>(),
        whereabouts: &Whereabouts::new(changes, code, asks),
        renamed: renames.map(|change| source::leaf_of(&change.old_symbol)).collect(),
        code,
        asks,
        has_prose: asks.iter().any(|ask| ask.is_prose()),
        proof,
        left: Vec::with_capacity(edits.len()),
        dropped: Vec::new(),
    };
    for edit in edits {
        match by_symbol.get(&*edit.symbol).filter(|_| edit.fate.is_standing()) {
            Some(&at) => passage.take_through(edit, at),
            None => passage.left.push(edit.clone()),
        }
    }
    if passage.has_prose {
        reworks::keep_with_neighbours(&mut passage.dropped);
    }
    (passage.left, passage.dropped)
}

/// Edits on their way through some changes.
struct Passage<'a, 'p> {
    /// For each change.
    nets: &'p [Net<'a>],
    whereabouts: &'p Whereabouts<'p>,
    /// The old names of the symbols that are renamed.
    renamed: FxHashSet<&'a str>,
    code: &'p Code,
    asks: &'p [&'p Ask],
    has_prose: bool,
    proof: Proof,
    left: Vec<Arc<HandEdit>>,
    dropped: Vec<Drop<'a>>,
}

impl<'a> Passage<'a, '_> {
    /// Takes an edit through the change at `at`, which is to its symbol.
    fn take_through(&mut self, edit: &Arc<HandEdit>, at: usize) {
        let net = &self.nets[at];
        self.pass_removals_to_heir(edit, at);
        // An import that was tidied away comes back when code needs it again.
        if net.change.kind == Kind::Import && net.change.extent == Extent::Added {
            return;
        }
        if net.change.symbol == edit.symbol && edit.places.iter().all(|place| place.is_untouched_by(net)) {
            return self.left.push(edit.clone());
        }
        let (mut kept, first_drop) = (Vec::new(), self.dropped.len());
        let mut copies: FxHashMap<&[u64], i32> = FxHashMap::default();
        for place in &edit.places {
            let copy = *copies.entry(&place.standing).and_modify(|number| *number += 1).or_insert(1);
            kept.extend(self.take_place_through(edit, (place, copy), at));
        }
        let own_drops = &mut self.dropped[first_drop..];
        if !own_drops.is_empty() {
            reworks::weigh_together(edit, own_drops, self.asks, net);
        }
        if self.has_prose && !edit.is_surely_open() {
            self.left.extend(reworks::follow_reworks(own_drops, self.whereabouts).into_iter().map(Arc::new));
        }
        self.leave(edit, net.change, kept);
    }

    /// What is left of a place in its own symbol. An edit may have made the same fix several times, and `copy` counts those.
    fn take_place_through(&mut self, edit: &Arc<HandEdit>, (place, copy): (&Place, i32), at: usize) -> Option<Place> {
        let net = &self.nets[at];
        if place.standing.first().is_some_and(|id| net.spares_copy(*id, copy)) {
            return Some(place.clone());
        }
        let mut followed = place.clone();
        followed.follow(net);
        let Some((how, mut pairs)) = self.how_dropped(edit, place, net) else {
            return (place.standing.is_empty() || !followed.standing.is_empty()).then_some(followed);
        };
        if copy > 1 && !place.standing.is_empty() {
            pairs.iter_mut().for_each(|located| *located = net.copy_of(*located, copy));
        }
        // One more copy in the same symbol is not where each of several went.
        let has_a_twin = || edit.places.iter().filter(|other| other.added == place.added).nth(1).is_some();
        let is_a_move =
            |(other, _): &(&Change, _)| how != How::InPart && !(std::ptr::eq(*other, net.change) && has_a_twin());
        if let Some((other, standing)) = self.whereabouts.new_home(at, place, &pairs).filter(is_a_move) {
            followed.standing = standing;
            self.leave(edit, other, vec![followed]);
            return None;
        }
        if how == How::InPart {
            let is_back = |id: &u64| pairs.iter().any(|(_, pair)| pair.new.as_ref().is_some_and(|new| new.id == *id));
            followed.standing.retain(|id| !is_back(id));
        }
        self.note_drop(edit, place, at, (how, pairs));
        let has_remainder = how == How::InPart || edit.fate == Fate::Guarded(Guard::AgainstRemoval);
        (has_remainder && !followed.standing.is_empty()).then_some(followed)
    }

    fn how_dropped(&self, edit: &HandEdit, place: &Place, net: &Net<'a>) -> Option<(How, Vec<Located<'a>>)> {
        if edit.fate == Fate::Guarded(Guard::AgainstRemoval) {
            return plainly_removed(place, net, self.whereabouts);
        }
        let is_surely_spoiled = || edit.fate.is_listed() && place.is_redirected_by(net, self.code);
        let may_be_spoiled = || self.proof == Proof::Possible && place.loses_a_token_to(net, &self.renamed);
        let is_spoiled = || edit.is_small() && (is_surely_spoiled() || may_be_spoiled());
        place.dropped_by(net).or_else(|| is_spoiled().then(|| (How::Reworked, place.touched_by(net))))
    }

    /// What an edit took out of a function must stay out of the helper that inherits its body.
    fn pass_removals_to_heir(&mut self, edit: &HandEdit, at: usize) {
        let removals = || edit.places.iter().filter(|place| place.standing.is_empty());
        let Some(heir) = removals().next().and_then(|_| self.whereabouts.heir(at)) else { return };
        let net = self.nets[heir].without_what_leaves(&self.nets[at]);
        let inherited = Arc::new(HandEdit {
            symbol: net.change.symbol.clone(),
            places: removals().cloned().collect(),
            ..edit.clone()
        });
        let mut kept = Vec::new();
        for place in removals() {
            match place.dropped_by(&net) {
                Some(dropped) => self.note_drop(&inherited, place, heir, dropped),
                None => kept.push(place.clone()),
            }
        }
        self.leave(edit, net.change, kept);
    }

    fn note_drop(&mut self, edit: &Arc<HandEdit>, place: &Place, at: usize, (how, pairs): (How, Vec<Located<'a>>)) {
        let change = self.nets[at].change;
        let is_removed_helper =
            change.extent == Extent::Removed && !change.is_public && self.whereabouts.had_callers(at);
        let is_unneeded = is_removed_helper && may_go_with_its_callers(edit, change, self.asks);
        let is_asked_for = is_unneeded || self.whereabouts.is_asked_for(edit, place, at, (how, &pairs));
        let (edit, place) = (edit.clone(), place.clone());
        self.dropped.push(Drop { edit, place, how, change: at, pairs, is_asked_for, is_rework: false });
    }

    /// Lets these places of an edit stand in a change's symbol.
    fn leave(&mut self, edit: &HandEdit, home: &Change, places: Vec<Place>) {
        if !places.is_empty() {
            self.left.push(Arc::new(HandEdit { symbol: home.symbol.clone(), places, ..edit.clone() }));
        }
    }
}

/// A fix inside a helper or constant is lost if its callers merely do the old work themselves.
fn may_go_with_its_callers(edit: &HandEdit, helper: &Change, asks: &[&Ask]) -> bool {
    let may_ask_for_it =
        |ask: &&Ask| ask.is_prose() || judge::takes_away(ask) || ask.mentions(source::leaf_of(&helper.symbol));
    !edit.fate.is_listed() || edit.made_all_of(helper) || asks.iter().any(may_ask_for_it)
}

/// The symbols to which the changes bring back, in other statements, what a small edit took out.
pub fn echoed_removals(edits: &[Arc<HandEdit>], changes: &[Change], code: &Code, asks: &[&Ask]) -> Vec<String> {
    let edited = changes.iter().filter(|change| change.extent == Extent::Edited && change.kind == Kind::Function);
    let by_symbol: FxHashMap<&str, &Change> = edited.map(|change| (&*change.old_symbol, change)).collect();
    let mut symbols = Vec::new();
    for edit in edits.iter().filter(|edit| edit.fate.is_listed() && edit.is_small()) {
        let Some(change) = by_symbol.get(&*edit.symbol) else { continue };
        let is_unasked = |words: Vec<&str>| !words.iter().any(|word| asks.iter().any(|ask| ask.mentions(word)));
        if edit.places.iter().any(|place| place.echo_in(change, code).is_some_and(is_unasked)) {
            symbols.push(edit.symbol.clone());
        }
    }
    symbols
}

fn plainly_removed<'a>(place: &Place, net: &Net<'a>, whereabouts: &Whereabouts<'_>) -> Option<(How, Vec<Located<'a>>)> {
    let mut removed = place.touched_by(net);
    let has_nothing_in_its_place = |hunk: &Hunk| hunk.added().next().is_none() && !whereabouts.hoists(hunk);
    removed.retain(|(hunk, _)| has_nothing_in_its_place(&net.change.hunks[*hunk]));
    (!removed.is_empty()).then_some((How::Reverted { is_behind_sync_point: true }, removed))
}

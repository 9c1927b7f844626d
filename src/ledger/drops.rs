//! Which hand edits a set of changes drops, and whether anyone asked for that. The ledger and `sync` both ask here.

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::{Fate, Guard, HandEdit};
use super::marks::{self, Counts};
use super::place::{How, Located, Net, Place};
use super::retirement::is_asked_for;
use crate::judge::{self, Ask};
use crate::source::{self, Change, Code, Extent, Kind, Pair, Statement};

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
    /// A request may call for it, most of the edit is still in the file, and none of it is back to what it was.
    pub is_rework: bool,
}

impl Drop<'_> {
    /// Whether `sync` may take the change. No part of a fix that the prompt surely lacks is given up unasked.
    pub fn is_allowed(&self) -> bool {
        self.is_asked_for || self.is_rework && !self.edit.is_surely_open()
    }
}

/// Takes the edits through the changes, which lead to `code`. Returns those that are left, as they stand afterwards, and what was dropped.
pub fn drops<'a>(
    edits: &[Arc<HandEdit>],
    changes: &'a [Change],
    code: &Code,
    asks: &[&Ask],
) -> (Vec<Arc<HandEdit>>, Vec<Drop<'a>>) {
    let nets: Vec<Net<'a>> = changes.iter().map(Net::of).collect();
    let by_symbol: FxHashMap<&str, usize> =
        changes.iter().enumerate().map(|(at, change)| (&*change.old_symbol, at)).collect();
    let callers = callers(changes);
    let gone_from_file = LazyCell::new(|| {
        marks::counted(marks::surplus(changes.iter().flat_map(Change::removed), changes.iter().flat_map(Change::added)))
    });
    let (mut left, mut dropped) = (Vec::with_capacity(edits.len()), Vec::new());
    for edit in edits {
        let Some(&at) = by_symbol.get(&*edit.symbol).filter(|_| edit.fate.is_standing()) else {
            left.push(edit.clone());
            continue;
        };
        let net = &nets[at];
        // An import that was tidied away comes back when code needs it again.
        if net.change.kind == Kind::Import && net.change.extent == Extent::Added {
            continue;
        }
        if net.change.symbol == edit.symbol && edit.places.iter().all(|place| place.is_untouched_by(net)) {
            left.push(edit.clone());
            continue;
        }
        let (mut kept, mut own_drops) = (Vec::new(), Vec::new());
        for place in &edit.places {
            let outcome = match edit.fate {
                Fate::Guarded(Guard::AgainstRemoval) => plainly_removed(place, net),
                fate => place
                    .dropped_by(net)
                    .or_else(|| (fate.is_listed() && edit.is_small()).then(|| place.redirected_by(net, code))?),
            };
            let mut followed = place.clone();
            followed.follow(net);
            let Some((how, pairs)) = outcome else {
                kept.extend((place.standing.is_empty() || !followed.standing.is_empty()).then_some(followed));
                continue;
            };
            let is_replaced = net.change.extent == Extent::Removed
                && asks.iter().any(|ask| judge::asks_to_replace(ask, &net.change.symbol));
            let successors = changes.iter().take_while(|_| is_replaced).filter(|other| other.extent == Extent::Added);
            let mut relatives = callers[at].iter().map(|other| &changes[*other]).chain(successors);
            let in_a_relative = relatives.find_map(|other| Some((other, place.found_in(&pairs, other)?)));
            let new_home = in_a_relative.or_else(|| Some((net.change, place.moved_within(&pairs, net.change)?)));
            if let Some((other, standing)) = new_home.filter(|_| how != How::InPart) {
                followed.standing = standing;
                left.push(Arc::new(HandEdit {
                    symbol: other.symbol.clone(),
                    places: vec![followed],
                    ..HandEdit::clone(edit)
                }));
                continue;
            }
            if how == How::InPart {
                let is_back =
                    |id: &u64| pairs.iter().any(|(_, pair)| pair.new.as_ref().is_some_and(|new| new.id == *id));
                followed.standing.retain(|id| !is_back(id));
            }
            let has_remainder = how == How::InPart || edit.fate == Fate::Guarded(Guard::AgainstRemoval);
            if has_remainder && !followed.standing.is_empty() {
                kept.push(followed);
            }
            let is_removed_helper =
                net.change.extent == Extent::Removed && !net.change.is_public && !callers[at].is_empty();
            let is_unneeded = is_removed_helper && may_go_with_its_callers(edit, net.change, asks);
            let is_asked_for =
                is_unneeded || !asks.is_empty() && is_asked_for(asks, edit, place, (net.change, code), (how, &pairs));
            let (edit, place) = (edit.clone(), place.clone());
            own_drops.push(Drop { edit, place, how, change: at, pairs, is_asked_for, is_rework: false });
        }
        if !own_drops.is_empty() {
            weigh_together(edit, &mut own_drops, asks, &gone_from_file);
        }
        dropped.append(&mut own_drops);
        if !kept.is_empty() {
            left.push(Arc::new(HandEdit { symbol: net.change.symbol.clone(), places: kept, ..HandEdit::clone(edit) }));
        }
    }
    (left, dropped)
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

/// Judges the dropped places of one edit as a whole.
fn weigh_together(edit: &HandEdit, drops: &mut [Drop<'_>], asks: &[&Ask], gone_from_file: &Counts) {
    let has_prose = asks.iter().any(|ask| ask.is_prose());
    let is_reverted = |drop: &Drop<'_>| matches!(drop.how, How::Reverted { .. });
    // Long prose shares words with one place or another by chance.
    if has_prose && drops.iter().any(|drop| is_reverted(drop) && !drop.is_asked_for) {
        drops.iter_mut().filter(|drop| is_reverted(drop)).for_each(|drop| drop.is_asked_for = false);
    }
    let may_be_asked_for = has_prose || !edit.is_small() && asks.iter().any(|ask| ask.concerns(&edit.symbol));
    if !may_be_asked_for || drops.iter().any(is_reverted) {
        return;
    }
    let added: Vec<u32> = edit.places.iter().flat_map(|place| place.added.iter().copied()).collect();
    let is_rework = marks::share_among(&added, gone_from_file) < 0.5;
    drops.iter_mut().for_each(|drop| drop.is_rework = is_rework);
}

/// For each change, those into which its statements may have moved: a helper that it now calls, or its former callers.
fn callers(changes: &[Change]) -> Vec<Vec<usize>> {
    let by_name: FxHashMap<&str, usize> =
        changes.iter().enumerate().map(|(at, change)| (source::leaf_of(&change.symbol), at)).collect();
    let named =
        |statement: &Statement| Vec::from_iter(statement.tokens().filter_map(|token| by_name.get(token).copied()));
    let mut related = vec![FxHashSet::default(); changes.len()];
    for (at, change) in changes.iter().enumerate().filter(|(_, change)| change.kind != Kind::Import) {
        related[at].extend(change.added().flat_map(named).filter(|helper| *helper != at));
        for helper in change
            .removed()
            .flat_map(named)
            .filter(|helper| *helper != at && changes[*helper].extent == Extent::Removed)
        {
            related[helper].insert(at);
        }
    }
    related.into_iter().map(Vec::from_iter).collect()
}

fn plainly_removed<'a>(place: &Place, net: &Net<'a>) -> Option<(How, Vec<Located<'a>>)> {
    let mut removed = place.touched_by(net);
    removed.retain(|(hunk, _)| net.change.hunks[*hunk].added().next().is_none());
    (!removed.is_empty()).then_some((How::Reverted { is_behind_sync_point: true }, removed))
}

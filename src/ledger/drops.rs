//! Which hand edits a set of changes drops, and whether anyone asked for that. The ledger and `sync` both ask here.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::{Fate, Guard, HandEdit};
use super::marks;
use super::net::{Located, Net};
use super::place::{How, Place};
use super::whereabouts::Whereabouts;
use crate::judge::{self, Ask};
use crate::source::{self, Change, Code, Extent, Hunk, Kind, Pair, Statement};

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
    let nets: Vec<Net<'a>> = changes.iter().map(Net::of).collect();
    let by_symbol: FxHashMap<&str, usize> =
        changes.iter().enumerate().map(|(at, change)| (&*change.old_symbol, at)).collect();
    let renames = changes.iter().filter(|change| change.symbol != change.old_symbol);
    let renamed: FxHashSet<&str> = renames.map(|change| source::leaf_of(&change.old_symbol)).collect();
    let whereabouts = Whereabouts::new(changes, code, asks);
    let spoiled = |edit: &HandEdit, place: &Place, net: &Net<'a>| {
        let is_surely = || edit.fate.is_listed() && place.is_redirected_by(net, code);
        let is_possibly = || proof == Proof::Possible && place.loses_a_token_to(net, &renamed);
        (edit.is_small() && (is_surely() || is_possibly())).then(|| (How::Reworked, place.touched_by(net)))
    };
    let (mut left, mut dropped) = (Vec::with_capacity(edits.len()), Vec::new());
    for edit in edits {
        let Some(&at) = by_symbol.get(&*edit.symbol).filter(|_| edit.fate.is_standing()) else {
            left.push(edit.clone());
            continue;
        };
        let net = &nets[at];
        // What an edit took out of a function must stay out of the helper that inherits its body.
        if let Some(heir) = whereabouts.heir(at).filter(|_| edit.places.iter().any(|place| place.standing.is_empty())) {
            let (kept, own_drops) = removals_in_heir(edit, (heir, &nets[heir].without_what_leaves(net)), &whereabouts);
            left.extend(kept);
            dropped.extend(own_drops);
        }
        // An import that was tidied away comes back when code needs it again.
        if net.change.kind == Kind::Import && net.change.extent == Extent::Added {
            continue;
        }
        if net.change.symbol == edit.symbol && edit.places.iter().all(|place| place.is_untouched_by(net)) {
            left.push(edit.clone());
            continue;
        }
        let (mut kept, mut own_drops) = (Vec::new(), Vec::new());
        let mut copies: FxHashMap<&[u64], i32> = FxHashMap::default();
        for place in &edit.places {
            // An edit may have made the same fix in several places, of which a change takes only some.
            let number = *copies.entry(&place.standing).and_modify(|number| *number += 1).or_insert(1);
            if place.standing.first().is_some_and(|id| net.spares_copy(*id, number)) {
                kept.push(place.clone());
                continue;
            }
            let outcome = match edit.fate {
                Fate::Guarded(Guard::AgainstRemoval) => plainly_removed(place, net, &whereabouts),
                _ => place.dropped_by(net).or_else(|| spoiled(edit, place, net)),
            };
            let mut followed = place.clone();
            followed.follow(net);
            let Some((how, mut pairs)) = outcome else {
                kept.extend((place.standing.is_empty() || !followed.standing.is_empty()).then_some(followed));
                continue;
            };
            if number > 1 && !place.standing.is_empty() {
                pairs.iter_mut().for_each(|located| *located = net.copy_of(*located, number));
            }
            let new_home = whereabouts.new_home(at, place, &pairs);
            // One more copy in the same symbol is not where each of several went.
            let has_a_twin = || edit.places.iter().filter(|other| other.added == place.added).nth(1).is_some();
            let is_a_move =
                |(other, _): &(&Change, _)| how != How::InPart && !(std::ptr::eq(*other, net.change) && has_a_twin());
            if let Some((other, standing)) = new_home.filter(is_a_move) {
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
                net.change.extent == Extent::Removed && !net.change.is_public && whereabouts.had_callers(at);
            let is_unneeded = is_removed_helper && may_go_with_its_callers(edit, net.change, asks);
            let is_asked_for = is_unneeded || whereabouts.is_asked_for(edit, place, at, (how, &pairs));
            let (edit, place) = (edit.clone(), place.clone());
            own_drops.push(Drop { edit, place, how, change: at, pairs, is_asked_for, is_rework: false });
        }
        if !own_drops.is_empty() {
            weigh_together(edit, &mut own_drops, asks, net);
        }
        if asks.iter().any(|ask| ask.is_prose()) && !edit.is_surely_open() {
            left.extend(follow_reworks(&mut own_drops, &whereabouts).into_iter().map(Arc::new));
        }
        dropped.append(&mut own_drops);
        if !kept.is_empty() {
            left.push(Arc::new(HandEdit { symbol: net.change.symbol.clone(), places: kept, ..HandEdit::clone(edit) }));
        }
    }
    if asks.iter().any(|ask| ask.is_prose()) {
        keep_with_neighbours(&mut dropped);
    }
    (left, dropped)
}

/// Long prose shares words with a removed stretch by chance. It gave up no fix there if another edit there is only forgotten.
fn keep_with_neighbours(dropped: &mut [Drop<'_>]) {
    let hunks = |drop: &Drop<'_>| drop.pairs.iter().map(|(hunk, _)| (drop.change, *hunk)).collect::<Vec<_>>();
    let is_forgotten =
        |drop: &&Drop<'_>| matches!(drop.how, How::Reverted { .. }) && drop.edit.fate.is_listed() && !drop.is_allowed();
    let forgotten: FxHashSet<(usize, usize)> = dropped.iter().filter(is_forgotten).flat_map(hunks).collect();
    for drop in dropped.iter_mut().filter(|drop| drop.how == How::Reworked && drop.edit.fate.is_listed()) {
        let is_removed = drop.pairs.iter().all(|(_, pair)| pair.new.is_none());
        if is_removed && hunks(drop).iter().any(|hunk| forgotten.contains(hunk)) {
            (drop.is_asked_for, drop.is_rework) = (false, false);
        }
    }
}

/// The places at which an edit only removed statements, as an edit of the heir, and those of them that the heir brings back.
fn removals_in_heir<'a>(
    edit: &HandEdit,
    (at, heir): (usize, &Net<'a>),
    whereabouts: &Whereabouts<'_>,
) -> (Option<Arc<HandEdit>>, Vec<Drop<'a>>) {
    let mut inherited = HandEdit { symbol: heir.change.symbol.clone(), ..edit.clone() };
    inherited.places.retain(|place| place.standing.is_empty());
    let (edit, mut dropped) = (Arc::new(inherited.clone()), Vec::new());
    inherited.places.retain(|place| {
        let Some((how, pairs)) = place.dropped_by(heir) else { return true };
        let is_asked_for = whereabouts.is_asked_for(&edit, place, at, (how, &pairs));
        let (edit, place) = (edit.clone(), place.clone());
        dropped.push(Drop { edit, place, how, change: at, pairs, is_asked_for, is_rework: false });
        false
    });
    ((!inherited.places.is_empty()).then(|| Arc::new(inherited)), dropped)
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
fn weigh_together(edit: &HandEdit, drops: &mut [Drop<'_>], asks: &[&Ask], net: &Net<'_>) {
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
    let is_rework = marks::share_among(&added, net.lost_marks()) < 0.5;
    drops.iter_mut().for_each(|drop| drop.is_rework = is_rework);
}

/// Allows the drops of one edit whose work new statements carry on, and returns the edit as it stands in those.
fn follow_reworks(drops: &mut [Drop<'_>], whereabouts: &Whereabouts<'_>) -> Vec<HandEdit> {
    let going: Vec<&Statement> = drops.iter().flat_map(|drop| &drop.pairs).flat_map(|(_, pair)| &pair.old).collect();
    let mut carried = Vec::new();
    for drop in drops.iter_mut().filter(|drop| !drop.is_allowed()) {
        let is_reverted = matches!(drop.how, How::Reverted { .. });
        let brings_old_code_back = is_reverted && drop.pairs.iter().any(|(_, pair)| pair.new.is_some());
        if !brings_old_code_back && let Some(edits) = whereabouts.carried_on(drop, &going) {
            drop.is_rework = true;
            carried.extend(edits);
        }
    }
    carried
}

fn plainly_removed<'a>(place: &Place, net: &Net<'a>, whereabouts: &Whereabouts<'_>) -> Option<(How, Vec<Located<'a>>)> {
    let mut removed = place.touched_by(net);
    let has_nothing_in_its_place = |hunk: &Hunk| hunk.added().next().is_none() && !whereabouts.hoists(hunk);
    removed.retain(|(hunk, _)| has_nothing_in_its_place(&net.change.hunks[*hunk]));
    (!removed.is_empty()).then_some((How::Reverted { is_behind_sync_point: true }, removed))
}

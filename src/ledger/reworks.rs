//! How much of a hand edit a long request may rework. It shares words with nearly anything, so drops are judged together.

use rustc_hash::FxHashSet;

use super::drops::Drop;
use super::entries::HandEdit;
use super::marks;
use super::net::Net;
use super::place::How;
use super::whereabouts::Whereabouts;
use crate::judge::Ask;
use crate::source::Statement;

/// Judges the dropped places of one edit as a whole.
pub(super) fn weigh_together(edit: &HandEdit, drops: &mut [Drop<'_>], asks: &[&Ask], net: &Net<'_>) {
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
pub(super) fn follow_reworks(drops: &mut [Drop<'_>], whereabouts: &Whereabouts<'_>) -> Vec<HandEdit> {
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

/// Long prose shares words with a removed stretch by chance. It gave up no fix there if another edit there is only forgotten.
pub(super) fn keep_with_neighbours(dropped: &mut [Drop<'_>]) {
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

//! The hand edits that a step makes or puts back.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Advance, Source};
use crate::judge;
use crate::ledger::place::Net;
use crate::ledger::{Basis, Drop, Fate, Guard, HandEdit, How, Retirement, Stamp};
use crate::project::sync_record::SyncRecord;
use crate::source::{Change, Extent, Pair};

impl Advance<'_> {
    pub(super) fn add_edits(&mut self, sources: &[Source<'_>], dropped: &[Drop<'_>], basis: Option<Basis>) {
        let step = self.step;
        // Taking an open edit back is no edit of its own.
        let takes_back = |drop: &&Drop<'_>| {
            drop.edit.fate == Fate::Open && drop.how == How::Reverted { is_behind_sync_point: false }
        };
        let undoing: FxHashSet<*const Pair> =
            dropped.iter().filter(takes_back).flat_map(|drop| &drop.pairs).map(|(_, pair)| *pair as _).collect();
        let restores = dropped.iter().filter(takes_back).filter(|drop| drop.edit.is_reversal);
        let restoring: FxHashSet<*const Pair> =
            restores.flat_map(|drop| &drop.pairs).map(|(_, pair)| *pair as _).collect();
        let restored = Fate::Waived { commit: step.commit, basis: Basis::Fingerprint { is_ignored: false } };
        let is_reverted = |drop: &&Drop<'_>| drop.edit.fate.is_listed() && matches!(drop.how, How::Reverted { .. });
        let reversals: FxHashSet<usize> = dropped.iter().filter(is_reverted).map(|drop| drop.change).collect();
        let mut replaced: FxHashMap<u64, Vec<&Drop<'_>>> = FxHashMap::default();
        for drop in
            dropped.iter().filter(|drop| drop.edit.fate.is_listed() && !matches!(drop.how, How::Reverted { .. }))
        {
            drop.place.standing.iter().for_each(|id| replaced.entry(*id).or_default().push(drop));
        }
        let is_vouched_for = matches!(step.stamp, Some(Stamp::Matches { .. } | Stamp::Accepted { .. }))
            || step.has_trailer
            || step.arrival.is_some();
        let awaits_update = self.sync_record().is_some_and(|record| record.awaits_update);
        let waived =
            basis.filter(|_| !awaits_update).map_or(Fate::Open, |basis| Fate::Waived { commit: step.commit, basis });
        let newcomers: Vec<&Change> =
            self.changes.iter().filter(|change| change.extent == Extent::Added && !change.is_public).collect();

        let standing = self.ledger.edits.iter().filter(|edit| edit.fate.is_listed() && self.sync_record().is_some());
        let held: FxHashSet<u64> =
            standing.flat_map(|edit| &edit.places).flat_map(|place| place.standing.iter().copied()).collect();
        let is_held = |pair: &Pair| pair.old.is_some() && pair.new.as_ref().is_some_and(|new| held.contains(&new.id));

        let mut added = Vec::new();
        for (at, change) in self.changes.iter().enumerate() {
            let is_new = |_, pair: &Pair| !undoing.contains(&(pair as _));
            let edit = |fate: Fate| HandEdit::new(step.commit, change, fate, is_new);
            let named_in = |ids: &[String], fate: Fate| {
                HandEdit::new(step.commit, change, fate, |_, pair| SyncRecord::names(ids, pair) && !is_held(pair))
            };
            let edits = match sources[at] {
                Source::Generated => [None, None],
                Source::Synced(record) => {
                    let own = &record.symbols[&change.symbol];
                    [named_in(&own.hand_edits, waived), named_in(&own.guarded, Fate::Guarded(Guard::Whole))]
                }
                Source::Guarded(guard) => [edit(Fate::Guarded(guard)), None],
                Source::Described => [edit(Fate::Recorded), None],
                Source::Hand => [
                    edit(if is_vouched_for { waived } else { Fate::Open }),
                    HandEdit::new(step.commit, change, restored, |_, pair| restoring.contains(&(pair as _))),
                ],
            };
            for mut edit in edits.into_iter().flatten() {
                edit.is_reversal = reversals.contains(&at);
                edit.versions = (step.earlier_code, step.code);
                edit.sentences = self.matching.meets[at].iter().map(|ask| self.asks()[*ask].edit.sentences.1).collect();
                let uses = |helper: &&&Change| {
                    change.added().any(|statement| statement.mentions(crate::source::leaf_of(&helper.symbol)))
                };
                edit.needs.extend(
                    newcomers.iter().filter(|_| edit.fate.is_listed()).filter(uses).map(|helper| helper.symbol.clone()),
                );
                for place in &mut edit.places {
                    let superseded = place.replaced().find_map(|id| replaced.get(&id)?.first()).copied();
                    if let Some(drop) = superseded {
                        place.succeed(&drop.place, drop.edit.fate != Fate::Open);
                    }
                }
                if edit.fate == Fate::Guarded(Guard::AgainstRemoval) && step.commit.committed().is_some() {
                    edit.places = edit
                        .places
                        .into_iter()
                        .filter(|place| !place.standing.is_empty())
                        .map(|place| place.into_ids())
                        .collect();
                }
                added.push(edit);
            }
        }
        // What `update` has just written into the prompt is recorded, also if the edit comes in the same step.
        for edit in
            added.iter_mut().filter(|edit| matches!(edit.fate, Fate::Waived { .. }) && self.sync_record().is_some())
        {
            if step.asks.iter().any(|ask| judge::records(ask, &edit.symbol, &edit.work, step.source)) {
                edit.fate = Fate::Recorded;
            }
        }
        self.ledger.edits.extend(added.into_iter().map(Arc::new));
    }

    /// An edit that is put back stands again, unless putting it back was an edit that now holds it.
    pub(super) fn restore_lost_edits(&mut self) {
        let commit = self.step.commit;
        let nets: FxHashMap<&str, Net<'_>> =
            self.changes.iter().map(|change| (&*change.symbol, Net::of(change))).collect();
        let is_listed_anew = |edit: &&Arc<HandEdit>| edit.commit == commit && edit.fate.is_listed();
        let held_anew: FxHashSet<String> =
            self.ledger.edits.iter().filter(is_listed_anew).map(|edit| edit.symbol.clone()).collect();
        self.ledger.change_fates(|edit| {
            let Fate::Lost(loss) = edit.fate else { return None };
            let net = nets.get(&*edit.symbol).filter(|_| loss.commit != commit)?;
            let restored = match held_anew.contains(&edit.symbol) {
                true => Fate::Retired(Retirement::Replaced),
                false => Fate::Waived { commit: loss.commit, basis: Basis::Fingerprint { is_ignored: false } },
            };
            edit.places.iter().all(|place| place.is_restored_by(net)).then_some(restored)
        });
    }
}

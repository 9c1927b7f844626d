//! The hand edits that a step makes or puts back.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Advance, Source};
use crate::id::Id;
use crate::judge::{self, Ask};
use crate::ledger::net::Net;
use crate::ledger::{Basis, Drop, Fate, Guard, HandEdit, How, Ledger, Retirement, Stamp};
use crate::project::sync_record::SyncRecord;
use crate::source::{Change, Extent, Pair};

/// The statements of a step that take listed edits back.
#[derive(Default)]
struct Undoing {
    /// Those that are no hand edit of their own, each with the fate of what it leaves behind, if anything.
    pairs: FxHashMap<*const Pair, Option<Fate>>,
    /// By change and statement, the fate of the edit that is taken back.
    reverted: FxHashMap<(usize, u64), Fate>,
}

impl Undoing {
    fn new(dropped: &[Drop<'_>], ledger: &Ledger, commit: Id) -> Self {
        let is_lost_here = |edit: &&Arc<HandEdit>| matches!(edit.fate, Fate::Lost(loss) if loss.commit == commit);
        let lost: FxHashSet<_> = ledger.edits.iter().filter(is_lost_here).map(|edit| edit.identity()).collect();
        let mut undoing = Self::default();
        for drop in dropped.iter().filter(|drop| drop.edit.fate.is_listed()) {
            let How::Reverted { is_behind_sync_point } = drop.how else { continue };
            for (_, pair) in &drop.pairs {
                if lost.contains(&drop.edit.identity()) {
                    undoing.pairs.insert(*pair, None);
                } else if drop.edit.fate == Fate::Open && !is_behind_sync_point {
                    // It restores what that edit had taken back. Otherwise `sync` must still not bring the edit back.
                    undoing.pairs.insert(*pair, drop.place.takes_back.or(Some(Fate::Guarded(Guard::Whole))));
                }
                let statements = pair.old.iter().chain(&pair.new);
                undoing.reverted.extend(statements.map(|statement| ((drop.change, statement.id), drop.edit.fate)));
            }
        }
        undoing
    }

    fn of(&self, pair: &Pair) -> Option<Option<Fate>> {
        self.pairs.get(&(pair as _)).copied()
    }
}

impl Advance<'_> {
    pub(super) fn add_edits(&mut self, sources: &[Source<'_>], dropped: &[Drop<'_>], basis: Option<Basis>) {
        let step = self.step;
        let undoing = Undoing::new(dropped, &self.ledger, step.commit);
        let mut replaced: FxHashMap<u64, Vec<&Drop<'_>>> = FxHashMap::default();
        for drop in dropped.iter().filter(|drop| !matches!(drop.how, How::Reverted { .. })) {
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

        let is_beside_prose = self.is_co_edit && step.asks.iter().any(Ask::is_prose);

        let mut added = Vec::new();
        for (at, change) in self.changes.iter().enumerate() {
            let is_new = |_, pair: &Pair| undoing.of(pair).is_none();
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
                Source::Hand => {
                    let mut pairs = change.hunks.iter().flat_map(|hunk| &hunk.pairs);
                    let left_behind = pairs.find_map(|pair| undoing.of(pair).flatten()).and_then(|fate| {
                        HandEdit::new(step.commit, change, fate, |_, pair| undoing.of(pair).flatten().is_some())
                    });
                    [edit(if is_vouched_for { waived } else { Fate::Open }), left_behind]
                }
            };
            for mut edit in edits.into_iter().flatten() {
                edit.is_doubtful = is_beside_prose;
                edit.versions = (step.earlier_code, step.code);
                edit.sentences = self.matching.meets[at].iter().map(|ask| self.asks()[*ask].edit.sentences.1).collect();
                let uses = |helper: &&&Change| {
                    change.added().any(|statement| statement.mentions(crate::source::leaf_of(&helper.symbol)))
                };
                edit.needs.extend(
                    newcomers.iter().filter(|_| edit.fate.is_listed()).filter(uses).map(|helper| helper.symbol.clone()),
                );
                for place in &mut edit.places {
                    let fate_of = |id: u64| undoing.reverted.get(&(at, id)).copied();
                    let taken_back = place.replaced().chain(place.standing.iter().copied()).find_map(fate_of);
                    place.takes_back = taken_back;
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
                false => Fate::Waived { commit: loss.commit, basis: Basis::Restored },
            };
            edit.places.iter().all(|place| place.is_restored_by(net)).then_some(restored)
        });
    }
}

//! The step function: a ledger and a step give the next ledger.

mod new_edits;
mod requests;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::drops::{Drop, Proof, drops};
use super::entries::{Basis, Fate, Guard, HandEdit, Ledger, Loss, Presence, Request, Retirement, SyncPoint};
use super::losses::{Author, Losses};
use super::place::How;
use super::stamp::{Stamp, Writer};
use super::step::{Arrival, Step};
use crate::error::Result;
use crate::judge::{self, Ask, Matching};
use crate::project::sync_record::SyncRecord;
use crate::source::{Change, WHOLE_FILE};

/// Up to this many sentences, each that a co-edit leaves unmet stays open. Beyond it, most are only commentary.
const SHORT_EDIT_SENTENCES: usize = 3;

/// What a step needs the ledger before it for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Need {
    Everything,
    /// It is a sync point, so what is open afterwards does not depend on it. Only the fates of older edits do.
    OlderEdits,
}

/// Where a change came from.
#[derive(Clone, Copy, PartialEq)]
enum Source<'a> {
    Generated,
    /// `sync` wrote it, except for the statements that its record names.
    Synced(&'a SyncRecord),
    /// It meets a request, or a fingerprint vouches for it, but a person may have written it.
    Guarded(Guard),
    Hand,
    /// `update` wrote it into the prompt.
    Described,
}

struct Advance<'a> {
    step: &'a Step<'a>,
    changes: &'a [Change],
    ledger: Ledger,
    /// The requests that were open before the step. `matching` numbers the step's own after them.
    earlier: Vec<Arc<Request>>,
    matching: Matching,
    is_co_edit: bool,
    is_generation: bool,
}

/// `before` gives the ledger before the step.
pub fn advance(step: &Step<'_>, before: impl FnOnce(Need) -> Result<Ledger>) -> Result<Ledger> {
    let changes = &step.difference.changes[..];
    let own: Vec<&Ask> = step.asks.iter().collect();
    let mut matching = Matching::new(&own, changes, step.source);
    let is_co_edit = matching.is_met.contains(&true);
    let stands_alone = is_co_edit
        && step.stamp.is_none()
        && !matching.is_explained.contains(&false)
        && (!matching.is_met.contains(&false) || own.len() > SHORT_EDIT_SENTENCES)
        && !step.difference.new_is_unreadable;
    let mut ledger =
        before(if step.settles().is_some() || stands_alone { Need::OlderEdits } else { Need::Everything })?;

    let earlier = std::mem::take(&mut ledger.requests);
    if !earlier.is_empty() {
        let all: Vec<&Ask> = earlier.iter().map(|request| &request.ask).chain(own).collect();
        matching = Matching::new(&all, changes, step.source);
    }
    let is_generation = is_generation(step, !earlier.is_empty());
    let mut advance = Advance { step, changes, ledger, earlier, matching, is_co_edit, is_generation };
    advance.run();
    Ok(advance.ledger)
}

fn is_generation(step: &Step<'_>, has_open_request: bool) -> bool {
    let is_asked_for = has_open_request || !step.asks.is_empty() || step.arrival == Some(Arrival::CodeIsBack);
    match step.stamp.as_ref().and_then(Stamp::writer) {
        _ if step.stamp.as_ref().is_some_and(|stamp| stamp.sync_record().is_some()) => true,
        Some(Writer::Generate) => true,
        Some(Writer::Check { has_new_context }) => is_asked_for || *has_new_context,
        Some(Writer::Passive { is_new }) => is_asked_for && *is_new && step.edits_text,
        _ => false,
    }
}

impl<'a> Advance<'a> {
    fn asks(&self) -> Vec<&Ask> {
        self.earlier.iter().map(|request| &request.ask).chain(self.step.asks.iter()).collect()
    }

    fn sync_record(&self) -> Option<&'a SyncRecord> {
        self.step.stamp.as_ref()?.sync_record()
    }

    fn run(&mut self) {
        let step = self.step;
        let had_open_edits = self.ledger.open_edits().next().is_some();
        self.note_presence();
        self.ledger.edits.extend(step.moved_in.iter().cloned());
        let sources = self.sources();
        let dropped = self.carry_edits();
        let basis = self.basis();
        if let Some(basis) = basis.filter(|_| !self.sync_record().is_some_and(|record| record.awaits_update)) {
            self.pass_over_earlier(basis);
        }
        let is_recorded = self.record_edits(basis.is_some());
        self.add_edits(&sources, &dropped, basis);
        self.restore_lost_edits();
        self.update_requests(basis, &is_recorded);

        let has_caught_up = is_recorded.contains(&true) && had_open_edits || self.matching.is_met.contains(&true);
        let basis = basis.or((has_caught_up && self.ledger.is_settled()).then_some(Basis::Agreed));
        if let Some(basis) = basis.filter(|_| self.ledger.presence == Presence::Both) {
            self.move_sync_point(basis);
        }
    }

    fn note_presence(&mut self) {
        let (step, ledger) = (self.step, &mut self.ledger);
        ledger.presence = match (step.prompt, step.code, ledger.presence) {
            (None, ..) => Presence::NoPrompt,
            (_, Some(_), _) => Presence::Both,
            (_, None, Presence::Both) => Presence::CodeDeleted(step.commit),
            (_, None, Presence::CodeDeleted(commit)) => Presence::CodeDeleted(commit),
            (_, None, _) => Presence::NeverBuilt,
        };
        ledger.is_cut |= step.arrival == Some(Arrival::Cut);
        if step.code.is_some() && !step.difference.new_is_unreadable && step.code != step.earlier_code
            || ledger.readable_code.is_none()
        {
            ledger.readable_code = step.code.or(step.earlier_code);
        }
        // The edits made while the file did not parse are among this step's changes now, by symbol.
        if step.source.has_grammar()
            && step.edits_text
            && !step.difference.new_is_unreadable
            && !step.difference.old_is_unreadable
        {
            ledger.edits.retain(|edit| edit.symbol != WHOLE_FILE);
        }
    }

    /// The sync point that the step is for what came before it.
    fn basis(&self) -> Option<Basis> {
        let step = self.step;
        step.prompt.and(step.code)?;
        let by_fingerprint = |is_ignored: bool| Some(Basis::Fingerprint { is_ignored });
        step.settles().or(match &step.stamp {
            Some(Stamp::Matches { writer: Writer::Passive { .. }, is_ignored }) => {
                let leaves_a_request = !self.asks().is_empty() && !self.is_generation;
                by_fingerprint(*is_ignored).filter(|_| !leaves_a_request)
            }
            Some(Stamp::Matches { is_ignored, .. }) => by_fingerprint(*is_ignored),
            Some(Stamp::EditedSinceSync(_)) => by_fingerprint(false),
            Some(_) if self.is_generation => by_fingerprint(false),
            _ if step.arrival == Some(Arrival::CodeIsBack) && !self.changes.is_empty() => Some(Basis::FirstCommit),
            _ => self.is_co_edit.then_some(Basis::Agreed),
        })
    }

    fn sources(&self) -> Vec<Source<'a>> {
        let step = self.step;
        let others: Vec<&Ask> = step.asks_of_others.iter().collect();
        let by_others = Matching::new(&others, self.changes, step.source);
        let writer = step.stamp.as_ref().and_then(Stamp::writer);
        let was_edited_since = matches!(step.stamp, Some(Stamp::CodeEditedSince { .. }));
        // Some of it was written by hand. If every change meets a request, nothing tells which.
        let is_all_suspect = was_edited_since && self.is_generation && !self.matching.is_explained.contains(&false);
        let source = |(at, change): (usize, &Change)| {
            let is_explained = self.matching.is_explained[at];
            let is_anothers = by_others.is_explained[at] || step.is_stamped_by_another;
            match (self.sync_record(), writer) {
                (Some(record), _) if record.wrote(&change.symbol, step.source) => Source::Synced(record),
                (Some(_), _) if !self.meets_a_later_request(at) && !is_anothers => Source::Hand,
                // Both files go back to what they were together.
                _ if step.is_revert && !step.asks.is_empty() => Source::Guarded(Guard::AgainstRemoval),
                _ if is_all_suspect => Source::Hand,
                (_, Some(Writer::Update)) if is_explained => Source::Described,
                _ if was_edited_since && is_explained => Source::Guarded(Guard::Whole),
                _ if was_edited_since => Source::Hand,
                (_, Some(Writer::Generate)) => Source::Generated,
                _ if step.arrival == Some(Arrival::CodeIsBack) => Source::Generated,
                _ if is_explained && (self.is_co_edit || self.is_generation) => Source::Guarded(Guard::AgainstRemoval),
                _ if is_explained || self.is_generation || is_anothers => Source::Guarded(Guard::Whole),
                _ => Source::Hand,
            }
        };
        self.changes.iter().enumerate().map(source).collect()
    }

    /// Whether a change meets a request that was made after the sync whose record the step brings.
    fn meets_a_later_request(&self, change: usize) -> bool {
        let own = self.matching.meets[change]
            .iter()
            .filter_map(|ask| self.step.asks.get(ask.checked_sub(self.earlier.len())?));
        own.into_iter().any(|ask| self.sync_record().is_some_and(|record| !record.met(ask.edit.sentences)))
    }

    /// Takes the older edits through the changes, and gives those that are dropped their fate.
    fn carry_edits(&mut self) -> Vec<Drop<'a>> {
        let (step, asks) = (self.step, self.asks());
        let (left, dropped) = drops(&self.ledger.edits, self.changes, step.source, &asks, Proof::Sure);
        let reverted: FxHashSet<_> =
            dropped.iter().filter(|drop| matches!(drop.how, How::Reverted { .. })).flat_map(hunks_of).collect();
        let only_reverts = reverted.len() == self.changes.iter().map(|change| change.hunks.len()).sum::<usize>();
        let is_deliberate = step.is_revert || step.asks.is_empty() && only_reverts && !self.is_generation;
        let is_regeneration = self.is_generation || !asks.is_empty() || step.arrival == Some(Arrival::CodeIsBack);

        let losses = Losses::new(&dropped, self.changes, step.source, self.author(&asks));
        let mut ended: Vec<HandEdit> = Vec::new();
        let mut positions = FxHashMap::default();
        let still_standing: FxHashSet<_> = left.iter().map(|edit| edit.identity()).collect();
        for drop in dropped.iter().filter(|drop| drop.edit.fate.is_listed()) {
            let met: Vec<&Ask> = self.matching.meets[drop.change].iter().map(|ask| asks[*ask]).collect();
            let is_sure = losses.is_surely_lost(drop, self.matching.is_explained[drop.change].then_some(&met));
            let fate = if step.moved_out.contains(&drop.edit.symbol) {
                Fate::Retired(Retirement::Moved)
            } else if is_deliberate && step.arrival.is_none() {
                Fate::Retired(Retirement::Reverted)
            } else if is_regeneration && drop.is_asked_for
                || self.sync_record().is_some_and(|record| record.retired.contains(&drop.edit.symbol))
            {
                Fate::Retired(Retirement::Requested)
            } else if is_regeneration && is_sure && drop.edit.fate.is_unrecorded() {
                Fate::Lost(Loss { commit: step.commit, is_by_merge: false })
            } else if is_sure && matches!(drop.how, How::Reverted { .. }) {
                Fate::Retired(Retirement::Undone)
            } else {
                Fate::Retired(Retirement::Replaced)
            };
            let is_lost = matches!(fate, Fate::Lost(_));
            if is_lost || !still_standing.contains(&drop.edit.identity()) {
                let at = *positions.entry((drop.edit.identity(), is_lost)).or_insert(ended.len());
                if at == ended.len() {
                    ended.push(HandEdit { fate, places: Vec::new(), ..HandEdit::clone(&drop.edit) });
                }
                ended[at].places.push(drop.place.clone());
            }
        }
        self.ledger.edits = left;
        self.ledger.edits.extend(ended.into_iter().map(Arc::new));
        dropped
    }

    fn author(&self, asks: &[&Ask]) -> Author {
        let is_checked = matches!(
            self.step.stamp.as_ref().and_then(Stamp::writer),
            Some(Writer::Check { .. } | Writer::Passive { .. })
        );
        if self.step.arrival == Some(Arrival::CodeIsBack) {
            Author::Model
        } else if !self.is_generation {
            Author::Unknown
        } else if is_checked && asks.iter().any(|ask| ask.is_prose()) {
            Author::LikelyModel
        } else {
            Author::Model
        }
    }

    fn pass_over_earlier(&mut self, basis: Basis) {
        let commit = self.step.commit;
        self.ledger.change_fates(|edit| match edit.fate {
            Fate::Open => Some(Fate::Waived { commit, basis }),
            Fate::Lost(loss) if basis.is_acceptance() => Some(Fate::Retired(Retirement::Accepted(loss))),
            _ => None,
        });
    }

    /// Marks the older edits that the step's sentences describe. Tells for each sentence whether it records an open one.
    fn record_edits(&mut self, is_sync_point: bool) -> Vec<bool> {
        let step = self.step;
        let mut is_recording = vec![false; step.asks.len()];
        let is_met = &self.matching.is_met[self.earlier.len()..];
        let mut recorded_names = FxHashSet::default();
        for edit in self.ledger.edits.iter_mut().filter(|edit| edit.fate.is_unrecorded()) {
            let describes =
                |at: &usize| !is_met[*at] && judge::records(&step.asks[*at], &edit.symbol, &edit.work, step.source);
            let describing: Vec<usize> = (0..step.asks.len()).filter(describes).collect();
            if describing.is_empty() {
                continue;
            }
            if edit.fate == Fate::Open && !is_sync_point {
                describing.iter().for_each(|at| is_recording[*at] = true);
            }
            let edit = Arc::make_mut(edit);
            edit.fate = Fate::Recorded;
            edit.sentences = describing.iter().map(|at| step.asks[*at].edit.sentences.1).collect();
            recorded_names.extend(edit.needs.iter().map(|symbol| (edit.commit, symbol.clone())));
        }
        // A prompt that describes a fix need not mention the import and the helper that came with it.
        self.ledger.change_fates(|edit| {
            (edit.fate.is_unrecorded() && recorded_names.contains(&(edit.commit, edit.first_symbol.clone())))
                .then_some(Fate::Recorded)
        });
        is_recording
    }

    fn move_sync_point(&mut self, basis: Basis) {
        let step = self.step;
        let keeps_a_request = self.ledger.requests.iter().any(|request| request.commit == step.commit);
        let keeps_an_edit = self.ledger.open_edits().any(|edit| edit.commit == step.commit);
        let prompt = if keeps_a_request { step.earlier_prompt } else { step.prompt };
        let code = if keeps_an_edit { step.earlier_code } else { step.code };
        self.ledger.sync = Some(SyncPoint { commit: step.commit, basis, prompt, code });
    }
}

fn hunks_of<'a>(drop: &'a Drop<'_>) -> impl Iterator<Item = (usize, usize)> + 'a {
    drop.pairs.iter().map(|(hunk, _)| (drop.change, *hunk))
}

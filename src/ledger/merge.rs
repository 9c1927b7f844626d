//! The ledgers of two lines of history as one, before any edit that the merge itself makes.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::drops::{Proof, drops};
use super::entries::{Basis, Fate, HandEdit, Ledger, Loss, Request, SyncPoint};
use super::place::How;
use crate::id::Id;
use crate::judge::{self, Ask, Certainty, Matching};
use crate::source::{Change, Code, Difference, Kind, Statement};

/// One parent of a merge, with what leads from it to the merged files.
pub struct Side {
    pub ledger: Ledger,
    pub asks: Vec<Ask>,
    pub changes: Vec<Change>,
    /// What it did to the code since the fork, and its code. Only needed if the other side has `asks`.
    pub work: Option<(Rc<Difference>, Rc<Code>)>,
}

/// How far an edit has got. If two sides disagree about one that is still there, the further one is right.
fn progress(fate: Fate) -> u8 {
    match fate {
        Fate::Open => 0,
        Fate::Waived { .. } | Fate::Guarded(_) => 1,
        Fate::Recorded => 2,
        Fate::Lost(_) => 3,
        Fate::Retired(_) => 4,
    }
}

/// `at` says where the merge is. Of `fork`, only what is open matters.
pub fn merge(at: SyncPoint, fork: &Ledger, sides: &[Side; 2], code: &Code) -> Ledger {
    let [ours, theirs] = sides.each_ref().map(|side| &side.ledger);
    let newer = if theirs.sync == fork.sync && ours.sync.is_some() { ours } else { theirs };
    let mut ledger = Ledger {
        requests: requests(fork, sides),
        edits: edits(at.commit, fork, sides, code),
        readable_code: at.code,
        is_cut: ours.is_cut || theirs.is_cut,
        sync: newer.sync.or(ours.sync),
        presence: ours.presence,
    };
    ledger.requests.extend(reopened(at.commit, [&sides[0], &sides[1]]));
    ledger.requests.extend(reopened(at.commit, [&sides[1], &sides[0]]));
    // One side may have written the request, and the other the code.
    let was_open = ledger.requests.len();
    let is_own = |side: &Ledger, request: &Request, edit: &HandEdit| {
        side.requests.iter().any(|own| own.commit == request.commit)
            && side.open_edits().any(|own| own.commit == edit.commit)
    };
    let mut met = FxHashSet::default();
    for edit in ledger.edits.iter_mut().filter(|edit| edit.fate == Fate::Open) {
        for (number, request) in ledger.requests.iter().enumerate() {
            if judge::records(&request.ask, &edit.symbol, &edit.work, code)
                && !is_own(ours, request, edit)
                && !is_own(theirs, request, edit)
            {
                Arc::make_mut(edit).fate = Fate::Recorded;
                met.insert(number);
            }
        }
    }
    ledger.requests = ledger
        .requests
        .iter()
        .enumerate()
        .filter(|(number, _)| !met.contains(number))
        .map(|(_, request)| request.clone())
        .collect();
    if ledger.requests.len() < was_open && ledger.is_settled() {
        ledger.sync = Some(SyncPoint { basis: Basis::Agreed, ..at });
    }
    ledger
}

/// A request stays open unless one side had it at the fork and has closed it since, or the merged prompt lacks it.
fn requests(fork: &Ledger, sides: &[Side; 2]) -> Vec<Arc<Request>> {
    let identity = |request: &Arc<Request>| (request.commit, request.ask.edit.sentences);
    let [at_fork, ours, theirs] = [fork, &sides[0].ledger, &sides[1].ledger]
        .map(|ledger| FxHashSet::from_iter(ledger.requests.iter().map(identity)));
    let (mut open, mut seen) = (Vec::new(), FxHashSet::default());
    for side in sides {
        let undone: FxHashSet<_> = side.asks.iter().map(|ask| (ask.edit.sentences.1, ask.edit.sentences.0)).collect();
        for request in &side.ledger.requests {
            let id = identity(request);
            let is_closed = at_fork.contains(&id) && !(ours.contains(&id) && theirs.contains(&id));
            if !is_closed && !undone.contains(&id.1) && seen.insert(id) {
                open.push(request.clone());
            }
        }
    }
    open
}

/// The requests that one side met, if the merge takes their sentences from it and their code from the other side.
fn reopened(commit: Id, [side, other]: [&Side; 2]) -> Vec<Arc<Request>> {
    let mut requests = Vec::new();
    if let Some((work, code)) = &side.work {
        let [differing, arrived] =
            [side, other].map(|side| FxHashSet::from_iter(side.changes.iter().map(|change| &change.symbol)));
        let is_left_behind = |change: &Change| differing.contains(&change.symbol) && !arrived.contains(&change.symbol);
        let is_open =
            |ask: &&Ask| side.ledger.requests.iter().any(|open| open.ask.edit.sentences == ask.edit.sentences);
        let asks: Vec<&Ask> = other.asks.iter().filter(|ask| !ask.is_prose() && !is_open(ask)).collect();
        let matching = Matching::new(&asks, &work.changes, code);
        for (at, ask) in asks.into_iter().enumerate().filter(|(at, _)| matching.is_met[*at]) {
            let mut meeting = work.changes.iter().zip(&matching.meets).filter(|(_, met)| met.contains(&at)).peekable();
            if meeting.peek().is_some() && meeting.all(|(change, _)| is_left_behind(change)) {
                requests.push(Arc::new(Request { commit, ask: ask.clone(), certainty: Certainty::Likely }));
            }
        }
    }
    requests
}

fn edits(commit: Id, fork: &Ledger, sides: &[Side; 2], code: &Code) -> Vec<Arc<HandEdit>> {
    let fates = sides.each_ref().map(|side| {
        let mut fates: FxHashMap<_, Fate> = FxHashMap::default();
        for edit in &side.ledger.edits {
            let known = fates.entry(edit.identity()).or_insert(edit.fate);
            *known = [*known, edit.fate].into_iter().min_by_key(|fate| progress(*fate)).unwrap_or(edit.fate);
        }
        fates
    });
    let open_at_fork: FxHashSet<_> = fork.open_edits().map(|edit| edit.identity()).collect();
    let carried = sides.each_ref().map(|side| drops(&side.ledger.edits, &side.changes, code, &[], Proof::Sure));

    let mut edits = Vec::new();
    let mut seen: FxHashMap<(Id, String, bool), usize> = FxHashMap::default();
    let standing: FxHashSet<_> = carried
        .iter()
        .flat_map(|(left, _)| left)
        .filter(|edit| edit.fate.is_standing())
        .map(|edit| edit.identity())
        .collect();
    for (number, (left, dropped)) in carried.iter().enumerate() {
        let on_other_side = |edit: &HandEdit| fates[1 - number].get(&edit.identity()).copied();
        let mut own = Vec::new();
        for edit in left {
            let mut edit = edit.clone();
            match on_other_side(&edit) {
                // The other side's walk ended at a sync point that passed over it.
                None if open_at_fork.contains(&edit.identity()) => continue,
                Some(other)
                    if other.is_standing() == edit.fate.is_standing() && progress(other) > progress(edit.fate) =>
                {
                    Arc::make_mut(&mut edit).fate = other
                }
                // It ended on this side, and the merge took the other side's code.
                Some(other)
                    if other.is_standing() && !edit.fate.is_standing() && standing.contains(&edit.identity()) =>
                {
                    continue;
                }
                _ => {}
            }
            own.push(edit);
        }
        // An edit from before the fork that one side changed is that side's to answer for.
        for drop in dropped.iter().filter(|drop| drop.edit.fate.is_unrecorded() && !drop.is_asked_for) {
            let is_shared = on_other_side(&drop.edit).is_some() || open_at_fork.contains(&drop.edit.identity());
            let is_dropped_by_both =
                carried[1 - number].1.iter().any(|other| other.edit.identity() == drop.edit.identity());
            // A resolution that is new to both sides combines their edits.
            let symbol = &sides[number].changes[drop.change].symbol;
            let is_combined = !matches!(drop.how, How::Reverted { .. })
                && sides[1 - number].changes.iter().any(|other| other.symbol == *symbol);
            if (!is_shared || is_dropped_by_both) && !is_combined && drop.edit.kind != Kind::Import {
                let fate = Fate::Lost(Loss { commit, is_by_merge: true });
                own.push(Arc::new(HandEdit { fate, places: vec![drop.place.clone()], ..HandEdit::clone(&drop.edit) }));
            }
        }
        for edit in own {
            if *seen.entry((edit.commit, edit.first_symbol.clone(), edit.fate.is_standing())).or_insert(number)
                == number
            {
                edits.push(edit);
            }
        }
    }
    edits
}

/// What a merge does that neither side did: the edits and the statements that are new to both.
pub fn own_part(sides: [Side; 2]) -> (Vec<Ask>, Vec<Change>) {
    let [Side { mut asks, mut changes, .. }, theirs] = sides;
    let is_new_to_them = |ask: &Ask| {
        let (from, to) = ask.edit.sentences;
        theirs.asks.iter().any(|other| other.edit.sentences.1 == to && (to != 0 || other.edit.sentences.0 == from))
    };
    asks.retain(is_new_to_them);
    let by_symbol: FxHashMap<&str, &Change> = theirs.changes.iter().map(|change| (&*change.symbol, change)).collect();
    for change in &mut changes {
        let Some(other) = by_symbol.get(&*change.symbol) else {
            change.hunks.clear();
            continue;
        };
        let added: FxHashSet<u64> = other.added().map(|statement| statement.form).collect();
        let removed: FxHashSet<u64> = other.removed().map(|statement| statement.form).collect();
        let is_among = |statement: &Option<Statement>, forms: &FxHashSet<u64>| {
            statement.as_ref().is_some_and(|statement| forms.contains(&statement.form))
        };
        for hunk in &mut change.hunks {
            hunk.pairs
                .retain(|pair| is_among(&pair.new, &added) || pair.new.is_none() && is_among(&pair.old, &removed));
        }
        change.hunks.retain(|hunk| !hunk.pairs.is_empty());
        change.swapped.retain(|swap| other.swapped.contains(swap));
    }
    changes.retain(|change| !change.hunks.is_empty());
    (asks, changes)
}

//! From the facts about one unit to its status and the operations that it needs.

use std::sync::Arc;

use super::facts::{Condition, Facts, Opinion, Unfinished};
use super::names::{Level, Method, Operation, Origin, Status};
use super::range::Range;
use crate::ledger::{Basis, Fate, HandEdit, Presence};
use crate::project::{Fault, Problem};

/// A status with its evidence. `report/` puts it into words.
#[derive(Debug, Clone)]
pub struct Verdict {
    pub status: Status,
    /// The status that the unit would have without its faults.
    pub status_if_sound: Status,
    pub origin: Origin,
    /// Never empty. `sync` starts with the first.
    pub operations: Vec<Operation>,
    pub method: Method,
    pub confidence: f64,
    /// The hand edits that the prompt does not record, oldest first.
    pub open_edits: Vec<Arc<HandEdit>>,
    pub lost_edits: Vec<Arc<HandEdit>>,
    /// Edits that the change makes and drops again.
    pub dropped_inside: Vec<Arc<HandEdit>>,
    /// The faults that make it `broken`.
    pub faults: Vec<Fault>,
    /// Includes that were missing before the change too.
    pub old_faults: Vec<Fault>,
}

impl Verdict {
    pub fn next_operation(&self) -> Operation {
        self.operations[0]
    }

    pub fn needs_a_person(&self) -> bool {
        self.status.needs_work() && self.next_operation().needs_a_person()
    }
}

pub fn decide(facts: &Facts, range: &Range) -> Verdict {
    let events = range.events(facts);
    let is_old = |fault: &&Fault| {
        let earlier = facts.base.iter().chain(facts.merged_in.iter().flatten());
        is_missing_include(fault)
            && earlier.flat_map(|condition| &condition.faults).any(|old| old.problem == fault.problem)
    };
    let (old_faults, faults): (Vec<&Fault>, Vec<&Fault>) = facts.head.faults.iter().partition(is_old);
    let status_if_sound = match status_of_change(facts, !events.unrecorded.is_empty()) {
        _ if facts.is_orphaned => Status::Orphaned,
        _ if !events.lost.is_empty() => Status::Overwritten,
        status => status,
    };
    let status = if faults.is_empty() { status_if_sound } else { Status::Broken };
    let mut verdict = Verdict {
        status,
        status_if_sound,
        origin: Origin::Inherited,
        operations: operations(facts, status),
        method: Method::Heuristic,
        confidence: confidence(facts, status),
        open_edits: events.unrecorded,
        lost_edits: events.lost,
        dropped_inside: events.dropped_inside,
        faults: faults.into_iter().cloned().collect(),
        old_faults: old_faults.into_iter().cloned().collect(),
    };
    verdict.origin = origin(facts, &verdict, range);
    if let Some(Ok(opinion)) = &facts.opinion {
        heed(opinion, &mut verdict);
    }
    verdict
}

fn is_missing_include(fault: &Fault) -> bool {
    matches!(fault.problem, Problem::MissingInclude { .. })
}

fn status_of_change(facts: &Facts, has_unrecorded_edit: bool) -> Status {
    let head = &facts.head;
    let has_moved_sync_point = facts
        .base
        .as_ref()
        .is_none_or(|base| base.ledger.sync.map(|sync| sync.commit) != head.ledger.sync.map(|sync| sync.commit));
    let is_conflict_squashed =
        facts.squashed.as_ref().is_none_or(|squashed| head.status_by(&squashed.ledger) == Status::Diverged);
    match head.status() {
        Status::CodeAhead | Status::Diverged if !has_unrecorded_edit => {
            if head.has_request() {
                Status::PromptAhead
            } else {
                Status::CoEdited
            }
        }
        Status::Diverged if !is_conflict_squashed => Status::CodeAhead,
        Status::InSync | Status::ContextChanged | Status::Unfinished if has_unrecorded_edit => Status::CodeAhead,
        Status::InSync | Status::ContextChanged
            if has_moved_sync_point && head.ledger.basis() == Some(Basis::Agreed) =>
        {
            Status::CoEdited
        }
        status => status,
    }
}

/// The status of an earlier state, in which a missing include is old already.
fn earlier_status(condition: &Condition) -> Status {
    if condition.faults.iter().all(is_missing_include) { condition.status() } else { Status::Broken }
}

fn origin(facts: &Facts, verdict: &Verdict, range: &Range) -> Origin {
    let status = verdict.status;
    let came_with_merge = facts.merged_in.iter().any(|side| match (status, side) {
        (Status::Orphaned, side) => side.is_none(),
        (Status::Overwritten, _) => verdict
            .lost_edits
            .iter()
            .all(|edit| matches!(edit.fate, Fate::Lost(loss) if !range.mainline.contains(&loss.commit))),
        (_, side) => side.as_ref().is_some_and(|side| earlier_status(side) == status),
    });
    let Some(base) = &facts.base else { return if came_with_merge { Origin::Inherited } else { Origin::Introduced } };
    let (head, before) = (&facts.head, earlier_status(base));
    let has_new_request = head.ledger.requests.iter().any(|request| range.commits.contains(&request.commit))
        || head.gaps.iter().any(|open| base.gaps.iter().all(|old| old.gap != open.gap));
    let is_further_ahead = match status {
        Status::PromptAhead => has_new_request || base.ledger.presence != head.ledger.presence,
        Status::CodeAhead => verdict.open_edits.iter().any(|edit| range.commits.contains(&edit.commit)),
        // An old fault must not let a new conflict pass.
        Status::Broken => {
            verdict.status_if_sound.level() == Level::Conflict && verdict.status_if_sound != base.status()
        }
        _ => false,
    };
    let mends_an_include = !base.faults.is_empty() && head.faults.is_empty();
    if (before.level() >= Level::Drift || mends_an_include) && status.level() < Level::Drift {
        Origin::Fixed
    } else if (status != before || is_further_ahead) && !came_with_merge {
        Origin::Introduced
    } else {
        Origin::Inherited
    }
}

fn operations(facts: &Facts, status: Status) -> Vec<Operation> {
    use Operation::{AutoDeps, Crash, Example, Fix, Generate, ManualMerge, Nothing, Test, Update, Verify};
    let ledger = &facts.head.ledger;
    match status {
        Status::InSync | Status::Orphaned | Status::Broken => vec![Nothing],
        Status::CoEdited => vec![Verify],
        Status::Unfinished => match &facts.head.unfinished {
            Some(Unfinished::Stopped { missing, .. }) => missing.clone(),
            Some(Unfinished::Crashed { .. }) => vec![Crash],
            Some(Unfinished::TestsFailed(_)) | None => vec![Fix],
        },
        Status::New if facts.has_other_examples => vec![AutoDeps, Generate, Example, Test],
        Status::PromptAhead if matches!(ledger.presence, Presence::CodeDeleted(_)) && facts.moved_to.is_some() => {
            vec![Nothing]
        }
        Status::CodeAhead if !facts.head.has_request() => vec![Update],
        // With no earlier text to compare with, nothing tells the hand edit from the rest.
        Status::Diverged if ledger.readable_code.is_none() => vec![ManualMerge],
        Status::CodeAhead | Status::Diverged => vec![Generate, Update, Example, Test],
        Status::New | Status::ContextChanged | Status::PromptAhead => vec![Generate, Example, Test],
        Status::Overwritten => vec![ManualMerge],
    }
}

fn confidence(facts: &Facts, status: Status) -> f64 {
    match (status, facts.head.ledger.basis()) {
        (Status::Broken, _) => 1.0,
        (_, Some(Basis::Timestamp)) => 0.3,
        (_, Some(Basis::Cut)) => 0.5,
        (Status::Overwritten | Status::Diverged | Status::CoEdited, _) => 0.8,
        (_, Some(Basis::FirstCommit | Basis::Agreed)) => 0.9,
        _ => 1.0,
    }
}

/// A model can raise a finding or refine its plan. It never clears one.
fn heed(opinion: &Opinion, verdict: &mut Verdict) {
    use Operation::{Example, Generate, ManualMerge, Test, Update, Verify};
    verdict.method = Method::Model;
    if opinion.next_operation == Verify {
        return;
    }
    if verdict.status != Status::Diverged {
        (verdict.status, verdict.origin) = (Status::Diverged, Origin::Introduced);
    }
    verdict.confidence = opinion.confidence;
    let updates = verdict.operations.contains(&Update) || opinion.follow_up_operations.contains(&Update);
    verdict.operations = match opinion.next_operation {
        _ if verdict.next_operation() == ManualMerge => vec![ManualMerge],
        Generate if updates => vec![Generate, Update, Example, Test],
        Generate => vec![Generate, Example, Test],
        other => vec![other],
    };
}

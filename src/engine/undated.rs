//! A unit's ledger where there is no history: by its fingerprint, else by modification times.

use std::sync::Arc;
use std::time::Duration;

use super::steps::{Past, Reach, Transition};
use super::timeline::{Point, Timeline};
use crate::error::{Error, Result};
use crate::id::Id;
use crate::judge::Certainty;
use crate::ledger::{Basis, Fate, HandEdit, Ledger, Presence, Request, SyncPoint};
use crate::project::fingerprint;

/// Files copied or unpacked together differ by less than this.
const SAME_MOMENT: Duration = Duration::from_secs(2);

struct NoPast;

impl Past for NoPast {
    fn reach(&self) -> Reach {
        Reach::Whole
    }

    fn ledger(&self) -> Result<Ledger> {
        Ok(Ledger::default())
    }
}

pub fn ledger(timeline: &Timeline<'_>, point: &Point) -> Result<Ledger> {
    let mut fingerprints = timeline.fingerprints(point, &[]).into_iter().map(|found| found.fingerprint);
    let found = fingerprints.find(|found| found.prompt_hash.is_some() && found.code_hash.is_some());
    let Some(code) = point.code else {
        let presence = if found.is_some() { Presence::CodeDeleted(Id::UNCOMMITTED) } else { Presence::NeverBuilt };
        return Ok(Ledger { presence, ..Ledger::default() });
    };
    // The record of a sync covers every symbol and sentence here, so it can stand in for the earlier files.
    if found.as_ref().is_some_and(|found| found.pdd_hook.as_ref().is_some_and(|ours| ours.sync.is_some())) {
        let ledger = timeline.take_step(Transition { point, before: None, parents: &[], own_part: None }, &NoPast)?;
        if ledger.basis() != Some(Basis::FirstCommit) {
            return Ok(ledger);
        }
    }
    let (unit, versions) = (timeline.unit, timeline.versions);
    let ((prompt_changed, code_changed), basis) = match &found {
        Some(found) => {
            let prompt_changed = !found.matches_prompt(timeline.files(point), &unit.root, &unit.prompt)?;
            let code_changed =
                !fingerprint::file_matches(timeline.repo(), &unit.code.path, code, found.code_hash.as_deref())?;
            let is_ignored = false;
            (
                (prompt_changed, code_changed),
                if found.is_acceptance() { Basis::Accepted { is_ignored } } else { Basis::Fingerprint { is_ignored } },
            )
        }
        None => (changed_by_time(timeline)?, Basis::Timestamp),
    };

    // With no earlier text, every sentence may be the request, and every statement the hand edit.
    let commit = Id::UNCOMMITTED;
    let (prompt, agreed_code) = (point.prompt.filter(|_| !prompt_changed), point.code.filter(|_| !code_changed));
    let sync = Some(SyncPoint { commit, basis, prompt, code: agreed_code });
    let mut ledger = Ledger { presence: Presence::Both, sync, readable_code: agreed_code, ..Ledger::default() };
    for ask in versions.asks(prompt, point.prompt)?.iter() {
        ledger.requests.push(Arc::new(Request { commit, ask: ask.clone(), certainty: Certainty::Likely }));
    }
    let may_hold_hand_edits = code_changed || found.is_none_or(|found| found.is_acceptance());
    for change in
        &versions.difference(point.code.filter(|_| !may_hold_hand_edits), point.code, &unit.code.path)?.changes
    {
        let fate = if code_changed { Fate::Open } else { Fate::Guarded(crate::ledger::Guard::Whole) };
        ledger.edits.extend(HandEdit::new(commit, change, fate, |_, _| true).map(Arc::new));
    }
    Ok(ledger)
}

/// pdd writes code after the prompt, and the example and tests after the code.
fn changed_by_time(timeline: &Timeline<'_>) -> Result<(bool, bool)> {
    let (repo, unit) = (timeline.repo(), timeline.unit);
    if crate::environment::is_ci() {
        let reason = repo.without_git().unwrap_or_default();
        let message = format!("{reason}, the unit has no fingerprint, and modification times mean nothing in CI");
        return Err(Error::new(message).about(&unit.prompt).help("check the project out with git"));
    }
    let modified = |file: &String| repo.root.join(file).metadata().and_then(|file| file.modified()).ok();
    let (Some(prompt), Some(code)) = (modified(&unit.prompt), modified(&unit.code.path)) else {
        return Ok((false, false));
    };
    let derived = unit.tests().chain([&unit.example.path]).filter_map(modified).max();
    Ok((prompt > code + SAME_MOMENT, derived.is_some_and(|derived| code > derived.max(prompt) + SAME_MOMENT)))
}

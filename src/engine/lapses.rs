//! A change's drift in pieces, each with a key that lasts until that piece changes. So new drift can be told from old.

use std::sync::Arc;

use serde::Serialize;

use super::assessment::{Assessment, Detail};
use super::comparison::Comparison;
use super::report::{Question, answer};
use super::select::Scope;
use super::steps::Reach;
use super::timeline::Timeline;
use super::versions::Versions;
use super::walk::Walk;
use crate::error::{Cause, Result};
use crate::judge::Ask;
use crate::ledger::{self, HandEdit, How};
use crate::verdict::plan::{Level, LostEdit, Origin, Part, Status};

pub struct Lapse {
    pub key: String,
    pub kind: LapseKind,
}

pub enum LapseKind {
    /// An edit to the code that the prompt does not record.
    Unrecorded(Arc<HandEdit>),
    /// An earlier hand edit that is gone.
    WipedOut(LostEdit),
    /// A request that the code has not met, or a status that is drift in itself.
    Other,
}

pub struct UnitLapses {
    pub assessment: Assessment,
    pub lapses: Vec<Lapse>,
}

/// The units that the change leaves with a lapse.
pub fn find(comparison: &Comparison<'_>) -> Result<Vec<UnitLapses>> {
    let report = answer(comparison, Question { scope: Scope::Touched, detail: Detail::Findings, model: None })?;
    let mut found = Vec::new();
    for assessment in report.units {
        let versions = Versions::new(comparison.repo);
        let finder = Finder { comparison, assessment: &assessment, versions: &versions };
        let mut lapses = finder.wiped_out()?;
        if assessment.verdict.status.level() >= Level::Drift {
            lapses.extend(finder.unrecorded()?);
            lapses.extend(finder.others());
        }
        if !lapses.is_empty() {
            found.push(UnitLapses { assessment, lapses });
        }
    }
    Ok(found)
}

struct Finder<'a> {
    comparison: &'a Comparison<'a>,
    assessment: &'a Assessment,
    versions: &'a Versions<'a>,
}

impl Finder<'_> {
    fn lapse(&self, identity: impl Serialize, kind: LapseKind) -> Lapse {
        Lapse { key: hex::encode(crate::cache::digest(&(&self.assessment.unit.prompt, identity))), kind }
    }

    /// The key leaves the commit out, so committing an edit does not make it new.
    fn unrecorded(&self) -> Result<Vec<Lapse>> {
        let Assessment { unit, verdict, .. } = self.assessment;
        let mut lapses = Vec::new();
        for edit in verdict.open_edits.iter().filter(|edit| self.comparison.range.mainline.contains(&edit.commit)) {
            let code = self.versions.code(self.comparison.head.files.file(&unit.code.path)?, &unit.code.path)?;
            lapses.push(self.lapse((&edit.symbol, code.form_of(&edit.symbol)), LapseKind::Unrecorded(edit.clone())));
        }
        Ok(lapses)
    }

    fn others(&self) -> Vec<Lapse> {
        let Assessment { facts, verdict, .. } = self.assessment;
        let mut lapses = Vec::new();
        for request in &facts.head.ledger.requests {
            if self.comparison.range.mainline.contains(&request.commit) {
                lapses.push(self.lapse(request.ask.edit.sentences, LapseKind::Other));
            }
        }
        let is_told_by_pieces = matches!(verdict.status, Status::CodeAhead | Status::Diverged) || !lapses.is_empty();
        if verdict.origin == Origin::Introduced && (!is_told_by_pieces || verdict.status.level() == Level::Conflict) {
            lapses.push(self.lapse(verdict.status, LapseKind::Other));
        }
        lapses
    }

    fn wiped_out(&self) -> Result<Vec<Lapse>> {
        let mut edits = self.assessment.verdict.lost_edits.clone();
        if edits.is_empty() {
            edits = match self.taken_out() {
                Err(error) if error.cause == Cause::Unavailable => Vec::new(),
                edits => edits?,
            };
        }
        let mut lapses = Vec::new();
        for edit in edits {
            let lost = LostEdit {
                commit: self.comparison.describe(edit.commit)?,
                symbol: edit.symbol.clone(),
                lines: self.versions.lines_of(&edit)?,
                was_removal: edit.is_removal(),
            };
            lapses.push(self.lapse(edit.identity(), LapseKind::WipedOut(lost)));
        }
        Ok(lapses)
    }

    /// The gate takes it for intent when only the code drops a hand edit. An agent may just not have known of the edit.
    fn taken_out(&self) -> Result<Vec<Arc<HandEdit>>> {
        let Comparison { base, head, range, merged_in, .. } = self.comparison;
        let Assessment { unit, facts, .. } = self.assessment;
        let sync = facts.head.ledger.sync;
        let is_accepted = sync.is_some_and(|sync| sync.basis.is_acceptance() && range.commits.contains(&sync.commit));
        let (before, now) = (base.files.file(&unit.code.path)?, head.files.file(&unit.code.path)?);
        if is_accepted || !merged_in.is_empty() || !facts.changed.contains(&Part::Code) || before.and(now).is_none() {
            return Ok(Vec::new());
        }
        let difference = self.versions.difference(before, now, &unit.code.path)?;
        let only_adds = difference.changes.iter().all(|change| change.removed().next().is_none());
        if only_adds || difference.new_is_unreadable {
            return Ok(Vec::new());
        }

        let walk = Walk::new(Timeline::new(self.comparison, unit, self.versions)?);
        let earlier = walk.ledger(&walk.timeline.at(base.commit.id), Reach::Whole)?;
        let own_asks = self.versions.asks(base.files.file(&unit.prompt)?, head.files.file(&unit.prompt)?)?;
        let asks: Vec<&Ask> = earlier.requests.iter().map(|request| &request.ask).chain(own_asks.iter()).collect();
        let mut edits: Vec<HandEdit> = Vec::new();
        for drop in ledger::drops(&earlier.edits, &difference.changes, &asks).1 {
            if !drop.edit.fate.is_unrecorded() || drop.is_asked_for || drop.how == How::Reworked {
                continue;
            }
            match edits.last_mut().filter(|last| last.identity() == drop.edit.identity()) {
                Some(last) => last.places.push(drop.place),
                None => edits.push(HandEdit { places: vec![drop.place], ..HandEdit::clone(&drop.edit) }),
            }
        }
        Ok(edits.into_iter().map(Arc::new).collect())
    }
}

//! A change's drift in pieces, each with a key that lasts until that piece changes. So new drift can be told from old.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::assessment::{Assessment, Detail};
use super::comparison::Comparison;
use super::report::{Question, answer};
use super::select::Scope;
use super::steps::Reach;
use super::timeline::Timeline;
use super::versions::Versions;
use super::walk::Walk;
use crate::error::{Cause, Result};
use crate::id::Id;
use crate::judge::Ask;
use crate::ledger::{self, HandEdit, How, Proof};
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

/// A unit's code as it was on disk, with the hand edits that git did not have.
#[derive(Serialize, Deserialize)]
pub struct Unsaved {
    prompt: String,
    code: Vec<u8>,
    edits: Vec<Arc<HandEdit>>,
}

impl UnitLapses {
    pub(super) fn unsaved(&self, comparison: &Comparison<'_>) -> Result<Option<Unsaved>> {
        let Assessment { unit, verdict, .. } = &self.assessment;
        let edits: Vec<_> =
            verdict.open_edits.iter().filter(|edit| edit.commit.committed().is_none()).cloned().collect();
        if edits.is_empty() {
            return Ok(None);
        }
        Ok(comparison.head.files.read(&unit.code.path)?.map(|code| Unsaved {
            prompt: unit.prompt.clone(),
            code,
            edits,
        }))
    }
}

/// The units that the change leaves with a lapse. `unsaved` is from an earlier look at the working tree.
pub fn find(comparison: &Comparison<'_>, unsaved: &[Unsaved]) -> Result<Vec<UnitLapses>> {
    let assess = |scope| answer(comparison, Question { scope, detail: Detail::Findings, model: None });
    let mut assessments = assess(Scope::Touched)?.units;
    // A unit that is back to what git has is no longer touched.
    for earlier in unsaved {
        if assessments.iter().all(|assessment| assessment.unit.prompt != earlier.prompt) {
            assessments.extend(assess(Scope::Prompt(&earlier.prompt))?.units);
        }
    }
    let mut found = Vec::new();
    for assessment in assessments {
        let versions = Versions::new(comparison.repo);
        let unsaved = unsaved.iter().find(|earlier| earlier.prompt == assessment.unit.prompt);
        let finder = Finder { comparison, assessment: &assessment, versions: &versions, unsaved };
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
    unsaved: Option<&'a Unsaved>,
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
            edits = match self.committed_edits_taken_out() {
                Err(error) if error.cause == Cause::Unavailable => Vec::new(),
                edits => edits?,
            };
        }
        edits.extend(self.unsaved_edits_taken_out()?);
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
    fn committed_edits_taken_out(&self) -> Result<Vec<Arc<HandEdit>>> {
        let Comparison { base, range, merged_in, .. } = self.comparison;
        let Assessment { unit, facts, .. } = self.assessment;
        let sync = facts.head.ledger.sync;
        let is_accepted = sync.is_some_and(|sync| sync.basis.is_acceptance() && range.commits.contains(&sync.commit));
        if is_accepted || !merged_in.is_empty() || !facts.changed.contains(&Part::Code) {
            return Ok(Vec::new());
        }
        self.taken_out(base.files.file(&unit.code.path)?, || {
            let walk = Walk::new(Timeline::new(self.comparison, unit, self.versions)?);
            Ok(walk.ledger(&walk.timeline.at(base.commit.id), Reach::Whole)?.edits.clone())
        })
    }

    fn unsaved_edits_taken_out(&self) -> Result<Vec<Arc<HandEdit>>> {
        let Some(unsaved) = self.unsaved else { return Ok(Vec::new()) };
        let before = self.comparison.repo.remember(unsaved.code.clone())?;
        self.taken_out(Some(before), || Ok(unsaved.edits.clone()))
    }

    /// Those of the edits in an earlier version of the code that the head's has undone, unasked.
    fn taken_out(
        &self,
        before: Option<Id>,
        edits: impl FnOnce() -> Result<Vec<Arc<HandEdit>>>,
    ) -> Result<Vec<Arc<HandEdit>>> {
        let Comparison { base, head, .. } = self.comparison;
        let Assessment { unit, facts, .. } = self.assessment;
        let now = head.files.file(&unit.code.path)?;
        if before.and(now).is_none() || before == now {
            return Ok(Vec::new());
        }
        let difference = self.versions.difference(before, now, &unit.code.path)?;
        let only_adds = difference.changes.iter().all(|change| change.removed().next().is_none());
        if only_adds || difference.new_is_unreadable {
            return Ok(Vec::new());
        }

        let own_asks = self.versions.asks(base.files.file(&unit.prompt)?, head.files.file(&unit.prompt)?)?;
        let requests = facts.base.iter().flat_map(|base| &base.ledger.requests);
        let asks: Vec<&Ask> = requests.map(|request| &request.ask).chain(own_asks.iter()).collect();
        let code = self.versions.code(now, &unit.code.path)?;
        let mut undone: Vec<HandEdit> = Vec::new();
        for drop in ledger::drops(&edits()?, &difference.changes, &code, &asks, Proof::Sure).1 {
            if !drop.edit.fate.is_unrecorded() || drop.is_asked_for || drop.how == How::Reworked {
                continue;
            }
            match undone.last_mut().filter(|last| last.identity() == drop.edit.identity()) {
                Some(last) => last.places.push(drop.place),
                None => undone.push(HandEdit { places: vec![drop.place], ..HandEdit::clone(&drop.edit) }),
            }
        }
        Ok(undone.into_iter().map(Arc::new).collect())
    }
}

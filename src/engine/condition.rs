//! What one snapshot shows about a unit besides its ledger: faults, gaps, changed includes, an unfinished sync.

use std::sync::Arc;

use serde::Serialize;

use super::comparison::View;
use super::includes::Wanted;
use super::timeline::Timeline;
use super::{includes, unfinished};
use crate::cache::Question;
use crate::error::Result;
use crate::id::Id;
use crate::ledger::{self, Ledger, Presence, Stamp, Step, Writer};
use crate::project::{Fault, Problem, fingerprint};
use crate::source::interface::{self, Gap};
use crate::verdict::{Condition, OpenGap};

#[derive(Serialize)]
struct GapsBetween {
    prompt: Id,
    code: Id,
}

impl Question for GapsBetween {
    type Answer = Vec<Gap>;
}

impl Timeline<'_> {
    pub fn condition(&self, view: &View<'_>, ledger: Arc<Ledger>, wanted: Wanted) -> Result<Condition> {
        let ledger = self.with_local_fingerprint(view, ledger)?;
        let is_settled = ledger.presence == Presence::Both && ledger.is_settled();
        Ok(Condition {
            faults: self.faults(view, &ledger)?,
            gaps: self.open_gaps(view, &ledger)?,
            changed_includes: includes::changed(self, view, ledger.sync, wanted)?,
            unfinished: if is_settled { unfinished::find(self.comparison, view, self.unit)? } else { None },
            ledger,
        })
    }

    fn faults(&self, view: &View<'_>, ledger: &Ledger) -> Result<Vec<Fault>> {
        let unmerged = &view.commit.unmerged;
        let mut faults = Vec::new();
        if !unmerged.is_empty() {
            let files = self.unit.files().map(String::as_str).chain(view.layout.graph.context_of(self.unit));
            let files = files.filter(|file| unmerged.iter().any(|other| other == file));
            faults.extend(files.map(|file| Fault::new(file, Problem::Unmerged)));
        }
        faults.extend(self.conflict_markers(view)?);
        for fault in &self.unit.faults {
            let counts = match &fault.problem {
                Problem::MissingInclude { expected, may_be_prose, .. } => {
                    let is_yet_to_come = ledger.presence == Presence::NeverBuilt
                        && view.layout.units.iter().any(|other| other.files().any(|file| file == expected));
                    !is_yet_to_come && (!may_be_prose || view.last_with(expected)?.is_some())
                }
                _ => true,
            };
            faults.extend(counts.then(|| fault.clone()));
        }
        Ok(faults)
    }

    fn gaps(&self, prompt: Option<Id>, code: Option<Id>) -> Result<Vec<Gap>> {
        let Some((prompt, code)) = prompt.zip(code) else { return Ok(Vec::new()) };
        self.repo().cache.answer(&GapsBetween { prompt, code }, || {
            let declared = interface::declared(&self.versions.text(Some(prompt))?.content);
            if declared.is_empty() {
                return Ok(Vec::new());
            }
            Ok(interface::gaps(&declared, &*self.versions.code(Some(code), &self.unit.code.path)?))
        })
    }

    fn open_gaps(&self, view: &View<'_>, ledger: &Ledger) -> Result<Vec<OpenGap>> {
        let gaps = self.gaps(view.files.file(&self.unit.prompt)?, view.files.file(&self.unit.code.path)?)?;
        let Some(sync) = ledger.sync.filter(|_| !gaps.is_empty()) else { return Ok(Vec::new()) };
        let old = self.gaps(sync.prompt, sync.code)?;
        let mut open: Vec<_> = gaps.into_iter().map(|gap| OpenGap { is_old: old.contains(&gap), gap }).collect();
        open.retain(|open| !(open.is_old && (sync.basis.is_acceptance() || sync.basis == ledger::Basis::Adopted)));
        if let Some(then) = self.when_adopted()? {
            let adopted = self.gaps(then.prompt, then.code)?;
            open.retain(|open| !(open.is_old && adopted.contains(&open.gap)));
        }
        Ok(open)
    }

    /// An ignored fingerprint can be rewritten with no step in history to show it, so it is tried on the snapshot itself.
    pub fn with_local_fingerprint(&self, view: &View<'_>, ledger: Arc<Ledger>) -> Result<Arc<Ledger>> {
        let Some(code) = view.files.file(&self.unit.code.path)?.filter(|_| !self.ignored.is_empty()) else {
            return Ok(ledger);
        };
        for (_, found) in &self.ignored {
            let record = found.pdd_hook.as_ref().and_then(|ours| ours.sync.as_ref());
            if matches!(found.command.as_str(), "example" | "auto-deps")
                || record.is_some_and(|record| record.awaits_update)
            {
                continue;
            }
            let has_lost_edit =
                found.is_acceptance() && ledger.edits.iter().any(|edit| matches!(edit.fate, ledger::Fate::Lost(_)));
            let is_news = !ledger.is_settled()
                || has_lost_edit
                || match &found.pdd_hook {
                    Some(ours) if ours.context == view.context_hash(self.unit)? => {
                        !includes::changed(self, view, ledger.sync, Wanted::One)?.is_empty()
                            || !self.open_gaps(view, &ledger)?.is_empty()
                    }
                    _ => !ledger.basis().is_some_and(ledger::Basis::is_ignored),
                };
            if is_news
                && fingerprint::file_matches(self.repo(), &self.unit.code.path, code, found.code_hash.as_deref())?
                && found.matches_prompt(view.files, &self.unit.root, &self.unit.prompt)?
            {
                let stamp = match found.is_acceptance() {
                    true => Stamp::Accepted { is_ignored: true },
                    false => Stamp::Matches { writer: Writer::Earlier, is_ignored: true },
                };
                let unread = self.versions.code(None, "")?;
                let step = Step::new(view.commit.id, view.files.file(&self.unit.prompt)?, Some(code), &unread);
                return ledger::advance(&Step { stamp: Some(stamp), ..step }, |_| Ok(Ledger::clone(&ledger)))
                    .map(Arc::new);
            }
        }
        Ok(ledger)
    }
}

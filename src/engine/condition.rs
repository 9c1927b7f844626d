//! What one snapshot shows about a unit besides its state: faults, changed includes, an unfinished sync.

use std::borrow::Cow;

use super::timeline::Timeline;
use super::{Scene, View};
use crate::decide::Docs;
use crate::decide::state::{Basis, Standing, State};
use crate::decide::verdict::{Condition, Unfinished, some_of};
use crate::error::Result;
use crate::git::{Kind, Mark};
use crate::id::Id;
use crate::project::fingerprint::{self, RunReport};
use crate::project::{Fault, Rule, Unit, language, settings};
use crate::verdict::plan::Operation;
use crate::{path, text};

impl Scene<'_> {
    /// The last commit before `view` that had this file.
    fn last_with(&self, view: &View<'_>, file: &str) -> Result<Option<Id>> {
        let Some(start) = view.commit.id.committed().or(view.commit.parents.first().copied()) else { return Ok(None) };
        let removal = || {
            Ok::<_, crate::error::Error>(
                self.repo.commit(self.repo.last_marked(start, &[Mark::changed(file)])?)?.parents.first().copied(),
            )
        };
        let has_file = |commit: Id| {
            Ok::<_, crate::error::Error>(self.repo.snapshot(self.repo.commit(commit)?.tree).file(file)?.map(|_| commit))
        };
        match has_file(start)? {
            None => removal()?.map_or(Ok(None), has_file),
            found => Ok(found),
        }
    }

    /// Settles what the layout could not without history: a file that was there beside the configured code is not that code.
    pub fn confirm<'u>(&self, view: &View<'_>, unit: &'u Unit) -> Result<Cow<'u, Unit>> {
        let Some(inference) = &unit.inference else { return Ok(Cow::Borrowed(unit)) };
        let mut unit = unit.clone();
        if let Some(commit) = self.last_with(view, &inference.configured.path)? {
            if unit.code.rule != Rule::Inferred
                || self.repo.snapshot(self.repo.commit(commit)?.tree).file(&unit.code.path)?.is_some()
            {
                (unit.code, unit.inference) = (inference.configured.clone(), None);
            }
        } else if unit.code.rule != Rule::Inferred {
            let message = format!(
                "{} does not exist, and it is not clear whether the code is {}; add a mapping to {}",
                unit.code.path,
                some_of(&inference.candidates),
                settings::FILE
            );
            unit.faults.push(Fault::new(&unit.prompt, message));
        }
        Ok(Cow::Owned(unit))
    }
}

impl View<'_> {
    /// Each file that the prompt includes, with its content.
    fn context(&self, unit: &Unit) -> Result<Vec<(&str, Option<Id>)>> {
        self.layout
            .graph
            .context_of(unit)
            .into_iter()
            .map(|file| Ok((file, self.files.entry(file)?.map(|entry| entry.id))))
            .collect()
    }

    /// A hash of everything that the prompt includes.
    pub fn context_hash(&self, unit: &Unit) -> Result<String> {
        Ok(hex::encode(crate::cache::digest(&self.context(unit)?)))
    }
}

impl Timeline<'_> {
    pub fn faults(&self, view: &View<'_>) -> Result<Vec<Fault>> {
        let unmerged = &view.commit.unmerged;
        let mut faults = Vec::new();
        if !unmerged.is_empty() {
            let files = self.unit.files().map(String::as_str).chain(view.layout.graph.context_of(self.unit));
            faults.extend(
                files
                    .filter(|file| unmerged.iter().any(|other| other == file))
                    .map(|file| Fault::new(file, "the file is unmerged; resolve it and `git add` it")),
            );
        }
        for fault in &self.unit.faults {
            if fault
                .if_ever_existed
                .as_ref()
                .map_or(Ok(true), |file| self.scene.last_with(view, file).map(|commit| commit.is_some()))?
            {
                faults.push(fault.clone());
            }
        }
        Ok(faults)
    }

    pub fn condition(&self, view: &View<'_>, mut state: State) -> Result<Condition> {
        if let Some(vouched) = self.vouched_locally(view, &state)? {
            state = vouched;
        }
        let unfinished = if state.standing == Standing::InSync { self.unfinished(view)? } else { None };
        Ok(Condition {
            faults: self.faults(view)?,
            changed_includes: self.changed_includes(view, &state)?,
            unfinished,
            state,
        })
    }

    /// An ignored fingerprint can be rewritten without any step in history to show it, so try it on the snapshot itself.
    fn vouched_locally(&self, view: &View<'_>, state: &State) -> Result<Option<State>> {
        let Some(code) = view.files.file(&self.unit.code.path)?.filter(|_| !self.ignored.is_empty()) else {
            return Ok(None);
        };
        for (_, found) in self.ignored.iter().filter(|(_, found)| !found.is_passive()) {
            let is_news = match (&found.pdd_hook, state.basis()) {
                (Some(ours), _) if ours.context == view.context_hash(self.unit)? => {
                    state.standing != Standing::InSync || !self.changed_includes(view, state)?.is_empty()
                }
                (_, basis) => {
                    state.standing != Standing::InSync
                        || !matches!(basis, Some(Basis::Fingerprint { ignored: true, .. }))
                }
            };
            if is_news
                && fingerprint::file_matches(self.scene.repo, code, found.code_hash.as_deref())?
                && found.matches_prompt(view.files, &self.unit.root, &self.unit.prompt)?
            {
                return Ok(Some(State::synced(
                    view.commit.id,
                    Basis::Fingerprint { accepted: found.is_acceptance(), ignored: true },
                )));
            }
        }
        Ok(None)
    }

    fn changed_includes(&self, view: &View<'_>, state: &State) -> Result<Vec<String>> {
        let Some(sync) = state.sync.map(|sync| sync.commit).filter(|commit| *commit != view.commit.id) else {
            return Ok(Vec::new());
        };
        let context = view.context(self.unit)?;
        if context.is_empty() {
            return Ok(Vec::new());
        }
        self.scene.repo.cache.memo(&("changed includes", sync, &context), || {
            let then = self.scene.repo.snapshot(self.scene.commit(sync)?.tree);
            let mut changed = Vec::new();
            for (file, now) in &context {
                let before = then.entry(file)?;
                let is_same = match before {
                    Some(entry) if entry.kind == Kind::Submodule => *now == Some(entry.id),
                    // A file that moved along with the unit is the same context.
                    None if now.is_some() => now.map_or(Ok(false), |id| {
                        then.repo
                            .removed(then.tree, view.files.tree)
                            .map(|removed| removed.by_content.contains_key(&id))
                    })?,
                    _ => self.is_same(before.map(|entry| entry.id), *now),
                };
                changed.extend((!is_same).then(|| (*file).to_owned()));
            }
            Ok(changed)
        })
    }

    /// Content that cannot be read is compared by its id.
    pub fn is_same(&self, left: Option<Id>, right: Option<Id>) -> bool {
        left == right
            || self.scene.repo.cache.memo(&("same", left, right), || self.docs.same(left, right)).unwrap_or(false)
    }

    fn unfinished(&self, view: &View<'_>) -> Result<Option<Unfinished>> {
        let (repo, unit) = (self.scene.repo, self.unit);
        let Some(code) = view.files.file(&unit.code.path)?.filter(|_| !unit.strict) else { return Ok(None) };

        for (file, report) in unit.fingerprints.iter().zip(unit.run_reports()) {
            let stamp = self.scene.fingerprint(view, file)?;
            if stamp.as_ref().map_or(Ok(false), |stamp| {
                fingerprint::file_matches(repo, code, stamp.code_hash.as_deref()).map(|matches| !matches)
            })? {
                continue;
            }
            if let Some(report) =
                self.scene.record(view, &report)?.and_then(|id| fingerprint::parse::<RunReport>(repo, id))
                && let Some(failure) = self.failure(view, &report, stamp.is_some())?
            {
                return Ok(Some(failure));
            }
            let Some(command) = stamp.map(|stamp| stamp.command).filter(|_| language::is_runnable(&unit.language))
            else {
                continue;
            };
            let expected: &[(Operation, &String)] = match command.as_str() {
                "generate" => &[(Operation::Example, &unit.example.path), (Operation::Test, &unit.test.path)],
                "example" | "crash" | "verify" => &[(Operation::Test, &unit.test.path)],
                _ => &[],
            };
            let mut missing = Vec::new();
            for (operation, file) in expected {
                missing.extend(view.files.file(file)?.is_none().then_some(*operation));
            }
            if !missing.is_empty() {
                let lacks = missing.iter().map(|operation| operation.name()).collect::<Vec<_>>().join(" or ");
                return Ok(Some(Unfinished {
                    operations: missing,
                    reason: format!("a sync stopped after `{command}`, and there is no {lacks} yet"),
                }));
            }
        }
        Ok(None)
    }

    /// A report is current if it ran the tests as they are now.
    fn failure(&self, view: &View<'_>, report: &RunReport, code_is_stamped: bool) -> Result<Option<Unfinished>> {
        if report.tests_failed == 0 && report.exit_code == 0 {
            return Ok(None);
        }
        let test = &self.unit.test.path;
        let others =
            report.test_files.iter().flatten().map(|(name, hash)| (path::join(path::parent(test), name), hash));
        let hashes: Vec<_> =
            others.chain([(test.clone(), &report.test_hash)]).filter(|(_, hash)| hash.is_some()).collect();
        let mut is_current = code_is_stamped || !hashes.is_empty();
        for (file, hash) in hashes {
            is_current &= view
                .files
                .file(&file)?
                .map_or(Ok(false), |id| fingerprint::file_matches(self.scene.repo, id, hash.as_deref()))?;
        }
        let (operation, reason) = match (report.tests_failed, report.tests_passed) {
            (0, 0) => (Operation::Crash, format!("its last run ended with exit code {}", report.exit_code)),
            (0, _) => return Ok(None),
            (failed, _) => (Operation::Fix, format!("{} failed in its last run", text::count(failed as usize, "test"))),
        };
        Ok(is_current.then_some(Unfinished { operations: vec![operation], reason }))
    }
}

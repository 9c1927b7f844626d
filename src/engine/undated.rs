//! A unit's state where there is no history: by its fingerprint, else by modification times.

use std::time::Duration;

use super::timeline::{Point, Timeline};
use crate::decide::state::{Basis, Edit, Standing, State};
use crate::error::{Error, Result};
use crate::id::Id;
use crate::project::fingerprint;

/// Files copied or unpacked together differ by less than this.
const SAME_MOMENT: Duration = Duration::from_secs(2);

impl Timeline<'_> {
    pub fn state_without_history(&self, point: &Point) -> Result<State> {
        let fingerprints = self.fingerprints(point, &[]);
        let mut usable = fingerprints
            .iter()
            .map(|found| &found.0)
            .filter(|found| found.prompt_hash.is_some() && found.code_hash.is_some());
        let Some(pair) = point.pair() else {
            return Ok(State::unpaired(if usable.next().is_some() {
                Standing::CodeDeleted
            } else {
                Standing::NeverBuilt
            }));
        };
        let (prompt_changed, code_changed, basis) = match usable.next() {
            Some(found) => (
                !found.matches_prompt(self.files(point), &self.unit.root, &self.unit.prompt)?,
                !fingerprint::file_matches(self.scene.repo, pair.code, found.code_hash.as_deref())?,
                Basis::Fingerprint { accepted: found.is_acceptance(), ignored: false },
            ),
            None => self.changed_by_time().map(|(prompt, code)| (prompt, code, Basis::Timestamp))?,
        };
        let edits =
            |changed: bool, to| Vec::from_iter(changed.then_some(Edit { commit: Id::UNCOMMITTED, from: None, to }));
        let standing = match (prompt_changed, code_changed) {
            (false, false) => Standing::InSync,
            (true, false) => Standing::PromptAhead,
            (false, true) => Standing::CodeAhead,
            (true, true) => Standing::Diverged(0.5),
        };
        Ok(State {
            standing,
            prompt_edits: edits(prompt_changed, pair.prompt),
            code_edits: edits(code_changed, pair.code),
            ..State::synced(Id::UNCOMMITTED, basis)
        })
    }

    /// pdd writes code after the prompt, and the example and tests after the code.
    fn changed_by_time(&self) -> Result<(bool, bool)> {
        if crate::environment::is_ci() {
            let reason = self.scene.repo.without_git().unwrap_or_default();
            let message = format!("{reason}, the unit has no fingerprint, and modification times mean nothing in CI");
            return Err(Error::new(message).about(&self.unit.prompt).help("check the project out with git"));
        }
        let modified = |file: &String| self.scene.repo.root.join(file).metadata().and_then(|file| file.modified()).ok();
        let (Some(prompt), Some(code)) = (modified(&self.unit.prompt), modified(&self.unit.code.path)) else {
            return Ok((false, false));
        };
        let derived = self.unit.tests().chain([&self.unit.example.path]).filter_map(modified).max();
        Ok((prompt > code + SAME_MOMENT, derived.is_some_and(|derived| code > derived.max(prompt) + SAME_MOMENT)))
    }
}

//! Finds the step that a later one takes back whole, as `restore` and `git revert` do. History then goes on from before it.

use super::timeline::{Point, Timeline};
use crate::error::Result;
use crate::project::fingerprint::{self, Fingerprint};
use crate::source::Manner;

impl Timeline<'_> {
    /// The unit as it was before its last step, if `point` undoes that step.
    pub fn before_undone_step(&self, point: &Point, parent: &Point) -> Result<Option<Point>> {
        if !point.has_both() || !parent.has_both() || (point.prompt, point.code) == (parent.prompt, parent.code) {
            return Ok(None);
        }
        // Few steps pass one of these tests, which spares the others a look at history.
        let drops_a_sync = self.drops_the_fingerprint_of_a_sync(point, parent);
        if !drops_a_sync && !self.removes_a_sentence_with_code(point, parent)? {
            return Ok(None);
        }
        let last_step = self.point(&self.last_step(&parent.at)?)?;
        let [earlier] = &self.parents(&last_step)?[..] else { return Ok(None) };
        let has_the_old_files = (earlier.prompt, earlier.code) == (point.prompt, point.code);
        // The files may hold edits that were first committed with the sync.
        let has_the_old_fingerprint = drops_a_sync && earlier.has_both() && earlier.fingerprints == point.fingerprints;
        Ok((has_the_old_files || has_the_old_fingerprint).then(|| earlier.clone()))
    }

    fn drops_the_fingerprint_of_a_sync(&self, point: &Point, parent: &Point) -> bool {
        let read = |point: &Point| fingerprint::parse::<Fingerprint>(self.repo(), (*point.fingerprints.first()?)?);
        if point.fingerprints == parent.fingerprints {
            return false;
        }
        let Some(old) = read(parent) else { return false };
        let is_by_sync = old.pdd_hook.is_some_and(|ours| ours.sync.is_some());
        is_by_sync && read(point).is_none_or(|new| new.timestamp <= old.timestamp)
    }

    fn removes_a_sentence_with_code(&self, point: &Point, parent: &Point) -> Result<bool> {
        if point.code == parent.code || point.prompt == parent.prompt {
            return Ok(false);
        }
        let asks = self.versions.asks(parent.prompt, point.prompt)?;
        Ok(!asks.is_empty() && asks.iter().all(|ask| ask.edit.manner == Manner::Removed))
    }
}

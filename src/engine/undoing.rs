//! Finds the step that a later one takes back whole, as `restore` and `git revert` do. History then goes on from before it.

use rustc_hash::FxHashSet;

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
        let has_no_record = parent.fingerprints.iter().all(Option::is_none) && last_step.commit.accepts.is_empty();
        let is_undone = has_the_old_files
            || has_the_old_fingerprint
            || has_no_record && earlier.has_both() && self.only_takes_back([earlier, parent, point])?;
        Ok(is_undone.then(|| earlier.clone()))
    }

    /// Whether each sentence and symbol that the last of three points changes is as it was at the first.
    fn only_takes_back(&self, [first, second, third]: [&Point; 3]) -> Result<bool> {
        let (versions, file) = (self.versions, &third.at.track.code);
        let added: FxHashSet<u64> =
            versions.asks(first.prompt, second.prompt)?.iter().map(|ask| ask.edit.sentences.1).collect();
        if !versions.asks(second.prompt, third.prompt)?.iter().all(|ask| added.contains(&ask.edit.sentences.0)) {
            return Ok(false);
        }
        let (net, last) =
            (versions.difference(first.code, third.code, file)?, versions.difference(second.code, third.code, file)?);
        let still_changed: FxHashSet<&String> = net.changes.iter().map(|change| &change.symbol).collect();
        Ok(!last.changes.iter().any(|change| still_changed.contains(&change.symbol)))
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

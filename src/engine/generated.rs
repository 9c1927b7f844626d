//! Finds the code as it was last generated. Whatever differs from that is a hand edit.

use super::timeline::{At, Point, Timeline};
use crate::error::Result;
use crate::git::Mark;
use crate::id::Id;
use crate::project::fingerprint;

impl Timeline<'_> {
    /// The last version that a fingerprint of pdd's own records, else the first committed.
    /// `None` if the generated text never reached git, so that the whole file counts as hand-edited.
    pub fn generated_code(&self, at: &At) -> Result<Option<Id>> {
        let start = self.last_possible_generation(at)?;
        let search = || {
            let mut point = self.point(&start)?;
            loop {
                let parents = self.parents(&point)?;
                if let Some(found) = self.generated_at(&point, &parents)? {
                    return Ok(found);
                }
                // A merge that brings a new fingerprint brings the generation with it.
                let paired = || parents.iter().filter(|parent| parent.pair().is_some());
                let Some(parent) =
                    paired().find(|parent| parent.fingerprints == point.fingerprints).or(paired().next())
                else {
                    // Behind the cut of a shallow clone, any line may have been written by hand.
                    return Ok(point.code.filter(|_| !self.scene.notes_cut(&point.commit)));
                };
                point = self.point(&self.last_possible_generation(&parent.at)?)?;
            }
        };
        match start.commit.committed() {
            Some(_) => self.scene.repo.cache.memo(&("generated", self.identity(), &start), search),
            None => search(),
        }
    }

    fn last_possible_generation(&self, at: &At) -> Result<At> {
        let code = if self.ignored.is_empty() { Mark::added(&at.track.code) } else { Mark::changed(&at.track.code) };
        let fingerprints = at.track.fingerprints.iter().map(|file| Mark::changed(file));
        self.last_marked(at, fingerprints.chain([code, Mark::added(&at.track.prompt)]).collect())
    }

    fn generated_at(&self, point: &Point, parents: &[Point]) -> Result<Option<Option<Id>>> {
        let Some(code) = point.code else { return Ok(Some(None)) };
        let earlier = parents.first().and_then(|parent| parent.code);
        for (fingerprint, is_new, is_ignored) in self.fingerprints(point, parents) {
            if !is_new || !fingerprint.records_generation() {
                continue;
            }
            let records = |code: Id| fingerprint::file_matches(self.scene.repo, code, fingerprint.code_hash.as_deref());
            // `example` and `test` stamp whatever code they find, hand edits and all.
            let only_stamps =
                fingerprint.is_passive() || fingerprint.command.contains("test") && fingerprint.pdd_hook.is_none();
            if let Some(earlier) = earlier.filter(|_| !is_ignored)
                && records(earlier)?
            {
                if !only_stamps {
                    return Ok(Some(Some(earlier)));
                }
            } else if records(code)? {
                return Ok(Some(Some(code)));
            } else if !is_ignored
                && fingerprint.matches_prompt(self.files(point), &self.unit.root, &point.at.track.prompt)?
            {
                return Ok(Some(None));
            }
        }
        Ok(None)
    }
}

//! Compares the fingerprints of a step with the files before and after it.

use bstr::ByteSlice;

use super::comparison::View;
use super::timeline::{Point, Timeline};
use crate::error::Result;
use crate::ledger::{Stamp, Writer};
use crate::project::fingerprint::{self, Fingerprint};
use crate::project::{Fault, Problem};

/// When, within a step, a fingerprint was taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    AtTheEnd,
    /// It has the step's code, and the prompt from before.
    BeforeThePromptEdit,
    /// It has the step's prompt, and the code from before.
    BeforeTheCodeEdit,
    /// It has a version that git never had.
    Unknown,
}

/// A fingerprint that a point has.
pub struct Found {
    pub fingerprint: Fingerprint,
    pub is_new: bool,
    pub is_ignored: bool,
}

impl Timeline<'_> {
    /// `parents` decide what counts as new.
    pub fn fingerprints(&self, point: &Point, parents: &[Point]) -> Vec<Found> {
        let mut found = Vec::new();
        for id in point.fingerprints.iter().flatten() {
            let is_new = parents.iter().all(|parent| !parent.fingerprints.contains(&Some(*id)));
            found.extend(fingerprint::parse(self.repo(), *id).map(|fingerprint| Found {
                fingerprint,
                is_new,
                is_ignored: false,
            }));
        }
        // Nothing dates an ignored one, so it counts as new wherever the code changed.
        let is_new = parents.iter().all(|parent| parent.code != point.code);
        found.extend(self.ignored.iter().map(|(_, fingerprint)| Found {
            fingerprint: fingerprint.clone(),
            is_new,
            is_ignored: true,
        }));
        found
    }

    /// A corrupt fingerprint counts as absent. But the change that brings one with conflict markers can still mend it.
    pub fn conflict_markers(&self, view: &View<'_>) -> Result<Vec<Fault>> {
        let mut faults = Vec::new();
        for file in &self.unit.fingerprints {
            let (now, before) = (view.files.file(file)?, self.comparison.base.files.file(file)?);
            let Some(content) = now.filter(|_| now != before).and_then(|id| self.repo().blob(id).ok()) else {
                continue;
            };
            if let Some(index) = content.lines().position(|line| line.starts_with(b"<<<<<<<")) {
                faults.push(Fault { line: Some(index as u32 + 1), ..Fault::new(file, Problem::ConflictMarkers) });
            }
        }
        Ok(faults)
    }

    /// The most telling fingerprint of the step from `before` to `point`.
    pub fn stamp(&self, point: &Point, before: Option<&Point>, parents: &[Point]) -> Result<Option<(Moment, Stamp)>> {
        let mut stamps = Vec::new();
        for found in self.fingerprints(point, parents).iter().filter(|_| point.has_both()) {
            stamps.extend(self.read(found, point, before)?);
        }
        let is_passive =
            |stamp: &Stamp| matches!(stamp, Stamp::Matches { writer: Writer::Passive { .. } | Writer::Earlier, .. });
        Ok(stamps.into_iter().min_by_key(|(moment, stamp)| (*moment, is_passive(stamp))))
    }

    fn read(&self, found: &Found, point: &Point, before: Option<&Point>) -> Result<Option<(Moment, Stamp)>> {
        let Found { fingerprint, is_new, is_ignored } = found;
        let has_code = |point: &Point| {
            point.code.map_or(Ok(false), |code| {
                fingerprint::file_matches(self.repo(), &point.at.track.code, code, fingerprint.code_hash.as_deref())
            })
        };
        let has_prompt =
            |point: &Point| fingerprint.matches_prompt(self.files(point), &self.unit.root, &point.at.track.prompt);
        let edits_prompt = before.is_none_or(|before| before.prompt != point.prompt);
        let edits_code = before.is_none_or(|before| before.code != point.code);
        let record = fingerprint.pdd_hook.as_ref().and_then(|ours| ours.sync.as_ref());
        let matches_code = has_code(point)?;
        // An ignored fingerprint that does not match may be of any age, so it speaks only of what is not committed.
        let may_be_current =
            *is_new && (!is_ignored || edits_prompt && (record.is_none() || point.at.commit.committed().is_none()));
        if fingerprint.code_hash.is_none()
            || fingerprint.prompt_hash.is_none()
            || !matches_code && !may_be_current && record.is_none()
        {
            return Ok(None);
        }
        let matches_prompt = has_prompt(point)?;
        let vouch = |point: &Point| -> Result<Stamp> {
            Ok(match fingerprint.is_acceptance() {
                true if *is_new || *is_ignored || !edits_code => Stamp::Accepted { is_ignored: *is_ignored },
                _ => Stamp::Matches { writer: self.writer(found, point, before)?, is_ignored: *is_ignored },
            })
        };
        if matches_prompt && matches_code {
            return Ok(Some((Moment::AtTheEnd, vouch(point)?)));
        } else if !is_new {
            return Ok(None);
        }

        let earlier = before.filter(|before| before.has_both());
        let [had_prompt, had_code] = [
            earlier.map_or(Ok(false), |earlier| if matches_prompt { Ok(false) } else { has_prompt(earlier) })?,
            earlier.map_or(Ok(false), |earlier| if matches_code { Ok(false) } else { has_code(earlier) })?,
        ];
        let prompt_was_edited =
            !matches_prompt && edits_prompt && fingerprint.matches_includes(self.files(point), &self.unit.root)?;
        Ok(match record {
            _ if matches_code && had_prompt && edits_prompt && edits_code => {
                Some((Moment::BeforeThePromptEdit, vouch(point)?))
            }
            _ if matches_prompt && had_code && may_be_current => Some((Moment::BeforeTheCodeEdit, vouch(point)?)),
            Some(record)
                if (matches_prompt || edits_prompt)
                    && (matches_code || edits_code)
                    && (!is_ignored
                        || point.at.commit.committed().is_none()
                        || matches_code
                        || matches_prompt && edits_prompt) =>
            {
                Some((Moment::Unknown, Stamp::EditedSinceSync(record.clone())))
            }
            _ if earlier.is_none() || !may_be_current || !edits_code || fingerprint.is_acceptance() => None,
            _ if matches_prompt => {
                Some((Moment::Unknown, Stamp::CodeEditedSince { writer: self.writer(found, point, before)? }))
            }
            _ if matches_code && prompt_was_edited => {
                Some((Moment::Unknown, Stamp::PromptEditedSince { writer: self.writer(found, point, before)? }))
            }
            _ => None,
        })
    }

    fn writer(&self, found: &Found, point: &Point, before: Option<&Point>) -> Result<Writer> {
        let fingerprint = &found.fingerprint;
        let ours = fingerprint.pdd_hook.as_ref();
        Ok(match (ours.and_then(|ours| ours.sync.clone()), fingerprint.command.as_str()) {
            (None, "example" | "auto-deps") => Writer::Passive { is_new: found.is_new },
            (Some(record), _) if found.is_new || record.awaits_update => Writer::Sync(record),
            _ if !found.is_new => Writer::Earlier,
            // Without a record, nothing tells the hand edits from what was generated.
            _ if ours.is_some_and(|ours| ours.holds_hand_edits) => Writer::Update,
            (_, "update") if ours.is_none() => Writer::Update,
            (_, "generate") => Writer::Generate,
            _ => Writer::Check { has_new_context: self.has_new_context(fingerprint, point, before)? },
        })
    }

    /// Whether an include differs from what the step's parent, or the fingerprint there, had.
    fn has_new_context(&self, fingerprint: &Fingerprint, point: &Point, before: Option<&Point>) -> Result<bool> {
        let Some(before) = before else { return Ok(false) };
        let includes = |fingerprint: &Fingerprint| fingerprint.include_deps.clone().unwrap_or_default();
        let mut previous =
            before.fingerprints.iter().flatten().filter_map(|id| fingerprint::parse::<Fingerprint>(self.repo(), *id));
        if let Some(previous) = previous.next().filter(|previous| previous.include_deps.is_some()) {
            return Ok(includes(&previous) != includes(fingerprint));
        }
        let has_other_tags = before.prompt != point.prompt && self.has_other_includes(before.prompt, point.prompt)?;
        Ok(has_other_tags || !fingerprint.matches_includes(self.files(before), &self.unit.root)?)
    }

    fn has_other_includes(&self, old: Option<crate::id::Id>, new: Option<crate::id::Id>) -> Result<bool> {
        Ok(!super::includes::changed_tags(self.repo(), old, new)?.is_empty())
    }
}

//! The baseline that `adopt` writes: the versions of prompt and code at which each unit's findings were set aside.
//!
//! Wherever history reaches such a pair of versions, that is a sync point. The file names no commit, so it outlasts
//! squashing and rebasing. Sync points are found by the versions alone, so files may move.

use rustc_hash::FxHashMap;

use super::assessment::Assessment;
use super::comparison::Comparison;
use super::steps::Reach;
use super::timeline::{Point, Timeline};
use crate::error::{Error, Result};
use crate::git::{Mark, Snapshot};
use crate::id::Id;
use crate::ledger::{self, Basis, Ledger, Stamp, Step};
use crate::text;
use crate::verdict::plan::{Level, Origin, Status};

pub const FILE: &str = ".pdd-hook.baseline";
const HEADER: &str = "\
# Written by `pdd-hook adopt`: each unit's status then, and the versions of its prompt and code.
# These findings no longer fail a check. Delete a line to have its finding reported again.
";
const VERSION_BYTES: usize = 6;
const NO_FILE: &str = "-";

/// The abbreviated ids of a prompt and its code.
type Pair = [String; 2];

#[derive(Default)]
pub struct Baseline {
    /// The version of the file, if there is one.
    pub(super) id: Option<Id>,
    entries: Vec<Entry>,
    by_versions: FxHashMap<Pair, Status>,
}

#[derive(Clone)]
struct Entry {
    status: Status,
    versions: Pair,
    prompt: String,
}

fn pair(prompt: Option<Id>, code: Option<Id>) -> Pair {
    let abbreviate = |id: Id| hex::encode(id.as_bytes().get(..VERSION_BYTES).unwrap_or_default());
    [prompt, code].map(|id| id.map_or_else(|| NO_FILE.to_owned(), abbreviate))
}

fn pair_at_head(comparison: &Comparison<'_>, assessment: &Assessment) -> Result<Pair> {
    let version = |file: &str| comparison.head.files.entry(file).map(|entry| entry.map(|entry| entry.id));
    Ok(pair(version(&assessment.unit.prompt)?, version(&assessment.unit.code.path)?))
}

/// A path as it reads back from a line of the file.
fn shown_path(path: &str) -> String {
    text::printable(path).split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let name = words.next()?;
        let status = *Status::ALL.iter().find(|status| status.name() == name)?;
        let versions = [words.next()?, words.next()?].map(str::to_owned);
        let is_version = |word: &String| word == NO_FILE || hex::decode(word).is_ok_and(|id| id.len() == VERSION_BYTES);
        versions.iter().all(is_version).then(|| Self { status, versions, prompt: words.collect::<Vec<_>>().join(" ") })
    }
}

impl Baseline {
    pub(super) fn read(files: Snapshot<'_>) -> Result<Self> {
        let Some(bytes) = files.read(FILE)? else { return Ok(Self::default()) };
        let content = text::decode(&bytes);
        let mut entries = Vec::new();
        for (index, line) in content.lines().map(str::trim).enumerate() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            entries.push(Entry::parse(line).ok_or_else(|| {
                Error::new(format!("{FILE}:{}: expected a status, two versions and a prompt", index + 1))
                    .at_line(FILE, &content, index + 1)
                    .help("delete that line; after a merge, keep the lines of both sides")
            })?);
        }
        let by_versions = entries.iter().map(|entry| (entry.versions.clone(), entry.status)).collect();
        Ok(Self { id: files.file(FILE)?, entries, by_versions })
    }

    pub fn exists(&self) -> bool {
        self.id.is_some()
    }

    fn status_at(&self, prompt: Option<Id>, code: Option<Id>) -> Option<Status> {
        self.id.and_then(|_| self.by_versions.get(&pair(prompt, code)).copied())
    }
}

/// The status with which the baseline lists a unit, as long as the unit has nothing newer to report.
pub(super) fn adopted_status(comparison: &Comparison<'_>, assessment: &Assessment) -> Result<Option<Status>> {
    let (baseline, verdict) = (&comparison.baseline, &assessment.verdict);
    if !baseline.exists() {
        return Ok(None);
    }
    let sync = assessment.facts.head.ledger.sync.filter(|sync| sync.basis == Basis::Adopted);
    let at_sync_point = sync.and_then(|sync| baseline.status_at(sync.prompt, sync.code));
    let as_it_is = baseline.by_versions.get(&pair_at_head(comparison, assessment)?).copied();
    let listed = match verdict.status {
        Status::InSync => at_sync_point,
        Status::ContextChanged => None,
        _ if verdict.origin == Origin::Introduced => None,
        // No sync point ends the rest, so they are set aside for as long as the files stay.
        Status::Unfinished => as_it_is,
        Status::Broken if verdict.status_if_sound.level() < Level::Drift => {
            as_it_is.or(at_sync_point).filter(|listed| *listed == Status::Broken)
        }
        status => as_it_is.filter(|listed| *listed == status),
    };
    Ok(listed.filter(|listed| *listed != Status::InSync))
}

/// The file that sets aside the findings of these units too. `None` if they have none.
pub fn extended(comparison: &Comparison<'_>, units: &[Assessment]) -> Result<Option<String>> {
    let mut fresh: FxHashMap<String, Entry> = FxHashMap::default();
    for assessment in units.iter().filter(|assessment| assessment.adopted.is_none()) {
        let (status, versions) = (assessment.verdict.status, pair_at_head(comparison, assessment)?);
        let earlier = comparison.baseline.by_versions.get(&versions).copied();
        // What only an ignored fingerprint vouches for would be a finding in every other clone.
        let is_local = assessment.facts.head.ledger.basis().is_some_and(Basis::is_ignored) && earlier.is_none();
        if status != Status::InSync || is_local {
            let prompt = shown_path(&assessment.unit.prompt);
            let status = earlier.map_or(status, |earlier| earlier.max(status));
            fresh.insert(prompt.clone(), Entry { status, versions, prompt });
        }
    }
    if fresh.is_empty() {
        return Ok(None);
    }
    // Later history builds on the old sync points, so they stay even if their units have moved on.
    let kept = comparison.baseline.entries.iter().filter(|entry| !fresh.contains_key(&entry.prompt));
    let mut entries: Vec<&Entry> = kept.chain(fresh.values()).collect();
    entries.sort_by_key(|entry| &entry.prompt);
    let mut content = HEADER.to_owned();
    for Entry { status, versions: [prompt_version, code_version], prompt } in entries {
        content += &format!("{status:15} {prompt_version:12} {code_version:12} {prompt}\n");
    }
    Ok(Some(content))
}

impl Timeline<'_> {
    /// Whether the baseline in force arrives at `point`. That dates the sync point, and so what counts as a changed include.
    pub(super) fn brings_baseline(&self, point: &Point, before: &Point) -> Result<bool> {
        let in_force = self.comparison.baseline.id;
        Ok(in_force.is_some()
            && self.files(point).file(FILE)? == in_force
            && self.files(before).file(FILE)? != in_force)
    }

    /// The unit when the base's baseline was last written, if that lists it. Its interface gaps outlast sync points.
    pub(super) fn when_adopted(&self) -> Result<Option<Point>> {
        let Comparison { base, baseline, .. } = self.comparison;
        let prompt = shown_path(&self.unit.prompt);
        let is_listed = baseline.entries.iter().any(|entry| entry.prompt == prompt);
        let Some(start) = base.commit.id.committed().filter(|_| is_listed) else { return Ok(None) };
        if base.files.file(FILE)?.is_none() {
            return Ok(None);
        }
        self.point(&self.at(self.repo().last_marked(start, &[Mark::changed(FILE)])?)).map(Some)
    }

    /// The ledger that `take_step` gives, and then the baseline's sync point if the step arrives at one.
    pub(super) fn with_baseline(
        &self,
        point: &Point,
        before: Option<&Point>,
        reach: Reach,
        take_step: impl FnOnce() -> Result<Ledger>,
    ) -> Result<Ledger> {
        let is_listed = point.has_both() && self.comparison.baseline.status_at(point.prompt, point.code).is_some();
        let arrives = match before.filter(|before| (before.prompt, before.code) == (point.prompt, point.code)) {
            Some(before) => is_listed && self.brings_baseline(point, before)?,
            None => is_listed,
        };
        if !arrives {
            return take_step();
        }
        let ledger = if reach == Reach::Whole { take_step()? } else { Ledger::default() };
        let unread = self.versions.code(None, "")?;
        let step =
            Step { stamp: Some(Stamp::Adopted), ..Step::new(point.at.commit, point.prompt, point.code, &unread) };
        ledger::advance(&step, |_| Ok(ledger))
    }
}

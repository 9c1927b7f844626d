//! The commits that matter to one unit, followed across moves.

use std::rc::Rc;
use std::sync::Arc;

use serde::Serialize;

use super::baseline;
use super::comparison::Comparison;
use super::versions::Versions;
use crate::error::Result;
use crate::git::{Commit, Mark, Repo, Snapshot};
use crate::id::Id;
use crate::project::Unit;
use crate::project::fingerprint::{self, Fingerprint};
use crate::{path, text};

/// More removed files than this are not compared line by line to find a move.
const MOVE_CANDIDATES: usize = 24;

/// Where a unit's files were at some time.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Track {
    pub prompt: String,
    pub code: String,
    pub fingerprints: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub struct At {
    pub commit: Id,
    pub track: Rc<Track>,
}

/// A unit's files in one commit.
#[derive(Clone)]
pub struct Point {
    pub at: At,
    pub commit: Arc<Commit>,
    pub prompt: Option<Id>,
    pub code: Option<Id>,
    pub fingerprints: Vec<Option<Id>>,
}

impl Point {
    pub fn has_both(&self) -> bool {
        self.prompt.is_some() && self.code.is_some()
    }
}

/// All that a cached ledger depends on, besides the commit and the paths.
#[derive(Serialize)]
pub struct Identity<'a> {
    names: &'a [(String, bool)],
    project: &'a str,
    other_prompts: &'a [String],
    ignored_fingerprints: Vec<Id>,
    baseline: Option<Id>,
}

pub struct Timeline<'a> {
    pub comparison: &'a Comparison<'a>,
    pub unit: &'a Unit,
    pub versions: &'a Versions<'a>,
    /// Fingerprints that git ignores.
    pub ignored: Vec<(Id, Fingerprint)>,
    names: Vec<(String, bool)>,
}

/// The folded names by which a trailer can mean this unit, each with whether it means this unit alone.
pub fn trailer_names(unit: &Unit) -> Vec<(String, bool)> {
    let with_language = format!("{}_{}", unit.basename, unit.language);
    let below_prompts = unit.local(&unit.declared_prompt).split_once('/').map_or("", |(_, below)| below);
    let spelled_out = path::join(path::parent(below_prompts), path::name(&unit.basename));
    let exact = [&unit.prompt, &unit.declared_prompt, &unit.code.path].map(|name| (name.as_str(), true));
    let short = [&unit.basename, &with_language].map(|name| (name.as_str(), !unit.shares_basename));
    let loose = [
        (spelled_out.as_str(), spelled_out.contains('/')),
        (path::name(&unit.basename), false),
        (path::name(&unit.prompt), false),
    ];
    exact.into_iter().chain(short).chain(loose).map(|(name, is_unique)| (text::fold(name), is_unique)).collect()
}

impl<'a> Timeline<'a> {
    pub fn new(comparison: &'a Comparison<'a>, unit: &'a Unit, versions: &'a Versions<'a>) -> Result<Self> {
        let mut ignored = Vec::new();
        for file in unit.fingerprints.iter().filter(|_| !unit.strict) {
            ignored.extend(
                comparison.ignored_record(file)?.and_then(|id| Some((id, fingerprint::parse(comparison.repo, id)?))),
            );
        }
        Ok(Self { comparison, unit, versions, ignored, names: trailer_names(unit) })
    }

    pub fn repo(&self) -> &'a Repo {
        self.comparison.repo
    }

    pub fn identity(&self) -> Identity<'_> {
        let ignored_fingerprints = self.ignored.iter().map(|(id, _)| *id).collect();
        Identity {
            names: &self.names,
            project: &self.unit.root,
            other_prompts: &self.unit.shares_code_with,
            ignored_fingerprints,
            baseline: self.comparison.baseline.id,
        }
    }

    pub fn at(&self, commit: Id) -> At {
        let fingerprints = if self.unit.strict { Vec::new() } else { self.unit.fingerprints.clone() };
        At {
            commit,
            track: Rc::new(Track { prompt: self.unit.prompt.clone(), code: self.unit.code.path.clone(), fingerprints }),
        }
    }

    pub fn files(&self, point: &Point) -> Snapshot<'a> {
        self.comparison.repo.snapshot(point.commit.tree)
    }

    pub fn point(&self, at: &At) -> Result<Point> {
        let commit = self.comparison.commit(at.commit)?;
        let version = |file: &String| self.comparison.repo.file_in(&commit, file);
        let fingerprints = at.track.fingerprints.iter().map(version).collect::<Result<_>>()?;
        Ok(Point {
            at: at.clone(),
            prompt: version(&at.track.prompt)?,
            code: version(&at.track.code)?,
            fingerprints,
            commit,
        })
    }

    /// The newest step at or before `at` that changed the prompt, code, fingerprint or baseline, or that names the unit.
    pub fn last_step(&self, at: &At) -> Result<At> {
        let track = &at.track;
        let files = [&track.prompt, &track.code].into_iter().chain(&track.fingerprints);
        self.last_marked(
            at,
            files
                .map(|file| Mark::changed(file))
                .chain(self.names.iter().map(|(name, _)| Mark::accepted(name)))
                .chain(self.comparison.baseline.id.map(|_| Mark::changed(baseline::FILE)))
                .collect(),
        )
    }

    fn last_marked(&self, at: &At, marks: Vec<Mark>) -> Result<At> {
        let mut commit = at.commit;
        if commit == Id::UNCOMMITTED {
            let [parent] = self.comparison.head.commit.parents[..] else { return Ok(at.clone()) };
            let (now, before) = (self.point(at)?, self.point(&At { commit: parent, ..at.clone() })?);
            if self.brings_baseline(&now, &before)?
                || (now.prompt, now.code, now.fingerprints) != (before.prompt, before.code, before.fingerprints)
            {
                return Ok(at.clone());
            }
            commit = parent;
        }
        Ok(At { commit: self.comparison.repo.last_marked(commit, &marks)?, ..at.clone() })
    }

    /// The unit in an earlier commit, under the paths that it had there.
    pub fn earlier(&self, later: &Point, commit: Id) -> Result<Point> {
        let point = self.point(&At { commit, track: later.at.track.clone() })?;
        if later.commit.parents.first() == Some(&commit) && !self.comparison.repo.may_have_moved_files(later.at.commit)
        {
            return Ok(point);
        }
        let (old, new) = (self.files(&point), self.files(later));
        let mut track = Track::clone(&later.at.track);
        let follow = |file: &mut String, was: Option<Id>, is: Option<Id>| -> Result<bool> {
            let source =
                if let (None, Some(id)) = (was, is) { moved_from(old, new, file, id, self.versions)? } else { None };
            Ok(source.map(|source| *file = source).is_some())
        };
        let prompt_moved = follow(&mut track.prompt, point.prompt, later.prompt)?;
        let code_moved = (prompt_moved || point.prompt.is_some() || later.prompt.is_none())
            && follow(&mut track.code, point.code, later.code)?;
        if prompt_moved {
            for (file, (was, is)) in
                track.fingerprints.iter_mut().zip(point.fingerprints.iter().zip(&later.fingerprints))
            {
                follow(file, *was, *is)?;
            }
        }
        if prompt_moved || code_moved { self.point(&At { commit, track: Rc::new(track) }) } else { Ok(point) }
    }

    pub fn parents(&self, point: &Point) -> Result<Vec<Point>> {
        point.commit.parents.iter().map(|parent| self.earlier(point, *parent)).collect()
    }

    /// Whether one of `names` accepts the unit. A name that several units share accepts those that were edited.
    pub fn is_named(&self, is_listed: impl Fn(&String) -> bool, was_edited: bool) -> bool {
        self.names.iter().any(|(name, is_unique)| (*is_unique || was_edited) && is_listed(name))
    }

    /// Where the code went, if the commit that removed it added a file like it that is still there.
    pub fn moved_to(&self, removal: Id, last_version: Option<Id>) -> Result<Option<String>> {
        let (repo, commit) = (self.repo(), self.comparison.commit(removal)?);
        let Some((parent, code)) = commit.parents.first().zip(last_version) else { return Ok(None) };
        let (before, after) = (repo.snapshot(repo.commit(*parent)?.tree), repo.snapshot(commit.tree));
        // Seen backwards, the file came from where it went.
        let Some(target) = moved_from(after, before, &self.unit.code.path, code, self.versions)? else {
            return Ok(None);
        };
        Ok(self.comparison.head.files.file(&target)?.map(|_| target))
    }
}

/// Where a file that `new` has and `old` lacks came from: a removed file with the same content, the same name, or most of its lines.
pub fn moved_from(
    old: Snapshot<'_>,
    new: Snapshot<'_>,
    file: &str,
    id: Id,
    versions: &Versions<'_>,
) -> Result<Option<String>> {
    let removed = new.repo.removed(old.tree, new.tree)?;
    let shared_end =
        |other: &&String| other.bytes().rev().zip(file.bytes().rev()).take_while(|(left, right)| left == right).count();
    let identical = removed
        .by_content
        .get(&id)
        .into_iter()
        .flatten()
        .filter(|other| path::extension(other) == path::extension(file));
    let namesakes = || removed.by_name.get(&text::fold(path::name(file))).into_iter().flatten().max_by_key(shared_end);
    if let Some(source) = identical.max_by_key(shared_end).or_else(namesakes) {
        return Ok(Some(source.clone()));
    }
    for (source, source_id) in removed
        .by_extension
        .get(path::extension(file))
        .filter(|files| files.len() <= MOVE_CANDIDATES)
        .into_iter()
        .flatten()
    {
        if versions.text(Some(id))?.resembles(&*versions.text(Some(*source_id))?) {
            return Ok(Some(source.clone()));
        }
    }
    Ok(None)
}

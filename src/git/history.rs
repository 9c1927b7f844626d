//! Finds the last commit that touched a path, without opening the commits in between.
//!
//! History is indexed lazily, in segments of a first-parent line, so a walk that stops early
//! never pays for older commits, and a new commit adds only a segment of its own.

use std::sync::Arc;

use serde::Serialize;

use super::commit::Commit;
use super::memory::{Removed, Versions};
use super::repo::Repo;
use super::segment::{Mark, SEGMENT_COMMITS, Segment};
use super::snapshot::Change;
use super::tree::{Entry, Kind};
use crate::cache::{Question, Shelf, lock};
use crate::error::{Error, Result};
use crate::id::Id;
use crate::{path, text};

const SEGMENTS_KEPT: usize = 1024;
/// The end of a search through more segments than this is cached.
const SEGMENTS_WALKED: usize = 2;

/// What is the segment that starts at this commit?
#[derive(Serialize)]
struct SegmentFrom {
    newest: Id,
}

impl Question for SegmentFrom {
    type Answer = Segment;

    fn shelf(&self) -> Option<Shelf> {
        Some(Shelf::new(&"history", SEGMENTS_KEPT))
    }
}

/// At which commit does a segment that holds this one start?
#[derive(Serialize)]
struct NewestInSegment {
    member: Id,
}

impl Question for NewestInSegment {
    type Answer = Id;
}

#[derive(Serialize)]
struct LastMarked<'a> {
    start: Id,
    marks: &'a [Mark],
}

impl Question for LastMarked<'_> {
    type Answer = Id;
}

impl Repo {
    /// The newest commit on the first-parent line from `start` that has one of the marks, else the oldest of the line.
    pub fn last_marked(&self, mut start: Id, marks: &[Mark]) -> Result<Id> {
        let mut passed = Vec::new();
        let found = loop {
            let (segment, position) = self.place(start)?;
            let marked = marks.iter().filter_map(|mark| segment.next_with(*mark, position)).min();
            let Some(next) = segment.next.filter(|_| marked.is_none()) else {
                break segment.commits[marked.unwrap_or(segment.commits.len() - 1)];
            };
            passed.push(next);
            match self.cache.recall(&LastMarked { start: next, marks }) {
                Some(found) => break found,
                None => start = next,
            }
        };
        // Each run may add a segment, so without this a file that seldom changes would cost ever more.
        if passed.len() > SEGMENTS_WALKED {
            self.cache.keep(&LastMarked { start: passed[0], marks }, &found);
        }
        Ok(found)
    }

    /// Asks that indexing keep the versions of these files that it sees, which saves opening each commit's trees twice.
    pub fn follow<'a>(&self, files: impl Iterator<Item = &'a String>) {
        lock(&self.history.followed).extend(files.map(|file| (file.clone(), Versions::default())));
    }

    pub fn file_in(&self, commit: &Commit, file: &str) -> Result<Option<Id>> {
        let seen = lock(&self.history.followed).get(file).and_then(|versions| versions.get(&commit.id).copied());
        seen.map_or_else(|| self.snapshot(commit.tree).file(file), Ok)
    }

    /// False if the index shows that a commit removed no file from its first parent, and so moved none.
    pub fn may_have_moved_files(&self, commit: Id) -> bool {
        self.known_place(commit)
            .is_none_or(|(segment, position)| segment.next_with(Mark::removed_a_file(), position) == Some(position))
    }

    pub fn removed(&self, old: Id, new: Id) -> Result<Arc<Removed>> {
        if let Some(removed) = lock(&self.history.removals).get(&(old, new)) {
            return Ok(removed.clone());
        }
        let changes = self.snapshot(new).changes_since(self.snapshot(old))?;
        let mut removed = Removed::default();
        for Change { path: file, before, after } in changes {
            if let (Some(Entry { kind: Kind::File, id }), None) = (before, after) {
                removed.by_content.entry(id).or_default().push(file.clone());
                removed.by_name.entry(text::fold(path::name(&file))).or_default().push(file.clone());
                removed.by_extension.entry(path::extension(&file).to_owned()).or_default().push((file, id));
            }
        }
        Ok(lock(&self.history.removals).entry((old, new)).or_insert(Arc::new(removed)).clone())
    }

    /// The files that a merge has as its first parent does, although another side changed them.
    pub fn passed_over(&self, merge: &Commit) -> Result<Vec<String>> {
        let Some((first, others)) = merge.parents.split_first() else { return Ok(Vec::new()) };
        let files_of = |commit: Id| self.commit(commit).map(|commit| self.snapshot(commit.tree));
        let mut files = Vec::new();
        for other in others {
            let (ours, theirs, merged) = (files_of(*first)?, files_of(*other)?, self.snapshot(merge.tree));
            if theirs.tree == merged.tree {
                continue;
            }
            let Some(base) = self.fork(*first, *other)?.merge_base else { continue };
            for change in theirs.changes_since(files_of(base)?)? {
                let now = merged.entry(&change.path)?;
                if now != change.after && now == ours.entry(&change.path)? {
                    files.push(change.path);
                }
            }
        }
        Ok(files)
    }

    fn place(&self, commit: Id) -> Result<(Arc<Segment>, usize)> {
        if let Some(place) = self.known_place(commit) {
            return Ok(place);
        }
        let _one_at_a_time = lock(&self.history.indexing);
        if let Some(place) = self.known_place(commit) {
            return Ok(place);
        }
        let segment = self.index_segment(commit)?;
        self.cache.keep(&SegmentFrom { newest: commit }, &segment);
        for member in &segment.commits {
            self.cache.keep(&NewestInSegment { member: *member }, &commit);
        }
        Ok((self.register(segment), 0))
    }

    fn known_place(&self, commit: Id) -> Option<(Arc<Segment>, usize)> {
        let registered = || lock(&self.history.places).get(&commit).cloned();
        registered().or_else(|| {
            let newest = self.cache.recall(&NewestInSegment { member: commit })?;
            self.register(self.cache.recall(&SegmentFrom { newest })?);
            registered()
        })
    }

    fn register(&self, segment: Segment) -> Arc<Segment> {
        let segment = Arc::new(segment);
        let places = segment.commits.iter().enumerate().map(|(position, id)| (*id, (segment.clone(), position)));
        lock(&self.history.places).extend(places);
        segment
    }

    fn index_segment(&self, newest: Id) -> Result<Segment> {
        let (mut commits, mut next) = (Vec::new(), Some(newest));
        while let Some(id) =
            next.filter(|id| commits.is_empty() || commits.len() < SEGMENT_COMMITS && self.known_place(*id).is_none())
        {
            let commit = self.commit(id)?;
            next = commit.parents.first().copied();
            commits.push(commit);
        }
        let index = |commits: &[Arc<Commit>], first: usize| -> Result<Vec<u64>> {
            let mut marks = Vec::new();
            for (position, commit) in (first..).zip(commits) {
                marks.extend(self.marks_of(commit)?.into_iter().map(|mark| mark.at(position)));
            }
            Ok(marks)
        };
        // Plain threads, because a rayon worker that waits here could pick up work that needs the lock it holds.
        let (newer, older) = commits.split_at(if commits.len() < 32 { commits.len() } else { commits.len() / 2 });
        let mut marks = std::thread::scope(|scope| {
            let helper = (!older.is_empty()).then(|| scope.spawn(|| index(older, newer.len())));
            let mut marks = index(newer, 0)?;
            if let Some(helper) = helper {
                marks.extend(helper.join().map_err(|_| Error::new("indexing history failed"))??);
            }
            Ok::<_, Error>(marks)
        })?;
        marks.sort_unstable();
        marks.dedup();
        Ok(Segment { commits: commits.iter().map(|commit| commit.id).collect(), next, marks })
    }

    fn marks_of(&self, commit: &Commit) -> Result<Vec<Mark>> {
        let Some((first, others)) = commit.parents.split_first() else { return Ok(Vec::new()) };
        let mut marks: Vec<_> = commit.accepts.iter().map(|name| Mark::accepted(name)).collect();
        for change in self.snapshot(commit.tree).changes_since(self.snapshot(self.commit(*first)?.tree))? {
            if let Some(versions) = lock(&self.history.followed).get_mut(&change.path) {
                let content =
                    |entry: Option<Entry>| entry.filter(|entry| entry.kind == Kind::File).map(|entry| entry.id);
                versions.extend([(commit.id, content(change.after)), (*first, content(change.before))]);
            }
            marks.push(Mark::changed(&change.path));
            marks.extend(change.before.is_none().then(|| Mark::added(&change.path)));
            marks.extend(change.after.is_none().then(Mark::removed_a_file));
        }
        marks.extend(self.passed_over(commit)?.iter().map(|file| Mark::changed(file)));
        for other in others {
            for merged in &self.fork(*first, *other)?.only_theirs {
                marks.extend(self.commit(*merged)?.accepts.iter().map(|name| Mark::accepted(name)));
            }
        }
        Ok(marks)
    }
}

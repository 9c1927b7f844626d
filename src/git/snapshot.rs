//! One state of all files: look up, follow symlinks, list and compare.

use super::repo::Repo;
use super::tree::{Entry, Kind};
use crate::error::{Error, Result};
use crate::id::Id;
use crate::{limits, path, text};

#[derive(Clone, Copy)]
pub struct Snapshot<'r> {
    pub repo: &'r Repo,
    pub tree: Id,
}

/// A file, symlink or submodule that differs between two snapshots.
#[derive(Debug, Clone)]
pub struct Change {
    pub path: String,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

/// Why a path names nothing inside the repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Escape {
    #[error("leads outside the repository")]
    Outside,
    #[error("is a loop of symlinks")]
    Loop,
}

impl Repo {
    pub fn snapshot(&self, tree: Id) -> Snapshot<'_> {
        Snapshot { repo: self, tree }
    }

    pub fn empty_snapshot(&self) -> Snapshot<'_> {
        self.snapshot(self.empty_tree())
    }
}

impl Snapshot<'_> {
    /// The entry at exactly this path. A path inside a submodule gives the submodule.
    pub fn entry(&self, path: &str) -> Result<Option<Entry>> {
        let mut entry = Entry { kind: Kind::Folder, id: self.tree };
        for segment in path::segments(path) {
            entry = match entry.kind {
                Kind::Folder => match self.repo.tree(entry.id)?.find(segment.as_bytes()) {
                    Some(entry) => entry,
                    None => return Ok(None),
                },
                Kind::Submodule => break,
                Kind::File | Kind::Link => return Ok(None),
            };
        }
        Ok(Some(entry))
    }

    pub fn file(&self, path: &str) -> Result<Option<Id>> {
        Ok(self.entry(path)?.filter(|entry| entry.kind == Kind::File).map(|entry| entry.id))
    }

    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.file(path)?.map(|id| self.repo.blob(id).map_err(|error| error.about(path))).transpose()
    }

    /// A file of a working tree with the line endings and LFS content that it has on disk.
    pub fn read_checked_out(&self, path: &str) -> Result<Option<Vec<u8>>> {
        if self.file(path)?.is_none() {
            return Ok(None);
        }
        match crate::files::read(&self.repo.root.join(path)).map_err(|error| error.about(path))? {
            None => self.read(path),
            content => Ok(content),
        }
    }

    /// The path with `..` and symlinks resolved, whether or not anything is there.
    pub fn real_path(&self, path: &str) -> Result<Result<String, Escape>> {
        let reversed = |path: &str| path::segments(path).rev().map(str::to_owned).collect::<Vec<_>>();
        if path::is_absolute(path) {
            return Ok(Err(Escape::Outside));
        }
        let (mut real, mut pending, mut hops) = (String::new(), reversed(path), 0);
        let mut folders = vec![Some(self.tree)];
        while let Some(segment) = pending.pop() {
            if segment == ".." {
                if real.is_empty() {
                    return Ok(Err(Escape::Outside));
                }
                real.truncate(path::parent(&real).len());
                folders.pop();
                continue;
            }
            // Nothing in a repository may read or write git's own files.
            if segment.eq_ignore_ascii_case(".git") {
                return Ok(Err(Escape::Outside));
            }
            let folder = folders.last().copied().flatten().map(|id| self.repo.tree(id)).transpose()?;
            match folder.and_then(|folder| folder.find(segment.as_bytes())) {
                Some(Entry { kind: Kind::Link, id }) => {
                    hops += 1;
                    let target = self.repo.blob(id)?;
                    let target = text::decode(&target);
                    if hops > limits::SYMLINK_HOPS {
                        return Ok(Err(Escape::Loop));
                    } else if path::is_absolute(&target) {
                        return Ok(Err(Escape::Outside));
                    }
                    pending.extend(reversed(&target));
                }
                entry => {
                    folders.push(entry.filter(|entry| entry.kind == Kind::Folder).map(|entry| entry.id));
                    if !real.is_empty() {
                        real.push('/');
                    }
                    real.push_str(&segment);
                }
            }
        }
        Ok(Ok(real))
    }

    /// The paths of the files in `folder` whose names start with `prefix`, sorted.
    pub fn files_starting_with(&self, folder: &str, prefix: &str) -> Result<Vec<String>> {
        let Some(Entry { kind: Kind::Folder, id }) = self.entry(folder)? else { return Ok(Vec::new()) };
        let tree = self.repo.tree(id)?;
        let files = tree.starting_with(prefix.as_bytes()).filter(|(_, entry)| entry.kind == Kind::File);
        Ok(files.map(|(name, _)| path::join(folder, &String::from_utf8_lossy(name))).collect())
    }

    /// Whether a folder has a file whose name `is_wanted` accepts.
    pub fn has_file_in(&self, folder: &str, is_wanted: impl Fn(&str) -> bool) -> Result<bool> {
        let Some(Entry { kind: Kind::Folder, id }) = self.entry(folder)? else { return Ok(false) };
        Ok(self
            .repo
            .tree(id)?
            .starting_with(b"")
            .any(|(name, entry)| entry.kind == Kind::File && is_wanted(&String::from_utf8_lossy(name))))
    }

    /// What changed from `earlier` to this snapshot. Folders with equal ids are never opened.
    pub fn changes_since(&self, earlier: Snapshot<'_>) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        self.compare("", earlier.tree, self.tree, 0, &mut changes)?;
        Ok(changes)
    }

    fn compare(&self, folder: &str, old: Id, new: Id, depth: usize, changes: &mut Vec<Change>) -> Result<()> {
        if old == new {
            return Ok(());
        }
        check_depth(depth, folder)?;
        let (old, new) = (self.repo.tree(old)?, self.repo.tree(new)?);
        for (name, before, after) in old.differences(&new) {
            let path = path::join(folder, &String::from_utf8_lossy(name));
            if before.or(after).is_some_and(|entry| entry.kind == Kind::Folder) {
                let tree = |entry: Option<Entry>| entry.map_or_else(|| self.repo.empty_tree(), |entry| entry.id);
                self.compare(&path, tree(before), tree(after), depth + 1, changes)?;
            } else {
                changes.push(Change { path, before, after });
            }
        }
        Ok(())
    }
}

pub(super) fn check_depth(depth: usize, folder: &str) -> Result<()> {
    if depth > limits::FOLDER_DEPTH {
        return Err(Error::new(format!("folders are nested more than {} deep", limits::FOLDER_DEPTH))
            .about(&text::shorten(folder, 80)));
    }
    Ok(())
}

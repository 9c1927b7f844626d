//! A snapshot that notes every file name asked of it, so that a layout knows which changes outdate it.

use std::cell::RefCell;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::git::{Change, Entry, Escape, Kind, Snapshot};
use crate::{path, text};

pub struct Probe<'r> {
    pub snapshot: Snapshot<'r>,
    /// Every file and symlink, in git's order.
    pub files: Vec<(String, Entry)>,
    by_name: FxHashMap<u32, Vec<u32>>,
    asked: RefCell<Vec<u32>>,
}

/// Hashes of the names and name prefixes that a layout depends on.
#[derive(Default, Serialize, Deserialize)]
pub struct Watched(Vec<u32>);

fn hash(folded: &str, is_prefix: bool) -> u32 {
    FxBuildHasher.hash_one((folded, is_prefix)) as u32
}

impl Watched {
    /// Whether adding or removing this file could change what a probe answered.
    pub fn covers(&self, file: &str) -> bool {
        let has = |name: &str, is_prefix| self.0.binary_search(&hash(name, is_prefix)).is_ok();
        let file = text::fold(file);
        let name = path::name(&file);
        path::segments(&file).any(|segment| has(segment, false))
            || name.char_indices().any(|(end, _)| has(&name[..end], true))
    }
}

impl<'r> Probe<'r> {
    pub fn new(snapshot: Snapshot<'r>) -> Result<Self> {
        let all = snapshot.changes_since(snapshot.repo.empty_snapshot())?;
        let files: Vec<_> = all.into_iter().filter_map(|Change { path, after, .. }| Some((path, after?))).collect();
        let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (at, (file, _)) in (0..).zip(&files).filter(|(_, (_, entry))| entry.kind == Kind::File) {
            by_name.entry(hash(&text::fold(path::name(file)), false)).or_default().push(at);
        }
        Ok(Self { snapshot, files, by_name, asked: RefCell::default() })
    }

    fn note(&self, name: &str, is_prefix: bool) {
        self.asked.borrow_mut().push(hash(&text::fold(name), is_prefix));
    }

    pub fn entry(&self, file: &str) -> Result<Option<Entry>> {
        self.note(path::name(file), false);
        self.snapshot.entry(file)
    }

    pub fn is_file(&self, file: &str) -> Result<bool> {
        Ok(self.entry(file)?.is_some_and(|entry| entry.kind == Kind::File))
    }

    pub fn real_path(&self, folder: &str, relative: &str) -> Result<Result<String, Escape>> {
        if path::is_absolute(relative) {
            return Ok(Err(Escape::Outside));
        }
        self.snapshot.real_path(&path::join(folder, relative))
    }

    /// Every file with this name, in any letter case.
    pub fn named(&self, name: &str) -> Vec<&str> {
        self.note(name, false);
        let name = text::fold(name);
        let found =
            self.by_name.get(&hash(&name, false)).into_iter().flatten().map(|at| self.files[*at as usize].0.as_str());
        found.filter(|file| text::fold(path::name(file)) == name).collect()
    }

    /// The file that a case-insensitive disk would open for this path.
    pub fn in_any_case(&self, file: &str) -> Option<&str> {
        let folded = text::fold(file);
        self.named(path::name(file)).into_iter().find(|found| text::fold(found) == folded)
    }

    pub fn starting_with(&self, folder: &str, prefix: &str) -> Result<Vec<String>> {
        self.note(prefix, true);
        self.note(prefix, false);
        self.snapshot.files_starting_with(folder, prefix)
    }

    pub fn into_watched(self) -> Watched {
        let mut asked = self.asked.into_inner();
        asked.sort_unstable();
        asked.dedup();
        Watched(asked)
    }
}

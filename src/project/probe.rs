//! A snapshot that notes every file name asked of it, so that a layout knows which changes outdate it.

use std::cell::{OnceCell, RefCell};
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::git::{Change, Entry, Escape, Kind, Snapshot};
use crate::{path, text};

/// The places of files in `Probe::files`, by a hash of each.
type Index = FxHashMap<u32, Vec<u32>>;

pub struct Probe<'r> {
    pub snapshot: Snapshot<'r>,
    /// Every file and symlink, in git's order.
    pub files: Vec<(String, Entry)>,
    by_name: Index,
    /// Only a project with code that is not in its place needs this.
    by_stem: OnceCell<Index>,
    /// For each folded name that `in_any_case` was asked about, its files by their folded paths.
    by_folded_path: RefCell<FxHashMap<String, FxHashMap<String, u32>>>,
    asked: RefCell<Vec<u32>>,
    /// Many prompts include the same files.
    real_paths: RefCell<FxHashMap<String, Result<String, Escape>>>,
}

/// Hashes of the names and name prefixes that a layout depends on.
#[derive(Default, Serialize, Deserialize)]
pub struct Watched(Vec<u32>);

fn hash(folded: &str, is_prefix: bool) -> u32 {
    FxBuildHasher.hash_one((folded, is_prefix)) as u32
}

/// A name without what sets `my_page`, `my-page` and `MyPage` apart.
pub fn loosely(name: &str) -> String {
    let mut name = text::fold(name);
    name.retain(|letter| !matches!(letter, '_' | '-'));
    name
}

fn stem_hash(stem: &str) -> u32 {
    FxBuildHasher.hash_one(loosely(stem)) as u32
}

fn name_hash(name: &str) -> u32 {
    hash(&text::fold(name), false)
}

fn index(files: &[(String, Entry)], hash_of: impl Fn(&str) -> u32) -> Index {
    let mut index = Index::default();
    for (at, (file, _)) in (0..).zip(files).filter(|(_, (_, entry))| entry.kind == Kind::File) {
        index.entry(hash_of(file)).or_default().push(at);
    }
    index
}

impl Watched {
    /// Whether adding or removing this file could change what a probe answered.
    pub fn covers(&self, file: &str) -> bool {
        let has = |name: &str, is_prefix| self.0.binary_search(&hash(name, is_prefix)).is_ok();
        let file = text::fold(file);
        let name = path::name(&file);
        path::segments(&file).any(|segment| has(segment, false))
            || self.0.binary_search(&stem_hash(path::stem(name))).is_ok()
            || name.char_indices().any(|(end, _)| has(&name[..end], true))
    }
}

impl<'r> Probe<'r> {
    pub fn new(snapshot: Snapshot<'r>) -> Result<Self> {
        let all = snapshot.changes_since(snapshot.repo.empty_snapshot())?;
        let files: Vec<_> = all.into_iter().filter_map(|Change { path, after, .. }| Some((path, after?))).collect();
        let by_name = index(&files, |file| name_hash(path::name(file)));
        let (by_stem, by_folded_path, asked, real_paths) = Default::default();
        Ok(Self { snapshot, files, by_name, by_stem, by_folded_path, asked, real_paths })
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
        let path = path::join(folder, relative);
        if let Some(known) = self.real_paths.borrow().get(&path) {
            return Ok(known.clone());
        }
        let real = self.snapshot.real_path(&path)?;
        self.real_paths.borrow_mut().insert(path, real.clone());
        Ok(real)
    }

    /// The files with this hash, each with its place in `files`.
    fn bucket<'p>(&'p self, index: &'p Index, hash: u32) -> impl Iterator<Item = (u32, &'p str)> {
        index.get(&hash).into_iter().flatten().map(|at| (*at, self.files[*at as usize].0.as_str()))
    }

    /// Every file with this name, in any letter case.
    pub fn named(&self, name: &str) -> Vec<&str> {
        self.note(name, false);
        let folded = text::fold(name);
        let files = self.bucket(&self.by_name, name_hash(name)).map(|(_, file)| file);
        files.filter(|file| text::fold(path::name(file)) == folded).collect()
    }

    /// Every file whose name is `loosely` this one, whatever its extension.
    pub fn with_stem(&self, stem: &str) -> Vec<&str> {
        self.asked.borrow_mut().push(stem_hash(stem));
        let by_stem = self.by_stem.get_or_init(|| index(&self.files, |file| stem_hash(path::stem(file))));
        let wanted = loosely(stem);
        let files = self.bucket(by_stem, stem_hash(stem)).map(|(_, file)| file);
        files.filter(|file| loosely(path::stem(file)) == wanted).collect()
    }

    /// The file that a case-insensitive disk would open for this path. The same spelling wins.
    pub fn in_any_case(&self, file: &str) -> Option<&str> {
        self.note(path::name(file), false);
        let folded = text::fold(file);
        let namesakes = || self.bucket(&self.by_name, name_hash(path::name(file)));
        let mut known = self.by_folded_path.borrow_mut();
        let by_path = known.entry(path::name(&folded).to_owned());
        let by_path = by_path.or_insert_with(|| namesakes().map(|(at, other)| (text::fold(other), at)).collect());
        let found = self.files[*by_path.get(&folded)? as usize].0.as_str();
        if found != file && self.snapshot.file(file).is_ok_and(|id| id.is_some()) {
            return namesakes().map(|(_, other)| other).find(|other| *other == file);
        }
        Some(found)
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

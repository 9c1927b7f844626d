//! What a `Repo` holds in memory for one run.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::commit::{Commit, Fork};
use super::recent::{Recent, recent};
use super::segment::Segment;
use super::tree::Tree;
use crate::id::Id;

const TREE_CACHE_BYTES: u64 = 16 << 20;

pub(super) struct Objects {
    pub unstored_trees: Mutex<FxHashMap<Id, Arc<Tree>>>,
    pub unstored_files: Mutex<FxHashMap<Id, Unstored>>,
    pub parsed_trees: Recent<Id, Tree>,
}

impl Default for Objects {
    fn default() -> Self {
        Self {
            unstored_trees: Mutex::default(),
            unstored_files: Mutex::default(),
            parsed_trees: recent(TREE_CACHE_BYTES),
        }
    }
}

#[derive(Clone)]
pub(super) enum Unstored {
    Bytes(Vec<u8>),
    /// Each file that had this content. They are read again on demand, and some may have changed by then.
    OnDisk(Arc<FxHashSet<PathBuf>>),
    /// Not read yet: the id stands for the file's metadata.
    Unread(PathBuf),
}

#[derive(Default)]
pub(super) struct Commits {
    pub parsed: Mutex<FxHashMap<Id, Arc<Commit>>>,
    pub forks: Mutex<FxHashMap<(Id, Id), Arc<Fork>>>,
}

#[derive(Default)]
pub(super) struct History {
    pub places: Mutex<FxHashMap<Id, (Arc<Segment>, usize)>>,
    pub indexing: Mutex<()>,
    pub removals: Mutex<FxHashMap<(Id, Id), Arc<Removed>>>,
    pub followed: Mutex<FxHashMap<String, Versions>>,
}

/// A file's content in some commits.
pub(super) type Versions = FxHashMap<Id, Option<Id>>;

/// The files that a change removed: where a moved file may have come from.
#[derive(Default)]
pub struct Removed {
    pub by_content: FxHashMap<Id, Vec<String>>,
    pub by_name: FxHashMap<String, Vec<String>>,
    pub by_extension: FxHashMap<String, Vec<(String, Id)>>,
}

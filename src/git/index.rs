//! The index as a snapshot: what the next commit will hold.

use gix::index::entry::{Flags, Stage};
use gix::index::{Entry, State, extension};

use super::commit::Commit;
use super::convert::from_gix;
use super::repo::Repo;
use super::snapshot::check_depth;
use super::tree::FOLDER_MODE;
use crate::error::Result;
use crate::id::Id;

/// The index entries at or below one name in a folder.
pub(super) struct Child<'a> {
    pub name: &'a [u8],
    pub entries: &'a [Entry],
    pub is_folder: bool,
}

impl<'a> Child<'a> {
    /// The entry itself: our side, if it is unmerged. A folder that a sparse index has folded counts as one entry.
    pub fn entry(&self) -> Option<&'a Entry> {
        let ours = self.entries.iter().take(3).find(|entry| entry.stage() == Stage::Ours);
        ours.or(self.entries.first()).filter(|_| !self.is_folder)
    }
}

/// Splits the entries of a folder, whose path with its `/` is `offset` bytes long, by name.
pub(super) fn children<'a>(
    index: &'a State,
    mut entries: &'a [Entry],
    offset: usize,
) -> impl Iterator<Item = Child<'a>> {
    let rest = move |entry: &Entry| -> &'a [u8] { entry.path(index).get(offset..).unwrap_or_default() };
    std::iter::from_fn(move || {
        let first = rest(entries.first()?);
        let slash = memchr::memchr(b'/', first);
        let length = match slash {
            Some(at) => entries.partition_point(|entry| rest(entry).starts_with(&first[..=at])),
            None => entries.iter().take_while(|entry| rest(entry) == first).count(),
        };
        let name = &first[..slash.unwrap_or(first.len())];
        let entries = entries.split_off(..length.max(1))?;
        Some(Child { name, entries, is_folder: slash.is_some_and(|at| at + 1 < first.len()) })
    })
}

impl Repo {
    pub(super) fn index(&self) -> Result<&State> {
        match self.index.get() {
            Some(index) => Ok(index),
            None => self.load_index().map(|index| self.index.get_or_init(|| index)),
        }
    }

    /// Under `commit -a` and `commit <path>` git names another index, relative to the root.
    pub fn index_file(&self) -> Option<std::path::PathBuf> {
        let store = self.store().ok()?;
        Some(
            std::env::var_os("GIT_INDEX_FILE").map_or_else(|| store.git_dir.join("index"), |file| self.root.join(file)),
        )
    }

    fn load_index(&self) -> Result<State> {
        let Some(file) = self.index_file() else { return Ok(State::new(self.hash_kind())) };
        let small = file.metadata().is_ok_and(|file| file.len() < 2 << 20);
        let options = gix::index::decode::Options { thread_limit: small.then_some(1), ..Default::default() };
        Ok(gix::index::File::at_or_default(file, self.hash_kind(), true, options)?.into())
    }

    /// The commit that `git commit` would make now.
    pub fn staged(&self) -> Result<Commit> {
        self.store()?;
        let index = self.index()?;
        let committed = |entry: &Entry| !entry.flags.contains(Flags::INTENT_TO_ADD);
        let tree = self.index_tree(index, index.entries(), (0, 0), index.tree(), &committed)?;
        self.uncommitted(tree, index)
    }

    pub(super) fn uncommitted(&self, tree: Option<Id>, index: &State) -> Result<Commit> {
        let mut commit = Commit::uncommitted(tree.unwrap_or_else(|| self.empty_tree()));
        if self.without_git().is_none() {
            commit.parents = self.head()?.into_iter().chain(self.merge_heads()?).collect();
            commit.is_revert = self.has_state("REVERT_HEAD");
        }
        let unmerged = index.entries().iter().filter(|entry| entry.stage() != Stage::Unconflicted);
        commit.unmerged = unmerged.map(|entry| entry.path(index).to_string()).collect();
        commit.unmerged.dedup();
        Ok(commit)
    }

    /// The tree of the entries that pass `keep`, or `None` if none does.
    pub(super) fn index_tree(
        &self,
        index: &State,
        entries: &[Entry],
        (offset, depth): (usize, usize),
        cached: Option<&extension::Tree>,
        keep: &dyn Fn(&Entry) -> bool,
    ) -> Result<Option<Id>> {
        if let Some(cached) =
            cached.filter(|cached| cached.num_entries.is_some_and(|count| count as usize == entries.len()))
        {
            return Ok(Some(from_gix(&cached.id)));
        }
        check_depth(depth, "the index")?;
        let cached: rustc_hash::FxHashMap<&[u8], _> =
            cached.iter().flat_map(|tree| &tree.children).map(|tree| (&tree.name[..], tree)).collect();
        let mut kept = Vec::new();
        for child in children(index, entries, offset) {
            match child.entry() {
                Some(entry) => kept.extend(keep(entry).then(|| (child.name, entry.mode.bits(), from_gix(&entry.id)))),
                None => {
                    let inner = (offset + child.name.len() + 1, depth + 1);
                    let tree = self.index_tree(index, child.entries, inner, cached.get(child.name).copied(), keep)?;
                    kept.extend(tree.map(|id| (child.name, FOLDER_MODE, id)));
                }
            }
        }
        (!kept.is_empty()).then(|| self.remember_tree(kept)).transpose()
    }
}

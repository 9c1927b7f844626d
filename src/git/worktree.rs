//! The files on disk as a snapshot: tracked ones, and untracked ones that git does not ignore.

use std::cell::RefCell;
use std::path::Path;

use gix::index::entry::{Flags, Mode, Stat, stat};
use gix::index::{Entry, State};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use thread_local::ThreadLocal;

use super::commit::Commit;
use super::convert::from_gix;
use super::filters::Filters;
use super::index::{Child, children};
use super::repo::Repo;
use super::snapshot::check_depth;
use super::tree::{FOLDER_MODE, Kind};
use crate::error::Result;
use crate::id::Id;
use crate::{files, limits, path};

/// Untracked folders that hold no unit and can be huge.
const NEVER_WALKED: &[&str] = &[
    "node_modules",
    "__pycache__",
    "venv",
    ".venv",
    ".pdd/backups",
    ".pdd/core_dumps",
    ".pdd/pdd-hook",
    ".pdd/worktrees",
];
/// A larger untracked file is read only if a unit turns out to need it.
const UNTRACKED_HASH_BYTES: u64 = 256 << 10;

struct Walk<'a> {
    repo: &'a Repo,
    index: &'a State,
    wanted: FxHashSet<&'a str>,
    excludes: ThreadLocal<RefCell<gix::worktree::Stack>>,
    filters: Filters,
}

impl Repo {
    /// The commit that `git add -A` would lead to, with the `wanted` paths even if git ignores them.
    pub fn working_tree(&self, wanted: &[String]) -> Result<Commit> {
        let wanted = wanted.iter().flat_map(|path| path::ancestors(path)).collect();
        let walk = Walk::new(self, wanted)?;
        let tree = walk.folder(&self.root, "", walk.index.entries(), (0, 0))?;
        self.uncommitted(tree, walk.index)
    }

    /// An earlier working tree with only `paths` and `wanted` read again.
    pub fn working_tree_since(&self, earlier: Id, paths: &[String], wanted: &[String]) -> Result<Commit> {
        let walk = Walk::new(self, wanted.iter().map(String::as_str).collect())?;
        let mut tree = earlier;
        for path in paths.iter().chain(wanted) {
            let before = self.snapshot(tree).entry(path)?;
            if before.is_some_and(|entry| entry.kind != Kind::File)
                || before.is_none() && !walk.is_worth_a_look(path, false)?
            {
                continue;
            }
            if walk.is_left_off_the_disk(path) {
                continue;
            }
            let now = walk.one_file(path);
            if now.map(|(_, id)| id) != before.map(|entry| entry.id) {
                tree = self.tree_with(tree, path, now)?;
            }
        }
        self.uncommitted(Some(tree), walk.index)
    }

    /// A tree with the mode and id at one path replaced.
    fn tree_with(&self, tree: Id, path: &str, file: Option<(u32, Id)>) -> Result<Id> {
        let old = self.tree(tree)?;
        let (name, entry) = match path.split_once('/') {
            Some((folder, rest)) => {
                let inner = old.find(folder.as_bytes()).filter(|entry| entry.kind == Kind::Folder);
                let inner = inner.map_or_else(|| self.empty_tree(), |entry| entry.id);
                (folder, Some((FOLDER_MODE, self.tree_with(inner, rest, file)?)))
            }
            None => (path, file),
        };
        let others = old.starting_with(b"").filter(|(other, _)| *other != name.as_bytes());
        let others = others.map(|(other, entry)| (other, entry.kind.mode(), entry.id));
        self.remember_tree(others.chain(entry.map(|(mode, id)| (name.as_bytes(), mode, id))).collect())
    }

    /// True if the file's times and size show that it is what the index has.
    pub fn is_as_staged(&self, path: &str) -> bool {
        let (Ok(walk), disk) = (Walk::new(self, FxHashSet::default()), self.root.join(path)) else { return false };
        let found = walk.index.entry_by_path(path.into()).zip(disk.symlink_metadata().ok());
        found.is_some_and(|(entry, found)| walk.is_unchanged(entry, &disk, found.file_type()))
    }

    /// Those of `paths` that git's ignore rules match.
    pub fn ignored<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> Result<FxHashSet<&'a str>> {
        let walk = Walk::new(self, FxHashSet::default())?;
        paths
            .into_iter()
            .filter_map(|path| walk.is_ignored(path, false).map(|ignored| ignored.then_some(path)).transpose())
            .collect()
    }
}

impl<'a> Walk<'a> {
    fn new(repo: &'a Repo, wanted: FxHashSet<&'a str>) -> Result<Self> {
        Ok(Self { repo, index: repo.index()?, wanted, excludes: ThreadLocal::new(), filters: Filters::default() })
    }

    fn is_ignored(&self, path: &str, is_folder: bool) -> Result<bool> {
        if self.repo.without_git().is_some() {
            return Ok(false);
        }
        let gix = self.repo.gix()?;
        let source = gix::worktree::stack::state::ignore::Source::WorktreeThenIdMappingIfNotSkipped;
        let stack = self
            .excludes
            .get_or_try(|| gix.excludes(self.index, None, source).map(|stack| RefCell::new(stack.detach())))?;
        let mode = if is_folder { Mode::DIR } else { Mode::FILE };
        Ok(stack.borrow_mut().at_path(Path::new(path), Some(mode), &gix.objects).is_ok_and(|found| found.is_excluded()))
    }

    fn folder(
        &self,
        disk: &Path,
        folder: &str,
        entries: &[Entry],
        (offset, depth): (usize, usize),
    ) -> Result<Option<Id>> {
        check_depth(depth, folder)?;
        let mut tracked: FxHashMap<_, _> =
            children(self.index, entries, offset).map(|child| (child.name, child)).collect();
        let listing = match fs_err::read_dir(disk) {
            Ok(listing) => listing
                .map(|item| item.and_then(|item| Ok((item.file_name(), item.file_type()?))))
                .collect::<Result<Vec<_>, _>>()?,
            Err(_) if entries.is_empty() && depth > 0 => return Ok(None),
            Err(error) => return Err(error.into()),
        };
        let is_other_repository = depth > 0 && entries.is_empty() && listing.iter().any(|(name, _)| name == ".git");
        if is_other_repository && !self.wanted.contains(folder) {
            return Ok(None);
        }
        let present = listing.iter().filter(|(name, _)| {
            name != ".git" && !name.as_encoded_bytes().starts_with(files::SCRATCH_PREFIX.as_bytes())
        });
        let present: Vec<_> =
            present.map(|(name, kind)| (name, *kind, tracked.remove(name.as_encoded_bytes()))).collect();
        let visit = |(name, kind, child): &(&std::ffi::OsString, std::fs::FileType, Option<Child<'_>>)| {
            let (disk, inner) = (disk.join(name), (offset + name.len() + 1, depth + 1));
            let path = || path::join(folder, &name.to_string_lossy());
            let entry = child.as_ref().and_then(Child::entry);
            if let Some(entry) = entry.filter(|entry| self.is_unchanged(entry, &disk, *kind)) {
                return Ok(Some((entry.mode.bits(), from_gix(&entry.id))));
            }
            if child.is_none() && !self.is_worth_a_look(&path(), kind.is_dir())? {
                return Ok(None);
            }
            if kind.is_dir() {
                let entries = child.as_ref().filter(|child| child.is_folder).map_or(&[][..], |child| child.entries);
                return Ok(self.folder(&disk, &path(), entries, inner)?.map(|id| (FOLDER_MODE, id)));
            }
            // A file that vanishes during the walk is simply not there.
            Ok(self.file(&disk, *kind, entry).ok())
        };
        let found: Vec<Option<(u32, Id)>> = present.par_iter().map(visit).collect::<Result<_>>()?;
        let named = present
            .iter()
            .zip(found)
            .filter_map(|((name, ..), found)| found.map(|(mode, id)| (name.as_encoded_bytes(), mode, id)));
        let mut kept: Vec<_> = named.collect();

        // What a sparse checkout leaves off the disk is not deleted.
        let sparse = |entry: &Entry| entry.flags.contains(Flags::SKIP_WORKTREE);
        for child in tracked.into_values() {
            kept.extend(match child.entry() {
                Some(entry) => sparse(entry).then(|| (child.name, entry.mode.bits(), from_gix(&entry.id))),
                None => {
                    let inner = (offset + child.name.len() + 1, depth + 1);
                    self.repo
                        .index_tree(self.index, child.entries, inner, None, &sparse)?
                        .map(|id| (child.name, FOLDER_MODE, id))
                }
            });
        }
        (!kept.is_empty()).then(|| self.repo.remember_tree(kept)).transpose()
    }

    fn one_file(&self, path: &str) -> Option<(u32, Id)> {
        let (disk, entry) = (self.repo.root.join(path), self.index.entry_by_path(path.into()));
        let kind = disk.symlink_metadata().ok().map(|found| found.file_type()).filter(|kind| !kind.is_dir())?;
        match entry.filter(|entry| self.is_unchanged(entry, &disk, kind)) {
            Some(entry) => Some((entry.mode.bits(), from_gix(&entry.id))),
            None => self.file(&disk, kind, entry).ok(),
        }
    }

    /// A sparse index may have one entry for a whole folder.
    fn is_left_off_the_disk(&self, file: &str) -> bool {
        let spellings = path::ancestors(file).flat_map(|place| [place.to_owned(), format!("{place}/")]);
        let mut entries = spellings.filter_map(|place| self.index.entry_by_path(place.as_str().into()));
        entries.any(|entry| entry.flags.contains(Flags::SKIP_WORKTREE)) && !self.repo.root.join(file).exists()
    }

    fn is_worth_a_look(&self, path: &str, is_folder: bool) -> Result<bool> {
        let never_walked = || {
            NEVER_WALKED
                .iter()
                .any(|name| path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('/')))
        };
        Ok(self.wanted.contains(path) || !(is_folder && never_walked() || self.is_ignored(path, is_folder)?))
    }

    fn is_unchanged(&self, entry: &Entry, disk: &Path, kind: std::fs::FileType) -> bool {
        if kind.is_dir() {
            return entry.mode.is_submodule() || entry.mode.is_sparse();
        }
        let options = stat::Options { use_nsec: true, ..Default::default() };
        let now =
            gix::index::fs::Metadata::from_path_no_follow(disk).ok().and_then(|metadata| Stat::from_fs(&metadata).ok());
        now.is_some_and(|now| entry.stat.matches(&now, options)) && !entry.stat.is_racy(self.index.timestamp(), options)
    }

    fn file(&self, disk: &Path, kind: std::fs::FileType, entry: Option<&Entry>) -> Result<(u32, Id)> {
        if kind.is_symlink() {
            let target = fs_err::read_link(disk)?.to_string_lossy().replace('\\', "/");
            return Ok((Mode::SYMLINK.bits(), self.repo.remember(target.into_bytes())?));
        }
        let limit = if entry.is_some() { limits::FILE_BYTES } else { UNTRACKED_HASH_BYTES };
        let stored_as =
            entry.filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD)).map(|entry| from_gix(&entry.id));
        let mut id = self.repo.remember_file(disk, limit, stored_as)?;
        if let (Some(entry), Some(stored)) = (entry, stored_as)
            && id != stored
            && kind.is_file()
            && self.converts_to(entry, stored)
        {
            id = stored;
        }
        // Where git checks a symlink out as a plain file, it is still a symlink.
        let mode = entry
            .filter(|entry| entry.mode == Mode::FILE_EXECUTABLE || stored_as == Some(id))
            .map_or(Mode::FILE, |entry| entry.mode);
        Ok((mode.bits(), id))
    }

    /// Whether the file differs from the index only by what git converts. If a filter fails, the bytes on disk count.
    fn converts_to(&self, entry: &Entry, stored: Id) -> bool {
        let path = entry.path(self.index).to_string();
        self.filters.id_when_added(self.repo, &path).is_ok_and(|id| id == Some(stored))
    }
}

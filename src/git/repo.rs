//! The handle on a repository or a plain folder. The files beside this one each add their own methods to it.

use std::path::{Path, PathBuf};

use super::memory::{Commits, History, Objects};
use super::program::Git;
use super::store::Store;
use crate::cache::Cache;
use crate::error::{Error, Result};

pub struct Repo {
    /// The top of the working tree.
    pub root: PathBuf,
    pub cache: Cache,
    /// Whether a partial clone may download what it lacks. Hooks stay off the network.
    pub may_download: bool,
    /// The error says why this is a plain folder.
    pub(super) store: Result<Store, String>,
    pub(super) objects: Objects,
    pub(super) commits: Commits,
    pub(super) history: History,
    pub(super) index: std::sync::OnceLock<gix::index::State>,
}

impl Repo {
    /// Why git cannot be used here, if it cannot.
    pub fn without_git(&self) -> Option<&str> {
        self.store.as_ref().err().map(String::as_str)
    }

    pub(super) fn store(&self) -> Result<&Store> {
        self.store.as_ref().map_err(Error::new)
    }

    pub(super) fn gix(&self) -> Result<&gix::Repository> {
        Ok(self.store()?.gix())
    }

    pub(super) fn hash_kind(&self) -> gix::hash::Kind {
        self.store.as_ref().map_or(gix::hash::Kind::Sha1, |store| store.hash)
    }

    pub fn git(&self) -> Git<'_> {
        Git::at(&self.root)
    }

    /// The git directory that all worktrees share.
    pub fn common_dir(&self) -> Result<&Path> {
        Ok(&self.store()?.common_dir)
    }

    /// Where the log and caches live.
    pub fn shared_state(&self) -> PathBuf {
        self.state_in(|store| &store.common_dir)
    }

    /// Where this worktree's backups live.
    pub fn worktree_state(&self) -> PathBuf {
        self.state_in(|store| &store.git_dir)
    }

    fn state_in(&self, folder: impl Fn(&Store) -> &PathBuf) -> PathBuf {
        self.store.as_ref().map_or_else(|_| self.root.join(".pdd"), |store| folder(store).clone()).join("pdd-hook")
    }

    pub fn is_shallow(&self) -> bool {
        self.store.as_ref().is_ok_and(|store| !store.shallow.is_empty())
    }
}

//! Finding the repository around a folder, and its cache.

use std::path::{Path, PathBuf};

use super::program::Git;
use super::repo::Repo;
use super::store::{Ownership, Store};
use crate::cache::Cache;
use crate::error::{Error, Result};

fn folder_holding<'a>(name: &str, start: &'a Path) -> Option<&'a Path> {
    start.ancestors().find(|folder| folder.join(name).exists())
}

fn open_store(folder: &Path) -> Result<(PathBuf, Store)> {
    if let Ok(opened) = Store::open(folder, Ownership::CheckedByGix) {
        return Ok(opened);
    }
    if folder_holding(".git", folder).is_none() {
        return Err(Error::new("this folder is not in a git repository"));
    }
    // gix reads `safe.directory` from files only, while git also takes it from the environment and `git -c`.
    // If git refuses too, its message has the cure.
    Git::at(folder).output(&["rev-parse", "--git-dir"])?;
    Store::open(folder, Ownership::AcceptedByGit)
}

impl Repo {
    /// The repository around `folder`. Where there is none, or it cannot be read, a plain folder.
    pub fn discover(folder: &Path) -> Result<Self> {
        let folder =
            dunce::canonicalize(folder).map_err(|error| Error::from(error).about(&folder.display().to_string()))?;
        let (root, store) = match open_store(&folder) {
            Ok((root, store)) => (root, Ok(store)),
            Err(error) => {
                let root = folder_holding(".git", &folder).or(folder_holding(".pddrc", &folder)).unwrap_or(&folder);
                (root.to_owned(), Err(error.message))
            }
        };
        let mut repo = Self {
            root,
            cache: Cache::default(),
            may_download: true,
            store,
            objects: Default::default(),
            commits: Default::default(),
            history: Default::default(),
            index: Default::default(),
        };
        repo.cache = repo.open_cache();
        Ok(repo)
    }

    fn open_cache(&self) -> Cache {
        let Ok(store) = &self.store else { return Cache::default() };
        // Another build may decide differently, and a deeper clone has another history.
        let cuts: Vec<_> =
            store.shallow.iter().filter(|id| self.commit(**id).is_ok_and(|commit| commit.parents.is_empty())).collect();
        Cache::open(store.common_dir.join("pdd-hook/cache/memo"), &(env!("SOURCE_HASH"), cuts))
    }

    /// Becomes a plain folder if HEAD or the index cannot be read.
    pub fn fall_back_if_unreadable(&mut self) {
        let read = || self.head()?.map(|head| self.commit(head)).transpose().and(self.index().map(drop));
        if let (Ok(_), Err(error)) = (&self.store, read()) {
            (self.store, self.cache, self.index) = (Err(error.message), Cache::default(), Default::default());
        }
    }
}

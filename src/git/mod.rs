//! Snapshots and history. The only module that knows gix or runs the `git` program.
//!
//! A commit, the index, the working tree and a plain folder all become a tree of content ids.
//! Trees that git has not stored are held in memory, so that one reader and one diff serve all four.

mod commit;
mod history;
mod index;
mod objects;
mod packs;
mod program;
mod snapshot;
mod tree;
mod worktree;

use std::path::{Path, PathBuf};

pub use commit::Commit;
pub use history::{Mark, Removed};
pub use program::{Git, LOCAL_VARIABLES};
pub use snapshot::{Change, Escape, Snapshot};
pub use tree::{Entry, Kind};

use crate::cache::Cache;
use crate::error::{Error, Result};
use crate::id::Id;

pub struct Repo {
    /// The top of the working tree.
    pub root: PathBuf,
    pub cache: Cache,
    /// Whether a partial clone may download what it lacks. Hooks stay off the network.
    pub may_download: bool,
    store: Result<Store, String>,
    objects: objects::Objects,
    commits: commit::Commits,
    history: history::History,
    index: std::sync::OnceLock<gix::index::State>,
}

struct Store {
    shared: gix::ThreadSafeRepository,
    handles: thread_local::ThreadLocal<gix::Repository>,
    packs: std::sync::OnceLock<packs::Packs>,
    git_dir: PathBuf,
    common_dir: PathBuf,
    hash: gix::hash::Kind,
    /// gix cannot read references in this format.
    reftable: bool,
    shallow: Vec<Id>,
}

impl From<gix::Error> for Error {
    fn from(error: gix::Error) -> Self {
        Self::from_chain(&error).about("cannot read the git repository")
    }
}

fn to_gix(id: Id) -> Result<gix::ObjectId> {
    gix::oid::try_from_bytes(id.as_bytes())
        .map(ToOwned::to_owned)
        .map_err(|_| Error::new(format!("{id} is not an object id")))
}

fn from_gix(id: &gix::oid) -> Id {
    Id::new(id.as_bytes())
}

impl Repo {
    /// The repository around `folder`. Where there is none, or it cannot be read, a plain folder.
    pub fn discover(folder: &Path) -> Result<Self> {
        let folder =
            dunce::canonicalize(folder).map_err(|error| Error::from(error).about(&folder.display().to_string()))?;
        let (root, store) = match Store::open(&folder) {
            Ok((root, store)) => (root, Ok(store)),
            Err(error) => {
                let holding = |name: &str| folder.ancestors().find(|folder| folder.join(name).exists());
                let reason = match holding(".git") {
                    Some(_) => Git::at(&folder).output(&["rev-parse", "--git-dir"]).err().unwrap_or(error).message,
                    None => "this folder is not in a git repository".to_owned(),
                };
                (holding(".git").or(holding(".pddrc")).unwrap_or(&folder).to_owned(), Err(reason))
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

    /// Why git cannot be used here, if it cannot.
    pub fn without_git(&self) -> Option<&str> {
        self.store.as_ref().err().map(String::as_str)
    }

    /// Becomes a plain folder if HEAD or the index cannot be read.
    pub fn fall_back_if_unreadable(&mut self) {
        let read = || self.head()?.map(|head| self.commit(head)).transpose().and(self.index().map(drop));
        if let (Ok(_), Err(error)) = (&self.store, read()) {
            (self.store, self.cache, self.index) = (Err(error.message), Cache::default(), Default::default());
        }
    }

    fn store(&self) -> Result<&Store> {
        self.store.as_ref().map_err(Error::new)
    }

    fn gix(&self) -> Result<&gix::Repository> {
        let store = self.store()?;
        Ok(store.handles.get_or(|| store.shared.to_thread_local()))
    }

    fn hash_kind(&self) -> gix::hash::Kind {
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

    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<Id>> {
        if self.store()?.reftable {
            return self.resolve("HEAD");
        }
        Ok(self.gix()?.head()?.id().map(|id| from_gix(&id)))
    }

    /// The commit that a revision names, if it is here.
    pub fn resolve(&self, revision: &str) -> Result<Option<Id>> {
        let revision = format!("{revision}^{{commit}}");
        if !self.store()?.reftable
            && let Ok(id) = self.gix()?.rev_parse_single(revision.as_str())
        {
            return Ok(Some(from_gix(&id)));
        }
        let id = self.git().offline().output(&["rev-parse", "--verify", "--quiet", "--end-of-options", &revision]);
        Ok(id.ok().and_then(|id| Id::from_hex(&id)))
    }

    /// The other parents of a merge that is being concluded.
    fn merge_heads(&self) -> Result<Vec<Id>> {
        let listed = crate::files::read(&self.store()?.git_dir.join("MERGE_HEAD"))?.unwrap_or_default();
        let mut heads: Vec<_> = crate::text::decode(&listed).lines().filter_map(Id::from_hex).collect();
        if heads.is_empty() {
            // During pre-merge-commit, git names them only in the environment.
            heads.extend(
                std::env::vars_os().filter_map(|(name, _)| Id::from_hex(name.to_str()?.strip_prefix("GITHEAD_")?)),
            );
        }
        Ok(heads)
    }

    pub fn is_rebasing(&self) -> bool {
        self.store
            .as_ref()
            .is_ok_and(|store| ["rebase-merge", "rebase-apply"].iter().any(|name| store.git_dir.join(name).is_dir()))
    }
}

impl Store {
    fn open(folder: &Path) -> Result<(PathBuf, Self)> {
        // A clone has no `git replace` references, so honouring them would give another verdict than CI's.
        let options = |options: gix::open::Options, _| {
            options.bail_if_untrusted(true).config_overrides(["core.useReplaceRefs=false"])
        };
        let shared =
            gix::ThreadSafeRepository::discover_with_environment_overrides_opts(folder, Default::default(), options)?;
        let repo = shared.to_thread_local();
        let root = dunce::canonicalize(repo.workdir().unwrap_or(repo.git_dir()))?;
        let store = Self {
            git_dir: dunce::canonicalize(repo.git_dir())?,
            common_dir: dunce::canonicalize(repo.common_dir())?,
            hash: repo.object_hash(),
            reftable: repo
                .config_snapshot()
                .string("extensions.refStorage")
                .is_some_and(|format| format.eq_ignore_ascii_case(b"reftable")),
            shallow: repo.shallow_commits()?.iter().flat_map(|commits| commits.iter().map(|id| from_gix(id))).collect(),
            handles: thread_local::ThreadLocal::new(),
            packs: Default::default(),
            shared,
        };
        store.handles.get_or(|| repo);
        Ok((root, store))
    }
}

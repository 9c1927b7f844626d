//! A repository on disk, opened with gix.

use std::path::{Path, PathBuf};

use super::convert::from_gix;
use super::packs::Packs;
use crate::error::Result;
use crate::id::Id;

pub(super) struct Store {
    shared: gix::ThreadSafeRepository,
    handles: thread_local::ThreadLocal<gix::Repository>,
    pub packs: std::sync::OnceLock<Packs>,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
    pub hash: gix::hash::Kind,
    /// gix cannot read references in this format.
    pub reftable: bool,
    pub shallow: Vec<Id>,
}

/// Who decides whether a repository of another user may be read.
#[derive(Clone, Copy)]
pub(super) enum Ownership {
    CheckedByGix,
    AcceptedByGit,
}

impl Store {
    /// Also returns the top of the working tree.
    pub fn open(folder: &Path, ownership: Ownership) -> Result<(PathBuf, Self)> {
        // A clone has no `git replace` references, so honouring them would give another verdict than CI's.
        let options = |options: gix::open::Options, _| {
            let options = options.config_overrides(["core.useReplaceRefs=false"]);
            match ownership {
                Ownership::CheckedByGix => options.bail_if_untrusted(true),
                Ownership::AcceptedByGit => options.with_enforced_trust(gix::sec::Trust::Full),
            }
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

    /// This thread's handle.
    pub fn gix(&self) -> &gix::Repository {
        self.handles.get_or(|| self.shared.to_thread_local())
    }
}

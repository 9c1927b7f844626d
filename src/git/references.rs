//! HEAD, revisions, and the merge or rebase that is under way.

use super::convert::from_gix;
use super::repo::Repo;
use crate::error::Result;
use crate::id::Id;

/// What is checked out, and the newest stash.
#[derive(Default, PartialEq)]
pub struct Checkout {
    /// `None` if HEAD is detached.
    pub branch: Option<String>,
    commit: Option<Id>,
    stash: Option<Id>,
}

impl Repo {
    pub fn checkout(&self) -> Result<Checkout> {
        let Ok(store) = self.store() else { return Ok(Checkout::default()) };
        let branch = match store.reftable {
            true => self.git().output(&["symbolic-ref", "--quiet", "HEAD"]).ok(),
            false => self.gix()?.head_name()?.map(|name| name.to_string()),
        };
        Ok(Checkout { branch, commit: self.head()?, stash: self.resolve("refs/stash")? })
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
    pub(super) fn merge_heads(&self) -> Result<Vec<Id>> {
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

    pub(super) fn has_state(&self, name: &str) -> bool {
        self.store.as_ref().is_ok_and(|store| store.git_dir.join(name).exists())
    }

    /// `git am` keeps its state in the same folder as a rebase by patches does.
    pub fn is_applying_patches(&self) -> bool {
        self.has_state("rebase-apply/applying")
    }

    /// True during `git am` too.
    pub fn is_rebasing(&self) -> bool {
        self.has_state("rebase-merge") || self.has_state("rebase-apply")
    }

    /// Whether the commit that is being made is a cherry-pick or a revert, and no part of a rebase.
    pub fn is_picking(&self) -> bool {
        self.has_state("MERGE_MSG") && !self.has_state("MERGE_HEAD") && !self.is_rebasing()
    }
}

//! Who wrote a commit, under the name that a mailmap gives them.

use super::repo::Repo;
use super::snapshot::Snapshot;
use crate::error::Result;
use crate::id::Id;

pub struct Authors<'r> {
    repo: &'r Repo,
    mailmap: gix_mailmap::Snapshot,
}

pub struct Authorship {
    pub name: String,
    /// When it was written, which a rebase does not change.
    pub time: i64,
}

impl<'r> Authors<'r> {
    /// Only the `.mailmap` among these files counts, so that every machine gives the same names.
    pub fn of(files: Snapshot<'r>) -> Result<Self> {
        let mailmap = files.read(".mailmap")?.unwrap_or_default();
        Ok(Self { repo: files.repo, mailmap: gix_mailmap::Snapshot::from_bytes(&mailmap) })
    }

    /// `None` if the commit's author line is malformed.
    pub fn author(&self, commit: Id) -> Result<Option<Authorship>> {
        let data = self.repo.stored(commit, "commit")?;
        let commit = gix::objs::CommitRef::from_bytes(&data, self.repo.hash_kind())?;
        let Ok(author) = commit.author() else { return Ok(None) };
        Ok(Some(Authorship { name: self.mailmap.resolve(author).name.to_string(), time: author.seconds() }))
    }
}

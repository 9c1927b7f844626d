//! Fetching commits, without ever making the clone's history shorter.

use std::io::Write;

use rustc_hash::FxHashSet;

use super::program::Git;
use crate::error::Result;
use crate::id::Id;
use crate::{files, text};

impl Git<'_> {
    /// The commit that the last fetch brought, after a walk such as `~2`.
    pub fn fetched(self, walk: &str) -> Option<Id> {
        let revision = format!("FETCH_HEAD{walk}^{{commit}}");
        Id::from_hex(&self.output(&["rev-parse", "--verify", "--quiet", &revision]).ok()?)
    }

    /// Fetches commits from `origin`. `credentials` is a setting that names a credential helper.
    pub fn fetch(self, revisions: &[String], depth: Option<u32>, credentials: Option<&str>) -> Result<()> {
        let depth = depth.map(|depth| format!("--depth={depth}"));
        let mut arguments = credentials.map_or_else(Vec::new, |setting| vec!["-c", setting]);
        arguments.extend(["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"]);
        arguments.extend(depth.as_deref());
        arguments.extend(["--", "origin"]);
        arguments.extend(revisions.iter().map(String::as_str));
        if depth.is_none() {
            return self.bytes(&arguments).map(drop);
        }
        // Git cuts history at the depth even where the clone has more, and no option of `fetch` prevents it.
        let with_parents = self.output(&["rev-list", "--all", "--min-parents=1"])?;
        let fetched = self.bytes(&arguments);
        self.remove_cuts(&with_parents.lines().collect())?;
        fetched.map(drop)
    }

    /// Takes these commits, whose parents are here, off git's list of those where history ends.
    fn remove_cuts(self, commits: &FxHashSet<&str>) -> Result<()> {
        let list = self.path_of("shallow")?;
        // Git takes the same lock to change the list.
        let mut draft =
            gix::lock::File::acquire_to_update_resource(&list, Default::default(), None, Default::default())?;
        let content = files::read(&list)?.unwrap_or_default();
        let content = text::decode(&content);
        let (removed, kept): (Vec<_>, Vec<_>) = content.lines().partition(|cut| commits.contains(cut));
        if removed.is_empty() {
            return Ok(());
        }
        // Even an empty list would mark the clone as shallow.
        if kept.is_empty() {
            return files::remove(&list);
        }
        writeln!(draft, "{}", kept.join("\n"))?;
        draft.commit().map_err(|failure| failure.error)?;
        Ok(())
    }
}

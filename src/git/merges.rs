//! What a merge driver needs of the `git` program: its registration, and the outcome of the merge that calls it.

use std::process::{Command, Stdio};

use super::program::Git;
use super::repo::Repo;
use crate::error::{Error, Result};
use crate::id::Id;

/// The name of our driver, in attributes and configuration.
pub const MERGE_DRIVER: &str = "pdd-hook";

pub struct Merged {
    pub tree: Id,
    pub conflicted: Vec<String>,
}

fn driver_setting() -> String {
    format!("merge.{MERGE_DRIVER}.driver")
}

impl Git<'_> {
    pub fn merge_driver(self) -> Option<String> {
        self.output(&["config", "--local", "--get", &driver_setting()]).ok()
    }

    /// `None` removes it.
    pub fn set_merge_driver(self, command: Option<&str>) -> Result<()> {
        match command {
            Some(command) => self.bytes(&["config", "--local", "--replace-all", &driver_setting(), command]),
            None => self.bytes(&["config", "--local", "--remove-section", &format!("merge.{MERGE_DRIVER}")]),
        }
        .map(drop)
    }
}

impl Repo {
    /// Merges two commits in memory, with our driver turned off. A driver cannot see the other merged files otherwise.
    pub fn merge_in_memory(&self, base: Id, ours: Id, theirs: Id) -> Result<Merged> {
        let output = Command::new("git")
            .args(["-c", &format!("{}=true", driver_setting())])
            .args(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"])
            .args([format!("--merge-base={base}"), ours.to_string(), theirs.to_string()])
            .current_dir(&self.root)
            .env("GIT_NO_LAZY_FETCH", "1")
            .stdin(Stdio::null())
            .output()?;
        // Its status is 1 for a conflict, so only the output tells whether it worked.
        let listing = String::from_utf8_lossy(&output.stdout);
        let mut fields = listing.split('\0').filter(|field| !field.is_empty());
        let Some(tree) = fields.next().and_then(Id::from_hex) else {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Error::new(said.lines().next().unwrap_or_default()).about("git merge-tree failed"));
        };
        Ok(Merged { tree, conflicted: fields.map(str::to_owned).collect() })
    }
}

//! Follows one unit's files on disk, without walking the whole working tree each time.

use super::comparison::Comparison;
use crate::error::Result;
use crate::git::Repo;
use crate::id::Id;
use crate::project::Unit;

pub struct UnitFiles {
    /// Every other file is taken to be as it is here.
    tree: Id,
    paths: Vec<String>,
}

impl UnitFiles {
    /// `comparison` is of the working tree.
    pub fn new(comparison: &Comparison<'_>, unit: &Unit) -> Self {
        let mut paths: Vec<String> =
            unit.files().chain(&unit.fingerprints).cloned().chain(unit.run_reports()).collect();
        paths.extend(unit.shares_code_with.iter().cloned());
        let layout = &comparison.head.layout;
        if let Some(unit) = layout.unit(&unit.prompt) {
            paths.extend(layout.graph.context_of(unit).into_iter().map(str::to_owned));
        }
        Self { tree: comparison.head.commit.tree, paths }
    }

    /// The working tree against HEAD, with these files as they are now.
    pub fn compare<'r>(&self, repo: &'r Repo) -> Result<Comparison<'r>> {
        Comparison::of_working_tree(repo, None, &|wanted| repo.working_tree_since(self.tree, &self.paths, wanted))
    }
}

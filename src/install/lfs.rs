//! Git LFS, which wants post-merge too, and installs its own there only if the place is empty.

use std::path::Path;

use super::script;

pub const SHARED_HOOK: &str = "post-merge";

pub fn is_called_by(file: &Path) -> bool {
    script::read(file).is_some_and(|script| script.contains("git lfs ") || script.contains("git-lfs "))
}

/// `git lfs install` writes these before it stops at our hook.
pub fn has_hooks_in(folder: &Path) -> bool {
    ["pre-push", "post-checkout", "post-commit"].iter().any(|hook| is_called_by(&folder.join(hook)))
}

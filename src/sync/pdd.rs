//! The `pdd` program.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// `PDD_HOOK_PDD`, else PATH, else beside this binary, where pip puts both.
pub fn locate(root: &Path) -> Result<PathBuf> {
    let help = "install it with `uv tool install pdd-cli` or `pip install pdd-cli` (it needs Python 3.12), or set PDD_HOOK_PDD to its path";
    if let Some(program) = std::env::var_os("PDD_HOOK_PDD").filter(|program| !program.is_empty()) {
        let missing =
            || Error::new(format!("PDD_HOOK_PDD names {}, which is no program", program.display())).help(help);
        return which::which(&program).map_err(|_| missing());
    }
    let beside = || which::which_in("pdd", std::env::current_exe().ok()?.parent(), root).ok();
    which::which_global("pdd").ok().or_else(beside).ok_or_else(|| Error::new("pdd was not found").help(help))
}

use super::Exit;
use crate::error::Result;
use crate::git::Repo;
use crate::install::Hooks;
use crate::terminal;

pub fn install(repo: &mut Repo) -> Result<Exit> {
    Hooks::of(repo)?.install()?.iter().for_each(terminal::say);
    Ok(Exit::Passed)
}

pub fn uninstall(repo: &mut Repo) -> Result<Exit> {
    let removed = Hooks::of(repo)?.uninstall()?;
    if removed.is_empty() {
        terminal::say("no hook of pdd-hook is installed here");
    }
    removed.iter().for_each(terminal::say);
    Ok(Exit::Passed)
}

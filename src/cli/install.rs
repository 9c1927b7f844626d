use super::{Exit, working_tree};
use crate::engine::{self, Detail, Question, Scope};
use crate::error::Result;
use crate::git::Repo;
use crate::install::{Agent, AgentSettings, Hooks, Wiring, merge_driver};
use crate::report::text::setup as words;
use crate::{report, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// Edit this coding agent's project file instead; several may be named
    #[arg(long = "agent", value_name = "AGENT", value_delimiter = ',', ignore_case = true)]
    agents: Vec<Agent>,
}

pub fn install(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    if arguments.agents.is_empty() {
        Hooks::of(repo)?.install()?.iter().for_each(terminal::say);
        terminal::say(words::driver_installed(merge_driver::register(repo)?));
        terminal::say("");
        terminal::say(words::CHECKING);
        standing(repo).unwrap_or_else(|error| words::standing_unknown(&error)).iter().for_each(terminal::say);
        return Ok(Exit::Passed);
    }
    repo.common_dir()?;
    for &agent in &arguments.agents {
        let is_new = AgentSettings::read(repo, agent)?.install()?;
        words::agent_installed(agent, is_new).iter().for_each(terminal::say);
    }
    if which::which("pdd-hook").is_err() {
        terminal::warn(words::NOT_ON_PATH);
    }
    Ok(Exit::Passed)
}

/// This also reads each unit's whole history into the cache, so that no commit waits for it.
fn standing(repo: &mut Repo) -> Result<Vec<String>> {
    let is_wired = |agent| AgentSettings::read(repo, agent).is_ok_and(|settings| settings.wiring() != Wiring::Absent);
    let has_agent = Agent::ALL.into_iter().any(is_wired);
    repo.may_download = false;
    let question = Question { scope: Scope::All, detail: Detail::Ledger, model: None };
    let found = engine::answer(&working_tree(repo)?, question)?;
    Ok(words::standing(&report::plan(&found), has_agent))
}

pub fn uninstall(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    for &agent in &arguments.agents {
        let was_there = AgentSettings::read(repo, agent)?.uninstall()?;
        terminal::say(words::agent_uninstalled(agent, was_there));
    }
    if !arguments.agents.is_empty() {
        return Ok(Exit::Passed);
    }
    let mut removed = Hooks::of(repo)?.uninstall()?;
    removed.extend(merge_driver::unregister(repo)?.then(|| words::DRIVER_REMOVED.to_owned()));
    if removed.is_empty() {
        terminal::say("no hook of pdd-hook is installed here");
    }
    removed.iter().for_each(terminal::say);
    Ok(Exit::Passed)
}

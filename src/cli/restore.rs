use super::{Exit, working_tree};
use crate::engine::{confirm, find_unit};
use crate::error::{Cause, Result};
use crate::git::Repo;
use crate::log::{self, Event};
use crate::{install, sync, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    unit: String,
}

pub fn run(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    let comparison = working_tree(repo)?;
    let unit = confirm(&comparison.head, find_unit(&comparison, &arguments.unit)?)?;
    install::hide_working_files(comparison.repo)?;
    match sync::restore(comparison.repo, &unit) {
        Ok(files) if files.is_empty() => terminal::say("the stopped sync had written nothing, and is dropped"),
        Ok(files) => files.iter().for_each(|file| terminal::say(format!("restored {file}"))),
        Err(error) if error.cause == Cause::Locked => return Err(error),
        Err(error) => {
            terminal::report(&error);
            return Ok(Exit::Findings);
        }
    }
    log::write(comparison.repo, "restore", [(unit.prompt.as_str(), Event::Restored)]);
    Ok(Exit::Passed)
}

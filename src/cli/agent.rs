use std::io::Read;

use super::Exit;
use crate::engine::Watch;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::install::{Agent, Event, Moment};
use crate::report::text::agent as words;
use crate::terminal;

#[derive(clap::Args)]
pub struct Arguments {
    agent: Agent,
    moment: Moment,
}

/// Always passes: agents take other exit codes for an order to block a tool or to carry on.
pub fn run(arguments: &Arguments) -> Exit {
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = std::panic::catch_unwind(|| reply(arguments));
    if let Err(error) = outcome.unwrap_or_else(|_| Err(Error::new("an internal error; `pdd-hook check` shows it"))) {
        terminal::say(format!("pdd-hook: could not check: {error}"));
    }
    Exit::Passed
}

fn reply(&Arguments { agent, moment }: &Arguments) -> Result<()> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let event = Event::parse(agent, moment, &input)?;
    let folder = event.folder().map_or_else(std::env::current_dir, Ok)?;
    let repo = Box::leak(Box::new(Repo::discover(&folder)?));
    // Without history, nothing tells the agent's drift from what was there.
    if repo.without_git().is_some() {
        return Ok(());
    }
    repo.may_download = false;
    let message = message(repo, &event, moment);
    repo.cache.save();
    message?.map_or(Ok(()), |message| terminal::print(&format!("{}\n", event.reply(&message))))
}

fn message(repo: &Repo, event: &Event, moment: Moment) -> Result<Option<String>> {
    let watch = Watch::open(repo, &event.session)?;
    Ok(match moment {
        Moment::Start => watch.start().map(|()| None)?,
        Moment::Edit if event.edited_file().is_some_and(|file| watch.can_pass_over(&file)) => None,
        Moment::Edit => {
            let units = watch.after_tool(&event.tool_input())?;
            (!units.is_empty()).then(|| words::after_tool(&units))
        }
        Moment::Stop => {
            let units = watch.before_stop(event.may_refuse_stop())?;
            (!units.is_empty()).then(|| words::before_stop(&units))
        }
    })
}

//! The commands: arguments in, exit status out.

mod accept;
mod action;
mod adopt;
mod agent;
mod check;
mod doctor;
mod explain;
mod hook;
mod install;
mod log;
mod merge_fingerprint;
mod restore;
mod sync;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::engine::{Comparison, Head, Report};
use crate::error::{Cause, Error, Result};
use crate::git::Repo;
use crate::project::settings::FailOn;
use crate::verdict::plan::{Gate, Plan};
use crate::{report, terminal};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Passed = 0,
    Findings = 1,
    CouldNotCheck = 2,
    Locked = 3,
}

/// Says which PDD units are out of step, and brings them back without losing hand-written work.
///
/// A UNIT is a basename, or the path of any of its files.
/// Exit codes: 0 passed, 1 findings or a stopped sync, 2 could not check, 3 another sync holds the lock.
#[derive(Parser)]
#[command(name = "pdd-hook", version)]
enum Command {
    /// Install the git hooks, and a merge driver for fingerprints; existing hooks keep running
    Install(install::Arguments),
    /// Remove the hooks and the merge driver, and put back the hooks that were there before
    Uninstall(install::Arguments),
    /// Set aside the findings that the project has now, so that only new ones are reported
    Adopt,
    /// Check the installation, the mappings and the locks
    Doctor,
    /// Say which units need which operation; by default, the working tree against HEAD
    Check(check::Arguments),
    /// Show how a unit's files were found, its sync point, its hand edits, and why it has its status
    Explain(explain::Arguments),
    /// Record that prompt and code agree as they are
    Accept(accept::Arguments),
    /// Run the plan through pdd, keeping every hand edit
    Sync(sync::Arguments),
    /// Undo what the last sync of a unit wrote
    Restore(restore::Arguments),
    /// Show past decisions and operations
    Log(log::Arguments),
    /// What git calls
    Hook(hook::Arguments),
    /// What git calls to merge a fingerprint
    MergeFingerprint(merge_fingerprint::Arguments),
    /// What a coding agent calls, with its event on standard input
    Agent(agent::Arguments),
    /// What action.yml calls
    Action,
    /// Print the JSON Schema of the plan
    Schema,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    start_tracing();
    let passed = |()| Exit::Passed;
    let outcome = match Command::parse() {
        Command::Install(arguments) => with_repo(|repo| install::install(repo, &arguments)),
        Command::Uninstall(arguments) => with_repo(|repo| install::uninstall(repo, &arguments)),
        Command::Adopt => with_repo(adopt::run),
        Command::Doctor => with_repo(doctor::run),
        Command::Check(arguments) => with_repo(|repo| check::run(repo, &arguments)),
        Command::Explain(arguments) => with_repo(|repo| explain::run(repo, &arguments)),
        Command::Accept(arguments) => with_repo(|repo| accept::run(repo, &arguments)),
        Command::Sync(arguments) => with_repo(|repo| sync::run(repo, &arguments)),
        Command::Restore(arguments) => with_repo(|repo| restore::run(repo, &arguments)),
        Command::Action => with_repo(action::run).inspect_err(action::annotate_failure),
        Command::Log(arguments) => with_repo(|repo| log::run(repo, &arguments)),
        Command::Hook(arguments) => Ok(hook::run(&arguments)),
        Command::MergeFingerprint(arguments) => with_repo(|repo| merge_fingerprint::run(repo, &arguments)),
        Command::Agent(arguments) => Ok(agent::run(&arguments)),
        Command::Schema => report::schema().and_then(|schema| terminal::print(&schema)).map(passed),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "pdd-hook", &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(passed)
        }
    };
    ExitCode::from(outcome.unwrap_or_else(|error| fail(&error)) as u8)
}

fn fail(error: &Error) -> Exit {
    terminal::report(error);
    if error.cause == Cause::Locked { Exit::Locked } else { Exit::CouldNotCheck }
}

fn with_repo(command: impl FnOnce(&mut Repo) -> Result<Exit>) -> Result<Exit> {
    // The process ends next, and freeing a large repository's tables first would only delay that.
    let repo = Box::leak(Box::new(Repo::discover(&std::env::current_dir()?)?));
    let outcome = command(repo);
    repo.cache.save();
    outcome
}

/// A gate that finds nothing, but lacked history that it needs, does not pass.
fn apply(gate: Gate, plan: &Plan, found: &Report) -> Result<Exit> {
    match found.shortfall().filter(|_| gate.level != FailOn::Never) {
        _ if plan.fails(gate) => Ok(Exit::Findings),
        Some(shortfall) => Err(report::warnings::shortfall(shortfall)),
        None => Ok(Exit::Passed),
    }
}

/// `PDD_HOOK_TRACE=debug` or `trace` shows on standard error what the engine does, and how long it takes.
fn start_tracing() {
    let Some(level) = crate::environment::variable("PDD_HOOK_TRACE") else { return };
    let level = level.parse().unwrap_or(tracing::Level::DEBUG);
    let subscriber = tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr);
    subscriber
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_span_events(tracing_subscriber::fmt::format::FmtSpan::CLOSE)
        .init();
}

/// The working tree against HEAD. Where git cannot be read, the plain folder.
fn working_tree(repo: &mut Repo) -> Result<Comparison<'_>> {
    repo.fall_back_if_unreadable();
    Comparison::new(repo, Head::WorkingTree)
}

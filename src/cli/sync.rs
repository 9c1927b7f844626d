use std::fmt::Write;
use std::num::NonZeroUsize;
use std::sync::Mutex;

use super::{Exit, working_tree};
use crate::cache::lock;
use crate::engine::{self, Assessment, Comparison, Detail, Question, Scope};
use crate::error::{Cause, Error, Result};
use crate::git::Repo;
use crate::project::Unit;
use crate::report::text::colour;
use crate::sync::{self, Budget, Progress, Resolution, Session, pdd};
use crate::text::{count, printable, shell_path};
use crate::verdict::order;
use crate::verdict::plan::Status;
use crate::{install, llm, log, report, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// Without any: every unit that has drifted or is unfinished, after asking
    #[arg(value_name = "UNIT")]
    units: Vec<String>,
    /// Take the units that include this file and are not in sync
    #[arg(long, value_name = "FILE", conflicts_with = "units")]
    including: Option<String>,
    /// Print the commands and run none
    #[arg(long)]
    dry_run: bool,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
    /// Start no operation whose estimate would take the total past this many US dollars
    #[arg(long, value_name = "USD", value_parser = dollars)]
    budget: Option<f64>,
    /// How many independent units to sync at once
    #[arg(long, short, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// After a sync that could not merge your edits: take the generated version, and go on
    #[arg(long, requires = "units")]
    take_generated: bool,
    /// After you have resolved the conflict markers that a sync left: take your version, and go on
    #[arg(long = "continue", conflicts_with_all = ["take_generated", "including"])]
    goes_on: bool,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.trim_start_matches('$')
        .parse()
        .ok()
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("expected an amount such as 2.50")
}

pub fn run(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    let comparison = working_tree(repo)?;
    let (repo, is_named) = (comparison.repo, !arguments.units.is_empty());
    let scope = if is_named {
        Scope::Named(&arguments.units)
    } else {
        arguments.including.as_deref().map_or(Scope::All, Scope::Including)
    };
    let found =
        engine::answer(&comparison, Question { scope, detail: Detail::Findings, model: Some(llm::Caller::Command) })?;
    found.warnings.iter().for_each(|warning| terminal::warn(&report::warnings::warning(warning)));
    let is_due = |one: &&Assessment| match one.verdict.status {
        _ if arguments.goes_on => is_named || sync::is_waiting(repo, &one.unit.prompt),
        // An error shows when the unit is judged again under its lock.
        Status::InSync if is_named && !sync::is_surely_in_sync(repo, one).unwrap_or(false) => true,
        Status::InSync => sync::is_unfinished(repo, &one.unit.prompt),
        status => status.needs_work() || !matches!(scope, Scope::All) || sync::is_unfinished(repo, &one.unit.prompt),
    };
    let units: Vec<&Assessment> = found.units.iter().filter(is_due).collect();
    if units.is_empty() {
        terminal::say("nothing to sync");
        return Ok(Exit::Passed);
    }
    let asks_first = !is_named && !arguments.goes_on;
    if arguments.dry_run || asks_first {
        terminal::print(&preview(&comparison, &units)?)?;
    }
    if arguments.dry_run {
        return Ok(Exit::Passed);
    }
    let pdd = match pdd::locate(&repo.root) {
        Err(_) if units.iter().all(|one| one.verdict.needs_a_person()) => Default::default(),
        found => found?,
    };
    if asks_first && !arguments.yes && !is_confirmed()? {
        terminal::say("nothing was run; pass --yes to run without being asked");
        return Ok(Exit::Findings);
    }

    install::hide_working_files(repo)?;
    let resolution = arguments
        .take_generated
        .then_some(Resolution::TakeGenerated)
        .or(arguments.goes_on.then_some(Resolution::Continue));
    let tell = |unit: &Unit, progress: Progress<'_>| {
        if let Progress::Judged(assessment) = progress {
            log::write_findings(repo, "sync", &[report::unit_plan(assessment)]);
        }
        report::progress::lines(&progress).iter().for_each(|line| terminal::say(format!("{}: {line}", unit.name())));
    };
    let session = Session { repo, pdd, budget: Budget::new(arguments.budget), resolution, tell: &tell };
    Ok(sync_all(&session, &units, arguments.jobs.get()))
}

fn sync_all(session: &Session<'_>, units: &[&Assessment], jobs: usize) -> Exit {
    let exits = Mutex::new(Vec::new());
    let dependencies = order::dependencies(units.iter().map(|one| (&one.unit.prompt, &one.unit.depends_on)));
    let files: Vec<&str> = units.iter().map(|one| one.unit.code.path.as_str()).collect();
    sync::run_all(&dependencies, &files, jobs, |at, failed| {
        let unit = &units[at].unit;
        let outcome = match failed {
            Some(failed) => Err(Error::new(format!("it depends on {}, which stopped", units[failed].unit.name()))),
            None => session.sync(unit).and_then(|ending| report::progress::ending(unit, &ending)),
        };
        match outcome {
            Ok(line) => {
                terminal::say(format!("{}: {line}", unit.name()));
                true
            }
            Err(error) => {
                lock(&exits).push(if error.cause == Cause::Locked { Exit::Locked } else { Exit::Findings });
                terminal::report(&error.about(&format!("{} stopped", unit.name())));
                // A unit that was left to a person has not changed, so those that use it can go on.
                units[at].verdict.needs_a_person()
            }
        }
    });
    let exits = lock(&exits);
    let synced = units.len() - exits.len();
    terminal::say(format!("{synced} of {} synced, for ${:.2}", count(units.len(), "unit"), session.budget.spent()));
    exits.iter().copied().max().unwrap_or(Exit::Passed)
}

fn preview(comparison: &Comparison<'_>, units: &[&Assessment]) -> Result<String> {
    let (mut view, mut total) = (String::new(), 0.0);
    for assessment in units {
        let (status, (mut lines, cost)) = (assessment.verdict.status, sync::preview(comparison, assessment)?);
        if lines.is_empty() {
            lines.push(format!("# nothing to run: {}", report::reasons::reason(assessment)));
        } else if !assessment.unit.root.is_empty() {
            lines.insert(0, format!("cd {}", shell_path(&assessment.unit.root)));
        }
        let style = colour(status.level());
        let _ = writeln!(view, "{style}{status}{style:#} {}", printable(&assessment.unit.prompt));
        view.extend(lines.iter().map(|line| format!("  {}\n", printable(line))));
        total += cost;
    }
    let _ = writeln!(
        view,
        "estimated cost: ${total:.2} for {}, more if a feature needs tests or a run needs repair",
        count(units.len(), "unit")
    );
    Ok(view)
}

fn is_confirmed() -> Result<bool> {
    terminal::say_rendered("Run this? [y/N] ");
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

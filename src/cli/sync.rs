use std::fmt::Write;
use std::num::NonZeroUsize;
use std::sync::Mutex;

use super::{Exit, working_scene};
use crate::cache::lock;
use crate::engine::{Assessment, Scene, Scope};
use crate::error::{Cause, Error, Result};
use crate::git::Repo;
use crate::report::text::colour;
use crate::sync::{self, Budget, Session, pdd};
use crate::text::{count, printable, shell_path};
use crate::verdict::order;
use crate::verdict::plan::{Status, UnitPlan};
use crate::{install, terminal};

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
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.trim_start_matches('$')
        .parse()
        .ok()
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("expected an amount such as 2.50")
}

pub fn run(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    let scene = working_scene(repo)?;
    let (repo, is_named) = (scene.repo, !arguments.units.is_empty());
    let mut report = scene.report(if is_named {
        Scope::Named(&arguments.units)
    } else {
        arguments.including.as_deref().map_or(Scope::All, Scope::Including)
    })?;
    report.plan.warnings.iter().for_each(|warning| terminal::warn(warning));
    for (entry, assessment) in report.plan.units.iter_mut().zip(&report.assessments) {
        sync::reconsider(&scene, &assessment.unit, entry)?;
    }
    let is_due = |entry: &UnitPlan| {
        entry.needs_work()
            || (is_named || arguments.including.is_some()) && entry.status != Status::InSync
            || sync::is_unfinished(repo, &entry.prompt)
    };
    let units: Vec<_> = report.plan.units.iter().zip(&report.assessments).filter(|(entry, _)| is_due(entry)).collect();
    if units.is_empty() {
        terminal::say("nothing to sync");
        return Ok(Exit::Passed);
    }
    if arguments.dry_run || !is_named {
        terminal::print(&preview(&scene, &units)?)?;
    }
    if arguments.dry_run {
        return Ok(Exit::Passed);
    }
    let pdd = if units.iter().all(|(entry, _)| entry.needs_a_person()) {
        pdd::locate(&repo.root).unwrap_or_default()
    } else {
        pdd::locate(&repo.root)?
    };
    if !is_named && !arguments.yes && !is_confirmed()? {
        terminal::say("nothing was run; pass --yes to run without being asked");
        return Ok(Exit::Findings);
    }

    install::hide_working_files(repo)?;
    let session =
        Session { repo, pdd, budget: Budget::new(arguments.budget), takes_generated: arguments.take_generated };
    let exits = Mutex::new(Vec::new());
    sync::run_all(&order::dependencies(units.iter().map(|(entry, _)| *entry)), arguments.jobs.get(), |at, failed| {
        let unit = &units[at].1.unit;
        let outcome = match failed {
            Some(failed) => Err(Error::new(format!("it depends on {}, which stopped", units[failed].1.unit.name()))),
            None => session.sync(unit),
        };
        let Err(error) = outcome else { return true };
        lock(&exits).push(if error.cause == Cause::Locked { Exit::Locked } else { Exit::Findings });
        terminal::report(&error.about(&format!("{} stopped", unit.name())));
        // A unit that was left to a person has not changed, so those that use it can go on.
        units[at].0.needs_a_person()
    });
    let exits = lock(&exits);
    terminal::say(format!(
        "{} of {} synced, for ${:.2}",
        units.len() - exits.len(),
        count(units.len(), "unit"),
        session.budget.spent()
    ));
    Ok(exits.iter().copied().max().unwrap_or(Exit::Passed))
}

fn preview(scene: &Scene<'_>, units: &[(&UnitPlan, &Assessment)]) -> Result<String> {
    let (mut view, mut total) = (String::new(), 0.0);
    for (entry, assessment) in units {
        let (style, (mut lines, cost)) = (colour(entry.status.level()), sync::preview(scene, entry, assessment)?);
        if lines.is_empty() {
            lines.push(format!("# nothing to run: {}", entry.reason));
        } else if !assessment.unit.root.is_empty() {
            lines.insert(0, format!("cd {}", shell_path(&assessment.unit.root)));
        }
        let _ = writeln!(view, "{style}{}{style:#} {}", entry.status, printable(&entry.prompt));
        view.extend(lines.iter().map(|line| format!("  {}\n", printable(line))));
        total += cost;
    }
    let _ = writeln!(
        view,
        "estimated cost: ${total:.2} for {}, more if an example or a test needs repair",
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

use std::path::PathBuf;

use super::{Exit, apply};
use crate::ci::github::Event;
use crate::ci::{Job, Service, comment, outputs};
use crate::engine::{self, Comparison, Detail, Question, Scope, Survey};
use crate::environment::{flag, variable};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::id::Id;
use crate::report::{self, Audience, markdown};
use crate::verdict::plan::{Gate, Level, Origin, Plan, UnitPlan};
use crate::{files, llm, log, terminal};

pub fn run(repo: &mut Repo) -> Result<Exit> {
    let fail_on = variable("INPUT_FAIL_ON")
        .map(|level| level.parse().map_err(|error| Error::new(error).about("fail-on")))
        .transpose()?;
    let event = Event::from_environment()?;
    let Some(job) = Job::prepare(repo, Service::GitHub, Scope::Touched)? else {
        write_files(&Plan { version: 1, base: None, units: Vec::new(), warnings: Vec::new() }, Audience::Change)?;
        return Ok(Exit::Passed);
    };
    let (scope, audience) =
        if job.is_audit { (Scope::All, Audience::Everything) } else { (Scope::Touched, Audience::Change) };
    let comparison = Comparison::new(repo, job.head)?;
    let found =
        engine::answer(&comparison, Question { scope, detail: Detail::Ledger, model: Some(llm::Caller::Command) })?;
    let mut plan = report::plan(&found);
    plan.warnings.splice(0..0, job.warning);
    if let Some(number) = event.pull_request_number().filter(|_| flag("INPUT_COMMENT")) {
        let has_findings = plan.units.iter().any(deserves_a_comment);
        let published = comment::publish(number, &markdown::render(&plan, audience, comment::BODY_BYTES), has_findings);
        plan.warnings.extend(published.err().map(|error| format!("no comment was posted: {error}")));
    }
    let gate = Gate {
        level: fail_on.unwrap_or(comparison.settings.fail_on.check),
        counts_inherited: audience == Audience::Everything,
    };
    terminal::print(&report::github::annotations(&plan, audience, gate))?;
    write_files(&plan, audience)?;
    log::write_findings(repo, "action", &plan.units);
    if flag("INPUT_HTML") {
        let commit = comparison.head.commit.id;
        write_html(repo, commit)?;
    }
    apply(gate, &plan, &found).map_err(|error| error.help(Service::GitHub.history_advice()))
}

/// The report is about every unit, so it needs more history than a change does, and its own plan.
fn write_html(repo: &mut Repo, commit: Id) -> Result<()> {
    let job = Job::audit(repo, Service::GitHub, commit)?;
    let comparison = Comparison::new(repo, job.head)?;
    let found = engine::answer(&comparison, Question { scope: Scope::All, detail: Detail::Findings, model: None })?;
    let mut plan = report::plan(&found);
    plan.warnings.splice(0..0, job.warning);
    let file = new_folder()?.join("report.html");
    fs_err::write(&file, report::html::render(&plan, &Survey::of(&comparison, &found)?))?;
    append_to("GITHUB_OUTPUT", &format!("html={}\n", file.display()))
}

fn new_folder() -> Result<PathBuf> {
    let temporary = variable("RUNNER_TEMP").map_or_else(std::env::temp_dir, Into::into);
    fs_err::create_dir_all(&temporary)?;
    Ok(tempfile::Builder::new().prefix("pdd-hook-").tempdir_in(temporary)?.keep())
}

fn deserves_a_comment(unit: &UnitPlan) -> bool {
    !unit.waivers.is_empty() || unit.status.level() >= Level::Drift && unit.origin == Origin::Introduced
}

fn append_to(variable_name: &str, text: &str) -> Result<()> {
    Ok(variable(variable_name).map_or(Ok(()), |file| files::append(file.as_ref(), text.as_bytes()))?)
}

/// The summary, the plan and SARIF files, and the step's outputs.
fn write_files(plan: &Plan, audience: Audience) -> Result<()> {
    append_to("GITHUB_STEP_SUMMARY", &markdown::render(plan, audience, markdown::SUMMARY_BYTES))?;
    let folder = new_folder()?;
    let (mut outputs, left_out) = outputs::of(plan);
    for (output, name, content) in
        [("plan", "plan.json", report::json(plan)?), ("sarif", "plan.sarif", report::sarif::render(plan, audience)?)]
    {
        fs_err::write(folder.join(name), content)?;
        outputs.push((output, folder.join(name).display().to_string()));
    }
    if left_out > 0 {
        terminal::warn(&format!("{left_out} units did not fit into the matrix; the next run takes them"));
    }
    // No value holds a line break: the only text from the repository is inside JSON.
    append_to("GITHUB_OUTPUT", &outputs.iter().map(|(name, value)| format!("{name}={value}\n")).collect::<String>())
}

pub fn annotate_failure(error: &Error) {
    let message = format!(
        "pdd-hook could not check: {error}{}",
        error.help.as_ref().map_or_else(String::new, |help| format!("; {help}"))
    );
    let _ = terminal::print(&report::github::command("error", &[], &message));
    let _ = append_to("GITHUB_STEP_SUMMARY", &format!("### {}\n", markdown::escape(&message)));
}

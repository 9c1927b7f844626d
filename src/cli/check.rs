use super::{Exit, working_scene};
use crate::engine::{Head, Scene, Scope};
use crate::error::Result;
use crate::git::Repo;
use crate::project::settings::FailOn;
use crate::report::{self, Audience};
use crate::verdict::plan::Gate;
use crate::{llm, log, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// Judge what is staged, as the pre-commit hook does
    #[arg(long, conflicts_with = "base")]
    staged: bool,
    /// Judge the commits since the merge base with REV
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// With --base: the last commit to judge [default: HEAD]
    #[arg(long, value_name = "REV", requires = "base")]
    head: Option<String>,
    /// List every unit, and fail on inherited findings too
    #[arg(long)]
    all: bool,
    /// Fail on findings of this level or worse [default: conflict]
    #[arg(long, value_name = "LEVEL", ignore_case = true)]
    fail_on: Option<FailOn>,
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
    /// Report these units, whether or not the change touches them
    #[arg(value_name = "UNIT")]
    units: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Sarif,
    Markdown,
}

pub fn run(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    let scene = match &arguments.base {
        Some(base) => Scene::new(repo, Head::branch(repo, base, arguments.head.as_deref().unwrap_or("HEAD"))?)?,
        None if arguments.staged => Scene::new(repo, Head::Staged)?,
        None => working_scene(repo)?,
    };
    let (scope, audience) = match (&arguments.units[..], arguments.all) {
        ([], false) => (Scope::Touched, Audience::Change),
        ([], true) => (Scope::All, Audience::Everything),
        (names, _) => (Scope::Named(names), Audience::Everything),
    };
    let mut report = scene.report(scope)?;
    llm::review(scene.repo, &mut report, llm::Caller::Command);
    let plan = report.plan;
    let gate =
        Gate { level: arguments.fail_on.unwrap_or(scene.settings.fail_on.check), counts_inherited: arguments.all };
    terminal::print(&match arguments.format {
        Format::Text => report::text::render(&plan, audience, |_| false),
        Format::Json => report::json(&plan)?,
        Format::Github => report::github::annotations(&plan, audience, gate),
        Format::Sarif => report::sarif::render(&plan, audience)?,
        Format::Markdown => report::markdown::render(&plan, audience, report::markdown::SUMMARY_BYTES),
    })?;
    plan.warnings.iter().for_each(|warning| terminal::warn(warning));
    if arguments.all && scene.head.layout.units.is_empty() {
        terminal::warn("no units found; a unit is a file such as prompts/name_python.prompt");
    }
    log::write_findings(scene.repo, "check", &plan.units);
    Ok(if plan.fails(gate) { Exit::Findings } else { Exit::Passed })
}

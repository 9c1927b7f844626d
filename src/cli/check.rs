use super::{Exit, apply, working_tree};
use crate::engine::{self, Comparison, Detail, Head, Question, Scope};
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
    /// Judge every unit, and fail on inherited findings too
    #[arg(long)]
    all: bool,
    /// With --all: show every finding and every unit, however many there are
    #[arg(long, short, requires = "all")]
    verbose: bool,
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
    let comparison = match &arguments.base {
        Some(base) => Comparison::new(repo, Head::branch(repo, base, arguments.head.as_deref().unwrap_or("HEAD"))?)?,
        None if arguments.staged => Comparison::new(repo, Head::Staged)?,
        None => working_tree(repo)?,
    };
    let (scope, audience) = match (&arguments.units[..], arguments.all) {
        ([], false) => (Scope::Touched, Audience::Change),
        ([], true) => (Scope::All, Audience::Everything),
        (names, _) => (Scope::Named(names), Audience::Everything),
    };
    let detail =
        if matches!(arguments.format, Format::Json | Format::Markdown) { Detail::Ledger } else { Detail::Findings };
    let found = engine::answer(&comparison, Question { scope, detail, model: Some(llm::Caller::Command) })?;
    let plan = report::plan(&found);
    let gate =
        Gate { level: arguments.fail_on.unwrap_or(comparison.settings.fail_on.check), counts_inherited: arguments.all };
    terminal::print(&match arguments.format {
        Format::Text if matches!(scope, Scope::All) && !arguments.verbose => report::text::overview(&plan),
        Format::Text => report::text::render(&plan, audience, |_| false),
        Format::Json => report::json(&plan)?,
        Format::Github => report::github::annotations(&plan, audience, gate),
        Format::Sarif => report::sarif::render(&plan, audience)?,
        Format::Markdown => report::markdown::render(&plan, audience, report::markdown::SUMMARY_BYTES),
    })?;
    plan.warnings.iter().for_each(|warning| terminal::warn(warning));
    if arguments.all && comparison.head.layout.units.is_empty() {
        terminal::warn("no units found; a unit is a file such as prompts/name_python.prompt");
    }
    log::write_findings(comparison.repo, "check", &plan.units);
    apply(gate, &plan, &found)
}

use super::{Exit, apply, working_tree};
use crate::ci::{Job, Service};
use crate::engine::{self, Comparison, Detail, Head, Question, Scope, Survey};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::project::settings::FailOn;
use crate::report::{self, Audience};
use crate::verdict::plan::{Gate, Plan};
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
    /// Take the base from GitLab's or GitHub's variables, and fetch what is missing. On GitLab, --format gitlab implies it
    #[arg(long, conflicts_with_all = ["staged", "base"])]
    ci: bool,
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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Github,
    Gitlab,
    Sarif,
    Markdown,
    Html,
}

impl Arguments {
    /// The CI service that is to say what is compared.
    fn service(&self) -> Result<Option<Service>> {
        let detected = Service::detect();
        if self.ci && detected.is_none() {
            return Err(Error::new("neither CI_PIPELINE_SOURCE nor GITHUB_EVENT_NAME is set")
                .help("outside GitLab CI and GitHub Actions, use `pdd-hook check --base REV`"));
        }
        let is_implied = self.format == Format::Gitlab && !self.staged && self.base.is_none();
        Ok(detected.filter(|service| self.ci || is_implied && *service == Service::GitLab))
    }

    fn scope(&self, is_all: bool) -> Scope<'_> {
        match &self.units[..] {
            [] if is_all => Scope::All,
            [] => Scope::Touched,
            names => Scope::Listed(names),
        }
    }

    fn detail(&self) -> Detail {
        match self.format {
            Format::Json => Detail::Ledger,
            Format::Markdown | Format::Gitlab => Detail::Review,
            _ => Detail::Findings,
        }
    }

    fn text(&self, plan: &Plan, scope: Scope<'_>, audience: Audience) -> String {
        if matches!(scope, Scope::All) && !self.verbose {
            return report::text::overview(plan);
        }
        report::text::render(plan, audience, |_| false)
    }
}

pub fn run(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    if arguments.format == Format::Html && !matches!(arguments.scope(arguments.all), Scope::All) {
        return Err(Error::new("the HTML report is about every unit")
            .help("run: pdd-hook check --all --format html > report.html"));
    }
    let service = arguments.service()?;
    let mut job = None;
    if let Some(service) = service {
        let Some(prepared) = Job::prepare(repo, service, arguments.scope(arguments.all))? else {
            return Ok(Exit::Passed);
        };
        job = Some(prepared);
    }
    let comparison = match (&job, &arguments.base) {
        (Some(job), _) => Comparison::new(repo, job.head)?,
        (_, Some(base)) => {
            Comparison::new(repo, Head::branch(repo, base, arguments.head.as_deref().unwrap_or("HEAD"))?)?
        }
        _ if arguments.staged => Comparison::new(repo, Head::Staged)?,
        _ => working_tree(repo)?,
    };
    let is_all = arguments.all || job.as_ref().is_some_and(|job| job.is_audit);
    let scope = arguments.scope(is_all);
    let audience = if matches!(scope, Scope::Touched) { Audience::Change } else { Audience::Everything };
    let question = Question { scope, detail: arguments.detail(), model: Some(llm::Caller::Command) };
    let found = engine::answer(&comparison, question)?;
    let mut plan = report::plan(&found);
    plan.warnings.splice(0..0, job.and_then(|job| job.warning));
    let gate = Gate { level: arguments.fail_on.unwrap_or(comparison.settings.fail_on.check), counts_inherited: is_all };
    terminal::print(&match arguments.format {
        Format::Text => arguments.text(&plan, scope, audience),
        Format::Json => report::json(&plan)?,
        Format::Github => report::github::annotations(&plan, audience, gate),
        Format::Gitlab => report::gitlab::render(&plan, audience, gate)?,
        Format::Sarif => report::sarif::render(&plan, audience)?,
        Format::Markdown => report::markdown::render(&plan, audience, report::markdown::SUMMARY_BYTES),
        Format::Html => report::html::render(&plan, &Survey::of(&comparison, &found)?),
    })?;
    // The report goes into a file, and the job's log should still say why it failed.
    if arguments.format == Format::Gitlab {
        terminal::say_rendered(&arguments.text(&plan, scope, audience));
    }
    plan.warnings.iter().for_each(|warning| terminal::warn(warning));
    if arguments.all && comparison.head.layout.units.is_empty() {
        terminal::warn("no units found; a unit is a file such as prompts/name_python.prompt");
    }
    log::write_findings(comparison.repo, "check", &plan.units);
    apply(gate, &plan, &found).map_err(|error| match service {
        Some(service) => error.help(service.history_advice()),
        None => error,
    })
}

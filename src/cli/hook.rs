use std::panic::AssertUnwindSafe;
use std::path::PathBuf;

use super::{Exit, apply, fail, with_repo};
use crate::engine::{self, Comparison, Detail, Head, Question, Report, Scope};
use crate::environment::{is_ci, variable};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::install::ManualRun;
use crate::project::settings::{self, FailOn, Settings};
use crate::report::{self, Audience};
use crate::sync::lock;
use crate::verdict::plan::{Gate, Part};
use crate::{files, llm, log, terminal, text};

#[derive(clap::Args)]
pub struct Arguments {
    name: Hook,
    /// What git passed to the hook
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Hook {
    PreCommit,
    PreMergeCommit,
    PostMerge,
    PostRewrite,
    PrepareCommitMsg,
    PreApplypatch,
    PreRebase,
}

impl Hook {
    fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

/// A hook that fails says so in one line, and stops the commit only where the team has turned the gate on.
pub fn run(arguments: &Arguments) -> Exit {
    if arguments.name == Hook::PreCommit
        && let Some(run) = ManualRun::detect()
    {
        return with_repo(|repo| check_as_asked(repo, &run)).unwrap_or_else(|error| fail(&error));
    }
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = std::panic::catch_unwind(AssertUnwindSafe(|| with_repo(|repo| check(repo, arguments))));
    outcome.unwrap_or_else(|_| Err(Error::new("an internal error; `pdd-hook check --staged` shows it"))).unwrap_or_else(
        |error| {
            let blocks = arguments.name == Hook::PreCommit && is_gated();
            let consequence = if blocks { "could not check, so the commit is stopped" } else { "could not check" };
            let help = error.help.as_ref().filter(|_| blocks).map_or_else(String::new, |help| format!("; {help}"));
            terminal::say(format!("pdd-hook: {consequence}: {error}{help}"));
            if blocks { Exit::CouldNotCheck } else { Exit::Passed }
        },
    )
}

/// By the newest settings that can be read.
fn is_gated() -> bool {
    let Some(repo) = std::env::current_dir().ok().and_then(|folder| Repo::discover(&folder).ok()) else { return false };
    let staged = || Settings::read(repo.snapshot(repo.staged().ok()?.tree)).ok();
    let committed = || Settings::read(repo.snapshot(repo.commit(repo.head().ok()??).ok()?.tree)).ok();
    let on_disk = || Settings::in_folder(&repo.root);
    staged().or_else(committed).or_else(on_disk).is_some_and(|settings| settings.fail_on.hook != FailOn::Never)
}

/// `None` if this call has nothing to judge. Hook managers pass their context in the environment.
fn head(repo: &Repo, Arguments { name, arguments }: &Arguments) -> Result<Option<Head>> {
    let first = |or_variable: &str| arguments.first().cloned().or_else(|| variable(or_variable)).unwrap_or_default();
    Ok(match name {
        Hook::PreCommit | Hook::PreMergeCommit => Some(Head::Staged),
        Hook::PrepareCommitMsg => (repo.is_picking() && !was_judged(repo)?).then_some(Head::Staged),
        Hook::PreApplypatch => repo.is_applying_patches().then_some(Head::Staged),
        Hook::PreRebase => {
            let branch = arguments.get(1).cloned().or_else(|| variable("PRE_COMMIT_PRE_REBASE_BRANCH"));
            let branch = branch.filter(|name| !name.is_empty()).unwrap_or_else(|| "HEAD".to_owned());
            fast_forward(repo, &first("PRE_COMMIT_PRE_REBASE_UPSTREAM"), &branch)?
        }
        Hook::PostMerge if first("PRE_COMMIT_IS_SQUASH_MERGE") == "1" => Some(Head::Staged),
        Hook::PostRewrite if first("PRE_COMMIT_REWRITE_COMMAND") == "amend" => None,
        Hook::PostMerge | Hook::PostRewrite => {
            let base = repo.resolve("ORIG_HEAD")?.ok_or_else(|| Error::new("git has not recorded ORIG_HEAD"))?;
            repo.head()?.map(|head| Head::Range { base: Some(base), head, is_branch: false })
        }
    })
}

/// What a rebase is about to bring, if it will rewrite nothing. No hook runs after such a rebase but post-checkout,
/// which every switch of branches would pay for.
fn fast_forward(repo: &Repo, upstream: &str, branch: &str) -> Result<Option<Head>> {
    let Some((head, base)) = repo.resolve(upstream)?.zip(repo.resolve(branch)?) else { return Ok(None) };
    let is_behind = base != head && repo.fork(base, head)?.merge_base == Some(base);
    Ok(is_behind.then_some(Head::Range { base: Some(base), head, is_branch: false }))
}

/// `git commit` runs pre-commit as well when it concludes a pick. This note keeps the findings from showing twice.
fn judged_note(repo: &Repo) -> Result<(PathBuf, String)> {
    let staged = repo.staged()?;
    Ok((repo.worktree_state().join("judged-pick"), format!("{} {:?}", staged.tree, staged.parents)))
}

fn was_judged(repo: &Repo) -> Result<bool> {
    let (file, staged) = judged_note(repo)?;
    let Some(judged) = files::read(&file)? else { return Ok(false) };
    fs_err::remove_file(file)?;
    Ok(judged == staged.as_bytes())
}

/// A manager's run in CI or by hand is `check --all` or `check --base`, with that command's gate.
fn check_as_asked(repo: &Repo, run: &ManualRun) -> Result<Exit> {
    let (head, scope) = match run {
        ManualRun::AllFiles => (Head::WorkingTree, Scope::All),
        ManualRun::Range { base, head } => (Head::branch(repo, base, head)?, Scope::Touched),
    };
    let comparison = Comparison::new(repo, head)?;
    let question = Question { scope, detail: Detail::Findings, model: Some(llm::Caller::Command) };
    let found = engine::answer(&comparison, question)?;
    let plan = report::plan(&found);
    let gate = Gate { level: comparison.settings.fail_on.check, counts_inherited: matches!(run, ManualRun::AllFiles) };
    terminal::print(&match run {
        ManualRun::AllFiles => report::text::overview(&plan),
        ManualRun::Range { .. } => report::text::render(&plan, Audience::Change, |_| false),
    })?;
    plan.warnings.iter().for_each(|warning| terminal::warn(warning));
    log::write_findings(repo, "check", &plan.units);
    apply(gate, &plan, &found)
}

fn check(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    repo.may_download = false;
    let Some(head) = head(repo, arguments)? else { return Ok(Exit::Passed) };
    let comparison = Comparison::new(repo, head)?;
    let question = Question { scope: Scope::Touched, detail: Detail::Findings, model: Some(llm::Caller::Hook) };
    let found = engine::answer(&comparison, question)?;
    let is_commit = arguments.name == Hook::PreCommit;
    if is_commit && repo.is_picking() {
        let (file, staged) = judged_note(repo)?;
        // Without the note, the findings merely show twice.
        let _ = files::write(&file, staged.as_bytes());
    }
    if is_commit && let Some(refusal) = staged_under_lock(repo, &found) {
        terminal::say(format!("pdd-hook: {refusal}; its files may be half-written, so commit when that has finished"));
        return Ok(Exit::Locked);
    }
    // Failing would leave the user in the middle of a merge or a rebase.
    let level = if is_commit && !repo.is_rebasing() { comparison.settings.fail_on.hook } else { FailOn::Never };
    let (plan, gate) = (&report::plan(&found), Gate { level, counts_inherited: false });
    terminal::print(&report::text::render(plan, Audience::Hook, |unit| gate.fails(unit)))?;
    plan.warnings.iter().for_each(|warning| terminal::warn(warning));
    log::write_findings(repo, &arguments.name.name(), &plan.units);
    let stopping = plan.units.iter().filter(|unit| gate.fails(unit)).count();
    if stopping == 0 {
        return apply(gate, plan, &found);
    }
    terminal::say(format!(
        "pdd-hook: the commit is stopped by {}, as fail_on.hook in {} asks",
        text::count(stopping, "unit"),
        settings::FILE
    ));
    Ok(Exit::Findings)
}

fn staged_under_lock(repo: &Repo, report: &Report) -> Option<Error> {
    let staged = report
        .units
        .iter()
        .filter(|assessment| assessment.facts.changed.iter().any(|part| *part != Part::Include) && !is_ci());
    staged
        .map(|assessment| &assessment.unit)
        .find_map(|unit| Some(lock::holders(&repo.root, unit).find(|holder| !holder.is_ancestor())?.refusal(unit)))
}

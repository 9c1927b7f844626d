//! How a unit's sync begins: where a stopped one left off, or afresh from the plan.

use super::agenda::{self, Holdings, Step};
use super::backups;
use super::journal::{Journal, State, version_on_disk};
use super::pdd::{Call, Slot};
use super::presumed;
use super::project_run::Runner;
use crate::engine::{Assessment, Comparison};
use crate::error::Result;
use crate::git::Repo;
use crate::project::{Unit, fingerprint, language};
use crate::source::Text;
use crate::verdict::plan::{Operation, Status};

/// Whether a journal is a stopped sync of the prompt and code as they are now.
/// If the user has edited them since, the ledger still knows every hand edit, so a fresh start is safe.
pub fn can_resume(repo: &Repo, unit: &Unit, journal: &Journal) -> bool {
    let is_as_left = |file: &String| {
        let now = version_on_disk(&repo.root, file);
        now == journal.known(file) || journal.writing.get(file) == Some(&now)
    };
    !journal.is_over() && is_as_left(&unit.prompt) && is_as_left(&unit.code.path)
}

fn holdings(comparison: &Comparison<'_>, unit: &Unit) -> Result<Holdings> {
    let (files, example) = (comparison.head.files, &unit.example.path);
    let is_generated = |id| {
        // pdd's other commands record whatever example they find, so only `example` shows that it is generated.
        let stamp = comparison.fingerprint(&comparison.head, &unit.fingerprints[0])?.filter(|stamp| {
            stamp.pdd_hook.as_ref().map_or(stamp.command == "example", |ours| ours.example_is_generated)
        });
        fingerprint::file_matches(comparison.repo, example, id, stamp.and_then(|stamp| stamp.example_hash).as_deref())
    };
    Ok(Holdings {
        is_runnable: language::is_runnable(&unit.language),
        has_example: files.file(example)?.is_some(),
        may_write_example: files.file(example)?.map_or(Ok(true), is_generated)?,
        has_tests: files.file(&unit.test.path)?.is_some() || !unit.other_tests.is_empty(),
    })
}

/// The steps that a stopped sync did not get to, if the user has built on what it wrote.
fn left_over<'j>(repo: &Repo, unit: &Unit, stopped: Option<&'j Journal>) -> &'j [Step] {
    let code = &unit.code.path;
    let is_built_on = |journal: &&Journal| {
        let now = version_on_disk(&repo.root, code);
        journal.has_written(code) && now.is_some() && journal.before.get(code) != Some(&now)
    };
    stopped.filter(is_built_on).map_or(&[], |journal| &journal.steps)
}

/// The plan's operations, and `generate` for a sentence that may be a request after all.
fn operations(repo: &Repo, assessment: &Assessment) -> Result<Vec<Operation>> {
    let mut operations = assessment.verdict.operations.clone();
    operations.extend(presumed::prompt_before(repo, assessment)?.map(|_| Operation::Generate));
    Ok(operations)
}

/// Whether the unit is in sync, and no sentence of its prompt is only presumed to describe the code.
pub fn is_surely_in_sync(repo: &Repo, assessment: &Assessment) -> Result<bool> {
    Ok(assessment.verdict.status == Status::InSync && presumed::prompt_before(repo, assessment)?.is_none())
}

pub fn new_journal(comparison: &Comparison<'_>, assessment: &Assessment, stopped: Option<&Journal>) -> Result<Journal> {
    let (repo, unit, holdings) = (comparison.repo, &assessment.unit, holdings(comparison, &assessment.unit)?);
    let last = backups::journals(repo, &unit.prompt).flatten().find(|last| last.state != State::Restored);
    let mut journal = backups::begin(repo, &unit.prompt);
    for file in [&unit.prompt, &unit.code.path, &unit.example.path, &unit.test.path] {
        journal.observe(&repo.root, file)?;
        let version = journal.known(file);
        let committed = comparison.base.files.read(file).ok().flatten();
        let is_committed = committed
            .is_some_and(|content| journal.load(&version).is_ok_and(|own| Text::new(own).same_as(&Text::new(content))));
        if is_committed || last.as_ref().is_some_and(|last| last.has_written(file) && last.known(file) == version) {
            journal.has_other_copy.insert(file.clone(), version);
        }
    }
    journal.began_at = comparison.base.commit.id.committed().map(|commit| commit.to_string());
    journal.steps = agenda::steps(&operations(repo, assessment)?, &holdings, left_over(repo, unit, stopped));
    journal.example_is_generated = holdings.has_example && holdings.may_write_example;
    Ok(journal)
}

/// The commands that a sync of the unit would run if nothing failed, and their estimated cost.
pub fn preview(comparison: &Comparison<'_>, assessment: &Assessment) -> Result<(Vec<String>, f64)> {
    let (repo, unit, verdict) = (comparison.repo, &assessment.unit, &assessment.verdict);
    let stopped = backups::journals(repo, &unit.prompt).next().transpose()?.filter(|last| !last.is_over());
    let steps = match &stopped {
        Some(stopped) if can_resume(repo, unit, stopped) => stopped.steps.clone(),
        _ if is_surely_in_sync(repo, assessment)? || verdict.needs_a_person() => Vec::new(),
        _ => agenda::steps(
            &operations(repo, assessment)?,
            &holdings(comparison, unit)?,
            left_over(repo, unit, stopped.as_ref()),
        ),
    };
    let (runner, tests) = (Runner::new(&repo.root, &comparison.settings, unit), unit.tests().collect::<Vec<_>>());
    let test = unit.tests().find(|test| repo.root.join(test).is_file());
    let has_code = assessment.versions[1].1.is_some();
    let (mut commands, mut cost) = (Vec::new(), 0.0);
    for step in steps {
        let Step::Pdd(operation) = step else {
            commands.push(runner.command_line(unit, step, &tests).unwrap_or_else(|why| format!("# not run: {why}")));
            continue;
        };
        let inputs = Vec::from_iter(has_code.then(|| (Slot::Earlier, Vec::new())));
        commands.push(Call { unit, operation, inputs, test: test.cloned() }.command_line());
        cost += agenda::estimate(operation);
    }
    Ok((commands, cost))
}

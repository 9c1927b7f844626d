//! How a unit's sync begins: where a stopped one left off, or afresh from the plan.

use super::agenda::{self, Holdings, Step};
use super::journal::{Journal, version_on_disk};
use super::pdd::{Call, Slot};
use super::project_run::Runner;
use super::{backups, keep, sequel};
use crate::decide::Docs;
use crate::engine::{Assessment, DocStore, Scene};
use crate::error::Result;
use crate::git::Repo;
use crate::path;
use crate::project::fingerprint;
use crate::project::{Unit, language};
use crate::verdict::plan::{Operation, Status, UnitPlan};

/// Whether a journal is a stopped sync of the prompt and code as they are now.
/// If the user has edited them since, history still knows every hand edit, so a fresh start is safe.
pub fn can_resume(repo: &Repo, unit: &Unit, journal: &Journal) -> bool {
    let is_as_left = |file: &String| {
        let now = version_on_disk(&repo.root, file);
        now == journal.known(file) || journal.writing.get(file) == Some(&now)
    };
    !journal.is_finished && is_as_left(&unit.prompt) && is_as_left(&unit.code.path)
}

fn holdings(scene: &Scene<'_>, unit: &Unit) -> Result<Holdings> {
    let (files, example) = (scene.head.files, &unit.example.path);
    let is_generated = |id| {
        // pdd's other commands record whatever example they find, so only `example` shows that it is generated.
        let stamp = scene.fingerprint(&scene.head, &unit.fingerprints[0])?.filter(|stamp| {
            stamp.pdd_hook.as_ref().map_or(stamp.command == "example", |ours| ours.example_is_generated)
        });
        fingerprint::file_matches(scene.repo, id, stamp.and_then(|stamp| stamp.example_hash).as_deref())
    };
    Ok(Holdings {
        is_runnable: language::is_runnable(&unit.language),
        has_example: files.file(example)?.is_some(),
        may_write_example: files.file(example)?.map_or(Ok(true), is_generated)?,
        has_tests: files.file(&unit.test.path)?.is_some() || !unit.other_tests.is_empty(),
        has_other_examples: files
            .files_starting_with(path::parent(example), "")?
            .iter()
            .any(|file| file != example && file.contains("example")),
    })
}

/// The prompt that the code was built from. pdd expands includes as they are now, so what changed in them is spelled out.
fn earlier_prompt(scene: &Scene<'_>, assessment: &Assessment, mut prompt: Vec<u8>) -> Result<Vec<u8>> {
    let (docs, head) = (DocStore::new(scene.repo), &assessment.facts.head);
    let Some(sync) = head.state.sync.and_then(|sync| sync.commit.committed()) else { return Ok(prompt) };
    let then = scene.repo.snapshot(scene.repo.commit(sync)?.tree);
    for file in &head.changed_includes {
        let (Ok(old), Ok(new)) = (docs.doc_or_empty(then.file(file)?), docs.doc_or_empty(scene.head.files.file(file)?))
        else {
            continue;
        };
        // No tag in the old text may be expanded or run.
        let patch = new.patch_since(&old).replace('<', "‹");
        prompt.extend(
            format!(
                "\n% The code was written before this change to the included file {}:\n{patch}",
                file.replace('<', "‹")
            )
            .bytes(),
        );
    }
    Ok(prompt)
}

/// The steps of a stopped sync that the user has built on.
fn left_over(last: Option<&Journal>) -> &[Step] {
    last.map_or(&[], |last| &last.steps)
}

pub fn new_journal(scene: &Scene<'_>, entry: &UnitPlan, assessment: &Assessment) -> Result<Journal> {
    let (repo, unit, holdings) = (scene.repo, &assessment.unit, holdings(scene, &assessment.unit)?);
    let (mut generated, mut built_from) = (
        assessment.generated_code.map(|id| repo.blob(id)).transpose()?,
        assessment.versions[0].0.map(|id| repo.blob(id)).transpose()?,
    );
    // What the last sync generated may never have been committed, but its journal has it.
    let stamp = scene.fingerprint(&scene.head, &unit.fingerprints[0])?;
    let stamped_by = |last: &Journal| {
        stamp.as_ref().is_some_and(|stamp| {
            stamp.records_generation() && stamp.code_hash == last.generated && last.generated.is_some()
        })
    };
    let is_newer_than_git =
        |last: &Journal| generated.is_none() || last.load(&last.generated).is_ok_and(|code| !repo.stores(&code));
    let last = sequel::last_word(scene, unit)?;
    let steps = agenda::steps(entry, &holdings, left_over(last.as_ref()));
    let last = last
        .filter(|last| last.generated.is_some())
        .or_else(|| backups::journals(repo, &unit.prompt).flatten().take(8).find(stamped_by).filter(is_newer_than_git));
    let code = scene.head.files.read_checked_out(&unit.code.path)?;
    if let Some(last) = last.filter(|_| code.is_some()) {
        (generated, built_from) = (Some(last.load(&last.generated)?), Some(last.load(&last.built_from)?));
    }
    // Generated code is ahead too if its request was taken out of the prompt. Then the sync point shows by how much.
    if entry.status == Status::CodeAhead
        && generated.as_ref().zip(code).is_some_and(|(generated, code)| keep::is_same(generated, &code))
    {
        generated = assessment.versions[1].0.map(|id| repo.blob(id)).transpose()?;
    }

    let mut journal = backups::begin(repo, &unit.prompt);
    for file in [&unit.prompt, &unit.code.path, &unit.example.path, &unit.test.path] {
        journal.observe(&repo.root, file)?;
    }
    journal.steps = steps;
    journal.committed = sequel::committed_versions(scene, unit)?;
    journal.generated = generated.map(|content| journal.store(&content)).transpose()?;
    journal.prompt_before_edits = built_from.as_ref().map(|content| journal.store(content)).transpose()?;
    journal.built_from = match built_from {
        Some(prompt) if journal.steps.contains(&Step::Pdd(Operation::Generate)) => {
            Some(journal.store(&earlier_prompt(scene, assessment, prompt)?)?)
        }
        Some(_) => journal.known(&unit.prompt),
        None => None,
    };
    journal.has_open_edits = matches!(entry.status, Status::CodeAhead | Status::Diverged);
    journal.is_context_only = entry.status == Status::ContextChanged;
    journal.example_is_generated = holdings.has_example && holdings.may_write_example;
    let pristine = [
        (&unit.code.path, journal.generated.clone()),
        (&unit.example.path, journal.known(&unit.example.path).filter(|_| journal.example_is_generated)),
    ];
    journal.pristine = pristine.into_iter().filter_map(|(file, version)| Some((file.clone(), version?))).collect();
    Ok(journal)
}

/// The commands that a sync of the unit would run if nothing failed, and their estimated cost.
pub fn preview(scene: &Scene<'_>, entry: &UnitPlan, assessment: &Assessment) -> Result<(Vec<String>, f64)> {
    let unit = &assessment.unit;
    let steps = match backups::journals(scene.repo, &unit.prompt).next().transpose()? {
        Some(stopped) if can_resume(scene.repo, unit, &stopped) => stopped.steps,
        _ if entry.status == Status::InSync || entry.needs_a_person() => Vec::new(),
        _ => agenda::steps(entry, &holdings(scene, unit)?, left_over(sequel::last_word(scene, unit)?.as_ref())),
    };
    let (runner, tests) = (Runner::new(&scene.settings, unit), unit.tests().collect::<Vec<_>>());
    let test = unit.tests().find(|test| scene.repo.root.join(test).is_file());
    let has_code = assessment.versions[1].1.is_some();
    let describe = |step: &Step| match *step {
        Step::Pdd(operation) => (
            Call {
                unit,
                operation,
                inputs: Vec::from_iter(has_code.then(|| (Slot::Earlier, Vec::new()))),
                test: test.cloned(),
                has_hand_edits: false,
            }
            .command_line(),
            agenda::estimate(operation),
        ),
        step => (runner.command_line(unit, step, &tests).unwrap_or_else(|why| format!("# not run: {why}")), 0.0),
    };
    let (commands, costs): (Vec<_>, Vec<_>) = steps.iter().map(describe).unzip();
    Ok((commands, costs.iter().fold(0.0, |total, cost| total + cost)))
}

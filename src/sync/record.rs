//! pdd's records of a unit. pdd stamps the copies that it works on, so its own writes are undone and ours replace them.

use super::agenda::Step;
use super::journal::Journal;
use super::pdd;
use super::process::Finished;
use super::project_run::counted;
use crate::engine::{Head, Scene};
use crate::error::Result;
use crate::git::Repo;
use crate::path;
use crate::project::Unit;
use crate::project::fingerprint::{self, Annotation, Fingerprint, RunReport};
use crate::verdict::plan::Operation;

/// Backs up every fingerprint and run report that pdd may write or delete: it names them in more than one way.
pub fn guard(repo: &Repo, unit: &Unit, journal: &mut Journal) -> Result<()> {
    let folders: Vec<_> = path::segments(path::parent(unit.local(&unit.declared_prompt))).collect();
    let leaves = [path::name(&unit.basename).to_owned(), format!("{}{}", pdd::NEW_PREFIX, path::name(&unit.basename))];
    let names = (0..=folders.len()).flat_map(|start| {
        leaves.each_ref().map(|leaf| [&folders[start..], &[leaf, &unit.language]].concat().join("_"))
    });
    let usual = names.flat_map(|name| {
        [".json", "_run.json"].map(|ending| path::join(&unit.root, &format!(".pdd/meta/{name}{ending}")))
    });
    for file in usual.chain(unit.fingerprints.iter().cloned()).chain(unit.run_reports()) {
        journal.records.insert(file.clone(), journal.back_up(&repo.root, &file)?);
    }
    journal.save()
}

/// Takes back what pdd did to the guarded records. One that `sync` or `accept` wrote meanwhile stays.
pub fn unguard(repo: &Repo, journal: &mut Journal) -> Result<()> {
    for (file, version) in std::mem::take(&mut journal.records) {
        let now = journal.back_up(&repo.root, &file)?;
        let is_ours = serde_json::from_slice(&journal.load(&now)?).is_ok_and(|record: serde_json::Value| {
            record.get("pdd_hook").is_some() || record.get("timestamp").is_some() && file.ends_with("_run.json")
        });
        if now != version && !is_ours {
            journal.put(&repo.root, &file, &version)?;
        }
    }
    Ok(())
}

/// Finishes what a dead sync left half-done.
pub fn recover(repo: &Repo, unit: &Unit, journal: &mut Journal) -> Result<()> {
    if journal.is_finished {
        return Ok(());
    }
    pdd::remove_scratch(&repo.root, unit);
    unguard(repo, journal)?;
    journal.commit(&repo.root)
}

/// Writes the fingerprint, once the prompt records all that it will and nobody has edited either file since.
pub fn stamp(repo: &Repo, unit: &Unit, journal: &mut Journal) -> Result<()> {
    let is_due = |operation| journal.steps.contains(&Step::Pdd(operation));
    if unit.strict || is_due(Operation::Generate) || is_due(Operation::Update) {
        return Ok(());
    }
    // The last step as pdd would have recorded it, so that `check` and pdd see what is still missing.
    let command = match () {
        () if is_due(Operation::Example) => "generate",
        () if is_due(Operation::Test) => "verify",
        () if journal.known(&unit.test.path).is_some() => "test",
        () => "update",
    };
    let scene = Scene::new(repo, Head::WorkingTree)?;
    let annotation = Annotation {
        accepted: journal.took_generated.then(|| "took the generated code over the hand edits".to_owned()),
        context: scene
            .head
            .layout
            .unit(&unit.prompt)
            .map(|unit| scene.head.context_hash(unit))
            .transpose()?
            .unwrap_or_default(),
        holds_hand_edits: journal.has_hand_edits(unit)?,
        example_is_generated: journal.example_is_generated,
    };
    let fingerprint = Fingerprint::take(scene.head.files, unit, command, annotation)?;
    if fingerprint.code_hash == journal.known(&unit.code.path)
        && journal.back_up(&repo.root, &unit.prompt)? == journal.known(&unit.prompt)
    {
        write(repo, journal, &unit.fingerprints[0], Some(&fingerprint::to_json(&fingerprint)?))?;
    }
    Ok(())
}

fn write(repo: &Repo, journal: &mut Journal, file: &str, content: Option<&[u8]>) -> Result<()> {
    journal.observe(&repo.root, file)?;
    journal.stage(file, content)?;
    journal.commit(&repo.root)
}

/// Records a real run. `None` removes a report that no longer describes the files.
pub fn report(repo: &Repo, unit: &Unit, journal: &mut Journal, run: Option<(Step, &Finished)>) -> Result<()> {
    let Some(file) = unit.run_reports().next().filter(|_| !unit.strict) else { return Ok(()) };
    let Some((step, run)) = run else { return write(repo, journal, &file, None) };
    let count = |words: &[&str]| counted(&run.output, words).filter(|_| step == Step::RunTests).unwrap_or(0);
    let failed = (count(&["failed", "failing"]) + count(&["error", "errors"])).max(u32::from(step == Step::RunTests));
    let test_files = fingerprint::test_hashes(Scene::new(repo, Head::WorkingTree)?.head.files, unit)?;
    let coverage = run
        .output
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix("TOTAL")?.split_whitespace().last()?.strip_suffix('%')?.parse().ok());
    let report = RunReport {
        timestamp: fingerprint::now(),
        exit_code: run.exit_code.unwrap_or(124),
        tests_passed: count(&["passed", "passing"]),
        tests_failed: if run.succeeded() { 0 } else { failed },
        coverage: coverage.unwrap_or(0.0),
        test_hash: test_files.get(path::name(&unit.test.path)).cloned().flatten(),
        test_files: Some(test_files),
    };
    write(repo, journal, &file, Some(&fingerprint::to_json(&report)?))
}

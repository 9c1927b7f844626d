//! pdd's records of a unit. pdd stamps the copies that it works on, so its own writes are undone and ours replace them.

use super::agenda::Step;
use super::journal::Journal;
use super::pdd;
use super::process::Finished;
use super::project_run::counted;
use crate::engine::{Comparison, UnitFiles, Versions};
use crate::error::Result;
use crate::git::Repo;
use crate::path;
use crate::project::Unit;
use crate::project::fingerprint::{self, Annotation, Fingerprint, RunReport};
use crate::project::sync_record::{SymbolRecord, SyncRecord};
use crate::source::Text;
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

/// Takes back what pdd did to the guarded records. One that `sync` or `accept` wrote meanwhile stays, as does one
/// that git has checked out.
pub fn unguard(repo: &Repo, journal: &mut Journal) -> Result<()> {
    for (file, version) in std::mem::take(&mut journal.records) {
        let now = journal.back_up(&repo.root, &file)?;
        let is_ours = serde_json::from_slice(&journal.load(&now)?).is_ok_and(|record: serde_json::Value| {
            record.get("pdd_hook").is_some() || record.get("timestamp").is_some() && file.ends_with("_run.json")
        });
        if now != version && !is_ours && !is_committed(repo, &file, &journal.load(&now)?) {
            journal.put(&repo.root, &file, &version)?;
        }
    }
    Ok(())
}

fn is_committed(repo: &Repo, file: &str, content: &[u8]) -> bool {
    let in_head = || repo.snapshot(repo.commit(repo.head().ok()??).ok()?.tree).read(file).ok()?;
    in_head().is_some_and(|committed| Text::new(committed).same_as(&Text::new(content.to_vec())))
}

/// Finishes what a dead sync left half-done.
pub fn recover(repo: &Repo, unit: &Unit, journal: &mut Journal) -> Result<()> {
    if journal.is_over() {
        return Ok(());
    }
    pdd::remove_scratch(&repo.root, unit);
    unguard(repo, journal)?;
    journal.commit(&repo.root)
}

/// Writes the fingerprint, once no generation is due and unless the user has just edited either file.
pub fn stamp(repo: &Repo, unit: &Unit, files: &UnitFiles, journal: &mut Journal) -> Result<()> {
    let awaits_update = journal.is_due(Operation::Update);
    let has_nothing_to_record =
        awaits_update && !journal.has_written(&unit.code.path) && !journal.has_written(&unit.prompt);
    if unit.strict || journal.is_due(Operation::Generate) || has_nothing_to_record {
        return Ok(());
    }
    // The last step as pdd would have recorded it, so that `check` and pdd see what is still missing.
    let has_test = journal.known(&unit.test.path).is_some();
    let command = match () {
        () if journal.is_due(Operation::Example) => "generate",
        () if journal.is_due(Operation::Test) && !has_test => "verify",
        () if has_test => "test",
        () => "update",
    };
    let comparison = files.compare(repo)?;
    let head = &comparison.head;
    let record = SyncRecord { awaits_update, ..sync_record(&comparison, unit, journal)? };
    let annotation = Annotation {
        is_merged: false,
        accepted: None,
        context: head.layout.unit(&unit.prompt).map(|unit| head.context_hash(unit)).transpose()?.unwrap_or_default(),
        holds_hand_edits: !record.kept.is_empty(),
        example_is_generated: journal.example_is_generated,
        sync: Some(record),
    };
    let fingerprint = Fingerprint::take(head.files, unit, command, annotation)?;
    if fingerprint.code_hash == journal.known(&unit.code.path)
        && journal.back_up(&repo.root, &unit.prompt)? == journal.known(&unit.prompt)
    {
        write(repo, journal, &unit.fingerprints[0], Some(&fingerprint::to_json(&fingerprint)?))?;
    }
    Ok(())
}

/// How prompt and code differ from the last commit, and what of that is not the sync's work.
fn sync_record(comparison: &Comparison<'_>, unit: &Unit, journal: &Journal) -> Result<SyncRecord> {
    let (versions, kept) = (Versions::new(comparison.repo), journal.kept.clone().unwrap_or_default());
    let ids = |file: &str| {
        Ok::<_, crate::error::Error>((comparison.base.files.file(file)?, comparison.head.files.file(file)?))
    };
    let (prompts, codes) = (ids(&unit.prompt)?, ids(&unit.code.path)?);
    let code = versions.code(codes.1, &unit.code.path)?;
    let mut record = SyncRecord { retired: kept.retired, ..SyncRecord::default() };
    // An earlier sync that is not committed either may have retired edits too.
    let committed = comparison.base.files.file(&unit.fingerprints[0])?;
    let is_uncommitted = comparison.record_in(comparison.head.files, &unit.fingerprints[0])? != committed;
    if let Some(earlier) = comparison.fingerprint(&comparison.head, &unit.fingerprints[0])?.filter(|_| is_uncommitted) {
        record
            .retired
            .extend(earlier.pdd_hook.and_then(|ours| ours.sync).into_iter().flat_map(|earlier| earlier.retired));
    }
    let difference = versions.difference(codes.0, codes.1, &unit.code.path)?;
    record.retired.retain(|symbol| difference.changes.iter().any(|change| change.old_symbol == *symbol));
    record.retired.sort();
    record.retired.dedup();
    for change in &difference.changes {
        let own = kept.symbols.get(&change.symbol).cloned().unwrap_or_default();
        record.symbols.insert(
            change.symbol.clone(),
            SymbolRecord { form: SyncRecord::short(code.form_of(&change.symbol)), ..own },
        );
    }
    record.sentences =
        versions.asks(prompts.0, prompts.1)?.iter().map(|ask| SyncRecord::sentence(ask.edit.sentences)).collect();
    record.kept =
        kept.symbols.into_iter().filter(|(_, own)| !own.hand_edits.is_empty()).map(|(symbol, _)| symbol).collect();
    Ok(record)
}

fn write(repo: &Repo, journal: &mut Journal, file: &str, content: Option<&[u8]>) -> Result<()> {
    journal.observe(&repo.root, file)?;
    journal.stage(file, content)?;
    journal.commit(&repo.root)
}

/// Records a real run. `None` removes a report that no longer describes the files.
pub fn report(
    repo: &Repo,
    unit: &Unit,
    files: &UnitFiles,
    journal: &mut Journal,
    run: Option<(Step, &Finished)>,
) -> Result<()> {
    let Some(file) = unit.run_reports().next().filter(|_| !unit.strict) else { return Ok(()) };
    let Some((step, run)) = run else { return write(repo, journal, &file, None) };
    let count = |words: &[&str]| counted(&run.output, words).filter(|_| step == Step::RunTests).unwrap_or(0);
    let failed = (count(&["failed", "failing"]) + count(&["error", "errors"])).max(u32::from(step == Step::RunTests));
    let test_files = fingerprint::test_hashes(files.compare(repo)?.head.files, unit)?;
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

//! What pdd's own records say about a sync that stopped, or whose last run failed.

use super::comparison::{Comparison, View};
use crate::error::Result;
use crate::path;
use crate::project::fingerprint::{self, RunReport};
use crate::project::{Unit, language};
use crate::verdict::Unfinished;
use crate::verdict::plan::Operation;

pub fn find(comparison: &Comparison<'_>, view: &View<'_>, unit: &Unit) -> Result<Option<Unfinished>> {
    let repo = comparison.repo;
    let Some(code) = view.files.file(&unit.code.path)?.filter(|_| !unit.strict) else { return Ok(None) };
    for (file, report) in unit.fingerprints.iter().zip(unit.run_reports()) {
        let stamp = comparison.fingerprint(view, file)?;
        if let Some(stamp) = &stamp
            && !fingerprint::file_matches(repo, &unit.code.path, code, stamp.code_hash.as_deref())?
        {
            continue;
        }
        if let Some(report) =
            comparison.record_in(view.files, &report)?.and_then(|id| fingerprint::parse::<RunReport>(repo, id))
            && let Some(failure) = failure(&report)
            && is_current(view, unit, &report, stamp.is_some())?
        {
            return Ok(Some(failure));
        }
        let Some(stamp) = stamp.filter(|_| language::is_runnable(&unit.language)) else { continue };
        let expected: &[(Operation, &String)] = match stamp.command.as_str() {
            "generate" => &[(Operation::Example, &unit.example.path), (Operation::Test, &unit.test.path)],
            "example" | "crash" | "verify" => &[(Operation::Test, &unit.test.path)],
            _ => &[],
        };
        let mut missing = Vec::new();
        for (operation, file) in expected {
            missing.extend(view.files.file(file)?.is_none().then_some(*operation));
        }
        if !missing.is_empty() {
            return Ok(Some(Unfinished::Stopped { after: stamp.command, missing }));
        }
    }
    Ok(None)
}

fn failure(report: &RunReport) -> Option<Unfinished> {
    match (report.tests_failed, report.tests_passed, report.exit_code) {
        (0, 1.., _) | (0, 0, 0) => None,
        (0, 0, exit_code) => Some(Unfinished::Crashed { exit_code }),
        (failed, ..) => Some(Unfinished::TestsFailed(failed)),
    }
}

/// A report is current if it ran the tests as they are now.
fn is_current(view: &View<'_>, unit: &Unit, report: &RunReport, code_is_stamped: bool) -> Result<bool> {
    let test = &unit.test.path;
    let others = report.test_files.iter().flatten().map(|(name, hash)| (path::join(path::parent(test), name), hash));
    let hashes: Vec<_> = others.chain([(test.clone(), &report.test_hash)]).filter(|(_, hash)| hash.is_some()).collect();
    for (file, hash) in &hashes {
        let Some(id) = view.files.file(file)? else { return Ok(false) };
        if !fingerprint::file_matches(view.files.repo, file, id, hash.as_deref())? {
            return Ok(false);
        }
    }
    Ok(code_is_stamped || !hashes.is_empty())
}

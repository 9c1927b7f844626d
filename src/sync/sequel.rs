//! Edits made after a sync whose result is not committed. Git never saw that result, but the journal has it.

use super::backups;
use super::journal::{Journal, version_on_disk};
use crate::decide::delta::Delta;
use crate::decide::judge::{self, Answer};
use crate::engine::Scene;
use crate::error::Result;
use crate::project::Unit;
use crate::verdict::plan::{Method, Operation, Status, UnitPlan};

/// The ids of the prompt and the code in HEAD.
pub fn committed_versions(scene: &Scene<'_>, unit: &Unit) -> Result<[Option<String>; 2]> {
    let id = |file: &str| scene.base.files.file(file).map(|id| id.map(|id| id.to_string()));
    Ok([id(&unit.prompt)?, id(&unit.code.path)?])
}

/// The unit's last journal, unless its result has since been committed, thrown away or stamped over.
pub fn last_word(scene: &Scene<'_>, unit: &Unit) -> Result<Option<Journal>> {
    let Some(Ok(last)) = backups::journals(scene.repo, &unit.prompt).next() else { return Ok(None) };
    let (code, fingerprint) = (&unit.code.path, &unit.fingerprints[0]);
    let now = version_on_disk(&scene.repo.root, code);
    let is_thrown_away = now.is_none() || now != last.known(code) && last.before.get(code) == Some(&now);
    let stands = !last.is_restored
        && !is_thrown_away
        && last.known(code).is_some()
        && version_on_disk(&scene.repo.root, fingerprint) == last.known(fingerprint);
    Ok((stands && last.committed == committed_versions(scene, unit)?).then_some(last))
}

/// Corrects a plan whose diffs mix the last sync's own writes with the user's later edits.
pub fn reconsider(scene: &Scene<'_>, unit: &Unit, entry: &mut UnitPlan) -> Result<()> {
    let is_in_doubt =
        matches!(entry.status, Status::InSync | Status::CoEdited | Status::PromptAhead | Status::Diverged)
            && entry.analysis_method == Method::Heuristic;
    let Some(last) = last_word(scene, unit)?.filter(|_| is_in_doubt) else { return Ok(()) };
    let since_sync = |file: &str| -> Result<Delta> {
        Ok(Delta::of_texts(last.load(&last.known(file))?, scene.head.files.read_checked_out(file)?.unwrap_or_default()))
    };
    let (prompt, code) = (since_sync(&unit.prompt)?, since_sync(&unit.code.path)?);
    (entry.status, entry.next_operation) = match (prompt.is_empty(), code.is_empty()) {
        (true, true) => return Ok(()),
        (true, false) => (Status::CodeAhead, Operation::Update),
        (false, true) => (Status::PromptAhead, Operation::Generate),
        _ if judge::judge(&prompt, &code).answer == Answer::Agree => (Status::CoEdited, Operation::Verify),
        _ => (Status::Diverged, Operation::Generate),
    };
    entry.reason = "it was edited after a sync that is not committed".to_owned();
    Ok(())
}

//! The sentences that the judge only presumes to describe the code. Each may be a request, so `sync UNIT` generates for it.

use crate::engine::{Assessment, Versions};
use crate::error::Result;
use crate::git::Repo;
use crate::id::Id;
use crate::judge::{self, Ask};
use crate::ledger::{Basis, Fate, HandEdit};
use crate::verdict::plan::Status;

/// The version of the prompt before such sentences, if it has any.
pub fn prompt_before(repo: &Repo, assessment: &Assessment) -> Result<Option<Id>> {
    let (versions, [prompt, code]) = (Versions::new(repo), assessment.versions);
    let (unit, ledger) = (&assessment.unit, &assessment.facts.head.ledger);
    let present_code = versions.code(code.1, &unit.code.path)?;
    if versions.asks(prompt.0, prompt.1)?.iter().any(|ask| ask.redeclares(&present_code)) {
        return Ok(prompt.0);
    }
    let is_co_edit = assessment.verdict.status == Status::CoEdited;
    let agreed_at = ledger.sync.filter(|sync| sync.basis == Basis::Agreed).and_then(|sync| sync.commit.committed());
    let before = match agreed_at {
        _ if is_co_edit => prompt.0,
        Some(commit) if assessment.verdict.status == Status::InSync => match repo.commit(commit)?.parents[..] {
            [parent] => repo.snapshot(repo.commit(parent)?.tree).file(&unit.prompt)?,
            _ => return Ok(None),
        },
        _ => return Ok(None),
    };
    for ask in versions.asks(before, prompt.1)?.iter().filter(|ask| !ask.is_prose()) {
        let recorded = ledger.edits.iter().filter(|edit| is_recorded_by(edit, ask));
        let mut described: Vec<_> = recorded.map(|edit| edit.versions).collect();
        if !described.is_empty() && judge::may_ask_for_more(ask) {
            return Ok(before);
        }
        let is_a_recording = !described.is_empty();
        described.extend(is_co_edit.then_some(code));
        let (mut has_changes, mut is_proven) = (false, false);
        for (old, new) in described {
            let changes = &versions.difference(old, new, &unit.code.path)?.changes;
            let (old, new) = (versions.code(old, &unit.code.path)?, versions.code(new, &unit.code.path)?);
            has_changes |= !changes.is_empty();
            for change in changes {
                let is_about_the_rest = is_a_recording && judge::speaks_of_the_rest(ask, change, &new);
                is_proven |= judge::share_a_new_word(ask, change, [&old, &new]) && !is_about_the_rest;
            }
        }
        if has_changes && !is_proven {
            return Ok(before);
        }
    }
    Ok(None)
}

fn is_recorded_by(edit: &HandEdit, ask: &Ask) -> bool {
    edit.fate == Fate::Recorded && edit.sentences.contains(&ask.edit.sentences.1)
}

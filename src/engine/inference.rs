//! Settles, with history and the files' content, whether a file that is named like a unit is its code.

use std::borrow::Cow;

use serde::Serialize;

use super::comparison::View;
use super::versions::Versions;
use crate::cache::Question;
use crate::error::Result;
use crate::git::Mark;
use crate::id::Id;
use crate::judge;
use crate::project::{Fault, Problem, Rule, Unit};

#[derive(Serialize)]
struct Describes {
    prompt: Id,
    code: Id,
}

impl Question for Describes {
    type Answer = bool;
}

/// The unit with its code settled. Candidates that lack evidence stay in `inference` as a hint.
pub fn confirm<'u>(view: &View<'_>, unit: &'u Unit) -> Result<Cow<'u, Unit>> {
    let Some(inference) = &unit.inference else { return Ok(Cow::Borrowed(unit)) };
    let repo = view.files.repo;
    let mut unit = unit.clone();
    let mut candidates = inference.candidates.clone();
    if let Some(commit) = view.last_with(&inference.configured.path)? {
        // A file that was there beside the configured code is not that code.
        let then = repo.snapshot(repo.commit(commit)?.tree);
        if unit.code.rule != Rule::Inferred || then.file(&unit.code.path)?.is_some() {
            (unit.code, unit.inference) = (inference.configured.clone(), None);
        }
        return Ok(Cow::Owned(unit));
    }
    let mut evident = Vec::new();
    for candidate in candidates.drain(..) {
        evident.extend(is_evident(view, &unit, &candidate)?.then_some(candidate));
    }
    match (&evident[..], unit.code.rule) {
        ([], _) => unit.code = inference.configured.clone(),
        (_, Rule::Inferred) => {}
        ([only], _) if inference.candidates.len() > 1 => {
            (unit.code.path, unit.code.rule) = (only.clone(), Rule::Inferred)
        }
        _ => {
            let problem = Problem::SeveralCandidates { configured: unit.code.path.clone(), candidates: evident };
            unit.faults.push(Fault::new(&unit.prompt, problem));
        }
    }
    Ok(Cow::Owned(unit))
}

/// Whether the prompt describes the file, or the two arrived or changed together.
fn is_evident(view: &View<'_>, unit: &Unit, candidate: &str) -> Result<bool> {
    let repo = view.files.repo;
    let Some((prompt, code)) = view.files.file(&unit.prompt)?.zip(view.files.file(candidate)?) else {
        return Ok(false);
    };
    if repo.without_git().is_some() || came_together(view, unit, candidate)? {
        return Ok(true);
    }
    repo.cache.answer(&Describes { prompt, code }, || {
        let versions = Versions::new(repo);
        Ok(judge::describes_file(&versions.text(Some(prompt))?.content, &*versions.code(Some(code), candidate)?))
    })
}

/// Whether a commit changed both files, or the file came after a prompt whose code has no configured place.
fn came_together(view: &View<'_>, unit: &Unit, candidate: &str) -> Result<bool> {
    let repo = view.files.repo;
    let is_unconfigured = unit.inference.as_ref().is_some_and(|inference| inference.configured.rule == Rule::Default);
    let mut commit = view.commit.clone();
    loop {
        let now = repo.snapshot(commit.tree);
        let parent = commit.parents.first().map(|parent| repo.commit(*parent)).transpose()?;
        let then = parent.as_ref().map_or(repo.empty_snapshot(), |parent| repo.snapshot(parent.tree));
        let [old_prompt, old_code] = [then.file(&unit.prompt)?, then.file(candidate)?];
        if old_prompt != now.file(&unit.prompt)? && old_code != now.file(candidate)? {
            return Ok(true);
        }
        let Some(parent) = parent.filter(|_| old_prompt.and(old_code).is_some()) else {
            return Ok(old_prompt.is_some() && is_unconfigured);
        };
        commit = repo.commit(repo.last_marked(parent.id, &[Mark::changed(&unit.prompt), Mark::added(candidate)])?)?;
    }
}

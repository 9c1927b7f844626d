//! A unit's journals: finding the last, undoing it, and clearing out old ones.

use std::path::PathBuf;

use super::journal::{Journal, State, version_on_disk};
use super::lock::Lock;
use super::{conflict, record};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::project::Unit;
use crate::source::Text;
use crate::{cache, files};

const SYNCS_KEPT: usize = 5;

fn folder_of(repo: &Repo, prompt: &str) -> PathBuf {
    repo.worktree_state().join("backups").join(hex::encode(&cache::digest(&prompt)[..8]))
}

/// The numbers of a unit's journals, oldest first.
fn numbers(repo: &Repo, prompt: &str) -> Vec<u64> {
    let listing = std::fs::read_dir(folder_of(repo, prompt)).into_iter().flatten().flatten();
    let mut numbers: Vec<_> = listing.filter_map(|item| item.file_name().to_str()?.parse().ok()).collect();
    numbers.sort_unstable();
    numbers
}

/// Newest first.
pub fn journals(repo: &Repo, prompt: &str) -> impl Iterator<Item = Result<Journal>> {
    let folder = folder_of(repo, prompt);
    numbers(repo, prompt)
        .into_iter()
        .rev()
        .filter_map(move |number| Journal::open(&folder.join(number.to_string())).transpose())
}

pub fn begin(repo: &Repo, prompt: &str) -> Journal {
    let number = numbers(repo, prompt).last().map_or(1, |last| last + 1);
    Journal::new(folder_of(repo, prompt).join(number.to_string()), prompt)
}

/// Whether a sync of this unit stopped part-way.
pub fn is_unfinished(repo: &Repo, prompt: &str) -> bool {
    journals(repo, prompt).next().is_some_and(|journal| journal.is_ok_and(|journal| !journal.is_over()))
}

/// Whether a sync of this unit waits for the user to resolve a conflict.
pub fn is_waiting(repo: &Repo, prompt: &str) -> bool {
    journals(repo, prompt)
        .next()
        .is_some_and(|journal| journal.is_ok_and(|journal| matches!(journal.state, State::Unmerged(_))))
}

/// Removes old journals, but none that is unfinished or that holds the only copy of a line that the user wrote.
pub fn prune(repo: &Repo, prompt: &str) {
    let has_other_copy = |journal: &Journal, file: &String| {
        let version = &journal.before[file];
        if file.contains(".pdd/meta/") || journal.has_other_copy.get(file) == Some(version) {
            return true;
        }
        let now = Text::new(files::read(&repo.root.join(file)).ok().flatten().unwrap_or_default());
        journal.load(version).is_ok_and(|own| super::keep_prompt::only_adds(&Text::new(own).content, &now.content))
    };
    for journal in journals(repo, prompt).skip(SYNCS_KEPT).flatten().filter(Journal::is_over) {
        if journal.before.keys().all(|file| has_other_copy(&journal, file)) {
            let _ = std::fs::remove_dir_all(&journal.folder);
        }
    }
}

/// Undoes the last sync that wrote anything, and returns the files that it put back.
pub fn restore(repo: &Repo, unit: &Unit) -> Result<Vec<String>> {
    let _lock = Lock::take(&repo.root, unit)?;
    let mut wrote = None;
    for journal in journals(repo, &unit.prompt) {
        let mut journal = journal?;
        record::recover(repo, unit, &mut journal)?;
        if journal.before != journal.after || journal.state != State::Finished {
            wrote = Some(journal).filter(|journal| journal.state != State::Restored);
            break;
        }
    }
    let mut journal = wrote.ok_or_else(|| Error::new(format!("there is no sync of {} to undo", unit.name())))?;
    conflict::remove_if_unedited(repo, &journal)?;
    journal.before.retain(|file, _| !file.ends_with(".conflict"));
    let written: Vec<_> = journal
        .before
        .iter()
        .filter(|(file, before)| journal.known(file) != **before)
        .map(|(file, before)| (file.clone(), before.clone()))
        .collect();
    if !written.is_empty()
        && written
            .iter()
            .all(|(file, _)| version_on_disk(&repo.root, file) != journal.known(file) || journal.known(file).is_none())
        && written.iter().any(|(file, before)| version_on_disk(&repo.root, file) == *before)
    {
        let error = Error::new(format!(
            "the files here hold nothing of the last sync of {}, so nothing was restored",
            unit.name()
        ));
        return Err(error.help("if it ran on another branch, or is stashed, go back there; it can still be undone"));
    }
    for (file, before) in &written {
        let now = journal.back_up(&repo.root, file)?;
        if now != journal.known(file) && now != *before {
            let backup = before.as_ref().map_or_else(
                || "it did not exist before".to_owned(),
                |version| format!("its earlier content is in {}", journal.folder.join(version).display()),
            );
            return Err(
                Error::new(format!("{file} has been edited since the sync, so nothing was restored")).help(backup)
            );
        }
    }
    for (file, before) in &written {
        journal.put(&repo.root, file, before)?;
    }
    journal.state = if written.is_empty() { State::Finished } else { State::Restored };
    journal.steps.clear();
    journal.save()?;
    Ok(written.into_iter().map(|(file, _)| file).collect())
}

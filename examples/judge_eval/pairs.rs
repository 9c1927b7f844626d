//! Builds pairs from history: a prompt edit with its own commit's code edit, and with a distant one of the same unit.

use std::path::Path;

use pdd_hook::engine::Versions;
use pdd_hook::error::{Error, Result};
use pdd_hook::git::Repo;
use pdd_hook::id::Id;
use pdd_hook::project::Layout;
use pdd_hook::verdict::plan::Status;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::step::status_after;

/// Commits closer than this may be parts of one piece of work.
const DISTANT_SECONDS: i64 = 14 * 24 * 3600;

pub struct Pair {
    pub is_real: bool,
    pub status: Status,
    pub origin: String,
}

#[derive(Clone, Copy)]
struct Edit {
    commit: Id,
    time: i64,
    versions: (Id, Id),
}

/// Oldest first, each real pair followed by its mismatched twin.
pub fn from_history(clone: &Path) -> Result<Vec<Pair>> {
    let repo = Repo::discover(clone)?;
    let head = repo.head()?.ok_or_else(|| Error::new("the clone has no commits"))?;
    let layout = Layout::of_commit(repo.snapshot(repo.commit(head)?.tree))?;
    let edits = edits_by_file(&repo, head)?;
    let versions = Versions::new(&repo);
    let mut random = fastrand::Rng::with_seed(1);
    let young = repo.commit(head)?.time - edits.values().flatten().map(|edit| edit.time).min().unwrap_or(0)
        < 6 * DISTANT_SECONDS;
    let mut twins = Vec::new();
    for unit in &layout.units {
        let asks = |edit: &Edit| versions.asks(Some(edit.versions.0), Some(edit.versions.1));
        let difference =
            |edit: &Edit| versions.difference(Some(edit.versions.0), Some(edit.versions.1), &unit.code.path);
        // Edits that ask nothing, or change no form, never reach the judge.
        let substantial = |files: &[&String], counts: &dyn Fn(&Edit) -> bool| -> Vec<Edit> {
            let all = files.iter().filter_map(|file| edits.get(*file)).flatten().copied();
            let mut seen = FxHashSet::default();
            all.filter(|edit| seen.insert(edit.versions) && counts(edit)).collect()
        };
        let code_edits =
            substantial(&[&unit.code.path], &|edit| difference(edit).is_ok_and(|found| !found.changes.is_empty()));
        for prompt in
            substantial(&[&unit.prompt, &unit.declared_prompt], &|edit| asks(edit).is_ok_and(|asks| !asks.is_empty()))
        {
            let Some(own) = code_edits.iter().find(|code| code.commit == prompt.commit) else { continue };
            let others = || code_edits.iter().filter(|code| code.commit != prompt.commit);
            let distant: Vec<_> = others().filter(|code| (code.time - prompt.time).abs() >= DISTANT_SECONDS).collect();
            // A young project has no such commit, and its farthest stands in.
            let farthest = || others().max_by_key(|code| (code.time - prompt.time).abs()).filter(|_| young);
            let Some(other) = random.choice(distant).or_else(farthest) else { continue };
            let pair = |code: &Edit| -> Result<Pair> {
                let origin = format!(
                    "{} at {} with {} at {}",
                    unit.prompt,
                    prompt.commit.short(),
                    unit.code.path,
                    code.commit.short()
                );
                let source = versions.code(Some(code.versions.1), &unit.code.path)?;
                let status = status_after(asks(&prompt)?, difference(code)?, &source)?;
                Ok(Pair { is_real: code.commit == prompt.commit, status, origin })
            };
            twins.push((prompt.time, [pair(own)?, pair(other)?]));
        }
    }
    twins.sort_by_key(|(time, _)| *time);
    Ok(twins.into_iter().flat_map(|(_, pairs)| pairs).collect())
}

fn edits_by_file(repo: &Repo, head: Id) -> Result<FxHashMap<String, Vec<Edit>>> {
    let (mut edits, mut seen, mut pending) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default(), vec![head]);
    while let Some(id) = pending.pop() {
        let commit = repo.commit(id)?;
        pending.extend(commit.parents.iter().filter(|parent| seen.insert(**parent)));
        let [parent] = commit.parents[..] else { continue };
        for change in repo.snapshot(commit.tree).changes_since(repo.snapshot(repo.commit(parent)?.tree))? {
            if let (Some(before), Some(after)) = (change.before, change.after) {
                edits.entry(change.path).or_default().push(Edit {
                    commit: id,
                    time: commit.time,
                    versions: (before.id, after.id),
                });
            }
        }
    }
    Ok(edits)
}

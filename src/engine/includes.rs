//! Which of the files that a prompt includes have changed since the sync point.

use serde::Serialize;

use super::comparison::View;
use super::timeline::Timeline;
use crate::cache::Question;
use crate::error::Result;
use crate::git::{Kind, Repo};
use crate::id::Id;
use crate::ledger::SyncPoint;
use crate::project::selection::Selection;
use crate::project::tags::{Include, Need};
use crate::project::tags_of;

#[derive(Serialize)]
struct ChangedIncludes<'a> {
    sync_point: &'a SyncPoint,
    prompt: Option<Id>,
    context: &'a [(&'a str, Option<Id>)],
}

impl Question for ChangedIncludes<'_> {
    type Answer = Vec<String>;
}

/// The targets of the include tags that only one version of a prompt has.
pub fn changed_tags(repo: &Repo, old: Option<Id>, new: Option<Id>) -> Result<Vec<String>> {
    let Some((old, new)) = old.zip(new).filter(|(old, new)| old != new) else { return Ok(Vec::new()) };
    let (old, new) = (tags_of(repo, old)?.includes, tags_of(repo, new)?.includes);
    let is_among = |include: &Include, others: &[Include]| {
        include.need == Need::Doubtful
            || others.iter().any(|other| (&other.target, &other.selection) == (&include.target, &include.selection))
    };
    let added = new.iter().filter(|include| !is_among(include, &old));
    let removed = old.iter().filter(|include| !is_among(include, &new));
    Ok(added.chain(removed).map(|include| include.target.trim_start_matches("./").to_owned()).collect())
}

pub fn changed(timeline: &Timeline<'_>, view: &View<'_>, sync_point: Option<SyncPoint>) -> Result<Vec<String>> {
    let Some(sync_point) = sync_point.filter(|sync| sync.commit != view.commit.id) else { return Ok(Vec::new()) };
    let (repo, unit) = (timeline.repo(), timeline.unit);
    let (context, prompt) = (view.context(unit)?, view.files.file(&unit.prompt)?);
    if context.is_empty() && prompt == sync_point.prompt {
        return Ok(Vec::new());
    }
    repo.cache.answer(&ChangedIncludes { sync_point: &sync_point, prompt, context: &context }, || {
        let then = repo.snapshot(timeline.comparison.commit(sync_point.commit)?.tree);
        let selections = view.layout.graph.selections(unit);
        let mut changed = changed_tags(repo, sync_point.prompt, prompt)?;
        changed.retain(|target| unit.files().all(|own| unit.local(own) != target));
        for (file, now) in &context {
            let is_same = match (then.entry(file)?, now) {
                (Some(entry), _) if entry.kind == Kind::Submodule => *now == Some(entry.id),
                // A file that moved along with the unit is the same context.
                (None, Some(id)) => repo.removed(then.tree, view.files.tree)?.by_content.contains_key(id),
                (before, _) => {
                    let before = before.map(|entry| entry.id);
                    let selects_the_same = |parts: &Vec<&Selection>| {
                        let [Ok(old), Ok(new)] = [before, *now].map(|id| timeline.versions.code(id, file)) else {
                            return false;
                        };
                        parts.iter().all(|part| part.is_the_same_in(&old, &new))
                    };
                    timeline.versions.read_the_same(before, *now) || selections.get(file).is_some_and(selects_the_same)
                }
            };
            changed.extend((!is_same).then(|| (*file).to_owned()));
        }
        changed.sort();
        changed.dedup();
        Ok(changed)
    })
}

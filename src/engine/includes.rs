//! Which of the files that a prompt includes have changed since the sync point.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::comparison::View;
use super::timeline::Timeline;
use super::versions::Versions;
use crate::cache::{self, Question, lock};
use crate::error::Result;
use crate::git::{Kind, Repo, Snapshot};
use crate::id::Id;
use crate::ledger::SyncPoint;
use crate::path;
use crate::project::selection::Selection;
use crate::project::tags::{Include, Need};
use crate::project::{Unit, tags_of};

/// Many prompts have the same include tags, so what those reach is worked out once for each snapshot.
pub type Contexts = Mutex<FxHashMap<[u8; 16], Arc<Context>>>;

pub struct Context {
    files: Vec<Included>,
    digest: [u8; 16],
}

#[derive(Serialize)]
struct Included {
    path: String,
    content: Option<Id>,
    /// Empty if the whole file is included.
    selections: Vec<Selection>,
}

/// Which of a context's files have another content in this tree?
#[derive(Serialize)]
struct DifferIn {
    context: [u8; 16],
    tree: Id,
}

impl Question for DifferIn {
    /// The position of each in the context, and its content there.
    type Answer = Vec<(usize, Option<Id>)>;
}

#[derive(Serialize)]
struct SelectsTheSame<'a> {
    versions: [Option<Id>; 2],
    extension: &'a str,
    selections: &'a [Selection],
}

impl Question for SelectsTheSame<'_> {
    type Answer = bool;
}

impl Context {
    fn of(view: &View<'_>, unit: &Unit) -> Result<Arc<Self>> {
        let key = view.layout.graph.context_key(unit);
        if let Some(known) = lock(&view.contexts).get(&key) {
            return Ok(known.clone());
        }
        let mut files = Vec::new();
        for (file, selections) in view.layout.graph.included(unit) {
            let content = view.files.entry(file)?.map(|entry| entry.id);
            files.push(Included {
                path: file.to_owned(),
                content,
                selections: selections.into_iter().cloned().collect(),
            });
        }
        let context = Arc::new(Self { digest: cache::digest(&files), files });
        Ok(lock(&view.contexts).entry(key).or_insert(context).clone())
    }

    /// The files, other than the unit's own, whose content is another in an earlier snapshot; each with that content.
    fn differing(&self, then: Snapshot<'_>, unit: &Unit) -> Result<Vec<(&Included, Option<Id>)>> {
        if self.files.is_empty() {
            return Ok(Vec::new());
        }
        let differing = then.repo.cache.answer(&DifferIn { context: self.digest, tree: then.tree }, || {
            let mut differing = Vec::new();
            for (at, file) in self.files.iter().enumerate() {
                let before = then.entry(&file.path)?.map(|entry| entry.id);
                differing.extend((before != file.content).then_some((at, before)));
            }
            Ok(differing)
        })?;
        let files = differing.into_iter().map(|(at, before)| (&self.files[at], before));
        Ok(files.filter(|(file, _)| unit.files().all(|own| *own != file.path)).collect())
    }
}

impl Included {
    /// Whether the model is shown the same of an earlier version.
    fn shows_the_same(&self, before: Option<Id>, versions: &Versions<'_>, repo: &Repo) -> Result<bool> {
        if self.selections.is_empty() {
            return Ok(versions.read_the_same(before, self.content));
        }
        let (pair, extension) = ([before, self.content], path::extension(&self.path));
        repo.cache.answer(&SelectsTheSame { versions: pair, extension, selections: &self.selections }, || {
            let [Ok(old), Ok(new)] = pair.map(|id| versions.code(id, &self.path)) else { return Ok(false) };
            let is_the_same = |selection: &Selection| selection.is_the_same_in(&old, &new);
            Ok(before.and(self.content).is_some()
                && (old.text.same_as(&new.text) || self.selections.iter().all(is_the_same)))
        })
    }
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

/// Whether the change from `base` to `head` edits a file that the prompt includes.
pub fn is_any_edited(base: &View<'_>, head: &View<'_>, unit: &Unit, versions: &Versions<'_>) -> Result<bool> {
    let context = Context::of(head, unit)?;
    Ok(context.differing(base.files, unit)?.iter().any(|(file, before)| !versions.read_the_same(*before, file.content)))
}

/// How many of the changed includes a caller needs.
#[derive(Clone, Copy, PartialEq, Serialize)]
pub enum Wanted {
    All,
    /// Enough to tell whether there are any.
    One,
}

#[derive(Serialize)]
struct ChangedSince<'a> {
    sync_point: SyncPoint,
    prompt: Option<Id>,
    context: [u8; 16],
    own_files: Vec<&'a String>,
    wanted: Wanted,
}

impl Question for ChangedSince<'_> {
    type Answer = Vec<String>;
}

pub fn changed(
    timeline: &Timeline<'_>,
    view: &View<'_>,
    sync_point: Option<SyncPoint>,
    wanted: Wanted,
) -> Result<Vec<String>> {
    let Some(sync_point) = sync_point.filter(|sync| sync.commit != view.commit.id) else { return Ok(Vec::new()) };
    let unit = timeline.unit;
    let (context, prompt) = (Context::of(view, unit)?, view.files.file(&unit.prompt)?);
    if context.files.is_empty() && prompt == sync_point.prompt {
        return Ok(Vec::new());
    }
    let question =
        ChangedSince { sync_point, prompt, context: context.digest, own_files: unit.files().collect(), wanted };
    timeline.repo().cache.answer(&question, || find_changed(timeline, view, &context, &question))
}

fn find_changed(
    timeline: &Timeline<'_>,
    view: &View<'_>,
    context: &Context,
    question: &ChangedSince<'_>,
) -> Result<Vec<String>> {
    let (repo, unit) = (timeline.repo(), timeline.unit);
    let mut changed = changed_tags(repo, question.sync_point.prompt, question.prompt)?;
    changed.retain(|target| unit.files().all(|own| unit.local(own) != target));
    let then = repo.snapshot(timeline.comparison.commit(question.sync_point.commit)?.tree);
    let mut differing = context.differing(then, unit)?;
    differing.sort_by_key(|(file, _)| file.selections.len());
    for (file, before) in differing {
        if question.wanted == Wanted::One && !changed.is_empty() {
            break;
        }
        let is_same = match (before, file.content) {
            // A file that moved along with the unit is the same context.
            (None, Some(id)) => repo.removed(then.tree, view.files.tree)?.by_content.contains_key(&id),
            _ if view.files.entry(&file.path)?.is_some_and(|entry| entry.kind == Kind::Submodule) => false,
            _ => file.shows_the_same(before, timeline.versions, repo)?,
        };
        changed.extend((!is_same).then(|| file.path.clone()));
    }
    changed.sort();
    changed.dedup();
    Ok(changed)
}

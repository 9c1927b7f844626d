//! Which files each prompt includes, at any depth.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::fault::{Fault, Obstacle, Problem};
use super::probe::Probe;
use super::selection::Selection;
use super::tags::{self, Include, Need, Tags};
use super::unit::Unit;
use crate::error::{Cause, Result};
use crate::git::{Kind, Repo};
use crate::id::Id;
use crate::{cache, limits, path, text};

const FAULTS_KEPT: usize = 32;

#[derive(Default, Serialize, Deserialize)]
pub struct Graph {
    sources: Vec<Source>,
    /// Included paths that are not in the snapshot. Git may be ignoring them.
    pub absent: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Source {
    path: String,
    includes: Vec<u32>,
    /// What each of its tags selects, for the includes that no tag takes whole.
    selections: Vec<(u32, Selection)>,
    /// A digest of its tags, or `None` if it has a fault, whose line any edit can move.
    tags: Option<[u8; 16]>,
}

/// What is only needed while the graph is built.
#[derive(Default)]
struct Draft {
    root: String,
    /// For a prompt reached through a symlinked folder: that folder, as its author sees it.
    declared_folder: Option<String>,
    /// Includes whose own tags pdd expands, each with the line of its tag.
    expanded: Vec<(u32, u32)>,
    faults: Vec<Fault>,
    dependencies: Vec<String>,
    visit: Visit,
    height: usize,
}

#[derive(Default, PartialEq)]
enum Visit {
    #[default]
    NotYet,
    Open,
    Done,
}

#[derive(Serialize)]
struct TagsOf(Id);

impl cache::Question for TagsOf {
    type Answer = Tags;
}

pub fn tags_of(repo: &Repo, id: Id) -> Result<Tags> {
    repo.cache.answer(&TagsOf(id), || {
        let content = repo.blob(id)?;
        let content = text::decode(&content);
        Ok(if content.contains('\0') { Tags::default() } else { tags::scan(&content) })
    })
}

fn digest(tags: &Tags) -> [u8; 16] {
    let includes: Vec<_> =
        tags.includes.iter().map(|include| (&include.target, include.need, &include.selection)).collect();
    cache::digest(&(includes, &tags.dependencies))
}

/// In source code an include tag is data, so a missing target there is no fault.
fn is_prose(file: &str) -> bool {
    matches!(path::extension(file).to_lowercase().as_str(), "prompt" | "md" | "txt" | "rst" | "xml" | "")
}

pub struct Builder<'a> {
    probe: &'a Probe<'a>,
    graph: Graph,
    drafts: Vec<Draft>,
    known: FxHashMap<(String, String), u32>,
    /// False if a file could not be read for now, so the graph must not be cached.
    pub is_complete: bool,
}

impl<'a> Builder<'a> {
    /// Reads the graph, and gives each unit its place in it and the faults that it reaches.
    pub fn run(probe: &'a Probe<'a>, units: &mut [Unit]) -> Result<Self> {
        let mut builder =
            Self { probe, graph: Graph::default(), drafts: Vec::new(), known: FxHashMap::default(), is_complete: true };
        for unit in units.iter_mut() {
            unit.source = builder.source(&unit.root, &unit.prompt);
            builder.drafts[unit.source as usize].declared_folder =
                (unit.declared_prompt != unit.prompt).then(|| path::parent(&unit.declared_prompt).to_owned());
        }
        let mut done = 0;
        while done < builder.drafts.len() {
            let snapshot = probe.snapshot;
            let read = |source: &Source| {
                snapshot.file(&source.path)?.map_or(Ok(Tags::default()), |id| tags_of(snapshot.repo, id))
            };
            let level: Vec<_> = builder.graph.sources[done..].par_iter().map(read).collect();
            for tags in level {
                match tags {
                    Ok(tags) => builder.link(done, tags)?,
                    // An include that is too large to scan is still compared by its id.
                    Err(error) if error.cause == Cause::Unavailable => {
                        builder.is_complete &= error.message == crate::files::too_large().message
                    }
                    Err(error) => return Err(error),
                }
                done += 1;
            }
        }
        for unit in units {
            builder.collect_faults(unit.source as usize);
            unit.faults.extend(builder.drafts[unit.source as usize].faults.iter().cloned());
        }
        Ok(builder)
    }

    pub fn dependencies(&self, unit: &Unit) -> &[String] {
        &self.drafts[unit.source as usize].dependencies
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn finish(self) -> Graph {
        self.graph
    }

    /// Includes resolve from the project's root, so a file that two projects share is two sources.
    fn source(&mut self, root: &str, file: &str) -> u32 {
        *self.known.entry((root.to_owned(), file.to_owned())).or_insert_with(|| {
            self.graph.sources.push(Source {
                path: file.to_owned(),
                includes: Vec::new(),
                selections: Vec::new(),
                tags: None,
            });
            self.drafts.push(Draft { root: root.to_owned(), ..Draft::default() });
            self.drafts.len() as u32 - 1
        })
    }

    fn link(&mut self, at: usize, tags: Tags) -> Result<()> {
        let (root, file) = (self.drafts[at].root.clone(), self.graph.sources[at].path.clone());
        let (mut linked, mut taken_whole) = (FxHashSet::default(), FxHashSet::default());
        for include in &tags.includes {
            let (target, fault) = self.locate(at, &file, include)?;
            self.drafts[at].faults.extend(fault);
            if let Some(target) = target {
                let expands = include.selection.is_none() && include.need != Need::Doubtful && is_prose(&target);
                let target = self.source(&root, &target);
                self.graph.sources[at].includes.extend(linked.insert(target).then_some(target));
                self.drafts[at].expanded.extend(expands.then_some((target, include.line)));
                match &include.selection {
                    Some(selection) => self.graph.sources[at].selections.push((target, selection.clone())),
                    None => _ = taken_whole.insert(target),
                }
            }
        }
        self.graph.sources[at].selections.retain(|(target, _)| !taken_whole.contains(target));
        self.graph.sources[at].tags = self.drafts[at].faults.is_empty().then(|| digest(&tags));
        self.drafts[at].dependencies = tags.dependencies;
        Ok(())
    }

    /// pdd expands a path from the project's root, and hashes it from the prompt's folder. Either will do.
    /// A missing file keeps its place in the graph, so that its removal reaches the units that include it.
    fn locate(&mut self, at: usize, file: &str, include: &Include) -> Result<(Option<String>, Option<Fault>)> {
        let Draft { root, declared_folder, .. } = &self.drafts[at];
        let mut places = vec![
            self.probe.real_path(root, &include.target)?,
            self.probe.real_path(path::parent(file), &include.target)?,
        ];
        if let Some(place) = declared_folder
            .as_ref()
            .filter(|_| !path::is_absolute(&include.target))
            .and_then(|folder| path::normalize(&path::join(folder, &include.target)))
        {
            places.push(self.probe.real_path("", &place)?);
        }
        let expected = places.iter().find(|place| place.is_ok()).unwrap_or(&places[0]).clone();
        let mut obstacle = expected.as_ref().map_or_else(|escape| Obstacle::from(*escape), |_| Obstacle::Missing);
        for place in places.iter().flatten() {
            match self.probe.entry(place)?.map(|entry| entry.kind) {
                Some(Kind::Folder) => obstacle = Obstacle::Folder,
                Some(_) => return Ok((Some(place.clone()), None)),
                None => {}
            }
        }
        if let Some(found) = places.iter().flatten().find_map(|place| self.probe.in_any_case(place)) {
            return Ok((Some(found.to_owned()), None));
        }
        self.graph.absent.extend(expected.clone());
        let (target, may_be_prose) = (include.target.clone(), include.need == Need::Doubtful);
        let expected = expected.ok().filter(|_| obstacle == Obstacle::Missing);
        let problem = match (&expected, include.need) {
            (Some(_), Need::Optional) | (None, Need::Doubtful) => None,
            (None, Need::Optional) if obstacle == Obstacle::Folder => None,
            (Some(expected), _) => Some(Problem::MissingInclude { target, expected: expected.clone(), may_be_prose }),
            (None, _) => Some(Problem::UnusableInclude { target, obstacle }),
        };
        Ok((expected, problem.map(|problem| Fault { line: Some(include.line), ..Fault::new(file, problem) })))
    }

    fn collect_faults(&mut self, at: usize) {
        if self.drafts[at].visit != Visit::NotYet {
            return;
        }
        self.drafts[at].visit = Visit::Open;
        let mut faults = std::mem::take(&mut self.drafts[at].faults);
        for (target, line) in self.drafts[at].expanded.clone() {
            limits::recurse(|| self.collect_faults(target as usize));
            let (included, name) = (&self.drafts[target as usize], &self.graph.sources[target as usize].path);
            let problem = match included.visit {
                Visit::Open => Some(Problem::IncludeCycle { target: name.clone() }),
                _ => (included.height == limits::INCLUDE_DEPTH).then_some(Problem::IncludesTooDeep),
            };
            faults.extend(included.faults.iter().cloned());
            self.drafts[at].height = self.drafts[at].height.max(included.height + 1);
            if let Some(problem) = problem {
                let source = &mut self.graph.sources[at];
                source.tags = None;
                faults.push(Fault { line: Some(line), ..Fault::new(&source.path, problem) });
            }
        }
        faults.sort_by_key(|fault| matches!(fault.problem, Problem::MissingInclude { may_be_prose: true, .. }));
        faults.truncate(FAULTS_KEPT);
        (self.drafts[at].faults, self.drafts[at].visit) = (faults, Visit::Done);
    }
}

impl Graph {
    fn reached_from(&self, unit: &Unit) -> FxHashSet<u32> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![unit.source]);
        while let Some(at) = pending.pop() {
            pending.extend(self.sources[at as usize].includes.iter().filter(|target| seen.insert(**target)));
        }
        seen
    }

    /// Everything that the prompt includes, sorted, except the unit's own files.
    pub fn context_of<'a>(&'a self, unit: &Unit) -> Vec<&'a str> {
        let paths = self.included(unit).into_iter().map(|(path, _)| path);
        paths.filter(|path| unit.files().all(|own| own != path)).collect()
    }

    /// The same for units whose prompts have the same include tags.
    pub fn context_key(&self, unit: &Unit) -> [u8; 16] {
        let source = &self.sources[unit.source as usize];
        cache::digest(&(&source.includes, &source.selections))
    }

    /// Everything that the prompt includes, sorted, each with the parts that are selected of it; none if it is all.
    pub fn included(&self, unit: &Unit) -> Vec<(&str, Vec<&Selection>)> {
        let mut selections = self.selections(unit);
        let paths = self.reached_from(unit).into_iter().map(|at| self.sources[at as usize].path.as_str());
        let mut included: Vec<_> = paths.map(|path| (path, selections.remove(path).unwrap_or_default())).collect();
        included.sort_unstable_by_key(|(path, _)| *path);
        included
    }

    /// The included files of which the unit gets only parts, each with what is selected.
    fn selections(&self, unit: &Unit) -> FxHashMap<&str, Vec<&Selection>> {
        let mut selections: FxHashMap<&str, Vec<&Selection>> = FxHashMap::default();
        let mut whole = Vec::new();
        for at in self.reached_from(unit).into_iter().chain([unit.source]) {
            let source = &self.sources[at as usize];
            for (target, selection) in &source.selections {
                selections.entry(&self.sources[*target as usize].path).or_default().push(selection);
            }
            whole.extend(
                source.includes.iter().filter(|target| source.selections.iter().all(|(other, _)| other != *target)),
            );
        }
        whole.into_iter().for_each(|at: u32| _ = selections.remove(self.sources[at as usize].path.as_str()));
        selections
    }

    /// Tells whether a unit's prompt is, or includes, a file that `is_changed` accepts.
    pub fn reaching<F: Fn(&str) -> bool>(&self, is_changed: F) -> impl Fn(&Unit) -> bool + use<F> {
        let mut reached: Vec<bool> = self.sources.iter().map(|source| is_changed(&source.path)).collect();
        let mut pending: Vec<u32> = (0..).zip(&reached).filter(|(_, reached)| **reached).map(|(at, _)| at).collect();
        let mut included_by: Vec<(u32, u32)> = Vec::new();
        if !pending.is_empty() {
            included_by.extend(
                (0..)
                    .zip(&self.sources)
                    .flat_map(|(at, source)| source.includes.iter().map(move |target| (*target, at))),
            );
            included_by.sort_unstable();
        }
        while let Some(at) = pending.pop() {
            for (_, includer) in
                included_by[included_by.partition_point(|edge| edge.0 < at)..].iter().take_while(|edge| edge.0 == at)
            {
                pending.extend((!std::mem::replace(&mut reached[*includer as usize], true)).then_some(*includer));
            }
        }
        move |unit| reached[unit.source as usize]
    }

    /// Whether the graph still holds once these files have this content.
    pub fn survives(&self, repo: &Repo, edited: &FxHashMap<&str, Id>) -> bool {
        self.sources.iter().all(|source| {
            edited
                .get(source.path.as_str())
                .is_none_or(|id| tags_of(repo, *id).is_ok_and(|tags| source.tags == Some(digest(&tags))))
        })
    }
}

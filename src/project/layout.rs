//! The units of one snapshot. A layout is cached, and reused until a change could alter it.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::architecture::Architecture;
use super::discover::{ConfigError, Discovery};
use super::fault::{Fault, Problem};
use super::graph::{self, Graph};
use super::infer::Inferrer;
use super::probe::{Probe, Watched};
use super::settings::{self, Settings};
use super::unit::Unit;
use super::{language, mapping, pddrc};
use crate::cache::{Question, Shelf};
use crate::error::Result;
use crate::git::{Change, Entry, Kind, Snapshot};
use crate::id::Id;
use crate::{path, text};

/// How many of the other prompts for its code a unit knows of.
const SHARERS_KEPT: usize = 16;
const LAYOUTS_KEPT: usize = 8;

#[derive(Default, Serialize, Deserialize)]
pub struct Layout {
    /// Sorted by prompt.
    pub units: Vec<Unit>,
    pub graph: Graph,
    pub errors: Vec<ConfigError>,
    /// The projects whose `.pddrc` configures nothing.
    pub on_defaults: Vec<String>,
    configuration: Vec<String>,
    listings: BTreeMap<String, [u8; 16]>,
    watched: Watched,
    #[serde(skip)]
    is_provisional: bool,
}

#[derive(Serialize)]
struct LayoutOf {
    tree: Id,
    variables: [Option<String>; 4],
}

impl Question for LayoutOf {
    type Answer = Layout;

    fn shelf(&self) -> Option<Shelf> {
        Some(Shelf::new(&"layouts", LAYOUTS_KEPT))
    }
}

impl LayoutOf {
    fn tree(tree: Id) -> Self {
        Self { tree, variables: pddrc::variables() }
    }
}

#[derive(Serialize)]
struct Latest {
    variables: [Option<String>; 4],
}

impl Question for Latest {
    /// The tree that the newest stored layout was built from, and the last one that it was found to fit.
    type Answer = (Id, Id);
}

impl Layout {
    /// The layout of a commit's tree.
    pub fn of_commit(snapshot: Snapshot<'_>) -> Result<Arc<Self>> {
        let repo = snapshot.repo;
        if snapshot.tree == repo.empty_snapshot().tree {
            return Self::build(snapshot).map(Arc::new);
        }
        let latest = Latest { variables: pddrc::variables() };
        if let Some((built, fitted)) = repo.cache.recall(&latest)
            && let Some(layout) = repo.cache.recall(&LayoutOf::tree(built))
            && snapshot.changes_since(repo.snapshot(fitted)).is_ok_and(|changes| layout.survives(snapshot, &changes))
        {
            if fitted != snapshot.tree {
                repo.cache.keep(&latest, &(built, snapshot.tree));
            }
            return Ok(Arc::new(layout));
        }
        let layout = Self::stored_or_built(snapshot)?;
        repo.cache.keep(&latest, &(snapshot.tree, snapshot.tree));
        Ok(layout)
    }

    /// The layout of a snapshot that differs from this layout's by `changes`.
    pub fn after(self: &Arc<Self>, snapshot: Snapshot<'_>, changes: &[Change]) -> Result<Arc<Self>> {
        if self.survives(snapshot, changes) { Ok(self.clone()) } else { Self::stored_or_built(snapshot) }
    }

    fn stored_or_built(snapshot: Snapshot<'_>) -> Result<Arc<Self>> {
        let key = LayoutOf::tree(snapshot.tree);
        if let Some(layout) = snapshot.repo.cache.recall(&key) {
            return Ok(Arc::new(layout));
        }
        let layout = Self::build(snapshot)?;
        if !layout.is_provisional {
            snapshot.repo.cache.keep(&key, &layout);
        }
        Ok(Arc::new(layout))
    }

    fn survives(&self, snapshot: Snapshot<'_>, changes: &[Change]) -> bool {
        let mut edited = FxHashMap::default();
        for Change { path, before, after } in changes {
            let kinds = (before.map(|entry| entry.kind), after.map(|entry| entry.kind));
            let matters = match kinds {
                _ if self.configuration.contains(path) && !self.lists_the_same(snapshot, path, *after)
                    || settings::is_settings(path) =>
                {
                    true
                }
                (Some(Kind::File), Some(Kind::File)) => {
                    edited.extend(after.map(|entry| (path.as_str(), entry.id)));
                    false
                }
                (Some(Kind::Submodule), Some(Kind::Submodule)) => false,
                (None, Some(Kind::File)) | (Some(Kind::File), None) => {
                    language::prompt_stem(path).is_some() || self.watched.covers(path)
                }
                _ => true,
            };
            if matters {
                tracing::debug!(path, "the layout is outdated");
                return false;
            }
        }
        self.graph.survives(snapshot.repo, &edited)
    }

    fn lists_the_same(&self, snapshot: Snapshot<'_>, file: &str, now: Option<Entry>) -> bool {
        let digest = |entry: Entry| Some(Architecture::read(snapshot.repo, entry.id).ok()?.digest());
        self.errors.is_empty() && self.listings.get(file).is_some_and(|before| now.and_then(digest) == Some(*before))
    }

    fn build(snapshot: Snapshot<'_>) -> Result<Self> {
        let probe = Probe::new(snapshot)?;
        // Whoever judges this snapshot reports bad settings. A base that has them is still of use.
        let settings = Settings::read(snapshot).unwrap_or_default();
        let mut mappings = FxHashMap::default();
        for (prompt, mapping) in &settings.mappings {
            mappings.extend(
                probe
                    .real_path("", &prompt.replace('\\', "/"))?
                    .ok()
                    .and_then(|real| probe.in_any_case(&real))
                    .map(|prompt| (prompt, mapping)),
            );
        }
        let mut discovery = Discovery::run(&probe, &mappings)?;
        let mut configured = mapping::configure_all(&probe, &discovery, &mappings)?;
        // architecture.json lists some templates with themselves as their code.
        configured.retain(|configured| configured.unit.code.path != configured.unit.prompt);
        Inferrer::run(&probe, &discovery, &mut configured)?;
        let (mut units, declared): (Vec<_>, Vec<_>) =
            configured.into_iter().map(|configured| (configured.unit, configured.dependencies)).unzip();

        let builder = graph::Builder::run(&probe, &mut units)?;
        link_dependencies(&mut units, &declared, &builder);
        mark_shared_basenames(&mut units);
        mark_shared_code(&mut units);
        let mut configuration = Vec::new();
        for root in discovery.projects.keys() {
            let policy = path::join(root, ".pdd/sync-policy.json");
            let is_strict = probe.is_file(&path::join(root, ".pdd/repository-id"))?
                && enforces(snapshot.read(&policy).ok().flatten());
            units.iter_mut().filter(|unit| is_strict && unit.root == *root).for_each(|unit| unit.strict = true);
            configuration.push(policy);
        }
        for error in &discovery.errors {
            let folder = path::parent(&error.path);
            let governs = |unit: &Unit| {
                unit.root == folder
                    || !error.path.ends_with(".pddrc")
                        && path::below(&unit.prompt, folder).is_some()
                        && unit.root.len() <= folder.len()
            };
            let fault = Fault {
                line: error.line.map(|line| line as u32),
                ..Fault::new(&error.path, Problem::Unreadable(error.message.clone()))
            };
            units.iter_mut().filter(|unit| governs(unit)).for_each(|unit| unit.faults.insert(0, fault.clone()));
        }
        configuration.append(&mut discovery.configuration);
        let is_provisional = !builder.is_complete || !discovery.errors.is_empty();
        let graph = builder.finish();
        Ok(Self {
            units,
            graph,
            errors: discovery.errors,
            on_defaults: discovery
                .projects
                .into_values()
                .filter(|project| project.pddrc.is_unused)
                .map(|project| project.root)
                .collect(),
            configuration,
            listings: discovery.listings,
            watched: probe.into_watched(),
            is_provisional,
        })
    }

    pub fn unit(&self, prompt: &str) -> Option<&Unit> {
        self.units.binary_search_by(|unit| unit.prompt.as_str().cmp(prompt)).ok().map(|at| &self.units[at])
    }
}

fn enforces(policy: Option<Vec<u8>>) -> bool {
    let policy = policy.and_then(|bytes| serde_json::from_str::<serde_json::Value>(&text::decode(&bytes)).ok());
    policy.is_some_and(|policy| policy["schema_version"] == 1 && policy["enforcement"] == "active")
}

fn mark_shared_basenames(units: &mut [Unit]) {
    let mut counts: FxHashMap<String, u32> = FxHashMap::default();
    units.iter().for_each(|unit| *counts.entry(text::fold(&unit.basename)).or_default() += 1);
    units.iter_mut().for_each(|unit| unit.shares_basename = counts[&text::fold(&unit.basename)] > 1);
}

fn mark_shared_code(units: &mut [Unit]) {
    let mut owners: FxHashMap<String, Vec<String>> = FxHashMap::default();
    for unit in units.iter() {
        owners.entry(unit.code.path.clone()).or_default().push(unit.prompt.clone());
    }
    for unit in units {
        let sharers = &owners[&unit.code.path];
        unit.shares_code_with =
            sharers.iter().filter(|prompt| **prompt != unit.prompt).take(SHARERS_KEPT).cloned().collect();
    }
}

/// A unit comes after those whose files it includes, and those that its tags or architecture entry name.
fn link_dependencies(units: &mut [Unit], declared: &[Vec<String>], builder: &graph::Builder<'_>) {
    let mut owners: FxHashMap<&str, &Unit> = FxHashMap::default();
    let mut by_name: FxHashMap<(&str, String), Vec<&Unit>> = FxHashMap::default();
    for unit in units.iter() {
        owners.extend(unit.files().map(|file| (file.as_str(), unit)));
        by_name.entry((&unit.root, text::fold(path::name(&unit.basename)))).or_default().push(unit);
    }
    let named = |unit: &Unit, dependency: &String| {
        let dependency = text::fold(dependency);
        let name =
            language::split_prompt_name(path::name(&dependency)).map_or(path::name(&dependency), |(name, _)| name);
        let candidates = by_name.get(&(unit.root.as_str(), name.to_owned()))?;
        let exact = candidates.iter().filter(|other| text::fold(&other.prompt).ends_with(&format!("/{dependency}")));
        exact.min_by_key(|other| other.prompt.len()).or(candidates.first()).map(|other| other.prompt.clone())
    };
    let (graph, mut by_context) = (builder.graph(), FxHashMap::default());
    let depends_on = |(unit, declared): (&Unit, &Vec<String>)| {
        let owners_included =
            || Vec::from_iter(graph.included(unit).into_iter().filter_map(|(file, _)| owners.get(file)));
        let included = by_context.entry(graph.context_key(unit)).or_insert_with(owners_included);
        let included = included.iter().map(|owner| owner.prompt.clone());
        let named = declared.iter().chain(builder.dependencies(unit)).filter_map(|dependency| named(unit, dependency));
        let mut prompts: Vec<_> = included.chain(named).filter(|prompt| *prompt != unit.prompt).collect();
        prompts.sort_unstable();
        prompts.dedup();
        prompts
    };
    let all: Vec<_> = units.iter().zip(declared).map(depends_on).collect();
    units.iter_mut().zip(all).for_each(|(unit, prompts)| unit.depends_on = prompts);
}

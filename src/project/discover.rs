//! Finds the projects of a repository, and which prompts are their units.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::architecture::{self, Architecture};
use super::fault::{Fault, Obstacle, Problem};
use super::language::{self, InformalName};
use super::pddrc::{self, Pddrc};
use super::probe::Probe;
use super::settings::Mapping;
use super::unit::Unit;
use super::yaml::{self, Invalid};
use crate::error::{Error, Result};
use crate::git::{Kind, Repo, Snapshot};
use crate::id::Id;
use crate::{path, text};

#[derive(Default)]
pub struct Project {
    pub root: String,
    pub pddrc: Pddrc,
    /// Each as configured, from `root`, and with symlinks resolved, from the repository's root.
    pub prompt_folders: Vec<(String, String)>,
}

/// A unit before its files are placed.
pub struct Found {
    pub unit: Unit,
    /// The prompt's path below each prompts folder that holds it, longest first.
    pub spellings: Vec<String>,
    /// The folder of its `architecture.json`.
    pub architecture: Option<String>,
}

#[derive(Default)]
pub struct Discovery {
    pub projects: BTreeMap<String, Project>,
    pub architectures: FxHashMap<String, Architecture>,
    pub found: Vec<Found>,
    pub errors: Vec<ConfigError>,
    /// Files whose content was read.
    pub configuration: Vec<String>,
    /// For each `architecture.json` among them, a digest of the modules that it lists.
    pub listings: BTreeMap<String, [u8; 16]>,
    /// The language that each reading of a prompt's name gives, by project and name. Many prompts may have one name.
    informal_languages: FxHashMap<(String, String), Vec<Option<&'static str>>>,
}

/// A `.pddrc` or `architecture.json` that cannot be used.
#[derive(Debug, Serialize, Deserialize)]
pub struct ConfigError {
    pub path: String,
    pub message: String,
    pub line: Option<usize>,
}

impl ConfigError {
    pub fn to_error(&self, snapshot: Snapshot<'_>) -> Error {
        let content = snapshot.read(&self.path).ok().flatten().unwrap_or_default();
        Invalid { message: self.message.clone(), line: self.line }.to_error(&self.path, &text::decode(&content))
    }
}

/// Folders that hold copies and dependencies, never a unit's own files.
pub fn is_in_skipped_folder(file: &str) -> bool {
    path::segments(path::parent(file))
        .any(|folder| folder.starts_with('.') || matches!(folder, "node_modules" | "__pycache__" | "venv"))
}

impl Discovery {
    /// `mapped` prompts are units wherever they lie.
    pub fn run(probe: &Probe<'_>, mapped: &FxHashMap<&str, &Mapping>) -> Result<Self> {
        let mut discovery = Self::default();
        for file in
            probe.named(".pddrc").into_iter().filter(|file| file.ends_with(".pddrc") && !is_in_skipped_folder(file))
        {
            let pddrc = discovery.read(probe, file, |repo, id| Pddrc::parse(&yaml::read(repo, id)?))?;
            discovery.add_project(probe, path::parent(file), pddrc)?;
        }
        let mut prompts: Vec<_> =
            probe.files.iter().filter(|(file, _)| language::prompt_stem(file).is_some()).collect();
        // A symlink to a prompt is a unit only if the prompt is not one already.
        prompts.sort_by_key(|(_, entry)| entry.kind == Kind::Link);
        discovery.add_unconfigured_projects(probe, prompts.iter().map(|(file, _)| file.as_str()))?;
        let mut seen = FxHashSet::default();
        for (file, entry) in prompts {
            let Some(mut found) = discovery.unit_of(probe, file, mapped.get(file.as_str()).copied())? else { continue };
            if entry.kind == Kind::Link {
                match probe.real_path("", file)? {
                    Ok(target) if probe.is_file(&target)? => found.unit.prompt = target,
                    Ok(_) => found.unit.faults.push(Fault::new(file, Problem::UnusableSymlink(Obstacle::Missing))),
                    Err(escape) => found.unit.faults.push(Fault::new(file, Problem::UnusableSymlink(escape.into()))),
                }
            } else if !probe.is_file(file)? {
                found.unit.faults.push(Fault::new(file, Problem::NameIsNotText));
            }
            if seen.insert(found.unit.prompt.clone()) {
                discovery.found.push(found);
            }
        }
        discovery.found.sort_by(|left, right| left.unit.prompt.cmp(&right.unit.prompt));
        Ok(discovery)
    }

    /// A file that cannot be used is recorded, and counts as empty.
    fn read<T: Default>(
        &mut self,
        probe: &Probe<'_>,
        file: &str,
        read: fn(&Repo, Id) -> Result<T, Invalid>,
    ) -> Result<T> {
        self.configuration.push(file.to_owned());
        let Some(id) = probe.snapshot.file(file)? else { return Ok(T::default()) };
        Ok(read(probe.snapshot.repo, id).unwrap_or_else(|Invalid { message, line }| {
            self.errors.push(ConfigError { path: file.to_owned(), message, line });
            T::default()
        }))
    }

    fn add_project(&mut self, probe: &Probe<'_>, root: &str, pddrc: Pddrc) -> Result<()> {
        let fallback = || crate::environment::variable(pddrc::VARIABLES[0]).unwrap_or_else(|| "prompts".to_owned());
        let mut folders: Vec<_> = pddrc.contexts.iter().filter_map(pddrc::Context::own_prompts_folder).collect();
        if pddrc.default_context().is_none() || pddrc.contexts.iter().any(|context| context.prompts_dir.is_none()) {
            folders.push(fallback());
        }
        let mut prompt_folders = Vec::new();
        for folder in folders {
            if let (Some(folder), Ok(real)) = (path::normalize(&folder), probe.real_path(root, &folder)?) {
                prompt_folders.push((folder, real));
            }
        }
        prompt_folders.sort_by(|left, right| (left.1.len(), left).cmp(&(right.1.len(), right)));
        prompt_folders.dedup_by(|later, earlier| later.1 == earlier.1);
        self.projects.insert(root.to_owned(), Project { root: root.to_owned(), pddrc, prompt_folders });
        Ok(())
    }

    /// Where no `.pddrc` governs, the repository's root is a project, and so is any folder that holds `prompts/`.
    fn add_unconfigured_projects<'a>(
        &mut self,
        probe: &Probe<'_>,
        prompts: impl Iterator<Item = &'a str>,
    ) -> Result<()> {
        if self.projects.contains_key("") {
            return Ok(());
        }
        self.add_project(probe, "", Pddrc::default())?;
        for prompt in prompts.filter(|prompt| !is_in_skipped_folder(prompt)) {
            let ungoverned = self
                .project_of(prompt)
                .is_some_and(|project| project.root.is_empty() && project.folders_of(prompt).next().is_none());
            if let Some(root) = prompt.find("/prompts/").map(|end| &prompt[..end]).filter(|_| ungoverned) {
                self.add_project(probe, root, Pddrc::default())?;
            }
        }
        Ok(())
    }

    pub fn project_of(&self, file: &str) -> Option<&Project> {
        path::ancestors(path::parent(file)).find_map(|folder| self.projects.get(folder))
    }

    fn unit_of(&mut self, probe: &Probe<'_>, file: &str, mapping: Option<&Mapping>) -> Result<Option<Found>> {
        let formal = language::split_prompt_name(path::name(file));
        if formal.is_none() && language::informal_readings(path::name(file)).is_empty() {
            return Ok(None);
        }
        let found = match self.locate(file, mapping.is_some()) {
            Some(mut found) => {
                found.architecture = self.architecture_of(probe, &found)?;
                Some(found)
            }
            None => self.listed_unit(probe, file)?,
        };
        let Some(mut found) = found else { return Ok(None) };
        let listed = || self.architectures[found.architecture.as_ref()?].code_of(&found.spellings);
        // Shared fragments are listed too, with themselves as their code.
        let is_code = |file: &&str| language::of_extension(path::extension(file)).is_some();
        let declared =
            mapping.map(|mapping| mapping.code.as_str()).or_else(|| listed().filter(is_code)).map(str::to_owned);
        let needs_evidence = formal.is_none() && declared.is_none();
        let Some((name, language)) = formal.or_else(|| self.informal_name(probe, file, declared.as_deref())) else {
            return Ok(None);
        };
        found.unit.basename = path::join(&found.unit.basename, name);
        found.unit.language = language;
        found.unit.needs_evidence = needs_evidence;
        Ok(Some(found))
    }

    /// The name and language of a prompt that does not end in a known language: those of its declared code, or else
    /// of a file that is named like it.
    fn informal_name<'f>(
        &mut self,
        probe: &Probe<'_>,
        file: &'f str,
        declared: Option<&str>,
    ) -> Option<(&'f str, String)> {
        let readings = language::informal_readings(path::name(file));
        if let Some(code) = declared {
            let language = language::of_extension(path::extension(code)).unwrap_or("text");
            return Some((readings.first()?.name, language.to_owned()));
        }
        let key = (self.project_of(file)?.root.clone(), path::name(file).to_owned());
        if !self.informal_languages.contains_key(&key) {
            let languages = readings.iter().map(|reading| self.language_of_namesake(probe, &key.0, reading)).collect();
            self.informal_languages.insert(key.clone(), languages);
        }
        let mut readings = readings.iter().zip(&self.informal_languages[&key]);
        readings.find_map(|(reading, language)| Some((reading.name, (*language)?.to_owned())))
    }

    fn language_of_namesake(&self, probe: &Probe<'_>, root: &str, reading: &InformalName<'_>) -> Option<&'static str> {
        let fits = |code: &&str| {
            let is_allowed = |extension: &&str| extension.eq_ignore_ascii_case(path::extension(code));
            (reading.extensions.is_empty() || reading.extensions.iter().any(is_allowed)) && self.may_be_code(root, code)
        };
        let namesakes = probe.with_stem(reading.name).into_iter().filter(fits);
        let languages = namesakes.filter_map(|code| language::of_extension(path::extension(code)));
        // `button.tsx` is likelier than the `button.css` beside it.
        languages.min_by_key(|language| !language::is_runnable(language))
    }

    /// Whether a file is the project's own, and no copy or dependency.
    pub fn may_be_code(&self, root: &str, file: &str) -> bool {
        let is_vendored = |local: &str| path::segments(local).any(|folder| matches!(folder, "vendor" | "third_party"));
        !is_in_skipped_folder(file)
            && path::below(file, root).is_some_and(|local| !is_vendored(local))
            && self.project_of(file).is_some_and(|project| project.root == root)
    }

    /// A prompt's place in its project. The basename has only its folders as yet.
    fn locate(&self, file: &str, is_mapped: bool) -> Option<Found> {
        let project = self.project_of(file)?;
        let holders: Vec<_> = project.folders_of(file).collect();
        let (folder, below) = match holders.last() {
            Some(deepest) if is_mapped || !is_in_skipped_folder(holders[0].1) => *deepest,
            None if is_mapped => (path::below(path::parent(file), &project.root).unwrap_or(""), path::name(file)),
            _ => return None,
        };
        let declared = path::join(folder, below);
        let unit = Unit {
            prompt: file.to_owned(),
            context: project.pddrc.for_prompt(&declared).map(|context| context.name.clone()),
            declared_prompt: path::join(&project.root, &declared),
            root: project.root.clone(),
            basename: path::parent(below).to_owned(),
            ..Unit::default()
        };
        let mut spellings: Vec<_> =
            holders.iter().map(|(_, below)| (*below).to_owned()).chain([below.to_owned()]).collect();
        spellings.dedup();
        Some(Found { unit, spellings, architecture: None })
    }

    /// A prompt outside the prompts folders is a unit if the project's `architecture.json` gives its whole path.
    fn listed_unit(&mut self, probe: &Probe<'_>, file: &str) -> Result<Option<Found>> {
        let Some(mut found) = self.locate(file, true).filter(|_| !is_in_skipped_folder(file)) else { return Ok(None) };
        found.spellings = vec![found.unit.local(file).to_owned()];
        found.architecture = self.architecture_of(probe, &found)?;
        let lists_it = |folder: &String| self.architectures[folder].code_of(&found.spellings).is_some();
        Ok(found.architecture.as_ref().is_some_and(lists_it).then_some(found))
    }

    /// The nearest `architecture.json` at or above the prompts folder, within the project.
    fn architecture_of(&mut self, probe: &Probe<'_>, Found { unit, spellings, .. }: &Found) -> Result<Option<String>> {
        let below = spellings.last().map_or("", String::as_str);
        let prompts_folder = unit.declared_prompt.strip_suffix(below).unwrap_or("").trim_end_matches('/');
        for folder in path::ancestors(prompts_folder).take_while(|folder| folder.len() >= unit.root.len()) {
            if self.architectures.contains_key(folder) {
                return Ok(Some(folder.to_owned()));
            }
            if let Ok(file) = probe.real_path(folder, architecture::FILE)?
                && probe.is_file(&file)?
            {
                let architecture = self.read(probe, &file, Architecture::read)?;
                self.listings.insert(file, architecture.digest());
                self.architectures.insert(folder.to_owned(), architecture);
                return Ok(Some(folder.to_owned()));
            }
        }
        Ok(None)
    }
}

impl Project {
    /// The prompts folders that hold `file`, outermost first, each with the path below it.
    fn folders_of<'a>(&'a self, file: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.prompt_folders.iter().filter_map(move |(folder, real)| Some((folder.as_str(), path::below(file, real)?)))
    }
}

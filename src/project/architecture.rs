//! `architecture.json`: where a module's code goes, and what it depends on.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::language;
use super::yaml::Invalid;
use crate::cache::{self, Question, Shelf};
use crate::git::Repo;
use crate::id::Id;
use crate::{path, text};

pub const FILE: &str = "architecture.json";
const VERSIONS_KEPT: usize = 64;

#[derive(Default, Serialize, Deserialize)]
pub struct Architecture {
    modules: Vec<Module>,
    /// By the folded file name of the prompt; for an entry that names no prompt, by that of the code.
    by_name: FxHashMap<String, Vec<usize>>,
    /// By the whole folded `filename`.
    by_filename: FxHashMap<String, Vec<usize>>,
}

#[derive(Serialize, Deserialize)]
pub struct Module {
    pub filename: String,
    pub filepath: String,
    pub dependencies: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "a module: an object with `filename` and `filepath`")]
struct RawModule {
    filename: Value,
    filepath: Value,
    dependencies: Value,
}

#[derive(Deserialize)]
#[serde(expecting = "a list of modules, or an object with `modules`")]
struct Wrapped {
    #[serde(default)]
    modules: Vec<RawModule>,
}

/// The file is often large, and most of it is prose that says nothing of paths.
#[derive(Serialize)]
struct ArchitectureIn(Id);

impl Question for ArchitectureIn {
    type Answer = Architecture;

    fn shelf(&self) -> Option<Shelf> {
        Some(Shelf::new(&FILE, VERSIONS_KEPT))
    }
}

impl Architecture {
    pub fn read(repo: &Repo, id: Id) -> Result<Self, Invalid> {
        if let Some(known) = repo.cache.recall(&ArchitectureIn(id)) {
            return Ok(known);
        }
        let architecture = Self::parse(&super::yaml::read(repo, id)?)?;
        repo.cache.keep(&ArchitectureIn(id), &architecture);
        Ok(architecture)
    }

    /// The same for two versions that list the same modules.
    pub fn digest(&self) -> [u8; 16] {
        cache::digest(&self.modules)
    }

    fn parse(text: &str) -> Result<Self, Invalid> {
        let modules = match text.trim_start().starts_with('[') {
            true => serde_json::from_str(text),
            false => serde_json::from_str(text).map(|wrapped: Wrapped| wrapped.modules),
        };
        let modules = modules.map_err(|error| Invalid { message: error.to_string(), line: Some(error.line()) })?;
        let mut architecture = Self::default();
        for raw in modules {
            let clean =
                |value: &Value| value.as_str().map(|text| text.trim().trim_start_matches("./").replace('\\', "/"));
            let module = Module {
                filename: clean(&raw.filename).unwrap_or_default(),
                filepath: clean(&raw.filepath).unwrap_or_default(),
                dependencies: raw.dependencies.as_array().into_iter().flatten().filter_map(clean).collect(),
            };
            if !module.filepath.is_empty() {
                let names_a_prompt = language::prompt_stem(&module.filename).is_some();
                let key = if names_a_prompt { &module.filename } else { &module.filepath };
                architecture
                    .by_filename
                    .entry(text::fold(&module.filename))
                    .or_default()
                    .push(architecture.modules.len());
                architecture.by_name.entry(text::fold(path::name(key))).or_default().push(architecture.modules.len());
                architecture.modules.push(module);
            }
        }
        Ok(architecture)
    }

    fn named(&self, file_name: &str) -> Vec<&Module> {
        self.by_name.get(&text::fold(file_name)).into_iter().flatten().map(|at| &self.modules[*at]).collect()
    }

    /// The entries whose `filename` is one of these, in any letter case.
    fn spelled<'a>(&'a self, spellings: &[String]) -> Vec<&'a Module> {
        let places = spellings.iter().filter_map(|spelling| self.by_filename.get(&text::fold(spelling)));
        places.flatten().map(|at| &self.modules[*at]).collect()
    }

    /// The code of the entry that gives the prompt exactly one of these paths.
    pub fn code_of(&self, spellings: &[String]) -> Option<&str> {
        let exact = self.spelled(spellings).into_iter().find(|module| spellings.contains(&module.filename));
        exact.map(|module| module.filepath.as_str())
    }

    /// Whether several entries have this prompt's file name.
    pub fn is_shared(&self, prompt: &str) -> bool {
        let places = self.by_name.get(&text::fold(path::name(prompt))).map_or(&[][..], Vec::as_slice);
        places.array_windows().any(|&[one, next]| self.modules[one].filepath != self.modules[next].filepath)
    }

    /// The entries that fit a prompt best. `spellings` are its paths below each prompts folder, longest first;
    /// `is_taken` tells whether an entry's `filename` is another prompt's.
    pub fn entries_for(&self, spellings: &[String], is_taken: impl Fn(&str) -> bool) -> Vec<&Module> {
        let spelled = self.spelled(spellings);
        if let Some(module) = spelled.iter().find(|module| spellings.contains(&module.filename)).or(spelled.first()) {
            return vec![module];
        }
        let file_name = spellings.first().map_or("", |spelling| path::name(spelling));
        let candidates = self.named(file_name);
        let by_code_name = language::split_prompt_name(file_name)
            .and_then(|(name, language)| Some(self.named(&format!("{name}.{}", language::extension(&language)?))));
        let mut found = if candidates.is_empty() { by_code_name.unwrap_or_default() } else { candidates };
        found.retain(|module| !is_taken(&module.filename));
        found.dedup_by_key(|module| &module.filepath);
        found
    }
}

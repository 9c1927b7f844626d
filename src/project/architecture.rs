//! `architecture.json`: where a module's code goes, and what it depends on.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::language;
use super::yaml::Invalid;
use crate::{path, text};

pub const FILE: &str = "architecture.json";

#[derive(Default)]
pub struct Architecture {
    modules: Vec<Module>,
    /// By the folded file name of the prompt; for an entry that names no prompt, by that of the code.
    by_name: FxHashMap<String, Vec<usize>>,
}

pub struct Module {
    filename: String,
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

impl Architecture {
    pub fn parse(text: &str) -> Result<Self, Invalid> {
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
                let key = if module.filename.ends_with(".prompt") { &module.filename } else { &module.filepath };
                architecture.by_name.entry(text::fold(path::name(key))).or_default().push(architecture.modules.len());
                architecture.modules.push(module);
            }
        }
        Ok(architecture)
    }

    fn named(&self, file_name: &str) -> Vec<&Module> {
        self.by_name.get(&text::fold(file_name)).into_iter().flatten().map(|at| &self.modules[*at]).collect()
    }

    pub fn lists(&self, prompt: &str) -> bool {
        self.named(path::name(prompt)).iter().any(|module| module.filename == prompt)
    }

    /// Whether several entries have this prompt's file name.
    pub fn is_shared(&self, prompt: &str) -> bool {
        self.named(path::name(prompt)).windows(2).any(|pair| pair[0].filepath != pair[1].filepath)
    }

    /// The entries that fit a prompt best. `spellings` are its paths below each prompts folder, longest first;
    /// `is_taken` tells whether an entry's `filename` is another prompt's.
    pub fn entries_for(&self, spellings: &[String], is_taken: impl Fn(&str) -> bool) -> Vec<&Module> {
        let file_name = spellings.first().map_or("", |spelling| path::name(spelling));
        let candidates = self.named(file_name);
        let exact = spellings.iter().find_map(|spelling| candidates.iter().find(|module| module.filename == *spelling));
        let folded = || {
            spellings.iter().find_map(|spelling| {
                candidates.iter().find(|module| text::fold(&module.filename) == text::fold(spelling))
            })
        };
        if let Some(module) = exact.or_else(folded) {
            return vec![module];
        }
        let by_code_name = language::split_prompt_name(file_name)
            .and_then(|(name, language)| Some(self.named(&format!("{name}.{}", language::extension(&language)?))));
        let mut found = if candidates.is_empty() { by_code_name.unwrap_or_default() } else { candidates };
        found.retain(|module| !is_taken(&module.filename));
        found.dedup_by_key(|module| &module.filepath);
        found
    }
}

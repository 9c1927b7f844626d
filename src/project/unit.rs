//! A unit: a prompt, and where its code, example and tests are.

use serde::{Deserialize, Serialize};

use super::fault::Fault;
use super::placed::Placed;
use crate::path;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Unit {
    /// With symlinks resolved, like every other path here.
    pub prompt: String,
    /// The same file as the configuration spells it.
    pub declared_prompt: String,
    /// The project's folder, where pdd runs.
    pub root: String,
    pub basename: String,
    pub language: String,
    pub context: Option<String>,
    pub code: Placed,
    pub example: Placed,
    pub test: Placed,
    pub other_tests: Vec<String>,
    /// Set when `code` is not where the configuration puts it.
    pub inference: Option<Inference>,
    /// Where pdd writes the fingerprint, then any other file that may be this unit's.
    pub fingerprints: Vec<String>,
    /// Where `accept` writes if pdd gives another unit's fingerprint the same name. It is among `fingerprints`.
    pub own_fingerprint: Option<String>,
    /// Whether another unit has the same basename, so that the basename alone does not name this one.
    pub shares_basename: bool,
    /// Whether the project uses pdd's strict mode, whose signed records replace fingerprints.
    pub strict: bool,
    /// Prompts of the units that come first.
    pub depends_on: Vec<String>,
    /// The other prompts that have the same code.
    pub shares_code_with: Vec<String>,
    /// Its prompt's name ends in no language that pdd knows, so it is a unit only if evidence shows its code.
    pub needs_evidence: bool,
    pub faults: Vec<Fault>,
    /// The prompt's place in the include graph.
    pub(super) source: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inference {
    pub configured: Placed,
    /// The example and test that go with the configured code.
    pub configured_companions: [Placed; 2],
    /// Files with the unit's name: one if `code` was inferred; several if none fits best.
    pub candidates: Vec<String>,
    /// If there are none, files with a part of its name, such as `page.tsx` for `home_page`.
    pub partly_named: Vec<String>,
}

impl Unit {
    /// Code that no prompt is known for, whose history is wanted all the same.
    pub fn without_prompt(code: Placed) -> Self {
        Self { prompt: format!("{}.prompt", code.path), code, ..Self::default() }
    }

    pub fn tests(&self) -> impl Iterator<Item = &String> {
        [&self.test.path].into_iter().chain(&self.other_tests)
    }

    /// The files of which evidence may show one to be its code.
    pub fn possible_code(&self) -> impl Iterator<Item = &String> {
        self.inference.iter().flat_map(|inference| inference.candidates.iter().chain(&inference.partly_named))
    }

    /// The prompt, code, example and tests.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        [&self.prompt, &self.code.path, &self.example.path].into_iter().chain(self.tests())
    }

    pub fn run_reports(&self) -> impl Iterator<Item = String> {
        self.fingerprints.iter().map(|fingerprint| format!("{}_run.json", path::without_extension(fingerprint)))
    }

    /// The shortest name that means this unit alone.
    pub fn name(&self) -> &str {
        if self.shares_basename { &self.prompt } else { &self.basename }
    }

    /// A path as pdd, running in the project's folder, sees it.
    pub fn local<'a>(&self, file: &'a str) -> &'a str {
        path::below(file, &self.root).unwrap_or(file)
    }
}

//! A unit: a prompt, and where its code, example and tests are.

use serde::{Deserialize, Serialize};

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
    /// Whether another unit has the same basename, so that the basename alone does not name this one.
    pub shares_basename: bool,
    /// Whether the project uses pdd's strict mode, whose signed records replace fingerprints.
    pub strict: bool,
    /// Prompts of the units that come first.
    pub depends_on: Vec<String>,
    pub faults: Vec<Fault>,
    /// The prompt's place in the include graph.
    pub(super) source: u32,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Placed {
    pub path: String,
    pub rule: Rule,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    Mapping,
    Architecture,
    Template,
    Folder,
    Variable,
    #[default]
    Default,
    Beside,
    Inferred,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inference {
    pub configured: Placed,
    /// One if `code` was inferred; several if none fits best.
    pub candidates: Vec<String>,
}

/// Why a unit cannot be judged or generated.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub path: String,
    pub line: Option<u32>,
    pub message: String,
    /// The tag may be only a mention in prose: it is a fault only if this file once existed.
    pub if_ever_existed: Option<String>,
}

impl Fault {
    pub fn new(path: &str, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line: None, message: message.into(), if_ever_existed: None }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(out, "{}:{line}: {}", self.path, self.message),
            None => write!(out, "{}: {}", self.path, self.message),
        }
    }
}

impl Rule {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Mapping => "a mapping in .pdd-hook.yaml",
            Self::Architecture => "architecture.json",
            Self::Template => "an outputs template in .pddrc",
            Self::Folder => "an output path in .pddrc",
            Self::Variable => "a PDD_*_OUTPUT_PATH variable",
            Self::Default => "pdd's default",
            Self::Beside => "the test beside the code",
            Self::Inferred => "inferred from its name",
        }
    }
}

impl Unit {
    pub fn tests(&self) -> impl Iterator<Item = &String> {
        [&self.test.path].into_iter().chain(&self.other_tests)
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

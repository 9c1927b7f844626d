//! The record of one sync of one unit: its backups, how far it got, and what it is about to write.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::agenda::Step;
use crate::error::{Error, Result};
use crate::files;
use crate::ledger::{Fate, HandEdit};
use crate::project::fingerprint::{sha256, to_json};
use crate::project::sync_record::{SymbolRecord, SyncRecord};
use crate::verdict::plan::Operation;

const VERSION: u32 = 2;
const FILE: &str = "journal.json";

/// The SHA-256 of a file's content, which names its copy in the journal's folder. `None` for no file.
pub type Version = Option<String>;
pub type Versions = BTreeMap<String, Version>;

/// A file's version now, without backing it up. `None` too if it cannot be read.
pub fn version_on_disk(root: &Path, file: &str) -> Version {
    files::read(&root.join(file)).ok().flatten().map(|content| sha256(&content))
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Journal {
    #[serde(skip)]
    pub folder: PathBuf,
    version: u32,
    pub prompt: String,
    pub state: State,
    /// What is left to do.
    pub steps: Vec<Step>,
    /// The commit that HEAD was at.
    pub began_at: Option<String>,
    /// The user's own version of each file that the sync has seen: what `restore` brings back.
    pub before: Versions,
    /// Each of those files as the sync last saw or wrote it.
    pub after: Versions,
    /// Files about to be replaced by their `after` version, with the version that they have now.
    pub writing: Versions,
    /// pdd's own records as they were before the operation that is running.
    pub records: Versions,
    /// Those of the `before` versions that a commit, or the sync before this one, holds too.
    pub has_other_copy: Versions,
    pub example_is_generated: bool,
    /// The test file as this sync wrote it. Only then may a repair change it.
    pub own_test: Version,
    /// `None` until the ledger has been read.
    pub kept: Option<Kept>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Running,
    /// The answer could not be used, and waits for the user.
    Unmerged(Answer),
    /// The answer came while other files were checked out.
    Interrupted(Answer),
    Finished,
    Restored,
}

/// What an operation produced for a file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub operation: Operation,
    pub file: String,
    pub version: String,
}

/// What in the code is not the sync's own work.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Kept {
    pub symbols: BTreeMap<String, SymbolRecord>,
    /// The symbols whose hand edits were given up, and those whose hand edits the model dropped in vain.
    pub retired: Vec<String>,
    pub put_back: Vec<String>,
}

impl Kept {
    pub fn of<'a>(edits: impl IntoIterator<Item = &'a Arc<HandEdit>>) -> Self {
        let mut kept = Self::default();
        kept.add(edits);
        kept
    }

    pub fn add<'a>(&mut self, edits: impl IntoIterator<Item = &'a Arc<HandEdit>>) {
        for edit in edits {
            let is_guarded = matches!(edit.fate, Fate::Guarded(_)) && edit.commit.committed().is_none();
            if edit.fate.is_listed() || is_guarded {
                let record = self.symbols.entry(edit.symbol.clone()).or_default();
                let ids = edit.places.iter().flat_map(|place| place.standing.iter().copied().chain(place.replaced()));
                if is_guarded { &mut record.guarded } else { &mut record.hand_edits }
                    .extend(ids.map(SyncRecord::short));
            }
        }
    }
}

impl Journal {
    pub fn new(folder: PathBuf, prompt: &str) -> Self {
        Self { folder, version: VERSION, prompt: prompt.to_owned(), ..Self::default() }
    }

    /// `None` if the sync died before it recorded anything, and so before it changed anything.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let file = folder.join(FILE);
        let unusable = |error: Error| {
            error.about(&file.display().to_string()).help("the backups are beside it; move the folder away to go on")
        };
        let Some(content) = files::read(&file)? else { return Ok(None) };
        let stored: serde_json::Value = serde_json::from_slice(&content).map_err(|error| unusable(error.into()))?;
        let journal = match stored["version"].as_u64() {
            Some(1) => serde_json::from_value(super::journal_v1::upgrade(stored)),
            Some(2) => serde_json::from_value(stored),
            _ => return Err(unusable(Error::new("a newer pdd-hook wrote it"))),
        };
        Ok(Some(Self { folder: folder.to_owned(), ..journal.map_err(|error| unusable(error.into()))? }))
    }

    pub fn is_over(&self) -> bool {
        matches!(self.state, State::Finished | State::Restored)
    }

    pub fn is_due(&self, operation: Operation) -> bool {
        self.steps.contains(&Step::Pdd(operation))
    }

    pub fn finish(&mut self, step: Step) {
        if let Some(at) = self.steps.iter().position(|pending| *pending == step) {
            self.steps.remove(at);
        }
    }

    /// Makes an operation the next one, apart from a generation that is due.
    pub fn add_after_generate(&mut self, operation: Operation) {
        if !self.is_due(operation) {
            let generate = self.steps.iter().position(|step| *step == Step::Pdd(Operation::Generate));
            self.steps.insert(generate.map_or(0, |at| at + 1), Step::Pdd(operation));
        }
    }

    pub fn has_written(&self, file: &str) -> bool {
        self.before.get(file) != self.after.get(file)
    }

    pub fn save(&self) -> Result<()> {
        files::write(&self.folder.join(FILE), &to_json(self)?)
    }

    pub fn store(&self, content: &[u8]) -> Result<String> {
        let version = sha256(content);
        if !self.folder.join(&version).exists() {
            files::write_private(&self.folder.join(&version), content)?;
        }
        Ok(version)
    }

    /// Empty for no file.
    pub fn load(&self, version: &Version) -> Result<Vec<u8>> {
        Ok(version.as_ref().map(|version| fs_err::read(self.folder.join(version))).transpose()?.unwrap_or_default())
    }

    /// Backs a file up as it is on disk now.
    pub fn back_up(&self, root: &Path, file: &str) -> Result<Version> {
        let path = files::inside(root, file)?;
        let Some(content) = files::read(&path).map_err(|error| error.about(file))? else { return Ok(None) };
        let version = self.store(&content)?;
        files::copy_permissions(&path, &self.folder.join(&version));
        Ok(Some(version))
    }

    pub fn known(&self, file: &str) -> Version {
        self.after.get(file).cloned().flatten()
    }

    /// Backs a file up, and takes any version that the sync did not write for the user's. Tells whether it is news.
    pub fn observe(&mut self, root: &Path, file: &str) -> Result<bool> {
        let now = self.back_up(root, file)?;
        let known = self.after.insert(file.to_owned(), now.clone());
        if known.as_ref() != Some(&now) {
            self.before.insert(file.to_owned(), now.clone());
        }
        Ok(known.is_some_and(|known| known != now))
    }

    /// Queues a write. It happens with the next `commit`, unless the file has changed since it was last observed.
    pub fn stage(&mut self, file: &str, content: Option<&[u8]>) -> Result<()> {
        let version = content.map(|content| self.store(content)).transpose()?;
        let known = self.after.insert(file.to_owned(), version).flatten();
        self.writing.entry(file.to_owned()).or_insert(known);
        Ok(())
    }

    /// Records the state and then makes the queued writes, so that a resumed sync can finish them.
    pub fn commit(&mut self, root: &Path) -> Result<()> {
        self.save()?;
        for (file, expected) in &self.writing {
            if self.back_up(root, file)? == *expected {
                self.put(root, file, &self.known(file))?;
            }
        }
        if !std::mem::take(&mut self.writing).is_empty() {
            self.save()?;
        }
        Ok(())
    }

    pub fn put(&self, root: &Path, file: &str, version: &Version) -> Result<()> {
        let path = files::inside(root, file)?;
        if version.is_some() { files::write(&path, &self.load(version)?) } else { files::remove(&path) }
    }

    /// Saves a version under its file's name, for the user to compare with theirs.
    pub fn show(&self, file: &str, content: &[u8]) -> Result<PathBuf> {
        let path = self.folder.join("generated").join(crate::path::name(file));
        files::write_private(&path, content).map(|()| path)
    }
}

//! The record of one sync of one unit: its backups, how far it got, and what it is about to write.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::agenda::Step;
use crate::error::{Error, Result};
use crate::files;
use crate::project::fingerprint::{sha256, to_json};
use crate::verdict::plan::Operation;

const VERSION: u32 = 1;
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
    pub is_finished: bool,
    pub is_restored: bool,
    pub steps: Vec<Step>,
    /// The ids of the prompt and the code in HEAD when the sync began.
    pub committed: [Option<String>; 2],
    /// The files that held nothing but generated text when the sync began, with that version.
    pub pristine: BTreeMap<String, String>,
    /// The user's own version of each file that the sync has seen: what `restore` brings back.
    pub before: Versions,
    /// Each of those files as the sync last saw or wrote it.
    pub after: Versions,
    /// Files about to be replaced by their `after` version, with the version that they have now.
    pub writing: Versions,
    /// pdd's own records as they were before the operation that is running.
    pub records: Versions,
    /// The code without its hand edits, if that is known.
    pub generated: Version,
    /// The prompt that the code was built from.
    pub built_from: Version,
    /// The prompt before the user's open edits, which `update` must not drop.
    pub prompt_before_edits: Version,
    /// Whether some hand edit is open, so that `update` must change the prompt.
    pub has_open_edits: bool,
    /// Whether only includes changed, so that `generate` may rightly change nothing.
    pub is_context_only: bool,
    pub example_is_generated: bool,
    /// The test file that this sync wrote, the only one that it may replace.
    pub own_test: Version,
    /// What an operation produced that could not be merged.
    pub rejected: Option<Rejected>,
    /// The user chose generated code over their own edits.
    pub took_generated: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Rejected {
    pub operation: Operation,
    pub file: String,
    pub version: String,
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
        match serde_json::from_slice::<Self>(&content).map_err(|error| unusable(error.into()))? {
            journal if journal.version == VERSION => Ok(Some(Self { folder: folder.to_owned(), ..journal })),
            _ => Err(unusable(Error::new("a newer pdd-hook wrote it"))),
        }
    }

    pub fn save(&self) -> Result<()> {
        files::write(&self.folder.join(FILE), &to_json(self)?)
    }

    pub fn store(&self, content: &[u8]) -> Result<String> {
        let version = sha256(content);
        if !self.folder.join(&version).exists() {
            files::write(&self.folder.join(&version), content)?;
        }
        Ok(version)
    }

    /// Empty for no file.
    pub fn load(&self, version: &Version) -> Result<Vec<u8>> {
        Ok(version.as_ref().map(|version| fs_err::read(self.folder.join(version))).transpose()?.unwrap_or_default())
    }

    /// Backs a file up as it is on disk now.
    pub fn back_up(&self, root: &Path, file: &str) -> Result<Version> {
        files::read(&files::inside(root, file)?)
            .map_err(|error| error.about(file))?
            .map(|content| self.store(&content))
            .transpose()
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
        files::write(&path, content).map(|()| path)
    }
}

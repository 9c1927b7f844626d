//! pdd's fingerprints and run reports, and the hashes in them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::bytes::{NoExpand, Regex};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::sync_record::SyncRecord;
use super::unit::Unit;
use crate::error::Result;
use crate::git::{Repo, Snapshot};
use crate::id::Id;
use crate::{files, path, text};

/// The release of pdd whose formats these are.
const PDD_VERSION: &str = "0.0.310";

type Hashes = BTreeMap<String, Option<String>>;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Fingerprint {
    pub pdd_version: String,
    pub timestamp: String,
    pub command: String,
    pub prompt_hash: Option<String>,
    pub code_hash: Option<String>,
    pub example_hash: Option<String>,
    pub test_hash: Option<String>,
    pub test_files: Option<Hashes>,
    pub include_deps: Option<Hashes>,
    /// Ours. pdd reads past it, and drops it when it next writes the file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pdd_hook: Option<Annotation>,
    /// What a newer pdd or another tool put in the file that this one replaces.
    #[serde(flatten, skip_deserializing)]
    unknown: Keys,
}

type Keys = serde_json::Map<String, serde_json::Value>;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Annotation {
    /// The reason given to `accept`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<String>,
    /// A hash of everything that the prompt includes, of which `prompt_hash` covers only a part.
    pub context: String,
    /// The code holds hand edits. `sync` says which.
    pub holds_hand_edits: bool,
    /// The example is as `sync` generated it, so a later sync may replace it.
    pub example_is_generated: bool,
    /// The merge driver joined two fingerprints into this one.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_merged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sync: Option<SyncRecord>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct RunReport {
    pub timestamp: String,
    pub exit_code: i32,
    pub tests_passed: u32,
    pub tests_failed: u32,
    pub coverage: f64,
    pub test_hash: Option<String>,
    pub test_files: Option<Hashes>,
}

/// A file that is corrupt, or lacks a required field, counts as absent.
pub fn parse<T: serde::de::DeserializeOwned>(repo: &Repo, id: Id) -> Option<T> {
    serde_json::from_str(&text::decode(&repo.blob(id).ok()?)).ok()
}

pub fn to_json(record: &impl Serialize) -> Result<Vec<u8>> {
    Ok((serde_json::to_string_pretty(record)? + "\n").into_bytes())
}

pub fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%S%.6f+00:00").to_string()
}

pub fn sha256(content: &[u8]) -> String {
    hex::encode(Sha256::digest(content))
}

/// The content with each `$Id: ... $` put back to `$Id$`, as the `ident` attribute stores it, if it has any.
fn without_ids(content: &[u8]) -> Option<Vec<u8>> {
    static ID: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"(?-u)\$Id: [0-9a-f]+ \$").ok());
    memchr::memmem::find(content, b"$Id: ")?;
    Some(ID.as_ref()?.replace_all(content, NoExpand(b"$Id$")).into_owned())
}

/// A file of the working tree, in a form that other clones can have too. After an edit, its `$Id$` is the id of an
/// earlier version, which no checkout will write again.
fn read_lasting(snapshot: Snapshot<'_>, file: &str) -> Result<Option<Vec<u8>>> {
    let Some((content, id)) = snapshot.read_checked_out(file)?.zip(snapshot.file(file)?) else { return Ok(None) };
    let repo = snapshot.repo;
    let is_stale = |_: &Vec<u8>| repo.is_converted(file) && repo.when_checked_out(file, id).as_ref() != Some(&content);
    Ok(Some(without_ids(&content).filter(is_stale).unwrap_or(content)))
}

fn any_form_matches(content: &[u8], expected: &str) -> bool {
    any_ending_matches(content, expected)
        || without_ids(content).is_some_and(|form| any_ending_matches(&form, expected))
}

/// pdd hashes what is on disk, which under autocrlf is not what git stores. So try each line ending.
fn any_ending_matches(content: &[u8], expected: &str) -> bool {
    use bstr::ByteSlice;
    let matches = |content: &[u8]| sha256(content).eq_ignore_ascii_case(expected);
    matches(content) || {
        let unix = content.replace("\r\n", "\n");
        unix.len() != content.len() && matches(&unix) || matches(&unix.replace("\n", "\r\n"))
    }
}

#[derive(Serialize)]
struct HasHash<'a> {
    file: Id,
    sha256: &'a str,
}

impl crate::cache::Question for HasHash<'_> {
    type Answer = bool;
}

/// Whether a version of a file has this hash, as git stores it or as it checks it out.
/// A Git LFS pointer names the hash of the real content.
pub fn file_matches(repo: &Repo, file: &str, id: Id, expected: Option<&str>) -> Result<bool> {
    let Some(expected) = expected else { return Ok(false) };
    let matches_as_stored = repo.cache.answer(&HasHash { file: id, sha256: expected }, || {
        let content = repo.blob(id)?;
        Ok(text::lfs_hash(&content) == Some(expected) || any_form_matches(&content, expected))
    })?;
    Ok(matches_as_stored || repo.when_checked_out(file, id).is_some_and(|form| any_ending_matches(&form, expected)))
}

/// The references that pdd's hash sees, which are not the ones that it expands.
fn hashed_references(prompt: &[u8]) -> BTreeSet<String> {
    static FORMS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        [r"(?-u)<include\b[^>]*>([^\r\n]*?)</include>", r"(?-u)```<([^>]*?)>```"]
            .iter()
            .filter_map(|form| Regex::new(form).ok())
            .collect()
    });
    if ["<include", "```<"].iter().all(|start| memchr::memmem::find(prompt, start.as_bytes()).is_none()) {
        return BTreeSet::new();
    }
    FORMS
        .iter()
        .flat_map(|form| form.captures_iter(prompt))
        .map(|found| String::from_utf8_lossy(&found[1]).trim().to_owned())
        .collect()
}

/// A prompt and the files that its hash covers, in order.
struct HashedPrompt {
    prompt: Vec<u8>,
    files: Vec<(String, Vec<u8>)>,
}

impl HashedPrompt {
    /// A prompt without tags is hashed with the `remembered` files of its earlier fingerprint.
    fn read(
        snapshot: Snapshot<'_>,
        read: impl Fn(&str) -> Result<Option<Vec<u8>>>,
        root: &str,
        prompt_path: &str,
        remembered: Option<&Hashes>,
    ) -> Result<Self> {
        let prompt = read(prompt_path)?.unwrap_or_default();
        let references = hashed_references(&prompt);
        let (references, folders) = match remembered {
            Some(remembered) if references.is_empty() => (remembered.keys().cloned().collect(), vec![root]),
            _ => (references, vec![path::parent(prompt_path), root]),
        };
        let mut files = Vec::new();
        for reference in references.iter().filter(|reference| !path::is_absolute(reference)) {
            for folder in &folders {
                if let Ok(file) = snapshot.real_path(&path::join(folder, reference))?
                    && let Some(content) = read(&file)?
                {
                    files.push((file, content));
                    break;
                }
            }
        }
        Ok(Self { prompt, files })
    }

    /// The prompt with the files that a fingerprint lists, if its tags lead to others.
    fn with_listed(&self, snapshot: Snapshot<'_>, root: &str, listed: &Hashes) -> Option<Self> {
        let mut paths: Vec<String> = listed.keys().map(|file| path::join(root, file)).collect();
        paths.sort();
        if paths.iter().all(|listed| self.files.iter().any(|(file, _)| file == listed)) {
            return None;
        }
        let mut files = Vec::new();
        for path in paths {
            let file = snapshot.real_path(&path).ok()?.ok()?;
            let content = snapshot.read(&file).ok()??;
            files.push((file, content));
        }
        Some(Self { prompt: self.prompt.clone(), files })
    }

    fn include_hashes(&self, unit: &Unit) -> Hashes {
        self.files.iter().map(|(file, content)| (unit.local(file).to_owned(), Some(sha256(content)))).collect()
    }

    fn matches(&self, expected: &str) -> bool {
        // Older releases of pdd hashed the prompt alone.
        any_form_matches(&self.bytes(), expected)
            || !self.files.is_empty() && any_ending_matches(&self.prompt, expected)
    }

    /// The same files as git checks them out, if that changes any.
    fn checked_out(mut self, snapshot: Snapshot<'_>, prompt_path: &str) -> Result<Option<Self>> {
        let mut is_changed = false;
        let included = self.files.iter_mut().map(|(file, content)| (file.as_str(), content));
        for (file, content) in included.chain([(prompt_path, &mut self.prompt)]) {
            if let Some(form) = snapshot.file(file)?.and_then(|id| snapshot.repo.when_checked_out(file, id)) {
                (*content, is_changed) = (form, true);
            }
        }
        Ok(is_changed.then_some(self))
    }

    fn bytes(&self) -> Vec<u8> {
        bstr::concat([&self.prompt].into_iter().chain(self.files.iter().map(|(_, content)| content)))
    }
}

impl Fingerprint {
    pub fn matches_prompt(&self, snapshot: Snapshot<'_>, root: &str, prompt: &str) -> Result<bool> {
        let Some(expected) = &self.prompt_hash else { return Ok(false) };
        let hashed =
            match HashedPrompt::read(snapshot, |file| snapshot.read(file), root, prompt, self.include_deps.as_ref()) {
                Err(error) if error.cause == crate::error::Cause::Unavailable => return Ok(false),
                other => other?,
            };
        // Where a tag leads can depend on the symlink through which pdd was given the prompt.
        let as_listed = || hashed.with_listed(snapshot, root, self.include_deps.as_ref()?);
        Ok(hashed.matches(expected)
            || as_listed().is_some_and(|form| form.matches(expected))
            || hashed.checked_out(snapshot, prompt)?.is_some_and(|form| form.matches(expected)))
    }

    pub fn matches_includes(&self, snapshot: Snapshot<'_>, root: &str) -> Result<bool> {
        for (file, hash) in self.include_deps.iter().flatten() {
            let Ok(file) = snapshot.real_path(&path::join(root, file))? else { return Ok(false) };
            let matches = |id| file_matches(snapshot.repo, &file, id, hash.as_deref()).unwrap_or(false);
            if !snapshot.file(&file)?.is_some_and(matches) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub fn is_acceptance(&self) -> bool {
        self.pdd_hook.as_ref().is_some_and(|annotation| annotation.accepted.is_some())
    }

    /// The fingerprint that pdd would write for these files of a working tree.
    pub fn take(snapshot: Snapshot<'_>, unit: &Unit, command: &str, annotation: Annotation) -> Result<Self> {
        let hash =
            |file: &str| Ok::<_, crate::error::Error>(read_lasting(snapshot, file)?.map(|content| sha256(&content)));
        let hashed = HashedPrompt::read(snapshot, |file| read_lasting(snapshot, file), &unit.root, &unit.prompt, None)?;
        let mut fingerprint = Self {
            pdd_version: PDD_VERSION.to_owned(),
            timestamp: now(),
            command: command.to_owned(),
            prompt_hash: Some(sha256(&hashed.bytes())),
            code_hash: hash(&unit.code.path)?,
            example_hash: hash(&unit.example.path)?,
            test_hash: hash(&unit.test.path)?,
            test_files: Some(test_hashes(snapshot, unit)?),
            include_deps: Some(hashed.include_hashes(unit)),
            pdd_hook: Some(annotation),
            unknown: Keys::new(),
        };
        let known = serde_json::to_value(&fingerprint)?;
        let earlier = files::read(&files::inside(&snapshot.repo.root, &unit.fingerprints[0])?)?.unwrap_or_default();
        fingerprint.unknown = serde_json::from_str(&text::decode(&earlier)).unwrap_or_default();
        fingerprint.unknown.retain(|key, _| known.get(key).is_none());
        Ok(fingerprint)
    }
}

/// `prompt_hash` and `include_deps` for a snapshot that is not checked out.
pub fn prompt_hashes(snapshot: Snapshot<'_>, unit: &Unit) -> Result<(String, Hashes)> {
    let hashed = HashedPrompt::read(snapshot, |file| snapshot.read(file), &unit.root, &unit.prompt, None)?;
    Ok((sha256(&hashed.bytes()), hashed.include_hashes(unit)))
}

/// The hashes of the tests as pdd counts them: every sibling that starts like the first.
pub fn test_hashes(snapshot: Snapshot<'_>, unit: &Unit) -> Result<Hashes> {
    let test = &unit.test.path;
    let mut hashes = Hashes::new();
    for file in snapshot.files_starting_with(path::parent(test), path::stem(test))? {
        if path::extension(&file) == path::extension(test) {
            hashes.insert(
                path::name(&file).to_owned(),
                snapshot.read_checked_out(&file)?.map(|content| sha256(&content)),
            );
        }
    }
    Ok(hashes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn references_are_those_of_pdds_hash_not_of_its_expansion() {
        let prompt = b"```\n<include mode=\"x\"> b </include>\n```\n<include>\nc\n</include> ```<a>``` <include-many>d</include-many>";
        assert_eq!(hashed_references(prompt).into_iter().collect::<Vec<_>>(), ["a", "b"]);
    }
}

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Exit;
use crate::engine::fingerprint_merge::{self, Incoming, Records};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::project::fingerprint;
use crate::{files, terminal, text};

#[derive(clap::Args)]
pub struct Arguments {
    /// Our version, which is replaced by the result
    ours: PathBuf,
    theirs: PathBuf,
    /// The fingerprint's path in the repository
    path: String,
    /// Git's label for their side
    label: String,
}

/// An error leaves our version as it was, for the text merge that git tries next.
pub fn run(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    repo.may_download = false;
    let path = &arguments.path;
    let (our_bytes, their_bytes) = (read(&arguments.ours)?, read(&arguments.theirs)?);
    let records = Records { ours: parse(&our_bytes, path)?, theirs: parse(&their_bytes, path)? };
    let retaken =
        incoming(repo, &arguments.label).map(|incoming| fingerprint_merge::retake(repo, path, &records, incoming));
    // Their version, unchanged, claims nothing about the merged files, and so history decides.
    let result = match retaken {
        Some(Ok(Some(record))) => fingerprint::to_json(&record)?,
        Some(Err(error)) => {
            terminal::warn(&format!("{path} is kept as their side has it: {error}"));
            their_bytes
        }
        _ => their_bytes,
    };
    files::write(&std::path::absolute(&arguments.ours)?, &result)?;
    Ok(Exit::Passed)
}

fn read(file: &Path) -> Result<Vec<u8>> {
    files::read(file)?.ok_or_else(|| Error::new("there is no such file").about(&file.to_string_lossy()))
}

fn parse(content: &[u8], path: &str) -> Result<Value> {
    let record = serde_json::from_str(&text::decode(content)).ok().filter(Value::is_object);
    record.ok_or_else(|| Error::new("one side is not a JSON object, so it is merged as text").about(path))
}

/// `git merge` names the commit in a variable. A rebase or a cherry-pick starts its label with the abbreviated id.
fn incoming(repo: &Repo, label: &str) -> Option<Incoming> {
    let commit = |id: &str| id.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| repo.resolve(id).ok()?)?;
    let merged = std::env::vars_os().find_map(|(name, _)| commit(name.to_str()?.strip_prefix("GITHEAD_")?));
    merged.map(Incoming::Merged).or_else(|| commit(label.split_once(" (")?.0).map(Incoming::Replayed))
}

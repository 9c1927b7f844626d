//! Registers the merge driver for fingerprints. It goes in the git directory, so that it works on every branch.

use std::path::PathBuf;

use bstr::ByteSlice;

use crate::error::Result;
use crate::git::{MERGE_DRIVER, Repo};
use crate::{files, text};

fn attributes_file(repo: &Repo) -> Result<PathBuf> {
    let file = repo.common_dir()?.join("info/attributes");
    Ok(dunce::canonicalize(&file).unwrap_or(file))
}

fn attribute() -> String {
    format!("**/.pdd/meta/**/*.json merge={MERGE_DRIVER}")
}

fn is_ours(line: &[u8]) -> bool {
    line.trim_ascii() == attribute().as_bytes()
}

fn has_attribute(repo: &Repo) -> Result<bool> {
    Ok(files::read(&attributes_file(repo)?)?.unwrap_or_default().lines().any(is_ours))
}

pub fn is_registered(repo: &Repo) -> bool {
    has_attribute(repo).unwrap_or(false) && repo.git().merge_driver().is_some()
}

/// Tells whether that changed anything.
pub fn register(repo: &Repo) -> Result<bool> {
    let binary = dunce::canonicalize(std::env::current_exe()?)?.to_string_lossy().replace('\\', "/");
    // Without the fallback, a missing binary would leave a conflict that has no markers.
    let command = format!(
        "{} merge-fingerprint -- %A %B %P %Y || git merge-file -L ours -L base -L theirs %A %O %B",
        text::shell_word(&binary).replace('%', "%%")
    );
    let is_configured = repo.git().merge_driver().as_ref() == Some(&command);
    if !is_configured {
        repo.git().set_merge_driver(Some(&command))?;
    }
    if has_attribute(repo)? {
        return Ok(!is_configured);
    }
    let file = attributes_file(repo)?;
    let lacks_line_end = files::read(&file)?.is_some_and(|old| old.last().is_some_and(|last| *last != b'\n'));
    files::append(&file, format!("{}{}\n", if lacks_line_end { "\n" } else { "" }, attribute()).as_bytes())?;
    Ok(true)
}

/// Tells whether there was anything to remove.
pub fn unregister(repo: &Repo) -> Result<bool> {
    let (had_attribute, was_configured) = (has_attribute(repo)?, repo.git().merge_driver().is_some());
    if had_attribute {
        let file = attributes_file(repo)?;
        let old = files::read(&file)?.unwrap_or_default();
        files::write(&file, &bstr::concat(old.lines_with_terminator().filter(|line| !is_ours(line))))?;
    }
    if was_configured {
        repo.git().set_merge_driver(None)?;
    }
    Ok(had_attribute || was_configured)
}

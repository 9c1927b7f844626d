//! Reading and writing files on disk without hanging or leaving half of one behind.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Cause, Error, Result};
use crate::limits;

/// Starts the name of every temporary file of ours.
pub const SCRATCH_PREFIX: &str = ".pdd-hook-";

pub fn too_large() -> Error {
    Error::new(format!("the file is larger than {} MiB", limits::FILE_BYTES >> 20)).because(Cause::Unavailable)
}

/// The content of a regular file of a bounded size, or `None` if nothing is there.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let unreadable = |error: io::Error| Error::from(error).because(Cause::Unavailable);
    let metadata = match fs_err::metadata(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        other => other.map_err(unreadable)?,
    };
    if !metadata.is_file() {
        return Err(Error::new("it is not a regular file").because(Cause::Unavailable));
    }
    if metadata.len() > limits::FILE_BYTES {
        return Err(too_large());
    }
    fs_err::read(path).map(Some).map_err(unreadable)
}

/// The place on disk of a repository path that is about to be written. A symlink may not lead it outside.
pub fn inside(root: &Path, file: &str) -> Result<PathBuf> {
    let path = root.join(file);
    // A plain file leads nowhere, and a lock file may be gone before it could be resolved.
    let nearest =
        path.ancestors().find(|path| path.symlink_metadata().is_ok_and(|found| !found.is_file())).unwrap_or(root);
    if crate::path::normalize(file).is_none() || !dunce::canonicalize(nearest).is_ok_and(|real| real.starts_with(root))
    {
        return Err(Error::new("the path leads outside the repository").about(file));
    }
    Ok(path)
}

/// A temporary file in the folder of `path`, with the permissions that a new file would get.
pub fn draft(path: &Path, content: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs_err::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new()
        .prefix(SCRATCH_PREFIX)
        .make_in(folder, |path| std::fs::File::options().read(true).write(true).create_new(true).open(path))?;
    file.write_all(content)?;
    Ok(file)
}

/// Replaces a file in one step, keeping its permissions.
pub fn write(path: &Path, content: &[u8]) -> Result<()> {
    replace(
        path,
        || {
            let file = draft(path, b"")?;
            copy_permissions(path, file.path());
            Ok(file)
        },
        content,
    )
}

/// Writes a copy of a user's file that only its owner can read, until it is given the original's permissions.
pub fn write_private(path: &Path, content: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    replace(
        path,
        || {
            fs_err::create_dir_all(folder)
                .and_then(|()| tempfile::NamedTempFile::with_prefix_in(SCRATCH_PREFIX, folder))
        },
        content,
    )
}

fn replace(path: &Path, draft: impl FnOnce() -> io::Result<tempfile::NamedTempFile>, content: &[u8]) -> Result<()> {
    let replace = || -> io::Result<()> {
        let mut file = draft()?;
        file.write_all(content)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    };
    replace().map_err(|error| Error::from(error).about(&format!("cannot write {}", path.display())))
}

/// Does nothing if there is no original, or the disk keeps no permissions.
pub fn copy_permissions(original: &Path, copy: &Path) {
    let _ = original.metadata().and_then(|original| std::fs::set_permissions(copy, original.permissions()));
}

/// Adds to a file with a single write, so that parallel writers do not interleave.
pub fn append(path: &Path, content: &[u8]) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs_err::create_dir_all(folder)?;
    }
    fs_err::OpenOptions::new().create(true).append(true).open(path)?.write_all(content)
}

pub fn remove(path: &Path) -> Result<()> {
    match fs_err::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}

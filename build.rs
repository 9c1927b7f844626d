//! Hashes the source, so that a build never reads a cache that other rules wrote.

use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Write};
use std::path::Path;

fn hash(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        hasher.write(&std::fs::read(path)?);
        return Ok(());
    }
    let mut children = Vec::new();
    for child in std::fs::read_dir(path)? {
        children.push(child?.path());
    }
    children.sort();
    for child in children {
        hash(&child, hasher)?;
    }
    Ok(())
}

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    let mut cargo = io::stdout();
    // The lock file pins the grammars, which decide what a symbol is.
    for source in ["src", "Cargo.lock"] {
        writeln!(cargo, "cargo::rerun-if-changed={source}")?;
        hash(Path::new(source), &mut hasher)?;
    }
    writeln!(cargo, "cargo::rustc-env=SOURCE_HASH={:016x}", hasher.finish())
}

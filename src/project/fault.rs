//! Why a unit cannot be judged or generated.

use serde::{Deserialize, Serialize};

use super::placed::Placed;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    pub path: String,
    pub line: Option<u32>,
    pub problem: Problem,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Problem {
    /// `expected` is where the file would be. A tag that `may_be_prose` counts only if that file once existed.
    MissingInclude {
        target: String,
        expected: String,
        may_be_prose: bool,
    },
    UnusableInclude {
        target: String,
        obstacle: Obstacle,
    },
    IncludeCycle {
        target: String,
    },
    IncludesTooDeep,
    UnusableOutput {
        output: Placed,
        obstacle: Obstacle,
    },
    UnusableSymlink(Obstacle),
    NameIsNotText,
    Unmerged,
    /// In a fingerprint.
    ConflictMarkers,
    /// In the words of the library that tried.
    Unreadable(String),
    SeveralEntries(Vec<String>),
    SeveralCandidates {
        configured: String,
        candidates: Vec<String>,
    },
    UnknownPlaceholder {
        template: String,
        placeholder: String,
    },
}

/// What is wrong with a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Obstacle {
    Missing,
    OutsideRepository,
    OutsideProject,
    SymlinkLoop,
    Folder,
    Submodule,
}

impl From<crate::git::Escape> for Obstacle {
    fn from(escape: crate::git::Escape) -> Self {
        match escape {
            crate::git::Escape::Outside => Self::OutsideRepository,
            crate::git::Escape::Loop => Self::SymlinkLoop,
        }
    }
}

impl Fault {
    pub fn new(path: &str, problem: Problem) -> Self {
        Self { path: path.to_owned(), line: None, problem }
    }
}

//! What differs between CI services, and the terms in which each says what to compare.

use super::github::Event;
use super::gitlab;
use crate::environment::variable;
use crate::error::Result;
use crate::git::Commit;
use crate::id::Id;

#[derive(Clone, Copy, PartialEq)]
pub enum Service {
    GitHub,
    GitLab,
}

#[derive(Debug)]
pub enum Target {
    /// A deleted branch.
    Nothing,
    Everything,
    Change {
        /// The first of these that can be had is the base: a commit id, a branch, or any revision.
        bases: Vec<String>,
        head: Id,
        /// Whether every unit is checked if none can.
        is_optional: bool,
    },
}

impl Service {
    /// The service that this runs on.
    pub fn detect() -> Option<Self> {
        if gitlab::is_running() {
            return Some(Self::GitLab);
        }
        variable("GITHUB_EVENT_NAME").map(|_| Self::GitHub)
    }

    /// What to compare, and why.
    pub(super) fn target(self, checked_out: &Commit) -> Result<(Target, &'static str)> {
        match self {
            Self::GitHub => Event::from_environment()?.target(checked_out, variable("INPUT_BASE")),
            Self::GitLab => gitlab::target(checked_out.id),
        }
    }

    pub(super) fn checkout_advice(self) -> &'static str {
        match self {
            Self::GitHub => "run actions/checkout first, and set `working-directory` if it has a `path`",
            Self::GitLab => "the job needs a checkout, so `GIT_STRATEGY` must be `fetch` or `clone`",
        }
    }

    pub fn history_advice(self) -> &'static str {
        match self {
            Self::GitHub => "add `fetch-depth: 0` under `with:` of the actions/checkout step",
            Self::GitLab => "add `GIT_DEPTH: \"0\"` under `variables:` of the job",
        }
    }
}

/// An id of all zeros stands for no commit.
pub(super) fn commit_id(text: &str) -> Option<Id> {
    Id::from_hex(text).filter(|id| id.as_bytes().iter().any(|byte| *byte != 0))
}

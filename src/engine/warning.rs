//! What could not be checked, or was checked on weaker evidence.

use crate::project::Fault;

#[derive(Debug, Clone)]
pub enum Warning {
    UnusableBaseSettings(String),
    UnusableConfiguration {
        path: String,
        message: String,
    },
    NoContexts {
        project: String,
    },
    StrictMode,
    UnreadableInterface {
        prompt: String,
        line: u32,
    },
    UnreadableHistory {
        prompt: String,
        cause: String,
    },
    Shallow {
        units: usize,
    },
    WithoutGit {
        reason: String,
        by_fingerprint: usize,
        by_time: usize,
    },
    UnknownTrailer {
        name: String,
        nearest: Option<String>,
    },
    /// Includes that were missing before the change too.
    OldFaults(Vec<Fault>),
    ModelNotAsked(String),
    ModelFailed {
        units: usize,
        first_cause: String,
    },
}

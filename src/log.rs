//! The decision log: one JSON record a line, in the git directory.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::files;
use crate::git::Repo;
use crate::verdict::plan::{Level, Method, Operation, Origin, Part, Status, UnitPlan};

const VERSION: u32 = 1;
/// The log is this file and the one before it.
const FILE_BYTES: u64 = 4 << 20;
const UNITS_PER_RUN: usize = 500;

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub version: u32,
    pub time: String,
    /// The hook or command that wrote it.
    pub source: String,
    pub prompt: String,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
    Decision {
        status: Status,
        origin: Origin,
        changed_files: Vec<String>,
        next_operation: Operation,
        analysis_method: Method,
        confidence: f64,
        reason: String,
        explanation: Option<String>,
    },
    Operation {
        operation: Operation,
        success: bool,
        cost: f64,
        duration_seconds: f64,
        error: Option<String>,
    },
    Accepted {
        reason: String,
    },
    Restored,
}

impl Event {
    pub fn decision(unit: &UnitPlan) -> Self {
        let files = |part: &Part| match part {
            Part::Prompt => vec![unit.prompt.clone()],
            Part::Code => vec![unit.paths.code.clone()],
            Part::Example => vec![unit.paths.example.clone()],
            Part::Test => unit.paths.tests.iter().take(10).cloned().collect(),
            Part::Include => unit.changed_includes.iter().take(10).cloned().collect(),
            Part::Fingerprint => Vec::new(),
        };
        Self::Decision {
            status: unit.status,
            origin: unit.origin,
            changed_files: unit.changed.iter().flat_map(files).collect(),
            next_operation: unit.next_operation,
            analysis_method: unit.analysis_method,
            confidence: unit.confidence,
            reason: unit.reason.clone(),
            explanation: unit.model_note.clone(),
        }
    }
}

/// The older file, then the current one.
fn files_of(repo: &Repo) -> [PathBuf; 2] {
    ["log.1.jsonl", "log.jsonl"].map(|name| repo.shared_state().join(name))
}

/// A log that cannot be written must not cost the user a verdict or a commit, so this cannot fail.
pub fn write<'a>(repo: &Repo, source: &str, events: impl IntoIterator<Item = (&'a str, Event)>) {
    let time = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
    let mut lines = Vec::new();
    for (prompt, event) in events {
        // The line break comes first, so that a record cut short by a full disk cannot spoil the next.
        lines.push(b'\n');
        let record = Record {
            version: VERSION,
            time: time.clone(),
            source: source.to_owned(),
            prompt: prompt.to_owned(),
            event,
        };
        let _ = serde_json::to_writer(&mut lines, &record);
    }
    if lines.is_empty() {
        return;
    }
    let [older, current] = files_of(repo);
    let is_full = || current.metadata().is_ok_and(|file| file.len() > FILE_BYTES);
    if is_full()
        && let Ok(full) = std::fs::File::open(&current)
        && full.try_lock().is_ok()
        && is_full()
    {
        let _ = std::fs::rename(&current, older);
    }
    let _ = files::append(&current, &lines);
}

/// Records the findings of a plan, worst first. Without git there is no place for them outside the user's files.
pub fn write_findings(repo: &Repo, source: &str, units: &[UnitPlan]) {
    let mut findings: Vec<_> =
        units.iter().filter(|unit| unit.status.level() > Level::Fine && repo.without_git().is_none()).collect();
    findings.sort_by_key(|unit| (unit.origin, std::cmp::Reverse(unit.status)));
    write(
        repo,
        source,
        findings.into_iter().take(UNITS_PER_RUN).map(|unit| (unit.prompt.as_str(), Event::decision(unit))),
    );
}

/// The records, oldest first, and how many lines could not be read.
pub fn read(repo: &Repo) -> Result<(Vec<Record>, usize)> {
    let (mut records, mut unreadable) = (Vec::new(), 0);
    for file in files_of(repo) {
        for line in files::read(&file)?.unwrap_or_default().split(|byte| *byte == b'\n').filter(|line| !line.is_empty())
        {
            match serde_json::from_slice(line) {
                Ok(record) => records.push(record),
                Err(_) => unreadable += 1,
            }
        }
    }
    Ok((records, unreadable))
}

//! What a sync has to tell as it goes. `report/` puts it into words.

use std::path::PathBuf;

use super::agenda::Step;
use super::merge::{Outcome, Problem};
use crate::engine::Assessment;
use crate::verdict::plan::Operation;

pub enum Progress<'a> {
    Judged(&'a Assessment),
    Started(Operation),
    Done {
        operation: Operation,
        cost: f64,
        seconds: f64,
    },
    AskingAgain(&'a [Problem]),
    /// The last lines of a program that failed.
    Output {
        program: &'static str,
        lines: Vec<String>,
    },
    KeptSave {
        file: &'a str,
    },
    SetAside {
        file: &'a str,
        place: PathBuf,
    },
    TestsAdded {
        file: &'a str,
        tests: Vec<String>,
    },
    NoTestsAdded,
    /// `update` does not seem to describe the hand edits to these symbols.
    StayProtected(Vec<String>),
    /// `failure` says how the run ended, if it failed.
    Ran {
        step: Step,
        failure: Option<String>,
    },
    NotRun {
        step: Step,
        why: String,
    },
    Symbols(&'a [(String, Outcome)]),
}

/// How a unit's sync ended, if no error ended it.
pub enum Ending {
    InSync,
    AlreadyInSync,
    /// The plan has nothing that `sync` can run.
    NeedsPerson(Box<Assessment>),
    /// An answer could not be used. The user's file is as it was.
    Unmerged {
        operation: Operation,
        file: String,
        problems: Vec<Problem>,
        generated: PathBuf,
        conflict_file: Option<String>,
    },
}

/// What the user has decided about an answer that would not merge.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Resolution {
    TakeGenerated,
    /// They have merged it by hand.
    Continue,
}

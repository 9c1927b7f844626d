//! Runs the plan through pdd without losing hand-written work.
//!
//! pdd never writes to a user's file. It works on copies beside them, and what it produces is checked,
//! merged with the hand edits, journalled and only then moved into place. So a crash at any moment
//! leaves the user's files whole, and a save during an operation is seen rather than overwritten.

pub mod agenda;
mod backups;
mod briefing;
mod budget;
mod code;
mod conflict;
mod journal;
mod journal_v1;
mod keep_prompt;
pub mod lock;
pub mod merge;
mod other_files;
pub mod pdd;
mod presumed;
mod process;
mod progress;
mod project_run;
mod record;
mod schedule;
mod session;
mod start;
mod steps;
mod task;
mod unit_sync;
mod usual_commands;

pub use backups::{is_unfinished, is_waiting, restore};
pub use budget::Budget;
pub use progress::{Ending, Progress, Resolution};
pub use schedule::run_all;
pub use session::Session;
pub use start::{is_surely_in_sync, preview};

//! Runs the plan through pdd without losing hand-written work.
//!
//! pdd never writes to a user's file. It works on copies beside them, and what it produces is checked,
//! merged with the hand edits, journalled and only then moved into place. So a crash at any moment
//! leaves the user's files whole, and a save during an operation is seen rather than overwritten.

pub mod agenda;
mod backups;
mod budget;
mod integrate;
mod journal;
mod keep;
mod keep_prompt;
pub mod lock;
pub mod pdd;
mod process;
mod project_run;
mod record;
mod schedule;
mod sequel;
mod start;
mod unit_sync;

pub use backups::{is_unfinished, restore};
pub use budget::Budget;
pub use schedule::run_all;
pub use sequel::reconsider;
pub use start::preview;
pub use unit_sync::Session;

//! A ledger to a status and operations: the only planner. No I/O.

mod decide;
mod facts;
mod names;
pub mod order;
pub mod plan;
mod range;

pub use decide::{Verdict, decide};
pub use facts::{Condition, Facts, OpenGap, Opinion, Squashed, Unfinished};
pub use range::Range;

//! Merges a model's answer into the user's file, symbol by symbol. No I/O.
//!
//! The model's changes in substance are taken, unless that costs the user something that they did not ask to give up.

mod answer;
mod blend;
mod choices;
mod compose;
mod fit;
mod interference;
mod needs;
mod protection;
mod rewind;
mod sheet;
mod signature;
mod statements;
#[cfg(test)]
mod tests;
mod truncation;

pub use answer::{Merged, Problem, add_to, merge};
pub use choices::{Outcome, Wishes};
pub use rewind::rewind;
pub use sheet::styled_like;
pub use statements::MARKERS;

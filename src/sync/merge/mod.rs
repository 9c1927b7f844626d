//! Merges a model's answer into the user's file, symbol by symbol. No I/O.
//!
//! The model's changes in substance are taken, unless that costs the user something that they did not ask to give up.

mod answer;
mod blend;
mod brackets;
mod choices;
mod compose;
mod described;
mod exports;
mod fit;
mod imports;
mod interference;
mod moves;
mod needs;
mod offers;
mod omissions;
mod protection;
mod refusals;
mod renaming;
mod repeats;
mod rewind;
mod sheet;
mod signature;
mod statements;
mod symbol_rules;
#[cfg(test)]
mod tests;
mod truncation;

pub use answer::{Merged, Problem, add_to, merge, missing_functions};
pub use choices::{Outcome, Wishes};
pub use repeats::new_titles;
pub use rewind::rewind;
pub use sheet::styled_like;
pub use statements::MARKERS;
pub use truncation::syntax_error;

//! PDD's layout: configuration, includes and fingerprints. Turns a snapshot into units.

mod architecture;
mod discover;
pub mod fingerprint;
mod graph;
mod infer;
pub mod language;
mod layout;
mod mapping;
mod pddrc;
mod probe;
pub mod settings;
pub mod tags;
mod template;
mod unit;
pub mod yaml;

pub use layout::{ConfigError, Layout};
pub use unit::{Fault, Inference, Placed, Rule, Unit};

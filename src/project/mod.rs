//! PDD's layout: configuration, includes and fingerprints. Turns a snapshot into units.

mod architecture;
mod discover;
mod fault;
pub mod fingerprint;
mod graph;
mod infer;
pub mod language;
mod layout;
mod mapping;
mod namesakes;
mod pddrc;
mod placed;
mod probe;
pub mod selection;
pub mod settings;
pub mod sync_record;
pub mod tags;
pub mod template;
mod unit;
pub mod yaml;

pub use discover::ConfigError;
pub use fault::{Fault, Obstacle, Problem};
pub use graph::tags_of;
pub use layout::Layout;
pub use placed::{Placed, Rule};
pub use unit::{Inference, Unit};

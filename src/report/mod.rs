//! Views of one plan. Each makes users' text safe for the place where it goes.

pub mod explain;
pub mod faults;
mod findings;
pub mod github;
pub mod gitlab;
pub mod html;
pub mod markdown;
mod plan;
pub mod progress;
pub mod reasons;
pub mod sarif;
pub mod text;
mod waivers;
pub mod warnings;

pub use findings::Audience;
pub use plan::{plan, unit_plan};

use crate::error::Result;
use crate::verdict::plan::Plan;

pub fn json(value: &impl serde::Serialize) -> Result<String> {
    // Some CI runners take `##[` anywhere in a line for a command. Within JSON it can only stand in a string.
    Ok(serde_json::to_string_pretty(value)?.replace("##[", r"##\u005b") + "\n")
}

pub fn schema() -> Result<String> {
    json(
        &schemars::generate::SchemaSettings::draft2020_12()
            .for_serialize()
            .into_generator()
            .into_root_schema_for::<Plan>(),
    )
}

//! Where one of a unit's files is, and which rule put it there.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Placed {
    pub path: String,
    pub rule: Rule,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rule {
    Mapping,
    Architecture,
    Template,
    Folder,
    Variable,
    #[default]
    Default,
    Beside,
    Inferred,
}

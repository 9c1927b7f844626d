//! The name of a commit, tree or file version.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A git object id of either length.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "&[u8]", into = "Vec<u8>")]
pub struct Id {
    bytes: [u8; 32],
    len: u8,
}

impl Id {
    /// Stands for the change that is not committed yet.
    pub const UNCOMMITTED: Self = Self { bytes: [0; 32], len: 0 };

    pub fn new(raw: &[u8]) -> Self {
        let len = raw.len().min(32);
        let mut bytes = [0; 32];
        bytes[..len].copy_from_slice(&raw[..len]);
        Self { bytes, len: len as u8 }
    }

    pub fn from_hex(text: &str) -> Option<Self> {
        let raw = hex::decode(text.trim()).ok()?;
        matches!(raw.len(), 20 | 32).then(|| Self::new(&raw))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.len)]
    }

    pub fn committed(self) -> Option<Self> {
        (self != Self::UNCOMMITTED).then_some(self)
    }

    pub fn short(&self) -> String {
        self.to_string().chars().take(9).collect()
    }
}

impl From<&[u8]> for Id {
    fn from(raw: &[u8]) -> Self {
        Self::new(raw)
    }
}

impl From<Id> for Vec<u8> {
    fn from(id: Id) -> Self {
        id.as_bytes().to_vec()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&hex::encode(self.as_bytes()))
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

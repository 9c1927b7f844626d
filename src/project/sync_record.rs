//! What `sync` says in its fingerprint about how prompt and code came to differ from the last commit.
//!
//! Git never sees the states in between, so this is how a later reader tells what was generated from what was kept.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::source::{Code, Pair};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SyncRecord {
    /// Each symbol that differs from the last commit.
    pub symbols: BTreeMap<String, SymbolRecord>,
    /// The keys of the prompt's sentences that differ from the last commit.
    pub sentences: Vec<String>,
    /// The symbols that hold hand edits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub kept: Vec<String>,
    /// The symbols whose hand edits a request, or the user, gave up.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub retired: Vec<String>,
    /// `update` has yet to write the hand edits into the prompt.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub awaits_update: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SymbolRecord {
    /// A hash of its form as `sync` left it.
    pub form: String,
    /// The ids of the statements that hand edits added or removed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hand_edits: Vec<String>,
    /// The ids of other statements that `sync` did not write.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guarded: Vec<String>,
}

impl SyncRecord {
    /// A hash as it is stored.
    pub fn short(hash: u64) -> String {
        format!("{:010x}", hash >> 24)
    }

    /// How an edit to a sentence is stored, given its keys before and after.
    pub fn sentence((from, to): (u64, u64)) -> String {
        Self::short(if to == 0 { from } else { to })
    }

    pub fn met(&self, sentences: (u64, u64)) -> bool {
        self.sentences.contains(&Self::sentence(sentences))
    }

    /// Whether the symbol is as `sync` left it.
    pub fn wrote(&self, symbol: &str, code: &Code) -> bool {
        self.symbols.get(symbol).is_some_and(|record| record.form == Self::short(code.form_of(symbol)))
    }

    /// Whether one of the ids is that of either version of a statement.
    pub fn names(ids: &[String], pair: &Pair) -> bool {
        pair.new.as_ref().or(pair.old.as_ref()).is_some_and(|statement| ids.contains(&Self::short(statement.id)))
    }
}

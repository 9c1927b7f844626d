//! Whether code that was written anew still has the words of a hand edit. A model that forgot the edit would lack them.

use rustc_hash::FxHashSet;

use super::words::{self, Term};
use crate::source::Statement;

/// The share of the edit's words that must be left.
const MOST_WORDS: f32 = 0.75;
/// So much of them is no coincidence: of those that only the edit had, or else of any.
const TELLING_OWN_WORDS: f32 = 1.5;
const TELLING_WORDS: f32 = 4.0;

pub struct Trace<'a> {
    /// The tokens that the edit put into the statements that go.
    pub own: Vec<&'a str>,
    /// The other statements of its symbol, as they were.
    pub around: Vec<&'a Statement>,
    /// All that the symbol and its helpers lose and gain.
    pub removed: Vec<&'a Statement>,
    pub added: Vec<&'a Statement>,
}

impl Trace<'_> {
    /// If the edit is carried on, the ids of the new statements that have a telling part of its words.
    pub fn carriers(&self) -> Option<FxHashSet<u64>> {
        let [around, removed, added] = [&self.around, &self.removed, &self.added]
            .map(|statements| words::count(statements.iter().map(|statement| statement.tokens.as_str())));
        let mut own = words::terms(self.own.iter().copied());
        own.retain(|term| !words::is_pair(*term));
        let is_only_the_edits = |term: &&Term| !around.contains_key(*term);
        // A word that other statements have too is left only if it is as frequent as it was.
        let is_left = |term: &&Term| {
            added.contains_key(*term) && (is_only_the_edits(term) || added.get(*term) >= removed.get(*term))
        };
        let left = || own.iter().filter(is_left);
        let is_telling = words::total_weight(left().filter(is_only_the_edits)) >= TELLING_OWN_WORDS
            || words::total_weight(left()) >= TELLING_WORDS;
        if !is_telling || words::total_weight(left()) < MOST_WORDS * words::total_weight(own.iter()) {
            return None;
        }
        let holds_it = |statement: &&&Statement| {
            let terms = words::terms([statement.tokens.as_str()]);
            let shared = || left().filter(|term| terms.binary_search(term).is_ok());
            shared().any(|term| is_only_the_edits(&term)) || words::total_weight(shared()) >= TELLING_WORDS
        };
        Some(self.added.iter().filter(holds_it).map(|statement| statement.id).collect())
    }
}

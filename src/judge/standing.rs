//! What the sentences that no request touches still ask for.

use rustc_hash::FxHashSet;

use super::ask::Ask;
use super::ending::telling_terms;
use super::words::{self, Term};
use crate::source;

const HTTP_METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const ENDINGS: [&str; 8] = ["gone", "removed", "dropped", "replaced", "obsolete", "exists", "becomes", "moves"];

pub struct Standing<'a> {
    /// The words of each sentence, and their sorted terms.
    sentences: Vec<(String, Vec<Term>)>,
    /// The names of the functions that the code has.
    functions: FxHashSet<&'a str>,
}

impl<'a> Standing<'a> {
    pub fn new(prompt: &str, asks: &[&Ask], functions: FxHashSet<&'a str>) -> Self {
        let edited: FxHashSet<u64> = asks.iter().map(|ask| ask.edit.sentences.1).collect();
        let mut sentences = Vec::new();
        for (_, wording) in source::sentences_of(prompt).into_iter().filter(|(key, _)| !edited.contains(key)) {
            let terms = words::terms([wording.as_str()]);
            sentences.push((wording, terms));
        }
        Self { sentences, functions }
    }

    /// Whether a request only says what another function does, and the prompt still speaks of `name`.
    /// "`parse` no longer keeps empty keys" does not remove `keys()`.
    pub fn outweighs(&self, ask: &Ask, name: &str) -> bool {
        let terms = telling_terms([name]);
        let is_taken_out =
            ask.edit.removed.iter().any(|word| word.text == name) || terms.iter().any(|term| ask.removed.has(*term));
        let speaks_of_it = |(wording, own): &(String, Vec<Term>)| {
            super::has_name(wording, name)
                || !terms.is_empty() && terms.iter().all(|term| own.binary_search(term).is_ok())
        };
        !is_taken_out && self.is_about_another_function(ask, name) && self.sentences.iter().any(speaks_of_it)
    }

    fn is_about_another_function(&self, ask: &Ask, name: &str) -> bool {
        let mut words = ask.edit.words.iter().map(|word| source::leaf_of(&word.text)).skip_while(|word| *word == "In");
        let Some(first) = words.next() else { return false };
        // "GET /debug is gone" is about that route.
        let is_another_route = HTTP_METHODS.contains(&first) && !words.any(|word| ENDINGS.contains(&word));
        first != name && self.functions.contains(first) || is_another_route
    }
}

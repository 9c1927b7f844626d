//! Whether a short request ends something that it does not call by its name in the code, or the prompt still wants it.

use rustc_hash::FxHashMap;

use super::ask::Ask;
use super::matching::ONE_WORD;
use super::removal::may_end_something;
use super::words::{self, Term};
use crate::source::{Statement, Word};

/// The single words that a name or some code can be known by.
pub(super) fn telling_terms<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<Term> {
    let mut terms = words::terms(texts);
    terms.retain(|term| !words::is_pair(*term) && !words::is_identifier(*term) && words::weight(*term) >= ONE_WORD);
    terms
}

/// The words of some code.
pub struct Vocabulary(FxHashMap<Term, u32>);

impl Vocabulary {
    pub fn of<'a>(statements: impl Iterator<Item = &'a Statement>) -> Self {
        Self(words::count(statements.map(|statement| statement.tokens.as_str())))
    }
}

/// Whether it takes a name out of the prompt, or has its words beside one that can end something.
pub fn asks_for_the_end_of(ask: &Ask, name: &str) -> bool {
    let is_it = |word: &Word| word.text.eq_ignore_ascii_case(name);
    let loses_the_word = ask.edit.removed.iter().any(is_it) && !ask.edit.added.iter().any(is_it);
    let terms = telling_terms([name]);
    let has_its_words = !terms.is_empty() && terms.iter().all(|term| ask.removed.has(*term) || ask.sentence.has(*term));
    let loses_a_part = has_its_words && terms.iter().any(|term| ask.removed.has(*term));
    let brings_it_up = ask.adds(name) || terms.iter().any(|term| ask.added.has(*term)) && ask.mentions(name);
    loses_the_word || loses_a_part || may_end_something(ask) && brings_it_up
}

/// Whether it is short, and its new words are those of a name and not those of any of the `others`.
pub fn singles_out<'a>(ask: &Ask, name: &str, mut others: impl Iterator<Item = &'a str>) -> bool {
    let is_spoken_of = |name: &str| {
        let terms = telling_terms([name]);
        ask.adds(name) || !terms.is_empty() && terms.iter().all(|term| ask.added.has(*term))
    };
    !ask.is_prose() && is_spoken_of(name) && !others.any(is_spoken_of)
}

/// Whether it is short and ends a word that these statements have, and the code that is `left` has not.
pub fn ends_a_word_of(ask: &Ask, going: &[&Statement], left: &Vocabulary) -> bool {
    let is_ended = |term: &Term| ask.removed.has(*term) || ask.added.has(*term) && may_end_something(ask);
    let terms = || telling_terms(going.iter().map(|statement| statement.tokens.as_str()));
    !ask.is_prose() && terms().iter().any(|term| !left.0.contains_key(term) && is_ended(term))
}

/// The words of some sentences that an answer lacks, and that no request has.
pub struct Required(Vec<Term>);

impl Required {
    pub fn new<'a>(sentences: impl Iterator<Item = &'a str>, asks: &[&Ask], answer: [&Vocabulary; 2]) -> Self {
        let mut terms = telling_terms(sentences);
        terms.retain(|term| !answer.iter().any(|words| words.0.contains_key(term)));
        terms.retain(|term| !asks.iter().any(|ask| ask.added.has(*term) || ask.removed.has(*term)));
        Self(terms)
    }

    pub fn is_in(&self, statement: &Statement) -> bool {
        !self.0.is_empty() && words::terms([statement.tokens.as_str()]).iter().any(|term| self.0.contains(term))
    }
}

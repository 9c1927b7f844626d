//! What a sentence says that code must not do, and what a statement does.
//!
//! "Never divide by zero" describes a guard, so a denial counts only if it names the very thing that is returned,
//! raised, caught or called.

use super::words::{self, Term};
use crate::source::diff::hash;
use crate::source::{Statement, Word};

/// A hash of a verb and a term.
pub type Deed = u64;

#[derive(Clone, Copy, PartialEq, Hash)]
enum Verb {
    Return,
    Raise,
    Catch,
    Call,
}

fn verb_of(word: &str) -> Option<Verb> {
    match word.strip_suffix("ing").or(word.strip_suffix('s')).unwrap_or(word) {
        "return" => Some(Verb::Return),
        "raise" | "rais" | "throw" => Some(Verb::Raise),
        "catch" | "catche" | "except" | "swallow" => Some(Verb::Catch),
        "call" | "use" | "us" | "take" | "tak" => Some(Verb::Call),
        _ => None,
    }
}

fn deeds(verb: Verb, word: &str) -> impl Iterator<Item = Deed> + use<> {
    let mut terms = words::terms([word]);
    // `OSError` is not `ValueError`, although they share a word.
    if terms.iter().any(|term| words::is_identifier(*term)) {
        terms.retain(|term| words::is_identifier(*term));
    }
    terms.into_iter().map(move |term: Term| hash((verb, term)))
}

/// As in "lets errors propagate", which speaks of any error unless it names one.
fn lets_errors_through(said: &[String]) -> bool {
    let has = |starts: &[&str]| said.iter().any(|word| starts.iter().any(|start| word.starts_with(start)));
    let is_limited =
        has(&["not", "never", "longer", "instead", "rather", "other", "only", "except", "catch", "without"]);
    has(&["propagat", "bubble"]) && has(&["let"]) && !is_limited
}

pub fn denied_by(sentence: &[Word]) -> Vec<Deed> {
    let said: Vec<String> = sentence.iter().map(|word| word.text.to_lowercase()).collect();
    let mut denied = Vec::new();
    if lets_errors_through(&said) {
        let errors = sentence.iter().filter(|word| word.text.ends_with("Error") || word.text.ends_with("Exception"));
        denied.extend(errors.flat_map(|error| deeds(Verb::Catch, &error.text)));
        denied.extend(denied.is_empty().then(|| hash(Verb::Catch)));
    }
    for at in 0..said.len() {
        let before = said.get(at.wrapping_sub(1)).map_or("", String::as_str);
        let is_denial = matches!(
            (before, said[at].as_str()),
            (_, "not" | "never" | "don't" | "doesn't") | ("no", "longer") | ("instead", "of") | ("rather", "than")
        );
        let Some(next) = said.get(at + 1).filter(|_| is_denial) else { continue };
        let (verbs, rest) = match verb_of(next) {
            Some(verb) => (vec![verb], &sentence[at + 2..]),
            // As in "returns None, not 0".
            None => {
                (said[..at].iter().filter_map(|word| verb_of(word)).chain([Verb::Call]).collect(), &sentence[at + 1..])
            }
        };
        // "Never throws" is about every error, unless it goes on to say which or when.
        let is_limited = |word: &Word| word.is_name() || matches!(word.key(), "if" | "when" | "for" | "on" | "unless");
        denied.extend((verb_of(next) == Some(Verb::Raise) && !rest.iter().any(is_limited)).then(|| hash(Verb::Raise)));
        if let Some(object) =
            rest.iter().map(|word| word.text.as_str()).find(|word| !matches!(*word, "a" | "an" | "the"))
        {
            // A call that is denied for some case is still wanted in the others.
            let has_a_condition = rest.iter().any(|word| matches!(word.key(), "if" | "when" | "for" | "unless"));
            let verbs = verbs.into_iter().filter(|verb| *verb != Verb::Call || !has_a_condition);
            denied.extend(verbs.flat_map(|verb| deeds(verb, object)));
        }
    }
    denied
}

/// What `these` statements do and `others` do not.
pub fn done_by(these: &[&Statement], others: &[&Statement]) -> Vec<Deed> {
    let known: Vec<Deed> = others.iter().copied().flat_map(deeds_of).collect();
    these.iter().copied().flat_map(deeds_of).filter(|deed| !known.contains(deed)).collect()
}

fn deeds_of(statement: &Statement) -> Vec<Deed> {
    let tokens: Vec<&str> = statement.tokens().skip_while(|token| *token == "}").collect();
    let verbs: &[Verb] = match tokens.first().copied().unwrap_or_default() {
        "if" | "elif" | "else" | "while" | "assert" => &[],
        "return" => &[Verb::Return, Verb::Call],
        "raise" | "throw" => &[Verb::Raise],
        "except" | "catch" => &[Verb::Catch],
        _ => &[Verb::Call],
    };
    let code = || tokens.iter().filter(|token| token.starts_with(char::is_alphanumeric));
    let of_any_error = verbs.iter().filter(|verb| matches!(verb, Verb::Catch | Verb::Raise)).map(|verb| hash(*verb));
    verbs.iter().flat_map(|verb| code().flat_map(|token| deeds(*verb, token))).chain(of_any_error).collect()
}

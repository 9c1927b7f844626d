//! Whether a request asks for code to go or to change, as against the model or the author dropping it in passing.

use super::ask::Ask;
use super::matching::{A_FEW_WORDS, ONE_WORD};
use super::words;
use super::work::Work;
use crate::source::{self, Manner, Statement};

const TAKING_AWAY: [&str; 10] =
    ["remove", "drop", "delete", "longer", "stop", "rid", "instead", "replace", "rename", "anymore"];
const NEGATING: [&str; 5] = ["not", "never", "don't", "no", "without"];

fn says_any(ask: &Ask, list: &[&str]) -> bool {
    let is_listed =
        |word: &str| list.contains(&word) || word.strip_suffix(['s', 'd']).is_some_and(|stem| list.contains(&stem));
    ask.edit.added.iter().any(|word| !word.is_name() && is_listed(&word.text.to_lowercase()))
}

/// Whether it takes a symbol out of the prompt, or says that it should go.
pub fn asks_to_remove(ask: &Ask, symbol: &str) -> bool {
    let names = [Some(source::leaf_of(symbol)), source::holder_of(symbol)];
    let is_named_in = |words: &[source::Word]| {
        words.iter().any(|word| word.text.split('.').any(|piece| names.contains(&Some(piece))))
    };
    let own = words::terms([source::leaf_of(symbol)]);
    let is_paraphrased = ask.edit.manner == Manner::Removed
        && !own.is_empty()
        && own.iter().all(|term| ask.removed.0.iter().any(|(other, _)| other == term));
    is_named_in(&ask.edit.removed) && !is_named_in(&ask.edit.added)
        || is_paraphrased
        || is_named_in(&ask.edit.added) && says_any(ask, &TAKING_AWAY)
}

/// Whether it is a short order that something should go, or not be there.
pub fn takes_away(ask: &Ask) -> bool {
    const SHORT_SENTENCE: usize = 10;
    ask.edit.words.len() <= SHORT_SENTENCE && (says_any(ask, &TAKING_AWAY) || says_any(ask, &NEGATING))
}

/// Whether `new` has every word of `old`, and more that a request about the symbol asks for.
pub fn asks_to_extend(ask: &Ask, symbol: &str, old: &[&Statement], new: &[&Statement]) -> bool {
    let work = Work::between(old, new, "");
    let loses_a_word = work.removed.iter().any(|term| !words::is_pair(*term));
    ask.concerns(symbol) && !loses_a_word && ask.sentence.shared_with(&work.added) > 0.0
}

/// Whether it has an edit's words only to say that the edit should go, as in "no longer retries".
pub(super) fn asks_to_undo(ask: &Ask, work: &Work) -> bool {
    let said: Vec<String> = ask.edit.added.iter().map(|word| word.text.to_lowercase()).collect();
    let is_marker = |pair: &[String]| {
        matches!((&*pair[0], &*pair[1]), ("no", "longer") | ("get", "rid") | ("remove" | "drop" | "delete", "the"))
    };
    let Some(at) = said.windows(2).position(is_marker) else { return false };
    let object = words::terms(said[at + 2..].iter().map(String::as_str));
    let is_the_edits = |term: &&words::Term| work.added.binary_search(term).is_ok();
    words::total_weight(object.iter().filter(is_the_edits)) > 0.75 * words::total_weight(object.iter())
}

/// What changes from `old` to `new`, without the words of the symbol's name, which say nothing about these statements.
fn work_beyond(symbol: &str, old: &[&Statement], new: &[&Statement]) -> Work {
    let (mut work, name) = (Work::between(old, new, ""), words::terms([symbol]));
    work.added.retain(|term| !name.contains(term));
    work.removed.retain(|term| !name.contains(term));
    work
}

/// The least weight of shared words that counts. The more is lost, the more of it the request must speak of.
fn least_shared(ask: &Ask, symbol: &str, work: &Work) -> f32 {
    let lost = words::total_weight(work.removed.iter().filter(|term| !words::is_pair(**term)));
    let share = if ask.is_prose() { 0.35 } else { 0.15 };
    (share * lost).max(if ask.concerns(symbol) { 0.4 } else { ONE_WORD })
}

/// Whether it takes what `old` has and `new` lacks out of the prompt, or says that it should go.
pub fn asks_to_drop(ask: &Ask, symbol: &str, old: &[&Statement], new: &[&Statement]) -> bool {
    let work = work_beyond(symbol, old, new);
    let least = least_shared(ask, symbol, &work);
    let about_the_loss = ask.added.shared_with(&work.removed);
    let takes_them_out = ask.removed.shared_with(&work.removed) >= least;
    let says_to_drop = says_any(ask, &TAKING_AWAY) && about_the_loss >= least;
    let forbids = says_any(ask, &NEGATING) && about_the_loss >= least && about_the_loss >= 0.6 * ask.added.total();
    takes_them_out || says_to_drop || forbids
}

/// Whether it has several words of the statements that take the place of `old`.
pub fn asks_for_them(ask: &Ask, old: &[&Statement], new: &[&Statement]) -> bool {
    ask.added.shared_with(&Work::between(old, new, "").added) >= A_FEW_WORDS
}

/// Whether it asks for the statements `old` to give way to `new`.
/// `in_their_stead` are the tokens that took the very place of those that are being protected.
pub fn asks_to_change(ask: &Ask, symbol: &str, old: &[&Statement], new: &[&Statement], in_their_stead: &str) -> bool {
    let (work, name) = (work_beyond(symbol, old, new), words::terms([symbol]));
    let mut new_value = words::terms([in_their_stead]);
    new_value.retain(|term| !name.contains(term));
    let about_them = ask.sentence.shared_with(&words::terms(old.iter().map(|statement| statement.tokens.as_str())));
    let names_the_new_value = ask.added.shared_with(&new_value) >= 0.7 && (about_them >= 0.5 || ask.concerns(symbol));
    let reworks_them = ask.added.shared_with(&work.removed) >= least_shared(ask, symbol, &work).max(ONE_WORD)
        && ask.added.shared_with(&work.added) >= if ask.concerns(symbol) { 0.4 } else { ONE_WORD };
    names_the_new_value || reworks_them || asks_to_drop(ask, symbol, old, new)
}

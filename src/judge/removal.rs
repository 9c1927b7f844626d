//! Whether a request asks for code to go or to change, as against the model or the author dropping it in passing.

use super::ask::{Ask, Weighted};
use super::matching::{A_FEW_WORDS, ONE_WORD};
use super::words::{self, Term};
use super::work::Work;
use crate::source::{self, Code, Manner, Statement};

const TAKING_AWAY: [&str; 10] =
    ["remove", "drop", "delete", "longer", "stop", "rid", "instead", "replace", "rename", "anymore"];
const SHORT_SENTENCE: usize = 10;
const ORDERING: [&str; 6] = ["before", "after", "first", "last", "order", "then"];
const GUARDS: [&str; 3] = ["check", "guard", "validation"];
const NEGATING: [&str; 5] = ["not", "never", "don't", "no", "without"];

/// In Spanish, Portuguese, Italian, French, German, Russian and Chinese: the starts of words.
const REMOVING_ELSEWHERE: &str = "elimin borra quita remov rimuov supprim entfern lösch удал убер убра 删除 移除";
const RENAMING_ELSEWHERE: &str = "renombr renome rinomin renomm benenn umbenenn переимен 重命名";
const REPLACING: [&str; 4] = ["replace", "rename", "move", "instead"];

fn says_elsewhere(ask: &Ask, starts: &str) -> bool {
    if ask.edit.words.len() > SHORT_SENTENCE {
        return false;
    }
    let said: Vec<String> =
        ask.edit.added.iter().filter(|word| !word.is_name()).map(|word| word.text.to_lowercase()).collect();
    // Scripts without blanks come letter by letter.
    let has = |start: &str| (0..said.len()).any(|at| said[at..said.len().min(at + 3)].concat().starts_with(start));
    starts.split(' ').any(has)
}

/// Whether it asks for a symbol's work to go on under another name or in another place.
pub fn asks_to_replace(ask: &Ask, symbol: &str) -> bool {
    if ask.is_prose() {
        return false;
    }
    let is_named = ask.edit.added.iter().any(|word| word.text == source::leaf_of(symbol));
    let says_so = || says_any(ask, &REPLACING) || says_elsewhere(ask, RENAMING_ELSEWHERE);
    let rewords_its_name = ask.edit.manner == Manner::Reworded && !ask.new_names.is_empty();
    is_named && says_so() || asks_to_remove(ask, symbol) && (rewords_its_name || says_so())
}

fn says_any(ask: &Ask, list: &[&str]) -> bool {
    let is_listed =
        |word: &str| list.contains(&word) || word.strip_suffix(['s', 'd']).is_some_and(|stem| list.contains(&stem));
    // In capitals it is a method of HTTP or a statement of SQL.
    let is_plain = |word: &&source::Word| !word.is_name() && !matches!(word.key(), "DELETE" | "DROP");
    ask.edit.added.iter().filter(is_plain).any(|word| is_listed(&word.text.to_lowercase()))
}

/// Whether it takes a symbol out of the prompt, or says that it should go.
pub fn asks_to_remove(ask: &Ask, symbol: &str) -> bool {
    let names = [Some(source::leaf_of(symbol)), source::holder_of(symbol)];
    let is_named_in = |words: &[source::Word]| {
        words.iter().any(|word| word.text.split('.').any(|piece| names.contains(&Some(piece))))
    };
    // A sentence that starts with the name says what the symbol does, as in "`clean` elimina los espacios".
    let first_name = ask.edit.added.iter().position(source::Word::is_name);
    let is_first_name = first_name.is_some_and(|at| at > 0 && is_named_in(&ask.edit.added[at..=at]));
    let own = words::terms([source::leaf_of(symbol)]);
    let is_paraphrased = ask.edit.manner == Manner::Removed
        && !own.is_empty()
        && own.iter().all(|term| ask.removed.0.iter().any(|(other, _)| other == term));
    is_named_in(&ask.edit.removed) && !is_named_in(&ask.edit.added)
        || is_paraphrased
        || is_named_in(&ask.edit.added) && says_any(ask, &TAKING_AWAY)
        || is_first_name && [REMOVING_ELSEWHERE, RENAMING_ELSEWHERE].iter().any(|starts| says_elsewhere(ask, starts))
}

/// Whether it is a short order that something should go, or not be there.
pub fn takes_away(ask: &Ask) -> bool {
    ask.edit.words.len() <= SHORT_SENTENCE && (says_any(ask, &TAKING_AWAY) || says_any(ask, &NEGATING))
}

/// Whether it says that something should go, as in "no longer retries". Then it may share words with what it undoes.
pub(super) fn asks_to_undo(ask: &Ask) -> bool {
    let said: Vec<String> = ask.edit.added.iter().map(|word| word.text.to_lowercase()).collect();
    let said: Vec<&str> = said.iter().map(String::as_str).collect();
    let is_an_order = !ask.is_prose() && matches!(said[..], ["remove" | "drop" | "delete", "the", ..] | ["stop", ..]);
    is_an_order || said.windows(2).any(|pair| matches!(pair, ["no", "longer"] | ["get", "rid"]))
}

/// Some statements of a symbol giving way to others, as terms.
#[derive(Clone)]
pub struct Exchange<'a> {
    symbol: &'a str,
    whole: Work,
    /// Without the words of the symbol's name, which say nothing about these statements.
    own: Work,
    /// All the terms of the statements that go.
    going: Vec<Term>,
    /// The terms that took the very place of those that are being protected.
    new_value: Vec<Term>,
    is_a_guard: bool,
}

impl<'a> Exchange<'a> {
    pub fn new(symbol: &'a str, old: &[&Statement], new: &[&Statement], in_their_stead: &str) -> Self {
        let (whole, name) = (Work::between(old, new, ""), words::terms([symbol]));
        let (mut own, mut new_value) = (whole.clone(), words::terms([in_their_stead]));
        for terms in [&mut own.added, &mut own.removed, &mut new_value] {
            terms.retain(|term| !name.contains(term));
        }
        let going = words::terms(old.iter().map(|statement| statement.tokens.as_str()));
        let is_a_guard = old.first().is_some_and(|first| first.tokens().next() == Some("if"));
        Self { symbol, whole, own, going, new_value, is_a_guard }
    }

    /// The same, but a word is not lost if the statements of `rest` have it.
    pub fn without_words_of(&self, rest: Option<Code>) -> Self {
        let parts = rest.iter().flat_map(|rest| rest.outline().parts_of(self.symbol));
        let remaining = words::count(parts.flat_map(|part| part.code()).map(|statement| statement.tokens.as_str()));
        let mut telling = self.clone();
        telling.own.removed.retain(|term| !remaining.contains_key(term));
        telling
    }

    /// A word that the statements had before an edit is no part of that edit.
    pub fn count_only_the_loss_of(&mut self, edit: &Work) {
        self.own.removed.retain(|term| edit.added.binary_search(term).is_ok());
    }

    /// Whether a new sentence about the symbol denies what is lost.
    pub fn is_contradicted_by(&self, ask: &Ask) -> bool {
        let about_the_loss = ask.added.shared_with(&self.own.removed);
        let denies = says_any(ask, &NEGATING) || says_any(ask, &["too"]);
        let names_them = about_the_loss > 0.0 || self.is_a_guard && says_any(ask, &GUARDS);
        let is_enough = asks_to_undo(ask) && names_them || denies && about_the_loss >= ONE_WORD / 4.0;
        ask.concerns(self.symbol) && !ask.is_prose() && is_enough
    }

    /// Whether a request speaks of these statements, and of which comes first.
    pub fn is_order_asked_by(&self, ask: &Ask) -> bool {
        says_any(ask, &ORDERING) && ask.sentence.shared_with(&self.going) >= 0.5
    }

    /// The least weight of shared words that counts. The more is lost, the more of it the request must speak of.
    fn least_shared(&self, ask: &Ask) -> f32 {
        let lost = words::total_weight(self.own.removed.iter().filter(|term| !words::is_pair(**term)));
        let share = if ask.is_prose() { 0.35 } else { 0.15 };
        (share * lost).max(if ask.concerns(self.symbol) { 0.4 } else { ONE_WORD })
    }

    /// The weight of a request's words that are among those lost and gained.
    pub fn words_of(&self, ask: &Ask) -> f32 {
        let shared = |said: &Weighted| said.shared_with(&self.own.removed) + said.shared_with(&self.own.added);
        shared(&ask.added) + shared(&ask.removed)
    }

    /// Whether a request about the symbol has some of the words that are gained.
    pub fn gains_a_word_of(&self, ask: &Ask) -> bool {
        ask.concerns(self.symbol) && ask.sentence.shared_with(&self.whole.added) > 0.0
    }

    /// Whether a request has several words of the new statements.
    pub fn brings_the_words_of(&self, ask: &Ask) -> bool {
        ask.added.shared_with(&self.whole.added) >= A_FEW_WORDS
    }

    /// Whether a request takes what is lost out of the prompt, or says that it should go.
    pub fn is_removal_asked_by(&self, ask: &Ask) -> bool {
        let least = self.least_shared(ask);
        let about_the_loss = ask.added.shared_with(&self.own.removed);
        let takes_them_out = ask.removed.shared_with(&self.own.removed) >= least;
        let says_to_drop = about_the_loss >= least && says_any(ask, &TAKING_AWAY);
        let forbids = about_the_loss >= least && about_the_loss >= 0.6 * ask.added.total() && says_any(ask, &NEGATING);
        takes_them_out || says_to_drop || forbids
    }

    /// Whether a request asks for the old statements to give way to the new.
    /// Nothing is reworked of which no word is left.
    pub fn is_asked_by(&self, ask: &Ask, has_remainder: bool) -> bool {
        let is_about_them = ask.concerns(self.symbol) || ask.sentence.shared_with(&self.going) >= 0.5;
        let names_the_new_value = is_about_them && ask.added.shared_with(&self.new_value) >= 0.7;
        let reworks_them = ask.added.shared_with(&self.own.removed) >= self.least_shared(ask).max(ONE_WORD)
            && ask.added.shared_with(&self.own.added) >= if ask.concerns(self.symbol) { 0.4 } else { ONE_WORD };
        names_the_new_value || reworks_them && has_remainder || self.is_removal_asked_by(ask)
    }
}

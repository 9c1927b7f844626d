//! Whether a request asks for code to go or to change, as against the model or the author dropping it in passing.

use super::ask::{Ask, Weighted};
use super::matching::ONE_WORD;
use super::words::{self, Term};
use super::work::Work;
use crate::source::{self, Code, Manner, Statement};

const TAKING_AWAY: [&str; 10] =
    ["remove", "drop", "delete", "longer", "stop", "rid", "instead", "replace", "rename", "anymore"];
const PASSIVES: [&str; 5] = ["removed", "dropped", "deleted", "replaced", "renamed"];
const OUTDATED: [&str; 4] = ["gone", "obsolete", "deprecate", "discontinue"];
const ALLOWING: [&str; 5] = ["allow", "accept", "permit", "tolerate", "without"];
const GOOD_PART: f32 = 0.35;
const WORDS_OF_AN_OBJECT: usize = 3;
const SHORT_SENTENCE: usize = 10;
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
    let is_named = ask.adds(source::leaf_of(symbol));
    let said: Vec<String> = ask.edit.added.iter().map(|word| word.text.to_lowercase()).collect();
    let said: Vec<&str> = said.iter().map(String::as_str).collect();
    let is_an_order = matches!(said[..], ["fold" | "inline" | "merge" | "turn", ..])
        || said.windows(2).any(|two| matches!(two, ["be" | "now", "called" | "named"] | ["rather", "than"]));
    let says_so = || is_an_order || says_any(ask, &REPLACING) || says_elsewhere(ask, RENAMING_ELSEWHERE);
    let has_a_new_subject =
        matches!((&ask.edit.removed[..], &ask.edit.added[..]), ([_], [new]) if ask.edit.words.first() == Some(new));
    let rewords_its_name = ask.edit.manner == Manner::Reworded && (!ask.new_names.is_empty() || has_a_new_subject);
    is_named && says_so() || asks_to_remove(ask, symbol) && (rewords_its_name || says_so())
}

fn says_any(ask: &Ask, list: &[&str]) -> bool {
    let is_listed =
        |word: &str| list.contains(&word) || word.strip_suffix(['s', 'd']).is_some_and(|stem| list.contains(&stem));
    // In capitals it is a method of HTTP or a statement of SQL.
    let is_plain = |word: &&source::Word| !word.is_name() && !matches!(word.key(), "DELETE" | "DROP");
    ask.edit.added.iter().filter(is_plain).any(|word| is_listed(&word.text.to_lowercase()))
}

/// Whether the word at `at` orders something to go. "Drops blank lines" only says what the code does.
fn is_an_order_to_remove(said: &[source::Word], at: usize) -> bool {
    let word = said[at].text.to_lowercase();
    let is_plain = !said[at].is_name() && !matches!(said[at].key(), "DELETE" | "DROP");
    let stops_doing = || said.get(at + 1).is_some_and(|next| next.text.ends_with("ing"));
    is_plain
        && if matches!(&*word, "stop" | "stops") {
            stops_doing()
        } else {
            TAKING_AWAY.contains(&&*word) || PASSIVES.contains(&&*word)
        }
}

fn orders_a_removal(ask: &Ask) -> bool {
    (0..ask.edit.added.len()).any(|at| is_an_order_to_remove(&ask.edit.added, at))
}

/// The words around each order to remove that may name what should go: up to the first names after it, or before a passive.
fn objects_of_removal(ask: &Ask) -> Vec<&str> {
    let (said, mut objects) = (if ask.is_prose() { &ask.edit.added } else { &ask.edit.words }, Vec::new());
    let is_new = |at: usize| ask.adds(&said[at].text);
    for at in (0..said.len()).filter(|at| is_an_order_to_remove(said, *at) && is_new(*at)) {
        let word = said[at].text.to_lowercase();
        let has_object = !PASSIVES.contains(&&*word) && word != "anymore";
        let after = if has_object { &said[at + 1..] } else { &[] };
        let plain = after.iter().take(WORDS_OF_AN_OBJECT + 1).take_while(|word| !word.is_name()).count();
        let names = after[plain..].iter().take_while(|word| word.is_name() || matches!(word.key(), "and" | "or"));
        objects.extend(after[..plain].iter().chain(names).map(|word| word.text.as_str()));
        let is_passive = !has_object || at > 1 && word == "longer" && matches!(said[at - 2].key(), "is" | "are");
        objects.extend(said[..at].iter().filter(|_| is_passive).map(|word| word.text.as_str()));
    }
    objects
}

/// Whether it takes a symbol out of the prompt, or says that it should go.
pub fn asks_to_remove(ask: &Ask, symbol: &str) -> bool {
    let names = [Some(source::leaf_of(symbol)), source::holder_of(symbol)];
    let is_named_in = |words: &[source::Word]| {
        // `Store.other` names neither the class nor this method.
        let names_it = |word: &source::Word| {
            names.contains(&Some(source::leaf_of(&word.text)))
                || word.text.split('.').any(|piece| Some(piece) == names[0])
        };
        words.iter().any(names_it)
    };
    // A sentence that starts with the name says what the symbol does, as in "`clean` elimina los espacios".
    let first_name = ask.edit.added.iter().position(source::Word::is_name);
    let is_first_name = first_name.is_some_and(|at| at > 0 && is_named_in(&ask.edit.added[at..=at]));
    let is_it = |name: &str| source::leaf_of(name) == source::leaf_of(symbol) || Some(name) == names[1];
    let own = words::terms([source::leaf_of(symbol)]);
    let is_paraphrased =
        ask.edit.manner == Manner::Removed && !own.is_empty() && own.iter().all(|term| ask.removed.has(*term));
    let is_called_in = |words: &[source::Word]| words.iter().any(|word| word.is_call && Some(word.key()) == names[0]);
    let is_no_function_now =
        is_called_in(&ask.edit.removed) && !is_called_in(&ask.edit.words) && !ask.new_names.is_empty();
    is_named_in(&ask.edit.removed) && !is_named_in(&ask.edit.added)
        || is_no_function_now
        || is_paraphrased
        || objects_of_removal(ask).into_iter().any(is_it)
        || is_first_name && [REMOVING_ELSEWHERE, RENAMING_ELSEWHERE].iter().any(|starts| says_elsewhere(ask, starts))
}

/// Whether it is a short order that something should go, or not be there.
pub fn takes_away(ask: &Ask) -> bool {
    ask.edit.words.len() <= SHORT_SENTENCE && (says_any(ask, &TAKING_AWAY) || says_any(ask, &NEGATING))
}

/// Whether it has a word that can remove, replace or deny something.
pub(super) fn may_end_something(ask: &Ask) -> bool {
    orders_a_removal(ask)
        || [&REPLACING[..], &NEGATING, &OUTDATED].iter().any(|list| says_any(ask, list))
        || [REMOVING_ELSEWHERE, RENAMING_ELSEWHERE].iter().any(|starts| says_elsewhere(ask, starts))
}

/// Whether it adds to something else or denies something. Then it can have the words of a fix, and mean more.
pub fn may_ask_for_more(ask: &Ask) -> bool {
    says_any(ask, &["also"]) || may_end_something(ask)
}

/// Whether it says that something should go, as in "no longer retries". Then it may share words with what it undoes.
pub(super) fn asks_to_undo(ask: &Ask) -> bool {
    let said: Vec<String> = ask.edit.added.iter().map(|word| word.text.to_lowercase()).collect();
    let said: Vec<&str> = said.iter().map(String::as_str).collect();
    let is_an_order = !ask.is_prose() && matches!(said[..], ["remove" | "drop" | "delete", "the", ..] | ["stop", ..]);
    is_an_order || said.windows(2).any(|pair| matches!(pair, ["no", "longer"] | ["get", "rid"]))
}

/// Whether the requests together take a good part of these statements' words out of the prompt.
pub fn take_out(asks: &[&Ask], symbol: &str, statements: &[&Statement]) -> bool {
    let mut terms = words::terms(statements.iter().map(|statement| statement.tokens.as_str()));
    let name = words::terms([symbol]);
    terms.retain(|term| !words::is_pair(*term) && !words::is_identifier(*term) && !name.contains(term));
    let is_taken_out = |term: &&Term| asks.iter().any(|ask| ask.removed.has(**term));
    let taken_out = words::total_weight(terms.iter().filter(is_taken_out));
    taken_out >= ONE_WORD.max(GOOD_PART * words::total_weight(terms.iter()))
}

/// The terms of the names that it wants something else for, as in "use `a` instead of the old `b`".
fn superseded_by(ask: &Ask) -> Vec<Term> {
    let (said, mut names) = (&ask.edit.added, Vec::new());
    for (at, [first, second]) in said.array_windows().enumerate() {
        if matches!((first.key(), second.key()), ("instead", "of") | ("rather", "than")) {
            names.extend(said[at + 2..].iter().take(WORDS_OF_AN_OBJECT).find(|word| word.is_name()));
        }
    }
    words::terms(names.into_iter().map(|name| name.text.as_str()))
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
    /// The new statements raise an error.
    brings_a_refusal: bool,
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
        let brings_a_refusal = new.iter().any(|new| new.mentions("raise") || new.mentions("throw"));
        Self { symbol, whole, own, going, new_value, is_a_guard, brings_a_refusal }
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

    /// Whether a request has a word of the statements that go, and a denial. For a sure hand edit, that must be an order to remove.
    pub fn may_be_denied_by(&self, ask: &Ask, is_hand_edit: bool) -> bool {
        let is_an_order = |[verb, next]: &[source::Word; 2]| {
            ["remove", "drop", "delete"].contains(&&*verb.text.to_lowercase()) && next.text == "the"
        };
        let denies = ask.edit.added.array_windows().any(is_an_order) || !is_hand_edit && says_any(ask, &NEGATING);
        denies && ask.added.shared_with(&self.going) > 0.0
    }

    /// The least weight of shared words that counts. The more is lost, the more of it the request must speak of.
    fn least_shared(&self, ask: &Ask) -> f32 {
        let lost = words::total_weight(self.own.removed.iter().filter(|term| !words::is_pair(**term)));
        let share = if ask.is_prose() { GOOD_PART } else { 0.15 };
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

    /// Whether a request takes what is lost out of the prompt, or says that it should go.
    pub fn is_removal_asked_by(&self, ask: &Ask) -> bool {
        let least = self.least_shared(ask);
        let about_the_loss = ask.added.shared_with(&self.own.removed);
        let takes_them_out = ask.removed.shared_with(&self.own.removed) >= least;
        let says_to_drop = about_the_loss >= least && orders_a_removal(ask);
        let forbids = about_the_loss >= least && about_the_loss >= 0.6 * ask.added.total() && says_any(ask, &NEGATING);
        let is_lost = |term: &Term| words::is_identifier(*term) && self.own.removed.contains(term);
        takes_them_out || says_to_drop || forbids || superseded_by(ask).iter().any(is_lost)
    }

    /// Whether a request gives the very number or name that takes their place, as one about their caller may.
    pub fn is_named_by(&self, ask: &Ask) -> bool {
        let is_number = |word: &&source::Word| word.text.starts_with(|first: char| first.is_ascii_digit());
        let numbers = words::terms(ask.edit.added.iter().filter(is_number).map(|word| word.text.as_str()));
        let is_given = |term: &Term| {
            numbers.contains(term) || words::is_identifier(*term) && ask.added.shared_with(&[*term]) > 0.0
        };
        self.new_value.iter().any(is_given)
    }

    /// Whether a request asks for the old statements to give way to the new.
    /// Nothing is reworked of which no word is left.
    pub fn is_asked_by(&self, ask: &Ask, has_remainder: bool) -> bool {
        let is_about_them = ask.concerns(self.symbol) || ask.sentence.shared_with(&self.going) >= 0.5;
        // "Does not show the phone" has the words of the statement that a fix took out.
        let keeps_them_out = self.going.is_empty()
            && (says_any(ask, &NEGATING)
                || says_any(ask, &TAKING_AWAY)
                || self.brings_a_refusal && says_any(ask, &ALLOWING));
        let names_the_new_value = is_about_them && !keeps_them_out && ask.added.shared_with(&self.new_value) >= 0.7;
        let reworks_them = ask.added.shared_with(&self.own.removed) >= self.least_shared(ask).max(ONE_WORD)
            && ask.added.shared_with(&self.own.added) >= if ask.concerns(self.symbol) { 0.4 } else { ONE_WORD };
        names_the_new_value || reworks_them && has_remainder || self.is_removal_asked_by(ask)
    }
}

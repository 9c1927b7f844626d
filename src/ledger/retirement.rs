//! Whether a request asks for a place of a hand edit to go.
//!
//! It must speak of what is lost, or of the value that takes its very place. That it asks for some other change to the
//! same statement gives nothing up.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::entries::{Fate, HandEdit};
use super::net::Located;
use super::place::{How, Place};
use super::stead::{has_another_variable, in_its_stead, lost_arguments};
use crate::judge::{self, Ask, Exchange, Vocabulary};
use crate::source::{self, Change, Code, Extent, Hunk, Manner, Pair, Role, Statement};

const FEW_REQUESTS: usize = 3;

/// A place that a change drops.
pub(super) struct Departure<'a> {
    pub edit: &'a HandEdit,
    pub place: &'a Place,
    pub how: How,
    pub pairs: &'a [Located<'a>],
    pub change: &'a Change,
    /// All the changes to the file, and the version that they lead to.
    pub changes: &'a [Change],
    pub code: &'a Code,
    /// The new parameters, fields and constants that its new statements read.
    pub behind: Vec<&'a Statement>,
}

impl Departure<'_> {
    pub fn is_asked_for(&self, asks: &[&Ask]) -> bool {
        // A fix goes along with a symbol that is renamed, moved or replaced.
        let is_gone = self.change.extent == Extent::Removed || self.change.symbol != self.change.old_symbol;
        let takes_it_along =
            |ask: &Ask| self.is_fix() && is_gone && judge::asks_to_replace(ask, &self.change.old_symbol);
        let records_it = |ask: &Ask| {
            !ask.is_prose() && self.edit.fate == Fate::Recorded && self.edit.sentences.contains(&ask.edit.sentences.1)
        };
        let asks: Vec<&Ask> = asks.iter().copied().filter(|ask| !takes_it_along(ask) && !records_it(ask)).collect();
        if let Some(order) = self.place.swapped {
            return self.is_old_order_asked_for(order, &asks);
        }
        asks.iter().any(|ask| self.is_ruled_out_by(ask))
            || self.goes_with_what_it_corrects(&asks)
            || self.goes_with_its_subject(&asks)
            || self.names_each_lost_argument(&asks) && self.is_spoken_of(&asks)
    }

    /// As against a feature that was written by hand.
    fn is_fix(&self) -> bool {
        self.edit.fate.is_listed() && self.edit.is_small() && !self.edit.made_all_of(self.change)
    }

    fn is_correction(&self) -> bool {
        self.place.replaced().next().is_some()
    }

    fn is_own(&self, pair: &Pair) -> bool {
        self.pairs.iter().any(|(_, own)| std::ptr::eq(*own, pair))
    }

    fn hunks(&self) -> impl Iterator<Item = &Hunk> {
        let numbers: FxHashSet<usize> = self.pairs.iter().map(|(hunk, _)| *hunk).collect();
        numbers.into_iter().map(|at| &self.change.hunks[at])
    }

    /// The rest of the symbol's change.
    fn other_pairs(&self) -> impl Iterator<Item = &Pair> {
        self.change.hunks.iter().flat_map(|hunk| &hunk.pairs).filter(|pair| !self.is_own(pair))
    }

    /// The request takes back the edit's sentence, removes its symbol, or forbids what it does.
    fn is_ruled_out_by(&self, ask: &Ask) -> bool {
        let (edit, symbol) = (self.edit, &self.change.symbol);
        let takes_words_out =
            ask.edit.manner == Manner::Removed || !edit.fate.is_listed() && !ask.edit.removed.is_empty();
        let ends_its_sentence = || {
            let is_short_rewording = !ask.is_prose() && !ask.edit.removed.is_empty();
            self.change.is_public && is_short_rewording && judge::asks_for_the_end_of(ask, source::leaf_of(symbol))
        };
        takes_words_out && edit.sentences.contains(&ask.edit.sentences.0)
            || self.change.extent == Extent::Removed && (judge::asks_to_remove(ask, symbol) || ends_its_sentence())
            || edit.is_small() && edit.is_forbidden_by(ask, symbol)
    }

    /// A fix has nothing left to mend once the code around it is removed as asked.
    fn goes_with_what_it_corrects(&self, asks: &[&Ask]) -> bool {
        let is_removed_as_asked = |hunk: &Hunk| {
            let is_at_an_edge = hunk.pairs.first().into_iter().chain(hunk.pairs.last()).any(|pair| self.is_own(pair));
            (self.is_correction() || !is_at_an_edge)
                && hunk.added().next().is_none()
                && judge::take_out(asks, &self.change.symbol, &Vec::from_iter(hunk.removed()))
        };
        self.how == How::Reworked && self.hunks().all(is_removed_as_asked)
    }

    /// Nor has it once a request ends what the corrected statement, or the one that the fix guards, is about.
    fn goes_with_its_subject(&self, asks: &[&Ask]) -> bool {
        let has_a_short_request = asks.iter().any(|ask| !ask.is_prose());
        if !has_a_short_request || !self.is_fix() || self.pairs.iter().any(|(_, pair)| pair.new.is_some()) {
            return false;
        }
        let mut subjects: Vec<&Statement> = Vec::new();
        for hunk in self.hunks() {
            let mut guard_depth = None;
            for (pair, old) in hunk.pairs.iter().filter_map(|pair| Some((pair, pair.old.as_ref()?))) {
                let is_guarded = guard_depth.is_some_and(|depth| old.depth > depth);
                guard_depth = if is_guarded { guard_depth } else { self.is_own(pair).then_some(old.depth) };
                let is_subject =
                    if self.is_own(pair) { self.is_correction() } else { is_guarded && pair.new.is_none() };
                subjects.extend(is_subject.then_some(old));
            }
        }
        let Some(definition) = self.code.definitions_of(source::leaf_of(&self.change.symbol)) else { return false };
        let left = LazyCell::new(|| Vocabulary::of(definition.outline().parts.iter().flat_map(|part| part.code())));
        !subjects.is_empty() && asks.iter().any(|ask| judge::ends_a_word_of(ask, &subjects, &left))
    }

    fn is_old_order_asked_for(&self, (first, second): (u64, u64), asks: &[&Ask]) -> bool {
        let Some(definition) = self.code.definitions_of(source::leaf_of(&self.change.symbol)) else { return false };
        let statements = || definition.outline().parts.iter().flat_map(|part| part.code()).chain(self.change.removed());
        let [first, second] = [first, second].map(|id| statements().find(|statement| statement.id == id));
        first
            .zip(second)
            .is_some_and(|(first, second)| asks.iter().any(|ask| judge::asks_for_order(ask, first, second)))
    }

    /// A request about one argument does not give up the others that the edit added.
    fn names_each_lost_argument(&self, asks: &[&Ask]) -> bool {
        let arguments: Vec<&str> = self.pairs.iter().flat_map(|(_, pair)| lost_arguments(self.place, pair)).collect();
        let is_named = |name: &&str| asks.iter().any(|ask| ask.is_prose() || ask.mentions(name));
        arguments.len() < 2 || arguments.iter().all(is_named)
    }

    /// The tokens that a request must name to ask for another value than the edit's.
    fn new_value(&self, old: &[&Statement], new: &[&Statement]) -> String {
        // A new name for the old value asks for nothing but that name.
        let hidden = || self.behind.iter().flat_map(|statement| statement.tokens());
        let is_back = |token: &&str| self.place.took_out_token(token) && !old.iter().any(|own| own.mentions(token));
        let back: String = hidden().filter(is_back).flat_map(|token| [token, " "]).collect();
        if !back.is_empty() {
            return back;
        }
        // A guard for another variable only looks like the one that the edit inserted, whatever its message says.
        let is_a_lookalike = !self.is_correction() && self.pairs.iter().any(|(_, pair)| has_another_variable(pair));
        let pairs = self.pairs.iter().filter(|_| !is_a_lookalike);
        let mut tokens: String = pairs.map(|(_, pair)| in_its_stead(self.place, pair)).collect();
        // The value may stand behind a new name, as a default does.
        let numbers = hidden().filter(|token| token.starts_with(|first: char| first.is_ascii_digit()));
        tokens.extend(numbers.flat_map(|number| [" ", number]));
        // A guard that stays and leaves in another way has another result.
        if let ([old], [new]) = (old, new)
            && old.leaves()
            && new.leaves()
            && old.depth == new.depth
            && self.place.standing.len() > 1
        {
            tokens.push_str(&new.tokens);
        }
        tokens
    }

    /// Whether the answer does nothing else: in the symbol, and in the whole file.
    fn is_all_that_changes(&self) -> (bool, bool) {
        let is_closer = |pair: &Pair| pair.old.iter().chain(&pair.new).all(|statement| statement.role == Role::Closer);
        let in_symbol = self.other_pairs().all(is_closer);
        let symbols = self.changes.iter().filter(|change| change.kind != source::Kind::Import);
        (in_symbol, in_symbol && symbols.count() == 1)
    }

    /// Whether a request's words are about the statements that go and come.
    fn is_spoken_of(&self, asks: &[&Ask]) -> bool {
        let Self { edit, place, how, pairs, change, .. } = *self;
        let old: Vec<&Statement> = pairs.iter().filter_map(|(_, pair)| pair.old.as_ref()).collect();
        let successors = pairs.iter().filter_map(|(_, pair)| pair.new.as_ref());
        let new: Vec<&Statement> = successors.chain(self.hunks().flat_map(Hunk::inserted)).collect();
        let mut exchange = Exchange::new(&change.symbol, &old, &new, &self.new_value(&old, &new));
        let is_old_token_back = new.iter().flat_map(|new| new.tokens()).any(|token| place.took_out_token(token));
        if edit.fate.is_listed() && self.is_correction() && (place.only_inserts() || self.is_fix() && is_old_token_back)
        {
            exchange.count_only_the_loss_of(&edit.work);
        }
        let mut new_tokens = new.iter().flat_map(|statement| statement.tokens());
        let mut old_tokens = old.iter().flat_map(|statement| statement.tokens());
        let only_adds = !old.is_empty() && old_tokens.all(|token| new_tokens.any(|other| other == token));
        let is_left = |token: &str| place.added_token(token) && new.iter().any(|statement| statement.mentions(token));
        let has_remainder =
            !self.is_fix() || !place.only_inserts() || old.iter().flat_map(|statement| statement.tokens()).any(is_left);
        let is_reverted = matches!(how, How::Reverted { .. });

        let is_function = change.kind == source::Kind::Function;
        let fits = |exchange: &Exchange<'_>, ask: &Ask| match how {
            // Models bring old code back by mistake, and long prose shares a word with nearly anything.
            How::Reverted { .. } | How::Displaced if ask.is_prose() => exchange.is_removal_asked_by(ask),
            How::Reverted { .. } if is_function && ask.is_about_other_functions(&change.symbol) => {
                exchange.is_removal_asked_by(ask) || exchange.is_named_by(ask)
            }
            How::Reworked if only_adds && exchange.gains_a_word_of(ask) => true,
            How::Reworked if !ask.is_prose() && exchange.is_named_by(ask) => true,
            _ => exchange.is_asked_by(ask, has_remainder),
        };
        // A word that the symbol still has says nothing about the statements that go.
        let telling =
            LazyCell::new(|| exchange.without_words_of(self.code.definitions_of(source::leaf_of(&change.symbol))));
        let rest = LazyCell::new(|| {
            let old: Vec<&Statement> = self.other_pairs().flat_map(|pair| &pair.old).collect();
            let new: Vec<&Statement> = self.other_pairs().flat_map(|pair| &pair.new).collect();
            Exchange::new(&change.symbol, &old, &new, "")
        });
        // A request that the rest of the change answers as well is no reason to bring old code back too.
        let is_answered_elsewhere =
            |ask: &Ask| is_reverted && !ask.is_prose() && rest.words_of(ask) >= exchange.words_of(ask);
        // If nothing else changes, the request can have had no other answer.
        let (is_alone_in_symbol, is_alone_in_file) = self.is_all_that_changes();
        let is_sole_answer = is_alone_in_file && is_reverted && asks.len() <= FEW_REQUESTS;
        let is_the_only_answer = |ask: &Ask| {
            is_alone_in_symbol && exchange.is_contradicted_by(ask)
                || is_sole_answer && exchange.may_be_denied_by(ask, edit.fate.is_listed())
        };
        asks.iter().any(|ask| {
            is_the_only_answer(ask) || fits(&exchange, ask) && fits(&telling, ask) && !is_answered_elsewhere(ask)
        })
    }
}

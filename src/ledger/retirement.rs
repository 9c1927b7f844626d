//! Whether a request asks for a place of a hand edit to go.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::entries::{Fate, HandEdit};
use super::place::{How, Located, Place};
use crate::judge::{self, Ask, Exchange};
use crate::source::diff::{self, Replacement};
use crate::source::{self, Change, Code, Extent, Manner, Pair, Role, Statement};

/// `code` is the version that the change leads to.
pub(super) fn is_asked_for(
    asks: &[&Ask],
    edit: &HandEdit,
    place: &Place,
    (change, code): (&Change, &Code),
    (how, pairs): (How, &[Located<'_>]),
) -> bool {
    let takes_back_its_sentence = |ask: &&Ask| {
        edit.sentences.contains(&ask.edit.sentences.0)
            && (ask.edit.manner == Manner::Removed || !edit.fate.is_listed() && !ask.edit.removed.is_empty())
    };
    let removes_the_symbol =
        |ask: &&Ask| change.extent == Extent::Removed && judge::asks_to_remove(ask, &change.symbol);
    if asks.iter().any(|ask| takes_back_its_sentence(ask) || removes_the_symbol(ask)) {
        return true;
    }
    let hunks: FxHashSet<usize> = pairs.iter().map(|(hunk, _)| *hunk).collect();
    let inserted = hunks.iter().flat_map(|hunk| change.hunks[*hunk].inserted());
    let old: Vec<&Statement> = pairs.iter().filter_map(|(_, pair)| pair.old.as_ref()).collect();
    let new: Vec<&Statement> = pairs.iter().filter_map(|(_, pair)| pair.new.as_ref()).chain(inserted).collect();
    let in_their_stead: String = pairs.iter().map(|(_, pair)| in_its_stead(place, pair)).collect();
    let is_altered = pairs.iter().all(|(_, pair)| pair.old.is_some() && pair.new.is_some());
    let exchange = Exchange::new(&change.symbol, &old, &new, &in_their_stead);
    let is_own = |pair: &&Pair| pairs.iter().any(|(_, own)| std::ptr::eq(*own, *pair));
    let others = || change.hunks.iter().flat_map(|hunk| &hunk.pairs).filter(|pair| !is_own(pair));
    let is_closer = |pair: &Pair| pair.old.iter().chain(&pair.new).all(|statement| statement.role == Role::Closer);
    let fits = |exchange: &Exchange<'_>, ask: &Ask| match how {
        _ if place.swapped.is_some() => exchange.is_order_asked_by(ask),
        // Models bring old code back by mistake, and long prose shares a word with nearly anything.
        How::Reverted { .. } | How::Displaced if ask.is_prose() => exchange.is_removal_asked_by(ask),
        How::Reworked if !old.is_empty() && exchange.only_adds_for(ask) => true,
        How::Reworked if edit.fate != Fate::Open && is_altered && exchange.brings_the_words_of(ask) => true,
        _ => exchange.is_asked_by(ask),
    };
    // A word that the symbol still has says nothing about the statements that go.
    let telling = LazyCell::new(|| exchange.without_words_of(code.definitions_of(source::leaf_of(&change.symbol))));
    // If the symbol changes in no other way, a request about it can have had no other answer.
    let is_the_only_answer = |ask: &Ask| others().all(is_closer) && exchange.is_contradicted_by(ask);
    let rest = LazyCell::new(|| {
        let (old, new) = (others().flat_map(|pair| &pair.old), others().flat_map(|pair| &pair.new));
        Exchange::new(&change.symbol, &Vec::from_iter(old), &Vec::from_iter(new), "")
    });
    // A request that the rest of the change answers as well is no reason to bring old code back too.
    let is_answered_elsewhere = |ask: &Ask| {
        matches!(how, How::Reverted { .. }) && !ask.is_prose() && rest.words_of(ask) >= exchange.words_of(ask)
    };
    asks.iter().any(|ask| {
        is_the_only_answer(ask) || fits(&exchange, ask) && fits(&telling, ask) && !is_answered_elsewhere(ask)
    })
}

/// The tokens that stand where the edit's own did, or that are back after the edit removed them.
fn in_its_stead(place: &Place, pair: &Pair) -> String {
    let (old, new) = match (&pair.old, &pair.new) {
        (None, Some(back)) => return back.tokens.clone(),
        (Some(old), Some(new)) if place.replaced().next().is_some() || has_another_value(old, new) => (old, new),
        _ => return String::new(),
    };
    // A statement that has nothing of what the edit put into it merely lacks that, whatever else it gained.
    let is_own = |token: &&str| {
        place.added_token(token)
            && old.tokens().filter(|other| other == token).count()
                <= new.tokens().filter(|other| other == token).count()
    };
    if place.replaced().next().is_some() && place.only_inserts() && !new.tokens().any(|token| is_own(&token)) {
        return String::new();
    }
    let (old, new): (Vec<&str>, Vec<&str>) = (old.tokens().collect(), new.tokens().collect());
    let mut tokens = String::new();
    for Replacement { old: removed, new: added } in diff::replacements(old.iter(), new.iter()) {
        let was_the_edits =
            removed.clone().flat_map(|at| source::marks_at(&old, at)).any(|mark| place.added.contains(&mark));
        if was_the_edits {
            // Beyond the length of what it replaces, a stretch is an addition.
            tokens.extend(new[added].iter().take(removed.len() + 1).flat_map(|token| [token, " "]));
        }
    }
    tokens
}

/// Whether `new` is `old` with another number, constant or result, as against a statement that only looks like it.
fn has_another_value(old: &Statement, new: &Statement) -> bool {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.tokens().collect(), new.tokens().collect());
    let is_value = |token: &str| !token.starts_with(char::is_lowercase) || old[0] == "return";
    let differing: Vec<usize> = (0..old.len().min(new.len())).filter(|at| old[*at] != new[*at]).collect();
    old.len() == new.len() && matches!(differing[..], [at] if at > 0 && is_value(old[at]))
}

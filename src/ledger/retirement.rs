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
    let is_fix = edit.fate.is_listed() && edit.is_small() && !edit.made_all_of(change);
    // A fix goes along with a symbol that is renamed, moved or replaced.
    let is_gone = change.extent == Extent::Removed || change.symbol != change.old_symbol;
    let takes_it_along = |ask: &Ask| is_fix && is_gone && judge::asks_to_replace(ask, &change.old_symbol);
    let asks: Vec<&Ask> = asks.iter().copied().filter(|ask| !takes_it_along(ask)).collect();
    let takes_back_its_sentence = |ask: &&Ask| {
        edit.sentences.contains(&ask.edit.sentences.0)
            && (ask.edit.manner == Manner::Removed || !edit.fate.is_listed() && !ask.edit.removed.is_empty())
    };
    let removes_the_symbol =
        |ask: &&Ask| change.extent == Extent::Removed && judge::asks_to_remove(ask, &change.symbol);
    let forbids_it = |ask: &&Ask| edit.is_small() && edit.is_forbidden_by(ask, &change.symbol);
    if asks.iter().any(|ask| takes_back_its_sentence(ask) || removes_the_symbol(ask) || forbids_it(ask)) {
        return true;
    }
    let hunks: FxHashSet<usize> = pairs.iter().map(|(hunk, _)| *hunk).collect();
    let inserted = hunks.iter().flat_map(|hunk| change.hunks[*hunk].inserted());
    let old: Vec<&Statement> = pairs.iter().filter_map(|(_, pair)| pair.old.as_ref()).collect();
    let new: Vec<&Statement> = pairs.iter().filter_map(|(_, pair)| pair.new.as_ref()).chain(inserted).collect();
    // A guard for another variable only looks like the one that the edit inserted, whatever its message says.
    let is_a_lookalike = place.replaced().next().is_none() && pairs.iter().any(|(_, pair)| has_another_variable(pair));
    let mut in_their_stead: String =
        pairs.iter().filter(|_| !is_a_lookalike).map(|(_, pair)| in_its_stead(place, pair)).collect();
    // A guard that stays and leaves in another way has another result.
    if let ([old], [new]) = (&old[..], &new[..])
        && old.leaves()
        && new.leaves()
        && old.depth == new.depth
        && place.standing.len() > 1
    {
        in_their_stead.push_str(&new.tokens);
    }
    let is_altered = pairs.iter().all(|(_, pair)| pair.old.is_some() && pair.new.is_some());
    let mut new_tokens = new.iter().flat_map(|statement| statement.tokens());
    let mut old_tokens = old.iter().flat_map(|statement| statement.tokens());
    let only_adds = !old.is_empty() && old_tokens.all(|token| new_tokens.any(|other| other == token));
    let mut exchange = Exchange::new(&change.symbol, &old, &new, &in_their_stead);
    if edit.fate.is_listed() && is_altered && place.replaced().next().is_some() && place.only_inserts() {
        exchange.count_only_the_loss_of(&edit.work);
    }
    let is_own = |pair: &&Pair| pairs.iter().any(|(_, own)| std::ptr::eq(*own, *pair));
    let others = || change.hunks.iter().flat_map(|hunk| &hunk.pairs).filter(|pair| !is_own(pair));
    let is_closer = |pair: &Pair| pair.old.iter().chain(&pair.new).all(|statement| statement.role == Role::Closer);
    let is_left = |token: &str| place.added_token(token) && new.iter().any(|statement| statement.mentions(token));
    let has_remainder =
        !is_fix || !place.only_inserts() || old.iter().flat_map(|statement| statement.tokens()).any(is_left);
    let fits = |exchange: &Exchange<'_>, ask: &Ask| match how {
        _ if place.swapped.is_some() => exchange.is_order_asked_by(ask),
        // Models bring old code back by mistake, and long prose shares a word with nearly anything.
        How::Reverted { .. } | How::Displaced if ask.is_prose() => exchange.is_removal_asked_by(ask),
        How::Reworked if only_adds && exchange.gains_a_word_of(ask) => true,
        How::Reworked if edit.fate != Fate::Open && is_altered && exchange.brings_the_words_of(ask) => true,
        _ => exchange.is_asked_by(ask, has_remainder),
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
    // A request about one argument does not give up the others that the edit added.
    let arguments: Vec<&str> = pairs.iter().flat_map(|(_, pair)| lost_arguments(place, pair)).collect();
    if arguments.len() > 1 && arguments.iter().any(|name| !asks.iter().any(|ask| ask.is_prose() || ask.mentions(name)))
    {
        return false;
    }
    asks.iter().any(|ask| {
        is_the_only_answer(ask) || fits(&exchange, ask) && fits(&telling, ask) && !is_answered_elsewhere(ask)
    })
}

/// The keyword arguments that the edit added to a statement, and that its new version lacks.
fn lost_arguments<'a>(place: &Place, pair: &'a Pair) -> Vec<&'a str> {
    let Some((old, new)) = pair.old.as_ref().zip(pair.new.as_ref()) else { return Vec::new() };
    let names = old.tokens().zip(old.tokens().skip(1)).filter(|(_, next)| *next == "=").map(|(name, _)| name);
    names.filter(|name| place.added_token(name) && !new.mentions(name)).collect()
}

/// The tokens that stand where the edit's own did, or that are back after the edit removed them.
fn in_its_stead(place: &Place, pair: &Pair) -> String {
    let (old, new) = match (&pair.old, &pair.new) {
        (None, Some(back)) => return back.tokens.clone(),
        (Some(old), Some(new)) if place.replaced().next().is_some() || has_another_value(old, new) => (old, new),
        _ => return String::new(),
    };
    // A statement that has nothing of what the edit put into it merely lacks that, whatever else it gained.
    let times = |statement: &Statement, token: &str| statement.tokens().filter(|other| *other == token).count();
    let keeps_its_start =
        old.tokens().find(|token| place.added_token(token)).is_some_and(|first| times(old, first) <= times(new, first));
    if place.replaced().next().is_some() && place.only_inserts() && !keeps_its_start {
        return String::new();
    }
    let (old, new): (Vec<&str>, Vec<&str>) = (old.tokens().collect(), new.tokens().collect());
    let (mut tokens, mut back) = (String::new(), String::new());
    for Replacement { old: removed, new: added } in diff::replacements(old.iter(), new.iter()) {
        let was_the_edits =
            removed.clone().flat_map(|at| source::marks_at(&old, at)).any(|mark| place.added.contains(&mark));
        // One function around a value does not stand for another.
        let is_wrapper = |token: &&str| token.starts_with(char::is_alphabetic) && place.added_token(token);
        let unwraps =
            place.replaced().next().is_some() && place.only_inserts() && old[removed.clone()].iter().all(is_wrapper);
        if was_the_edits && !unwraps {
            back.extend(
                new[added.clone()].iter().filter(|token| place.took_out_token(token)).flat_map(|token| [token, " "]),
            );
            // Beyond the length of what it replaces, a stretch is an addition.
            tokens.extend(new[added].iter().take(removed.len() + 1).flat_map(|token| [token, " "]));
        }
    }
    // If old values are back, it is those that a request must name.
    if back.is_empty() { tokens } else { back }
}

/// The one token of `old`, after its first, in which `new` differs.
fn only_difference<'a>(old: &'a Statement, new: &Statement) -> Option<&'a str> {
    let mut differing = old.tokens().zip(new.tokens()).enumerate().filter(|(_, (old, new))| old != new);
    let (at, (token, _)) = differing.next()?;
    (at > 0 && differing.next().is_none() && old.tokens().count() == new.tokens().count()).then_some(token)
}

/// Whether `new` is `old` with another number, constant or result, as against a statement that only looks like it.
fn has_another_value(old: &Statement, new: &Statement) -> bool {
    let is_value = |token: &str| !token.starts_with(char::is_lowercase) || old.tokens().next() == Some("return");
    only_difference(old, new).is_some_and(is_value)
}

fn has_another_variable(pair: &Pair) -> bool {
    let versions = pair.old.as_ref().zip(pair.new.as_ref());
    versions.is_some_and(|(old, new)| only_difference(old, new).is_some() && !has_another_value(old, new))
}

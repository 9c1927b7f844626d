//! Whether two changes to one row of code leave each other's meaning alone, and in which order new items go.

use std::ops::Range;

use crate::source::Lexeme;
use crate::source::diff::Replacement;

/// A bracket after one of these holds items whose positions mean nothing.
const BEFORE_A_SET: [&str; 5] = ["except", "in", "import", "derive", "return"];

/// In the order in which items must stand.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum ItemKind {
    /// No item of its own, but the end of the one before, as `.strip()` or `or 0` is.
    Ending,
    /// An argument or parameter that is known by its position.
    Positional,
    Free,
    /// It takes or gives all the rest.
    Last,
}

fn is_among(lexeme: &Lexeme<'_>, marks: &str) -> bool {
    marks.contains(lexeme.text)
}

/// The bracket that is open at a position.
fn opener(lexemes: &[Lexeme<'_>], at: usize) -> Option<usize> {
    let mut depth = 0;
    (0..at).rev().find(|earlier| {
        depth += i32::from(is_among(&lexemes[*earlier], ")]}")) - i32::from(is_among(&lexemes[*earlier], "([{"));
        depth < 0
    })
}

/// Whether these lexemes are whole attributes of a tag, such as `title={hint}`.
fn is_attribute(side: &[Lexeme<'_>], new: Range<usize>) -> bool {
    let item = &side[new.clone()];
    let is_bound_tightly =
        |at: usize| item[at].gap.is_empty() && item.get(at + 1).is_some_and(|value| value.gap.is_empty());
    side[0].text == "<"
        && opener(side, new.start).is_none()
        && item.first().is_some_and(|name| !name.gap.is_empty() && name.text.starts_with(char::is_alphabetic))
        && item.iter().position(|lexeme| lexeme.text == "=").is_some_and(is_bound_tightly)
        && item.last().is_some_and(|end| end.text.ends_with(['}', '"', '\'']))
}

/// `None` unless these lexemes are whole items of a list in brackets.
pub fn item_kind(side: &[Lexeme<'_>], new: Range<usize>) -> Option<ItemKind> {
    if is_attribute(side, new.clone()) {
        return Some(ItemKind::Free);
    }
    let (open, item) = (opener(side, new.start)?, &side[new.clone()]);
    let count = |brackets: &str| item.iter().filter(|lexeme| is_among(lexeme, brackets)).count();
    let starts_an_item = new.start == open + 1 || side[new.start].gap.contains(',');
    let ends_an_item = side.get(new.end).is_some_and(|next| is_among(next, ")]}") || next.gap.contains(','));
    let extends_an_item = !starts_an_item && ends_an_item && item.iter().all(|lexeme| lexeme.text != "for");
    let starts_another = |at: usize| side[at].gap.contains(',') && opener(side, at) == Some(open);
    let closes_a_wrapper = count(")]}") == count("([{") + 1
        && ends_an_item
        && opener(side, new.end).is_some_and(|outer| outer < open)
        && !(open + 1..new.start).any(starts_another);
    if count("([{") == count(")]}") && extends_an_item || closes_a_wrapper {
        return Some(ItemKind::Ending);
    }
    if count("([{") != count(")]}") || !starts_an_item || !ends_an_item {
        return None;
    }
    let callee = open.checked_sub(1).map(|at| side[at].text).filter(|_| side[open].text == "(");
    let ends_in_a_name = |callee: &str| callee.ends_with(|last: char| last.is_alphanumeric() || "_)]>!".contains(last));
    let is_call = callee.is_some_and(|callee| ends_in_a_name(callee) && !BEFORE_A_SET.contains(&callee));
    let is_optional = |at: usize| matches!(side[at].text, "=" | "?") && opener(side, at) == Some(open);
    Some(match () {
        () if item[0].text.starts_with(['*', '.']) || item[item.len() - 1].text == "." => ItemKind::Last,
        () if is_call && !new.into_iter().any(is_optional) => ItemKind::Positional,
        () => ItemKind::Free,
    })
}

/// The keys, keyword arguments, methods and one-word items among some lexemes.
fn keys<'a>(side: &'a [Lexeme<'_>], new: Range<usize>) -> impl Iterator<Item = &'a str> {
    let is_key = |at: &usize| {
        let is_method = *at > 0 && side[at - 1].text == ".";
        let is_named =
            side.get(at + 1).is_some_and(|next| matches!(next.text, "=" | ":") || is_method && next.text == "(");
        is_named || item_kind(side, *at..at + 1) == Some(ItemKind::Free)
    };
    new.filter(is_key).map(|at| side[at].key().1)
}

pub fn have_a_key_in_common(sides: [&[Lexeme<'_>]; 2], changes: [&Replacement; 2]) -> bool {
    let [users, models] = [0, 1].map(|side| keys(sides[side], changes[side].new.clone()).collect::<Vec<_>>());
    users.iter().any(|key| models.contains(key))
}

/// Whether one change puts another function or tag in the place of that to which the other adds something.
fn redirects(base: &[Lexeme<'_>], change: &Replacement, addition: &Replacement) -> bool {
    let callee = opener(base, addition.old.start).filter(|at| base[*at].text == "(").and_then(|at| at.checked_sub(1));
    let is_tag = |at: &usize| {
        base[at - 1].text == "<" && base[*at].gap.is_empty() && base[*at].text.starts_with(char::is_alphabetic)
    };
    let tag = (1..addition.old.start).rev().find(is_tag);
    let is_name = |at: &usize| base[*at].text.starts_with(char::is_alphabetic);
    addition.old.is_empty() && callee.into_iter().chain(tag).filter(is_name).any(|at| change.old.contains(&at))
}

/// Whether a change only appends `as name`, which follows whatever the other side makes of the expression.
pub fn is_an_alias(side: &[Lexeme<'_>], change: &Replacement) -> bool {
    let ends_the_clause = side.get(change.new.end).is_some_and(|next| next.text == ":");
    change.old.is_empty() && change.new.len() == 2 && side[change.new.start].text == "as" && ends_the_clause
}

/// Outside of brackets.
fn has_an_operator(lexemes: &[Lexeme<'_>]) -> bool {
    let is_operator = |at: usize| {
        let text = lexemes[at].text;
        matches!(text, "and" | "or" | "if" | "in" | "is" | "?" | "/" | "%")
            || text.starts_with(['<', '>', '=', '|', '&', '+', '-', '*'])
    };
    let is_optional_link = |at: usize| lexemes.get(at + 1).is_some_and(|next| next.text == ".");
    (0..lexemes.len()).any(|at| is_operator(at) && !is_optional_link(at) && opener(lexemes, at).is_none())
}

/// Whether the user's change and the model's, at two places of `base`, may not mean together what each means alone.
pub fn interfere(base: &[Lexeme<'_>], sides: [&[Lexeme<'_>]; 2], changes: [&Replacement; 2]) -> bool {
    if have_a_key_in_common(sides, changes) {
        return true;
    }
    if redirects(base, changes[0], changes[1]) || redirects(base, changes[1], changes[0]) {
        return true;
    }
    // A method that the user calls on one member may not exist on another, as with `.title.lower()` and `.due`.
    let [users, models] = changes;
    let swaps_a_member = models.old.len() == 1 && models.old.start > 0 && base[models.old.start - 1].text == ".";
    let is_chained_to_it = users.old == (models.old.end..models.old.end) && sides[0][users.new.start].text == ".";
    if swaps_a_member && is_chained_to_it {
        return true;
    }
    let [first, second] = changes.map(|change| change.old.start);
    let bracket = opener(base, first);
    // A tuple that is left with one item would no longer be one.
    let is_in_round_brackets = bracket.is_some_and(|at| base[at].text == "(");
    if is_in_round_brackets && bracket == opener(base, second) && changes.iter().all(|change| change.new.is_empty()) {
        return true;
    }
    let is_boundary = |at: usize| base[at].gap.contains(',') && opener(base, at) == bracket;
    let starts_a_loop = |at: usize| base[at].text == "for" && opener(base, at) == bracket;
    let are_in_one_item = bracket == opener(base, second)
        && !(first.min(second)..first.max(second)).any(starts_a_loop)
        && !(first.min(second) + 1..base.len().min(first.max(second) + 1)).any(is_boundary);
    // New operators on both sides of an expression would bind in a way that neither side chose.
    let reshapes = |side: usize| {
        let Replacement { old, new } = changes[side];
        let is_no_item = || item_kind(sides[side], new.clone()).is_none_or(|kind| kind == ItemKind::Ending);
        old.len() != new.len() && !new.is_empty() && is_no_item()
    };
    let is_link = |side: usize| {
        let new = &sides[side][changes[side].new.clone()];
        new.first().into_iter().chain(new.last()).any(|lexeme| lexeme.text == ".")
    };
    let binds_loosely = |side: usize| has_an_operator(&sides[side][changes[side].new.clone()]);
    let are_links = is_link(0) && is_link(1) && !(binds_loosely(0) && binds_loosely(1));
    let names_the_whole = (0..2).any(|side| is_an_alias(sides[side], changes[side]));
    are_in_one_item && !names_the_whole && reshapes(0) && reshapes(1) && !are_links
}

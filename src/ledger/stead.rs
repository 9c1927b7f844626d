//! What stands, in a new version of a statement, where a hand edit's own words did.

use super::place::Place;
use crate::source::diff::{self, Replacement};
use crate::source::{self, Pair, Statement};

/// After one of these comes one alternative among others.
const JOINERS: [&str; 5] = ["|", "||", "or", "&&", "and"];

/// The keyword arguments that the edit added to a statement, and that its new version lacks.
pub fn lost_arguments<'a>(place: &Place, pair: &'a Pair) -> Vec<&'a str> {
    let Some((old, new)) = pair.old.as_ref().zip(pair.new.as_ref()) else { return Vec::new() };
    let names = old.tokens().zip(old.tokens().skip(1)).filter(|(_, next)| *next == "=").map(|(name, _)| name);
    names.filter(|name| place.added_token(name) && !new.mentions(name)).collect()
}

/// The tokens that stand where the edit's own did, or that are back after the edit removed them.
pub fn in_its_stead(place: &Place, pair: &Pair) -> String {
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
        // One alternative that is added does not stand for another that was.
        let is_joined =
            old[..removed.start].iter().rfind(|token| **token != "\"").is_some_and(|token| JOINERS.contains(token));
        let is_an_alternative = is_joined && place.replaced().next().is_some() && place.only_inserts();
        if was_the_edits && !unwraps && !is_an_alternative {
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
    only_difference(old, new).is_some_and(is_value) && !is_another_case(old, new)
}

/// Whether both test one thing for equality, each with another value, so that they can stand side by side.
pub fn is_another_case(old: &Statement, new: &Statement) -> bool {
    let is_an_equality = old.mentions("if") && (old.mentions("==") || old.mentions("==="));
    is_an_equality && only_difference(old, new).is_some()
}

pub fn has_another_variable(pair: &Pair) -> bool {
    let versions = pair.old.as_ref().zip(pair.new.as_ref());
    versions.is_some_and(|(old, new)| only_difference(old, new).is_some() && !has_another_value(old, new))
}

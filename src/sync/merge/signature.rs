//! Whether the model's version of a public function can still be called as the user's is.

use crate::judge::{Ask, asks_for_the_end_of, asks_to_remove};
use crate::ledger::Drop;
use crate::source::{Parameter, Part, Role, Statement, spelling_of};

const ABOUT_CONCURRENCY: [&str; 6] = ["async", "sync", "await", "coroutine", "promise", "concurren"];
const ABOUT_PARAMETERS: [&str; 6] = ["argument", "parameter", "default", "required", "signature", "take"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Damage {
    /// Only types, defaults or visibility differ, so the model's body fits under the user's signature.
    Details,
    /// A caller would have to pass other arguments.
    Parameters,
    /// A placeholder stands for some of its body.
    Body,
}

/// How the model's signature breaks the user's, leaving out what the requests mention and what is put back anyway.
pub fn unasked_damage(
    old: &Part,
    new: &Part,
    asks: &[&Ask],
    can_end: impl Fn(&Ask, &str) -> bool,
    put_back: &[&Drop<'_>],
    is_concerned: bool,
) -> Option<Damage> {
    let (before, after) = (old.parameters.as_ref()?, new.parameters.as_ref()?);
    let find = |list: &'_ [Parameter], name: &str| list.iter().position(|parameter| parameter.name == name);
    let is_asked_for = |name: &str| {
        let is_for_this = |ask: &&Ask| ask.mentions(name) || ask.is_about_signatures() && ask.concerns(&new.symbol);
        // As in "the capacity is a required argument".
        let is_for_any = |ask: &&Ask| {
            let is_about_parameters = ABOUT_PARAMETERS.iter().any(|word| ask.has_word_like(word));
            let is_new_in_all = ask.is_about_all_functions && find(before, name).is_none();
            let is_ended = find(after, name).is_none() && asks_for_the_end_of(ask, name);
            ask.is_general() && (is_about_parameters && (ask.mentions(name) || is_new_in_all) || is_ended)
        };
        let is_a_new_receiver = matches!(name, "self" | "cls") && old.symbol != new.symbol;
        // "In `pay`, the bonus is not paid for no hours" does not take the parameter away.
        let is_meant = |ask: &&Ask| {
            let is_plain = || asks_to_remove(ask, name) || ask.is_about_signatures() || ask.has_word_like("argument");
            find(after, name).is_some() || is_plain() || can_end(ask, name)
        };
        is_a_new_receiver
            || asks.iter().any(|ask| (is_concerned && is_for_this(ask) || is_for_any(ask)) && is_meant(ask))
    };
    let is_renaming_asked_for =
        after.iter().any(|parameter| find(before, &parameter.name).is_none() && is_asked_for(&parameter.name));
    if old.is_async() != new.is_async()
        && !is_concerned
        && !asks.iter().any(|ask| ABOUT_CONCURRENCY.iter().any(|word| ask.has_word_like(word)))
    {
        return Some(Damage::Parameters);
    }
    let is_hidden = !new.is_public && !asks.iter().any(|ask| ask.is_about_visibility());
    let mut damage = is_hidden.then_some(Damage::Details);
    let mut last_position = None;
    let is_called_by_name = is_a_command(old) && is_a_command(new);
    let is_in_signature =
        |drop: &&&Drop<'_>| drop.pairs.iter().flat_map(|(_, pair)| &pair.old).any(|old| old.role == Role::Header);
    let is_put_back = |name: &str| put_back.iter().filter(is_in_signature).any(|drop| drop.place.added_token(name));
    for parameter in before.iter().filter(|parameter| !is_asked_for(&parameter.name) && !is_put_back(&parameter.name)) {
        let position = find(after, &parameter.name);
        let Some(now) = position.filter(|_| position > last_position || is_called_by_name).map(|at| &after[at]) else {
            if is_renaming_asked_for {
                continue;
            }
            return Some(Damage::Parameters);
        };
        let is_unasked_addition =
            |earlier: &Parameter| find(before, &earlier.name).is_none() && !is_asked_for(&earlier.name);
        let has_lost_its_position =
            now.is_by_name_only || after[..position.unwrap_or(0)].iter().any(is_unasked_addition);
        let was_positional = !parameter.is_by_name_only && !is_called_by_name;
        if has_lost_its_position && was_positional && !is_renaming_asked_for && !is_asked_for("keyword") {
            return Some(Damage::Parameters);
        }
        last_position = position;
        let differs = |old: Option<u64>, new: Option<u64>| old.is_some() && old != new;
        let gives_the_default = |ask: &&Ask| {
            ask.concerns(&new.symbol) && ask.edit.added.iter().any(|word| now.default == Some(spelling_of(&word.text)))
        };
        let has_another_default = differs(parameter.default, now.default) && !asks.iter().any(gives_the_default);
        if has_another_default || differs(parameter.annotation, now.annotation) && !is_concerned {
            damage = Some(Damage::Details);
        }
    }
    let is_added = |parameter: &&Parameter| find(before, &parameter.name).is_none();
    // A decorator can supply an argument, as those of a command line do.
    let is_supplied = is_a_command(new) || is_concerned && decorators(new).count() > decorators(old).count();
    if !is_supplied
        && after.iter().filter(is_added).any(|parameter| !parameter.is_optional && !is_asked_for(&parameter.name))
    {
        return Some(Damage::Parameters);
    }
    // The user's signature cannot stand for one that has a further parameter.
    let damage = damage.filter(|_| !is_concerned || after.iter().find(is_added).is_none());
    damage.or((!is_concerned && old.result.is_some() && old.result != new.result).then_some(Damage::Details))
}

fn decorators(function: &Part) -> impl Iterator<Item = &Statement> {
    function.code().take_while(|statement| statement.role != Role::Header)
}

/// Whether it gets its arguments from a command line, which passes them by name.
fn is_a_command(function: &Part) -> bool {
    decorators(function).any(|decorator| decorator.mentions("option") || decorator.mentions("argument"))
}

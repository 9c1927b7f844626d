//! A small edit can be dropped although most of it stands.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::net::Net;
use super::place::Place;
use crate::source::{Code, Hunk, Statement, leaf_of};

/// The words that other spellings of the same code do without.
const KEYWORDS: &str = "and or else elif as for of var final mut continue break len length";
const COMPARISONS: [&str; 4] = ["<", "<=", ">", ">="];
const NEGATIONS: [&str; 2] = ["not", "!"];
/// What the tests for an empty value are made of.
const EMPTINESS: &str = "not ! len length size is_empty isEmpty == === 0 . \" [ ] { } :";

fn is_among(token: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == token)
}

fn is_negated(statement: &Statement) -> bool {
    NEGATIONS.iter().any(|negation| statement.mentions(negation))
}

/// As `not rows` and `len(rows) == 0` do.
fn test_for_the_same_emptiness(old: &Statement, new: &Statement) -> bool {
    let [old_rest, new_rest] = [old, new].map(|side| side.tokens().filter(|token| !is_among(token, EMPTINESS)));
    old.mentions("if") && old_rest.eq(new_rest)
}

impl Place {
    /// Whether a change keeps its statements in shape, but turns them to another comparison or another parameter.
    pub(super) fn is_redirected_by(&self, net: &Net<'_>, code: &Code) -> bool {
        let definition = LazyCell::new(|| code.definitions_of(leaf_of(&net.change.symbol)));
        let matters = |token: &str| {
            let is_a_parameter = |definition: &Code| {
                let parameters = definition.outline().parts.iter().flat_map(|part| part.parameters.iter().flatten());
                parameters.into_iter().any(|parameter| parameter.name == token)
            };
            COMPARISONS.contains(&token)
                || matches!(token, "==" | "!=")
                || definition.as_ref().is_some_and(is_a_parameter)
        };
        let is_redirected = |(old, new): (&Statement, &Statement)| {
            let is_back = |mark: &&str| self.took_out_token(mark) && new.mentions(mark) && !old.mentions(mark);
            COMPARISONS.iter().any(is_back)
                || old.tokens().count() == new.tokens().count()
                    && old.tokens().any(|token| self.added_token(token) && !new.mentions(token) && matters(token))
        };
        self.touched_by(net).iter().filter_map(|(_, pair)| pair.old.as_ref().zip(pair.new.as_ref())).any(is_redirected)
    }

    /// Whether any name, number or test that the edit brought in is gone. `renamed` are the old names of symbols.
    pub(super) fn loses_a_token_to(&self, net: &Net<'_>, renamed: &FxHashSet<&str>) -> bool {
        let touched = self.touched_by(net);
        let mut old = Vec::new();
        for (_, pair) in &touched {
            let is_restyled =
                |old: &&Statement| pair.new.as_ref().is_some_and(|new| test_for_the_same_emptiness(old, new));
            old.extend(pair.old.iter().filter(|old| !is_restyled(old)));
        }
        if old.is_empty() {
            return false;
        }
        let new = self.in_its_place(net, &touched);
        // A variable may have another name now.
        let is_telling = |name: &&str| !net.rebinds(name) && !renamed.contains(name) && !is_among(name, KEYWORDS);
        let mut own = FxHashSet::default();
        for statement in &old {
            own.extend(statement.names().filter(is_telling));
            let is_number = |token: &str| token.starts_with(|first: char| first.is_ascii_digit());
            own.extend(statement.tokens().filter(|token| is_number(token) || COMPARISONS.contains(token)));
        }
        own.retain(|token| self.added_token(token) && !new.iter().any(|statement| statement.mentions(token)));
        let is_inserted_guard = |guard: &&Statement| self.replaced().next().is_none() && guard.mentions("if");
        let loses_its_negation =
            old.iter().any(|old| is_inserted_guard(old) && is_negated(old)) && !new.iter().any(is_negated);
        // A guard that is turned round, to hold what followed it, needs neither its test as it was nor its exit.
        let is_turned_round = || net.change.hunks.iter().flat_map(Hunk::deleted).any(Statement::leaves);
        let is_a_test = |token: &&str| COMPARISONS.contains(token);
        !own.iter().all(is_a_test) || (loses_its_negation || !own.is_empty()) && !is_turned_round()
    }
}

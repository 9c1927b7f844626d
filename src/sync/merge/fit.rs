//! Whether the symbols that come from the user's file and those that come from the answer still work together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::needs::{Names, own_members};
use crate::judge::Ask;
use crate::source::{self, Change, Kind, Outline, Parameter, Part, Role, Statement};

pub struct Fit<'a> {
    pub user: &'a Outline,
    pub answer: &'a Outline,
    pub result: &'a Outline,
    /// From the user's file to the result.
    pub taken: &'a [Change],
    pub asks: &'a [&'a Ask],
}

fn statements(outline: &Outline) -> impl Iterator<Item = &Statement> {
    outline.parts.iter().flat_map(Part::code)
}

fn by_symbol(outline: &Outline) -> FxHashMap<&str, &Part> {
    outline.parts.iter().rev().map(|part| (part.symbol.as_str(), part)).collect()
}

/// Whether a call that was written for one version of a function fits another.
fn accepts(function: &Part, earlier: &Part) -> bool {
    let Some((now, before)) = function.parameters.as_ref().zip(earlier.parameters.as_ref()) else { return true };
    let required = |list: &[Parameter]| list.iter().filter(|parameter| !parameter.is_optional).count();
    let is_async =
        |part: &Part| part.code().find(|line| line.role == Role::Header).is_some_and(|line| line.mentions("async"));
    required(now) <= required(before)
        && (now.len() >= before.len() || now.iter().any(|parameter| parameter.is_open))
        && is_async(function) == is_async(earlier)
}

impl<'a> Fit<'a> {
    /// The names that one side's code relies on and the other side changed. `put_back` are the symbols with a fix.
    pub fn misfits(&self, put_back: &[&'a str]) -> Vec<&'a str> {
        let [user, answer, result] = [self.user, self.answer, self.result].map(Names::of);
        let mut names = Vec::new();
        for name in result.used.difference(&result.defined) {
            let comes_from_elsewhere = answer.used.contains(name) && !answer.defined.contains(name);
            if (user.defined.contains(name) || answer.defined.contains(name)) && !comes_from_elsewhere {
                names.push(*name);
            }
        }
        // A fix that is put back where nothing reads it any more has no effect.
        let is_bypassed = |name: &&str| user.used.contains(name) && !result.used.contains(name);
        names.extend(put_back.iter().map(|symbol| source::leaf_of(symbol)).filter(is_bypassed));
        names.extend(self.lost_fields());
        names.extend(self.miscalled());
        names.extend(self.hidden());
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The fields that the model renamed or gave up, and that the result still uses.
    fn lost_fields(&self) -> Vec<&'a str> {
        let (mut assigned, mut declared) = (FxHashSet::default(), FxHashSet::default());
        for change in self.taken {
            assigned.extend(change.removed().flat_map(own_members));
            if matches!(change.kind, Kind::Class | Kind::Constant) {
                let firsts = change.removed().map(|statement| statement.tokens().find(|token| *token != "pub"));
                declared.extend(firsts.flatten());
            }
        }
        let methods = self.result.parts.iter().filter(|part| part.kind == Kind::Function).flat_map(Part::names);
        for name in statements(self.answer).flat_map(own_members).chain(methods) {
            assigned.remove(name);
        }
        statements(self.answer).flat_map(Statement::tokens).for_each(|token| _ = declared.remove(token));
        let mut lost = Vec::new();
        for statement in statements(self.result) {
            lost.extend(own_members(statement).into_iter().filter(|name| assigned.contains(name)));
            let neighbours = statement.tokens().zip(statement.tokens().skip(1));
            let members = neighbours.filter(|(before, _)| *before == ".").map(|(_, name)| name);
            lost.extend(members.filter(|name| declared.contains(name)));
        }
        lost
    }

    /// The functions with the parameters of one side and a call that only the other side has.
    fn miscalled(&self) -> Vec<&'a str> {
        let (functions, mut miscalled) = (by_symbol(self.result), Vec::new());
        for (caller, other) in [(self.user, self.answer), (self.answer, self.user)] {
            let has_changed = |part: &&Part| functions.get(part.symbol.as_str()).is_some_and(|now| !accepts(now, part));
            let changed: FxHashSet<&str> =
                by_symbol(caller).into_values().filter(has_changed).map(|part| source::leaf_of(&part.symbol)).collect();
            if changed.is_empty() {
                continue;
            }
            let [own, others] = [caller, other].map(|side| FxHashSet::from_iter(statements(side).map(|one| one.form)));
            let is_callers =
                |statement: &&Statement| own.contains(&statement.form) && !others.contains(&statement.form);
            let calls = statements(self.result).filter(is_callers).filter(|call| call.role == Role::Code);
            miscalled.extend(calls.flat_map(Statement::tokens).filter(|token| changed.contains(token)));
        }
        miscalled
    }

    /// The public symbols that no longer are, unasked.
    fn hidden(&self) -> Vec<&'a str> {
        if self.asks.iter().any(|ask| ask.is_about_visibility()) {
            return Vec::new();
        }
        let now = by_symbol(self.result);
        let is_hidden =
            |part: &&Part| part.is_public && now.get(part.symbol.as_str()).is_some_and(|now| !now.is_public);
        by_symbol(self.user).into_values().filter(is_hidden).map(|part| source::leaf_of(&part.symbol)).collect()
    }
}

//! Whether the symbols that come from the user's file and those that come from the answer still work together.

use rustc_hash::{FxHashMap, FxHashSet};

use super::needs::{Names, called_as, own_members};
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
    let is_in_its_place = |(now, before): (&Parameter, &Parameter)| now.name == before.name || before.is_by_name_only;
    let keeps_positions = !function.is_public || now.iter().zip(before).all(is_in_its_place);
    keeps_positions
        && required(now) <= required(before)
        && (now.len() >= before.len() || now.iter().any(|parameter| parameter.is_open))
        && function.is_async() == earlier.is_async()
}

/// For each imported name, whether it stands for a whole module, and whether for a module's default.
fn imported(outline: &Outline) -> FxHashMap<&str, [bool; 2]> {
    let mut names = FxHashMap::default();
    for import in outline.parts.iter().flat_map(|part| &part.imports) {
        let is_module = import.statement.tokens().next() == Some("") || import.statement.mentions("*");
        names.insert(import.name.as_str(), [is_module, import.statement.mentions("default")]);
    }
    names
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
        names.extend(self.unset_fields());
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
                let members = change.removed().filter(|statement| statement.depth > 0);
                let firsts = members.map(|statement| statement.tokens().find(|token| *token != "pub"));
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
            // It is read as a member, or given as a key.
            let members = neighbours.filter_map(|pair| match pair {
                (".", name) | (name, ":") => Some(name),
                _ => None,
            });
            lost.extend(members.filter(|name| declared.contains(name)));
        }
        lost
    }

    /// The fields that the result reads, and that only code of the model's which was not taken sets.
    fn unset_fields(&self) -> Vec<&'a str> {
        let set_in = |outline: &'a Outline| FxHashSet::from_iter(statements(outline).filter_map(Statement::field_set));
        let unset = &set_in(self.answer) - &set_in(self.result);
        let had: FxHashSet<&str> = statements(self.user).flat_map(own_members).collect();
        statements(self.result)
            .flat_map(own_members)
            .filter(|name| unset.contains(name) && !had.contains(name))
            .collect()
    }

    /// The functions and imports that are as one side has them, with a use that only the other side has.
    fn miscalled(&self) -> Vec<&'a str> {
        let (functions, imports, mut miscalled) = (by_symbol(self.result), imported(self.result), Vec::new());
        for (caller, other) in [(self.user, self.answer), (self.answer, self.user)] {
            let has_changed = |part: &&Part| functions.get(part.symbol.as_str()).is_some_and(|now| !accepts(now, part));
            let mut changed: FxHashSet<&str> =
                by_symbol(caller).into_values().filter(has_changed).map(|part| called_as(&part.symbol)).collect();
            for (name, sort) in imported(caller) {
                changed.extend(imports.get(name).is_some_and(|now| *now != sort).then_some(name));
            }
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

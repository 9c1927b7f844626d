//! What a change does to a symbol, once moved statements and new variables are seen through.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::marks::{Counts, counted, surplus};
use crate::source::{Change, Pair, Statement};

/// In bytes. Values that are made of each other could otherwise double with each line.
const LONGEST_VALUE: usize = 1000;

/// A statement of a change: the index of its hunk, and its pair.
pub(super) type Located<'a> = (usize, &'a Pair);

/// A change without the statements that it only moves, by id.
pub(super) struct Net<'a> {
    pub change: &'a Change,
    pub gone: FxHashMap<u64, Located<'a>>,
    pub new: FxHashMap<u64, Located<'a>>,
    /// How many more copies of each statement there are afterwards.
    balance: FxHashMap<u64, i32>,
    /// By whether it is an old statement, and by id.
    copies: OnceCell<FxHashMap<(bool, u64), Vec<Located<'a>>>>,
    variables: OnceCell<FxHashMap<&'a str, Variable<'a>>>,
    lost_marks: OnceCell<Counts>,
    rebound: OnceCell<FxHashSet<&'a str>>,
}

/// One that the change brings in or renames, or whose value it adjusts in a new statement.
struct Variable<'a> {
    assignment: &'a Statement,
    /// With the values of the earlier such variables filled in.
    tokens: String,
    /// Then `tokens` are its old name.
    is_renamed: bool,
}

impl<'a> Net<'a> {
    pub fn of(change: &'a Change) -> Self {
        let mut balance: FxHashMap<u64, i32> = FxHashMap::default();
        change.removed().for_each(|statement| *balance.entry(statement.id).or_default() -= 1);
        change.added().for_each(|statement| *balance.entry(statement.id).or_default() += 1);
        let mut net = Self {
            change,
            gone: FxHashMap::default(),
            new: FxHashMap::default(),
            balance: FxHashMap::default(),
            copies: OnceCell::new(),
            variables: OnceCell::new(),
            lost_marks: OnceCell::new(),
            rebound: OnceCell::new(),
        };
        for (at, hunk) in change.hunks.iter().enumerate() {
            for pair in &hunk.pairs {
                net.gone.extend(pair.old.iter().filter(|old| balance[&old.id] < 0).map(|old| (old.id, (at, pair))));
                net.new.extend(pair.new.iter().filter(|new| balance[&new.id] > 0).map(|new| (new.id, (at, pair))));
            }
        }
        Self { balance, ..net }
    }

    /// The same statements at another of the places that have them, counted from the last, which is 1.
    pub fn copy_of(&self, located: Located<'a>, number: i32) -> Located<'a> {
        let key = |pair: &Pair| (pair.old.is_some(), pair.old.as_ref().or(pair.new.as_ref()).map_or(0, |one| one.id));
        let copies = self.copies.get_or_init(|| {
            let mut copies: FxHashMap<_, Vec<Located<'a>>> = FxHashMap::default();
            for (at, hunk) in self.change.hunks.iter().enumerate() {
                hunk.pairs.iter().for_each(|pair| copies.entry(key(pair)).or_default().push((at, pair)));
            }
            copies
        });
        copies[&key(located.1)].iter().rev().nth(number as usize - 1).copied().unwrap_or(located)
    }

    /// Whether the change takes some copies of a statement away, but fewer than this many.
    pub fn spares_copy(&self, id: u64, number: i32) -> bool {
        self.balance.get(&id).is_some_and(|balance| (1..number).contains(&-balance))
    }

    /// The same without the statements that come from another symbol.
    pub fn without_what_leaves(&self, other: &Self) -> Self {
        let mut net = Self::of(self.change);
        net.new.retain(|id, _| !other.gone.contains_key(id));
        net
    }

    /// The marks that the symbol has less often afterwards.
    pub fn lost_marks(&self) -> &Counts {
        self.lost_marks.get_or_init(|| counted(surplus(self.change.removed(), self.change.added())))
    }

    fn variables(&self) -> &FxHashMap<&'a str, Variable<'a>> {
        self.variables.get_or_init(|| {
            let mut known: FxHashSet<&str> = self.change.removed().flat_map(Statement::tokens).collect();
            let is_still_used = |name: &str| self.change.added().any(|new| new.mentions(name));
            let mut variables = FxHashMap::default();
            for pair in self.change.hunks.iter().flat_map(|hunk| &hunk.pairs) {
                let Some(assignment) = &pair.new else { continue };
                let Some((name, value)) = assignment.assignment() else { continue };
                let is_new = known.insert(name);
                let builds_on_itself = pair.old.is_none() && value.contains(&name);
                let old_name = pair.old.as_ref().and_then(Statement::assignment).map(|(old_name, _)| old_name);
                let old_name = old_name.filter(|old_name| is_new && !is_still_used(old_name));
                let tokens = match old_name {
                    Some(old_name) => format!("{old_name}\0"),
                    None => filled_in(value, assignment, &variables),
                };
                if (is_new || builds_on_itself) && tokens.len() <= LONGEST_VALUE {
                    variables.insert(name, Variable { assignment, tokens, is_renamed: old_name.is_some() });
                } else {
                    variables.remove(name);
                }
            }
            variables
        })
    }

    /// Whether the change alters or removes a statement that gives this variable a value.
    pub fn rebinds(&self, name: &str) -> bool {
        let bound = || self.change.removed().flat_map(Statement::locals_bound).collect();
        self.rebound.get_or_init(bound).contains(name)
    }

    /// A new statement as it would read without the variables that the change brings in.
    pub fn spelled_out(&self, statement: &Statement) -> Statement {
        Statement { tokens: filled_in(statement.tokens().collect(), statement, self.variables()), ..statement.clone() }
    }

    /// The assignments of those variables that a new statement reads.
    pub fn assignments_behind(&self, statement: &Statement) -> Vec<&'a Statement> {
        let variables = statement.names_used().into_iter().filter_map(|name| self.variables().get(name));
        variables.map(|variable| variable.assignment).collect()
    }
}

/// Some tokens of `reader`, with the value of each variable that is surely set by then.
fn filled_in(tokens: Vec<&str>, reader: &Statement, variables: &FxHashMap<&str, Variable<'_>>) -> String {
    let mut text = String::new();
    for (at, token) in tokens.iter().enumerate() {
        let is_member = tokens.get(at.wrapping_sub(1)) == Some(&".");
        let applies = |variable: &&Variable<'_>| {
            let is_set =
                variable.assignment.bytes.start < reader.bytes.start && variable.assignment.depth <= reader.depth;
            !is_member && (variable.is_renamed || is_set && tokens.get(at + 1) != Some(&"="))
        };
        match variables.get(token).filter(applies) {
            Some(variable) => text.push_str(&variable.tokens),
            None => text.extend([token, "\0"]),
        }
    }
    text
}

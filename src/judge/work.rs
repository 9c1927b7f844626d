//! A change to code as the judge sees it: the terms that it adds and removes.

use serde::{Deserialize, Serialize};

use super::denial::{self, Deed};
use super::matching::PARAPHRASE_STATEMENTS;
use super::words::{self, Term};
use crate::source::{Change, Role, Statement};

/// Each list is sorted.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Work {
    pub(super) added: Vec<Term>,
    pub(super) removed: Vec<Term>,
    /// All the terms of the statements that it touches, and of the symbol's name.
    pub(super) around: Vec<Term>,
    /// The terms of the comments and docstrings that it adds. They can explain it, and need no explaining.
    pub(super) remarks: Vec<Term>,
    /// What its new statements return, raise, catch and call, if they are few.
    pub(super) deeds: Vec<Deed>,
    pub(super) statements: usize,
    pub(super) changes_signature: bool,
}

impl Work {
    pub fn of(change: &Change) -> Self {
        let (old, new): (Vec<_>, Vec<_>) = (change.removed().collect(), change.added().collect());
        let remarks = |statements: &[&Statement], docstring: &str| {
            words::count(statements.iter().map(|statement| statement.comments.as_str()).chain([docstring]))
        };
        let mut work = Self::between(&old, &new, &change.symbol);
        work.remarks = words::surplus(&remarks(&new, &change.docstrings[1]), &remarks(&old, &change.docstrings[0]));
        if work.statements <= PARAPHRASE_STATEMENTS {
            work.deeds = denial::done_by(&new, &old);
        }
        work
    }

    /// How many statements it adds, or removes if those are more.
    pub fn statements(&self) -> usize {
        self.statements
    }

    pub(super) fn between(old: &[&Statement], new: &[&Statement], symbol: &str) -> Self {
        let [before, after] =
            [old, new].map(|side| words::count(side.iter().map(|statement| statement.tokens.as_str())));
        let count = |side: &[&Statement]| side.iter().filter(|statement| statement.role != Role::Closer).count();
        let mut around = words::terms([symbol]);
        around.extend(before.keys().chain(after.keys()));
        around.sort_unstable();
        around.dedup();
        Self {
            added: words::surplus(&after, &before),
            removed: words::surplus(&before, &after),
            around,
            remarks: Vec::new(),
            deeds: Vec::new(),
            statements: count(old).max(count(new)),
            changes_signature: new.iter().any(|statement| statement.role == Role::Header),
        }
    }
}

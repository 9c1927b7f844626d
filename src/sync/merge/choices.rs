//! For each symbol that the model changed: whose version counts.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::needs::Names;
use super::protection::Protection;
use super::signature::{Damage, unasked_damage};
use crate::judge::{self, Ask, Matching};
use crate::ledger::{self, Drop, Fate, Guard, HandEdit, How};
use crate::source::{self, Change, Code, Extent, Kind, Manner, Part, Role, Statement};

/// What the user has asked for, and what they have written.
#[derive(Clone, Copy)]
pub struct Wishes<'a> {
    pub asks: &'a [&'a Ask],
    pub edits: &'a [Arc<HandEdit>],
    /// Something other than `asks` calls for a change, such as an include or a failing test, and may concern any symbol.
    pub is_open_ended: bool,
    /// The other prompts for the same file.
    pub other_prompts: &'a [String],
    /// The code as it was before an edit, if that can be had.
    pub code_before: &'a dyn Fn(&HandEdit) -> Option<Rc<Code>>,
}

/// What happened to a symbol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Taken,
    /// The user's version stays, as the model removed it, broke its signature or had no business with it.
    Kept,
    /// The model dropped a hand edit, which is back.
    PutBack,
    /// A request asked for a hand edit to go.
    Retired,
    /// The model changed a lesser part of a hand edit, or moved it.
    Reworked,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Choice {
    Users,
    Models,
    /// Merged by statement. If that fails, the user's version stays unless a request needs the model's.
    ByStatement {
        is_needed: bool,
    },
}

/// What a request wants of a symbol's comments and docstrings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Remarks {
    Added,
    Removed,
}

#[derive(Default)]
pub struct Choices {
    /// By the symbol's name in the user's file, and also in the answer. One that is not listed has the same form in both.
    pub by_symbol: FxHashMap<String, Choice>,
    /// The answer's name for each symbol that it renames.
    pub renamed: FxHashMap<String, String>,
    pub statements: Protection,
    /// The symbols whose comments and docstrings a request is about.
    pub redocumented: FxHashMap<String, Remarks>,
    /// The symbols that a request needs changed, but whose signature the model broke in doing so.
    pub broken: Vec<String>,
    /// The symbols that a request replaces, and whose fix the model did not take along.
    pub left_behind: Vec<String>,
    pub outcomes: Vec<(String, Outcome)>,
}

impl Choices {
    pub fn new(user: &Code, answer: &Code, changes: &[Change], wishes: Wishes<'_>) -> Self {
        let matching = Matching::new(wishes.asks, changes, answer);
        let is_any_unmet = wishes
            .asks
            .iter()
            .zip(&matching.is_met)
            .any(|(ask, is_met)| !is_met && ask.edit.manner != Manner::Declared);
        let mut dropped: Vec<Vec<Drop<'_>>> = changes.iter().map(|_| Vec::new()).collect();
        for drop in ledger::drops(wishes.edits, changes, answer, wishes.asks).1 {
            dropped[drop.change].push(drop);
        }
        let [old_parts, new_parts] = [user, answer]
            .map(|code| FxHashMap::from_iter(code.outline().parts.iter().map(|part| (&*part.symbol, part))));

        // A change that no request seems to concern can still be the answer to one, unless it only takes edits back.
        let may_hold_the_answer = |change: &Change, drops: &[&Drop<'_>]| {
            let reverts = drops.iter().filter(|drop| matches!(drop.how, How::Reverted { .. }));
            let reverted: FxHashSet<usize> = reverts.flat_map(|drop| &drop.pairs).map(|(hunk, _)| *hunk).collect();
            let has_more = reverted.len() < change.hunks.len() || changes.len() == 1;
            wishes.is_open_ended || is_any_unmet && has_more
        };

        let bypassed = bypassed_fixes(changes, &dropped, answer);
        let mut choices = Self::default();
        for (at, change) in changes.iter().enumerate() {
            // What a co-edit added has something in its place once the symbol is reworked to meet long prose.
            let is_reworked =
                change.added().next().is_some() && matching.meets[at].iter().any(|ask| wishes.asks[*ask].is_prose());
            let is_allowed = |drop: &&Drop<'_>| {
                drop.is_allowed() || is_reworked && drop.edit.fate == Fate::Guarded(Guard::AgainstRemoval)
            };
            let (asked, unasked): (Vec<_>, Vec<_>) = dropped[at].iter().partition(is_allowed);
            let is_concerned = matching.is_explained[at] || wishes.asks.iter().any(|ask| ask.concerns(&change.symbol));
            let is_replaced = wishes.asks.iter().any(|ask| judge::asks_to_replace(ask, &change.old_symbol));
            let is_removal_asked_for = wishes.asks.iter().any(|ask| judge::asks_to_remove(ask, &change.old_symbol));
            let old_holder = source::holder_of(&change.old_symbol);
            let is_moved = old_holder != source::holder_of(&change.symbol);
            let leaves_a_public_class = old_holder
                .filter(|_| is_moved)
                .and_then(|holder| old_parts.get(holder))
                .is_some_and(|class| class.is_public && !new_parts.contains_key(&*class.symbol));
            let is_missing = change.extent == Extent::Removed || change.symbol != change.old_symbol;
            let may_go = is_removal_asked_for
                || is_replaced
                || !change.is_public && !leaves_a_public_class
                || change.kind == Kind::Constant && matching.is_explained[at];
            let is_anothers = !is_concerned
                && change.extent != Extent::Added
                && change.kind != Kind::Import
                && !wishes.other_prompts.is_empty()
                && wishes.other_prompts.iter().any(|prompt| prompt.contains(source::leaf_of(&change.old_symbol)));
            let parts = old_parts.get(&*change.old_symbol).zip(new_parts.get(&*change.symbol));
            let parts = parts.filter(|_| change.is_public && !(is_replaced && is_moved));
            let damage = parts.and_then(|(old, new)| unasked_damage(old, new, wishes.asks, &unasked, is_concerned));
            // The statements of a module or a class have nothing to do with each other.
            let is_group = new_parts.get(&*change.symbol).is_some_and(|part| !part.other_names.is_empty());
            let is_one_piece = !matches!(change.kind, Kind::Rest | Kind::Class | Kind::Import) && !is_group;
            let bypasses_a_fix = change.kind == Kind::Function
                && change.extent == Extent::Edited
                && change.removed().flat_map(Statement::tokens).any(|token| bypassed.contains(token));

            let choice = if is_missing && !may_go || is_anothers || bypasses_a_fix && !is_concerned {
                Choice::Users
            } else if damage.is_some() && !is_concerned || damage == Some(Damage::Parameters) {
                choices.broken.extend(is_concerned.then(|| change.symbol.clone()));
                Choice::Users
            } else if unasked.is_empty() && damage.is_none() {
                Choice::Models
            } else if change.extent != Extent::Edited && change.kind != Kind::Import {
                Choice::Users
            } else if is_concerned || !is_one_piece || is_replaced || may_hold_the_answer(change, &unasked) {
                choices.statements.add(change, &unasked, &asked);
                choices.statements.add_bases(&unasked, wishes);
                if damage.is_some() {
                    choices.statements.keep_signature(change);
                }
                Choice::ByStatement { is_needed: is_concerned || !is_one_piece }
            } else {
                Choice::Users
            };
            // Keeping the old symbol beside its successor would leave the fix out of use.
            let lacks_a_fix =
                is_missing && choice == Choice::Users && unasked.iter().any(|drop| drop.edit.fate.is_listed());
            choices.left_behind.extend((is_replaced && lacks_a_fix).then(|| change.old_symbol.clone()));
            choices.note(change, choice, &asked, &unasked);
        }
        // With nothing else to take, the answer to an unmet request must be among the contested symbols.
        if is_any_unmet && !choices.by_symbol.values().any(|choice| *choice == Choice::Models) {
            for choice in choices.by_symbol.values_mut().filter(|choice| **choice != Choice::Users) {
                *choice = Choice::ByStatement { is_needed: true };
            }
        }
        for ask in wishes.asks.iter().filter(|ask| ask.is_about_comments(user)) {
            let named: Vec<&str> = old_parts.keys().copied().filter(|symbol| ask.concerns(symbol)).collect();
            let symbols = if named.is_empty() { new_parts.keys().copied().collect() } else { named };
            let wanted = if judge::takes_away(ask) { Remarks::Removed } else { Remarks::Added };
            let is_redocumented = |symbol: &&str| {
                let [old, new] = [&old_parts, &new_parts].map(|parts| remarks(parts.get(symbol).copied()));
                if wanted == Remarks::Removed { old != new } else { !new.is_subset(&old) }
            };
            choices
                .redocumented
                .extend(symbols.into_iter().filter(is_redocumented).map(|symbol| (symbol.to_owned(), wanted)));
        }
        choices
    }

    /// Every symbol that the user has stays as it is, and new ones are added.
    pub fn only_additions(user: &Code, changes: &[Change]) -> Self {
        let mut choices = Self::default();
        for change in changes {
            let choice = match (change.extent, change.kind) {
                (Extent::Added, _) => Choice::Models,
                (_, Kind::Rest | Kind::Import) => Choice::ByStatement { is_needed: false },
                _ => Choice::Users,
            };
            choices.by_symbol.insert(change.old_symbol.clone(), choice);
            choices.outcomes.extend(
                (choice == Choice::Models && change.kind != Kind::Import)
                    .then(|| (change.symbol.clone(), Outcome::Taken)),
            );
        }
        for part in &user.outline().parts {
            choices.statements.protected.extend(
                part.statements
                    .iter()
                    .chain(part.imports.iter().map(|import| &import.statement))
                    .map(|statement| statement.bytes.start),
            );
        }
        choices
    }

    fn note(&mut self, change: &Change, choice: Choice, asked: &[&Drop<'_>], unasked: &[&Drop<'_>]) {
        self.by_symbol.insert(change.old_symbol.clone(), choice);
        if change.symbol != change.old_symbol && choice != Choice::Users {
            self.by_symbol.insert(change.symbol.clone(), choice);
            self.renamed.insert(change.old_symbol.clone(), change.symbol.clone());
        }
        let is_listed = |drops: &[&Drop<'_>]| drops.iter().any(|drop| drop.edit.fate.is_listed());
        let mut note = |outcome| self.outcomes.push((change.old_symbol.clone(), outcome));
        if is_listed(unasked) {
            note(Outcome::PutBack);
        } else if choice == Choice::Users {
            note(Outcome::Kept);
        }
        for drop in asked.iter().filter(|drop| choice != Choice::Users && drop.edit.fate.is_listed()) {
            note(if drop.is_asked_for { Outcome::Retired } else { Outcome::Reworked });
        }
    }
}

/// The names of the symbols whose fix the answer drops, and that it no longer uses.
fn bypassed_fixes<'a>(changes: &'a [Change], dropped: &[Vec<Drop<'_>>], answer: &Code) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    for (change, drops) in changes.iter().zip(dropped).filter(|(change, _)| change.kind != Kind::Import) {
        if drops.iter().any(|drop| drop.edit.fate.is_listed() && !drop.is_allowed()) {
            names.insert(source::leaf_of(&change.old_symbol));
        }
    }
    if !names.is_empty() {
        let used = Names::of(answer.outline()).used;
        names.retain(|name| !used.contains(name));
    }
    names
}

/// The words of a part's comments and docstrings.
fn remarks(part: Option<&Part>) -> FxHashSet<&str> {
    let mut words = FxHashSet::default();
    for statement in part.iter().flat_map(|part| &part.statements) {
        let docstring = if statement.role == Role::Docstring { &statement.tokens } else { "" };
        for text in [&statement.comments, docstring] {
            words.extend(text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()));
        }
    }
    words
}

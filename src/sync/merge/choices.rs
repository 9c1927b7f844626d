//! For each symbol that the model changed: whose version counts.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::exports;
use super::omissions::omissions;
use super::protection::Protection;
use super::refusals::Refusals;
use super::signature::Damage;
use super::symbol_rules::{Answer, Symbol};
use crate::judge::{self, Ask};
use crate::ledger::{Drop, HandEdit};
use crate::source::{Change, Code, Extent, Kind, Part, Role};

/// What the user has asked for, and what they have written.
#[derive(Clone, Copy)]
pub struct Wishes<'a> {
    pub asks: &'a [&'a Ask],
    /// As it is now.
    pub prompt: &'a str,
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
    /// The model left it out, and a request or the loss of its callers lets it go.
    Removed,
    /// The user's version stays, as the model removed it, broke its signature or had no business with it.
    Kept,
    /// The model dropped a hand edit, which is back.
    PutBack,
    /// A request asked for a hand edit to go.
    Retired,
    /// The model changed a lesser part of a hand edit, or moved it.
    Reworked,
}

impl Outcome {
    /// For the changes that are made to the user's file.
    pub fn of_taken(changes: &[Change]) -> Vec<(String, Self)> {
        let outcome = |change: &Change| if change.extent == Extent::Removed { Self::Removed } else { Self::Taken };
        let definitions = changes.iter().filter(|change| change.kind != Kind::Import);
        definitions.map(|change| (change.symbol.clone(), outcome(change))).collect()
    }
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
    /// The symbols that a request needs changed, but whose signature or body the model broke in doing so.
    pub broken: Vec<(String, Damage)>,
    /// The symbols that a request replaces, and whose fix the model did not take along.
    pub left_behind: Vec<String>,
    /// The members that stay, and that the model took out of a function which a request needs changed.
    pub forgotten: Vec<String>,
    pub outcomes: Vec<(String, Outcome)>,
}

impl Choices {
    pub fn new(user: &Code, answer: &Code, changes: &[Change], wishes: Wishes<'_>) -> Self {
        let facts = Answer::new(user, answer, changes, wishes);
        let mut choices = Self::default();
        let symbols: Vec<Symbol<'_>> = (0..changes.len()).map(|at| facts.symbol(at)).collect();
        let omissions = omissions(&facts, &symbols);
        let refusals = Refusals::new(&symbols, &omissions);
        for symbol in &symbols {
            choices.choose(symbol, symbol.choice(&refusals), wishes);
            choices.keep_uses(symbol, &refusals);
        }
        for omission in &omissions {
            choices.statements.keep_beside(omission.offer.statements, omission.lookalike);
            choices.outcomes.push((omission.label(), Outcome::Kept));
        }
        choices.keep_entry_points(user, answer, wishes.asks);
        // With nothing else to take, the answer to an unmet request must be among the contested symbols.
        if facts.leaves_a_request && !choices.by_symbol.values().any(|choice| *choice == Choice::Models) {
            for choice in choices.by_symbol.values_mut().filter(|choice| **choice != Choice::Users) {
                *choice = Choice::ByStatement { is_needed: true };
            }
        }
        for ask in wishes.asks.iter().filter(|ask| ask.is_about_comments(user)) {
            choices.redocument(ask, &facts);
        }
        choices
    }

    fn choose(&mut self, symbol: &Symbol<'_>, choice: Choice, wishes: Wishes<'_>) {
        let change = symbol.change;
        match choice {
            Choice::Models => {}
            Choice::Users => {
                let damage = symbol.damage.filter(|damage| symbol.is_concerned && *damage >= Damage::Parameters);
                self.broken.extend(damage.map(|damage| (change.symbol.clone(), damage)));
                self.left_behind.extend(symbol.leaves_a_fix_behind().then(|| change.old_symbol.clone()));
            }
            Choice::ByStatement { .. } => {
                self.statements.add(change, &symbol.unasked, &symbol.allowed);
                self.statements.add_bases(&symbol.unasked, wishes);
                if symbol.damage.is_some() {
                    self.statements.keep_signature(change);
                    self.outcomes.push((format!("the signature of {}", change.old_symbol), Outcome::Kept));
                }
            }
        }
        self.note(change, choice, &symbol.allowed, &symbol.unasked);
    }

    /// The statements that set and read a member stay with it.
    fn keep_uses(&mut self, symbol: &Symbol<'_>, refusals: &Refusals<'_>) {
        for lost in symbol.forgotten_uses(refusals) {
            let (old, new) = (std::slice::from_ref(lost.old), lost.new.map_or(&[][..], std::slice::from_ref));
            if lost.is_only_left_out() {
                self.statements.keep_instead(old, new);
            } else if lost.has_a_lookalike() {
                self.statements.keep_beside(old, new);
            } else if symbol.is_concerned {
                self.forgotten.push(lost.member.to_owned());
            }
        }
    }

    /// What a file runs as a script, and what it exports, is as public as a function.
    fn keep_entry_points(&mut self, user: &Code, answer: &Code, asks: &[&Ask]) {
        for part in exports::missing_entry_points(user, answer, asks) {
            self.statements.protected.extend(part.code().map(|statement| statement.bytes.start));
            self.outcomes.push((part.symbol.clone(), Outcome::Kept));
        }
    }

    /// Notes the symbols whose comments the model changed as a request about comments wants.
    fn redocument(&mut self, ask: &Ask, Answer { old_parts, new_parts, .. }: &Answer<'_>) {
        let named: Vec<&str> = old_parts.keys().copied().filter(|symbol| ask.concerns(symbol)).collect();
        let symbols = if named.is_empty() { new_parts.keys().copied().collect() } else { named };
        let wanted = if judge::takes_away(ask) { Remarks::Removed } else { Remarks::Added };
        let is_redocumented = |symbol: &&str| {
            let [old, new] = [old_parts, new_parts].map(|parts| remarks(parts.get(symbol).copied()));
            if wanted == Remarks::Removed { old != new } else { !new.is_subset(&old) }
        };
        self.redocumented.extend(symbols.into_iter().filter(is_redocumented).map(|symbol| (symbol.to_owned(), wanted)));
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

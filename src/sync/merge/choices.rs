//! For each symbol that the model changed: whose version counts.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::judge::{self, Ask, Matching};
use crate::ledger::{self, Drop, HandEdit, How};
use crate::source::{self, Change, Code, Extent, Kind, Manner, Pair, Parameter, Part, Role};

/// What the user has asked for, and what they have written.
#[derive(Clone, Copy)]
pub struct Wishes<'a> {
    pub asks: &'a [&'a Ask],
    pub edits: &'a [Arc<HandEdit>],
    /// Something other than `asks` calls for a change, such as an include or a failing test, and may concern any symbol.
    pub is_open_ended: bool,
    /// The other prompts for the same file.
    pub other_prompts: &'a [String],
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
    /// Where the user's statements that must stay start, and the model's that must not come.
    pub protected: FxHashSet<usize>,
    pub banned: FxHashSet<usize>,
    /// Where the statements of the model start that only resemble a protected one.
    pub beside: FxHashSet<usize>,
    /// Where the user's and the model's statements start that can neither be chosen between nor stand side by side.
    pub clashing: [FxHashSet<usize>; 2],
    /// The symbols whose comments and docstrings a request is about.
    pub redocumented: FxHashMap<String, Remarks>,
    /// The symbols that a request needs changed, but whose signature the model broke in doing so.
    pub broken: Vec<String>,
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
        for drop in ledger::drops(wishes.edits, changes, wishes.asks).1 {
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

        let mut choices = Self::default();
        for (at, change) in changes.iter().enumerate() {
            let (asked, unasked): (Vec<_>, Vec<_>) = dropped[at].iter().partition(|drop| drop.is_allowed());
            let is_concerned = matching.is_explained[at] || wishes.asks.iter().any(|ask| ask.concerns(&change.symbol));
            let is_removal_asked_for = wishes.asks.iter().any(|ask| judge::asks_to_remove(ask, &change.old_symbol));
            let is_missing = change.extent == Extent::Removed || change.symbol != change.old_symbol;
            let may_go =
                is_removal_asked_for || !change.is_public || change.kind == Kind::Constant && matching.is_explained[at];
            let is_anothers = !is_concerned
                && change.extent != Extent::Added
                && change.kind != Kind::Import
                && !wishes.other_prompts.is_empty()
                && wishes.other_prompts.iter().any(|prompt| prompt.contains(source::leaf_of(&change.old_symbol)));
            let parts =
                old_parts.get(&*change.old_symbol).zip(new_parts.get(&*change.symbol)).filter(|_| change.is_public);
            let damage = parts.and_then(|(old, new)| unasked_damage(old, new, wishes.asks, is_concerned));
            // The statements of a module or a class have nothing to do with each other.
            let is_one_piece = !matches!(change.kind, Kind::Rest | Kind::Class | Kind::Import);

            let choice = if is_missing && !may_go || is_anothers {
                Choice::Users
            } else if damage.is_some() && !is_concerned || damage == Some(Damage::Parameters) {
                choices.broken.extend(is_concerned.then(|| change.symbol.clone()));
                Choice::Users
            } else if unasked.is_empty() && damage.is_none() {
                Choice::Models
            } else if change.extent != Extent::Edited && change.kind != Kind::Import {
                Choice::Users
            } else if is_concerned || !is_one_piece || may_hold_the_answer(change, &unasked) {
                choices.protect(&unasked);
                choices.undo_moves(change, &unasked);
                choices.protect_whole_hunks(change, &unasked, &asked);
                choices.find_clashes(change, &unasked);
                choices.protected.extend(
                    change
                        .removed()
                        .filter(|old| damage.is_some() && old.role == Role::Header)
                        .take(1)
                        .map(|old| old.bytes.start),
                );
                choices.banned.extend(
                    change
                        .added()
                        .filter(|new| damage.is_some() && new.role == Role::Header)
                        .take(1)
                        .map(|new| new.bytes.start),
                );
                Choice::ByStatement { is_needed: is_concerned || !is_one_piece }
            } else {
                Choice::Users
            };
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
            choices.protected.extend(
                part.statements
                    .iter()
                    .chain(part.imports.iter().map(|import| &import.statement))
                    .map(|statement| statement.bytes.start),
            );
        }
        choices
    }

    fn protect(&mut self, drops: &[&Drop<'_>]) {
        for drop in drops {
            let replaced: FxHashSet<u64> = drop.place.replaced().collect();
            for (_, pair) in &drop.pairs {
                self.protected.extend(pair.old.iter().map(|old| old.bytes.start));
                let is_back = |new: &&source::Statement| replaced.contains(&new.id) || drop.place.swapped.is_some();
                self.banned.extend(pair.new.iter().filter(is_back).map(|new| new.bytes.start));
                // A statement that only looks like the one that the edit inserted is an addition beside it.
                let [old_start, new_start] = [&pair.old, &pair.new].map(|side| side.as_ref()?.tokens().next());
                let was_inserted = replaced.is_empty() && (drop.how == How::Displaced || old_start != new_start);
                self.beside.extend(pair.new.iter().filter(|_| was_inserted).map(|new| new.bytes.start));
            }
        }
    }

    /// A statement that an edit only moved is in no place of the edit, and must go back with those that are.
    fn undo_moves(&mut self, change: &Change, drops: &[&Drop<'_>]) {
        let hunks: FxHashSet<usize> = drops.iter().flat_map(|drop| &drop.pairs).map(|(hunk, _)| *hunk).collect();
        let pairs = || hunks.iter().flat_map(|hunk| &change.hunks[*hunk].pairs);
        let is_unmatched =
            |pair: &&Pair| pair.old.as_ref().map(|old| old.form) != pair.new.as_ref().map(|new| new.form);
        let old = || pairs().filter(is_unmatched).filter_map(|pair| pair.old.as_ref());
        let new = || pairs().filter(is_unmatched).filter_map(|pair| pair.new.as_ref());
        let old_forms: FxHashSet<u64> = old().map(|old| old.form).collect();
        let moved: FxHashSet<u64> = new().map(|new| new.form).filter(|form| old_forms.contains(form)).collect();
        self.protected.extend(old().filter(|old| moved.contains(&old.form)).map(|old| old.bytes.start));
        self.banned.extend(new().filter(|new| moved.contains(&new.form)).map(|new| new.bytes.start));
    }

    /// Once the model has reverted an edit, each hunk that only takes more of it back is the user's too.
    fn protect_whole_hunks(&mut self, change: &Change, unasked: &[&Drop<'_>], asked: &[&Drop<'_>]) {
        let given_up: FxHashSet<usize> = asked.iter().flat_map(|drop| &drop.pairs).map(|(hunk, _)| *hunk).collect();
        let reverts = unasked.iter().filter(|drop| matches!(drop.how, How::Reverted { .. }));
        let mut edits: Vec<&Arc<HandEdit>> = reverts.map(|drop| &drop.edit).collect();
        edits.dedup_by(|left, right| Arc::ptr_eq(left, right));
        for (at, hunk) in change.hunks.iter().enumerate() {
            if !given_up.contains(&at) && edits.iter().any(|edit| edit.is_undone_by(hunk)) {
                self.protected.extend(hunk.removed().map(|old| old.bytes.start));
                self.banned.extend(hunk.added().map(|new| new.bytes.start));
            }
        }
    }

    /// A statement that an edit corrected cannot be put back once the model has done that work in another way.
    fn find_clashes(&mut self, change: &Change, drops: &[&Drop<'_>]) {
        let corrections =
            drops.iter().filter(|drop| drop.how == How::Reworked && drop.place.replaced().next().is_some());
        let vanished = corrections.flat_map(|drop| &drop.pairs).filter(|(_, pair)| pair.new.is_none());
        let hunks: FxHashSet<usize> = vanished.map(|(hunk, _)| *hunk).collect();
        for hunk in hunks.into_iter().map(|at| &change.hunks[at]) {
            let adds_more = hunk.inserted().any(|new| !self.banned.contains(&new.bytes.start));
            let removes_more = hunk.deleted().any(|old| !self.protected.contains(&old.bytes.start));
            if adds_more || removes_more {
                self.clashing[0].extend(hunk.removed().map(|old| old.bytes.start));
                self.clashing[1].extend(hunk.added().map(|new| new.bytes.start));
            }
        }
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

#[derive(PartialEq)]
enum Damage {
    /// A caller would have to pass other arguments.
    Parameters,
    /// Only types or defaults differ, so the model's body fits under the user's signature.
    Details,
}

/// How the model's signature breaks the user's, leaving out what the requests mention.
fn unasked_damage(old: &Part, new: &Part, asks: &[&Ask], is_concerned: bool) -> Option<Damage> {
    let (before, after) = (old.parameters.as_ref()?, new.parameters.as_ref()?);
    let is_asked_for = |name: &str| {
        is_concerned
            && asks.iter().any(|ask| ask.mentions(name) || ask.is_about_signatures() && ask.concerns(&new.symbol))
    };
    let find = |list: &'_ [Parameter], name: &str| list.iter().position(|parameter| parameter.name == name);
    let is_renaming_asked_for =
        after.iter().any(|parameter| find(before, &parameter.name).is_none() && is_asked_for(&parameter.name));
    let mut damage = None;
    let mut last_position = None;
    for parameter in before.iter().filter(|parameter| !is_asked_for(&parameter.name)) {
        let position = find(after, &parameter.name);
        let Some(now) = position.filter(|_| position > last_position).map(|at| &after[at]) else {
            if is_renaming_asked_for {
                continue;
            }
            return Some(Damage::Parameters);
        };
        last_position = position;
        let differs = |old: Option<u64>, new: Option<u64>| old.is_some() && old != new;
        if differs(parameter.default, now.default) || differs(parameter.annotation, now.annotation) && !is_concerned {
            damage = Some(Damage::Details);
        }
    }
    let is_added = |parameter: &&Parameter| find(before, &parameter.name).is_none();
    // A decorator can supply an argument, as those of a command line do.
    let decorators = |part: &Part| part.code().take_while(|statement| statement.role != Role::Header).count();
    let is_supplied = is_concerned && decorators(new) > decorators(old);
    if !is_supplied
        && after.iter().filter(is_added).any(|parameter| !parameter.is_optional && !is_asked_for(&parameter.name))
    {
        return Some(Damage::Parameters);
    }
    // The user's signature cannot stand for one that has a further parameter.
    let damage = damage.filter(|_| !is_concerned || after.iter().find(is_added).is_none());
    damage.or((!is_concerned && old.result.is_some() && old.result != new.result).then_some(Damage::Details))
}

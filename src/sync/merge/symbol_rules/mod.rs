//! The rules that say, for one symbol which the model changed, whose version counts.

mod going;

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::{Choice, Wishes};
use super::described::described_edits;
use super::needs::Names;
use super::refusals::{ForgottenUse, Refusals};
use super::signature::{Damage, unasked_damage};
use super::truncation::is_elided;
use crate::judge::{self, Ask, Matching, Standing, Vocabulary};
use crate::ledger::{self, Drop, Fate, Guard, How, Proof};
use crate::source::{self, Change, Code, Extent, Kind, Manner, Part, Role, Statement};

const MOST_OVERLOADS: usize = 32;

/// What is known of an answer as a whole.
pub struct Answer<'a> {
    pub user: &'a Code,
    pub answer: &'a Code,
    pub wishes: Wishes<'a>,
    changes: &'a [Change],
    matching: Matching,
    /// For each change.
    dropped: Vec<Vec<Drop<'a>>>,
    pub old_parts: FxHashMap<&'a str, &'a Part>,
    pub new_parts: FxHashMap<&'a str, &'a Part>,
    /// The parts of each function, in the user's file and in the answer.
    versions: [FxHashMap<&'a str, Vec<&'a Part>>; 2],
    /// The names of the symbols whose fix it drops, and that it no longer uses.
    bypassed: FxHashSet<&'a str>,
    /// The members that the user's file never names, each with the symbols that use or declare it.
    new_fields: FxHashMap<&'a str, Vec<&'a str>>,
    /// The names of the functions that it adds, to the file or to a class.
    newcomers: FxHashSet<&'a str>,
    words_left: OnceCell<Vocabulary>,
    standing: OnceCell<Standing<'a>>,
    /// None of its changes seems to meet some request.
    pub leaves_a_request: bool,
}

/// One symbol that the model changed.
pub struct Symbol<'a> {
    answer: &'a Answer<'a>,
    pub change: &'a Change,
    /// The hand edits that it drops: those that may go, and those that may not.
    pub allowed: Vec<&'a Drop<'a>>,
    pub unasked: Vec<&'a Drop<'a>>,
    is_explained: bool,
    /// A request concerns it.
    pub is_concerned: bool,
    /// A request wants its work to go on under another name or in another place.
    is_replaced: bool,
    pub damage: Option<Damage>,
}

impl<'a> Answer<'a> {
    pub fn new(user: &'a Code, answer: &'a Code, changes: &'a [Change], wishes: Wishes<'a>) -> Self {
        let matching = Matching::new(wishes.asks, changes, answer);
        let is_unmet = |(ask, is_met): (&&Ask, &bool)| !is_met && ask.edit.manner != Manner::Declared;
        let leaves_a_request = wishes.asks.iter().zip(&matching.is_met).any(is_unmet);
        let mut dropped: Vec<Vec<Drop<'_>>> = changes.iter().map(|_| Vec::new()).collect();
        let edits = [wishes.edits, &described_edits([user, answer], changes, &matching, wishes)].concat();
        for drop in ledger::drops(&edits, changes, answer, wishes.asks, Proof::Possible).1 {
            dropped[drop.change].push(drop);
        }
        let [old_parts, new_parts] = [user, answer]
            .map(|code| FxHashMap::from_iter(code.outline().parts.iter().map(|part| (&*part.symbol, part))));
        let versions = [user, answer].map(functions);
        let bypassed = bypassed_fixes(changes, &dropped, answer);
        let new_fields = new_fields(user, changes);
        let is_new = |change: &&Change| change.extent == Extent::Added || has_another_holder(change);
        let added = changes.iter().filter(|change| change.kind == Kind::Function).filter(is_new);
        let newcomers = added.map(|change| source::leaf_of(&change.symbol)).collect();
        Self {
            user,
            answer,
            words_left: OnceCell::new(),
            standing: OnceCell::new(),
            wishes,
            changes,
            matching,
            dropped,
            old_parts,
            new_parts,
            versions,
            bypassed,
            new_fields,
            newcomers,
            leaves_a_request,
        }
    }

    pub fn words_left(&self) -> &Vocabulary {
        self.words_left.get_or_init(|| Vocabulary::of(self.answer.outline().parts.iter().flat_map(Part::code)))
    }

    /// Whether a request that seems to end `name` does so, in view of the rest of the prompt.
    pub fn can_end(&self, ask: &Ask, name: &str) -> bool {
        let functions = || self.versions[0].keys().map(|symbol| source::leaf_of(symbol)).collect();
        let standing = self.standing.get_or_init(|| Standing::new(self.wishes.prompt, self.wishes.asks, functions()));
        !standing.outweighs(ask, name)
    }

    /// The symbol of the change at `at`.
    pub fn symbol(&'a self, at: usize) -> Symbol<'a> {
        let (change, asks) = (&self.changes[at], self.wishes.asks);
        // What may be no hand edit has something in its place once the symbol is reworked to meet long prose.
        let meets_prose = self.matching.meets[at].iter().any(|ask| asks[*ask].is_prose());
        let is_reworked = meets_prose && change.added().next().is_some();
        let gives_way = |drop: &Drop<'_>| match drop.edit.fate {
            Fate::Guarded(guard) => guard == Guard::AgainstRemoval || drop.how == How::Reworked,
            _ => false,
        };
        let (allowed, unasked): (Vec<_>, Vec<_>) =
            self.dropped[at].iter().partition(|drop| drop.is_allowed() || is_reworked && gives_way(drop));
        for Drop { edit, how, pairs, .. } in &unasked {
            let lines: Vec<u32> = pairs.iter().flat_map(|(_, pair)| &pair.old).map(|old| old.lines.0).collect();
            tracing::debug!(edit.symbol, ?edit.fate, ?how, ?lines, "the answer drops an edit unasked");
        }
        let is_explained = self.matching.is_explained[at];
        let is_concerned = is_explained
            || asks
                .iter()
                .any(|ask| ask.concerns(&change.symbol) || ask.describes_a_call_of(source::leaf_of(&change.symbol)));
        let is_to_be_hidden = |ask: &Ask| {
            ask.is_about_visibility()
                && ask.concerns(&change.old_symbol)
                && source::leaf_of(&change.symbol).strip_prefix('_') == Some(source::leaf_of(&change.old_symbol))
        };
        let old_class = source::holder_of(&change.old_symbol).filter(|class| !self.new_parts.contains_key(class));
        let replaces_it = |ask: &Ask| {
            old_class
                .into_iter()
                .chain([&*change.old_symbol])
                .any(|name| judge::asks_to_replace(ask, name) && self.can_end(ask, source::leaf_of(name)))
        };
        let is_replaced = asks.iter().any(|ask| replaces_it(ask) || is_to_be_hidden(ask));
        let keeps_its_callers = change.is_public && !(is_replaced && has_another_holder(change));
        let versions = |side: usize, symbol: &str| self.versions[side].get(symbol).map_or(&[][..], Vec::as_slice);
        let can_end = |ask: &Ask, name: &str| self.can_end(ask, name);
        let damage_between = |old: &Part, new: &Part| match is_elided(old, new) {
            true => Some(Damage::Body),
            false => keeps_its_callers.then(|| unasked_damage(old, new, asks, can_end, &unasked, is_concerned))?,
        };
        // Each overload, getter and setter needs a successor.
        let least = |old: &&Part| versions(1, &change.symbol).iter().map(|new| damage_between(old, new)).min()?;
        let damage = versions(0, &change.old_symbol).iter().take(MOST_OVERLOADS).filter_map(least).max();
        Symbol { answer: self, change, allowed, unasked, is_explained, is_concerned, is_replaced, damage }
    }
}

impl Symbol<'_> {
    /// The first rule that fits decides.
    pub fn choice(&self, refusals: &Refusals<'_>) -> Choice {
        let is_missing_unasked = self.is_missing() && (!self.may_go() || refusals.need(&self.change.old_symbol));
        let cannot_be_undone = |lost: &ForgottenUse<'_>| !lost.is_only_left_out() && !lost.has_a_lookalike();
        let follows_a_refused_one =
            refusals.calls_anew(self.change) || self.forgotten_uses(refusals).iter().any(cannot_be_undone);
        let is_spoiled_unasked = !self.is_concerned
            && (follows_a_refused_one || self.is_anothers() || self.bypasses_a_fix() || self.damage.is_some());
        if is_missing_unasked || is_spoiled_unasked || self.damage >= Some(Damage::Parameters) {
            return Choice::Users;
        }
        if self.unasked.is_empty() && self.damage.is_none() {
            return Choice::Models;
        }
        let is_needed = self.is_concerned || !self.is_one_piece() || self.sets_a_new_field();
        let may_be_needed = self.is_replaced || self.is_heir() || self.may_hold_the_answer();
        let has_two_versions = self.change.extent == Extent::Edited || self.change.kind == Kind::Import;
        if (has_two_versions || self.is_heir()) && (is_needed || may_be_needed) {
            return Choice::ByStatement { is_needed };
        }
        Choice::Users
    }

    pub fn forgotten_uses(&self, refusals: &Refusals<'_>) -> Vec<ForgottenUse<'_>> {
        refusals.forgotten_uses(self.change, self.answer.new_parts.get(&*self.change.symbol).copied())
    }

    /// Whether keeping it beside its successor would leave its fix out of use.
    pub fn leaves_a_fix_behind(&self) -> bool {
        self.is_replaced && self.is_missing() && self.unasked.iter().any(|drop| drop.edit.fate.is_listed())
    }

    /// Whether another prompt for the same file names it.
    fn is_anothers(&self) -> bool {
        let names_it = |prompt: &String| prompt.contains(source::leaf_of(&self.change.old_symbol));
        self.change.extent != Extent::Added
            && self.change.kind != Kind::Import
            && self.answer.wishes.other_prompts.iter().any(names_it)
    }

    fn bypasses_a_fix(&self) -> bool {
        let own_name = source::leaf_of(&self.change.old_symbol);
        let mut lost = self.change.removed().flat_map(Statement::tokens).filter(|token| *token != own_name);
        (self.change.kind, self.change.extent) == (Kind::Function, Extent::Edited)
            && lost.any(|token| self.answer.bypassed.contains(token))
    }

    /// The statements of a module, a class or a group of constants have nothing to do with each other.
    fn is_one_piece(&self) -> bool {
        let is_group = self.answer.new_parts.get(&*self.change.symbol).is_some_and(|part| !part.other_names.is_empty());
        !matches!(self.change.kind, Kind::Rest | Kind::Class | Kind::Import) && !is_group
    }

    /// Whether it gives a first value to a field that another symbol has come to use, as a constructor does.
    fn sets_a_new_field(&self) -> bool {
        let is_needed = |name: &str| {
            let users = self.answer.new_fields.get(name);
            users.is_some_and(|users| users.iter().any(|user| *user != self.change.symbol))
        };
        self.change.added().any(|statement| {
            let mut neighbours = statement.tokens().zip(statement.tokens().skip(1));
            let is_declaration = self.change.kind == Kind::Constant;
            neighbours.any(|(name, next)| (is_declaration || matches!(next, "=" | ":")) && is_needed(name))
        })
    }

    /// Whether it is new, and takes over a body from which a fix had removed statements.
    fn is_heir(&self) -> bool {
        let is_inherited = |drop: &&Drop<'_>| drop.edit.first_symbol != self.change.symbol && drop.edit.is_removal();
        self.change.extent == Extent::Added && self.unasked.iter().all(is_inherited)
    }

    /// A change that no request seems to concern can still be the answer to one, unless it only takes edits back.
    fn may_hold_the_answer(&self) -> bool {
        let reverts = self.unasked.iter().filter(|drop| matches!(drop.how, How::Reverted { .. }));
        let reverted: FxHashSet<_> = reverts.flat_map(|drop| &drop.pairs).map(|(hunk, _)| *hunk).collect();
        let is_header = |statement: &Statement| statement.role == Role::Header;
        let has_more = reverted.len() < self.change.hunks.len()
            || self.answer.changes.len() == 1
            || self.change.added().any(is_header);
        let may_concern_any =
            self.answer.leaves_a_request || self.answer.wishes.asks.iter().any(|ask| ask.is_about_all_functions);
        self.answer.wishes.is_open_ended || may_concern_any && has_more
    }
}

fn has_another_holder(change: &Change) -> bool {
    source::holder_of(&change.old_symbol) != source::holder_of(&change.symbol)
}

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

fn new_fields<'a>(user: &Code, changes: &'a [Change]) -> FxHashMap<&'a str, Vec<&'a str>> {
    let statements = user.outline().parts.iter().flat_map(Part::code);
    let known: FxHashSet<&str> = statements.flat_map(Statement::tokens).collect();
    let mut fields: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
    for change in changes {
        for statement in change.added() {
            for (before, name) in statement.tokens().zip(statement.tokens().skip(1)) {
                let is_declared = change.kind == Kind::Constant && source::leaf_of(&change.symbol) == name;
                if (before == "." || is_declared) && !known.contains(name) {
                    fields.entry(name).or_default().push(&change.symbol);
                }
            }
        }
    }
    fields
}

fn functions(code: &Code) -> FxHashMap<&str, Vec<&Part>> {
    let mut functions: FxHashMap<&str, Vec<&Part>> = FxHashMap::default();
    for part in code.outline().parts.iter().filter(|part| part.kind == Kind::Function) {
        functions.entry(&part.symbol).or_default().push(part);
    }
    functions
}

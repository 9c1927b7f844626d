//! Which requests some changes meet, and which of the changes the requests account for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ask::Ask;
use super::words::{self, Term};
use super::work::Work;
use crate::source::{self, Change, Code, Extent, Kind, Statement};

/// The weight of one word that is not common, a little discounted.
pub(super) const ONE_WORD: f32 = 0.9;
pub(super) const A_FEW_WORDS: f32 = 2.5;
const SEVERAL_WORDS: f32 = 4.0;
/// The shares of its own words that the requests must have: for a change that meets one, and for one that meets none.
const PARTLY_ASKED_FOR: f32 = 0.2;
const MOSTLY_ASKED_FOR: f32 = 0.6;
/// A change of no more statements than this can be a paraphrase of a request that shares no word with it.
pub(super) const PARAPHRASE_STATEMENTS: usize = 8;

pub struct Matching {
    /// For each change, the requests that it meets.
    pub meets: Vec<Vec<usize>>,
    /// For each change: whether it meets a request, or serves a change that does.
    pub is_explained: Vec<bool>,
    /// For each request.
    pub is_met: Vec<bool>,
}

/// The weight of the terms that a request and a change both add or both remove.
fn shared_the_same_way(ask: &Ask, work: &Work) -> f32 {
    ask.added.shared_with(&work.added) + ask.removed.shared_with(&work.removed)
}

/// That weight with a part of the terms nearby, and the sum as a share of the request.
fn overlap(ask: &Ask, work: &Work) -> (f32, f32) {
    let same_way = shared_the_same_way(ask, work);
    let nearby = ask.added.shared_with(&work.around) + ask.removed.shared_with(&work.around);
    let shared = same_way + 0.3 * (nearby - same_way) + 0.5 * ask.added.shared_with(&work.remarks);
    (shared, shared / (ask.added.total() + ask.removed.total() + 0.5))
}

/// Whether the words alone show that they tell one story.
pub fn share_words(ask: &Ask, work: &Work) -> bool {
    is_one_story(overlap(ask, work))
}

/// Whether a request has any word of the statements that a change touches.
pub fn touches(ask: &Ask, work: &Work) -> bool {
    ask.added.shared_with(&work.around) + ask.removed.shared_with(&work.around) > 0.0
}

/// Whether a word that an edit to the prompt adds or removes also comes to a symbol or leaves it, in a change that
/// does nothing which the edit forbids. `versions` are the code before and after.
pub fn share_a_new_word(ask: &Ask, change: &Change, versions: [&Code; 2]) -> bool {
    let [before, after] = [(versions[0], &change.old_symbol), (versions[1], &change.symbol)].map(|(code, symbol)| {
        let statements = code.outline().parts_of(symbol).flat_map(|part| part.code());
        words::count(statements.map(|statement| statement.tokens.as_str()))
    });
    let mut work = Work::of(change);
    work.added.retain(|term| !before.contains_key(term) && !words::is_pair(*term));
    work.removed.retain(|term| !after.contains_key(term) && !words::is_pair(*term));
    shared_the_same_way(ask, &work) >= ONE_WORD / 2.0 && !ask.denies(&work)
}

/// Whether a sentence has a word that only the rest of the changed symbol has, and so may be about that.
pub fn speaks_of_the_rest(ask: &Ask, change: &Change, code: &Code) -> bool {
    let body = code.outline().parts_of(&change.symbol).flat_map(|part| part.code());
    let body = body.filter(|statement| statement.role == source::Role::Code);
    let mut rest = words::terms(body.flat_map(Statement::names));
    let around = Work::of(change).around;
    rest.retain(|term| !words::is_pair(*term) && around.binary_search(term).is_err());
    ask.added.shared_with(&rest) > 0.0
}

fn is_one_story((shared, share): (f32, f32)) -> bool {
    shared >= ONE_WORD && share >= 0.25 || shared >= SEVERAL_WORDS
}

/// Whether an edit to the prompt describes a change that was made before it.
pub fn records(ask: &Ask, symbol: &str, work: &Work, code: &Code) -> bool {
    let (shared, share) = overlap(ask, work);
    let describes = shared >= ONE_WORD && share >= if ask.concerns(symbol) { 0.25 } else { 0.35 };
    // One word that both happen to have, such as a variable's name, does not describe an edit that has many more.
    let own = || words::total_weight(work.added.iter().filter(|term| !words::is_pair(**term)));
    let covers_it = || shared >= (0.3 * own()).min(A_FEW_WORDS - ONE_WORD);
    let can_describe_it = match ask.edit.manner {
        source::Manner::Declared => work.changes_signature,
        source::Manner::Removed => shared_the_same_way(ask, work) > 0.0,
        _ => true,
    };
    describes
        && can_describe_it
        && covers_it()
        && !ask.has_only_other_values(&work.around)
        && !asks_for_more(ask, work, code)
        && !ask.is_about_another_definition(symbol, code)
}

/// Whether a sentence about an edited symbol may be a paraphrase of that edit.
pub fn may_record(ask: &Ask, symbol: &str, work: &Work, code: &Code) -> bool {
    ask.concerns(symbol) && ask.added.shared_with(&work.added) > ONE_WORD / 2.0 && !asks_for_more(ask, work, code)
}

/// Whether a sentence wants something undone, or names what the code lacks, so that it describes no edit.
fn asks_for_more(ask: &Ask, work: &Work, code: &Code) -> bool {
    ask.denies(work)
        || super::removal::asks_to_undo(ask)
        || ask.has_missing_value(code)
        || ask.missing_name(code).is_some()
}

/// Whether what an edit takes out of the prompt is what a change took out of the code.
pub fn follows(ask: &Ask, work: &Work, code: &Code) -> bool {
    let shared = ask.removed.shared_with(&work.removed);
    shared >= ONE_WORD && (shared >= 0.3 * ask.removed.total() || ask.takes_out_a_missing_name(code))
}

/// `name` are the terms of the symbol's name.
fn meets(ask: &Ask, change: &Change, (work, name): (&Work, &[Term]), code: &Code) -> bool {
    if change.extent != Extent::Edited && change.kind != Kind::Import {
        let said = if change.extent == Extent::Added { &ask.added } else { &ask.removed };
        let is_named = |term: &Term| words::is_pair(*term) || said.0.iter().any(|(other, _)| other == term);
        if !name.is_empty() && name.iter().all(is_named) {
            return true;
        }
    }
    if ask.denies(work) {
        return false;
    }
    let (shared, share) = overlap(ask, work);
    if ask.concerns(&change.symbol) || change.old_symbol != change.symbol && ask.concerns(&change.old_symbol) {
        if ask.awaits_its_number(change, code) {
            return false;
        }
        let is_paraphrase = work.statements <= PARAPHRASE_STATEMENTS
            && ask.missing_name(code).is_none()
            && !ask.introduces_another(&change.symbol);
        return is_paraphrase || change.extent != Extent::Edited || shared >= ONE_WORD;
    }
    if shared > 0.0 && ask.is_about_calls_in(change) && ask.missing_name(code).is_none() {
        return true;
    }
    // A request that is about another function must share much more with this one.
    let is_about_another =
        ask.names_a_function() && change.is_public && change.extent == Extent::Edited && change.kind == Kind::Function;
    let brings_its_number = work.statements <= PARAPHRASE_STATEMENTS && ask.gives_a_number_of(change);
    (is_one_story((shared, share)) || brings_its_number) && (!is_about_another || shared >= A_FEW_WORDS)
}

/// The share of a change's own terms that the requests have.
fn share_asked_for(work: &Work, said: &FxHashSet<Term>) -> f32 {
    let own = if work.added.is_empty() { &work.removed } else { &work.added };
    let own = || own.iter().filter(|term| !words::is_pair(**term));
    let asked = words::total_weight(own().filter(|term| said.contains(term)));
    asked / words::total_weight(own()).max(0.5)
}

impl Matching {
    /// `code` is the version that the changes lead to.
    pub fn new(asks: &[&Ask], changes: &[Change], code: &Code) -> Self {
        let mut matching = Self {
            meets: vec![Vec::new(); changes.len()],
            is_explained: vec![false; changes.len()],
            is_met: vec![false; asks.len()],
        };
        if asks.is_empty() || changes.is_empty() {
            return matching;
        }
        let mut said = FxHashSet::default();
        for ask in asks {
            said.extend(ask.sentence.0.iter().chain(&ask.removed.0).map(|(term, _)| *term));
        }
        let is_left_undefined =
            |ask: &Ask| ask.function_to_define().is_some_and(|name| !super::ask::has_name(code.content(), name));
        let mut undefined = FxHashMap::default();
        for (at, change) in changes.iter().enumerate() {
            let work = Work::of(change);
            let name = words::terms([source::leaf_of(&change.symbol)]);
            let mut met: Vec<usize> =
                (0..asks.len()).filter(|ask| meets(asks[*ask], change, (&work, &name), code)).collect();
            met.retain(|ask| !*undefined.entry(*ask).or_insert_with(|| is_left_undefined(asks[*ask])));
            let share = share_asked_for(&work, &said);
            let is_placed = met.iter().any(|ask| asks[*ask].concerns(&change.symbol));
            let is_small = work.statements <= PARAPHRASE_STATEMENTS;
            let least_share =
                if is_placed && (is_small || change.extent != Extent::Edited) { 0.0 } else { PARTLY_ASKED_FOR };
            matching.is_explained[at] = !met.is_empty() && share >= least_share
                || share >= MOSTLY_ASKED_FOR && !asks.iter().all(|ask| ask.names_a_function()) && work.added.len() >= 4;
            if matching.is_explained[at] {
                met.iter().for_each(|ask| matching.is_met[*ask] = true);
                matching.meets[at] = met;
            }
        }
        matching.add_sweeps(asks, changes);
        matching.add_companions(asks, changes, code);
        matching.add_helpers_of_subjects(asks, changes, code);
        matching.add_helpers_and_callers(changes);
        matching
    }

    /// A request about all functions, or about a class, is met if several change in the same way: in their signatures,
    /// or by as many statements.
    fn add_sweeps(&mut self, asks: &[&Ask], changes: &[Change]) {
        let edited = changes
            .iter()
            .enumerate()
            .filter(|(_, change)| change.kind == Kind::Function && change.extent == Extent::Edited);
        let mut by_shape: FxHashMap<Vec<bool>, Vec<usize>> = FxHashMap::default();
        for (at, change) in edited {
            let roles = change.added().map(|statement| statement.role == source::Role::Header);
            by_shape.entry(roles.collect()).or_default().push(at);
        }
        for at in by_shape.into_values().filter(|alike| alike.len() > 1).flatten() {
            let class = source::holder_of(&changes[at].symbol);
            let sweeps = |ask: &&Ask| ask.is_about_all_functions || class.is_some_and(|class| ask.is_only_about(class));
            let Some(ask) = asks.iter().position(sweeps) else { continue };
            (self.is_met[ask], self.is_explained[at]) = (true, true);
            self.meets[at].push(ask);
        }
    }

    /// A change that meets one request also meets the rewordings beside it that speak of the statements it touches.
    fn add_companions(&mut self, asks: &[&Ask], changes: &[Change], code: &Code) {
        let is_candidate = |ask: &Ask| ask.edit.manner == source::Manner::Reworded && ask.missing_name(code).is_none();
        let unmet: Vec<usize> = (0..asks.len()).filter(|ask| !self.is_met[*ask] && is_candidate(asks[*ask])).collect();
        for (at, change) in changes.iter().enumerate().filter(|_| !unmet.is_empty()) {
            if self.meets[at].is_empty() {
                continue;
            }
            let work = Work::of(change);
            for &number in &unmet {
                let ask = asks[number];
                let is_about_another = ask.is_about_other_functions(&change.symbol);
                let describes_them = 2.0 * ask.sentence.shared_with(&work.around) >= ask.sentence.total();
                let shared = overlap(ask, &work).0;
                if !is_about_another && (shared >= ONE_WORD / 2.0 || shared > 0.0 && describes_them) {
                    self.is_met[number] = true;
                    self.meets[at].push(number);
                }
            }
        }
    }

    /// A small change to a helper meets a request about the only symbols that use it.
    fn add_helpers_of_subjects(&mut self, asks: &[&Ask], changes: &[Change], code: &Code) {
        for (at, change) in changes.iter().enumerate() {
            let is_small = change.hunks.iter().map(|hunk| hunk.pairs.len()).sum::<usize>() <= PARAPHRASE_STATEMENTS;
            let is_helper = !change.is_public || change.kind == Kind::Constant;
            if self.is_explained[at]
                || !is_small
                || !is_helper
                || change.extent != Extent::Edited
                || change.kind == Kind::Import
            {
                continue;
            }
            let name = source::leaf_of(&change.symbol);
            let users: Vec<String> = code.with_excerpt(
                |statement| statement.contains(name),
                |outline| {
                    let users =
                        outline.parts.iter().filter(|part| part.code().any(|statement| statement.mentions(name)));
                    users.map(|part| part.symbol.clone()).filter(|user| *user != change.symbol).collect()
                },
            );
            for (number, ask) in asks.iter().enumerate() {
                if !users.is_empty() && users.iter().all(|user| ask.concerns(user)) && ask.missing_name(code).is_none()
                {
                    (self.is_met[number], self.is_explained[at]) = (true, true);
                    self.meets[at].push(number);
                }
            }
        }
    }

    /// What an explained change starts or stops using is explained too, and so is code that only wires it in.
    fn add_helpers_and_callers(&mut self, changes: &[Change]) {
        let mut by_name: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        for (at, change) in changes.iter().enumerate() {
            for symbol in [&change.symbol, &change.old_symbol] {
                by_name.entry(source::leaf_of(symbol)).or_default().push(at);
            }
            if let Some(class) = source::holder_of(&change.symbol).filter(|_| change.extent != Extent::Edited) {
                by_name.entry(class).or_default().push(at);
            }
        }
        let used_by = |statement: &Statement| -> Vec<usize> {
            statement.tokens().filter_map(|token| by_name.get(token)).flatten().copied().collect()
        };
        // For each change, those that are explained once it is.
        let mut followers = vec![Vec::new(); changes.len()];
        for (at, change) in changes.iter().enumerate() {
            for used in change.added().chain(change.removed()).flat_map(used_by) {
                let is_for_its_user = changes[used].extent != Extent::Edited
                    || changes[used].kind == Kind::Import
                    || changes_signature(&changes[used]) && !changes[used].is_public;
                followers[at].extend(is_for_its_user.then_some(used));
            }
            let callee_of = |hunk: &source::Hunk| -> Vec<usize> {
                let used = hunk.added().chain(hunk.removed()).flat_map(used_by);
                used.filter(|used| {
                    *used != at && changes[*used].kind != Kind::Import && changes_signature(&changes[*used])
                })
                .collect()
            };
            let callees: Vec<Vec<usize>> = change.hunks.iter().map(callee_of).collect();
            if change.extent == Extent::Edited
                && 2 * callees.iter().filter(|used| !used.is_empty()).count() > callees.len()
            {
                callees.into_iter().flatten().for_each(|callee| followers[callee].push(at));
            }
        }
        let mut pending: Vec<usize> = (0..changes.len()).filter(|at| self.is_explained[*at]).collect();
        let is_any_explained = !pending.is_empty();
        while let Some(at) = pending.pop() {
            for follower in &followers[at] {
                if !std::mem::replace(&mut self.is_explained[*follower], true) {
                    pending.push(*follower);
                }
            }
        }
        // An import that no changed statement uses is tidying up.
        for (at, change) in changes.iter().enumerate().filter(|(_, change)| change.kind == Kind::Import) {
            let is_used = (0..changes.len()).any(|user| user != at && followers[user].contains(&at));
            self.is_explained[at] |= is_any_explained && !is_used && change.extent != Extent::Edited;
        }
    }
}

/// Whether the symbol came, went, or is called in another way now.
fn changes_signature(change: &Change) -> bool {
    change.extent != Extent::Edited || change.added().any(|statement| statement.role == source::Role::Header)
}

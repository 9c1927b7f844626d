//! Where the statements of a hand edit went, if a change took them from their place.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::drops::Drop;
use super::entries::HandEdit;
use super::marks::{counted, share, take};
use super::net::Located;
use super::place::{How, Place};
use super::retirement::Departure;
use crate::judge::{self, Ask};
use crate::source::{self, Change, Code, Extent, Hunk, Kind, Pair, Role, Statement};

/// From this many marks on, statements that have nearly all of them are no coincidence.
const TELLING_MARKS: usize = 24;
const NEARLY_ALL: f32 = 0.8;
const MOST: f32 = 0.5;

type Assignments<'a> = FxHashMap<&'a str, Vec<(&'a Change, &'a Statement)>>;

pub(super) struct Whereabouts<'a> {
    changes: &'a [Change],
    /// The version that the changes lead to.
    code: &'a Code,
    asks: &'a [&'a Ask],
    by_name: FxHashMap<&'a str, usize>,
    /// For each change, those into which its statements may have moved: a helper that it now calls, or its former callers.
    relatives: Vec<FxHashSet<usize>>,
    heirs: Vec<OnceCell<Option<usize>>>,
    new_fields: OnceCell<Assignments<'a>>,
}

impl<'a> Whereabouts<'a> {
    pub fn new(changes: &'a [Change], code: &'a Code, asks: &'a [&'a Ask]) -> Self {
        let by_name = changes.iter().enumerate().map(|(at, change)| (source::leaf_of(&change.symbol), at)).collect();
        let heirs = vec![OnceCell::new(); changes.len()];
        let mut whereabouts =
            Self { changes, code, asks, by_name, relatives: Vec::new(), heirs, new_fields: OnceCell::new() };
        let mut relatives = vec![FxHashSet::default(); changes.len()];
        for (at, change) in changes.iter().enumerate().filter(|(_, change)| change.kind != Kind::Import) {
            relatives[at].extend(whereabouts.named_by(change.added()).filter(|helper| *helper != at));
            for helper in whereabouts.named_by(change.removed()).filter(|helper| *helper != at) {
                match changes[helper].extent {
                    Extent::Removed => relatives[helper].insert(at),
                    // It was defined inside this symbol.
                    Extent::Added => relatives[at].insert(helper),
                    Extent::Edited => false,
                };
            }
        }
        whereabouts.relatives = relatives;
        whereabouts
    }

    fn named_by(&self, statements: impl Iterator<Item = &'a Statement>) -> impl Iterator<Item = usize> {
        statements.flat_map(Statement::tokens).filter_map(|token| self.by_name.get(token).copied())
    }

    /// By field, the new statements that set it.
    fn new_fields(&self) -> &Assignments<'a> {
        self.new_fields.get_or_init(|| {
            let mut fields = Assignments::default();
            for change in self.changes {
                for statement in change.hunks.iter().flat_map(Hunk::inserted) {
                    if let Some(name) = statement.field_set() {
                        fields.entry(name).or_default().push((change, statement));
                    }
                }
            }
            fields
        })
    }

    pub fn had_callers(&self, change: usize) -> bool {
        !self.relatives[change].is_empty()
    }

    /// The new function that a change calls, and that takes over most of the statements which it removes.
    pub fn heir(&self, at: usize) -> Option<usize> {
        *self.heirs[at].get_or_init(|| {
            let removed: FxHashSet<u64> = self.changes[at].removed().map(|statement| statement.form).collect();
            let is_heir = |other: &usize| {
                let other = &self.changes[*other];
                let taken_over = other.added().filter(|statement| removed.contains(&statement.form));
                other.extent == Extent::Added && other.kind == Kind::Function && 2 * taken_over.count() > removed.len()
            };
            self.relatives[at].iter().copied().filter(is_heir).min()
        })
    }

    /// Whether a hunk takes out a local import or definition that is now a symbol of the file.
    pub fn hoists(&self, hunk: &Hunk) -> bool {
        let is_new_symbol = |name| self.by_name.get(name).is_some_and(|at| self.changes[*at].extent == Extent::Added);
        hunk.removed().flat_map(Statement::names_bound).any(is_new_symbol)
    }

    /// The statements that give a value to the new parameters, fields and constants which stand in some altered statements.
    fn behind(&self, at: usize, pairs: &[Located<'_>]) -> Vec<(&'a Change, &'a Statement)> {
        let change = &self.changes[at];
        let is_header = |statement: &&Statement| statement.role == Role::Header;
        let headers = change.removed().find(is_header).zip(change.added().find(is_header));
        let hunks: BTreeSet<usize> =
            pairs.iter().filter(|(_, pair)| pair.new.is_none()).map(|(hunk, _)| *hunk).collect();
        let inserted = hunks.into_iter().flat_map(|hunk| change.hunks[hunk].inserted());
        let successors = pairs.iter().flat_map(|(_, pair)| &pair.new).chain(inserted).filter(|new| !is_header(new));
        let mut behind = Vec::new();
        for name in successors.flat_map(Statement::names_used) {
            let declaring = headers.filter(|(old, new)| new.mentions(name) && !old.mentions(name));
            behind.extend(declaring.map(|(_, header)| (change, header)));
            for (other, assignment) in self.new_fields().get(name).into_iter().flatten() {
                let declaring = other.added().find(|new| is_header(new) && new.mentions(name));
                behind.extend([*assignment].into_iter().chain(declaring).map(|statement| (*other, statement)));
            }
            let constant = self.by_name.get(name).map(|at| &self.changes[*at]);
            for constant in constant.into_iter().filter(|new| (new.extent, new.kind) == (Extent::Added, Kind::Constant))
            {
                behind.extend(constant.added().map(|statement| (constant, statement)));
            }
        }
        behind
    }

    /// Whether a request asks for the change at `at` to drop a place as it does.
    pub fn is_asked_for(&self, edit: &HandEdit, place: &Place, at: usize, (how, pairs): (How, &[Located<'_>])) -> bool {
        let Self { changes, code, asks, .. } = *self;
        let behind = || self.behind(at, pairs).into_iter().map(|(_, statement)| statement).collect();
        !asks.is_empty()
            && Departure { edit, place, how, pairs, change: &changes[at], changes, code, behind: behind() }
                .is_asked_for(asks)
    }

    /// The change, and the ids of its statements, that hold a place which is `gone` from the change at `at`.
    pub fn new_home(&self, at: usize, place: &Place, gone: &[Located<'_>]) -> Option<(&'a Change, Vec<u64>)> {
        let change = &self.changes[at];
        let own = gone.iter().flat_map(|(_, pair)| &pair.old).flat_map(Statement::tokens);
        let own: Vec<&str> = own.filter(|token| place.added_token(token)).collect();
        let has_its_value =
            |statement: &Statement| !own.is_empty() && own.iter().all(|token| statement.mentions(token));
        if let Some((other, naming)) = self.behind(at, gone).into_iter().find(|(_, naming)| has_its_value(naming)) {
            return Some((other, vec![naming.id]));
        }
        if let Some(found) = self.reworded_correction(at, place, gone) {
            return Some(found);
        }
        let is_replaced =
            change.extent == Extent::Removed && self.asks.iter().any(|ask| judge::asks_to_replace(ask, &change.symbol));
        let successors = self.changes.iter().take_while(|_| is_replaced).filter(|other| other.extent == Extent::Added);
        for other in self.relatives[at].iter().map(|other| &self.changes[*other]).chain(successors) {
            if let Some(standing) = holders(place, gone, other.added(), MOST) {
                return Some((other, standing));
            }
        }
        // Within its own symbol, only a large place can be told again.
        let left: FxHashSet<usize> = gone.iter().map(|(hunk, _)| *hunk).collect();
        let elsewhere = change.hunks.iter().enumerate().filter(|(hunk, _)| !left.contains(hunk));
        let standing = holders(place, gone, elsewhere.flat_map(|(_, hunk)| hunk.inserted()), NEARLY_ALL)?;
        (place.added.len() >= TELLING_MARKS).then_some((change, standing))
    }

    /// The new statement that has the words of a corrected one in another syntax, as `seats=25` has those of `"seats": 25`.
    fn reworded_correction(&self, at: usize, place: &Place, gone: &[Located<'_>]) -> Option<(&'a Change, Vec<u64>)> {
        let [(_, Pair { old: Some(old), new: None })] = gone else { return None };
        place.replaced().next()?;
        // A variable of one letter may have been renamed.
        let is_a_word =
            |token: &&str| source::is_telling(token) && (token.len() > 1 || !token.starts_with(char::is_alphabetic));
        let words: Vec<&str> = old.tokens().filter(is_a_word).collect();
        let has_them = |new: &&Statement| {
            let has = |word: &&str| new.mentions(word) || new.mentions(word.trim_start_matches('\u{1}'));
            words.len() > 1 && words.iter().all(has)
        };
        let mut family = [at].into_iter().chain(self.relatives[at].iter().copied()).map(|other| &self.changes[other]);
        family.find_map(|other| Some((other, vec![other.added().find(has_them)?.id])))
    }

    /// The edit as it stands in the symbol and its helpers, if their new statements do a dropped place's work in another way.
    /// `going` are all the statements that its edit loses.
    pub fn carried_on(&self, drop: &Drop<'_>, going: &[&Statement]) -> Option<Vec<HandEdit>> {
        let change = &self.changes[drop.change];
        let mut family = self.relatives[drop.change].clone();
        let new_helpers = family.iter().filter(|at| self.changes[**at].extent == Extent::Added);
        let their_helpers: Vec<usize> = new_helpers.flat_map(|at| &self.relatives[*at]).copied().collect();
        family.extend(their_helpers.into_iter().chain([drop.change]));
        let family = || family.iter().map(|at| &self.changes[*at]);

        let is_going = |old: &&Statement| going.iter().any(|own| std::ptr::eq(*own, *old));
        let new: FxHashSet<u64> = change.added().map(|statement| statement.id).collect();
        let definition = self.code.definitions_of(source::leaf_of(&change.symbol));
        let now =
            definition.iter().flat_map(|code| code.outline().parts_of(&change.symbol)).flat_map(|part| part.code());
        let untouched = now.filter(|statement| !new.contains(&statement.id));
        let own = drop.pairs.iter().flat_map(|(_, pair)| &pair.old).flat_map(Statement::tokens);
        let trace = judge::Trace {
            own: own.filter(|token| drop.place.added_token(token)).collect(),
            around: untouched.chain(change.removed().filter(|old| !is_going(old))).collect(),
            removed: family().flat_map(Change::removed).collect(),
            added: family().flat_map(Change::added).collect(),
        };
        let carriers = trace.carriers()?;
        let mut edits = Vec::new();
        for other in family() {
            let places = drop.place.carried_into(other, |statement| carriers.contains(&statement.id));
            if !places.is_empty() {
                edits.push(HandEdit { symbol: other.symbol.clone(), places, ..HandEdit::clone(&drop.edit) });
            }
        }
        Some(edits)
    }
}

/// The ids of the candidates that hold what a place added, if together they hold more than `least_share` of it.
fn holders<'a>(
    place: &Place,
    gone: &[Located<'_>],
    candidates: impl Iterator<Item = &'a Statement>,
    least_share: f32,
) -> Option<Vec<u64>> {
    let own: FxHashSet<u32> = place.added.iter().copied().collect();
    let forms: FxHashSet<u64> = gone.iter().filter_map(|(_, pair)| Some(pair.old.as_ref()?.form)).collect();
    let holds_it = |statement: &&Statement| {
        let marks = statement.marks();
        forms.contains(&statement.form)
            || 2 * marks.iter().filter(|mark| own.contains(mark)).count() >= marks.len().max(1)
            || share(&place.added, marks) >= NEARLY_ALL
    };
    let found: Vec<&Statement> = candidates.filter(holds_it).collect();
    let mut going = counted(gone.iter().flat_map(|(_, pair)| &pair.old).flat_map(Statement::marks));
    let leaving: Vec<u32> = place.added.iter().copied().filter(|mark| take(&mut going, *mark)).collect();
    let is_there = match leaving.is_empty() {
        true => 2 * found.len() > gone.len(),
        false => share(&leaving, found.iter().flat_map(|statement| statement.marks()).collect()) > least_share,
    };
    is_there.then(|| found.iter().map(|statement| statement.id).collect())
}

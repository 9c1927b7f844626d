//! One place that a hand edit changed, and what a later change does to it.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::entries::Fate;
use super::marks::{counted, share, surplus, token_marks};
use super::net::{Located, Net};
use crate::source::{Change, Code, Hunk, Pair, Role, Statement, is_token_mark, mark_of};

/// How many earlier forms of a place are remembered.
const FORMS_KEPT: usize = 4;
const TELLING_TOKENS: usize = 3;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Place {
    /// The ids of the statements that hold what the edit added, as they are now.
    pub standing: Vec<u64>,
    /// The marks that the edit added.
    pub(super) added: Vec<u32>,
    /// What stood here before the edit, then before each edit that it replaced.
    earlier: Vec<Earlier>,
    /// The ids of two statements in the order that the edit reversed.
    pub swapped: Option<(u64, u64)>,
    /// The fate of the edit that it took back. Taking it back in turn restores that one.
    pub(super) takes_back: Option<Fate>,
    /// Its lines in the versions before and after the edit.
    pub old_lines: Option<(u32, u32)>,
    pub lines: (u32, u32),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Earlier {
    statements: Vec<u64>,
    marks: Vec<u32>,
    /// A sync point lies between it and now, so going back to it is an edit of its own.
    is_behind_sync_point: bool,
}

/// How a change drops a place.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum How {
    /// It is back to its form before the edit.
    Reverted { is_behind_sync_point: bool },
    /// What the edit inserted is gone, and other statements stand there.
    Displaced,
    /// Half or more of it is altered, or it went with the code around it.
    Reworked,
    /// Most of it stands, but some of its statements are plainly gone or back to what they were.
    InPart,
}

fn span(statements: &[&Statement]) -> Option<(u32, u32)> {
    Some((statements.first()?.lines.0, statements.last()?.lines.1))
}

/// Whether a guard's `continue` or bare `return` goes because its condition is turned round, to hold what followed it.
fn is_made_needless(hunk: &Hunk, exit: &Pair) -> bool {
    let is_negated = |guard: &Statement| guard.tokens().any(|token| matches!(token, "not" | "!" | "!="));
    let is_turned_round = |guard: &Pair| {
        let versions = guard.old.as_ref().zip(guard.new.as_ref());
        versions.is_some_and(|(old, new)| old.tokens().next() == Some("if") && is_negated(old) != is_negated(new))
    };
    exit.old.as_ref().is_some_and(|old| old.leaves() && old.tokens().count() == 1)
        && hunk.pairs.array_windows().any(|[guard, next]| std::ptr::eq(next, exit) && is_turned_round(guard))
}

/// Whether a statement goes because a neighbour takes it in.
fn is_joined_to_another(hunk: &Hunk, gone: &Pair) -> bool {
    let altered = || hunk.pairs.iter().filter_map(|pair| pair.old.as_ref().zip(pair.new.as_ref()));
    let gained = surplus(altered().map(|(_, new)| new), altered().map(|(old, _)| old));
    gone.old.as_ref().is_some_and(|old| share(&token_marks(&old.marks()), gained) >= 1.0)
}

impl Place {
    pub(super) fn all_of(change: &Change, is_own: impl Fn(usize, &Pair) -> bool) -> Vec<Self> {
        let net = Net::of(change);
        let mut places = Vec::new();
        for (at, hunk) in change.hunks.iter().enumerate() {
            let mut pairs: Vec<&Pair> = hunk.pairs.iter().filter(|pair| is_own(at, pair)).collect();
            let is_reindented =
                |pair: &&Pair| pair.old.as_ref().zip(pair.new.as_ref()).is_some_and(|(old, new)| old.form == new.form);
            if !pairs.iter().all(is_reindented) {
                pairs.retain(|pair| !is_reindented(pair));
            }
            let old: Vec<_> = pairs
                .iter()
                .filter_map(|pair| pair.old.as_ref())
                .filter(|old| net.gone.contains_key(&old.id))
                .collect();
            let new: Vec<_> =
                pairs.iter().filter_map(|pair| pair.new.as_ref()).filter(|new| net.new.contains_key(&new.id)).collect();
            let lines = span(&new).unwrap_or((hunk.after_line, hunk.after_line));
            let ids = |statements: &[&Statement]| -> Vec<u64> {
                statements
                    .iter()
                    .filter(|statement| statement.role != Role::Closer)
                    .map(|statement| statement.id)
                    .collect()
            };
            let earlier = Earlier {
                statements: ids(&old),
                marks: surplus(old.iter().copied(), new.iter().copied()),
                is_behind_sync_point: false,
            };
            let standing = ids(&new);
            if !standing.is_empty() || !earlier.statements.is_empty() {
                let added = surplus(new.iter().copied(), old.iter().copied());
                places.push(Self {
                    standing,
                    added,
                    earlier: vec![earlier],
                    swapped: None,
                    takes_back: None,
                    old_lines: span(&old),
                    lines,
                });
            }
        }
        for &(first, second) in &change.swapped {
            let mut pairs =
                change.hunks.iter().enumerate().flat_map(|(at, hunk)| hunk.pairs.iter().map(move |pair| (at, pair)));
            let moved = pairs.find_map(|(at, pair)| {
                pair.new.as_ref().filter(|new| [first, second].contains(&new.id) && is_own(at, pair))
            });
            if let Some(moved) = moved {
                let (standing, swapped) = (vec![second, first], Some((first, second)));
                places.push(Self {
                    standing,
                    added: Vec::new(),
                    earlier: Vec::new(),
                    swapped,
                    takes_back: None,
                    old_lines: None,
                    lines: moved.lines,
                });
            }
        }
        places
    }

    /// The ids of the statements that the edit removed or altered.
    pub fn replaced(&self) -> impl Iterator<Item = u64> {
        self.earlier.iter().flat_map(|earlier| earlier.statements.iter().copied())
    }

    pub fn added_token(&self, token: &str) -> bool {
        self.added.contains(&mark_of(token))
    }

    pub(super) fn took_out_token(&self, token: &str) -> bool {
        self.earlier.iter().any(|earlier| earlier.marks.contains(&mark_of(token)))
    }

    /// Whether the edit changed statements, and added none.
    pub fn alters(&self) -> bool {
        self.earlier.first().is_some_and(|earlier| earlier.statements.len() >= self.standing.len())
    }

    /// The new versions of its statements and those inserted beside them, as they would read without new variables.
    pub(super) fn in_its_place(&self, net: &Net<'_>, touched: &[Located<'_>]) -> Vec<Statement> {
        let old = touched.iter().filter_map(|(_, pair)| pair.old.as_ref());
        let successors = touched.iter().filter_map(|(_, pair)| pair.new.as_ref());
        // While the corrected statements remain, one that is about other things does not hold the correction.
        let all_remain = self.alters() && touched.iter().all(|(_, pair)| pair.new.is_some());
        let own_names = old.flat_map(Statement::names).filter(|name| !self.added_token(name));
        let subjects: FxHashSet<&str> = own_names.chain(successors.clone().flat_map(Statement::names_bound)).collect();
        let may_hold_it = |new: &&Statement| !all_remain || new.names().any(|name| subjects.contains(name));
        let hunks: FxHashSet<usize> = touched.iter().map(|(at, _)| *at).collect();
        let inserted = hunks.into_iter().flat_map(|at| net.change.hunks[at].inserted()).filter(may_hold_it);
        successors.chain(inserted).map(|new| net.spelled_out(new)).collect()
    }

    /// If the edit only removed statements: the names that left the symbol with them, if a change brings them back.
    /// A variable's name shows nothing, as a model may give it another.
    pub(super) fn echo_in<'a>(&self, change: &'a Change, code: &Code) -> Option<Vec<&'a str>> {
        let removed = token_marks(&self.earlier.first().filter(|_| self.standing.is_empty())?.marks);
        let added: FxHashSet<u64> = change.added().map(|statement| statement.id).collect();
        let now = code.outline().parts_of(&change.symbol).flat_map(|part| part.code());
        let before = now.filter(|statement| !added.contains(&statement.id)).chain(change.removed());
        let had = counted(before.flat_map(Statement::marks));
        let mut gone: FxHashSet<u32> = removed.into_iter().filter(|mark| !had.contains_key(mark)).collect();
        let mut back: Vec<&str> = change.added().flat_map(Statement::tokens).collect();
        back.retain(|token| gone.remove(&mark_of(token)));
        let is_telling = |token: &&str| token.len() > 2 && token.starts_with(char::is_alphabetic);
        (gone.is_empty() && back.iter().any(is_telling)).then_some(back)
    }

    /// Whether the edit only put tokens in, and a change takes them all out of the symbol.
    pub(super) fn leaves_no_trace_in(&self, change: &Change) -> bool {
        let own = token_marks(&self.added);
        self.only_inserts() && !own.is_empty() && share(&own, surplus(change.removed(), change.added())) >= 1.0
    }

    /// Whether the edit only put tokens in, and took none out.
    pub(super) fn only_inserts(&self) -> bool {
        self.earlier.first().is_none_or(|earlier| !earlier.marks.iter().copied().any(is_token_mark))
    }

    /// Whether this is one of the two statements whose order the edit reversed.
    pub fn is_moved(&self, statement: &Statement) -> bool {
        self.swapped.is_some_and(|(first, second)| [first, second].contains(&statement.id))
    }

    /// How many statements the edit added here, or removed if those are more.
    pub(super) fn size(&self) -> usize {
        self.standing.len().max(self.earlier.first().map_or(0, |earlier| earlier.statements.len()))
    }

    /// Remembers what stood before a place that this one replaces.
    pub(super) fn succeed(&mut self, replaced: &Self, is_behind_sync_point: bool) {
        for earlier in &replaced.earlier {
            let is_behind_sync_point = is_behind_sync_point || earlier.is_behind_sync_point;
            self.earlier.push(Earlier { is_behind_sync_point, ..earlier.clone() });
        }
        // The first form is the one that a regeneration brings back.
        while self.earlier.len() > FORMS_KEPT {
            self.earlier.remove(1);
        }
    }

    /// The statements of a change that do its work in another way, as places.
    pub(super) fn carried_into(&self, change: &Change, holds_it: impl Fn(&Statement) -> bool) -> Vec<Self> {
        let mut places = Self::all_of(change, |_, pair| pair.new.as_ref().is_some_and(&holds_it));
        // It is the form before the edit that a forgetful model would bring back.
        places.iter_mut().for_each(|place| place.earlier.clone_from(&self.earlier));
        places
    }

    /// Only its statements' ids, which is all that a guard against removal needs.
    pub(super) fn into_ids(self) -> Self {
        Self { added: Vec::new(), earlier: Vec::new(), ..self }
    }

    /// Its statements that a change removes or alters.
    pub(super) fn touched_by<'a>(&self, net: &Net<'a>) -> Vec<Located<'a>> {
        self.standing.iter().filter_map(|id| net.gone.get(id)).copied().collect()
    }

    pub(super) fn is_untouched_by(&self, net: &Net<'_>) -> bool {
        let is_changed = |id: &u64| net.gone.contains_key(id) || net.change.new_ids.contains_key(id);
        !self.standing.iter().any(is_changed) && self.dropped_by(net).is_none()
    }

    /// How a change drops it, if it does, with the statements of the change that do so.
    pub(super) fn dropped_by<'a>(&self, net: &Net<'a>) -> Option<(How, Vec<Located<'a>>)> {
        let dropped = self.mostly_dropped_by(net).or_else(|| self.partly_dropped_by(net));
        dropped.filter(|_| !self.is_done_beforehand(net))
    }

    /// Whether its statements are as they were before the edit, because a new assignment now does what the edit added.
    fn is_done_beforehand(&self, net: &Net<'_>) -> bool {
        let (own, touched) = (token_marks(&self.added), self.touched_by(net));
        let old = || touched.iter().filter_map(|(_, pair)| pair.old.as_ref());
        let successors = || touched.iter().filter_map(|(_, pair)| pair.new.as_ref());
        let spelled_out: Vec<Statement> = successors().map(|new| net.spelled_out(new)).collect();
        self.only_inserts()
            && share(&own, surplus(old(), successors())) > 0.0
            && share(&own, surplus(old(), spelled_out.iter())) == 0.0
    }

    /// Two fixes that stand next to each other are one place, and a model may forget just one of them.
    fn partly_dropped_by<'a>(&self, net: &Net<'a>) -> Option<(How, Vec<Located<'a>>)> {
        let mut undone = self.touched_by(net);
        undone.retain(|(hunk, pair)| pair.new.is_none() && net.change.hunks[*hunk].inserted().next().is_none());
        undone.retain(|(hunk, pair)| {
            let hunk = &net.change.hunks[*hunk];
            !is_made_needless(hunk, pair) && !is_joined_to_another(hunk, pair)
        });
        let back = self.earlier.first()?.statements.iter().filter_map(|id| net.new.get(id));
        undone.extend(back.filter(|(_, pair)| pair.old.as_ref().is_none_or(|old| self.standing.contains(&old.id))));
        (!undone.is_empty()).then_some((How::InPart, undone))
    }

    fn mostly_dropped_by<'a>(&self, net: &Net<'a>) -> Option<(How, Vec<Located<'a>>)> {
        let reverted = |earlier: &Earlier| How::Reverted { is_behind_sync_point: earlier.is_behind_sync_point };
        let mut touched = self.touched_by(net);
        if let Some((first, second)) = self.swapped {
            return self.unswapped_by(net, (first, second));
        }

        let is_all_gone = touched.len() == self.standing.len();
        for earlier in &self.earlier {
            let back: Vec<_> = earlier.statements.iter().filter_map(|id| net.new.get(id)).copied().collect();
            if 2 * back.len() > earlier.statements.len()
                && (is_all_gone || touched.is_empty() && back.iter().all(|(_, pair)| pair.old.is_none()))
            {
                touched.extend(back);
                return Some((if is_all_gone { reverted(earlier) } else { How::Reworked }, touched));
            }
        }
        if touched.is_empty() {
            return self.restyled_in(net).map(|back| (reverted(&self.earlier[0]), vec![back]));
        }

        let hunk_numbers: FxHashSet<usize> = touched.iter().map(|(at, _)| *at).collect();
        let hunks = || hunk_numbers.iter().map(|at| &net.change.hunks[*at]);
        let old = || touched.iter().filter_map(|(_, pair)| pair.old.as_ref());
        let deleted = touched.iter().filter(|(_, pair)| pair.new.is_none()).count();
        let in_their_place = self.in_its_place(net, &touched);
        let new = || in_their_place.iter();
        // A list that gains items, or is sorted, still has the one that the edit put in.
        let has_all_words = |pair: &Pair| {
            let versions = pair.old.as_ref().zip(pair.new.as_ref());
            versions.is_some_and(|(old, new)| old.tokens().all(|token| new.mentions(token)))
        };
        let adds_items = self.only_inserts() && self.alters() && self.added.iter().copied().any(is_token_mark);
        if adds_items && touched.iter().all(|(_, pair)| has_all_words(pair)) {
            return None;
        }
        // Another branch shares its keywords and variables with the one that the edit added, and is not that one.
        let adds_a_branch = self.replaced().next().is_none() && old().next().is_some_and(Statement::is_a_clause);
        if adds_a_branch && deleted == touched.len() && hunks().any(|hunk| hunk.inserted().next().is_some()) {
            let label: Vec<u32> = token_marks(&old().take(1).flat_map(Statement::marks).collect::<Vec<_>>());
            let has_its_label =
                |new: &Statement| share(&label, new.marks()) >= 1.0 && !old().take(1).any(Statement::is_last_clause);
            if !new().any(has_its_label) && share(&token_marks(&self.added), surplus(old(), new())) > 0.0 {
                return Some((How::Displaced, touched));
            }
        }
        let gone = match self.added.is_empty() {
            true => deleted as f32 / self.standing.len() as f32,
            false => share(&self.surely_own_marks(old()), surplus(old(), new())),
        };
        let gained = surplus(new(), old());
        if gone < 0.5 {
            // An edit that only took tokens out of a statement added nothing that could be gone.
            let earlier = self.earlier.first().filter(|_| !self.added.iter().copied().any(is_token_mark))?;
            let taken_out = token_marks(&earlier.marks);
            return (!taken_out.is_empty() && share(&taken_out, gained) >= 1.0).then(|| (reverted(earlier), touched));
        }
        let goes_alone = hunks().flat_map(|hunk| hunk.deleted()).count() <= deleted + 1;
        let is_in_place = hunks().all(|hunk| hunk.inserted().next().is_none()) && deleted == touched.len();
        let mut how = How::Reworked;
        for earlier in self.earlier.iter().filter(|_| gone >= 0.7) {
            let was_insertion = earlier.statements.is_empty();
            if was_insertion && goes_alone && is_in_place
                || !earlier.marks.is_empty() && share(&earlier.marks, gained.clone()) >= 0.7
            {
                return Some((reverted(earlier), touched));
            } else if was_insertion && goes_alone && gone >= 0.85 {
                how = How::Displaced;
            }
        }
        Some((how, touched))
    }

    /// Its marks, without those that the rest of its statements has too, if enough are left.
    fn surely_own_marks<'a>(&self, statements: impl Iterator<Item = &'a Statement>) -> Vec<u32> {
        let (own, all) = (counted(self.added.iter().copied()), counted(statements.flat_map(Statement::marks)));
        let mut marks = self.added.clone();
        marks.retain(|mark| all.get(mark) <= own.get(mark));
        if marks.iter().copied().any(is_token_mark) { marks } else { self.added.clone() }
    }

    /// A change can restore the old order of two statements, and alter one of them while it moves it.
    fn unswapped_by<'a>(&self, net: &Net<'a>, (first, second): (u64, u64)) -> Option<(How, Vec<Located<'a>>)> {
        let successor = |id: u64| match net.gone.get(&id) {
            Some((_, Pair { new: Some(new), .. })) => new.id,
            Some((_, Pair { old: Some(old), .. })) => {
                old.likest(net.change.hunks.iter().flat_map(|hunk| hunk.inserted())).map_or(id, |new| new.id)
            }
            _ => id,
        };
        let now = (successor(first), successor(second));
        let holds_either = |pair: &&Pair| {
            pair.old.iter().chain(&pair.new).any(|moved| self.is_moved(moved) || [now.0, now.1].contains(&moved.id))
        };
        let hunks = net.change.hunks.iter().enumerate();
        let moved = hunks.flat_map(|(at, hunk)| hunk.pairs.iter().filter(holds_either).map(move |pair| (at, pair)));
        let how = How::Reverted { is_behind_sync_point: false };
        net.change.reverses((first, second), now).then(|| (how, moved.collect()))
    }

    /// The new statement that has the words of the one statement which the edit removed, in another form.
    fn restyled_in<'a>(&self, net: &Net<'a>) -> Option<Located<'a>> {
        let removed =
            self.earlier.first().filter(|earlier| self.standing.is_empty() && earlier.statements.len() == 1)?;
        let words = token_marks(&removed.marks);
        let has_them = |new: &Statement| {
            let own = token_marks(&new.marks());
            own.len() <= words.len() + 1 && share(&words, own) >= 1.0
        };
        let mut inserted = net.new.values().filter(|(_, pair)| pair.old.is_none() && words.len() >= TELLING_TOKENS);
        inserted.find(|(_, pair)| pair.new.as_ref().is_some_and(has_them)).copied()
    }

    /// Follows its statements through a change that keeps it.
    pub(super) fn follow(&mut self, net: &Net<'_>) {
        let touched = self.touched_by(net);
        let successor = |id: u64| match net.gone.get(&id) {
            Some((_, pair)) => pair.new.as_ref().map(|new| new.id),
            None => Some(net.change.new_ids.get(&id).copied().unwrap_or(id)),
        };
        self.standing = self.standing.iter().filter_map(|id| successor(*id)).collect();
        self.swapped = self
            .swapped
            .map(|(first, second)| (successor(first).unwrap_or(first), successor(second).unwrap_or(second)));
        // What left an altered statement may be in a new one beside it.
        let kept: FxHashSet<u32> = touched.iter().flat_map(|(_, pair)| &pair.new).flat_map(Statement::marks).collect();
        let mut left = token_marks(&self.added);
        left.retain(|mark| !kept.contains(mark));
        let hunks: FxHashSet<usize> = touched.iter().filter(|_| !left.is_empty()).map(|(at, _)| *at).collect();
        let beside = hunks.into_iter().flat_map(|at| net.change.hunks[at].inserted());
        self.standing.extend(beside.filter(|new| share(&left, new.marks()) > 0.5).map(|new| new.id));
        // A statement that was written anew still holds the edit if it has the edit's marks.
        let own: FxHashSet<u32> = self.added.iter().copied().collect();
        let rewritten: FxHashSet<usize> =
            touched.iter().filter(|(_, pair)| pair.new.is_none()).map(|(at, _)| *at).collect();
        let altered = touched.iter().filter_map(|(_, pair)| pair.new.as_ref());
        let assignments = altered.flat_map(|new| net.assignments_behind(new));
        for inserted in rewritten.into_iter().flat_map(|at| net.change.hunks[at].inserted()).chain(assignments) {
            let marks = inserted.marks();
            if 3 * marks.iter().filter(|mark| own.contains(mark)).count() >= marks.len().min(own.len()).max(1) {
                self.standing.push(inserted.id);
            }
        }
        let mut seen = FxHashSet::default();
        self.standing.retain(|id| seen.insert(*id));
    }

    /// Whether a change puts a place that was lost back.
    pub(super) fn is_restored_by(&self, net: &Net<'_>) -> bool {
        if let Some((first, second)) = self.swapped {
            return net.change.puts_first(second, first);
        }
        let removes_again =
            || 2 * self.replaced().filter(|id| net.gone.contains_key(id)).count() > self.replaced().count();
        match self.standing.is_empty() {
            true => removes_again(),
            false if 2 * self.standing.iter().filter(|id| net.new.contains_key(id)).count() > self.standing.len() => {
                true
            }
            false => share(&self.added, surplus(net.change.added(), net.change.removed())) >= 0.8,
        }
    }
}

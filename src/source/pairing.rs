//! Which new statement is a version of which old one, within one place that differs.

use std::collections::BTreeMap;

use super::diff;
use super::outline::{ALTERED_FROM, Role, Statement};

/// How far ahead a statement's new version is looked for.
const REACH: usize = 40;
/// Two lines that open the same unchanged block are likely the same line.
const SAME_BLOCK_BONUS: f32 = 0.3;

/// In tokens, as in `if x:`.
const SHORTEST_CONDITION: usize = 3;

/// For each old statement, the new one that is most like it. The likest pairs are settled first, and none cross.
pub fn successors(old: &[&Statement], new: &[&Statement]) -> Vec<Option<usize>> {
    let mut successors = vec![None; old.len()];
    if old.is_empty() || new.is_empty() {
        return successors;
    }
    let mut candidates = candidates(old, new);
    candidates.sort_by(|left, right| right.0.total_cmp(&left.0));
    let mut settled = BTreeMap::new();
    for (_, from, to) in candidates {
        let follows = settled.range(..=from).next_back().is_none_or(|(other, before)| *other < from && *before < to);
        if follows && settled.range(from..).next().is_none_or(|(_, after)| to < *after) {
            settled.insert(from, to);
            successors[from] = Some(to);
        }
    }
    part_clauses(old, new, &mut successors);
    successors
}

/// The pairs that may be versions of each other, with their likeness.
fn candidates(old: &[&Statement], new: &[&Statement]) -> Vec<(f32, usize, usize)> {
    let new_words: Vec<Words<'_>> = new.iter().map(|statement| Words::of(statement)).collect();
    let mut candidates = Vec::new();
    for (from, statement) in old.iter().enumerate() {
        let words = Words::of(statement);
        let middle = from * new.len() / old.len();
        for to in middle.saturating_sub(REACH)..new.len().min(middle + REACH) {
            let are_last = (from + 1, to + 1) == (old.len(), new.len());
            let open_one_block = are_last && statement.opens_a_block() && new[to].opens_a_block();
            let likeness = match (statement.role, new[to].role) {
                // Of several such, it is the one after the likest line.
                _ if statement.form == new[to].form && statement.leaves() && from > 0 && to > 0 => {
                    2.0 + diff::likeness(&old[from - 1].sorted_tokens(), &new_words[to - 1].all) / 2.0
                }
                _ if statement.form == new[to].form => 2.0,
                (Role::Header, Role::Header) => 0.5 + diff::likeness(&words.all, &new_words[to].all),
                (left, right) if left != right => 0.0,
                _ if open_one_block && is_extended(statement, new[to]) => {
                    words.likeness(&new_words[to]).max(ALTERED_FROM)
                }
                _ => words.likeness(&new_words[to]),
            };
            if likeness >= ALTERED_FROM {
                candidates.push((likeness + if open_one_block { SAME_BLOCK_BONUS } else { 0.0 }, from, to));
            }
        }
    }
    candidates
}

struct Words<'a> {
    all: Vec<u64>,
    /// What the statement assigns to or gives a key to, and the sorted tokens of the value.
    entry: Option<(Vec<&'a str>, Vec<u64>)>,
}

impl<'a> Words<'a> {
    fn of(statement: &'a Statement) -> Self {
        let with_value = |target: Vec<&'a str>| {
            let value = statement.tokens().skip(target.len() + 1).filter(|token| !matches!(*token, "\"" | "."));
            let mut value: Vec<u64> = value.map(diff::hash).collect();
            value.sort_unstable();
            (target, value)
        };
        Self { all: statement.sorted_tokens(), entry: statement.target().map(with_value) }
    }

    /// Two assignments to different things are alike only if their values are.
    fn likeness(&self, other: &Self) -> f32 {
        let whole = diff::likeness(&self.all, &other.all);
        match (&self.entry, &other.entry) {
            (Some(own), Some(other)) if whole >= ALTERED_FROM && own.0 != other.0 => {
                whole.min(diff::likeness(&own.1, &other.1))
            }
            _ => whole,
        }
    }
}

/// Whether all of one clause's condition is in another's.
fn is_within(narrow: &Statement, wide: &Statement) -> bool {
    narrow.tokens().take_while(|token| *token != "as").all(|token| wide.mentions(token))
}

/// Whether a condition has gained more, and lost one token at most.
fn is_extended(old: &Statement, new: &Statement) -> bool {
    let shared = old.tokens().filter(|token| new.mentions(token)).count();
    shared > SHORTEST_CONDITION && shared + 1 >= old.tokens().count()
}

/// A further branch with another condition and another body is another branch, and so are its statements.
fn part_clauses(old: &[&Statement], new: &[&Statement], successors: &mut [Option<usize>]) {
    for (at, clause) in old.iter().enumerate().filter(|(_, statement)| statement.is_a_clause()) {
        let body = at + 1..at + 1 + old[at + 1..].iter().take_while(|inner| inner.depth > clause.depth).count();
        let is_altered = |at: usize| successors[at].is_none_or(|to| new[to].form != old[at].form);
        let is_wider_or_narrower = |other: &Statement| {
            !clause.is_last_clause()
                && !other.is_last_clause()
                && (is_within(clause, other) || is_within(other, clause))
        };
        let stays = successors[at].is_some_and(|to| new[to].form == clause.form || is_wider_or_narrower(new[to]));
        if !stays && !body.is_empty() && body.clone().all(is_altered) {
            successors[at..body.end].fill(None);
        }
    }
}

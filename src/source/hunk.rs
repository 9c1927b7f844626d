//! One place in a symbol where statements were removed, added or altered.

use super::diff;
use super::outline::{ALTERED_FROM, Role, Statement};

/// How far ahead a statement's new version is looked for.
const REACH: usize = 40;

#[derive(Debug, Clone)]
pub struct Hunk {
    pub pairs: Vec<Pair>,
    /// In the new version, the line before it.
    pub after_line: u32,
}

/// A statement that was removed, added, or altered if it has both versions.
#[derive(Debug, Clone)]
pub struct Pair {
    pub old: Option<Statement>,
    pub new: Option<Statement>,
}

impl Hunk {
    pub fn between(old: &[&Statement], new: &[&Statement], after_line: u32) -> Self {
        let pair = |(from, to): (Option<usize>, Option<usize>)| Pair {
            old: from.map(|at| old[at].clone()),
            new: to.map(|at| new[at].clone()),
        };
        Self { pairs: Self::align(old, new).into_iter().map(pair).collect(), after_line }
    }

    /// The positions of the statements in order, each old one beside its new version if it has one.
    pub fn align(old: &[&Statement], new: &[&Statement]) -> Vec<(Option<usize>, Option<usize>)> {
        let successors = successors(old, new);
        let (mut aligned, mut done) = (Vec::new(), 0);
        for (at, successor) in successors.into_iter().enumerate() {
            if let Some(successor) = successor {
                aligned.extend((done..successor).map(|added| (None, Some(added))));
                done = successor + 1;
            }
            aligned.push((Some(at), successor));
        }
        aligned.extend((done..new.len()).map(|added| (None, Some(added))));
        aligned
    }

    pub fn removed(&self) -> impl Iterator<Item = &Statement> {
        self.pairs.iter().filter_map(|pair| pair.old.as_ref())
    }

    pub fn added(&self) -> impl Iterator<Item = &Statement> {
        self.pairs.iter().filter_map(|pair| pair.new.as_ref())
    }

    /// The added statements that are no altered version of an old one.
    pub fn inserted(&self) -> impl Iterator<Item = &Statement> {
        let inserted = self.pairs.iter().filter(|pair| pair.old.is_none()).filter_map(|pair| pair.new.as_ref());
        inserted.filter(|statement| statement.role != Role::Closer)
    }

    /// The removed statements that have no altered version.
    pub fn deleted(&self) -> impl Iterator<Item = &Statement> {
        let deleted = self.pairs.iter().filter(|pair| pair.new.is_none()).filter_map(|pair| pair.old.as_ref());
        deleted.filter(|statement| statement.role != Role::Closer)
    }
}

/// For each old statement, the new one that is most like it. The likest pairs are settled first, and none cross.
fn successors(old: &[&Statement], new: &[&Statement]) -> Vec<Option<usize>> {
    let mut successors = vec![None; old.len()];
    if old.is_empty() || new.is_empty() {
        return successors;
    }
    let new_tokens: Vec<_> = new.iter().map(|statement| statement.sorted_tokens()).collect();
    let mut candidates = Vec::new();
    for (from, statement) in old.iter().enumerate() {
        let tokens = statement.sorted_tokens();
        let middle = from * new.len() / old.len();
        for to in middle.saturating_sub(REACH)..new.len().min(middle + REACH) {
            let likeness = match (statement.role, new[to].role) {
                _ if statement.form == new[to].form => 2.0,
                (Role::Header, Role::Header) => 0.5 + diff::likeness(&tokens, &new_tokens[to]),
                (left, right) if left != right => 0.0,
                _ => diff::likeness(&tokens, &new_tokens[to]),
            };
            if likeness >= ALTERED_FROM {
                candidates.push((likeness, from, to));
            }
        }
    }
    candidates.sort_by(|left, right| right.0.total_cmp(&left.0));
    let mut settled = std::collections::BTreeMap::new();
    for (_, from, to) in candidates {
        let follows = settled.range(..=from).next_back().is_none_or(|(other, before)| *other < from && *before < to);
        if follows && settled.range(from..).next().is_none_or(|(_, after)| to < *after) {
            settled.insert(from, to);
            successors[from] = Some(to);
        }
    }
    successors
}

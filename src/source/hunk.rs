//! One place in a symbol where statements were removed, added or altered.

use super::diff::{self, Replacement};
use super::outline::{Role, Statement};
use super::pairing::successors;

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
    /// Where two lists of statements differ.
    pub fn places(old: &[&Statement], new: &[&Statement]) -> Vec<Replacement> {
        let key = |statement: &&Statement| (statement.form, statement.depth);
        let mut replacements = diff::replacements(old.iter().map(key), new.iter().map(key));
        let reversed = |place: &Replacement| Replacement { old: place.new.clone(), new: place.old.clone() };
        let enters_a_block = || leaves_its_block(new, old, &Vec::from_iter(replacements.iter().map(reversed)));
        if leaves_its_block(old, new, &replacements)
            || enters_a_block()
            || has_two_exits_for_one(old, new, &replacements)
        {
            let in_its_block = |statement: &&Statement| (statement.id, statement.depth);
            replacements = diff::replacements(old.iter().map(in_its_block), new.iter().map(in_its_block));
        }
        let mut previous_end = 0;
        for place in &mut replacements {
            let Replacement { old: removed, new: added } = place.clone();
            // A block that starts like its neighbour is a whole block, and not the end of one and the start of another.
            let (statements, range) = if added.is_empty() { (old, removed.clone()) } else { (new, added.clone()) };
            let room = if removed.is_empty() || added.is_empty() { removed.start - previous_end } else { 0 };
            let can_slide = |by: &usize| key(&statements[range.start - by]) == key(&statements[range.end - by]);
            let furthest = (1..=room).take_while(can_slide).count();
            let by = (0..=furthest).min_by_key(|by| statements[range.start - by].depth).unwrap_or(0);
            *place = Replacement { old: removed.start - by..removed.end - by, new: added.start - by..added.end - by };
            previous_end = place.old.end;
        }
        replacements
    }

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

/// Whether a statement counts as unchanged that is in another block now, while the block that it was in is still there.
fn leaves_its_block(old: &[&Statement], new: &[&Statement], replacements: &[Replacement]) -> bool {
    let twins = diff::positions(replacements, old.len());
    // For each statement that is open, its depth and whether it is unchanged.
    let mut open: Vec<(u32, bool)> = Vec::new();
    for (statement, twin) in old.iter().zip(twins) {
        while open.pop_if(|(depth, _)| *depth >= statement.depth).is_some() {}
        let holder_stays = open.last().is_some_and(|(_, stays)| *stays);
        if holder_stays && statement.role == Role::Code && twin.is_some_and(|twin| new[twin].id != statement.id) {
            return true;
        }
        open.push((statement.depth, twin.is_some()));
    }
    false
}

/// Whether the line that leaves a changed block counts as unchanged, although a new block has the same line.
fn has_two_exits_for_one(old: &[&Statement], new: &[&Statement], replacements: &[Replacement]) -> bool {
    replacements.array_windows().any(|[first, second]| {
        let (opener, exit) = (first.old.end.wrapping_sub(1), first.old.end);
        let Some(exit) = old.get(exit).filter(|exit| exit.leaves() && !first.old.is_empty()) else { return false };
        exit.depth > old[opener].depth && new[second.new.clone()].iter().any(|other| other.form == exit.form)
    })
}

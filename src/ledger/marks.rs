//! Counting the marks of statements, by which an edit is recognised after small changes.

use rustc_hash::FxHashMap;

use crate::source::{Statement, is_token_mark};

/// The marks that `more` has beyond those of `fewer`, each as often as it does.
pub fn surplus<'a>(more: impl Iterator<Item = &'a Statement>, fewer: impl Iterator<Item = &'a Statement>) -> Vec<u32> {
    let mut marks: Vec<u32> = more.flat_map(Statement::marks).collect();
    let mut spare = counted(fewer.flat_map(Statement::marks));
    marks.retain(|mark| !take(&mut spare, *mark));
    marks
}

/// How often each mark occurs.
pub type Counts = FxHashMap<u32, u32>;

pub fn counted(marks: impl IntoIterator<Item = u32>) -> Counts {
    let mut counts = FxHashMap::default();
    marks.into_iter().for_each(|mark| *counts.entry(mark).or_default() += 1);
    counts
}

pub fn take(counts: &mut Counts, mark: u32) -> bool {
    counts.get_mut(&mark).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}

/// The share of `wanted` that is among `marks`.
pub fn share(wanted: &[u32], marks: Vec<u32>) -> f32 {
    share_among(wanted, &counted(marks))
}

pub fn share_among(wanted: &[u32], marks: &Counts) -> f32 {
    let own = counted(wanted.iter().copied());
    let shared: u32 = own.iter().map(|(mark, count)| marks.get(mark).map_or(0, |other| *other.min(count))).sum();
    shared as f32 / wanted.len().max(1) as f32
}

pub fn token_marks(marks: &[u32]) -> Vec<u32> {
    marks.iter().copied().filter(|mark| is_token_mark(*mark)).collect()
}

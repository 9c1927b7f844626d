//! Comparing and merging sequences.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Interner};

/// The histogram algorithm aligns code best, but takes quadratic time where many places differ.
const HISTOGRAM_ITEMS: usize = 4096;

pub fn hash(value: impl Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

/// A stretch of the old sequence, and what stands in its place in the new one.
#[derive(Debug, Clone, PartialEq)]
pub struct Replacement {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub fn replacements<T: Hash + Eq>(old: impl Iterator<Item = T>, new: impl Iterator<Item = T>) -> Vec<Replacement> {
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: Interner::new(old.size_hint().0) };
    input.update_before(old);
    input.update_after(new);
    let algorithm = if input.before.len().max(input.after.len()) > HISTOGRAM_ITEMS {
        Algorithm::Myers
    } else {
        Algorithm::Histogram
    };
    let mut diff = Diff::compute(algorithm, &input);
    diff.postprocess_no_heuristic(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks().map(|hunk| Replacement { old: widen(hunk.before), new: widen(hunk.after) }).collect()
}

/// For each item of the old sequence, its position in the new one if it is unchanged.
pub fn positions(replacements: &[Replacement], old_length: usize) -> Vec<Option<usize>> {
    let mut positions = Vec::with_capacity(old_length);
    let mut next = 0;
    for Replacement { old, new } in replacements {
        positions.extend((next..new.start).map(Some));
        positions.resize(old.end, None);
        next = new.end;
    }
    let rest = old_length - positions.len();
    positions.extend((next..next + rest).map(Some));
    positions
}

/// How much two sorted lists have in common, from 0 to 1.
pub fn likeness<T: Ord>(mut left: &[T], mut right: &[T]) -> f32 {
    let total = left.len() + right.len();
    let mut shared = 0;
    while let (Some(first), Some(second)) = (left.first(), right.first()) {
        let order = first.cmp(second);
        shared += usize::from(order.is_eq());
        left = &left[usize::from(order.is_le())..];
        right = &right[usize::from(order.is_ge())..];
    }
    2.0 * shared as f32 / total.max(1) as f32
}

/// A three-way merge of lines. `None` if both sides changed the same ones differently.
pub fn merge_lines(ancestor: &str, ours: &str, theirs: &str) -> Option<String> {
    let ancestor: Vec<&str> = ancestor.split_inclusive('\n').collect();
    let mut edits = Vec::new();
    for side in [ours, theirs] {
        let lines: Vec<&str> = side.split_inclusive('\n').collect();
        let [old, new] = [&ancestor, &lines].map(|lines| lines.iter().map(|line| line.trim_end()));
        for Replacement { old, new } in replacements(old, new) {
            edits.push((old, lines[new].concat()));
        }
    }
    edits.sort_by_key(|(replaced, _)| (replaced.start, replaced.end));
    edits.dedup();

    let mut merged = String::new();
    let mut done = 0;
    let mut push = |lines: &str| {
        if !lines.is_empty() && !merged.is_empty() && !merged.ends_with('\n') {
            merged.push('\n');
        }
        merged.push_str(lines);
    };
    for (replaced, lines) in edits {
        push(&ancestor.get(done..replaced.start)?.concat());
        push(&lines);
        done = replaced.end;
    }
    push(&ancestor[done..].concat());
    Some(merged)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_merge_unless_both_sides_change_the_same_one() {
        assert_eq!(merge_lines("a\nb\nc\n", "A\nb\nc\n", "a\nb\nc\nd\n").unwrap(), "A\nb\nc\nd\n");
        assert_eq!(merge_lines("a\nb", "a\nb\nours", "a\nb\ntheirs\n").unwrap(), "a\nb\nours\ntheirs\n");
        assert_eq!(merge_lines("a\nb\n", "a\nB\n", "a\nB\n").unwrap(), "a\nB\n");
        assert_eq!(merge_lines("a\nb\n", "a\nB\n", "a\nX\n"), None);
    }
}

//! What the judge measures of two edits.

use rustc_hash::{FxHashMap, FxHashSet};

use super::words;
use crate::decide::delta::Delta;

pub const FEATURES: usize = 16;

/// The terms of one edit.
struct Side<'a> {
    /// How many times each term was added (positive) or removed (negative), on balance.
    balance: FxHashMap<u64, i32>,
    /// The terms of the changed lines and of the headings or definitions that they stand under.
    nearby: FxHashSet<u64>,
    now: &'a FxHashMap<u64, u32>,
    lines: usize,
}

impl<'a> Side<'a> {
    fn of(delta: &'a Delta) -> Option<Self> {
        let newest = &delta.spans.last()?.1;
        let (mut balance, mut nearby) = (words::balance(delta, false), FxHashSet::default());
        let mut last = None;
        for (doc, index) in delta.added().chain(delta.removed()) {
            if last.replace(index).is_none_or(|last| last + 1 != index) {
                doc.lines_enclosing(index).for_each(|line| words::for_each_term(line, |term| _ = nearby.insert(term)));
            }
        }
        nearby.extend(balance.keys());
        balance.retain(|_, count| *count != 0);
        Some(Self { balance, nearby, now: words::vocabulary(newest), lines: newest.lines.len() })
    }

    fn occurrences(&self, term: u64) -> u32 {
        self.now.get(&term).copied().unwrap_or(0)
    }

    /// How much of the term's use in the file this edit accounts for: 1 if it brings it in or takes it out.
    fn share(&self, term: u64) -> f32 {
        let change = self.balance.get(&term).copied().unwrap_or(0);
        let total = self.occurrences(term) + (-change).max(0) as u32;
        (change.unsigned_abs() as f32 / total.max(1) as f32).min(1.0)
    }
}

/// `None` if the prompt's edit has no word to look for.
pub fn features(prompt: &Delta, code: &Delta) -> Option<[f32; FEATURES]> {
    let (prompt, code) = (Side::of(prompt)?, Side::of(code)?);
    if prompt.balance.is_empty() {
        return None;
    }
    let lines = (prompt.lines + code.lines) as f32;
    let rarity = |term: u64| {
        let before = |side: &Side<'_>| {
            (side.occurrences(term) as f32 - side.balance.get(&term).copied().unwrap_or(0) as f32).max(0.0)
        };
        let weight = (1.0 + (lines + 20.0) / (1.0 + before(&prompt) + before(&code))).ln() / (21.0 + lines).ln();
        weight * weight * if words::is_common(term) { 0.01 } else { 1.0 }
    };
    #[derive(Default)]
    struct Sums {
        total: [f32; 2],
        shared: [f32; 2],
        near: f32,
        fresh: f32,
        fresh_shared: f32,
    }
    let sums = |side: &Side<'_>, other: &Side<'_>| {
        let mut sums = Sums::default();
        for (&term, &count) in &side.balance {
            let (weight, group) = (rarity(term), usize::from(words::has_several_words(term)));
            let agrees =
                other.balance.get(&term).map_or(0.0, |other| if other.signum() == count.signum() { 1.0 } else { 0.3 });
            sums.total[group] += weight;
            sums.shared[group] += weight * agrees;
            if group == 0 {
                sums.near += weight * f32::from(u8::from(other.nearby.contains(&term)));
            }
            // Of the terms that both files use, how far the other edit accounts for them.
            if agrees > 0.0 || other.occurrences(term) > 0 {
                sums.fresh += side.share(term) * weight;
                sums.fresh_shared += side.share(term) * other.share(term) * agrees * weight;
            }
        }
        sums
    };
    let (ours, theirs) = (sums(&prompt, &code), sums(&code, &prompt));
    let ratio = |part: f32, whole: f32| (part / (whole + 0.5)).sqrt();
    Some([
        1.0,
        ratio(ours.shared[0], (ours.total[0] * theirs.total[0]).sqrt()),
        ratio(ours.shared[1], (ours.total[1] * theirs.total[1]).sqrt()),
        ratio(ours.shared[0], ours.total[0]),
        ratio(ours.shared[1], ours.total[1]),
        ratio(theirs.shared[0], theirs.total[0]),
        ratio(theirs.shared[1], theirs.total[1]),
        ours.shared[0].ln_1p(),
        ours.shared[1].ln_1p(),
        ratio(ours.near, ours.total[0]),
        ratio(theirs.near, theirs.total[0]),
        ratio(ours.fresh_shared, ours.fresh),
        ratio(theirs.fresh_shared, theirs.fresh),
        ours.fresh_shared.ln_1p(),
        ours.total[0].ln_1p(),
        theirs.total[0].ln_1p(),
    ])
}

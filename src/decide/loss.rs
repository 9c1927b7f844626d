//! Whether a step wipes out a hand edit, as against reworking it or writing it into the prompt.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Doc;
use super::delta::Delta;
use super::judge::{self, Answer, Syntax};
use crate::text;

/// The part of a hand edit that a step undid.
pub struct Loss {
    /// Lines that the edit added, or, if it only removed lines, those that came back.
    pub lines: Vec<String>,
    pub was_removal: bool,
    /// For each line: its hash, and how often it occurred while the edit stood.
    counts: Vec<(u64, i32)>,
}

impl Loss {
    /// Whether a later version has the edit again.
    pub fn is_mended_in(&self, later: &Doc) -> bool {
        let restored = |(hash, count): &&(u64, i32)| {
            if self.was_removal { later.count(*hash) <= *count } else { later.count(*hash) >= *count }
        };
        2 * self.counts.iter().filter(restored).count() > self.counts.len()
    }
}

/// Pairs of neighbouring tokens, which survive reformatting and small changes to a line.
fn token_pairs<'a>(lines: impl Iterator<Item = (&'a Doc, usize)>, syntax: Syntax) -> FxHashSet<u64> {
    let mut pairs = FxHashSet::default();
    for (doc, index) in lines {
        let mut previous = 0;
        judge::for_each_token(doc.text(&doc.lines[index]).trim_ascii_start(), syntax, |token| {
            let token = FxBuildHasher.hash_one(token);
            pairs.insert(std::mem::replace(&mut previous, token).rotate_left(17) ^ token);
        });
    }
    pairs
}

/// `edit` is the hand edit, `step` the later change to the code, and `prompt` what the prompt has said since the edit.
pub fn find(edit: &Delta, step: &Delta, prompt: &Delta, syntax: Syntax) -> Option<Loss> {
    let ((before, after), (original, edited)) = (step.spans.first()?, edit.spans.first()?);
    let hash = |(doc, index): &(&Doc, usize)| doc.lines[*index].hash;
    let has_words = |(doc, index): &(&Doc, usize)| doc.text(&doc.lines[*index]).iter().any(u8::is_ascii_alphanumeric);
    let standing: Vec<_> =
        edit.added().filter(has_words).filter(|line| before.count(hash(line)) > original.count(hash(line))).collect();
    let gone: Vec<_> =
        standing.iter().copied().filter(|line| after.count(hash(line)) < before.count(hash(line))).collect();
    let removed: Vec<_> =
        edit.removed().filter(has_words).filter(|line| before.count(hash(line)) <= edited.count(hash(line))).collect();
    let back: Vec<_> =
        removed.iter().copied().filter(|line| after.count(hash(line)) > before.count(hash(line))).collect();

    let was_removal = !edit.added().any(|line| has_words(&line));
    let is_reverted = 2 * back.len() > removed.len();
    let is_wiped = if was_removal {
        is_reverted
    } else {
        let is_reworked = || {
            let (old, new) = (token_pairs(gone.iter().copied(), syntax), token_pairs(step.added(), syntax));
            5 * old.intersection(&new).count() >= 3 * old.len()
        };
        2 * gone.len() > standing.len() && (is_reverted || !is_reworked())
    };
    if !is_wiped || judge::is_cosmetic(edit, syntax) || judge::judge(prompt, edit).answer == Answer::Agree {
        return None;
    }
    let shown = if was_removal { back } else { gone };
    Some(Loss {
        lines: shown
            .iter()
            .map(|(doc, index)| text::shorten(&text::decode(doc.text(&doc.lines[*index])), 200).into_owned())
            .collect(),
        counts: shown.iter().map(|line| (hash(line), before.count(hash(line)))).collect(),
        was_removal,
    })
}

//! Whether a step wipes out a hand edit, as against reworking it or writing it into the prompt.

use std::hash::BuildHasher;
use std::rc::Rc;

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

type Line<'a> = (&'a Doc, usize);

fn hash((doc, index): &Line<'_>) -> u64 {
    doc.lines[*index].hash
}

fn content<'a>((doc, index): &Line<'a>) -> &'a [u8] {
    doc.text(&doc.lines[*index])
}

/// Pairs of neighbouring tokens, which survive reformatting and small changes to a line.
fn token_pairs<'a>(lines: impl Iterator<Item = Line<'a>>, syntax: Syntax) -> FxHashSet<u64> {
    let mut pairs = FxHashSet::default();
    for line in lines {
        let mut previous = 0;
        judge::for_each_token(content(&line).trim_ascii_start(), syntax, |token| {
            let token = FxBuildHasher.hash_one(token);
            pairs.insert(std::mem::replace(&mut previous, token).rotate_left(17) ^ token);
        });
    }
    pairs
}

/// The parts of a step that took lines of a hand edit away.
struct Site<'a> {
    removed: Vec<Line<'a>>,
    added: Vec<Line<'a>>,
}

impl<'a> Site<'a> {
    fn of(gone: &[Line<'_>], before: &'a Doc, after: &'a Doc) -> Self {
        let gone: FxHashSet<_> = gone.iter().map(hash).collect();
        let lines = |doc, range: std::ops::Range<u32>| range.map(move |index| (doc, index as usize));
        let mut site = Self { removed: Vec::new(), added: Vec::new() };
        for hunk in after.hunks_since(before) {
            if lines(before, hunk.before.clone()).any(|line| gone.contains(&hash(&line))) {
                site.removed.extend(lines(before, hunk.before));
                site.added.extend(lines(after, hunk.after));
            }
        }
        site
    }

    /// Whether lines like the `gone` ones took their place, or nearly the same lines turned up elsewhere.
    fn reworks(&self, gone: &[Line<'_>], step: &Delta, syntax: Syntax) -> bool {
        let old = token_pairs(gone.iter().copied(), syntax);
        let share_in = |new: FxHashSet<u64>| old.intersection(&new).count() as f32 / old.len().max(1) as f32;
        share_in(token_pairs(self.added.iter().copied(), syntax)) >= 0.5
            || share_in(token_pairs(step.added(), syntax)) >= 0.85
    }

    /// Whether the hand edit went as part of a much larger piece of code, whose removal the prompt asks for.
    fn is_asked_for(&self, gone: usize, prompt: &Delta, after: &Rc<Doc>) -> bool {
        let with_the_piece = || Doc::new(bstr::join("\n", after.texts().chain(self.removed.iter().map(content))));
        self.removed.len() >= 2 * gone + 8
            && judge::judge(prompt, &Delta::between(vec![(with_the_piece().into(), after.clone())])).answer
                == Answer::Agree
    }
}

/// `edit` is the hand edit, `step` the later change to the code, and `prompt` what the prompt has said since the edit.
pub fn find(edit: &Delta, step: &Delta, prompt: &Delta, syntax: Syntax) -> Option<Loss> {
    let ((before, after), (original, edited)) = (step.spans.first()?, edit.spans.first()?);
    let is_code = |line: &Line<'_>| {
        let mut has_word = false;
        judge::for_each_token(content(line).trim_ascii_start(), syntax, |token| {
            has_word |= token.iter().any(u8::is_ascii_alphanumeric)
        });
        has_word
    };
    let most_of = |part: &[Line<'_>], whole: usize| !part.is_empty() && 3 * part.len() >= 2 * whole;
    let added: Vec<_> = edit.added().filter(is_code).collect();
    let standing: Vec<_> =
        added.iter().copied().filter(|line| before.count(hash(line)) > original.count(hash(line))).collect();
    let gone: Vec<_> =
        standing.iter().copied().filter(|line| after.count(hash(line)) < before.count(hash(line))).collect();
    let removed: Vec<_> =
        edit.removed().filter(is_code).filter(|line| before.count(hash(line)) <= edited.count(hash(line))).collect();
    let back: Vec<_> =
        removed.iter().copied().filter(|line| after.count(hash(line)) > before.count(hash(line))).collect();

    let (was_removal, is_reverted) = (added.is_empty(), most_of(&back, removed.len()));
    // An edit that later edits have mostly replaced is theirs to answer for.
    let is_gone = 2 * standing.len() >= added.len() && most_of(&gone, standing.len());
    let is_by_accident = || {
        let site = Site::of(&gone, before, after);
        (is_reverted || !site.reworks(&gone, step, syntax)) && !site.is_asked_for(gone.len(), prompt, after)
    };
    let is_wiped = if was_removal { is_reverted } else { is_gone && is_by_accident() };
    if !is_wiped || judge::is_cosmetic(edit, syntax) || judge::judge(prompt, edit).answer == Answer::Agree {
        return None;
    }
    let shown = if was_removal { back } else { gone };
    Some(Loss {
        lines: shown.iter().map(|line| text::shorten(&text::decode(content(line)), 200).into_owned()).collect(),
        counts: shown.iter().map(|line| (hash(line), before.count(hash(line)))).collect(),
        was_removal,
    })
}

//! Whether a step wipes out a hand edit, as against reworking it or writing it into the prompt.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Doc;
use super::delta::Delta;
use super::judge::{self, Answer, Syntax};
use super::undo::Versions;
use crate::text;

/// The part of a hand edit that a step undid.
pub struct Loss {
    /// Lines that the edit added, or, if it only removed lines, those that came back.
    pub lines: Vec<String>,
    pub was_removal: bool,
    /// For each line: its hash, and how often it occurred while the edit stood.
    counts: Vec<(u64, i32)>,
    /// Set if the lines are gone only from their place: the file before and after the edit.
    displaced: Option<(Rc<Doc>, Rc<Doc>)>,
}

impl Loss {
    /// Whether a later version has the edit again.
    pub fn is_mended_in(&self, later: &Doc) -> bool {
        if let Some((original, edited)) = &self.displaced {
            return undone_lines(Versions { original, edited }, later).is_empty();
        }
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

fn undone_lines<'a>(versions: Versions<'a>, later: &Doc) -> Vec<Line<'a>> {
    let hunks =
        versions.edited.hunks_since(versions.original).into_iter().filter(|hunk| versions.is_undone(hunk, later));
    hunks.flat_map(|hunk| hunk.after).map(|index| (versions.edited, index as usize)).collect()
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

    /// Whether the hand edit went with its function, or a much larger piece of code, whose removal the prompt asks for.
    fn is_asked_for(&self, gone: &[Line<'_>], prompt: &Delta, after: &Rc<Doc>) -> bool {
        let with_the_piece = || Doc::new(bstr::join("\n", after.texts().chain(self.removed.iter().map(content))));
        let holder = gone.first().and_then(|(doc, index)| doc.lines_enclosing(*index).next());
        let is_deleted = self.added.is_empty() && self.removed.iter().any(|line| Some(content(line)) == holder);
        (is_deleted || self.removed.len() >= 2 * gone.len() + 8)
            && judge::judge(prompt, &Delta::between(vec![(with_the_piece().into(), after.clone())])).answer
                == Answer::Agree
    }
}

fn is_undone(edit: &Delta, step: &Delta) -> bool {
    edit.spans.iter().zip(&step.spans).all(|((original, edited), (_, after))| {
        edited.hunks_since(original).iter().all(|hunk| Versions { original, edited }.is_undone(hunk, after))
    })
}

/// Whether a step puts back all that a hand edit changed, and adds something else too.
pub fn reverts_in_passing(edit: &Delta, step: &Delta) -> bool {
    let replaced: FxHashSet<_> = edit.removed().map(|line| hash(&line)).collect();
    step.added().any(|line| !replaced.contains(&hash(&line))) && is_undone(edit, step)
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
    let mut gone: Vec<_> =
        standing.iter().copied().filter(|line| after.count(hash(line)) < before.count(hash(line))).collect();
    // New code can have the same lines as a fix that it drops.
    let lost_a_neighbour = |(doc, index): &Line<'_>| {
        let around = &doc.lines[index.saturating_sub(1)..(index + 2).min(doc.lines.len())];
        around.windows(2).any(|pair| after.count_of_pair(pair) < before.count_of_pair(pair))
    };
    let is_displaced = !most_of(&gone, standing.len()) && standing.iter().any(lost_a_neighbour);
    if is_displaced {
        gone = undone_lines(Versions { original, edited }, after);
        let places: FxHashSet<_> = standing.iter().map(|(_, index)| *index).collect();
        gone.retain(|(_, index)| places.contains(index));
    }
    let removed: Vec<_> =
        edit.removed().filter(is_code).filter(|line| before.count(hash(line)) <= edited.count(hash(line))).collect();
    let back: Vec<_> =
        removed.iter().copied().filter(|line| after.count(hash(line)) > before.count(hash(line))).collect();

    let (was_removal, is_reverted) = (added.is_empty(), most_of(&back, removed.len()));
    // An edit that later edits have mostly replaced is theirs to answer for.
    let is_gone = 2 * standing.len() >= added.len() && most_of(&gone, standing.len());
    let is_by_accident = || {
        let site = Site::of(&gone, before, after);
        (is_reverted || !site.reworks(&gone, step, syntax) || is_undone(edit, step))
            && !site.is_asked_for(&gone, prompt, after)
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
        displaced: is_displaced.then(|| (original.clone(), edited.clone())),
    })
}

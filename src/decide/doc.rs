//! One version of a file, as lines that ignore line endings, trailing blanks, blank lines and a BOM.

use std::cell::OnceCell;
use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use rustc_hash::{FxBuildHasher, FxHashMap};
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::id::Id;
use crate::text;

pub trait Docs {
    fn doc(&self, id: Id) -> Result<Rc<Doc>>;

    /// A version that git does not have reads as empty.
    fn doc_or_empty(&self, id: Option<Id>) -> Result<Rc<Doc>> {
        id.map_or_else(|| Ok(Rc::default()), |id| self.doc(id))
    }

    fn same(&self, left: Option<Id>, right: Option<Id>) -> Result<bool> {
        match (left, right) {
            (Some(left), Some(right)) if left != right => Ok(self.doc(left)?.same_as(&*self.doc(right)?)),
            _ => Ok(left == right),
        }
    }
}

#[derive(Default)]
pub struct Doc {
    pub bytes: Vec<u8>,
    pub lines: Vec<Line>,
    counts: OnceCell<FxHashMap<u64, i32>>,
    pair_counts: OnceCell<FxHashMap<[u64; 2], i32>>,
    pub(super) vocabulary: OnceCell<FxHashMap<u64, u32>>,
    pub(super) shape: OnceCell<u64>,
}

#[derive(Clone)]
pub struct Line {
    pub hash: u64,
    /// Counted from 1, blank lines included.
    pub number: u32,
    span: Range<u32>,
}

impl PartialEq for Line {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Doc {
    pub fn new(bytes: Vec<u8>) -> Self {
        let mut start = if bytes.starts_with(text::BOM) { text::BOM.len() } else { 0 };
        let mut lines = Vec::with_capacity(bytes.len() / 40);
        for (number, end) in (1..).zip(memchr::memchr_iter(b'\n', &bytes).chain([bytes.len()])) {
            let content = bytes[start..end].trim_ascii_end();
            if !content.is_empty() {
                lines.push(Line {
                    hash: FxBuildHasher.hash_one(content),
                    number,
                    span: start as u32..(start + content.len()) as u32,
                });
            }
            start = end + 1;
        }
        Self { bytes, lines, ..Self::default() }
    }

    pub fn text(&self, line: &Line) -> &[u8] {
        &self.bytes[line.span.start as usize..line.span.end as usize]
    }

    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.lines.iter().map(|line| self.text(line))
    }

    /// How often a line with this hash occurs.
    pub fn count(&self, hash: u64) -> i32 {
        let counts = self.counts.get_or_init(|| {
            let mut counts = FxHashMap::with_capacity_and_hasher(self.lines.len(), FxBuildHasher);
            self.lines.iter().for_each(|line| *counts.entry(line.hash).or_default() += 1);
            counts
        });
        counts.get(&hash).copied().unwrap_or(0)
    }

    /// How often these two lines stand one after the other.
    pub fn count_of_pair(&self, pair: &[Line]) -> i32 {
        let counts = self.pair_counts.get_or_init(|| {
            let mut counts = FxHashMap::with_capacity_and_hasher(self.lines.len(), FxBuildHasher);
            self.lines.windows(2).for_each(|pair| *counts.entry([pair[0].hash, pair[1].hash]).or_default() += 1);
            counts
        });
        counts.get(&[pair[0].hash, pair[1].hash]).copied().unwrap_or(0)
    }

    /// The less indented lines above a line, nearest first: the function, class or list item that holds it.
    pub fn lines_enclosing(&self, index: usize) -> impl Iterator<Item = &[u8]> {
        const REACH: usize = 300;
        let indent = |line: &[u8]| line.len() - line.trim_ascii_start().len();
        let mut level = indent(self.text(&self.lines[index]));
        let above = self.lines[index.saturating_sub(REACH)..index].iter().rev().map(|line| self.text(line));
        above
            .map_while(move |line| {
                let encloses = (level > 0).then(|| indent(line) < level && line.iter().any(u8::is_ascii_alphabetic))?;
                level = if encloses { indent(line) } else { level };
                Some(encloses.then(|| &line[..line.len().min(200)]))
            })
            .flatten()
    }

    pub fn same_as(&self, other: &Self) -> bool {
        let points_to = |pointer: &Self, real: &Self| {
            text::lfs_hash(&pointer.bytes).is_some_and(|hash| hash == hex::encode(Sha256::digest(&real.bytes)))
        };
        self.lines.len() == other.lines.len()
            && self.texts().zip(other.texts()).all(|(left, right)| text::reads_the_same(left, right))
            || points_to(self, other)
            || points_to(other, self)
    }

    /// Whether half of the lines are shared, which is git's measure of a rename.
    pub fn resembles(&self, other: &Self) -> bool {
        let shared = self.lines.iter().filter(|line| other.count(line.hash) > 0).count();
        shared > 0 && 2 * shared >= self.lines.len().max(other.lines.len())
    }

    /// What differs from `old`, as ranges of `lines` in each.
    pub fn hunks_since(&self, old: &Self) -> Vec<Hunk> {
        let mut input = InternedInput::default();
        input.update_before(old.texts());
        input.update_after(self.texts());
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_lines(&input);
        diff.hunks().collect()
    }

    /// The first and last line number of each part that differs from `old`. A removal counts as the line before it.
    pub fn edited_ranges(&self, old: &Self) -> Vec<(u32, u32)> {
        let number = |index: u32| self.lines.get(index as usize).map_or(1, |line| line.number);
        let range = |Hunk { after, .. }| {
            (number(after.start.min(after.end.saturating_sub(1))), number(after.end.saturating_sub(1)))
        };
        self.hunks_since(old).into_iter().map(range).collect()
    }

    /// A unified diff from `old`, without file headers.
    pub fn patch_since(&self, old: &Self) -> String {
        let unix =
            |doc: &Self| text::decode(&doc.bytes).lines().flat_map(|line| [line.trim_end(), "\n"]).collect::<String>();
        let (old, new) = (unix(old), unix(self));
        let input = InternedInput::new(old.as_str(), new.as_str());
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_lines(&input);
        diff.unified_diff(&imara_diff::BasicLineDiffPrinter(&input.interner), Default::default(), &input).to_string()
    }
}

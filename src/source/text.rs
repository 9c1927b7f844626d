//! One version of any file, as lines that ignore line endings, trailing blanks, blank lines and a BOM.

use imara_diff::{Algorithm, Diff, InternedInput};
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use super::diff;
use crate::text;

#[derive(Default)]
pub struct Text {
    pub content: String,
    /// The file itself, if decoding changed it.
    undecoded: Option<Vec<u8>>,
    line_starts: std::cell::OnceCell<Vec<usize>>,
}

fn have_same_lines(left: &str, right: &str) -> bool {
    // Two versions mostly start alike, and comparing bytes is far quicker than comparing lines.
    let blocks = left.as_bytes().as_chunks::<256>().0.iter().zip(right.as_bytes().as_chunks::<256>().0);
    let same_bytes = 256 * blocks.take_while(|(left, right)| left == right).count();
    let start = memchr::memrchr(b'\n', &left.as_bytes()[..same_bytes]).map_or(0, |at| at + 1);
    let [left, right] = [left, right]
        .map(|content| content[start..].lines().map(str::trim_end).filter(|line| !line.is_empty()).map(text::composed));
    left.eq(right)
}

impl Text {
    pub fn new(bytes: Vec<u8>) -> Self {
        let decoded = text::decode(&bytes);
        if decoded.as_bytes() != bytes {
            return Self { content: decoded.into_owned(), undecoded: Some(bytes), ..Self::default() };
        }
        Self { content: String::from_utf8(bytes).unwrap_or_default(), ..Self::default() }
    }

    pub fn bytes(&self) -> &[u8] {
        self.undecoded.as_deref().unwrap_or(self.content.as_bytes())
    }

    /// Each line that is not blank, with its number.
    fn numbered_lines(&self) -> impl Iterator<Item = (u32, &str)> {
        (1..).zip(self.content.lines().map(str::trim_end)).filter(|(_, line)| !line.is_empty())
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.numbered_lines().map(|(_, line)| line)
    }

    /// The lines from the first number to the second.
    pub fn lines_between(&self, numbers: Option<(u32, u32)>) -> impl Iterator<Item = &str> {
        let starts = self.line_starts.get_or_init(|| {
            [0].into_iter().chain(memchr::memchr_iter(b'\n', self.content.as_bytes()).map(|at| at + 1)).collect()
        });
        let start_of = |index: u32| starts.get(index as usize).copied().unwrap_or(self.content.len());
        let (first, last) = numbers.unwrap_or((1, 0));
        self.content[start_of(first.saturating_sub(1).min(last))..start_of(last)].lines().map(str::trim_end)
    }

    pub fn same_as(&self, other: &Self) -> bool {
        let points_to = |pointer: &Self, real: &Self| {
            text::lfs_hash(pointer.bytes()).is_some_and(|hash| hash == hex::encode(Sha256::digest(real.bytes())))
        };
        // Bytes that did not decode all read alike, so they are compared as they are.
        let undecodable = |text: &Self| text.bytes().utf8_chunks().flat_map(|chunk| chunk.invalid().to_vec()).collect();
        let is_lossy = self.undecoded.is_some() && self.content.contains(char::REPLACEMENT_CHARACTER);
        let has_same_lines = have_same_lines(&self.content, &other.content);
        has_same_lines && (!is_lossy || Vec::<u8>::eq(&undecodable(self), &undecodable(other)))
            || points_to(self, other)
            || points_to(other, self)
    }

    /// Whether half of the lines are shared, which is git's measure of a rename.
    pub fn resembles(&self, other: &Self) -> bool {
        let theirs: FxHashSet<&str> = other.lines().collect();
        let shared = self.lines().filter(|line| theirs.contains(line)).count();
        shared > 0 && 2 * shared >= self.lines().count().max(other.lines().count())
    }

    /// The numbers of the first and the last line of the first part that differs from `old`.
    pub fn first_difference(&self, old: &Self) -> Option<(u32, u32)> {
        let numbers: Vec<u32> = self.numbered_lines().map(|(number, _)| number).collect();
        let first = diff::replacements(old.lines(), self.lines()).into_iter().next()?.new;
        // A removal counts as the line before it.
        let last = first.end.saturating_sub(1);
        Some((*numbers.get(first.start.min(last))?, *numbers.get(last)?))
    }

    /// A unified diff from `old`, without file headers.
    pub fn patch_since(&self, old: &Self) -> String {
        let unix = |text: &Self| text.content.lines().flat_map(|line| [line.trim_end(), "\n"]).collect::<String>();
        let (old, new) = (unix(old), unix(self));
        let input = InternedInput::new(old.as_str(), new.as_str());
        let mut diff = Diff::compute(Algorithm::Histogram, &input);
        diff.postprocess_lines(&input);
        diff.unified_diff(&imara_diff::BasicLineDiffPrinter(&input.interner), Default::default(), &input).to_string()
    }
}

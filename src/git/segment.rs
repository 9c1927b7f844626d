//! The index of a stretch of history: what each of its commits did.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::id::Id;

pub(super) const SEGMENT_COMMITS: usize = 256;
const POSITION_BITS: u32 = 8;

/// Something that a commit did, hashed. A collision only makes a walk look at one commit more.
#[derive(Clone, Copy, Serialize)]
pub struct Mark(u64);

impl Mark {
    fn new(kind: u8, name: &str) -> Self {
        Self(FxBuildHasher.hash_one((kind, name)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 30 << POSITION_BITS)
    }

    pub fn changed(path: &str) -> Self {
        Self::new(0, path)
    }

    pub fn added(path: &str) -> Self {
        Self::new(1, path)
    }

    pub(super) fn removed_a_file() -> Self {
        Self::new(3, "")
    }

    /// A trailer on the commit, or on the branch that it merges.
    pub fn accepted(name: &str) -> Self {
        Self::new(2, name)
    }

    /// The entry of `Segment::marks` which says that the commit at `position` has this mark.
    pub(super) fn at(self, position: usize) -> u64 {
        self.0 + position as u64
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Segment {
    /// Newest first.
    pub commits: Vec<Id>,
    /// The first parent of the oldest.
    pub next: Option<Id>,
    /// A mark and a position in `commits` each, sorted.
    pub marks: Vec<u64>,
}

impl Segment {
    /// The first position from `position` on whose commit has the mark.
    pub fn next_with(&self, Mark(mark): Mark, position: usize) -> Option<usize> {
        let next = self.marks.get(self.marks.partition_point(|entry| *entry < mark + position as u64))?;
        (next >> POSITION_BITS == mark >> POSITION_BITS).then(|| (next - mark) as usize)
    }
}

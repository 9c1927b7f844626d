//! What a series of edits adds to a file and removes from it, on balance.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::doc::Line;
use super::state::Edit;
use super::{Doc, Docs};
use crate::error::Result;

pub struct Delta {
    /// Each run of consecutive edits, as the file before and after it.
    pub spans: Vec<(Rc<Doc>, Rc<Doc>)>,
    /// A span, and an index into the lines of its newer side.
    added: Vec<(usize, usize)>,
    /// The same for the older side.
    removed: Vec<(usize, usize)>,
}

impl Delta {
    pub fn of(edits: &[Edit], docs: &dyn Docs) -> Result<Self> {
        let runs = edits.chunk_by(|earlier, later| later.from == Some(earlier.to));
        let span = |run: &[Edit]| Ok((docs.doc_or_empty(run[0].from)?, docs.doc(run[run.len() - 1].to)?));
        Ok(Self::between(runs.map(span).collect::<Result<_>>()?))
    }

    pub fn of_texts(old: impl Into<Vec<u8>>, new: impl Into<Vec<u8>>) -> Self {
        Self::between(vec![(Doc::new(old.into()).into(), Doc::new(new.into()).into())])
    }

    pub fn between(spans: Vec<(Rc<Doc>, Rc<Doc>)>) -> Self {
        let middles: Vec<_> = spans.iter().map(|(old, new)| differing_middles(old, new)).collect();
        let mut balance: FxHashMap<u64, i32> = FxHashMap::default();
        for (_, old, new) in &middles {
            old.iter().for_each(|line| *balance.entry(line.hash).or_default() -= 1);
            new.iter().for_each(|line| *balance.entry(line.hash).or_default() += 1);
        }
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        for (span, (start, old, new)) in middles.into_iter().enumerate() {
            for (lines, sign, kept) in [(old, -1, &mut removed), (new, 1, &mut added)] {
                for (index, line) in (start..).zip(lines) {
                    if let Some(left) = balance.get_mut(&line.hash).filter(|left| **left * sign > 0) {
                        *left -= sign;
                        kept.push((span, index));
                    }
                }
            }
        }
        Self { spans, added, removed }
    }

    /// Whether the file is back where it started. Within one span, a change of order counts as a change.
    pub fn is_empty(&self) -> bool {
        match &self.spans[..] {
            [(old, new)] => old.same_as(new),
            _ => self.added.is_empty() && self.removed.is_empty(),
        }
    }

    /// Each added line, as the file that holds it and its index there.
    pub fn added(&self) -> impl Iterator<Item = (&Doc, usize)> {
        self.added.iter().map(|(span, index)| (&*self.spans[*span].1, *index))
    }

    pub fn removed(&self) -> impl Iterator<Item = (&Doc, usize)> {
        self.removed.iter().map(|(span, index)| (&*self.spans[*span].0, *index))
    }

    /// Whether any of it still shows in a later version.
    pub fn survives_in(&self, later: &Doc) -> bool {
        let is_there =
            |(doc, index): (&Doc, usize)| later.count(doc.lines[index].hash) >= doc.count(doc.lines[index].hash);
        if self.added.is_empty() { !self.removed().all(is_there) } else { self.added().any(is_there) }
    }
}

/// Both files without the lines that they start and end with in common, and how many of those come first.
fn differing_middles<'a>(old: &'a Doc, new: &'a Doc) -> (usize, &'a [Line], &'a [Line]) {
    let start = old.lines.iter().zip(&new.lines).take_while(|(old, new)| old.hash == new.hash).count();
    let (old, new) = (&old.lines[start..], &new.lines[start..]);
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old.hash == new.hash).count();
    (start, &old[..old.len() - end], &new[..new.len() - end])
}

//! Where hand edits stand in a file, and what their lines are.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::versions::Versions;
use crate::cache::{Cache, Question};
use crate::error::Result;
use crate::id::Id;
use crate::ledger::HandEdit;
use crate::source::{Kind, Outline};
use crate::text;

#[derive(Serialize)]
struct LinesOf<'a> {
    code: Option<Id>,
    edits: &'a [Arc<HandEdit>],
}

impl Question for LinesOf<'_> {
    type Answer = Vec<(u32, u32)>;
}

fn cover(lines: impl Iterator<Item = (u32, u32)>) -> Option<(u32, u32)> {
    lines.reduce(|all, next| (all.0.min(next.0), all.1.max(next.1)))
}

/// The lines of an edit in the version that it was made in.
pub fn first_lines(edit: &HandEdit) -> (u32, u32) {
    cover(edit.places.iter().map(|place| place.lines)).unwrap_or((1, 1))
}

/// The first and last line of each edit in `code`.
pub fn locate(
    edits: &[Arc<HandEdit>],
    code: Option<Id>,
    file: &str,
    versions: &Versions<'_>,
    cache: &Cache,
) -> Result<Vec<(u32, u32)>> {
    if edits.iter().all(|edit| edit.versions.1 == code) {
        return Ok(edits.iter().map(|edit| first_lines(edit)).collect());
    }
    cache.answer(&LinesOf { code, edits }, || {
        let source = versions.code(code, file)?;
        let statements = by_symbol(source.outline());
        let lines_of = |edit: &Arc<HandEdit>| {
            let own = statements.get(&edit.symbol).map_or(&[][..], Vec::as_slice);
            let mut wanted: FxHashSet<u64> =
                edit.places.iter().flat_map(|place| place.standing.iter().copied()).collect();
            let standing = cover(own.iter().filter(|(id, _)| wanted.remove(id)).map(|(_, lines)| *lines));
            match standing {
                _ if edit.versions.1 == code => first_lines(edit),
                Some(lines) => lines,
                None => own.first().map_or((1, 1), |(_, lines)| *lines),
            }
        };
        Ok(edits.iter().map(lines_of).collect())
    })
}

/// A statement's id and lines.
type Placed = (u64, (u32, u32));

fn by_symbol(outline: &Outline) -> FxHashMap<String, Vec<Placed>> {
    let mut statements: FxHashMap<String, Vec<Placed>> = FxHashMap::default();
    for part in &outline.parts {
        for import in &part.imports {
            statements
                .entry(format!("import {}", import.name))
                .or_default()
                .push((import.statement.id, import.statement.lines));
        }
        if part.kind != Kind::Import {
            statements
                .entry(part.symbol.clone())
                .or_default()
                .extend(part.code().map(|statement| (statement.id, statement.lines)));
        }
    }
    statements
}

impl Versions<'_> {
    /// The lines that an edit added or, if it added none, those that it removed.
    pub fn lines_of(&self, edit: &HandEdit) -> Result<Vec<String>> {
        let is_removal = edit.is_removal();
        let (own, other) = if is_removal { edit.versions } else { (edit.versions.1, edit.versions.0) };
        let (own, other) = (self.text(own)?, self.text(other)?);
        let mut shown = Vec::new();
        for place in &edit.places {
            let (ranges, other_ranges) =
                if is_removal { (place.old_lines, None) } else { (Some(place.lines), place.old_lines) };
            let unchanged: FxHashSet<&str> = other.lines_between(other_ranges).collect();
            // Of a long statement, only the lines that differ tell what the edit was.
            let differing = own.lines_between(ranges).filter(|line| !line.is_empty() && !unchanged.contains(line));
            shown.extend(differing.map(|line| text::shorten(line, 200).into_owned()));
        }
        Ok(shown)
    }
}

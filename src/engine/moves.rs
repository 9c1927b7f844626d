//! Finds the symbols that a commit moves between a unit's code and another file.

use rustc_hash::FxHashSet;

use super::timeline::{Point, Timeline};
use crate::error::Result;
use crate::git::Kind as EntryKind;
use crate::path;
use crate::project::{Placed, Unit};
use crate::source::{self, Change, Code, Extent, Kind};

/// A commit that changes more files of the language than this is not searched.
const FILES_SEARCHED: usize = 64;

#[derive(Default)]
pub struct Moves {
    /// The symbols that left for another file.
    pub gone: Vec<String>,
    /// Each unit that symbols came from, with those symbols.
    pub sources: Vec<(Unit, FxHashSet<String>)>,
}

/// The start of the line that defines a symbol, up to and with its name.
fn definition<'a>(code: &'a Code, symbol: &str, first_line: u32) -> Option<&'a str> {
    let name = source::leaf_of(symbol);
    let mut lines = code.content().lines().skip(first_line.saturating_sub(1) as usize).take(12).map(str::trim);
    lines
        .find_map(|line| (!line.starts_with('@')).then_some(&line[..line.find(name)? + name.len()]))
        .map(|start| start.trim_start_matches("export ").trim_start_matches("pub "))
}

fn times_defined(code: &Code, definition: &str) -> usize {
    let content = code.content();
    let is_whole = |at: &usize| {
        let before = content[..*at].rsplit('\n').next().unwrap_or_default().trim();
        matches!(before, "" | "export" | "pub")
            && !content[at + definition.len()..].starts_with(|next: char| next.is_alphanumeric() || next == '_')
    };
    memchr::memmem::find_iter(content.as_bytes(), definition).filter(is_whole).count()
}

/// `changes` are those of the unit's code; `None` if this is its first version.
pub fn find(timeline: &Timeline<'_>, before: &Point, point: &Point, changes: Option<&[Change]>) -> Result<Moves> {
    let (versions, file) = (timeline.versions, &point.at.track.code);
    let can_move = |change: &&Change| change.extent != Extent::Edited && change.kind != Kind::Import;
    let movable: Option<Vec<&Change>> = changes.map(|changes| changes.iter().filter(can_move).collect());
    if movable.as_ref().is_some_and(Vec::is_empty) {
        return Ok(Moves::default());
    }
    let mut others = timeline.files(point).changes_since(timeline.files(before))?;
    others.retain(|other| {
        let is_file = other.before.or(other.after).is_some_and(|entry| entry.kind == EntryKind::File);
        is_file
            && path::extension(&other.path) == path::extension(file)
            && other.path != *file
            && other.path != before.at.track.code
    });
    let is_source = |other: &crate::git::Change| {
        other.before.is_some() && (other.after.is_none() || timeline.comparison.unit_with_code(&other.path).is_some())
    };
    let has_removals = movable.iter().flatten().any(|change| change.extent == Extent::Removed);
    others.retain(|other| has_removals || is_source(other));
    if others.is_empty() || others.len() > FILES_SEARCHED {
        return Ok(Moves::default());
    }

    let (old, new) = (versions.code(before.code, file)?, versions.code(point.code, file)?);
    let (mut arrived, mut left) = (Vec::new(), Vec::new());
    match movable {
        None => arrived.extend(
            new.outline()
                .parts
                .iter()
                .filter(|part| !matches!(part.kind, Kind::Import | Kind::Rest))
                .map(|part| (&part.symbol, part.statements[0].lines.0)),
        ),
        Some(movable) => {
            for change in movable {
                arrived.extend(change.added().next().map(|first| (&change.symbol, first.lines.0)));
                left.extend(change.removed().next().map(|first| (&change.symbol, first.lines.0)));
            }
        }
    }
    let arrived: Vec<_> =
        arrived.into_iter().filter_map(|(symbol, line)| Some((symbol, definition(&new, symbol, line)?))).collect();
    let left: Vec<_> =
        left.into_iter().filter_map(|(symbol, line)| Some((symbol, definition(&old, symbol, line)?))).collect();

    let mut moves = Moves::default();
    for other in &others {
        let [Ok(was), Ok(is)] =
            [other.before, other.after].map(|entry| versions.code(entry.map(|entry| entry.id), file))
        else {
            continue;
        };
        let balance = |definition: &str| times_defined(&is, definition).cmp(&times_defined(&was, definition));
        moves.gone.extend(
            left.iter().filter(|(_, definition)| balance(definition).is_gt()).map(|(symbol, _)| (*symbol).clone()),
        );
        let came = arrived.iter().filter(|(_, definition)| is_source(other) && balance(definition).is_lt());
        let symbols: FxHashSet<String> = came.map(|(symbol, _)| (*symbol).clone()).collect();
        if !symbols.is_empty() {
            let without_prompt = || Unit::without_prompt(Placed { path: other.path.clone(), ..Placed::default() });
            moves.sources.push((
                timeline.comparison.unit_with_code(&other.path).cloned().unwrap_or_else(without_prompt),
                symbols,
            ));
        }
    }
    Ok(moves)
}

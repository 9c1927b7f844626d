//! Chooses the units to report.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::comparison::{Comparison, View};
use super::inference::confirm;
use super::timeline::trailer_names;
use crate::error::{Error, Result};
use crate::git::Kind;
use crate::project::Unit;
use crate::{path, text};

/// Which units to report.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Touched,
    All,
    Named(&'a [String]),
    /// Like `Named`, for a list of files as hook managers pass it: a file may belong to several units, or to none.
    Listed(&'a [String]),
    /// The unit with exactly this prompt.
    Prompt(&'a str),
    /// The units that include this file, at any depth.
    Including(&'a str),
}

pub struct Selection<'a> {
    pub unit: &'a Unit,
    /// Whether the change can have altered its status.
    pub is_touched: bool,
    /// The unit is the base's, and the head lacks its prompt.
    pub is_removed: bool,
}

pub fn select<'a>(comparison: &'a Comparison<'_>, scope: Scope<'_>) -> Result<Vec<Selection<'a>>> {
    let (head, base) = (&comparison.head.layout, &comparison.base.layout);
    let changed: FxHashSet<&str> = comparison
        .changes
        .iter()
        .map(|change| change.path.as_str())
        .chain(comparison.head.commit.unmerged.iter().chain(&comparison.passed_over).map(String::as_str))
        .collect();
    let has_records = changed.iter().any(|file| file.contains(".pdd/meta/"));
    let reaches_change = head.graph.reaching(|file| {
        changed.contains(file) || file.match_indices('/').any(|(end, _)| changed.contains(&file[..end]))
    });
    let has_changed_file = |view: &View<'_>, unit: &Unit| has_file(view, unit, |file| changed.contains(file));
    let is_touched = |unit: &Unit| {
        let is_remapped = || {
            base.unit(&unit.prompt).is_none_or(|old| {
                old.code.path != unit.code.path || old.faults != unit.faults || has_changed_file(&comparison.base, old)
            })
        };
        has_changed_file(&comparison.head, unit)
            || reaches_change(unit)
            || has_records
                && unit
                    .fingerprints
                    .iter()
                    .cloned()
                    .chain(unit.run_reports())
                    .any(|file| changed.contains(file.as_str()))
            || !comparison.accepted.is_empty()
                && trailer_names(unit).iter().any(|(name, _)| comparison.accepted.contains(name))
            || !Arc::ptr_eq(head, base) && is_remapped()
    };
    let selection = |unit: &'a Unit| Selection { unit, is_touched: is_touched(unit), is_removed: false };

    let mut removed = Vec::new();
    if !Arc::ptr_eq(head, base) {
        let claimed: FxHashSet<&str> = head.units.iter().map(|unit| unit.code.path.as_str()).collect();
        for unit in base.units.iter().filter(|unit| !claimed.contains(unit.code.path.as_str())) {
            if comparison.head.files.entry(&unit.prompt)?.is_none()
                && head.unit(&unit.prompt).is_none()
                && is_unit(&comparison.base, unit)
            {
                removed.push(unit);
            }
        }
    }
    let removal = |unit: &'a Unit| Selection { unit, is_touched: true, is_removed: true };

    if let Scope::Named(names) | Scope::Listed(names) = scope {
        let (mut named, mut seen) = (Vec::new(), FxHashSet::default());
        let units = head.units.iter().chain(removed.iter().copied());
        for name in names {
            let found = match scope {
                Scope::Listed(_) if is_file(comparison, name)? => {
                    matching(comparison, units.clone(), name, Reading::Path)?
                }
                _ => vec![find_among(comparison, units.clone(), name)?],
            };
            for unit in found.into_iter().filter(|unit| seen.insert(&unit.prompt)) {
                named.push(if head.unit(&unit.prompt).is_some() { selection(unit) } else { removal(unit) });
            }
        }
        return Ok(named);
    }
    if let Scope::Prompt(prompt) = scope {
        return Ok(head
            .unit(prompt)
            .map(selection)
            .or(removed.into_iter().find(|unit| unit.prompt == prompt).map(removal))
            .into_iter()
            .collect());
    }
    if let Scope::Including(file) = scope {
        let paths = spellings(comparison, file)?;
        let includes = head.graph.reaching(|source| paths.iter().any(|path| path == source));
        let includers = head
            .units
            .iter()
            .filter(|unit| includes(unit) && !paths.contains(&unit.prompt) && !comparison.settings.ignores(unit));
        let includers: Vec<_> = includers.filter(|unit| is_unit(&comparison.head, unit)).map(selection).collect();
        return if includers.is_empty() { Err(Error::new(format!("no unit includes {file}"))) } else { Ok(includers) };
    }
    let all = head.units.iter().map(selection).chain(removed.into_iter().map(removal));
    Ok(all
        .filter(|selection| {
            (selection.is_touched || matches!(scope, Scope::All)) && !comparison.settings.ignores(selection.unit)
        })
        .filter(|selection| selection.is_removed || is_unit(&comparison.head, selection.unit))
        .collect())
}

/// False for a prompt in no known language whose code nothing shows. An error is left for its assessment to report.
fn is_unit(view: &View<'_>, unit: &Unit) -> bool {
    !unit.needs_evidence || !confirm(view, unit).is_ok_and(|unit| unit.needs_evidence)
}

/// Whether one of the unit's files is wanted. Evidence is weighed only if the answer hangs on it.
fn has_file(view: &View<'_>, unit: &Unit, is_wanted: impl Fn(&str) -> bool) -> bool {
    let has_it = |unit: &Unit| unit.files().any(|file| is_wanted(file));
    if unit.inference.is_none() {
        return has_it(unit);
    } else if is_wanted(&unit.prompt) {
        return true;
    } else if !has_it(unit) && !unit.possible_code().any(|file| is_wanted(file)) {
        return false;
    }
    // Candidates that make a unit ambiguous count as its files, so that the change that adds one hears of it.
    confirm(view, unit).map_or(true, |confirmed| has_it(&confirmed) || confirmed.faults != unit.faults)
}

/// Whether the name is that of a file, on the disk or on either side of the change.
fn is_file(comparison: &Comparison<'_>, name: &str) -> Result<bool> {
    for path in spellings(comparison, name)? {
        let entry = comparison.head.files.entry(&path)?.or(comparison.base.files.entry(&path)?);
        if entry.is_some_and(|entry| entry.kind != Kind::Folder) {
            return Ok(true);
        }
    }
    Ok(std::fs::symlink_metadata(name).is_ok_and(|found| !found.is_dir()))
}

/// The unit that a user means by a basename, or by the path of any of its files.
pub fn find_unit<'a>(comparison: &'a Comparison<'_>, name: &str) -> Result<&'a Unit> {
    find_among(comparison, comparison.head.layout.units.iter(), name)
}

/// What a path that the user typed may mean: from the current folder, then from the repository's root.
fn spellings(comparison: &Comparison<'_>, name: &str) -> Result<Vec<String>> {
    let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
    let from_here =
        here.join(name).strip_prefix(&comparison.repo.root).map(|inside| inside.to_string_lossy().replace('\\', "/"));
    let mut paths = Vec::new();
    for spelling in from_here.into_iter().chain([name.replace('\\', "/")]) {
        paths.extend(comparison.head.files.real_path(&spelling)?);
    }
    Ok(paths)
}

#[derive(Clone, Copy)]
enum Reading {
    /// The name is a file's path, so a file of the same name in another folder is not meant.
    Path,
    Any,
}

/// The units that fit a name in the first way that any does.
fn matching<'a>(
    comparison: &Comparison<'_>,
    units: impl Iterator<Item = &'a Unit> + Clone,
    name: &str,
    reading: Reading,
) -> Result<Vec<&'a Unit>> {
    let (head, paths, folded) = (&comparison.head, spellings(comparison, name)?, text::fold(name));
    let is_file = |unit: &Unit, at: usize| paths.get(at).is_some_and(|path| has_file(head, unit, |file| file == path));
    let ways: [&dyn Fn(&Unit) -> bool; 5] = [
        &|unit| is_file(unit, 0),
        &|unit| is_file(unit, 1),
        &|unit| unit.basename == name,
        &|unit| trailer_names(unit).iter().any(|(known, _)| *known == folded),
        &|unit| has_file(head, unit, |file| text::fold(path::name(file)) == folded),
    ];
    let ways = match reading {
        Reading::Path => &ways[..3],
        Reading::Any => &ways[..],
    };
    for way in ways {
        let is_gone = |unit: &Unit| head.layout.unit(&unit.prompt).is_none();
        let found: Vec<_> = units.clone().filter(|unit| way(unit) && (is_gone(unit) || is_unit(head, unit))).collect();
        if !found.is_empty() {
            return Ok(found);
        }
    }
    Ok(Vec::new())
}

fn find_among<'a>(
    comparison: &Comparison<'_>,
    units: impl Iterator<Item = &'a Unit> + Clone,
    name: &str,
) -> Result<&'a Unit> {
    match &matching(comparison, units, name, Reading::Any)?[..] {
        [unit] => Ok(unit),
        [] => Err(Error::new(format!("no unit is called {name}")).help("`pdd-hook check --all` lists the units")),
        several => {
            let prompts: Vec<_> = several.iter().map(|unit| text::shell_path(&unit.prompt)).collect();
            Err(Error::new(format!("{name} could mean any of {} units", several.len()))
                .help(format!("name one of: {}", prompts.join(", "))))
        }
    }
}

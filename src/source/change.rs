//! What became of each symbol between two versions of a file.

use rustc_hash::FxHashMap;

use super::diff::{self, Replacement};
use super::hunk::Hunk;
use super::outline::{Kind, Outline, Part, Role, Statement, holder_of, leaf_of};

/// From this likeness on, a new symbol is a removed one under another name.
const RENAMED_FROM: f32 = 0.7;
/// More added and removed symbols than this, multiplied, are not compared with each other.
const RENAME_CANDIDATES: usize = 4096;

/// A change to one symbol's form or name.
#[derive(Debug, Clone)]
pub struct Change {
    pub symbol: String,
    /// Differs from `symbol` if it was renamed.
    pub old_symbol: String,
    pub kind: Kind,
    pub is_public: bool,
    pub extent: Extent,
    pub hunks: Vec<Hunk>,
    /// The ids of neighbouring statements whose order it reversed, in their old order.
    pub swapped: Vec<(u64, u64)>,
    /// The new id of each statement that stays as it is while the line that holds it changes.
    pub new_ids: FxHashMap<u64, u64>,
    /// The docstrings before and after, if they differ.
    pub docstrings: [String; 2],
    /// The position of each statement that occurs once, before and after.
    positions: [FxHashMap<u64, Option<usize>>; 2],
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Extent {
    Added,
    Edited,
    Removed,
}

/// All the statements of one symbol.
struct Symbol<'a> {
    name: String,
    part: &'a Part,
    code: Vec<&'a Statement>,
    docstring: String,
}

fn symbols<'a>(parts: impl Iterator<Item = &'a Part>) -> Vec<Symbol<'a>> {
    let mut symbols: Vec<Symbol<'a>> = Vec::new();
    let mut positions = FxHashMap::default();
    let mut add = |name: String, part: &'a Part, statements: &'a [Statement]| {
        let at = *positions.entry(name.clone()).or_insert(symbols.len());
        if at == symbols.len() {
            symbols.push(Symbol { name, part, code: Vec::new(), docstring: String::new() });
        }
        for statement in statements {
            match statement.role {
                Role::Docstring => symbols[at].docstring.push_str(&statement.tokens),
                _ => symbols[at].code.push(statement),
            }
        }
    };
    for part in parts {
        if part.kind != Kind::Import {
            add(part.symbol.clone(), part, &part.statements);
        }
        // Each imported name is a symbol, so that sorting and regrouping imports changes nothing.
        for import in &part.imports {
            add(format!("import {}", import.name), part, std::slice::from_ref(&import.statement));
        }
    }
    for symbol in symbols.iter_mut().filter(|symbol| symbol.part.kind == Kind::Import) {
        symbol.code.sort_by_key(|statement| statement.form);
        symbol.code.dedup_by_key(|statement| statement.form);
    }
    symbols
}

pub(super) fn forms(outline: &Outline) -> FxHashMap<String, u64> {
    let form = |code: &[&Statement]| {
        code.iter().fold(0, |form, statement| diff::hash((form, statement.form, statement.depth)))
    };
    symbols(outline.parts.iter()).into_iter().map(|symbol| (symbol.name, form(&symbol.code))).collect()
}

impl Symbol<'_> {
    /// The sorted marks of all but the line that names it.
    fn body(&self) -> Vec<u32> {
        let name = leaf_of(&self.name);
        let body = self.code.iter().filter(|statement| self.code.len() == 1 || !statement.mentions(name));
        let mut marks: Vec<u32> = body.flat_map(|statement| statement.marks()).collect();
        marks.sort_unstable();
        marks
    }
}

/// Gives each added symbol the removed one that it was renamed from.
fn find_renames(old: &[Symbol<'_>], new: &[Symbol<'_>], origins: &mut [Option<usize>]) {
    let mut is_taken = vec![false; old.len()];
    origins.iter().flatten().for_each(|at| is_taken[*at] = true);
    let can_be_renamed = |symbol: &Symbol<'_>| matches!(symbol.part.kind, Kind::Function | Kind::Constant);
    let removed: Vec<usize> = (0..old.len()).filter(|at| !is_taken[*at] && can_be_renamed(&old[*at])).collect();
    let added: Vec<usize> = (0..new.len()).filter(|at| origins[*at].is_none() && can_be_renamed(&new[*at])).collect();
    if added.is_empty() || removed.len() * added.len() > RENAME_CANDIDATES {
        return;
    }
    let mut removed: Vec<_> = removed.into_iter().map(|at| (at, old[at].body())).collect();
    for at in added {
        let body = new[at].body();
        let likeness = |(from, old_body): &(usize, Vec<u32>)| {
            let keeps_its_name = leaf_of(&old[*from].name) == leaf_of(&new[at].name);
            diff::likeness(old_body, &body) + if keeps_its_name { 0.3 } else { 0.0 }
        };
        let likest = (0..removed.len()).map(|candidate| (likeness(&removed[candidate]), candidate));
        if let Some((RENAMED_FROM.., candidate)) = likest.max_by(|left, right| left.0.total_cmp(&right.0)) {
            origins[at] = Some(removed.swap_remove(candidate).0);
        }
    }
}

/// A new class is the removed one from which its members came.
fn find_renamed_classes(old: &[Symbol<'_>], new: &[Symbol<'_>], origins: &mut [Option<usize>]) {
    let mut old_holders = FxHashMap::default();
    for (symbol, origin) in new.iter().zip(&*origins) {
        old_holders.extend(holder_of(&symbol.name).zip(origin.and_then(|at| holder_of(&old[at].name))));
    }
    let is_class = |(_, symbol): &(usize, &Symbol<'_>)| symbol.part.kind == Kind::Class;
    let mut removed: FxHashMap<&str, usize> =
        old.iter().enumerate().filter(is_class).map(|(at, class)| (&*class.name, at)).collect();
    new.iter().for_each(|symbol| _ = removed.remove(&*symbol.name));
    for (at, class) in new.iter().enumerate().filter(is_class) {
        origins[at] = origins[at].or_else(|| removed.remove(old_holders.get(&*class.name)?));
    }
}

fn positions(code: &[&Statement]) -> FxHashMap<u64, Option<usize>> {
    let mut positions = FxHashMap::default();
    for (at, statement) in code.iter().enumerate() {
        positions.entry(statement.id).and_modify(|position| *position = None).or_insert(Some(at));
    }
    positions
}

impl Change {
    /// The symbols whose form differs: those of the new version in order, then the removed ones.
    pub fn all(old: &Outline, new: &Outline) -> Vec<Self> {
        let (old, new) = (symbols(old.parts.iter()), symbols(new.parts.iter()));
        let by_name: FxHashMap<&str, usize> = old.iter().enumerate().map(|(at, symbol)| (&*symbol.name, at)).collect();
        let mut origins: Vec<_> = new.iter().map(|symbol| by_name.get(&*symbol.name).copied()).collect();
        find_renames(&old, &new, &mut origins);
        find_renamed_classes(&old, &new, &mut origins);
        let mut is_left = vec![true; old.len()];
        let mut changes = Vec::new();
        for (symbol, origin) in new.iter().zip(origins) {
            changes.extend(Self::of(origin.map(|at| &old[at]), Some(symbol)));
            origin.into_iter().for_each(|at| is_left[at] = false);
        }
        for (symbol, _) in old.iter().zip(is_left).filter(|(_, is_left)| *is_left) {
            changes.extend(Self::of(Some(symbol), None));
        }
        changes
    }

    fn of(old: Option<&Symbol<'_>>, new: Option<&Symbol<'_>>) -> Option<Self> {
        let [before, after] = [old, new].map(|symbol| symbol.map_or(&[][..], |symbol| &symbol.code));
        let key = |statement: &&Statement| (statement.form, statement.depth);
        let has_same_name = old.map(|symbol| &symbol.name) == new.map(|symbol| &symbol.name);
        if before.iter().map(key).eq(after.iter().map(key)) && (has_same_name || before.is_empty()) {
            return None;
        }
        let mut hunks = Vec::new();
        let replacements = Hunk::places(before, after);
        let mut new_ids = FxHashMap::default();
        for (statement, twin) in before.iter().zip(diff::positions(&replacements, before.len())) {
            new_ids.extend(twin.map(|at| (statement.id, after[at].id)).filter(|(old, new)| old != new));
        }
        for Replacement { old, new } in replacements {
            let after_line = after.get(new.start.saturating_sub(1)).map_or(1, |statement| statement.lines.1);
            hunks.push(Hunk::between(&before[old], &after[new], after_line));
        }
        let (first, last) = (old.or(new)?, new.or(old)?);
        let mut docstrings = [old, new].map(|symbol| symbol.map(|symbol| symbol.docstring.clone()).unwrap_or_default());
        if docstrings[0] == docstrings[1] {
            docstrings = Default::default();
        }
        let mut change = Self {
            symbol: last.name.clone(),
            old_symbol: first.name.clone(),
            kind: last.part.kind,
            is_public: first.part.is_public,
            extent: match (before, after) {
                ([], _) if last.part.kind != Kind::Rest => Extent::Added,
                (_, []) if last.part.kind != Kind::Rest => Extent::Removed,
                _ => Extent::Edited,
            },
            hunks,
            swapped: Vec::new(),
            new_ids,
            docstrings,
            positions: [positions(before), positions(after)],
        };
        // The last statement seen at each depth of the block that is open.
        let mut siblings: FxHashMap<u32, u64> = FxHashMap::default();
        for statement in before.iter().filter(|statement| statement.role != Role::Closer) {
            siblings.remove(&(statement.depth + 1));
            if let Some(previous) = siblings.insert(statement.depth, statement.id)
                && change.puts_first(statement.id, previous)
            {
                change.swapped.push((previous, statement.id));
            }
        }
        Some(change)
    }

    /// Whether `first` stood after `second`, and now stands before it.
    pub fn puts_first(&self, first: u64, second: u64) -> bool {
        self.reverses((first, second), (first, second))
    }

    /// The same for two statements that may have other ids afterwards.
    pub fn reverses(&self, before: (u64, u64), after: (u64, u64)) -> bool {
        let is_in_order = |side: usize, (first, second): (u64, u64)| {
            Some((*self.positions[side].get(&first)?)? < (*self.positions[side].get(&second)?)?)
        };
        is_in_order(0, before) == Some(false) && is_in_order(1, after) == Some(true)
    }

    pub fn added(&self) -> impl Iterator<Item = &Statement> {
        self.hunks.iter().flat_map(Hunk::added)
    }

    pub fn removed(&self) -> impl Iterator<Item = &Statement> {
        self.hunks.iter().flat_map(Hunk::removed)
    }
}

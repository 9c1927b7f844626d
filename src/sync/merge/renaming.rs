//! Gives the model's variables other names, so that its code and the user's can stand together.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::needs::Names;
use super::protection::Protection;
use crate::judge::{Ask, has_name};
use crate::source::{Change, Code, Extent, Kind, Mention, Outline, Part, Statement, holder_of, leaf_of};

/// Two assignments whose values start alike for this long are to one variable.
const TOKENS_OF_A_VALUE: usize = 3;

/// A stretch of the answer, and the text that takes its place.
pub type Splice = (Range<usize>, String);

pub fn spliced(answer: &Code, mut splices: Vec<Splice>) -> Option<Code> {
    if splices.is_empty() {
        return None;
    }
    splices.sort_by_key(|(bytes, _)| bytes.start);
    let (mut text, mut done) = (String::new(), 0);
    for (bytes, new) in splices {
        text.extend([answer.content().get(done..bytes.start)?, &new]);
        done = bytes.end;
    }
    Some(answer.with(text + &answer.content()[done..]))
}

pub fn bytes_of(part: &Part) -> Range<usize> {
    let ends = part.statements.first().zip(part.statements.last());
    ends.map_or(0..0, |(first, last)| first.bytes.start..last.bytes.end)
}

/// The variables of one stretch of a file.
struct Scope<'a> {
    text: &'a str,
    by_name: FxHashMap<&'a str, Vec<&'a Mention>>,
}

impl<'a> Scope<'a> {
    fn new(code: &'a Code, bytes: Range<usize>) -> Self {
        let all = code.variables();
        let inside = &all[all.partition_point(|mention| mention.bytes.start < bytes.start)..];
        let mut by_name: FxHashMap<&str, Vec<&Mention>> = FxHashMap::default();
        for mention in inside.iter().take_while(|mention| mention.bytes.end <= bytes.end) {
            by_name.entry(&code.content()[mention.bytes.clone()]).or_default().push(mention);
        }
        Self { text: &code.content()[bytes], by_name }
    }

    fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    /// Nothing, if that would change what the code does.
    fn rename(&self, name: &str, new_name: &str, code: &Code) -> Vec<Splice> {
        let mentions = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        // A format string names a variable where the grammar sees none.
        let after_braces = self.text.match_indices(&format!("{{{name}")).count();
        let seen = mentions.iter().filter(|mention| code.content()[..mention.bytes.start].ends_with('{')).count();
        if after_braces > seen || mentions.iter().any(|mention| mention.is_also_a_key) {
            return Vec::new();
        }
        mentions.iter().map(|mention| (mention.bytes.clone(), new_name.to_owned())).collect()
    }
}

fn functions(outline: &Outline) -> FxHashMap<&str, &Part> {
    let functions = outline.parts.iter().filter(|part| part.kind == Kind::Function);
    functions.map(|part| (part.symbol.as_str(), part)).collect()
}

/// The variables that a function assigns, and that neither its other version nor the rest of its file has.
fn own_variables<'a>(part: &'a Part, [own, other]: [&Scope<'_>; 2], file: &Names<'_>) -> FxHashSet<&'a str> {
    let is_parameter = |name: &str| part.parameters.iter().flatten().any(|parameter| parameter.name == name);
    let is_own = |name: &&str| own.has(name) && !other.has(name) && !is_parameter(name) && !file.defined.contains(name);
    let body = part.code().filter(|statement| !statement.mentions("import"));
    body.flat_map(Statement::locals_bound).filter(is_own).collect()
}

/// For each of the model's variables that is one of the user's under another name, that one.
fn origins<'a>(
    change: &'a Change,
    names: [&FxHashSet<&str>; 2],
    protection: &Protection,
) -> FxHashMap<&'a str, &'a str> {
    let shape = |statement: &'a Statement, side: usize| -> Vec<&'a str> {
        let mut tokens: Vec<&str> = statement.tokens().collect();
        let value = tokens.iter().position(|token| matches!(*token, "=" | ":=" | "in" | "of"));
        tokens.truncate(value.map_or(tokens.len(), |at| at + 1 + TOKENS_OF_A_VALUE));
        tokens.into_iter().map(|token| if names[side].contains(token) { "" } else { token }).collect()
    };
    let bound = |statement: &'a Statement, side: usize| -> Vec<&'a str> {
        statement.locals_bound().into_iter().filter(|name| names[side].contains(name)).collect()
    };
    let mut by_shape: FxHashMap<Vec<&str>, VecDeque<&Statement>> = FxHashMap::default();
    for new in change.added() {
        by_shape.entry(shape(new, 1)).or_default().push_back(new);
    }
    let (mut origins, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for pair in change.hunks.iter().flat_map(|hunk| &hunk.pairs) {
        let Some(old) = &pair.old else { continue };
        let twin = by_shape.get_mut(&shape(old, 0)).and_then(VecDeque::pop_front);
        let Some(new) = twin.or(pair.new.as_ref()) else { continue };
        let (old_names, new_names) = (bound(old, 0), bound(new, 1));
        // Names that a hand edit chose are put back with it.
        if old_names.len() != new_names.len() || protection.banned.contains(&new.bytes.start) {
            continue;
        }
        for (old_name, new_name) in old_names.into_iter().zip(new_names) {
            if !origins.contains_key(new_name) && taken.insert(old_name) {
                origins.insert(new_name, old_name);
            }
        }
    }
    origins
}

/// Takes back the new names that the model gave, unasked, to the variables which a hand edit in these functions needs.
pub fn undo_renames(
    user: &Code,
    answer: &Code,
    contested: &[&Change],
    protection: &Protection,
    asks: &[&Ask],
) -> Vec<Splice> {
    let mut splices = Vec::new();
    if contested.is_empty() {
        return splices;
    }
    let [old_parts, new_parts] = [user, answer].map(|code| functions(code.outline()));
    let [in_user, in_answer] = [user, answer].map(|code| Names::of(code.outline()));
    for change in contested {
        let Some((old, new)) = old_parts.get(&*change.old_symbol).zip(new_parts.get(&*change.symbol)) else { continue };
        let (users, models) = (Scope::new(user, bytes_of(old)), Scope::new(answer, bytes_of(new)));
        let old_names = own_variables(old, [&users, &models], &in_user);
        let new_names = own_variables(new, [&models, &users], &in_answer);
        let put_back = old.code().filter(|statement| protection.protected.contains(&statement.bytes.start));
        let needed: FxHashSet<&str> = put_back.flat_map(Statement::tokens).collect();
        for (new_name, old_name) in origins(change, [&old_names, &new_names], protection) {
            if needed.contains(old_name) && !asks.iter().any(|ask| ask.quotes(new_name)) {
                splices.extend(models.rename(new_name, old_name, answer));
            }
        }
    }
    splices
}

/// Gives a name of its own to what the user defines otherwise and new tests need: a helper, a constant, the class that
/// sets them up, or a test that now tries something new.
pub fn keep_apart(user: &Code, answer: &Code, changes: &[Change]) -> Vec<Splice> {
    let additions = || changes.iter().filter(|change| change.extent == Extent::Added || change.kind == Kind::Rest);
    let used: FxHashSet<&str> = additions().flat_map(Change::added).flat_map(Statement::names_used).collect();
    let grown_classes: FxHashSet<&str> = additions().filter_map(|change| holder_of(&change.symbol)).collect();
    let new_imports: FxHashSet<&str> =
        additions().filter(|change| change.kind == Kind::Import).map(|change| leaf_of(&change.symbol)).collect();
    let mut names = BTreeSet::new();
    for change in changes.iter().filter(|change| change.extent == Extent::Edited && change.symbol == change.old_symbol)
    {
        let is_a_test = leaf_of(&change.symbol).to_lowercase().starts_with("test");
        let tries_more = is_a_test && change.added().flat_map(Statement::names).any(|name| new_imports.contains(name));
        let class = holder_of(&change.symbol).filter(|_| answer.is_indented());
        match (change.kind, class) {
            (Kind::Constant | Kind::Function, Some(class))
                if tries_more || !is_a_test && grown_classes.contains(class) =>
            {
                names.insert(class)
            }
            (Kind::Constant | Kind::Function, None) if tries_more || used.contains(&*change.symbol) => {
                names.insert(&*change.symbol)
            }
            _ => false,
        };
    }
    let (mut splices, mut file) = (Vec::new(), None);
    for taken in names {
        let is_free = |name: &String| !has_name(user.content(), name) && !has_name(answer.content(), name);
        let free_name = (2..).map(|number| format!("{taken}_{number}")).find(is_free).unwrap_or_default();
        let file = file.get_or_insert_with(|| Scope::new(answer, 0..answer.content().len()));
        splices.extend(file.rename(taken, &free_name, answer));
    }
    splices
}

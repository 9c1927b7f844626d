//! Merges an answer, checks the result, and says what is wrong with it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::{Choice, Choices, Outcome, Wishes};
use super::compose::{Composed, Composer, forms_of, top_level};
use super::fit::Fit;
use super::needs::{Names, needed_by};
use super::repeats::repeats;
use super::sheet::Sheet;
use super::signature::Damage;
use super::statements::ANY_FORM;
use super::truncation::{cut_off_at, syntax_error};
use super::{exports, moves, renaming};
use crate::judge::{self, Ask};
use crate::ledger::{self, Proof};
use crate::source::interface::Gap;
use crate::source::{Change, Code, Extent, Kind, Outline};

/// Each round mends one kind of flaw that parsing the result shows.
const ROUNDS: usize = 6;

pub struct Merged {
    /// With conflict markers, if there is a clash.
    pub code: Code,
    pub outcomes: Vec<(String, Outcome)>,
    pub problems: Vec<Problem>,
}

/// Why an answer cannot be used.
#[derive(Debug, Clone, PartialEq)]
pub enum Problem {
    DoesNotParse {
        line: u32,
    },
    /// A request asks for this function, or the interface declares it.
    Lacks(Gap),
    BreaksSignature(String),
    /// It has a placeholder for code of this function.
    Elides(String),
    /// It changes nothing but this symbol, which a hand edit or its callers need as it is.
    OnlyUndoes(String),
    /// pdd's own checks turned it down.
    Refused,
    /// A hand edit and the model's change are in the same statements of this symbol.
    Clash(String),
    /// The model renamed, hid or bypassed this name, or changed how it is called, and the user's code relies on it.
    Misfit(String),
}

impl Merged {
    pub fn has_clash(&self) -> bool {
        self.problems.iter().any(|problem| matches!(problem, Problem::Clash(_)))
    }
}

pub fn merge(user: &Code, answer: &Code, wishes: Wishes<'_>) -> Merged {
    if let Some(line) = syntax_error(answer, user).or_else(|| cut_off_at(answer, user)) {
        return unusable(user, line);
    }
    let changes = Change::all(user.outline(), answer.outline());
    let choices = Choices::new(user, answer, &changes, wishes);
    let Some(fitted) = fitted(user, answer, &changes, &choices, wishes) else {
        return merge_as_chosen(user, answer, &changes, &choices, wishes);
    };
    let changes = Change::all(user.outline(), fitted.outline());
    merge_as_chosen(user, &fitted, &changes, &Choices::new(user, &fitted, &changes, wishes), wishes)
}

/// The answer with the variables and exports that the user's remaining code needs, if it lacks any.
fn fitted(user: &Code, answer: &Code, changes: &[Change], choices: &Choices, wishes: Wishes<'_>) -> Option<Code> {
    let (mut contested, mut kept) = (Vec::new(), FxHashSet::default());
    for change in changes {
        match choices.by_symbol.get(&change.old_symbol) {
            Some(Choice::ByStatement { .. }) => contested.push(change),
            Some(Choice::Users) => _ = kept.insert(change.old_symbol.as_str()),
            _ => {}
        }
    }
    let mut splices = renaming::undo_renames(user, answer, &contested, &choices.statements, wishes.asks);
    splices.extend(exports::relist(user, answer, &kept));
    renaming::spliced(answer, splices).filter(|fitted| syntax_error(fitted, user).is_none())
}

fn merge_as_chosen(user: &Code, answer: &Code, changes: &[Change], choices: &Choices, wishes: Wishes<'_>) -> Merged {
    let mut merged = put_together(user, answer, choices, changes, false);
    for (symbol, damage) in choices.broken.iter().cloned() {
        merged.problems.push(if damage == Damage::Body {
            Problem::Elides(symbol)
        } else {
            Problem::BreaksSignature(symbol)
        });
    }
    merged.problems.extend(choices.left_behind.iter().cloned().map(Problem::Clash));
    merged.problems.extend(choices.forgotten.iter().cloned().map(Problem::Misfit));
    if merged.has_clash() {
        return merged;
    }
    merged.problems.extend(missing_functions(&merged.code, wishes.asks).into_iter().map(Problem::Lacks));
    // Whatever the merge made of it, no edit may be gone that nobody gave up.
    let taken = Change::all(user.outline(), merged.code.outline());
    for drop in ledger::drops(wishes.edits, &taken, &merged.code, wishes.asks, Proof::Possible).1 {
        let was_given_up = choices.outcomes.contains(&(drop.edit.symbol.clone(), Outcome::Retired));
        if drop.edit.fate.is_listed() && !drop.is_allowed() && !was_given_up {
            merged.problems.push(Problem::Clash(drop.edit.symbol.clone()));
        }
    }
    let echoed = ledger::echoed_removals(wishes.edits, &taken, &merged.code, wishes.asks);
    merged.problems.extend(echoed.into_iter().map(Problem::Clash));
    let put_back = choices.outcomes.iter().filter(|(_, outcome)| *outcome == Outcome::PutBack);
    let put_back = put_back.map(|(symbol, _)| choices.renamed.get(symbol).unwrap_or(symbol).as_str());
    let put_back: Vec<&str> = put_back.filter(|symbol| !symbol.starts_with("import ")).collect();
    let (user, answer, result) = (user.outline(), answer.outline(), merged.code.outline());
    let misfits = Fit { user, answer, result, taken: &taken, asks: wishes.asks }.misfits(&put_back);
    merged.problems.extend(misfits.into_iter().map(|name| Problem::Misfit(name.to_owned())));
    merged.problems.dedup();
    // An import or helper that the model dropped comes back with the fix that needs it.
    let changed: FxHashSet<&String> = taken.iter().map(|change| &change.old_symbol).collect();
    merged.outcomes.retain(|(symbol, outcome)| *outcome != Outcome::Retired || changed.contains(symbol));
    merged.outcomes.extend(Outcome::of_taken(&taken));
    merged
}

/// The functions that a request asks for by name, and the parameters that it lists for them.
pub fn missing_functions(code: &Code, asks: &[&Ask]) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for (ask, name) in asks.iter().filter_map(|ask| Some((ask, ask.function_to_define()?))) {
        if !judge::has_name(code.content(), name) {
            gaps.push(Gap::of(name));
        }
        let Some(parameters) = code.outline().parts_of(name).find_map(|part| part.parameters.as_ref()) else {
            continue;
        };
        // Parameters with other names may stand for any of those that are listed.
        let listed = ask.parameters_to_define();
        if parameters.iter().all(|own| !own.is_open && listed.contains(&&*own.name)) {
            let missing = listed.into_iter().find(|wanted| parameters.iter().all(|own| own.name != *wanted));
            gaps.extend(missing.map(|parameter| Gap { parameter: Some(parameter.to_owned()), ..Gap::of(name) }));
        }
    }
    gaps
}

/// The user's file with the symbols that only the answer has.
pub fn add_to(user: &Code, answer: &Code) -> Merged {
    if let Some(line) = syntax_error(answer, user).or(user.unreadable_from()) {
        return unusable(user, line);
    }
    let trimmed = renaming::spliced(answer, repeats(user, answer));
    let answer = trimmed.as_ref().unwrap_or(answer);
    let mut changes = Change::all(user.outline(), answer.outline());
    let renamed = renaming::spliced(answer, renaming::keep_apart(user, answer, &changes));
    if let Some(renamed) = &renamed {
        changes = Change::all(user.outline(), renamed.outline());
    }
    let answer = renamed.as_ref().unwrap_or(answer);
    changes.retain(|change| change.symbol == change.old_symbol || change.extent == Extent::Edited);
    put_together(user, answer, &Choices::only_additions(user, &changes), &[], true)
}

fn unusable(user: &Code, line: u32) -> Merged {
    Merged {
        code: user.with(user.content().to_owned()),
        outcomes: Vec::new(),
        problems: vec![Problem::DoesNotParse { line }],
    }
}

fn put_together(user: &Code, answer: &Code, choices: &Choices, changes: &[Change], only_adds: bool) -> Merged {
    let (user_sheet, model_sheet) = (Sheet::new(user), Sheet::new(answer));
    let moves = moves::find(&user_sheet, &model_sheet, changes);
    let (in_user, in_answer) = (Names::of(user.outline()), Names::of(answer.outline()));
    let (mut needed, mut unneeded, mut unmixable) = (FxHashSet::default(), FxHashSet::default(), FxHashSet::default());
    let mut round = 0;
    loop {
        let composer = Composer {
            user: &user_sheet,
            model: &model_sheet,
            choices,
            moves: &moves,
            needed: &needed,
            unneeded: &unneeded,
            unmixable: &unmixable,
            only_adds,
        };
        let Composed { text, forms, clashes } = composer.compose();
        let code = user.with(text);
        let mut problems: Vec<Problem> = clashes.into_iter().map(Problem::Clash).collect();
        let learned = needed.len() + unneeded.len() + unmixable.len();
        if problems.is_empty() {
            let garbled = garbled(&forms, code.outline());
            if code.unreadable_from().is_some() || garbled.is_empty() && syntax_error(&code, user).is_some() {
                let is_mixed = |choice: &Choice| *choice != Choice::Users;
                unmixable.extend(
                    choices
                        .by_symbol
                        .iter()
                        .filter(|(_, choice)| is_mixed(choice))
                        .map(|(symbol, _)| top_level(symbol).to_owned()),
                );
            } else {
                unmixable.extend(garbled.iter().map(|symbol| top_level(symbol).to_owned()));
                let in_result = Names::of(code.outline());
                let is_lacking = |name: &&&str| in_user.defined.contains(**name) && !in_result.defined.contains(**name);
                add_with_helpers(
                    in_result.used.iter().filter(is_lacking).copied(),
                    user.outline(),
                    &in_result,
                    &mut needed,
                );
                for part in answer
                    .outline()
                    .parts
                    .iter()
                    .filter(|part| !part.is_public && !part.symbol.contains('.') || part.kind == Kind::Import)
                {
                    let was_for_what_is_left_out = |name: &&str| {
                        !in_user.defined.contains(name)
                            && in_answer.used.contains(name)
                            && !in_result.used.contains(name)
                    };
                    unneeded.extend(part.names().into_iter().filter(was_for_what_is_left_out).map(str::to_owned));
                }
            }
            let error = syntax_error(&code, user).or(garbled.first().map(|_| 1));
            problems.extend(error.map(|line| Problem::DoesNotParse { line }));
        }
        round += 1;
        if round == ROUNDS || learned == needed.len() + unneeded.len() + unmixable.len() {
            return Merged { code, outcomes: choices.outcomes.clone(), problems };
        }
    }
}

/// The symbols that did not parse as the statements that they were put together from.
fn garbled<'a>(expected: &'a FxHashMap<String, Vec<(u64, u32)>>, outline: &Outline) -> Vec<&'a String> {
    if outline.is_lines() {
        return Vec::new();
    }
    let mut found: FxHashMap<&str, Vec<(u64, u32)>> = FxHashMap::default();
    for part in &outline.parts {
        found.entry(&part.symbol).or_default().extend(forms_of(part));
    }
    let differs = |(symbol, forms): &(&String, &Vec<(u64, u32)>)| {
        let found = found.get(symbol.as_str()).map_or(&[][..], Vec::as_slice);
        let fits =
            |(found, expected): (&(u64, u32), &(u64, u32))| found == expected || *expected == (ANY_FORM, found.1);
        found.len() != forms.len() || !found.iter().zip(*forms).all(fits)
    };
    expected.iter().filter(differs).map(|(symbol, _)| symbol).collect()
}

/// Adds the names, and those that their definitions in the user's file need in turn.
fn add_with_helpers<'a>(
    names: impl Iterator<Item = &'a str>,
    user: &'a Outline,
    in_result: &Names<'_>,
    needed: &mut FxHashSet<String>,
) {
    let mut pending: Vec<&str> = names.collect();
    let mut definitions: FxHashMap<&str, Vec<&crate::source::Part>> = FxHashMap::default();
    for part in user.parts.iter().filter(|_| !pending.is_empty()) {
        part.names().into_iter().for_each(|name| definitions.entry(name).or_default().push(part));
    }
    while let Some(name) = pending.pop() {
        if let Some(parts) = definitions.get(name).filter(|_| !in_result.defined.contains(name))
            && needed.insert(name.to_owned())
        {
            pending.extend(parts.iter().flat_map(|part| needed_by(part)));
        }
    }
}

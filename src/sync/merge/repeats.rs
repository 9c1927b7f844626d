//! Takes out of a model's test file what the user's has already, where no symbol's name would show that.

use rustc_hash::FxHashSet;

use super::needs::Names;
use super::renaming::{Splice, bytes_of};
use super::sheet::{Sheet, holders};
use crate::source::{Code, Kind, Part, Statement};

/// A call such as `it("adds", ...)`, by its own title and that of the group which holds it.
type Title = (Option<String>, String);

pub fn repeats(user: &Code, answer: &Code) -> Vec<Splice> {
    let known: FxHashSet<Title> = titles(user).collect();
    let (defined, sheet, mut splices) = (Names::of(user.outline()).defined, Sheet::new(answer), Vec::new());
    for (at, part) in answer.outline().parts.iter().enumerate() {
        match part.kind {
            Kind::Rest => splices.extend(known_tests(&sheet, at, &known)),
            // It would switch off the user's tests too.
            Kind::Constant if part.symbol == "pytestmark" && part.code().any(skips) => {
                splices.push((bytes_of(part), String::new()))
            }
            Kind::Constant => splices.extend(known_names(answer, part, &defined)),
            _ => {}
        }
    }
    splices
}

/// The titles of the tests that only `now` has.
pub fn new_titles(before: &Code, now: &Code) -> Vec<String> {
    let known: FxHashSet<Title> = titles(before).collect();
    titles(now).filter(|title| !known.contains(title)).map(|(_, own)| own).collect()
}

fn titles(code: &Code) -> impl Iterator<Item = Title> {
    code.outline().parts.iter().filter(|part| part.kind == Kind::Rest).flat_map(tests_of).flatten()
}

fn skips(statement: &Statement) -> bool {
    ["skip", "skipif", "xfail"].iter().any(|mark| statement.mentions(mark))
}

fn title_of(statement: &Statement, callees: &[&str]) -> Option<String> {
    let mut tokens = statement.tokens();
    let is_such_a_call = callees.contains(&tokens.next()?) && tokens.next() == Some("\"");
    is_such_a_call.then(|| tokens.map_while(|token| token.strip_prefix('\u{1}')).collect())
}

fn title_of_group(statement: &Statement) -> Option<String> {
    title_of(statement, &["describe", "suite"])
}

/// For each statement, its title if it starts a test.
fn tests_of(part: &Part) -> Vec<Option<Title>> {
    let title = |(statement, holder): (&Statement, Option<usize>)| {
        let group = holder.and_then(|holder| title_of_group(&part.statements[holder]));
        Some((group, title_of(statement, &["it", "test"])?))
    };
    part.statements.iter().zip(holders(&part.statements)).map(title).collect()
}

/// Removes the tests with a known title, and the groups that have no others.
fn known_tests(sheet: &Sheet<'_>, part: usize, known: &FxHashSet<Title>) -> Vec<Splice> {
    let (statements, tests) = (&sheet.outline.parts[part].statements, tests_of(&sheet.outline.parts[part]));
    let (mut splices, mut at) = (Vec::new(), 0);
    while at < statements.len() {
        if tests[at].is_none() && title_of_group(&statements[at]).is_none() {
            at += 1;
            continue;
        }
        let end = at + statements[at].block_length(&statements[at + 1..]) + 1;
        let mut inside = tests[at..end].iter().flatten().peekable();
        let is_known = inside.peek().is_some() && inside.all(|title| known.contains(title));
        let first_row = sheet.row(part, at).filter(|_| is_known);
        let last_row = (at..end).rev().find_map(|inner| sheet.row(part, inner));
        match first_row.zip(last_row) {
            Some((first, last)) => {
                splices.push((first.start..last.end, String::new()));
                at = end;
            }
            None => at += 1,
        }
    }
    splices
}

/// Leaves only the new names in a statement such as `const { add, negate } = require("./calc")`.
fn known_names(answer: &Code, part: &Part, defined: &FxHashSet<&str>) -> Option<Splice> {
    let (first, bytes) = (part.statements.first()?, bytes_of(part));
    if first.tokens().nth(1) != Some("{") || !first.mentions("require") {
        return None;
    }
    let text = &answer.content()[bytes.clone()];
    let (open, close) = (text.find('{')? + 1, text.find('}')?);
    let is_new = |item: &&str| !item.is_empty() && !defined.contains(item.rsplit([':', ' ']).next().unwrap_or(item));
    let new: Vec<&str> = text[open..close].split(',').map(str::trim).filter(is_new).collect();
    Some(match new[..] {
        [] => (bytes, String::new()),
        _ => (bytes.start + open..bytes.start + close, format!(" {} ", new.join(", "))),
    })
}

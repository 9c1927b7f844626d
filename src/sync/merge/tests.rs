//! Properties of the merge, over generated programs, hand edits and mistakes of a model.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Merged, Wishes, merge};
use crate::judge::Ask;
use crate::ledger::Fate;
use crate::source::{Change, Code};
use crate::sync::code::as_edits;

const FUNCTIONS: [&str; 4] = ["weigh", "pack", "ship", "bill"];
const STATEMENTS: usize = 4;

/// A call with a string, alone or in a branch.
#[derive(Debug, Clone, PartialEq)]
struct Statement {
    callee: String,
    text: String,
    is_in_a_branch: bool,
}

/// Each function's name and body.
type Program = Vec<(&'static str, Vec<Statement>)>;

#[derive(Debug, Clone, Copy)]
struct Style {
    is_python: bool,
    quote: char,
    indent: usize,
    has_comments: bool,
    wraps: bool,
}

#[derive(Debug, Clone, Copy)]
enum Edit {
    Insert,
    Alter,
    Remove,
}

#[derive(Debug, Clone, Copy)]
enum Mistake {
    RemovesFunction(usize),
    RewritesFunction(usize),
    AddsStatement(usize, usize),
    ReversesOrder,
}

#[derive(Debug, Clone)]
struct Case {
    /// Each with its function and its statement, and whether the model forgets it.
    edits: Vec<(Edit, usize, usize, bool)>,
    mistakes: Vec<Mistake>,
    /// Where the requested call goes.
    feature: (usize, usize),
    is_python: bool,
}

fn call(callee: impl Into<String>, text: impl Into<String>, is_in_a_branch: bool) -> Statement {
    Statement { callee: callee.into(), text: text.into(), is_in_a_branch }
}

fn print(program: &Program, style: Style) -> Code {
    let (indent, quote) = (" ".repeat(style.indent), style.quote);
    let gap = if style.wraps { format!("\n{indent}{indent}{indent}") } else { String::new() };
    let mut text = String::new();
    for (name, body) in program {
        text += &if style.is_python { format!("def {name}(x):\n") } else { format!("export function {name}(x) {{\n") };
        for Statement { callee, text: argument, is_in_a_branch } in body {
            let call = format!("{callee}({gap}x, {quote}{argument}{quote})");
            if style.has_comments {
                text += &format!("{indent}{} About {callee}.\n", if style.is_python { "#" } else { "//" });
            }
            text += &match (is_in_a_branch, style.is_python) {
                (false, _) => format!("{indent}{call}\n"),
                (true, true) => format!("{indent}if x.{callee}_due:\n{indent}{indent}{call}\n"),
                (true, false) => format!("{indent}if (x.{callee}_due) {{\n{indent}{indent}{call}\n{indent}}}\n"),
            };
        }
        text += &format!("{indent}return x\n{}\n", if style.is_python { "" } else { "}\n" });
    }
    Code::of(text, if style.is_python { "py" } else { "ts" })
}

impl Case {
    /// The generated program with those hand edits that `is_made` allows.
    fn program(&self, is_made: impl Fn(bool) -> bool) -> Program {
        let mut program = Program::new();
        for (function, name) in FUNCTIONS.into_iter().enumerate() {
            let mut body = Vec::new();
            for at in 0..STATEMENTS {
                let original = call(format!("{name}{at}"), format!("old {name}{at}"), at == 2);
                let edit = self.edits.iter().find(|edit| (edit.1, edit.2) == (function, at));
                match edit.filter(|edit| is_made(edit.3)).map(|edit| edit.0) {
                    Some(Edit::Insert) => {
                        body.extend([call(format!("guard{function}{at}"), "mine", at == 1), original])
                    }
                    Some(Edit::Alter) => body.push(Statement { text: format!("mended{function}{at}"), ..original }),
                    Some(Edit::Remove) => {}
                    None => body.push(original),
                }
            }
            program.push((name, body));
        }
        program
    }

    fn answer(&self) -> Program {
        let mut program = self.program(|is_forgotten| !is_forgotten);
        let insert = |body: &mut Vec<Statement>, at: usize, statement| body.insert(at.min(body.len()), statement);
        for (number, mistake) in self.mistakes.iter().enumerate() {
            match *mistake {
                Mistake::RewritesFunction(function) => program[function].1 = vec![call("shortcut", "anew", false)],
                Mistake::AddsStatement(function, at) => {
                    insert(&mut program[function].1, at, call(format!("extra{number}"), "unasked", false));
                }
                Mistake::RemovesFunction(_) | Mistake::ReversesOrder => {}
            }
        }
        insert(&mut program[self.feature.0].1, self.feature.1, call("notify_customer", "sent", false));
        for mistake in &self.mistakes {
            match *mistake {
                Mistake::RemovesFunction(at) if at != self.feature.0 => {
                    program.retain(|(name, _)| *name != FUNCTIONS[at])
                }
                Mistake::ReversesOrder => program.reverse(),
                _ => {}
            }
        }
        program
    }

    fn merge(&self, users: Style, models: Style) -> Merged {
        let [users, models] = [users, models].map(|style| Style { is_python: self.is_python, ..style });
        let user = print(&self.program(|_| true), users);
        let edits = as_edits(&print(&self.program(|_| false), users), &user, Fate::Open);
        let asks = Ask::between("", &format!("{}(x) calls notify_customer.\n", FUNCTIONS[self.feature.0]));
        let asks: Vec<&Ask> = asks.iter().collect();
        let wishes = Wishes {
            asks: &asks,
            prompt: "",
            edits: &edits,
            is_open_ended: false,
            other_prompts: &[],
            code_before: &|_| None,
        };
        merge(&user, &print(&self.answer(), models), wishes)
    }
}

fn styles() -> impl Strategy<Value = Style> {
    let choices = (prop::sample::select(&['"', '\''][..]), 2..=4usize, any::<bool>(), any::<bool>());
    choices.prop_map(|(quote, indent, has_comments, wraps)| Style {
        is_python: true,
        quote,
        indent,
        has_comments,
        wraps,
    })
}

fn cases() -> impl Strategy<Value = Case> {
    let (function, statement) = (0..FUNCTIONS.len(), 0..STATEMENTS);
    let edit = prop::sample::select(&[Edit::Insert, Edit::Alter, Edit::Remove][..]);
    let edits = prop::collection::vec((edit, function.clone(), statement.clone(), any::<bool>()), 0..5);
    let mistake = prop_oneof![
        function.clone().prop_map(Mistake::RemovesFunction),
        function.clone().prop_map(Mistake::RewritesFunction),
        (function.clone(), statement.clone()).prop_map(|(function, at)| Mistake::AddsStatement(function, at)),
        Just(Mistake::ReversesOrder),
    ];
    (edits, prop::collection::vec(mistake, 0..3), (function, statement), any::<bool>())
        .prop_map(|(edits, mistakes, feature, is_python)| Case { edits, mistakes, feature, is_python })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn nothing_vanishes(case in cases(), users in styles(), models in styles()) {
        let merged = case.merge(users, models);
        let rewrites_the_feature = |mistake: &Mistake| matches!(mistake, Mistake::RewritesFunction(at) if *at == case.feature.0);
        if !merged.problems.is_empty() {
            let is_edited = case.edits.iter().any(|edit| edit.1 == case.feature.0);
            prop_assert!(is_edited && case.mistakes.iter().any(rewrites_the_feature), "{:?}\n{}", merged.problems, merged.code.content());
            return Ok(());
        }
        let result = merged.code.content();
        prop_assert!(result.contains("notify_customer("), "{result}");
        for ((name, before), (_, after)) in case.program(|_| false).iter().zip(case.program(|_| true)) {
            prop_assert!(result.contains(&format!(" {name}(x)")), "{name} is gone:\n{result}");
            for written in after.iter().filter(|statement| !before.contains(statement)) {
                let has_it = result.contains(&format!("{}(", written.callee)) && result.contains(&written.text);
                prop_assert!(has_it, "{written:?} is gone:\n{result}");
            }
            for removed in before.iter().filter(|statement| !after.contains(statement)) {
                prop_assert!(!result.contains(&removed.text), "{removed:?} is back:\n{result}");
            }
        }
    }

    #[test]
    fn style_is_invisible(case in cases(), styles in [styles(), styles(), styles(), styles()]) {
        let (one, other) = (case.merge(styles[0], styles[1]), case.merge(styles[2], styles[3]));
        prop_assert_eq!(&one.problems, &other.problems);
        if one.problems.is_empty() {
            prop_assert_eq!(&one.outcomes, &other.outcomes);
            let differences = Change::all(one.code.outline(), other.code.outline());
            prop_assert!(differences.is_empty(), "{}\n{}", one.code.content(), other.code.content());
        }
    }
}

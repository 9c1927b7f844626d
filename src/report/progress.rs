//! The words for what a sync does.

use super::reasons::{self, accept_command};
use crate::error::Error;
use crate::project::Unit;
use crate::source::interface::Gap;
use crate::source::{MODULE, WHOLE_FILE};
use crate::sync::merge::{Outcome, Problem};
use crate::sync::{Ending, Progress};
use crate::text::{count, shell_path, some_of};

/// The most symbols that one line of the summary names.
const SYMBOLS_NAMED: usize = 12;

fn problem(problem: &Problem) -> String {
    match problem {
        Problem::DoesNotParse { line } => format!("it does not parse at line {line}, or is cut off"),
        Problem::Lacks(Gap { symbol, parameter: None, .. }) => format!("it lacks {symbol}"),
        Problem::Lacks(Gap { symbol, parameter: Some(name), .. }) => {
            format!("it lacks the parameter {name} of {symbol}")
        }
        Problem::BreaksSignature(symbol) => format!("it changes the parameters of {symbol} unasked"),
        Problem::Elides(symbol) => format!("it has a placeholder for code of {symbol}"),
        Problem::OnlyUndoes(symbol) => {
            format!("it only undoes or removes code in {}, which no sentence plainly asks for", name(symbol))
        }
        Problem::Misfit(name) => format!("it changes, hides or bypasses {name}, which your code relies on"),
        Problem::Refused => "pdd turned it down".to_owned(),
        Problem::Clash(symbol) => format!("it rewrites a hand edit to {}", name(symbol)),
    }
}

fn problems(found: &[Problem]) -> String {
    some_of(&found.iter().map(problem).collect::<Vec<_>>())
}

fn name(symbol: &str) -> &str {
    match symbol {
        MODULE => "the top level",
        WHOLE_FILE => "the file",
        _ => symbol,
    }
}

fn summary(outcomes: &[(String, Outcome)]) -> Vec<String> {
    let mut lines = Vec::new();
    for same in outcomes.chunk_by(|left, right| left.1 == right.1) {
        let mut symbols: Vec<String> =
            same.iter().take(SYMBOLS_NAMED).map(|(symbol, _)| name(symbol).to_owned()).collect();
        symbols.extend((same.len() > SYMBOLS_NAMED).then(|| format!("and {} more", same.len() - SYMBOLS_NAMED)));
        let (symbols, edits) = (symbols.join(", "), count(same.len(), "hand edit"));
        lines.push(match same[0].1 {
            Outcome::Taken => format!("taken from the model: {symbols}"),
            Outcome::Removed => format!("removed: {symbols}"),
            Outcome::Kept => format!("kept as you had it: {symbols}"),
            Outcome::PutBack => format!("put back {edits} that the model dropped: {symbols}"),
            Outcome::Retired => format!("retired {edits}, as asked: {symbols}"),
            Outcome::Reworked => format!("took changes to a lesser part of {edits}: {symbols}"),
        });
    }
    lines
}

/// Lines for standard error, without the unit's name.
pub fn lines(progress: &Progress<'_>) -> Vec<String> {
    vec![match progress {
        Progress::Judged(_) => return Vec::new(),
        Progress::Symbols(outcomes) => return summary(outcomes),
        Progress::Output { program, lines } => return lines.iter().map(|line| format!("{program}: {line}")).collect(),
        Progress::Started(operation) => format!("{operation} ..."),
        Progress::Done { operation, cost, seconds } => format!("{operation} done (${cost:.2}, {seconds:.1} s)"),
        Progress::AskingAgain(found) => {
            format!("the answer cannot be used, so the model is asked again: {}", problems(found))
        }
        Progress::KeptSave { file } => format!("kept what you saved to {file} meanwhile"),
        Progress::SetAside { file, place } => {
            format!("kept your {file}; what pdd proposes instead is in {}", place.display())
        }
        Progress::TestsAdded { file, tests } => {
            format!("added to {file}: {}", some_of(&tests.iter().map(|test| name(test)).collect::<Vec<_>>()))
        }
        Progress::NoTestsAdded => "the model had no test to add".to_owned(),
        Progress::StayProtected(symbols) => {
            format!(
                "the new prompt may not describe the hand edits to {}, so they stay protected",
                some_of(&symbols.iter().map(|symbol| name(symbol)).collect::<Vec<_>>())
            )
        }
        Progress::Ran { step, failure: None } => format!("{} passed", step.subject()),
        Progress::Ran { step, failure: Some(ending) } => format!("{} failed: the run {ending}", step.subject()),
        Progress::NotRun { step, why } => format!("{}: not run, so nothing is known to pass: {why}", step.subject()),
    }]
}

/// The last line of a unit's sync, or the error for one that is left to the user.
pub fn ending(unit: &Unit, ending: &Ending) -> Result<String, Error> {
    let prompt = shell_path(&unit.prompt);
    match ending {
        Ending::InSync if unit.strict => {
            Ok(format!("in sync; in pdd's strict mode only a trailer records it: PDD-Sync: {}", unit.name()))
        }
        Ending::InSync => Ok("in sync".to_owned()),
        Ending::AlreadyInSync => Ok("in sync already".to_owned()),
        Ending::NeedsPerson(assessment) => {
            let (command, advice) = reasons::remedy(assessment);
            let error = Error::new(format!("it is {}: {}", assessment.verdict.status, reasons::reason(assessment)));
            Err(error.help([Vec::from_iter(command), advice].concat().join("; ")))
        }
        Ending::Unmerged { operation, file, problems: found, generated, conflict_file } => {
            let why = match (conflict_file, &found[..]) {
                (Some(_), []) => "will not merge with your hand edits".to_owned(),
                (Some(_), _) => format!("will not merge: {}", problems(found)),
                (None, []) => "drops too much of what the prompt says".to_owned(),
                (None, _) => format!("cannot be used: {}", problems(found)),
            };
            let lacks_a_parameter =
                found.iter().any(|problem| matches!(problem, Problem::Lacks(gap) if gap.parameter.is_some()));
            let take = match lacks_a_parameter {
                true => format!(
                    "to merge it by hand: edit {}, then run: pdd-hook sync --continue {prompt}",
                    shell_path(file)
                ),
                false => format!("to take the generated version as it is: pdd-hook sync --take-generated {prompt}"),
            };
            let help = match conflict_file {
                Some(marked) => format!(
                    "resolve the markers in {}, then run: pdd-hook sync --continue {prompt}; {take}; to have the model try again, first run `pdd-hook restore`",
                    shell_path(marked)
                ),
                None => format!(
                    "compare: git diff --no-index {} {}; to have the model try again, run sync again; {take}; if nothing need change: {}",
                    shell_path(file),
                    shell_path(&generated.to_string_lossy()),
                    accept_command(&unit.prompt)
                ),
            };
            Err(Error::new(format!("what `{operation}` wrote {why}; {file} is as you left it")).help(help))
        }
    }
}

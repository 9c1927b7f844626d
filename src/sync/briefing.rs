//! What the model is told beyond the prompt: the hand edits to keep, what changed in the includes, what was wrong.

use std::fmt::Write;
use std::sync::Arc;

use super::merge::Problem;
use crate::engine::Versions;
use crate::error::Result;
use crate::ledger::HandEdit;
use crate::source::interface::Gap;

/// The newest edits are quoted up to about this length. The merge keeps all of them in any case.
const QUOTED_BYTES: usize = 12_000;
const LINES_OF_AN_EDIT: usize = 40;

/// Text in which pdd finds no tag to expand or run.
pub fn inert(text: &str) -> String {
    let mut inert = text.replace("```", "'''");
    for tag in ["include", "shell", "web", "pdd", "/"] {
        inert = inert.replace(&format!("<{tag}"), &format!("‹{tag}"));
    }
    inert
}

/// Empty if there is nothing to tell.
pub fn notes(edits: &[Arc<HandEdit>], versions: &Versions<'_>, problems: &[Problem], attempt: usize) -> Result<String> {
    let mut notes = String::new();
    for edit in edits.iter().rev().filter(|edit| edit.fate.is_listed()) {
        if notes.is_empty() {
            notes.push_str("\n\n% The existing code has these edits by hand. Keep each, unless the text above asks to change it.\n");
        } else if notes.len() > QUOTED_BYTES {
            break;
        }
        let _ =
            writeln!(notes, "In {}, {}:", edit.symbol, if edit.is_removal() { "do not bring back" } else { "keep" });
        for line in versions.lines_of(edit)?.iter().take(LINES_OF_AN_EDIT) {
            let _ = writeln!(notes, "    {line}");
        }
    }
    if !problems.is_empty() {
        // The number also keeps any cache from answering a repeated question with the same reply.
        let _ = writeln!(
            notes,
            "\n% Answer number {attempt} could not be used. Write the whole file again, and avoid this:"
        );
    }
    for problem in problems {
        let _ = match problem {
            Problem::DoesNotParse { line } => writeln!(notes, "- It did not parse at line {line}, or was cut off."),
            Problem::Lacks(Gap { symbol, parameter: None, .. }) => writeln!(notes, "- It did not define {symbol}."),
            Problem::Lacks(Gap { symbol, parameter: Some(name), .. }) => {
                writeln!(notes, "- {symbol} lacked the parameter {name}.")
            }
            Problem::BreaksSignature(symbol) => {
                writeln!(notes, "- It changed the parameters of {symbol}, which nothing asks for.")
            }
            Problem::Elides(symbol) => {
                writeln!(notes, "- It has a placeholder in {symbol}. Write all of its code out.")
            }
            Problem::OnlyUndoes(_) => Ok(()),
            Problem::Misfit(name) => {
                writeln!(
                    notes,
                    "- It changed the name, visibility, parameters or uses of {name}, on which other code relies."
                )
            }
            Problem::Refused => {
                writeln!(notes, "- It was cut off, did not parse, or lacked something that is declared.")
            }
            Problem::Clash(symbol) => {
                writeln!(notes, "- It rewrote the statements of {symbol} that were edited by hand.")
            }
        };
    }
    Ok(inert(&notes))
}

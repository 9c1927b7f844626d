//! SARIF 2.1.0, for code scanning.

use std::cmp::Reverse;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::findings::{Audience, concerns};
use crate::error::Result;
use crate::text::printable;
use crate::verdict::plan::{Level, Plan, Status, UnitPlan};

/// GitHub keeps no more.
const RESULTS: usize = 5000;
const IN_A_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');

fn level(status: Status) -> &'static str {
    ["none", "note", "warning", "error"][status.level() as usize]
}

pub(super) fn meaning(status: Status) -> &'static str {
    match status {
        Status::InSync => "Prompt and code agree",
        Status::CoEdited => "Prompt and code both changed, and agree",
        Status::ContextChanged => "A file that the prompt includes changed",
        Status::Unfinished => "A sync stopped part-way, or its last test run failed",
        Status::New => "The prompt has no code yet",
        Status::Orphaned => "The prompt was removed and its code kept",
        Status::PromptAhead => "The prompt changed and the code did not",
        Status::CodeAhead => "The code changed and the prompt did not",
        Status::Broken => "An include or a mapping cannot be used",
        Status::Diverged => "Prompt and code changed in different ways",
        Status::Overwritten => "A hand edit was wiped out",
    }
}

/// Why a finding matters.
fn consequence(status: Status) -> &'static str {
    match status {
        Status::InSync | Status::CoEdited => "Nothing is at risk",
        Status::ContextChanged => "The code was generated from an older version of that file",
        Status::Unfinished => "The unit's example or tests may not fit its code",
        Status::New | Status::PromptAhead => "What the prompt asks for is not implemented",
        Status::Orphaned => "The code can no longer be regenerated",
        Status::CodeAhead => "The next regeneration would wipe the edit out",
        Status::Broken => "The unit cannot be checked or regenerated",
        Status::Diverged => "The code lacks what the prompt asks for, and regenerating it would wipe its own edit out",
        Status::Overwritten => "Whatever that edit fixed may be broken again",
    }
}

fn remedy(status: Status) -> &'static str {
    match status {
        Status::InSync | Status::CoEdited => "Nothing needs to be done.",
        Status::Unfinished => "Run `pdd-hook sync PROMPT` to finish.",
        Status::New => "Run `pdd-hook sync PROMPT`. If the code exists, add a mapping for it to `.pdd-hook.yaml`.",
        Status::Orphaned => "Remove the code too, or keep it with `pdd-hook accept`.",
        Status::ContextChanged | Status::PromptAhead | Status::CodeAhead | Status::Diverged => {
            "Run `pdd-hook sync PROMPT`. If prompt and code do agree, run `pdd-hook accept PROMPT --reason TEXT`."
        }
        Status::Broken => "Mend the file or the mapping that the message names.",
        Status::Overwritten => "Put the edit back. If it was meant to go, run `pdd-hook accept PROMPT --reason TEXT`.",
    }
}

/// GitHub requires both descriptions and the help.
fn rule(status: Status) -> Value {
    json!({
        "id": status,
        "shortDescription": {"text": meaning(status)},
        "fullDescription": {"text": format!("{}. {}.", meaning(status), consequence(status))},
        "help": {"text": remedy(status), "markdown": remedy(status)},
        "defaultConfiguration": {"level": level(status)},
    })
}

/// In a message, square brackets would make a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({"text": printable(text).replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}")})
}

/// It has no fingerprint. GitHub reads only its own hash of the source line, which `upload-sarif` adds.
fn result(unit: &UnitPlan) -> Value {
    let run = unit.command.as_ref().map_or_else(String::new, |command| format!(". Run: {command}"));
    json!({
        "ruleId": unit.status,
        "level": level(unit.status),
        "message": message(&format!("{}: {}{run}", unit.basename, unit.reason)),
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": utf8_percent_encode(&unit.location.path, IN_A_URI).to_string(), "uriBaseId": "%SRCROOT%"},
            "region": {"startLine": unit.location.start_line, "endLine": unit.location.end_line},
        }}],
    })
}

pub fn render(plan: &Plan, audience: Audience) -> Result<String> {
    let is_finding = |status: Status| status.level() > Level::Fine && status != Status::CoEdited;
    let mut units: Vec<_> =
        plan.units.iter().filter(|unit| is_finding(unit.status) && concerns(unit, audience)).collect();
    units.sort_by_key(|unit| Reverse(unit.status));
    let left_out =
        (units.len() > RESULTS).then(|| format!("only the worst {RESULTS} of {} findings are listed", units.len()));
    let notification = |warning: &String| json!({"level": "warning", "message": message(warning)});
    super::json(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "pdd-hook",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Status::ALL.iter().copied().filter(|status| is_finding(*status)).map(rule).collect::<Vec<_>>(),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": plan.warnings.iter().chain(&left_out).map(notification).collect::<Vec<_>>(),
            }],
            "results": units.into_iter().take(RESULTS).map(result).collect::<Vec<_>>(),
        }],
    }))
}

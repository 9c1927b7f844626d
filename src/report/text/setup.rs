//! The words for installing, uninstalling and adopting.

use super::debt::by_status;
use crate::engine::baseline;
use crate::error::Error;
use crate::install::Agent;
use crate::text::count;
use crate::verdict::plan::{Level, Plan, Status};

pub const NOT_ON_PATH: &str = "pdd-hook is not on PATH, so the hooks of coding agents do nothing on this machine";
pub const CHECKING: &str = "checking the project; the first time, that reads its history";
pub const DRIVER_REMOVED: &str = "merge driver for fingerprints: removed";
pub const NOTHING_TO_ADOPT: &str = "nothing to adopt: the last commit has no finding that is not set aside already";

/// The statuses of the units that are not adopted.
fn current(plan: &Plan) -> Vec<Status> {
    plan.units.iter().filter(|unit| unit.adopted.is_none()).map(|unit| unit.status).collect()
}

/// Where the project stands after `install`, and what to do next.
pub fn standing(plan: &Plan, has_agent: bool) -> Vec<String> {
    if plan.units.is_empty() {
        return vec![
            "this project has no units yet; a unit is a file such as prompts/name_python.prompt".to_owned(),
            "next: if your prompts are elsewhere, set prompts_dir in .pddrc and run `pdd-hook doctor`".to_owned(),
        ];
    }
    let statuses = current(plan);
    let adopted = plan.units.len() - statuses.len();
    let parts = [by_status(&statuses), if adopted > 0 { format!("{adopted} adopted") } else { String::new() }];
    let parts: Vec<String> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    let mut lines = vec![format!("this project has {}: {}", count(plan.units.len(), "unit"), parts.join(", "))];
    if statuses.iter().any(|status| status.level() >= Level::Drift) {
        lines.push("next: `pdd-hook check --all` shows the findings, and how to clear each".to_owned());
        lines.push("  or: `pdd-hook adopt` sets them all aside, so that only new drift is reported".to_owned());
    } else {
        lines.push("next: commit as usual; the hooks speak up when a prompt and its code drift apart".to_owned());
    }
    if !has_agent {
        let names = Agent::ALL.map(Agent::name).join("|");
        lines.push(format!("if a coding agent works here: pdd-hook install --agent {names}"));
    }
    lines
}

pub fn standing_unknown(error: &Error) -> Vec<String> {
    vec![
        format!("the project could not be checked: {error}"),
        "next: `pdd-hook doctor` says how to mend that".to_owned(),
    ]
}

/// `plan` is from before the baseline was written.
pub fn adopted(plan: &Plan, is_ignored: bool) -> Vec<String> {
    let statuses: Vec<Status> = current(plan).into_iter().filter(|status| *status != Status::InSync).collect();
    let force = if is_ignored { "--force " } else { "" };
    vec![
        match statuses.len() {
            0 => "adopted the units that are in sync only by fingerprints that git ignores".to_owned(),
            units => format!("adopted {}: {}", count(units, "unit"), by_status(&statuses)),
        },
        "their findings no longer fail a check, their hand edits stay protected, and new drift is reported".to_owned(),
        format!("next: in the repository's root, git add {force}{} && git commit", baseline::FILE),
    ]
}

pub fn driver_installed(is_new: bool) -> String {
    format!("merge driver for fingerprints: {}", if is_new { "installed" } else { "already installed" })
}

pub fn agent_installed(agent: Agent, is_new: bool) -> Vec<String> {
    let (name, file) = (agent.name(), agent.file());
    if !is_new {
        return vec![format!("{name}: already installed in {file}")];
    }
    let caveat = match agent {
        Agent::Claude | Agent::Gemini => "start it in the repository's root, or it does not read that file",
        Agent::Codex => "it skips the hooks until each user trusts the project and approves them in /hooks",
        Agent::Copilot | Agent::Cursor => "it runs the hooks only in a folder that its user trusts",
    };
    vec![format!("{name}: installed in {file}; commit that file to share it"), format!("{name}: {caveat}")]
}

pub fn agent_uninstalled(agent: Agent, was_there: bool) -> String {
    let (name, file) = (agent.name(), agent.file());
    if was_there { format!("{name}: removed from {file}") } else { format!("{name}: no hook of pdd-hook is in {file}") }
}

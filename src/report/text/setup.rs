//! The words for installing and uninstalling.

use crate::install::Agent;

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

pub const NOT_ON_PATH: &str = "pdd-hook is not on PATH, so the hooks of coding agents do nothing on this machine";

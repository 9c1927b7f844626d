//! The real agents, offline, against a loopback model. `.ci/agents NAME` installs one and runs its tests.

use serde_json::{Value, json};

use super::{model, with_binary_on_path};
use crate::support::calc::*;
use crate::support::server::Server;
use crate::support::{Project, Run, tool};

const AFTER_TOOL: &str = "src/calc.py is generated from prompts/calc_python.prompt";
const AT_STOP: &str = "before you stop";
const SHELL_EDIT: &str = "sed -i 's|a / b|a // b|' src/calc.py";

fn offline(agent: &str, project: &Project, url: &str) -> (Project, &'static str) {
    let with = |variables: &[(&str, &str)]| {
        variables.iter().fold(project.clone(), |project, (name, value)| project.with(name, value))
    };
    match agent {
        "claude" => (
            with(&[
                ("ANTHROPIC_BASE_URL", url),
                ("ANTHROPIC_API_KEY", "dummy"),
                ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ]),
            "-p go --permission-mode acceptEdits --allowedTools Edit,Write,Bash",
        ),
        "codex" => {
            let root = project.root.display();
            let config = format!(
                "model=\"gpt-5.5\"\nmodel_provider=\"mock\"\ncheck_for_update_on_startup=false\n\
                 analytics.enabled=false\nfeatures.plugins=false\n\
                 model_providers.mock={{name=\"mock\",base_url=\"{url}/v1\",env_key=\"MOCK_KEY\"}}\n\
                 projects.\"{root}\".trust_level=\"trusted\"\n"
            );
            project.write("../.codex/config.toml", config);
            (with(&[("MOCK_KEY", "dummy")]), "exec -s danger-full-access --dangerously-bypass-hook-trust go")
        }
        "gemini" => {
            let settings = json!({
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "privacy": {"usageStatisticsEnabled": false},
                "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
            });
            project.write("../.gemini/settings.json", settings.to_string());
            (
                with(&[
                    ("GOOGLE_GEMINI_BASE_URL", url),
                    ("GEMINI_API_KEY", "dummy"),
                    ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
                ]),
                "-m gemini-2.5-flash --yolo -p go",
            )
        }
        _ => (
            with(&[
                ("COPILOT_OFFLINE", "true"),
                ("COPILOT_PROVIDER_BASE_URL", &format!("{url}/v1")),
                ("COPILOT_PROVIDER_API_KEY", "dummy"),
                ("COPILOT_MODEL", "mock"),
                ("COPILOT_ALLOW_ALL", "true"),
            ]),
            "-p go --allow-all-tools",
        ),
    }
}

/// Runs one turn of the agent. Returns each request of it that the model got.
fn turn(agent: &str, project: &Project, server: &Server) -> Vec<String> {
    let (project, arguments) = offline(agent, project, &server.url);
    Run::of(project.command("timeout", &format!("60 '{}' {arguments}", tool(agent).display()))).exits(0);
    server.requests().iter().filter(|request| model::is_step(request)).map(|request| request.body.to_string()).collect()
}

/// A project in which the user has left an edit to `add` uncommitted.
fn project_with_hooks(agents: &str) -> Project {
    let project = Project::calc();
    project.run(&format!("install --agent {agents}")).exits(0);
    project.commit("Install");
    project.implement_validation();
    project
}

/// The model edits `divide` with this tool, hears of it in the next request, and is sent back exactly once.
fn is_told(agent: &str, hooks: &str, name: &'static str, input: impl Fn(&Project) -> Value) {
    let project = with_binary_on_path(&project_with_hooks(hooks));
    let steps = turn(agent, &project, &model::calling(name, input(&project)));
    assert!(project.read(CODE).contains("a // b"));
    let heard: Vec<_> = steps.iter().map(|step| [AFTER_TOOL, AT_STOP].map(|text| step.contains(text))).collect();
    assert_eq!(heard, [[false, false], [true, false], [true, true]]);
    assert_eq!(steps[1].matches(AFTER_TOOL).count(), 1);
    assert!(steps[1].contains("does not record your edit to divide."), "it was blamed for the user's edit");
}

fn carries_on_without_the_binary(agent: &str, name: &'static str, input: Value) {
    let project = project_with_hooks(agent);
    let usual = std::env::var_os("PATH").unwrap();
    let folders = std::env::split_paths(&usual).filter(|folder| !folder.join("pdd-hook").exists());
    let project = project.with("PATH", std::env::join_paths(folders).unwrap());
    assert_eq!(turn(agent, &project, &model::calling(name, input)).len(), 2);
    assert!(project.read(CODE).contains("a // b"));
}

#[test]
#[ignore = "needs Claude Code"]
fn real_agent_claude() {
    let edit = |project: &Project| json!({"file_path": project.root.join(CODE), "old_string": "a / b", "new_string": "a // b"});
    is_told("claude", "claude", "Edit", edit);
    is_told("claude", "claude", "Bash", |_| json!({"command": format!("{SHELL_EDIT}; exit 1")}));
    carries_on_without_the_binary("claude", "Bash", json!({"command": SHELL_EDIT}));
}

#[test]
#[ignore = "needs Codex"]
fn real_agent_codex() {
    let patch =
        format!("*** Begin Patch\n*** Update File: {CODE}\n@@\n-    return a / b\n+    return a // b\n*** End Patch\n");
    is_told("codex", "codex", "apply_patch", |_| json!(patch));
    is_told("codex", "codex", "exec_command", |_| json!({"cmd": SHELL_EDIT, "login": false}));
    carries_on_without_the_binary("codex", "apply_patch", json!(patch));
}

#[test]
#[ignore = "needs Gemini CLI"]
fn real_agent_gemini() {
    let write =
        |project: &Project| json!({"file_path": CODE, "content": project.read(CODE).replace("a / b", "a // b")});
    is_told("gemini", "gemini", "write_file", write);
    is_told("gemini", "gemini", "run_shell_command", |_| json!({"command": SHELL_EDIT}));
    carries_on_without_the_binary("gemini", "run_shell_command", json!({"command": SHELL_EDIT}));
}

#[test]
#[ignore = "needs Copilot CLI"]
fn real_agent_copilot() {
    let edit = |project: &Project| json!({"path": project.root.join(CODE), "old_str": "a / b", "new_str": "a // b"});
    let shell = json!({"command": SHELL_EDIT, "description": "Edit"});
    is_told("copilot", "copilot", "edit", edit);
    // It runs Claude's hooks too.
    is_told("copilot", "claude", "edit", edit);
    is_told("copilot", "copilot,claude", "bash", |_| shell.clone());
    carries_on_without_the_binary("copilot", "bash", shell);
}

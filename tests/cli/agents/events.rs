//! The hook, given events in the shapes that the agents send.

use serde_json::{Value, json};

use crate::support::calc::*;
use crate::support::{BINARY, Project, Run};

fn send(project: &Project, arguments: &str, event: impl ToString) -> Run {
    project.write("../event", event.to_string());
    let mut command = project.command(BINARY, &format!("agent {arguments}"));
    command.stdin(std::fs::File::open(project.root.join("../event")).unwrap());
    Run::of(command).exits(0)
}

/// A session of Claude Code. Each method gives what the model is told.
struct Session<'a>(&'a Project);

impl<'a> Session<'a> {
    fn start(project: &'a Project) -> Self {
        let event = json!({"session_id": "s", "cwd": project.root, "hook_event_name": "UserPromptSubmit"});
        send(project, "claude start", event).says_nothing();
        Self(project)
    }

    fn tell(&self, moment: &str, mut event: Value, pointer: &str) -> String {
        (event["session_id"], event["cwd"]) = ("s".into(), json!(self.0.root));
        let run = send(self.0, &format!("claude {moment}"), event);
        assert_eq!(run.stderr, "");
        if run.stdout.is_empty() {
            String::new()
        } else {
            run.json().pointer(pointer).unwrap().as_str().unwrap().into()
        }
    }

    fn ran(&self, command: &str) -> String {
        let event = json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": command}});
        self.tell("edit", event, "/hookSpecificOutput/additionalContext")
    }

    fn edited(&self) -> String {
        self.ran("make")
    }

    fn stops(&self) -> String {
        self.tell("stop", json!({"hook_event_name": "Stop", "stop_hook_active": false}), "/reason")
    }
}

#[test]
fn an_edit_is_mentioned_once_and_the_stop_is_refused_once() {
    let project = Project::calc();
    let session = Session::start(&project);
    assert_eq!(session.edited(), "");
    project.hotfix();
    let told = session.edited();
    project.implement_validation();
    assert_eq!(session.edited(), "");
    insta::assert_snapshot!(format!("{told}\n\n{}", session.stops()));
    assert_eq!([session.stops(), session.stops()], ["", ""]);
    // Gemini starts a turn when it is sent back.
    Session::start(&project);
    project.replace(CODE, "\"inf\"", "\"nan\"");
    assert_eq!([session.edited(), session.stops()], ["", ""]);
}

#[test]
fn each_agent_gets_the_reply_that_it_reads() {
    let patch = format!("*** Begin Patch\n*** Update File: {CODE}\n*** End Patch\n");
    let context = "/hookSpecificOutput/additionalContext";
    let cases = [
        ("claude", json!({"session_id": "s", "tool_input": {"file_path": CODE}}), context, "/reason"),
        ("codex", json!({"session_id": "s", "tool_input": {"command": patch}}), context, "/reason"),
        ("gemini", json!({"session_id": "s", "tool_input": {"file_path": CODE}}), context, "/reason"),
        ("copilot", json!({"sessionId": "s", "toolArgs": patch}), "/additionalContext", "/reason"),
        (
            "cursor",
            json!({"conversation_id": "s", "tool_input": {"path": CODE}, "status": "completed", "loop_count": 0}),
            "/additional_context",
            "/followup_message",
        ),
    ];
    for (agent, event, after_tool, at_stop) in cases {
        let project = Project::calc();
        let reply = send(project.hotfix(), &format!("{agent} edit"), &event).json();
        assert!(reply.pointer(after_tool).unwrap().as_str().unwrap().contains(PROMPT), "{agent}");
        assert_eq!(reply.as_object().unwrap().len(), 1, "{agent}");
        let reply = send(&project, &format!("{agent} stop"), &event).json();
        assert!(reply.pointer(at_stop).unwrap().as_str().unwrap().contains("divide"), "{agent}");
    }
}

#[test]
fn recording_or_accepting_the_edit_lets_the_agent_stop_and_a_later_edit_is_news_again() {
    let project = Project::calc();
    let session = Session::start(&project);
    project.implement_validation();
    assert!(session.edited().contains("your edit to add"));
    project.ask_for_validation();
    assert_eq!([session.edited(), session.stops()], ["", ""]);
    project.commit("Validate");

    let session = Session::start(&project);
    project.hotfix();
    assert!(session.edited().contains("your edit to divide"));
    project.run("accept calc --reason Same").exits(0);
    assert_eq!([session.edited(), session.stops()], ["", ""]);
}

#[test]
fn old_drift_is_not_its_business_whether_committed_or_not() {
    for is_committed in [true, false] {
        let project = Project::calc().with("GIT_COMMITTER_DATE", "2099-01-01T00:00:00Z");
        project.hotfix();
        if is_committed {
            project.commit("Fix");
        }
        let session = Session::start(&project);
        project.append(CODE, "# A comment.\n").commit("Comment");
        assert_eq!([session.ran(CODE), session.stops()], ["", ""]);
        project.implement_validation();
        for told in [session.edited(), session.stops()] {
            assert!(told.contains("your edit to add") && !told.contains("divide"), "{told}");
        }
    }
}

#[test]
fn without_the_start_of_the_turn_only_a_named_file_is_put_down_to_it() {
    let project = Project::calc();
    let session = Session(project.hotfix());
    assert_eq!([session.ran("ls"), session.stops()], ["", ""]);
}

#[test]
fn its_own_commit_counts_and_a_pulled_one_does_not() {
    let project = Project::calc().with("GIT_COMMITTER_DATE", "2001-01-01T00:00:00Z");
    project.on_branch("theirs", Project::hotfix);
    let session = Session::start(&project);
    project.git("merge -q --ff-only theirs");
    assert_eq!([session.edited(), session.stops()], ["", ""]);
    project.with("GIT_COMMITTER_DATE", "2099-01-01T00:00:00Z").implement_validation().commit("Validate");
    assert!(session.edited().contains("your edit to add."));
    assert!(session.stops().contains("your edit to add in"));
}

#[test]
fn a_wiped_out_hand_edit_is_shown_at_once() {
    let project = Project::calc();
    project.hotfix().commit("Divide by zero\n\nPDD-Sync: calc");
    let session = Session::start(&project);
    project.implement_validation();
    assert!(session.edited().contains("your edit to add"));
    project.drop_hotfix();
    let told = session.edited();
    project.ask_for_validation();
    assert_eq!(session.edited(), "");
    insta::assert_snapshot!(format!("{told}\n\n{}", session.stops()));
}

#[test]
fn a_hand_edit_that_git_never_had_is_shown_when_it_is_wiped_out() {
    let project = Project::calc();
    let session = Session::start(project.hotfix());
    project.git(&format!("checkout -- {CODE}"));
    assert!(session.edited().contains("return float(\"inf\")"));
    project.hotfix();
    assert_eq!([session.edited(), session.stops()], ["", ""]);
}

#[test]
fn a_prompt_edit_is_raised_only_at_the_stop() {
    let project = Project::calc();
    let session = Session::start(&project);
    project.ask_for_validation();
    assert_eq!(session.edited(), "");
    assert!(session.stops().contains("Make src/calc.py do what the prompt asks"));
}

#[test]
fn a_stop_that_was_forced_or_is_a_second_one_is_never_refused() {
    let project = Project::calc();
    Session::start(&project);
    project.hotfix();
    send(&project, "claude stop", json!({"session_id": "s", "stop_hook_active": true})).says_nothing();
    send(&project, "cursor stop", json!({"conversation_id": "s", "status": "aborted"})).says_nothing();
    send(&project, "cursor stop", json!({"conversation_id": "s", "loop_count": 1})).says_nothing();
    send(&project, "claude stop", json!({"session_id": "s"})).says("block");
}

#[test]
fn trouble_never_reaches_the_agent() {
    let project = Project::calc();
    let event = json!({"session_id": "../../s", "tool_input": CODE});
    project.hotfix();
    assert_eq!(send(&project, "claude edit", "{").says("is not JSON").stdout, "");
    assert_eq!(send(&project, "claude edit", "[]").says("names no session").stdout, "");
    project.write(".pdd-hook.yaml", "nonsense: 1\n");
    assert_eq!(send(&project, "claude edit", &event).says(".pdd-hook.yaml").stdout, "");
    // With nowhere to note what it has said, it could say it without end.
    let project = Project::calc();
    project.hotfix().write(".git/pdd-hook/agents", "");
    assert_eq!(send(&project, "claude edit", &event).says("could not check").stdout, "");

    let folder = Project::folder();
    send(folder.write_calc(), "claude edit", &event).says_nothing();
    assert!(!folder.has(".pdd"));
}

#[test]
fn an_edit_to_a_file_of_no_unit_is_passed_over_and_one_to_code_is_not() {
    let project = Project::calc();
    let session = Session::start(&project);
    project.hotfix().write("notes.txt", "Hello\n");
    let wrote = |file: &str| {
        let event = json!({"hook_event_name": "PostToolUse", "tool_input": {"file_path": project.root.join(file)}});
        session.tell("edit", event, "/hookSpecificOutput/additionalContext")
    };
    assert_eq!(wrote("notes.txt"), "");
    assert!(wrote(CODE).contains("divide"));
}

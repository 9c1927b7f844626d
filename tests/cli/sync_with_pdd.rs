//! `sync` through the real pdd, against a model on loopback.

use std::sync::mpsc;

use serde_json::{Value, json};

use crate::support::calc::*;
use crate::support::server::{Reply, Request, Server, completion};
use crate::support::{BINARY, Project, Run};

const EXAMPLE_TEXT: &str = "from calc import add\n\nprint(add(1, 2))\n";
const TEST_TEXT: &str = "from calc import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n";

fn any_value(schema: &Value) -> Value {
    match schema["type"].as_str() {
        Some("boolean") => json!(false),
        Some("integer" | "number") => json!(0),
        Some("array") => json!([]),
        _ => json!("text"),
    }
}

/// Fills in the fields that pdd asks for. `file` is the code or prompt that the operation is to produce.
fn answer(request: &Request, file: &str) -> Reply {
    let Some(properties) = request.body["response_format"]["json_schema"]["schema"]["properties"].as_object() else {
        return completion(&format!("```python\n{file}```"), "stop");
    };
    let field = |(name, schema): (&String, &Value)| match name.as_str() {
        "is_finished" | "update_code" => (name.clone(), json!(true)),
        "extracted_code" | "patched_code" | "modified_prompt" | "fixed_code" => (name.clone(), json!(file)),
        _ => (name.clone(), any_value(schema)),
    };
    completion(&Value::Object(properties.iter().map(field).collect()).to_string(), "stop")
}

/// A project with the real pdd, whose model gives each operation its file. One that is listed twice gets them in turn.
fn with_model(project: &Project, files: &[(&str, &str)]) -> (Project, Server) {
    let project = project.offline();
    let note = project.outside("operation");
    project.home().script("pdd", &format!("#!/bin/sh\necho \"$6\" >>{}\nexec pdd \"$@\"\n", note.display()));
    let files: Vec<_> = files.iter().map(|(operation, file)| (operation.to_string(), file.to_string())).collect();
    let server = Server::start(move |request| {
        let operations = std::fs::read_to_string(&note).unwrap();
        let current = operations.lines().last().unwrap_or_default();
        let turn = operations.lines().filter(|operation| *operation == current).count();
        let file = files.iter().filter(|(operation, _)| operation == current).take(turn).last();
        answer(request, file.map_or("", |(_, file)| file))
    });
    project.use_model_at(&server.url);
    (project.with("PDD_HOOK_PDD", project.outside("pdd")), server)
}

fn ends_in_sync(project: &Project, operations: &str) {
    assert_eq!(project.home().read("operation").split_whitespace().collect::<Vec<_>>().join(" "), operations);
    assert_eq!(project.reconciled(), ["IN_SYNC"]);
}

#[test]
#[ignore = "needs pdd"]
fn a_new_prompt_gets_code_an_example_and_tests() {
    let (project, _model) =
        with_model(&Project::repository(), &[("generate", CODE_TEXT), ("example", EXAMPLE_TEXT), ("test", TEST_TEXT)]);
    project.write(".pddrc", PDDRC).write(PROMPT, PROMPT_TEXT).commit("Ask");
    project.run("sync calc").exits(0).says("the example passed").says("the tests passed").omits("for $0.00");
    insta::assert_snapshot!(project.git("status --porcelain -uall").stdout);
    project.syncs("calc").says("nothing to sync");
    assert!(project.read(CODE).contains("def divide") && project.read(TEST).contains("def test_add"));
    ends_in_sync(&project, "generate example test");
}

#[test]
#[ignore = "needs pdd"]
fn a_code_edit_reaches_the_prompt() {
    let updated = format!("{PROMPT_TEXT}Dividing by zero gives infinity.\n");
    let (project, model) = with_model(&Project::stamped(), &[("update", &updated)]);
    project.hotfix().syncs("calc");
    assert_eq!(project.read(PROMPT), updated);
    assert!(model.requests()[0].body.to_string().contains("if b == 0"));
    ends_in_sync(&project, "update");
}

#[test]
#[ignore = "needs pdd"]
fn s08_a_model_that_drops_the_hotfix_does_not_lose_it() {
    let project = Project::calc();
    project.hotfix().replace(CODE, "def divide(a, b)", "def divide(a, b, strict=False)").commit("Survive zero");
    let without_fix = CODE_TEXT.replace("    return a + b", &format!("{VALIDATION}    return a + b"));
    let updated = project.ask_for_validation().read(PROMPT) + "Dividing by zero gives infinity.\n";
    let (project, model) =
        with_model(&project, &[("generate", &without_fix), ("update", &updated), ("test", TEST_TEXT)]);
    project.run("sync calc").exits(0).says("put back 1 hand edit");
    assert!(project.git("diff --cached").stdout.is_empty() && project.read(CODE).contains("strict=False"));
    project.syncs("calc").says("nothing to sync");
    assert!(
        project.read(CODE).contains(VALIDATION)
            && project.read(CODE).contains(HOTFIX)
            && project.read(PROMPT) == updated
    );
    assert!(
        model.requests().iter().any(|request| request.body.to_string().contains("patched_code")),
        "it is incremental"
    );
    ends_in_sync(&project, "generate update test");
}

#[test]
#[ignore = "needs pdd"]
fn a_cut_off_answer_and_one_without_the_fix_end_in_code_with_both() {
    let project = Project::calc().offline();
    project.hotfix().commit("Survive zero");
    let updated = project.ask_for_validation().read(PROMPT) + "Dividing by zero gives infinity.\n";
    let without_fix = CODE_TEXT.replace("    return a + b", &format!("{VALIDATION}    return a + b"));
    let cut_off = &without_fix[..without_fix.find(" must be numeric").unwrap()];
    let files = [("generate", cut_off), ("generate", &without_fix), ("update", &updated), ("test", TEST_TEXT)];
    let (project, _model) = with_model(&project, &files);
    project.syncs("calc").says("asked again").says("put back 1 hand edit").says("the tests passed");
    assert_eq!(project.read(CODE), without_fix.replace("    return a / b", &format!("{HOTFIX}    return a / b")));
    assert_eq!(Run::of(project.command("find", ". -name '*.sqlite*'")).stdout, "");
    ends_in_sync(&project, "generate generate update test");
}

#[test]
#[ignore = "needs pdd"]
fn code_that_crashes_or_fails_is_repaired_and_a_co_edit_is_verified() {
    let good = CODE_TEXT.replace("    return a + b", &format!("{VALIDATION}    return a + b"));
    let (crashing, failing) = (good.replace("a + b", "a + c"), good.replace("a + b", "a - b"));
    let (project, _model) = with_model(
        &Project::calc(),
        &[("generate", &crashing), ("crash", &failing), ("fix", &good), ("test", TEST_TEXT)],
    );
    project.ask_for_validation().syncs("calc");
    assert_eq!(project.read(CODE), good);
    project
        .append(PROMPT, "negate(a) returns the negation.\n")
        .append(CODE, "\n\ndef negate(a):\n    return -a\n")
        .syncs("calc");
    ends_in_sync(&project, "generate crash test fix verify");
}

#[test]
#[ignore = "needs pdd"]
fn our_sync_and_pdds_refuse_each_other() {
    let project = Project::calc().offline();
    project.ask_for_validation();
    for (first, second) in [(BINARY, "pdd"), ("pdd", BINARY)] {
        let command = |program| {
            project.command(
                program,
                if program == BINARY { "sync calc" } else { "--force --local --no-core-dump sync calc --no-steer" },
            )
        };
        let ((asked, is_asked), (release, is_released)) = (mpsc::channel(), mpsc::channel::<()>());
        let model = Server::start(move |_| {
            let _ = (asked.send(()), is_released.recv());
            Reply::new(401, "{}")
        });
        project.use_model_at(&model.url);
        let holder = command(first);
        let holder = std::thread::spawn(|| Run::of(holder));
        is_asked.recv_timeout(std::time::Duration::from_secs(120)).unwrap();
        // A refused `pdd sync` deletes the lock file, so only a second attempt shows that it is put back.
        for _ in 0..2 {
            let refused = Run::of(command(second));
            if second == BINARY {
                refused.exits(3).says("is being synced")
            } else {
                refused.says("Lock held by running process").omits("Overall status: Success")
            };
        }
        assert_eq!(model.requests().len(), 1);
        drop(release);
        holder.join().unwrap();
    }
}

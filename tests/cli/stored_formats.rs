//! What a released version stored must stay readable. Add samples here; never change one.

use crate::support::calc::*;
use crate::support::{Project, sha256};

#[test]
fn a_version_1_journal_is_resumed_and_restored() {
    let project = Project::calc().with_stand_in();
    let edited = project.hotfix().read(CODE);
    let [prompt, generated, code] = [PROMPT_TEXT, CODE_TEXT, &edited].map(|text| {
        project.write(&format!(".git/pdd-hook/backups/94264558a4774614/1/{}", sha256(text)), text);
        sha256(text)
    });
    let journal = format!(
        r#"{{"version": 1, "prompt": "{PROMPT}", "is_finished": false, "is_restored": false,
        "steps": [{{"pdd": "update"}}, "run_example", "run_tests"], "pristine": {{"{CODE}": "{generated}"}},
        "before": {{"{PROMPT}": "{prompt}", "{CODE}": "{generated}"}}, "after": {{"{PROMPT}": "{prompt}", "{CODE}": "{code}"}},
        "committed": [null, null], "writing": {{}}, "records": {{}}, "generated": "{generated}", "built_from": "{prompt}", "prompt_before_edits": null,
        "has_open_edits": true, "is_context_only": false, "example_is_generated": false, "own_test": null,
        "rejected": null, "took_generated": false}}"#
    );
    project
        .write(".git/pdd-hook/backups/94264558a4774614/1/journal.json", journal)
        .run("sync calc")
        .exits(0)
        .says("the example passed");
    project.run("restore calc").exits(0);
    assert_eq!([project.read(PROMPT), project.read(CODE)], [PROMPT_TEXT, CODE_TEXT]);
}

#[test]
fn version_1_log_records_are_read() {
    let events = [
        r#""decision","status":"new","origin":"introduced","changed_files":[],"next_operation":"auto-deps","analysis_method":"heuristic","confidence":1.0,"reason":"r","explanation":null"#,
        r#""operation","operation":"generate","success":false,"cost":0.5,"duration_seconds":2.0,"error":"e""#,
        r#""accepted","reason":"r""#,
        r#""restored""#,
    ];
    let records = events.map(|event| {
        format!(r#"{{"version":1,"time":"2027-01-01T00:00:00Z","source":"sync","prompt":"p","event":{event}}}"#)
    });
    let read = Project::calc().write(".git/pdd-hook/log.jsonl", records.join("\n")).run("log --format json").json();
    assert_eq!(read.to_string(), format!("[{}]", records.join(",")));
}

#[test]
fn an_accepted_fingerprint_and_every_setting_are_read() {
    let project = Project::calc();
    let ours = r#""pdd_hook": {"accepted": "read both", "context": "", "holds_hand_edits": true, "example_is_generated": false}, "test_files""#;
    let settings = "fail_on: {hook: drift, check: never}\nignore: [old]\ntimeout_seconds: 9\nrun: {python: {example: a, test: b}}\n\
                    mappings: {prompts/calc_python.prompt: {code: src/calc.py, example: e.py, test: t.py}}\n";
    project.hotfix().stamp("update").replace(FINGERPRINT, "\"test_files\"", ours).write(".pdd-hook.yaml", settings);
    project.run("explain calc").exits(0).says("in_sync").says("reason: read both").says("t.py");
}

#[test]
fn the_record_of_a_sync_tells_generated_code_from_a_kept_edit() {
    let project = Project::calc();
    let ours = r#""pdd_hook": {"context": "6e340b9cffb37a989ca544e6bb780a2c", "holds_hand_edits": true,
        "example_is_generated": false, "sync": {"symbols": {"divide": {"form": "445262bbb3",
        "hand_edits": ["fd17433ec9", "d0393e6e27"]}, "logging": {"form": "bb1fbb544f"}}, "sentences": ["f1c64bf2c1"],
        "kept": ["divide"], "awaits_update": true}}, "test_files""#;
    project.hotfix().request("logging").write(CODE, format!("logging = True\n{}", project.read(CODE)));
    let unit = project.stamp("generate").replace(FINGERPRINT, "\"test_files\"", ours).commits_as("code_ahead");
    let edit = serde_json::json!({"path": CODE, "start_line": 7, "end_line": 8, "symbol": "divide", "commit": null, "fate": "open"});
    assert_eq!(unit["manual_edits"], serde_json::json!([edit]));
}

#[test]
fn a_version_2_journal_is_resumed_and_restored() {
    let project = Project::calc().with_stand_in();
    let edited = project.hotfix().read(CODE);
    let [prompt, before, code] = [PROMPT_TEXT, CODE_TEXT, &edited].map(|text| {
        project.write(&format!(".git/pdd-hook/backups/94264558a4774614/1/{}", sha256(text)), text);
        sha256(text)
    });
    let journal = format!(
        r#"{{"version": 2, "prompt": "{PROMPT}", "state": "running", "steps": [{{"pdd": "update"}}, "run_example"],
        "began_at": "{}", "before": {{"{PROMPT}": "{prompt}", "{CODE}": "{before}"}},
        "after": {{"{PROMPT}": "{prompt}", "{CODE}": "{code}"}}, "writing": {{}}, "records": {{}}, "has_other_copy": {{}},
        "example_is_generated": false, "own_test": null, "kept": {{"symbols": {{"divide": {{"form": "",
        "hand_edits": ["fd17433ec9", "d0393e6e27"]}}}}, "retired": [], "put_back": []}}}}"#,
        project.id("HEAD")
    );
    project.write(".git/pdd-hook/backups/94264558a4774614/1/journal.json", journal);
    project.run("sync calc").exits(0).says("the example passed");
    project.run("restore calc").exits(0);
    assert_eq!([project.read(PROMPT), project.read(CODE)], [PROMPT_TEXT, CODE_TEXT]);
}

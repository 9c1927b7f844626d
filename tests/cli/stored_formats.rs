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

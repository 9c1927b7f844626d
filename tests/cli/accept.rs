//! `accept` and the `PDD-Sync` trailer.

use crate::support::calc::*;
use crate::support::{Project, sha256};

#[test]
fn accept_clears_each_finding_keeps_the_reason_and_invents_no_test_run() {
    both(|project| {
        project.hotfix().commit("Fix");
        project.ask_for_validation().run("accept src/calc.py --reason 'checked by reading'").exits(0);
        project.commits_as("in_sync");
        assert!(
            project.read(FINGERPRINT).contains("checked by reading") && !project.has(".pdd/meta/calc_python_run.json")
        );
        project.run("explain calc").says("reason: checked by reading");
        // The accepted code is still hand-written.
        assert_eq!(project.append(PROMPT, "Round results.\n").unit("")["manual_edits"][0]["start_line"], 6);
    });
}

#[test]
fn s31_accept_or_a_trailer_clears_overwritten() {
    let overwritten = || {
        let project = Project::calc();
        project.hotfix().commit("Fix");
        project.ask_for_validation().drop_hotfix().implement_validation();
        project
    };
    let project = overwritten();
    project.run("accept calc --reason 'not needed'").exits(0);
    project.commits_as("in_sync");
    let project = overwritten();
    project.commits_as("overwritten");
    project.commit("Agree\n\nPDD-Sync: prompts/calc_python.prompt");
    assert_eq!(project.status("--base HEAD~2"), "in_sync");
}

#[test]
fn an_ignored_fingerprint_counts_here_and_the_trailer_lets_ci_see_it() {
    let project = Project::calc();
    project.write(".gitignore", ".pdd\n").hotfix().commit("Fix");
    project.run("accept calc --reason fine").exits(0).says("PDD-Sync: calc");
    assert_eq!(
        (project.status("--all"), project.cloned("before", "").status("--all")),
        ("in_sync".into(), "code_ahead".into())
    );
    project.commit("Agree\n\nPDD-Sync: calc");
    assert_eq!(project.cloned("after", "").status("--all"), "in_sync");
}

#[test]
fn accept_clears_a_nested_include_for_all_its_includers() {
    for ignore in ["", ".pdd\n"] {
        let project = Project::repository();
        project.write_calc().write(".gitignore", ignore).append(PROMPT, "<include>a.md</include>\n");
        project.write("a.md", "<include>b.md</include>\n").write("b.md", "B\n").commit("Add");
        for text in ["C\n", "D\n"] {
            project.write("b.md", text).commits_as("context_changed");
            project.run("accept --including b.md --reason wording").exits(0);
            assert_eq!(project.status("--all"), "in_sync");
            project.commit("Accept");
        }
    }
}

#[test]
fn the_prompt_hash_is_pdds_composite() {
    let project = Project::calc();
    let prompt = "Write add(a, b).\n<include>docs/b.md</include>\n<include>docs/a.md</include>\n";
    project
        .write(PROMPT, prompt)
        .write("docs/a.md", "A\n")
        .write("docs/b.md", "B\n")
        .run("accept calc --reason fine")
        .exits(0);
    let fingerprint: serde_json::Value = serde_json::from_str(&project.read(FINGERPRINT)).unwrap();
    assert_eq!(fingerprint["prompt_hash"], "258092984526799aadc02f48a64bade4d34b0887a79d7be3c68db6a1f239d122");
    assert_eq!(fingerprint["include_deps"]["docs/a.md"], sha256("A\n"));
}

#[test]
fn accept_refuses_what_cannot_agree_and_writes_nothing() {
    let project = Project::calc();
    project
        .hotfix()
        .write("prompts/other_go.prompt", "Write.\n")
        .run("accept calc other --reason fine")
        .exits(2)
        .says("no code yet");
    project.run("accept calc --reason ...").exits(2).says("must say why");
    project.run("accept nothing --reason fine").exits(2).says("no unit is called nothing");
    assert!(!project.has(FINGERPRINT));
    std::fs::create_dir(project.outside("elsewhere")).unwrap();
    project.link(".pdd", "../elsewhere").run("accept calc --reason fine").exits(2).says("outside the repository");
}

#[test]
fn a_trailer_with_a_shared_name_accepts_only_the_unit_that_it_edits() {
    let project = Project::calc();
    project.write("prompts/calc_go.prompt", "Write calc.\n").write("src/calc.go", "package calc\n").commit("Go");
    project.append("src/calc.go", "var x = 1\n").commit("Edit go");
    project.hotfix().commit("Fix\n\nPDD-Sync: calc");
    assert_eq!(project.status("--all"), "code_ahead in_sync");
    project.run("explain calc").exits(2).says("prompts/calc_go.prompt, prompts/calc_python.prompt");
}

#[test]
fn strict_mode_is_said_and_history_decides() {
    let project = Project::stamped();
    project
        .write(".pdd/repository-id", "id")
        .write(".pdd/sync-policy.json", r#"{"schema_version": 1, "enforcement": "active"}"#)
        .commit("Strict");
    project.hotfix().stamp("test").run("check").says("code_ahead").says("strict mode");
    project.run("accept calc --reason fine").exits(0).says("PDD-Sync: calc");
}

#[test]
fn accept_lets_orphaned_code_through_the_gate() {
    let project = Project::calc();
    project.write(".pdd-hook.yaml", "fail_on: {hook: drift}\n").commit("Gate");
    project.run("install").exits(0);
    project.remove(PROMPT).try_git("commit -qam Keep").exits(1).says("orphaned").says("pdd-hook accept");
    project.run(&format!("accept {PROMPT} --reason 'by hand from now on'")).exits(0);
    project.commit("Keep").says_nothing();
}

#[test]
fn units_whose_fingerprints_share_a_name_each_keep_their_acceptance() {
    let project = Project::repository();
    for unit in ["a/b", "a_b"] {
        project.write(&format!("prompts/{unit}_python.prompt"), "Write.\n").write(&format!("{unit}.py"), "x = 0\n");
    }
    project.commit("Add");
    project.append("a/b.py", "y = 1\n").append("a_b.py", "z = 2\n");
    project.run("accept a/b --reason fine").exits(0);
    assert_eq!(project.status("--all"), "in_sync code_ahead");
    project.run("accept a_b --reason fine").exits(0);
    assert_eq!(project.status("--all"), "in_sync in_sync");
    project.commit("Accept");
    project.remove("prompts/a_b_python.prompt").remove("a_b.py").commit("Remove the other");
    assert_eq!(project.status("--all"), "in_sync");
}

#[test]
fn keys_of_a_fingerprint_that_we_do_not_know_are_kept() {
    let project = Project::stamped();
    project.replace(FINGERPRINT, "\"command\"", r#""model": {"name": "m"}, "command""#).commit("Newer pdd");
    for reason in ["first", "second"] {
        project.append(CODE, &format!("{reason} = 1\n")).run(&format!("accept calc --reason {reason}")).exits(0);
        let text = project.read(FINGERPRINT);
        let written: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!([&written["model"]["name"], &written["pdd_hook"]["accepted"]], ["m", reason]);
        assert_eq!(text.matches("\"code_hash\"").count(), 1);
        assert_eq!(project.status("calc"), "in_sync");
    }
}

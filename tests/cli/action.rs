//! `pdd-hook action`: the base of each event, on shallow clones of a local remote.

use serde_json::json;

use crate::support::Project;

/// A hotfix that lies behind the first step of deepening, and a branch that asks for something else.
fn remote() -> Project {
    let remote = Project::calc();
    remote.write("prompts/other_go.prompt", "Write.\n").write("other.go", "package other\n").commit("Other");
    remote.hotfix().commit("Survive zero");
    (0..40).for_each(|_| _ = remote.git("commit -q --allow-empty -m Later"));
    remote.on_branch("feature", Project::ask_for_validation);
    remote
}

#[test]
fn a_pull_request_sees_a_hotfix_behind_the_cut_and_none_of_mains_own_changes() {
    let remote = remote();
    remote.append("other.go", "var x = 1\n").commit("Someone else's drift");
    let job = remote.pull_request("feature");
    job.run().exits(1).says("::error file=prompts/calc_python.prompt,line=4").says("Survive zero").omits("shallow");
    assert_eq!((job.finds(1), job.output("base")), ("calc:diverged".to_owned(), remote.id("main")));
    let checked_before = remote.pull_request("feature");
    checked_before.checkout.run("check --all").exits(2).says("git fetch --unshallow");
    assert_eq!(checked_before.finds(1), "calc:diverged", "a cache from before the fetch must not count");
    assert_eq!(job.with("INPUT_FAIL_ON", "Never").finds(0), "calc:diverged");
    job.with("INPUT_FAIL_ON", "sometimes").run().exits(2).says("::error::").says("never, conflict or drift");
    // A workflow may check out the branch itself, and pull_request_target checks out the base.
    for (revision, event) in [("feature", "pull_request"), ("main", "pull_request_target")] {
        assert_eq!(
            remote.job(revision, event, remote.open_pull_request("feature")).finds(1),
            "calc:diverged",
            "{event}"
        );
    }
}

#[test]
fn a_pull_request_that_catches_the_code_up_passes() {
    let remote = Project::calc();
    remote.ask_for_validation().commit("Ask");
    (0..3).for_each(|_| _ = remote.commit("Later"));
    remote.on_branch("feature", Project::implement_validation);
    assert_eq!(remote.pull_request("feature").with("INPUT_FAIL_ON", "drift").finds(0), "calc:co_edited");
}

#[test]
fn a_pull_request_cannot_excuse_itself() {
    let remote = remote();
    remote.on_branch("excuse", |project| {
        project.ask_for_validation().write(".pdd-hook.yaml", "fail_on: {check: never}\nignore: [calc]\n")
    });
    assert_eq!(remote.pull_request("excuse").finds(1), "calc:diverged");
}

#[test]
fn each_kind_of_push_and_a_merge_group_find_their_base() {
    let remote = remote();
    let push = |branch: &str, before: &str, forced: bool| {
        let payload = json!({"ref": format!("refs/heads/{branch}"), "before": before, "forced": forced, "repository": {"default_branch": "main"}});
        remote.job(branch, "push", payload)
    };
    assert_eq!(push("feature", &remote.id("main"), false).finds(1), "calc:diverged");
    assert_eq!(push("main", &remote.id("main~2"), false).finds(0), "");
    assert_eq!(push("feature", &"0".repeat(40), false).finds(1), "calc:diverged");
    assert_eq!(push("feature", &"a".repeat(40), true).finds(1), "calc:diverged");
    assert_eq!(push("main", &"a".repeat(40), true).finds(0), "calc:code_ahead other:in_sync");
    remote.job("main", "push", json!({"deleted": true})).run().exits(0).says("deleted a branch");
    let group = json!({"merge_group": {"base_sha": remote.id("main"), "head_sha": remote.id("feature")}});
    assert_eq!(remote.job("feature", "merge_group", group).finds(1), "calc:diverged");
}

#[test]
fn a_run_without_a_base_checks_every_unit_unless_the_input_names_one() {
    let remote = remote();
    for event in ["schedule", "workflow_dispatch"] {
        assert_eq!(remote.job("feature", event, json!({})).finds(1), "calc:diverged other:in_sync");
    }
    for base in ["main", "origin/main", "HEAD~1", &remote.id("main")] {
        assert_eq!(
            remote.job("feature", "workflow_dispatch", json!({})).with("INPUT_BASE", base).finds(1),
            "calc:diverged",
            "{base}"
        );
    }
}

#[test]
fn a_base_that_cannot_be_fetched_fails_with_the_fix() {
    let job = remote().pull_request("feature");
    job.checkout.git("remote set-url origin file:///nowhere");
    job.run().exits(2).says("::error::").says("fetch-depth: 0");
    assert!(job.summary().contains("could not check"));
}

#[test]
fn a_full_clone_stays_full() {
    let remote = remote();
    let job = remote.pull_request("feature");
    job.checkout.git(&format!("fetch -q --unshallow origin {}", remote.id("merge")));
    assert_eq!(job.with("INPUT_BASE", "main").finds(1), "calc:diverged");
    assert!(!job.checkout.has(".git/shallow"));
}

#[test]
fn a_fetch_never_shortens_a_deeper_clone() {
    let remote = remote();
    remote.on_branch("other", |project| project.write("README.md", "Hello\n"));
    // The first fetches more of the checked-out line, and the second a branch that shares it.
    for base in ["HEAD~1", "other"] {
        let job = remote.job("feature", "workflow_dispatch", json!({})).with("INPUT_BASE", base);
        job.checkout.git(&format!("fetch -q --depth=38 origin {}", remote.id("feature")));
        let length = || job.checkout.git("rev-list HEAD").stdout.lines().count();
        // The server answers only the first fetch, so that no deeper one can hide what it did.
        let once = "#!/bin/sh\nmkdir \"$0.ran\" && exec git upload-pack \"$@\"\n";
        job.checkout.script("../once", once).git("config remote.origin.uploadpack ../once");
        assert_eq!(length(), 38);
        job.run().says("older history could not be fetched");
        assert!(job.checkout.has("../once.ran") && length() >= 38, "{base}: {}", length());
        job.checkout.git("fsck --no-dangling").says_nothing();
    }
}

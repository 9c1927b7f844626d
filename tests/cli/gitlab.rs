//! The Code Quality report, the base from GitLab's variables, and the example job.

use std::path::Path;

use serde_json::Value;

use crate::output::troubled;
use crate::support::{BINARY, Project, Run, tool};

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

/// An old hotfix on main, a branch that adds drift, and one that makes a conflict.
fn remote() -> Project {
    let remote = Project::calc();
    remote.write(".gitlab-ci.yml", include_str!("../../examples/gitlab-ci.yml")).hotfix().commit("Survive zero");
    remote.commit("Later");
    remote.on_branch("passing", |project| project.write("prompts/new_go.prompt", "Write it.\n"));
    remote.on_branch("failing", Project::ask_for_validation);
    remote
}

/// A shallow checkout of a branch.
fn pipeline(remote: &Project, branch: &str, source: &str) -> Project {
    let checkout = remote.cloned(&format!("{branch}-{source}"), &format!("--depth=1 --branch {branch}"));
    checkout.with("CI_PIPELINE_SOURCE", source).with("CI_DEFAULT_BRANCH", "main").with("CI_COMMIT_BRANCH", branch)
}

/// `check:severity` for each issue.
fn issues(report: &Value) -> String {
    let issue = |issue: &Value| format!("{}:{}", issue["check_name"], issue["severity"]);
    let issues: Vec<_> = report.as_array().unwrap().iter().map(issue).collect();
    issues.join(" ").replace('"', "").replace("pdd-hook/", "")
}

#[track_caller]
fn finds(job: &Project, exit_code: i32) -> String {
    issues(&job.run("check --format gitlab").exits(exit_code).json())
}

#[test]
fn the_report_goes_to_the_file_and_the_reasons_to_the_log() {
    let run = troubled().run("check --format gitlab calc feed new auth").exits(1);
    assert!(run.stderr.contains("overwritten prompts/feed_python.prompt"), "{}", run.stderr);
    insta::assert_snapshot!(run.stdout);
    assert_eq!(Project::calc().run("check --format gitlab").exits(0).all(), "[]\n");
}

#[test]
fn a_merge_request_is_judged_from_its_base_with_history_that_the_clone_lacked() {
    let remote = remote();
    let job = |branch| pipeline(&remote, branch, "merge_request_event");
    let (passing, failing) = (job("passing"), job("failing"));
    failing.run("check --format gitlab").exits(2).says("has no CI_MERGE_REQUEST_DIFF_BASE_SHA");
    let based = |job: &Project| job.with("CI_MERGE_REQUEST_DIFF_BASE_SHA", remote.id("main"));
    assert_eq!(finds(&based(&passing), 0), "new:major");
    assert_eq!(finds(&based(&failing), 1), "diverged:blocker");
    based(&failing).run("check --ci --format markdown").exits(1).says("`diverged`");
    based(&failing).run("check --format gitlab --base HEAD").exits(0);
    based(&failing).run("check").says_nothing();
}

#[test]
fn merged_results_are_not_blamed_for_what_the_target_gained() {
    let remote = remote();
    let fork = remote.id("main");
    remote.git("merge -q failing");
    remote.open_pull_request("passing");
    let job = pipeline(&remote, "merge", "merge_request_event").with("CI_MERGE_REQUEST_DIFF_BASE_SHA", fork);
    assert_eq!(finds(&job.with("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", remote.id("main")), 0), "new:major");
}

#[test]
fn a_push_starts_at_its_old_tip_or_else_at_the_default_branch() {
    let remote = remote();
    let job = pipeline(&remote, "passing", "push");
    for before in [remote.id("main"), NO_COMMIT.to_owned(), "1".repeat(40)] {
        assert_eq!(finds(&job.with("CI_COMMIT_BEFORE_SHA", before), 0), "new:major");
    }
    let first_push = pipeline(&remote, "main", "push").with("CI_COMMIT_BEFORE_SHA", NO_COMMIT);
    assert_eq!(finds(&first_push, 0), "code_ahead:major");
}

#[test]
fn a_schedule_checks_every_unit() {
    let job = pipeline(&remote(), "failing", "schedule");
    job.run("check --format gitlab").exits(1).says("checking every unit").says("pdd-hook/diverged");
}

#[test]
fn a_base_that_cannot_be_had_names_gitlabs_cure() {
    let job = pipeline(&remote(), "passing", "merge_request_event");
    let run = job.with("CI_MERGE_REQUEST_DIFF_BASE_SHA", "1".repeat(40)).run("check --format gitlab");
    run.exits(2).says("GIT_DEPTH").omits("fetch-depth");
    Project::calc().run("check --ci").exits(2).says("--base REV");
}

#[test]
fn a_waived_loss_is_in_the_report() {
    let project = Project::calc();
    project.hotfix().commit("Survive zero");
    project.ask_for_validation().implement_validation().drop_hotfix().commit("Zero must raise\n\nPDD-Sync: calc");
    let run = project.run("check --format gitlab --base HEAD~1").exits(0).says("Zero must raise").says("if b == 0:");
    assert_eq!(issues(&run.json()), "waived:info waived_loss:minor");
}

#[test]
#[ignore = "needs gitlab-ci-local"]
fn review_tools_run_the_example_job_which_passes_one_change_and_fails_another() {
    let (remote, runner) = (remote(), tool("gitlab-ci-local"));
    let folders = [Path::new(BINARY), &runner].map(|program| program.parent().unwrap().display().to_string());
    let path = format!("{}:{}", folders.join(":"), std::env::var("PATH").unwrap());
    let arguments = format!(
        "pdd-hook --force-shell-executor --variable CI_PIPELINE_SOURCE=merge_request_event \
         --variable CI_MERGE_REQUEST_DIFF_BASE_SHA={}",
        remote.id("main")
    );
    for (branch, exit_code, expected) in [("passing", 0, "new:major"), ("failing", 1, "diverged:blocker")] {
        let checkout = remote.cloned(branch, &format!("--depth=1 --branch {branch}")).with("PATH", &path);
        Run::of(checkout.command(&runner, &arguments)).exits(exit_code).says("the merge request branched there");
        assert_eq!(issues(&serde_json::from_str(&checkout.read("gl-code-quality-report.json")).unwrap()), expected);
    }
}

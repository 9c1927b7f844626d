//! Branches, merges, and what there is when history is missing.

use std::time::{Duration, SystemTime};

use crate::support::Project;
use crate::support::calc::*;

fn co_edit(project: &Project) -> &Project {
    project.ask_for_validation().implement_validation()
}

#[test]
fn s09_a_clean_merge_of_a_request_and_a_fix_diverges() {
    for order in ["ask fix", "fix ask"] {
        both(|project| {
            project.on_branch("ask", Project::ask_for_validation);
            project.on_branch("fix", Project::hotfix);
            order.split(' ').for_each(|branch| _ = project.git(&format!("merge -q {branch}")));
            assert_eq!(
                (project.status("--base HEAD^1"), project.each("/origin", "--base HEAD^1")),
                ("diverged".into(), "introduced".into())
            );
        });
    }
}

#[test]
fn s10_a_merged_co_edit_does_not_hide_the_other_sides_hotfix() {
    for order in ["co fix", "fix co"] {
        both(|project| {
            project.on_branch("co", co_edit);
            project.on_branch("fix", Project::hotfix);
            order.split(' ').for_each(|branch| _ = project.git(&format!("merge -q {branch}")));
            assert_eq!(project.status("--all"), "code_ahead");
            project.drop_hotfix().commits_as("in_sync");
        });
    }
}

#[test]
fn s33_a_hotfix_after_a_co_edit_shows_in_the_hook_the_pull_request_and_main() {
    both(|project| {
        project.git("checkout -q -b work");
        co_edit(project).commit("Validate");
        project.hotfix().commits_as("code_ahead");
        assert_eq!(project.status("--base main"), "code_ahead");
        project.git("checkout -q main");
        project.git("merge -q --no-ff work");
        assert_eq!(
            (project.status("--base HEAD^1"), project.status("--all")),
            ("code_ahead".into(), "code_ahead".into())
        );
    });
}

#[test]
fn a_branch_has_no_conflict_that_its_net_change_lacks() {
    let project = Project::calc();
    project.hotfix().commit("Fix");
    project.git("checkout -q -b work");
    project.ask_for_validation().commits_as("diverged");
    project.append(CODE, "PRECISION = 12\n").append(PROMPT, "Name the author in a header.\n").commit("Unrelated");
    project.append(PROMPT, "Keep a PRECISION of 12.\n").git("commit -qam More");
    project.replace(PROMPT, "Name the author in a header.\n", "").implement_validation().commit("Validate");
    project.run("check --base main").exits(0).omits("diverged");
}

#[test]
fn base_compares_from_the_merge_base_and_head_needs_no_checkout() {
    let project = Project::calc();
    project.on_branch("fix", Project::hotfix);
    project.ask_for_validation().commit("Ask");
    assert_eq!(project.status("--base main --head fix"), "code_ahead");
    assert_eq!(project.plan("--base main --head fix")["base"], project.id("main~1"));
}

#[test]
fn a_side_that_settles_old_drift_settles_it_for_the_merge() {
    let project = Project::calc();
    project.hotfix().commit("Fix");
    project.git("checkout -q -b accept");
    project.commit("Agree\n\npdd-sync: CALC");
    project.git("checkout -q main");
    project.write("README.md", "Hello\n").commit("Other");
    project.git("merge -q accept");
    assert_eq!(
        (project.status("--base HEAD^1"), project.each("/origin", "--base HEAD^1")),
        ("in_sync".into(), "fixed".into())
    );
}

#[test]
fn an_edit_made_while_merging_counts() {
    let project = Project::calc();
    project.on_branch("co", co_edit);
    project.git("merge -q --no-ff --no-commit co");
    project.hotfix().git("add -A");
    assert_eq!(project.status("--staged"), "code_ahead");
    project.commit("Merge");
    assert_eq!(project.status("--all"), "code_ahead");
}

#[test]
fn concluding_a_merge_does_not_blame_the_committer_and_unmerged_files_are_broken() {
    let project = Project::calc();
    project.on_branch("bad", |project| project.ask_for_validation().hotfix());
    project.git("merge -q --no-ff --no-commit bad");
    assert_eq!(
        (project.status("--staged"), project.each("/origin", "--staged")),
        ("diverged".into(), "inherited".into())
    );
    project.git("merge --abort");
    project.replace(CODE, "a / b", "a // b").commit("Floor");
    project.try_git("merge bad").exits(1);
    project.run("check --staged").exits(1).says("src/calc.py: the file is unmerged");
}

#[test]
fn a_long_run_of_edits_stays_one_finding() {
    let project = Project::calc();
    (0..60)
        .for_each(|number| _ = project.append(CODE, &format!("LIMIT_{number} = {number}\n")).git("commit -qam Tune"));
    assert_eq!(project.unit("--all")["manual_edits"][59]["end_line"], 66);
    project.write(CODE, CODE_TEXT).commits_as("in_sync");
}

#[test]
fn s27_a_missing_base_says_how_to_get_it() {
    let project = Project::calc();
    project.run("check --base origin/main").exits(2).says("git fetch origin main:refs/remotes/origin/main");
    project.hotfix().commit("Fix");
    project.cloned("shallow", "--depth 1").run("check --base HEAD~1").exits(2).says("git fetch --unshallow");
}

#[test]
fn s28_the_cut_of_a_shallow_clone_is_said_and_not_trusted() {
    both(|project| {
        project.hotfix().commit("Fix");
        project.write("README.md", "Hello\n").commit("Other");
        let clone = project.cloned("shallow", "--depth 1");
        clone.ask_for_validation().run("check").says("git fetch --unshallow");
        assert_eq!(clone.unit("")["confidence"], 0.5);
        clone.git("fetch -q --unshallow");
        clone.run("check").exits(1).says("diverged").omits("shallow");
    });
}

#[test]
fn s29_without_git_fingerprints_decide() {
    let project = Project::folder();
    project
        .write_calc()
        .stamp("test")
        .run("check")
        .exits(0)
        .says("not in a git repository; judged 1 unit by fingerprint");
    assert_eq!(project.hotfix().status(""), "code_ahead");
    assert_eq!(project.ask_for_validation().with("CI", "true").status(""), "diverged");
    assert_eq!(project.drop_hotfix().at("src").status(""), "prompt_ahead");
    project.run("check --staged").exits(2).says("not in a git repository");
    assert!(!project.has(".pdd/pdd-hook"));
}

#[test]
fn s29_else_modification_times_decide_but_never_in_ci() {
    let project = Project::folder();
    let touch = |file, minutes: u64| {
        let file = std::fs::File::open(project.root.join(file)).unwrap();
        file.set_modified(SystemTime::now() + Duration::from_secs(60 * minutes)).unwrap();
    };
    assert_eq!(project.write_calc().status(""), "in_sync");
    touch(PROMPT, 1);
    let unit = project.unit("");
    assert_eq!(
        (&unit["status"], &unit["sync_point"]["kind"], &unit["confidence"]),
        (&"prompt_ahead".into(), &"timestamp".into(), &0.3.into())
    );
    touch(CODE, 2);
    assert_eq!(project.status(""), "code_ahead");
    project.with("CI", "true").run("check").exits(2).says("modification times mean nothing in CI");
}

#[test]
fn s29_a_repository_that_cannot_be_read_is_a_folder() {
    for (file, content) in
        [(".git/index", "garbage"), (".git/HEAD", "garbage"), (".git/refs/heads/main", &"1".repeat(40))]
    {
        let project = Project::stamped();
        project.hotfix().write(file, content).run("check").exits(0).says("code_ahead").says("by fingerprint");
    }
}

#[test]
fn s31_a_fix_is_lost_even_if_new_code_has_the_same_lines() {
    let project = Project::calc();
    project.hotfix().commit("Fix");
    let remainder = format!("\n\ndef remainder(a, b):\n{HOTFIX}    return a % b\n");
    project
        .append(PROMPT, "remainder(a, b) returns the remainder.\n")
        .drop_hotfix()
        .append(CODE, &remainder)
        .commits_as("overwritten");
    project.hotfix().commit("Put it back");
    assert_ne!(project.status("--base HEAD~2"), "overwritten");
}

#[test]
fn s31_any_regeneration_for_a_waiting_prompt_can_overwrite_but_a_plain_revert_does_not() {
    let project = Project::calc();
    project.hotfix().commit("Fix");
    project.append(PROMPT, "Keep a record of each call.\n").commit("Ask");
    assert_eq!(project.drop_hotfix().status(""), "prompt_ahead");
    project.append(CODE, "\n\nHISTORY = []\n").commits_as("overwritten");
}

#[test]
fn a_fix_may_go_with_its_function() {
    let project = Project::calc();
    project.hotfix().commit("Fix");
    project
        .replace(PROMPT, "divide(a, b) returns the quotient.\n", "")
        .write(CODE, "def add(a, b):\n    return a + b\n")
        .commits_as("co_edited");
}

//! The installed hooks, through real commits, merges and rebases.

use std::process::Child;

use crate::support::calc::*;
use crate::support::{BINARY, Project, Run};

fn installed() -> Project {
    let project = Project::calc();
    project.run("install").exits(0);
    project
}

fn gated(level: &str) -> Project {
    let project = installed();
    project.write(".pdd-hook.yaml", format!("fail_on:\n  hook: {level}\n")).commit("Gate");
    project
}

struct Sleeper(Child);

impl Drop for Sleeper {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn a_commit_is_silent_when_all_is_well_and_reports_drift_without_stopping() {
    let project = installed();
    project.write("README.md", "Hello\n").commit("Docs").says_nothing();
    project.ask_for_validation().implement_validation().commit("Validate").says_nothing();
    insta::assert_snapshot!(project.hotfix().commit("Fix").stderr);
}

#[test]
fn each_way_to_commit_is_judged_on_what_it_commits() {
    let project = installed();
    project.hotfix().git("commit -qam Fix").says("code_ahead");
    project.drop_hotfix().ask_for_validation().git(&format!("add {PROMPT}"));
    project.git(&format!("commit -qm Undo {CODE}")).says_nothing();
    project.at("src").git("commit -qm Ask").says("prompt_ahead");
    project.hotfix().git("commit -qa --amend --no-edit").says("diverged");
}

#[test]
fn the_first_commit_and_a_linked_worktree_are_judged() {
    let project = Project::repository();
    project.run("install").exits(0);
    project
        .write_calc()
        .write("prompts/other_go.prompt", "Write other.\n")
        .commit("First")
        .says("new prompts/other_go.prompt")
        .omits("calc");
    project.git("worktree add -q ../linked");
    project.at("../linked").hotfix().git("commit -qam Fix").says("code_ahead");
    project.run("check").says_nothing();
}

#[test]
fn merges_pulls_squashes_and_rebases_are_reported_afterwards() {
    for command in [
        "merge -q ask",
        "merge -q --squash ask",
        "pull -q --no-rebase . ask",
        "pull -q --rebase . ask",
        "rebase -q ask",
    ] {
        let project = gated("conflict");
        project.on_branch("ask", Project::ask_for_validation);
        project.hotfix().commit("Fix");
        project.git(command).says("diverged prompts/calc_python.prompt");
    }
    let project = installed();
    project.on_branch("fix", Project::hotfix);
    project.on_branch("docs", |project| project.write("README.md", "Hello\n"));
    project.git("merge -q --ff-only fix").says("code_ahead");
    project.git("merge -q docs").says_nothing();
}

#[test]
fn the_gate_stops_a_commit_until_it_is_accepted() {
    let project = gated("drift");
    project
        .hotfix()
        .try_git("commit -qam Fix")
        .exits(1)
        .says("pdd-hook accept prompts/calc_python.prompt --reason")
        .says("the commit is stopped");
    project.run("accept calc --reason 'an implementation detail'").exits(0).says(&format!("git add {FINGERPRINT}"));
    project.try_git("commit -qam Fix").exits(1).says(&format!("run: git add {FINGERPRINT}"));
    project.commit("Fix").says_nothing();
}

#[test]
fn a_failing_hook_says_so_in_one_line_and_stops_only_a_gated_commit() {
    let run = installed().write(".pddrc", "contexts: [").commit("Break").says("could not check: .pddrc");
    assert_eq!(run.all().lines().count(), 1);
    gated("conflict")
        .write(".pddrc", "contexts: [")
        .try_git("commit -qam Break")
        .exits(1)
        .says("the commit is stopped");
    gated("conflict").write(".pdd-hook.yaml", "fail_on: [").try_git("commit -qam Break").exits(1);
}

#[test]
fn a_live_lock_of_either_kind_refuses_the_units_files() {
    for file in [".pdd/sync_calc_python.pid", ".pdd/locks/calc_python.lock"] {
        let project = installed();
        let holder = Sleeper(project.command("sleep", "60").spawn().unwrap());
        project.write(file, holder.0.id().to_string()).write("README.md", "Hello\n").commit("Docs").says_nothing();
        assert_eq!(project.git("status --porcelain").stdout + &project.git("ls-files .pdd").stdout, "");
        project
            .append(TEST, "# half\n")
            .try_git("commit -qam Half")
            .exits(1)
            .says(&format!("process {} (sleep)", holder.0.id()));
        project.git("add -A");
        project.run("hook pre-commit").exits(3);
        project.with("CI", "true").run("hook pre-commit").exits(0);
        drop(holder);
        project.commit("Done").says_nothing();
    }
}

#[test]
fn corrupt_recycled_and_ancestral_locks_let_a_commit_through() {
    let (project, file) = (installed(), ".pdd/sync_calc_python.pid");
    project.write(file, "not a number").append(TEST, "# a\n").commit("A").says_nothing();
    project.write(file, std::process::id().to_string()).append(TEST, "# b\n").commit("B").says_nothing();
    let younger = Sleeper(project.command("sleep", "60").spawn().unwrap());
    project.write(file, younger.0.id().to_string());
    Run::of(project.command("touch", &format!("-t 202001010000 {file}"))).exits(0);
    project.append(TEST, "# c\n").commit("C").says_nothing();
    project.run("doctor").says("rm .pdd/sync_calc_python.pid");
}

#[test]
fn a_hook_managers_range_replaces_the_empty_index() {
    let project = Project::calc();
    project.hotfix().commit("Fix");
    project
        .with("PRE_COMMIT_FROM_REF", "HEAD~1")
        .with("PRE_COMMIT_TO_REF", "HEAD")
        .run("hook pre-commit")
        .says("code_ahead");
}

#[test]
fn a_missing_binary_is_one_line_and_no_obstacle() {
    let project = Project::calc();
    Run::of(project.command("cp", &format!("{BINARY} ../moved"))).exits(0);
    Run::of(project.command(project.outside("moved"), "install")).exits(0);
    let project = project.remove("../moved").with("PATH", which::which("git").unwrap().parent().unwrap());
    project.hotfix().commit("Fix").says("pdd-hook: not found");
    project.run("doctor").exits(1).says("is gone");
}

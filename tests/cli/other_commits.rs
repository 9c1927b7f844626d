//! Commits that git makes without pre-commit, and runs of a hook manager that make none.

use crate::support::calc::*;
use crate::support::{BINARY, Project, Run, tool};

/// The branch `ask` has a request, and `main` a fix: together they diverge. The gate is on, and must stop nothing.
fn about_to_diverge() -> Project {
    let project = Project::calc();
    project.write(".pdd-hook.yaml", "fail_on: {hook: conflict}\n").commit("Gate");
    project.on_branch("ask", Project::ask_for_validation);
    project.hotfix().commit("Fix");
    project.run("install").exits(0);
    project
}

#[track_caller]
fn reports_once(run: Run, status: &str) {
    assert_eq!(run.all().matches(&format!("{status} {PROMPT}")).count(), 1, "{}", run.all());
}

#[test]
fn a_cherry_pick_and_a_patch_are_reported_once() {
    for command in ["cherry-pick ask", "cherry-pick --edit ask", "am ../ask.patch", "am -3 ../ask.patch"] {
        let project = about_to_diverge();
        project.write("../ask.patch", project.git("format-patch --stdout -1 ask").stdout);
        project.write(".pdd-hook.yaml", "").commit("No gate");
        reports_once(project.git(command), "diverged");
    }
}

#[test]
fn the_gate_does_not_stop_a_pick_halfway() {
    about_to_diverge().git("cherry-pick ask").says("diverged");
    let project = about_to_diverge();
    project.git("worktree add -q ../linked");
    reports_once(project.at("../linked").git("cherry-pick ask"), "diverged");
}

#[test]
fn a_revert_is_reported_once_however_it_is_committed() {
    for commands in
        [&["revert --no-edit HEAD"][..], &["revert --edit HEAD"], &["revert -n HEAD", "commit -q --no-edit"]]
    {
        let project = Project::calc();
        project.hotfix().commit("Fix");
        project.drop_hotfix().commit("Drop the fix");
        project.run("install").exits(0);
        let said: String = commands.iter().map(|command| project.git(command).all()).collect();
        assert_eq!(said.matches(&format!("code_ahead {PROMPT}")).count(), 1, "{commands:?}: {said}");
    }
}

#[test]
fn each_kind_of_rebase_and_merge_is_reported_once() {
    for command in ["rebase -q ask", "rebase -q --apply ask", "merge -q --no-edit ask"] {
        reports_once(about_to_diverge().git(command), "diverged");
    }
    for command in
        ["rebase -q fix", "rebase -q --apply fix", "rebase -q -i fix", "rebase -q fix main", "pull -q -r . fix"]
    {
        let project = Project::calc();
        project.on_branch("fix", Project::hotfix);
        project.run("install").exits(0);
        reports_once(project.git(command), "code_ahead");
        project.git("rebase -q fix").says_nothing();
        project.git("rebase -q --root").omits("could not check");
    }
}

#[test]
fn an_ordinary_commit_starts_the_binary_once() {
    let project = Project::calc();
    project.run("install").exits(0);
    project.script("../counting", "#!/bin/sh\necho \"ran $2\"\n");
    for hook in ["pre-commit", "prepare-commit-msg"] {
        let counting = format!("binary={} #", project.outside("counting").display());
        project.replace(&format!(".git/hooks/{hook}"), "binary=", &counting);
    }
    assert_eq!(project.hotfix().commit("Fix").all(), "ran pre-commit\n");
}

#[test]
#[ignore = "needs pre-commit and prek"]
fn a_managers_run_checks_as_much_as_it_was_asked_to() {
    for manager in ["pre-commit", "prek"] {
        let project = Project::calc();
        let hook = format!(
            "{{id: pdd-hook, name: pdd-hook, entry: {BINARY} hook pre-commit, language: system, \
             always_run: true, pass_filenames: false, verbose: true}}"
        );
        project
            .write(".pre-commit-config.yaml", format!("repos:\n- repo: local\n  hooks: [{hook}]\n"))
            .commit("Manage");
        let run = |arguments: &str| Run::of(project.command(tool(manager), arguments));
        run("run --all-files").exits(0);
        project.ask_for_validation().commit("Ask");
        project.hotfix().commit("Fix");
        project.write("README.md", "Hello\n").commit("Docs");
        project.write("NEWS.md", "Staged\n").git("add -A");
        run("run").exits(0).omits("diverged");
        for arguments in ["run --all-files", "run pdd-hook -av", "run --from-ref HEAD~3 --to-ref HEAD"] {
            run(arguments).exits(1).says("diverged");
        }
        run("run --from-ref HEAD~1 --to-ref HEAD").exits(0).omits("diverged");
        run("install").exits(0);
        project.git("commit -qam News").omits("diverged");
        project.write(".pddrc", "contexts: [");
        run("run --all-files").exits(1).says(".pddrc");
    }
}

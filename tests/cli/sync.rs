//! `sync` and `restore`, with a scripted stand-in for pdd.

use crate::support::calc::*;
use crate::support::{BINARY, Project, Run};

fn with_and_without_fingerprints(scenario: impl Fn(&Project)) {
    both(|project| scenario(&project.with_stand_in()));
}

/// Scenario 8: a committed hotfix, then a request, and a model that drops the fix.
pub fn diverged() -> Project {
    let project = Project::calc().with_stand_in();
    project.hotfix().commit("Survive zero");
    project.request("logging").forgetful();
    project
}

#[test]
fn a_new_prompt_gets_code_an_example_and_tests() {
    let project = Project::repository().with_stand_in();
    project
        .write(".pddrc", PDDRC)
        .write(PROMPT, "Support logging.\n")
        .syncs("calc")
        .says("the tests passed")
        .says("for $0.75");
    assert_eq!((project.calls().as_str(), project.read(CODE).as_str()), ("generate example test", "logging = True\n"));
    assert!(project.has(EXAMPLE) && project.has(TEST));
    assert!(project.read(".pdd/meta/calc_python_run.json").contains("\"tests_passed\": 2"));
    project.run("log calc").says("generate done ($0.2500");
}

#[test]
fn a_dropped_hotfix_is_put_back_and_reaches_the_prompt() {
    with_and_without_fingerprints(|project| {
        project.hotfix().append(TEST, "# mine\n").commit("Survive zero");
        project.request("logging").forgetful();
        let kept = [EXAMPLE, TEST].map(|file| project.read(file));
        project.syncs("calc").says("put back 1 hand edit");
        assert_eq!(project.calls(), "generate update");
        assert!(project.read(CODE).contains(HOTFIX) && project.read(CODE).contains("logging = True"));
        assert!(
            project.read(PROMPT).contains("It must: if b == 0") && project.read(PROMPT).contains("Support logging")
        );
        assert_eq!([EXAMPLE, TEST].map(|file| project.read(file)), kept);
    });
}

#[test]
fn s30_a_hotfix_behind_a_later_sync_point_or_accept_is_protected() {
    let settle: [&dyn Fn(&Project); 3] = [
        &|project| _ = project.ask_for_validation().implement_validation().commit("Validate"),
        &|project| _ = (project.run("accept calc --reason fine").exits(0), project.commit("Accept")),
        &|project| _ = project.commit("Agree\n\nPDD-Sync: calc"),
    ];
    for settle in settle {
        with_and_without_fingerprints(|project| {
            project.hotfix().commit("Survive zero");
            settle(project);
            project.request("logging").forgetful().syncs("calc");
            assert!(project.read(CODE).contains(HOTFIX));
        });
    }
}

#[test]
fn the_index_and_git_status_show_only_the_users_and_the_units_files() {
    let project = diverged();
    project.write("staged.txt", "x").git("add staged.txt");
    let index = project.git("ls-files -s").stdout;
    project.home().write("after-generate", "env -u GIT_INDEX_FILE git status --porcelain -uall >\"$HOME/status\"");
    project.run("sync calc").exits(0);
    assert_eq!(project.git("ls-files -s").stdout, index);
    assert!(!project.home().read("status").contains("pdd"), "{}", project.home().read("status"));
    let left = Run::of(project.command("find", ". -name '.pdd-hook-*' -o -name '*.pid' -o -name '*.lock'")).stdout;
    assert_eq!(left, "");
}

#[test]
fn edits_that_will_not_merge_leave_the_file_alone_until_the_user_chooses() {
    let project = Project::clashing();
    let own = project.read(CODE);
    project.run("sync calc").exits(1).says("src/calc.py.conflict").says("--continue").says("--take-generated");
    project.run("sync calc").exits(1).says("--continue");
    assert_eq!((project.read(CODE), project.calls()), (own.clone(), "generate generate generate".to_owned()));
    project.syncs("--take-generated calc");
    assert!(project.read(CODE).contains("a // b") && !project.has("src/calc.py.conflict"));
    project.run("restore calc").exits(0);
    assert_eq!(project.read(CODE), own);
}

#[test]
fn take_generated_needs_something_to_take() {
    let project = diverged();
    project.run("sync --take-generated calc").exits(1).says("no generated version");
    assert!(!project.has(".git/pdd-hook/backups") && project.calls().is_empty());
}

#[test]
fn restore_undoes_a_sync_but_not_over_a_later_edit() {
    let project = diverged();
    let before = project.git("status --porcelain -uall").stdout + &project.git("diff").stdout;
    project.run("sync calc").exits(0);
    let synced = project.read(CODE);
    project.append(CODE, "later = 1\n").run("restore calc").exits(1).says("edited since");
    assert!(project.read(CODE).contains("later") && project.read(PROMPT).contains("It must"));
    project.write(CODE, synced).run("restore calc").exits(0);
    assert_eq!(project.git("status --porcelain -uall").stdout + &project.git("diff").stdout, before);
    project.run("restore calc").exits(1).says("no sync");
}

#[test]
fn what_the_user_saves_during_an_operation_is_kept() {
    for operation in ["generate", "update"] {
        for (file, line) in [(CODE, "saved = 1"), (PROMPT, "Support saving."), (TEST, "# saved"), (EXAMPLE, "# saved")]
        {
            let project = diverged();
            project.home().write(&format!("after-{operation}"), format!("rm \"$script\"; sed -i '2i {line}' {file}"));
            project.syncs("calc");
            assert!(project.read(file).contains(line) && project.read(CODE).contains(HOTFIX), "{operation} {file}");
            assert!(file != PROMPT || project.read(CODE).contains("saving = True"), "{operation}");
            assert!(file != CODE || project.read(PROMPT).contains("saved = 1"), "{operation}");
        }
    }
}

#[test]
fn a_failure_ends_the_run_and_the_next_repeats_nothing() {
    for (script, cause) in [("echo no credit; exit 1", "no credit"), ("exit 0", "wrote nothing")] {
        let project = diverged();
        project.home().write("before-update", script);
        project.run("sync calc").exits(1).says(cause);
        assert!(project.calls() == "generate update" && project.read(CODE).contains(HOTFIX));
        assert_ne!(project.status(""), "in_sync");
        project.home().remove("before-update");
        project.syncs("--yes");
        assert_eq!(project.calls(), "update");
    }
}

#[test]
fn failing_runs_are_repaired_or_leave_the_unit_unfinished() {
    for (marker, repair) in [("CRASH", "crash"), ("FAIL", "fix")] {
        let project = Project::calc().with_stand_in();
        project.request("logging").home().write("after-generate", format!("echo '_{marker} = 1' >>\"$output\""));
        project.run("sync calc").exits(1).says("unfinished");
        assert_eq!((project.calls(), project.status("")), (format!("generate {repair}"), "unfinished".to_owned()));
        project.home().write(&format!("after-{repair}"), format!("grep -v {marker} \"$code\" >\"$output\""));
        project.syncs("--yes");
        assert_eq!(project.calls(), repair);
    }
}

#[test]
fn fix_never_rewrites_an_existing_test() {
    let project = Project::calc().with_stand_in();
    project
        .request("logging")
        .home()
        .write("after-generate", "echo '_FAIL = 1' >>\"$output\"")
        .write("after-fix", "echo 'pass' >\"$test_output\"");
    let test = project.read(TEST);
    project.run("sync calc").exits(1).says("kept your tests/test_calc.py");
    assert_eq!(project.read(TEST), test);
}

#[test]
fn a_run_has_a_time_limit_and_no_way_to_run_claims_no_pass() {
    let project = Project::calc().with_stand_in();
    project
        .append(".pdd-hook.yaml", "timeout_seconds: 1\n")
        .request("logging")
        .home()
        .write("during-FAIL", "sleep 600");
    project.run("sync calc").exits(1).says("ran out of time");
    project
        .write("prompts/tool_go.prompt", "Support flags.\n")
        .run("sync tool")
        .exits(0)
        .says("nothing is known to pass")
        .says("run.go.test")
        .omits("passed");
    assert!(!project.has(".pdd/meta/tool_go_run.json"));
}

#[test]
fn dry_run_asking_and_the_budget_hold_operations_back() {
    let project = diverged();
    insta::assert_snapshot!(project.run("sync --dry-run").exits(0).all());
    project.run("sync").exits(1).says("estimated cost: $0.75").says("nothing was run");
    project.run("sync calc --budget 0.1").exits(1).says("budget");
    assert_eq!(project.calls(), "");
    project.home().write("after-generate", "printf 'cost\\n0.9\\n' >\"$cost\"");
    project.run("sync calc --budget 1").exits(1).says("$0.90 is used");
    Run::of(project.command("sh", &format!("-c 'echo y | {BINARY} sync'"))).exits(0);
    assert_eq!(project.calls(), "generate update");
}

#[test]
fn units_go_in_dependency_order_and_independent_ones_side_by_side() {
    let project = Project::repository().with_stand_in();
    project
        .write(".pddrc", PDDRC)
        .write("prompts/a_python.prompt", "<pdd-dependency>b_python.prompt</pdd-dependency>\nSupport a.\n");
    project.write("prompts/b_python.prompt", "Support b.\n").write("prompts/c_python.prompt", "Support c.\n");
    // b and c each wait for the other to start.
    let meet = "case $prompt in */a_*) test -f tests/test_b.py ;; *) touch \"$HOME/at-${prompt##*/}\"; \
                timeout 60 sh -c 'until [ -f ~/at-b_python.prompt ] && [ -f ~/at-c_python.prompt ]; do sleep 0.01; done' ;; esac";
    project.home().write("before-generate", meet);
    project.syncs("--yes --jobs 3").says("3 of 3 units synced");
}

#[test]
fn a_changed_include_is_regenerated_on_request() {
    let project = Project::calc().with_stand_in();
    project
        .append(PROMPT, "<include>style.md</include>\n")
        .write("style.md", "A\n")
        .commit("Include\n\nPDD-Sync: calc");
    project.write("style.md", "B\n").run("sync --yes").exits(0).says("nothing to sync");
    project.syncs("--including style.md --yes");
    assert_eq!(project.calls(), "generate");
}

#[test]
fn what_needs_a_person_or_a_missing_pdd_is_said() {
    let project = diverged();
    project.with("PDD_HOOK_PDD", "").with("PATH", "/nowhere").run("sync calc").exits(2).says("pip install pdd-cli");
    project.append(PROMPT, "<include>gone.md</include>\n").run("sync calc").exits(1).says("gone.md is missing");
    assert_eq!(project.calls(), "");
}

#[test]
fn line_endings_and_a_bom_survive_a_sync() {
    let project = diverged();
    for file in [PROMPT, CODE] {
        project.write(file, format!("\u{feff}{}", project.read(file).replace('\n', "\r\n")));
    }
    project.syncs("calc");
    for text in [PROMPT, CODE].map(|file| project.read(file)) {
        assert!(
            text.starts_with('\u{feff}') && text.contains("b == 0") && !text.replace("\r\n", "").contains('\n'),
            "{text:?}"
        );
    }
}

#[test]
fn backups_are_bounded_but_keep_the_only_copy_of_an_edit() {
    let project = Project::clashing();
    project.append(CODE, "never_committed = 1\n");
    project.run("sync calc").exits(1);
    project.syncs("--take-generated calc");
    project.home().remove("forgetful");
    for round in 0..8 {
        project.request(&format!("feature{round}")).syncs("calc");
    }
    let journals = Run::of(project.command("find", ".git/pdd-hook/backups -name journal.json")).stdout;
    assert_eq!(journals.lines().count(), 6, "the last five, and the one with the edit");
    Run::of(project.command("grep", "-rq never_committed .git/pdd-hook/backups")).exits(0);
}

#[test]
fn it_converges() {
    for seed in 0..24 {
        let (project, mut random) = (Project::calc().with_stand_in(), fastrand::Rng::with_seed(seed));
        let mut hand_written = Vec::new();
        if random.bool() {
            project.write(".gitignore", ".pdd\n");
        }
        for round in 0..3 {
            for step in 0..random.usize(1..4) {
                let name = format!("{}{round}{step}", ["retry", "cache", "audit", "locale"][random.usize(..4)]);
                match random.u8(..6) {
                    0 | 1 => _ = project.request(&name),
                    2 | 3 => hand_written.push((project.append(CODE, &format!("{name}_fix = 1\n")), name).1),
                    4 => _ = project.request(&name).append(CODE, &format!("{name} = True\n")),
                    _ => _ = project.run("accept calc --reason fine"),
                }
                random.bool().then(|| project.commit("Edit"));
            }
            let run = project.run("sync calc");
            let calls = project.calls();
            // A model with nothing to add leaves the choice to the user, who is told how to make it.
            if run.code != 0 {
                run.exits(1).says("as it was").says("pdd-hook accept");
                project.run("accept calc --reason fine").exits(0);
            }
            project.syncs("calc");
            assert!(calls.matches("generate").count() < 2 && project.calls().is_empty(), "seed {seed}: {calls}");
            assert!(hand_written.iter().all(|name| project.read(CODE).contains(&format!("{name}_fix"))), "seed {seed}");
        }
    }
}

#[test]
fn parallel_jobs_do_not_disturb_each_other_even_on_identical_files() {
    let project = Project::repository().with_stand_in();
    let write = |prompt: &str, code: &str| {
        (10..34).for_each(|at| {
            _ = project.write(&format!("prompts/u{at}_python.prompt"), prompt).write(&format!("u{at}.py"), code)
        });
    };
    write("Write.\n", "a = 1\n");
    project.commit("Add");
    write("Write.\nSupport logging.\n", "a = 1\nepsilon = 1\n");
    project.syncs("--yes --jobs 8").says("24 of 24");
}

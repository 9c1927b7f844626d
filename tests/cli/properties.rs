//! The invariants of the verdict, over generated histories.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::calc::*;
use crate::support::histories::{Edit, History, for_each_history};
use crate::support::{Project, Run};

fn at_each_staged_step(check_and_commit: impl Fn(&Project)) {
    for_each_history(|steps| {
        let mut history = History::new();
        steps.iter().for_each(|step| check_and_commit(history.stage(step)));
    });
}

/// What must not depend on whether the change is committed yet.
fn verdicts(plan: &Value) -> Vec<Vec<Value>> {
    let fields =
        ["prompt", "status", "origin", "changed", "next_operation", "manual_edits", "confidence", "changed_includes"];
    let mut verdicts = Vec::new();
    for mut unit in plan["units"].as_array().unwrap().clone() {
        for edit in unit["manual_edits"].as_array_mut().unwrap() {
            edit["commit"].take();
        }
        verdicts.push(fields.iter().map(|field| unit[field].clone()).collect());
    }
    verdicts
}

#[test]
fn the_verdict_is_the_same_from_every_interface_with_a_warm_or_cold_cache() {
    at_each_staged_step(|project| {
        let (warm, hook) = (project.plan("--staged --all"), project.run("hook pre-commit").stdout);
        assert_eq!(project.plan("--all"), warm);
        let calc = &warm["units"].as_array().unwrap().iter().find(|unit| unit["language"] == "python").unwrap();
        let status = calc["status"].as_str().unwrap();
        project.run(&format!("explain {}", calc["prompt"])).says(status);
        let is_reported = calc["origin"] == "introduced" && !matches!(status, "in_sync" | "co_edited");
        assert!(!is_reported || hook.contains(status), "{status} is not in {hook}");

        let cache = project.root.join(".git/pdd-hook/cache");
        std::fs::rename(&cache, project.outside("warm")).unwrap();
        // Packed too, with either kind of delta.
        project.git(&format!("-c repack.useDeltaBaseOffset={} repack -adfq", hook.len() % 2));
        assert_eq!(project.plan("--staged --all"), warm);
        std::fs::remove_dir_all(&cache).unwrap();
        std::fs::rename(project.outside("warm"), cache).unwrap();
        project.commit("Step");
    });
}

#[test]
fn ci_and_a_partial_clone_give_the_verdict_of_a_full_one() {
    for_each_history(|steps| {
        let mut history = History::new();
        steps.iter().for_each(|step| _ = history.stage(step).commit("Step"));
        let project = &history.project;
        let (plan, before) = (project.plan("--base HEAD~1"), project.id("HEAD~1"));
        assert_eq!(verdicts(&project.cloned("partial", "--filter=blob:none").plan("--base HEAD~1")), verdicts(&plan));

        let job = project.job("main", "push", json!({"before": before, "after": project.id("main")}));
        job.run();
        assert_eq!(verdicts(&serde_json::from_str(&job.checkout.read(&job.output("plan"))).unwrap()), verdicts(&plan));

        let (full, shallow) = (project.run("check --base HEAD~1").code, project.cloned("shallow", "--depth 2"));
        assert!(full == 0 || shallow.run("check --base HEAD~1").code != 0, "a shallow clone passes in silence");
    });
}

#[test]
fn committing_hides_nothing() {
    let seen = RefCell::new(BTreeSet::new());
    at_each_staged_step(|project| {
        let (staged, statuses) = (project.plan("--staged"), project.status("--staged --all"));
        project.commit("Step");
        assert_eq!(verdicts(&project.plan("--base HEAD~1")), verdicts(&staged));
        project.write("notes.txt", project.id("HEAD")).commit("Notes");
        assert_eq!(verdicts(&project.plan("--base HEAD~2")), verdicts(&staged));
        if !statuses.contains("co_edited") && !statuses.contains("overwritten") {
            assert_eq!(project.status("--all"), statuses);
        }
        seen.borrow_mut().extend(statuses.split(' ').map(str::to_owned));
    });
    let expected =
        ["co_edited", "code_ahead", "context_changed", "diverged", "in_sync", "new", "overwritten", "prompt_ahead"];
    assert_eq!(Vec::from_iter(seen.take()), expected, "the histories should reach each of these");
}

#[test]
fn a_formatter_changes_no_status() {
    at_each_staged_step(|project| {
        project.commit("Step");
        let before = project.status("--all");
        for file in project.git("ls-files src").stdout.lines() {
            project.write(file, project.read(file).replace('"', "'").replace(" / ", "/").replace("\ndef", "\n\ndef"));
        }
        project.commit("Format");
        assert_eq!(project.status("--all"), before);
        project.run("check --base HEAD~1 --fail-on drift").exits(0);
    });
}

#[test]
fn sync_runs_the_plan_and_converges() {
    for_each_history(|steps| {
        let mut history = History::new();
        steps.iter().for_each(|step| _ = history.stage(step).commit("Step"));
        history.edit(Edit::Request);
        let (project, prompt) = (&history.project, &history.prompt);
        let (unit, before) = (project.unit(prompt), project.read(&history.code));
        project.forgetful().run(&format!("sync {prompt}")).exits(0);
        assert_eq!(project.calls().split(' ').next(), unit["next_operation"].as_str());
        assert_eq!(project.status(prompt), "in_sync");
        let after = project.read(&history.code);
        for edit in unit["manual_edits"].as_array().unwrap() {
            let definition = format!("{} = ", edit["symbol"].as_str().unwrap());
            let line = before.lines().find(|line| line.starts_with(&definition)).unwrap_or_default();
            assert!(after.contains(line), "{line} is not in:\n{after}");
        }
    });
}

#[test]
fn checking_is_read_only() {
    let everything = |project: &Project| {
        let listing = "find . -path ./.git/pdd-hook -prune -o -type f -exec cksum {} + | sort; ls -i .git/index";
        Run::of(project.command("sh", &format!("-c '{listing}'"))).exits(0).stdout
    };
    at_each_staged_step(|project| {
        project.append(EXAMPLE, "# unstaged\n");
        let (before, code) = (everything(project), project.git("ls-files src").stdout);
        for command in ["check --all", "hook pre-commit", &format!("explain {code}")] {
            assert!(project.run(command).code < 2);
        }
        assert_eq!(everything(project), before);
        project.commit("Step");
    });
}

//! Locks, kills and resuming.

use std::process::Stdio;

use crate::support::calc::*;
use crate::support::{BINARY, Project, Run};
use crate::sync::diverged;

const OUR_LOCK: &str = ".pdd/sync_calc_python.pid";

#[test]
fn a_kill_at_every_step_loses_nothing_and_repeats_no_finished_operation() {
    let operations = ["generate", "update", "example", "test"];
    let around_pdd = (1..=operations.len()).flat_map(|number| [format!("before-{number}"), format!("after-{number}")]);
    for moment in around_pdd.chain(["during-CRASH".into(), "during-FAIL".into()]) {
        for signal in ["KILL", "INT"] {
            let project = diverged();
            project.remove(EXAMPLE).remove(TEST).append(CODE, "uncommitted = 1\n");
            project.home().write(
                &moment,
                format!("rm \"$HOME/{moment}\"; exec 0<&-; kill -{signal} \"$(cat {OUR_LOCK})\"; exit 1"),
            );
            assert_ne!(project.run("sync calc").code, 0, "{moment}");
            let is_whole = || project.read(CODE).contains(HOTFIX) && project.read(CODE).contains("uncommitted = 1");
            assert!(is_whole(), "{moment}");
            let mut finished = project.calls();
            if !moment.starts_with("during") {
                finished.truncate(finished.rfind(' ').unwrap_or(0));
            }
            project.syncs("--yes");
            assert_eq!(format!("{finished} {}", project.calls()).trim(), operations.join(" "), "{moment}");
            assert!(
                is_whole() && project.read(CODE).contains("logging") && project.read(PROMPT).contains("uncommitted"),
                "{moment}"
            );
        }
    }
}

#[test]
fn an_edit_between_a_kill_and_the_resume_is_kept_too() {
    let project = diverged();
    project.home().write("before-2", format!("rm \"$script\"; exec 0<&-; kill -KILL \"$(cat {OUR_LOCK})\"; exit 1"));
    project.run("sync calc").exits(-1);
    project.append(CODE, "meanwhile = 1\n").request("metrics").syncs("calc");
    assert!([HOTFIX, "meanwhile", "logging", "metrics"].iter().all(|text| project.read(CODE).contains(text)));
}

#[test]
fn a_held_lock_refuses_with_exit_3_and_a_surviving_child_still_holds_it() {
    let project = diverged();
    let others = format!(
        "for command in sync restore; do {BINARY} $command calc 2>>\"$HOME/said\" </dev/null || echo $? >>\"$HOME/said\"; done"
    );
    let script = format!(
        "rm \"$script\"; {others}; kill -KILL $PPID; while kill -0 $PPID 2>/dev/null; do sleep 0.01; done; {others}; touch \"$HOME/done\"; exit 1"
    );
    project.home().write("before-generate", script);
    project.run("sync calc").exits(-1);
    Run::of(
        project.command(
            "timeout",
            &format!("60 sh -c 'until [ -f ../done ]; do sleep 0.01; done; flock {OUR_LOCK} true'"),
        ),
    )
    .exits(0);
    let said = project.home().read("said");
    assert_eq!(said.lines().filter(|line| *line == "3").count(), 4, "{said}");
    assert!(said.contains("(pdd-hook)") && said.contains("left running"), "{said}");
    project.syncs("calc");
}

#[test]
fn stale_locks_are_cleared() {
    for content in ["", "garbage", "4194000"] {
        let project = diverged();
        project.write(OUR_LOCK, content).write(".pdd/locks/calc_python.lock", content).run("sync calc").exits(0);
        assert!(!project.has(OUR_LOCK) && !project.has(".pdd/locks/calc_python.lock"));
    }
}

fn race(rounds: usize) {
    let project = Project::calc().with_stand_in();
    // Every run fails, so that each holder of the lock has work to do.
    project.request("logging").home().write(
        "before-generate",
        "mkdir \"$HOME/busy\" || touch \"$HOME/overlap\"; sleep 0.02; rmdir \"$HOME/busy\"; exit 1",
    );
    let mut refused = 0;
    for round in 0..rounds {
        if round % 2 == 1 {
            project.write(OUR_LOCK, "4194000");
        }
        let racers: Vec<_> =
            (0..64).map(|_| project.command(BINARY, "sync calc").stderr(Stdio::piped()).spawn().unwrap()).collect();
        let outputs = racers.into_iter().map(|racer| racer.wait_with_output().unwrap());
        let admitted: Vec<_> = outputs.filter(|output| output.status.code() != Some(3)).collect();
        let ran = project.calls().split_whitespace().count();
        assert!(ran > 0 && !project.home().has("overlap"), "round {round}");
        assert_eq!(admitted.len(), ran, "round {round}: {admitted:?}");
        refused += 64 - ran;
    }
    assert!(refused > 0);
}

#[test]
fn racing_syncs_never_overlap() {
    race(4);
}

#[test]
#[ignore = "slow"]
fn racing_syncs_never_overlap_in_a_hundred_rounds() {
    race(100);
}

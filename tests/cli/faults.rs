//! A damaged cache or log, a crowd of hooks and a closed pipe change no verdict.

use std::process::Stdio;

use crate::support::{BINARY, Project, Run};

const STATE: [&str; 2] = [".git/pdd-hook/cache/memo", ".git/pdd-hook/log.jsonl"];

fn diverging() -> (Project, String) {
    let project = Project::stamped();
    project.hotfix().commit("Fix");
    project.ask_for_validation().git("add -A");
    let verdict = project.run("hook pre-commit").exits(0).says("diverged").all();
    (project, verdict)
}

#[test]
fn a_truncated_or_garbled_cache_or_log_changes_nothing() {
    let (project, verdict) = diverging();
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..40 {
        let file = STATE[round % 2];
        let mut content = std::fs::read(project.root.join(file)).unwrap();
        let at = random.usize(..content.len());
        if random.bool() {
            content.truncate(at)
        } else {
            content[at] ^= random.u8(1..)
        }
        assert_eq!(project.write(file, content).run("hook pre-commit").exits(0).all(), verdict);
    }
    project.run("log").exits(0).says("diverged");
}

#[test]
fn a_full_disk_or_an_unwritable_folder_blocks_nothing() {
    let (project, verdict) = diverging();
    STATE.iter().for_each(|file| _ = project.remove(file));
    // With no room for any file, every write fails.
    let without_room =
        project.command("sh", &format!("-c \"trap '' XFSZ; ulimit -f 0; exec {BINARY} hook pre-commit\""));
    assert_eq!(Run::of(without_room).exits(0).all(), verdict);
    std::fs::remove_dir_all(project.root.join(".git/pdd-hook")).unwrap();
    assert_eq!(project.write(".git/pdd-hook", "in the way").run("hook pre-commit").exits(0).all(), verdict);
}

#[test]
fn thirty_two_hooks_at_once_agree_and_log_every_decision() {
    let (project, verdict) = diverging();
    std::fs::remove_dir_all(project.root.join(".git/pdd-hook")).unwrap();
    let worktrees = (0..32).map(|number| {
        project.git(&format!("worktree add -q --detach ../w{number}"));
        let worktree = project.at(format!("../w{number}"));
        worktree.ask_for_validation().git("add -A");
        worktree.command(BINARY, "hook pre-commit")
    });
    let hooks: Vec<_> =
        worktrees.collect::<Vec<_>>().into_iter().map(|hook| std::thread::spawn(|| Run::of(hook))).collect();
    hooks.into_iter().for_each(|hook| assert_eq!(hook.join().unwrap().exits(0).all(), verdict));
    assert_eq!(project.run("log --format json").json().as_array().unwrap().len(), 32);
    assert_eq!(project.run("hook pre-commit").all(), verdict);
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let (project, _) = diverging();
    for (arguments, code) in [("check", 1), ("explain calc", 0), ("completions bash", 0), ("check --base nothing", 2)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = project
            .command(BINARY, arguments)
            .stdout(writer.try_clone().unwrap())
            .stderr(Stdio::from(writer))
            .status()
            .unwrap();
        assert_eq!(status.code(), Some(code), "{arguments}");
    }
}

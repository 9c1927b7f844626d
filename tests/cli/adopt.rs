//! Day one: `adopt`, and what `install` says about the project.

use crate::support::Project;
use crate::support::calc::*;

const BASELINE: &str = ".pdd-hook.baseline";
const GATE: &str = "check --all --fail-on drift";

fn adopt(project: &Project) {
    project.run(GATE).exits(1);
    project.run("adopt").exits(0);
    project.commit("Adopt");
    project.run(GATE).exits(0);
}

fn with_adopted_hotfix() -> Project {
    let project = Project::calc();
    project.hotfix().commit("Divide by zero");
    adopt(&project);
    project
}

/// One unit of each status that can be old.
fn neglected() -> Project {
    let project = Project::calc();
    for name in ["asked", "fixed", "deleted", "includer", "fine"] {
        project.write(&format!("prompts/{name}_python.prompt"), format!("The {name} module.\n\nrun() returns 1.\n"));
        project.write(&format!("src/{name}.py"), "def run():\n    return 1\n");
    }
    project.append("prompts/includer_python.prompt", "<include>style.md</include>\n").write("style.md", "Be brief.\n");
    project.commit("Add units");
    project.hotfix().write("src/fixed.py", "def run():\n    return 2\n").remove("src/deleted.py").commit("Fix");
    project.ask_for_validation().append("prompts/asked_python.prompt", "\nAdd `stop()`, which must return 0.\n");
    project.write("prompts/unbuilt_python.prompt", "Write.\n");
    project.write("prompts/looped_python.prompt", "<include>prompts/looped_python.prompt</include>\n").commit("Ask");
    project.write("style.md", "Be thorough.\n").commit("Restyle");
    project
}

#[test]
fn every_old_finding_stops_failing_and_is_still_counted() {
    let project = neglected();
    let installed = project.run("install").exits(0).all();
    let adopted = project.run("adopt").exits(0).all();
    assert_eq!(project.git("status --porcelain").stdout, format!("?? {BASELINE}\n"));
    let uncommitted = project.run(GATE).exits(0).all();
    project.commit("Adopt").says_nothing();
    assert_eq!(project.run(GATE).exits(0).all(), uncommitted);
    project.cloned("clone", "").run(GATE).exits(0);
    project.run("adopt").exits(0).says("nothing to adopt");
    project.run("install").exits(0).says("1 in_sync, 7 adopted").says("commit as usual");
    project.run("doctor").exits(0);
    insta::assert_snapshot!([installed, adopted, project.read(BASELINE), uncommitted].join("\n"));
}

#[test]
fn old_hand_edits_are_waived_and_stay_protected() {
    let project = with_adopted_hotfix();
    assert_eq!(project.each("/manual_edits/0/fate", "calc"), "waived");
    assert_eq!(project.each("/adopted", "calc"), "code_ahead");
    project.run("explain calc").says("pdd-hook adopt");
    project.ask_for_validation().implement_validation().drop_hotfix().commits_as("overwritten");
    project.run("check --base HEAD~1").exits(1).says("Divide by zero");
}

#[test]
fn anything_new_is_reported_without_the_old() {
    let project = with_adopted_hotfix();
    let unit = project.implement_validation().commits_as("code_ahead");
    assert_eq!((unit["origin"].as_str(), unit.get("adopted")), (Some("introduced"), None));
    project.run(GATE).exits(1).says("add in src/calc.py").omits("divide");

    let project = neglected();
    adopt(&project);
    project.write("style.md", "Be kind.\n").run("check").says("context_changed");
    project.write("prompts/copy_python.prompt", "Write.\n").run("check --fail-on drift").exits(1).says("copy_python");
}

#[test]
fn an_adopted_gap_in_the_interface_does_not_come_back_with_the_next_edit() {
    let project = Project::calc();
    let interface = r#"{"type": "module", "module": {"functions": [{"name": "negate", "signature": "(a)"}]}}"#;
    project.append(PROMPT, &format!("\n<pdd-interface>\n{interface}\n</pdd-interface>\n")).commit("Declare");
    project.run(GATE).says("negate");
    adopt(&project);
    project.ask_for_validation().implement_validation().commits_as("co_edited");
    project.replace(PROMPT, "negate", "square").commits_as("prompt_ahead");
}

#[test]
fn a_pull_request_cannot_excuse_itself() {
    for is_first in [true, false] {
        let project = if is_first { Project::calc() } else { with_adopted_hotfix() };
        project.git("checkout -q -b feature");
        project.implement_validation().write("prompts/unbuilt_python.prompt", "Write.\n").commit("Edit");
        adopt(&project);
        assert_eq!(project.status("--base main"), "code_ahead new");
        project.run("check --base main --fail-on drift").exits(1);
        project.run(&format!("{GATE} --base main")).exits(1);
    }
}

#[test]
fn a_pull_request_that_only_adopts_passes_and_survives_a_squash() {
    let project = neglected();
    project.git("checkout -q -b feature");
    adopt(&project);
    project.run("check --base main --fail-on drift").says_nothing();
    project.git("checkout -q main");
    project.write("src/fixed.py", "def run():\n    return 2\n\n\ndef extra():\n    return 3\n").commit("Meanwhile");
    project.git("merge -q --squash feature");
    project.commit("Adopt");
    project.run(GATE).exits(1).says("1 drifted").says("extra in src/fixed.py").omits("earlier run");
}

#[test]
fn a_branch_from_before_the_baseline_brings_only_its_own_drift() {
    let project = Project::calc();
    project.hotfix().commit("Divide by zero");
    project.on_branch("feature", Project::implement_validation);
    adopt(&project);
    project.git("merge -q --no-edit feature");
    project.run(GATE).exits(1).says("add in src/calc.py").omits("divide");
}

#[test]
fn a_moved_unit_stays_adopted_and_a_deleted_line_brings_its_finding_back() {
    let project = with_adopted_hotfix();
    project.git(&format!("mv {PROMPT} prompts/sums_python.prompt"));
    project.git(&format!("mv {CODE} src/sums.py"));
    project.commit("Rename");
    project.run(GATE).exits(0).says("adopted 1 unit");
    project.replace(BASELINE, "code_ahead", "# code_ahead").run(GATE).exits(1).says("divide");
}

#[test]
fn adopting_again_keeps_the_earlier_lines_and_leaves_uncommitted_work_new() {
    let project = with_adopted_hotfix();
    project.write("prompts/unbuilt_python.prompt", "Write.\n").commit("Ask");
    project.implement_validation().run("adopt").exits(0).says("adopted 1 unit: 1 new");
    project.run(GATE).exits(1).says("add in src/calc.py").omits("divide");
}

#[test]
fn a_unit_that_rests_on_an_ignored_fingerprint_passes_in_other_clones() {
    let project = Project::calc();
    project.write(".gitignore", ".pdd/\n").hotfix().stamp("test").commit("Fix");
    project.run("adopt").exits(0).says("fingerprints that git ignores");
    project.commit("Adopt");
    project.cloned("clone", "").run(GATE).exits(0);
}

#[test]
fn a_baseline_is_read_with_any_line_ending_and_a_bad_line_is_named() {
    let project = with_adopted_hotfix();
    let content = project.read(BASELINE);
    project.write(BASELINE, format!("\u{feff}{}", content.replace('\n', "\r\n"))).run(GATE).exits(0);
    project.write(BASELINE, format!("{content}<<<<<<< HEAD\n")).run(GATE).exits(2).says(".pdd-hook.baseline:4");
    project.run("install").exits(0).says("the project could not be checked");
}

#[test]
fn adopt_needs_a_commit_and_the_whole_history() {
    let project = Project::repository();
    project.run("install").exits(0).says("no units yet");
    project.write_calc().run("adopt").exits(2).says("no commit to adopt");
    project.commit("Add calc");
    project.hotfix().commit("Fix");
    let shallow = project.cloned("shallow", "--depth 1");
    shallow.run("adopt").exits(2).says("git fetch --unshallow");
    assert!(!shallow.has(BASELINE));
}

//! Two branches that both wrote one unit's fingerprint.

use serde_json::Value;

use crate::support::calc::*;
use crate::support::{Project, sha256};

const ATTRIBUTES: &str = ".git/info/attributes";

fn accept<'a>(project: &'a Project, reason: &str) -> &'a Project {
    project.run(&format!("accept calc --reason {reason}")).exits(0);
    project
}

fn fingerprint(project: &Project) -> Value {
    serde_json::from_str(&project.read(FINGERPRINT)).unwrap()
}

/// Main has an accepted hotfix. The branch `feature`, from before it, is checked out.
fn forked(project: &Project) -> &Project {
    project.run("install").exits(0);
    project.git("branch feature");
    accept(project.hotfix(), "Zero").commit("Hotfix");
    project.git("checkout -q feature");
    project
}

const WAYS_TO_COMBINE: [&[&str]; 5] = [
    &["merge -q --no-edit main"],
    &["rebase -q main"],
    &["checkout -q main", "cherry-pick main..feature"],
    &["checkout -q main", "merge -q --squash feature", "commit -q -m Squash"],
    // As a hosting service squashes a pull request, with no driver.
    &["merge -q --no-edit main", "reset -q --soft main", "commit -q -m Squash"],
];

fn combine(project: &Project, way: &[&str]) {
    for command in way {
        project.git(command);
    }
}

#[test]
fn two_acceptances_combine_in_any_way_and_both_edits_stay_waived() {
    for way in WAYS_TO_COMBINE {
        both(|project| {
            forked(project).implement_validation().commit("Validate");
            accept(project, "Checked").commit("Accept");
            combine(project, way);
            let unit = project.unit("calc");
            let fates: Vec<_> = unit["manual_edits"].as_array().unwrap().iter().map(|edit| &edit["fate"]).collect();
            assert_eq!(unit["status"], "in_sync", "{way:?}");
            assert_eq!(fates, ["waived", "waived"], "{way:?}");
            assert_eq!(fingerprint(project)["code_hash"], sha256(project.read(CODE)), "{way:?}");
        });
    }
}

#[test]
fn a_merge_keeps_both_reasons_and_shows_reviewers_only_the_branchs_own() {
    let project = Project::stamped();
    accept(forked(&project).implement_validation(), "Checked").commit("Validate");
    project.git("merge -q --no-edit main");
    assert_eq!(fingerprint(&project)["pdd_hook"]["accepted"], "Checked; Zero");
    project.run("check --base main --format markdown").exits(0).says("Checked").omits("Zero");
}

#[test]
fn a_sync_and_an_acceptance_combine_and_the_hand_edit_stays_protected() {
    for way in WAYS_TO_COMBINE {
        let project = Project::stamped();
        forked(&project).ask_for_validation().implement_validation().stamp("test").commit("Sync");
        combine(&project, way);
        assert_eq!(project.status("calc"), "in_sync", "{way:?}");
        assert_eq!(fingerprint(&project)["prompt_hash"], sha256(project.read(PROMPT)), "{way:?}");
        assert_eq!(project.drop_hotfix().stamp("generate").status(""), "overwritten", "{way:?}");
    }
}

#[test]
fn an_edit_that_neither_side_accepted_stays_open() {
    for way in WAYS_TO_COMBINE {
        let project = Project::stamped();
        accept(forked(&project).implement_validation(), "Checked").commit("Validate");
        project.git("checkout -q main");
        project.append(CODE, "\n\ndef negate(a):\n    return -a\n").commit("Negate");
        project.git("checkout -q feature");
        combine(&project, way);
        project.run("check calc").says("code_ahead").says("negate");
    }
}

#[test]
fn merging_an_acceptance_does_not_excuse_a_branch_that_wiped_out_an_edit() {
    let project = Project::stamped();
    project.run("install").exits(0);
    accept(project.hotfix(), "Zero").commit("Hotfix");
    project.git("branch feature");
    accept(project.write(CODE, format!("LIMIT = 3\n\n\n{}", project.read(CODE))), "Limit").commit("Limit");
    project.git("checkout -q feature");
    project.drop_hotfix().stamp("generate").commit("Regenerate");
    project.git("merge -q --no-edit main");
    assert_eq!(fingerprint(&project)["pdd_hook"]["accepted_in_part"], "Limit");
    project.run("check --base main").exits(1).says("overwritten");
}

#[test]
fn only_the_code_is_left_to_resolve_when_it_conflicts() {
    let project = Project::stamped();
    accept(forked(&project).replace(CODE, "a / b", "a // b"), "Floor").commit("Floor");
    project.try_git("merge main").exits(1);
    assert_eq!(project.git("diff --name-only --diff-filter=U").stdout, format!("{CODE}\n"));
    assert_eq!(project.read(FINGERPRINT), project.git(&format!("show main:{FINGERPRINT}")).stdout);
}

#[test]
fn without_the_binary_the_conflict_is_marked_and_staging_the_markers_is_reported() {
    let project = Project::stamped();
    accept(forked(&project).implement_validation(), "Checked").commit("Validate");
    project.replace(".git/config", "pdd-hook merge-fingerprint", "gone merge-fingerprint");
    project.try_git("merge main").exits(1);
    project.git("add -A");
    project.run("check --staged").exits(1).says(&format!("{FINGERPRINT}:3: the fingerprint holds conflict markers"));
    project.commit("Merge").says("conflict markers");
    project.run("check --base main").exits(1).says("conflict markers");
}

#[test]
fn a_side_that_is_not_json_is_merged_as_text() {
    let project = Project::stamped();
    forked(&project).write(FINGERPRINT, "notes\n").commit("Spoil");
    project.try_git("merge main").exits(1).says("one side is not a JSON object");
    assert!(project.read(FINGERPRINT).starts_with("<<<<<<< ours\nnotes\n"));
}

#[test]
fn the_driver_is_registered_beside_the_users_attributes_and_removed_again() {
    let project = Project::calc();
    let config = project.read(".git/config");
    project.write(ATTRIBUTES, "*.bin binary\r\n*.md text").run("install").exits(0);
    project.run("install").exits(0).says("merge driver for fingerprints: already installed");
    project.git(&format!("check-attr merge nested/{FINGERPRINT}")).says("merge: pdd-hook");
    project.git("status --porcelain").says_nothing();
    project.run("doctor").omits("merge driver");
    project.run("uninstall").exits(0);
    assert_eq!(
        (project.read(ATTRIBUTES).as_str(), project.read(".git/config")),
        ("*.bin binary\r\n*.md text\n", config)
    );

    project.run("install").exits(0);
    project.remove(ATTRIBUTES).run("doctor").exits(0).says("no merge driver is registered");
}

//! What a reviewer sees of waivers and of dropped hand edits.

use crate::support::Project;
use crate::support::calc::*;

/// A hotfix on main, and a branch from there.
fn branch_after_hotfix() -> Project {
    let project = Project::calc();
    project.hotfix().commit("Survive zero");
    project.git("checkout -q -b feature");
    project
}

fn regenerate(project: &Project) -> &Project {
    project.ask_for_validation().implement_validation().drop_hotfix()
}

#[track_caller]
fn markdown(project: &Project, arguments: &str, exit_code: i32) -> String {
    project.run(&format!("check --format markdown {arguments}")).exits(exit_code).stdout
}

#[test]
fn a_wipe_out_shows_its_lines_before_and_after_it_is_waived() {
    let project = branch_after_hotfix();
    regenerate(&project).commit("Validate");
    let unwaived = markdown(&project, "--base main", 1);
    project.commit("Zero must raise\n\nPDD-Sync: calc");
    insta::assert_snapshot!(unwaived + "\n" + &markdown(&project, "--base main", 0));
}

#[test]
fn a_waiver_shows_the_requests_and_edits_that_it_passes_over() {
    let project = branch_after_hotfix();
    project.ask_for_validation().commit("Ask");
    project.append(CODE, "LIMIT = 1\n").run("accept calc --reason 'Read both'").exits(0);
    insta::assert_snapshot!(markdown(&project, "", 0));
    project.commit("Accept");
    let waiver = &project.unit("--base main")["waivers"][0];
    assert_eq!((&waiver["kind"], &waiver["commit"]["subject"]), (&"accept".into(), &"Accept".into()));
    assert_eq!(waiver["edits"].as_array().unwrap().len(), 2);
}

#[test]
fn a_waived_loss_is_shown_however_the_commits_are_cut() {
    let in_one_commit: fn(&Project) = |project| _ = regenerate(project);
    let code_first: fn(&Project) = |project| {
        project.implement_validation().drop_hotfix().commit("Code");
        project.ask_for_validation().commit("Prompt");
    };
    let same_prompt: fn(&Project) = |project| _ = project.drop_hotfix().stamp("generate");
    for change in [in_one_commit, code_first, same_prompt] {
        let project = branch_after_hotfix();
        change(&project);
        project.run("accept calc --reason 'Zero must raise'").exits(0);
        project.commit("Accept");
        project.write("NOTES.md", "Later.\n").commit("Later");
        let view = markdown(&project, "--base main", 0);
        assert!(view.contains("1 unit waived, 1 hand edit dropped") && view.contains("-    if b == 0:"), "{view}");
    }
}

#[test]
fn a_waiver_belongs_only_to_the_change_that_brings_it() {
    let project = branch_after_hotfix();
    regenerate(&project).run("accept calc --reason 'Zero must raise'").exits(0);
    project.commit("Validate");
    project.append(CODE, "LIMIT = 1\n").commit("Limit");
    let unit = project.unit("--base HEAD~1");
    assert!(unit.get("waivers").is_none() && unit.get("dropped_edits").is_none(), "{unit:#}");
    assert_eq!(project.unit("--base main")["waivers"][0]["reason"], "Zero must raise");
}

#[test]
fn an_acceptance_that_is_out_of_date_waives_nothing() {
    let project = branch_after_hotfix();
    project.append(CODE, "LIMIT = 1\n").run("accept calc --reason 'Read both'").exits(0);
    let unit = project.append(CODE, "OTHER = 2\n").unit("");
    assert!(unit["status"] == "code_ahead" && unit.get("waivers").is_none(), "{unit:#}");
}

#[test]
fn a_plain_revert_is_folded_away() {
    insta::assert_snapshot!(markdown(branch_after_hotfix().drop_hotfix(), "", 0));
}

#[test]
fn units_that_one_reason_covers_share_a_row() {
    let project = Project::calc();
    for number in 0..7 {
        project.write(&format!("prompts/u{number}_python.prompt"), "<include>style.md</include>\nWrite it.\n");
        project.write(&format!("src/u{number}.py"), "pass\n");
    }
    project.write("style.md", "Be brief.\n").commit("Add");
    project.append("style.md", "Be kind.\n").run("accept --including style.md --reason 'Only tone'").exits(0);
    insta::assert_snapshot!(markdown(&project, "", 0));
}

#[test]
fn reasons_and_lines_stay_text() {
    let project = Project::calc();
    let note = "NOTE = '''\n```\n<img src=x> @ann\n'''\n";
    project.append(CODE, note).commit("</details><img src=x>");
    project.replace(CODE, note, "").run("accept calc --reason '| <img src=x>\n# @ann'").exits(0);
    insta::assert_snapshot!(markdown(&project, "", 0));
}

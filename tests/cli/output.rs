//! What people and programs read.

use crate::support::Project;
use crate::support::calc::*;

/// A change with a finding of most kinds.
pub fn troubled() -> Project {
    let project = Project::repository();
    project.write_calc().write("context/style.md", "Be brief.\n");
    for name in ["auth", "billing", "cart", "db", "email", "feed"] {
        project
            .write(&format!("prompts/{name}_python.prompt"), "<include>context/style.md</include>\nWrite it.\n")
            .write(&format!("src/{name}.py"), "pass\n");
    }
    project.commit("Add");
    project.hotfix().append("src/feed.py", "PAGE_SIZE = 20\n").commit("Survive zero");
    project
        .ask_for_validation()
        .append("context/style.md", "Use types.\n")
        .write("prompts/new_go.prompt", "Write it.\n");
    project
        .append("prompts/feed_python.prompt", "Sort newest first.\n")
        .write("src/feed.py", "pass\nitems.sort(key=newest, reverse=True)\n");
    project
}

#[test]
fn text_is_worst_first_and_grouped_by_cause() {
    let project = troubled();
    insta::assert_snapshot!(project.run("check").exits(1).all());
    insta::assert_snapshot!("all", project.run("check --all").exits(1).all());
}

#[test]
fn json_is_the_contract() {
    let project = Project::stamped();
    project.hotfix().commit("Survive zero");
    insta::assert_snapshot!(project.ask_for_validation().run("check --format json").exits(1).all());
}

#[test]
fn explain_shows_files_sync_point_commits_diffs_and_verdict() {
    insta::assert_snapshot!(troubled().at("src").run("explain calc.py").exits(0).all());
}

#[test]
fn colour_needs_a_terminal_and_yields_to_no_color() {
    let project = Project::calc();
    project.hotfix().run("check").omits("\x1b");
    let forced = project.with("CLICOLOR_FORCE", "1");
    forced.run("check").says("\x1b[");
    forced.with("NO_COLOR", "1").run("check").omits("\x1b");
}

#[test]
fn the_published_schema_is_current() {
    let published = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/plan.schema.json")).unwrap();
    assert!(Project::folder().run("schema").stdout == published, "run: cargo run -- schema > docs/plan.schema.json");
}

#[test]
fn the_log_tells_a_units_history_and_leaves_the_working_tree_clean() {
    let project = Project::calc();
    project.run("install").exits(0);
    project.hotfix().write("prompts/other_go.prompt", "Write.\n").commit("Fix");
    assert_eq!(project.git("status --porcelain").stdout, "");
    project.ask_for_validation().run("check").exits(1);
    project.run("accept calc --reason 'read both'").exits(0);
    insta::with_settings!({filters => vec![(r"\d{4}-\S+Z", "[time]")]}, {
        insta::assert_snapshot!(project.run("log").all() + "\n" + &project.run("log calc --verbose").all());
    });
    assert_eq!(project.run(&format!("log {CODE} --format json")).json()[0]["changed_files"][0], CODE);
}

#[test]
fn the_log_is_bounded() {
    let project = Project::calc();
    project.hotfix().run("check").exits(0);
    project.write(".git/pdd-hook/log.1.jsonl", "oldest").append(".git/pdd-hook/log.jsonl", &"\n".repeat(5 << 20));
    project.ask_for_validation().run("check").exits(1);
    assert!(project.read(".git/pdd-hook/log.jsonl").len() < 1000);
    project.run("log").says("code_ahead").says("diverged").omits("warning");
}

#[test]
fn one_deleted_include_is_one_finding() {
    insta::assert_snapshot!(troubled().remove("context/style.md").run("check auth billing cart db").exits(1).all());
}

//! `check --all --format html`.

use crate::support::calc::*;
use crate::support::{Project, Run, tool};

const MARKUP: &str = "</script><img src=x onerror=alert(1)>";
const FEED: &str = "src/web/feed.py";

fn on(project: &Project, day: &str) -> Project {
    let time = format!("2026-{day}T00:00:00Z");
    project.with("GIT_AUTHOR_DATE", &time).with("GIT_COMMITTER_DATE", &time)
}

/// Two units in two folders, and three hand edits over some months.
fn with_history() -> Project {
    let project = Project::repository();
    project.write_calc().write("prompts/web/feed_python.prompt", "Write it.\n").write(FEED, "pass\n");
    on(&project, "08-01").commit("Add");
    on(&project, "08-23").hotfix().commit("Survive zero");
    let bob = on(&project, "10-31").with("GIT_AUTHOR_NAME", "bob").with("GIT_AUTHOR_EMAIL", "bob@example.com");
    bob.append(FEED, "BANNER = '<img src=y>'\n").commit(MARKUP);
    on(&project, "11-22").append(CODE, "LIMIT = 1\n").commit("Limit");
    on(&project, "12-01").write(".mailmap", "Robert Ray <bob@example.com>\n").ask_for_validation().commit("Ask");
    project
}

#[track_caller]
fn report(project: &Project) -> String {
    project.run("check --all --format html --fail-on never").exits(0).stdout
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

/// What each bar of the trend says.
fn trend(page: &str) -> Vec<&str> {
    let titles = between(page, "id=\"trend\"", "</svg>").split("<title>").skip(1);
    titles.map(|title| title.split_once('<').unwrap().0).collect()
}

#[test]
fn edits_have_their_age_mapped_author_and_lines_as_text() {
    let project = with_history();
    let page = report(&project);
    assert!(!page.contains("<img"));
    insta::assert_snapshot!(between(&page, "<tbody>", "</tbody>").replace("<td", "\n<td").replace("</tr>", "</tr>\n"));
    assert!(page == report(&project), "the cache or the clock changed the report");
    project.run("check --all --format html").exits(1);
}

#[test]
fn the_trend_is_what_check_would_have_said_then() {
    insta::assert_snapshot!(trend(&report(&with_history())).join("\n"));
}

#[test]
fn a_time_of_broken_configuration_is_a_gap_in_the_trend() {
    let project = Project::repository();
    on(&project, "11-01").write_calc().commit("Add");
    on(&project, "11-10").write(".pddrc", "contexts: [").commit("Break");
    on(&project, "12-01").write(".pddrc", PDDRC).commit("Mend");
    let expected = ["2026-11-03: 0 of 1 unit", "2026-11-17: could not be checked", "2026-12-01: 0 of 1 unit"];
    assert_eq!(trend(&report(&project)), expected);
}

#[test]
fn adopted_drift_is_still_counted() {
    let project = with_history();
    project.run("adopt").exits(0);
    on(&project, "12-02").commit("Adopt");
    let page = report(&project);
    assert_eq!(trend(&page).last(), Some(&"2026-12-02: 2 of 2 units, 2 adopted"));
    assert!(page.contains("<dt>Adopted</dt><dd>2</dd>") && page.contains("it was adopted as diverged"));
}

#[test]
fn it_works_without_units_commits_or_git() {
    assert!(report(&Project::repository()).contains("No units were found"));
    assert!(report(Project::folder().write_calc()).contains("needs two weeks of history"));
    assert!(report(Project::calc().hotfix()).contains("not committed"));
    assert!(report(&with_history().cloned("shallow", "--depth=2")).contains("Warning: this clone is shallow"));
}

#[test]
fn it_needs_every_unit() {
    for arguments in ["", "--all calc"] {
        Project::calc().run(&format!("check --format html {arguments}")).exits(2).says("check --all --format html");
    }
}

#[test]
fn the_action_reports_on_the_whole_project_from_a_shallow_checkout() {
    let remote = with_history();
    remote.on_branch("feature", |project| project.write("NOTES.md", "Notes.\n"));
    let job = remote.pull_request("feature").with("INPUT_HTML", "true");
    assert_eq!(job.finds(0), "");
    let page = job.checkout.read(&job.output("html"));
    assert!(page.contains("Robert Ray") && page.contains("Survive zero") && !page.contains("Warning:"));
}

fn browse(project: &Project, scenario: &str) {
    let node = tool("node");
    let playwright = node.parent().unwrap().join("../lib/node_modules/playwright-core");
    project.write("../report.html", report(project));
    let mut command = project.command(&node, "");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/browser/report.mjs"));
    command.arg(tool("chromium")).arg(playwright).arg(scenario).arg(project.outside("report.html"));
    Run::of(command).exits(0);
}

#[test]
#[ignore = "needs Chromium"]
fn review_tools_sort_and_filter_it_by_keyboard_while_markup_stays_text() {
    browse(&with_history(), "small");
}

#[test]
#[ignore = "needs Chromium"]
fn review_tools_page_through_ten_thousand_units() {
    let project = Project::repository();
    let name = |unit: usize| format!("area{}/unit{unit}", unit / 50);
    for unit in 0..10_000 {
        project.write(&format!("prompts/{}_python.prompt", name(unit)), "Write it.\n");
        project.write(&format!("src/{}.py", name(unit)), "pass\n");
    }
    project.write(".pddrc", PDDRC).commit("Add");
    for unit in (0..10_000).step_by(10) {
        project.append(&format!("src/{}.py", name(unit)), "LIMIT = 1\n");
    }
    project.commit("Limit");
    browse(&project, "large");
}

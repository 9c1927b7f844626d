//! The lists of open hand edits and of units that need attention. The script sorts and filters them by their `data-`.

use std::cmp::Reverse;

use maud::{Html, html};

use super::category::Category;
use super::{date, folder};
use crate::engine::{Survey, SurveyedEdit};
use crate::report::waivers;
use crate::text::{count, printable};
use crate::verdict::plan::{EditLines, Plan, UnitPlan};

/// The other rows start hidden, because laying out thousands would take a browser seconds.
const PAGE_ROWS: usize = 50;
const LINES_SHOWN: usize = 8;
const DAY_SECONDS: i64 = 24 * 3600;

pub fn edits(survey: &Survey) -> Html {
    let now = survey.newest.as_ref().map_or(0, |commit| commit.time);
    let rows = html! { @for (at, edit) in survey.edits.iter().enumerate() { (edit_row(edit, now, at >= PAGE_ROWS)) } };
    html! {
        section #edits {
            h2 { "Open hand edits" }
            @if survey.edits.is_empty() {
                p .quiet { "No hand edit is open." }
            } @else {
                p .quiet { "No prompt records these, so a plain regeneration would wipe them out." }
                (table(&["Age", "Author", "Where", "Commit", "Lines"], rows))
            }
        }
    }
}

fn edit_row(surveyed: &SurveyedEdit, now: i64, is_hidden: bool) -> Html {
    let SurveyedEdit { edit, time, .. } = surveyed;
    let author = edit.commit.as_ref().map_or_else(String::new, |commit| printable(&commit.author));
    let age = time.map_or(0, |time| now.saturating_sub(time).max(0));
    html! {
        tr hidden[is_hidden] data-folder=(folder(&surveyed.prompt)) data-status=(surveyed.status.name())
            data-author=(author) {
            td data-key=(age) title=[time.map(date)] { (count((age / DAY_SECONDS) as usize, "day")) }
            td { (author) }
            td {
                code { (printable(&surveyed.location.to_string())) } " "
                div .quiet { (printable(waivers::symbol(&edit.symbol))) }
            }
            td {
                @match &edit.commit {
                    Some(commit) => { (printable(&commit.subject)) " " div .quiet { code { (format!("{:.9}", commit.id)) } } }
                    None => { "not committed" }
                }
            }
            td data-key=(edit.lines.len()) { (lines(edit)) }
        }
    }
}

fn lines(edit: &EditLines) -> Html {
    let shown: Vec<_> = edit.lines.iter().take(LINES_SHOWN).map(|line| printable(line)).collect();
    let indent = shown.iter().map(|line| line.len() - line.trim_start_matches(' ').len()).min().unwrap_or(0);
    let (class, sign) = if edit.was_removal { ("removed", "- ") } else { ("added", "+ ") };
    html! {
        pre .(class) { @for line in &shown { (sign) (&line[indent..]) "\n" } }
        @if edit.lines.len() > shown.len() { div .quiet { "and " (count(edit.lines.len() - shown.len(), "more line")) } }
    }
}

pub fn units(plan: &Plan) -> Html {
    let mut units: Vec<_> = plan.units.iter().filter(|unit| Category::of(unit) != Category::InSync).collect();
    units.sort_by_key(|unit| (Reverse(Category::of(unit)), &unit.prompt));
    let rows = html! { @for (at, unit) in units.iter().enumerate() { (unit_row(unit, at >= PAGE_ROWS)) } };
    html! {
        section #units {
            h2 { "Units that are not in sync" }
            @if units.is_empty() {
                p .quiet { "There are none." }
            } @else {
                (table(&["Status", "Prompt", "Why", "Next"], rows))
            }
        }
    }
}

fn unit_row(unit: &UnitPlan, is_hidden: bool) -> Html {
    let category = Category::of(unit);
    html! {
        tr hidden[is_hidden] data-folder=(folder(&unit.prompt)) data-status=(category.name()) {
            td data-key=(category.rank()) { (category.badge()) }
            td { code { (printable(&unit.prompt)) } }
            td { (printable(&unit.reason)) }
            td { @if let Some(command) = &unit.command { code { (printable(command)) } } }
        }
    }
}

/// The rows come in descending order of the first column.
fn table(columns: &[&str], rows: Html) -> Html {
    html! {
        div .scroll {
            table data-page=(PAGE_ROWS) {
                thead { tr {
                    @for (at, column) in columns.iter().enumerate() {
                        th scope="col" aria-sort=[(at == 0).then_some("descending")] { button type="button" { (column) } }
                    }
                } }
                tbody { (rows) }
            }
        }
        p .pager { output {} " " button type="button" hidden { "Show more" } }
    }
}

//! A whole project on one page, which loads nothing. maud escapes all text, and the script reads only the page.

mod map;
mod tables;
mod treemap;
mod trend;

use std::collections::BTreeSet;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::sarif::meaning;
use crate::engine::Survey;
use crate::path;
use crate::text::{count, printable};
use crate::verdict::plan::{Level, Plan, Status};

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub fn render(plan: &Plan, survey: &Survey) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Prompts and code: pdd-hook report" }
                style { (PreEscaped(include_str!("report.css"))) }
                noscript { style { "tr[hidden] { display: table-row } #filters { display: none }" } }
            }
            body {
                a .skip href="#filters" { "Skip to the lists" }
                main {
                    (heading(plan, survey))
                    div .pictures {
                        section { h2 { "By folder and status" } (map::render(plan)) (legend(plan, survey)) }
                        section { h2 { "Drift over time" } (trend::render(&survey.trend)) }
                    }
                    (filters(plan, survey))
                    (tables::edits(survey))
                    (tables::units(plan))
                }
                script type="module" { (PreEscaped(include_str!("report.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}

fn heading(plan: &Plan, survey: &Survey) -> Markup {
    let units_at = |level| plan.units.iter().filter(|unit| unit.status.level() == level).count();
    let figures = [
        (plan.units.len(), "Units"),
        (units_at(Level::Conflict), "In conflict"),
        (units_at(Level::Drift), "Drifted"),
        (survey.edits.len(), "Open hand edits"),
    ];
    html! {
        header {
            div {
                h1 { "Prompts and code" }
                @if let Some(commit) = &survey.newest {
                    p .quiet { "As of " (date(commit.time)) ", commit " code { (commit.id.short()) } }
                }
            }
            dl { @for (number, name) in figures { div { dt { (name) } dd { (number) } } } }
        }
        @for warning in &plan.warnings { p .warning { "Warning: " (printable(warning)) } }
    }
}

/// The statuses that some unit has, worst first, each with how many have it.
fn tally(statuses: impl Iterator<Item = Status> + Clone) -> Vec<(Status, usize)> {
    let counted =
        Status::ALL.iter().rev().map(|wanted| (*wanted, statuses.clone().filter(|one| one == wanted).count()));
    counted.filter(|(_, units)| *units > 0).collect()
}

/// It serves the trend too, so it has the statuses that only earlier bars show.
fn legend(plan: &Plan, survey: &Survey) -> Markup {
    let earlier = survey.trend.iter().flat_map(|sample| sample.statuses.iter().flatten());
    let mut shown: BTreeSet<Status> = earlier.copied().filter(|status| status.level() >= Level::Drift).collect();
    shown.extend(plan.units.iter().map(|unit| unit.status));
    html! {
        ul .legend {
            @for status in shown.into_iter().rev() {
                li { (badge(status)) " " b { (plan.units.iter().filter(|unit| unit.status == status).count()) } }
            }
        }
    }
}

fn badge(status: Status) -> Markup {
    html! { span .badge .(status.name()) title=(meaning(status)) { (status.name()) } }
}

fn filters(plan: &Plan, survey: &Survey) -> Markup {
    let folders: BTreeSet<_> = plan.units.iter().map(|unit| folder(&unit.prompt)).collect();
    let commits = survey.edits.iter().filter_map(|surveyed| surveyed.edit.commit.as_ref());
    let authors: BTreeSet<_> = commits.map(|commit| printable(&commit.author)).collect();
    let statuses = tally(plan.units.iter().map(|unit| unit.status)).into_iter();
    let statuses = statuses.filter(|(status, _)| *status != Status::InSync).map(|(status, _)| status.to_string());
    html! {
        search #filters tabindex="-1" {
            label { "Search" input type="search" name="text" placeholder="file, symbol, subject or code"; }
            (choice("Folder", "folder", folders.into_iter()))
            (choice("Status", "status", statuses))
            (choice("Author", "author", authors.into_iter()))
        }
    }
}

fn choice(label: &str, name: &str, values: impl Iterator<Item = String>) -> Markup {
    html! {
        label {
            (label)
            select name=(name) {
                option value="" { "All" }
                @for value in values { option value=(value) { (value) } }
            }
        }
    }
}

fn folder(prompt: &str) -> String {
    format!("{}/", printable(path::parent(prompt)))
}

fn units(number: usize) -> String {
    count(number, "unit")
}

fn date(seconds: i64) -> String {
    formatted(seconds, "%Y-%m-%d")
}

fn formatted(seconds: i64, format: &str) -> String {
    jiff::Timestamp::from_second(seconds).map_or_else(|_| "?".to_owned(), |time| time.strftime(format).to_string())
}

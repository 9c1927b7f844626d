//! A whole project on one page, which loads nothing. maud escapes all text, and the script reads only the page.

mod category;
mod map;
mod tables;
mod treemap;
mod trend;

use std::collections::BTreeSet;

use maud::{DOCTYPE, Html, html};

use self::category::{Category, tally};
use crate::engine::Survey;
use crate::path;
use crate::text::{count, printable};
use crate::verdict::plan::{Level, Plan};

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
                style { (Html::from_already_escaped_const(include_str!("report.css"))) }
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
                script type="module" { (Html::from_already_escaped_const(include_str!("report.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}

fn heading(plan: &Plan, survey: &Survey) -> Html {
    let units_at = |level| plan.units.iter().filter(|unit| Category::of(unit).is_at(level)).count();
    let adopted = plan.units.iter().filter(|unit| unit.adopted.is_some()).count();
    let mut figures = vec![
        (plan.units.len(), "Units"),
        (units_at(Level::Conflict), "In conflict"),
        (units_at(Level::Drift), "Drifted"),
        (survey.edits.len(), "Open hand edits"),
    ];
    figures.extend((adopted > 0).then_some((adopted, "Adopted")));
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

/// It serves the trend too, so it has the categories that only earlier bars show.
fn legend(plan: &Plan, survey: &Survey) -> Html {
    let mut counts = tally(plan.units.iter().map(Category::of));
    for (category, _) in survey.trend.iter().flat_map(trend::out_of_step) {
        counts.entry(category).or_default();
    }
    html! {
        ul .legend { @for (category, units) in counts.iter().rev() { li { (category.badge()) " " b { (units) } } } }
    }
}

fn filters(plan: &Plan, survey: &Survey) -> Html {
    let folders: BTreeSet<_> = plan.units.iter().map(|unit| folder(&unit.prompt)).collect();
    let commits = survey.edits.iter().filter_map(|surveyed| surveyed.edit.commit.as_ref());
    let authors: BTreeSet<_> = commits.map(|commit| printable(&commit.author)).collect();
    let categories = tally(plan.units.iter().map(Category::of)).into_keys().rev();
    let statuses =
        categories.filter(|category| *category != Category::InSync).map(|category| category.name().to_owned());
    html! {
        search #filters tabindex="-1" {
            label { "Search" input type="search" name="text" placeholder="file, symbol, subject or code"; }
            (choice("Folder", "folder", folders.into_iter()))
            (choice("Status", "status", statuses))
            (choice("Author", "author", authors.into_iter()))
        }
    }
}

fn choice(label: &str, name: &str, values: impl Iterator<Item = String>) -> Html {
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

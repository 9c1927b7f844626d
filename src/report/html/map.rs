//! The project as a picture: a tile for each folder of prompts, and in it a cell for each unit.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use maud::{Html, html};

use super::category::{Category, tally};
use super::treemap::{self, Tile};
use super::{folder, units};
use crate::text::printable;
use crate::verdict::plan::{Plan, UnitPlan};

const PICTURE: Tile = Tile { x: 0.0, y: 0.0, width: 700.0, height: 320.0 };
const LABEL_HEIGHT: f64 = 15.0;
/// Of the labels' monospaced font.
const LETTER_WIDTH: f64 = 6.1;
const FEWEST_LETTERS: usize = 6;

pub fn render(plan: &Plan) -> Html {
    if plan.units.is_empty() {
        return html! { p .quiet { "No units were found." } };
    }
    let mut by_folder: BTreeMap<String, Vec<&UnitPlan>> = BTreeMap::new();
    for unit in &plan.units {
        by_folder.entry(folder(&unit.prompt)).or_default().push(unit);
    }
    let mut folders: Vec<_> = by_folder.into_iter().collect();
    folders.sort_by_key(|(_, units)| Reverse(units.len()));
    for (_, units) in &mut folders {
        units.sort_by_key(|unit| (Reverse(Category::of(unit)), &unit.prompt));
    }
    let sizes: Vec<_> = folders.iter().map(|(_, units)| units.len()).collect();
    html! {
        svg #map viewBox={ "0 0 " (PICTURE.width) " " (PICTURE.height) } role="group" aria-label="Units by folder" {
            @for ((name, units), tile) in folders.iter().zip(treemap::divide(PICTURE, &sizes)) {
                (folder_tile(name, units, tile))
            }
        }
    }
}

fn folder_tile(name: &str, members: &[&UnitPlan], tile: Tile) -> Html {
    let mut tile = inset(tile, 3.0);
    let label = label(name, tile);
    let (label_x, label_y) = (tile.x + 1.0, tile.y + LABEL_HEIGHT - 4.0);
    if label.is_some() {
        tile = Tile { y: tile.y + LABEL_HEIGHT, height: tile.height - LABEL_HEIGHT, ..tile };
    }
    let counts = tally(members.iter().map(|unit| Category::of(unit)));
    let statuses: Vec<_> =
        counts.iter().rev().map(|(category, units)| format!("{units} {}", category.name())).collect();
    let summary = format!("{name}: {}; {}", units(members.len()), statuses.join(", "));
    html! {
        // The keyboard reaches the small folders through the filter, and need not pass hundreds of them here.
        a href="#filters" data-folder=(name) aria-label=(summary) tabindex=[label.is_none().then_some(-1)] {
            @if let Some(label) = label {
                text x=(rounded(label_x)) y=(rounded(label_y)) { title { (summary) } (label) }
            }
            @for (unit, cell) in members.iter().zip(cells(tile, members.len())) {
                @let category = Category::of(unit).name();
                rect .(category) x=(rounded(cell.x)) y=(rounded(cell.y))
                    width=(rounded(cell.width)) height=(rounded(cell.height)) {
                    title { (printable(&unit.prompt)) ": " (category) }
                }
            }
        }
    }
}

/// As much of the path as fits: all of it, its last folders, or the start of the last.
fn label(name: &str, tile: Tile) -> Option<String> {
    let letters = (tile.width / LETTER_WIDTH) as usize;
    if letters < FEWEST_LETTERS || tile.height < 2.0 * LABEL_HEIGHT {
        return None;
    }
    let mut rest = name;
    // Every nested project has a folder of this name, so it would not tell them apart.
    if name.chars().count() > letters && name.ends_with("/prompts/") {
        rest = name.trim_end_matches("prompts/");
    }
    while rest.chars().count() > letters {
        match rest.split_once('/') {
            Some((_, below)) if !below.is_empty() => rest = below,
            _ => return Some(rest.chars().take(letters - 1).chain(['…']).collect()),
        }
    }
    Some(rest.to_owned())
}

/// Equal cells in rows.
fn cells(tile: Tile, number: usize) -> impl Iterator<Item = Tile> {
    let rows = ((number as f64 * tile.height / tile.width).sqrt().round() as usize).clamp(1, number);
    let columns = number.div_ceil(rows);
    let (width, height) = (tile.width / columns as f64, tile.height / number.div_ceil(columns) as f64);
    (0..number).map(move |at| {
        let (column, row) = ((at % columns) as f64, (at / columns) as f64);
        inset(Tile { x: tile.x + column * width, y: tile.y + row * height, width, height }, 0.7)
    })
}

/// A small tile gets a smaller margin.
fn inset(tile: Tile, margin: f64) -> Tile {
    let margin = margin.min(tile.width.min(tile.height) / 16.0);
    Tile {
        x: tile.x + margin,
        y: tile.y + margin,
        width: tile.width - 2.0 * margin,
        height: tile.height - 2.0 * margin,
    }
}

fn rounded(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

//! How many units had drifted or were in conflict, as a bar for each sample of history.

use maud::{Html, html};

use super::category::{Category, tally};
use super::{date, formatted, units};
use crate::engine::Sample;
use crate::verdict::plan::Level;

const WIDTH: usize = 420;
const HEIGHT: usize = 320;
const BASELINE: usize = 298;
const TALLEST_BAR: usize = 276;
const WIDEST_SLOT: usize = 60;
/// Every so many bars, counted from the newest, have a date.
const DATE_EVERY: usize = 2;

pub fn render(samples: &[Sample]) -> Html {
    if samples.len() < 2 {
        return html! { p .quiet { "This needs two weeks of history." } };
    }
    let most = samples.iter().map(|sample| total(&out_of_step(sample))).max().unwrap_or(0).max(1);
    let slot = (WIDTH / samples.len()).min(WIDEST_SLOT);
    html! {
        svg #trend viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } role="list" aria-label="Units out of step" {
            @for (at, sample) in samples.iter().enumerate() {
                g role="listitem" transform={ "translate(" (at * slot) ")" } {
                    (bar(sample, slot, most))
                    @if (samples.len() - 1 - at).is_multiple_of(DATE_EVERY) {
                        text x=(slot / 2) y=(BASELINE + 16) { (formatted(sample.time, "%b %-d")) }
                    }
                }
            }
            line x1="0" x2=(WIDTH) y1=(BASELINE) y2=(BASELINE) {}
        }
        p .quiet { "Units that had drifted or were in conflict, every two weeks." }
    }
}

/// The mildest first. Adopting drift does not end it, so that stays in the bar.
pub fn out_of_step(sample: &Sample) -> Vec<(Category, usize)> {
    let units = sample.statuses.iter().flatten();
    let drifted = units.filter(|(status, adopted)| adopted.unwrap_or(*status).level() >= Level::Drift);
    tally(drifted.map(|(status, adopted)| Category::new(*status, *adopted))).into_iter().collect()
}

fn total(counts: &[(Category, usize)]) -> usize {
    counts.iter().map(|(_, units)| units).sum()
}

fn bar(sample: &Sample, slot: usize, most: usize) -> Html {
    let Some(statuses) = &sample.statuses else {
        return html! {
            title { (date(sample.time)) ": could not be checked" }
            text x=(slot / 2) y=(BASELINE - 5) { "?" }
        };
    };
    let counts = out_of_step(sample);
    let top_of = |parts: usize| BASELINE - total(&counts[..parts]) * TALLEST_BAR / most;
    html! {
        title {
            (date(sample.time)) ": " (total(&counts)) " of " (units(statuses.len()))
            @for (category, number) in &counts { ", " (number) " " (category.name()) }
        }
        @for (at, (category, _)) in counts.iter().enumerate() {
            rect .(category.name()) x="3" y=(top_of(at + 1)) width=(slot - 6) height=(top_of(at) - top_of(at + 1)) {}
        }
        text x=(slot / 2) y=(top_of(counts.len()) - 5) { (total(&counts)) }
    }
}

//! The offline judge: do an edit to a prompt and an edit to its code tell the same story?
//!
//! It compares the words that the two edits add or remove, and weighs a word by how rare it is
//! in the unit's own files. `docs/judge.md` gives the method and its accuracy.

mod coverage;
mod features;
mod syntax;
mod words;

pub use coverage::{is_covered, words_missing};
pub use features::{FEATURES, features};
pub use syntax::{Syntax, for_each_token, is_cosmetic};

use super::delta::Delta;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Agree,
    Unsure,
    Unrelated,
}

#[derive(Debug, Clone, Copy)]
pub struct Opinion {
    pub answer: Answer,
    pub confidence: f32,
}

/// A logistic model, fitted by `cargo run --example judge_eval -- --fit`.
const WEIGHTS: [f32; FEATURES] = [
    -1.506, 1.154, 0.834, 0.946, 0.788, 1.266, 0.856, -0.499, 0.673, 1.057, 1.613, 0.804, 2.061, 0.749, -0.636, -0.739,
];
const AGREES_FROM: f32 = 0.5;
const UNRELATED_BELOW: f32 = 0.25;
/// A long edit to the code may hold what the prompt asks for among other things, so it takes more to rule that out.
const LONG_EDIT_LINES: usize = 40;
const LONG_UNRELATED_BELOW: f32 = 0.12;

pub fn probability(features: &[f32; FEATURES], weights: &[f32; FEATURES]) -> f32 {
    let score: f32 = features.iter().zip(weights).map(|(feature, weight)| feature * weight).sum();
    1.0 / (1.0 + (-score).exp())
}

pub fn judge(prompt: &Delta, code: &Delta) -> Opinion {
    // Edits without a word to compare, such as a changed operator, could go either way.
    let Some(features) = features(prompt, code) else { return Opinion { answer: Answer::Unsure, confidence: 0.5 } };
    let agreement = probability(&features, &WEIGHTS);
    let unrelated_below = if code.added().count() < LONG_EDIT_LINES { UNRELATED_BELOW } else { LONG_UNRELATED_BELOW };
    let (answer, confidence) = match agreement {
        _ if agreement >= unrelated_below && coverage::asks_for_something_else(prompt, code) => {
            (Answer::Unrelated, 0.7)
        }
        AGREES_FROM.. => (Answer::Agree, agreement),
        _ if agreement >= unrelated_below => (Answer::Unsure, 0.5),
        _ => (Answer::Unrelated, 1.0 - agreement),
    };
    Opinion { answer, confidence: confidence.min(0.99) }
}

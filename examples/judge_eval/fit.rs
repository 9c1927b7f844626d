//! Logistic regression by gradient descent with momentum.

use pdd_hook::decide::judge::{FEATURES, probability};

use crate::pairs::Pair;

const ROUNDS: usize = 20_000;
const STEP: f32 = 0.05;
const SHRINKAGE: f32 = 0.002;

pub fn logistic<'a>(pairs: impl Iterator<Item = &'a Pair>) -> [f32; FEATURES] {
    let samples: Vec<_> = pairs.filter_map(|pair| Some((pair.features?, f32::from(u8::from(pair.is_real))))).collect();
    let (mut weights, mut speed) = ([0.0; FEATURES], [0.0; FEATURES]);
    for _ in 0..ROUNDS {
        // The first weight is the intercept, which is not shrunk.
        let mut gradient: [f32; FEATURES] =
            std::array::from_fn(|at| if at == 0 { 0.0 } else { SHRINKAGE * weights[at] });
        for (features, label) in &samples {
            let error = (probability(features, &weights) - label) / samples.len() as f32;
            gradient.iter_mut().zip(features).for_each(|(slope, feature)| *slope += error * feature);
        }
        for at in 0..FEATURES {
            speed[at] = 0.9 * speed[at] - STEP * gradient[at];
            weights[at] += speed[at];
        }
    }
    weights
}

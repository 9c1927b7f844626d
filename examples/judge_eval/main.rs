//! Scores the offline judge on the history of any clone, refits its weights, or scores a language model.
//!
//!     cargo run --release --example judge_eval -- [--fit] [--misses] [CLONE...]
//!     cargo run --release --example judge_eval -- --model

mod cases;
mod fit;
mod model;
mod pairs;

use std::path::PathBuf;

use clap::Parser;
use pdd_hook::decide::judge::Answer;
use pdd_hook::error::Result;
use pdd_hook::terminal;

use pairs::Pair;

#[derive(Parser)]
struct Arguments {
    /// Print weights fitted on the older half of the first clone's history, and the written cases
    #[arg(long)]
    fit: bool,
    /// List the pairs that the judge gets wrong
    #[arg(long)]
    misses: bool,
    /// Score the model that PDD_HOOK_LLM_* names on the written cases, with one request each
    #[arg(long, conflicts_with_all = ["fit", "clones"])]
    model: bool,
    clones: Vec<PathBuf>,
}

/// The mean of the hit rates on real and on mismatched pairs. Only "agree" counts as a hit on a real pair.
fn score(name: &str, pairs: &[Pair], agrees: impl Fn(&Pair) -> bool) -> String {
    let rate = |real: bool, hit: &dyn Fn(&Pair) -> bool| {
        let of_kind = || pairs.iter().filter(|pair| pair.is_real == real);
        100.0 * of_kind().filter(|pair| hit(pair)).count() as f64 / of_kind().count().max(1) as f64
    };
    let (real, mismatched) = (rate(true, &agrees), rate(false, &|pair| !agrees(pair)));
    let unrelated = |real| rate(real, &|pair| pair.answer == Answer::Unrelated);
    format!(
        "{name}: {} pairs, balanced accuracy {:.1}% (real {real:.1}%, mismatched {mismatched:.1}%); called unrelated: {:.1}% of real, {:.1}% of mismatched; \
         prompt edits taken to describe the code: {:.1}% after it followed, {:.1}% before\n",
        pairs.len(),
        (real + mismatched) / 2.0,
        unrelated(true),
        unrelated(false),
        rate(true, &|pair| pair.is_covered[1]),
        rate(true, &|pair| pair.is_covered[0]),
    )
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if arguments.model {
        return model::score();
    }
    let mut sets = vec![("written cases".to_owned(), pairs::from_cases())];
    for clone in &arguments.clones {
        let mut older = pairs::from_history(clone)?;
        let newer = older.split_off(older.len() / 4 * 2);
        sets.extend([
            (format!("{}, older half", clone.display()), older),
            (format!("{}, newer half", clone.display()), newer),
        ]);
    }
    // Small units are few among the pairs and common among users, so the written cases count several times.
    let training = [0, 0, 0, 0, 1].into_iter().filter_map(|set| sets.get(set)).flat_map(|(_, pairs)| pairs);
    let weights = arguments.fit.then(|| fit::logistic(training));
    terminal::print(&weights.map_or_else(String::new, |weights| format!("{weights:.3?}\n")))?;
    let agrees = |pair: &Pair| match (&weights, &pair.features) {
        (Some(weights), Some(features)) => pdd_hook::decide::judge::probability(features, weights) >= 0.5,
        _ => pair.answer == Answer::Agree,
    };
    for (name, pairs) in &sets {
        terminal::print(&score(name, pairs, agrees))?;
        for pair in pairs.iter().filter(|pair| arguments.misses && agrees(pair) != pair.is_real) {
            terminal::say(format!("missed: {}", pair.origin));
        }
    }
    Ok(())
}

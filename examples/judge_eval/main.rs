//! Scores the offline judge on written cases and on the history of any clone, or scores a language model.
//!
//!     cargo run --release --example judge_eval -- [--misses] [CLONE...]
//!     cargo run --release --example judge_eval -- --model

mod cases;
mod model;
mod pairs;
mod step;

use std::path::PathBuf;

use clap::Parser;
use pdd_hook::error::Result;
use pdd_hook::project::language;
use pdd_hook::terminal;
use pdd_hook::verdict::plan::Status;

use cases::Label;
use pairs::Pair;

#[derive(Parser)]
struct Arguments {
    /// List the real pairs that are raised, and the mismatched ones that are not
    #[arg(long)]
    misses: bool,
    /// Score the model that PDD_HOOK_LLM_* names on the written cases, with one request each
    #[arg(long, conflicts_with = "clones")]
    model: bool,
    clones: Vec<PathBuf>,
}

/// The agreeing and the unrelated cases of a file. Words alone cannot show a contradiction.
fn written(text: &str) -> Result<Vec<Pair>> {
    let mut pairs = Vec::new();
    for case in cases::parse(text).into_iter().filter(|case| case.label != Label::Contradictory) {
        let status =
            step::status_of_texts(&case.prompt, &case.code, language::extension(&case.language).unwrap_or_default())?;
        pairs.push(Pair { is_real: case.label == Label::Agreeing, status, origin: case.name });
    }
    Ok(pairs)
}

fn score(name: &str, pairs: &[Pair]) -> String {
    let shares = |is_real: bool| {
        let of_kind = || pairs.iter().filter(|pair| pair.is_real == is_real);
        let share = |status| {
            100.0 * of_kind().filter(|pair| pair.status == status).count() as f64 / of_kind().count().max(1) as f64
        };
        let [quiet, code, prompt, conflict] =
            [Status::InSync, Status::CodeAhead, Status::PromptAhead, Status::Diverged].map(share);
        format!(
            "{} pairs, {quiet:.1}% quiet, {code:.1}% code_ahead, {prompt:.1}% prompt_ahead, {conflict:.1}% diverged",
            of_kind().count()
        )
    };
    format!("{name}\n  real: {}\n  mismatched: {}\n", shares(true), shares(false))
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if arguments.model {
        return model::score();
    }
    let mut sets = vec![
        ("cases.txt".to_owned(), written(cases::GENERAL)?),
        ("paraphrases.txt".to_owned(), written(include_str!("paraphrases.txt"))?),
    ];
    for clone in &arguments.clones {
        let mut older = pairs::from_history(clone)?;
        let newer = older.split_off(older.len() / 4 * 2);
        sets.push((format!("{}, older half", clone.display()), older));
        sets.push((format!("{}, newer half", clone.display()), newer));
    }
    for (name, pairs) in &sets {
        terminal::print(&score(name, pairs))?;
        for pair in pairs.iter().filter(|pair| arguments.misses && (pair.status == Status::InSync) != pair.is_real) {
            terminal::say(format!("{}: {}", pair.status, pair.origin));
        }
    }
    Ok(())
}

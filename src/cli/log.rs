use std::fmt::Write;

use super::{Exit, working_tree};
use crate::engine::find_unit;
use crate::error::Result;
use crate::git::Repo;
use crate::log::{self, Event, Record};
use crate::text::{count, printable};
use crate::{report, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    unit: Option<String>,
    /// Add the reasons, the changed files and the model's explanations
    #[arg(long, short)]
    verbose: bool,
    #[arg(long, default_value = "text", ignore_case = true)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    let (mut records, unreadable) = log::read(repo)?;
    if let Some(name) = &arguments.unit {
        // A unit that is gone can still be named by its prompt.
        let is_logged = records.iter().any(|record| record.prompt == *name);
        let prompt = if is_logged { name.clone() } else { find_unit(&working_tree(repo)?, name)?.prompt.clone() };
        records.retain(|record| record.prompt == prompt);
    }
    terminal::print(&match arguments.format {
        Format::Text => records.iter().map(|record| render(record, arguments.verbose)).collect(),
        Format::Json => report::json(&records)?,
    })?;
    if unreadable > 0 {
        terminal::warn(&format!("{} of the log could not be read", count(unreadable, "line")));
    }
    Ok(Exit::Passed)
}

fn render(record: &Record, verbose: bool) -> String {
    let (summary, details) = match &record.event {
        Event::Decision {
            status,
            changed_files,
            next_operation,
            analysis_method,
            confidence,
            reason,
            explanation,
            ..
        } => {
            let changed = (!changed_files.is_empty()).then(|| format!("changed: {}", changed_files.join(", ")));
            let model = explanation.as_ref().map(|explanation| format!("model: {explanation}"));
            (
                format!("{status}, next {next_operation} ({analysis_method}, {confidence:.2})"),
                vec![Some(reason.clone()), changed, model],
            )
        }
        Event::Operation { operation, success, cost, duration_seconds, error } => (
            format!("{operation} {} (${cost:.4}, {duration_seconds:.1} s)", if *success { "done" } else { "failed" }),
            vec![error.clone()],
        ),
        Event::Accepted { reason } => ("accepted".to_owned(), vec![Some(reason.clone())]),
        Event::Restored => ("restored".to_owned(), Vec::new()),
    };
    let mut view = printable(&format!("{}  {:<12} {}  {summary}", record.time, record.source, record.prompt)) + "\n";
    for detail in details.iter().flatten().filter(|_| verbose) {
        let _ = writeln!(view, "    {}", printable(detail));
    }
    view
}

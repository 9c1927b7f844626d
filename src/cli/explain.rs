use super::{Exit, working_tree};
use crate::engine::{self, Detail, Explanation, Question, Scope};
use crate::error::Result;
use crate::git::Repo;
use crate::llm::Caller;
use crate::{report, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    unit: String,
}

pub fn run(repo: &mut Repo, arguments: &Arguments) -> Result<Exit> {
    let comparison = working_tree(repo)?;
    let scope = Scope::Named(std::slice::from_ref(&arguments.unit));
    let found = engine::answer(&comparison, Question { scope, detail: Detail::Ledger, model: Some(Caller::Command) })?;
    for assessment in &found.units {
        terminal::print(&report::explain::render(&Explanation::of(&comparison, assessment)?))?;
    }
    found.warnings.iter().for_each(|warning| terminal::warn(&report::warnings::warning(warning)));
    Ok(Exit::Passed)
}

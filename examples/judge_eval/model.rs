//! Scores a language model on the written cases.

use pdd_hook::error::{Error, Result};
use pdd_hook::llm::{self, Client, Settings};
use pdd_hook::project::language;
use pdd_hook::source::Text;
use pdd_hook::terminal;
use pdd_hook::verdict::plan::{Operation, Status};

use crate::cases::{self, Case, Label};
use crate::step;

fn ask(settings: &Settings, case: &Case) -> Result<Operation> {
    let extension = language::extension(&case.language).unwrap_or_default();
    let status = match step::status_of_texts(&case.prompt, &case.code, extension)? {
        Status::InSync => Status::CoEdited,
        _ => Status::Diverged,
    };
    let [prompt, code] = [&case.prompt, &case.code]
        .map(|[old, new]| Text::new(new.clone().into()).patch_since(&Text::new(old.clone().into())));
    // The part of a case's name after the hyphen gives its label away.
    let name = case.name.split('-').next().unwrap_or_default();
    Ok(Client::new(settings).ask(&llm::question(name, &case.language, status, [&prompt, &code]))?.next_operation)
}

pub fn score() -> Result<()> {
    let settings = Settings::read()?.ok_or_else(|| Error::new("set PDD_HOOK_LLM_URL and PDD_HOOK_LLM_MODEL first"))?;
    let (cases, mut all_right) = (cases::parse(cases::GENERAL), 0);
    for (label, expected) in [
        (Label::Agreeing, Operation::Verify),
        (Label::Unrelated, Operation::Generate),
        (Label::Contradictory, Operation::ManualMerge),
    ] {
        let (mut right, mut asked) = (0, 0);
        for case in cases.iter().filter(|case| case.label == label) {
            asked += 1;
            match ask(&settings, case) {
                Ok(operation) if operation == expected => right += 1,
                Ok(operation) => terminal::say(format!("{}: {operation}, expected {expected}", case.name)),
                Err(error) => terminal::say(format!("{}: {error}", case.name)),
            }
        }
        terminal::print(&format!("{label:?}: {right} of {asked}\n"))?;
        all_right += right;
    }
    terminal::print(&format!(
        "right operations: {all_right} of {} ({:.1}%)\n",
        cases.len(),
        100.0 * f64::from(all_right) / cases.len() as f64
    ))
}

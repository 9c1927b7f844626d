//! One commit that edits both files of a unit in sync.

use std::rc::Rc;

use pdd_hook::error::Result;
use pdd_hook::id::Id;
use pdd_hook::judge::Ask;
use pdd_hook::ledger::{self, Ledger, Step};
use pdd_hook::source::{Code, Difference};
use pdd_hook::verdict::Condition;
use pdd_hook::verdict::plan::Status;

pub fn status_after(asks: Rc<Vec<Ask>>, difference: Rc<Difference>, code: &Code) -> Result<Status> {
    let file = Some(Id::UNCOMMITTED);
    let step = Step { asks, difference, edits_text: true, ..Step::new(Id::UNCOMMITTED, file, file, code) };
    let ledger = ledger::advance(&step, |_| Ok(Ledger::default()))?;
    Ok(Condition { ledger: ledger.into(), ..Condition::default() }.status())
}

/// The same for a prompt and code given as their texts before and after.
pub fn status_of_texts(prompt: &[String; 2], code: &[String; 2], extension: &str) -> Result<Status> {
    let [old, new] = code.each_ref().map(|text| Code::of(text.as_str(), extension));
    status_after(Ask::between(&prompt[0], &prompt[1]).into(), new.since(&old).into(), &new)
}

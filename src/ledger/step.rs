//! What one commit, or the uncommitted change, did to a unit.

use std::rc::Rc;
use std::sync::Arc;

use super::entries::{Basis, HandEdit};
use super::stamp::{Stamp, Writer};
use crate::id::Id;
use crate::judge::Ask;
use crate::source::{Code, Difference};

pub struct Step<'a> {
    pub commit: Id,
    /// The two files afterwards.
    pub prompt: Option<Id>,
    pub code: Option<Id>,
    /// The versions that `asks` and `difference` start from.
    pub earlier_prompt: Option<Id>,
    pub earlier_code: Option<Id>,
    pub arrival: Option<Arrival>,
    pub asks: Rc<Vec<Ask>>,
    pub difference: Rc<Difference>,
    /// The code afterwards.
    pub source: &'a Code,
    /// The code differs in more than line endings and blanks, even if no form does.
    pub edits_text: bool,
    pub has_trailer: bool,
    /// `git revert` made it.
    pub is_revert: bool,
    pub stamp: Option<Stamp>,
    /// What else its changes may be for: its edits to other prompts of the same code, and declarations that it fulfils.
    pub asks_of_others: Vec<Ask>,
    /// It brings a fingerprint of one of those prompts for this code.
    pub is_stamped_by_another: bool,
    /// The symbols that it removes here and adds to another file.
    pub moved_out: Vec<String>,
    /// The hand edits of the symbols that it brings in from another unit.
    pub moved_in: Vec<Arc<HandEdit>>,
}

/// How a step comes to have both files when the one before it did not.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Arrival {
    First,
    /// The history in this clone starts here.
    Cut,
    /// The code had been deleted.
    CodeIsBack,
    /// The code has another prompt, so all that this one says is a request.
    SecondPrompt,
}

impl<'a> Step<'a> {
    /// A step that does nothing.
    pub fn new(commit: Id, prompt: Option<Id>, code: Option<Id>, source: &'a Code) -> Self {
        Self {
            commit,
            prompt,
            code,
            earlier_prompt: prompt,
            earlier_code: code,
            arrival: None,
            asks: Rc::default(),
            difference: Rc::default(),
            source,
            edits_text: false,
            has_trailer: false,
            is_revert: false,
            stamp: None,
            asks_of_others: Vec::new(),
            is_stamped_by_another: false,
            moved_out: Vec::new(),
            moved_in: Vec::new(),
        }
    }

    /// The sync point that it is whatever it edits and whatever came before, if any.
    pub fn settles(&self) -> Option<Basis> {
        self.prompt.and(self.code)?;
        match &self.stamp {
            _ if self.has_trailer => Some(Basis::Trailer),
            Some(Stamp::Adopted) => Some(Basis::Adopted),
            Some(Stamp::Accepted { is_ignored }) => Some(Basis::Accepted { is_ignored: *is_ignored }),
            Some(Stamp::Matches { writer: Writer::Passive { .. }, .. }) if self.arrival.is_none() => None,
            Some(Stamp::Matches { writer: Writer::Sync(record), .. }) if record.awaits_update => None,
            Some(Stamp::Matches { is_ignored, .. }) => Some(Basis::Fingerprint { is_ignored: *is_ignored }),
            Some(Stamp::EditedSinceSync(_)) => None,
            _ => match self.arrival? {
                Arrival::First => Some(Basis::FirstCommit),
                Arrival::Cut => Some(Basis::Cut),
                Arrival::CodeIsBack | Arrival::SecondPrompt => None,
            },
        }
    }
}

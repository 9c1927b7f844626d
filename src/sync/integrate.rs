//! Checks what an operation produced, and stages as much of it as loses no hand-written work.

use std::path::Path;

use super::agenda::Step;
use super::journal::{Journal, Rejected};
use super::pdd::{Outcome, Slot};
use super::{keep, keep_prompt};
use crate::decide::delta::Delta;
use crate::decide::judge::{self, Answer};
use crate::decide::verdict::accept_command;
use crate::error::{Error, Result};
use crate::project::Unit;
use crate::text::{count, shell_path};
use crate::verdict::plan::Operation;

pub struct Integration<'a> {
    pub root: &'a Path,
    pub unit: &'a Unit,
    pub journal: &'a mut Journal,
    pub operation: Operation,
    /// What the user should hear about.
    pub notes: Vec<String>,
}

impl Journal {
    /// The error for a version that could not be merged, with the ways on.
    pub fn refusal(&self, rejected: &Rejected) -> Result<Error> {
        let Rejected { operation, file, version } = rejected;
        let shown = self.show(file, &self.load(&Some(version.clone()))?)?;
        let message = format!(
            "what `{operation}` wrote drops hand edits to {file} that will not merge back, so the file is as you left it"
        );
        Ok(Error::new(message).help(format!(
            "compare: git diff --no-index {} {}; then either merge by hand and run `{}`, or take the generated version: pdd-hook sync --take-generated {}; to try again, first run `pdd-hook restore`",
            shell_path(file),
            shell_path(&shown.to_string_lossy()),
            accept_command(&self.prompt),
            shell_path(&self.prompt),
        )))
    }

    /// Notes that prompt and code, as the journal knows them, say the same.
    pub fn mark_recorded(&mut self, unit: &Unit) {
        (self.generated, self.built_from, self.has_open_edits) =
            (self.known(&unit.code.path), self.known(&unit.prompt), false);
    }

    pub fn has_hand_edits(&self, unit: &Unit) -> Result<bool> {
        Ok(!keep::is_same(&self.load(&self.generated)?, &self.load(&self.known(&unit.code.path))?))
    }

    pub fn add_first(&mut self, operation: Operation) {
        if !self.steps.contains(&Step::Pdd(operation)) {
            let generate = self.steps.iter().position(|step| *step == Step::Pdd(Operation::Generate));
            self.steps.insert(generate.map_or(0, |at| at + 1), Step::Pdd(operation));
        }
    }
}

impl Integration<'_> {
    /// Tells whether any file changes.
    pub fn take(&mut self, outcome: &Outcome) -> Result<bool> {
        let (unit, operation) = (self.unit, self.operation);
        let required = |slot| outcome.output(slot).ok_or_else(|| Error::new(format!("pdd {operation} wrote nothing")));
        match operation {
            Operation::AutoDeps => {
                outcome.output(Slot::Prompt).map_or(Ok(false), |prompt| self.take_dependencies(prompt))
            }
            Operation::Generate => self.take_generated(required(Slot::Code)?),
            Operation::Update => self.take_update(required(Slot::Prompt)?),
            Operation::Example => {
                self.journal.example_is_generated =
                    self.replace_unless_edited(&unit.example.path, required(Slot::Example)?)?;
                Ok(true)
            }
            Operation::Test => {
                let is_written = self.journal.known(&unit.test.path).is_none()
                    && self.replace_unless_edited(&unit.test.path, required(Slot::Test)?)?;
                self.journal.own_test = self.journal.known(&unit.test.path).filter(|_| is_written);
                Ok(true)
            }
            _ => self.take_repair(outcome),
        }
    }

    fn known(&self, file: &str) -> Result<Vec<u8>> {
        self.journal.load(&self.journal.known(file))
    }

    fn reject(&mut self, file: &str, content: &[u8]) -> Result<Error> {
        let rejected =
            Rejected { operation: self.operation, file: file.to_owned(), version: self.journal.store(content)? };
        let error = self.journal.refusal(&rejected);
        self.journal.rejected = Some(rejected);
        error
    }

    /// Stages `content`, merged with anything that the user saved while pdd ran. Tells whether they did.
    fn stage_merged(&mut self, file: &str, content: &[u8], as_produced: &[u8]) -> Result<bool> {
        let seen = self.known(file)?;
        let was_saved = self.journal.observe(self.root, file)?;
        let now = self.known(file)?;
        let merged = if was_saved { keep::merge(&seen, &now, content) } else { Some(content.to_vec()) };
        let Some(merged) = merged else { return Err(self.reject(file, as_produced)?) };
        self.notes.extend(was_saved.then(|| format!("kept what you saved to {file} meanwhile")));
        self.journal.stage(file, Some(&keep::styled_like(&merged, &now)))?;
        Ok(was_saved)
    }

    fn replace_unless_edited(&mut self, file: &str, content: &[u8]) -> Result<bool> {
        if self.journal.observe(self.root, file)? {
            return self.set_aside(file, content).map(|()| false);
        }
        self.journal.stage(file, Some(&keep::styled_like(content, &self.known(file)?)))?;
        Ok(true)
    }

    fn set_aside(&mut self, file: &str, content: &[u8]) -> Result<()> {
        self.notes.push(format!(
            "kept your {file}; what pdd proposes instead is in {}",
            self.journal.show(file, content)?.display()
        ));
        Ok(())
    }

    /// auto-deps may add to a prompt. A version that lacks any of the user's lines is not used.
    fn take_dependencies(&mut self, prompt: &[u8]) -> Result<bool> {
        let (file, own) = (&self.unit.prompt, self.known(&self.unit.prompt)?);
        match keep::protect(b"", &own, prompt) {
            Some(_) if keep::is_same(&own, prompt) => Ok(false),
            Some(_) => self.replace_unless_edited(file, prompt),
            None => self.set_aside(file, prompt).map(|()| false),
        }
    }

    fn take_code(&mut self, produced: &[u8]) -> Result<bool> {
        let file = &self.unit.code.path;
        let (generated, own) = (self.journal.load(&self.journal.generated)?, self.known(file)?);
        let Some((kept, put_back)) = keep::protect(&generated, &own, produced) else {
            return Err(self.reject(file, produced)?);
        };
        if keep::is_same(&own, &kept) {
            return Ok(false);
        }
        if self.stage_merged(file, &kept, produced)? {
            self.journal.has_open_edits = true;
            self.journal.add_first(Operation::Update);
        }
        self.notes.extend(
            (put_back > 0).then(|| format!("put back {} that the model dropped", count(put_back, "hand edit"))),
        );
        // The new code without the hand edits. Where they cannot be told apart, more of it stays protected.
        let pure = if keep::is_same(&generated, &own) { Some(kept) } else { keep::merge(&own, &generated, &kept) };
        if let Some(pure) = pure.filter(|_| self.journal.generated.is_some() || own.is_empty()) {
            self.journal.generated = Some(self.journal.store(&keep::styled_like(&pure, &own))?);
        }
        Ok(true)
    }

    fn take_generated(&mut self, produced: &[u8]) -> Result<bool> {
        let is_changed = self.take_code(produced)?;
        if !is_changed && !self.journal.is_context_only {
            let help = format!("if the code already does what the prompt says: {}", accept_command(&self.unit.prompt));
            return Err(Error::new("pdd generate left the code as it was").help(help));
        }
        self.journal.built_from = self.journal.known(&self.unit.prompt);
        Ok(is_changed)
    }

    fn take_update(&mut self, produced: &[u8]) -> Result<bool> {
        let (unit, own) = (self.unit, self.known(&self.unit.prompt)?);
        let earlier =
            self.journal.load(&self.journal.prompt_before_edits.clone().or(self.journal.known(&unit.prompt)))?;
        let Some(kept) = keep_prompt::protect(&earlier, &own, produced) else {
            return Err(self.reject(&unit.prompt, produced)?);
        };
        if keep::is_same(&own, &kept) {
            let help = format!("if the prompt need not mention the edit: {}", accept_command(&unit.prompt));
            return if self.journal.has_open_edits {
                Err(Error::new("pdd update left the prompt as it was").help(help))
            } else {
                Ok(false)
            };
        }
        let was_saved = self.stage_merged(&unit.prompt, &kept, produced)?;
        if was_saved {
            // The hand edits stay protected through the generation that the user's save calls for.
            (self.journal.built_from, self.journal.has_open_edits) = (Some(self.journal.store(&kept)?), false);
            self.journal.steps.insert(1, Step::Pdd(Operation::Generate));
        } else {
            let generated = self.journal.generated.clone();

            let edits = Delta::of_texts(self.journal.load(&generated)?, self.known(&unit.code.path)?);
            self.journal.mark_recorded(unit);
            if judge::judge(&Delta::of_texts(own, kept), &edits).answer == Answer::Unrelated {
                self.journal.generated = generated;
                self.notes.push("the new prompt may not describe the hand edits, so they stay protected".to_owned());
            }
        }
        Ok(true)
    }

    /// crash, verify and fix may change the code, a generated example, and a test that this sync wrote.
    fn take_repair(&mut self, outcome: &Outcome) -> Result<bool> {
        let (example, test) = (&self.unit.example.path, &self.unit.test.path);
        let mut is_changed = outcome.output(Slot::Code).map_or(Ok(false), |code| self.take_code(code))?;
        let owns_test = self.journal.own_test.is_some() && self.journal.own_test == self.journal.known(test);
        for (slot, file, is_ours) in
            [(Slot::Example, example, self.journal.example_is_generated), (Slot::Test, test, owns_test)]
        {
            match outcome.output(slot) {
                Some(content) if keep::is_same(content, &self.known(file)?) => {}
                Some(content) if is_ours => {
                    let is_replaced = self.replace_unless_edited(file, content)?;
                    match slot {
                        Slot::Test => self.journal.own_test = self.journal.known(test).filter(|_| is_replaced),
                        _ => self.journal.example_is_generated = is_replaced,
                    }
                    is_changed |= is_replaced;
                }
                Some(content) => self.set_aside(file, content)?,
                None => {}
            }
        }
        Ok(is_changed)
    }
}

//! The state of one unit's sync, and running one `pdd` operation within it.

use std::path::Path;
use std::time::Instant;

use super::agenda;
use super::budget::Budget;
use super::journal::{Answer, Journal, State, Version};
use super::lock::Lock;
use super::merge::{self, styled_like};
use super::pdd::{Call, Outcome, Slot};
use super::process::Finished;
use super::progress::Progress;
use super::project_run::Runner;
use super::record;
use crate::engine::{self, Assessment, Comparison, Detail, Question, Scope, UnitFiles};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::llm::Caller;
use crate::log::{self, Event};
use crate::project::Unit;
use crate::text;
use crate::verdict::plan::Operation;

pub struct UnitSync<'a> {
    pub repo: &'a Repo,
    pub pdd: &'a Path,
    pub budget: &'a Budget,
    pub listener: &'a (dyn Fn(&Unit, Progress<'_>) + Sync),
    pub unit: &'a Unit,
    pub files: UnitFiles,
    pub lock: Lock<'a>,
    pub journal: Journal,
    pub runner: Runner,
    /// A model finds that the code's edits are not what the prompt's ask for, so they count as hand edits.
    pub is_disputed: bool,
    /// What happened to each symbol so far.
    pub outcomes: Vec<(String, merge::Outcome)>,
}

/// The unit with its whole ledger.
pub fn assess(comparison: &Comparison<'_>, unit: &Unit, model: Option<Caller>) -> Result<Assessment> {
    let question = Question { scope: Scope::Prompt(&unit.prompt), detail: Detail::Ledger, model };
    engine::answer(comparison, question)?.units.pop().ok_or_else(|| Error::new("its prompt is gone"))
}

impl<'a> UnitSync<'a> {
    /// The unit as it is on disk now.
    pub fn assess(&self) -> Result<(Comparison<'a>, Assessment)> {
        let comparison = self.files.compare(self.repo)?;
        let assessment = assess(&comparison, self.unit, None)?;
        Ok((comparison, assessment))
    }

    pub fn tell(&self, progress: Progress<'_>) {
        (self.listener)(self.unit, progress);
    }

    /// A file as the journal last saw it.
    pub fn known(&self, file: &str) -> Result<String> {
        self.text_of(file, &self.journal.known(file))
    }

    /// A file in another encoding could not be joined with what pdd writes.
    pub fn text_of(&self, file: &str, version: &Version) -> Result<String> {
        let bytes = self.journal.load(version)?;
        let content = String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let encoding = if valid.is_empty() && text::decode(error.as_bytes()).len() < error.as_bytes().len() {
                "UTF-16"
            } else {
                "Latin-1 or a similar encoding"
            };
            let line = valid.iter().filter(|byte| **byte == b'\n').count() + 1;
            Error::new(format!("line {line} is not UTF-8, which pdd writes; it looks like {encoding}"))
                .about(file)
                .help("save the file as UTF-8")
        })?;
        Ok(content.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(content))
    }

    /// Queues a write, with the BOM that the file has.
    pub fn stage(&mut self, file: &str, content: &str) -> Result<()> {
        let has_bom = self.journal.load(&self.journal.known(file))?.starts_with(text::BOM);
        self.journal.stage(file, Some(&[if has_bom { text::BOM } else { b"" }, content.as_bytes()].concat()))
    }

    /// Queues a write of text that is all pdd's, in the line endings that the file has.
    pub fn stage_whole(&mut self, file: &str, content: &str) -> Result<()> {
        let own = self.journal.load(&self.journal.known(file))?;
        self.stage(file, &styled_like(content, &text::decode(&own)))
    }

    pub fn tests(&self) -> Vec<&String> {
        self.unit.tests().filter(|test| self.repo.root.join(test).is_file()).collect()
    }

    /// Runs one operation on copies. An error if pdd fails, or the working tree is no longer the one that it was for.
    pub fn call(
        &mut self,
        operation: Operation,
        mut inputs: Vec<(Slot, Vec<u8>)>,
        failure: Option<&Finished>,
    ) -> Result<Outcome> {
        let (repo, unit) = (self.repo, self.unit);
        let names_it = |test: &&String| {
            failure.is_some_and(|failure| {
                failure.output.lines().any(|line| line.contains("FAIL") && line.contains(unit.local(test)))
            })
        };
        let test = self.tests().into_iter().find(names_it).or(self.tests().first().copied()).cloned();
        inputs.extend(failure.map(|failure| {
            (Slot::Errors, format!("{}\nThe run {}.\n", failure.output, failure.ending()).into_bytes())
        }));
        let estimate = agenda::estimate(operation);
        self.budget.reserve(estimate).map_err(|error| error.about(&format!("`{operation}` was not started")))?;
        self.tell(Progress::Started(operation));
        record::guard(repo, unit, &mut self.journal)?;
        let (start, place) = (Instant::now(), repo.checkout()?);
        let outcome = Call { unit, operation, inputs, test }.run(self.pdd, repo, &mut self.lock);
        let cost = outcome.as_ref().map_or(0.0, |outcome| outcome.cost);
        self.budget.settle(estimate, cost);
        record::unguard(repo, &mut self.journal)?;
        let outcome = outcome?;

        let (success, seconds) = (outcome.finished.succeeded(), start.elapsed().as_secs_f64());
        let error = (!success).then(|| format!("pdd {operation} {}", outcome.finished.ending()));
        let event = Event::Operation { operation, success, cost, duration_seconds: seconds, error: error.clone() };
        log::write(repo, "sync", [(unit.prompt.as_str(), event)]);
        if let Some(error) = error {
            self.tell(Progress::Output { program: "pdd", lines: outcome.finished.last_lines() });
            if operation == Operation::Generate && outcome.is_refused() {
                return Ok(outcome);
            }
            return Err(Error::new(error).help("run sync again to go on from here"));
        }
        self.lock.renew()?;
        self.tell(Progress::Done { operation, cost, seconds });
        let now = repo.checkout()?;
        let has_other_files = [&unit.prompt, &unit.code.path]
            .iter()
            .any(|file| super::journal::version_on_disk(&repo.root, file) != self.journal.known(file));
        if now.branch != place.branch || now != place && has_other_files {
            return Err(self.interrupt(operation, &outcome)?);
        }
        Ok(outcome)
    }

    /// Keeps an answer that was made for files which are no longer checked out.
    fn interrupt(&mut self, operation: Operation, outcome: &Outcome) -> Result<Error> {
        let error = Error::new(format!(
            "the branch was switched, or the files were stashed, while `{operation}` ran, so nothing was written"
        ));
        let written = [
            (Slot::Code, &self.unit.code.path),
            (Slot::Prompt, &self.unit.prompt),
            (Slot::Example, &self.unit.example.path),
            (Slot::Test, &self.unit.test.path),
        ];
        let Some((file, content)) = written.into_iter().find_map(|(slot, file)| Some((file, outcome.output(slot)?)))
        else {
            return Ok(error);
        };
        self.journal.state = State::Interrupted(Answer {
            operation,
            file: file.clone(),
            version: self.journal.store(content.as_bytes())?,
        });
        let place = self.journal.show(file, content.as_bytes())?;
        Ok(error.help(format!("its answer is in {}; go back, and run sync again", place.display())))
    }

    /// What an operation had to produce.
    pub fn required<'o>(&self, outcome: &'o Outcome, slot: Slot, operation: Operation) -> Result<&'o str> {
        outcome.output(slot).ok_or_else(|| {
            self.tell(Progress::Output { program: "pdd", lines: outcome.finished.last_lines() });
            Error::new(format!("pdd {operation} wrote nothing"))
        })
    }
}

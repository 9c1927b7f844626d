//! The loop for one unit: notice the user's edits, record what is done, run the next step.

use super::agenda::Step;
use super::journal::{Kept, State};
use super::pdd::Slot;
use super::process::Finished;
use super::progress::{Ending, Progress, Resolution};
use super::record;
use super::unit_sync::UnitSync;
use crate::engine::Assessment;
use crate::error::{Error, Result};
use crate::verdict::plan::Operation;

const REPAIRS: usize = 2;
/// Files that keep changing under the sync must not keep it going.
const STEPS: usize = 20;

/// Whether a step changed a file. `Err` ends the sync with something for the user to decide.
pub type Stepped = std::result::Result<bool, Ending>;

impl UnitSync<'_> {
    pub fn run(&mut self, start: &Assessment, resolution: Option<Resolution>) -> Result<Ending> {
        if self.journal.kept.is_none() {
            self.journal.kept = Some(Kept::of(start.facts.whole.iter().flat_map(|ledger| &ledger.edits)));
        }
        if let Some(ending) = self.settle_conflict(resolution)? {
            return Ok(ending);
        }
        let ending = self.take_steps();
        self.outcomes.sort_by(|left, right| (left.1, &left.0).cmp(&(right.1, &right.0)));
        self.outcomes.dedup();
        self.tell(Progress::Symbols(&self.outcomes));
        ending
    }

    fn take_steps(&mut self) -> Result<Ending> {
        for _ in 0..STEPS {
            self.notice_edits()?;
            record::stamp(self.repo, self.unit, &self.files, &mut self.journal)?;
            let Some(&step) = self.journal.steps.first() else {
                self.journal.state = State::Finished;
                return Ok(Ending::InSync);
            };
            let stepped = match step {
                Step::Pdd(operation) => self.operate(operation, None)?,
                _ => self.run_and_repair(step)?,
            };
            if let Err(ending) = stepped {
                return Ok(ending);
            }
        }
        Err(Error::new("its files keep changing while it is synced"))
    }

    /// Backs the files up. An edit that the user made meanwhile adds the step that it calls for.
    fn notice_edits(&mut self) -> Result<()> {
        let (root, unit) = (&self.repo.root, self.unit);
        if self.journal.observe(root, &unit.prompt)? && !self.journal.is_due(Operation::Generate) {
            self.journal.steps.insert(0, Step::Pdd(Operation::Generate));
        }
        self.notice_saved_code()?;
        let journal = &mut self.journal;
        journal.example_is_generated &= !journal.observe(root, &unit.example.path)?;
        journal.observe(root, &unit.test.path)?;
        // Nothing is written over an example that the user has made.
        if journal.known(&unit.example.path).is_some() && !journal.example_is_generated {
            journal.finish(Step::Pdd(Operation::Example));
        }
        journal.save()
    }

    fn operate(&mut self, operation: Operation, failure: Option<&Finished>) -> Result<Stepped> {
        let stepped = match operation {
            Operation::AutoDeps => Ok(self.add_dependencies()?),
            Operation::Generate => self.generate()?,
            Operation::Update => self.update()?,
            Operation::Example => Ok(self.write_example()?),
            Operation::Test => Ok(self.write_tests()?),
            _ => self.repair(operation, failure)?,
        };
        if let Ok(is_changed) = stepped {
            self.journal.finish(Step::Pdd(operation));
            self.journal.commit(&self.repo.root)?;
            if is_changed && operation != Operation::Update {
                record::report(self.repo, self.unit, &self.files, &mut self.journal, None)?;
            }
        }
        Ok(stepped)
    }

    /// `crash`, `verify` and `fix` may change the code, a generated example, and the tests that this sync wrote.
    fn repair(&mut self, operation: Operation, failure: Option<&Finished>) -> Result<Stepped> {
        let mut inputs = Vec::new();
        for (slot, file) in [(Slot::Code, &self.unit.code.path), (Slot::Example, &self.unit.example.path)] {
            if operation == Operation::Verify {
                inputs.push((slot, self.journal.load(&self.journal.known(file))?));
            }
        }
        let outcome = self.call(operation, inputs, failure)?;
        let changes_code = outcome.output(Slot::Code).map_or(Ok(false), |code| self.take_repaired_code(code))?;
        Ok(Ok(self.take_repaired_files(&outcome)? || changes_code))
    }

    fn run_and_repair(&mut self, step: Step) -> Result<Stepped> {
        let (repo, unit) = (self.repo, self.unit);
        let repair = if step == Step::RunExample { Operation::Crash } else { Operation::Fix };
        for repairs in 0.. {
            let tests: Vec<_> = self.tests().into_iter().cloned().collect();
            let run = match self
                .runner
                .run(&repo.root, unit, step, &tests.iter().collect::<Vec<_>>(), || _ = self.lock.renew())?
            {
                Ok(run) => run,
                Err(why) => {
                    self.tell(Progress::NotRun { step, why });
                    break;
                }
            };
            // An example that runs says nothing about the tests, whose report this is.
            record::report(
                repo,
                unit,
                &self.files,
                &mut self.journal,
                (step == Step::RunTests || !run.succeeded()).then_some((step, &run)),
            )?;
            self.tell(Progress::Ran { step, failure: (!run.succeeded()).then(|| run.ending()) });
            if run.succeeded() {
                break;
            }
            if repairs == REPAIRS || !matches!(self.operate(repair, Some(&run))?, Ok(true)) {
                self.tell(Progress::Output { program: "run", lines: run.last_lines() });
                let error =
                    Error::new(format!("`{repair}` did not make {} pass, so the unit is unfinished", step.subject()));
                return Err(error.help("mend it by hand, or run sync again"));
            }
            record::stamp(repo, unit, &self.files, &mut self.journal)?;
        }
        self.journal.finish(step);
        Ok(Ok(false))
    }
}

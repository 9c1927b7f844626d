//! The loop for one unit: lock, decide, run one operation, check it, record it, decide again.

use std::path::PathBuf;
use std::time::Instant;

use super::agenda::{self, Step};
use super::integrate::Integration;
use super::journal::Journal;
use super::lock::Lock;
use super::pdd::{Call, Slot};
use super::process::Finished;
use super::project_run::Runner;
use super::{Budget, backups, keep, record, sequel, start};
use crate::decide::state::Basis;
use crate::engine::{Head, Scene, Scope};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::log::{self, Event};
use crate::project::Unit;
use crate::verdict::plan::{Operation, Status};
use crate::{llm, terminal};

const REPAIRS: usize = 2;
/// Files that keep changing under the sync must not keep it going.
const STEPS: usize = 20;

pub struct Session<'r> {
    pub repo: &'r Repo,
    pub pdd: PathBuf,
    pub budget: Budget,
    pub takes_generated: bool,
}

struct UnitSync<'a> {
    session: &'a Session<'a>,
    unit: &'a Unit,
    lock: Lock<'a>,
    journal: Journal,
    runner: Runner,
}

impl Session<'_> {
    /// `unit` may be stale: it is judged again under its lock.
    pub fn sync(&self, unit: &Unit) -> Result<()> {
        let repo = self.repo;
        let lock = Lock::take(&repo.root, unit)?;
        let mut last = backups::journals(repo, &unit.prompt).next().transpose()?.filter(|last| !last.is_finished);
        last.iter_mut().try_for_each(|last| record::recover(repo, unit, last))?;

        let scene = Scene::new(repo, Head::WorkingTree)?;
        let mut report = scene.report(Scope::Prompt(&unit.prompt))?;
        let resumes = last.as_ref().is_some_and(|last| start::can_resume(repo, unit, last));
        if self.takes_generated && !(resumes && last.as_ref().is_some_and(|last| last.rejected.is_some())) {
            return Err(Error::new("no generated version of the files as they are now is waiting to be taken"));
        } else if !resumes {
            llm::review(repo, &mut report, llm::Caller::Command);
        }
        let (Some(entry), Some(assessment)) = (report.plan.units.first_mut(), report.assessments.first()) else {
            return Err(Error::new("its prompt is gone"));
        };
        sequel::reconsider(&scene, &assessment.unit, entry)?;
        log::write_findings(repo, "sync", std::slice::from_ref(entry));
        // The user may have accepted the unit since its sync stopped.
        let is_accepted = matches!(
            assessment.facts.head.state.basis(),
            Some(Basis::Trailer | Basis::Fingerprint { accepted: true, .. })
        );
        let is_settled =
            entry.status == Status::InSync && is_accepted && last.as_ref().is_none_or(|last| !last.took_generated);
        let journal = match last {
            Some(last) if resumes && !is_settled && entry.status != Status::Broken => last,
            abandoned => {
                if let Some(mut journal) = abandoned {
                    journal.is_finished = true;
                    journal.save()?;
                }
                if entry.needs_a_person() {
                    return Err(Error::new(format!("it is {}: {}", entry.status, entry.reason))
                        .help([Vec::from_iter(entry.command.clone()), entry.advice.clone()].concat().join("; ")));
                } else if entry.status == Status::InSync {
                    terminal::say(format!("{}: in sync already", unit.name()));
                    return Ok(());
                }
                start::new_journal(&scene, entry, assessment)?
            }
        };
        let unit = &assessment.unit;
        let mut sync = UnitSync { session: self, unit, lock, journal, runner: Runner::new(&scene.settings, unit) };
        let outcome = sync.run();
        sync.journal.save()?;
        backups::prune(repo, &unit.prompt);
        outcome
    }
}

impl UnitSync<'_> {
    fn say(&self, message: impl std::fmt::Display) {
        terminal::say(format!("{}: {message}", self.unit.name()));
    }

    fn run(&mut self) -> Result<()> {
        let repo = self.session.repo;
        self.settle_rejection()?;
        for _ in 0..STEPS {
            self.notice_edits()?;
            record::stamp(repo, self.unit, &mut self.journal)?;
            let Some(&step) = self.journal.steps.first() else {
                self.journal.is_finished = true;
                let trailer =
                    format!("; in pdd's strict mode only a trailer records it: PDD-Sync: {}", self.unit.name());
                self.say(format!("in sync{}", if self.unit.strict { &trailer } else { "" }));
                return Ok(());
            };
            match step {
                Step::Pdd(operation) => _ = self.operate(operation, None)?,
                _ => {
                    self.run_and_repair(step)?;
                    self.journal.steps.retain(|pending| *pending != step);
                }
            }
        }
        Err(Error::new("its files keep changing while it is synced"))
    }

    /// An earlier run's output that would not merge is paid for, so it is offered again rather than made again.
    fn settle_rejection(&mut self) -> Result<()> {
        let (journal, unit) = (&mut self.journal, self.unit);
        let rejected = match journal.rejected.take() {
            None => return Ok(()),
            Some(rejected) if !self.session.takes_generated => {
                let refusal = journal.refusal(&rejected)?;
                journal.rejected = Some(rejected);
                return Err(refusal);
            }
            Some(rejected) => rejected,
        };
        let content =
            keep::styled_like(&journal.load(&Some(rejected.version))?, &journal.load(&journal.known(&rejected.file))?);
        journal.stage(&rejected.file, Some(&content))?;
        journal.mark_recorded(unit);
        journal.took_generated = rejected.file == unit.code.path;
        journal.steps.retain(|step| ![rejected.operation, Operation::Update].map(Step::Pdd).contains(step));
        journal.commit(&self.session.repo.root)
    }

    /// Backs the files up. An edit that the user made meanwhile adds the step that it calls for.
    fn notice_edits(&mut self) -> Result<()> {
        let (root, unit, journal) = (&self.session.repo.root, self.unit, &mut self.journal);
        if journal.observe(root, &unit.prompt)? && !journal.steps.contains(&Step::Pdd(Operation::Generate)) {
            journal.steps.insert(0, Step::Pdd(Operation::Generate));
            journal.is_context_only = false;
        }
        if journal.observe(root, &unit.code.path)? {
            journal.has_open_edits = true;
            journal.add_first(Operation::Update);
        }
        let example_was_edited = journal.observe(root, &unit.example.path)?;
        journal.observe(root, &unit.test.path)?;
        journal.example_is_generated &= !example_was_edited;
        // Nothing is written over an example or a test that the user has made, and `update` needs an edit to record.
        let keeps_example = journal.known(&unit.example.path).is_some() && !journal.example_is_generated;
        let has_test = journal.known(&unit.test.path).is_some();
        let is_pure = journal.generated.is_some() && !journal.has_hand_edits(unit)?;
        let is_moot = |step: &Step| {
            matches!(
                (step, keeps_example, has_test, is_pure),
                (Step::Pdd(Operation::Example), true, ..)
                    | (Step::Pdd(Operation::Test), _, true, _)
                    | (Step::Pdd(Operation::Update), .., true)
            )
        };
        journal.steps.retain(|step| !is_moot(step));
        journal.save()
    }

    fn inputs(&self, operation: Operation, failure: Option<&Finished>) -> Result<Vec<(Slot, Vec<u8>)>> {
        let journal = &self.journal;
        let (code, example) = (journal.known(&self.unit.code.path), journal.known(&self.unit.example.path));
        let versions = match operation {
            Operation::Generate if code.is_some() => vec![(Slot::Code, &code), (Slot::Earlier, &journal.built_from)],
            Operation::Update => vec![(Slot::Earlier, &journal.generated)],
            Operation::Verify => vec![(Slot::Code, &code), (Slot::Example, &example)],
            _ => Vec::new(),
        };
        // pdd refuses an empty file where the earlier version is not known.
        let load = |(slot, version)| {
            Ok((
                slot,
                Some(journal.load(version)?).filter(|content| !content.is_empty()).unwrap_or(b"(not known)\n".to_vec()),
            ))
        };
        let errors = failure.map(|failure| {
            Ok((Slot::Errors, format!("{}\nThe run {}.\n", failure.output, failure.ending()).into_bytes()))
        });
        versions.into_iter().map(load).chain(errors).collect()
    }

    /// Tells whether the operation changed a file.
    fn operate(&mut self, operation: Operation, failure: Option<&Finished>) -> Result<bool> {
        let (Session { repo, budget, pdd, .. }, unit) = (self.session, self.unit);
        let names_it = |test: &&String| {
            failure.is_some_and(|failure| {
                failure.output.lines().any(|line| line.contains("FAIL") && line.contains(unit.local(test)))
            })
        };
        let test = self.tests().into_iter().find(names_it).or(self.tests().first().copied()).cloned();
        let call = Call {
            unit,
            operation,
            inputs: self.inputs(operation, failure)?,
            test,
            has_hand_edits: self.journal.has_hand_edits(unit)?,
        };
        let estimate = agenda::estimate(operation);
        budget.reserve(estimate).map_err(|error| error.about(&format!("`{operation}` was not started")))?;
        self.say(format!("{operation} ..."));
        record::guard(repo, unit, &mut self.journal)?;
        let start = Instant::now();
        let outcome = call.run(pdd, repo, &mut self.lock);
        let cost = outcome.as_ref().map_or(0.0, |outcome| outcome.cost);
        budget.settle(estimate, cost);
        record::unguard(repo, &mut self.journal)?;
        let outcome = outcome?;

        let mut integration =
            Integration { root: &repo.root, unit, journal: &mut self.journal, operation, notes: Vec::new() };
        let result = match outcome.finished.succeeded() {
            true => self.lock.renew().and_then(|()| integration.take(&outcome)),
            false => Err(Error::new(format!("pdd {operation} {}", outcome.finished.ending()))
                .help("run sync again to go on from here")),
        };
        let (notes, duration_seconds) = (integration.notes, start.elapsed().as_secs_f64());
        let error = result.as_ref().err().map(|error| error.message.clone());
        log::write(
            repo,
            "sync",
            [(
                unit.prompt.as_str(),
                Event::Operation { operation, success: result.is_ok(), cost, duration_seconds, error },
            )],
        );
        if result.is_err() && self.journal.rejected.is_none() {
            outcome.finished.last_lines().iter().for_each(|line| self.say(format!("pdd: {line}")));
        }
        let is_changed = result?;
        if let Some(at) = self.journal.steps.iter().position(|step| *step == Step::Pdd(operation)) {
            self.journal.steps.remove(at);
        }
        self.journal.commit(&repo.root)?;
        if is_changed && operation != Operation::Update {
            record::report(repo, unit, &mut self.journal, None)?;
        }
        self.say(format!("{operation} done (${cost:.2}, {duration_seconds:.1} s)"));
        notes.iter().for_each(|note| self.say(note));
        Ok(is_changed)
    }

    fn tests(&self) -> Vec<&String> {
        self.unit.tests().filter(|test| self.session.repo.root.join(test).is_file()).collect()
    }

    fn run_and_repair(&mut self, step: Step) -> Result<()> {
        let (repo, unit) = (self.session.repo, self.unit);
        let (subject, repair) =
            if step == Step::RunExample { ("the example", Operation::Crash) } else { ("the tests", Operation::Fix) };
        let mut repairs = 0;
        loop {
            let tests: Vec<_> = self.tests().into_iter().cloned().collect();
            let run = match self
                .runner
                .run(&repo.root, unit, step, &tests.iter().collect::<Vec<_>>(), || _ = self.lock.renew())?
            {
                Ok(run) => run,
                Err(why) => {
                    self.say(format!("{subject} could not be run, so nothing is known to pass: {why}"));
                    return Ok(());
                }
            };
            // An example that runs says nothing about the tests, whose report this is.
            record::report(
                repo,
                unit,
                &mut self.journal,
                (step == Step::RunTests || !run.succeeded()).then_some((step, &run)),
            )?;
            self.say(if run.succeeded() {
                format!("{subject} passed")
            } else {
                format!("{subject} failed: the run {}", run.ending())
            });
            if run.succeeded() {
                return Ok(());
            }
            repairs += 1;
            if repairs > REPAIRS || !self.operate(repair, Some(&run))? {
                run.last_lines().iter().for_each(|line| self.say(format!("run: {line}")));
                return Err(Error::new(format!("`{repair}` did not make {subject} pass, so the unit is unfinished"))
                    .help("mend it by hand, or run sync again"));
            }
            record::stamp(repo, unit, &mut self.journal)?;
        }
    }
}

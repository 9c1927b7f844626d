//! One run of `sync`: for each unit, take the lock, judge it afresh, and resume or begin its journal.

use std::path::PathBuf;

use super::journal::{Journal, State};
use super::lock::Lock;
use super::progress::{Ending, Progress, Resolution};
use super::project_run::Runner;
use super::unit_sync::{UnitSync, assess};
use super::{backups, budget::Budget, conflict, record, start};
use crate::engine::{Comparison, Head, UnitFiles};
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::id::Id;
use crate::llm::Caller;
use crate::project::Unit;
use crate::verdict::plan::{Method, Status};

pub struct Session<'r> {
    pub repo: &'r Repo,
    pub pdd: PathBuf,
    pub budget: Budget,
    pub resolution: Option<Resolution>,
    pub tell: &'r (dyn Fn(&Unit, Progress<'_>) + Sync),
}

impl Session<'_> {
    /// `unit` may be stale: it is judged again under its lock.
    pub fn sync(&self, unit: &Unit) -> Result<Ending> {
        let repo = self.repo;
        let lock = Lock::take(&repo.root, unit)?;
        let mut stopped = backups::journals(repo, &unit.prompt).next().transpose()?.filter(|last| !last.is_over());
        stopped.iter_mut().try_for_each(|last| record::recover(repo, unit, last))?;
        let is_waiting = stopped.as_ref().is_some_and(|last| matches!(last.state, State::Unmerged(_)));
        let resumes = stopped.as_ref().is_some_and(|last| start::can_resume(repo, unit, last));
        match self.resolution {
            Some(Resolution::TakeGenerated) if !(is_waiting && resumes) => {
                return Err(Error::new("no generated version of the files as they are now is waiting to be taken"));
            }
            Some(Resolution::Continue) if !is_waiting => {
                return Err(Error::new("no conflict is waiting to be resolved"));
            }
            _ => {}
        }

        let comparison = Comparison::new(repo, Head::WorkingTree)?;
        if let Some(waiting) = stopped.as_ref().filter(|_| is_waiting && !resumes) {
            self.leave_a_conflict_alone(waiting, &unit.code.path, &comparison)?;
        }
        let assessment = assess(&comparison, unit, (!resumes).then_some(Caller::Command))?;
        (self.tell)(unit, Progress::Judged(&assessment));
        let verdict = &assessment.verdict;
        // Since its sync stopped, the user may have accepted the unit, or a pull may have brought it in sync.
        let has_moved = |began_at: &String| comparison.base.commit.id.to_string() != *began_at;
        let is_accepted = assessment.facts.head.ledger.basis().is_some_and(|basis| basis.is_acceptance());
        let is_settled = verdict.status == Status::InSync
            && (is_accepted || stopped.as_ref().is_some_and(|last| last.began_at.as_ref().is_some_and(has_moved)));
        let journal = match stopped {
            Some(last) if self.resolution.is_some() || resumes && !is_settled && verdict.status != Status::Broken => {
                last
            }
            mut abandoned => {
                if let Some(journal) = &mut abandoned {
                    conflict::remove_if_unedited(repo, journal)?;
                    journal.state = State::Finished;
                    journal.save()?;
                }
                if verdict.needs_a_person() {
                    return Ok(Ending::NeedsPerson(Box::new(assessment)));
                } else if start::is_surely_in_sync(repo, &assessment)? {
                    return Ok(Ending::AlreadyInSync);
                }
                start::new_journal(&comparison, &assessment, abandoned.as_ref())?
            }
        };
        let unit = &assessment.unit;
        let mut sync = UnitSync {
            repo,
            pdd: &self.pdd,
            budget: &self.budget,
            listener: self.tell,
            unit,
            files: UnitFiles::new(&comparison, unit),
            lock,
            journal,
            runner: Runner::new(&repo.root, &comparison.settings, unit),
            is_disputed: verdict.method == Method::Model && verdict.status == Status::Diverged,
            outcomes: Vec::new(),
        };
        let ending = sync.run(&assessment, self.resolution);
        sync.journal.save()?;
        backups::prune(repo, &unit.prompt);
        ending
    }

    /// A conflict that waits for other files is not settled on another branch, nor given up once half resolved.
    fn leave_a_conflict_alone(&self, waiting: &Journal, code: &str, comparison: &Comparison<'_>) -> Result<()> {
        let began_at = waiting.began_at.as_deref().and_then(Id::from_hex);
        let fork = began_at.and_then(|commit| self.repo.fork(commit, comparison.base.commit.id).ok());
        // After a rebase, the code still shows that they have merged by hand.
        let is_as_committed = comparison.base.files.file(code)? == comparison.head.files.file(code)?;
        let is_elsewhere = is_as_committed && fork.is_some_and(|fork| fork.merge_base != began_at);
        match (self.resolution, conflict::begun_resolution(self.repo, waiting)) {
            (Some(_), _) if is_elsewhere => Err(Error::new("the conflict that is waiting arose on another branch")
                .help("go back there, or give it up with `pdd-hook restore`")),
            (None, Some(file)) => Err(Error::new(format!("your resolution in {file} is waiting"))
                .help("run sync --continue where it arose, or remove that file")),
            _ => Ok(()),
        }
    }
}

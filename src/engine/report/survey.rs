//! What the HTML report shows beyond the plan: how drift developed, and each open hand edit.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Question, Report, answer};
use crate::engine::assessment::{Assessment, Detail};
use crate::engine::comparison::{Comparison, Head};
use crate::engine::locations;
use crate::engine::select::Scope;
use crate::engine::versions::Versions;
use crate::error::{Cause, Result};
use crate::git::{Authors, Commit, Repo};
use crate::id::Id;
use crate::verdict::plan::{CommitView, EditLines, LineRange, Status};

/// Half a year, in steps of two weeks.
const EARLIER_SAMPLES: i64 = 13;
const SAMPLE_SECONDS: i64 = 14 * 24 * 3600;

pub struct Survey {
    /// The newest commit. Ages count from it, so that the same history gives the same report.
    pub newest: Option<Arc<Commit>>,
    /// Oldest first. The last is the state that was checked. Empty without history.
    pub trend: Vec<Sample>,
    /// Oldest first.
    pub edits: Vec<SurveyedEdit>,
}

/// The status of each unit, and the one that `adopt` set aside.
type Statuses = Vec<(Status, Option<Status>)>;

pub struct Sample {
    pub time: i64,
    /// `None` if the project could not be checked as it was then.
    pub statuses: Option<Statuses>,
}

pub struct SurveyedEdit {
    pub prompt: String,
    pub status: Status,
    pub location: LineRange,
    /// Its commit's author is named as the mailmap has it.
    pub edit: EditLines,
    /// `None` if it is not committed.
    pub time: Option<i64>,
}

impl Survey {
    /// `report` holds every unit of the comparison's head.
    pub fn of(comparison: &Comparison<'_>, report: &Report) -> Result<Self> {
        let newest = [&comparison.head, &comparison.base].into_iter().find(|view| view.commit.id.committed().is_some());
        let newest = newest.map(|view| view.commit.clone());
        let mut trend = Vec::new();
        if let Some(newest) = &newest {
            trend = earlier_samples(comparison.repo, newest)?;
            trend.push(Sample { time: newest.time, statuses: Some(statuses(report)) });
        }
        let authors = Authors::of(comparison.head.files)?;
        let edits: Result<Vec<_>> = report.units.par_iter().map(|one| open_edits(comparison, &authors, one)).collect();
        let mut edits: Vec<_> = edits?.into_iter().flatten().collect();
        edits.sort_by_key(|edit| edit.time.unwrap_or(i64::MAX));
        Ok(Self { newest, trend, edits })
    }
}

fn statuses(report: &Report) -> Statuses {
    report.units.iter().map(|one| (one.verdict.status, one.adopted)).collect()
}

/// The first-parent line as it stood at each earlier time, back to where there were no units.
fn earlier_samples(repo: &Repo, newest: &Arc<Commit>) -> Result<Vec<Sample>> {
    let mut moments = Vec::new();
    let mut commit = newest.clone();
    'samples: for age in 1..=EARLIER_SAMPLES {
        let time = newest.time.saturating_sub(age * SAMPLE_SECONDS);
        while commit.time > time {
            let Some(parent) = commit.parents.first() else { break 'samples };
            commit = repo.commit(*parent)?;
        }
        moments.push((time, commit.id));
    }
    // Oldest first, so that each walk through history ends at the ledgers that the one before it cached.
    moments.reverse();
    let mut samples = Vec::new();
    for same_commit in moments.chunk_by(|left, right| left.1 == right.1) {
        // A configuration that was broken months ago leaves a gap, and does not spoil today's report.
        let statuses = statuses_at(repo, same_commit[0].1).ok();
        if !samples.is_empty() || statuses.as_ref().is_none_or(|statuses| !statuses.is_empty()) {
            samples.extend(same_commit.iter().map(|(time, _)| Sample { time: *time, statuses: statuses.clone() }));
        }
    }
    Ok(samples)
}

fn statuses_at(repo: &Repo, commit: Id) -> Result<Statuses> {
    let comparison = Comparison::new(repo, Head::Range { base: Some(commit), head: commit, is_branch: false })?;
    Ok(statuses(&answer(&comparison, Question { scope: Scope::All, detail: Detail::Findings, model: None })?))
}

fn open_edits(comparison: &Comparison<'_>, authors: &Authors<'_>, one: &Assessment) -> Result<Vec<SurveyedEdit>> {
    let (edits, file) = (&one.verdict.open_edits, &one.unit.code.path);
    let versions = Versions::new(comparison.repo);
    let places = locations::locate(edits, one.versions[1].1, file, &versions, &comparison.repo.cache)?;
    let mut surveyed = Vec::new();
    for (edit, (start_line, end_line)) in edits.iter().zip(places) {
        let author = edit.commit.committed().map(|commit| authors.author(commit)).transpose()?.flatten();
        let mut commit: Option<CommitView> = comparison.describe(edit.commit)?;
        if let Some((commit, author)) = commit.as_mut().zip(author.as_ref()) {
            commit.author.clone_from(&author.name);
        }
        let lines = match versions.lines_of(edit) {
            Err(error) if error.cause == Cause::Unavailable => Vec::new(),
            lines => lines?,
        };
        surveyed.push(SurveyedEdit {
            prompt: one.unit.prompt.clone(),
            status: one.verdict.status,
            location: LineRange { path: file.clone(), start_line, end_line },
            edit: EditLines { commit, symbol: edit.symbol.clone(), lines, was_removal: edit.is_removal() },
            time: author.map(|author| author.time),
        });
    }
    Ok(surveyed)
}

//! What a reviewer must see even if the change passes: what it accepts, and which hand edits it drops.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Assessment;
use crate::engine::comparison::Comparison;
use crate::engine::steps::Reach;
use crate::engine::timeline::{Point, Timeline};
use crate::engine::versions::Versions;
use crate::engine::walk::Walk;
use crate::error::Result;
use crate::git::Commit;
use crate::id::Id;
use crate::ledger::{Fate, HandEdit, Ledger, Request, Retirement, Stamp};
use crate::source::Manner;
use crate::verdict::plan::{DropCause, DroppedEdit, EditLines, Part, WaivedRequest, Waiver, WaiverKind};

#[derive(Default)]
pub struct Review {
    /// Oldest first.
    pub waivers: Vec<Waiver>,
    /// Without those that the verdict lists as lost.
    pub dropped_edits: Vec<DroppedEdit>,
}

struct Reviewer<'a> {
    comparison: &'a Comparison<'a>,
    assessment: &'a Assessment,
    walk: Walk<'a>,
}

impl Review {
    pub fn of(comparison: &Comparison<'_>, assessment: &Assessment) -> Result<Self> {
        let facts = &assessment.facts;
        let may_have_any = !facts.changed.is_empty() || !comparison.accepted.is_empty();
        if !may_have_any || facts.is_orphaned || comparison.repo.without_git().is_some() {
            return Ok(Self::default());
        }
        let versions = Versions::new(comparison.repo);
        let walk = Walk::new(Timeline::new(comparison, &assessment.unit, &versions)?);
        let reviewer = Reviewer { comparison, assessment, walk };
        let waivers = reviewer.waivers()?;
        let dropped_edits = reviewer.dropped_edits(!waivers.is_empty())?;
        Ok(Self { waivers, dropped_edits })
    }
}

impl Reviewer<'_> {
    fn is_in_range(&self, commit: Id) -> bool {
        self.comparison.range.commits.contains(&commit)
    }

    fn waivers(&self) -> Result<Vec<Waiver>> {
        let timeline = &self.walk.timeline;
        let (mut waivers, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = vec![timeline.at(self.comparison.head.commit.id)];
        while let Some(at) = pending.pop() {
            let step = timeline.last_step(&at)?;
            if !self.is_in_range(step.commit) || !seen.insert(step.commit) {
                continue;
            }
            let point = timeline.point(&step)?;
            let parents = timeline.parents(&point)?;
            waivers.extend(self.waiver(&point, &parents)?);
            pending.extend(parents.into_iter().map(|parent| parent.at));
        }
        waivers.reverse();
        Ok(waivers)
    }

    fn waiver(&self, point: &Point, parents: &[Point]) -> Result<Option<Waiver>> {
        let timeline = &self.walk.timeline;
        let before = parents.first();
        let was_edited = before.is_none_or(|before| (before.prompt, before.code) != (point.prompt, point.code));
        let (kind, reason) = match self.reason_for_accepting(point, parents)? {
            _ if !point.has_both() => return Ok(None),
            Some(reason) => (WaiverKind::Accept, reason),
            None if timeline.is_named(|name| point.commit.accepts.contains(name), was_edited) => {
                (WaiverKind::Trailer, point.commit.subject.clone())
            }
            None => return Ok(None),
        };
        let open = match before {
            Some(before) => self.ledger_without(kind, point, before)?,
            None => Ledger::default(),
        };
        let mut requests = Vec::new();
        for request in &open.requests {
            requests.push(self.request(request, point)?);
        }
        // Several sentences can share a line.
        requests.dedup();
        let facts = &self.assessment.facts;
        let had_changed_includes = facts.base.as_ref().is_some_and(|base| !base.changed_includes.is_empty());
        Ok(Some(Waiver {
            kind,
            commit: self.comparison.describe(point.at.commit)?,
            reason,
            requests,
            edits: open.open_edits().map(|edit| self.lines(edit)).collect::<Result<_>>()?,
            covers_includes: had_changed_includes || facts.changed.contains(&Part::Include),
        }))
    }

    /// The reason in a fingerprint that `accept` wrote and that this step brings, unless it is out of date.
    fn reason_for_accepting(&self, point: &Point, parents: &[Point]) -> Result<Option<String>> {
        let timeline = &self.walk.timeline;
        let found = timeline.fingerprints(point, parents).into_iter();
        let brought = found.filter(|found| found.is_new && !found.is_ignored);
        // What the merge driver writes into a merge only repeats the waivers of its two sides.
        let mut own =
            brought.filter_map(|found| found.fingerprint.pdd_hook).filter(|ours| !ours.is_merged || parents.len() < 2);
        let Some(reason) = own.find_map(|ours| ours.accepted) else { return Ok(None) };
        let stamp = timeline.stamp(point, parents.first(), parents)?;
        Ok(matches!(stamp, Some((_, Stamp::Accepted { .. }))).then_some(reason))
    }

    /// The ledger that the step would have left had it accepted nothing.
    fn ledger_without(&self, kind: WaiverKind, point: &Point, before: &Point) -> Result<Ledger> {
        let mut plain = point.clone();
        plain.commit = Arc::new(Commit { accepts: Vec::new(), ..Commit::clone(&point.commit) });
        if kind == WaiverKind::Accept {
            plain.fingerprints.fill(None);
        }
        let earlier = Ledger::clone(&*self.walk.ledger(&before.at, Reach::SyncPoint)?);
        self.walk.squashed(before, &plain, earlier, Reach::SyncPoint)
    }

    fn request(&self, request: &Request, accepted_at: &Point) -> Result<WaivedRequest> {
        let (timeline, edit) = (&self.walk.timeline, &request.ask.edit);
        let was_removal = edit.manner == Manner::Removed;
        let prompt = match request.commit == accepted_at.at.commit {
            _ if was_removal => Rc::default(),
            true => timeline.versions.text(accepted_at.prompt)?,
            false => timeline.versions.text(timeline.earlier(accepted_at, request.commit)?.prompt)?,
        };
        let text = match prompt.lines_between(Some((edit.line, edit.line))).next() {
            Some(line) => line.trim().to_owned(),
            None => edit.words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" "),
        };
        Ok(WaivedRequest { text, was_removal })
    }

    fn dropped_edits(&self, has_waiver: bool) -> Result<Vec<DroppedEdit>> {
        let Assessment { facts, verdict, .. } = self.assessment;
        let mut dropped = Vec::new();
        for edit in &verdict.dropped_inside {
            dropped.push(DroppedEdit { edit: self.lines(edit)?, cause: DropCause::Undone });
        }
        let Some(whole) = self.whole_ledger() else { return Ok(dropped) };
        let at_base = self.ledger_at_base()?;
        let unrecorded = at_base.edits.iter().filter(|edit| edit.fate.is_unrecorded());
        let stood: FxHashSet<_> = unrecorded.map(|edit| edit.identity()).collect();
        let lost: FxHashSet<_> = verdict.lost_edits.iter().map(|edit| edit.identity()).collect();
        for edit in whole.edits.iter().filter(|edit| !lost.contains(&edit.identity())) {
            let Fate::Retired(retirement) = edit.fate else { continue };
            let cause = match retirement {
                Retirement::Accepted(loss) if self.is_in_range(loss.commit) => DropCause::Accepted,
                Retirement::Accepted(_) | Retirement::Moved => continue,
                _ if !stood.contains(&edit.identity()) || !facts.changed.contains(&Part::Code) => continue,
                Retirement::Requested => DropCause::Requested,
                // `accept` overwrites the fingerprint that would have shown the step to be a regeneration.
                _ if has_waiver => DropCause::Accepted,
                Retirement::Reverted | Retirement::Undone => DropCause::Reverted,
                Retirement::Replaced => DropCause::Replaced,
            };
            dropped.push(DroppedEdit { edit: self.lines(edit)?, cause });
        }
        Ok(dropped)
    }

    /// `None` if the change cannot have dropped anything, or history cannot be read.
    fn whole_ledger(&self) -> Option<&Ledger> {
        let facts = &self.assessment.facts;
        let has_merge = self.comparison.passed_over.contains(&self.assessment.unit.code.path);
        let may_drop = has_merge || facts.changed.iter().any(|part| *part <= Part::Code);
        facts.whole.as_deref().filter(|_| may_drop)
    }

    fn ledger_at_base(&self) -> Result<Arc<Ledger>> {
        let timeline = &self.walk.timeline;
        let Some(base) = self.comparison.base.commit.id.committed() else { return Ok(Arc::default()) };
        let head = timeline.point(&timeline.at(self.comparison.head.commit.id))?;
        self.walk.ledger(&timeline.earlier(&head, base)?.at, Reach::Whole)
    }

    fn lines(&self, edit: &HandEdit) -> Result<EditLines> {
        Ok(EditLines {
            commit: self.comparison.describe(edit.commit)?,
            symbol: edit.symbol.clone(),
            lines: self.walk.timeline.versions.lines_of(edit)?,
            was_removal: edit.is_removal(),
        })
    }
}

//! Folds a unit's history into its ledger, walking back only as far as the question needs.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::moves;
use super::steps::{Past, Reach, Transition};
use super::timeline::{At, Identity, Point, Timeline};
use crate::cache::{Cache, Question, Shelf};
use crate::error::Result;
use crate::ledger::{self, Basis, HandEdit, Ledger, Side, SyncPoint};
use crate::limits;
use crate::source::Change;

/// For each unit: enough to switch between a few branches.
const LEDGERS_KEPT: usize = 6;

pub struct Walk<'a> {
    pub timeline: Timeline<'a>,
    ledgers: RefCell<FxHashMap<(At, bool), Arc<Ledger>>>,
}

#[derive(Serialize)]
struct LedgerAt<'a> {
    unit: Identity<'a>,
    step: &'a At,
    reach: Reach,
}

impl Question for LedgerAt<'_> {
    type Answer = Arc<Ledger>;

    fn shelf(&self) -> Option<Shelf> {
        Some(Shelf::new(&(&self.step.track.prompt, self.reach), LEDGERS_KEPT))
    }
}

/// The history behind one step.
struct Behind<'a> {
    walk: &'a Walk<'a>,
    point: &'a Point,
    before: Option<&'a Point>,
    reach: Reach,
    /// The ledger before the step, if it is not that of `before`.
    known: Option<Ledger>,
}

impl Past for Behind<'_> {
    fn reach(&self) -> Reach {
        self.reach
    }

    fn ledger(&self) -> Result<Ledger> {
        match (&self.known, self.before) {
            (Some(known), _) => Ok(known.clone()),
            (None, Some(before)) => Ok(Ledger::clone(&*self.walk.ledger_at(&before.at, self.reach)?)),
            (None, None) => Ok(Ledger::default()),
        }
    }

    fn moves(&self, changes: Option<&[Change]>) -> Result<(Vec<String>, Vec<Arc<HandEdit>>)> {
        let Some(before) = self.before.filter(|_| self.reach == Reach::Whole) else { return Ok(Default::default()) };
        let timeline = &self.walk.timeline;
        let found = moves::find(timeline, before, self.point, changes)?;
        let mut edits = Vec::new();
        for (source, symbols) in &found.sources {
            let walk = Walk::new(Timeline::new(timeline.comparison, source, timeline.versions)?);
            let ledger = walk.ledger(&walk.timeline.at(before.at.commit), Reach::Whole)?;
            edits.extend(
                ledger.edits.iter().filter(|edit| edit.fate.is_standing() && symbols.contains(&edit.symbol)).cloned(),
            );
        }
        // Whether they are recorded is the other unit's concern, so none of them is open here.
        for edit in edits.iter_mut().filter(|edit| edit.fate == ledger::Fate::Open) {
            Arc::make_mut(edit).fate = ledger::Fate::Waived { commit: self.point.at.commit, basis: Basis::FirstCommit };
        }
        Ok((found.gone, edits))
    }
}

impl<'a> Walk<'a> {
    pub fn new(timeline: Timeline<'a>) -> Self {
        Self { timeline, ledgers: RefCell::default() }
    }

    fn cache(&self) -> &Cache {
        &self.timeline.repo().cache
    }

    /// The ledger at a commit. The answer is cached, so that the next commit's walk stops there.
    pub fn ledger(&self, at: &At, reach: Reach) -> Result<Arc<Ledger>> {
        let step = self.timeline.last_step(at)?;
        if step.commit.committed().is_none() {
            // What is not committed changes often, and what it rests on does not.
            let parents = self.timeline.parents(&self.timeline.point(&step)?)?;
            for parent in parents.iter().filter(|parent| reach == Reach::Whole && parent.code.is_some()) {
                self.ledger(&parent.at, reach)?;
            }
            return self.ledger_after(&step, reach);
        }
        let question = LedgerAt { unit: self.timeline.identity(), step: &step, reach };
        let ledger = self.cache().answer(&question, || self.ledger_after(&step, reach))?;
        self.ledgers.borrow_mut().insert((step.clone(), reach == Reach::Whole), ledger.clone());
        Ok(ledger)
    }

    fn ledger_at(&self, at: &At, reach: Reach) -> Result<Arc<Ledger>> {
        self.ledger_after(&self.timeline.last_step(at)?, reach)
    }

    fn ledger_after(&self, step: &At, reach: Reach) -> Result<Arc<Ledger>> {
        let key = (step.clone(), reach == Reach::Whole);
        if let Some(ledger) = self.ledgers.borrow().get(&key) {
            return Ok(ledger.clone());
        }
        let ledger = match self.cache().recall(&LedgerAt { unit: self.timeline.identity(), step, reach }) {
            Some(ledger) => ledger,
            None => Arc::new(limits::recurse(|| self.fold(&self.timeline.point(step)?, reach))?),
        };
        self.ledgers.borrow_mut().insert(key, ledger.clone());
        Ok(ledger)
    }

    fn fold(&self, point: &Point, reach: Reach) -> Result<Ledger> {
        tracing::trace!(unit = self.timeline.unit.prompt, commit = %point.at.commit, ?reach, "step");
        if point.prompt.is_none() && reach == Reach::SyncPoint {
            return Ok(Ledger::default());
        }
        let mut parents = self.timeline.parents(point)?;
        if let [parent] = &mut parents[..]
            && let Some(earlier) = self.timeline.before_undone_step(point, parent)?
        {
            *parent = earlier;
        }
        // Only the parents that have most of the unit have a say in a merge.
        let files_of = |parent: &Point| (parent.code.is_some(), parent.prompt.is_some());
        let most = parents.iter().map(files_of).max();
        let mut sides: Vec<&Point> = parents.iter().filter(|parent| Some(files_of(parent)) == most).collect();
        sides.truncate(if point.code.is_some() && most == Some(files_of(point)) { sides.len() } else { 1 });

        let mut behind = Behind { walk: self, point, before: sides.first().copied(), reach, known: None };
        let mut own_part = None;
        for other in sides.iter().skip(1) {
            let Some(ours) = behind.before else { break };
            let points = [ours, other];
            let fork = self.timeline.repo().fork(ours.at.commit, other.at.commit)?.merge_base;
            let fork = fork.map(|fork| self.timeline.last_step(&self.timeline.earlier(ours, fork)?.at)).transpose()?;
            // A side that has not touched the unit since the fork has nothing to add.
            let takes = |taken: &Point, idle: &Point| -> Result<bool> {
                let is_taken = behind.known.is_none() && (taken.prompt, taken.code) == (point.prompt, point.code);
                Ok(is_taken && fork == Some(self.timeline.last_step(&idle.at)?))
            };
            if takes(other, ours)? {
                behind.before = Some(other);
            } else if !takes(ours, other)? {
                let ours = match behind.known.take() {
                    Some(ledger) => Side { ledger, ..self.side(ours, point, None)? },
                    None => self.side(ours, point, Some(reach))?,
                };
                let mut sides = [ours, self.side(other, point, Some(reach))?];
                if let Some(fork) = &fork {
                    self.add_work(&mut sides, points, fork)?;
                }
                let at_fork = fork.map_or_else(|| Ok(Arc::default()), |fork| self.ledger_after(&fork, reach))?;
                let here =
                    SyncPoint { commit: point.at.commit, basis: Basis::Agreed, prompt: point.prompt, code: point.code };
                let code = self.timeline.versions.code(point.code, &point.at.track.code)?;
                behind.known = Some(ledger::merge(here, &at_fork, &sides, &code));
                own_part = Some(ledger::own_part(sides));
            }
        }
        self.timeline.take_step(Transition { point, before: behind.before, parents: &parents, own_part }, &behind)
    }

    fn side(&self, side: &Point, merged: &Point, reach: Option<Reach>) -> Result<Side> {
        let versions = self.timeline.versions;
        let ledger = reach.map_or_else(|| Ok(Arc::default()), |reach| self.ledger_at(&side.at, reach))?;
        Ok(Side {
            ledger: Ledger::clone(&ledger),
            asks: versions.asks(side.prompt, merged.prompt)?.to_vec(),
            changes: versions.difference(side.code, merged.code, &merged.at.track.code)?.changes.clone(),
            work: None,
        })
    }

    fn add_work(&self, sides: &mut [Side; 2], points: [&Point; 2], fork: &At) -> Result<()> {
        let versions = self.timeline.versions;
        for (at, point) in points.into_iter().enumerate() {
            let brings_a_request = sides[1 - at].asks.iter().any(|ask| !ask.is_prose());
            if brings_a_request && !sides[at].changes.is_empty() {
                let (file, old) = (&point.at.track.code, self.timeline.point(fork)?.code);
                sides[at].work = Some((versions.difference(old, point.code, file)?, versions.code(point.code, file)?));
            }
        }
        Ok(())
    }

    /// The ledger that `head` would have if all that leads to it from `base` were one commit.
    pub fn squashed(&self, base: &Point, head: &Point, at_base: Ledger, reach: Reach) -> Result<Ledger> {
        let behind = Behind { walk: self, point: head, before: Some(base), reach, known: Some(at_base) };
        let transition =
            Transition { point: head, before: Some(base), parents: std::slice::from_ref(base), own_part: None };
        self.timeline.take_step(transition, &behind)
    }
}

//! Folds a unit's history, walking back only as far as the rules ask.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::timeline::{At, Point, Timeline};
use crate::decide::fold::{Pair, Rules};
use crate::decide::judge::Syntax;
use crate::decide::state::{Standing, State};
use crate::error::Result;
use crate::id::Id;
use crate::{limits, path};

pub struct Walk<'a> {
    pub timeline: Timeline<'a>,
    pub rules: Rules<'a>,
    states: RefCell<FxHashMap<At, State>>,
}

impl<'a> Walk<'a> {
    pub fn new(timeline: Timeline<'a>) -> Self {
        let rules =
            Rules { docs: timeline.docs, syntax: Syntax::for_extension(path::extension(&timeline.unit.code.path)) };
        Self { timeline, rules, states: RefCell::default() }
    }

    /// The state at a commit. The answer is cached, so that the next commit's walk stops there.
    pub fn state(&self, at: &At) -> Result<State> {
        let step = self.timeline.last_step(at)?;
        let (cache, key) = (&self.timeline.scene.repo.cache, ("state", self.timeline.identity(), &step));
        match step.commit.committed() {
            Some(_) => cache.memo(&key, || self.state_after(&step)),
            None => self.state_after(&step),
        }
    }

    fn state_at(&self, at: &At) -> Result<State> {
        self.state_after(&self.timeline.last_step(at)?)
    }

    fn state_after(&self, step: &At) -> Result<State> {
        if let Some(state) = self.states.borrow().get(step) {
            return Ok(state.clone());
        }
        if let Some(state) = self.timeline.scene.repo.cache.get(&("state", self.timeline.identity(), step)) {
            return Ok(state);
        }
        let state = limits::recurse(|| self.fold(&self.timeline.point(step)?))?;
        self.states.borrow_mut().insert(step.clone(), state.clone());
        Ok(state)
    }

    fn fold(&self, point: &Point) -> Result<State> {
        if point.prompt.is_none() {
            return Ok(State::default());
        }
        let parents = self.timeline.parents(point)?;
        let Some(after) = point.pair() else {
            for parent in parents.iter().filter(|parent| parent.prompt.is_some()) {
                if parent.code.is_some() || self.state_at(&parent.at)?.standing == Standing::CodeDeleted {
                    return Ok(State::unpaired(Standing::CodeDeleted));
                }
            }
            return Ok(State::unpaired(Standing::NeverBuilt));
        };
        let paired: Vec<_> = parents.iter().filter_map(|parent| Some((parent, parent.pair()?))).collect();
        let mut step = self.timeline.step(point, after, paired.first().map(|(_, pair)| *pair), &parents)?;
        let state = match (step.settled(), &paired[..]) {
            (Some(state), _) => return Ok(state),
            (None, []) => {
                self.timeline.scene.notes_cut(&point.commit);
                self.rules.step(&step, || Ok(State::default()))?
            }
            (None, [(parent, _)]) => self.rules.step(&step, || self.state_at(&parent.at))?,
            (None, [first, others @ ..]) => {
                let (merged, pair) = self.merge(point, after, *first, others)?;
                step.before = Some(pair);
                self.rules.step(&step, || Ok(merged))?
            }
        };
        match &parents[..] {
            [first, _, ..] => self.second_look(state, first, point),
            _ => Ok(state),
        }
    }

    /// The state of a merge before any edit of its own, and the files that git would have merged them to.
    fn merge(
        &self,
        point: &Point,
        after: Pair,
        (first, first_pair): (&Point, Pair),
        others: &[(&Point, Pair)],
    ) -> Result<(State, Pair)> {
        let (mut state, mut pair) = (None, first_pair);
        for (other, other_pair) in others {
            let fork = self.timeline.scene.repo.fork(first.at.commit, other.at.commit)?.merge_base;
            let fork = fork.map(|fork| self.timeline.earlier(first, fork)).transpose()?;
            let fork_step = fork.as_ref().map(|fork| self.timeline.last_step(&fork.at)).transpose()?;
            if state.is_none() && fork_step == Some(self.timeline.last_step(&first.at)?) {
                (state, pair) = (Some(self.state_at(&other.at)?), *other_pair);
                continue;
            }
            let original = fork.as_ref().and_then(Point::pair);
            let merge_file = |file: fn(Pair) -> Id| match (file(pair), file(*other_pair)) {
                (ours, theirs) if ours == theirs || original.map(file) == Some(theirs) => ours,
                (ours, theirs) if original.map(file) == Some(ours) => theirs,
                _ => file(after),
            };
            let merged = Pair { prompt: merge_file(|pair| pair.prompt), code: merge_file(|pair| pair.code) };
            let ours = state.map_or_else(|| self.state_at(&first.at), Ok)?;
            let at_fork = fork_step.map_or_else(|| Ok(State::default()), |step| self.state_after(&step))?;
            let sides = [(&ours, pair), (&self.state_at(&other.at)?, *other_pair)];
            (state, pair) = (Some(self.rules.merge(point.at.commit, merged, &at_fork, sides)?), merged);
        }
        Ok((state.unwrap_or_default(), pair))
    }

    /// A branch that ends diverged, and edits both files, is judged again as it would be if squashed.
    pub fn second_look(&self, state: State, base: &Point, head: &Point) -> Result<State> {
        let edits_both = state.is_diverged() && base.prompt != head.prompt && base.code != head.code;
        if !edits_both {
            return Ok(state);
        }
        let squashed = self.as_one_step(base, head, || self.state_at(&base.at))?;
        Ok(if squashed.is_diverged() { state } else { squashed })
    }

    pub fn as_one_step(&self, base: &Point, head: &Point, at_base: impl FnOnce() -> Result<State>) -> Result<State> {
        let Some(after) = head.pair() else {
            return Ok(State::unpaired(if base.code.is_some() { Standing::CodeDeleted } else { Standing::NeverBuilt }));
        };
        self.rules.step(&self.timeline.step(head, after, base.pair(), std::slice::from_ref(base))?, at_base)
    }
}

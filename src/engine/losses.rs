//! Looks through the commits of a change for hand edits that one of them wiped out.

use rustc_hash::FxHashSet;

use super::timeline::{At, Point};
use super::walk::Walk;
use crate::decide::Docs;
use crate::decide::delta::Delta;
use crate::decide::fold::Step;
use crate::decide::loss::{self, Loss};
use crate::decide::state::{Basis, Edit, SyncPoint};
use crate::error::Result;
use crate::id::Id;

/// How many co-edits back a hand edit is still looked for.
const CO_EDITS_SEARCHED: usize = 4;

impl Walk<'_> {
    /// Each lost edit with its commit, unless a later commit of the change mends or accepts it.
    pub fn losses(&self, head: &At) -> Result<Vec<(Id, Loss)>> {
        let timeline = &self.timeline;
        let Some(code) = timeline.point(head)?.code else { return Ok(Vec::new()) };
        let (mut losses, mut seen, mut pending) = (Vec::<(Id, Loss)>::new(), FxHashSet::default(), vec![head.clone()]);
        while let Some(at) = pending.pop() {
            if !timeline.scene.range.contains(&at.commit) {
                continue;
            }
            let point = timeline.point(&timeline.last_step(&at)?)?;
            let Some(after) = point
                .pair()
                .filter(|_| timeline.scene.range.contains(&point.at.commit) && seen.insert(point.at.commit))
            else {
                continue;
            };
            let parents = timeline.parents(&point)?;
            let step = timeline.step(&point, after, parents.first().and_then(Point::pair), &parents)?;
            if step.is_accepted() {
                continue;
            }
            if let [parent] = &parents[..] {
                for (commit, loss) in self.lost_in(&step, &point, parent)? {
                    if !loss.is_mended_in(&*timeline.docs.doc(code)?)
                        && losses.iter().all(|(known, _)| *known != commit)
                    {
                        losses.push((commit, loss));
                    }
                }
            }
            pending.extend(parents.into_iter().map(|parent| parent.at));
        }
        Ok(losses)
    }

    fn lost_in(&self, step: &Step, point: &Point, parent: &Point) -> Result<Vec<(Id, Loss)>> {
        let docs = self.timeline.docs;
        let (prompt_edit, Some(code_edit)) = self.rules.edits(step)? else { return Ok(Vec::new()) };
        let has_new_fingerprint = step.stamps.iter().any(|stamp| stamp.is_new && stamp.matches_prompt);
        let is_code_alone = prompt_edit.is_none() && !has_new_fingerprint;
        // Code alone is a regeneration only if a prompt was waiting for it.
        if is_code_alone && self.state(&parent.at)?.prompt_edits.is_empty() {
            return Ok(Vec::new());
        }
        let catches_up = |sync: SyncPoint| sync.commit == step.commit && matches!(sync.basis, Basis::Agreed(_));
        let is_regeneration = !is_code_alone || self.state(&point.at)?.sync.is_some_and(catches_up);
        let (code, mut losses) = (Delta::of(&[code_edit], docs)?, Vec::new());
        for (edit, prompt_then) in self.unrecorded_edits(parent)? {
            let prompt = Delta::between(vec![(docs.doc(prompt_then)?, docs.doc(step.after.prompt)?)]);
            let lines = Delta::of(&[edit], docs)?;
            if is_regeneration || loss::reverts_in_passing(&lines, &code) {
                losses.extend(loss::find(&lines, &code, &prompt, self.rules.syntax).map(|loss| (edit.commit, loss)));
            }
        }
        Ok(losses)
    }

    /// The hand edits that are open at a point, and those that a co-edit passed over, each with the prompt as it last agreed.
    fn unrecorded_edits(&self, point: &Point) -> Result<Vec<(Edit, Id)>> {
        let (mut edits, mut point) = (Vec::new(), point.clone());
        for _ in 0..=CO_EDITS_SEARCHED {
            let state = self.state(&point.at)?;
            let Some(prompt) = state.prompt_edits.first().map_or(point.prompt, |edit| edit.from) else { break };
            edits.extend(state.code_edits.iter().filter(|edit| edit.from.is_some()).map(|edit| (*edit, prompt)));
            let Some(sync) = state.sync.filter(|sync| matches!(sync.basis, Basis::Agreed(_))) else { break };
            let co_edit = self.timeline.earlier(&point, sync.commit)?;
            let Some(parent) = co_edit.commit.parents.first() else { break };
            point = self.timeline.earlier(&co_edit, *parent)?;
        }
        Ok(edits)
    }
}

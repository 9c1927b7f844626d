//! The rules that take a unit from one state to the next. The first rule that applies wins.

use super::Docs;
use super::delta::Delta;
use super::judge::{self, Answer, Syntax};
use super::state::{Basis, Edit, Standing, State};
use crate::error::Result;
use crate::id::Id;

/// Older edits than this are joined, so that a state stays small however long a unit drifts.
const EDITS_KEPT: usize = 48;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pair {
    pub prompt: Id,
    pub code: Id,
}

/// What a fingerprint says about a step.
#[derive(Debug, Clone, Copy, Default)]
pub struct Stamp {
    pub matches_prompt: bool,
    pub matches_code: bool,
    pub matches_earlier_code: bool,
    pub is_new: bool,
    /// Written by an operation that leaves the code alone.
    pub is_passive: bool,
    pub is_acceptance: bool,
    /// Written by `sync` or `accept`, whose hashes are known to be complete.
    pub is_ours: bool,
    /// The prompt's hash differs although every included file's is the same.
    pub prompt_was_edited: bool,
    pub is_ignored: bool,
}

impl Stamp {
    pub fn vouches(&self) -> bool {
        self.matches_prompt && self.matches_code
    }

    pub fn basis(&self) -> Basis {
        Basis::Fingerprint { accepted: self.is_acceptance, ignored: self.is_ignored }
    }
}

pub struct Step {
    pub commit: Id,
    /// `None` unless both files were there.
    pub before: Option<Pair>,
    pub after: Pair,
    pub has_trailer: bool,
    /// Whether history ends here although the commit has parents.
    pub is_cut: bool,
    pub stamps: Vec<Stamp>,
}

impl Step {
    /// Accepted, or vouched for by a fingerprint: a sync point whatever came before.
    pub fn settled(&self) -> Option<State> {
        let vouching = self.stamps.iter().find(|stamp| stamp.vouches() && (!stamp.is_passive || self.before.is_none()));
        let basis = if self.has_trailer { Basis::Trailer } else { vouching?.basis() };
        Some(State::synced(self.commit, basis))
    }

    pub fn is_accepted(&self) -> bool {
        self.has_trailer || self.stamps.iter().any(|stamp| stamp.is_acceptance && stamp.vouches())
    }
}

#[derive(Clone, Copy)]
pub struct Rules<'a> {
    pub docs: &'a dyn Docs,
    pub syntax: Syntax,
}

impl Rules<'_> {
    /// The step's edits to the prompt and to the code. Line endings and trailing blanks are no edit.
    pub fn edits(&self, step: &Step) -> Result<(Option<Edit>, Option<Edit>)> {
        let Some(before) = step.before else { return Ok((None, None)) };
        let edit = |from, to| {
            Ok::<_, crate::error::Error>((!self.docs.same(Some(from), Some(to))?).then_some(Edit {
                commit: step.commit,
                from: Some(from),
                to,
            }))
        };
        Ok((edit(before.prompt, step.after.prompt)?, edit(before.code, step.after.code)?))
    }

    /// `earlier` gives the state before the step, and is called only if the answer depends on it.
    pub fn step(&self, step: &Step, earlier: impl FnOnce() -> Result<State>) -> Result<State> {
        if let Some(state) = step.settled() {
            return Ok(state);
        }
        let edited_after_generation = |stamp: &&Stamp| stamp.is_new && stamp.matches_prompt && !stamp.matches_code;
        let asks_for_more = |stamp: &&Stamp| stamp.is_new && stamp.matches_code && stamp.prompt_was_edited;
        let Some(before) = step.before else {
            let basis = if step.is_cut { Basis::Cut } else { Basis::FirstCommit };
            let trusted = || step.stamps.iter().filter(|stamp| stamp.is_ours || step.is_cut);
            return Ok(
                match (
                    trusted().find(edited_after_generation),
                    trusted().find(|stamp| stamp.is_new && stamp.prompt_was_edited),
                ) {
                    (Some(_), _) => ahead_of_generated(step, basis, None),
                    (_, Some(_)) if !step.is_cut => ahead_of_code(step, basis, None),
                    _ => State::synced(step.commit, basis),
                },
            );
        };
        let (prompt_edit, code_edit) = self.edits(step)?;
        let passive = step.stamps.iter().find(|stamp| stamp.vouches());
        if let Some(stamp) = passive.filter(|stamp| stamp.is_new && code_edit.is_some()) {
            return Ok(State::synced(step.commit, stamp.basis()));
        }
        if let Some(stamp) = step
            .stamps
            .iter()
            .filter(|stamp| !(stamp.is_passive && stamp.matches_earlier_code))
            .find(edited_after_generation)
        {
            return Ok(ahead_of_generated(step, stamp.basis(), stamp.matches_earlier_code.then_some(before.code)));
        }

        if let Some(stamp) =
            step.stamps.iter().filter(|_| prompt_edit.is_some() && code_edit.is_some()).find(asks_for_more)
        {
            return Ok(ahead_of_code(step, stamp.basis(), Some(before.prompt)));
        }

        let mut unrelated = None;
        if let (Some(prompt), Some(code)) = (prompt_edit, code_edit) {
            let (prompt, code) = (Delta::of(&[prompt], self.docs)?, Delta::of(&[code], self.docs)?);
            let opinion = judge::judge(&prompt, &code);
            // An edit to comments or formatting that says nothing related leaves this a step on one file.
            match opinion.answer {
                Answer::Agree => return Ok(State::synced(step.commit, Basis::Agreed(opinion.confidence))),
                _ if judge::is_cosmetic(&prompt, Syntax::Prose) || judge::is_cosmetic(&code, self.syntax) => {}
                Answer::Unsure => return Ok(State::synced(step.commit, Basis::Agreed(opinion.confidence))),
                Answer::Unrelated if judge::is_covered(&prompt, &*self.docs.doc(step.after.code)?) => {
                    return Ok(State::synced(step.commit, Basis::Agreed(0.5)));
                }
                Answer::Unrelated => unrelated = Some(opinion.confidence),
            }
        }

        let mut state = earlier()?;
        record(&mut state.prompt_edits, prompt_edit, (before.prompt, step.after.prompt));
        record(&mut state.code_edits, code_edit, (before.code, step.after.code));
        if prompt_edit.is_some() || code_edit.is_some() {
            state = self.weigh(state, step.commit, step.after, unrelated)?;
        }
        Ok(match passive {
            Some(stamp) if state.prompt_edits.is_empty() => State::synced(step.commit, stamp.basis()),
            _ => state,
        })
    }

    /// A merge keeps the open edits of both sides, except those that one side had at the fork and has settled since.
    /// An edit goes too if the merge took the file from the other side alone.
    pub fn merge(&self, commit: Id, merged: Pair, fork: &State, sides: [(&State, Pair); 2]) -> Result<State> {
        let [(ours, _), (theirs, _)] = sides;
        let open = |edits: fn(&State) -> &Vec<Edit>, file: fn(Pair) -> Id| {
            let has = |state: &State, edit: &Edit| edits(state).iter().any(|other| other.commit == edit.commit);
            let is_open = |edit: &&Edit| !has(fork, edit) || has(ours, edit) && has(theirs, edit);
            let [ours_open, theirs_open] =
                sides.map(|(state, _)| edits(state).iter().filter(is_open).copied().collect::<Vec<_>>());
            match sides.map(|(_, pair)| file(pair) == file(merged)) {
                [true, true] if theirs_open.len() < ours_open.len() => theirs_open,
                [true, _] => ours_open,
                [_, true] => theirs_open,
                _ => ours_open.into_iter().chain(theirs_open.into_iter().filter(|edit| !has(ours, edit))).collect(),
            }
        };
        let newer = if theirs.sync == fork.sync { ours } else { theirs };
        let state = State {
            prompt_edits: open(|state| &state.prompt_edits, |pair| pair.prompt),
            code_edits: open(|state| &state.code_edits, |pair| pair.code),
            ..newer.clone()
        };
        if let Some(side) = [ours, theirs]
            .into_iter()
            .find(|side| side.prompt_edits == state.prompt_edits && side.code_edits == state.code_edits)
        {
            return Ok(State { standing: side.standing, ..state });
        }
        let standing = [ours, theirs].into_iter().find(|side| side.is_diverged()).unwrap_or(newer).standing;
        self.weigh(State { standing, ..state }, commit, merged, None)
    }

    /// Gives a state the standing that its open edits call for. `unrelated` is the judge's word on the last step.
    fn weigh(&self, mut state: State, commit: Id, now: Pair, unrelated: Option<f32>) -> Result<State> {
        let (prompt, code) = (Delta::of(&state.prompt_edits, self.docs)?, Delta::of(&state.code_edits, self.docs)?);
        if prompt.is_empty() {
            state.prompt_edits.clear();
        }
        if code.is_empty() {
            state.code_edits.clear();
        }
        if state.prompt_edits.is_empty() || state.code_edits.is_empty() {
            return Ok(with_standing(state, 0.0));
        }
        if let Some(confidence) = unrelated {
            return Ok(with_standing(state, confidence));
        }
        let opinion = judge::judge(&prompt, &code);
        let agreed = State::synced(commit, Basis::Agreed(opinion.confidence));
        if opinion.answer != Answer::Agree {
            state.standing = match (judge::is_cosmetic(&prompt, Syntax::Prose), judge::is_cosmetic(&code, self.syntax))
            {
                (true, true) => return Ok(agreed),
                (true, false) => Standing::CodeAhead,
                (false, true) => Standing::PromptAhead,
                (false, false) if self.describes_the_code(&state.prompt_edits, now)? => {
                    state.prompt_edits.clear();
                    Standing::CodeAhead
                }
                (false, false) => Standing::Diverged(opinion.confidence),
            };
            return Ok(state);
        }
        if !state.is_diverged() {
            return Ok(agreed);
        }
        state.prompt_edits =
            self.unaccounted(&state.prompt_edits, now.prompt, Syntax::Prose, |edit| judge::judge(edit, &code).answer)?;
        state.code_edits =
            self.unaccounted(&state.code_edits, now.code, self.syntax, |edit| judge::judge(&prompt, edit).answer)?;
        Ok(if state.prompt_edits.is_empty() && state.code_edits.is_empty() {
            agreed
        } else {
            with_standing(state, 0.5)
        })
    }

    /// Whether each edit to the prompt asks only for what the code has already.
    fn describes_the_code(&self, edits: &[Edit], now: Pair) -> Result<bool> {
        let code = self.docs.doc(now.code)?;
        let ask = |edit: &Delta| if judge::is_covered(edit, &code) { Answer::Agree } else { Answer::Unrelated };
        Ok(edits.iter().all(|edit| edit.from.is_some())
            && self.unaccounted(edits, now.prompt, Syntax::Prose, ask)?.is_empty())
    }

    /// The edits that still show in the file, and that the other file's edits do not explain.
    fn unaccounted(
        &self,
        edits: &[Edit],
        now: Id,
        syntax: Syntax,
        ask: impl Fn(&Delta) -> Answer,
    ) -> Result<Vec<Edit>> {
        let now = self.docs.doc(now)?;
        let mut left = Vec::new();
        for edit in edits {
            let delta = Delta::of(&[*edit], self.docs)?;
            if delta.survives_in(&now) && ask(&delta) != Answer::Agree && !judge::is_cosmetic(&delta, syntax) {
                left.push(*edit);
            }
        }
        Ok(left)
    }
}

fn with_standing(state: State, confidence_if_diverged: f32) -> State {
    let standing = match (state.prompt_edits.is_empty(), state.code_edits.is_empty()) {
        (true, true) => Standing::InSync,
        (false, true) => Standing::PromptAhead,
        (true, false) => Standing::CodeAhead,
        (false, false) => Standing::Diverged(confidence_if_diverged),
    };
    State { standing, ..state }
}

fn ahead_of_generated(step: &Step, basis: Basis, generated: Option<Id>) -> State {
    let code_edits = vec![Edit { commit: step.commit, from: generated, to: step.after.code }];
    State { standing: Standing::CodeAhead, code_edits, ..State::synced(step.commit, basis) }
}

fn ahead_of_code(step: &Step, basis: Basis, earlier_prompt: Option<Id>) -> State {
    let prompt_edits = vec![Edit { commit: step.commit, from: earlier_prompt, to: step.after.prompt }];
    State { standing: Standing::PromptAhead, prompt_edits, ..State::synced(step.commit, basis) }
}

fn record(edits: &mut Vec<Edit>, edit: Option<Edit>, (from, to): (Id, Id)) {
    match (edit, edits.last_mut()) {
        (Some(edit), _) => edits.push(edit),
        // Follow a change of line endings, so that the next edit continues the same run.
        (None, Some(last)) if last.to == from => last.to = to,
        (None, _) => {}
    }
    if edits.len() > EDITS_KEPT
        && let Some(at) = edits.windows(2).position(|pair| pair[1].from == Some(pair[0].to))
    {
        edits[at].to = edits.remove(at + 1).to;
    }
}

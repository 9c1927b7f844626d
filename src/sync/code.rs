//! The operations that change a unit's code: asking the model, merging its answer, and asking again.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::agenda::Step;
use super::briefing;
use super::journal::{Kept, State};
use super::merge::{self, Merged, Outcome, Problem, Wishes};
use super::pdd::Slot;
use super::progress::{Ending, Progress};
use super::steps::Stepped;
use super::unit_sync::UnitSync;
use crate::engine::{Assessment, Versions};
use crate::error::{Error, Result};
use crate::id::Id;
use crate::judge::{self, Ask, Certainty};
use crate::ledger::{self, Fate, Guard, HandEdit, Proof, Request};
use crate::path;
use crate::source::interface;
use crate::source::{Change, Code, Kind, Manner};
use crate::text::{self, shell_path};
use crate::verdict::plan::Operation;

/// How often the model is asked again for one generation.
const RETRIES: usize = 2;

/// Each change from `old` to `new` as a hand edit.
pub fn as_edits(old: &Code, new: &Code, fate: Fate) -> Vec<Arc<HandEdit>> {
    let edit = |change: &Change| HandEdit::new(Id::UNCOMMITTED, change, fate, |_, _| true).map(Arc::new);
    new.since(old).changes.iter().filter_map(edit).collect()
}

impl UnitSync<'_> {
    pub fn code(&self, content: &str) -> Code {
        Code::of(content, path::extension(&self.unit.code.path))
    }

    /// Takes what the user saved to the code since it was last seen for a hand edit, and returns it.
    pub fn notice_saved_code(&mut self) -> Result<Vec<Arc<HandEdit>>> {
        let file = &self.unit.code.path;
        let seen = self.journal.known(file);
        if !self.journal.observe(&self.repo.root, file)? {
            return Ok(Vec::new());
        }
        let [old, new] = [seen, self.journal.known(file)]
            .map(|version| self.journal.load(&version).map(|bytes| self.code(&text::decode(&bytes))));
        let edits = as_edits(&old?, &new?, Fate::Open);
        self.journal.kept.get_or_insert_default().add(&edits);
        if !edits.is_empty() {
            self.journal.add_after_generate(Operation::Update);
        }
        Ok(edits)
    }

    /// The edits that a merge must keep.
    pub fn edits_to_keep(&self, assessment: &Assessment) -> Result<Vec<Arc<HandEdit>>> {
        let (code, file) = (assessment.versions[1].1, &self.unit.code.path);
        let Some(ledger) = assessment.facts.whole.as_ref().filter(|ledger| !ledger.is_cut || code.is_none()) else {
            let error = Error::new("this clone lacks the history that shows which code is hand-written");
            return Err(error.help(if self.repo.is_shallow() {
                "run: git fetch --unshallow"
            } else {
                "run `pdd-hook explain` on the unit"
            }));
        };
        let is_kept =
            |edit: &&Arc<HandEdit>| if code.is_some() { edit.fate.is_standing() } else { edit.fate.is_unrecorded() };
        let mut edits: Vec<_> = ledger.edits.iter().filter(is_kept).cloned().collect();
        // What is not committed has no other copy.
        for edit in edits.iter_mut().filter(|edit| edit.commit == Id::UNCOMMITTED && !edit.fate.is_listed()) {
            Arc::make_mut(edit).fate = Fate::Guarded(Guard::Whole);
        }
        if self.is_disputed {
            let versions = Versions::new(self.repo);
            edits.extend(as_edits(
                &*versions.code(assessment.versions[1].0, file)?,
                &*versions.code(code, file)?,
                Fate::Guarded(Guard::Whole),
            ));
        }
        Ok(edits)
    }

    pub fn generate(&mut self) -> Result<Stepped> {
        let (comparison, assessment) = self.assess()?;
        let (file, prompt) = (&self.unit.code.path, self.known(&self.unit.prompt)?);
        let mut edits = self.edits_to_keep(&assessment)?;
        let own = self.known(file)?;
        if own.contains('\r') && !own.contains('\n') {
            return Err(Error::new("its lines end in CR alone").about(file).help("save it with LF or CRLF"));
        }
        if let Some(line) = self.code(&own).unreadable_from() {
            return Err(Error::new(format!(
                "it does not parse from line {line}, so its hand edits cannot be told apart"
            ))
            .about(file)
            .help("mend it, and run sync again"));
        }
        // Deleting the file asks for fresh code, and does not give up its fixes.
        let deleted =
            assessment.facts.whole.as_ref().and_then(|ledger| ledger.readable_code).filter(|_| !edits.is_empty());
        let versions = Versions::new(self.repo);
        let deleted = versions.text(deleted)?.content.clone();
        let task = self.task(&comparison, &assessment)?;
        let asks: Vec<&Ask> = task.asks.iter().collect();
        let declared = interface::declared(&prompt);
        let mut problems = Vec::new();
        for attempt in 0.. {
            let notes = briefing::notes(&edits, &versions, &problems, attempt)?;
            let Some(answer) = self.ask_for_code(&prompt, &notes, &task.earlier_prompt)? else {
                if attempt == RETRIES {
                    let error =
                        Error::new(format!("pdd turned each of the model's answers down; {file} is as you left it"));
                    return Err(error.help("to have the model try again, run sync again"));
                }
                problems = vec![Problem::Refused];
                self.tell(Progress::AskingAgain(&problems));
                continue;
            };
            let saved = self.notice_saved_code()?;
            if !saved.is_empty() {
                self.tell(Progress::KeptSave { file });
            }
            edits.extend(saved);
            let is_missing = self.journal.known(file).is_none();
            let user = if is_missing { self.code(&deleted) } else { self.code(&self.known(file)?) };
            let wishes = Wishes {
                asks: &asks,
                prompt: &prompt,
                edits: &edits,
                is_open_ended: task.has_new_context || is_missing,
                other_prompts: &task.other_prompts,
                code_before: &|edit| versions.code(Some(edit.versions.0?), file).ok(),
            };
            let mut merged = merge::merge(&user, &self.code(&answer), wishes);
            if merged.problems.is_empty() {
                let gaps = interface::gaps(&declared, &merged.code).into_iter();
                merged.problems.extend(gaps.filter(|gap| !task.tolerated_gaps.contains(gap)).map(Problem::Lacks));
            }
            if merged.problems.is_empty() {
                let is_unchanged = !is_missing && merged.code.content() == user.content();
                if is_unchanged && self.wants_a_change(&assessment, &merged, &edits) {
                    return self.stop_unchanged(&answer, merged).map(Err);
                }
                return self.take(&user, merged, &edits, &asks).map(Ok);
            } else if attempt == RETRIES {
                return self.hand_over(Operation::Generate, file, &answer, Some(merged)).map(Err);
            }
            problems = merged.problems;
            self.tell(Progress::AskingAgain(&problems));
        }
        Ok(Ok(false))
    }

    /// `None` if pdd turned the answer down.
    fn ask_for_code(&mut self, prompt: &str, notes: &str, earlier_prompt: &str) -> Result<Option<String>> {
        // An answer that came while another branch was checked out is paid for.
        if let State::Interrupted(answer) = std::mem::replace(&mut self.journal.state, State::Running)
            && answer.operation == Operation::Generate
        {
            return Ok(Some(text::decode(&self.journal.load(&Some(answer.version))?).into_owned()));
        }
        let mut inputs = Vec::new();
        if let code @ Some(_) = self.journal.known(&self.unit.code.path) {
            // pdd refuses an empty file.
            let earlier = if earlier_prompt.is_empty() { "(not known)\n" } else { earlier_prompt };
            inputs.extend([(Slot::Code, self.journal.load(&code)?), (Slot::Earlier, earlier.into())]);
        }
        inputs.extend((!notes.is_empty()).then(|| (Slot::Prompt, format!("{prompt}{notes}").into_bytes())));
        let outcome = self.call(Operation::Generate, inputs, None)?;
        if outcome.is_refused() {
            return Ok(None);
        }
        Ok(Some(self.required(&outcome, Slot::Code, Operation::Generate)?.to_owned()))
    }

    /// Whether a request is still open if the code stays as it is.
    fn wants_a_change(&self, assessment: &Assessment, merged: &Merged, edits: &[Arc<HandEdit>]) -> bool {
        let is_put_back = |edit: &Arc<HandEdit>| merged.outcomes.contains(&(edit.symbol.clone(), Outcome::PutBack));
        // What seemed to describe a hand edit may have been meant to undo it, if the model read it so.
        let may_contradict = |ask: &Ask| {
            let is_about = |edit: &Arc<HandEdit>| ask.concerns(&edit.symbol) || judge::touches(ask, &edit.work);
            !ask.is_prose() && edits.iter().any(|edit| is_about(edit) && is_put_back(edit))
        };
        let is_firm = |request: &Arc<Request>| request.certainty > Certainty::Doubtful || may_contradict(&request.ask);
        self.is_disputed || assessment.facts.head.ledger.requests.iter().any(is_firm)
    }

    /// Only the user can say whether what the model took away is what they meant.
    fn stop_unchanged(&mut self, answer: &str, mut merged: Merged) -> Result<Ending> {
        let refused = merged.outcomes.iter().filter(|(symbol, _)| !symbol.starts_with("import "));
        merged.problems = refused.map(|(symbol, _)| Problem::OnlyUndoes(symbol.clone())).collect();
        if merged.problems.is_empty() {
            let accept = format!("pdd-hook accept {} --reason \"...\"", shell_path(&self.unit.prompt));
            let error = Error::new("pdd generate left the code as it was");
            return Err(error.help(format!("if the code already does what the prompt says: {accept}")));
        }
        self.hand_over(Operation::Generate, &self.unit.code.path, answer, Some(merged))
    }

    /// A repair that cannot be merged is set aside, since the run that follows shows whether it was needed.
    pub fn take_repaired_code(&mut self, answer: &str) -> Result<bool> {
        let file = &self.unit.code.path;
        let mut edits = self.notice_saved_code()?;
        edits.extend(self.edits_to_keep(&self.assess()?.1)?);
        let (user, versions) = (self.code(&self.known(file)?), Versions::new(self.repo));
        let merged = merge::merge(
            &user,
            &self.code(answer),
            Wishes {
                asks: &[],
                prompt: &self.known(&self.unit.prompt)?,
                edits: &edits,
                is_open_ended: true,
                other_prompts: &[],
                code_before: &|edit| versions.code(Some(edit.versions.0?), file).ok(),
            },
        );
        if merged.problems.is_empty() && user.unreadable_from().is_none() {
            return self.take(&user, merged, &edits, &[]);
        }
        self.set_aside(file, answer).map(|()| false)
    }

    /// Stages merged code, and the steps that it calls for. Tells whether it differs from the user's.
    pub fn take(&mut self, user: &Code, merged: Merged, edits: &[Arc<HandEdit>], asks: &[&Ask]) -> Result<bool> {
        let changes = Change::all(user.outline(), merged.code.outline());
        let (left, _) = ledger::drops(edits, &changes, &merged.code, asks, Proof::Possible);
        let earlier = self.journal.kept.take().unwrap_or_default();
        let put_back_before = earlier.put_back.len();
        let mut kept = Kept { retired: earlier.retired, put_back: earlier.put_back, ..Kept::of(&left) };
        let mut unrecorded: FxHashSet<&String> =
            left.iter().filter(|edit| edit.fate.is_unrecorded()).map(|edit| &edit.symbol).collect();
        kept.put_back.iter().for_each(|symbol| _ = unrecorded.remove(symbol));
        for (symbol, outcome) in &merged.outcomes {
            match outcome {
                Outcome::Retired => kept.retired.push(symbol.clone()),
                Outcome::PutBack if unrecorded.remove(symbol) => kept.put_back.push(symbol.clone()),
                _ => {}
            }
        }
        if kept.put_back.len() > put_back_before {
            self.journal.add_after_generate(Operation::Update);
        }
        self.journal.kept = Some(kept);
        self.outcomes.extend(merged.outcomes);

        if asks.iter().any(|ask| ask.edit.manner != Manner::Removed) {
            self.add_test_step(&changes);
        }
        let file = &self.unit.code.path;
        let is_changed = merged.code.content() != user.content() || self.journal.known(file).is_none();
        if is_changed {
            self.stage(file, merged.code.content())?;
        }
        Ok(is_changed)
    }

    /// New behaviour in a unit that has tests gets tests too.
    pub fn add_test_step(&mut self, changes: &[Change]) {
        let is_new_behaviour =
            changes.iter().any(|change| change.kind == Kind::Function && change.added().next().is_some());
        let runs_tests = self.journal.steps.contains(&Step::RunTests) && !self.tests().is_empty();
        if is_new_behaviour && runs_tests && !self.journal.is_due(Operation::Test) {
            self.journal.steps.insert(self.journal.steps.len() - 1, Step::Pdd(Operation::Test));
        }
    }
}

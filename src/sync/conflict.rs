//! An answer that needs a person: handing it over, and taking what they decide.

use rustc_hash::FxHashSet;

use super::agenda::Step;
use super::journal::{Answer, Journal, State, version_on_disk};
use super::merge::{self, MARKERS, Merged, Outcome};
use super::progress::{Ending, Resolution};
use super::unit_sync::UnitSync;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::id::Id;
use crate::ledger::{self, Fate, HandEdit, Proof};
use crate::project::sync_record::SyncRecord;
use crate::source::interface::Gap;
use crate::source::{Change, Code, Pair};
use crate::verdict::plan::Operation;
use crate::{files, text};

/// The file with conflict markers, beside the user's.
fn conflict_file(file: &str) -> String {
    format!("{file}.conflict")
}

/// The conflict file of a sync that waits, if the user has begun to resolve it.
pub fn begun_resolution(repo: &Repo, journal: &Journal) -> Option<String> {
    let State::Unmerged(answer) = &journal.state else { return None };
    let file = conflict_file(&answer.file);
    let on_disk = version_on_disk(&repo.root, &file);
    (on_disk.is_some() && on_disk != journal.known(&file)).then_some(file)
}

/// Removes the conflict file of a sync that is given up, unless the user has begun to resolve it.
pub fn remove_if_unedited(repo: &Repo, journal: &Journal) -> Result<()> {
    match &journal.state {
        State::Unmerged(answer) if begun_resolution(repo, journal).is_none() => {
            files::remove(&files::inside(&repo.root, &conflict_file(&answer.file))?)
        }
        _ => Ok(()),
    }
}

impl UnitSync<'_> {
    pub fn hand_over(
        &mut self,
        operation: Operation,
        file: &str,
        answer: &str,
        merged: Option<Merged>,
    ) -> Result<Ending> {
        let answer = Answer { operation, file: file.to_owned(), version: self.journal.store(answer.as_bytes())? };
        self.journal.state = State::Unmerged(answer.clone());
        if let Some(merged) = merged.as_ref().filter(|merged| merged.code.content().contains(MARKERS[0])) {
            self.journal.observe(&self.repo.root, &conflict_file(file))?;
            self.journal.stage(&conflict_file(file), Some(merged.code.content().as_bytes()))?;
            self.journal.commit(&self.repo.root)?;
            files::copy_permissions(&self.repo.root.join(file), &self.repo.root.join(conflict_file(file)));
        }
        self.waiting(&answer, merged.map(|merged| merged.problems).unwrap_or_default())
    }

    fn waiting(&self, answer: &Answer, problems: Vec<merge::Problem>) -> Result<Ending> {
        let generated = self.journal.show(&answer.file, &self.journal.load(&Some(answer.version.clone()))?)?;
        let conflict_file = Some(conflict_file(&answer.file)).filter(|file| self.repo.root.join(file).is_file());
        Ok(Ending::Unmerged {
            operation: answer.operation,
            file: answer.file.clone(),
            problems,
            generated,
            conflict_file,
        })
    }

    /// Takes the user's decision about an answer that is waiting. `Some` if they have yet to make one.
    pub fn settle_conflict(&mut self, resolution: Option<Resolution>) -> Result<Option<Ending>> {
        let State::Unmerged(answer) = self.journal.state.clone() else { return Ok(None) };
        let (root, file, marked) = (&self.repo.root, &answer.file, conflict_file(&answer.file));
        let Some(resolution) = resolution else {
            // Markers are the user's to resolve. Any other answer was of no use, so the model is asked anew.
            if root.join(&marked).is_file() {
                return self.waiting(&answer, Vec::new()).map(Some);
            }
            self.journal.state = State::Running;
            return Ok(None);
        };
        let generated = text::decode(&self.journal.load(&Some(answer.version.clone()))?).into_owned();
        let own = self.known(file)?;
        let was_edited_in_place = version_on_disk(root, file) != self.journal.known(file);
        let resolved = match resolution {
            Resolution::TakeGenerated => merge::styled_like(&generated, &own),
            Resolution::Continue => self.resolved_text(file, &own, was_edited_in_place)?,
        };
        if *file == self.unit.code.path {
            self.require_what_is_asked_for(&answer, &self.code(&resolved), &self.code(&generated))?;
        }
        // The journal takes note only now, so that a refusal leaves the conflict waiting as it was.
        self.journal.observe(root, file)?;
        if *file == self.unit.code.path {
            self.take_resolved_code(
                &self.code(&own),
                &self.code(&generated),
                self.code(&resolved),
                was_edited_in_place,
            )?;
        } else {
            self.stage(file, &resolved)?;
        }
        self.journal.observe(root, &marked)?;
        self.journal.stage(&marked, None)?;
        self.journal.state = State::Running;
        self.journal.finish(Step::Pdd(answer.operation));
        self.journal.commit(root)?;
        // The conflict file was ours, so `restore` does not bring it back.
        self.journal.before.remove(&marked);
        Ok(None)
    }

    /// The conflict file once its markers are gone, or the user's own file if they merged in there.
    fn resolved_text(&self, file: &str, own: &str, was_edited_in_place: bool) -> Result<String> {
        let marked = conflict_file(file);
        let on_disk = version_on_disk(&self.repo.root, &marked);
        let is_marked_edited = on_disk.is_some() && on_disk != self.journal.known(&marked);
        let (source, resolved) = match (is_marked_edited, was_edited_in_place) {
            (_, false) if on_disk.is_some() => {
                (&*marked, text::decode(&files::read(&self.repo.root.join(&marked))?.unwrap_or_default()).into_owned())
            }
            (true, true) if on_disk != version_on_disk(&self.repo.root, file) => {
                return Err(Error::new(format!("both {file} and {marked} were edited"))
                    .help(format!("bring all into {file}, and remove {marked}")));
            }
            (_, true) => (file, self.text_of(file, &self.journal.back_up(&self.repo.root, file)?)?),
            (_, false) => {
                return Err(
                    Error::new(format!("{file} is as it was")).help("merge the generated version into it first")
                );
            }
        };
        let is_marker = |line: &str| line.starts_with("<<<<<<< ") || line.starts_with(">>>>>>> ");
        if let Some(at) = resolved.lines().position(is_marker) {
            return Err(Error::new(format!("line {} is still a conflict marker", at + 1)).about(source));
        }
        let is_code = file == self.unit.code.path;
        if let Some(line) = merge::syntax_error(&self.code(&resolved), &self.code(own)).filter(|_| is_code) {
            return Err(Error::new(format!("it does not parse from line {line}")).about(source));
        }
        Ok(resolved)
    }

    fn require_what_is_asked_for(&self, answer: &Answer, resolved: &Code, generated: &Code) -> Result<()> {
        let Some(Gap { symbol, parameter, .. }) = self.gaps_in(resolved, generated)?.pop() else { return Ok(()) };
        let missing = parameter.map_or(symbol.clone(), |parameter| format!("the parameter {parameter} of {symbol}"));
        let place = self.journal.show(&answer.file, generated.content().as_bytes())?;
        let help = format!("add it, and run sync --continue; the generated version is in {}", place.display());
        Err(Error::new(format!("it would lack {missing}, which the prompt asks for")).about(&answer.file).help(help))
    }

    /// What the user dropped is retired, and what they wrote anew is a hand edit.
    fn take_resolved_code(&mut self, own: &Code, generated: &Code, resolved: Code, is_in_place: bool) -> Result<()> {
        let assessment = self.assess()?.1;
        let mut edits = self.edits_to_keep(&assessment)?;
        // If they merged in place, the ledger has taken all that they brought over for their own.
        let known: FxHashSet<u64> =
            generated.outline().parts.iter().flat_map(|part| part.code()).map(|statement| statement.form).collect();
        let earlier_ids: FxHashSet<u64> =
            own.outline().parts.iter().flat_map(|part| part.code()).map(|statement| statement.id).collect();
        edits.retain(|edit| {
            edit.commit != Id::UNCOMMITTED
                || edit.places.iter().flat_map(|place| &place.standing).all(|id| earlier_ids.contains(id))
        });
        let changes = Change::all(own.outline(), resolved.outline());
        let mut outcomes = Outcome::of_taken(&changes);
        // It no longer holds the edits that they dropped there, either.
        let kept = self.journal.kept.clone().filter(|_| is_in_place).unwrap_or_default();
        let gave_up = |symbol: &String, ids: &[String]| {
            let hunks = changes.iter().filter(|change| change.old_symbol == *symbol).flat_map(|change| &change.hunks);
            let is_by_an_edit =
                |pair: &Pair| pair.old.iter().chain(&pair.new).any(|one| ids.contains(&SyncRecord::short(one.id)));
            let only_adds =
                |pair: &Pair| pair.old.as_ref().zip(pair.new.as_ref()).is_some_and(|(old, new)| new.contains(old));
            hunks.flat_map(|hunk| &hunk.pairs).any(|pair| is_by_an_edit(pair) && !only_adds(pair))
        };
        let dropped = ledger::drops(&edits, &changes, &resolved, &[], Proof::Sure)
            .1
            .into_iter()
            .filter(|drop| drop.edit.fate.is_listed())
            .map(|drop| drop.edit.symbol.clone());
        let given_up = kept
            .symbols
            .iter()
            .filter(|(symbol, record)| gave_up(symbol, &record.hand_edits))
            .map(|(symbol, _)| symbol.clone());
        outcomes.extend(dropped.chain(given_up).map(|symbol| (symbol, Outcome::Retired)));

        let is_by_hand = |_, pair: &Pair| pair.new.as_ref().is_some_and(|new| !known.contains(&new.form));
        let by_hand: Vec<_> = changes
            .iter()
            .filter_map(|change| HandEdit::new(Id::UNCOMMITTED, change, Fate::Open, is_by_hand))
            .map(Into::into)
            .collect();
        self.take(own, Merged { code: resolved, outcomes, problems: Vec::new() }, &edits, &[])?;
        self.add_test_step(&changes);
        self.journal.kept.get_or_insert_default().add(&by_hand);
        if !by_hand.is_empty() {
            self.journal.add_after_generate(Operation::Update);
        }
        Ok(())
    }
}

//! Reads what one commit did to a unit, and hands it to the ledger.

use std::rc::Rc;
use std::sync::Arc;

use super::stamps::Moment;
use super::timeline::{Point, Timeline};
use crate::error::Result;
use crate::id::Id;
use crate::judge::Ask;
use crate::ledger::{self, Arrival, HandEdit, Ledger, Need, Presence, Stamp, Step, Writer};
use crate::project::fingerprint::{self, Fingerprint};
use crate::project::sync_record::SyncRecord;
use crate::source::{Change, Difference, Manner, Role, interface, leaf_of};

/// How far back a ledger goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum Reach {
    /// Enough to know what is open.
    SyncPoint,
    Whole,
}

/// The ledger's view of the history around a step.
pub trait Past {
    fn reach(&self) -> Reach;

    /// The ledger before the step.
    fn ledger(&self) -> Result<Ledger>;

    /// The symbols that leave for another file, and the edits of those that come from another unit.
    fn moves(&self, _changes: Option<&[Change]>) -> Result<(Vec<String>, Vec<Arc<HandEdit>>)> {
        Ok(Default::default())
    }
}

/// A commit as one step.
pub struct Transition<'a> {
    pub point: &'a Point,
    /// What it is compared with.
    pub before: Option<&'a Point>,
    /// These decide which fingerprints are new.
    pub parents: &'a [Point],
    /// For a merge: what it does that neither side did.
    pub own_part: Option<(Vec<Ask>, Vec<Change>)>,
}

/// The two files at some moment.
#[derive(Clone, Copy, Default, PartialEq)]
struct Files {
    prompt: Option<Id>,
    code: Option<Id>,
}

impl Timeline<'_> {
    pub fn take_step(&self, transition: Transition<'_>, past: &dyn Past) -> Result<Ledger> {
        self.with_baseline(transition.point, transition.before, past.reach(), || self.take_edits(transition, past))
    }

    fn take_edits(&self, transition: Transition<'_>, past: &dyn Past) -> Result<Ledger> {
        let Transition { point, before, parents, own_part } = transition;
        let files = |point: &Point| Files { prompt: point.prompt, code: point.code };
        let (from, to) = (before.map(files).unwrap_or_default(), files(point));
        let has_trailer = self.is_named(|name| point.commit.accepts.contains(name), from != to);
        let taking = Taking { timeline: self, point, before, past };
        let stamp = self.stamp(point, before, parents)?;
        if let Some((asks, changes)) = own_part {
            let source = self.versions.code(to.code, &point.at.track.code)?;
            let step = Step {
                earlier_prompt: from.prompt,
                earlier_code: from.code,
                edits_text: !changes.is_empty(),
                asks: asks.into(),
                difference: Difference { changes, ..Difference::default() }.into(),
                has_trailer,
                stamp: stamp.filter(|(moment, _)| *moment == Moment::AtTheEnd).map(|(_, stamp)| stamp),
                ..Step::new(point.at.commit, to.prompt, to.code, &source)
            };
            return ledger::advance(&step, |_| past.ledger());
        }
        // A fingerprint that was taken between the step's two edits divides it into two steps.
        let (middle, stamp) = match stamp {
            Some((Moment::BeforeThePromptEdit, stamp)) => (Files { prompt: from.prompt, ..to }, stamp),
            Some((Moment::BeforeTheCodeEdit, stamp)) => (Files { code: from.code, ..to }, stamp),
            stamp => return taking.step(from, to, stamp.map(|(_, stamp)| stamp), has_trailer, &|| past.ledger()),
        };
        let first_half = taking.step(from, middle, Some(stamp), false, &|| past.ledger())?;
        taking.step(middle, to, None, has_trailer, &|| Ok(first_half.clone()))
    }
}

struct Taking<'a> {
    timeline: &'a Timeline<'a>,
    point: &'a Point,
    before: Option<&'a Point>,
    past: &'a dyn Past,
}

impl Taking<'_> {
    fn step(
        &self,
        mut from: Files,
        to: Files,
        stamp: Option<Stamp>,
        has_trailer: bool,
        earlier: &dyn Fn() -> Result<Ledger>,
    ) -> Result<Ledger> {
        let (versions, file) = (self.timeline.versions, &self.point.at.track.code);
        let is_whole = self.past.reach() == Reach::Whole;
        let empty = versions.code(None, file)?;
        let is_revert = self.point.commit.is_revert;
        let mut step =
            Step { has_trailer, is_revert, stamp, ..Step::new(self.point.at.commit, to.prompt, to.code, &empty) };

        // Only the ledger knows whether missing code ever existed. A walk through all of history needs it in any case.
        let lacks_code = from.code.is_none() && self.before.is_some() || to.code.is_none();
        let mut ledger = if is_whole || lacks_code && from.prompt.is_some() { Some(earlier()?) } else { None };
        step.arrival = self.arrival(from, to, ledger.as_ref())?;
        if let Some(known) = ledger.as_mut().filter(|_| from.code.is_none() && to.code.is_some()) {
            match step.arrival == Some(Arrival::CodeIsBack) || known.readable_code == to.code {
                true => from.code = known.readable_code,
                false => (known.edits, known.readable_code) = (Vec::new(), None),
            }
        }
        if !is_whole && step.settles().is_some() {
            return ledger::advance(&step, |_| Ok(Ledger::default()));
        }

        // The first version of a file is the baseline, unless the record of a sync tells what was done to it.
        let is_recorded =
            matches!(step.stamp, Some(Stamp::EditedSinceSync(_) | Stamp::Matches { writer: Writer::Sync(_), .. }));
        let is_second_prompt = step.arrival == Some(Arrival::SecondPrompt);
        let is_unbuilt = to.code.is_none() && ledger.as_ref().is_none_or(|ledger| ledger.readable_code.is_none());
        if to.prompt.is_some() && !is_unbuilt && (from.prompt.is_some() || is_recorded || is_second_prompt) {
            (step.earlier_prompt, step.asks) = (from.prompt, versions.asks(from.prompt, to.prompt)?);
        }
        step.earlier_code = from.code;
        if to.code.is_some() && (from.code.is_some() || is_recorded) {
            step.difference = versions.difference(from.code, to.code, file)?;
            if step.difference.old_is_unreadable && !step.difference.new_is_unreadable {
                let known = ledger.take().map_or_else(earlier, Ok)?;
                step.earlier_code = known.readable_code.or(from.code);
                step.difference = versions.difference(step.earlier_code, to.code, file)?;
                ledger = Some(known);
            }
            step.edits_text = !step.difference.changes.is_empty() || !versions.read_the_same(from.code, to.code);
        }
        if let Some(Stamp::EditedSinceSync(record)) = &step.stamp {
            match is_undone_in_part(record, &step.asks, &step.difference.changes) {
                true if step.arrival.is_some() => return self.step(from, to, None, has_trailer, earlier),
                true => step.stamp = None,
                false => step.arrival = None,
            }
        }
        if from.code != to.code && to.code.is_some() {
            self.add_other_prompts(&mut step)?;
            self.add_fulfilled_declarations(&mut step)?;
            let changes = from.code.map(|_| &step.difference.changes[..]);
            (step.moved_out, step.moved_in) = self.past.moves(changes)?;
        }
        let is_read = !step.asks.is_empty() || !step.difference.changes.is_empty();
        let source = if is_read { versions.code(to.code, file)? } else { Rc::clone(&empty) };
        ledger::advance(&Step { source: &source, ..step }, |need| match ledger {
            Some(ledger) => Ok(ledger),
            None if need == Need::OlderEdits => Ok(Ledger::default()),
            None => earlier(),
        })
    }

    fn arrival(&self, from: Files, to: Files, earlier: Option<&Ledger>) -> Result<Option<Arrival>> {
        if !self.point.commit.cut_parents.is_empty() {
            return Ok(Some(Arrival::Cut));
        } else if to.prompt.and(to.code).is_none() || from.prompt.and(from.code).is_some() {
            return Ok(None);
        } else if earlier.is_some_and(|ledger| matches!(ledger.presence, Presence::CodeDeleted(_))) {
            return Ok(Some(Arrival::CodeIsBack));
        }
        for other in &self.timeline.unit.shares_code_with {
            let had_prompt = self.before.map_or(Ok(None), |before| self.timeline.files(before).file(other))?.is_some();
            if had_prompt && from.code == to.code {
                return Ok(Some(Arrival::SecondPrompt));
            }
        }
        Ok(Some(Arrival::First))
    }

    /// A name or parameter that the interface declared and the code lacked was an open request.
    fn add_fulfilled_declarations(&self, step: &mut Step<'_>) -> Result<()> {
        let (versions, file) = (self.timeline.versions, &self.point.at.track.code);
        let has_new_header = |change: &&Change| change.added().any(|statement| statement.role == Role::Header);
        let changes = step.difference.changes.iter().filter(has_new_header);
        let names: Vec<&str> = changes.map(|change| leaf_of(&change.symbol)).collect();
        if names.is_empty() {
            return Ok(());
        }
        let mut declared = interface::declared(&versions.text(step.earlier_prompt)?.content);
        declared.retain(|declared| names.contains(&leaf_of(&declared.name)));
        let mut closed = interface::gaps(&declared, &*versions.code(step.earlier_code, file)?);
        if !closed.is_empty() {
            let left = interface::gaps(&declared, &*versions.code(step.code, file)?);
            closed.retain(|gap| !left.contains(gap));
            let is_fulfilled =
                |ask: &&Ask| ask.edit.manner == Manner::Declared && closed.iter().any(|gap| ask.concerns(&gap.symbol));
            step.asks_of_others.extend(versions.asks(None, step.earlier_prompt)?.iter().filter(is_fulfilled).cloned());
        }
        Ok(())
    }

    /// Code that two prompts share may change for the sake of the other one.
    fn add_other_prompts(&self, step: &mut Step<'_>) -> Result<()> {
        let (timeline, Some(before)) = (self.timeline, self.before) else { return Ok(()) };
        let (then, now) = (timeline.files(before), timeline.files(self.point));
        for other in
            timeline.unit.shares_code_with.iter().filter_map(|prompt| timeline.comparison.head.layout.unit(prompt))
        {
            step.asks_of_others
                .extend(timeline.versions.asks(then.file(&other.prompt)?, now.file(&other.prompt)?)?.iter().cloned());
            let record = timeline.comparison.record_in(now, &other.fingerprints[0])?;
            let stamp = record.and_then(|id| fingerprint::parse::<Fingerprint>(timeline.repo(), id));
            if let Some((stamp, code)) = stamp.zip(step.code) {
                step.is_stamped_by_another |=
                    fingerprint::file_matches(timeline.repo(), &other.code.path, code, stamp.code_hash.as_deref())?;
            }
        }
        Ok(())
    }
}

/// Whether something that a sync did was taken back afterwards, so that its record no longer describes the step.
fn is_undone_in_part(record: &SyncRecord, asks: &[Ask], changes: &[Change]) -> bool {
    let changed: rustc_hash::FxHashSet<&String> = changes.iter().map(|change| &change.symbol).collect();
    asks.len() < record.sentences.len() || record.symbols.keys().any(|symbol| !changed.contains(symbol))
}

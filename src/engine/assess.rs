//! Gathers the facts about one unit across a change, and has them judged.

use std::sync::Arc;

use super::assessment::{Assessment, Detail, Shortfall};
use super::comparison::{Comparison, Head, View};
use super::includes::{self, Wanted};
use super::inference::confirm;
use super::select::Selection;
use super::steps::Reach;
use super::timeline::{Timeline, moved_from};
use super::versions::Versions;
use super::walk::Walk;
use super::{locations, undated};
use crate::error::{Cause, Result};
use crate::files;
use crate::id::Id;
use crate::ledger::{Basis, Fate, Ledger, Presence, SyncPoint};
use crate::project::fingerprint::Fingerprint;
use crate::project::{Fault, Problem, Unit};
use crate::source::{Extent, Text};
use crate::verdict::plan::{Level, Part, Status};
use crate::verdict::{self, Condition, Facts, Squashed};

/// Of the open requests and edits, the commits of this many of the oldest and of the newest are described.
const COMMITS_DESCRIBED: usize = 5;

struct Assessor<'a> {
    comparison: &'a Comparison<'a>,
    versions: &'a Versions<'a>,
    detail: Detail,
    /// Set if older content is not available, so that the base stands in for the sync point.
    unreadable_history: Option<String>,
}

/// `None` for a removed unit that leaves nothing to report.
pub fn assess(comparison: &Comparison<'_>, selection: &Selection<'_>, detail: Detail) -> Result<Option<Assessment>> {
    let _span = tracing::debug_span!("assess", unit = selection.unit.prompt).entered();
    let versions = Versions::new(comparison.repo);
    let attempt =
        |unreadable_history| Assessor { comparison, versions: &versions, detail, unreadable_history }.assess(selection);
    match attempt(None) {
        Err(error) if error.cause == Cause::Unavailable => match attempt(Some(error.message)) {
            Err(error) if error.cause == Cause::Unavailable => {
                Ok(Some(unreadable(comparison, selection, error.message)))
            }
            assessment => assessment,
        },
        assessment => assessment,
    }
}

fn unreadable(comparison: &Comparison<'_>, selection: &Selection<'_>, message: String) -> Assessment {
    let unit = selection.unit;
    let fault_in = |view: &View<'_>| {
        let error = |file: &String| comparison.repo.blob(view.files.file(file).ok()??).err();
        [&unit.prompt, &unit.code.path]
            .into_iter()
            .find_map(|file| Some(Fault::new(file, Problem::Unreadable(error(file)?.message))))
    };
    let fault = fault_in(&comparison.head).unwrap_or_else(|| Fault::new(&unit.prompt, Problem::Unreadable(message)));
    let head = Condition { faults: vec![fault], ..Condition::default() };
    let base = (!selection.is_touched || fault_in(&comparison.base).is_some()).then(|| head.clone());
    let facts = Facts { head, base, ..Facts::default() };
    let verdict = verdict::decide(&facts, &comparison.range);
    Assessment::new(unit.clone(), facts, verdict)
}

impl<'a> Assessor<'a> {
    fn walk<'u>(&self, unit: &'u Unit) -> Result<Walk<'u>>
    where
        'a: 'u,
    {
        Ok(Walk::new(Timeline::new(self.comparison, unit, self.versions)?))
    }

    fn assess(&self, selection: &Selection<'_>) -> Result<Option<Assessment>> {
        let comparison = self.comparison;
        if selection.is_removed {
            return self.orphan(selection.unit);
        }
        let unit = confirm(&comparison.head, selection.unit)?;
        let at_base = if selection.is_touched { self.counterpart(&comparison.base, &unit)? } else { None };
        let walk = self.walk(&unit)?;
        let (facts, shortfall) = self.gather(&walk, selection.is_touched, at_base.as_ref())?;
        let verdict = verdict::decide(&facts, &comparison.range);
        let mut assessment = Assessment { shortfall, ..Assessment::new(unit.clone().into_owned(), facts, verdict) };
        self.add_versions(&mut assessment, if selection.is_touched { at_base.as_ref() } else { Some(&unit) })?;
        self.add_evidence(&mut assessment)?;

        let (status, facts) = (assessment.verdict.status, &assessment.facts);
        if comparison.kind == Head::Staged && selection.is_touched && status.level() >= Level::Drift {
            assessment.unstaged = self.unstaged(&unit)?;
        }
        if facts.head.ledger.basis().is_some_and(Basis::is_ignored)
            && status.level() < Level::Drift
            && !facts.changed.is_empty()
        {
            drop(walk);
            let mut blind = self.walk(&unit)?;
            blind.timeline.ignored.clear();
            let (facts, _) = self.gather(&blind, true, at_base.as_ref())?;
            assessment.needs_trailer = verdict::decide(&facts, &comparison.range).status.level() >= Level::Drift;
        }
        Ok(Some(assessment))
    }

    fn gather(&self, walk: &Walk<'_>, is_touched: bool, at_base: Option<&Unit>) -> Result<(Facts, Option<Shortfall>)> {
        let (comparison, timeline) = (self.comparison, &walk.timeline);
        let mut facts = Facts::default();
        if is_touched {
            // The base comes first, so that the head's walk finds it cached.
            facts.base = at_base.map(|old| self.condition(&self.walk(old)?, &comparison.base)).transpose()?;
            facts.changed = self.changed(timeline.unit, at_base)?;
            for side in &comparison.merged_in {
                let theirs = self.counterpart(side, timeline.unit)?;
                facts.merged_in.push(theirs.map(|theirs| self.condition(&self.walk(&theirs)?, side)).transpose()?);
            }
        }
        facts.head = self.condition(walk, &comparison.head)?;
        if !is_touched {
            facts.base = Some(facts.head.clone());
        }
        if facts.head.ledger.presence == Presence::NeverBuilt {
            let example = &timeline.unit.example.path;
            facts.has_other_examples = comparison.head.files.has_file_in(crate::path::parent(example), |name| {
                name.contains("example") && name != crate::path::name(example)
            })?;
        }
        if let Presence::CodeDeleted(commit) = facts.head.ledger.presence {
            facts.moved_to = timeline.moved_to(commit, facts.head.ledger.readable_code)?;
        }
        if comparison.repo.without_git().is_some() {
            facts.whole = Some(facts.head.ledger.clone());
            return Ok((facts, None));
        } else if let Some(cause) = &self.unreadable_history {
            return Ok((facts, Some(Shortfall::Unreadable(cause.clone()))));
        }

        let edits_unit = facts.changed.iter().any(|part| *part <= Part::Code);
        let mut shortfall = (facts.head.ledger.is_cut && (edits_unit || !is_touched)).then_some(Shortfall::Shallow);
        let can_lose = is_touched && self.can_lose_an_edit(timeline, &facts, at_base)?;
        if can_lose || self.detail == Detail::Ledger {
            match walk.ledger(&timeline.at(comparison.head.commit.id), Reach::Whole) {
                Ok(whole) => {
                    shortfall = shortfall.or((can_lose && whole.is_cut).then_some(Shortfall::Shallow));
                    facts.whole = Some(timeline.with_local_fingerprint(&comparison.head, whole)?);
                }
                Err(error) if error.cause == Cause::Unavailable => {
                    shortfall = can_lose.then_some(Shortfall::Unreadable(error.message)).or(shortfall)
                }
                Err(error) => return Err(error),
            }
        }
        if is_touched && (can_lose || facts.head.status() == Status::Diverged) {
            facts.squashed =
                self.squashed(walk, if can_lose && facts.whole.is_some() { Reach::Whole } else { Reach::SyncPoint })?;
        }
        Ok((facts, shortfall))
    }

    /// Whether the change can be a regeneration or a merge that drops something. Only then does older history matter.
    fn can_lose_an_edit(&self, timeline: &Timeline<'_>, facts: &Facts, at_base: Option<&Unit>) -> Result<bool> {
        let (comparison, file) = (self.comparison, &timeline.unit.code.path);
        if comparison.passed_over.contains(file) {
            return Ok(true);
        }
        let earlier = at_base.map_or(file, |old| &old.code.path);
        let (before, now) = (comparison.base.files.file(earlier)?, comparison.head.files.file(file)?);
        let has_several_steps = comparison.range.commits.len() > 1;
        let was_deleted =
            facts.base.as_ref().is_some_and(|base| matches!(base.ledger.presence, Presence::CodeDeleted(_)));
        let may_regenerate = has_several_steps
            || facts.changed.iter().any(|part| matches!(part, Part::Prompt | Part::Fingerprint))
            || facts.base.as_ref().is_none_or(|base| !base.ledger.requests.is_empty())
            || !timeline.ignored.is_empty();
        if before == now || now.is_none() || before.is_none() {
            return Ok(was_deleted && now.is_some()
                || has_several_steps && facts.changed.contains(&Part::Prompt) && now.is_some());
        }
        let alters_code = || {
            Ok(self.versions.difference(before, now, file)?.changes.iter().any(|change| change.extent != Extent::Added))
        };
        if has_several_steps || !may_regenerate { Ok(may_regenerate) } else { alters_code() }
    }

    /// `None` unless the range has several steps.
    fn squashed(&self, walk: &Walk<'_>, reach: Reach) -> Result<Option<Squashed>> {
        let (comparison, timeline) = (self.comparison, &walk.timeline);
        let base = comparison.base.commit.id.committed();
        let is_merge = comparison.head.commit.parents.len() > 1;
        let Some(base) = base.filter(|_| comparison.range.commits.len() > 1 || is_merge) else { return Ok(None) };
        let head = timeline.point(&timeline.at(comparison.head.commit.id))?;
        let base = timeline.earlier(&head, base)?;
        let at_base = Ledger::clone(&*walk.ledger(&base.at, reach)?);
        let ledger = walk.squashed(&base, &head, at_base, reach)?;
        let difference = self.versions.difference(base.code, head.code, &timeline.unit.code.path)?;
        let added = difference.changes.iter().filter(|change| change.extent == Extent::Added);
        let new_symbols = added.map(|change| change.symbol.clone()).collect();
        Ok(Some(Squashed { ledger, asks: self.versions.asks(base.prompt, head.prompt)?.to_vec(), new_symbols }))
    }

    fn orphan(&self, unit: &Unit) -> Result<Option<Assessment>> {
        let Comparison { base, head, .. } = self.comparison;
        let unit = confirm(base, unit)?.into_owned();
        let timeline = Timeline::new(self.comparison, &unit, self.versions)?;
        let mut is_accepted = timeline.is_named(|name| self.comparison.accepted.contains(name), true);
        if let Some(record) =
            self.comparison.fingerprint(head, &unit.fingerprints[0])?.filter(Fingerprint::is_acceptance)
        {
            is_accepted |= record.matches_prompt(head.files, &unit.root, &unit.prompt)?;
        }
        if is_accepted || head.files.file(&unit.code.path)?.and(base.files.file(&unit.code.path)?).is_none() {
            return Ok(None);
        }
        let sides = self.comparison.merged_in.iter();
        let merged_in = sides.map(|side| side.layout.unit(&unit.prompt).map(|_| Condition::default())).collect();
        let facts = Facts { is_orphaned: true, changed: vec![Part::Prompt], merged_in, ..Facts::default() };
        let verdict = verdict::decide(&facts, &self.comparison.range);
        Ok(Some(Assessment { location: (Part::Code, (1, 1)), ..Assessment::new(unit, facts, verdict) }))
    }

    /// The same unit in another view, under whatever name it had there.
    fn counterpart(&self, view: &View<'_>, unit: &Unit) -> Result<Option<Unit>> {
        let head = self.comparison.head.files;
        let found = match (view.layout.unit(&unit.prompt), head.file(&unit.prompt)?) {
            (None, Some(id)) => moved_from(view.files, head, &unit.prompt, id, self.versions)?
                .and_then(|source| view.layout.unit(&source)),
            (found, _) => found,
        };
        found.map(|found| Ok(confirm(view, found)?.into_owned())).transpose()
    }

    fn condition(&self, walk: &Walk<'_>, view: &View<'_>) -> Result<Condition> {
        let timeline = &walk.timeline;
        let at = timeline.at(view.commit.id);
        let ledger = match self.comparison.base.commit.id.committed().filter(|_| self.unreadable_history.is_some()) {
            _ if timeline.repo().without_git().is_some() => Arc::new(undated::ledger(timeline, &timeline.point(&at)?)?),
            None => walk.ledger(&at, Reach::SyncPoint)?,
            Some(commit) => {
                let point = timeline.point(&at)?;
                let base = timeline.earlier(&point, commit)?;
                let sync = Some(SyncPoint { commit, basis: Basis::Cut, prompt: base.prompt, code: base.code });
                let presence = if base.has_both() { Presence::Both } else { Presence::NeverBuilt };
                let at_base = Ledger { presence, sync, readable_code: base.code, ..Ledger::default() };
                Arc::new(walk.squashed(&base, &point, at_base, Reach::SyncPoint)?)
            }
        };
        let is_head =
            view.commit.id == self.comparison.head.commit.id && view.files.tree == self.comparison.head.files.tree;
        timeline.condition(view, ledger, if is_head { Wanted::All } else { Wanted::One })
    }

    fn changed(&self, unit: &Unit, old: Option<&Unit>) -> Result<Vec<Part>> {
        let Comparison { base, head, .. } = self.comparison;
        let files_of = |owner: &Unit, part: Part| match part {
            Part::Prompt => vec![owner.prompt.clone()],
            Part::Code => vec![owner.code.path.clone()],
            Part::Example => vec![owner.example.path.clone()],
            Part::Test => owner.tests().cloned().collect(),
            Part::Fingerprint => owner.fingerprints.iter().cloned().chain(owner.run_reports()).collect(),
            Part::Include => Vec::new(),
        };
        let ids = |view: &View<'_>, owner: &Unit, part: Part| -> Result<Vec<Id>> {
            let mut ids = Vec::new();
            for file in files_of(owner, part) {
                ids.extend(view.files.entry(&file)?.map(|entry| entry.id));
            }
            Ok(ids)
        };
        let mut changed = Vec::new();
        for &part in Part::ALL {
            let (before, now) = (ids(base, old.unwrap_or(unit), part)?, ids(head, unit, part)?);
            let is_same = |(before, now): (&Id, &Id)| self.versions.read_the_same(Some(*before), Some(*now));
            let edits_include = part == Part::Include && includes::is_any_edited(base, head, unit, self.versions)?;
            if edits_include || before.len() != now.len() || !before.iter().zip(&now).all(is_same) {
                changed.push(part);
                // A prompt or code that cannot be read must not pass as if it had been.
                now.iter().filter(|_| part <= Part::Code).try_for_each(|id| self.versions.text(Some(*id)).map(drop))?;
            }
        }
        Ok(changed)
    }

    fn add_versions(&self, assessment: &mut Assessment, at_base: Option<&Unit>) -> Result<()> {
        let Comparison { base, head, .. } = self.comparison;
        let facts = &assessment.facts;
        // A change that makes the files agree is shown against where they last did.
        let earlier =
            facts.base.as_ref().filter(|_| assessment.verdict.status == Status::CoEdited).unwrap_or(&facts.head);
        let agreed = earlier.ledger.sync.filter(|_| {
            !earlier.ledger.is_settled() || !earlier.gaps.is_empty() || !earlier.changed_includes.is_empty()
        });
        let [in_base_prompt, in_base_code] = match at_base {
            Some(old) => [base.files.file(&old.prompt)?, base.files.file(&old.code.path)?],
            None => [None, None],
        };
        assessment.versions = [
            (agreed.map_or(in_base_prompt, |sync| sync.prompt), head.files.file(&assessment.unit.prompt)?),
            (agreed.map_or(in_base_code, |sync| sync.code), head.files.file(&assessment.unit.code.path)?),
        ];
        Ok(())
    }

    /// Looks up the commits and the lines that the verdict speaks of.
    fn add_evidence(&self, assessment: &mut Assessment) -> Result<()> {
        let (facts, verdict, unit) = (&assessment.facts, &assessment.verdict, &assessment.unit);
        let (file, code) = (&unit.code.path, assessment.versions[1].1);
        let ledger = facts.whole.as_ref().filter(|_| self.detail == Detail::Ledger);
        let listed: Vec<_> = ledger
            .iter()
            .flat_map(|ledger| &ledger.edits)
            .filter(|edit| edit.fate.is_listed() && code.is_some())
            .cloned()
            .collect();
        let lines = if listed.is_empty() {
            Vec::new()
        } else {
            locations::locate(&listed, code, file, self.versions, &self.comparison.repo.cache)?
        };

        let mut commits: Vec<Id> =
            verdict.lost_edits.iter().chain(&verdict.dropped_inside).map(|edit| edit.commit).collect();
        let requests = facts.head.ledger.requests.iter().map(|request| request.commit);
        for mut open in [requests.collect::<Vec<_>>(), verdict.open_edits.iter().map(|edit| edit.commit).collect()] {
            open.dedup();
            commits.extend(open.iter().take(COMMITS_DESCRIBED).chain(open.iter().rev().take(COMMITS_DESCRIBED)));
        }
        for commit in commits {
            assessment.commits.extend(self.comparison.describe(commit)?.map(|view| (commit, view)));
        }
        assessment.lost_lines =
            verdict.lost_edits.iter().map(|edit| self.versions.lines_of(edit)).collect::<Result<_>>()?;

        let newest_edit = verdict.open_edits.iter().rfind(|edit| edit.fate == Fate::Open).or(verdict.open_edits.last());
        let request = facts.head.ledger.requests.last().map(|request| request.ask.edit.line);
        let is_about_code = verdict.status == Status::CodeAhead
            || verdict.status == Status::Diverged && facts.changed.contains(&Part::Code);
        assessment.location = match newest_edit.filter(|_| is_about_code) {
            _ if verdict.status == Status::Overwritten => {
                let before = self.comparison.base.files.file(file)?;
                (
                    Part::Code,
                    self.versions.text(code)?.first_difference(&*self.versions.text(before)?).unwrap_or((1, 1)),
                )
            }
            Some(edit) => {
                let located = listed.iter().position(|other| other.identity() == edit.identity()).map(|at| lines[at]);
                (Part::Code, located.unwrap_or_else(|| locations::first_lines(edit)))
            }
            None => (Part::Prompt, request.map_or((1, 1), |line| (line, line))),
        };
        assessment.manual_edits = listed.into_iter().zip(lines).collect();
        Ok(())
    }

    fn unstaged(&self, unit: &Unit) -> Result<Vec<(Part, String)>> {
        let (repo, staged) = (self.comparison.repo, self.comparison.head.files);
        let differs = |file: &String| -> Result<bool> {
            if repo.is_as_staged(file) {
                return Ok(false);
            }
            let Ok(Some(on_disk)) = files::read(&repo.root.join(file)) else { return Ok(false) };
            Ok(match staged.file(file)? {
                Some(id) => self
                    .versions
                    .text(Some(id))
                    .is_ok_and(|text| text.bytes() != on_disk && !text.same_as(&Text::new(on_disk))),
                None => repo.ignored([file.as_str()])?.is_empty(),
            })
        };
        let fingerprints = unit.fingerprints.iter().map(|file| (Part::Fingerprint, file));
        let main = [(Part::Prompt, &unit.prompt), (Part::Code, &unit.code.path)].into_iter().chain(fingerprints);
        let others =
            [(Part::Example, &unit.example.path)].into_iter().chain(unit.tests().map(|file| (Part::Test, file)));
        let mut unstaged = Vec::new();
        for (part, file) in main {
            unstaged.extend(differs(file)?.then(|| (part, file.clone())));
        }
        // The example and tests matter only beside one of those.
        if !unstaged.is_empty() {
            for (part, file) in others {
                unstaged.extend(differs(file)?.then(|| (part, file.clone())));
            }
        }
        Ok(unstaged)
    }
}

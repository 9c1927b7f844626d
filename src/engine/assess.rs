//! Gathers the facts about one unit across a change.

use super::select::Selection;
use super::timeline::{Timeline, moved_from};
use super::walk::Walk;
use super::{DocStore, Head, Scene, View};
use crate::decide::state::{Basis, Edit, Standing, State};
use crate::decide::verdict::{self, Condition, Facts};
use crate::decide::{Doc, Docs};
use crate::error::{Cause, Result};
use crate::files;
use crate::id::Id;
use crate::project::fingerprint::Fingerprint;
use crate::project::{Fault, Unit};
use crate::verdict::plan::{CommitView, Level, LostEdit, OpenEdit, Part, Status, UnitPlan};

const OPEN_EDITS_LISTED: usize = 5;

pub struct Assessment {
    /// With its mapping confirmed against history.
    pub unit: Unit,
    pub facts: Facts,
    /// The code as it was last generated; `None` if git never had it, or if nothing needs to know.
    pub generated_code: Option<Id>,
    /// For prompt and code: the version that the open edits started from (else the base's), and the head's.
    pub versions: [(Option<Id>, Option<Id>); 2],
    pub warning: Option<String>,
}

/// How much history a judgement may use.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Whole,
    /// Older content is not available, so the base stands in for the sync point.
    Base,
}

struct Assessor<'a> {
    scene: &'a Scene<'a>,
    docs: &'a DocStore<'a>,
    reach: Reach,
}

/// `None` for a removed unit that leaves nothing to report.
pub fn assess(scene: &Scene<'_>, selection: &Selection<'_>) -> Result<Option<(UnitPlan, Assessment)>> {
    let docs = DocStore::new(scene.repo);
    let attempt = |reach| Assessor { scene, docs: &docs, reach }.assess(selection);
    let assessment = match attempt(Reach::Whole) {
        Err(error) if error.cause == Cause::Unavailable => match attempt(Reach::Base) {
            Err(error) if error.cause == Cause::Unavailable => Some(unreadable(scene, selection, error.message)?),
            assessment => assessment?.map(|assessment| Assessment {
                warning: Some(format!(
                    "{}: judged against the base alone, as part of its history cannot be read: {error}",
                    selection.unit.prompt
                )),
                ..assessment
            }),
        },
        assessment => assessment?,
    };
    Ok(assessment.map(|assessment| (verdict::decide(&assessment.unit, &assessment.facts), assessment)))
}

fn unreadable(scene: &Scene<'_>, selection: &Selection<'_>, message: String) -> Result<Assessment> {
    let unit = selection.unit;
    let fault_in = |view: &View<'_>| {
        [&unit.prompt, &unit.code.path]
            .into_iter()
            .find_map(|file| Some(Fault::new(file, scene.repo.blob(view.files.file(file).ok()??).err()?.message)))
    };
    let head = Condition {
        faults: vec![fault_in(&scene.head).unwrap_or_else(|| Fault::new(&unit.prompt, message))],
        ..Condition::default()
    };
    let base = (!selection.is_touched || fault_in(&scene.base).is_some()).then(|| head.clone());
    Ok(Assessment::new(unit.clone(), Facts { head, base, ..Facts::default() }))
}

impl Assessment {
    fn new(unit: Unit, facts: Facts) -> Self {
        Self { unit, facts, generated_code: None, versions: Default::default(), warning: None }
    }
}

impl Scene<'_> {
    pub fn describe(&self, commit: Id) -> Result<Option<CommitView>> {
        let commit = commit.committed().map(|id| self.repo.commit(id)).transpose()?;
        Ok(commit.map(|commit| CommitView {
            id: commit.id.to_string(),
            author: commit.author.clone(),
            subject: commit.subject.clone(),
        }))
    }
}

impl<'a> Assessor<'a> {
    fn walk<'u>(&self, unit: &'u Unit) -> Result<Walk<'u>>
    where
        'a: 'u,
    {
        Ok(Walk::new(Timeline::new(self.scene, unit, self.docs)?))
    }

    fn assess(&self, selection: &Selection<'_>) -> Result<Option<Assessment>> {
        let scene = self.scene;
        if selection.is_removed {
            return self.orphan(selection.unit);
        }
        let unit = scene.confirm(&scene.head, selection.unit)?.into_owned();
        let walk = self.walk(&unit)?;
        let mut facts = Facts::default();
        let mut at_base = None;
        if selection.is_touched {
            // The base comes first, so that the head's walk finds it cached.
            at_base = self.counterpart(&scene.base, &unit)?;
            facts.base = at_base.as_ref().map(|old| self.condition(&self.walk(old)?, &scene.base)).transpose()?;
            facts.changed = self.changed(&walk.timeline, at_base.as_ref())?;
        }
        facts.head = self.condition(&walk, &scene.head)?;
        if selection.is_touched {
            self.add_events(&walk, &mut facts)?;
        } else {
            facts.base = Some(facts.head.clone());
        }

        let (status, state) = (facts.status(), &facts.head.state);
        let version = |edits: fn(&State) -> &Vec<Edit>, file: fn(&Unit) -> &String| {
            let in_base = at_base.as_ref().map_or(Ok(None), |old| scene.base.files.file(file(old)))?;
            let now = scene.head.files.file(file(&unit))?;
            // A change that catches up with the other file settles the edits that were open at the base.
            let settled = || {
                facts
                    .base
                    .as_ref()
                    .and_then(|base| edits(&base.state).first())
                    .filter(|_| status == Status::CoEdited && in_base == now)
            };
            let since_sync = edits(state).first().or_else(settled).map(|edit| edit.from);
            Ok::<_, crate::error::Error>((if selection.is_touched { in_base } else { now }, since_sync, now))
        };
        let versions = [
            version(|state| &state.prompt_edits, |unit| &unit.prompt)?,
            version(|state| &state.code_edits, |unit| &unit.code.path)?,
        ];
        for (file, edits) in [(Part::Prompt, &state.prompt_edits), (Part::Code, &state.code_edits)] {
            for edit in &edits[edits.len().saturating_sub(OPEN_EDITS_LISTED)..] {
                facts.open_edits.push(OpenEdit { file, commit: scene.describe(edit.commit)? });
            }
        }
        let mut generated_code = None;
        if !matches!(status, Status::InSync | Status::Broken) {
            if let (_, _, Some(code)) = versions[1] {
                generated_code = self.generated_code(&walk.timeline, &facts.head.state, code)?;
                facts.manual_edits = self.docs.edited_ranges(generated_code, code)?;
            }
            if let (in_base, since_sync, Some(now)) = versions[usize::from(facts.subject(status) == Part::Code)] {
                let from = if in_base == Some(now) { since_sync.unwrap_or(in_base) } else { in_base };
                facts.edited_lines = self.docs.edited_ranges(from, now)?.first().copied();
            }
        }
        if scene.kind == Head::Staged && selection.is_touched && status.level() >= Level::Drift {
            facts.unstaged = self.unstaged(&unit)?;
        }
        let versions = versions.map(|(in_base, since_sync, now)| (since_sync.unwrap_or(in_base), now));
        drop(walk);
        Ok(Some(Assessment { generated_code, versions, ..Assessment::new(unit, facts) }))
    }

    fn orphan(&self, unit: &Unit) -> Result<Option<Assessment>> {
        let scene = self.scene;
        let unit = scene.confirm(&scene.base, unit)?.into_owned();
        let mut is_accepted =
            Timeline::new(scene, &unit, self.docs)?.is_named(|name| scene.accepted.contains(name), true);
        if let Some(record) = scene.fingerprint(&scene.head, &unit.fingerprints[0])?.filter(Fingerprint::is_acceptance)
        {
            is_accepted |= record.matches_prompt(scene.head.files, &unit.root, &unit.prompt)?;
        }
        let is_kept =
            scene.head.files.file(&unit.code.path)?.is_some() && scene.base.files.file(&unit.code.path)?.is_some();
        let merged_in = scene
            .merged_in
            .iter()
            .filter(|side| side.layout.unit(&unit.prompt).is_none())
            .map(|_| Status::Orphaned)
            .collect();
        let facts = Facts { is_orphaned: true, changed: vec![Part::Prompt], merged_in, ..Facts::default() };
        Ok((is_kept && !is_accepted).then(|| Assessment::new(unit, facts)))
    }

    /// The same unit in another view, under whatever name it had there.
    fn counterpart(&self, view: &View<'_>, unit: &Unit) -> Result<Option<Unit>> {
        let head = self.scene.head.files;
        let found = match (view.layout.unit(&unit.prompt), head.file(&unit.prompt)?) {
            (None, Some(id)) => {
                moved_from(view.files, head, &unit.prompt, id, self.docs)?.and_then(|source| view.layout.unit(&source))
            }
            (found, _) => found,
        };
        found.map(|found| Ok(self.scene.confirm(view, found)?.into_owned())).transpose()
    }

    fn condition(&self, walk: &Walk<'_>, view: &View<'_>) -> Result<Condition> {
        let (scene, timeline) = (self.scene, &walk.timeline);
        let at = timeline.at(view.commit.id);
        let with_base = |base: Id| timeline.point(&at).and_then(|point| Ok((timeline.earlier(&point, base)?, point)));
        let state = match (self.reach, scene.base.commit.id.committed()) {
            _ if scene.repo.without_git().is_some() => timeline.state_without_history(&timeline.point(&at)?)?,
            (Reach::Base, Some(base)) => with_base(base).and_then(|(base, point)| {
                walk.as_one_step(&base, &point, || Ok(State::synced(base.at.commit, Basis::Cut)))
            })?,
            (_, base) => match (walk.state(&at)?, base, scene.kind) {
                (state, Some(base), Head::Range { is_branch: true, .. }) if state.is_diverged() => {
                    with_base(base).and_then(|(base, point)| walk.second_look(state, &base, &point))?
                }
                (state, ..) => state,
            },
        };
        timeline.condition(view, state)
    }

    /// What only a change can show: lost edits, what a merge brings in, and a pass that CI could not repeat.
    fn add_events(&self, walk: &Walk<'_>, facts: &mut Facts) -> Result<()> {
        let (scene, unit) = (self.scene, walk.timeline.unit);
        for side in &scene.merged_in {
            facts.merged_in.extend(
                self.counterpart(side, unit)?
                    .map(|theirs| self.condition(&self.walk(&theirs)?, side))
                    .transpose()?
                    .map(|theirs| theirs.status()),
            );
        }
        if self.reach == Reach::Whole && scene.repo.without_git().is_none() {
            for (commit, loss) in walk.losses(&walk.timeline.at(scene.head.commit.id))? {
                facts.lost_edits.push(LostEdit {
                    commit: scene.describe(commit)?,
                    lines: loss.lines,
                    was_removal: loss.was_removal,
                });
                // Only the other side's own commits can have done this.
                facts.merged_in.extend((!scene.merged_in.is_empty()).then_some(Status::Overwritten));
            }
        }
        if matches!(facts.head.state.basis(), Some(Basis::Fingerprint { ignored: true, .. }))
            && facts.status().level() < Level::Drift
            && !facts.changed.is_empty()
        {
            let mut blind = self.walk(unit)?;
            blind.timeline.ignored.clear();
            let has_losses = || {
                Ok::<_, crate::error::Error>(
                    self.reach == Reach::Whole && !blind.losses(&blind.timeline.at(scene.head.commit.id))?.is_empty(),
                )
            };
            facts.needs_trailer =
                self.condition(&blind, &scene.head)?.status().level() >= Level::Drift || has_losses()?;
        }
        Ok(())
    }

    fn changed(&self, timeline: &Timeline<'_>, old: Option<&Unit>) -> Result<Vec<Part>> {
        let (head, base, unit) = (&self.scene.head, &self.scene.base, timeline.unit);
        let files_of = |unit: &Unit, part: Part| match part {
            Part::Prompt => vec![unit.prompt.clone()],
            Part::Code => vec![unit.code.path.clone()],
            Part::Example => vec![unit.example.path.clone()],
            Part::Test => unit.tests().cloned().collect(),
            Part::Fingerprint => unit.fingerprints.iter().cloned().chain(unit.run_reports()).collect(),
            Part::Include => head.layout.graph.context_of(timeline.unit).into_iter().map(str::to_owned).collect(),
        };
        let mut changed = Vec::new();
        for &part in Part::ALL {
            let ids = |view: &View<'_>, unit: &Unit| {
                files_of(unit, part)
                    .iter()
                    .filter_map(|file| view.files.entry(file).transpose())
                    .map(|entry| Ok(entry?.id))
                    .collect::<Result<Vec<_>>>()
            };
            let (before, now) = (ids(base, old.unwrap_or(unit))?, ids(head, unit)?);
            if before.len() != now.len()
                || before.iter().zip(&now).any(|(before, now)| !timeline.is_same(Some(*before), Some(*now)))
            {
                changed.push(part);
                // A prompt or code that cannot be read must not pass as if it had been.
                now.iter().filter(|_| part <= Part::Code).try_for_each(|id| self.docs.doc(*id).map(drop))?;
            }
        }
        Ok(changed)
    }

    fn generated_code(&self, timeline: &Timeline<'_>, state: &State, code: Id) -> Result<Option<Id>> {
        if self.scene.repo.without_git().is_some() {
            let is_stamped = state.standing != Standing::CodeAhead
                && !state.is_diverged()
                && matches!(state.basis(), Some(Basis::Fingerprint { accepted: false, .. }));
            return Ok(is_stamped.then_some(code));
        }
        // Where history is cut, nothing shows which lines were generated.
        match self.reach {
            Reach::Whole if state.code_edits.iter().all(|edit| edit.from.is_some()) => {
                timeline.generated_code(&timeline.at(self.scene.head.commit.id))
            }
            _ => Ok(None),
        }
    }

    fn unstaged(&self, unit: &Unit) -> Result<Vec<(Part, String)>> {
        let differing = |files: &mut dyn Iterator<Item = (Part, &String)>| -> Result<Vec<(Part, String)>> {
            let mut found = Vec::new();
            for (part, file) in files {
                let Ok(Some(on_disk)) = files::read(&self.scene.repo.root.join(file)) else { continue };
                let differs = match self.scene.head.files.file(file)? {
                    Some(id) => self
                        .docs
                        .doc(id)
                        .is_ok_and(|staged| staged.bytes != on_disk && !staged.same_as(&Doc::new(on_disk))),
                    None => self.scene.repo.ignored([file.as_str()])?.is_empty(),
                };
                found.extend(differs.then(|| (part, file.clone())));
            }
            Ok(found)
        };
        let fingerprints = unit.fingerprints.iter().map(|file| (Part::Fingerprint, file));
        let mut unstaged = differing(
            &mut [(Part::Prompt, &unit.prompt), (Part::Code, &unit.code.path)].into_iter().chain(fingerprints),
        )?;
        // The example and tests matter only beside one of those.
        if !unstaged.is_empty() {
            unstaged.extend(differing(
                &mut [(Part::Example, &unit.example.path)]
                    .into_iter()
                    .chain(unit.tests().map(|file| (Part::Test, file))),
            )?);
        }
        Ok(unstaged)
    }
}

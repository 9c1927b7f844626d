//! Follows one session of a coding agent: which drift is its own, and what it has been told.

use std::collections::BTreeSet;
use std::io::{Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::comparison::Comparison;
use super::lapses::{self, LapseKind, UnitLapses, Unsaved};
use crate::error::Result;
use crate::git::Repo;
use crate::id::Id;
use crate::path;
use crate::verdict::plan::Level;

const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

pub struct Watch<'r> {
    repo: &'r Repo,
    /// Locked, since an agent may run several tools at once.
    file: fs_err::File,
    notes: Notes,
}

/// What lasts from one call to the next.
#[derive(Default, Serialize, Deserialize)]
struct Notes {
    /// The commit on which the agent's own work builds.
    base: Option<Id>,
    last_look: Option<Look>,
    /// Sorted hashes of the names of the files that were, or could be, a unit's code at the last look.
    code_names: Vec<u32>,
    /// The keys of the lapses that were there when the turn began. `None` if we did not see it begin.
    old: Option<BTreeSet<String>>,
    /// The hand edits that were not committed when the turn began.
    unsaved: Vec<Unsaved>,
    /// The keys of the wiped-out edits that it was shown.
    shown: BTreeSet<String>,
    /// The prompts of the units that it was told of, and of those for which it was sent back.
    told: BTreeSet<String>,
    asked: BTreeSet<String>,
    /// The last stop was refused, so the next is not.
    is_sent_back: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Look {
    head: Option<Id>,
    tree: Id,
    seconds: i64,
}

impl<'r> Watch<'r> {
    pub fn open(repo: &'r Repo, session: &str) -> Result<Self> {
        let folder = repo.worktree_state().join("agents");
        fs_err::create_dir_all(&folder)?;
        let path = folder.join(hex::encode(crate::cache::digest(&session)));
        if !path.exists() {
            forget_old_sessions(&folder);
        }
        let mut file = fs_err::File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        // On a disk without locks, the worst outcome is a message given twice.
        let _ = file.file().lock();
        let mut stored = Vec::new();
        file.read_to_end(&mut stored)?;
        Ok(Self { repo, file, notes: postcard::from_bytes(&stored).unwrap_or_default() })
    }

    /// The user has spoken. Whatever drift there is now is not this turn's doing.
    pub fn start(mut self) -> Result<()> {
        self.notes.last_look = None;
        let comparison = self.look()?;
        let units = lapses::find(&comparison, &[])?;
        self.notes.unsaved.clear();
        for unit in &units {
            self.notes.unsaved.extend(unit.unsaved(&comparison)?);
        }
        let keys: BTreeSet<String> = units.iter().flat_map(keys).collect();
        // A unit that was mended can be spoken of again.
        let is_open = |prompt: &String| units.iter().any(|unit| prompt_of(unit) == prompt);
        self.notes.told.retain(is_open);
        self.notes.asked.retain(is_open);
        self.notes.shown.retain(|key| keys.contains(key));
        self.notes.old = Some(keys);
        self.save()
    }

    /// Whether an edit to this file can leave nothing to tell before the turn ends, as only code and prompts can.
    pub fn can_pass_over(&self, file: &Path) -> bool {
        let Some(name) = file.file_name().and_then(|name| name.to_str()) else { return false };
        self.notes.last_look.is_some()
            && !file.is_symlink()
            && !path::extension(name).eq_ignore_ascii_case("prompt")
            && self.notes.code_names.binary_search(&name_hash(name)).is_err()
    }

    /// What the agent has yet to hear, now that a tool has run with this input.
    pub fn after_tool(mut self, tool_input: &str) -> Result<Vec<UnitLapses>> {
        let earlier_tree = self.notes.last_look.map(|look| look.tree);
        let comparison = self.look()?;
        let mut news = Vec::new();
        if earlier_tree != Some(comparison.head.commit.tree) {
            news = self.own_lapses(&comparison, tool_input)?;
        }
        let Notes { told, shown, .. } = &mut self.notes;
        for unit in &mut news {
            let has_edit = unit.lapses.iter().any(|lapse| matches!(lapse.kind, LapseKind::Unrecorded(_)));
            let is_first_edit = has_edit && told.insert(prompt_of(unit).clone());
            unit.lapses.retain(|lapse| match lapse.kind {
                LapseKind::Unrecorded(_) => is_first_edit,
                LapseKind::WipedOut(_) => shown.insert(lapse.key.clone()),
                LapseKind::Other => false,
            });
        }
        news.retain(|unit| !unit.lapses.is_empty());
        self.save()?;
        Ok(news)
    }

    /// The units for which to send the agent back. No unit is among them twice, and no two stops in a row are refused.
    pub fn before_stop(mut self, may_refuse: bool) -> Result<Vec<UnitLapses>> {
        let mut units = Vec::new();
        if may_refuse && !self.notes.is_sent_back {
            let comparison = self.look()?;
            units = self.own_lapses(&comparison, "")?;
        }
        units.retain(|unit| unit.assessment.verdict.status.level() >= Level::Drift);
        units.retain(|unit| self.notes.asked.insert(prompt_of(unit).clone()));
        self.notes.is_sent_back = !units.is_empty();
        self.save()?;
        Ok(units)
    }

    fn own_lapses(&mut self, comparison: &Comparison<'_>, tool_input: &str) -> Result<Vec<UnitLapses>> {
        let mut units = lapses::find(comparison, &self.notes.unsaved)?;
        // If the start of the turn was missed, only what the tool names can be put down to the agent.
        let is_named = |unit: &&UnitLapses| {
            [prompt_of(unit), &unit.assessment.unit.code.path].iter().any(|file| tool_input.contains(path::name(file)))
        };
        let old =
            self.notes.old.get_or_insert_with(|| units.iter().filter(|unit| !is_named(unit)).flat_map(keys).collect());
        for unit in &mut units {
            unit.lapses.retain(|lapse| !old.contains(&lapse.key));
        }
        units.retain(|unit| !unit.lapses.is_empty());
        Ok(units)
    }

    /// The working tree, together with the commits that the agent has made.
    fn look(&mut self) -> Result<Comparison<'r>> {
        let head = self.repo.head()?;
        if !self.has_only_committed(head)? {
            self.notes.base = head;
        }
        let comparison = Comparison::since(self.repo, self.notes.base)?;
        let seconds = jiff::Timestamp::now().as_second();
        self.notes.last_look = Some(Look { head, tree: comparison.head.commit.tree, seconds });
        let units = comparison.head.layout.units.iter();
        let code = units.flat_map(|unit| unit.possible_code().chain([&unit.code.path]));
        self.notes.code_names = code.map(|file| name_hash(path::name(file))).collect();
        self.notes.code_names.sort_unstable();
        Ok(comparison)
    }

    /// Whether HEAD moved by new commits alone. A pull or a checkout brings commits that were made earlier.
    fn has_only_committed(&self, mut head: Option<Id>) -> Result<bool> {
        let Some(look) = self.notes.last_look else { return Ok(false) };
        while head != look.head {
            let Some(commit) = head.map(|id| self.repo.commit(id)).transpose()? else { return Ok(false) };
            if commit.time < look.seconds || commit.parents.len() != 1 {
                return Ok(false);
            }
            head = commit.parents.first().copied();
        }
        Ok(true)
    }

    /// Nothing is said unless this succeeds, or it could be said again and again.
    fn save(&mut self) -> Result<()> {
        let stored = postcard::to_vec(&self.notes).map_err(|error| crate::error::Error::from_chain(&error))?;
        self.file.rewind()?;
        self.file.write_all(&stored)?;
        Ok(self.file.set_len(stored.len() as u64)?)
    }
}

fn name_hash(name: &str) -> u32 {
    crate::source::diff::hash(crate::text::fold(name)) as u32
}

fn prompt_of(unit: &UnitLapses) -> &String {
    &unit.assessment.unit.prompt
}

fn keys(unit: &UnitLapses) -> impl Iterator<Item = String> {
    unit.lapses.iter().map(|lapse| lapse.key.clone())
}

fn forget_old_sessions(folder: &Path) {
    for session in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = session.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > KEPT_FOR) {
            let _ = std::fs::remove_file(session.path());
        }
    }
}

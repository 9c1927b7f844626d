//! The two states that a check compares, with their layouts and settings.

use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::includes::Contexts;
use super::warning::Warning;
use crate::cache::lock;
use crate::error::{Error, Result};
use crate::git::{Change, Commit, Mark, Repo, Snapshot};
use crate::id::Id;
use crate::project::fingerprint::{self, Fingerprint};
use crate::project::settings::Settings;
use crate::project::{Layout, Unit};
use crate::text::shell_word;
use crate::verdict::Range;
use crate::verdict::plan::CommitView;
use crate::{files, path};

/// What is being judged.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Head {
    WorkingTree,
    Staged,
    /// The commits from a base up to `head`. A branch is held to its base's settings; what a pull brought is not.
    Range {
        base: Option<Id>,
        head: Id,
        is_branch: bool,
    },
}

#[derive(Clone)]
pub struct View<'r> {
    pub commit: Arc<Commit>,
    pub files: Snapshot<'r>,
    pub layout: Arc<Layout>,
    pub(super) contexts: Arc<Contexts>,
}

pub struct Comparison<'r> {
    pub repo: &'r Repo,
    pub kind: Head,
    pub head: View<'r>,
    pub base: View<'r>,
    /// The other sides of a merge that is being concluded.
    pub merged_in: Vec<View<'r>>,
    pub changes: Vec<Change>,
    /// The files that a merge in the range kept as they were, although its other side had changed them.
    pub passed_over: FxHashSet<String>,
    pub range: Range,
    /// The units that trailers in the range name.
    pub accepted: FxHashSet<String>,
    /// The head's settings, but a branch takes its fail level and ignored units from its base.
    pub settings: Settings,
    /// The head's, but a branch is held to its base's.
    pub baseline: Baseline,
    pub(super) warnings: Vec<Warning>,
    /// The position of each unit of the head, by the path of its code.
    by_code: OnceLock<FxHashMap<String, usize>>,
    /// For each `.pdd/meta` folder looked at, its files that git ignores.
    ignored_records: Mutex<FxHashMap<String, Arc<OnceLock<FxHashSet<String>>>>>,
}

impl<'r> View<'r> {
    fn of(repo: &'r Repo, commit: Option<Id>) -> Result<Self> {
        let commit = commit
            .map_or_else(|| Ok(Arc::new(Commit::uncommitted(repo.empty_snapshot().tree))), |id| repo.commit(id))?;
        let files = repo.snapshot(commit.tree);
        Ok(Self { layout: Layout::of_commit(files)?, files, commit, contexts: Arc::default() })
    }

    fn then(&self, commit: Arc<Commit>) -> Result<(Self, Vec<Change>)> {
        let files = self.files.repo.snapshot(commit.tree);
        let changes = files.changes_since(self.files)?;
        Ok((Self { layout: self.layout.after(files, &changes)?, files, commit, contexts: Arc::default() }, changes))
    }

    /// A hash of everything that the prompt includes.
    pub fn context_hash(&self, unit: &Unit) -> Result<String> {
        let mut context = Vec::new();
        for file in self.layout.graph.context_of(unit) {
            context.push((file, self.files.entry(file)?.map(|entry| entry.id)));
        }
        Ok(hex::encode(crate::cache::digest(&context)))
    }

    /// The last commit before this view that had the file.
    pub(super) fn last_with(&self, file: &str) -> Result<Option<Id>> {
        let repo = self.files.repo;
        let Some(start) = self.commit.id.committed().or(self.commit.parents.first().copied()) else { return Ok(None) };
        let has_file =
            |commit: Id| -> Result<bool> { Ok(repo.snapshot(repo.commit(commit)?.tree).file(file)?.is_some()) };
        if has_file(start)? {
            return Ok(Some(start));
        }
        let removal = repo.commit(repo.last_marked(start, &[Mark::changed(file)])?)?;
        match removal.parents.first() {
            Some(before) if has_file(*before)? => Ok(Some(*before)),
            _ => Ok(None),
        }
    }

    /// Files that units name and that are on disk although the snapshot lacks them, because git ignores them.
    fn hidden_files(&self) -> Result<Vec<String>> {
        let mut hidden = Vec::new();
        let configured = self.layout.units.iter().filter_map(|unit| Some(&unit.inference.as_ref()?.configured.path));
        for file in self.layout.units.iter().flat_map(Unit::files).chain(configured).chain(&self.layout.graph.absent) {
            if self.files.entry(file)?.is_none()
                && !path::is_absolute(file)
                && self.files.repo.root.join(file).symlink_metadata().is_ok_and(|found| !found.is_dir())
            {
                hidden.push(file.clone());
            }
        }
        Ok(hidden)
    }
}

impl Head {
    /// The change from the merge base of `base` and `head` up to `head`.
    pub fn branch(repo: &Repo, base: &str, head: &str) -> Result<Self> {
        let find = |revision: &str| {
            let name = revision.strip_prefix("origin/").unwrap_or(revision);
            let fetch = match () {
                () if repo.is_shallow() && revision.contains(['~', '^']) => "git fetch --unshallow".to_owned(),
                () if Id::from_hex(revision).is_some() || revision.contains(['~', '^']) => {
                    format!("git fetch origin {}", shell_word(name.split(['~', '^']).next().unwrap_or(name)))
                }
                () if name == revision => format!("git fetch origin {0}:{0}", shell_word(name)),
                () => format!("git fetch origin {0}:refs/remotes/origin/{0}", shell_word(name)),
            };
            repo.resolve(revision)?.ok_or_else(|| {
                Error::new(format!("cannot find the commit {revision}"))
                    .help(format!("check the name, or get it with: {fetch}"))
            })
        };
        let (base_id, head_id) = (find(base)?, find(head)?);
        let Some(merge_base) = repo.fork(base_id, head_id)?.merge_base else {
            let error = Error::new(format!("{base} and {head} have no commit in common here"));
            return Err(if repo.is_shallow() {
                error.help("this clone is shallow; get the rest with: git fetch --unshallow")
            } else {
                error
            });
        };
        Ok(Self::Range { base: Some(merge_base), head: head_id, is_branch: true })
    }
}

/// HEAD, for what is not committed.
fn uncommitted_parent(commit: &Commit) -> Option<Id> {
    commit.parents.first().copied().filter(|_| commit.id.committed().is_none())
}

/// Reads what is not committed while the layout of its base is loaded. That is HEAD, unless an ancestor is given.
fn with_base<'r>(
    repo: &'r Repo,
    ancestor: Option<Id>,
    read: impl FnOnce() -> Result<Commit> + Send,
) -> Result<(View<'r>, Arc<Commit>)> {
    let head = if repo.without_git().is_none() { repo.head()? } else { None };
    let (base, commit) = rayon::join(|| View::of(repo, ancestor.or(head)), read);
    let commit = commit?;
    let parent = uncommitted_parent(&commit);
    // Another process may have committed meanwhile.
    let base = if parent == head { base? } else { View::of(repo, ancestor.or(parent))? };
    Ok((base, Arc::new(commit)))
}

impl<'r> Comparison<'r> {
    pub fn new(repo: &'r Repo, kind: Head) -> Result<Self> {
        let (base, commit) = match kind {
            Head::WorkingTree => return Self::since(repo, None),
            Head::Staged => with_base(repo, None, || repo.staged())?,
            Head::Range { base, head, .. } => (View::of(repo, base)?, repo.commit(head)?),
        };
        let (head, changes) = base.then(commit)?;
        Self::between(kind, base, head, changes)
    }

    /// The working tree, and the commits that lead to it from an ancestor of HEAD.
    pub fn since(repo: &'r Repo, ancestor: Option<Id>) -> Result<Self> {
        Self::of_working_tree(repo, ancestor, &|wanted| repo.working_tree(wanted))
    }

    /// `read` gives the working tree, with the files that it is passed even if git ignores them.
    pub(super) fn of_working_tree(
        repo: &'r Repo,
        ancestor: Option<Id>,
        read: &(dyn Fn(&[String]) -> Result<Commit> + Sync),
    ) -> Result<Self> {
        let (base, commit) = with_base(repo, ancestor, || read(&[]))?;
        let (mut head, mut changes) = base.then(commit)?;
        let hidden = head.hidden_files()?;
        if !hidden.is_empty() {
            (head, changes) = base.then(Arc::new(read(&hidden)?))?;
        }
        Self::between(Head::WorkingTree, base, head, changes)
    }

    fn between(kind: Head, base: View<'r>, head: View<'r>, changes: Vec<Change>) -> Result<Self> {
        let (repo, parent) = (head.files.repo, uncommitted_parent(&head.commit));
        let other_sides = &head.commit.parents[head.commit.parents.len().min(1)..];
        let tips = head.commit.id.committed().map_or_else(|| other_sides.to_vec(), |id| vec![id]);
        let mut range = Range::default();
        range.commits.insert(head.commit.id);
        if let Some((base, parent)) = base.commit.id.committed().zip(parent).filter(|(base, parent)| base != parent) {
            range.commits.extend(&repo.fork(base, parent)?.only_theirs);
        }
        let mut merged_in = Vec::new();
        for tip in tips {
            if let Some(base) = base.commit.id.committed() {
                range.commits.extend(&repo.fork(base, tip)?.only_theirs);
            }
            if tip != head.commit.id {
                merged_in.push(head.then(repo.commit(tip)?)?.0);
            }
        }
        range.commits.retain(|id| id.committed().is_none() || *id != base.commit.id);
        let (mut accepted, mut passed_over) = (FxHashSet::default(), FxHashSet::default());
        for id in range.commits.iter().filter_map(|id| id.committed()) {
            accepted.extend(repo.commit(id)?.accepts.iter().cloned());
        }
        let mut next = Some(head.commit.clone());
        while let Some(commit) = next.filter(|commit| range.commits.contains(&commit.id)) {
            range.mainline.insert(commit.id);
            passed_over.extend(repo.passed_over(&commit)?);
            next = commit
                .parents
                .first()
                .filter(|parent| range.commits.contains(parent))
                .map(|parent| repo.commit(*parent))
                .transpose()?;
        }

        let (mut settings, mut warnings) = (Settings::read(head.files)?, Vec::new());
        let mut baseline = Baseline::read(head.files)?;
        if matches!(kind, Head::Range { is_branch: true, .. }) {
            let of_base = Settings::read(base.files)
                .inspect_err(|error| warnings.push(Warning::UnusableBaseSettings(error.message.clone())));
            settings.take_policy_from(of_base.unwrap_or_default());
            baseline = Baseline::read(base.files)
                .inspect_err(|error| warnings.push(Warning::UnusableBaseSettings(error.message.clone())))
                .unwrap_or_default();
        }
        let comparison = Self {
            repo,
            kind,
            head,
            base,
            merged_in,
            changes,
            passed_over,
            range,
            accepted,
            settings,
            baseline,
            warnings,
            by_code: OnceLock::new(),
            ignored_records: Mutex::default(),
        };
        comparison.refuse_bad_configuration()
    }

    /// A bad file in a nested project breaks only that project's units. Otherwise nothing can be checked.
    fn refuse_bad_configuration(mut self) -> Result<Self> {
        let layout = self.head.layout.clone();
        for error in layout.errors.iter().filter(|error| !self.settings.ignores_path(&error.path)) {
            let folder = path::parent(&error.path);
            if layout.units.iter().all(|unit| path::below(&unit.prompt, folder).is_some()) {
                return Err(error.to_error(self.head.files));
            }
            if self.changes.iter().any(|change| path::below(&change.path, folder).is_some()) {
                self.warnings
                    .push(Warning::UnusableConfiguration { path: error.path.clone(), message: error.message.clone() });
            }
        }
        Ok(self)
    }

    /// A fingerprint or run report: the snapshot's, else one that git ignores.
    pub fn record_in(&self, files: Snapshot<'_>, file: &str) -> Result<Option<Id>> {
        files.file(file)?.map_or_else(|| self.ignored_record(file), |id| Ok(Some(id)))
    }

    pub fn fingerprint(&self, view: &View<'_>, file: &str) -> Result<Option<Fingerprint>> {
        Ok(self.record_in(view.files, file)?.and_then(|id| fingerprint::parse(self.repo, id)))
    }

    /// A fingerprint or run report that git ignores. It counts on this machine, because it is addressed by content.
    pub(super) fn ignored_record(&self, file: &str) -> Result<Option<Id>> {
        let folder = path::parent(file);
        let ignored = lock(&self.ignored_records).entry(folder.to_owned()).or_default().clone();
        let ignored = ignored.get_or_init(|| {
            let listing = std::fs::read_dir(self.repo.root.join(folder)).into_iter().flatten().flatten();
            let records =
                listing.filter_map(|item| item.file_name().into_string().ok().filter(|name| name.ends_with(".json")));
            let untracked: Vec<_> = records
                .map(|name| path::join(folder, &name))
                .filter(|file| matches!(self.head.files.entry(file), Ok(None)))
                .collect();
            if untracked.is_empty() {
                return FxHashSet::default();
            }
            self.repo
                .ignored(untracked.iter().map(String::as_str))
                .unwrap_or_default()
                .into_iter()
                .map(str::to_owned)
                .collect()
        });
        let content = ignored.contains(file).then(|| files::read(&self.repo.root.join(file)).ok().flatten()).flatten();
        content.map(|content| self.repo.remember(content)).transpose()
    }

    pub(super) fn unit_with_code(&self, file: &str) -> Option<&Unit> {
        let units = &self.head.layout.units;
        let by_code = self
            .by_code
            .get_or_init(|| units.iter().enumerate().map(|(at, unit)| (unit.code.path.clone(), at)).collect());
        by_code.get(file).map(|at| &units[*at])
    }

    /// Whether a shallow clone ends inside the range.
    pub fn is_range_cut(&self) -> bool {
        self.range.commits.iter().any(|id| self.commit(*id).is_ok_and(|commit| !commit.cut_parents.is_empty()))
    }

    /// `None` for what is not committed.
    pub fn describe(&self, commit: Id) -> Result<Option<CommitView>> {
        let Some(id) = commit.committed() else { return Ok(None) };
        let commit = self.repo.commit(id)?;
        Ok(Some(CommitView { id: id.to_string(), author: commit.author.clone(), subject: commit.subject.clone() }))
    }

    /// The commit with this id, which may be the uncommitted head.
    pub(super) fn commit(&self, id: Id) -> Result<Arc<Commit>> {
        if id == self.head.commit.id { Ok(self.head.commit.clone()) } else { self.repo.commit(id) }
    }
}

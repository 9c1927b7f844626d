//! What git does to a file as it is added or checked out: line endings, `ident`, `working-tree-encoding` and filters.

use std::cell::RefCell;
use std::io::Read;
use std::path::Path;

use gix::filter::plumbing::pipeline::convert::ToGitOutcome;
use gix::index::State;
use gix::worktree::stack::state::attributes::Source;

use super::convert::from_gix;
use super::repo::Repo;
use crate::error::Result;
use crate::id::Id;
use crate::{files, path, text};

/// A pipeline keeps its filter programs running, so each thread makes only one.
#[derive(Default)]
pub(super) struct Filters(thread_local::ThreadLocal<RefCell<Pipeline>>);

struct Pipeline {
    filters: gix::filter::plumbing::Pipeline,
    attributes: gix::worktree::Stack,
}

impl Pipeline {
    fn new(gix: &gix::Repository, index: &State) -> Result<Self> {
        let attributes = gix.attributes_only(index, Source::WorktreeThenIdMapping)?.detach();
        let (filters, attributes) = gix::filter::Pipeline::new(gix, attributes)?.into_parts();
        Ok(Self { filters, attributes })
    }
}

impl Filters {
    /// The id that `git add` would give a regular file, or `None` if it would store the bytes as they are.
    pub fn id_when_added(&self, repo: &Repo, path: &str) -> Result<Option<Id>> {
        let (gix, index) = (repo.gix()?, repo.index()?);
        let pipeline = self.0.get_or_try(|| Pipeline::new(gix, index).map(RefCell::new))?;
        let Pipeline { filters, attributes } = &mut *pipeline.borrow_mut();
        let attributes = attributes.at_path(Path::new(path), None, &gix.objects)?;
        let mut converted = filters.convert_to_git(
            fs_err::File::open(repo.root.join(path))?,
            Path::new(path),
            &mut |_, wanted| _ = attributes.matching_attributes(wanted),
            // Git leaves CRLF alone if the index has it. That file has the index's id as it is, so nobody asks here.
            &mut |_| Ok(None),
        )?;
        if matches!(converted, ToGitOutcome::Unchanged(_)) {
            return Ok(None);
        }
        let mut content = Vec::new();
        converted.read_to_end(&mut content)?;
        let id = gix::objs::compute_hash(repo.hash_kind(), gix::objs::Kind::Blob, &content)?;
        Ok(Some(from_gix(&id)))
    }
}

/// The attributes that change more than line endings.
const CONVERTING: [&str; 3] = ["ident", "filter", "working-tree-encoding"];

impl Repo {
    /// What a checkout would write for stored content, if attributes make that differ by more than line endings.
    pub fn when_checked_out(&self, file: &str, id: Id) -> Option<Vec<u8>> {
        if !self.is_converted(file) || !self.has_object(id) {
            return None;
        }
        self.git().offline().bytes(&["cat-file", "--filters", &format!("--path={file}"), &id.to_string()]).ok()
    }

    pub fn is_converted(&self, file: &str) -> bool {
        self.has_converting_attributes_near(file) && self.converts(file).unwrap_or(false)
    }

    /// A glance, which spares most repositories the setting up of attributes.
    fn has_converting_attributes_near(&self, file: &str) -> bool {
        let Ok(common_dir) = self.common_dir() else { return false };
        let in_folders =
            path::ancestors(path::parent(file)).map(|folder| self.root.join(folder).join(".gitattributes"));
        in_folders.chain([common_dir.join("info/attributes")]).any(|attributes| {
            let content = files::read(&attributes).ok().flatten().unwrap_or_default();
            let is_converting =
                |word: &str| word != "filter=lfs" && CONVERTING.iter().any(|name| word.starts_with(name));
            text::decode(&content).split_whitespace().any(is_converting)
        })
    }

    /// Git LFS does not count: its filter would download, and its pointers name the real content's hash anyway.
    fn converts(&self, file: &str) -> Result<bool> {
        let mut attributes = self.gix()?.attributes_only(self.index()?, Source::WorktreeThenIdMapping)?;
        let mut found = attributes.selected_attribute_matches(CONVERTING);
        attributes.at_entry(file, None)?.matching_attributes(&mut found);
        let states: Vec<_> = found.iter_selected().map(|found| found.assignment.state).collect();
        let is_lfs = states.iter().any(|state| state.as_bstr().is_some_and(|value| value == "lfs"));
        Ok(!is_lfs && states.iter().any(|state| state.is_set() || state.as_bstr().is_some()))
    }
}

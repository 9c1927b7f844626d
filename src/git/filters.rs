//! What git does to a file as it is added: line endings, `ident`, `working-tree-encoding` and clean filters.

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

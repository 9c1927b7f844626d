//! Reading objects by id, whether git stores them or they exist only on disk or in memory.

use std::path::Path;
use std::sync::Arc;

use gix::objs::Find;

use super::convert::{from_gix, to_gix};
use super::memory::Unstored;
use super::packs::Packs;
use super::repo::Repo;
use super::tree::Tree;
use crate::cache::lock;
use crate::error::{Cause, Error, Result};
use crate::id::Id;
use crate::{files, limits};

impl Repo {
    fn hash(&self, kind: gix::objs::Kind, data: &[u8]) -> Result<Id> {
        Ok(from_gix(&gix::objs::compute_hash(self.hash_kind(), kind, data)?))
    }

    /// Gives an id to content that git may not have.
    pub fn remember(&self, content: Vec<u8>) -> Result<Id> {
        let id = self.hash(gix::objs::Kind::Blob, &content)?;
        lock(&self.objects.unstored_files).insert(id, Unstored::Bytes(content));
        Ok(id)
    }

    /// Gives an id to a file on disk. One over `hash_limit` bytes, or unreadable, is named by its metadata.
    pub(super) fn remember_file(&self, path: &Path, hash_limit: u64, stored_as: Option<Id>) -> Result<Id> {
        let metadata = fs_err::symlink_metadata(path)?;
        let content = (metadata.len() <= hash_limit).then(|| files::read(path).ok().flatten()).flatten();
        let id = match &content {
            Some(content) => self.hash(gix::objs::Kind::Blob, content)?,
            None => self.hash(gix::objs::Kind::Tag, format!("{path:?} {metadata:?}").as_bytes())?,
        };
        if stored_as != Some(id) {
            let first =
                || content.map_or_else(|| Unstored::Unread(path.to_owned()), |_| Unstored::OnDisk(Arc::default()));
            if let Unstored::OnDisk(paths) = lock(&self.objects.unstored_files).entry(id).or_insert_with(first) {
                Arc::make_mut(paths).insert(path.to_owned());
            }
        }
        Ok(id)
    }

    pub(super) fn remember_tree(&self, entries: Vec<(&[u8], u32, Id)>) -> Result<Id> {
        let data = Tree::encode(entries);
        let id = self.hash(gix::objs::Kind::Tree, &data)?;
        let tree = Arc::new(Tree::parse(data.into(), self.hash_kind())?);
        lock(&self.objects.unstored_trees).insert(id, tree);
        Ok(id)
    }

    pub fn blob(&self, id: Id) -> Result<Vec<u8>> {
        let unstored = lock(&self.objects.unstored_files).get(&id).cloned();
        let changed = || Error::new("the file changed while it was being checked").because(Cause::Unavailable);
        match unstored {
            Some(Unstored::Bytes(content)) => Ok(content),
            Some(Unstored::Unread(path)) => files::read(&path)?.ok_or_else(changed),
            Some(Unstored::OnDisk(paths)) => {
                let mut contents = paths.iter().filter_map(|path| files::read(path).ok()?);
                let intact =
                    contents.find(|content| self.hash(gix::objs::Kind::Blob, content).is_ok_and(|found| found == id));
                intact.or_else(|| self.stored_blob(id).ok()).ok_or_else(changed)
            }
            None => self.stored_blob(id),
        }
    }

    fn stored_blob(&self, id: Id) -> Result<Vec<u8>> {
        if let Some(content) = self.packed(id).filter(|content| content.len() as u64 <= limits::FILE_BYTES) {
            return Ok(content.to_vec());
        }
        match self.gix()?.try_find_header(to_gix(id)?)? {
            Some(header) if header.size() > limits::FILE_BYTES => Err(files::too_large()),
            _ => self.stored_elsewhere(id, "blob"),
        }
    }

    /// Whether git holds a copy of this content.
    pub fn stores(&self, content: &[u8]) -> bool {
        self.hash(gix::objs::Kind::Blob, content).is_ok_and(|id| self.has_object(id))
    }

    pub(super) fn has_object(&self, id: Id) -> bool {
        to_gix(id).is_ok_and(|id| self.gix().is_ok_and(|gix| gix.has_object(id).unwrap_or(false)))
    }

    pub(super) fn tree(&self, id: Id) -> Result<Arc<Tree>> {
        if let Some(tree) = self.objects.parsed_trees.get(&id) {
            return Ok(tree);
        }
        if let Some(tree) = lock(&self.objects.unstored_trees).get(&id) {
            return Ok(tree.clone());
        }
        if id == self.empty_tree() {
            return Ok(Arc::default());
        }
        let tree = Arc::new(Tree::parse(self.stored(id, "tree")?, self.hash_kind())?);
        self.objects.parsed_trees.insert(id, tree.clone());
        Ok(tree)
    }

    pub(super) fn empty_tree(&self) -> Id {
        from_gix(&gix::ObjectId::empty_tree(self.hash_kind()))
    }

    fn packed(&self, id: Id) -> Option<Arc<Vec<u8>>> {
        let store = self.store().ok()?;
        store.packs.get_or_init(|| Packs::open(&store.common_dir.join("objects"), store.hash)).read(&to_gix(id).ok()?)
    }

    pub(super) fn stored(&self, id: Id, kind: &str) -> Result<Arc<Vec<u8>>> {
        self.packed(id).map_or_else(|| self.stored_elsewhere(id, kind).map(Arc::new), Ok)
    }

    fn stored_elsewhere(&self, id: Id, kind: &str) -> Result<Vec<u8>> {
        let mut content = Vec::new();
        if let Some(length) = self.gix()?.objects.try_find(&to_gix(id)?, &mut content)?.map(|object| object.data.len())
        {
            content.truncate(length);
            return Ok(content);
        }
        let missing = |detail: &str| {
            Error::new(format!("{kind} {} is not in this clone{detail}", id.short())).because(Cause::Unavailable)
        };
        if !self.may_download {
            return Err(missing(", and a hook downloads nothing (`pdd-hook check` does)"));
        }
        // In a partial clone, git downloads it.
        self.git().bytes(&["cat-file", kind, &id.to_string()]).map_err(|error| missing(&format!(" ({error})")))
    }
}

//! File versions for `decide`, read once each.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::decide::{Doc, Docs};
use crate::error::Result;
use crate::git::Repo;
use crate::id::Id;

const KEPT_BYTES: usize = 8 << 20;

pub struct DocStore<'r> {
    repo: &'r Repo,
    docs: RefCell<FxHashMap<Id, Rc<Doc>>>,
    bytes: Cell<usize>,
}

impl<'r> DocStore<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self { repo, docs: RefCell::default(), bytes: Cell::new(0) }
    }

    /// The first and last line of each part of `new` that differs from `old`.
    pub fn edited_ranges(&self, old: Option<Id>, new: Id) -> Result<Vec<(u32, u32)>> {
        if old == Some(new) {
            return Ok(Vec::new());
        }
        self.repo.cache.memo(&("edited", old, new), || Ok(self.doc(new)?.edited_ranges(&*self.doc_or_empty(old)?)))
    }
}

impl Docs for DocStore<'_> {
    fn doc(&self, id: Id) -> Result<Rc<Doc>> {
        if let Some(doc) = self.docs.borrow().get(&id) {
            return Ok(doc.clone());
        }
        let doc = Rc::new(Doc::new(self.repo.blob(id)?));
        if self.bytes.replace(self.bytes.get() + doc.bytes.len()) > KEPT_BYTES && self.docs.borrow().len() > 8 {
            self.docs.take();
            self.bytes.set(0);
        }
        self.docs.borrow_mut().insert(id, doc.clone());
        Ok(doc)
    }
}

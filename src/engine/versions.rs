//! File versions and the differences between them, each worked out once.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use serde::Serialize;

use crate::cache::Question;
use crate::error::Result;
use crate::git::Repo;
use crate::id::Id;
use crate::judge::Ask;
use crate::path;
use crate::source::{Code, Difference, Text};

/// A walk uses a version in two neighbouring steps, and a merge in a few more.
const VERSIONS_KEPT: usize = 12;
/// The steps since the sync point are taken again when the whole history is needed.
const DIFFERENCES_KEPT: usize = 48;

pub struct Versions<'r> {
    repo: &'r Repo,
    texts: Recent<Id, Text>,
    codes: Recent<(Option<Id>, String), Code>,
    differences: Recent<(Option<Id>, Option<Id>), Difference>,
    asks: Recent<(Option<Id>, Option<Id>), Vec<Ask>>,
}

struct Recent<K, V> {
    entries: RefCell<VecDeque<(K, Rc<V>)>>,
    room: usize,
}

impl<K: PartialEq, V> Recent<K, V> {
    fn new(room: usize) -> Self {
        Self { entries: RefCell::default(), room }
    }

    fn get_or(&self, key: K, make: impl FnOnce() -> Result<V>) -> Result<Rc<V>> {
        if let Some((_, value)) = self.entries.borrow().iter().find(|(known, _)| *known == key) {
            return Ok(value.clone());
        }
        let value = Rc::new(make()?);
        let mut entries = self.entries.borrow_mut();
        entries.truncate(self.room - 1);
        entries.push_front((key, value.clone()));
        Ok(value)
    }
}

#[derive(Serialize)]
struct ReadTheSame(Id, Id);

impl Question for ReadTheSame {
    type Answer = bool;
}

impl<'r> Versions<'r> {
    pub fn new(repo: &'r Repo) -> Self {
        Self {
            repo,
            texts: Recent::new(VERSIONS_KEPT),
            codes: Recent::new(VERSIONS_KEPT),
            differences: Recent::new(DIFFERENCES_KEPT),
            asks: Recent::new(DIFFERENCES_KEPT),
        }
    }

    /// A version that git does not have reads as empty.
    pub fn text(&self, id: Option<Id>) -> Result<Rc<Text>> {
        id.map_or_else(|| Ok(Rc::default()), |id| self.texts.get_or(id, || self.repo.blob(id).map(Text::new)))
    }

    /// `file` tells the language.
    pub fn code(&self, id: Option<Id>, file: &str) -> Result<Rc<Code>> {
        let extension = path::extension(file);
        self.codes.get_or((id, extension.to_owned()), || Ok(Code::new(self.text(id)?, extension)))
    }

    pub fn difference(&self, old: Option<Id>, new: Option<Id>, file: &str) -> Result<Rc<Difference>> {
        if old == new {
            return Ok(Rc::default());
        }
        self.differences.get_or((old, new), || Ok(self.code(new, file)?.since(&*self.code(old, file)?)))
    }

    pub fn asks(&self, old: Option<Id>, new: Option<Id>) -> Result<Rc<Vec<Ask>>> {
        if old == new {
            return Ok(Rc::default());
        }
        self.asks.get_or((old, new), || {
            let (old, new) = (self.text(old)?, self.text(new)?);
            Ok(if old.same_as(&new) { Vec::new() } else { Ask::between(&old.content, &new.content) })
        })
    }

    /// Whether they differ in no more than line endings and blanks. Content that cannot be read is compared by its id.
    pub fn read_the_same(&self, left: Option<Id>, right: Option<Id>) -> bool {
        let Some((old, new)) = left.zip(right).filter(|_| left != right) else { return left == right };
        let compare = || Ok(self.text(left)?.same_as(&*self.text(right)?));
        self.repo.cache.answer(&ReadTheSame(old, new), compare).unwrap_or(false)
    }
}

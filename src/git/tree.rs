//! One folder of a snapshot, in git's own encoding.

use std::cmp::Ordering;

use gix::objs::tree::EntryKind;

use crate::error::Result;
use crate::id::Id;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Link,
    Folder,
    Submodule,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    pub kind: Kind,
    pub id: Id,
}

pub(super) const FOLDER_MODE: u32 = 0o40000;

#[derive(Default)]
pub(super) struct Tree {
    data: Vec<u8>,
    slots: Vec<Slot>,
    id_length: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    name_start: u32,
    name_end: u32,
    kind: Kind,
}

/// Git sorts a folder as if its name ended in `/`.
fn git_order((left, left_folder): (&[u8], bool), (right, right_folder): (&[u8], bool)) -> Ordering {
    let common = left.len().min(right.len());
    let next = |name: &[u8], folder: bool| name.get(common).copied().or(folder.then_some(b'/'));
    left[..common].cmp(&right[..common]).then_with(|| next(left, left_folder).cmp(&next(right, right_folder)))
}

impl Tree {
    pub fn parse(data: Vec<u8>, hash: gix::hash::Kind) -> Result<Self> {
        let id_length = hash.len_in_bytes();
        let mut slots = Vec::with_capacity(data.len() / 40);
        let mut entries = gix::objs::TreeRefIter::from_bytes(&data, hash);
        while let Some(entry) = entries.next() {
            let entry = entry?;
            let name_end = data.len() - entries.remaining_bytes().len() - id_length - 1;
            let kind = match entry.mode.kind() {
                EntryKind::Tree => Kind::Folder,
                EntryKind::Link => Kind::Link,
                EntryKind::Commit => Kind::Submodule,
                EntryKind::Blob | EntryKind::BlobExecutable => Kind::File,
            };
            slots.push(Slot { name_start: (name_end - entry.filename.len()) as u32, name_end: name_end as u32, kind });
        }
        Ok(Self { data, slots, id_length })
    }

    /// The bytes that git would store for these `(name, mode, id)` entries.
    pub fn encode(mut entries: Vec<(&[u8], u32, Id)>) -> Vec<u8> {
        use std::io::Write;
        entries.sort_by(|left, right| git_order((left.0, left.1 == FOLDER_MODE), (right.0, right.1 == FOLDER_MODE)));
        let mut data = Vec::with_capacity(entries.len() * 56);
        for (name, mode, id) in entries {
            let _ = write!(data, "{mode:o} ");
            data.extend(name);
            data.push(0);
            data.extend(id.as_bytes());
        }
        data
    }

    pub fn size(&self) -> usize {
        self.data.len() + self.slots.len() * size_of::<Slot>() + size_of::<Self>()
    }

    fn key(&self, slot: Slot) -> (&[u8], bool) {
        (&self.data[slot.name_start as usize..slot.name_end as usize], slot.kind == Kind::Folder)
    }

    fn name_and_id(&self, slot: Slot) -> &[u8] {
        &self.data[slot.name_start as usize..slot.name_end as usize + 1 + self.id_length]
    }

    fn item(&self, slot: Slot) -> (&[u8], Entry) {
        let id = Id::new(&self.data[slot.name_end as usize + 1..][..self.id_length]);
        (self.key(slot).0, Entry { kind: slot.kind, id })
    }

    pub fn find(&self, name: &[u8]) -> Option<Entry> {
        let search = |folder| self.slots.binary_search_by(|slot| git_order(self.key(*slot), (name, folder))).ok();
        search(false).or_else(|| search(true)).map(|at| self.item(self.slots[at]).1)
    }

    pub fn starting_with<'a>(&'a self, prefix: &'a [u8]) -> impl Iterator<Item = (&'a [u8], Entry)> {
        let start = self.slots.partition_point(|slot| git_order(self.key(*slot), (prefix, false)).is_lt());
        self.slots[start..].iter().map(|slot| self.item(*slot)).take_while(move |(name, _)| name.starts_with(prefix))
    }

    /// The entries that differ, as `(name, in self, in other)`.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<(&'a [u8], Option<Entry>, Option<Entry>)> {
        let (mut ours, mut theirs) = (self.slots.iter().copied().peekable(), other.slots.iter().copied().peekable());
        let mut found = Vec::new();
        loop {
            let order = match (ours.peek(), theirs.peek()) {
                (Some(old), Some(new)) if old.kind == new.kind && self.name_and_id(*old) == other.name_and_id(*new) => {
                    ours.next();
                    theirs.next();
                    continue;
                }
                (Some(old), Some(new)) => git_order(self.key(*old), other.key(*new)),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => return found,
            };
            let old = ours.next_if(|_| order.is_le()).map(|slot| self.item(slot));
            let new = theirs.next_if(|_| order.is_ge()).map(|slot| other.item(slot));
            if let Some((name, _)) = old.or(new) {
                found.push((name, old.map(|item| item.1), new.map(|item| item.1)));
            }
        }
    }
}

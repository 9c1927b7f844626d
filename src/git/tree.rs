//! One folder of a snapshot, in git's own encoding.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::error::{Error, Result};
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

impl Kind {
    /// Whether a file is executable matters to no verdict.
    pub(super) fn mode(self) -> u32 {
        match self {
            Self::File => 0o100644,
            Self::Link => 0o120000,
            Self::Folder => FOLDER_MODE,
            Self::Submodule => 0o160000,
        }
    }
}

#[derive(Default)]
pub(super) struct Tree {
    data: Arc<Vec<u8>>,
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

impl AsRef<[u8]> for Tree {
    fn as_ref(&self) -> &[u8] {
        &self.data
    }
}

impl Tree {
    pub fn parse(data: Arc<Vec<u8>>, hash: gix::hash::Kind) -> Result<Self> {
        let (id_length, damaged) = (hash.len_in_bytes(), || Error::new("the git repository holds a damaged tree"));
        let mut slots = Vec::with_capacity(data.len() / 32);
        // Each entry is `MODE NAME\0ID`. A walk through history reads millions, and gix's parser takes several times as long.
        let mut at = 0;
        while at < data.len() {
            let (kind, mode_length) = match data[at..] {
                [b'1', b'0', _, _, _, _, b' ', ..] => (Kind::File, 7),
                [b'4', _, _, _, _, b' ', ..] => (Kind::Folder, 6),
                [b'0', b'4', _, _, _, _, b' ', ..] => (Kind::Folder, 7),
                [b'1', b'2', _, _, _, _, b' ', ..] => (Kind::Link, 7),
                [b'1', b'6', _, _, _, _, b' ', ..] => (Kind::Submodule, 7),
                _ => return Err(damaged()),
            };
            let name_start = at + mode_length;
            let name_end = name_start + memchr::memchr(0, &data[name_start..]).ok_or_else(damaged)?;
            at = Some(name_end + 1 + id_length).filter(|end| *end <= data.len()).ok_or_else(damaged)?;
            slots.push(Slot { name_start: name_start as u32, name_end: name_end as u32, kind });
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
        let (mut ours, mut theirs) = (&self.slots[..], &other.slots[..]);
        let mut found = Vec::new();
        loop {
            let order = match (ours.first(), theirs.first()) {
                (Some(old), Some(new)) if old.kind == new.kind && self.name_and_id(*old) == other.name_and_id(*new) => {
                    // Most of two versions of a folder is the same, so skip by bytes and not by entries.
                    let blocks =
                        |tree: &'a Self, slot: &Slot| tree.data[slot.name_start as usize..].as_chunks::<64>().0;
                    let same_bytes = 64
                        * blocks(self, old).iter().zip(blocks(other, new)).take_while(|(old, new)| old == new).count();
                    let is_within =
                        |slot: &Slot| (slot.name_end - old.name_start) as usize + self.id_length < same_bytes;
                    let same = ours.partition_point(is_within).max(1);
                    (ours, theirs) = (&ours[same..], &theirs[same..]);
                    continue;
                }
                (Some(old), Some(new)) => git_order(self.key(*old), other.key(*new)),
                (Some(_), None) => Ordering::Less,
                (None, Some(_)) => Ordering::Greater,
                (None, None) => return found,
            };
            let old = order.is_le().then(|| ours.split_off_first()).flatten().map(|slot| self.item(*slot));
            let new = order.is_ge().then(|| theirs.split_off_first()).flatten().map(|slot| other.item(*slot));
            if let Some((name, _)) = old.or(new) {
                found.push((name, old.map(|item| item.1), new.map(|item| item.1)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn differences_are_those_of_a_plain_comparison() {
        let (mut random, names) =
            (fastrand::Rng::with_seed(1), Vec::from_iter((0..200).map(|at| format!("n{}", at * at))));
        for _ in 0..200 {
            let [old, new] = [(); 2].map(|()| {
                let entries = names.iter().filter_map(|name| match random.u8(..100) {
                    0 => None,
                    kind => Some((
                        name.as_bytes(),
                        if kind == 1 { 0o120000 } else { 0o100644 },
                        Id::new(&[u8::from(kind == 2); 20]),
                    )),
                });
                Tree::parse(Tree::encode(entries.collect()).into(), gix::hash::Kind::Sha1).unwrap()
            });
            let mut expected: Vec<_> = names
                .iter()
                .map(|name| (name.as_bytes(), old.find(name.as_bytes()), new.find(name.as_bytes())))
                .collect();
            expected.retain(|(_, before, after)| before != after);
            expected.sort_by_key(|(name, ..)| *name);
            assert_eq!(old.differences(&new), expected);
        }
    }

    #[test]
    fn a_tree_that_is_cut_short_is_an_error() {
        let whole = Tree::encode(vec![(b"name", FOLDER_MODE, Id::new(&[1; 20]))]);
        assert!((1..whole.len()).all(|end| Tree::parse(whole[..end].to_vec().into(), gix::hash::Kind::Sha1).is_err()));
    }
}

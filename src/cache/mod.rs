//! A disposable memo table on disk. Every entry can be recomputed, so no failure here is an error.
//!
//! The file is a run of frames, each `length, checksum, entries`; an entry is `key, length, value`.
//! A run appends one frame. Later entries replace earlier ones.

mod shelf;

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

pub use self::shelf::Shelf;
use crate::error::Result;
use crate::files;

type Key = [u8; 16];

/// A question whose answer is worth keeping. Its fields are all that the answer depends on.
pub trait Question: Serialize {
    type Answer: Serialize + DeserializeOwned;

    /// Where its answer goes if that is large.
    fn shelf(&self) -> Option<Shelf> {
        None
    }
}

/// Up to this size, the file is only added to.
const SMALLEST_LIMIT: usize = 2 << 20;
const LARGE_ANSWER_BYTES: usize = 2 << 10;

#[derive(Default)]
pub struct Cache {
    file: Option<PathBuf>,
    salt: Key,
    /// Some runs ask nothing.
    stored: OnceLock<Stored>,
    fresh: Mutex<FxHashMap<Key, Arc<[u8]>>>,
    used: Mutex<Vec<Key>>,
}

struct Stored {
    bytes: Vec<u8>,
    index: FxHashMap<Key, Range<usize>>,
    is_damaged: bool,
}

/// Locks a table whose entries stay valid even if another thread panicked.
pub fn lock<T>(table: &Mutex<T>) -> MutexGuard<'_, T> {
    table.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A short, collision-free name for any value.
pub fn digest(value: &impl Serialize) -> Key {
    let bytes = postcard::to_stdvec(value).unwrap_or_default();
    let mut key = Key::default();
    key.copy_from_slice(&Sha256::digest(bytes)[..16]);
    key
}

impl Cache {
    /// Entries written under another `salt` are not found, and age out.
    pub fn open(file: PathBuf, salt: &impl Serialize) -> Self {
        Self { file: Some(file), salt: digest(salt), ..Self::default() }
    }

    fn stored(&self) -> &Stored {
        self.stored.get_or_init(|| {
            let bytes = self.file.as_ref().filter(|file| file.is_file()).and_then(|file| std::fs::read(file).ok());
            let bytes = bytes.unwrap_or_default();
            let mut index = FxHashMap::with_capacity_and_hasher((bytes.len() / 64).min(1 << 18), Default::default());
            let is_damaged = index_frames(&bytes, &mut index).is_none();
            Stored { bytes, index, is_damaged }
        })
    }

    fn key<Q: Question>(&self, question: &Q) -> Key {
        digest(&(self.salt, std::any::type_name::<Q>(), question))
    }

    pub fn recall<Q: Question>(&self, question: &Q) -> Option<Q::Answer> {
        let key = self.key(question);
        let fresh = lock(&self.fresh).get(&key).cloned();
        if let Some(value) = fresh {
            return postcard::from_bytes(&value).ok();
        }
        let Stored { bytes, index, .. } = self.stored();
        if let Some(range) = index.get(&key) {
            lock(&self.used).push(key);
            return postcard::from_bytes(&bytes[range.clone()]).ok();
        }
        postcard::from_bytes(&question.shelf()?.read(self.file.as_ref()?, &key)?).ok()
    }

    pub fn keep<Q: Question>(&self, question: &Q, answer: &Q::Answer) {
        let (key, Ok(bytes)) = (self.key(question), postcard::to_stdvec(answer)) else { return };
        match question.shelf().filter(|_| bytes.len() >= LARGE_ANSWER_BYTES).zip(self.file.as_ref()) {
            Some((shelf, file)) => shelf.write(file, &key, &bytes),
            None => _ = lock(&self.fresh).insert(key, bytes.into()),
        }
    }

    pub fn answer<Q: Question>(&self, question: &Q, compute: impl FnOnce() -> Result<Q::Answer>) -> Result<Q::Answer> {
        if let Some(answer) = self.recall(question) {
            return Ok(answer);
        }
        let answer = compute()?;
        self.keep(question, &answer);
        Ok(answer)
    }

    pub fn save(&self) {
        let (Some(file), fresh) = (&self.file, lock(&self.fresh)) else { return };
        if fresh.is_empty() {
            return;
        }
        let Stored { bytes, index, is_damaged } = self.stored();
        let mut entries = Vec::new();
        for (key, value) in fresh.iter() {
            push_entry(&mut entries, key, value);
        }
        let used: FxHashMap<Key, usize> = lock(&self.used).iter().map(|key| (*key, index[key].len() + 20)).collect();
        let largest = index.values().map(Range::len).max().unwrap_or(0);
        let needed = used.values().sum::<usize>() + entries.len();
        let limit = SMALLEST_LIMIT.max(6 * largest).max(3 * needed);
        if !is_damaged && bytes.len() + entries.len() <= limit {
            let _ = files::append(file, &frame(&entries));
            return;
        }
        // Keep what this run used, then the newest of the rest, oldest first so that age survives.
        let mut survivors: Vec<_> = index.iter().filter(|(key, _)| !fresh.contains_key(*key)).collect();
        survivors.sort_by_key(|(key, range)| (used.contains_key(*key), range.start));
        let mut excess = survivors.iter().map(|(_, range)| range.len() + 20).sum::<usize>().saturating_sub(limit / 2);
        let mut kept = Vec::new();
        for (key, range) in survivors {
            if excess == 0 {
                push_entry(&mut kept, key, &bytes[range.clone()]);
            }
            excess = excess.saturating_sub(range.len() + 20);
        }
        kept.extend(entries);
        let _ = files::draft(file, &frame(&kept)).map(|draft| draft.persist(file));
    }
}

fn push_entry(entries: &mut Vec<u8>, key: &Key, value: &[u8]) {
    entries.extend(key);
    entries.extend((value.len() as u32).to_le_bytes());
    entries.extend(value);
}

fn frame(entries: &[u8]) -> Vec<u8> {
    [&(entries.len() as u32).to_le_bytes(), &crc32fast::hash(entries).to_le_bytes(), entries].concat()
}

/// Indexes every sound frame. `None` if a damaged one ends the file early.
fn index_frames(stored: &[u8], index: &mut FxHashMap<Key, Range<usize>>) -> Option<()> {
    let number = |at: usize| Some(u32::from_le_bytes(*stored.get(at..)?.first_chunk()?));
    let mut at = 0;
    while at < stored.len() {
        let end = at + 8 + number(at)? as usize;
        if crc32fast::hash(stored.get(at + 8..end)?) != number(at + 4)? {
            return None;
        }
        at += 8;
        while at < end {
            let value = at + 20..at + 20 + number(at + 16)? as usize;
            stored.get(value.clone())?;
            index.insert(*stored[at..].first_chunk()?, value.clone());
            at = value.end;
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Serialize)]
    struct Numbered(Option<u32>);

    impl Question for Numbered {
        type Answer = String;
    }

    #[derive(Serialize)]
    struct Large(u32);

    impl Question for Large {
        type Answer = String;

        fn shelf(&self) -> Option<Shelf> {
            Some(Shelf::new(&"large", 3))
        }
    }

    #[test]
    fn a_shelf_stays_bounded_and_a_damaged_answer_is_not_used() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, answer) = (Cache::open(folder.path().join("memo"), &1), "x".repeat(LARGE_ANSWER_BYTES));
        cache.keep(&Large(0), &answer);
        assert_eq!(cache.recall(&Large(0)).as_ref(), Some(&answer));
        let shelf = folder.path().join("large").read_dir().unwrap().next().unwrap().unwrap().path();
        let file = shelf.read_dir().unwrap().next().unwrap().unwrap().path();
        let mut damaged = std::fs::read(&file).unwrap();
        damaged[10] = b'y';
        std::fs::write(file, damaged).unwrap();
        assert_eq!(cache.recall(&Large(0)), None);
        (1..10).for_each(|number| cache.keep(&Large(number), &answer));
        assert_eq!(shelf.read_dir().unwrap().count(), 3);
    }

    #[test]
    fn the_file_stays_bounded_and_keeps_what_is_in_use() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("memo");
        for run in 0..200_u32 {
            let cache = Cache::open(file.clone(), &1);
            assert_eq!(cache.answer(&Numbered(None), || Ok(run.to_string())).unwrap(), "0");
            cache.keep(&Numbered(Some(run)), &"x".repeat(50_000));
            cache.save();
            assert!(file.metadata().unwrap().len() <= SMALLEST_LIMIT as u64 + 8);
        }
        assert_eq!(Cache::open(file, &2).recall(&Numbered(None)), None);
    }
}

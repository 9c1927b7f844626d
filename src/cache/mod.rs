//! A disposable memo table on disk. Every entry can be recomputed, so no failure here is an error.

mod memo;
mod shelf;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use self::memo::Memo;
pub use self::shelf::Shelf;
use crate::error::Result;

type Key = [u8; 16];

/// A question whose answer is worth keeping. Its fields are all that the answer depends on.
pub trait Question: Serialize {
    type Answer: Serialize + DeserializeOwned;

    /// Where its answer goes if that is large.
    fn shelf(&self) -> Option<Shelf> {
        None
    }
}

const LARGE_ANSWER_BYTES: usize = 2 << 10;

#[derive(Default)]
pub struct Cache {
    file: Option<PathBuf>,
    salt: Key,
    /// Some runs ask nothing.
    memo: OnceLock<Memo>,
    fresh: Mutex<FxHashMap<Key, Arc<[u8]>>>,
    used: Mutex<FxHashSet<Key>>,
}

/// Locks a table whose entries stay valid even if another thread panicked.
pub fn lock<T>(table: &Mutex<T>) -> MutexGuard<'_, T> {
    table.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A short, collision-free name for any value.
pub fn digest(value: &impl Serialize) -> Key {
    let bytes = postcard::to_vec(value).unwrap_or_default();
    let mut key = Key::default();
    key.copy_from_slice(&Sha256::digest(bytes)[..16]);
    key
}

impl Cache {
    /// Entries written under another `salt` are not found, and age out.
    pub fn open(file: PathBuf, salt: &impl Serialize) -> Self {
        Self { file: Some(file), salt: digest(salt), ..Self::default() }
    }

    fn memo(&self, file: &Path) -> &Memo {
        self.memo.get_or_init(|| Memo::open(file))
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
        let file = self.file.as_ref()?;
        if let Some(value) = self.memo(file).get(&key) {
            lock(&self.used).insert(key);
            return postcard::from_bytes(value).ok();
        }
        postcard::from_bytes(&question.shelf()?.read(file, &key)?).ok()
    }

    pub fn keep<Q: Question>(&self, question: &Q, answer: &Q::Answer) {
        let (key, Ok(bytes)) = (self.key(question), postcard::to_vec(answer)) else { return };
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
        let entries: Vec<(&Key, &[u8])> = fresh.iter().map(|(key, value)| (key, &**value)).collect();
        self.memo(file).add(file, &entries, &lock(&self.used));
    }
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
    fn damage_at_any_place_gives_no_wrong_answer_and_is_mended() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("memo");
        let run = |numbers: std::ops::Range<u32>| {
            let (cache, computed) = (Cache::open(file.clone(), &1), std::cell::Cell::new(0));
            for number in numbers {
                let compute = || {
                    computed.set(computed.get() + 1);
                    Ok(number.to_string())
                };
                assert_eq!(cache.answer(&Numbered(Some(number)), compute).unwrap(), number.to_string());
            }
            cache.save();
            computed.get()
        };
        assert_eq!([run(0..40), run(40..50), run(0..50)], [40, 10, 0]);
        let sound = std::fs::read(&file).unwrap();
        for at in (0..sound.len()).step_by(97) {
            let mut flipped = sound.clone();
            flipped[at] ^= 0x55;
            for damaged in [&flipped, &sound[..at]] {
                std::fs::write(&file, damaged).unwrap();
                run(0..50);
                assert_eq!(run(0..50), 0, "at byte {at}");
            }
        }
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
            assert!(file.metadata().unwrap().len() <= memo::SMALLEST_LIMIT as u64 + 64_000);
        }
        assert_eq!(Cache::open(file, &2).recall(&Numbered(None)), None);
    }
}

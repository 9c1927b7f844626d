//! The file of small answers. A run reads only the buckets that it asks about.
//!
//! It is a run of frames, each `length, checksum, content`. The first tells where the buckets end. Then comes one for
//! each bucket, and one for each run since the file was last sorted. Those hold entries, each `key, length, value`,
//! oldest first. Later entries replace earlier ones.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Key, lock};
use crate::files;

/// One for each first byte of a key.
const BUCKETS: usize = 256;
const FRAME_HEAD_BYTES: usize = 8;
const ENTRY_HEAD_BYTES: usize = 20;
const TABLE_BYTES: usize = FRAME_HEAD_BYTES + 4 * BUCKETS;
/// Every run reads all that is not sorted.
const UNSORTED_BYTES: usize = 48 << 10;
/// Up to this size, nothing is forgotten.
pub(super) const SMALLEST_LIMIT: usize = 2 << 20;

pub(super) struct Memo {
    file: Mutex<Option<File>>,
    /// Where each bucket starts, and where the last one ends. Empty if the file is missing or damaged.
    bounds: Vec<usize>,
    buckets: Vec<OnceLock<Frames>>,
    unsorted: Frames,
}

#[derive(Default)]
struct Frames {
    bytes: Vec<u8>,
    index: FxHashMap<Key, Range<usize>>,
    is_damaged: bool,
}

impl Memo {
    pub fn open(path: &Path) -> Self {
        let file = Mutex::new(path.is_file().then(|| File::open(path).ok()).flatten());
        let buckets = (0..BUCKETS).map(|_| OnceLock::new()).collect();
        let mut memo = Self { file, bounds: Vec::new(), buckets, unsorted: Frames::default() };
        let table = memo.read(0..TABLE_BYTES);
        let has_all_buckets = |ends: &&[u8]| {
            number_at(ends, 4 * (BUCKETS - 1))
                .is_some_and(|end| path.metadata().is_ok_and(|file| file.len() >= end as u64))
        };
        if let Some(ends) = content_of(&table).filter(has_all_buckets) {
            memo.bounds.push(TABLE_BYTES);
            memo.bounds.extend((0..BUCKETS).filter_map(|bucket| number_at(ends, 4 * bucket)));
            memo.unsorted = Frames::new(memo.read(memo.bounds[BUCKETS]..usize::MAX));
        }
        memo
    }

    /// Less than the range if the file ends early.
    fn read(&self, range: Range<usize>) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(range.len().min(UNSORTED_BYTES));
        if let Some(file) = lock(&self.file).as_mut()
            && file.seek(SeekFrom::Start(range.start as u64)).is_ok()
        {
            let _ = file.take(range.len() as u64).read_to_end(&mut bytes);
        }
        bytes
    }

    fn bucket(&self, number: usize) -> &Frames {
        self.buckets[number].get_or_init(|| match self.bounds.get(number..number + 2) {
            Some(&[start, end]) => Frames::new(self.read(start..end)),
            _ => Frames::default(),
        })
    }

    pub fn get(&self, key: &Key) -> Option<&[u8]> {
        self.unsorted.get(key).or_else(|| self.bucket(usize::from(key[0])).get(key))
    }

    /// Adds entries. If the file grows too large, what is `used` is forgotten last.
    pub fn add(&self, path: &Path, fresh: &[(&Key, &[u8])], used: &FxHashSet<Key>) {
        let fresh_bytes: usize = fresh.iter().map(bytes_of).sum();
        let mut read = self.buckets.iter().filter_map(OnceLock::get).chain([&self.unsorted]);
        let is_sound = !self.bounds.is_empty() && read.all(|frames| !frames.is_damaged);
        if is_sound && self.unsorted.bytes.len() + fresh_bytes <= UNSORTED_BYTES {
            let _ = files::append(path, &frame_of(fresh));
            return;
        }
        let mut entries = self.oldest_first();
        let replaced: FxHashSet<&Key> = fresh.iter().map(|(key, _)| *key).collect();
        entries.retain(|(key, _)| !replaced.contains(key));
        entries.sort_by_key(|(key, _)| used.contains(*key));

        let needed = fresh_bytes + entries.iter().filter(|(key, _)| used.contains(*key)).map(bytes_of).sum::<usize>();
        let limit = SMALLEST_LIMIT.max(3 * needed);
        let mut size = fresh_bytes + entries.iter().map(bytes_of).sum::<usize>();
        let wanted = if size > limit { limit / 2 } else { size };
        let mut buckets = vec![Vec::new(); BUCKETS];
        for entry in entries.iter().chain(fresh) {
            if size > wanted {
                size -= bytes_of(entry);
            } else {
                buckets[usize::from(entry.0[0])].push(*entry);
            }
        }
        // Windows may refuse to replace a file that is open.
        lock(&self.file).take();
        let _ = files::draft(path, &sorted_file(&buckets)).map(|draft| draft.persist(path));
    }

    /// Keys fall into the buckets at random, so an entry's place in its own bucket tells its age among all.
    fn oldest_first(&self) -> Vec<(&Key, &[u8])> {
        let mut aged = Vec::new();
        for number in 0..BUCKETS {
            let entries = self.bucket(number).in_order();
            let share = 1.0 / entries.len() as f32;
            let current = entries.into_iter().enumerate().filter(|(_, (key, _))| self.unsorted.get(key).is_none());
            aged.extend(current.map(|(place, entry)| ((place as f32 + 0.5) * share, entry)));
        }
        aged.sort_by(|left, right| left.0.total_cmp(&right.0));
        aged.into_iter().map(|(_, entry)| entry).chain(self.unsorted.in_order()).collect()
    }
}

impl Frames {
    fn new(bytes: Vec<u8>) -> Self {
        let mut index = FxHashMap::with_capacity_and_hasher(bytes.len() / 64, Default::default());
        let is_damaged = index_frames(&bytes, &mut index).is_none();
        Self { bytes, index, is_damaged }
    }

    fn get(&self, key: &Key) -> Option<&[u8]> {
        Some(&self.bytes[self.index.get(key)?.clone()])
    }

    fn in_order(&self) -> Vec<(&Key, &[u8])> {
        let mut entries: Vec<_> = self.index.iter().collect();
        entries.sort_unstable_by_key(|(_, value)| value.start);
        entries.into_iter().map(|(key, value)| (key, &self.bytes[value.clone()])).collect()
    }
}

fn bytes_of((_, value): &(&Key, &[u8])) -> usize {
    ENTRY_HEAD_BYTES + value.len()
}

fn sorted_file(buckets: &[Vec<(&Key, &[u8])>]) -> Vec<u8> {
    let (mut ends, mut frames) = (Vec::new(), Vec::new());
    for entries in buckets {
        frames.extend(frame_of(entries));
        ends.extend(((TABLE_BYTES + frames.len()) as u32).to_le_bytes());
    }
    [frame(&ends), frames].concat()
}

fn frame_of(entries: &[(&Key, &[u8])]) -> Vec<u8> {
    let mut content = Vec::new();
    for (key, value) in entries {
        content.extend(*key);
        content.extend((value.len() as u32).to_le_bytes());
        content.extend(*value);
    }
    frame(&content)
}

fn frame(content: &[u8]) -> Vec<u8> {
    [&(content.len() as u32).to_le_bytes(), &crc32fast::hash(content).to_le_bytes(), content].concat()
}

fn number_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

/// The content of the frame that `bytes` start with, if it is sound.
fn content_of(bytes: &[u8]) -> Option<&[u8]> {
    let content = bytes.get(FRAME_HEAD_BYTES..)?.get(..number_at(bytes, 0)?)?;
    (crc32fast::hash(content) as usize == number_at(bytes, 4)?).then_some(content)
}

/// Indexes every sound frame. `None` if a damaged one ends them early.
fn index_frames(bytes: &[u8], index: &mut FxHashMap<Key, Range<usize>>) -> Option<()> {
    let mut at = 0;
    while at < bytes.len() {
        let end = at + FRAME_HEAD_BYTES + content_of(&bytes[at..])?.len();
        at += FRAME_HEAD_BYTES;
        while at < end {
            let start = at + ENTRY_HEAD_BYTES;
            let value = start..start + number_at(bytes, at + size_of::<Key>())?;
            bytes.get(value.clone())?;
            index.insert(*bytes[at..].first_chunk()?, value.clone());
            at = value.end;
        }
    }
    Some(())
}

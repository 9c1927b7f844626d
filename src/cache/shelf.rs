//! Large answers, each in a file of its own, so that a run reads only those that it needs.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Key, digest};
use crate::files;

/// A group of answers of which newer ones outdate older ones, such as the ledgers of one unit.
pub struct Shelf {
    name: Key,
    room: usize,
}

impl Shelf {
    /// It holds the newest `room` answers.
    pub fn new(name: &impl Serialize, room: usize) -> Self {
        Self { name: digest(name), room }
    }

    fn folder(&self, memo: &Path) -> PathBuf {
        memo.with_file_name("large").join(hex::encode(self.name))
    }

    pub(super) fn read(&self, memo: &Path, key: &Key) -> Option<Vec<u8>> {
        let mut stored = std::fs::read(self.folder(memo).join(hex::encode(key))).ok()?;
        let checksum = stored.split_off(stored.len().checked_sub(4)?);
        (checksum == crc32fast::hash(&stored).to_le_bytes()).then_some(stored)
    }

    pub(super) fn write(&self, memo: &Path, key: &Key, value: &[u8]) {
        let folder = self.folder(memo);
        let file = folder.join(hex::encode(key));
        let _ = files::draft(&file, &[value, &crc32fast::hash(value).to_le_bytes()].concat())
            .map(|draft| draft.persist(&file));
        let mut stored: Vec<_> = std::fs::read_dir(folder).into_iter().flatten().flatten().collect();
        if stored.len() > self.room {
            stored.sort_by_cached_key(|item| item.metadata().and_then(|file| file.modified()).ok());
            for oldest in &stored[..stored.len() - self.room] {
                let _ = std::fs::remove_file(oldest.path());
            }
        }
    }
}

//! Reads packed trees and files, keeping each link of a delta chain for all threads.
//!
//! Versions of one file or folder are deltas of each other, and a walk through history reads many of them.
//! gix keeps only the version asked for, and so unpacks the rest of its chain again for the next.

use std::path::Path;
use std::sync::Arc;

use gix::objs::Kind;
use gix::odb::pack::data::DecodeLimits;
use gix::odb::pack::data::decode::entry::ResolvedBase;
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::{Bundle, cache};

use super::recent::{Recent, recent};
use crate::limits;

const KEPT_BYTES: u64 = 24 << 20;
/// Git makes none longer, so a longer one is a loop.
const CHAIN_LINKS: usize = 4096;

/// A delta needs room for its base, its result and itself.
const LIMITS: DecodeLimits =
    DecodeLimits { max_entry_bytes: None, max_decode_workspace_bytes: Some(3 * limits::FILE_BYTES) };

pub(super) struct Packs {
    bundles: Vec<Bundle>,
    /// By pack and offset.
    unpacked: Recent<(usize, u64), Vec<u8>>,
    inflaters: thread_local::ThreadLocal<std::cell::RefCell<(gix::zlib::Inflate, Vec<u8>)>>,
}

impl Packs {
    pub fn open(objects: &Path, hash: gix::hash::Kind) -> Self {
        let alternates = gix::odb::alternate::resolve(objects.to_owned(), objects).unwrap_or_default();
        let folders = [objects.to_owned()].into_iter().chain(alternates);
        let files = folders
            .flat_map(|folder| std::fs::read_dir(folder.join("pack")))
            .flatten()
            .flatten()
            .map(|item| item.path());
        let bundles = files.filter(|file| file.extension().is_some_and(|found| found == "idx")).filter_map(|index| {
            let Bundle { pack, index } = Bundle::at(index, hash).ok()?;
            Some(Bundle { pack: pack.with_decode_limits(LIMITS), index })
        });
        Self { bundles: bundles.collect(), unpacked: recent(KEPT_BYTES), inflaters: Default::default() }
    }

    /// `None` for an object that is elsewhere, very large or damaged, all of which gix deals with.
    pub fn read(&self, id: &gix::oid) -> Option<Arc<Vec<u8>>> {
        let (number, Bundle { pack, index }, position) = self
            .bundles
            .iter()
            .enumerate()
            .find_map(|(number, bundle)| Some((number, bundle, bundle.index.lookup(id)?)))?;
        let (mut chain, mut content, mut next) = (Vec::new(), None, Some(index.pack_offset_at_index(position).ok()?));
        while let Some(offset) = next.take().filter(|_| chain.len() < CHAIN_LINKS) {
            content = self.unpacked.get(&(number, offset));
            if content.is_none() {
                let entry = pack.entry(offset).ok()?;
                next = match entry.header {
                    Header::OfsDelta { base_distance } => entry.checked_base_pack_offset(base_distance),
                    Header::RefDelta { base_id } => Some(index.pack_offset_at_index(index.lookup(base_id)?).ok()?),
                    _ => None,
                };
                chain.push((offset, entry));
            }
        }
        let (inflate, buffer) = &mut *self.inflaters.get_or_default().borrow_mut();
        for (offset, mut entry) in chain.into_iter().rev() {
            // gix takes a base from its caller only if the delta names it by id.
            if entry.header.is_delta() {
                entry.header = Header::RefDelta { base_id: id.to_owned() };
            }
            let base = |_: &gix::oid, buffer: &mut Vec<u8>| {
                Ok(content.as_deref().map(|base| {
                    buffer.clone_from(base);
                    ResolvedBase::OutOfPack { kind: Kind::Blob, end: base.len() }
                }))
            };
            pack.decode_entry(entry, buffer, inflate, &base, &mut cache::Never).ok()?;
            self.unpacked.insert((number, offset), content.insert(Arc::new(buffer.clone())).clone());
        }
        content
    }
}

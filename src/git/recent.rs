//! A table in memory that forgets its least used values.

use std::sync::Arc;

/// The values in most use, up to a size in bytes.
pub(super) type Recent<K, V> = quick_cache::sync::Cache<K, Arc<V>, BySize, rustc_hash::FxBuildHasher>;

#[derive(Clone)]
pub(super) struct BySize;

impl<K, V: AsRef<[u8]>> quick_cache::Weighter<K, Arc<V>> for BySize {
    fn weight(&self, _: &K, value: &Arc<V>) -> u64 {
        // A value heavier than a shard would never be kept, and a huge folder is the worst to read twice.
        (V::as_ref(value).len() as u64 + 200).min(1 << 20)
    }
}

pub(super) fn recent<K: Eq + std::hash::Hash, V: AsRef<[u8]>>(bytes: u64) -> Recent<K, V> {
    let options = quick_cache::OptionsBuilder::new()
        .shards(8)
        .estimated_items_capacity(bytes as usize >> 10)
        .weight_capacity(bytes)
        .build();
    Recent::with_options(options.expect("both capacities are set"), BySize, Default::default(), Default::default())
}

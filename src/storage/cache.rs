//! What is costly to decode or to work out, shared by every thread, in a cache of bounded size.

use crate::rules::kernel::{bundles::Permutation, landing::Landing};
use quick_cache::{OptionsBuilder, Weighter, sync::Cache};
use rustc_hash::FxBuildHasher;
use std::{convert::Infallible, hash::Hash, sync::Arc};

/// What any entry takes, beside its block.
const ENTRY_BYTES: usize = 256;

/// This only sizes the cache's own tables.
const USUAL_BLOCK_BYTES: u64 = 16 << 10;

/// A decoded block that knows the memory that it holds.
pub trait Decoded {
    fn bytes(&self) -> usize;
}

impl<T> Decoded for Vec<T> {
    fn bytes(&self) -> usize {
        size_of_val(self.as_slice())
    }
}

impl Decoded for Landing {
    fn bytes(&self) -> usize {
        self.bytes()
    }
}

impl Decoded for Permutation {
    fn bytes(&self) -> usize {
        self.bytes()
    }
}

/// An entry and its bytes, which are counted once.
type Weighed<B> = (Arc<B>, u64);

fn weighed<B: Decoded>(block: Arc<B>) -> Weighed<B> {
    let bytes = ENTRY_BYTES + block.bytes();
    (block, bytes as u64)
}

#[derive(Clone)]
struct ByBytes;

impl<K, B> Weighter<K, Weighed<B>> for ByBytes {
    fn weight(&self, _: &K, &(_, bytes): &Weighed<B>) -> u64 {
        bytes
    }
}

pub struct BlockCache<K, B> {
    blocks: Cache<K, Weighed<B>, ByBytes, FxBuildHasher>,
    most_bytes: u64,
}

impl<K: Eq + Hash + Clone, B: Decoded> BlockCache<K, B> {
    pub fn new(most_bytes: u64) -> Self {
        Self::with_room_to_grow(most_bytes, most_bytes)
    }

    /// It holds `bytes` until it is given another limit.
    pub fn with_room_to_grow(bytes: u64, most_bytes: u64) -> Self {
        let items = (bytes / USUAL_BLOCK_BYTES) as usize;
        Self { blocks: Cache::with(items, bytes, ByBytes, FxBuildHasher, Default::default()), most_bytes }
    }

    /// With one shard, because an entry larger than its shard would never be kept.
    pub fn of_large_entries(most_bytes: u64) -> Self {
        let mut options = OptionsBuilder::new();
        options.shards(1).estimated_items_capacity(1 << 14).weight_capacity(most_bytes);
        let options = options.build().expect("the capacities are given");
        Self { blocks: Cache::with_options(options, ByBytes, FxBuildHasher, Default::default()), most_bytes }
    }

    /// Holds at most this much from now on, in place of any earlier limit.
    pub fn limit(&self, bytes: u64) {
        self.blocks.set_capacity(bytes.min(self.most_bytes));
    }

    /// A failure is not kept, so the block is read again next time. Other threads that want the same entry wait for
    /// it, so `read` must not start parallel work.
    pub fn get<E>(&self, key: K, read: impl FnOnce() -> Result<B, E>) -> Result<Arc<B>, E> {
        Ok(self.blocks.get_or_insert_with(&key, || Ok(weighed(Arc::new(read()?))))?.0)
    }

    pub fn get_or_make(&self, key: K, make: impl FnOnce() -> B) -> Arc<B> {
        let Ok(block) = self.get(key, || Ok::<_, Infallible>(make()));
        block
    }

    pub fn find(&self, key: &K) -> Option<Arc<B>> {
        Some(self.blocks.get(key)?.0)
    }

    pub fn insert(&self, key: K, block: Arc<B>) {
        self.blocks.insert(key, weighed(block));
    }

    pub fn forget(&self, key: &K) {
        self.blocks.remove(key);
    }
}

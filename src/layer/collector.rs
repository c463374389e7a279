//! Gathers boards from many threads into a layer.

use super::{
    Layer, Numbering, Space,
    hashed_set::{HashedSet, WordCache},
};
use crate::control::lock;
use crate::error::Result;
use crate::kernel::machine::zeroed;
use std::sync::{Arc, Mutex};

pub enum Collector<'a> {
    /// Each thread fills a bitmap of its own.
    Direct(Arc<Space>, Mutex<Vec<Vec<u64>>>),
    Hashed(HashedSet<'a>),
}

/// One thread's way into a [`Collector`].
pub enum Inlet<'a> {
    Direct { space: &'a Space, bitmap: Vec<u64>, bitmaps: &'a Mutex<Vec<Vec<u64>>> },
    Hashed(&'a HashedSet<'a>, &'a mut WordCache),
}

impl Collector<'_> {
    pub fn inlet<'a>(&'a self, cache: &'a mut WordCache) -> Inlet<'a> {
        match self {
            Self::Direct(space, bitmaps) => Inlet::Direct { space, bitmap: zeroed(space.words), bitmaps },
            Self::Hashed(set) => Inlet::Hashed(set, cache),
        }
    }

    pub fn finish(self) -> Layer {
        match self {
            Self::Direct(space, bitmaps) => space.union(std::mem::take(&mut *lock(&bitmaps))),
            Self::Hashed(set) => set.finish(),
        }
    }
}

impl Inlet<'_> {
    /// Takes up to `MAX_EDGES` canonical boards.
    #[inline(always)]
    pub fn insert(&mut self, numbering: &Numbering, boards: &[u64]) -> Result<()> {
        match self {
            Self::Direct { space, bitmap, .. } => {
                let (address, bitmap) = (space.addresses(numbering), bitmap.as_mut_slice());
                let (eights, rest) = boards.as_chunks::<8>();
                let mut set = |address: usize| bitmap[address / 64] |= 1 << (address % 64);
                for eight in eights {
                    // Found first and stored second, so that no load waits behind a store.
                    let mut addresses = [0; 8];
                    for (found, &board) in addresses.iter_mut().zip(eight) {
                        *found = address(board);
                    }
                    for found in addresses {
                        set(found);
                    }
                }
                for &board in rest {
                    set(address(board));
                }
                Ok(())
            }
            Self::Hashed(set, cache) => cache.insert(numbering, boards, set),
        }
    }

    pub fn close(self) -> Result<()> {
        match self {
            Self::Direct { bitmap, bitmaps, .. } => lock(bitmaps).push(bitmap),
            Self::Hashed(set, cache) => cache.flush(set)?,
        }
        Ok(())
    }
}

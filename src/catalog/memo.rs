//! What is known of packed afterstates, shared by every thread without a lock.

use crate::kernel::machine::{prefetch, zeroed};
use crate::layer::{home, next};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

const PROBES: usize = 16;

/// A memo of a pure function. Once it is full it learns nothing more, until it is cleared.
pub struct Memo {
    /// A key, and its inverted value. Zero is a free slot, or a value that is not yet there.
    slots: Vec<[AtomicU64; 2]>,
    /// A 64th of the keys are counted.
    sampled: AtomicUsize,
}

impl Memo {
    pub fn new(bytes: u64) -> Self {
        Self { slots: zeroed((bytes as usize / 16).max(1024)), sampled: AtomicUsize::new(0) }
    }

    #[inline(always)]
    pub fn prefetch(&self, key: u64) {
        prefetch(&self.slots, home(key, self.slots.len()));
    }

    /// Neither is the key ever 0, nor the value `u64::MAX`.
    #[inline(always)]
    pub fn get_or_compute(&self, key: u64, compute: impl FnOnce() -> u64) -> u64 {
        let mut slot = home(key, self.slots.len());
        for _ in 0..PROBES {
            let [owner, inverted] = &self.slots[slot];
            let mut found = owner.load(Relaxed);
            if found == 0 {
                found = owner.compare_exchange(0, key, Relaxed, Relaxed).map_or_else(|taken| taken, |_| key);
                if slot.is_multiple_of(64) {
                    self.sampled.fetch_add(1, Relaxed);
                }
            }
            if found == key {
                if inverted.load(Relaxed) == 0 {
                    inverted.store(!compute(), Relaxed);
                }
                return !inverted.load(Relaxed);
            }
            slot = next(slot, self.slots.len());
        }
        compute()
    }

    pub fn clear_if_crowded(&mut self) {
        if *self.sampled.get_mut() * 64 > self.slots.len() / 4 * 3 {
            self.slots.fill_with(Default::default);
            *self.sampled.get_mut() = 0;
        }
    }
}

//! Collects a layer whose boards are too scattered for direct addresses.
//!
//! Each thread merges boards into words in a small cache of its own. Only the words that fall out of it reach the
//! shared table, so threads seldom touch the same memory.

use super::{
    Layer, Numbering, Word, check_layer_memory,
    table::{hash, home, next},
};
use crate::control::Job;
use crate::error::Result;
use crate::kernel::MAX_EDGES;
use crate::kernel::machine::{prefetch, zeroed};
use rayon::prelude::*;
use std::sync::{
    PoisonError, RwLock,
    atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
};

const CACHE_BITS: u32 = 14;
const FLUSH_WORDS: usize = 512;

type SharedSlot = [AtomicU64; 2];

pub struct HashedSet<'a> {
    job: &'a Job,
    sum: u32,
    /// The memory that the job already holds.
    held: u64,
    slots: RwLock<Vec<SharedSlot>>,
    /// The words in the table, and those on their way in.
    words: AtomicUsize,
}

impl<'a> HashedSet<'a> {
    pub fn new(job: &'a Job, sum: u32, expected_words: usize, held: u64) -> Result<Self> {
        let set = Self { job, sum, held, slots: RwLock::default(), words: AtomicUsize::new(0) };
        let slots = set.allocate(2 * expected_words + 2 * FLUSH_WORDS)?;
        Ok(Self { slots: RwLock::new(slots), ..set })
    }

    fn allocate(&self, slots: usize) -> Result<Vec<SharedSlot>> {
        // Beside the table lives either the one that it replaces, or its words on their way out.
        let bytes = 2 * (slots * size_of::<SharedSlot>()) as u64;
        check_layer_memory(self.job, self.sum, self.held + bytes)?;
        Ok(zeroed(slots))
    }

    fn add(&self, words: &[Word]) -> Result<()> {
        loop {
            let slots = self.slots.read().unwrap_or_else(PoisonError::into_inner);
            let capacity = slots.len();
            if self.words.fetch_add(words.len(), Relaxed) + words.len() <= capacity / 4 * 3 {
                words.iter().for_each(|word| prefetch(&slots, home(word.key, capacity)));
                let known = words.iter().filter(|&&word| !merge(&slots, word)).count();
                self.words.fetch_sub(known, Relaxed);
                return Ok(());
            }
            self.words.fetch_sub(words.len(), Relaxed);
            drop(slots);
            let mut slots = self.slots.write().unwrap_or_else(PoisonError::into_inner);
            if slots.len() == capacity {
                let larger = self.allocate(2 * capacity)?;
                slots.iter().map(read).filter(|word| word.key != 0).for_each(|word| _ = merge(&larger, word));
                *slots = larger;
            }
        }
    }

    pub fn finish(self) -> Layer {
        let slots = self.slots.into_inner().unwrap_or_else(PoisonError::into_inner);
        let parts: Vec<Vec<Word>> = slots.par_chunks(1 << 14).map(used_words).collect();
        drop(slots);
        let mut words = parts.concat();
        drop(parts);
        words.par_sort_unstable_by_key(|word| word.key);
        Layer::new(self.sum, words)
    }
}

fn read([key, bits]: &SharedSlot) -> Word {
    Word { key: key.load(Relaxed), bits: bits.load(Relaxed) }
}

/// Half the slots are free, in no pattern, so this avoids a branch.
fn used_words(slots: &[SharedSlot]) -> Vec<Word> {
    let mut words = vec![Word::default(); slots.len()];
    let mut used = 0;
    for word in slots.iter().map(read) {
        words[used] = word;
        used += usize::from(word.key != 0);
    }
    words[..used].to_vec()
}

/// Returns whether the word's key was new.
fn merge(slots: &[SharedSlot], word: Word) -> bool {
    let mut slot = home(word.key, slots.len());
    loop {
        let [key, bits] = &slots[slot];
        let found = match key.load(Relaxed) {
            0 => key.compare_exchange(0, word.key, Relaxed, Relaxed).unwrap_or_else(|taken| taken),
            taken => taken,
        };
        if found == 0 || found == word.key {
            bits.fetch_or(word.bits, Relaxed);
            return found == 0;
        }
        slot = next(slot, slots.len());
    }
}

/// One thread's boards on their way into a [`HashedSet`].
pub struct WordCache {
    cache: Box<[Word; 1 << CACHE_BITS]>,
    /// Each board's key, bit and cache line.
    located: Vec<(u64, u32, u32)>,
    used: Vec<u16>,
    evicted: Vec<Word>,
}

impl WordCache {
    pub fn new() -> Self {
        let cache = vec![Word::default(); 1 << CACHE_BITS].try_into().expect("the lengths agree");
        Self { cache, located: vec![(0, 0, 0); MAX_EDGES], used: Vec::new(), evicted: Vec::new() }
    }

    #[inline(always)]
    pub fn insert(&mut self, numbering: &Numbering, boards: &[u64], set: &HashedSet) -> Result<()> {
        let (cache, located) = (&mut *self.cache, &mut self.located[..boards.len()]);
        // Found first and stored second, so that no store waits for its address.
        for (located, &board) in located.iter_mut().zip(boards) {
            let (key, bit) = numbering.locate(board);
            *located = (key, bit, (hash(key) >> (64 - CACHE_BITS)) as u32);
        }
        for &(key, bit, line) in located.iter() {
            let word = &mut cache[line as usize % (1 << CACHE_BITS)];
            if word.key != key {
                match std::mem::replace(word, Word { key, bits: 0 }) {
                    Word { key: 0, .. } => self.used.push(line as u16),
                    old => self.evicted.push(old),
                }
            }
            word.bits |= 1 << bit;
        }
        if self.evicted.len() >= FLUSH_WORDS { self.hand_over(set) } else { Ok(()) }
    }

    /// Empties the cache into the set.
    pub fn flush(&mut self, set: &HashedSet) -> Result<()> {
        self.evicted.extend(self.used.drain(..).map(|line| std::mem::take(&mut self.cache[usize::from(line)])));
        self.hand_over(set)
    }

    fn hand_over(&mut self, set: &HashedSet) -> Result<()> {
        let added = self.evicted.chunks(FLUSH_WORDS).try_for_each(|words| set.add(words));
        self.evicted.clear();
        added
    }
}

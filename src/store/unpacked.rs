//! A whole solution, decompressed for random access.

use super::{LayerCounts, Summary};
use crate::error::Result;
use crate::layer::{Layer, Slot, WordTable};
use memmap2::MmapMut;
use rayon::prelude::*;
use std::ops::Range;

/// Small layers are read side by side, up to about this many bytes. A wide one is read by all the threads together.
const READ_AT_ONCE: u64 = 32 << 20;

pub struct Unpacked {
    memory: MmapMut,
    /// By half the tile sum, where a layer's slots and values are.
    regions: Vec<[Range<usize>; 2]>,
}

/// The bytes of each layer's slots and of its values.
fn sizes(summary: &Summary) -> impl Iterator<Item = [usize; 2]> {
    summary.layers.iter().map(|&LayerCounts { words, afterstates, .. }| {
        let values = afterstates as usize * summary.scale.precision.bytes();
        [(2 * words as usize + 1) * size_of::<Slot>(), values.next_multiple_of(8)]
    })
}

impl Unpacked {
    pub fn bytes(summary: &Summary) -> u64 {
        sizes(summary).flatten().sum::<usize>() as u64
    }

    /// What reading the widest layer takes beside that.
    pub fn reading_bytes(summary: &Summary) -> u64 {
        sizes(summary).map(|[slots, values]| 2 * (slots + values) as u64).max().unwrap_or(0)
    }

    /// The most heap that unpacking onto the heap takes.
    pub fn peak_bytes(summary: &Summary) -> u64 {
        Self::bytes(summary) + Self::reading_bytes(summary).max(READ_AT_ONCE.min(2 * Self::bytes(summary)))
    }

    /// Fills zeroed memory of [`Self::bytes`] with the layers that `read` gives.
    pub fn new(
        mut memory: MmapMut,
        summary: &Summary,
        read: impl Fn(u32) -> Result<(Layer, Vec<u8>)> + Sync,
    ) -> Result<Self> {
        let mut regions = vec![[0..0, 0..0]; summary.layers.last().map_or(0, |layer| layer.sum as usize / 2 + 1)];
        let (mut rest, mut end, mut parts) = (&mut memory[..], 0, Vec::new());
        for (layer, sizes) in summary.layers.iter().zip(sizes(summary)) {
            regions[layer.sum as usize / 2] = sizes.map(|size| {
                end += size;
                end - size..end
            });
            parts.push((layer.sum, sizes.map(|size| rest.split_off_mut(..size).expect("the sizes add up"))));
        }
        for group in parts.chunks_mut((READ_AT_ONCE / Self::reading_bytes(summary).max(1)).max(1) as usize) {
            group.par_iter_mut().try_for_each(|(sum, [slots, values])| {
                read(*sum).map(|(layer, stored)| {
                    WordTable::fill(bytemuck::cast_slice_mut(slots), &layer);
                    values[..stored.len()].copy_from_slice(&stored);
                })
            })?;
        }
        Ok(Self { memory, regions })
    }

    /// A layer's words, and the stored bytes of its values.
    #[inline(always)]
    pub fn layer(&self, sum: u32) -> Option<(WordTable<'_>, &[u8])> {
        let [slots, values] = self.regions.get(sum as usize / 2).filter(|[slots, _]| !slots.is_empty())?;
        Some((WordTable(bytemuck::cast_slice(&self.memory[slots.clone()])), &self.memory[values.clone()]))
    }
}

//! Thirty-two packed boards as one vector a slot, and what can be read off them.

use super::{
    Kernel,
    layout::{SLOTS, TOP_NIBBLE},
    machine::interleave_halves,
};
use fearless_simd::{prelude::*, u8x16, u8x32};

pub const LANES: usize = 32;

pub type Planes<S> = [u8x32<S>; SLOTS];

#[inline(always)]
pub fn plane<S: Simd>(planes: &Planes<S>, slot: impl Into<usize>) -> u8x32<S> {
    planes[slot.into() % SLOTS]
}

/// Interleaves the first four vectors with the last four. Three rounds turn the bytes of the boards into the boards,
/// and four more turn them back.
#[inline(always)]
fn riffle<S: Simd>(simd: S, vectors: &mut [u8x32<S>; 8]) {
    let before = *vectors;
    for pair in 0..4 {
        (vectors[2 * pair], vectors[2 * pair + 1]) = interleave_halves(simd, before[pair], before[pair + 4]);
    }
}

/// Unpacks up to 32 boards. The lanes past them are empty boards.
#[inline(always)]
pub fn unpack<S: Simd>(simd: S, boards: &[u64], planes: &mut Planes<S>) {
    let mut padded;
    let boards: &[u64; LANES] = match boards.try_into() {
        Ok(full) => full,
        Err(_) => {
            padded = [0; LANES];
            padded[..boards.len()].copy_from_slice(boards);
            &padded
        }
    };
    let mut bytes = [u8x32::splat(simd, 0); 8];
    for (index, vector) in bytes.iter_mut().enumerate() {
        let low = u8x16::from_slice(simd, bytemuck::cast_slice(&boards[2 * index..][..2]));
        *vector = low.combine(u8x16::from_slice(simd, bytemuck::cast_slice(&boards[LANES / 2 + 2 * index..][..2])));
    }
    for _ in 0..4 {
        riffle(simd, &mut bytes);
    }
    for (index, byte) in bytes.into_iter().enumerate() {
        (planes[2 * index], planes[2 * index + 1]) = (byte & 15, byte >> 4);
    }
}

/// Turns the eight bytes of 32 boards into the boards.
#[inline(always)]
pub fn pack<S: Simd>(simd: S, mut bytes: [u8x32<S>; 8], boards: &mut [u64]) {
    for _ in 0..3 {
        riffle(simd, &mut bytes);
    }
    let boards = &mut boards[..LANES];
    for (index, vector) in bytes.into_iter().enumerate() {
        let (low, high) = vector.split();
        low.store_slice(bytemuck::cast_slice_mut(&mut boards[2 * index..][..2]));
        high.store_slice(bytemuck::cast_slice_mut(&mut boards[LANES / 2 + 2 * index..][..2]));
    }
}

impl Kernel {
    /// Notes the greatest tile, and returns the lanes that are already won.
    #[inline(always)]
    pub(super) fn inspect<S: Simd>(&self, simd: S, planes: &Planes<S>, top_exponent: &mut u8) -> u32 {
        let top = self.greatest(simd, planes, &self.varying_slots);
        if top.simd_gt(*top_exponent).any_true() {
            *top_exponent = top.reduce_max();
        }
        let Some(goal) = self.game.options().goal else { return 0 };
        let counting = match &self.goal_slots {
            Some(slots) => self.greatest(simd, planes, slots),
            None => top,
        };
        counting.simd_ge(goal.ilog2() as u8).to_bitmask() as u32
    }

    /// The greatest exponent in each lane over these slots, large tiles aside.
    #[inline(always)]
    fn greatest<S: Simd>(&self, simd: S, planes: &Planes<S>, slots: &[u8]) -> u8x32<S> {
        // One more than a large tile's nibble wraps round to zero.
        let bias = u8::from(self.layout.has_large_tiles());
        let mut greatest = u8x32::splat(simd, bias);
        for &slot in slots {
            greatest = greatest.max((plane(planes, slot) + bias) & TOP_NIBBLE);
        }
        greatest - bias
    }

    #[inline(always)]
    pub(super) fn count_empty<S: Simd>(&self, simd: S, planes: &Planes<S>) -> u8x32<S> {
        let mut empty = u8x32::splat(simd, 0);
        for &slot in &self.varying_slots {
            empty -= plane(planes, slot).simd_eq(0).to_vector().bitcast::<u8x32<S>>();
        }
        empty
    }
}

/// The bits of a group's lanes that hold a board.
#[inline(always)]
pub fn used_lanes(boards: &[u64]) -> u32 {
    u32::MAX >> (LANES - boards.len())
}

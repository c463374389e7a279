//! Thirty-two packed boards as one vector a slot, and the way back through their least image.

use super::{
    Kernel,
    layout::{SLOTS, TOP_NIBBLE},
};
use fearless_simd::{mask8x32, prelude::*, u8x32};

pub const LANES: usize = 32;

pub type Planes<S> = [u8x32<S>; SLOTS];

#[inline(always)]
pub fn plane<S: Simd>(planes: &Planes<S>, slot: u8) -> u8x32<S> {
    planes[usize::from(slot) % SLOTS]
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
    for (vector, four) in bytes.iter_mut().zip(boards.chunks_exact(4)) {
        *vector = u8x32::from_slice(simd, bytemuck::cast_slice(four));
    }
    for _ in 0..3 {
        let mixed = bytes;
        for pair in 0..4 {
            (bytes[pair], bytes[pair + 4]) = mixed[2 * pair].deinterleave(mixed[2 * pair + 1]);
        }
    }
    for (index, byte) in bytes.into_iter().enumerate() {
        (planes[2 * index], planes[2 * index + 1]) = (byte & 15, byte >> 4);
    }
}

#[inline(always)]
fn pack<S: Simd>(mut bytes: [u8x32<S>; 8], boards: &mut [u64]) {
    for _ in 0..3 {
        let apart = bytes;
        for pair in 0..4 {
            (bytes[2 * pair], bytes[2 * pair + 1]) = apart[pair].interleave(apart[pair + 4]);
        }
    }
    for (vector, four) in bytes.into_iter().zip(boards[..LANES].chunks_exact_mut(4)) {
        vector.store_slice(bytemuck::cast_slice_mut(four));
    }
}

impl Kernel {
    /// Packs the least image of each of 32 boards.
    #[inline(always)]
    pub(super) fn pack_canonical<S: Simd>(&self, simd: S, planes: &Planes<S>, boards: &mut [u64]) {
        let mut bytes = [u8x32::splat(simd, 0); 8];
        match self.symmetries.len() {
            1 => self.least_image::<S, 1>(simd, planes, &mut bytes),
            2 => self.least_image::<S, 2>(simd, planes, &mut bytes),
            4 => self.least_image::<S, 4>(simd, planes, &mut bytes),
            _ => self.least_image::<S, 8>(simd, planes, &mut bytes),
        }
        pack(bytes, boards);
    }

    /// From the highest byte down, takes the least byte among the images that have not yet been beaten.
    #[inline(always)]
    fn least_image<S: Simd, const IMAGES: usize>(&self, simd: S, planes: &Planes<S>, bytes: &mut [u8x32<S>; 8]) {
        let symmetries = &self.symmetries[..IMAGES];
        let mut beaten = [u8x32::splat(simd, 0); IMAGES];
        for byte in (0..self.bytes.min(8)).rev() {
            let mut candidates = beaten;
            let mut least = u8x32::splat(simd, u8::MAX);
            for (candidate, source) in candidates.iter_mut().zip(symmetries) {
                // No nibble spills over, so the cheaper 16-bit shift will do.
                let high: fearless_simd::u16x16<S> = plane(planes, source[2 * byte + 1]).bitcast();
                *candidate |= (high << 4).bitcast::<u8x32<S>>() | plane(planes, source[2 * byte]);
                least = least.min(*candidate);
            }
            for (beaten, candidate) in beaten.iter_mut().zip(candidates) {
                *beaten |= candidate.simd_ne(least).to_vector().bitcast::<u8x32<S>>();
            }
            bytes[byte] = least;
        }
    }

    /// The greatest exponent in each lane over these slots, large tiles aside.
    #[inline(always)]
    pub(super) fn greatest<S: Simd>(&self, simd: S, planes: &Planes<S>, slots: &[u8]) -> u8x32<S> {
        let zero = u8x32::splat(simd, 0);
        let large = if self.layout.has_large_tiles() { TOP_NIBBLE } else { u8::MAX };
        let mut greatest = zero;
        for &slot in slots {
            let cell = plane(planes, slot);
            greatest = greatest.max(cell.simd_eq(large).select(zero, cell));
        }
        greatest
    }

    #[inline(always)]
    pub(super) fn won<S: Simd>(&self, simd: S, planes: &Planes<S>) -> mask8x32<S> {
        match self.game.options().goal {
            Some(goal) => self.greatest(simd, planes, &self.goal_slots).simd_ge(goal.ilog2() as u8),
            None => mask8x32::splat(simd, false),
        }
    }

    #[inline(always)]
    pub(super) fn count_empty<S: Simd>(&self, simd: S, planes: &Planes<S>) -> u8x32<S> {
        let mut empty = u8x32::splat(simd, 0);
        for &slot in &self.open_slots {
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

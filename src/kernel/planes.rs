//! Thirty-two packed boards as one vector a slot, and the way back through their least image.

use super::{
    Kernel, Layout,
    layout::{SLOTS, TOP_NIBBLE},
};
use crate::game::Game;
use fearless_simd::{prelude::*, u8x32, u16x16};

pub const LANES: usize = 32;

pub type Planes<S> = [u8x32<S>; SLOTS];

#[inline(always)]
pub fn plane<S: Simd>(planes: &Planes<S>, slot: u8) -> u8x32<S> {
    planes[usize::from(slot) % SLOTS]
}

/// Room for the bytes of [`Images::pairs`]. Any `u8` is a valid index.
#[repr(align(32))]
pub struct Pairs(pub [[u8; LANES]; 256]);

/// The bytes of a board's images. Many are the same pair of slots, which is then packed only once.
pub struct Images {
    pub count: usize,
    /// The low and the high slot of each distinct byte.
    pairs: Vec<[u8; 2]>,
    /// For each byte of a packed board, its pair in each image.
    bytes: Vec<[u8; 8]>,
}

impl Images {
    pub fn new(game: &Game, layout: &Layout) -> Self {
        let (symmetries, mut pairs) = (game.symmetries(), Vec::new());
        let mut pair_of = |byte: usize, image: usize| {
            let symmetry = symmetries[image % symmetries.len()];
            let pair = [2 * byte, 2 * byte + 1].map(|slot| layout.slot(symmetry.source(layout.cell(slot))));
            if !pairs.contains(&pair) {
                pairs.push(pair);
            }
            pairs.iter().take_while(|&&known| known != pair).count() as u8
        };
        let bytes = (0..game.size().cells().div_ceil(2))
            .map(|byte| std::array::from_fn(|image| pair_of(byte, image)))
            .collect();
        Self { count: symmetries.len(), pairs, bytes }
    }
}

#[inline(always)]
fn pair<S: Simd>(low: u8x32<S>, high: u8x32<S>) -> u8x32<S> {
    // No nibble spills over, so the cheaper 16-bit shift will do.
    (high.bitcast::<u16x16<S>>() << 4).bitcast::<u8x32<S>>() | low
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
    pub(super) fn pack_canonical<S: Simd>(&self, simd: S, planes: &Planes<S>, pairs: &mut Pairs, boards: &mut [u64]) {
        let mut bytes = [u8x32::splat(simd, 0); 8];
        match self.images.count {
            1 => {
                for byte in 0..8 {
                    bytes[byte] = pair(planes[2 * byte], planes[2 * byte + 1]);
                }
            }
            2 => self.least_image::<S, 2>(simd, planes, pairs, &mut bytes),
            4 => self.least_image::<S, 4>(simd, planes, pairs, &mut bytes),
            _ => self.least_image::<S, 8>(simd, planes, pairs, &mut bytes),
        }
        pack(bytes, boards);
    }

    /// From the highest byte down, takes the least byte among the images that are still in the running.
    /// The bytes are inverted, so that an image drops out by being masked to zero.
    #[inline(always)]
    fn least_image<S: Simd, const IMAGES: usize>(
        &self,
        simd: S,
        planes: &Planes<S>,
        pairs: &mut Pairs,
        bytes: &mut [u8x32<S>; 8],
    ) {
        for (inverted, &[low, high]) in pairs.0.iter_mut().zip(&self.images.pairs) {
            (!pair(plane(planes, low), plane(planes, high))).store_array(inverted);
        }
        let mut running = [u8x32::splat(simd, u8::MAX); IMAGES];
        for (byte, sources) in bytes.iter_mut().zip(&self.images.bytes).rev() {
            let mut best = u8x32::load_array_ref(simd, &pairs.0[usize::from(sources[0])]);
            if u64::from_ne_bytes(*sources) != u64::from_ne_bytes([sources[0]; 8]) {
                let mut candidates = running;
                best = u8x32::splat(simd, 0);
                for (candidate, &source) in candidates.iter_mut().zip(sources) {
                    *candidate &= u8x32::load_array_ref(simd, &pairs.0[usize::from(source)]);
                    best = best.max(*candidate);
                }
                for (running, candidate) in running.iter_mut().zip(candidates) {
                    *running &= candidate.simd_eq(best).to_vector().bitcast::<u8x32<S>>();
                }
            }
            *byte = !best;
        }
    }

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

//! The least image of 32 boards at once.

use super::{
    Kernel, Layout,
    planes::{LANES, Planes, pack, plane},
};
use crate::game::{Game, Symmetry};
use fearless_simd::{prelude::*, u8x32, u16x16};

/// Room for the bytes of any game's pairs. Any `u8` is a valid index.
#[repr(align(32))]
pub struct Pairs(pub [[u8; LANES]; 256]);

/// The low and the high slot of a byte of an image.
type Pair = [u8; 2];

/// One byte of a packed board: its pair in each image.
type Sources = [u8; 8];

/// The images of plain 3x3, known at compile time so that they are compared in registers.
const NINE_PAIRS: [Pair; 9] = [[0, 1], [1, 0], [2, 3], [3, 2], [4, 5], [5, 4], [6, 7], [7, 6], [8, 9]];
const NINE_BYTES: [Sources; 5] =
    [[0, 0, 1, 1, 2, 2, 3, 3], [2, 3, 2, 3, 0, 1, 0, 1], [4, 6, 7, 5, 4, 7, 6, 5], [6, 4, 5, 7, 7, 4, 5, 6], [8; 8]];

/// The bytes of a board's images. Many are the same pair of slots, which is then packed only once.
pub struct Images {
    pub count: usize,
    pairs: Vec<Pair>,
    bytes: Vec<Sources>,
    are_nine_cells: bool,
}

impl Images {
    pub fn new(game: &Game, layout: &Layout) -> Self {
        let image = |symmetry: &Symmetry| -> Vec<Pair> {
            let source = |slot: usize| layout.slot(symmetry.source(layout.cell(slot)));
            (0..game.size().cells().div_ceil(2)).map(|byte| [source(2 * byte), source(2 * byte + 1)]).collect()
        };
        let mut images: Vec<Vec<Pair>> = game.symmetries().iter().map(image).collect();
        images.sort();
        let mut pairs = images.concat();
        pairs.sort_unstable();
        pairs.dedup();
        let place = |pair: Pair| pairs.partition_point(|&known| known < pair) as u8;
        let sources = |byte: usize| std::array::from_fn(|image| place(images[image % images.len()][byte]));
        let bytes: Vec<Sources> = (0..images[0].len()).map(sources).collect();
        Self { count: images.len(), are_nine_cells: pairs == NINE_PAIRS && bytes == NINE_BYTES, pairs, bytes }
    }
}

#[inline(always)]
fn join<S: Simd>(planes: &Planes<S>, [low, high]: Pair) -> u8x32<S> {
    // No nibble spills over, so the cheaper 16-bit shift will do.
    (plane(planes, high).bitcast::<u16x16<S>>() << 4).bitcast::<u8x32<S>>() | plane(planes, low)
}

impl Kernel {
    /// Packs the least image of each of 32 boards.
    #[inline(always)]
    pub(super) fn pack_canonical<S: Simd>(&self, simd: S, planes: &Planes<S>, pairs: &mut Pairs, boards: &mut [u64]) {
        let mut bytes = [u8x32::splat(simd, 0); 8];
        match self.images.count {
            1 => {
                for (byte, slot) in bytes.iter_mut().zip((0..).step_by(2)) {
                    *byte = join(planes, [slot, slot + 1]);
                }
            }
            2 => self.images.least::<S, 2>(simd, planes, pairs, &mut bytes),
            4 => self.images.least::<S, 4>(simd, planes, pairs, &mut bytes),
            _ if self.images.are_nine_cells => return pack(simd, least_of_nine_cells(simd, planes), boards),
            _ => self.images.least::<S, 8>(simd, planes, pairs, &mut bytes),
        }
        pack(simd, bytes, boards);
    }
}

impl Images {
    #[inline(always)]
    fn least<S: Simd, const IMAGES: usize>(
        &self,
        simd: S,
        planes: &Planes<S>,
        pairs: &mut Pairs,
        bytes: &mut [u8x32<S>; 8],
    ) {
        for (inverted, &pair) in pairs.0.iter_mut().zip(&self.pairs) {
            (!join(planes, pair)).store_array(inverted);
        }
        let mut running = [u8x32::splat(simd, u8::MAX); IMAGES];
        for (byte, sources) in bytes.iter_mut().zip(&self.bytes).rev() {
            *byte = least_byte(simd, &pairs.0, sources, &mut running);
        }
    }
}

#[inline(always)]
fn least_of_nine_cells<S: Simd>(simd: S, planes: &Planes<S>) -> [u8x32<S>; 8] {
    let mut pairs = [[0; LANES]; NINE_PAIRS.len()];
    for (inverted, pair) in pairs.iter_mut().zip(NINE_PAIRS) {
        (!join(planes, pair)).store_array(inverted);
    }
    let (mut bytes, running) = ([u8x32::splat(simd, 0); 8], &mut [u8x32::splat(simd, u8::MAX); 8]);
    bytes[4] = planes[8];
    bytes[3] = least_byte(simd, &pairs, &NINE_BYTES[3], running);
    bytes[2] = least_byte(simd, &pairs, &NINE_BYTES[2], running);
    bytes[1] = least_byte(simd, &pairs, &NINE_BYTES[1], running);
    bytes[0] = least_byte(simd, &pairs, &NINE_BYTES[0], running);
    bytes
}

/// The least byte among the images that are still in the running; the others then drop out.
/// The pairs are inverted, so that an image drops out by being masked to zero.
#[inline(always)]
fn least_byte<S: Simd, const IMAGES: usize>(
    simd: S,
    inverted: &[[u8; LANES]],
    sources: &Sources,
    running: &mut [u8x32<S>; IMAGES],
) -> u8x32<S> {
    let (mut candidates, mut best) = (*running, u8x32::splat(simd, 0));
    for (candidate, &source) in candidates.iter_mut().zip(sources) {
        *candidate &= u8x32::load_array_ref(simd, &inverted[usize::from(source)]);
        best = best.max(*candidate);
    }
    for (running, candidate) in running.iter_mut().zip(candidates) {
        *running &= candidate.simd_eq(best).to_vector().bitcast::<u8x32<S>>();
    }
    !best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_3x3_takes_the_compiled_images() {
        let game = Game::plain("3x3".parse().unwrap());
        assert!(Images::new(&game, &Layout::for_game(&game)).are_nine_cells);
    }
}

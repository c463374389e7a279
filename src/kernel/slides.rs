//! From positions to their afterstates.

use super::{
    BATCH, Batch, Kernel,
    batch::GROUPS,
    layout::{SLOTS, TOP_NIBBLE},
    planes::{LANES, Planes, plane, unpack, used_lanes},
};
use fearless_simd::{dispatch, mask8x32, prelude::*, u8x32, u16x16};

/// The low and the high byte of a quarter of each tile, once for each half of a vector.
const QUARTER_TILES: [[u8; LANES]; 2] = {
    let mut bytes = [[0; LANES]; 2];
    let mut lane = 0;
    while lane < LANES {
        let [low, high] = (1u16 << (lane % 16) >> 2).to_le_bytes();
        (bytes[0][lane], bytes[1][lane]) = (low, high);
        lane += 1;
    }
    bytes
};

/// One move on 32 boards, as far as its lines have been slid.
struct Sliding<'a, S: Simd> {
    before: &'a Planes<S>,
    after: &'a mut Planes<S>,
    changed: u8x32<S>,
    quarter_score: Option<[u16x16<S>; 2]>,
}

impl<S: Simd> Sliding<'_, S> {
    /// `LONGEST` is the line's length wherever that is short, so that the loops unroll into registers.
    #[inline(always)]
    fn slide_line<const LONGEST: usize>(&mut self, simd: S, line: &[usize]) {
        let length = if LONGEST < SLOTS { LONGEST } else { line.len() };
        let (line, zero) = (&line[..length], u8x32::splat(simd, 0));
        let mut cells = [zero; LONGEST];
        for place in 0..length {
            cells[place] = plane(self.before, line[place]);
        }
        for gap in (0..length - 1).rev() {
            let empty = cells[gap].simd_eq(zero);
            close_gap(&mut cells[gap..length], empty, zero);
        }
        for first in 0..length - 1 {
            let tile = cells[first];
            let merges = tile.simd_eq(cells[first + 1]) & !(tile.simd_eq(zero) | tile.simd_eq(TOP_NIBBLE));
            let minus_one: u8x32<S> = merges.to_vector().bitcast();
            cells[first] = tile - minus_one;
            close_gap(&mut cells[first + 1..length], merges, zero);
            if let Some([first_half, second_half]) = &mut self.quarter_score {
                let made = cells[first] & minus_one;
                let low = u8x32::load_array(simd, QUARTER_TILES[0]).swizzle_dyn_within_blocks(made);
                let high = u8x32::load_array(simd, QUARTER_TILES[1]).swizzle_dyn_within_blocks(made);
                let halves = low.interleave(high);
                *first_half += halves.0.bitcast::<u16x16<S>>();
                *second_half += halves.1.bitcast::<u16x16<S>>();
            }
        }
        for place in 0..length {
            self.changed |= cells[place] ^ plane(self.before, line[place]);
            self.after[line[place] % SLOTS] = cells[place];
        }
    }
}

/// In the chosen lanes, drops the first cell and moves the others up.
#[inline(always)]
fn close_gap<S: Simd>(cells: &mut [u8x32<S>], lanes: mask8x32<S>, zero: u8x32<S>) {
    for place in 0..cells.len() {
        let next = if place + 1 < cells.len() { cells[place + 1] } else { zero };
        cells[place] = lanes.select(next, cells[place]);
    }
}

impl Kernel {
    /// Lists the legal moves of up to `BATCH` positions, a move at a time. `playable` is false past `extra_sum`.
    pub fn slides(&self, positions: &[u64], playable: bool, with_scores: bool, batch: &mut Batch) {
        dispatch!(self.isa.0, simd => self.slides_with(simd, positions, playable, with_scores, batch));
    }

    #[inline(always)]
    fn slides_with<S: Simd>(&self, simd: S, positions: &[u64], playable: bool, with_scores: bool, batch: &mut Batch) {
        let zero = u8x32::splat(simd, 0);
        let (mut before, mut after) = ([zero; SLOTS], [zero; SLOTS]);
        for &slot in &self.still_slots {
            after[usize::from(slot) % SLOTS] = u8x32::splat(simd, TOP_NIBBLE);
        }
        let mut legal = [[0; GROUPS]; 4];
        batch.won = [0; GROUPS];
        for (group, boards) in positions.chunks(LANES).enumerate() {
            unpack(simd, boards, &mut before);
            // A position differs from its afterstate by a 2 or a 4, and nothing else needs a second look.
            if batch.top_exponent < 3 || self.game.options().goal == Some(4) || !self.game.options().from.is_empty() {
                batch.won[group] = self.inspect(simd, &before, &mut batch.top_exponent);
            }
            let playing = used_lanes(boards) & !batch.won[group];
            let mut movable = 0;
            for (direction, course) in self.courses.iter().enumerate().filter(|_| playable) {
                // Opposite moves make the same merges.
                let quarter_score =
                    if with_scores && direction % 2 == 0 { Some([u16x16::splat(simd, 0); 2]) } else { None };
                let mut sliding = Sliding { before: &before, after: &mut after, changed: zero, quarter_score };
                for line in &course.lines {
                    match line.len() {
                        1 => sliding.slide_line::<1>(simd, line),
                        2 => sliding.slide_line::<2>(simd, line),
                        3 => sliding.slide_line::<3>(simd, line),
                        4 => sliding.slide_line::<4>(simd, line),
                        5 => sliding.slide_line::<5>(simd, line),
                        _ => sliding.slide_line::<SLOTS>(simd, line),
                    }
                }
                if let Some([first_half, second_half]) = sliding.quarter_score {
                    let scores = &mut batch.quarter_scores[direction / 2 * BATCH + group * LANES..][..LANES];
                    first_half.store_slice(&mut scores[..LANES / 2]);
                    second_half.store_slice(&mut scores[LANES / 2..]);
                }
                let mut moved = sliding.changed.simd_ne(zero);
                for &slot in &course.props {
                    moved &= plane(&after, slot).simd_ne(zero);
                }
                legal[direction][group] = (moved & self.allowed(simd, &after)).to_bitmask() as u32 & playing;
                if legal[direction][group] != 0 {
                    movable |= legal[direction][group];
                    self.pack_canonical(
                        simd,
                        &after,
                        &mut batch.pairs,
                        &mut batch.slid[direction * BATCH + group * LANES..],
                    );
                }
            }
            batch.movable += u64::from(movable.count_ones());
        }

        batch.list_edges(simd, &legal, positions.len().div_ceil(LANES));
        for (target, &tag) in batch.targets.iter_mut().zip(&batch.tags[..batch.len]) {
            *target = batch.slid[usize::from(tag) % (4 * BATCH)];
        }
    }

    /// The lanes whose afterstates respect the budget and the formation.
    #[inline(always)]
    fn allowed<S: Simd>(&self, simd: S, afterstates: &Planes<S>) -> mask8x32<S> {
        let mut allowed = mask8x32::splat(simd, self.keep_slots.is_empty());
        for slots in &self.keep_slots {
            let mut least = u8x32::splat(simd, TOP_NIBBLE);
            for &slot in slots {
                least = least.min(plane(afterstates, slot));
            }
            allowed |= least.simd_eq(TOP_NIBBLE);
        }
        if let Some(budget) = self.game.options().budget {
            allowed &= self
                .count_empty(simd, afterstates)
                .simd_gt((self.game.options().open_cells().count_ones() as usize).saturating_sub(budget) as u8);
        }
        allowed
    }
}

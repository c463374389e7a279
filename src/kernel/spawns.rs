//! From afterstates to the positions that follow them, and back.

use super::{
    BATCH, Batch, Kernel,
    batch::GROUPS,
    layout::SLOTS,
    planes::{LANES, plane, unpack, used_lanes},
};
use crate::game::{Mask, cells_of};
use fearless_simd::{dispatch, prelude::*, u8x32};

impl Kernel {
    /// Lists the empty cells of up to `BATCH` afterstates, a slot at a time. `toggle_tile` then gives the positions.
    pub fn find_empty_cells(&self, afterstates: &[u64], batch: &mut Batch) {
        dispatch!(self.isa.0, simd => self.find(simd, afterstates, &self.open_slots, 0, batch));
    }

    /// Lists the tiles with this exponent on these cells. `toggle_tile` then gives the boards without them.
    pub fn find_tiles(&self, positions: &[u64], cells: Mask, exponent: u8, batch: &mut Batch) {
        let slots: Vec<u8> = cells_of(cells).map(|cell| self.layout.slot(cell)).collect();
        dispatch!(self.isa.0, simd => self.find(simd, positions, &slots, exponent, batch));
    }

    /// Puts a tile on each listed cell, or takes it off, and makes the results canonical.
    pub fn toggle_tile(&self, boards: &[u64], exponent: u8, batch: &mut Batch) {
        dispatch!(self.isa.0, simd => self.toggle_with(simd, boards, exponent, batch));
    }

    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, boards: &[u64], slots: &[u8], nibble: u8, batch: &mut Batch) {
        let mut top = u8x32::splat(simd, 0);
        let mut planes = [top; SLOTS];
        let mut found = [[0; GROUPS]; SLOTS];
        batch.won = [0; GROUPS];
        for (group, boards) in boards.chunks(LANES).enumerate() {
            unpack(simd, boards, &mut planes);
            if nibble == 0 {
                top = top.max(self.greatest(simd, &planes, &self.open_slots));
                batch.won[group] = self.won(simd, &planes).to_bitmask() as u32;
                self.count_empty(simd, &planes).store_slice(&mut batch.empty_cells[group * LANES..][..LANES]);
            }
            let playing = used_lanes(boards) & !batch.won[group];
            for &slot in slots {
                found[usize::from(slot) % SLOTS][group] =
                    plane(&planes, slot).simd_eq(nibble).to_bitmask() as u32 & playing;
            }
        }
        batch.top_exponent = batch.top_exponent.max(top.reduce_max());
        batch.list_edges(&found, boards.len().div_ceil(LANES));
    }

    #[inline(always)]
    fn toggle_with<S: Simd>(&self, simd: S, boards: &[u64], exponent: u8, batch: &mut Batch) {
        for (target, &tag) in batch.targets.iter_mut().zip(&batch.tags[..batch.len]) {
            *target = boards[Batch::lane(tag)] ^ u64::from(exponent) << (usize::from(tag) / BATCH % SLOTS * 4);
        }
        if self.symmetries.len() > 1 {
            let mut planes = [u8x32::splat(simd, 0); SLOTS];
            for group in batch.targets[..batch.len.next_multiple_of(LANES)].chunks_exact_mut(LANES) {
                unpack(simd, group, &mut planes);
                self.pack_canonical(simd, &planes, group);
            }
        }
    }
}

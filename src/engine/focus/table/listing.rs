//! A focused table's boards, a layer at a time. Games reach all of them.

use super::{FocusTable, block};
use crate::engine::focus::model::Entries;
use crate::rules::game::Board;
use crate::storage::container::Container;
use crate::storage::{Listing, Scan, Side, scan_by_afterstates};
use crate::sys::control::Job;
use crate::sys::error::Result;
use rayon::prelude::*;
use std::ops::Range;

/// A listing of positions holds two layers, and one is there twice while it is read.
const LAYERS_HELD: u64 = 3;

struct KeptListing<'a> {
    table: &'a FocusTable,
    sum: u32,
    boards: Vec<u64>,
}

impl Listing for KeptListing<'_> {
    fn sum(&self) -> u32 {
        self.sum
    }

    fn places(&self) -> u64 {
        self.boards.len() as u64
    }

    fn boards(&self, places: Range<u64>) -> Result<Vec<Board>> {
        let packed = &self.boards[places.start as usize..places.end as usize];
        Ok(packed.iter().map(|&packed| self.table.layout.unpack(packed)).collect())
    }
}

impl FocusTable {
    /// Checks all that a listing takes for granted, since a forged file can pass its checksums.
    pub(super) fn read_boards(&self, file: &Container, layer: usize) -> Result<Vec<u64>> {
        let game = self.overview.folder.game();
        let sum = self.overview.sums[layer];
        let boards = block::read_layer(file, sum, self.overview.layer_values[layer])?.boards;
        let is_afterstate = |&packed: &u64| {
            let board = self.layout.unpack(packed);
            let is_on_grid = board.tile_count() == (board.occupied() & !game.options().walls).count_ones() as usize;
            is_on_grid && board.tile_sum() == sum && game.empty_cells(&board) != 0
        };
        if boards.par_iter().all(is_afterstate) {
            return Ok(boards);
        }
        Err(file.damaged(format_args!("layer {sum} has a board that does not belong there")))
    }

    fn listing(&self, sum: u32) -> Result<KeptListing<'_>> {
        let boards = match self.overview.sums.binary_search(&sum) {
            Ok(layer) => self.with_file(layer, |file| self.read_boards(file, layer))?,
            Err(_) => Vec::new(),
        };
        Ok(KeptListing { table: self, sum, boards })
    }
}

impl Scan for FocusTable {
    fn layer_bytes(&self) -> u64 {
        LAYERS_HELD * Entries::BYTES_EACH * self.overview.layer_values.iter().copied().max().unwrap_or(0)
    }

    fn scan(
        &self,
        side: Side,
        sums: &[u32],
        job: &Job,
        visit: &mut dyn FnMut(&dyn Listing) -> Result<()>,
    ) -> Result<()> {
        scan_by_afterstates(self, |sum| self.listing(sum), side, sums, job, visit)
    }
}

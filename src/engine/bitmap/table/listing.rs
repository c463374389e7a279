//! A bitmap table's boards, a layer at a time. Positions are not stored, so they are found again from the afterstates.

use super::{BitmapTable, LayerCounts};
use crate::engine::bitmap::model::{Layer, Sweeper, Word};
use crate::rules::game::Board;
use crate::storage::{Listing, Lookup, MoveLookup, Scan, Side, Table};
use crate::sys::control::Job;
use crate::sys::error::{Error, Result};
use std::{collections::BTreeMap, ops::Range};

/// Finds the positions of any layer, by the forward pass's own step.
struct Positions<'a> {
    table: &'a BitmapTable,
    sweeper: Sweeper<'a>,
    /// The packed start positions, by tile sum.
    starts: BTreeMap<u32, Vec<u64>>,
}

impl<'a> Positions<'a> {
    pub fn new(table: &'a BitmapTable, job: &'a Job) -> Self {
        let game = table.folder().game();
        let mut starts: BTreeMap<u32, Vec<u64>> = BTreeMap::new();
        for (start, _) in game.start_positions() {
            starts.entry(start.tile_sum()).or_default().extend(table.layout().pack_canonical(&start));
        }
        Self { table, sweeper: Sweeper::new(game, table.layout().clone(), job), starts }
    }

    /// The positions with this tile sum: the starts, and those that follow afterstates which are not won.
    pub fn layer(&self, sum: u32) -> Result<Layer> {
        let mut below = Vec::new();
        for exponent in self.table.folder().game().new_exponents() {
            if let Some(sum_below) = sum.checked_sub(1 << exponent) {
                below.push((self.table.read_layer(sum_below)?, exponent));
            }
        }
        let expected_words = below.iter().map(|(layer, _)| layer.words.len() as u64).sum();
        let collector = self.sweeper.collector(sum, expected_words, 0)?;
        if let Some(starts) = self.starts.get(&sum) {
            self.sweeper.collect_boards(starts, &collector)?;
        }
        let sources: Vec<_> = below.iter().map(|(layer, exponent)| (layer, *exponent)).collect();
        self.sweeper.collect_positions(&sources, &collector)?;
        Ok(collector.finish())
    }
}

/// A board's place is its index in the layer.
struct LayerListing<'a> {
    table: &'a BitmapTable,
    side: Side,
    layer: Layer,
}

impl LayerListing<'_> {
    /// No lookup would ever find a board that fails this, so only a listing can bring it to light.
    fn check_afterstate(&self, afterstate: &Board, packed: u64) -> Result<()> {
        let table: &dyn Table = self.table;
        let is_canonical = self.table.layout().pack_canonical(afterstate) == Some(packed);
        if is_canonical && table.game().empty_cells(afterstate) != 0 {
            return Ok(());
        }
        let reason = format!("it holds {afterstate}, which is no canonical afterstate");
        Err(Error::damaged(&table.path_of(self.layer.sum), reason))
    }
}

impl Listing for LayerListing<'_> {
    fn sum(&self) -> u32 {
        self.layer.sum
    }

    fn places(&self) -> u64 {
        self.layer.len() as u64
    }

    fn boards(&self, places: Range<u64>) -> Result<Vec<Board>> {
        let wanted = places.start as usize..places.end as usize;
        let first_piece = self.layer.pieces.partition_point(|piece| piece.boards.end <= wanted.start);
        let pieces = self.layer.pieces[first_piece..].iter().take_while(|piece| piece.boards.start < wanted.end);
        let mut boards = Vec::with_capacity(wanted.len());
        let mut buffer = Vec::new();
        for piece in pieces {
            let decoded = self.table.numbering().decode(&self.layer, piece, &mut buffer);
            for (_, &packed) in piece.boards.clone().zip(decoded).filter(|(place, _)| wanted.contains(place)) {
                let board = self.table.layout().unpack(packed);
                match self.side {
                    Side::Afterstates => self.check_afterstate(&board, packed)?,
                    Side::Positions if self.table.folder().game().is_won(&board) => continue,
                    Side::Positions => {}
                }
                boards.push(board);
            }
        }
        Ok(boards)
    }
}

impl BitmapTable {
    /// A whole layer's afterstates. It is empty where play never has this sum.
    pub fn read_layer(&self, sum: u32) -> Result<Layer> {
        Ok(self.read_stored_layer(sum)?.layer)
    }
}

impl Scan for BitmapTable {
    /// A layer's lists grow by doubling as it is read.
    fn layer_bytes(&self) -> u64 {
        let value_bytes = self.scale().precision.bytes() as u64;
        let bytes = |layer: &LayerCounts| layer.words * size_of::<Word>() as u64 + layer.afterstates * value_bytes;
        2 * self.layers().iter().map(bytes).max().unwrap_or(0)
    }

    fn scan(
        &self,
        side: Side,
        sums: &[u32],
        job: &Job,
        visit: &mut dyn FnMut(&dyn Listing) -> Result<()>,
    ) -> Result<()> {
        (self as &dyn Table).fit_into(job)?;
        let positions = (side == Side::Positions).then(|| Positions::new(self, job));
        for &sum in sums {
            let layer = match &positions {
                Some(positions) => positions.layer(sum)?,
                None => self.read_layer(sum)?,
            };
            let all = LayerListing { table: self, side, layer };
            if side == Side::Positions && self.overview().thinning.played.is_some() {
                visit(&CoveredPositions { table: self, all: &all })?;
            } else {
                visit(&all)?;
            }
        }
        Ok(())
    }
}

/// Of the positions that follow the table's afterstates, those of which no move is missing.
struct CoveredPositions<'a> {
    table: &'a dyn Table,
    all: &'a dyn Listing,
}

impl Listing for CoveredPositions<'_> {
    fn sum(&self) -> u32 {
        self.all.sum()
    }

    fn places(&self) -> u64 {
        self.all.places()
    }

    fn boards(&self, places: Range<u64>) -> Result<Vec<Board>> {
        let mut covered = Vec::new();
        for position in self.all.boards(places)? {
            if !matches!(self.table.moves(&position)?, MoveLookup::Missing { found: Lookup::LeftOut, .. }) {
                covered.push(position);
            }
        }
        Ok(covered)
    }
}

//! Going through all of a table's boards, a layer at a time.

use super::{Side, Table};
use crate::rules::game::{Board, tile_of};
use crate::sys::control::Job;
use crate::sys::error::Result;
use std::ops::Range;

/// With less, nearly every lookup would decode a block.
const LEAST_CACHE_BYTES: u64 = 4 << 20;

/// One layer's boards, one of each symmetry class. They are numbered by places, so that threads can share them out.
pub trait Listing: Sync {
    fn sum(&self) -> u32;

    fn places(&self) -> u64;

    /// The boards at some places, in a fixed order. A place may have any number of them.
    fn boards(&self, places: Range<u64>) -> Result<Vec<Board>>;
}

/// The part of a [`Table`] that lists its boards.
pub trait Scan {
    /// About the most memory that listing or checking one layer takes.
    fn layer_bytes(&self) -> u64;

    /// Lists these layers in turn. A place has at most one afterstate, and won positions are left out.
    fn scan(
        &self,
        side: Side,
        sums: &[u32],
        job: &Job,
        visit: &mut dyn FnMut(&dyn Listing) -> Result<()>,
    ) -> Result<()>;
}

/// [`Scan::scan`], for a table that lists only its afterstates. `afterstates` lists those with a tile sum.
pub fn scan_by_afterstates<L: Listing>(
    table: &(dyn Table + 'static),
    afterstates: impl Fn(u32) -> Result<L>,
    side: Side,
    sums: &[u32],
    job: &Job,
    visit: &mut dyn FnMut(&dyn Listing) -> Result<()>,
) -> Result<()> {
    table.fit_into(job)?;
    sums.iter().try_for_each(|&sum| match side {
        Side::Afterstates => visit(&afterstates(sum)?),
        Side::Positions => visit(&PositionListing::new(table, sum, &afterstates)?),
    })
}

/// A layer's positions, from the afterstates below it.
///
/// The first place has the game's first positions. Then come the places of the afterstates two and four below, each
/// with the positions that follow it and no afterstate before it.
struct PositionListing<'a, L> {
    table: &'a dyn Table,
    sum: u32,
    /// Canonical, and in ascending order.
    first_positions: Vec<Board>,
    /// Each with the exponent of the new tile.
    below: Vec<(L, u8)>,
}

impl<'a, L> PositionListing<'a, L> {
    fn new(table: &'a dyn Table, sum: u32, afterstates: impl Fn(u32) -> Result<L>) -> Result<Self> {
        let game = table.game();
        let mut below = Vec::new();
        for exponent in game.new_exponents().filter(|&exponent| tile_of(exponent) <= sum) {
            below.push((afterstates(sum - tile_of(exponent))?, exponent));
        }
        let here = game.first_positions().into_iter().filter(|(position, _)| position.tile_sum() == sum);
        let mut first_positions: Vec<Board> = here.map(|(position, _)| game.canonical(&position)).collect();
        first_positions.sort_unstable();
        first_positions.dedup();
        Ok(Self { table, sum, first_positions, below })
    }

    fn add_positions(&self, afterstate: &Board, exponent: u8, boards: &mut Vec<Board>) -> Result<()> {
        let game = self.table.game();
        let spawned = game
            .spawns(afterstate)
            .filter(|(position, _)| position.tile_sum() == afterstate.tile_sum() + tile_of(exponent));
        let mut positions: Vec<Board> = spawned.map(|(position, _)| game.canonical(&position)).collect();
        positions.sort_unstable();
        positions.dedup();
        for position in positions {
            let is_first_position = self.first_positions.binary_search(&position).is_ok();
            if !is_first_position
                && !game.is_won(&position)
                && self.first_parent(&position)? == Some(game.canonical(afterstate))
            {
                boards.push(position);
            }
        }
        Ok(())
    }

    fn first_parent(&self, position: &Board) -> Result<Option<Board>> {
        let game = self.table.game();
        for afterstate in game.before_spawn(position) {
            if self.table.lookup(&afterstate)?.interval().is_some() {
                return Ok(Some(game.canonical(&afterstate)));
            }
        }
        Ok(None)
    }
}

impl<L: Listing> Listing for PositionListing<'_, L> {
    fn sum(&self) -> u32 {
        self.sum
    }

    fn places(&self) -> u64 {
        1 + self.below.iter().map(|(afterstates, _)| afterstates.places()).sum::<u64>()
    }

    fn boards(&self, places: Range<u64>) -> Result<Vec<Board>> {
        let mut boards = if places.contains(&0) { self.first_positions.clone() } else { Vec::new() };
        let mut first = 1;
        for (afterstates, exponent) in &self.below {
            let within = |place: u64| place.saturating_sub(first).min(afterstates.places());
            for afterstate in afterstates.boards(within(places.start)..within(places.end))? {
                self.add_positions(&afterstate, *exponent, &mut boards)?;
            }
            first += afterstates.places();
        }
        Ok(boards)
    }
}

impl dyn Table {
    /// Fails unless a job can read a layer at a time. Half of the memory that is left goes to the caches.
    pub fn fit_into(&self, job: &Job) -> Result<()> {
        job.check_memory(self.layer_bytes() + LEAST_CACHE_BYTES, "reading this table")?;
        self.limit_caches(((job.spare_memory() - self.layer_bytes()) / 2).max(LEAST_CACHE_BYTES));
        Ok(())
    }
}

//! A step forward, with one bit a lane: which afterstates games reach, and how many boards, up to symmetry.
//!
//! A slide marks whichever row of an afterstate it leads to. The layer is then **finished**: each source's marks are
//! gathered into its first row, for every lane that is the same board.

mod lanes;
mod marks;
mod step;

pub use marks::{MarkedLayer, Marks};

use super::{
    Atlas, Averaging, Family, Left, Multiset,
    rows::{Rows, SlotBlock},
    work::FamilyWork,
};
use crate::rules::game::{Board, tile_of};
use crate::rules::kernel::machine::Isa;
use crate::sys::control::Job;
use crate::sys::error::Result;
use lanes::{BlockLanes, count};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use step::BlockStep;

/// The boards that games reach, up to symmetry.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Headcount {
    /// Those that are not won, lost ones included.
    pub positions: u64,
    pub lost: u64,
    pub afterstates: u64,
    /// Of the greatest tile, large ones aside.
    pub top_exponent: u8,
}

impl Headcount {
    pub fn plus(self, other: Self) -> Self {
        Self {
            positions: self.positions + other.positions,
            lost: self.lost + other.lost,
            afterstates: self.afterstates + other.afterstates,
            top_exponent: self.top_exponent.max(other.top_exponent),
        }
    }
}

/// The starts with one tile sum, each symmetry class once.
#[derive(Default)]
pub struct FirstBoards {
    pub positions: BTreeSet<Board>,
    pub afterstates: BTreeSet<Board>,
}

pub struct ReachStep<'a> {
    pub atlas: &'a Atlas,
    pub job: &'a Job,
    pub sum: u32,
    /// Finished.
    pub two_below: &'a MarkedLayer,
    pub four_below: &'a MarkedLayer,
}

/// Adds up the counts of some blocks, on every thread.
fn count_blocks<'b, B: Sync>(
    blocks: &'b [B],
    job: &Job,
    of_block: impl Fn(&'b B) -> Headcount + Sync,
) -> Result<Headcount> {
    let counts = blocks.par_iter().with_max_len(1).map(|block| job.check_stop().map(|()| of_block(block)));
    counts.try_reduce(Headcount::default, |a, b| Ok(a.plus(b)))
}

impl ReachStep<'_> {
    /// Marks and finishes the layer, which must be blank. Counts its positions and its afterstates.
    pub fn run(&self, first: &FirstBoards, marked: &MarkedLayer) -> Result<Headcount> {
        let mut counts = self.follow_starts(first, marked);
        let below = self.two_below.0.iter().chain(&self.four_below.0);
        let playing = below.filter(|(tiles, (_, marks))| !self.atlas.geometry.is_won(**tiles) && !marks.is_empty());
        for tiles in playing.map(|(&tiles, _)| tiles).collect::<BTreeSet<Multiset>>() {
            counts = counts.plus(self.follow_group(tiles, marked)?);
        }
        for (&tiles, (_, marks)) in marked.0.iter().filter(|(_, (_, marks))| !marks.is_empty()) {
            let rows = self.atlas.rows(Family::of(tiles, self.sum));
            let finish = |block: &SlotBlock| {
                Isa::widest().run_widest(
                    #[inline(always)]
                    || self.finish(tiles, rows, block, marks),
                )
            };
            counts = counts.plus(count_blocks(&rows.blocks, self.job, finish)?);
        }
        // One that no slide gives has no row. The positions that follow it are among the first.
        counts.afterstates += first.afterstates.iter().filter(|start| !marked.has(self.atlas, start)).count() as u64;
        Ok(counts)
    }

    fn follow_group(&self, tiles: Multiset, marked: &MarkedLayer) -> Result<Headcount> {
        let edges = self.atlas.edges(Family::of(tiles, self.sum));
        let no_values = Left::default();
        let averaging = Averaging::new(&self.atlas.geometry.game, 1.0);
        let work = FamilyWork::new(self.atlas, averaging, self.sum, &no_values, &[tiles], &edges);
        let follow = |block| {
            Isa::widest().run_widest(
                #[inline(always)]
                || BlockStep::new(self, &work, block).run(marked),
            )
        };
        count_blocks(&edges.blocks, self.job, follow)
    }

    /// By the scalar rules, since a start need not follow any row. Counts those that no afterstate below leads to.
    fn follow_starts(&self, first: &FirstBoards, marked: &MarkedLayer) -> Headcount {
        let game = &self.atlas.geometry.game;
        let leads_on = |afterstate: Board| {
            let below = if afterstate.tile_sum() + tile_of(1) == self.sum { self.two_below } else { self.four_below };
            below.has(self.atlas, &afterstate)
        };
        let follow = |start: &Board| {
            let is_counted = !game.is_won(start) && !game.before_spawn(start).any(leads_on);
            let is_lost = !self.mark_moves(start, marked);
            let lost = (is_counted && is_lost).into();
            Headcount { positions: is_counted.into(), lost, afterstates: 0, top_exponent: start.top_exponent() }
        };
        first.positions.par_iter().map(follow).reduce(Headcount::default, Headcount::plus)
    }

    /// Says whether the position has any move.
    fn mark_moves(&self, position: &Board, marked: &MarkedLayer) -> bool {
        let mut has_move = false;
        for (_, slide) in self.atlas.geometry.game.slides(position) {
            marked.add(self.atlas, &slide.afterstate);
            has_move = true;
        }
        has_move
    }

    #[inline(always)]
    fn finish(&self, tiles: Multiset, rows: &Rows, block: &SlotBlock, marks: &Marks) -> Headcount {
        let orders = self.atlas.geometry.slot_orders(block.slots);
        let lanes = BlockLanes::new(self.atlas, tiles, block.slots, &orders);
        let width = lanes.width;
        let [mut stored, mut spare, mut gathered] = [(); 3].map(|()| lanes.blank_rows(1));
        let mut counts = Headcount::default();
        for number in block.sources.clone() {
            let source = &rows.sources[number];
            gathered.fill(0);
            for row in [number].into_iter().chain(source.spare_rows.clone().map(|row| row as usize)) {
                if marks.read_row(row * width, &mut stored[..width]) {
                    lanes.copy(lanes.into_frame.of(rows.views[row], &stored), &mut spare);
                    lanes.raise(&mut gathered, &spare);
                }
            }
            if count(&gathered[..width]) == 0 {
                continue;
            }
            lanes.spread_over_images(source.skeleton, &mut gathered, &mut spare);
            lanes.copy(lanes.into_view.of(rows.views[number], &gathered), &mut stored);
            marks.add_row(number * width, &stored[..width]);

            lanes.keep_one_image(source.skeleton, &mut gathered, &mut spare);
            counts.afterstates += count(&gathered[..width]);
            counts.top_exponent = counts.top_exponent.max(tiles.top_exponent()).max(source.skeleton.top_exponent());
        }
        counts
    }
}

//! The work on one block of one family: its positions are valued in a buffer, and averaged into the afterstates below.
//!
//! A task reads only finished layers and writes only its own rows, so the order of tasks changes no value.

use super::{
    Arrays, Family, Group, PADDING,
    arithmetic::Spawned,
    edges::EdgeBlock,
    offers::{Lookahead, MoveList},
    views::Permutations,
    work::{FamilyWork, Sibling},
};
use crate::rules::game::Horizon;
use crate::rules::kernel::{
    bundles::take_greatest,
    machine::{self, Isa},
};
use std::sync::Arc;

/// One thread's buffers.
#[derive(Default)]
pub struct Buffers {
    /// For each sibling, a row for each position of the block, and padding.
    positions: Vec<u32>,
    /// A row for each move of a position.
    rows: [Vec<u32>; 4],
}

fn fit(buffer: &mut Vec<u32>, length: usize) {
    if buffer.len() < length {
        *buffer = Vec::new();
        *buffer = machine::zeroed(length);
    }
}

/// What a task writes of one sibling.
struct BlockOutput<'a> {
    first_rows: &'a mut [u32],
    spare_rows: &'a mut [u32],
    means: &'a mut [u32],
}

/// One block of the groups of one family.
pub struct BlockTask<'a> {
    /// Shared, so that a family's maps of merges go with its last task.
    work: Arc<FamilyWork<'a>>,
    block: &'a EdgeBlock,
    outputs: Vec<BlockOutput<'a>>,
}

impl<'a> BlockTask<'a> {
    /// Adds a task for each block that has rows in the arrays of the siblings.
    pub fn share_out(work: FamilyWork<'a>, groups: &'a mut [(Group, Arrays<&mut [u32]>)], tasks: &mut Vec<Self>) {
        let work = Arc::new(work);
        let whole = |(group, arrays): &'a mut (Group, Arrays<&mut [u32]>)| {
            let (first_rows, spare_rows) = arrays.values.split_at_mut(group.stored);
            (*group, BlockOutput { first_rows, spare_rows, means: arrays.means })
        };
        let mut rests: Vec<(Group, BlockOutput)> = groups.iter_mut().map(whole).collect();
        for block in &work.edges.blocks {
            let own_share = |(group, rest): &mut (Group, BlockOutput<'a>)| {
                let take = |array: &mut &'a mut [u32], length: usize, rows: usize| {
                    let values = if length == 0 { 0 } else { rows * group.width };
                    array.split_off_mut(..values).expect("the blocks' rows add up to the group")
                };
                BlockOutput {
                    first_rows: take(&mut rest.first_rows, group.lengths.values, block.twos.sources.len()),
                    spare_rows: take(&mut rest.spare_rows, group.lengths.values, block.twos.spare_rows.len()),
                    means: take(&mut rest.means, group.lengths.means, block.fours.sources.len()),
                }
            };
            let outputs: Vec<BlockOutput> = rests.iter_mut().map(own_share).collect();
            if outputs.iter().any(|output| !output.first_rows.is_empty() || !output.means.is_empty()) {
                tasks.push(Self { work: work.clone(), block, outputs });
            }
        }
    }

    pub fn run(&mut self, buffers: &mut Buffers) {
        let siblings = &self.work.siblings;
        let room = |sibling: &Sibling| self.block.positions.len() * sibling.width + PADDING;
        let widest = siblings.iter().map(|sibling| sibling.width).max().unwrap_or(0);
        fit(&mut buffers.positions, siblings.iter().map(room).sum());
        buffers.rows.iter_mut().for_each(|row| fit(row, widest + PADDING));
        let mut rest = &mut buffers.positions[..];
        let mut positions: Vec<&mut [u32]> =
            siblings.iter().filter_map(|sibling| rest.split_off_mut(..room(sibling))).collect();
        Isa::widest().run_widest(
            #[inline(always)]
            || {
                self.value_positions(&mut positions, &mut buffers.rows);
                for (sibling, positions) in positions.iter().enumerate() {
                    self.finish_afterstates(sibling, positions, &mut buffers.rows[0]);
                    self.take_means(sibling, positions, &mut buffers.rows[0]);
                }
            },
        );
    }

    /// Rows are valued in ascending order, so what spills past one is overwritten by the next.
    #[inline(always)]
    fn value_positions(&self, positions: &mut [&mut [u32]], spare_rows: &mut [Vec<u32>; 4]) {
        let Self { work, block, .. } = self;
        let horizon = work.atlas.geometry.game.options().horizon(work.sum);
        let is_playable = matches!(horizon, Horizon::Ahead | Horizon::LastMove);
        let into_frame: Vec<_> = work
            .siblings
            .iter()
            .map(|sibling| Permutations::into_frame(work.atlas, sibling.bundling.shape, &block.slot_orders))
            .collect();
        let mut ahead = Lookahead::default();
        let mut moves = MoveList::default();
        let mut next_moves = MoveList::default();
        let mut unlisted = block.positions.iter().filter(|_| is_playable);
        if let Some(first) = unlisted.next() {
            next_moves.list(work, block, first, &mut ahead);
        }
        for (number, position) in block.positions.iter().enumerate() {
            ahead.finish();
            std::mem::swap(&mut moves, &mut next_moves);
            if let Some(next) = unlisted.next() {
                next_moves.list(work, block, next, &mut ahead);
            }
            for (place, sibling) in work.siblings.iter().enumerate() {
                let mut offers = [None; 4];
                let mut count = 0;
                for (listed, spare) in spare_rows.iter_mut().enumerate().take(moves.len()) {
                    ahead.advance(sibling.width);
                    if let Some((view, row)) = moves.offered(work, place, listed, spare) {
                        offers[count] = Some(into_frame[place].of(view, row));
                        count += 1;
                    }
                }
                // A lost position keeps its potential, and any move is worth at least that.
                let potential = sibling.potential + position.potential * work.averaging.steps_per_point();
                let least = if horizon == Horizon::Won { work.averaging.won() } else { potential };
                take_greatest(least, offers, &mut positions[place][number * sibling.width..], sibling.width);
            }
        }
    }

    #[inline(always)]
    fn finish_afterstates(&mut self, sibling: usize, positions: &[u32], row: &mut [u32]) {
        let Self { work, block, outputs } = self;
        let BlockOutput { first_rows, spare_rows, .. } = &mut outputs[sibling];
        let sibling = &work.siblings[sibling];
        if first_rows.is_empty() {
            return;
        }
        let width = sibling.width;
        let rows = work.atlas.rows(Family::of(sibling.tiles, work.sum - 2));
        let into_view = Permutations::into_view(work.atlas, sibling.bundling.shape, &block.slot_orders);
        let won_lanes = work.atlas.won_lanes(sibling.tiles, block.slots);
        let is_dead_end = work.atlas.geometry.game.options().horizon(work.sum - 2) == Horizon::LastMove;
        for (number, source) in block.twos.sources.clone().enumerate() {
            let twos = Spawned { values: positions, rows: block.twos.of(number), width };
            work.averaging.finish(&twos, &sibling.means[source * width..], row);
            if is_dead_end {
                row[..width].fill(0);
            }
            for lanes in &won_lanes {
                lanes.fill(work.averaging.won(), row);
            }
            let viewed = |number: usize| [Some(into_view.of(rows.views[number], row)), None, None, None];
            take_greatest(0, viewed(source), &mut first_rows[number * width..], width);
            for spare in rows.sources[source].spare_rows.clone().map(|spare| spare as usize) {
                take_greatest(
                    0,
                    viewed(spare),
                    &mut spare_rows[(spare - block.twos.spare_rows.start) * width..],
                    width,
                );
            }
        }
    }

    #[inline(always)]
    fn take_means(&mut self, sibling: usize, positions: &[u32], row: &mut [u32]) {
        let width = self.work.siblings[sibling].width;
        for (number, output) in self.outputs[sibling].means.chunks_exact_mut(width).enumerate() {
            let fours = Spawned { values: positions, rows: self.block.fours.of(number), width };
            output.copy_from_slice(self.work.averaging.mean(&fours, row));
        }
    }
}

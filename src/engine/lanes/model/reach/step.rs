//! The positions of one block: marked from the afterstates below them, counted, and moved on into the next layer.
//!
//! It takes the edges of the backward pass the other way.

use super::{
    Headcount, MarkedLayer, ReachStep,
    lanes::{BlockLanes, count},
};
use crate::engine::lanes::model::{
    Family,
    edges::{EdgeBlock, NO_ROW, Position},
    offers::{Lookahead, MoveList},
    work::{FamilyWork, Sibling},
};
use crate::rules::game::Horizon;
use crate::rules::kernel::bundles::take_greatest;

/// The state of a lane in one move. It is 0 where the position is not reached, or the move is illegal.
const UNSETTLED: u32 = 1;
const MOVED: u32 = 2;

pub struct BlockStep<'w, 'a> {
    step: &'a ReachStep<'a>,
    work: &'w FamilyWork<'a>,
    sibling: &'w Sibling<'a>,
    block: &'a EdgeBlock,
    lanes: BlockLanes<'a>,
}

impl<'w, 'a> BlockStep<'w, 'a> {
    /// The work has one sibling.
    pub fn new(step: &'a ReachStep, work: &'w FamilyWork<'a>, block: &'a EdgeBlock) -> Self {
        let sibling = &work.siblings[0];
        let lanes = BlockLanes::new(work.atlas, sibling.tiles, block.slots, &block.slot_orders);
        Self { step, work, sibling, block, lanes }
    }

    #[inline(always)]
    pub fn run(&self, marked: &MarkedLayer) -> Headcount {
        let width = self.lanes.width;
        let mut positions = self.lanes.blank_rows(self.block.positions.len());
        let mut spare_rows: [Vec<u32>; 5] = std::array::from_fn(|_| self.lanes.blank_rows(1));
        let [move_rows @ .., spare] = &mut spare_rows;
        self.spawn(&mut positions, &mut move_rows[0], spare);
        self.join_images(&mut positions, spare);

        let horizon = self.work.atlas.geometry.game.options().horizon(self.work.sum);
        let mut moves = MoveList::default();
        let mut counts = Headcount::default();
        for (number, position) in self.block.positions.iter().enumerate() {
            let row = &positions[number * width..];
            let reached = count(&row[..width]);
            if reached == 0 {
                continue;
            }
            counts.top_exponent = counts.top_exponent.max(position.skeleton.top_exponent());
            counts.positions += if horizon == Horizon::Won { 0 } else { reached };
            counts.lost += match horizon {
                Horizon::Ahead => {
                    moves.list(self.work, self.block, position, &mut Lookahead::default());
                    reached - self.slide(&moves, row, marked, move_rows, spare)
                }
                Horizon::LastMove => reached - self.slide_by_rules(position, row, marked),
                Horizon::Passed => reached,
                Horizon::Won => 0,
            };
        }
        counts
    }

    /// Marks the positions that follow the afterstates two and four below, unless those are won.
    #[inline(always)]
    fn spawn(&self, positions: &mut [u32], stored: &mut [u32], afterstate: &mut [u32]) {
        let Self { step, work, sibling, block, lanes } = self;
        let won_lanes = work.atlas.won_lanes(sibling.tiles, block.slots);
        for (spawns, below, tile) in [(&block.twos, step.two_below, 2), (&block.fours, step.four_below, 4)] {
            let Some(marks) = below.of(sibling.tiles) else { continue };
            let rows = work.atlas.rows(Family::of(sibling.tiles, work.sum - tile));
            for (number, source) in spawns.sources.clone().enumerate() {
                if !marks.read_row(source * lanes.width, &mut stored[..lanes.width]) {
                    continue;
                }
                lanes.copy(lanes.into_frame.of(rows.views[source], stored), afterstate);
                won_lanes.iter().for_each(|won| won.fill(0, afterstate));
                for &position in spawns.of(number) {
                    lanes.raise(&mut positions[position as usize * lanes.width..], afterstate);
                }
            }
        }
    }

    /// Leaves one mark for each symmetry class, in the row of the least image that the block has.
    fn join_images(&self, positions: &mut [u32], spare: &mut [u32]) {
        let Self { block, lanes, .. } = self;
        for (number, &Position { skeleton, .. }) in block.positions.iter().enumerate().rev() {
            let (lesser, row) = positions.split_at_mut(number * lanes.width);
            let among_lesser = |(image, view)| {
                Some((block.positions[..number].binary_search_by_key(&image, |other| other.skeleton).ok()?, view))
            };
            if let Some((least, view)) = lanes.images_of(skeleton).filter_map(among_lesser).min() {
                lanes.copy(lanes.into_view.of(view, row), spare);
                lanes.raise(&mut lesser[least * lanes.width..], spare);
                row[..lanes.width].fill(0);
            } else {
                lanes.spread_over_images(skeleton, row, spare);
                lanes.keep_one_image(skeleton, row, spare);
            }
        }
    }

    /// Marks the afterstates of a position's lanes, and counts the lanes that have any.
    #[inline(always)]
    fn slide(
        &self,
        moves: &MoveList,
        position: &[u32],
        marked: &MarkedLayer,
        move_rows: &mut [Vec<u32>; 4],
        spare: &mut [u32],
    ) -> u64 {
        let Self { sibling, lanes, .. } = self;
        let mut legal = [None; 4];
        for (number, states) in move_rows.iter_mut().enumerate().take(moves.len()) {
            let (view, unmerged_row, outcomes) = moves.outcomes(number);
            lanes.copy(lanes.into_view.of(view, position), states);
            for (fetch, row) in outcomes {
                let target = marked.0.get(&fetch.result).filter(|_| row != NO_ROW);
                fetch.landing.visit(|lane, landed| {
                    if states[lane] == UNSETTLED {
                        states[lane] = if row == NO_ROW { 0 } else { MOVED };
                        target.inspect(|(group, marks)| marks.add_word(row as usize * group.width + landed, 1));
                    }
                });
            }
            let own_lanes = &mut states[..lanes.width];
            match marked.of(sibling.tiles).filter(|_| unmerged_row != NO_ROW) {
                Some(marks) => marks.add_row(unmerged_row as usize * lanes.width, own_lanes),
                None => own_lanes.iter_mut().for_each(|state| *state &= MOVED),
            }
            legal[number] = Some(lanes.into_frame.of(view, states));
        }
        take_greatest(0, legal, spare, lanes.width);
        spare[..lanes.width].iter().filter(|&&state| state != 0).count() as u64
    }

    /// The same a board at a time, where only a move that wins is legal.
    fn slide_by_rules(&self, position: &Position, row: &[u32], marked: &MarkedLayer) -> u64 {
        let geometry = &self.work.atlas.geometry;
        let mut movable = 0;
        for lane in (0..self.lanes.width).filter(|&lane| row[lane] == 1) {
            let order = self.sibling.bundling.order_of(lane as u64);
            let board = geometry.join(0, position.skeleton, &order).expect("a lane has a tile for each slot");
            movable += u64::from(self.step.mark_moves(&board, marked));
        }
        movable
    }
}

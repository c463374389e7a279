//! The work on one block of one group: its positions are valued in a buffer, and averaged into the afterstates below.
//!
//! A task reads only finished layers and writes only its own rows, so the order of tasks changes no value.

use super::multiset::kind_of;
use super::{
    Arrays, Atlas, Averaging, Family, LayerMap, Layers, Multiset, PADDING,
    arithmetic::{Spawned, chunks, chunks_mut, raise_to},
    edges::{EdgeBlock, Edges, NO_ROW, Position, Slide},
    geometry::MAX_VIEWS,
    merges::{Landings, Merges},
    orders::Placing,
    skeleton::Pairs,
};
use crate::game::{Horizon, RuleSet};
use crate::kernel::{
    indices::{CHUNK, Indices},
    machine,
};
use std::sync::{Arc, OnceLock};

/// One thread's buffers.
#[derive(Default)]
pub struct Buffers {
    /// A row for each position of the block.
    positions: Vec<u32>,
    /// Two rows for work in hand.
    row: Vec<u32>,
    spare_row: Vec<u32>,
}

/// What a step reads. [`Arrays`] describes the arrays.
pub struct Inputs<'a> {
    pub sum: u32,
    pub layers: Layers<'a>,
    pub afterstates: &'a [u32],
    pub means: &'a [u32],
}

/// Where the values of the afterstates with some big tiles are.
#[derive(Clone, Copy)]
enum Target {
    Stored {
        first: usize,
        width: usize,
    },
    /// They are all won, or else no planned afterstate leads to them and their value is never used.
    Same(u32),
}

/// The outcomes of the slides with some births, each with its target.
struct Destinations {
    merges: Arc<Merges>,
    targets: Vec<Target>,
}

/// What the tasks of one group share.
pub struct GroupWork<'a> {
    atlas: &'a Atlas,
    averaging: Averaging,
    inputs: &'a Inputs<'a>,
    tiles: Multiset,
    shape: Multiset,
    width: usize,
    /// Of the positions.
    family: Family,
    pub edges: &'a Edges,
    /// The big tiles' share of every value.
    potential: u32,
    /// For the lanes in which nothing merges and nothing is born.
    own_target: Target,
    /// By the number of their births.
    destinations: Vec<OnceLock<Destinations>>,
}

impl<'a> GroupWork<'a> {
    pub fn new(atlas: &'a Atlas, averaging: Averaging, inputs: &'a Inputs, tiles: Multiset, edges: &'a Edges) -> Self {
        let mut work = Self {
            atlas,
            averaging,
            inputs,
            tiles,
            shape: tiles.shape(),
            width: tiles.width() as usize,
            family: Family::of(tiles, inputs.sum),
            edges,
            potential: tiles.potential() as u32 * averaging.steps_per_point(),
            own_target: Target::Same(0),
            destinations: edges.births.iter().map(|_| OnceLock::new()).collect(),
        };
        work.own_target = work.target(tiles);
        work
    }

    fn target(&self, tiles: Multiset) -> Target {
        match self.inputs.layers.slid_to.find(tiles) {
            Some(group) => Target::Stored { first: group.first, width: group.width },
            None if self.atlas.geometry.is_won(tiles) => Target::Same(self.averaging.won()),
            None => Target::Same(0),
        }
    }

    #[inline(always)]
    fn destinations(&self, births: u16) -> &Destinations {
        self.destinations[usize::from(births)].get_or_init(|| {
            let merges = self.atlas.merges(self.tiles, self.edges.births[usize::from(births)]);
            let targets = merges.outcomes.iter().map(|outcome| self.target(outcome.result)).collect();
            Destinations { merges, targets }
        })
    }

    /// Gives the lanes of one outcome the values of the afterstates that they land on.
    #[inline(always)]
    fn fetch(&self, landings: &Landings, target: Target, target_row: u32, row: &mut [u32]) {
        match target {
            Target::Same(value) => match &landings.from {
                Some(from) => from.scatter_one(value, row),
                None => chunks_mut(row, 0, self.width).fill([value; CHUNK]),
            },
            Target::Stored { first, width } => {
                let values = &self.inputs.afterstates[first + target_row as usize * width..];
                match &landings.from {
                    Some(from) => from.scatter_gathered(&landings.to, values, row),
                    None => landings.to.gather(values, chunks_mut(row, 0, self.width)),
                }
            }
        }
    }
}

/// One block of one group.
pub struct Task<'a> {
    work: &'a GroupWork<'a>,
    block: &'a EdgeBlock,
    pub finished: &'a mut [u32],
    pub next_means: &'a mut [u32],
}

/// For each view, the lane there of each lane in the frame. `None` where they are the same.
type Permutations = [Option<Arc<Indices>>; MAX_VIEWS];

impl<'a> Task<'a> {
    /// Takes the block's rows off the front of each output.
    pub fn new<'o: 'a>(work: &'a GroupWork<'a>, block: &'a EdgeBlock, outputs: &mut Arrays<&'o mut [u32]>) -> Self {
        let take = |output: &mut &'o mut [u32], layer: &LayerMap, rows: usize| {
            let values = if layer.find(work.tiles).is_some() { rows * work.width } else { 0 };
            output.split_off_mut(..values).expect("the blocks' rows add up to the layer")
        };
        let layers = work.inputs.layers;
        let finished = take(&mut outputs.afterstates, layers.before_two, block.twos.rows.len());
        let next_means = take(&mut outputs.means, layers.before_four, block.fours.sources.len());
        Self { work, block, finished, next_means }
    }

    #[inline(always)]
    pub fn run(&mut self, buffers: &mut Buffers) {
        let work = self.work;
        let mut permutations = Permutations::default();
        for (permutation, view) in permutations.iter_mut().zip(&work.atlas.geometry.views) {
            *permutation = work.atlas.permutation(work.shape, self.block.slots, view);
        }
        let lengths = [self.block.positions.len() * work.width, work.width, work.width];
        for (buffer, length) in
            [&mut buffers.positions, &mut buffers.row, &mut buffers.spare_row].into_iter().zip(lengths)
        {
            if buffer.len() < length + PADDING {
                *buffer = machine::zeroed(length + PADDING);
            }
        }
        self.value_positions(&permutations, buffers);
        self.finish_afterstates(&permutations, buffers);
        self.take_means(buffers);
    }

    /// Rows are valued in ascending order, so what spills past one is overwritten by the next.
    #[inline(always)]
    fn value_positions(&self, permutations: &Permutations, buffers: &mut Buffers) {
        let work = self.work;
        let horizon = work.atlas.geometry.game.options().horizon(work.inputs.sum);
        let is_playable = matches!(horizon, Horizon::Ahead | Horizon::LastMove);
        let least = if horizon == Horizon::Won { work.averaging.won() } else { work.potential };
        for (number, position) in self.block.positions.iter().enumerate() {
            let best = chunks_mut(&mut buffers.positions, number * work.width, work.width);
            // A lost position keeps its potential, and any move is worth at least that.
            best.fill([least + position.potential * work.averaging.steps_per_point(); CHUNK]);
            for slide in position.slides.iter().filter(|_| is_playable) {
                let Some(offered) = self.slide_values(position, slide, &mut buffers.row) else { continue };
                match &permutations[usize::from(slide.view)] {
                    Some(lanes) => lanes.gather_greater(offered, best),
                    None => raise_to(best, chunks(offered, 0, work.width)),
                }
            }
        }
    }

    /// A move's value in each lane of its view, 0 where it is illegal. `None` if it is so in every lane.
    #[inline(always)]
    fn slide_values<'b>(&'b self, position: &Position, slide: &Slide, row: &'b mut [u32]) -> Option<&'b [u32]> {
        let work = self.work;
        let afterstates = work.inputs.afterstates;
        let unmerged_row = self.block.targets[slide.first_target as usize];
        let unmerged = match work.own_target {
            Target::Stored { first, width } if slide.births == 0 && unmerged_row != NO_ROW => {
                Some(&afterstates[first + unmerged_row as usize * width..])
            }
            _ => None,
        };
        if slide.births == 0 && slide.touching == 0 {
            return unmerged;
        }
        let Destinations { merges, targets } = work.destinations(slide.births);
        let mut is_changed = false;
        for same in merges.by_pairs.iter().filter(|same| same.pairs & !slide.touching == 0) {
            if !is_changed {
                is_changed = true;
                match unmerged {
                    Some(values) => chunks_mut(row, 0, work.width).copy_from_slice(chunks(values, 0, work.width)),
                    // With a birth, the first outcome names every lane.
                    None if slide.births != 0 => {}
                    None => chunks_mut(row, 0, work.width).fill([0; CHUNK]),
                }
            }
            let target_row = self.target_row(position, slide, same.pairs);
            for outcome in same.outcomes.clone() {
                let landings = merges.landings(&merges.outcomes[outcome], work.atlas);
                let target = if target_row == NO_ROW { Target::Same(0) } else { targets[outcome] };
                work.fetch(landings, target, target_row, row);
            }
        }
        if is_changed { Some(row) } else { unmerged }
    }

    #[inline(always)]
    fn target_row(&self, position: &Position, slide: &Slide, merging: Pairs) -> u32 {
        let targets = &self.block.targets[slide.first_target as usize..];
        match merging.count_ones() {
            0 => targets[0],
            1 => targets[1 + (slide.touching & (merging - 1)).count_ones() as usize],
            _ => {
                let view = &self.work.atlas.geometry.views[usize::from(slide.view)];
                self.work.atlas.merged_row(self.work.family, position.skeleton, view, merging)
            }
        }
    }

    #[inline(always)]
    fn finish_afterstates(&mut self, permutations: &Permutations, buffers: &mut Buffers) {
        let work = self.work;
        let Some(group) = work.inputs.layers.before_two.find(work.tiles) else { return };
        let rows = work.atlas.rows(group.family);
        let won_lanes = self.won_lanes();
        let is_dead_end = work.atlas.geometry.game.options().horizon(work.inputs.sum - 2) == Horizon::LastMove;
        let mut outputs = self.finished.chunks_exact_mut(work.width);
        for (number, source) in self.block.twos.sources.clone().enumerate() {
            let twos = Spawned { values: &buffers.positions, rows: self.block.twos.of(number), width: work.width };
            let means = chunks(work.inputs.means, group.first_of_sources + source * work.width, work.width);
            work.averaging.finish(&twos, means, chunks_mut(&mut buffers.row, 0, work.width));
            if is_dead_end {
                chunks_mut(&mut buffers.row, 0, work.width).fill([0; CHUNK]);
            }
            for lanes in &won_lanes {
                lanes.scatter_one(work.averaging.won(), &mut buffers.row);
            }
            for (row, output) in rows.sources[source].rows.clone().zip(&mut outputs) {
                let viewed = match &permutations[usize::from(rows.views[row as usize])] {
                    Some(lanes) => {
                        // Scattering straight into the layer would miss the cache all over the row.
                        lanes.scatter(&buffers.row, &mut buffers.spare_row);
                        &buffers.spare_row
                    }
                    None => &buffers.row,
                };
                output.copy_from_slice(&viewed[..work.width]);
            }
        }
    }

    /// Where the goal counts only on some cells, the lanes that have it on each of those.
    fn won_lanes(&self) -> Vec<Indices> {
        let work = self.work;
        let Some(goal) = work.atlas.geometry.game.options().goal else { return Vec::new() };
        let mut won_lanes = Vec::new();
        let takes_greater = work.atlas.geometry.game.options().rules == RuleSet::Standard;
        for kind in work.tiles.kinds_from(goal).filter(|&kind| takes_greater || kind == kind_of(goal.ilog2() as u8)) {
            for slot in work.atlas.geometry.goal_slots(self.block.slots) {
                let others: Vec<u8> = (0..work.family.slots as u8).filter(|&other| other != slot).collect();
                let tiles = work.tiles.without(kind, 1);
                won_lanes.push(work.atlas.map_lanes(&Placing {
                    tiles,
                    within: work.tiles,
                    slots: &others,
                    fixed: &[(slot, kind)],
                }));
            }
        }
        won_lanes
    }

    #[inline(always)]
    fn take_means(&mut self, buffers: &mut Buffers) {
        let work = self.work;
        for (number, output) in self.next_means.chunks_exact_mut(work.width).enumerate() {
            let fours = Spawned { values: &buffers.positions, rows: self.block.fours.of(number), width: work.width };
            work.averaging.mean(&fours, chunks_mut(&mut buffers.row, 0, work.width));
            output.copy_from_slice(&buffers.row[..work.width]);
        }
    }
}

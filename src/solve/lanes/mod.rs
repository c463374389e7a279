//! The lane engine: one pass back over the layers that `lanes/plan.rs` allows, with no forward pass.
//!
//! It holds a [`frontier`] of four arrays, on the heap or in nameless files as [`budget`] decides. Checkpoints fall
//! between files, as in the bitmap engine, even when no file is written.

mod budget;
mod frontier;

pub(super) use budget::Budget;

use super::{Goal, Outcome, backward::Pass, session::Session, start_value::StartValue};
use crate::container::{Block, Writer};
use crate::error::Result;
use crate::game::{Board, tile_of};
use crate::lanes::{Atlas, Averaging, Design, Family, LayerMap, Plan, Sweeper};
use crate::store::{
    FileKind, Part, Precision, Scale,
    lanes::{BLOCK_VALUES, LaneLayer, LanePartDescription, LaneSummary, Narrowing, encode_groups},
};
use frontier::Frontier;
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// A file of several layers is done within a second or so, so a stop can wait for its end.
const MAX_PART_VALUES: u64 = 1 << 27;
const MIN_PART_VALUES: u64 = 1 << 12;

/// A small game still gets about this many files, and so as many chances to stop.
const LEAST_PARTS: u64 = 6;

/// The blocks that each thread compresses while the last ones are written.
const BLOCKS_AT_ONCE: usize = 128;

/// Solves a game. It writes the solution, some files of it, or nothing. After a repair, the value means nothing.
pub(super) fn solve(session: &Session, threshold: u8, precision: Precision, goal: Goal) -> Result<Outcome> {
    let game = session.folder.game();
    let Design { geometry, plan, size } = Design::choose(game, Some(threshold))?;
    let budget = Budget::new(&size, session.job)?;
    let atlas = Atlas::new(geometry, budget.cache_bytes);
    let families = plan.families();
    list_rows(&atlas, &families, session)?;

    let computed = computing_scale(game.has_goal(), threshold, &plan);
    let narrowing = Narrowing { computed, stored: computed.narrowed(precision) };
    let averaging = Averaging::new(game, computed.step());
    let mut starts: BTreeMap<u32, Vec<(Board, f64)>> = BTreeMap::new();
    for (position, chance) in game.first_positions() {
        starts.entry(position.tile_sum()).or_default().push((position, chance));
    }
    let maps: Vec<(u32, LayerMap)> =
        layer_sums(&plan, &starts).into_iter().map(|sum| (sum, LayerMap::new(&atlas, sum, plan.layer(sum)))).collect();
    let layers: Vec<LaneLayer> =
        maps.iter().map(|(sum, map)| LaneLayer { sum: *sum, values: map.values as u64 }).collect();
    let parts =
        goal.repair().map_or_else(|| cut_into_parts(&layers, narrowing.stored), |repair| repair.table.parts().to_vec());

    let maps: BTreeMap<u32, LayerMap> = maps.into_iter().collect();
    let mut pass = LanePass {
        session,
        atlas: &atlas,
        sweeper: Sweeper::new(&atlas, averaging, session.job),
        frontier: Frontier::new(&maps, &budget, session)?,
        maps: &maps,
        starts,
        narrowing,
        part_values: budget.part_values,
        start: StartValue::default(),
    };
    super::backward::run(&mut pass, session, parts.clone(), goal)?;
    let value = pass.start.mean(computed.chance);
    drop(pass);
    let error_per_layer = averaging.error_per_layer();
    let outcome = Outcome::of_lanes(value, error_per_layer * layers.len() as f64);
    if goal.is_whole_table() {
        let courses = atlas.geometry.course_cells();
        let summary =
            LaneSummary { value, scale: narrowing.stored, threshold, courses, error_per_layer, layers, parts };
        session.check_lock()?;
        summary.write(session.folder, &atlas, &families, session.job)?;
    }
    Ok(outcome)
}

/// The rows fix where every value lies, so they are all listed first.
fn list_rows(atlas: &Atlas, families: &[Family], session: &Session) -> Result<()> {
    families.par_iter().with_max_len(1).try_for_each(|&family| {
        atlas.rows(family);
        session.job.check_stop()
    })
}

/// A value with its board's potential is at most the greatest potential of any position.
fn computing_scale(has_goal: bool, threshold: u8, plan: &Plan) -> Scale {
    if has_goal {
        return Scale::new(Precision::Bits32, 1, true);
    }
    let of_small_tiles = |family: Family| u64::from(family.small_sum + tile_of(2)) * u64::from(threshold - 2);
    let greatest = plan.groups().map(|(tiles, family)| tiles.potential() + of_small_tiles(family)).max().unwrap_or(0);
    // The room above it keeps a value that is rounded up to 16 bits from overflowing.
    Scale::new(Precision::Bits32, greatest + greatest / 1024, false)
}

/// Every tile sum that a board can have.
fn layer_sums(plan: &Plan, starts: &BTreeMap<u32, Vec<(Board, f64)>>) -> BTreeSet<u32> {
    plan.0.keys().flat_map(|&sum| [sum, sum + 2, sum + 4]).chain(starts.keys().copied()).collect()
}

fn cut_into_parts(layers: &[LaneLayer], scale: Scale) -> Vec<Part> {
    let values: u64 = layers.iter().map(|layer| layer.values).sum();
    let limit = (values / LEAST_PARTS).clamp(MIN_PART_VALUES, MAX_PART_VALUES);
    Part::cut(layers.iter().map(|layer| (layer.sum, layer.values)), limit, scale)
}

struct LanePass<'a> {
    session: &'a Session<'a>,
    atlas: &'a Atlas,
    sweeper: Sweeper<'a>,
    /// Of every layer.
    maps: &'a BTreeMap<u32, LayerMap>,
    /// The first positions with their chances, by tile sum.
    starts: BTreeMap<u32, Vec<(Board, f64)>>,
    narrowing: Narrowing,
    part_values: usize,
    frontier: Frontier<'a>,
    start: StartValue,
}

impl LanePass<'_> {
    fn values_in(&self, sums: impl std::ops::RangeBounds<u32>) -> u64 {
        self.maps.range(sums).map(|(_, map)| map.values as u64).sum()
    }

    /// Values the first positions of the layer just finished, by the scalar rules.
    fn add_starts(&mut self, sum: u32) {
        let Some(starts) = self.starts.get(&sum) else { return };
        let game = &self.atlas.geometry.game;
        let step = self.narrowing.computed.step();
        let values = self.frontier.afterstates();
        let afterstate_value = |afterstate: &Board| {
            if game.is_won(afterstate) {
                return 1.0;
            }
            let place =
                self.maps[&sum].place_of(self.atlas, afterstate).expect("the plan began with these afterstates");
            let potential = if game.has_goal() { 0 } else { afterstate.potential() };
            f64::from(values[place]) * step - potential as f64
        };
        let position_value = |(position, _): &(Board, f64)| {
            let moves =
                game.slides(position).map(|(_, slide)| game.reward(&slide) + afterstate_value(&slide.afterstate));
            moves.fold(0.0, f64::max)
        };
        let position_values: Vec<f64> = starts.par_iter().map(position_value).collect();
        for (value, (_, chance)) in position_values.into_iter().zip(starts) {
            self.start.add(value, *chance);
        }
    }

    /// Each stretch of blocks is compressed while the one before is written.
    fn write_layer(&self, sum: u32, writer: &mut Writer) -> Result<()> {
        let map = &self.maps[&sum];
        let mut unwritten: Vec<Block> = encode_groups(sum, map);
        let stretch_values = BLOCKS_AT_ONCE * self.session.job.threads * BLOCK_VALUES;
        for (stretch, values) in self.frontier.afterstates()[..map.values].chunks(stretch_values).enumerate() {
            let encode = |(block, values): (usize, &[u32])| {
                self.narrowing.encode(sum, stretch * stretch_values + block * BLOCK_VALUES, values)
            };
            let compress = || values.par_chunks(BLOCK_VALUES).enumerate().with_max_len(4).map(encode).collect();
            let (compressed, written) = rayon::join(compress, || writer.append(&unwritten));
            written?;
            unwritten = compressed;
            self.frontier.release();
        }
        writer.append(&unwritten)
    }
}

impl Pass for LanePass<'_> {
    type Description = LanePartDescription;
    const FILE_KIND: FileKind = FileKind::Lanes;

    fn context(&self) -> String {
        format!("lanes {}", self.atlas.geometry.threshold)
    }

    fn description(&self, part: &Part) -> LanePartDescription {
        LanePartDescription { part: *part, threshold: self.atlas.geometry.threshold }
    }

    fn value_part(&mut self, part: &Part, mut writer: Option<&mut Writer>) -> Result<()> {
        let total = self.values_in(..);
        let mut done = self.values_in(part.last_sum + 1..);
        for (&sum, map) in self.maps.range(part.first_sum..=part.last_sum).rev() {
            self.frontier.step_to(sum, &self.sweeper, self.part_values)?;
            self.add_starts(sum);
            if let Some(writer) = &mut writer {
                self.write_layer(sum, writer)?;
            }
            done += map.values as u64;
            self.session.job.progress("lanes", done, total);
        }
        Ok(())
    }

    fn raw_bytes(&self, first_sum: u32, last_sum: u32) -> u64 {
        self.values_in(first_sum..=last_sum) * self.narrowing.stored.precision.bytes() as u64
    }

    fn checkpoint_bytes(&self) -> u64 {
        self.frontier.checkpoint_bytes()
    }

    fn start(&mut self) -> &mut StartValue {
        &mut self.start
    }

    fn save(&self, writer: &mut Writer) -> Result<()> {
        self.frontier.save(writer, self.session.job)
    }

    fn restore(&mut self, checkpoint: &crate::container::Container, done_from: u32) -> Result<()> {
        self.frontier.restore(checkpoint, done_from)
    }
}

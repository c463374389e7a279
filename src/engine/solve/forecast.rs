//! What a solve will take with either engine.
//!
//! Both forecasts rest on the lane engine's count of the boards that fit (`lanes/model/cost.rs`). The constants are rough
//! fits to measured solves, and docs/performance.md says how rough.

use crate::engine::bitmap::model::cost::{always_empty, bitmap_cost, bitmap_memory, share_of_full_size};
use crate::engine::lanes::model::Design;
#[cfg(feature = "cli")]
use crate::engine::lanes::model::{Overhead, Owners, Schedule};
use crate::engine::lanes::solve::MemoryPlan;
use crate::engine::run::session::CHECKPOINT_INTERVAL;
use crate::rules::game::Game;
use crate::storage::{Engine, Play, Precision};
use crate::sys::control::Job;
use crate::sys::error::Result;
use crate::sys::units::bytes;
use schemars::JsonSchema;
use serde::Serialize;

/// The reachable positions for each value that the lane engine stores, in a game that fills its board. A roomy game
/// has more, by this power of its crowding.
const POSITIONS_PER_VALUE: f64 = 0.43;
const ROOMY_POSITIONS_POWER: f64 = -0.65;
/// With no big tile but the goal, nearly every row is reached, and the won boards are not among them.
const LANELESS_POSITIONS_FACTOR: f64 = 3.0;

/// The forward pass's boards, which are kept to the end.
const SCRATCH_BYTES_PER_POSITION: f64 = 0.9;

/// What writing a value costs the lane engine.
const SECONDS_PER_WRITTEN_VALUE: f64 = 11e-9;
const DISK_BYTES_PER_VALUE: f64 = 2.5;
const INDEX_BYTES_PER_ROW: f64 = 4.0;
/// Where large tiles roam free, about this share of a crowded game's boards are hopeless, and take next to no room.
const FREE_FORMATION_HOPELESS_SHARE: f64 = 0.9;

/// Best play meets about this many afterstates for each position of a game. Those that it meets with a chance of at least
/// p are about this factor × the square root of the positions ÷ the fourth root of p.
const PLAYED_PER_POSITION: f64 = 0.39;
const PLAYED_FACTOR: f64 = 3.1;
/// What keeping one of them takes: core-seconds, disk, and memory in the widest layer.
const SECONDS_PER_PLAYED: f64 = 1.2e-6;
const DISK_BYTES_PER_PLAYED: f64 = 3.2;
const MEMORY_BYTES_PER_PLAYED: f64 = 250.0;

/// The frontier's bytes for each value of the widest layer: its rows, their means, and a slice of the next layer.
const FRONTIER_BYTES_PER_VALUE: f64 = 11.0;

/// Layers that do not fit the memory pass through the system's files at every step.
const SPILLED_SLOWDOWN: f64 = 2.0;

/// A stretch needs some room beside the scratch files.
const LEAST_DISK_PER_SCRATCH_BYTE: f64 = 1.5;

/// The program itself, and its threads.
const BASE_MEMORY_BYTES: f64 = 20e6;

/// What a solve will take.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Forecast {
    pub engine: Engine,
    /// On the threads given.
    pub seconds: f64,
    pub memory_bytes: f64,
    /// What is left on disk at the end.
    pub disk_bytes: f64,
    /// The most that is on disk at any time, with checkpoints and layers that do not fit the memory.
    pub peak_disk_bytes: f64,
}

impl Forecast {
    /// Says what it needs more than `factor` times too much of. `heap` is what a job has to spare.
    pub fn shortfall(self, factor: f64, heap: u64, disk: u64) -> Option<String> {
        let memory = heap as f64 + BASE_MEMORY_BYTES;
        let needs = [("memory", self.memory_bytes, memory), ("disk", self.peak_disk_bytes, disk as f64)];
        let lacking = needs.into_iter().filter(|&(_, needed, allowed)| needed > factor * allowed);
        let words = |(what, needed, allowed)| format!("about {} of {what}, and has {}", bytes(needed), bytes(allowed));
        let all: Vec<String> = lacking.map(words).collect();
        (!all.is_empty()).then(|| format!("it needs {}", all.join(", and ")))
    }
}

/// What is known of a game's size before it is solved.
pub struct Prospects<'a> {
    game: &'a Game,
    /// The lane engine's design, or why it has none.
    pub design: Result<Design>,
}

impl<'a> Prospects<'a> {
    /// This takes up to a few seconds on the largest games.
    pub fn of(game: &'a Game, threshold: Option<u8>) -> Self {
        Self { game, design: Design::choose(game, threshold) }
    }

    /// The positions in all, and in the widest layer.
    fn positions(&self) -> (f64, f64) {
        match &self.design {
            Ok(Design { size, .. }) => {
                let roominess =
                    self.game.crowding().powf(ROOMY_POSITIONS_POWER) * (1.0 + 2.0 * always_empty(self.game));
                let is_laneless = size.widest_row == 1.0 && self.game.has_goal();
                let positions_per_value =
                    POSITIONS_PER_VALUE * roominess * if is_laneless { LANELESS_POSITIONS_FACTOR } else { 1.0 };
                (size.values * positions_per_value, size.widest_layer * positions_per_value)
            }
            // A game of many layers is about as wide as a hundredth of it.
            Err(_) => (self.game.estimated_positions(), self.game.estimated_positions() / 100.0),
        }
    }

    /// `precision` is `None` if no table is written.
    pub fn bitmap(&self, precision: Option<Precision>, threads: usize) -> Forecast {
        let (positions, widest) = self.positions();
        let (core_seconds, full_bytes) = bitmap_cost(self.game, positions);
        let disk_bytes = full_bytes * share_of_32_bits(precision);
        Forecast {
            engine: Engine::Bitmap,
            seconds: core_seconds / threads as f64,
            memory_bytes: BASE_MEMORY_BYTES + bitmap_memory(self.game, widest),
            disk_bytes,
            peak_disk_bytes: disk_bytes + positions * SCRATCH_BYTES_PER_POSITION,
        }
    }

    /// The lane engine's core-seconds and bytes of disk, on a machine with memory enough.
    pub fn lane_cost(&self, precision: Option<Precision>) -> Result<(f64, f64)> {
        let size = self.design.as_ref().map_err(Clone::clone)?.size;
        let writing = if precision.is_some() { size.stored_values() * SECONDS_PER_WRITTEN_VALUE } else { 0.0 };
        let options = self.game.options();
        let is_free_formation = options.large_count() > 0 && options.keep.is_empty();
        let hopeless = if is_free_formation { FREE_FORMATION_HOPELESS_SHARE * self.game.crowding() } else { 0.0 };
        let bytes_per_value = DISK_BYTES_PER_VALUE * (1.0 - hopeless) * share_of_full_size(self.game);
        let values_bytes = size.stored_values() * bytes_per_value * share_of_32_bits(precision);
        let index_bytes = if precision.is_some() { size.skeletons * INDEX_BYTES_PER_ROW } else { 0.0 };
        Ok((size.core_seconds + writing, values_bytes + index_bytes))
    }

    /// That of a played table, given that of the whole one. Unless that fits `disk`, it is computed twice, in stretches.
    /// A margin keeps more, which is not foreseen.
    pub fn played(
        &self,
        whole: Forecast,
        play: Play,
        precision: Option<Precision>,
        disk: f64,
        threads: usize,
    ) -> Forecast {
        let (positions, widest) = self.positions();
        let kept = (PLAYED_PER_POSITION * positions).min(PLAYED_FACTOR * positions.sqrt() / play.min_visit.powf(0.25));
        let disk_bytes = kept * DISK_BYTES_PER_PLAYED * share_of_32_bits(precision);
        let scratch_bytes = whole.peak_disk_bytes - whole.disk_bytes;
        let fits = whole.peak_disk_bytes <= disk;
        Forecast {
            engine: whole.engine,
            seconds: whole.seconds * if fits { 1.0 } else { 2.0 } + kept * SECONDS_PER_PLAYED / threads as f64,
            memory_bytes: whole.memory_bytes + kept / positions * widest * MEMORY_BYTES_PER_PLAYED,
            disk_bytes,
            peak_disk_bytes: if fits {
                whole.peak_disk_bytes
            } else {
                disk.max(LEAST_DISK_PER_SCRATCH_BYTE * scratch_bytes + disk_bytes)
            },
        }
    }

    /// Fails if the lane engine cannot solve the game.
    pub fn lanes(&self, precision: Option<Precision>, job: &Job) -> Result<Forecast> {
        let Design { size, .. } = self.design.as_ref().map_err(Clone::clone)?;
        let frontier_bytes = FRONTIER_BYTES_PER_VALUE * size.widest_layer * size.kept_share();
        self.lanes_with(frontier_bytes, frontier_bytes, precision, job)
    }

    /// The same on several ranks, each with the job's threads and memory. The time leaves out that of the network.
    #[cfg(feature = "cli")]
    pub fn lanes_on(&self, ranks: usize, precision: Option<Precision>, job: &Job) -> Result<(Forecast, Overhead)> {
        let design = self.design.as_ref().map_err(Clone::clone)?;
        let geometry = &design.geometry;
        let maps = &design.estimated_maps();
        let owners = &Owners::new(geometry, maps, ranks);
        // The leader has the largest multiset.
        let schedule = Schedule { geometry, maps, owners, rank: 0, slice_values: maps.slice_values() };
        let (own, overhead) = rayon::join(|| schedule.rehearse(0).length, || schedule.overhead(ranks));
        let all_bytes = FRONTIER_BYTES_PER_VALUE * design.size.widest_layer * design.size.kept_share();
        let alone = self.lanes_with(own as f64 * size_of::<u32>() as f64, all_bytes, precision, job)?;
        Ok((Forecast { seconds: alone.seconds * overhead.imbalance / ranks as f64, ..alone }, overhead))
    }

    /// With the bytes of one rank's frontier, and those of all.
    fn lanes_with(&self, own_bytes: f64, all_bytes: f64, precision: Option<Precision>, job: &Job) -> Result<Forecast> {
        let size = self.design.as_ref().map_err(Clone::clone)?.size;
        let memory = MemoryPlan::new(&size, own_bytes, job);
        let (core_seconds, disk_bytes) = self.lane_cost(precision)?;
        let seconds = core_seconds / job.threads as f64 * if memory.is_spilled { SPILLED_SLOWDOWN } else { 1.0 };
        // A checkpoint is coded to about half, and there are two while one is written.
        let checkpoints_bytes = if seconds > CHECKPOINT_INTERVAL.as_secs_f64() { all_bytes } else { 0.0 };
        Ok(Forecast {
            engine: Engine::Lanes,
            seconds,
            memory_bytes: BASE_MEMORY_BYTES + memory.heap_bytes,
            disk_bytes,
            peak_disk_bytes: disk_bytes + checkpoints_bytes + if memory.is_spilled { all_bytes } else { 0.0 },
        })
    }
}

fn share_of_32_bits(precision: Option<Precision>) -> f64 {
    precision.map_or(0.0, |precision| f64::from(u32::from(precision)) / 32.0)
}

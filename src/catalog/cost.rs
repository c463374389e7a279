//! What a share of a catalog will take, by arithmetic. The constants were fitted to measured builds.

use super::{Run, plan::Plan};
use crate::game::{Move, cells_of};
use crate::index::protoboard;
use crate::units;
use schemars::JsonSchema;
use serde::Serialize;

const EXACT_SECONDS_PER_PLACE: f64 = 10e-9;
const EXACT_SECONDS_PER_VALUE: f64 = 300e-9;
const DEPTH_SECONDS_PER_PLACE: f64 = 120e-9;
/// For an afterstate's value at depth 2, and the factor for each further move.
const SECONDS_PER_AFTERSTATE: f64 = 2e-6;
const GROWTH_PER_DEPTH: f64 = 25.0;
const SECONDS_PER_NODE: f64 = 10e-6;

/// What an enumeration will take. Disk and time are rough.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Forecast {
    /// The boards of this share, as a decimal string. For a share of whole values of t it is an average.
    #[serde(serialize_with = "decimal")]
    #[schemars(with = "String")]
    pub boards: u128,
    /// The shards of this share.
    pub shards: u64,
    /// Those among them that are already built.
    pub shards_built: u64,
    /// The disk still needed.
    pub disk_bytes: f64,
    /// The time still needed, on the threads given.
    pub seconds: f64,
    /// Whether the game has to be solved first. Disk and time include that.
    pub needs_solve: bool,
}

fn decimal<S: serde::Serializer>(number: &u128, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(number)
}

impl Plan {
    /// The boards that a run stands for.
    pub fn boards_of(&self, run: &Run) -> u128 {
        let walls = self.game.options().walls;
        if run.whole.reduced {
            let open = self.protoboards(run.whole.tiles, false).iter().filter(|&mask| mask & walls == 0).count();
            return open as u128 * self.ranking.boards_per_protoboard(run.whole.tiles);
        }
        self.segments(&run.whole).map(|segment| segment.locals.end - segment.locals.start).sum()
    }

    /// The core-seconds and the bytes for a share, from 0 to 1, of a run. `positions` are those of the solution.
    pub fn cost_of(&self, run: &Run, share: f64, positions: f64, effort: u64) -> (f64, f64) {
        let (tiles, places) = (run.whole.tiles, run.whole.len() as f64 * share);
        let symmetries = self.game.symmetries().len() as f64;
        let stored = places.min(self.boards_of(run) as f64 * share / if run.whole.reduced { symmetries } else { 1.0 });
        let width = self.kind.precision.bytes() as f64;
        let Some(depth) = self.kind.depth else {
            let room = self.game.options().budget.unwrap_or(self.game.size().cells());
            let all_places = self.ranking.ranks_with_tiles(room).end as f64 / symmetries;
            let values = if tiles > room { 0.0 } else { stored * (positions / all_places).min(1.0) };
            return (
                places * EXACT_SECONDS_PER_PLACE + values * EXACT_SECONDS_PER_VALUE,
                places / 200.0 + values * width * 0.7,
            );
        };
        let packed = |tiles: usize| {
            let masks = protoboard::with_tiles(self.game.size(), tiles)
                .iter()
                .filter(|&&mask| self.game.is_packed_toward(mask, Move::Left));
            masks.count() as f64 * self.ranking.boards_per_protoboard(tiles) as f64 / 2.0
        };
        // A share meets its afterstates again only as far as it covers their space.
        let distinct = |draws: f64, space: f64| if space > 3e7 { draws } else { space * -(-draws / space).exp_m1() };
        let valued = distinct(3.0 * stored, 1.2 * packed(tiles));
        let value_seconds = if depth == 1 {
            0.0
        } else {
            SECONDS_PER_AFTERSTATE * GROWTH_PER_DEPTH.powi(depth as i32 - 2) * (17 - tiles) as f64 / 12.0
        };

        let newest = |mask| cells_of(mask).filter(|cell| self.game.fits_afterstate(mask & !(1 << cell))).count() as f64;
        let sample: Vec<f64> = self
            .segments(&run.whole)
            .step_by((run.whole.len() / self.ranking.boards_per_protoboard(tiles) / 256).max(1) as usize)
            .map(|segment| newest(segment.mask))
            .collect();
        let new_tiles = sample.iter().sum::<f64>() / sample.len().max(1) as f64 * 2.0 / f64::from(self.ranking.radix());
        let proved = distinct(stored * new_tiles, packed(tiles - 1));
        let nodes = 0.2
            + (effort as f64).min(60.0)
            + (effort as f64).min(30.0 * tiles as f64 * (effort as f64).ln_1p() / 10.0) / 2.0;
        let bytes_per_value = width * [0.01, 0.1, 0.4][(depth as usize - 1).min(2)];
        (
            places * DEPTH_SECONDS_PER_PLACE + valued * value_seconds + proved * nodes * SECONDS_PER_NODE,
            stored * bytes_per_value + places / 100.0,
        )
    }
}

impl std::fmt::Display for Forecast {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} boards in {} shards", units::grouped(self.boards), units::grouped(self.shards))?;
        if self.shards_built > 0 {
            write!(f, ", {} of them built", units::grouped(self.shards_built))?;
        }
        let solving = if self.needs_solve { ", solving included" } else { "" };
        write!(f, ": about {} of disk and {}{solving}", units::bytes(self.disk_bytes), units::duration(self.seconds))
    }
}

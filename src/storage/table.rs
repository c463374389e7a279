//! The one way to read a solution, whatever its kind or format version.
//!
//! A kind of table looks up afterstates, lists its boards and checks its files. What follows from that for positions
//! and moves is written once, in `derived.rs`.

use super::{Encoding, Folder, Interval, Part, Proven, Scale, Thinning};
use crate::rules::game::{Board, Game, Moves, Slide};
use crate::sys::control::Job;
use crate::sys::error::{Advice, Error, Result};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{
    any::Any,
    panic::{RefUnwindSafe, UnwindSafe},
    path::PathBuf,
};

#[cfg(feature = "api")]
use super::Scan;
#[cfg(feature = "cli")]
use super::Upkeep;

// A build that never lists or checks a table asks nothing more of it.
#[cfg(not(feature = "api"))]
use Send as Scan;
#[cfg(not(feature = "cli"))]
use Sync as Upkeep;

/// No board has this tile sum. Some lists have a place for each sum up to a table's last.
const SUM_LIMIT: u32 = 1 << 24;

const LOOKUPS_PER_TASK: usize = 1024;

/// Enough for the largest table that preloads itself, and for reading it.
const PRELOADING_HEADROOM: u64 = 512 << 20;

/// What a table holds for one afterstate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lookup {
    /// Its value, within the table's error bound.
    Exact(f64),
    /// No game reaches it.
    Absent,
    /// Its value was left out for being at most this.
    AtMost(f64),
    /// A strategy is proven to get the lower of these bounds, and the value is likely near the estimate.
    Bounded { bounds: Interval, estimate: f64 },
    /// Its value was left out, and nothing is known of it.
    LeftOut,
}

impl Lookup {
    /// `None` if the table says nothing of the value.
    pub fn interval(self) -> Option<Interval> {
        match self {
            Self::Exact(value) => Some(Interval::at(value)),
            Self::AtMost(floor) => Some(Interval { lower: 0.0, upper: floor }),
            Self::Bounded { bounds, .. } => Some(bounds),
            Self::Absent | Self::LeftOut => None,
        }
    }

    pub fn estimate(self) -> Option<f64> {
        if let Self::Bounded { estimate, .. } = self { Some(estimate) } else { None }
    }
}

/// What a table holds for the moves of one position.
pub enum MoveLookup {
    Stored(Moves),
    /// An afterstate that has no exact value. It is below a floor only if all such are.
    Missing {
        afterstate: Board,
        found: Lookup,
    },
}

/// The two kinds of board in a layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Positions,
    Afterstates,
}

/// What a solve found. Counts are up to the game's symmetries.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Solved {
    /// The value of the start, before any rounding.
    pub value: f64,
    /// The reachable positions that are not won, lost ones included.
    pub positions: u64,
    /// The reachable positions that are not won and have no legal move.
    pub lost: u64,
    /// The afterstates stored.
    pub afterstates: u64,
    /// The greatest tile that play reaches, large tiles aside.
    pub top_tile: u32,
}

/// What every kind of table knows of itself without reading a block. Read it through the methods of [`Table`].
pub struct Overview {
    pub folder: Folder,
    pub scale: Scale,
    /// For values of the lane engine, the least exponent of a big tile.
    pub threshold: Option<u8>,
    /// A hash of where the table puts its boards, in which releases may differ. `None` if it is in an earlier format.
    pub layout: Option<u64>,
    pub thinning: Thinning,
    pub error_per_layer: f64,
    /// For a focused table, its lower bound.
    pub start_value: f64,
    /// The counts of the whole game, if its engine had any.
    pub solved: Option<Solved>,
    /// For a played table, the share of best-play games that never leave it.
    pub share_inside: Option<f64>,

    /// The tile sums that have a layer, in ascending order.
    pub sums: Vec<u32>,
    /// The values stored in each of those layers.
    pub layer_values: Vec<u64>,
    /// The files, in ascending order. Together they hold every layer.
    pub parts: Vec<Part>,
}

impl Overview {
    /// Fails unless the layers ascend, and each has a file with the table's scale.
    pub fn check(&self) -> Result<()> {
        let ascends = self.sums.is_sorted_by(|a, b| a < b);
        let has_file = |sum: u32| self.part_of(sum).is_some_and(|part| part.holds(sum) && part.scale == self.scale);
        if ascends && self.sums.iter().all(|&sum| sum < SUM_LIMIT && has_file(sum)) {
            return Ok(());
        }
        Err(Error::damaged(&self.folder.summary_path(), "its layers do not match its files"))
    }

    pub fn encoding(&self) -> Encoding {
        Encoding { precision: self.scale.precision, threshold: self.threshold, thinning: self.thinning }
    }

    /// What a stored number has beside its afterstate's value. The lane engine keeps scores with their potentials.
    pub fn offset_of(&self, afterstate: &Board) -> f64 {
        let has_potentials = self.threshold.is_some() && !self.scale.chance;
        if has_potentials { afterstate.potential() as f64 } else { 0.0 }
    }

    /// What the number stored for an afterstate says, once it is multiplied by the step.
    pub fn meaning(&self, stored: f64, afterstate: &Board) -> Lookup {
        match self.thinning.floor {
            Some(floor) if stored < floor => Lookup::AtMost(floor),
            _ => Lookup::Exact((stored - self.offset_of(afterstate)).max(0.0)),
        }
    }

    pub fn part_of(&self, sum: u32) -> Option<&Part> {
        self.parts.get(self.parts.partition_point(|part| part.last_sum < sum))
    }

    /// The files that share a layer.
    pub fn parts_of(&self, sum: u32) -> &[Part] {
        let from = &self.parts[self.parts.partition_point(|part| part.last_sum < sum)..];
        &from[..from.iter().take_while(|part| part.holds(sum)).count()]
    }
}

/// A finished solution.
pub trait Table: Scan + Upkeep + Any + Send + Sync + UnwindSafe + RefUnwindSafe {
    fn overview(&self) -> &Overview;

    /// `None` unless the table is a focused one, whose values are only bounds.
    fn proven(&self) -> Option<Proven> {
        None
    }

    /// An afterstate may be given in any of its images.
    fn lookup(&self, afterstate: &Board) -> Result<Lookup>;

    /// The lookups of a position's four moves at once, if the table is in memory, where they can wait for it together.
    fn lookup_together(&self, _slides: &[Option<Slide>; 4]) -> Option<[Lookup; 4]> {
        None
    }

    /// Looks up many afterstates with one tile sum, on every thread. Each of `keys` stands for the board that `board`
    /// makes of it.
    fn lookup_all(&self, keys: &[u64], board: &(dyn Fn(u64) -> Board + Sync)) -> Result<Vec<Lookup>> {
        keys.par_iter().with_min_len(LOOKUPS_PER_TASK).map(|&key| self.lookup(&board(key))).collect()
    }

    /// Whether some game makes this afterstate by a move, if the table keeps that apart from its values.
    fn is_reached(&self, _afterstate: &Board) -> Result<Option<bool>> {
        Ok(None)
    }

    /// The files that it has beside its summary and its parts, each with its size.
    fn other_files(&self) -> Result<Vec<(PathBuf, u64)>> {
        Ok(Vec::new())
    }

    /// Bounds the memory that lookups keep, in place of any earlier bound.
    fn limit_caches(&self, bytes: u64);

    /// Opens one file, checks that it belongs here, and gives its size. It reads no block.
    fn file_bytes(&self, part: &Part) -> Result<u64>;

    /// The size of whatever the summary holds beside its description.
    fn index_bytes(&self) -> u64 {
        0
    }

    /// Decodes everything into memory, after which no lookup reads a file.
    fn preload(&self, job: &Job) -> Result<()>;

    /// Says that about this many positions will now be asked for.
    fn prepare_for(&self, _positions: usize) -> Result<()> {
        Ok(())
    }

    /// Says that this many games will now be played by it.
    #[cfg(feature = "cli")]
    fn prepare_for_games(&self, _games: u64, _job: &Job) -> Result<()> {
        Ok(())
    }
}

impl dyn Table {
    pub fn folder(&self) -> &Folder {
        &self.overview().folder
    }

    pub fn game(&self) -> &Game {
        self.folder().game()
    }

    pub fn scale(&self) -> Scale {
        self.overview().scale
    }

    pub fn encoding(&self) -> Encoding {
        self.overview().encoding()
    }

    pub fn thinning(&self) -> Thinning {
        self.overview().thinning
    }

    pub fn share_inside(&self) -> Option<f64> {
        self.overview().share_inside
    }

    pub fn is_whole(&self) -> bool {
        self.thinning().is_whole()
    }

    pub fn is_focused(&self) -> bool {
        self.thinning().focus.is_some()
    }

    /// As messages call a table that is not whole.
    pub fn kind_name(&self) -> &'static str {
        if self.is_focused() { "focused" } else { "thin" }
    }

    /// The counts of the whole game, if the table's engine had any.
    pub fn solved(&self) -> Option<Solved> {
        self.overview().solved
    }

    /// The number that this table stores for an afterstate with this value, times the step.
    pub fn stored_form(&self, value: f64, afterstate: &Board) -> f64 {
        let offset = self.overview().offset_of(afterstate);
        let step = self.scale().step();
        // A value that was raised to 0 must not come out above it.
        if offset == 0.0 { value } else { ((value + offset) / step).floor() * step }
    }

    /// The most error that computing one layer adds to those above it. It is 0 for values computed in 64 bits.
    pub fn error_per_layer(&self) -> f64 {
        self.overview().error_per_layer
    }

    pub fn computing_error(&self) -> f64 {
        self.error_per_layer() * self.sums().len() as f64
    }

    /// The lane engine stores no start that is given as an afterstate. That is valued from rounded values, and rounded
    /// again.
    pub fn storing_error(&self) -> f64 {
        let is_from_lanes = self.error_per_layer() > 0.0;
        let roundings = if is_from_lanes && !self.game().options().after.is_empty() { 2.0 } else { 1.0 };
        roundings * self.scale().error_bound()
    }

    /// The most that storing and computing together have changed a value.
    pub fn error_bound(&self) -> f64 {
        self.storing_error() + self.computing_error()
    }

    /// The value of the start, before any rounding.
    pub fn start_value(&self) -> f64 {
        self.overview().start_value
    }

    pub fn stored_values(&self) -> u64 {
        self.overview().layer_values.iter().sum()
    }

    pub fn stored_values_in(&self, sum: u32) -> u64 {
        self.sums().binary_search(&sum).map_or(0, |layer| self.overview().layer_values[layer])
    }

    /// The tile sums that have a layer, in ascending order.
    pub fn sums(&self) -> &[u32] {
        &self.overview().sums
    }

    pub fn parts(&self) -> &[Part] {
        &self.overview().parts
    }

    /// The file that holds a layer, or else the summary.
    pub fn path_of(&self, sum: u32) -> PathBuf {
        let part = self.overview().part_of(sum);
        part.map_or_else(|| self.folder().summary_path(), |part| part.path_in(self.folder()))
    }

    /// For a job that will look up much of the table. What that keeps in memory stays within the job's headroom.
    pub fn prepare_for_sweep(&self, job: &Job) -> Result<()> {
        self.limit_caches(job.headroom());
        if job.headroom() >= PRELOADING_HEADROOM { self.prepare_for(usize::MAX) } else { Ok(()) }
    }

    pub fn require_whole(&self, work: &str) -> Result<()> {
        if self.is_whole() {
            return Ok(());
        }
        let path = self.folder().path().display();
        let problem =
            format!("{work} needs every value, and {path} is a {} table ({})", self.kind_name(), self.thinning());
        Err(Error::invalid(problem).advise(Advice::UseWholeTable))
    }

    /// Whether the table says of every board whether games reach it.
    #[cfg(feature = "api")]
    pub fn decides_reachability(&self) -> bool {
        self.solved().is_some() && self.thinning().played.is_none()
    }

    pub fn holds_only_reachable(&self) -> bool {
        self.overview().threshold.is_none() || self.thinning().played.is_some()
    }

    /// Fails unless the table has the value of every board that games reach, and says which those are.
    pub fn require_counts(&self, work: &str) -> Result<Solved> {
        self.require_whole(work)?;
        self.solved().ok_or_else(|| {
            let path = self.folder().path().display();
            let problem =
                format!("{work} must know which boards games reach, and the lane table in {path} does not say");
            let task = self.folder().task("solve").with("reachability", "");
            Error::invalid(problem).advise(Advice::Run("to add that, run".into(), task))
        })
    }
}

//! How large a game is at each threshold, and so which threshold is the fastest. It is found by counting alone.
//!
//! A low threshold gives wide rows, whose tables of lanes outgrow the caches. A high one gives many narrow rows, each
//! of which has its overhead. The constants are rough fits to measured solves.

use super::{
    Atlas, Family, Geometry, Multiset, Plan,
    census::{Census, LONGEST_LINE},
    geometry::THRESHOLDS,
    group::Group,
    multiset::LEAST_BIG_EXPONENT,
    plan::first_afterstates,
    rows::Rows,
};
use crate::rules::game::{Board, Game, Move, tile_of};
use crate::sys::error::{Advice, Error, ErrorKind, Result, ensure};
use rustc_hash::FxHashMap;

/// Core-seconds for each value of the estimate.
const SECONDS_PER_VALUE: f64 = 3.7e-9;
/// For each lane of each group, whose lists of lanes must be made or fetched from memory.
const SECONDS_PER_LANE: f64 = 260e-9;
/// For each row of each group, and each big tile there that could merge or cell that a budget keeps empty.
const SECONDS_PER_BRANCH: f64 = 400e-9;
/// For each row of each family: listing it, and its edges.
const SECONDS_PER_SKELETON: f64 = 2.5e-6;

/// What the maps of lanes take, for each lane of each permutation.
const MAP_BYTES_PER_LANE: f64 = 0.5;

/// What a row's edges take in a game that fills its board. A roomy one has more positions for each row, by this power of
/// its crowding.
const EDGE_BYTES_PER_ROW: f64 = 330.0;
const ROOMY_EDGES_POWER: f64 = -0.5;

/// About this share of the edges take part in any one slice.
const FAMILIES_IN_USE: f64 = 0.06;

/// The rows are narrowed if there are no more than this, or if each has at least so many values.
const FEW_SKELETONS: f64 = 2e4;
const NARROWED_VALUES_PER_SKELETON: f64 = 2000.0;

/// About this share of the rows outlasts that, and this share of all rows are first rows.
const NARROWED_SHARE: f64 = 0.75;
const FIRST_ROW_SHARE: f64 = 0.75;

/// A guess of this many positions shows a game to be out of reach, without planning it.
const HOPELESS_POSITIONS: f64 = 1e16;

/// A lane is numbered in 32 bits, with room for its padding.
const MAX_WIDTH: u64 = i32::MAX as u64;

/// Estimates, good to within some tens of percent.
#[derive(Clone, Copy, Debug, Default)]
pub struct DesignSize {
    /// The values of all rows that the census allows.
    pub values: f64,
    pub widest_layer: f64,
    /// The lanes of the widest row.
    pub widest_row: f64,
    /// The rows of all families.
    pub skeletons: f64,
    /// Whether following the skeletons through a game saves more than it takes.
    pub is_worth_narrowing: bool,
    /// The groups of all layers.
    groups: f64,
    /// Without writing a table.
    pub core_seconds: f64,
    /// What the atlas would hold of each if it never let any go.
    edges_bytes: f64,
    maps_bytes: f64,
}

impl DesignSize {
    /// The rows that a solve has, as a share of those of the census.
    pub fn kept_share(&self) -> f64 {
        if self.is_worth_narrowing { NARROWED_SHARE } else { 1.0 }
    }

    pub fn stored_values(&self) -> f64 {
        self.values * self.kept_share() * FIRST_ROW_SHARE
    }

    /// What an atlas with this bound comes to hold.
    pub fn cached_bytes(&self, bound: f64) -> f64 {
        let edges_bound = Atlas::edges_share(bound as u64) as f64;
        self.edges_bytes.min(edges_bound) + self.maps_bytes.min(bound - edges_bound)
    }

    pub fn rows_bytes(&self) -> f64 {
        self.skeletons * Rows::BYTES
    }

    pub fn groups_bytes(&self) -> f64 {
        self.groups * (size_of::<Group>() + size_of::<Multiset>()) as f64
    }

    /// A slice uses only the families whose small tiles make up its sum with some big ones.
    pub fn edges_in_use_bytes(&self) -> f64 {
        self.edges_bytes * FAMILIES_IN_USE
    }
}

/// A game split at one threshold.
pub struct Design {
    pub geometry: Geometry,
    pub plan: Plan,
    pub size: DesignSize,
}

impl Design {
    /// Fails, with the reason, for the few games that the lane engine cannot solve at any size.
    pub fn check(game: &Game) -> Result<()> {
        let least_goal = tile_of(LEAST_BIG_EXPONENT);
        ensure!(
            game.options().goal.is_none_or(|goal| goal >= least_goal),
            "the lane engine needs a goal of {least_goal} or more"
        );
        let longest_line = Move::ALL.iter().flat_map(|&direction| game.lines(direction)).map(Vec::len).max();
        ensure!(longest_line <= Some(LONGEST_LINE), "the lane engine takes lines of at most {LONGEST_LINE} cells");
        Ok(())
    }

    /// The fastest design, or that with the given threshold.
    pub fn choose(game: &Game, threshold: Option<u8>) -> Result<Self> {
        Self::check(game)?;
        let too_large = || {
            Error::new(ErrorKind::DoesNotFit, format!("{game} is far too large for the lane engine"))
                .advise(Advice::SmallerGame)
        };
        if game.estimated_positions() > HOPELESS_POSITIONS {
            return Err(too_large());
        }
        if let Some((goal, least_big_tile)) = game.options().goal.zip(threshold.map(tile_of)) {
            ensure!(
                goal >= least_big_tile,
                "the goal must be among the tiles in lanes, which start at {least_big_tile}"
            );
        }
        let first_afterstates = first_afterstates(game);
        // The goal must be a big tile, so that a skeleton never wins.
        let is_allowed = |&candidate: &u8| {
            threshold.is_none_or(|wanted| wanted == candidate)
                && game.options().goal.is_none_or(|goal| tile_of(candidate) <= goal)
        };
        let mut best: Option<Self> = None;
        for candidate in THRESHOLDS.filter(is_allowed) {
            let Some(design) = Self::new(game, candidate, &first_afterstates) else { continue };
            // The cost falls and then rises.
            if best.as_ref().is_some_and(|best| best.size.core_seconds <= design.size.core_seconds) {
                break;
            }
            best = Some(design);
        }
        best.ok_or_else(too_large)
    }

    /// The groups of every layer, with their rows estimated.
    #[cfg(feature = "cli")]
    pub fn estimated_maps(&self) -> super::LayerMaps {
        use super::{LayerMaps, RowCounts};
        let census = Census::new(&self.geometry);
        let kept = self.size.kept_share();
        let counts_of = |family: Family| {
            let rows = kept * census.estimate(family);
            RowCounts { rows: rows.ceil() as usize, sources: (rows * FIRST_ROW_SHARE).ceil() as usize }
        };
        LayerMaps::new(&self.plan, self.plan.sums(&self.geometry.game), counts_of)
    }

    fn new(game: &Game, threshold: u8, first_afterstates: &[Board]) -> Option<Self> {
        let geometry = Geometry::new(game, threshold)?;
        let census = Census::new(&geometry);
        let plan = Plan::new(&geometry, &census, first_afterstates)?;
        let size = measure(&geometry, &census, &plan);
        (size.widest_row <= MAX_WIDTH as f64).then_some(Self { geometry, plan, size })
    }
}

fn measure(geometry: &Geometry, census: &Census, plan: &Plan) -> DesignSize {
    let mut size = DesignSize::default();
    let always_empty = geometry.places() - geometry.room();
    let mut shapes: FxHashMap<Multiset, f64> = FxHashMap::default();
    for (&sum, groups) in &plan.0 {
        let mut layer = 0.0;
        for &tiles in groups {
            let rows = census.estimate(Family::of(tiles, sum));
            let width = tiles.width() as f64;
            let branches = tiles.len() - tiles.kinds().count() + always_empty;
            size.core_seconds += rows * (width * SECONDS_PER_VALUE + branches as f64 * SECONDS_PER_BRANCH);
            size.core_seconds += width * SECONDS_PER_LANE;
            size.widest_row = size.widest_row.max(width);
            layer += rows * width;
            shapes.insert(Atlas::bundling(tiles).shape.counts, width);
        }
        size.groups += groups.len() as f64;
        size.values += layer;
        size.widest_layer = size.widest_layer.max(layer);
    }
    size.skeletons = plan.families().into_iter().map(|family| census.estimate(family)).sum();
    size.core_seconds += size.skeletons * SECONDS_PER_SKELETON;
    // With only 2s and 4s in the skeletons, next to none is ruled out.
    let most_narrowed = FEW_SKELETONS.max(size.values / NARROWED_VALUES_PER_SKELETON);
    size.is_worth_narrowing = geometry.threshold > LEAST_BIG_EXPONENT && size.skeletons <= most_narrowed;
    size.edges_bytes =
        size.skeletons * size.kept_share() * EDGE_BYTES_PER_ROW * geometry.game.crowding().powf(ROOMY_EDGES_POWER);

    // A shape has a permutation for each view of each placing of its slots, up to symmetry.
    let free_places = geometry.places() - geometry.kept_tiles;
    let placings =
        |slots: usize| Multiset::default().with(0, slots).with(1, (free_places - slots).min(15)).width() as f64;
    let views_per_placing = geometry.views.len() as f64 / geometry.images().count() as f64;
    let permutations: f64 = shapes.iter().map(|(shape, width)| width * placings(shape.len()) * views_per_placing).sum();
    size.maps_bytes = permutations * MAP_BYTES_PER_LANE;
    size
}

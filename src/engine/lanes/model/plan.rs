//! Which groups each layer has, found by following the tiles alone, with geometry ignored.
//!
//! This takes the place of a forward pass. It is closed: whatever can follow any board of a planned group is in a
//! planned group, or won. So every stored value is exact, and a board outside the plan is proved unreachable.

use super::{Family, Geometry, Multiset, census::Census, multiset::kind_of};
use crate::rules::game::{Board, Game, MAX_CELLS, MAX_EXPONENT, tile_of};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::collections::{BTreeMap, BTreeSet};

/// A game with more groups is far too large to solve, and planning it would itself take long.
const MAX_GROUPS: usize = 4_000_000;

/// With less than this, no merge can pass the greatest tile.
const SUM_LIMIT: u32 = 2 << MAX_EXPONENT;

/// By tile sum, the big tiles of each group of afterstates, in ascending order. No layer is empty.
pub struct Plan(pub BTreeMap<u32, Vec<Multiset>>);

struct Planner<'a> {
    geometry: &'a Geometry,
    census: &'a Census,
    waiting: BTreeMap<u32, FxHashSet<Multiset>>,
}

impl Plan {
    /// `first_afterstates` are those of the game's first move. `None` if the game is too large.
    pub(super) fn new(geometry: &Geometry, census: &Census, first_afterstates: &[Board]) -> Option<Self> {
        let mut planner = Planner { geometry, census, waiting: BTreeMap::new() };
        for afterstate in first_afterstates {
            let split = geometry.split(afterstate, &geometry.views[0])?;
            planner.add(afterstate.tile_sum(), Multiset::of(&split.order));
        }
        let mut layers = BTreeMap::new();
        let mut groups = 0;
        while let Some((sum, found)) = planner.waiting.pop_first() {
            groups += found.len();
            if groups > MAX_GROUPS || sum + 4 >= SUM_LIMIT {
                return None;
            }
            let mut layer: Vec<Multiset> = found.into_iter().collect();
            layer.sort_unstable();
            for &tiles in &layer {
                planner.add_successors(sum, tiles);
            }
            layers.insert(sum, layer);
        }
        Some(Self(layers))
    }

    pub fn layer(&self, sum: u32) -> &[Multiset] {
        self.0.get(&sum).map_or(&[], Vec::as_slice)
    }

    /// With the groups that are won too, which need no values.
    pub fn with_won(&self, geometry: &Geometry) -> Self {
        let game = &geometry.game;
        let mut layers = self.0.clone();
        let mut add_if_won = |sum: u32, tiles: Multiset| {
            if geometry.is_won(tiles) {
                layers.entry(sum).or_default().push(tiles);
            }
        };
        for (tiles, family) in self.groups() {
            for sum in game.new_exponents().map(|exponent| tiles.tile_sum() + family.small_sum + tile_of(exponent)) {
                geometry.successors(tiles, sum).into_iter().for_each(|result| add_if_won(sum, result));
            }
        }
        for afterstate in first_afterstates(game) {
            if let Some(split) = geometry.split(&afterstate, &geometry.views[0]) {
                add_if_won(afterstate.tile_sum(), Multiset::of(&split.order));
            }
        }
        for layer in layers.values_mut() {
            layer.sort_unstable();
            layer.dedup();
        }
        Self(layers)
    }

    /// Every tile sum that a board of the game can have.
    pub fn sums(&self, game: &Game) -> BTreeSet<u32> {
        let mut sums: BTreeSet<u32> = self.0.keys().flat_map(|&sum| [sum, sum + 2, sum + 4]).collect();
        sums.extend(game.first_positions().iter().map(|(position, _)| position.tile_sum()));
        sums.extend(game.start_afterstates().iter().map(|(afterstate, _)| afterstate.tile_sum()));
        sums
    }

    /// Every group, as its tiles and its family.
    pub fn groups(&self) -> impl Iterator<Item = (Multiset, Family)> {
        self.0.iter().flat_map(|(&sum, layer)| layer.iter().map(move |&tiles| (tiles, Family::of(tiles, sum))))
    }

    pub fn families(&self) -> Vec<Family> {
        let families: FxHashSet<Family> = self.groups().map(|(_, family)| family).collect();
        let mut families: Vec<Family> = families.into_iter().collect();
        families.sort_unstable();
        families
    }
}

impl Planner<'_> {
    fn add(&mut self, sum: u32, tiles: Multiset) {
        if !self.geometry.is_won(tiles) && self.census.estimate(Family::of(tiles, sum)) > 0.0 {
            self.waiting.entry(sum).or_default().insert(tiles);
        }
    }

    fn add_successors(&mut self, sum: u32, tiles: Multiset) {
        let geometry = self.geometry;
        for sum in geometry.game.new_exponents().map(|exponent| sum + tile_of(exponent)) {
            geometry.successors(tiles, sum).into_iter().for_each(|result| self.add(sum, result));
        }
    }
}

impl Geometry {
    /// The big tiles that a slide might leave of a position with these, and with this tile sum.
    pub fn successors(&self, tiles: Multiset, sum: u32) -> Vec<Multiset> {
        if sum > self.game.last_playable_sum() {
            return Vec::new();
        }
        let born_tile = tile_of(self.threshold);
        let free_cells = self.room() - self.kept_tiles - tiles.len();
        let small_sum = sum - tiles.tile_sum();
        // Each birth takes two cells, and the other small tiles must fit beside them.
        let fits = |&births: &usize| {
            2 * births + fewest_tiles(small_sum - births as u32 * born_tile, born_tile / 2) <= free_cells
        };
        let merged = tiles.after_merges();
        let with_births = |births| merged.iter().map(move |result| result.with(kind_of(self.threshold), births));
        (0..=(small_sum / born_tile) as usize).filter(fits).flat_map(with_births).collect()
    }
}

/// The fewest tiles, none above `greatest`, that make a sum.
fn fewest_tiles(sum: u32, greatest: u32) -> usize {
    (sum / greatest + (sum % greatest).count_ones()) as usize
}

/// One afterstate of the first move for each multiset of tiles.
pub(super) fn first_afterstates(game: &Game) -> Vec<Board> {
    let sorted_afterstates = |(position, _): (Board, f64)| {
        let mut afterstates: Vec<Board> = game.slides(&position).map(|(_, slide)| slide.afterstate).collect();
        afterstates.dedup_by_key(|afterstate| sorted_tiles(afterstate));
        afterstates
    };
    let mut afterstates: Vec<Board> =
        game.first_positions().into_par_iter().flat_map_iter(sorted_afterstates).collect();
    afterstates.par_sort_by_cached_key(sorted_tiles);
    afterstates.dedup_by_key(|afterstate| sorted_tiles(afterstate));
    afterstates
}

fn sorted_tiles(board: &Board) -> [u8; MAX_CELLS] {
    let mut tiles = board.cells;
    tiles.sort_unstable();
    tiles
}

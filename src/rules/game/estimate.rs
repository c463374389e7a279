//! A guess at a game's size, before it is solved.
//!
//! It counts the ways to place three kinds of tile: large ones, frozen ones that can never be matched, and small ones.

use super::{Game, LARGE};

/// In solved games from 2x4 to 3x4, about this share of the boards that fit are reachable.
const REACHABLE_SHARE: f64 = 0.1;

fn choose(n: usize, k: usize) -> f64 {
    (0..k).map(|i| n.saturating_sub(i) as f64 / (i + 1) as f64).product()
}

impl Game {
    /// The kinds of small tile that it has, as a share of those that its board could hold.
    pub(crate) fn crowding(&self) -> f64 {
        let options = self.options();
        let most_kinds = (options.most_tiles().saturating_sub(options.large_count()) + 1) as f64;
        options.goal_exponent().map_or(1.0, |exponent| (f64::from(exponent - 1) / most_kinds).min(1.0))
    }

    /// The number of positions, to within an order of magnitude or two.
    pub(crate) fn estimated_positions(&self) -> f64 {
        let options = self.options();
        let cells = options.open_cells().count_ones() as usize;
        let room = options.budget.map_or(cells, |budget| budget.min(cells));
        let large = options.large_count();
        let frozen_by_start = options.given_starts().map(|start| frozen_tiles(start.exponents(), room - large));
        let frozen = frozen_by_start.min().unwrap_or(0);
        let free = room - large - frozen;

        let pinned = options.keep.iter().map(|mask| mask.count_ones() as usize).min().unwrap_or(0);
        let large_placings = options.keep.len().max(1) as f64 * choose(cells - pinned, large - pinned);
        let frozen_placings: f64 = (0..frozen).map(|placed| (cells - large - placed) as f64).product();

        let kinds = match options.goal_exponent() {
            Some(exponent) => (exponent as usize - 1).min(free + 1),
            None => free + 1,
        };
        let placings_of = |tiles: usize| choose(cells - large - frozen, tiles) * (kinds as f64).powi(tiles as i32);
        let small_placings: f64 = (0..=free).map(placings_of).sum();

        // Tiles crowd a formation more, because it limits the moves.
        let share = if options.keep.is_empty() { REACHABLE_SHARE } else { 2.0 * REACHABLE_SHARE };
        share * large_placings * frozen_placings * small_placings / self.symmetries().len() as f64
    }
}

/// How many of a start's top tiles are too large to be matched in the room that they leave.
fn frozen_tiles(exponents: &[u8], room: usize) -> usize {
    let mut tiles: Vec<u8> = exponents.iter().copied().filter(|&exponent| exponent != 0 && exponent != LARGE).collect();
    tiles.sort_unstable_by(|a, b| b.cmp(a));
    let out_of_reach = |&count: &usize| usize::from(tiles[count - 1]) > room - count + 1;
    (1..=tiles.len()).rev().find(out_of_reach).unwrap_or(0)
}

//! A rough fit to what the bitmap engine takes for each position of a game.

use crate::rules::game::{Game, MAX_CELLS};
use crate::rules::kernel::Layout;

/// Below this crowding, a game is so often won that its values repeat, and they shrink by this power.
const LEAST_CROWDING_OF_FULL_SIZE: f64 = 0.65;
const ROOMY_DISK_POWER: f64 = 4.5;

/// A position's core-seconds, and its bytes of memory in the widest layer, if so many cells vary at the most. The model
/// finds boards in three ways.
const COSTS_PER_POSITION: [(u32, f64, f64); 3] = [(10, 120e-9, 50.0), (12, 160e-9, 50.0), (u32::MAX, 300e-9, 80.0)];
/// On disk: for the board, and for a value that seldom repeats.
const BOARD_BYTES_PER_POSITION: f64 = 0.3;
const VALUE_BYTES_PER_POSITION: f64 = 1.3;

/// The size of a game's values, as a share of that of values that seldom repeat. Large tiles make any goal hard.
pub fn share_of_full_size(game: &Game) -> f64 {
    let crowding = if game.options().large_count() > 0 { 1.0 } else { game.crowding() };
    (crowding / LEAST_CROWDING_OF_FULL_SIZE).min(1.0).powf(ROOMY_DISK_POWER)
}

/// The cells that a tile budget keeps empty. A new tile can appear on each of them.
pub fn always_empty(game: &Game) -> f64 {
    let cells = game.options().open_cells().count_ones() as usize;
    game.options().budget.map_or(0, |budget| cells.saturating_sub(budget)) as f64
}

fn costs_per_position(game: &Game) -> (f64, f64) {
    let varying = Layout::for_game(game).varying_cells().count_ones();
    let (_, seconds, bytes) =
        COSTS_PER_POSITION.into_iter().find(|&(most, ..)| varying <= most).expect("the last takes any");
    (seconds, bytes)
}

/// The bitmap engine's core-seconds and bytes of disk for so many positions. Under a budget, many are lost at once.
pub fn bitmap_cost(game: &Game, positions: f64) -> (f64, f64) {
    let seconds = costs_per_position(game).0 / (1.0 + always_empty(game) / MAX_CELLS as f64);
    let bytes = BOARD_BYTES_PER_POSITION + VALUE_BYTES_PER_POSITION * share_of_full_size(game);
    (positions * seconds, positions * bytes / (1.0 + always_empty(game)))
}

/// Its bytes of memory, if the widest layer has so many positions.
pub fn bitmap_memory(game: &Game, widest: f64) -> f64 {
    widest * costs_per_position(game).1
}

/// A quick guess at the bitmap engine's core-seconds and bytes of disk, good to an order of magnitude.
pub fn estimated_cost(game: &Game) -> (f64, f64) {
    bitmap_cost(game, game.estimated_positions())
}

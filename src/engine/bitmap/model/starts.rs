//! The starts as the bitmap engine meets them: packed, and by layer.

use crate::rules::game::Board;
use crate::rules::kernel::Kernel;
use crate::storage::Side;
use std::collections::BTreeMap;

/// The starts with one tile sum. A board may be listed twice.
#[derive(Default)]
pub struct LayerStarts {
    pub boards: Vec<u64>,
    pub chances: Vec<f64>,
}

/// A game starts from positions or from afterstates, never both.
pub struct Starts {
    side: Side,
    by_sum: BTreeMap<u32, LayerStarts>,
    least_potential: u64,
}

impl Starts {
    pub fn new(kernel: &Kernel) -> Self {
        let afterstates = kernel.game.start_afterstates();
        let side = if afterstates.is_empty() { Side::Positions } else { Side::Afterstates };
        let boards: Vec<(Board, f64)> =
            if afterstates.is_empty() { kernel.game.start_positions() } else { afterstates };
        let mut by_sum: BTreeMap<u32, LayerStarts> = BTreeMap::new();
        for (board, chance) in &boards {
            let layer = by_sum.entry(board.tile_sum()).or_default();
            layer.boards.push(kernel.layout.pack_canonical(board).expect("check_solvable has seen the starts"));
            layer.chances.push(*chance);
        }
        let least_potential = boards.iter().map(|(board, _)| board.potential()).min().unwrap_or(0);
        Self { side, by_sum, least_potential }
    }

    pub fn at(&self, side: Side, sum: u32) -> Option<&LayerStarts> {
        self.by_sum.get(&sum).filter(|_| side == self.side)
    }

    /// The first layer with a start, from this sum on.
    pub fn next_sum(&self, least: u32) -> Option<u32> {
        self.by_sum.range(least..).next().map(|(&sum, _)| sum)
    }

    pub fn least_potential(&self) -> u64 {
        self.least_potential
    }
}

//! The starts as the solver meets them: packed, and by layer.

use crate::game::{ALMOST_ONE, ALMOST_ZERO, Board};
use crate::kernel::Kernel;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct LayerStarts {
    pub boards: Vec<u64>,
    pub chances: Vec<f64>,
}

pub struct Starts {
    pub positions: BTreeMap<u32, LayerStarts>,
    pub afterstates: BTreeMap<u32, LayerStarts>,
    pub least_potential: u64,
}

impl Starts {
    pub fn new(kernel: &Kernel) -> Self {
        let mut least_potential = u64::MAX;
        let mut by_layer = |starts: Vec<(Board, f64)>| {
            let mut layers = BTreeMap::<u32, LayerStarts>::new();
            for (board, chance) in starts {
                least_potential = least_potential.min(board.potential());
                let layer = layers.entry(board.tile_sum()).or_default();
                layer.boards.push(kernel.layout.pack_canonical(&board).expect("check_solvable has seen the starts"));
                layer.chances.push(chance);
            }
            layers
        };
        let (positions, afterstates) =
            (by_layer(kernel.game.start_positions()), by_layer(kernel.game.start_afterstates()));
        Self { positions, afterstates, least_potential }
    }

    /// The first layer with a start, from this sum on.
    pub fn next_sum(&self, least: u32) -> Option<u32> {
        [&self.positions, &self.afterstates].iter().filter_map(|layers| Some(*layers.range(least..).next()?.0)).min()
    }
}

/// The mean value of the starts met so far.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct StartValue {
    weighted: f64,
    weight: f64,
    any_above_zero: bool,
    any_below_one: bool,
}

impl StartValue {
    pub fn add(&mut self, value: f64, chance: f64) {
        self.weighted += value * chance;
        self.weight += chance;
        self.any_above_zero |= value > 0.0;
        self.any_below_one |= value < 1.0;
    }

    pub fn mean(&self, is_chance: bool) -> f64 {
        let mean = self.weighted / self.weight;
        if is_chance && self.any_above_zero && self.any_below_one { mean.clamp(ALMOST_ZERO, ALMOST_ONE) } else { mean }
    }
}

//! Expectimax on a weighted sum of the tiles, and learning the weights.

use super::{Dice, Player, best_by};
use crate::error::Result;
use crate::game::tile_of;
use crate::game::{Board, Game, Move, Size};

/// Yiyuan Lee's matrix.
const STANDARD: [[f64; 4]; 4] = [
    [0.135759, 0.121925, 0.102812, 0.099937],
    [0.0997992, 0.0888405, 0.076711, 0.0724143],
    [0.060654, 0.0562579, 0.037116, 0.0161889],
    [0.0125498, 0.00992495, 0.00575871, 0.00335193],
];

const OPENING_MOVES: usize = 13;
const GAMES_PER_ROUND: usize = 200;
const LEARNING_RATE: f64 = 0.1;
const DISCOUNT: f64 = 0.9;
const EXPLORATION: f64 = 0.3;

pub struct Weights {
    /// One a cell, in reading order.
    pub weights: Vec<f64>,
    pub depth: u32,
}

/// The standard matrix, stretched or shrunk to a size.
pub fn standard(size: Size) -> Vec<f64> {
    let between = |index: usize, count: usize, value: &dyn Fn(usize) -> f64| {
        let at = 3.0 * index as f64 / (count - 1).max(1) as f64;
        value(at as usize) * (1.0 - at.fract()) + value(at.ceil() as usize) * at.fract()
    };
    let weight = |cell: usize| {
        between(cell / size.columns(), size.rows(), &|row| {
            between(cell % size.columns(), size.columns(), &|column| STANDARD[row][column])
        })
    };
    (0..size.cells()).map(weight).collect()
}

fn weigh(weights: &[f64], board: &Board) -> f64 {
    weights.iter().zip(board.exponents()).map(|(weight, &exponent)| weight * f64::from(tile_of(exponent))).sum()
}

impl Weights {
    /// A game that ends before the horizon is worth nothing.
    fn worth(&self, game: &Game, afterstate: &Board, depth: u32) -> f64 {
        if depth == 0 || game.is_won(afterstate) {
            return weigh(&self.weights, afterstate);
        }
        let best = |position: &Board| {
            game.slides(position).map(|(_, slide)| self.worth(game, &slide.afterstate, depth - 1)).fold(0.0, f64::max)
        };
        game.spawns(afterstate).map(|(position, chance)| chance * best(&position)).sum()
    }
}

impl Player for Weights {
    fn choose(&self, game: &Game, position: &Board, _: u64) -> Result<Move> {
        best_by(game, position, |_, slide| self.worth(game, &slide.afterstate, self.depth - 1))
    }

    fn policy_seconds(&self) -> Option<f64> {
        Some(0.3e-6 * 15f64.powi(self.depth as i32 - 1))
    }
}

/// The cells of the row or column that lies `inset` from the side that a move points at.
fn edge(size: Size, side: Move, inset: usize) -> impl Iterator<Item = usize> {
    (0..size.cells()).filter(move |cell| {
        let (row, column) = (cell / size.columns(), cell % size.columns());
        inset == [column, size.columns() - 1 - column, row, size.rows() - 1 - row][side as usize]
    })
}

/// Learns weights by Q-learning on the opening moves.
pub fn learn(game: &Game, rounds: u64, seed: u64) -> Vec<f64> {
    let (size, starts) = (game.size(), super::play::Starts::new(game));
    let mut weights = vec![1.0 / size.cells() as f64; size.cells()];
    for round in 0..rounds {
        let (dice, mut table) = (&mut Dice::new(seed, round), [[0.0; 4]; OPENING_MOVES + 1]);
        for _ in 0..GAMES_PER_ROUND {
            let mut position = starts.draw(dice);
            for state in 0..OPENING_MOVES {
                let explores = dice.unit() < EXPLORATION;
                let merit =
                    |direction: Move, _: &_| if explores { dice.unit() } else { table[state][direction as usize] };
                let Some((direction, slide)) = best_by(game, &position, merit)
                    .ok()
                    .and_then(|direction| Some((direction, game.slide(&position, direction)?)))
                else {
                    break;
                };
                let reward = weigh(&weights, &slide.afterstate)
                    * edge(size, direction, 0).map(|cell| weights[cell]).sum::<f64>();
                let target = reward + DISCOUNT * table[state + 1].into_iter().fold(0.0, f64::max);
                table[state][direction as usize] += LEARNING_RATE * (target - table[state][direction as usize]);
                position = dice.spawn(game, &slide.afterstate);
            }
        }
        let wins = |side: &Move| {
            table[..OPENING_MOVES]
                .iter()
                .filter(|values| values.iter().all(|&value| value <= values[*side as usize]))
                .count()
        };
        let mut sides = Move::ALL;
        sides.sort_by_key(wins);
        for (side, sign) in [(sides[3], 1.0), (sides[0], -1.0)] {
            for (inset, share) in [(0, 64.0), (1, 128.0)] {
                edge(size, side, inset).for_each(|cell| weights[cell] *= 1.0 + sign / share);
            }
        }
        let sum: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= sum);
    }
    weights
}

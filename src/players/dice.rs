//! Seeded chance. The draws, and how many each step takes, stay the same in every release.

use crate::game::{Board, Game, Mask, nth_cell};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self(generator)
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// From 0 up to, but not including, 1.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        let fraction = self.bits() >> (u64::BITS - f64::MANTISSA_DIGITS);
        fraction as f64 / (1u64 << f64::MANTISSA_DIGITS) as f64
    }

    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        let scaled = u128::from(self.bits()) * count as u128;
        (scaled >> u64::BITS) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// The afterstate with a new tile, or as it is if it is full.
    pub fn spawn(&mut self, game: &Game, afterstate: &Board) -> Board {
        let tile = self.new_tile(game, game.empty_cells(afterstate));
        tile.map_or(*afterstate, |(cell, exponent)| afterstate.with(cell, exponent))
    }

    /// A cell among the empty ones, if there is any, and an exponent.
    #[inline]
    pub fn new_tile(&mut self, game: &Game, empty: Mask) -> Option<(usize, u8)> {
        let index = self.below(empty.count_ones() as usize);
        let cell = nth_cell(empty, index)?;
        Some((cell, self.new_exponent(game)))
    }

    #[inline]
    pub fn new_exponent(&mut self, game: &Game) -> u8 {
        1 + u8::from(self.unit() < game.options().four_chance)
    }
}

/// The first positions, each with the chance of it and those before it.
pub struct Starts(Vec<(Board, f64)>);

impl Starts {
    pub fn new(game: &Game) -> Self {
        let mut positions = game.first_positions();
        let mut total = 0.0;
        for (_, chance) in &mut positions {
            total += *chance;
            *chance = total;
        }
        Self(positions)
    }

    pub fn draw(&self, dice: &mut Dice) -> Board {
        let draw = dice.unit();
        let index = self.0.partition_point(|&(_, total)| total <= draw);
        // Rounding can leave the last total just short of 1.
        let (position, _) = self.0[index.min(self.0.len() - 1)];
        position
    }
}

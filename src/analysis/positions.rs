//! A solution's positions, which are not stored, found again a layer at a time from its afterstates.

use crate::control::Job;
use crate::error::Result;
use crate::layer::{Layer, Sweeper};
use crate::store::Solution;
use std::collections::BTreeMap;

pub struct Positions<'a> {
    solution: &'a Solution,
    pub sweeper: Sweeper<'a>,
    starts: BTreeMap<u32, Vec<u64>>,
}

impl<'a> Positions<'a> {
    pub fn new(solution: &'a Solution, job: &'a Job) -> Self {
        let (game, mut starts) = (&solution.folder.game, BTreeMap::<u32, Vec<u64>>::new());
        for (start, _) in game.start_positions() {
            starts.entry(start.tile_sum()).or_default().extend(solution.layout.pack_canonical(&start));
        }
        Self { solution, sweeper: Sweeper::new(game, solution.layout.clone(), job), starts }
    }

    /// The positions with this tile sum that follow afterstates which are not won.
    pub fn layer(&self, sum: u32) -> Result<Layer> {
        let game = &self.solution.folder.game;
        let below = |exponent: u8| Ok((self.solution.read_layer(sum.wrapping_sub(1 << exponent))?.0, exponent));
        let below = game.new_exponents().map(below).collect::<Result<Vec<(Layer, u8)>>>()?;
        let collector =
            self.sweeper.collector(sum, below.iter().map(|(layer, _)| layer.words.len() as u64).sum(), 0)?;
        self.starts.get(&sum).map(|starts| self.sweeper.collect_boards(starts, &collector)).transpose()?;
        self.sweeper.collect_positions(
            &below.iter().map(|(layer, exponent)| (layer, *exponent)).collect::<Vec<_>>(),
            &collector,
        )?;
        Ok(collector.finish())
    }
}

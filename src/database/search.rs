//! Exact values of boards that no game reaches: play is followed, a layer at a time, until it rejoins the table.

use crate::error::Result;
use crate::game::{Board, Moves};
use crate::store::Solution;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A few seconds' work, and about 100 MB.
const MAX_MOVES: usize = 12_000_000;
const MAX_AFTERSTATES: usize = 1_500_000;

pub struct Search<'a> {
    solution: &'a Solution,
    is_over: &'a dyn Fn() -> bool,
    /// The canonical afterstates met, with their values where known.
    values: FxHashMap<Board, f64>,
    /// Those that are neither stored nor expanded, by tile sum.
    waiting: BTreeMap<u32, Vec<Board>>,
}

impl<'a> Search<'a> {
    pub fn new(solution: &'a Solution, is_over: &'a dyn Fn() -> bool) -> Self {
        Self { solution, is_over, values: FxHashMap::default(), waiting: BTreeMap::new() }
    }

    /// `None` if the search grew too large.
    pub fn moves(&mut self, position: &Board) -> Result<Option<Moves>> {
        let game = &self.solution.folder.game;
        let afterstates: Vec<Board> = game.slides(position).map(|(_, slide)| slide.afterstate).collect();
        Ok(self.afterstate_values(&afterstates)?.map(|_| self.known_moves(position)))
    }

    pub fn afterstate_values(&mut self, afterstates: &[Board]) -> Result<Option<Vec<f64>>> {
        let game = &self.solution.folder.game;
        afterstates.iter().try_for_each(|afterstate| self.meet(afterstate))?;
        let (mut expanded, mut moves) = (Vec::new(), 0);
        while let Some((_, layer)) = self.waiting.pop_first() {
            for afterstate in &layer {
                if moves > MAX_MOVES || self.values.len() > MAX_AFTERSTATES || (self.is_over)() {
                    return Ok(None);
                }
                for (position, _) in game.spawns(afterstate) {
                    for (_, slide) in game.slides(&position) {
                        self.meet(&slide.afterstate)?;
                        moves += 1;
                    }
                }
            }
            expanded.extend(layer);
        }
        for afterstate in expanded.iter().rev() {
            let value = game.expect(afterstate, |position| -> Result<f64> {
                Ok(self.known_moves(position).greatest().unwrap_or_else(|| game.final_value(position)))
            })?;
            self.values.insert(*afterstate, value);
        }
        Ok(Some(afterstates.iter().map(|afterstate| self.values[&game.canonical(afterstate)]).collect()))
    }

    fn meet(&mut self, afterstate: &Board) -> Result<()> {
        let game = &self.solution.folder.game;
        let afterstate = game.canonical(afterstate);
        if let std::collections::hash_map::Entry::Vacant(unknown) = self.values.entry(afterstate) {
            let stored =
                if game.is_won(&afterstate) { Some(1.0) } else { self.solution.afterstate_value(&afterstate)? };
            unknown.insert(stored.unwrap_or(f64::NAN));
            if stored.is_none() {
                self.waiting.entry(afterstate.tile_sum()).or_default().push(afterstate);
            }
        }
        Ok(())
    }

    fn known_moves(&self, position: &Board) -> Moves {
        let game = &self.solution.folder.game;
        Moves::from_fn(|direction| {
            game.slide(position, direction)
                .map(|slide| game.reward(&slide) + self.values[&game.canonical(&slide.afterstate)])
        })
    }
}

//! Exact values of boards that a table lacks: play is followed, a layer at a time, until it rejoins the table.
//!
//! The tile sum only grows, so the afterstates met can be valued in the reverse of the order that they were expanded.

use crate::error::Result;
use crate::game::{Board, Game, Moves};
use crate::store::Table;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, hash_map::Entry};

/// A few seconds' work, and about 100 MB.
const MAX_MOVES: usize = 12_000_000;
const MAX_AFTERSTATES: usize = 1_500_000;

pub struct Search<'a> {
    table: &'a dyn Table,
    game: &'a Game,
    is_over: &'a dyn Fn() -> bool,
    /// The canonical afterstates met, with their values, which are NaN until known.
    values: FxHashMap<Board, f64>,
    /// Those that are neither stored nor expanded, by tile sum.
    waiting: BTreeMap<u32, Vec<Board>>,
}

impl<'a> Search<'a> {
    pub fn new(table: &'a dyn Table, is_over: &'a dyn Fn() -> bool) -> Self {
        Self { table, game: table.game(), is_over, values: FxHashMap::default(), waiting: BTreeMap::new() }
    }

    /// `None` if the search grew too large.
    pub fn moves(mut self, position: &Board) -> Result<Option<Moves>> {
        for (_, slide) in self.game.slides(position) {
            self.meet(&slide.afterstate)?;
        }
        Ok(self.settle()?.then(|| self.known_moves(position)))
    }

    /// `None` if the search grew too large.
    pub fn afterstate_value(mut self, afterstate: &Board) -> Result<Option<f64>> {
        self.meet(afterstate)?;
        Ok(self.settle()?.then(|| self.known_value(afterstate)))
    }

    /// Values every afterstate met so far. Returns false if that is too much work.
    fn settle(&mut self) -> Result<bool> {
        let game = self.game;
        let mut expanded = Vec::new();
        let mut moves_made = 0;
        while let Some((_, layer)) = self.waiting.pop_first() {
            for afterstate in &layer {
                if moves_made > MAX_MOVES || self.values.len() > MAX_AFTERSTATES || (self.is_over)() {
                    return Ok(false);
                }
                for (position, _) in game.spawns(afterstate) {
                    for (_, slide) in game.slides(&position) {
                        self.meet(&slide.afterstate)?;
                        moves_made += 1;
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
        Ok(true)
    }

    fn meet(&mut self, afterstate: &Board) -> Result<()> {
        let afterstate = self.game.canonical(afterstate);
        let Entry::Vacant(unknown) = self.values.entry(afterstate) else { return Ok(()) };
        let stored = if self.game.is_won(&afterstate) { Some(1.0) } else { self.table.lookup(&afterstate)?.exact() };
        unknown.insert(stored.unwrap_or(f64::NAN));
        if stored.is_none() {
            self.waiting.entry(afterstate.tile_sum()).or_default().push(afterstate);
        }
        Ok(())
    }

    fn known_value(&self, afterstate: &Board) -> f64 {
        self.values[&self.game.canonical(afterstate)]
    }

    fn known_moves(&self, position: &Board) -> Moves {
        Moves::from_fn(|direction| {
            let slide = self.game.slide(position, direction)?;
            Some(self.game.reward(&slide) + self.known_value(&slide.afterstate))
        })
    }
}

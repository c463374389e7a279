//! Carries the chance of every position forward through a game under a player's policy, a layer at a time.
//!
//! A layer's positions come only from the starts and the two layers of afterstates below it, so nothing else is held.

use super::crowd::{Crowd, Inflow};
use crate::control::Job;
use crate::error::{Result, ensure};
use crate::game::{Board, Game, Move, cells_of};
use crate::players::{Player, illegal_choice};
use rayon::prelude::*;
use std::{collections::BTreeMap, iter};

/// The heap for each edge of a layer, and beside that for each number of 4s that is followed.
const BYTES_PER_EDGE: u64 = 128;
const BYTES_PER_SHARE: u64 = 6;
/// How far a player's chances may be from adding up to 1.
const TOLERANCE: f64 = 1e-6;

/// The chance of each move.
pub type Policy = [f64; 4];

/// The policy where the game ends.
pub const NO_MOVE: Policy = [0.0; 4];

/// First positions with their chances.
pub struct Starts {
    /// The number of 4s that they count, if those are to be followed.
    pub fours: Option<usize>,
    pub positions: Vec<(Board, f64)>,
}

/// The afterstates whose tile sums are 2 less and 4 less than a layer's.
type Below = [Crowd; 2];

pub struct Flow<'a> {
    pub game: &'a Game,
    pub player: &'a dyn Player,
    pub job: &'a Job,
}

impl Flow<'_> {
    /// Hands `visit` each layer's positions, with the policy at each.
    pub fn run(&self, starts: &[Starts], mut visit: impl FnMut(&Crowd, &[Policy]) -> Result<()>) -> Result<()> {
        let mut waiting = by_layer(starts);
        let mut below = Below::default();
        let mut next_sum = waiting.keys().next().copied();
        while let Some(sum) = next_sum {
            self.job.check_stop()?;
            self.check_memory(&below, sum)?;
            let positions = self.positions(&below, &waiting.remove(&sum).unwrap_or_default());
            let policy = self.policy(&positions.boards)?;
            visit(&positions, &policy)?;

            below.swap(0, 1);
            below[0] = self.afterstates(&positions, &policy);
            let has_died_out = below.iter().all(|crowd| crowd.boards.is_empty());
            next_sum = if has_died_out { waiting.keys().next().copied() } else { Some(sum + 2) };
        }
        Ok(())
    }

    fn check_memory(&self, below: &Below, sum: u32) -> Result<()> {
        let afterstates = below.iter().flat_map(|crowd| &crowd.boards);
        let edges: u64 = afterstates.map(|board| u64::from(self.game.empty_cells(board).count_ones())).sum();
        let edge_bytes = BYTES_PER_EDGE + BYTES_PER_SHARE * below[0].fours.len() as u64;
        self.job.check_memory(edges * edge_bytes, format_args!("following play through layer {sum}"))
    }

    /// A symmetric player is followed over one board of each symmetry class.
    fn stand_in(&self) -> impl Fn(Board) -> Board + Copy + Sync {
        let game = self.game;
        let is_symmetric = self.player.is_symmetric();
        move |board| if is_symmetric { game.canonical(&board) } else { board }
    }

    fn positions(&self, below: &Below, starts: &[Crowd]) -> Crowd {
        let game = self.game;
        let stand_in = self.stand_in();
        let mut inflow = Inflow::default();
        for &(exponent, chance) in game.new_tile_chances() {
            // A 2 comes from the nearer layer, and a 4 from the other.
            let fours = usize::from(exponent - 1);
            let crowd = &below[fours];
            inflow.add(crowd, fours, |from| {
                let afterstate = crowd.boards[from];
                let empty = game.empty_cells(&afterstate);
                let share = chance / f64::from(empty.count_ones());
                cells_of(empty).map(move |cell| (stand_in(afterstate.with(cell, exponent)), share))
            });
        }
        for crowd in starts {
            inflow.add(crowd, 0, |from| iter::once((stand_in(crowd.boards[from]), 1.0)));
        }
        inflow.gather(game.size())
    }

    fn afterstates(&self, positions: &Crowd, policy: &[Policy]) -> Crowd {
        let game = self.game;
        let stand_in = self.stand_in();
        let mut inflow = Inflow::default();
        inflow.add(positions, 0, |from| {
            let position = positions.boards[from];
            let played = Move::ALL.into_iter().zip(policy[from]).filter(|&(_, chance)| chance > 0.0);
            played
                .map(move |(direction, chance)| (stand_in(game.slide_freely(&position, direction).afterstate), chance))
        });
        inflow.gather(game.size())
    }

    /// The player is asked only where there is a move.
    fn policy(&self, positions: &[Board]) -> Result<Vec<Policy>> {
        let game = self.game;
        let can_move = |&index: &usize| game.slides(&positions[index]).next().is_some();
        let indices: Vec<usize> = (0..positions.len()).into_par_iter().filter(can_move).collect();
        let asked: Vec<Board> = indices.iter().map(|&index| positions[index]).collect();
        let chosen = if asked.is_empty() { Vec::new() } else { self.player.policy(game, &asked)? };
        ensure!(chosen.len() == asked.len(), "the player gave {} choices for {} positions", chosen.len(), asked.len());
        asked.par_iter().zip(&chosen).try_for_each(|(position, chances)| check_policy(game, position, chances))?;

        let mut policy = vec![NO_MOVE; positions.len()];
        for (index, chances) in indices.into_iter().zip(chosen) {
            policy[index] = chances;
        }
        Ok(policy)
    }
}

/// Hands `visit` the positions of each tile sum, with the chance that a game meets each.
#[cfg(feature = "python")]
pub fn visit_layers(
    game: &Game,
    player: &dyn Player,
    job: &Job,
    visit: impl Fn(&[Board], &[f64]) -> Result<()>,
) -> Result<()> {
    let starts = Starts { fours: None, positions: game.first_positions() };
    Flow { game, player, job }.run(&[starts], |positions, _| visit(&positions.boards, &positions.chances))
}

fn by_layer(groups: &[Starts]) -> BTreeMap<u32, Vec<Crowd>> {
    let mut layers = BTreeMap::<u32, Vec<Crowd>>::new();
    for group in groups {
        let mut starts = group.positions.clone();
        starts.sort_by_key(|(start, _)| start.tile_sum());
        for layer in starts.chunk_by(|(one, _), (other, _)| one.tile_sum() == other.tile_sum()) {
            let (first, _) = layer[0];
            layers.entry(first.tile_sum()).or_default().push(Crowd::of_starts(layer, group.fours));
        }
    }
    layers
}

pub fn check_policy(game: &Game, position: &Board, chances: &Policy) -> Result<()> {
    let total: f64 = chances.iter().sum();
    let is_distribution = chances.iter().all(|&chance| chance >= 0.0) && (total - 1.0).abs() < TOLERANCE;
    ensure!(
        is_distribution,
        "the player's chances on {position} are {chances:?}, which do not add up to 1; if they are values, give \
         the move with the greatest"
    );
    for direction in Move::ALL {
        if chances[direction as usize] > 0.0 && game.slide(position, direction).is_none() {
            return Err(illegal_choice(position, direction));
        }
    }
    Ok(())
}

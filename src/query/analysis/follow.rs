//! Follows a player through a whole game, with the chance of every position that it can meet.

use crate::engine::flow::{Chance, Crowd, Flow, Spawner};
use crate::play::players::{Player, illegal_choice};
use crate::rules::game::{Board, Game, Move, cells_of};
use crate::rules::kernel::Batch;
use crate::sys::control::Job;
use crate::sys::error::{Result, ensure};
use rayon::prelude::*;

/// The heap for each position: the player's question and answer, the moves' values, and the afterstates.
const BYTES_PER_POSITION: usize = 256;
/// How far a player's chances may be from adding up to 1.
const TOLERANCE: f64 = 1e-6;

/// The chance of each move.
pub type Policy = [f64; 4];

/// The policy where the game ends.
pub const NO_MOVE: Policy = [0.0; 4];

/// Boards as a player sees them. They may hold any tile, and a game ends at a position even if it is won before.
struct ScalarSpawner<'a> {
    game: &'a Game,
    /// Whether one board of each symmetry class stands for all.
    is_symmetric: bool,
}

impl Spawner for ScalarSpawner<'_> {
    type Held = Board;

    fn game(&self) -> &Game {
        self.game
    }

    fn hold(&self, board: &Board) -> Board {
        if self.is_symmetric { self.game.canonical(board) } else { *board }
    }

    fn empty_cells(&self, board: Board) -> u32 {
        self.game.empty_cells(&board).count_ones()
    }

    fn spawn(&self, afterstates: &[Board], exponent: u8, _: &mut Batch, mut visit: impl FnMut(usize, u32, Board)) {
        for (index, afterstate) in afterstates.iter().enumerate() {
            let empty = self.game.empty_cells(afterstate);
            for cell in cells_of(empty) {
                visit(index, empty.count_ones(), self.hold(&afterstate.with(cell, exponent)));
            }
        }
    }
}

/// Games under way, which go on a layer at a time.
pub struct Pursuit<'a, C> {
    flow: Flow<'a, ScalarSpawner<'a>, C>,
    job: &'a Job,
}

/// The positions that games meet with one tile sum, and the policy at each.
pub struct MetLayer<C> {
    pub positions: Crowd<Board, C>,
    pub policy: Vec<Policy>,
}

impl<'a, C: Chance> Pursuit<'a, C> {
    /// Games start from some positions, or from some afterstates.
    pub fn new(
        game: &'a Game,
        is_symmetric: bool,
        [positions, afterstates]: [Vec<(Board, C)>; 2],
        job: &'a Job,
    ) -> Self {
        Self { flow: Flow::new(ScalarSpawner { game, is_symmetric }, positions, afterstates, job), job }
    }

    /// `None` once all games have ended.
    pub fn next_sum(&self) -> Option<u32> {
        self.flow.next_sum()
    }

    /// Plays the layer that `next_sum` gives.
    pub fn play_layer(&mut self, sum: u32, player: &dyn Player) -> Result<MetLayer<C>> {
        self.job.check_stop()?;
        let flow = &mut self.flow;
        let game = flow.spawner.game;
        let positions = flow.positions(sum)?;
        flow.check_memory(positions.bytes() + positions.boards.len() * BYTES_PER_POSITION, sum)?;
        let policy = policy_at(game, player, &positions.boards)?;

        let (afterstates, _) = flow.share_out(sum, &positions, |indices, _, visits| {
            for index in indices {
                for (direction, share) in Move::ALL.into_iter().zip(policy[index]).filter(|&(_, share)| share > 0.0) {
                    let afterstate = game.slide_freely(&positions.boards[index], direction).afterstate;
                    visits.push((flow.spawner.hold(&afterstate), positions.chances[index].times(share)));
                }
            }
        });
        flow.pass(sum, afterstates);
        Ok(MetLayer { positions, policy })
    }

    /// Those that games met in one of the last two layers.
    #[cfg(feature = "api")]
    pub fn afterstates(&self, sum: u32) -> Option<&Crowd<Board, C>> {
        self.flow.afterstates.get(&sum)
    }
}

/// Hands `visit` each layer's positions, with the policy at each.
pub fn follow<C: Chance>(
    game: &Game,
    player: &dyn Player,
    starts: Vec<(Board, C)>,
    job: &Job,
    mut visit: impl FnMut(&Crowd<Board, C>, &[Policy]) -> Result<()>,
) -> Result<()> {
    let mut pursuit = Pursuit::new(game, player.is_symmetric(), [starts, Vec::new()], job);
    while let Some(sum) = pursuit.next_sum() {
        let MetLayer { positions, policy } = pursuit.play_layer(sum, player)?;
        visit(&positions, &policy)?;
    }
    Ok(())
}

/// The player is asked only where there is a move.
fn policy_at(game: &Game, player: &dyn Player, positions: &[Board]) -> Result<Vec<Policy>> {
    let can_move = |&index: &usize| game.slides(&positions[index]).next().is_some();
    let indices: Vec<usize> = (0..positions.len()).into_par_iter().filter(can_move).collect();
    let asked: Vec<Board> = indices.iter().map(|&index| positions[index]).collect();
    let chosen = if asked.is_empty() { Vec::new() } else { player.policy(game, &asked)? };
    ensure!(chosen.len() == asked.len(), "the player gave {} choices for {} positions", chosen.len(), asked.len());
    asked.par_iter().zip(&chosen).try_for_each(|(position, chances)| check_policy(game, position, chances))?;

    let mut policy = vec![NO_MOVE; positions.len()];
    for (index, chances) in indices.into_iter().zip(chosen) {
        policy[index] = chances;
    }
    Ok(policy)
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

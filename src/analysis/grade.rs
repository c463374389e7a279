//! A player measured against perfect play: exactly where its policy can be followed, and else from games.

use super::flow::Flow;
use crate::control::{Control, Job};
use crate::database::Database;
use crate::error::Result;
use crate::game::{Board, Move, Moves};
use crate::players::{Ending, PlayOptions, Player, certainly, mean_and_interval, play_all};
use crate::store::Table;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;

/// A policy that could take longer than this over every board is sampled.
const MOST_CORE_SECONDS: f64 = 3000.0;
const DEFAULT_GAMES: u64 = 1000;
const COSTLIEST: usize = 10;

/// How to run [`grade`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct GradeOptions {
    /// Sample this many games. By default a player is graded exactly, or from 1,000 games if it is too slow for that.
    pub games: Option<u64>,
    /// Seeds the sampled games.
    pub seed: u64,
    /// Threads, memory, stopping and progress.
    pub control: Control,
}

/// How a player compares with perfect play.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Grade {
    /// The player's value from the start: its expected score, or its chance of the goal.
    pub value: f64,
    /// The best possible value.
    pub optimal: f64,
    /// False where `value` is sampled.
    pub exact: bool,
    /// The number of games, where sampled.
    pub games: Option<u64>,
    /// The 95% confidence interval of a sampled value.
    pub interval: Option<[f64; 2]>,
    /// The value lost against the best moves over a whole game.
    pub loss: f64,
    /// The share of all moves that are best.
    pub accuracy: f64,
    /// The measures at each stage of the game.
    pub by_progress: Vec<Stage>,
    /// The positions that cost the most, the worst first.
    pub costliest: Vec<Costly>,
}

/// The moves made at one tile sum.
#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Stage {
    /// Half the tile sum.
    pub progress: u32,
    /// The share of moves that are best.
    pub accuracy: f64,
    /// The mean value lost against the best move.
    pub loss: f64,
    /// The mean of that loss as a share of best − worst.
    pub relative_loss: f64,
    /// The share of games that get this far and can still move.
    pub alive: f64,
}

/// A position where a player loses value.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Costly {
    /// The position.
    pub board: Board,
    /// The move that loses the most there.
    pub played: Move,
    /// The best move.
    pub best: Move,
    /// The chance of meeting the position.
    pub chance: f64,
    /// That chance times the value lost there.
    pub cost: f64,
}

/// Adds up moves, each weighted by its chance or counted once.
pub struct Tally<'a> {
    solution: &'a dyn Table,
    /// The weight of the moves at each progress, and their weighted totals.
    stages: BTreeMap<u32, (f64, Stage)>,
    /// The weight of the games whose last move was at each progress.
    last_moves: BTreeMap<u32, f64>,
    costly: FxHashMap<Board, Costly>,
    values: Vec<f64>,
}

impl<'a> Tally<'a> {
    pub fn new(solution: &'a dyn Table) -> Self {
        Self {
            solution,
            stages: BTreeMap::new(),
            last_moves: BTreeMap::new(),
            costly: FxHashMap::default(),
            values: Vec::new(),
        }
    }

    /// `least_cost` spares the list of costly positions those that cannot make it.
    fn add(&mut self, position: &Board, weight: f64, policy: [f64; 4], moves: Moves, least_cost: f64) {
        let (Some(greatest), best) = (moves.greatest(), self.solution.scale().best_moves(moves).collect::<Vec<_>>())
        else {
            return;
        };
        let least = moves.legal().map(|(_, value)| value).fold(greatest, f64::min);
        let loss_of = |direction: Move| {
            if best.contains(&direction) {
                0.0
            } else {
                policy[direction as usize] * (greatest - moves[direction].unwrap_or(0.0))
            }
        };
        let loss: f64 = Move::ALL.into_iter().map(loss_of).sum();
        let (total, stage) = self.stages.entry(position.tile_sum() / 2).or_default();
        *total += weight;
        stage.accuracy += weight * best.iter().map(|&direction| policy[direction as usize]).sum::<f64>();
        stage.loss += weight * loss;
        stage.relative_loss += if greatest > least { weight * (loss / (greatest - least)).min(1.0) } else { 0.0 };
        if weight * loss > least_cost {
            let played = Move::ALL.into_iter().max_by(|&a, &b| loss_of(a).total_cmp(&loss_of(b))).unwrap_or(Move::Left);
            let costly = self.costly.entry(*position).or_insert(Costly {
                board: *position,
                played,
                best: best[0],
                chance: 0.0,
                cost: 0.0,
            });
            (costly.chance, costly.cost) = (costly.chance + weight, costly.cost + weight * loss);
        }
    }

    /// Keeps only the costliest positions, and returns them.
    fn prune(&mut self, kept: usize) -> Vec<Costly> {
        let mut all: Vec<Costly> = self.costly.drain().map(|(_, costly)| costly).collect();
        all.sort_unstable_by(|a, b| b.cost.total_cmp(&a.cost).then(a.board.cmp(&b.board)));
        all.truncate(kept);
        self.costly.extend(all.iter().map(|costly| (costly.board, *costly)));
        all
    }

    /// Adds a whole game, with the values of the moves at each turn.
    pub fn add_game(&mut self, turns: &[(Board, Move)], values: &[Moves], ending: &Ending) {
        turns
            .iter()
            .zip(values)
            .for_each(|((position, direction), &moves)| self.add(position, 1.0, certainly(*direction), moves, 0.0));
        self.end_games(turns.last().map(|(position, _)| position), 1.0);
        self.values.push(ending.value(self.solution.game()));
        if self.costly.len() > 1 << 20 {
            self.prune(1 << 18);
        }
    }

    fn end_games(&mut self, last_move_from: Option<&Board>, weight: f64) {
        *self.last_moves.entry(last_move_from.map_or(0, |position| position.tile_sum() / 2)).or_default() += weight;
    }

    /// `exact_value` is `None` for the games added.
    pub fn finish(mut self, exact_value: Option<f64>) -> Grade {
        let games = self.values.len().max(1) as f64;
        let (mean, _, interval) = mean_and_interval(&self.values);
        let total = |part: fn(&(f64, Stage)) -> f64| self.stages.values().map(part).fold(0.0, |sum, term| sum + term);
        let (loss, accuracy) = (
            total(|(_, stage)| stage.loss) / games,
            total(|(_, stage)| stage.accuracy) / total(|(weight, _)| *weight).max(f64::MIN_POSITIVE),
        );
        let stage = |(&progress, &(weight, totals)): (&u32, &(f64, Stage))| Stage {
            progress,
            accuracy: totals.accuracy / weight,
            loss: totals.loss / weight,
            relative_loss: totals.relative_loss / weight,
            alive: (self.last_moves.range(progress..).map(|(_, weight)| weight).sum::<f64>() / games).min(1.0),
        };
        let by_progress = self.stages.iter().map(stage).collect();
        let costliest = self
            .prune(COSTLIEST)
            .into_iter()
            .map(|costly| Costly { chance: costly.chance / games, cost: costly.cost / games, ..costly })
            .collect();
        let exact = exact_value.is_some();
        let (games, interval) = (!exact).then_some((self.values.len() as u64, interval)).unzip();
        Grade {
            value: exact_value.unwrap_or(mean),
            optimal: self.solution.start_value(),
            exact,
            games,
            interval,
            loss,
            accuracy,
            by_progress,
            costliest,
        }
    }
}

/// Measures a player against a database's solution.
///
/// A player that is not symmetric is followed over every board, and not only over symmetry classes.
pub fn grade(database: &Database, player: &dyn Player, options: &GradeOptions) -> Result<Grade> {
    let (solution, game) = (database.finished_table()?, database.game());
    let boards = solution.reached().map_or(solution.stored_values(), |table| table.solved().positions) as f64
        * if player.is_symmetric() { 1.0 } else { game.symmetries().len() as f64 };
    let is_feasible = player.policy_seconds().is_some_and(|seconds| boards * (seconds + 1e-6) <= MOST_CORE_SECONDS);
    options.control.run(|job| {
        if is_feasible && options.games.is_none() {
            return grade_exactly(solution, player, job);
        }
        let (mut tally, sampling) = (
            Tally::new(solution),
            PlayOptions { games: options.games.unwrap_or(DEFAULT_GAMES), seed: options.seed, ..Default::default() },
        );
        play_all(game, player, &sampling, job, |turns, ending| {
            let values =
                turns.par_iter().map(|(position, _)| solution.stored_moves(position)).collect::<Result<Vec<_>>>()?;
            tally.add_game(&turns, &values, &ending);
            Ok(())
        })?;
        Ok(tally.finish(None))
    })
}

fn grade_exactly(solution: &dyn Table, player: &dyn Player, job: &Job) -> Result<Grade> {
    let (game, mut tally, mut value) = (solution.game(), Tally::new(solution), 0.0);
    let last_sum = solution.sums().last().copied().unwrap_or(0);
    Flow { game, player, job }.run(&[(None, game.first_positions())], |positions, policy| {
        // For each position: its moves' values, what it adds to the player's value, and the chance that this move is the last.
        let inspect = |(position, chances): (&Board, &[f64; 4])| {
            if *chances == [0.0; 4] {
                return Ok((Moves::default(), game.final_value(position), 0.0));
            }
            let (mut gain, mut ending) = (0.0, 0.0);
            for (direction, slide) in game.slides(position).filter(|(direction, _)| chances[*direction as usize] > 0.0)
            {
                let stuck = game.spawns(&slide.afterstate).filter(|(next, _)| game.slides(next).next().is_none());
                gain += chances[direction as usize] * game.reward(&slide);
                ending += chances[direction as usize] * stuck.map(|(_, chance)| chance).sum::<f64>();
            }
            Ok((solution.stored_moves(position)?, gain, ending))
        };
        let inspected = positions.boards.par_iter().zip(policy).map(inspect).collect::<Result<Vec<_>>>()?;
        let least_cost = tally.prune(COSTLIEST).get(COSTLIEST - 1).map_or(0.0, |costly| costly.cost);
        let mut ending_here = 0.0;
        for (index, (moves, gain, ending)) in inspected.into_iter().enumerate() {
            let chance = positions.chances[index];
            tally.add(&positions.boards[index], chance, policy[index], moves, least_cost);
            (value, ending_here) = (value + chance * gain, ending_here + chance * ending);
        }
        tally.end_games(positions.boards.first(), ending_here);
        positions
            .boards
            .first()
            .inspect(|board| job.progress("layers", u64::from(board.tile_sum() / 2), u64::from(last_sum / 2)));
        Ok(())
    })?;
    Ok(tally.finish(Some(value)))
}

//! Seeded games. Each has a random stream of its own, so the results do not depend on the threads.

use super::{Player, illegal_choice};
use crate::control::{Control, Job};
use crate::error::{Result, ensure};
use crate::game::{Board, Game, Move};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeMap;

const HISTOGRAM_BINS: u64 = 20;

/// Draws that stay the same in every release.
pub struct Dice(ChaCha8Rng);

impl Dice {
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut generator = ChaCha8Rng::seed_from_u64(seed);
        generator.set_stream(stream);
        Self(generator)
    }

    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.0.next_u64()) * count as u128) >> 64) as usize
    }

    /// The afterstate with a new tile, or as it is if it is full.
    pub fn spawn(&mut self, game: &Game, afterstate: &Board) -> Board {
        let empty = game.empty_cells(afterstate);
        let cell = crate::game::cells_of(empty).nth(self.below(empty.count_ones() as usize));
        cell.map_or(*afterstate, |cell| afterstate.with(cell, 1 + u8::from(self.unit() < game.options().four_chance)))
    }
}

/// The first positions, each with the chance of it and those before it.
pub struct Starts(Vec<(Board, f64)>);

impl Starts {
    pub fn new(game: &Game) -> Self {
        let running = |total: &mut f64, (position, chance)| {
            *total += chance;
            Some((position, *total))
        };
        Self(game.first_positions().into_iter().scan(0.0, running).collect())
    }

    pub fn draw(&self, dice: &mut Dice) -> Board {
        let draw = dice.unit();
        self.0[self.0.partition_point(|&(_, total)| total <= draw).min(self.0.len() - 1)].0
    }
}

/// How a game ended.
#[derive(Clone, Copy)]
pub struct Ending {
    pub position: Board,
    pub score: u64,
    pub moves: u64,
}

impl Ending {
    /// What the game was played for.
    pub fn value(&self, game: &Game) -> f64 {
        if game.has_goal() { game.final_value(&self.position) } else { self.score as f64 }
    }
}

/// Plays to the end, and returns each position with the move made there.
pub fn play_one(
    game: &Game,
    player: &dyn Player,
    starts: &Starts,
    dice: &mut Dice,
) -> Result<(Vec<(Board, Move)>, Ending)> {
    let (mut position, mut score, mut turns) = (starts.draw(dice), 0, Vec::new());
    while game.slides(&position).next().is_some() {
        let (plan, asked_at) = (player.plan(game, &position, dice.0.next_u64())?, turns.len());
        for &direction in &plan {
            let Some(slide) = game.slide(&position, direction) else { continue };
            turns.push((position, direction));
            score += u64::from(slide.score);
            position = dice.spawn(game, &slide.afterstate);
        }
        if turns.len() == asked_at {
            return Err(illegal_choice(&position, plan.first().copied().unwrap_or(Move::Left)));
        }
    }
    let moves = turns.len() as u64;
    Ok((turns, Ending { position, score, moves }))
}

/// Plays games side by side, and hands them to `record` in order.
pub fn play_all(
    game: &Game,
    player: &dyn Player,
    options: &PlayOptions,
    job: &Job,
    mut record: impl FnMut(Vec<(Board, Move)>, Ending) -> Result<()>,
) -> Result<()> {
    let (starts, stretch) = (Starts::new(game), 32 * job.threads as u64);
    ensure!(options.games > 0, "games is 0; play at least one");
    for first in (0..options.games).step_by(stretch as usize) {
        let end = options.games.min(first + stretch);
        let one = |number| {
            job.check_stop().and_then(|()| play_one(game, player, &starts, &mut Dice::new(options.seed, number)))
        };
        for played in (first..end).collect::<Vec<u64>>().into_par_iter().with_max_len(1).map(one).collect::<Vec<_>>() {
            played.and_then(|(turns, ending)| record(turns, ending))?;
        }
        job.progress("games", end, options.games);
    }
    Ok(())
}

/// How to run [`play`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlayOptions {
    /// The default is 100.
    pub games: u64,
    /// Equal seeds give equal games, on any number of threads.
    pub seed: u64,
    /// Threads, stopping and progress.
    pub control: Control,
}

impl Default for PlayOptions {
    fn default() -> Self {
        Self { games: 100, seed: 0, control: Control::default() }
    }
}

/// The results of some games.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Played {
    /// How many were played.
    pub games: u64,
    /// The mean of their scores.
    pub mean_score: f64,
    /// The mean's 95% confidence interval.
    pub interval: [f64; 2],
    /// The standard deviation of the scores.
    pub deviation: f64,
    /// The mean number of moves.
    pub mean_moves: f64,
    /// With a goal, the share of games that made it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub won: Option<f64>,
    /// The share of games that ended with each top tile.
    pub top_tiles: BTreeMap<u32, f64>,
    /// The games by score.
    pub histogram: Vec<ScoreBin>,
}

/// The games whose scores are in one range.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ScoreBin {
    /// The least score of the range.
    pub from: u64,
    /// The greatest.
    pub to: u64,
    /// How many of the games ended with each top tile.
    pub top_tiles: BTreeMap<u32, u64>,
}

/// The mean, the standard deviation, and the mean's 95% confidence interval by the normal approximation.
pub fn mean_and_interval(values: &[f64]) -> (f64, f64, [f64; 2]) {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let deviation = (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0)).sqrt();
    (mean, deviation, [-1.96, 1.96].map(|z| mean + z * deviation / count.sqrt()))
}

impl Played {
    pub(crate) fn of(game: &Game, endings: &[Ending]) -> Self {
        let count = endings.len() as f64;
        let (mean_score, deviation, interval) =
            mean_and_interval(&endings.iter().map(|ending| ending.score as f64).collect::<Vec<_>>());
        let greatest = endings.iter().map(|ending| ending.score).max().unwrap_or(0);
        let round_widths = (0..18).flat_map(|power| [1, 2, 4].map(|digit| digit * 10u64.pow(power)));
        let width =
            round_widths.into_iter().find(|&width| width >= 4 && greatest / width < HISTOGRAM_BINS).unwrap_or(u64::MAX);
        let mut histogram: Vec<ScoreBin> = (0..=greatest / width)
            .map(|bin| ScoreBin { from: bin * width, to: (bin + 1) * width - 1, top_tiles: BTreeMap::new() })
            .collect();
        let mut top_tiles = BTreeMap::new();
        for ending in endings {
            *histogram[(ending.score / width) as usize].top_tiles.entry(ending.position.top_tile()).or_default() += 1;
            *top_tiles.entry(ending.position.top_tile()).or_default() += 1.0;
        }
        top_tiles.values_mut().for_each(|games| *games /= count);
        let mean_moves = endings.iter().map(|ending| ending.moves as f64).sum::<f64>() / count;
        let won = game.has_goal().then(|| endings.iter().map(|ending| ending.value(game)).sum::<f64>() / count);
        Self { games: endings.len() as u64, mean_score, interval, deviation, mean_moves, won, top_tiles, histogram }
    }
}

/// Plays seeded games on every core.
pub fn play(game: &Game, player: &dyn Player, options: &PlayOptions) -> Result<Played> {
    let mut endings = Vec::new();
    options.control.run(|job| {
        play_all(game, player, options, job, |_, ending| {
            endings.push(ending);
            Ok(())
        })
    })?;
    Ok(Played::of(game, &endings))
}

//! What `train --player ntuple` and `--player tables` add to `train`.

use super::{
    job::parse_bytes,
    output::{field, paragraphs, table},
    solve::parse_seconds,
};
use crate::play::ntuple::{NetworkShape, Training, Trial};
use crate::play::players::learned::risk_training::WholeGamePlan;
use crate::play::players::learned::training::{self, CurvePoint, TrainingBudget, TrainingPlan};
use crate::query::analysis::bounds::bounds;
use crate::storage::container::Fingerprint;
use crate::sys::control::Job;
use crate::sys::error::{Result, ensure};
use crate::sys::units::{duration, grouped, roughly};
use crate::{Game, Size};
use schemars::JsonSchema;
use serde::Serialize;
use std::{path::Path, time::Duration};

const GAMES: u64 = 100_000;
/// A larger game has so much to explore that optimism pays only in a run of many hours.
const MOST_TILES_FOR_OPTIMISM: usize = 9;
const COHERENCE_FROM: f64 = 0.1;
const WHOLE_GAME_MINUTES: f64 = 30.0;
const WHOLE_GAME_DISK: u64 = 2 << 30;
const SAVING_PERIOD: Duration = Duration::from_secs(60);

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "N-tuple networks")]
pub struct NetworkArguments {
    /// 4x6, 8x6, 4x5, 5x4, 8x4, compact, or a hex digit a cell, such as 0123,0145 [default: 4x6 on 4x4, else compact]
    #[arg(long, value_name = "NAME|CELLS")]
    tuples: Option<String>,
    /// Learn for this long, in place of a number of games. For `tables`, the time of the whole build [default: 30]
    #[arg(long, value_name = "M", conflicts_with = "games", allow_negative_numbers = true)]
    minutes: Option<f64>,
    /// For `tables`, the most that the file takes, such as 3M or 8G [default: 2G]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    disk: Option<u64>,
    /// From each of these tile sums on, use tables of their own. Each is a power of two
    #[arg(long, value_name = "SUMS", value_delimiter = ',')]
    stages: Vec<u32>,
    /// What every board is worth at first [default: the game's greatest score on up to 9 cells, else 0]
    #[arg(long, value_name = "POINTS", allow_negative_numbers = true)]
    optimism: Option<f64>,
    /// The share of the budget after which temporal coherence sets each entry's rate; 1 is never [default: 0.1]
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    coherence_from: Option<f64>,
    /// How often the work is saved [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    checkpoint_every: Option<Duration>,
}

#[derive(Serialize, JsonSchema)]
pub struct NetworkReport {
    fingerprint: Fingerprint,
    #[serde(flatten)]
    shape: NetworkShape,
    #[serde(flatten)]
    training: Training,
    /// The time spent learning.
    seconds: f64,
    curve: Vec<CurvePoint>,
    trial: Option<Trial>,
}

impl NetworkArguments {
    pub fn check_unused(&self) -> Result<()> {
        ensure!(*self == Self::default(), "the flags of n-tuple networks, such as --tuples, need --player ntuple");
        Ok(())
    }

    pub fn plan(&self, game: &Game, games: Option<u64>, seed: u64) -> Result<TrainingPlan> {
        ensure!(self.disk.is_none(), "--disk needs --player tables");
        let most_tiles = game.options().most_tiles();
        let greatest_score = bounds(Size::new(1, most_tiles.max(2))?).max_score.value as f64;
        let usual_optimism = if most_tiles <= MOST_TILES_FOR_OPTIMISM { greatest_score } else { 0.0 };
        Ok(TrainingPlan {
            game: game.to_string(),
            shape: NetworkShape::new(game, self.tuples.as_deref(), self.stages.clone())?,
            budget: self.minutes.map_or(TrainingBudget::Games(games.unwrap_or(GAMES)), TrainingBudget::Minutes),
            seed,
            optimism: self.optimism.unwrap_or(usual_optimism),
            coherence_from: self.coherence_from.unwrap_or(COHERENCE_FROM),
        })
    }

    pub fn whole_game_plan(&self, game: &Game, games: Option<u64>, seed: u64) -> Result<WholeGamePlan> {
        let Self { minutes, disk, checkpoint_every, .. } = *self;
        let has_only_those = *self == Self { minutes, disk, checkpoint_every, ..Self::default() } && games.is_none();
        ensure!(has_only_those, "--player tables chooses its own network; give it only --minutes and --disk");
        let (minutes, disk) = (minutes.unwrap_or(WHOLE_GAME_MINUTES), disk.unwrap_or(WHOLE_GAME_DISK));
        Ok(WholeGamePlan { game: game.to_string(), minutes, disk, seed })
    }

    pub fn saving_period(&self) -> Duration {
        self.checkpoint_every.unwrap_or(SAVING_PERIOD)
    }

    pub fn train(&self, game: &Game, plan: &TrainingPlan, output: &Path, job: &Job) -> Result<NetworkReport> {
        let (network, progress) = training::train(game, plan, output, self.saving_period(), job)?;
        Ok(NetworkReport {
            fingerprint: network.fingerprint(),
            shape: plan.shape.clone(),
            training: progress.training,
            seconds: progress.seconds,
            curve: progress.curve,
            trial: network.description().trial,
        })
    }
}

impl NetworkReport {
    pub fn lines(&self) -> Vec<String> {
        let Training { games, moves } = self.training;
        let (time, rate) = (duration(self.seconds), roughly(moves as f64 / self.seconds));
        let mut summary = vec![
            field("network", format_args!("{}, with {}", self.fingerprint, self.shape)),
            field("learnt", format_args!("from {} games in {time}, at {rate} moves a second", grouped(games))),
        ];
        if let Some(Trial { games, estimate, mean_score, interval: [low, high] }) = self.trial {
            let sample = format!("in {} games with no search (95% interval {low:.1} to {high:.1})", grouped(games));
            summary.push(field("mean score", format_args!("{mean_score:.1}  {sample}")));
            summary.push(field("estimate", format_args!("~{estimate:.1}  what the network expected")));
        }
        let row =
            |point: &CurvePoint| vec![grouped(point.games), duration(point.seconds), grouped(point.mean_score as u64)];
        paragraphs(&[summary, table(&["games", "time", "mean score"], self.curve.iter().map(row))])
    }
}

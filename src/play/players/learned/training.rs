//! A training run: rounds of games on every thread, with checkpoints between them.
//!
//! Learning starts at one rate for every entry, and goes on by temporal coherence. Later stages split off halfway. On
//! one thread and with a budget in games, the file depends only on the plan, whatever stops the run on its way.

use super::{
    Learned,
    checkpoint::TrainingCheckpoint,
    learner::{Learner, LearntEntries},
    lockstep::Lockstep,
};
use crate::play::ntuple::{
    self, Features, MAX_POINTS, Network, NetworkDescription, NetworkShape, Training, Trial, kernel_for,
};
use crate::play::players::{PlayOptions, Played, play::check_games};
use crate::rules::game::{Game, StartDeck};
use crate::sys::control::Job;
use crate::sys::error::{Result, ensure};
use crate::sys::units::{duration, grouped};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{
    fmt,
    path::Path,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

/// Lanes fall idle at the end of a round, so it is long. A stop waits for it, so it takes only seconds.
const ROUND_GAMES_PER_THREAD: u64 = 1024;
const CURVE_POINTS: u64 = 20;
/// The share of the budget after which each stage has its own tables.
const STAGES_FROM: f64 = 0.5;
const TRIAL_GAMES: u64 = 1000;
/// The tables, and two copies of the file in the making.
const BYTES_PER_ENTRY: usize = LearntEntries::BYTES_PER_ENTRY + 2 * size_of::<i16>();

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum TrainingBudget {
    Games(u64),
    Minutes(f64),
}

/// Everything that a run's result depends on, but for its threads.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TrainingPlan {
    pub game: String,
    pub shape: NetworkShape,
    pub budget: TrainingBudget,
    pub seed: u64,
    /// What every board is thought to be worth at first, in points.
    pub optimism: f64,
    /// The share of the budget after which coherence is used.
    pub coherence_from: f64,
}

impl fmt::Display for TrainingPlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { game, shape, budget, seed, optimism, coherence_from } = self;
        match budget {
            TrainingBudget::Games(games) => write!(f, "{game} for {games} games")?,
            TrainingBudget::Minutes(minutes) => write!(f, "{game} for {minutes} minutes")?,
        }
        write!(f, ", seed {seed}, optimism {optimism}, coherence from {coherence_from}, {shape}")
    }
}

/// A stretch of the learning curve.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct CurvePoint {
    /// The games played so far.
    pub games: u64,
    /// The time that they took.
    pub seconds: f64,
    /// The mean score of those since the point before.
    pub mean_score: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TrainingState {
    pub training: Training,
    /// Of learning alone, without checkpoints.
    pub seconds: f64,
    pub curve: Vec<CurvePoint>,
    score_since_last_point: u64,
    has_split_stages: bool,
}

pub(super) fn check_minutes(minutes: f64) -> Result<()> {
    ensure!(minutes > 0.0 && minutes.is_finite(), "minutes is {minutes}; it must be above 0");
    Ok(())
}

impl TrainingPlan {
    fn check(&self, game: &Game) -> Result<()> {
        ntuple::check_learnable(game)?;
        match self.budget {
            TrainingBudget::Games(games) => check_games(games)?,
            TrainingBudget::Minutes(minutes) => check_minutes(minutes)?,
        }
        let Self { optimism, coherence_from, .. } = self;
        ensure!((0.0..=MAX_POINTS.into()).contains(optimism), "optimism is {optimism}; it must be 0 to {MAX_POINTS}");
        ensure!((0.0..=1.0).contains(coherence_from), "coherence starts at {coherence_from}; that must be 0 to 1");
        Ok(())
    }

    /// From 0 to 1.
    fn share_done(&self, progress: &TrainingState) -> f64 {
        match self.budget {
            TrainingBudget::Games(games) => progress.training.games as f64 / games as f64,
            TrainingBudget::Minutes(minutes) => (progress.seconds / (60.0 * minutes)).min(1.0),
        }
    }
}

struct TrainingRun<'a> {
    game: &'a Game,
    plan: &'a TrainingPlan,
    tables: &'a LearntEntries,
    progress: TrainingState,
    job: &'a Job,
}

/// Trains a network into `output`, going on from a checkpoint if there is one.
pub fn train(
    game: &Game,
    plan: &TrainingPlan,
    output: &Path,
    saving_period: Duration,
    job: &Job,
) -> Result<(Network, TrainingState)> {
    plan.check(game)?;
    job.check_memory((plan.shape.entries() * BYTES_PER_ENTRY) as u64, "training these tuples")?;
    let tables = &LearntEntries::new(&plan.shape, ntuple::units(plan.optimism));
    let numbers = [&tables.weights, tables.errors.as_flattened()];
    let mut checkpoint = TrainingCheckpoint::beside(output, game, plan, numbers, saving_period)?;
    let resumed: Option<TrainingState> = checkpoint.load()?;
    if let Some(progress) = &resumed {
        job.note(format!("going on after {} games", grouped(progress.training.games)));
    }
    let mut run = TrainingRun { game, plan, tables, progress: resumed.unwrap_or_default(), job };

    while plan.share_done(&run.progress) < 1.0 {
        run.play_round();
        checkpoint.after_round(&run.progress, job)?;
    }
    let finished = run.finish(output);
    if finished.is_err() {
        // The first error is the one to tell.
        let _ = checkpoint.save(&run.progress);
    }
    let network = finished?;
    checkpoint.remove()?;
    Ok((network, run.progress))
}

impl TrainingRun<'_> {
    fn play_round(&mut self) {
        let Self { game, plan, job, .. } = *self;
        let share_done = plan.share_done(&self.progress);
        if share_done >= STAGES_FROM {
            self.split_stages();
        }
        let stages = if self.progress.has_split_stages { plan.shape.stages.clone() } else { Vec::new() };
        let features = Features::new(game, &NetworkShape { stages, ..plan.shape.clone() });
        let games = Lockstep { kernel: &kernel_for(game), starts: &StartDeck::new(game), seed: plan.seed };

        let began = Instant::now();
        let first = self.progress.training.games;
        let full_round = ROUND_GAMES_PER_THREAD * job.threads as u64;
        let (end, seconds_left) = match plan.budget {
            TrainingBudget::Games(games) => {
                (games.min(first + full_round.min(games.div_ceil(CURVE_POINTS))), f64::INFINITY)
            }
            TrainingBudget::Minutes(minutes) => (first + full_round, 60.0 * minutes - self.progress.seconds),
        };
        let upcoming = AtomicU64::new(first);
        let next_number = || {
            let number = upcoming.fetch_add(1, Relaxed);
            (number < end && (number == first || began.elapsed().as_secs_f64() < seconds_left)).then_some(number)
        };
        let new_learner = || Learner::new(self.tables, &features, share_done >= plan.coherence_from);
        for (_, ending) in games.play(new_learner, &next_number) {
            self.progress.training.games += 1;
            self.progress.training.moves += ending.moves;
            self.progress.score_since_last_point += ending.score;
        }
        self.progress.seconds += began.elapsed().as_secs_f64();
        self.report(share_done);
    }

    fn split_stages(&mut self) {
        if !self.progress.has_split_stages {
            self.tables.copy_first_stage(&self.plan.shape);
            self.progress.has_split_stages = true;
        }
    }

    /// Tells how far the run is, and adds a point to the curve if the round has passed one.
    fn report(&mut self, share_before: f64) {
        let TrainingState { training: Training { games, .. }, seconds, .. } = self.progress;
        let share_done = self.plan.share_done(&self.progress);
        match self.plan.budget {
            TrainingBudget::Games(total) => self.job.progress("games", games, total),
            TrainingBudget::Minutes(minutes) => {
                let time_left = Duration::try_from_secs_f64(60.0 * minutes - seconds).ok();
                self.job.progress_toward("games", games, (games as f64 / share_done).round() as u64, time_left);
            }
        }
        let points_passed = |share: f64| (share * CURVE_POINTS as f64 + 1e-9) as u64;
        if points_passed(share_done) == points_passed(share_before) {
            return;
        }
        let games_since = games - self.progress.curve.last().map_or(0, |point| point.games);
        let mean_score = std::mem::take(&mut self.progress.score_since_last_point) as f64 / games_since as f64;
        self.progress.curve.push(CurvePoint { games, seconds, mean_score });
        let (games, mean) = (grouped(games), grouped(mean_score as u64));
        self.job.note(format!("after {games} games and {}, the mean score is {mean}", duration(seconds)));
    }

    /// Rounds the weights, tries the network out, and writes it with the result.
    fn finish(&mut self, output: &Path) -> Result<Network> {
        self.split_stages();
        let Self { game, plan, tables, job, .. } = *self;
        let weight = |index: usize| tables.weights[index].load(Relaxed);
        let mut description = NetworkDescription {
            game: game.into(),
            shape: plan.shape.clone(),
            shift: NetworkDescription::shift_for((0..tables.weights.len()).map(weight)),
            base: tables.base,
            training: self.progress.training,
            trial: None,
            whole_game: None,
        };
        let network_of =
            |description: &NetworkDescription| description.network_of(game, description.entry_blocks(weight), output);
        description.trial = try_out(network_of(&description)?, !plan.seed, job)?;
        let network = network_of(&description)?;
        network.write_to(output)?;
        Ok(network)
    }
}

fn try_out(network: Network, seed: u64, job: &Job) -> Result<Option<Trial>> {
    let game = &network.game().clone();
    let player = Learned { network, depth: Some(1) };
    let endings = player.endings(game, &PlayOptions { games: TRIAL_GAMES, seed, ..Default::default() }, job)?;
    let estimate = player.estimate_of_start(game)?;
    Ok(endings.map(|endings| {
        let Played { games, mean_score, interval, .. } = Played::of(game, &endings);
        Trial { games, estimate, mean_score, interval }
    }))
}

//! The training of a whole-game player's network: rounds of single stages on every thread, with checkpoints between them.

use super::{
    checkpoint::TrainingCheckpoint,
    lockstep::Lockstep,
    risk_learner::{Lesson, RiskEntries, RiskLearner, STAGES, School},
    training::check_minutes,
};
use crate::play::ntuple::risk::{self, LedgerTally, RiskDescription, RiskFeatures};
use crate::play::ntuple::{NetworkDescription, NetworkShape, Training, kernel_for};
use crate::rules::game::{Game, StartDeck};
use crate::storage::container::Block;
use crate::sys::control::Job;
use crate::sys::error::{Result, invalid};
use crate::sys::units::{bytes, duration};
use serde::{Deserialize, Serialize};
use std::{
    fmt,
    path::Path,
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

const ROUND_GAMES_PER_THREAD: u64 = 2048;

const SIX_TUPLES: [&[u8]; 3] = [&[0, 1, 2, 3, 4, 5], &[0, 1, 2, 4, 5, 6], &[4, 5, 6, 8, 9, 10]];
const FIVE_TUPLES: [&[u8]; 3] = [&[0, 1, 2, 3, 4], &[0, 1, 2, 4, 5], &[4, 5, 6, 8, 9]];
/// The tuples and the bits of a blur, from the strongest network to the smallest.
const NETWORKS: [([&[u8]; 3], u32); 5] =
    [(SIX_TUPLES, 22), (SIX_TUPLES, 19), (FIVE_TUPLES, 18), (FIVE_TUPLES, 16), (FIVE_TUPLES, 13)];
/// Enough for a file's description, and for the directory of its entries.
const BYTES_BESIDE_ENTRIES: u64 = 32 << 10;
/// The entries, and the copies in a file, in a network, and in the last file.
const BYTES_PER_ENTRY: usize = RiskEntries::BYTES_PER_ENTRY + 4 * size_of::<i16>();

/// A new network loses every stage, and a far loss would tell it nothing. So for its first moves it looks only a short way
/// ahead, and starts on good boards.
const WARMING_MOVES: f64 = 6e7;
const FIRST_LESSON: Lesson = Lesson { rate: 2.0, discount: 1.0 / 30.0, tidy_share: 0.5, choosy_share: 1.0 };
const LAST_LESSON: Lesson = Lesson { rate: 0.5, discount: 1.0 / 500.0, tidy_share: 0.01, choosy_share: 0.4 };

/// What a user asks for.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct WholeGamePlan {
    pub game: String,
    pub minutes: f64,
    /// The most that the file takes.
    pub disk: u64,
    pub seed: u64,
}

impl fmt::Display for WholeGamePlan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { game, minutes, disk, seed } = self;
        write!(f, "{game} for {minutes} minutes, into {}, seed {seed}", bytes(*disk as f64))
    }
}

#[derive(Serialize, Deserialize)]
pub struct RiskProgress {
    training: Training,
    /// Of learning and saving.
    pub seconds: f64,
    /// For each stage, some afterstates on which games have entered it.
    pub entrances: Vec<Vec<u64>>,
}

/// A network that is being learnt.
pub struct RiskTraining<'a> {
    game: &'a Game,
    plan: &'a WholeGamePlan,
    /// With the shift and the training still to come, and a ledger of no games.
    description: NetworkDescription,
    entries: RiskEntries,
    /// What its file takes without a table.
    pub file_bytes: u64,
}

impl<'a> RiskTraining<'a> {
    /// For the strongest network that fits the disk.
    pub fn new(game: &'a Game, plan: &'a WholeGamePlan, job: &Job) -> Result<Self> {
        risk::check_whole_game(game)?;
        check_minutes(plan.minutes)?;
        let mut least_bytes = 0;
        for (tuples, blur_bits) in NETWORKS {
            let shape = NetworkShape { tuples: tuples.map(<[u8]>::to_vec).into(), stages: Vec::new() };
            let ledger = LedgerTally::new().records();
            let risk = RiskDescription {
                blur_bits,
                discount: LAST_LESSON.discount,
                afterstates: 0,
                ledger,
                scales: Vec::new(),
            };
            let count = risk.entries(&shape.tuples);
            least_bytes = (count * size_of::<i16>()) as u64 + BYTES_BESIDE_ENTRIES;
            if least_bytes > plan.disk {
                continue;
            }
            job.check_memory((count * BYTES_PER_ENTRY) as u64, "training this player")?;
            let description = NetworkDescription {
                game: game.into(),
                shape,
                shift: 0,
                base: RiskEntries::BASE,
                training: Training::default(),
                trial: None,
                whole_game: Some(risk),
            };
            return Ok(Self { game, plan, description, entries: RiskEntries::new(count), file_bytes: least_bytes });
        }
        let (disk, least) = (bytes(plan.disk as f64), bytes(least_bytes as f64));
        Err(invalid!("the disk is {disk}; the smallest whole-game player takes {least}"))
    }

    /// What it holds until the player is written.
    pub fn memory(&self) -> u64 {
        (self.entries.weights.len() * BYTES_PER_ENTRY) as u64
    }

    pub fn checkpoint(&self, output: &Path, period: Duration) -> Result<TrainingCheckpoint<'_, WholeGamePlan>> {
        TrainingCheckpoint::beside(output, self.game, self.plan, [&self.entries.weights, &self.entries.squares], period)
    }

    /// Learns until this many seconds are spent over all runs, and saves the result.
    pub fn learn(
        &self,
        seconds: f64,
        checkpoint: &mut TrainingCheckpoint<WholeGamePlan>,
        job: &Job,
    ) -> Result<RiskProgress> {
        let resumed: Option<RiskProgress> = checkpoint.load()?;
        if let Some(progress) = &resumed {
            job.note(format!("going on after {}", duration(progress.seconds)));
        }
        let new = || RiskProgress { training: Training::default(), seconds: 0.0, entrances: vec![Vec::new(); STAGES] };
        let mut progress = resumed.unwrap_or_else(new);
        let blur_bits = self.description.whole_game.as_ref().map_or(0, |risk| risk.blur_bits);
        let features = RiskFeatures::new(&self.description.shape.tuples, blur_bits);
        let games =
            Lockstep { kernel: &kernel_for(self.game), starts: &StartDeck::new(self.game), seed: self.plan.seed };

        let began = Instant::now();
        let seconds_before = progress.seconds;
        while progress.seconds < seconds {
            let lesson = lesson_at(progress.seconds / seconds, progress.training.moves);
            let entrances = Mutex::new(&mut progress.entrances);
            let school = School { game: self.game, features: &features, entries: &self.entries, entrances, lesson };
            let upcoming = AtomicU64::new(progress.training.games);
            let end = progress.training.games + ROUND_GAMES_PER_THREAD * job.threads as u64;
            let next_number = || Some(upcoming.fetch_add(1, Relaxed)).filter(|&number| number < end);
            for (_, ending) in games.play(|| RiskLearner::new(&school), &next_number) {
                progress.training.games += 1;
                progress.training.moves += ending.moves;
            }
            progress.seconds = seconds_before + began.elapsed().as_secs_f64();
            let moves = progress.training.moves;
            let time_left = Duration::try_from_secs_f64(seconds - progress.seconds).ok();
            job.progress_toward(
                "moves",
                moves,
                moves.max((moves as f64 * seconds / progress.seconds) as u64),
                time_left,
            );
            checkpoint.after_round(&progress, job)?;
        }
        checkpoint.save(&progress)?;
        Ok(progress)
    }

    pub fn description(&self, progress: &RiskProgress) -> NetworkDescription {
        let shift = NetworkDescription::shift_for(self.entries.weights.iter().map(|weight| weight.load(Relaxed)));
        NetworkDescription { shift, training: progress.training, ..self.description.clone() }
    }

    pub fn entry_blocks(&self, description: &NetworkDescription) -> impl Iterator<Item = Block> {
        description.entry_blocks(|index| self.entries.weights[index].load(Relaxed))
    }
}

fn lesson_at(share_done: f64, moves: u64) -> Lesson {
    let warmth = (moves as f64 / WARMING_MOVES).max(2.0 * share_done).min(1.0);
    let between = |first: f64, last: f64, share: f64| first + (last - first) * share.clamp(0.0, 1.0);
    let (first, last) = (FIRST_LESSON, LAST_LESSON);
    Lesson {
        // Slower learning in the second half takes out the noise.
        rate: between(first.rate.into(), last.rate.into(), 2.0 * share_done - 1.0) as f32,
        discount: first.discount * (last.discount / first.discount).powf(warmth as f32),
        tidy_share: between(first.tidy_share, last.tidy_share, warmth),
        choosy_share: between(first.choosy_share, last.choosy_share, 2.0 * share_done),
    }
}

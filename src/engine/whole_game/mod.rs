//! Builds a whole-game player within a budget of time and disk: its network, then its table, and then its ledger.
//!
//! The network is saved as it learns. After a stop, the table and the trial start again.

mod table;
mod trial;

use crate::play::ntuple::risk::table::ENTRY_BYTES;
use crate::play::ntuple::{Network, NetworkDescription, Trial};
use crate::play::players::{
    Played,
    learned::{
        Learned,
        risk_training::{RiskTraining, WholeGamePlan},
    },
};
use crate::rules::game::Game;
use crate::sys::control::Job;
use crate::sys::error::Result;
use std::{
    path::Path,
    time::{Duration, Instant},
};

/// The shares of the time at which the network, the table and the trial end. The rest is for the file.
const NETWORK_ENDS: f64 = 0.65;
const NETWORK_ENDS_WITHOUT_TABLE: f64 = 0.85;
const TABLE_ENDS: f64 = 0.88;
const TRIAL_ENDS: f64 = 0.98;

/// A smaller table would hardly ever be met.
const LEAST_AFTERSTATES: u64 = 50_000;
/// With its share of the directory.
const DISK_PER_AFTERSTATE: f64 = ENTRY_BYTES as f64 + 0.1;
/// For the blocks that are not full.
const DISK_BESIDE_AFTERSTATES: u64 = 32 << 10;
/// Two files in the making, of which one has just grown; or one, and the layers of the solve.
const MEMORY_PER_AFTERSTATE: u64 = 4 * ENTRY_BYTES as u64;

/// Writes the player to `output`, and gives it with the games of its trial.
pub fn build(
    game: &Game,
    plan: &WholeGamePlan,
    output: &Path,
    saving_period: Duration,
    job: &Job,
) -> Result<(Network, Played)> {
    let training = RiskTraining::new(game, plan, job)?;
    let mut checkpoint = training.checkpoint(output, saving_period)?;
    let on_disk =
        (plan.disk - training.file_bytes).saturating_sub(DISK_BESIDE_AFTERSTATES) as f64 / DISK_PER_AFTERSTATE;
    let room = (on_disk as u64).min((job.spare_memory() - training.memory()) / MEMORY_PER_AFTERSTATE);
    let has_table = room >= LEAST_AFTERSTATES;

    let seconds = 60.0 * plan.minutes;
    let network_ends = if has_table { NETWORK_ENDS } else { NETWORK_ENDS_WITHOUT_TABLE };
    let progress = training.learn(network_ends * seconds, &mut checkpoint, job)?;
    let learnt = Instant::now();
    let seconds_until = |share: f64| share * seconds - progress.seconds - learnt.elapsed().as_secs_f64();

    let mut description = training.description(&progress);
    let mut network = description.network_of(game, training.entry_blocks(&description), output)?;
    if has_table {
        let table = table::solve(&network, &progress.entrances, room, &|| seconds_until(TABLE_ENDS), job)?;
        description.whole_game.iter_mut().for_each(|risk| risk.afterstates = table.afterstates());
        network =
            description.network_of(game, training.entry_blocks(&description).chain(table.into_blocks()), output)?;
    }

    let (played, tally) = trial::play(&network, !plan.seed, &|| seconds_until(TRIAL_ENDS), job)?;
    if let Some(risk) = &mut description.whole_game {
        risk.ledger = tally.records();
        risk.scales = tally.scales();
    }
    // A new game is far from the table, so the network alone says what is expected of it.
    let alone = description.network_of(game, training.entry_blocks(&description), output)?;
    let estimate = Learned { network: alone, depth: None }.estimate_of_start(game)?;
    let Played { games, mean_score, interval, .. } = played;
    description.trial = Some(Trial { games, estimate, mean_score, interval });

    let player = described_as(network, &description, output)?;
    player.write_to(output)?;
    checkpoint.remove()?;
    Ok((player, played))
}

fn described_as(network: Network, description: &NetworkDescription, output: &Path) -> Result<Network> {
    let file = network.file();
    let blocks = (0..file.len()).map(|block| file.copy_of(block).expect("it was just made, in memory"));
    description.network_of(network.game(), blocks, output)
}

//! Whole games by a new player, for its ledger.

use crate::play::ntuple::Network;
use crate::play::ntuple::risk::{LedgerTally, RiskModel};
use crate::play::players::{Played, Player, play_one};
use crate::rules::game::{Board, Game, Move, StartDeck, seeded_dice};
use crate::sys::control::{Job, lock};
use crate::sys::error::Result;
use std::{
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

/// More would change no chance by a point.
const MOST_GAMES: u64 = 10_000;

/// Plays as the model does, and notes the tile sum and the safety of each move.
struct Diarist<'a> {
    model: &'a RiskModel,
    moves: Mutex<Vec<(u32, f64)>>,
}

impl Player for Diarist<'_> {
    fn choose(&self, _: &Game, position: &Board, _: u64) -> Result<Move> {
        let judgement = self.model.choose(position, |_| true)?;
        lock(&self.moves).extend(judgement.best_safety().map(|safety| (position.tile_sum(), safety)));
        Ok(judgement.best.expect("a player is asked only where there is a move"))
    }
}

/// Starts games for as long as there is time, and at least one. Every game that starts is counted, so long ones are too.
pub fn play(
    network: &Network,
    seed: u64,
    seconds_left: &(dyn Fn() -> f64 + Sync),
    job: &Job,
) -> Result<(Played, LedgerTally)> {
    let game = network.game();
    let model = network.risk().expect("it is a whole-game player");
    let starts = StartDeck::new(game);
    let begun = AtomicU64::new(0);
    let tally = Mutex::new((Vec::new(), LedgerTally::new()));
    let play_games = |_: rayon::BroadcastContext| loop {
        job.check_stop()?;
        let number = begun.fetch_add(1, Relaxed);
        let time_left = Duration::try_from_secs_f64(seconds_left()).ok();
        if number >= MOST_GAMES || number > 0 && time_left.is_none() {
            return Ok(());
        }
        job.progress_toward("games", number, MOST_GAMES, time_left);
        let player = Diarist { model, moves: Mutex::default() };
        let (_, ending) = play_one(game, &player, &starts, &mut seeded_dice(seed, number))?;
        let (endings, ledger) = &mut *lock(&tally);
        ledger.add_game(&lock(&player.moves), ending.position.tile_sum());
        endings.push(ending);
    };
    rayon::broadcast(play_games).into_iter().collect::<Result<()>>()?;
    let (endings, ledger) = &*lock(&tally);
    Ok((Played::of(game, endings), ledger.clone()))
}

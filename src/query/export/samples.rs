//! Seeded samples of an export's rows. Neither depends on the threads.

use crate::play::players::{Optimal, play_one};
use crate::query::find::{Finder, Match, Searched, VisitRows};
use crate::rules::game::{Board, Dice, StartDeck, seeded_dice};
use crate::storage::{Side, Table};
use crate::sys::control::Job;
use crate::sys::error::{Error, Result, ensure};
use rand::RngExt;
use rayon::prelude::*;

/// The share of a game's positions that a sample takes, so that few come from any one game.
const SHARE_OF_A_GAME: f64 = 1.0 / 16.0;
const MOST_FRUITLESS_GAMES: u64 = 20_000;
const GAMES_AT_ONCE: u64 = 64;

/// Every sample of the wanted size is equally likely. One scan keeps a fair sample of the rows so far.
pub fn uniform(finder: &Finder, wanted: u64, seed: u64, job: &Job, append: VisitRows) -> Result<u64> {
    let mut dice = seeded_dice(seed, 0);
    // Each row that is kept, after its number.
    let mut kept: Vec<(usize, Match)> = Vec::new();
    let mut rows_seen = 0;
    finder.stream(&mut |matches| {
        for row in matches.iter().flat_map(Match::rows) {
            if (rows_seen as u64) < wanted {
                kept.push((rows_seen, row));
            } else if let Some(replaced) = kept.get_mut(dice.random_range(0..=rows_seen)) {
                *replaced = (rows_seen, row);
            }
            rows_seen += 1;
        }
        job.check_memory(2 * size_of_val(&kept[..]) as u64, "so large a sample")
    })?;

    kept.sort_unstable_by_key(|&(number, _)| number);
    let mut chunker = finder.chunker(append);
    for (_, row) in kept {
        job.check_stop()?;
        chunker.push(row)?;
    }
    chunker.finish()
}

pub fn of_optimal_play(finder: &Finder, wanted: u64, seed: u64, job: &Job, append: VisitRows) -> Result<u64> {
    let Searched::Solution(table, side) = finder.origin else {
        return Err(Error::invalid("optimal play samples a solution's positions or afterstates, and not a catalog"));
    };
    ensure!(!finder.follows_play, "a sample of optimal play has no chances of a visit; draw a uniform one");
    table.require_whole("a sample of optimal play")?;
    let starts = StartDeck::new(table.game());
    let sample = |number: u64| finder.matches_among(&sample_game(table, side, &starts, seeded_dice(seed, number))?);

    let mut chunker = finder.chunker(append);
    let mut last_fruitful = 0;
    for first in (0..).step_by(GAMES_AT_ONCE as usize) {
        job.check_stop()?;
        let numbers = first..first + GAMES_AT_ONCE;
        let games: Vec<Vec<Match>> = numbers.into_par_iter().map(sample).collect::<Result<_>>()?;
        for found in games.into_iter().flatten() {
            chunker.push_up_to(found, wanted)?;
            last_fruitful = first;
        }
        job.progress("export", chunker.rows(), wanted);
        if chunker.rows() == wanted {
            break;
        }
        ensure!(
            first - last_fruitful < MOST_FRUITLESS_GAMES,
            "optimal play hardly ever visits the boards asked for; widen the range"
        );
    }
    chunker.finish()
}

/// Plays one game, and draws some of its boards.
fn sample_game(table: &dyn Table, side: Side, starts: &StartDeck, mut dice: Dice) -> Result<Vec<Board>> {
    let game = table.game();
    let (turns, ending) = play_one(game, &Optimal(table), starts, &mut dice)?;
    let mut boards = Vec::new();
    match side {
        Side::Afterstates => {
            boards.extend(turns.iter().map(|(position, played)| game.slide_freely(position, *played).afterstate));
        }
        Side::Positions => {
            boards.extend(turns.iter().map(|(position, _)| *position));
            boards.push(ending.position);
            boards.retain(|position| !game.is_won(position));
        }
    }
    boards.retain(|_| dice.random::<f64>() < SHARE_OF_A_GAME);
    Ok(boards)
}

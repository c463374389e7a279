//! Seeded samples of an export's rows. Neither depends on the threads.

use crate::control::Job;
use crate::error::{Error, Result, ensure};
use crate::find::{Finder, Match, Origin, VisitRows};
use crate::game::Board;
use crate::players::{Dice, Optimal, Starts, play_one};
use crate::store::{Side, Table};
use rayon::prelude::*;

/// The share of a game's positions that a sample takes, so that few come from any one game.
const SHARE_OF_A_GAME: f64 = 1.0 / 16.0;
const MOST_FRUITLESS_GAMES: u64 = 20_000;
const GAMES_AT_ONCE: u64 = 64;

/// Every sample of the wanted size is equally likely. The rows are gone through twice, at first only to count them.
pub fn uniform(finder: &Finder, wanted: u64, seed: u64, append: VisitRows) -> Result<u64> {
    let mut rows_left: u64 = 0;
    finder.stream(&mut |matches| {
        rows_left += matches.iter().map(Match::row_count).sum::<u64>();
        Ok(())
    })?;

    let mut still_wanted = wanted.min(rows_left);
    let mut dice = Dice::new(seed, 0);
    let mut takes_next = || {
        let is_taken = dice.unit() * (rows_left as f64) < still_wanted as f64;
        still_wanted -= u64::from(is_taken);
        rows_left = rows_left.saturating_sub(1);
        is_taken
    };
    let mut chunker = finder.chunker(append);
    finder.stream(&mut |matches| {
        for mut found in matches {
            found.retain_rows(&mut takes_next);
            chunker.push(found)?;
        }
        Ok(())
    })?;
    chunker.finish()
}

pub fn of_optimal_play(finder: &Finder, wanted: u64, seed: u64, job: &Job, append: VisitRows) -> Result<u64> {
    let Origin::Solution(table, side) = finder.origin else {
        return Err(Error::invalid("optimal play samples a solution's positions or afterstates, and not a catalog"));
    };
    table.require_whole("a sample of optimal play")?;
    let starts = Starts::new(table.game());
    let sample = |number: u64| finder.matches_among(&sample_game(table, side, &starts, Dice::new(seed, number))?);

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
fn sample_game(table: &dyn Table, side: Side, starts: &Starts, mut dice: Dice) -> Result<Vec<Board>> {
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
    boards.retain(|_| dice.unit() < SHARE_OF_A_GAME);
    Ok(boards)
}

//! Positions to practise on, which come as often as best play meets them, and any way up.

use super::{Database, Question};
use crate::rules::game::{Board, Dice, Game, STAND_IN_EXPONENT, StartDeck, Symmetry, cells_of};
use crate::sys::error::{Error, ErrorKind, Result, ensure};
use rand::seq::IndexedRandom;

/// The games that are played before a tile sum is given up.
const MAX_GAMES: usize = 20_000;

/// A large tile as players write it.
pub fn with_stand_ins(board: Board) -> Board {
    cells_of(board.large_cells()).fold(board, |board, cell| board.with(cell, STAND_IN_EXPONENT))
}

/// The ways in which a board can be turned, and still be the same to its game. A formation may lie in any corner.
fn turns(game: &Game) -> Vec<Symmetry> {
    let may_be_turned = game.options().large_count() > 0 && game.options().walls == 0;
    if may_be_turned { Symmetry::all(game.size()) } else { game.symmetries().to_vec() }
}

/// Another image of a board, if it has one.
pub fn turned(game: &Game, board: &Board, dice: &mut Dice) -> Board {
    let images = turns(game).into_iter().map(|symmetry| symmetry.apply(board));
    let others: Vec<Board> = images.filter(|image| image != board).collect();
    *others.choose(dice).unwrap_or(board)
}

fn any_way_up(game: &Game, position: &Board, dice: &mut Dice) -> Board {
    with_stand_ins(turns(game).choose(dice).expect("the identity is one").apply(position))
}

pub fn drill(database: &Database, sum: u32, dice: &mut Dice, is_over: &dyn Fn() -> bool) -> Result<Board> {
    ensure!(sum.is_multiple_of(2), "a tile sum is even, and {sum} is not");
    let sums = database.finished_table()?.sums();
    let (first, last) = (sums.first().copied().unwrap_or(0), sums.last().copied().unwrap_or(0));
    ensure!((first..=last).contains(&sum), "the tile sums of this table run from {first} to {last}");
    let starts = StartDeck::new(database.game());
    for _ in (0..MAX_GAMES).take_while(|_| !is_over()) {
        let met = play_best(database, &starts, sum, dice)?;
        if let Some(position) = met.last().filter(|position| position.tile_sum() == sum) {
            return Ok(any_way_up(database.game(), position, dice));
        }
    }
    Err(Error::not_covered(format!("best play seldom or never meets a position with the tile sum {sum}; try another")))
}

/// Some drills for each tile sum, for a page that cannot afford to play its way there. Equal tables give equal ones.
#[cfg(feature = "cli")]
pub fn drills_by_sum(
    database: &Database,
    job: &crate::sys::control::Job,
) -> Result<std::collections::BTreeMap<u32, Vec<Board>>> {
    use crate::rules::game::seeded_dice;
    use rayon::prelude::*;
    const GAMES: u64 = 1000;
    const DRILLS_PER_SUM: usize = 48;

    let starts = StartDeck::new(database.game());
    let play = |number: u64| {
        job.check_stop()?;
        let dice = &mut seeded_dice(0, number);
        let met = play_best(database, &starts, u32::MAX, dice)?;
        Ok(met.iter().map(|position| (position.tile_sum(), any_way_up(database.game(), position, dice))).collect())
    };
    let games: Vec<Vec<(u32, Board)>> = (0..GAMES).into_par_iter().map(play).collect::<Result<_>>()?;
    let mut by_sum = std::collections::BTreeMap::<u32, Vec<Board>>::new();
    for (sum, position) in games.into_iter().flatten() {
        let drills = by_sum.entry(sum).or_default();
        drills.extend((drills.len() < DRILLS_PER_SUM).then_some(position));
    }
    Ok(by_sum)
}

/// The positions of one game up to a tile sum, for as long as they are stored and worth playing on.
fn play_best(database: &Database, starts: &StartDeck, last_sum: u32, dice: &mut Dice) -> Result<Vec<Board>> {
    let game = database.game();
    let mut met = Vec::new();
    let mut position = starts.draw(dice);
    while position.tile_sum() <= last_sum {
        let valuation = match database.ask(&position, Question::STORED_POSITION) {
            Err(error) if error.kind() == ErrorKind::NotCovered => break,
            answer => answer?.valuation,
        };
        let is_hopeless = game.has_goal() && valuation.value == Some(0.0);
        let Some(&best) = valuation.moves_to_play().choose(dice).filter(|_| !is_hopeless) else { break };
        met.push(position);
        position = game.spawn(&game.slide(&position, best).expect("a best move is legal").afterstate, dice);
    }
    Ok(met)
}

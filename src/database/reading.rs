//! How a real board is read in a game with large tiles: which tiles are large, and which way up it lies.

use crate::error::{Result, ensure};
use crate::game::{Board, Game, LARGE, Symmetry, cells_of, tile_of};

/// Players type this tile for any large one.
const STAND_IN: u32 = 32768;

pub struct Reading {
    /// The board as the game sees it.
    pub board: Board,
    /// From the board as given to `board`.
    pub orientation: Symmetry,
    pub large_tiles: Vec<u32>,
    pub warnings: Vec<String>,
}

impl Reading {
    pub fn as_given(board: &Board) -> Self {
        Self { board: *board, orientation: Symmetry::IDENTITY, large_tiles: Vec::new(), warnings: Vec::new() }
    }

    /// The inner error says why the board is outside the formation.
    pub fn of(game: &Game, given: &Board) -> Result<Result<Self, String>> {
        let options = game.options();
        let (count, marked) = (options.large_count(), given.large_cells().count_ones() as usize);
        ensure!(marked <= count, "board {given} has {marked} large tiles, written x, but {game} has {count}");
        if count == 0 || given.size() != game.size() {
            game.check_board(given)?;
            return Ok(Ok(Self { warnings: past_the_limits(game, given), ..Self::as_given(given) }));
        }
        let readings = given.large_readings(count);
        let Some(first) = readings.first() else {
            return Ok(Err(format!("it has fewer than the {count} tiles that {game} reads as large")));
        };
        let mut large_tiles: Vec<u32> =
            cells_of(first.large_cells()).map(|cell| given.cells[cell]).filter(|&e| e != LARGE).map(tile_of).collect();
        large_tiles.sort_unstable_by(|a, b| b.cmp(a));

        let fitting: Vec<(Board, Symmetry)> = readings.iter().filter_map(|reading| options.orient(reading)).collect();
        let Some(&(board, orientation)) = fitting.first() else {
            let tiles = large_tiles.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
            let shape = options
                .keep
                .first()
                .map(|&mask| crate::game::mask_text(game.size(), mask))
                .map_or(String::new(), |mask| format!(" (keep {mask})"));
            return Ok(Err(format!(
                "its {count} largest tiles ({tiles}) do not fill the formation's cells{shape} in any orientation"
            )));
        };
        let least = large_tiles.last().unwrap_or(&0);
        ensure!(
            fitting.len() == 1,
            "board {given}: {game} reads the {count} largest tiles as large, and it is not clear which {least} is among them; write the large ones as x"
        );
        let warnings = [warnings(&large_tiles, options.goal), past_the_limits(game, &board)].concat();
        Ok(Ok(Self { board, orientation, large_tiles, warnings }))
    }
}

/// Why a board has fewer moves here than in real play, so that it does not pass for a lost one.
fn past_the_limits(game: &Game, board: &Board) -> Vec<String> {
    let (sum, last) = (board.tile_sum(), game.last_playable_sum());
    let past_sum = (sum > last && !game.is_won(board))
        .then(|| format!("its tile sum is {sum}, and extra_sum ends play above {last}"));
    let budget = game.options().budget.filter(|&budget| board.tile_count() > budget);
    let past_budget = budget.map(|budget| format!("it has more tiles than the budget, {budget}"));
    past_sum.into_iter().chain(past_budget).collect()
}

fn warnings(large_tiles: &[u32], goal: Option<u32>) -> Vec<String> {
    let below = large_tiles.last().zip(goal).filter(|&(&least, goal)| least < goal);
    let equal = large_tiles.windows(2).find(|pair| pair[0] == pair[1] && pair[0] != STAND_IN);
    let below = below.map(|(least, goal)| {
        format!("the large tile {least} is below the goal {goal}, so in real play it could merge")
    });
    below
        .into_iter()
        .chain(equal.map(|pair| format!("two large tiles are {}, so in real play they could merge", pair[0])))
        .collect()
}

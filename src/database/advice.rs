//! What to tell a user whose board is not covered: the command that would cover it, if any is within reach.

use super::{Database, Question, reading::Reading};
use crate::catalog::{Catalog, CatalogKind, Request};
use crate::error::{Error, ErrorKind};
use crate::game::{Board, Game, GameOptions};
use crate::index::Ranking;
use crate::solve::{check_solvable, estimated_cost};
use crate::units;

/// About an hour on a desktop.
const MOST_POSITIONS: f64 = 5e10;

/// Centuries of one core.
const HOPELESS_POSITIONS: f64 = 1e17;

const OUT_OF_REACH: &str = "no solve is within reach for it; `tb2048 eval BOARD --depth 3` gives a depth value";

fn not_covered(message: String) -> Error {
    Error::new(ErrorKind::NotCovered, message)
}

impl Database {
    pub(super) fn not_covered(&self, reading: &Reading, question: Question) -> Error {
        let (board, path) = (&reading.board, self.path().display());
        if self.solution.is_some() {
            let advice = self.solve_from(self.game().options().clone(), board, question.is_afterstate);
            return not_covered(format!(
                "{path} does not cover {board}: no game of {} reaches it, and the search did not rejoin the table in time; {advice}",
                self.game_name
            ));
        }
        if let Some(kind) = self.catalogs.iter().map(Catalog::kind).find(|kind| kind.depth.is_some()) {
            let kind = CatalogKind { max_tile: kind.max_tile.max(board.top_tile()), ..kind };
            let rank = Ranking::with_max_tile(board.size(), kind.max_tile).ok().and_then(|ranking| ranking.rank(board));
            if let Some((catalog, rank)) = Catalog::new(&self.folder, kind).ok().zip(rank) {
                return not_covered(format!(
                    "{path} has no shard for {board}; to build one, run: {}",
                    catalog.command(&Request::Ranks(rank..rank + 1))
                ));
            }
        }
        if self.game().estimated_positions() > MOST_POSITIONS {
            return not_covered(format!("{path} does not cover {board}, and {OUT_OF_REACH}"));
        }
        self.lacks_solution()
    }

    pub(super) fn lacks_solution(&self) -> Error {
        let advice = if self.game().estimated_positions() > HOPELESS_POSITIONS {
            format!("{} is too large to solve; --goal, --budget or --from makes a game smaller", self.game_name)
        } else {
            format!("to make or finish it, run: {}", self.folder.solve_command())
        };
        not_covered(format!("{} has no finished solution; {advice}", self.path().display()))
    }

    /// The board's own largest tiles can still be solved around, wherever they lie.
    pub(super) fn outside_formation(&self, board: &Board, why: &str) -> Error {
        let options = self.game().options();
        let advice = match board.large_readings(options.large_count())[..] {
            [start] => {
                self.solve_from(GameOptions { keep: Vec::new(), goal_cells: None, ..options.clone() }, &start, false)
            }
            _ => OUT_OF_REACH.into(),
        };
        not_covered(format!("board {board} is outside {}: {why}; {advice}", self.game_name))
    }

    /// The solve with these rules that starts at `board`, with as few more tiles read as large as will do.
    fn solve_from(&self, rules: GameOptions, board: &Board, is_afterstate: bool) -> String {
        let large = board.large_cells().count_ones() as usize;
        let feasible = |count: usize| {
            let [start] = board.large_readings(count)[..] else { return None };
            let mut options = rules.clone();
            options.start_from(if is_afterstate {
                self.game().spawns(&start).map(|(position, _)| position).collect()
            } else {
                vec![start]
            });
            let game = Game::new(options)
                .ok()
                .filter(|game| check_solvable(game).is_ok() && game.estimated_positions() <= MOST_POSITIONS)?;
            // A tile read as large must be one that play could not have matched anyway.
            let frozen = crate::game::cells_of(start.large_cells()).map(|cell| usize::from(board.cells[cell])).min();
            (count == large || frozen > Some(board.size().cells() - count + 1)).then_some(game)
        };
        let Some(game) = (large..board.tile_count().max(large + 1)).find_map(feasible) else {
            return OUT_OF_REACH.into();
        };
        let arguments = game.arguments().unwrap_or_else(|| {
            let starts: String = game.options().from.iter().map(|start| format!(" --from {start}")).collect();
            format!("{}{starts}", self.folder.quoted())
        });
        let beside =
            crate::store::Folder { path: self.path().with_file_name(game.folder_name()), ..self.folder.clone() };
        let (seconds, bytes) = estimated_cost(&game);
        let (time, disk, folder) = (units::duration(seconds.max(1.0)), units::bytes(bytes.max(1e6)), beside.quoted());
        format!(
            "to cover it, in very roughly {time} of one core and {disk} of disk, run: tb2048 solve {arguments} -o {folder}"
        )
    }
}

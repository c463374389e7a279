//! Which boards an export holds, and their values.

use super::{Export, Record, Table, Weighting};
use crate::catalog::Catalog;
use crate::control::Job;
use crate::database::{Database, Question};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::game::{Board, Moves, Reachability};
use crate::index::Ranking;
use crate::players::{Dice, Optimal, Starts, play_one};
use crate::store::Side;
use rayon::prelude::*;

/// The share of a game's positions that a sample takes, so that few come from any one game.
const SHARE_OF_A_GAME: f64 = 1.0 / 16.0;
const MOST_FRUITLESS_GAMES: u64 = 20_000;

type Visit<'a> = &'a mut dyn FnMut(&[Board]) -> Result<()>;

pub struct Source<'a> {
    export: &'a Export,
    database: &'a Database,
    table: Table,
    pub ranking: Ranking,
    job: &'a Job,
}

impl<'a> Source<'a> {
    pub fn new(export: &'a Export, database: &'a Database, job: &'a Job) -> Result<Self> {
        let cells = database.game().size().cells();
        ensure!(
            export.tiles.as_ref().is_none_or(|tiles| *tiles.start() <= cells),
            "--tiles counts a board's tiles, and this one holds at most {cells}"
        );
        let table = export.table.unwrap_or(if database.table().is_none() && !database.catalogs().is_empty() {
            Table::Catalog
        } else {
            Table::Positions
        });
        ensure!(
            export.weighting == Weighting::Uniform || table != Table::Catalog,
            "optimal play samples a solution's positions or afterstates, and not a catalog"
        );
        let ranking = match (table, database.catalogs().first()) {
            (Table::Catalog, Some(catalog)) => {
                export.warn_of_gaps(catalog, job).map(|()| catalog.plan.ranking.clone())?
            }
            (Table::Catalog, None) => {
                return Err(Error::new(
                    ErrorKind::NotCovered,
                    format!("{} has no catalog; `tb2048 enumerate` builds one", database.path().display()),
                ));
            }
            _ => database.finished_table().map(|_| Ranking::new(database.game().size()))?,
        };
        Ok(Self { export, database, table, ranking, job })
    }

    /// Hands `visit` the boards that pass the filters, in a fixed order.
    pub fn stream(&self, visit: Visit) -> Result<()> {
        match (self.table, self.export.sample.filter(|_| self.export.weighting == Weighting::Optimal)) {
            (Table::Catalog, _) => self.stream_catalog(&self.database.catalogs()[0], visit),
            (_, Some(wanted)) => self.stream_games(wanted, visit),
            (_, None) => self.stream_layers(visit),
        }
    }

    /// Adds the rows that a symmetry class gives. A class is written as its least-ranked board.
    fn add_class(&self, board: &Board, boards: &mut Vec<Board>) {
        let game = self.database.game();
        let images = if self.export.classes { vec![game.least_ranked_image(board)] } else { game.images(board) };
        boards.extend(images.into_iter().filter(|image| self.export.wants(image, &self.ranking)));
    }

    fn stream_layers(&self, visit: Visit) -> Result<()> {
        const TASK_PLACES: u64 = 1024;
        let table = self.database.finished_table()?;
        let side = if self.table == Table::Positions { Side::Positions } else { Side::Afterstates };
        let mut sums = table.sums().to_vec();
        sums.retain(|sum| self.export.sums.as_ref().is_none_or(|wanted| wanted.contains(sum)));
        let total = sums.iter().map(|&sum| table.stored_values_in(sum)).sum();
        let mut done = 0;
        table.scan(side, &sums, self.job, &mut |layer| {
            let of_task = |task: u64| -> Result<Vec<Board>> {
                let mut boards = Vec::new();
                for class in layer.boards(task * TASK_PLACES..layer.places().min((task + 1) * TASK_PLACES))? {
                    self.add_class(&class, &mut boards);
                }
                Ok(boards)
            };
            let tasks = layer.places().div_ceil(TASK_PLACES);
            for first in (0..tasks).step_by(64) {
                self.job.check_stop()?;
                let found = (first..tasks.min(first + 64)).into_par_iter().map(of_task).collect::<Result<Vec<_>>>()?;
                found.iter().try_for_each(|boards| visit(boards))?;
            }
            done += table.stored_values_in(layer.sum());
            self.job.progress("export", done, total);
            Ok(())
        })
    }

    fn stream_games(&self, wanted: u64, visit: Visit) -> Result<()> {
        let (player, game) = (Optimal(self.database.finished_table()?), self.database.game());
        let (starts, mut taken, mut last_fruitful) = (Starts::new(game), 0, 0);
        let of_game = |number: u64| -> Result<Vec<Board>> {
            let dice = &mut Dice::new(self.export.seed, number);
            let (turns, ending) = play_one(game, &player, &starts, dice)?;
            let boards: Vec<Board> = match self.table {
                Table::Afterstates => turns
                    .iter()
                    .map(|(position, direction)| game.slide_freely(position, *direction).afterstate)
                    .collect(),
                _ => turns
                    .iter()
                    .map(|(position, _)| *position)
                    .chain([ending.position])
                    .filter(|position| !game.is_won(position))
                    .collect(),
            };
            let boards = boards
                .into_iter()
                .filter(|_| dice.unit() < SHARE_OF_A_GAME)
                .map(|board| if self.export.classes { game.least_ranked_image(&board) } else { board });
            Ok(boards.filter(|board| self.export.wants(board, &self.ranking)).collect())
        };
        for first in (0..).step_by(64) {
            self.job.check_stop()?;
            let mut boards = (first..first + 64).into_par_iter().map(of_game).collect::<Result<Vec<_>>>()?.concat();
            boards.truncate((wanted - taken) as usize);
            (taken, last_fruitful) =
                (taken + boards.len() as u64, if boards.is_empty() { last_fruitful } else { first });
            visit(&boards)?;
            self.job.progress("export", taken, wanted);
            if taken == wanted {
                break;
            }
            ensure!(
                first - last_fruitful < MOST_FRUITLESS_GAMES,
                "optimal play hardly ever visits the boards asked for; widen the range"
            );
        }
        Ok(())
    }

    fn stream_catalog(&self, catalog: &Catalog, visit: Visit) -> Result<()> {
        let (plan, mut shards) = (&catalog.plan, catalog.built_shards()?);
        let in_range = |tiles: usize| {
            let all = plan.ranking.ranks_with_tiles(tiles);
            self.export.tiles.as_ref().is_none_or(|wanted| wanted.contains(&tiles))
                && self.export.ranks.as_ref().is_none_or(|ranks| *ranks.start() < all.end && all.start <= *ranks.end())
        };
        shards.retain(|shard| in_range(shard.tiles));
        let (total, mut done) = (shards.iter().map(|shard| shard.len() as u64).sum(), 0);
        for (index, shard) in shards.iter().enumerate() {
            // A board that an earlier shard also holds has been written.
            let earlier: Vec<_> = shards[..index]
                .iter()
                .filter(|other| {
                    !shard.reduced
                        && other.tiles == shard.tiles
                        && (other.reduced || other.places.end > shard.places.start)
                })
                .collect();
            let is_new = |board: &Board| {
                earlier
                    .iter()
                    .all(|other| plan.place_of(board, other.reduced).is_none_or(|place| !other.places.contains(&place)))
            };
            let of_block = |number: u64| {
                let mut boards = Vec::new();
                for segment in plan.segments(&shard.block(number)) {
                    plan.walk(&segment, shard.reduced, |stored| match stored.board {
                        board if shard.reduced => self.add_class(&board, &mut boards),
                        board => boards.extend(Some(board).filter(|board| {
                            (!self.export.classes || plan.leads_class(board))
                                && self.export.wants(board, &self.ranking)
                                && is_new(board)
                        })),
                    });
                }
                boards
            };
            for first in (0..shard.block_count()).step_by(16) {
                self.job.check_stop()?;
                (first..shard.block_count().min(first + 16))
                    .into_par_iter()
                    .map(of_block)
                    .collect::<Vec<_>>()
                    .iter()
                    .try_for_each(|boards| visit(boards))?;
            }
            done += shard.len() as u64;
            self.job.progress("export", done, total);
        }
        Ok(())
    }

    pub fn record(&self, board: Board) -> Result<Record> {
        let record = |reachability, value, moves| {
            Ok(Record { board, rank: self.ranking.rank(&board), reachability, value, moves })
        };
        if self.table == Table::Catalog {
            return match self.database.catalogs()[0].lookup(&board)?.map(|(entry, _)| entry) {
                Some(entry) if entry.value.is_some() => record(
                    entry.reachability,
                    entry.value,
                    self.database.ask(&board, Question::POSITION)?.valuation.moves,
                ),
                _ => record(Reachability::Unreachable, None, Moves::default()),
            };
        }
        let solution = self.database.finished_table()?;
        if self.table == Table::Afterstates {
            return record(Reachability::Reachable, Some(solution.afterstate_value(&board)?), Moves::default());
        }
        let moves = solution.stored_moves(&board)?;
        record(Reachability::Reachable, Some(moves.greatest().unwrap_or(0.0)), moves)
    }
}

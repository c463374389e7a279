//! Which boards an export holds: those of a solution's layers, of games under optimal play, or of a catalog.
//!
//! Boards are found side by side and handed on in a fixed order, so an export does not depend on the threads.

use super::{Export, Table, Weighting, record::Record, values};
use crate::catalog::{Catalog, Shard};
use crate::control::Job;
use crate::database::Database;
use crate::error::{Advice, Error, Result, ensure};
use crate::game::Board;
use crate::index::Ranking;
use crate::players::{Dice, Optimal, Starts, play_one};
use crate::store::{self, Listing, Side};
use rayon::prelude::*;

/// The share of a game's positions that a sample takes, so that few come from any one game.
const SHARE_OF_A_GAME: f64 = 1.0 / 16.0;
const MOST_FRUITLESS_GAMES: u64 = 20_000;

// The work that is done side by side, between two looks for a stop.
const PLACES_PER_TASK: u64 = 1024;
const TASKS_AT_ONCE: u64 = 64;
const GAMES_AT_ONCE: u64 = 64;
const BLOCKS_AT_ONCE: u64 = 16;

type Visit<'a> = &'a mut dyn FnMut(&[Board]) -> Result<()>;

#[derive(Clone, Copy)]
enum Origin<'a> {
    Solution(&'a dyn store::Table, Side),
    Catalog(&'a Catalog),
}

impl<'a> Origin<'a> {
    fn choose(export: &Export, database: &'a Database) -> Result<Self> {
        let has_only_catalogs = database.table().is_none() && !database.catalogs().is_empty();
        let default = if has_only_catalogs { Table::Catalog } else { Table::Positions };
        match export.table.unwrap_or(default) {
            Table::Positions => Ok(Self::Solution(database.finished_table()?, Side::Positions)),
            Table::Afterstates => Ok(Self::Solution(database.finished_table()?, Side::Afterstates)),
            Table::Catalog => {
                ensure!(
                    export.weighting == Weighting::Uniform,
                    "optimal play samples a solution's positions or afterstates, and not a catalog"
                );
                let Some(best) = database.catalogs().first() else {
                    let problem = format!("{} has no catalog", database.path().display());
                    return Err(Error::not_covered(problem).advise(Advice::MakeCatalog));
                };
                Ok(Self::Catalog(best))
            }
        }
    }
}

pub struct Source<'a> {
    export: &'a Export,
    database: &'a Database,
    origin: Origin<'a>,
    pub ranking: Ranking,
    job: &'a Job,
}

impl<'a> Source<'a> {
    pub fn new(export: &'a Export, database: &'a Database, job: &'a Job) -> Result<Self> {
        let size = database.game().size();
        let cells = size.cells();
        ensure!(
            export.tiles.as_ref().is_none_or(|tiles| *tiles.start() <= cells),
            "the range of tiles counts a board's tiles, and this one holds at most {cells}"
        );
        let origin = Origin::choose(export, database)?;
        let ranking = match origin {
            Origin::Solution(..) => Ranking::new(size),
            Origin::Catalog(catalog) => {
                export.warn_of_gaps(catalog, job)?;
                if let Some(network) = catalog.leaves()? {
                    job.note(format!("these values are estimates. {}", network.caution()));
                }
                catalog.plan.ranking.clone()
            }
        };
        Ok(Self { export, database, origin, ranking, job })
    }

    pub fn record(&self, board: Board) -> Result<Record> {
        let rank = self.ranking.rank(&board);
        match self.origin {
            Origin::Solution(table, side) => values::in_solution(table, side, board, rank),
            Origin::Catalog(catalog) => values::in_catalog(self.database, catalog, board, rank),
        }
    }

    /// Hands `visit` the boards that pass the filters, in a fixed order.
    pub fn stream(&self, visit: Visit) -> Result<()> {
        match (self.origin, self.export.sample_by(Weighting::Optimal)) {
            (Origin::Catalog(catalog), _) => self.stream_catalog(catalog, visit),
            (Origin::Solution(table, side), Some(wanted)) => self.stream_games(table, side, wanted, visit),
            (Origin::Solution(table, side), None) => self.stream_layers(table, side, visit),
        }
    }

    fn wants(&self, board: &Board) -> bool {
        self.export.wants(board, &self.ranking)
    }

    /// Adds the rows that a symmetry class gives. A class is written as its least-ranked board.
    fn add_class(&self, board: &Board, boards: &mut Vec<Board>) {
        let game = self.database.game();
        let images = if self.export.classes { vec![game.least_ranked_image(board)] } else { game.images(board) };
        boards.extend(images.into_iter().filter(|image| self.wants(image)));
    }

    /// Runs numbered tasks, some at once, and visits their boards in order.
    fn stream_tasks(
        &self,
        count: u64,
        at_once: u64,
        task: impl Fn(u64) -> Result<Vec<Board>> + Sync,
        visit: Visit,
    ) -> Result<()> {
        for first in (0..count).step_by(at_once as usize) {
            self.job.check_stop()?;
            let numbers = first..count.min(first + at_once);
            let found: Vec<Vec<Board>> = numbers.into_par_iter().map(&task).collect::<Result<_>>()?;
            for boards in &found {
                visit(boards)?;
            }
        }
        Ok(())
    }

    fn stream_layers(&self, table: &dyn store::Table, side: Side, visit: Visit) -> Result<()> {
        let mut sums = table.sums().to_vec();
        sums.retain(|&sum| self.export.wants_sum(sum));
        let total = sums.iter().map(|&sum| table.stored_values_in(sum)).sum();
        let mut done = 0;
        table.scan(side, &sums, self.job, &mut |layer| {
            let tasks = layer.places().div_ceil(PLACES_PER_TASK);
            self.stream_tasks(tasks, TASKS_AT_ONCE, |task| self.boards_of_task(layer, task), visit)?;
            done += table.stored_values_in(layer.sum());
            self.job.progress("export", done, total);
            Ok(())
        })
    }

    fn boards_of_task(&self, layer: &dyn Listing, task: u64) -> Result<Vec<Board>> {
        let start = task * PLACES_PER_TASK;
        let end = layer.places().min(start + PLACES_PER_TASK);
        let mut boards = Vec::new();
        for class in layer.boards(start..end)? {
            self.add_class(&class, &mut boards);
        }
        Ok(boards)
    }

    fn stream_games(&self, table: &dyn store::Table, side: Side, wanted: u64, visit: Visit) -> Result<()> {
        table.require_whole("a sample of optimal play")?;
        let starts = Starts::new(table.game());
        let sample = |number: u64| self.sample_game(table, side, &starts, number);
        let mut taken = 0;
        let mut last_fruitful = 0;
        for first in (0..).step_by(GAMES_AT_ONCE as usize) {
            self.job.check_stop()?;
            let games: Vec<Vec<Board>> =
                (first..first + GAMES_AT_ONCE).into_par_iter().map(sample).collect::<Result<_>>()?;
            let mut boards = games.concat();
            boards.truncate((wanted - taken) as usize);
            taken += boards.len() as u64;
            if !boards.is_empty() {
                last_fruitful = first;
            }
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

    /// Plays the game with this number, and draws some of its boards.
    fn sample_game(&self, table: &dyn store::Table, side: Side, starts: &Starts, number: u64) -> Result<Vec<Board>> {
        let game = table.game();
        let mut dice = Dice::new(self.export.seed, number);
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
        if self.export.classes {
            for board in &mut boards {
                *board = game.least_ranked_image(board);
            }
        }
        boards.retain(|board| self.wants(board));
        Ok(boards)
    }

    fn stream_catalog(&self, catalog: &Catalog, visit: Visit) -> Result<()> {
        let mut shards = catalog.built_shards()?;
        shards.retain(|shard| self.export.may_want_tiles(shard.tiles, &self.ranking));
        let total = shards.iter().map(|shard| shard.len() as u64).sum();
        let mut done = 0;
        for (index, shard) in shards.iter().enumerate() {
            let earlier: Vec<&Shard> = shards[..index].iter().filter(|other| may_repeat(shard, other)).collect();
            let of_block = |number: u64| Ok(self.boards_of_block(catalog, &shard.block(number), &earlier));
            self.stream_tasks(shard.block_count(), BLOCKS_AT_ONCE, of_block, visit)?;
            done += shard.len() as u64;
            self.job.progress("export", done, total);
        }
        Ok(())
    }

    /// Leaves out the boards that an `earlier` shard also holds, since they have been written.
    fn boards_of_block(&self, catalog: &Catalog, block: &Shard, earlier: &[&Shard]) -> Vec<Board> {
        let plan = &catalog.plan;
        let holds = |shard: &Shard, board: &Board| {
            plan.place_of(board, shard.reduced).is_some_and(|place| shard.places.contains(&place))
        };
        let mut boards = Vec::new();
        for segment in plan.segments(block) {
            plan.walk(&segment, block.reduced, |stored| {
                let board = stored.board;
                if block.reduced {
                    return self.add_class(&board, &mut boards);
                }
                let is_row = !self.export.classes || plan.leads_class(&board);
                if is_row && self.wants(&board) && !earlier.iter().any(|shard| holds(shard, &board)) {
                    boards.push(board);
                }
            });
        }
        boards
    }
}

/// Whether a shard may hold boards of one that is sorted before it. Shards of classes come first, and never overlap.
fn may_repeat(shard: &Shard, earlier: &Shard) -> bool {
    !shard.reduced && earlier.tiles == shard.tiles && (earlier.reduced || earlier.places.end > shard.places.start)
}

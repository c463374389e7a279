//! Streams a solution or a catalog out to other tools, a chunk of rows at a time.
//!
//! `sources.rs` lists the boards, `values.rs` makes each a row, and `formats.rs` writes the rows. An export keeps no
//! checkpoint: a file appears whole or not at all.

mod formats;
mod numpy;
mod parquet;
mod record;
mod sources;
mod values;

pub use formats::Format;
pub use record::{BOUND_COLUMNS, bound_cells};

use crate::catalog::Catalog;
use crate::container::output;
use crate::control::Job;
use crate::database::Database;
use crate::error::{Advice, Error, ErrorKind, Result};
use crate::game::Board;
use crate::index::Ranking;
use crate::players::Dice;
use formats::Append;
use rayon::prelude::*;
use record::{Record, Shape};
use sources::Source;
use std::{ops::RangeInclusive, path::Path};

/// The rows that are valued together.
const CHUNK_ROWS: usize = 1 << 15;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Table {
    /// The solution's positions that are not won, with the value of each move
    Positions,
    /// The solution's afterstates
    Afterstates,
    /// The boards of the best catalog, reachable or not
    Catalog,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Weighting {
    /// Every row alike, and none twice
    Uniform,
    /// As often as optimal play visits them
    Optimal,
}

pub struct Export {
    pub table: Option<Table>,
    /// One board of each symmetry class, and not every board.
    pub classes: bool,
    pub sums: Option<RangeInclusive<u32>>,
    pub tiles: Option<RangeInclusive<usize>>,
    pub ranks: Option<RangeInclusive<u128>>,
    pub sample: Option<u64>,
    pub weighting: Weighting,
    pub seed: u64,
}

impl Export {
    /// Returns the number of rows.
    pub fn write(&self, database: &Database, path: &Path, format: Format, job: &Job) -> Result<u64> {
        match self.write_rows(database, path, format, job) {
            // The usual error for a stop says that the work can be continued.
            Err(error) if error.kind() == ErrorKind::Stopped => {
                let outcome = if output::is_stream(path) { "not everything" } else { "nothing" };
                let problem = format!("stopped on request; {outcome} was written to {}", path.display());
                Err(Error::new(ErrorKind::Stopped, problem))
            }
            written => written,
        }
    }

    fn write_rows(&self, database: &Database, path: &Path, format: Format, job: &Job) -> Result<u64> {
        let source = Source::new(self, database, job)?;
        let sampler = match self.sample_by(Weighting::Uniform) {
            Some(wanted) => Some(Sampler::new(wanted, &source, self.seed)?),
            None => None,
        };
        let shape = Shape::new(&source.ranking, database.is_thin());
        formats::write(path, format, &shape, |append: Append| produce(&source, sampler, append))
    }

    /// The size of the sample, if one is drawn in this way.
    fn sample_by(&self, weighting: Weighting) -> Option<u64> {
        self.sample.filter(|_| self.weighting == weighting)
    }

    fn wants_sum(&self, sum: u32) -> bool {
        self.sums.as_ref().is_none_or(|sums| sums.contains(&sum))
    }

    fn wants(&self, board: &Board, ranking: &Ranking) -> bool {
        let has_rank_in = |ranks: &RangeInclusive<u128>| ranking.rank(board).is_some_and(|rank| ranks.contains(&rank));
        self.sums.as_ref().is_none_or(|sums| sums.contains(&board.tile_sum()))
            && self.tiles.as_ref().is_none_or(|tiles| tiles.contains(&board.tile_count()))
            && self.ranks.as_ref().is_none_or(has_rank_in)
    }

    /// Whether any board with this many tiles can be wanted.
    fn may_want_tiles(&self, tiles: usize, ranking: &Ranking) -> bool {
        let all = ranking.ranks_with_tiles(tiles);
        self.tiles.as_ref().is_none_or(|wanted| wanted.contains(&tiles))
            && self.ranks.as_ref().is_none_or(|ranks| *ranks.start() < all.end && all.start <= *ranks.end())
    }

    /// A catalog may hold only part of the space, which must not pass for the whole.
    fn warn_of_gaps(&self, catalog: &Catalog, job: &Job) -> Result<()> {
        let ranking = &catalog.plan.ranking;
        let cells = ranking.size().cells();
        let most = catalog.plan.game.options().budget.unwrap_or(cells);
        let tiles = self.tiles.clone().unwrap_or(2..=most);
        let mut start = ranking.ranks_with_tiles(*tiles.start()).start;
        let mut end = ranking.ranks_with_tiles(cells.min(*tiles.end())).end;
        if let Some(ranks) = &self.ranks {
            start = start.max(*ranks.start());
            end = end.min(ranks.end().saturating_add(1));
        }
        if !catalog.holds(&(start..end), &catalog.built_shards()?) {
            let problem = Error::not_covered("the catalog lacks some of these boards, so they are left out");
            job.warn(&problem.advise(Advice::SeeInfo(catalog.folder.path().into())));
        }
        Ok(())
    }
}

/// Appends every row, and counts them.
fn produce(source: &Source, mut sampler: Option<Sampler>, append: Append) -> Result<u64> {
    let mut rows = 0;
    let mut flush = |waiting: &mut Vec<Board>| {
        let records: Vec<Record> = waiting.par_drain(..).map(|board| source.record(board)).collect::<Result<_>>()?;
        rows += records.len() as u64;
        append(&records)
    };
    let mut waiting = Vec::new();
    source.stream(&mut |boards| {
        for &board in boards {
            if sampler.as_mut().is_none_or(Sampler::takes_next) {
                waiting.push(board);
            }
            if waiting.len() == CHUNK_ROWS {
                flush(&mut waiting)?;
            }
        }
        Ok(())
    })?;
    flush(&mut waiting)?;
    Ok(rows)
}

/// Draws rows from a stream so that every sample of the wanted size is equally likely.
struct Sampler {
    still_wanted: u64,
    rows_left: u64,
    dice: Dice,
}

impl Sampler {
    /// Goes through the source once, to count it.
    fn new(wanted: u64, source: &Source, seed: u64) -> Result<Self> {
        let mut rows = 0;
        source.stream(&mut |boards| {
            rows += boards.len() as u64;
            Ok(())
        })?;
        Ok(Self { still_wanted: wanted.min(rows), rows_left: rows, dice: Dice::new(seed, 0) })
    }

    fn takes_next(&mut self) -> bool {
        let is_taken = self.dice.unit() * (self.rows_left as f64) < self.still_wanted as f64;
        self.still_wanted -= u64::from(is_taken);
        self.rows_left = self.rows_left.saturating_sub(1);
        is_taken
    }
}

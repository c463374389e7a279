//! Streams a solution or a catalog out to other tools.

mod formats;
mod sources;

pub use formats::Format;

use crate::catalog::Catalog;
use crate::control::Job;
use crate::database::Database;
use crate::error::{Advice, Error, Result};
use crate::game::{Board, Moves, Reachability};
use crate::index::Ranking;
use crate::players::Dice;
use rayon::prelude::*;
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

pub struct Record {
    board: Board,
    rank: Option<u128>,
    reachability: Reachability,
    value: Option<f64>,
    moves: Moves,
}

impl Export {
    fn wants(&self, board: &Board, ranking: &Ranking) -> bool {
        self.sums.as_ref().is_none_or(|sums| sums.contains(&board.tile_sum()))
            && self.tiles.as_ref().is_none_or(|tiles| tiles.contains(&board.tile_count()))
            && self.ranks.as_ref().is_none_or(|ranks| ranking.rank(board).is_some_and(|rank| ranks.contains(&rank)))
    }

    /// A catalog may hold only part of the space, which must not pass for the whole.
    fn warn_of_gaps(&self, catalog: &Catalog, job: &Job) -> Result<()> {
        let (ranking, built) = (&catalog.plan.ranking, catalog.built_shards()?);
        let mut wanted =
            self.ranks.as_ref().map_or(0..ranking.count(), |ranks| *ranks.start()..ranks.end().saturating_add(1));
        let most = catalog.plan.game.options().budget.unwrap_or(ranking.size().cells());
        let tiles = self.tiles.clone().unwrap_or(2..=most);
        wanted.start = wanted.start.max(ranking.ranks_with_tiles(*tiles.start()).start);
        wanted.end = wanted.end.min(ranking.ranks_with_tiles(ranking.size().cells().min(*tiles.end())).end);
        if !catalog.holds(&wanted, &built) {
            let problem = Error::not_covered("the catalog lacks some of these boards, so they are left out");
            job.warn(&problem.advise(Advice::SeeInfo(catalog.folder.path().into())));
        }
        Ok(())
    }

    /// Returns the number of rows. The file appears only once it is whole.
    pub fn write(&self, database: &Database, path: &Path, format: Format, job: &Job) -> Result<u64> {
        let source = Source::new(self, database, job)?;
        let mut choice = None;
        if let Some(wanted) = self.sample.filter(|_| self.weighting == Weighting::Uniform) {
            let mut left = 0;
            source.stream(&mut |boards| {
                left += boards.len() as u64;
                Ok(())
            })?;
            choice = Some((wanted.min(left), left, Dice::new(self.seed, 0)));
        }
        formats::write(path, format, &source.ranking, |write| {
            let (mut waiting, mut rows) = (Vec::new(), 0);
            let mut flush = |waiting: &mut Vec<Board>| {
                rows += waiting.len() as u64;
                write(&waiting.par_drain(..).map(|board| source.record(board)).collect::<Result<Vec<Record>>>()?)
            };
            source.stream(&mut |boards| {
                for &board in boards {
                    // Each row is taken with the chance that leaves every sample of the wanted size equally likely.
                    let is_taken = choice.as_mut().is_none_or(|(wanted, left, dice)| {
                        let is_taken = dice.unit() * (*left as f64) < *wanted as f64;
                        (*wanted, *left) = (*wanted - u64::from(is_taken), left.saturating_sub(1));
                        is_taken
                    });
                    waiting.extend(is_taken.then_some(board));
                    if waiting.len() == CHUNK_ROWS {
                        flush(&mut waiting)?;
                    }
                }
                Ok(())
            })?;
            flush(&mut waiting).map(|()| rows)
        })
    }
}

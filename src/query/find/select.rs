//! What is made of the matches: a list, the best or the worst of them, or counts.

use super::{Consumer, Finder, FoundRow, Match};
use crate::rules::index::BoardId;
use crate::sys::error::{Error, ErrorKind, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The rows that are valued together.
const CHUNK_ROWS: u64 = 1 << 14;

/// What rows can be sorted by.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Measure {
    /// The board's value
    #[default]
    Value,
    /// What the second best move is worth less than the best
    Gap,
    /// The chance that best play visits the board
    Visits,
}

/// Which rows are wanted. Those that measure the same stay in the usual order.
#[derive(Clone, Copy)]
pub enum Pick {
    First(u64),
    Top(u64, Measure),
    Bottom(u64, Measure),
}

impl Pick {
    pub const ALL: Self = Self::First(u64::MAX);

    pub fn of(top: Option<u64>, bottom: Option<u64>, limit: Option<u64>, by: Option<Measure>) -> Result<Self> {
        match (top, bottom, limit) {
            (Some(count), None, None) => Ok(Self::Top(count, by.unwrap_or_default())),
            (None, Some(count), None) => Ok(Self::Bottom(count, by.unwrap_or_default())),
            (None, None, _) if by.is_some() => Err(Error::invalid("to sort by a measure, give top or bottom too")),
            (None, None, limit) => Ok(limit.map_or(Self::ALL, Self::First)),
            _ => Err(Error::invalid("give only one of top, bottom and limit")),
        }
    }

    pub fn count(self) -> u64 {
        let (Self::First(count) | Self::Top(count, _) | Self::Bottom(count, _)) = self;
        count
    }

    pub(super) fn order(self) -> Option<Measure> {
        match self {
            Self::First(_) => None,
            Self::Top(_, measure) | Self::Bottom(_, measure) => Some(measure),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum CountKey {
    T,
    GlobalId,
    Sum,
    TopTile,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Count {
    /// Null for the boards that have no GlobalID.
    pub key: Option<u32>,
    pub count: u64,
}

type CountsByKey = BTreeMap<Option<u32>, u64>;

/// Takes the next rows.
pub type VisitRows<'a> = &'a mut dyn FnMut(&[FoundRow]) -> Result<()>;

/// Gathers matches, and hands on their rows a chunk at a time.
pub struct Chunker<'a, 'b> {
    finder: &'a Finder<'a>,
    visit: VisitRows<'b>,
    waiting: Vec<Match>,
    rows_waiting: u64,
    rows_done: u64,
}

impl Chunker<'_, '_> {
    pub fn push(&mut self, found: Match) -> Result<()> {
        if found.row_count() > 0 {
            self.waiting.push(found);
            self.rows_waiting += found.row_count();
        }
        if self.rows_waiting >= CHUNK_ROWS { self.flush() } else { Ok(()) }
    }

    /// Pushes no more rows than make `limit` in all.
    pub fn push_up_to(&mut self, found: Match, limit: u64) -> Result<()> {
        self.push(found.cut_to(limit - self.rows()))
    }

    /// The number pushed so far.
    pub fn rows(&self) -> u64 {
        self.rows_done + self.rows_waiting
    }

    /// Returns the number of rows.
    pub fn finish(mut self) -> Result<u64> {
        self.flush()?;
        Ok(self.rows_done)
    }

    fn flush(&mut self) -> Result<()> {
        let rows = self.finder.rows(&self.waiting)?;
        self.waiting.clear();
        self.rows_done += std::mem::take(&mut self.rows_waiting);
        (self.visit)(&rows)
    }
}

impl<'a> Finder<'a> {
    pub fn chunker<'b>(&'a self, visit: VisitRows<'b>) -> Chunker<'a, 'b> {
        Chunker { finder: self, visit, waiting: Vec::new(), rows_waiting: 0, rows_done: 0 }
    }

    /// Returns the number of rows.
    pub fn list(&'a self, visit: VisitRows) -> Result<u64> {
        let limit = self.pick.count();
        let mut chunker = self.chunker(visit);
        let mut has_enough = false;
        let mut take = |matches: Vec<Match>| {
            matches.into_iter().try_for_each(|found| chunker.push_up_to(found, limit))?;
            has_enough = chunker.rows() == limit;
            // Only an error ends the scan of a table.
            if has_enough { Err(Error::new(ErrorKind::Stopped, "there are enough rows")) } else { Ok(()) }
        };
        let listed = match self.pick {
            Pick::First(_) => self.stream(&mut take),
            Pick::Top(..) => take(self.extremes(limit, true)?),
            Pick::Bottom(..) => take(self.extremes(limit, false)?),
        };
        if !has_enough {
            listed?;
        }
        chunker.finish()
    }

    /// The matches of the greatest or the least measure, as many as could be needed for `rows` rows.
    fn extremes(&self, rows: u64, are_greatest: bool) -> Result<Vec<Match>> {
        let count = usize::try_from(rows).unwrap_or(usize::MAX);
        let cut = |mut matches: Vec<Match>| {
            let badness = |found: &Match| if are_greatest { -found.sort_key } else { found.sort_key };
            matches.sort_by(|one, other| badness(one).total_cmp(&badness(other)));
            matches.truncate(count);
            matches
        };
        let mut kept = Vec::new();
        let mut keep = |matches: Vec<Match>| {
            kept.extend(matches);
            if kept.len() / 2 > count {
                kept = cut(std::mem::take(&mut kept));
            }
            self.job.check_memory(2 * size_of_val(&kept[..]) as u64, "sorting so many boards")
        };
        self.feed(Consumer { order: self.pick.order(), digest: &cut, visit: &mut keep })?;
        Ok(cut(kept))
    }

    /// In ascending order of key. No board is valued unless the filter needs that.
    pub fn count_by(&self, key: CountKey) -> Result<Vec<Count>> {
        let mut total = CountsByKey::new();
        let mut add = |tally: CountsByKey| {
            for (key, count) in tally {
                *total.entry(key).or_default() += count;
            }
            Ok(())
        };
        self.feed(Consumer { order: None, digest: &|matches| self.tally(&matches, key), visit: &mut add })?;
        Ok(total.into_iter().map(|(key, count)| Count { key, count }).collect())
    }

    fn tally(&self, matches: &[Match], key: CountKey) -> CountsByKey {
        let mut tally = CountsByKey::new();
        let mut add = |key: Option<u32>, rows: u64| *tally.entry(key).or_default() += rows;
        for found in matches {
            match key {
                CountKey::T => add(Some(found.board.tile_count() as u32), found.row_count()),
                CountKey::Sum => add(Some(found.board.tile_sum()), found.row_count()),
                CountKey::TopTile => add(Some(found.board.top_tile()), found.row_count()),
                CountKey::GlobalId => {
                    self.visit_boards(found, |board, _, _| add(BoardId::if_any(&board).map(|id| id.global_id()), 1));
                }
            }
        }
        tally
    }
}

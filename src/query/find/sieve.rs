//! A filter, checked and ready for use.
//!
//! Some tests give the same for every image of a board, and are made once a class. The `may_` tests are for skipping:
//! they never say no where a board would pass.

use super::{Filter, filter::range, outline::Outline};
use crate::rules::game::{Board, Game, Move, Reachability, Symmetry};
use crate::rules::index::{BoardId, Ranking, protoboard};
use crate::storage::Interval;
use crate::sys::error::{Result, ensure};
use std::ops::{Range, RangeInclusive};

type Wanted<T> = Option<RangeInclusive<T>>;

pub struct Sieve<'a> {
    pub game: &'a Game,
    pub ranking: Ranking,
    tiles: Wanted<usize>,
    global_ids: Wanted<u32>,
    ranks: Wanted<u128>,
    sums: Wanted<u32>,
    top_tiles: Wanted<u32>,
    verdicts: Option<Vec<Reachability>>,
    pub values: Option<Interval>,
    pub gaps: Option<Interval>,
    pub visits: Option<Interval>,
    pub best_moves: Option<Vec<Move>>,
    pattern: Option<Outline>,
}

/// The figure is worked out only if there are limits.
fn is_within<T: PartialOrd>(limits: &Wanted<T>, figure: impl FnOnce() -> Option<T>) -> bool {
    limits.as_ref().is_none_or(|limits| figure().is_some_and(|figure| limits.contains(&figure)))
}

fn overlaps<T: PartialOrd>(limits: &Wanted<T>, least: T, most: T) -> bool {
    limits.as_ref().is_none_or(|limits| *limits.start() <= most && least <= *limits.end())
}

impl<'a> Sieve<'a> {
    pub fn new(filter: &Filter, game: &'a Game, ranking: Ranking, has_chances: bool) -> Result<Self> {
        let size = game.size();
        let tiles = range("tiles", &filter.tiles)?;
        let cells = size.cells();
        ensure!(
            overlaps(&tiles, 0, cells),
            "the range of tiles counts a board's tiles, and this one holds at most {cells}"
        );
        let global_ids = range("GlobalIDs", &filter.global_ids)?;
        let last_id = protoboard::last_global_id(size);
        ensure!(overlaps(&global_ids, 1, last_id), "on {size} the GlobalIDs run from 1 to {last_id}");
        Ok(Self {
            game,
            ranking,
            tiles,
            global_ids,
            ranks: range("ranks", &filter.ranks)?,
            sums: range("tile sums", &filter.sum)?,
            top_tiles: filter.top_tiles()?,
            verdicts: filter.verdicts()?,
            values: filter.values(has_chances)?,
            gaps: filter.gaps(has_chances)?,
            visits: filter.visits()?,
            best_moves: filter.best_moves()?,
            pattern: filter.pattern(game)?,
        })
    }

    pub fn admits_class(&self, board: &Board) -> bool {
        is_within(&self.tiles, || Some(board.tile_count()))
            && is_within(&self.sums, || Some(board.tile_sum()))
            && is_within(&self.top_tiles, || Some(board.top_tile()))
    }

    pub fn admits_image(&self, board: &Board) -> bool {
        self.pattern.is_none_or(|pattern| pattern.holds(board))
            && is_within(&self.global_ids, || BoardId::if_any(board).map(|id| id.global_id()))
            && is_within(&self.ranks, || self.ranking.rank(board))
    }

    pub fn admits_every_image(&self) -> bool {
        self.pattern.is_none() && self.global_ids.is_none() && self.ranks.is_none()
    }

    pub fn admits_verdict(&self, verdict: Reachability) -> bool {
        self.verdicts.as_ref().is_none_or(|verdicts| verdicts.contains(&verdict))
    }

    pub fn has_verdicts(&self) -> bool {
        self.verdicts.is_some()
    }

    /// A board has its top tile, and at most that on every cell.
    pub fn may_admit_sum(&self, sum: u32) -> bool {
        let cells = self.game.size().cells() as u32;
        let least_sum = self.pattern.map_or(0, |pattern| pattern.least.tile_sum());
        overlaps(&self.sums, sum, sum) && overlaps(&self.top_tiles, sum / cells, sum) && least_sum <= sum
    }

    /// Whether the filter limits t, the GlobalIDs or the ranks.
    pub fn names_a_part(&self) -> bool {
        self.tiles.is_some() || self.global_ids.is_some() || self.ranks.is_some()
    }

    /// The ranks that those three limits leave, as far as the game has room for their tiles.
    pub fn wanted_ranks(&self) -> Range<u128> {
        let size = self.game.size();
        let most_tiles = self.game.options().budget.unwrap_or(usize::MAX).min(size.cells());
        let mut start = 0;
        let mut end = self.ranking.ranks_with_tiles(most_tiles).end;
        if let Some(tiles) = &self.tiles {
            start = self.ranking.ranks_with_tiles(*tiles.start()).start;
            end = end.min(self.ranking.ranks_with_tiles(size.cells().min(*tiles.end())).end);
        }
        if let Some(ids) = &self.global_ids {
            let ranks_of =
                |id: u32| protoboard::from_global_id(size, id).map(|mask| self.ranking.ranks_of_protoboard(mask));
            start = start.max(ranks_of(*ids.start()).map_or(0, |ranks| ranks.start));
            end = end.min(ranks_of(*ids.end()).map_or(end, |ranks| ranks.end));
        }
        if let Some(ranks) = &self.ranks {
            start = start.max(*ranks.start());
            end = end.min(ranks.end().saturating_add(1));
        }
        start..end.max(start)
    }

    /// For an outline within one protoboard, and its images under some symmetries.
    pub fn may_admit(&self, outline: &Outline, symmetries: &[Symmetry]) -> bool {
        let Outline { least, most } = outline;
        overlaps(&self.tiles, least.tile_count(), least.tile_count())
            && overlaps(&self.sums, least.tile_sum(), most.tile_sum())
            && overlaps(&self.top_tiles, least.top_tile(), most.top_tile())
            && symmetries.iter().any(|symmetry| self.may_admit_image(&outline.image(symmetry)))
    }

    fn may_admit_image(&self, outline: &Outline) -> bool {
        self.pattern.is_none_or(|pattern| pattern.meets(outline))
            && is_within(&self.global_ids, || BoardId::if_any(&outline.least).map(|id| id.global_id()))
            && self.ranks.as_ref().is_none_or(|ranks| self.may_have_rank(outline, ranks))
    }

    fn may_have_rank(&self, outline: &Outline, ranks: &RangeInclusive<u128>) -> bool {
        let mask = outline.least.occupied();
        let all = self.ranking.ranks_of_protoboard(mask);
        let local = |rank: u128| rank.clamp(all.start, all.end) - all.start;
        let locals = local(*ranks.start())..local(ranks.end().saturating_add(1));
        !locals.is_empty() && Outline::of_run(&self.ranking, mask, &locals).meets(outline)
    }
}

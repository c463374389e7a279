//! From the part of the space that a user names to a catalog's requests.

use super::Request;
use crate::error::{Result, ensure};
use crate::game::{Game, Size};
use crate::index::{Ranking, protoboard};
use std::ops::RangeInclusive;

/// A part of the space of boards.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selection {
    /// Every board that the walls and the budget leave room for.
    #[default]
    All,
    /// The boards with these numbers of tiles.
    Tiles(RangeInclusive<usize>),
    /// The boards of these protoboards.
    GlobalIds(RangeInclusive<u32>),
    /// The boards with these ranks.
    Ranks(RangeInclusive<u128>),
}

pub fn requests(selection: &Selection, game: &Game, ranking: &Ranking) -> Result<Vec<Request>> {
    let (size, options) = (game.size(), game.options());
    fn check<T: PartialOrd + std::fmt::Display>(
        name: &str,
        range: &RangeInclusive<T>,
        least: T,
        most: T,
        size: Size,
    ) -> Result<()> {
        let (first, last) = (range.start(), range.end());
        ensure!(first <= last, "{name} {first}-{last} runs backward");
        ensure!(
            least <= *first && *last <= most,
            "{name} {first}-{last} is out of range: on {size} they run from {least} to {most}"
        );
        Ok(())
    }
    match selection {
        Selection::All => {
            Ok((2..=options.budget.unwrap_or(usize::MAX).min(options.open_cells().count_ones() as usize))
                .map(Request::Tiles)
                .collect())
        }
        Selection::Tiles(tiles) => {
            check("tiles", tiles, 2, size.cells(), size).map(|()| tiles.clone().map(Request::Tiles).collect())
        }
        Selection::Ranks(ranks) => check("ranks", ranks, 0, ranking.count() - 1, size)
            .map(|()| vec![Request::Ranks(*ranks.start()..ranks.end() + 1)]),
        Selection::GlobalIds(ids) => {
            check("GlobalIDs", ids, 1, protoboard::last_global_id(size), size)?;
            let ranks = |id: u32| {
                ranking.ranks_of_protoboard(protoboard::from_global_id(size, id).expect("the range was checked"))
            };
            Ok(vec![Request::Ranks(ranks(*ids.start()).start..ranks(*ids.end()).end)])
        }
    }
}

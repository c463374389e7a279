//! Which shard holds which boards. It depends on nothing but the game and the options.

use crate::error::Result;
use crate::game::{Board, Game, MAX_CELLS, Mask};
use crate::index::{Ranking, protoboard};
use crate::store::Precision;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{fmt, ops::Range, sync::OnceLock};

/// What a catalog holds. Each kind has a folder of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CatalogKind {
    /// Null for exact values.
    pub depth: Option<u32>,
    pub precision: Precision,
    pub max_tile: u32,
}

impl CatalogKind {
    pub fn folder_name(&self) -> String {
        let values = self.depth.map_or("exact".into(), |depth| format!("depth{depth}"));
        format!("catalog-{values}-{}bit-max{}", self.precision, self.max_tile)
    }

    pub fn from_folder_name(name: &str) -> Option<Self> {
        let ["catalog", values, precision, max_tile] = name.split('-').collect::<Vec<_>>()[..] else { return None };
        let kind = Self {
            depth: values
                .strip_prefix("depth")
                .and_then(|depth| depth.parse().ok())
                .filter(|&depth| crate::depth::check_depth(depth).is_ok()),
            precision: precision.strip_suffix("bit")?.parse().ok()?,
            max_tile: max_tile.strip_prefix("max")?.parse().ok()?,
        };
        (kind.folder_name() == name).then_some(kind)
    }

    /// Most boards of an exact catalog have no value, so its shards span more of them.
    fn shard_boards(&self) -> u128 {
        if self.depth.is_some() { 1 << 20 } else { 1 << 24 }
    }
}

impl fmt::Display for CatalogKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values = self.depth.map_or("exact values".into(), |depth| format!("depth {depth}"));
        write!(f, "{values}, precision {}, tiles up to {}", self.precision, self.max_tile)
    }
}

/// A part of the space that somebody has asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Tiles(usize),
    Ranks(Range<u128>),
}

impl Request {
    pub fn file_name(&self) -> String {
        match self {
            Self::Tiles(tiles) => format!("tiles-{tiles:02}.tbl"),
            Self::Ranks(ranks) => format!("ranks-{}-{}.tbl", ranks.start, ranks.end - 1),
        }
    }

    pub fn from_file_name(name: &str) -> Option<Self> {
        let request = match name.strip_suffix(".tbl")?.split('-').collect::<Vec<_>>()[..] {
            ["tiles", tiles] => Self::Tiles(tiles.parse().ok().filter(|tiles| (2..=MAX_CELLS).contains(tiles))?),
            ["ranks", first, last] => Self::Ranks(first.parse().ok()?..last.parse::<u128>().ok()?.checked_add(1)?),
            _ => return None,
        };
        (request.file_name() == name).then_some(request)
    }
}

/// Boards with one t, as a range of places in a list of protoboards: protoboard × radix^t + LocalID.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shard {
    pub tiles: usize,
    /// Whether only the least-ranked board of each symmetry class is stored, and only their protoboards are listed.
    pub reduced: bool,
    pub places: Range<u128>,
}

/// The shards of one request and one t: the cells of a fixed grid, cut to the request's ends.
#[derive(Clone, Debug)]
pub struct Run {
    pub whole: Shard,
    grid: u128,
}

impl Run {
    pub fn shard_count(&self) -> u128 {
        self.whole.places.end.div_ceil(self.grid) - self.whole.places.start / self.grid
    }

    pub fn shard(&self, number: u128) -> Shard {
        let (places, start) = (&self.whole.places, (self.whole.places.start / self.grid + number) * self.grid);
        Shard { places: start.max(places.start)..places.end.min(start + self.grid), ..self.whole }
    }

    pub fn number_of(&self, place: u128) -> Option<u128> {
        self.whole.places.contains(&place).then(|| place / self.grid - self.whole.places.start / self.grid)
    }

    pub fn number_of_shard(&self, shard: &Shard) -> Option<u128> {
        self.number_of(shard.places.start).filter(|&number| self.shard(number) == *shard)
    }
}

impl Shard {
    pub fn len(&self) -> u128 {
        self.places.end - self.places.start
    }

    pub fn order(&self) -> (usize, bool, u128, u128) {
        (self.tiles, !self.reduced, self.places.start, self.places.end)
    }

    pub fn file_name(&self) -> String {
        let list = if self.reduced { "classes" } else { "boards" };
        format!("t{:02}-{list}-{}-{}.tbl", self.tiles, self.places.start, self.places.end - 1)
    }

    pub fn from_file_name(name: &str) -> Option<Self> {
        let [tiles, list, first, last] =
            name.strip_prefix('t')?.strip_suffix(".tbl")?.split('-').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let places = first.parse().ok()?..last.parse::<u128>().ok()?.checked_add(1)?;
        let shard = Self { tiles: tiles.parse().ok()?, reduced: list == "classes", places };
        (shard.file_name() == name).then_some(shard)
    }
}

pub struct Plan {
    pub game: Game,
    pub kind: CatalogKind,
    pub ranking: Ranking,
    /// For each t, the protoboards that miss the walls and are the least of their images.
    classes: [OnceLock<Vec<Mask>>; MAX_CELLS + 1],
}

impl Plan {
    pub fn new(game: &Game, kind: CatalogKind) -> Result<Self> {
        Ok(Self {
            game: game.clone(),
            kind,
            ranking: Ranking::with_max_tile(game.size(), kind.max_tile)?,
            classes: Default::default(),
        })
    }

    pub fn protoboards(&self, tiles: usize, reduced: bool) -> &[Mask] {
        let all = protoboard::with_tiles(self.game.size(), tiles);
        let leads = |&mask: &Mask| {
            mask & self.game.options().walls == 0
                && self.game.symmetries().iter().all(|symmetry| symmetry.apply_to_mask(mask) >= mask)
        };
        if reduced { self.classes[tiles].get_or_init(|| all.iter().copied().filter(leads).collect()) } else { all }
    }

    pub fn runs(&self, request: &Request) -> Vec<Run> {
        let run = |tiles: usize| {
            let (reduced, places) = match request {
                Request::Tiles(wanted) if *wanted == tiles => {
                    (true, 0..self.protoboards(tiles, true).len() as u128 * self.ranking.boards_per_protoboard(tiles))
                }
                Request::Tiles(_) => return None,
                Request::Ranks(ranks) => {
                    let all = self.ranking.ranks_with_tiles(tiles);
                    let place = |rank: u128| rank.clamp(all.start, all.end) - all.start;
                    (false, place(ranks.start)..place(ranks.end))
                }
            };
            (!places.is_empty())
                .then(|| Run { whole: Shard { tiles, reduced, places }, grid: self.kind.shard_boards() })
        };
        (2..=self.game.size().cells()).filter_map(run).collect()
    }

    pub fn leads_class(&self, board: &Board) -> bool {
        self.game.least_ranked_image(board) == *board
    }

    /// Where a board is stored. `None` if it has no rank, or a tile on a wall.
    pub fn place_of(&self, board: &Board, reduced: bool) -> Option<u128> {
        let (mask, local) = self.ranking.split(&if reduced { self.game.least_ranked_image(board) } else { *board })?;
        let tiles = mask.count_ones() as usize;
        let ordinal = self
            .protoboards(tiles, reduced)
            .binary_search(&mask)
            .ok()
            .filter(|_| mask & self.game.options().walls == 0)?;
        Some(ordinal as u128 * self.ranking.boards_per_protoboard(tiles) + local)
    }

    /// Splits some places into ranges of LocalIDs, each with its protoboard. Those that touch a wall are left out.
    pub fn segments(&self, shard: &Shard) -> impl Iterator<Item = Segment> {
        let (each, places) = (self.ranking.boards_per_protoboard(shard.tiles), shard.places.clone());
        let masks = self.protoboards(shard.tiles, shard.reduced);
        let segments = (places.start / each..places.end.div_ceil(each)).map(move |ordinal| {
            let first_place = places.start.max(ordinal * each);
            Segment {
                mask: masks[ordinal as usize],
                first_place,
                locals: first_place - ordinal * each..each.min(places.end - ordinal * each),
            }
        });
        segments.filter(|segment| segment.mask & self.game.options().walls == 0)
    }
}

pub struct Segment {
    pub mask: Mask,
    pub first_place: u128,
    pub locals: Range<u128>,
}

//! What a catalog holds, and what it still lacks.

use super::{Catalog, CatalogKind, Request, Run, Shard};
use crate::container::atomic;
use crate::error::Result;
use crate::game::Reachability;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Boards with one number of tiles. Every board counts, not only one of each symmetry class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct TileCounts {
    /// The number of tiles.
    pub t: usize,
    /// The boards in the shards that are built.
    pub boards: u64,
    /// Those that some game passes through.
    pub reachable: u64,
    /// Those that none does.
    pub unreachable: u64,
    /// Those that the prover did not settle.
    pub open: u64,
    /// The reachable boards that are the least-ranked of their symmetry class.
    pub reachable_classes: u64,
}

impl TileCounts {
    #[inline(always)]
    pub(crate) fn count(&mut self, reachability: Reachability, weight: u8, leads_class: bool) {
        self.boards += u64::from(weight);
        match reachability {
            Reachability::Unreachable => self.unreachable += u64::from(weight),
            Reachability::Open => self.open += u64::from(weight),
            Reachability::Reachable => {
                self.reachable += u64::from(weight);
                self.reachable_classes += u64::from(leads_class);
            }
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.boards += other.boards;
        self.reachable += other.reachable;
        self.unreachable += other.unreachable;
        self.open += other.open;
        self.reachable_classes += other.reachable_classes;
    }
}

/// Adds counts to a list that is in ascending order of t.
pub fn merge_counts(list: &mut Vec<TileCounts>, counts: &TileCounts) {
    match list.binary_search_by_key(&counts.t, |known| known.t) {
        Ok(index) => list[index].add(counts),
        Err(index) => list.insert(index, *counts),
    }
}

/// The state of one catalog.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CatalogInfo {
    /// Its folder within the database.
    pub name: String,
    #[serde(flatten)]
    pub(crate) kind: CatalogKind,
    /// The counts of the shards that are built.
    pub tiles: Vec<TileCounts>,
    /// The shards that are built.
    pub shards: u64,
    /// Their size on disk.
    pub bytes: u64,
    /// The most that storing has changed a value.
    pub error_bound: f64,
    /// What was asked for and is not built.
    pub missing: Vec<Missing>,
}

/// The shards that one request lacks.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Missing {
    /// How many there are.
    pub shards: u64,
    /// The file names of the first few.
    pub first: Vec<String>,
    /// The command that builds them.
    pub command: String,
}

impl Catalog {
    /// How many of a request's shards are not among those built, and the shards themselves, lazily.
    pub fn missing<'a>(&self, request: &Request, built: &'a [Shard]) -> (u128, impl Iterator<Item = Shard> + use<'a>) {
        let runs = self.plan.runs(request);
        let lacking = |run: &Run| {
            run.shard_count() - built.iter().filter(|shard| run.number_of_shard(shard).is_some()).count() as u128
        };
        let count = runs.iter().map(lacking).sum();
        let shards = runs.into_iter().flat_map(|run| (0..run.shard_count()).map(move |number| run.shard(number)));
        (count, shards.filter(|shard| built.binary_search_by_key(&shard.order(), Shard::order).is_err()))
    }

    /// Whether the built shards hold every board with these ranks.
    pub fn holds(&self, ranks: &Range<u128>, built: &[Shard]) -> bool {
        self.plan.runs(&Request::Ranks(ranks.clone())).iter().all(|Run { whole, .. }| {
            let plain = built.iter().filter(|shard| shard.tiles == whole.tiles && !shard.reduced);
            let extend =
                |end: u128, shard: &Shard| if shard.places.start <= end { end.max(shard.places.end) } else { end };
            plain.fold(whole.places.start, extend) >= whole.places.end
                || self.missing(&Request::Tiles(whole.tiles), built).0 == 0
        })
    }

    /// The requests that would account for the shards that none asks for.
    pub fn lost_requests(&self, built: &[Shard]) -> Result<Vec<Request>> {
        let mut strays: Vec<Shard> =
            atomic::list(&self.path())?.iter().filter_map(|name| Shard::from_file_name(name)).collect();
        strays.retain(|shard| {
            built.binary_search_by_key(&shard.order(), Shard::order).is_err()
                && (2..=self.plan.game.size().cells()).contains(&shard.tiles)
        });
        strays.sort_by_key(Shard::order);
        let mut requests = Vec::new();
        for shard in strays {
            let rank = |place: u128| self.plan.ranking.ranks_with_tiles(shard.tiles).start.saturating_add(place);
            match requests.last_mut() {
                Some(Request::Tiles(tiles)) if shard.reduced && *tiles == shard.tiles => {}
                _ if shard.reduced => requests.push(Request::Tiles(shard.tiles)),
                Some(Request::Ranks(ranks)) if ranks.end == rank(shard.places.start) => {
                    ranks.end = rank(shard.places.end)
                }
                _ => requests.push(Request::Ranks(rank(shard.places.start)..rank(shard.places.end))),
            }
        }
        Ok(requests)
    }

    /// The greatest effort of the requests for a shard.
    pub fn effort_for(&self, shard: &Shard) -> Option<u64> {
        let asks = |request: &&Request| self.plan.runs(request).iter().any(|run| run.number_of_shard(shard).is_some());
        self.requests.iter().filter(asks).filter_map(|request| self.read_request(request).ok()?.effort).max()
    }

    /// The effort of a request whose own file cannot say: that of its shards, or else of the other requests.
    pub fn effort_seen(&self, request: &Request) -> u64 {
        let runs = self.plan.runs(request);
        let shards =
            atomic::list(&self.path()).unwrap_or_default().into_iter().filter_map(|name| Shard::from_file_name(&name));
        let own = shards.filter(|shard| runs.iter().any(|run| run.number_of_shard(shard).is_some()));
        let of_shards = own.filter_map(|shard| self.open_shard(&shard).ok()??.description.effort).max();
        of_shards
            .or_else(|| self.requests.iter().filter_map(|other| self.read_request(other).ok()?.effort).max())
            .unwrap_or(crate::reach::DEFAULT_EFFORT)
    }

    pub fn info(&self) -> Result<CatalogInfo> {
        let built = self.built_shards()?;
        let mut info = CatalogInfo {
            name: self.kind().folder_name(),
            kind: self.kind(),
            tiles: Vec::new(),
            shards: built.len() as u64,
            bytes: 0,
            error_bound: 0.0,
            missing: Vec::new(),
        };
        for same_t in built.chunk_by(|a, b| a.tiles == b.tiles) {
            // Classes and plain ranges may hold the same boards, so whichever has more speaks for this t.
            let mut lists = [TileCounts { t: same_t[0].tiles, ..Default::default() }; 2];
            let mut counted_to = 0;
            for shard in same_t {
                let Some(open) = self.open_shard(shard)? else { continue };
                (info.bytes, info.error_bound) =
                    (info.bytes + open.table.file_bytes(), open.description.scale.error_bound());
                let counts = &mut lists[usize::from(shard.reduced)];
                if shard.reduced || shard.places.start >= counted_to {
                    counts.add(&open.description.counts);
                } else {
                    for number in (0..shard.block_count()).filter(|&number| shard.block(number).places.end > counted_to)
                    {
                        let first = shard.block(number).places.start;
                        self.visit_block(&open, number, |stored, entry| {
                            if first + u128::from(stored.offset) >= counted_to {
                                counts.count(entry.reachability, 1, self.plan.leads_class(&stored.board));
                            }
                        })?;
                    }
                }
                counted_to = if shard.reduced { 0 } else { counted_to.max(shard.places.end) };
            }
            info.tiles.extend(lists.into_iter().max_by_key(|counts| counts.boards));
        }
        for request in self.requests.iter().rev() {
            let (count, shards) = self.missing(request, &built);
            let first = shards.take(8).map(|shard| shard.file_name()).collect();
            info.missing.extend((count > 0).then(|| Missing {
                shards: count as u64,
                first,
                command: self.task(request).command_line(),
            }));
        }
        Ok(info)
    }
}

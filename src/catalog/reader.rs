//! A catalog's folder, and lookups in it.

use super::{
    CatalogKind, Entry, Request, Run, Shard, TileCounts,
    block::{BLOCK_PLACES, DecodedBlock},
    plan::Plan,
    walk::Stored,
};
use crate::container::{Container, atomic};
use crate::error::{Result, Task};
use crate::game::Board;
use crate::store::{FileKind, Folder, Scale, foreign};
use quick_cache::{Weighter, sync::Cache};
use rustc_hash::FxBuildHasher;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{path::PathBuf, sync::Arc};

const OPEN_FILES: usize = 256;
const CACHE_BYTES: u64 = 64 << 20;

/// The description of a shard.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ShardDescription {
    pub catalog: CatalogKind,
    /// The file's own name, which gives its places.
    pub name: String,
    pub scale: Scale,
    pub counts: TileCounts,
    /// The effort that left boards open. Null if none is.
    pub effort: Option<u64>,
}

/// The description of a file in `requests`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct RequestDescription {
    pub catalog: CatalogKind,
    /// The file's own name, which gives its range.
    pub name: String,
    /// The greatest effort asked for. Null for exact values.
    pub effort: Option<u64>,
}

pub struct OpenShard {
    pub shard: Shard,
    pub table: Container,
    pub description: ShardDescription,
}

impl OpenShard {
    /// `None` for a block that was left out because nothing in it is reachable.
    pub fn block(&self, number: u64) -> Result<Option<DecodedBlock>> {
        let Some(block) = self.table.find(0, number) else { return Ok(None) };
        DecodedBlock::new(self.table.read(block)?, self.description.scale)
            .map(Some)
            .ok_or_else(|| self.table.malformed(block))
    }
}

impl Shard {
    pub fn block_count(&self) -> u64 {
        self.len().div_ceil(BLOCK_PLACES as u128) as u64
    }

    /// The places of one block.
    pub fn block(&self, number: u64) -> Shard {
        let start = self.places.start + u128::from(number) * BLOCK_PLACES as u128;
        Shard { places: start..self.places.end.min(start + BLOCK_PLACES as u128), ..*self }
    }
}

/// A shard's t, its run's place in `Catalog::runs`, and its number in the run.
type ShardKey = (usize, usize, u128);

#[derive(Clone)]
struct ByBytes;

impl Weighter<(ShardKey, u64), Option<Arc<DecodedBlock>>> for ByBytes {
    fn weight(&self, _: &(ShardKey, u64), block: &Option<Arc<DecodedBlock>>) -> u64 {
        128 + block.as_ref().map_or(0, |block| block.bytes() as u64)
    }
}

pub struct Catalog {
    pub folder: Folder,
    pub plan: Plan,
    pub requests: Vec<Request>,
    /// For each t, the runs that hold it. They are found when first needed.
    runs: [std::sync::OnceLock<Vec<Run>>; crate::game::MAX_CELLS + 1],
    shards: Cache<ShardKey, Arc<OpenShard>>,
    blocks: Cache<(ShardKey, u64), Option<Arc<DecodedBlock>>, ByBytes, FxBuildHasher>,
}

impl Catalog {
    pub fn new(folder: &Folder, kind: CatalogKind) -> Result<Self> {
        let names = atomic::list(&folder.path().join(kind.folder_name()).join("requests"))?;
        Ok(Self {
            folder: folder.clone(),
            plan: Plan::new(folder.game(), kind)?,
            requests: names.iter().rev().filter_map(|name| Request::from_file_name(name)).collect(),
            runs: Default::default(),
            shards: Cache::new(OPEN_FILES),
            blocks: Cache::with(4096, CACHE_BYTES, ByBytes, FxBuildHasher, Default::default()),
        })
    }

    /// A database's catalogs: exact values first, then the greatest depth, then the greatest precision.
    pub fn all_in(folder: &Folder) -> Result<Vec<Self>> {
        let mut kinds: Vec<CatalogKind> =
            atomic::list(folder.path())?.iter().filter_map(|name| CatalogKind::from_folder_name(name)).collect();
        kinds.sort_by_key(|kind| std::cmp::Reverse((kind.depth.unwrap_or(u32::MAX), kind.precision)));
        kinds.into_iter().map(|kind| Self::new(folder, kind)).collect()
    }

    pub fn kind(&self) -> CatalogKind {
        self.plan.kind
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path().join(self.kind().folder_name())
    }

    pub fn requests_path(&self) -> PathBuf {
        self.path().join("requests")
    }

    /// The enumeration that builds a request.
    pub fn task(&self, request: &Request) -> Task {
        let kind = self.kind();
        let mut task = match request {
            Request::Tiles(tiles) => self.folder.task("enumerate").with("tiles", tiles),
            Request::Ranks(ranks) => {
                self.folder.task("enumerate").with("ranks", format!("{}-{}", ranks.start, ranks.end - 1))
            }
        };
        if let Some(depth) = kind.depth {
            task = task.with("depth", depth);
        }
        if kind.precision != Default::default() {
            task = task.with("precision", kind.precision);
        }
        if kind.max_tile != crate::index::Ranking::default_max_tile(self.folder.game().size()) {
            task = task.with("max_tile", kind.max_tile);
        }
        task
    }

    fn check_owner(&self, table: &Container, catalog: CatalogKind, name: &str) -> Result<()> {
        if catalog != self.kind() {
            return Err(foreign(table.path(), format_args!("another catalog ({catalog}, not {})", self.kind())));
        }
        if !table.path().ends_with(name) {
            return Err(foreign(table.path(), format_args!("another range, as {}", name.escape_default())));
        }
        Ok(())
    }

    pub fn read_request(&self, request: &Request) -> Result<RequestDescription> {
        let table = FileKind::Request.open(&self.folder, &self.requests_path().join(request.file_name()))?;
        let description: RequestDescription = table.description()?;
        self.check_owner(&table, description.catalog, &description.name).map(|()| description)
    }

    pub fn write_request(&self, request: &Request, effort: Option<u64>) -> Result<()> {
        let description = RequestDescription { catalog: self.kind(), name: request.file_name(), effort };
        FileKind::Request.create(&self.folder, &self.requests_path())?.commit(&description.name, &description)
    }

    /// `None` if the shard is not built.
    pub fn open_shard(&self, shard: &Shard) -> Result<Option<OpenShard>> {
        let path = self.path().join(shard.file_name());
        if !path.exists() {
            return Ok(None);
        }
        let table = FileKind::Shard.open(&self.folder, &path)?;
        let description: ShardDescription = table.description()?;
        self.check_owner(&table, description.catalog, &description.name)?;
        Ok(Some(OpenShard { shard: shard.clone(), table, description }))
    }

    /// The runs with this t, a whole t first.
    pub fn runs(&self, tiles: usize) -> &[Run] {
        self.runs[tiles].get_or_init(|| {
            let relevant =
                self.requests.iter().filter(|request| !matches!(request, Request::Tiles(other) if *other != tiles));
            relevant.flat_map(|request| self.plan.runs(request)).filter(|run| run.whole.tiles == tiles).collect()
        })
    }

    /// The shards that are built and were asked for, in ascending order of t and place.
    pub fn built_shards(&self) -> Result<Vec<Shard>> {
        let is_planned = |shard: &Shard| {
            shard.tiles <= self.plan.game.size().cells()
                && self.runs(shard.tiles).iter().any(|run| run.number_of_shard(shard).is_some())
        };
        let mut shards: Vec<Shard> = atomic::list(&self.path())?
            .iter()
            .filter_map(|name| Shard::from_file_name(name))
            .filter(is_planned)
            .collect();
        shards.sort_by_key(Shard::order);
        Ok(shards)
    }

    /// What the catalog says of a board, and at what scale. `None` if no built shard covers it.
    pub fn lookup(&self, board: &Board) -> Result<Option<(Entry, Scale)>> {
        let tiles = board.tile_count();
        for (run_number, run) in self.runs(tiles).iter().enumerate() {
            let Some((place, number)) =
                self.plan.place_of(board, run.whole.reduced).and_then(|place| Some((place, run.number_of(place)?)))
            else {
                continue;
            };
            let key = (tiles, run_number, number);
            let opened = self.shards.get_or_insert_with(&key, || {
                self.open_shard(&run.shard(number)).map_err(Some)?.map(Arc::new).ok_or(None)
            });
            let shard = match opened {
                Ok(shard) => shard,
                Err(None) => continue,
                Err(Some(error)) => return Err(error),
            };
            let offset = (place - shard.shard.places.start) as usize;
            let number = (offset / BLOCK_PLACES) as u64;
            let block = self
                .blocks
                .get_or_insert_with(&(key, number), || shard.block(number).map(|block| block.map(Arc::new)))?;
            let entry = block.map_or(Entry::NOTHING, |block| block.entry(offset % BLOCK_PLACES));
            if entry.value.is_none() && (self.kind().depth.is_some() || entry != Entry::NOTHING) {
                return Err(shard.table.damaged(format_args!("it has no value for {board}")));
            }
            return Ok(Some((entry, shard.description.scale)));
        }
        Ok(None)
    }

    /// Visits every stored board of a block, in order.
    pub fn visit_block(&self, shard: &OpenShard, number: u64, mut visit: impl FnMut(Stored, Entry)) -> Result<()> {
        let (block, places) = (shard.block(number)?, shard.shard.block(number));
        for segment in self.plan.segments(&places) {
            let first = (segment.first_place - places.places.start) as u32;
            self.plan.walk(&segment, places.reduced, |stored| {
                let offset = first + stored.offset;
                visit(
                    Stored { offset, ..stored },
                    block.as_ref().map_or(Entry::NOTHING, |block| block.entry(offset as usize)),
                );
            });
        }
        Ok(())
    }
}

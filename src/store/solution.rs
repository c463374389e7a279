//! The files of a solution, and lookups in them.

use super::{
    Folder, Scale, Table, TableKind, TableWriter, foreign,
    word_block::{self, WordBlock},
};
use crate::error::{Error, Result};
use crate::game::{Board, Moves};
use crate::kernel::Layout;
use crate::layer::{Layer, MISSING, Numbering, Slot, Word, WordTable};
use quick_cache::{Weighter, sync::Cache};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

const SUMMARY: &str = "summary.tbl";
const OPEN_FILES: usize = 256;

/// Enough for all of 3x3.
const CACHE_BYTES: u64 = 256 << 20;

/// What a solve found. Counts are up to the game's symmetries.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Solved {
    /// The value of the start, before any rounding.
    pub value: f64,
    /// The reachable positions that are not won, lost ones included.
    pub positions: u64,
    /// The reachable positions that are not won and have no legal move.
    pub lost: u64,
    /// The afterstates stored.
    pub afterstates: u64,
    /// The greatest tile that play reaches, large tiles aside.
    pub top_tile: u32,
}

/// The description of `solution/summary.tbl`, which is written last.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Summary {
    #[serde(flatten)]
    pub solved: Solved,
    pub scale: Scale,
    /// The cell in each nibble of a packed board, lowest first.
    pub cells: Vec<u8>,
    /// The nibbles that can occur, as a bit set.
    pub alphabet: u16,
    /// Every layer that play reaches, in ascending order.
    pub layers: Vec<LayerCounts>,
    /// The files of layers, in ascending order.
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub struct LayerCounts {
    pub sum: u32,
    pub positions: u64,
    pub afterstates: u64,
    /// The words that hold the afterstates.
    pub words: u64,
}

/// The description of a file of layers.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    pub first_sum: u32,
    pub last_sum: u32,
    pub scale: Scale,
}

impl Summary {
    pub fn layers_of(&self, part: &Part) -> impl Iterator<Item = &LayerCounts> {
        self.layers.iter().filter(|layer| (part.first_sum..=part.last_sum).contains(&layer.sum))
    }
}

impl Part {
    pub fn file_name(&self) -> String {
        format!("layers-{:06}-{:06}.tbl", self.first_sum, self.last_sum)
    }
}

impl Folder {
    pub fn solution_path(&self) -> PathBuf {
        self.path.join("solution")
    }

    pub fn write_summary(&self, summary: &Summary) -> Result<()> {
        TableWriter::create_in(&self.solution_path(), TableKind::Summary, self.fingerprint)?.commit(SUMMARY, summary)
    }
}

/// A decoded block, ready for lookups.
struct Searchable {
    keys: Vec<u64>,
    /// Each word's bits, and the index of its first value.
    words: Vec<(u64, u32)>,
    values: Vec<u8>,
}

impl Searchable {
    fn new(block: WordBlock) -> Self {
        let counted =
            |next: &mut u32, word: &Word| Some((word.bits, std::mem::replace(next, *next + word.bits.count_ones())));
        let words = block.words.iter().scan(0, counted).collect();
        Self { keys: block.words.iter().map(|word| word.key).collect(), words, values: block.values().to_vec() }
    }

    fn value(&self, key: u64, bit: u32, scale: Scale) -> Option<f64> {
        let (bits, first) = self.words[self.keys.binary_search(&key).ok()?];
        Some(scale.decode(&self.values, first as usize + Word::index_of(bits, bit)?))
    }
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<(u32, usize), Arc<Searchable>> for ByBytes {
    fn weight(&self, _: &(u32, usize), block: &Arc<Searchable>) -> u64 {
        (24 * block.keys.len() + block.values.len() + 256) as u64
    }
}

/// What has been learnt of a layer's blocks.
#[derive(Default)]
struct LayerBlocks {
    first_keys: OnceLock<Vec<u64>>,
    /// A hash table of the layer's words, and its values.
    preloaded: OnceLock<(Vec<Slot>, Vec<u8>)>,
}

/// A finished solution. Its files are mapped when first used.
pub struct Solution {
    pub folder: Folder,
    pub summary: Summary,
    pub layout: Layout,
    pub numbering: Numbering,
    sums: Vec<u32>,
    layers: Vec<LayerBlocks>,
    tables: Cache<usize, Arc<Table>>,
    blocks: Cache<(u32, usize), Arc<Searchable>, ByBytes, FxBuildHasher>,
}

impl Solution {
    /// `None` if the folder has no finished solution.
    pub fn open(folder: &Folder) -> Result<Option<Self>> {
        let path = folder.solution_path().join(SUMMARY);
        if !path.exists() {
            return Ok(None);
        }
        let summary: Summary = Table::open(&path, TableKind::Summary, folder.fingerprint)?.description()?;
        let layout = Layout::new(&folder.game, &summary.cells, summary.alphabet)
            .ok_or_else(|| Error::damaged(&path, "its cells are no permutation"))?;
        let sums: Vec<u32> = summary.layers.iter().map(|layer| layer.sum).collect();
        if !sums.is_sorted_by(|a, b| a < b) || summary.parts.last().map(|part| part.last_sum) < sums.last().copied() {
            return Err(Error::damaged(&path, "its layers do not match its files"));
        }
        Ok(Some(Self {
            folder: folder.clone(),
            numbering: Numbering::new(&layout),
            layers: sums.iter().map(|_| LayerBlocks::default()).collect(),
            tables: Cache::new(OPEN_FILES),
            blocks: Cache::with(16384, CACHE_BYTES, ByBytes, FxBuildHasher, Default::default()),
            summary,
            layout,
            sums,
        }))
    }

    pub fn scale(&self) -> Scale {
        self.summary.scale
    }

    pub fn open_part(&self, part: &Part) -> Result<Table> {
        let path = self.folder.solution_path().join(part.file_name());
        let table = Table::open(&path, TableKind::Layers, self.folder.fingerprint)?;
        match table.description::<Part>()? {
            found if found == *part => Ok(table),
            found => Err(foreign(
                &path,
                format_args!("a {}-bit solution, as its {}", found.scale.precision, found.file_name()),
            )),
        }
    }

    fn table_of(&self, sum: u32) -> Result<Arc<Table>> {
        let part = self.summary.parts.partition_point(|part| part.last_sum < sum);
        self.tables.get_or_insert_with(&part, || self.open_part(&self.summary.parts[part]).map(Arc::new))
    }

    fn read_block(&self, sum: u32, block: usize) -> Result<Searchable> {
        let table = self.table_of(sum)?;
        WordBlock::read(&table, table.group(sum).start + block, self.scale().precision.bytes()).map(Searchable::new)
    }

    fn first_keys(&self, layer: usize) -> Result<&[u64]> {
        let known = &self.layers[layer].first_keys;
        if let Some(keys) = known.get() {
            return Ok(keys);
        }
        let table = self.table_of(self.sums[layer])?;
        Ok(known.get_or_init(|| table.entries[table.group(self.sums[layer])].iter().map(|entry| entry.key).collect()))
    }

    /// The stored value of an afterstate, in any of its images, or `None` if no game reaches it.
    pub fn afterstate_value(&self, afterstate: &Board) -> Result<Option<f64>> {
        let sum = afterstate.tile_sum();
        let Ok(layer) = self.sums.binary_search(&sum) else { return Ok(None) };
        let Some(packed) = self.layout.pack_canonical(afterstate) else { return Ok(None) };
        if let Some((slots, values)) = self.layers[layer].preloaded.get() {
            let index = WordTable(slots).finish(WordTable(slots).start(&self.numbering, packed));
            return Ok((index != MISSING).then(|| self.scale().decode(values, index)));
        }
        let (key, bit) = self.numbering.locate(packed);
        let Some(block) = self.first_keys(layer)?.partition_point(|&first| first <= key).checked_sub(1) else {
            return Ok(None);
        };
        let block = self.blocks.get_or_insert_with(&(sum, block), || self.read_block(sum, block).map(Arc::new))?;
        Ok(block.value(key, bit, self.scale()))
    }

    /// Whether some game passes through a position.
    pub fn reaches(&self, position: &Board) -> Result<bool> {
        let game = &self.folder.game;
        for afterstate in game.before_spawn(position) {
            if self.afterstate_value(&afterstate)?.is_some() {
                return Ok(true);
            }
        }
        Ok(game.is_start(position))
    }

    /// Each move's value, or else the first afterstate that is not stored.
    pub fn moves(&self, position: &Board) -> Result<Result<Moves, Board>> {
        let (game, mut moves) = (&self.folder.game, Moves::default());
        for (direction, slide) in game.slides(position) {
            let Some(value) = self.afterstate_value(&slide.afterstate)? else { return Ok(Err(slide.afterstate)) };
            moves[direction] = Some(game.reward(&slide) + value);
        }
        Ok(Ok(moves))
    }

    /// Each move's value from a position that play reaches.
    pub fn stored_moves(&self, position: &Board) -> Result<Moves> {
        self.moves(position)?.map_err(|afterstate| self.lacks(&afterstate))
    }

    pub fn lacks(&self, afterstate: &Board) -> Error {
        Error::damaged(
            &self.path_of(afterstate.tile_sum()),
            format_args!("it lacks the afterstate {afterstate}, which play reaches"),
        )
    }

    pub fn preloaded_bytes(&self) -> u64 {
        self.summary
            .layers
            .iter()
            .map(|layer| 48 * layer.words + layer.afterstates * self.scale().precision.bytes() as u64)
            .sum()
    }

    /// Decodes every layer into memory, where a lookup takes no lock and two cache misses.
    pub fn preload(&self) -> Result<()> {
        let unloaded = self.layers.par_iter().zip(&self.sums).filter(|(known, _)| known.preloaded.get().is_none());
        unloaded.try_for_each(|(known, &sum)| {
            let (layer, mut values) = self.read_layer(sum)?;
            let mut slots = vec![Slot::default(); 2 * layer.words.len() + 1];
            WordTable::fill(&mut slots, &layer);
            values.shrink_to_fit();
            let _ = known.preloaded.set((slots, values));
            Ok(())
        })
    }

    /// Preloads a solution that fits the cache's bound, if this many positions would decode most of it anyway.
    pub fn prepare_for(&self, positions: usize) -> Result<()> {
        let is_worthwhile =
            positions as u64 >= self.summary.solved.afterstates / 256 && self.preloaded_bytes() <= CACHE_BYTES;
        if is_worthwhile { self.preload() } else { Ok(()) }
    }

    /// A whole layer's afterstates, and the stored bytes of their values. Empty where play never has this sum.
    pub fn read_layer(&self, sum: u32) -> Result<(Layer, Vec<u8>)> {
        match self.sums.binary_search(&sum) {
            Ok(layer) => self.read_layer_from(&*self.table_of(sum)?, &self.summary.layers[layer]),
            Err(_) => Ok((Layer::new(sum, Vec::new()), Vec::new())),
        }
    }

    pub fn read_layer_from(&self, table: &Table, counts: &LayerCounts) -> Result<(Layer, Vec<u8>)> {
        let sum = counts.sum;
        let (layer, values) = word_block::read_layer(table, sum, sum, self.scale().precision.bytes())?;
        if !layer.words.is_sorted_by(|a, b| a.key < b.key)
            || !layer.words.iter().all(|&word| self.numbering.is_valid(word, sum))
        {
            return Err(table.damaged(format_args!("layer {sum} is malformed")));
        }
        if (layer.len() as u64, layer.words.len() as u64) != (counts.afterstates, counts.words) {
            return Err(table.damaged(format_args!(
                "layer {sum} has {} afterstates where the summary counts {}",
                layer.len(),
                counts.afterstates
            )));
        }
        Ok((layer, values))
    }

    /// The file that holds a layer.
    pub fn path_of(&self, sum: u32) -> PathBuf {
        let part = self.summary.parts.iter().find(|part| part.last_sum >= sum);
        self.folder.solution_path().join(part.map_or(SUMMARY.into(), Part::file_name))
    }
}

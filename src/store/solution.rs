//! Lookups in a finished solution.

use super::{
    Folder, LayerCounts, Part, PartDescription, Scale, Summary, Table, TableKind, Unpacked, foreign, mapping,
    summary::SUMMARY,
    word_block::{self, WordBlock},
};
use crate::error::{AtPath, Error, Result};
use crate::game::{Board, Moves};
use crate::kernel::Layout;
use crate::layer::{Layer, MISSING, Numbering, Word};
use quick_cache::{Weighter, sync::Cache};
use rustc_hash::FxBuildHasher;
use std::{
    path::PathBuf,
    sync::{Arc, OnceLock},
};

const OPEN_FILES: usize = 256;

/// Enough for all of 3x3.
const CACHE_BYTES: u64 = 256 << 20;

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

/// A finished solution. Its files are mapped when first used.
pub struct Solution {
    pub folder: Folder,
    pub summary: Summary,
    pub layout: Layout,
    pub numbering: Numbering,
    sums: Vec<u32>,
    /// For each layer, the key that each of its blocks starts with.
    first_keys: Vec<OnceLock<Vec<u64>>>,
    preloaded: OnceLock<Unpacked>,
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
            .filter(Layout::has_varying_cells_first)
            .ok_or_else(|| Error::damaged(&path, "its cells are in no valid order"))?;
        let sums: Vec<u32> = summary.layers.iter().map(|layer| layer.sum).collect();
        if !sums.is_sorted_by(|a, b| a < b) || summary.parts.last().map(|part| part.last_sum) < sums.last().copied() {
            return Err(Error::damaged(&path, "its layers do not match its files"));
        }
        Ok(Some(Self {
            folder: folder.clone(),
            numbering: Numbering::new(&layout),
            first_keys: vec![OnceLock::new(); sums.len()],
            preloaded: OnceLock::new(),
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
        match table.description::<PartDescription>()? {
            found if found == PartDescription::new(part, &self.layout) => Ok(table),
            found if found.part == *part => {
                Err(table.damaged("another release wrote it, with its boards packed another way"))
            }
            PartDescription { part: found, .. } => Err(foreign(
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
        let known = &self.first_keys[layer];
        if let Some(keys) = known.get() {
            return Ok(keys);
        }
        let table = self.table_of(self.sums[layer])?;
        Ok(known.get_or_init(|| table.entries[table.group(self.sums[layer])].iter().map(|entry| entry.key).collect()))
    }

    /// The stored value of an afterstate, in any of its images, or `None` if no game reaches it.
    pub fn afterstate_value(&self, afterstate: &Board) -> Result<Option<f64>> {
        let sum = afterstate.tile_sum();
        let Some(packed) = self.layout.pack_canonical(afterstate) else { return Ok(None) };
        if let Some(unpacked) = self.preloaded.get() {
            let Some((table, values)) = unpacked.layer(sum) else { return Ok(None) };
            let index = table.finish(table.start(&self.numbering, packed));
            return Ok((index != MISSING).then(|| self.scale().decode(values, index)));
        }
        let Ok(layer) = self.sums.binary_search(&sum) else { return Ok(None) };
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

    fn preloaded_bytes(&self) -> u64 {
        Unpacked::bytes(&self.summary)
    }

    /// Decodes every layer into memory, where a lookup takes no lock and two cache misses.
    pub fn preload(&self, check_stop: impl Fn() -> Result<()> + Sync) -> Result<()> {
        if self.preloaded.get().is_none() {
            let memory = mapping::anonymous(self.preloaded_bytes() as usize).at(&self.folder.path)?;
            let _ = self
                .preloaded
                .set(Unpacked::new(memory, &self.summary, |sum| check_stop().and_then(|()| self.read_layer(sum)))?);
        }
        Ok(())
    }

    /// Preloads a solution that fits the cache's bound, if this many positions would decode most of it anyway.
    pub fn prepare_for(&self, positions: usize) -> Result<()> {
        let is_worthwhile =
            positions as u64 >= self.summary.solved.afterstates / 256 && self.preloaded_bytes() <= CACHE_BYTES;
        if is_worthwhile { self.preload(|| Ok(())) } else { Ok(()) }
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

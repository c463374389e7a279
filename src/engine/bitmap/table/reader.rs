//! Lookups in a bitmap table. Opening one reads only its summary; files are opened and blocks decoded when first used.

use super::{
    LayerCounts, PartDescription, Summary, Unpacked,
    unpacked::Regions,
    word_block::{self, Form, StoredLayer, WordBlock},
};
use crate::engine::bitmap::model::{Layer, MISSING, Numbering, Word};
use crate::rules::game::{Board, Slide};
use crate::rules::kernel::Layout;
use crate::storage::container::Container;
use crate::storage::{BlockCache, Decoded, FileKind, Folder, Lookup, OpenParts, Overview, Part, Scale, Table, foreign};
use crate::sys::control::Job;
use crate::sys::error::Result;
use std::{any::Any, sync::OnceLock};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Enough for all of 3x3.
const CACHE_BYTES: u64 = 256 << 20;

/// Asking for one position in this many afterstates decodes most blocks anyway.
const AFTERSTATES_PER_PRELOADING_POSITION: u64 = 256;

/// Far more than any layer has, and few enough that sizes made from it cannot overflow.
const BOARDS_LIMIT: u64 = 1 << 40;

/// A decoded block, ready for lookups.
struct Searchable {
    keys: Vec<u64>,
    words: Vec<CountedWord>,
    values: Vec<u8>,
}

struct CountedWord {
    bits: u64,
    /// The index of its first board's value.
    first: u32,
}

impl Searchable {
    fn new(block: WordBlock) -> Self {
        let mut words = Vec::with_capacity(block.words.len());
        let mut first = 0;
        for word in &block.words {
            words.push(CountedWord { bits: word.bits, first });
            first += word.bits.count_ones();
        }
        let keys = block.words.iter().map(|word| word.key).collect();
        Self { keys, words, values: block.values }
    }

    fn value(&self, key: u64, bit: u32, scale: Scale) -> Option<f64> {
        let word = &self.words[self.keys.binary_search(&key).ok()?];
        let index = word.first as usize + Word::index_of(word.bits, bit)?;
        Some(scale.decode(&self.values, index))
    }
}

/// A layer's tile sum, and a block's number within that layer.
type BlockName = (u32, usize);

impl Decoded for Searchable {
    fn bytes(&self) -> usize {
        self.keys.bytes() + self.words.bytes() + self.values.bytes()
    }
}

/// Tells whether two tables pack their boards alike.
pub fn layout_hash(cells: &[u8], alphabet: u16) -> u64 {
    xxh3_64_with_seed(cells, alphabet.into())
}

/// A finished solution of the bitmap engine, or a played table of either.
pub struct BitmapTable {
    overview: Overview,
    layers: Vec<LayerCounts>,
    layout: Layout,
    numbering: Numbering,
    /// For each layer, the key that each of its blocks starts with. A cached block is then found without its file.
    first_keys: Vec<OnceLock<Vec<u64>>>,
    files: OpenParts,
    blocks: BlockCache<BlockName, Searchable>,
    preloaded: OnceLock<Unpacked>,
}

impl BitmapTable {
    /// `layers` is the kind of its files.
    pub fn open(folder: &Folder, summary_file: &Container, layers: FileKind) -> Result<Self> {
        let summary: Summary = summary_file.description()?;
        let overview = Overview {
            folder: folder.clone(),
            scale: summary.scale,
            threshold: None,
            layout: (layers == FileKind::CompactLayers).then(|| layout_hash(&summary.cells, summary.alphabet)),
            thinning: summary.thinning,
            error_per_layer: 0.0,
            start_value: summary.solved.value,
            solved: Some(summary.solved),
            share_inside: None,
            layer_values: summary.layers.iter().map(|layer| layer.afterstates).collect(),
            sums: summary.layers.iter().map(|layer| layer.sum).collect(),
            parts: summary.parts,
        };
        Self::new(overview, summary.layers, &summary.cells, summary.alphabet, summary_file)
    }

    pub(super) fn new(
        overview: Overview,
        layers: Vec<LayerCounts>,
        cells: &[u8],
        alphabet: u16,
        summary_file: &Container,
    ) -> Result<Self> {
        let game = overview.folder.game();
        let layout = Layout::new(game, cells, alphabet)
            .filter(Layout::has_varying_cells_first)
            .filter(|layout| game.options().given_starts().all(|start| layout.pack_canonical(start).is_some()))
            .ok_or_else(|| summary_file.damaged("its cells or its tiles do not suit its game"))?;
        overview.check()?;
        if !layers.iter().all(|layer| layer.words <= layer.afterstates && layer.afterstates < BOARDS_LIMIT) {
            return Err(summary_file.damaged("its counts are impossible"));
        }
        Ok(Self {
            overview,
            first_keys: vec![OnceLock::new(); layers.len()],
            layers,
            numbering: Numbering::new(&layout),
            layout,
            files: OpenParts::new(),
            blocks: BlockCache::new(CACHE_BYTES),
            preloaded: OnceLock::new(),
        })
    }

    pub fn folder(&self) -> &Folder {
        &self.overview.folder
    }

    pub fn scale(&self) -> Scale {
        self.overview.scale
    }

    /// The kind of its files, and the form of their blocks.
    fn form(&self) -> (FileKind, Form) {
        match self.overview.layout {
            Some(_) => (FileKind::CompactLayers, Form::Compact(self.scale().precision)),
            None => (FileKind::Layers, Form::Plain(self.scale().precision)),
        }
    }

    fn meaning(&self, stored: Option<f64>, afterstate: &Board) -> Lookup {
        match stored {
            Some(stored) => self.overview.meaning(stored, afterstate),
            None if self.overview.thinning.played.is_some() => Lookup::LeftOut,
            None => Lookup::Absent,
        }
    }

    pub(super) fn read_stored_layer(&self, sum: u32) -> Result<StoredLayer> {
        match self.overview.sums.binary_search(&sum) {
            Ok(layer) => self.with_file(sum, |file| self.read_checked_layer(file, &self.layers[layer])),
            Err(_) => Ok(StoredLayer { layer: Layer::new(sum, Vec::new()), values: Vec::new() }),
        }
    }

    /// Checks all that the sweeps take for granted, since a forged file can pass its checksums.
    pub(super) fn read_checked_layer(&self, file: &Container, counts: &LayerCounts) -> Result<StoredLayer> {
        let sum = counts.sum;
        let stored = word_block::read_layer(file, sum, sum, self.form().1)?;
        let words = &stored.layer.words;
        let ascends = words.is_sorted_by(|a, b| a.key < b.key);
        if !ascends || !words.iter().all(|&word| self.numbering.is_valid(word, sum)) {
            return Err(file.damaged(format_args!("layer {sum} is malformed")));
        }
        let found = stored.layer.len() as u64;
        if found != counts.afterstates || words.len() as u64 != counts.words {
            let reason = format!("layer {sum} has {found} afterstates where the summary counts {}", counts.afterstates);
            return Err(file.damaged(reason));
        }
        Ok(stored)
    }

    pub(super) fn open_part(&self, part: &Part) -> Result<Container> {
        let file = self.form().0.open(self.folder(), &part.path_in(self.folder()))?;
        let found: PartDescription = file.description()?;
        if found.part != *part || found.thinning != self.overview.thinning {
            return Err(foreign(file.path(), found.part.owner(found.thinning)));
        }
        if found != PartDescription::new(part, &self.layout, self.overview.encoding()) {
            return Err(file.damaged("another release wrote it, with its boards packed another way"));
        }
        Ok(file)
    }

    /// Reads from the file of a layer that the table has.
    fn with_file<T>(&self, sum: u32, read: impl FnOnce(&Container) -> Result<T>) -> Result<T> {
        let part = self.overview.part_of(sum).expect("every layer has a file");
        self.files.read(part, || self.open_part(part), read)
    }

    fn first_keys(&self, layer: usize) -> Result<&[u64]> {
        if let Some(keys) = self.first_keys[layer].get() {
            return Ok(keys);
        }
        let sum = self.layers[layer].sum;
        let keys = self.with_file(sum, |file| Ok(file.group(sum).map(|block| file.key(block)).collect()))?;
        Ok(self.first_keys[layer].get_or_init(|| keys))
    }

    fn read_block(&self, sum: u32, first_key: u64) -> Result<Searchable> {
        self.with_file(sum, |file| {
            let block = file.find(sum, first_key).ok_or_else(|| file.damaged("it has changed since it was opened"))?;
            let block = WordBlock::read(file, block, self.form().1)?;
            Ok(Searchable::new(block))
        })
    }

    fn find_in_blocks(&self, sum: u32, packed: u64) -> Result<Option<f64>> {
        let Ok(layer) = self.overview.sums.binary_search(&sum) else { return Ok(None) };
        let (key, bit) = self.numbering.locate(packed);
        let first_keys = self.first_keys(layer)?;
        let Some(number) = first_keys.partition_point(|&first| first <= key).checked_sub(1) else { return Ok(None) };
        let block = self.blocks.get((sum, number), || self.read_block(sum, first_keys[number]))?;
        Ok(block.value(key, bit, self.scale()))
    }

    fn find_in_memory(&self, unpacked: &Unpacked, sum: u32, packed: u64) -> Option<f64> {
        let (words, values) = unpacked.layer(sum)?;
        let index = words.finish(words.start(&self.numbering, packed));
        (index != MISSING).then(|| self.scale().decode(values, index))
    }

    fn unpack(&self, regions: Regions, check_stop: impl Fn() -> Result<()> + Sync) -> Result<()> {
        if self.preloaded.get().is_none() {
            let unpacked = Unpacked::on_heap(self, regions, check_stop)?;
            self.preloaded.get_or_init(|| unpacked);
        }
        Ok(())
    }
}

/// For work that visits every edge of a game, which would be far too slow a lookup at a time.
impl BitmapTable {
    /// `None` for a table of another kind, or one that is not whole.
    pub fn whole(table: &dyn Table) -> Option<&Self> {
        (table as &dyn Any).downcast_ref().filter(|_| table.is_whole())
    }

    #[cfg(feature = "cli")]
    pub fn solved(&self) -> crate::storage::Solved {
        self.overview.solved.expect("a table that says what play reaches has counted it")
    }

    /// Every layer that play reaches, in ascending order.
    pub fn layers(&self) -> &[LayerCounts] {
        &self.layers
    }

    /// How the boards are packed. Another release may have chosen differently from this one.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn numbering(&self) -> &Numbering {
        &self.numbering
    }
}

impl Table for BitmapTable {
    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn lookup(&self, afterstate: &Board) -> Result<Lookup> {
        let Some(packed) = self.layout.pack_canonical(afterstate) else { return Ok(self.meaning(None, afterstate)) };
        let sum = afterstate.tile_sum();
        let value = match self.preloaded.get() {
            Some(unpacked) => self.find_in_memory(unpacked, sum, packed),
            None => self.find_in_blocks(sum, packed)?,
        };
        Ok(self.meaning(value, afterstate))
    }

    fn lookup_together(&self, slides: &[Option<Slide>; 4]) -> Option<[Lookup; 4]> {
        let unpacked = self.preloaded.get()?;
        // No slide changes the tile sum.
        let (words, values) = unpacked.layer(slides.iter().flatten().next()?.afterstate.tile_sum())?;
        let start = |slide: &Option<Slide>| {
            let probe = words.start(&self.numbering, self.layout.pack_canonical(&slide.as_ref()?.afterstate)?);
            words.prefetch(probe);
            Some(probe)
        };
        let probes = slides.each_ref().map(start);
        let indices = probes.map(|probe| probe.map_or(MISSING, |probe| words.finish(probe)));
        let stored = indices.map(|index| (index != MISSING).then(|| self.scale().decode(values, index)));
        let lookup = |direction: usize| Some(self.meaning(stored[direction], &slides[direction].as_ref()?.afterstate));
        Some(std::array::from_fn(|direction| lookup(direction).unwrap_or(Lookup::Absent)))
    }

    fn limit_caches(&self, bytes: u64) {
        self.files.limit(bytes / 8);
        self.blocks.limit(bytes - bytes / 8);
    }

    fn file_bytes(&self, part: &Part) -> Result<u64> {
        Ok(self.open_part(part)?.file_bytes())
    }

    fn preload(&self, job: &Job) -> Result<()> {
        let regions = Regions::of(self);
        job.check_memory(regions.peak_bytes(), "preloading")?;
        self.unpack(regions, || job.check_stop())
    }

    /// Preloads a table that fits the cache's bound, if most of it would be decoded anyway.
    fn prepare_for(&self, positions: usize) -> Result<()> {
        if (positions as u64) < (self as &dyn Table).stored_values() / AFTERSTATES_PER_PRELOADING_POSITION {
            return Ok(());
        }
        let regions = Regions::of(self);
        if regions.bytes() <= CACHE_BYTES { self.unpack(regions, || Ok(())) } else { Ok(()) }
    }
}

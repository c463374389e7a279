//! Lookups in a lane table: from a board to its group, its row and its lane, and so to one block of values.

use super::{
    LaneForm, LanePartDescription, LaneSummary,
    groups::{FileGroups, LayerGroups},
    pairs::{self, Pair},
    reach::{self, ReachTable},
    values::{self, BLOCK_VALUES},
};
use crate::engine::lanes::model::{Bundling, Family, Geometry, Multiset, Skeleton};
use crate::rules::game::{Board, MAX_CELLS};
use crate::rules::kernel::machine::zeroed;
use crate::storage::container::Container;
use crate::storage::{BlockCache, Folder, Interval, Lookup, OpenParts, Overview, Part, Precision, Table, foreign};
use crate::sys::control::Job;
use crate::sys::error::{Error, Result};
use rayon::prelude::*;
use std::{path::PathBuf, sync::OnceLock};

const VALUE_CACHE_BYTES: u64 = 192 << 20;
const INDEX_CACHE_BYTES: u64 = 64 << 20;

/// Where a value is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Spot {
    pub layer: usize,
    /// The number of a file among the layer's, and the place there.
    file: usize,
    place: u64,
    /// The place, were the whole layer in one file.
    pub place_in_layer: u64,
}

impl Spot {
    /// The layer, the file, and the place of the first value in the block.
    fn block(self) -> ValueBlock {
        (self.layer, self.file, self.place - self.place % BLOCK_VALUES as u64)
    }

    fn place_in_block(self) -> usize {
        (self.place % BLOCK_VALUES as u64) as usize
    }
}

type ValueBlock = (usize, usize, u64);

enum Located {
    Stored(Spot),
    Unstored(Lookup),
}

/// A finished solution of the lane engine.
pub struct LaneTable {
    pub(super) overview: Overview,
    pub(super) geometry: Geometry,
    pub(super) form: LaneForm,
    pub(super) reach: Option<Box<ReachTable>>,
    /// Its blocks are the indexes of rows.
    pub(super) summary_file: Container,
    files: OpenParts,
    /// For each layer, its list of groups.
    groups: Vec<OnceLock<LayerGroups>>,
    /// By the block's number in the summary.
    index_blocks: BlockCache<usize, Vec<Pair>>,
    value_blocks: BlockCache<ValueBlock, Vec<u32>>,
    /// For each file of each layer, all its values.
    preloaded: OnceLock<Vec<Vec<Vec<u32>>>>,
}

impl LaneTable {
    pub fn open(folder: &Folder, summary_file: Container, form: LaneForm) -> Result<Self> {
        let summary: LaneSummary = summary_file.description()?;
        let geometry = Geometry::new(folder.game(), summary.threshold).filter(|geometry| {
            geometry.course_cells() == summary.courses && summary.scale.precision != Precision::Bits64
        });
        let geometry =
            geometry.ok_or_else(|| summary_file.damaged("its threshold, its courses or its precision is not valid"))?;
        let overview = Overview {
            folder: folder.clone(),
            threshold: Some(summary.threshold),
            layout: summary.layout,
            thinning: summary.thinning,
            solved: None,
            share_inside: None,
            scale: summary.scale,
            error_per_layer: summary.error_per_layer,
            start_value: summary.value,
            sums: summary.layers.iter().map(|layer| layer.sum).collect(),
            layer_values: summary.layers.iter().map(|layer| layer.values).collect(),
            parts: summary.parts,
        };
        overview.check()?;
        Ok(Self {
            groups: overview.sums.iter().map(|_| OnceLock::new()).collect(),
            form,
            reach: None,
            overview,
            geometry,
            summary_file,
            files: OpenParts::new(),
            index_blocks: BlockCache::new(INDEX_CACHE_BYTES),
            value_blocks: BlockCache::new(VALUE_CACHE_BYTES),
            preloaded: OnceLock::new(),
        })
    }

    pub(super) fn open_part(&self, part: &Part) -> Result<Container> {
        let folder = &self.overview.folder;
        let file = self.form.layers.open(folder, &self.form.directory(folder).join(part.file_name()))?;
        let found: LanePartDescription = file.description()?;
        if found.part != *part || found.thinning != self.overview.thinning {
            return Err(foreign(file.path(), found.part.owner(found.thinning)));
        }
        if found.threshold != self.geometry.threshold || found.layout != self.overview.layout {
            return Err(file.damaged("another release wrote it, with its boards split or numbered another way"));
        }
        Ok(file)
    }

    fn with_file<T>(&self, layer: usize, file: usize, read: impl FnOnce(&Container) -> Result<T>) -> Result<T> {
        let part = &self.overview.parts_of(self.overview.sums[layer])[file];
        self.files.read(part, || self.open_part(part), read)
    }

    pub(super) fn groups(&self, layer: usize) -> Result<&LayerGroups> {
        if let Some(groups) = self.groups[layer].get() {
            return Ok(groups);
        }
        let sum = self.overview.sums[layer];
        let read = |file: usize| self.with_file(layer, file, |file| self.read_groups(file, layer));
        let files: Vec<FileGroups> = (0..self.overview.parts_of(sum).len()).map(read).collect::<Result<_>>()?;
        let malformed = || Error::damaged(&(self as &dyn Table).path_of(sum), format_args!("layer {sum} is malformed"));
        let groups = LayerGroups::join(&files, self.overview.layer_values[layer]).ok_or_else(malformed)?;
        Ok(self.groups[layer].get_or_init(|| groups))
    }

    pub(super) fn read_groups(&self, file: &Container, layer: usize) -> Result<FileGroups> {
        FileGroups::read(file, &self.geometry, self.overview.sums[layer], self.overview.layer_values[layer])
    }

    pub(super) fn bundling(&self, tiles: Multiset) -> Bundling {
        Bundling::new(tiles, self.form.most_bundle_lanes)
    }

    fn find_row(&self, family: Family, course: usize, skeleton: Skeleton) -> Result<Option<u64>> {
        let Some(block) = self.summary_file.find_at_most(pairs::index_group(family, course), skeleton.0) else {
            return Ok(None);
        };
        let pairs = self.index_blocks.get(block, || pairs::read_pairs(&self.summary_file, block))?;
        Ok(pairs::find(&pairs, skeleton.0))
    }

    /// Where an afterstate's value is. Some are stored twice, with the same value, and all images of one get the same
    /// one of those places.
    pub(super) fn spot_of(&self, afterstate: &Board) -> Result<Option<Spot>> {
        let Ok(layer) = self.overview.sums.binary_search(&afterstate.tile_sum()) else { return Ok(None) };
        let afterstate = self.geometry.game.canonical(afterstate);
        for view in &self.geometry.views {
            let course = &self.geometry.courses[view.course];
            let Some(split) = self.geometry.split(&afterstate, view) else { return Ok(None) };
            if !course.is_packed(split.skeleton) || split.order.len() == MAX_CELLS {
                continue;
            }
            let tiles = Multiset::of(&split.order);
            let Some(group) = self.groups(layer)?.find(tiles) else { return Ok(None) };
            if let Some(row) = self.find_row(Family::of(tiles, afterstate.tile_sum()), view.course, split.skeleton)? {
                let within =
                    row.saturating_mul(tiles.width()).saturating_add(self.bundling(tiles).lane_of(&split.order));
                if within >= group.values {
                    return Err(self.summary_file.damaged("an index of rows leads out of its group"));
                }
                let place = group.first_in_file + within;
                return Ok(Some(Spot { layer, file: group.file, place, place_in_layer: group.first + within }));
            }
        }
        Ok(None)
    }

    /// `values` are all that the file has of the layer.
    pub(super) fn read_values(&self, file: &Container, layer: usize, first: u64, values: u64) -> Result<Vec<u32>> {
        let count = (values - first).min(BLOCK_VALUES as u64);
        let sum = self.overview.sums[layer];
        if self.form.is_reach {
            return reach::read_bits(file, sum, first, count as usize);
        }
        values::read(file, sum, first, self.overview.scale.precision, count as usize)
    }

    fn read_block(&self, (layer, file, first): ValueBlock) -> Result<Vec<u32>> {
        let values = self.groups(layer)?.file_values[file];
        self.with_file(layer, file, |file| self.read_values(file, layer, first, values))
    }

    /// Where an afterstate's value is, or else what is known of it without one.
    fn locate(&self, afterstate: &Board) -> Result<Located> {
        if self.geometry.game.is_won(afterstate) {
            return Ok(Located::Unstored(Lookup::Exact(1.0)));
        }
        match self.spot_of(afterstate)? {
            Some(spot) => Ok(Located::Stored(spot)),
            None => self.value_of_start(afterstate).map(Located::Unstored),
        }
    }

    fn meaning(&self, steps: u32, afterstate: &Board) -> Lookup {
        self.overview.meaning(f64::from(steps) * self.overview.scale.step(), afterstate)
    }

    pub(super) fn steps_at(&self, spot: Spot) -> Result<u32> {
        if let Some(layers) = self.preloaded.get() {
            return Ok(layers[spot.layer][spot.file][spot.place as usize]);
        }
        Ok(self.value_blocks.get(spot.block(), || self.read_block(spot.block()))?[spot.place_in_block()])
    }

    fn read_whole_layer(&self, layer: usize) -> Result<Vec<Vec<u32>>> {
        let Overview { sums, scale, .. } = &self.overview;
        let read = |(file, &length): (usize, &u64)| {
            let mut values: Vec<u32> = zeroed(length as usize);
            self.with_file(layer, file, |file| values::read_values(file, sums[layer], scale.precision, &mut values))?;
            Ok(values)
        };
        self.groups(layer)?.file_values.iter().enumerate().map(read).collect()
    }

    /// A start that is given as an afterstate need not be the result of any slide, so it may have no row.
    fn value_of_start(&self, afterstate: &Board) -> Result<Lookup> {
        let table: &dyn Table = self;
        if !table.game().is_start_afterstate(afterstate) {
            return Ok(Lookup::Absent);
        }
        let expected = Interval::expected(table.game(), afterstate, |position| table.position_interval(position))?;
        let Some(value) = expected.settled() else { return Ok(Lookup::LeftOut) };
        let stored = table.scale().round(value + self.overview.offset_of(afterstate));
        Ok(self.overview.meaning(stored, afterstate))
    }
}

impl Table for LaneTable {
    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn lookup(&self, afterstate: &Board) -> Result<Lookup> {
        match self.locate(afterstate)? {
            Located::Stored(spot) => Ok(self.meaning(self.steps_at(spot)?, afterstate)),
            Located::Unstored(found) => Ok(found),
        }
    }

    /// A layer can be far larger than the cache, so the lookups are sorted by place, and each block is decoded once.
    fn lookup_all(&self, keys: &[u64], board: &(dyn Fn(u64) -> Board + Sync)) -> Result<Vec<Lookup>> {
        let mut found = vec![Lookup::Absent; keys.len()];
        let locate = |(index, found): (usize, &mut Lookup)| match self.locate(&board(keys[index])) {
            Ok(Located::Stored(spot)) => Some(Ok((spot, index))),
            Ok(Located::Unstored(known)) => {
                *found = known;
                None
            }
            Err(error) => Some(Err(error)),
        };
        let mut wanted: Vec<(Spot, usize)> =
            found.par_iter_mut().enumerate().filter_map(locate).collect::<Result<_>>()?;
        wanted.par_sort_unstable();

        let read_block = |wanted: &[(Spot, usize)]| {
            let block = self.read_block(wanted[0].0.block())?;
            let meaning =
                |&(spot, index): &(Spot, usize)| self.meaning(block[spot.place_in_block()], &board(keys[index]));
            Ok(wanted.iter().map(meaning).collect())
        };
        let by_block = wanted.par_chunk_by(|a, b| a.0.block() == b.0.block());
        let values: Vec<Vec<Lookup>> = by_block.map(read_block).collect::<Result<_>>()?;
        for (&(_, index), value) in wanted.iter().zip(values.into_iter().flatten()) {
            found[index] = value;
        }
        Ok(found)
    }

    fn is_reached(&self, afterstate: &Board) -> Result<Option<bool>> {
        self.reach.as_ref().map(|reach| reach.has(afterstate)).transpose()
    }

    fn other_files(&self) -> Result<Vec<(PathBuf, u64)>> {
        self.reach.as_ref().map_or(Ok(Vec::new()), |reach| reach.files())
    }

    fn limit_caches(&self, mut bytes: u64) {
        if let Some(reach) = &self.reach {
            bytes /= 2;
            reach.bits.limit_caches(bytes);
        }
        self.files.limit(bytes / 8);
        self.index_blocks.limit(bytes / 8 * 3);
        self.value_blocks.limit(bytes / 2);
    }

    fn file_bytes(&self, part: &Part) -> Result<u64> {
        Ok(self.open_part(part)?.file_bytes())
    }

    fn index_bytes(&self) -> u64 {
        self.summary_file.file_bytes()
    }

    fn preload(&self, job: &Job) -> Result<()> {
        if self.preloaded.get().is_some() {
            return Ok(());
        }
        let table: &dyn Table = self;
        job.check_memory(table.stored_values() * size_of::<u32>() as u64 + INDEX_CACHE_BYTES, "preloading")?;
        let mut layers = Vec::new();
        for layer in 0..self.overview.sums.len() {
            job.check_stop()?;
            layers.push(self.read_whole_layer(layer)?);
        }
        self.preloaded.get_or_init(|| layers);
        Ok(())
    }
}

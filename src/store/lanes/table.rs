//! Lookups in a lane table: from a board to its group, its row and its lane, and so to one block of values.

use super::{
    LanePartDescription, LaneSummary,
    listing::{AfterstateListing, PositionListing},
    pairs::{self, Pair},
    values::{self, BLOCK_VALUES},
};
use crate::container::Container;
use crate::control::Job;
use crate::error::Result;
use crate::game::{Board, MAX_CELLS};
use crate::kernel::machine::zeroed;
use crate::lanes::{Family, Geometry, Multiset, Skeleton};
use crate::store::{
    FileKind, Folder, Listing, Lookup, Packing, Part, Precision, Side, Table, cache::BlockCache, foreign,
    part::OpenParts, table::Overview,
};
use rayon::prelude::*;
use std::sync::OnceLock;

const VALUE_CACHE_BYTES: u64 = 192 << 20;
const INDEX_CACHE_BYTES: u64 = 64 << 20;

/// A finished solution of the lane engine.
pub struct LaneTable {
    overview: Overview,
    geometry: Geometry,
    /// Its blocks are the indexes of rows.
    summary_file: Container,
    files: OpenParts,
    /// For each layer, its list of groups.
    groups: Vec<OnceLock<Vec<Pair>>>,
    /// By the block's number in the summary.
    index_blocks: BlockCache<usize, Vec<Pair>>,
    /// By the layer's number, and the place of the block's first value.
    value_blocks: BlockCache<(usize, u64), Vec<u32>>,
    /// For each layer, all its values.
    preloaded: OnceLock<Vec<Vec<u32>>>,
}

impl LaneTable {
    pub(in crate::store) fn open(folder: &Folder, summary_file: Container) -> Result<Self> {
        let summary: LaneSummary = summary_file.description()?;
        let geometry = Geometry::new(folder.game(), summary.threshold).filter(|geometry| {
            geometry.course_cells() == summary.courses && summary.scale.precision != Precision::Bits64
        });
        let geometry =
            geometry.ok_or_else(|| summary_file.damaged("its threshold, its courses or its precision is not valid"))?;
        let overview = Overview {
            folder: folder.clone(),
            packing: Packing::Lanes { threshold: summary.threshold },
            scale: summary.scale,
            error_per_layer: summary.error_per_layer,
            start_value: summary.value,
            sums: summary.layers.iter().map(|layer| layer.sum).collect(),
            layer_values: summary.layers.iter().map(|layer| layer.values).collect(),
            parts: summary.parts,
        };
        overview.check()?;
        Ok(Self {
            groups: vec![OnceLock::new(); overview.sums.len()],
            overview,
            geometry,
            summary_file,
            files: OpenParts::new(),
            index_blocks: BlockCache::new(INDEX_CACHE_BYTES),
            value_blocks: BlockCache::new(VALUE_CACHE_BYTES),
            preloaded: OnceLock::new(),
        })
    }

    pub(super) fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    fn open_part(&self, part: &Part) -> Result<Container> {
        let folder = &self.overview.folder;
        let file = FileKind::Lanes.open(folder, &part.path_in(folder))?;
        let found: LanePartDescription = file.description()?;
        if found.part != *part {
            return Err(foreign(file.path(), found.part.owner()));
        }
        if found.threshold != self.geometry.threshold {
            return Err(file.damaged("another release wrote it, with its boards split another way"));
        }
        Ok(file)
    }

    fn with_file<T>(&self, layer: usize, read: impl FnOnce(&Container) -> Result<T>) -> Result<T> {
        let part = self.overview.part_of(self.overview.sums[layer]).expect("every layer has a file");
        self.files.read(part, || self.open_part(part), read)
    }

    pub(super) fn groups(&self, layer: usize) -> Result<&[Pair]> {
        if let Some(groups) = self.groups[layer].get() {
            return Ok(groups);
        }
        let groups = self.with_file(layer, |file| self.read_groups(file, layer))?;
        Ok(self.groups[layer].get_or_init(|| groups))
    }

    /// Checks all that lookups and listings take for granted, since a forged file can pass its checksums.
    fn read_groups(&self, file: &Container, layer: usize) -> Result<Vec<Pair>> {
        let sum = self.overview.sums[layer];
        let values = self.overview.layer_values[layer];
        let groups = pairs::read_all_pairs(file, pairs::groups_group(sum))?;
        let ascend = groups.is_sorted_by(|a, b| a.key < b.key && a.value < b.value);
        let cover_layer = groups.first().map_or(values == 0, |first| first.value == 0);
        let fits = |group: &Pair| group.value < values && self.geometry.could_hold(Multiset(group.key), sum);
        if ascend && cover_layer && groups.iter().all(fits) {
            return Ok(groups);
        }
        Err(file.damaged(format_args!("layer {sum} is malformed")))
    }

    fn find_row(&self, family: Family, course: usize, skeleton: Skeleton) -> Result<Option<u64>> {
        let Some(block) = self.summary_file.find_at_most(pairs::index_group(family, course), skeleton.0) else {
            return Ok(None);
        };
        let pairs = self.index_blocks.get(block, || pairs::read_pairs(&self.summary_file, block))?;
        Ok(pairs::find(&pairs, skeleton.0))
    }

    /// The course and the skeleton of each row of a family.
    pub(super) fn read_rows(&self, family: Family) -> Result<Vec<(usize, Skeleton)>> {
        let mut rows = Vec::new();
        for course in 0..self.geometry.courses.len() {
            let pairs = pairs::read_all_pairs(&self.summary_file, pairs::index_group(family, course))?;
            rows.extend(pairs.into_iter().map(|pair| (pair.value, course, Skeleton(pair.key))));
        }
        rows.sort_unstable();
        if (0..).zip(&rows).any(|(expected, &(row, _, _))| row != expected) {
            return Err(self.summary_file.damaged("an index of rows is malformed"));
        }
        Ok(rows.into_iter().map(|(_, course, skeleton)| (course, skeleton)).collect())
    }

    /// Where an afterstate's value is in its layer. One that two moves can give is stored twice, with the same value,
    /// and all its images get the same one of those places.
    pub(super) fn place_of(&self, layer: usize, afterstate: &Board) -> Result<Option<u64>> {
        let afterstate = self.geometry.game.canonical(afterstate);
        for view in &self.geometry.views {
            let course = &self.geometry.courses[view.course];
            let Some(split) = self.geometry.split(&afterstate, view) else { return Ok(None) };
            if !course.is_packed(split.skeleton) || split.order.len() == MAX_CELLS {
                continue;
            }
            let tiles = Multiset::of(&split.order);
            let Some(first) = pairs::find(self.groups(layer)?, tiles.0) else { return Ok(None) };
            if let Some(row) = self.find_row(Family::of(tiles, afterstate.tile_sum()), view.course, split.skeleton)? {
                let place = row.saturating_mul(tiles.width()).saturating_add(first + tiles.lane_of(&split.order));
                return Ok(Some(place));
            }
        }
        Ok(None)
    }

    fn read_values(&self, file: &Container, layer: usize, first: u64) -> Result<Vec<u32>> {
        let sum = self.overview.sums[layer];
        let block = file.find(sum, first).ok_or_else(|| file.damaged(format_args!("layer {sum} lacks a block")))?;
        let count = (self.overview.layer_values[layer] - first).min(BLOCK_VALUES as u64);
        values::read(file, block, self.overview.scale.precision, count as usize)
    }

    fn steps_at(&self, layer: usize, place: u64) -> Result<u32> {
        if place >= self.overview.layer_values[layer] {
            return Err(self.summary_file.damaged("an index of rows leads out of its layer"));
        }
        if let Some(layers) = self.preloaded.get() {
            return Ok(layers[layer][place as usize]);
        }
        let within = place % BLOCK_VALUES as u64;
        let first = place - within;
        let read = || self.with_file(layer, |file| self.read_values(file, layer, first));
        let block = self.value_blocks.get((layer, first), read)?;
        Ok(block[within as usize])
    }

    fn read_whole_layer(&self, layer: usize) -> Result<Vec<u32>> {
        let mut values: Vec<u32> = zeroed(self.overview.layer_values[layer] as usize);
        self.with_file(layer, |file| {
            values.par_chunks_mut(BLOCK_VALUES).enumerate().try_for_each(|(number, block)| -> Result<()> {
                block.copy_from_slice(&self.read_values(file, layer, (number * BLOCK_VALUES) as u64)?);
                Ok(())
            })?;
            file.release();
            Ok(())
        })?;
        Ok(values)
    }

    /// A start that is given as an afterstate need not be the result of any slide, so it may have no row.
    fn value_of_start(&self, afterstate: &Board) -> Result<Lookup> {
        let table: &dyn Table = self;
        if !table.game().is_start_afterstate(afterstate) {
            return Ok(Lookup::Absent);
        }
        let value = table.game().expect(afterstate, |position| table.position_value(position))?;
        Ok(Lookup::Exact(table.scale().round(value)))
    }
}

impl Table for LaneTable {
    fn overview(&self) -> &Overview {
        &self.overview
    }

    fn lookup(&self, afterstate: &Board) -> Result<Lookup> {
        if self.geometry.game.is_won(afterstate) {
            return Ok(Lookup::Exact(1.0));
        }
        let Ok(layer) = self.overview.sums.binary_search(&afterstate.tile_sum()) else {
            return self.value_of_start(afterstate);
        };
        let Some(place) = self.place_of(layer, afterstate)? else { return self.value_of_start(afterstate) };
        let scale = self.overview.scale;
        let stored = f64::from(self.steps_at(layer, place)?) * scale.step();
        let potential = if scale.chance { 0.0 } else { afterstate.potential() as f64 };
        Ok(Lookup::Exact((stored - potential).max(0.0)))
    }

    fn scan(&self, side: Side, sums: &[u32], _: &Job, visit: &mut dyn FnMut(&dyn Listing) -> Result<()>) -> Result<()> {
        for &sum in sums {
            match side {
                Side::Afterstates => visit(&AfterstateListing::new(self, sum)?)?,
                Side::Positions => visit(&PositionListing::new(self, sum)?)?,
            }
        }
        Ok(())
    }

    fn file_bytes(&self, part: &Part) -> Result<u64> {
        Ok(self.open_part(part)?.file_bytes())
    }

    fn index_bytes(&self) -> u64 {
        self.summary_file.file_bytes()
    }

    fn check_index(&self) -> Result<()> {
        self.summary_file.check_blocks()
    }

    fn check_file(&self, part: &Part, advance: &mut dyn FnMut(u64) -> Result<()>) -> Result<()> {
        const STRETCH_VALUES: u64 = 512 * BLOCK_VALUES as u64;
        let file = self.open_part(part)?;
        for layer in (0..self.overview.sums.len()).filter(|&layer| part.holds(self.overview.sums[layer])) {
            self.read_groups(&file, layer)?;
            let values = self.overview.layer_values[layer];
            for start in (0..values).step_by(STRETCH_VALUES as usize) {
                let end = values.min(start + STRETCH_VALUES);
                advance(end - start)?;
                let firsts: Vec<u64> = (start..end).step_by(BLOCK_VALUES).collect();
                firsts.par_iter().try_for_each(|&first| self.read_values(&file, layer, first).map(drop))?;
                file.release();
            }
        }
        Ok(())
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
            self.groups(layer)?;
            layers.push(self.read_whole_layer(layer)?);
        }
        self.preloaded.get_or_init(|| layers);
        Ok(())
    }
}

//! The rows of a group, which depend only on its family: its number of slots, and the sum of its small tiles.
//!
//! A row is an afterstate as seen along one course. Its values are computed in the frame, on the image with the least
//! slots, which is its **source**. Sources with the same slots are a **block**. They are neighbours, and one task
//! computes them all, with the same few permutations of lanes.
//!
//! A source's first row has the source's own number. An afterstate that several moves can leave has **spare** rows too.
//! They come after all first rows, and no table keeps them.

use super::{Geometry, Multiset, census::Census, skeleton::Skeleton};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Family {
    pub slots: usize,
    pub small_sum: u32,
}

impl Family {
    /// Of the boards with these big tiles and this tile sum.
    pub fn of(tiles: Multiset, sum: u32) -> Self {
        Self { slots: tiles.len(), small_sum: sum - tiles.tile_sum() }
    }
}

/// An afterstate in the frame.
pub struct SourceRow {
    pub skeleton: Skeleton,
    pub spare_rows: Range<u32>,
}

pub struct SlotBlock {
    pub slots: Skeleton,
    pub sources: Range<usize>,
    pub spare_rows: Range<usize>,
}

#[derive(Default)]
pub struct Rows {
    /// In ascending order of their slots.
    pub blocks: Vec<SlotBlock>,
    pub sources: Vec<SourceRow>,
    /// For each row, the view that makes it of its source.
    pub views: Vec<u8>,
    /// For each course, the number of each skeleton's row.
    numbers: Vec<FxHashMap<Skeleton, u32>>,
}

/// A row before it has its number. The fields are in the order that sorts the rows.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Found {
    slots: Skeleton,
    source: Skeleton,
    view: u8,
    stored: Skeleton,
}

impl Found {
    fn new(geometry: &Geometry, course: usize, stored: Skeleton) -> Self {
        let own_views = (0..).zip(&geometry.views).filter(|(_, view)| view.course == course);
        let candidates = own_views.map(|(number, view)| {
            let source = stored.reordered(&view.to_frame);
            Self { slots: source.slots(), source, view: number, stored }
        });
        candidates.min().expect("every course has a view")
    }
}

impl Rows {
    /// What a row takes in memory, on average.
    pub const BYTES: f64 = 48.0;

    pub fn new(geometry: &Geometry, census: &Census, family: Family) -> Self {
        let mut found = Vec::new();
        census.list(geometry, family, |course, stored| found.push(Found::new(geometry, course, stored)));
        found.sort_unstable();
        found.dedup();
        Self::of(geometry, &found)
    }

    /// The rows of the sources with some numbers.
    pub fn narrowed(&self, geometry: &Geometry, keeps: impl Fn(usize) -> bool) -> Self {
        let mut found = Vec::new();
        for (number, source) in self.sources.iter().enumerate().filter(|&(number, _)| keeps(number)) {
            for row in [number as u32].into_iter().chain(source.spare_rows.clone()) {
                let view = self.views[row as usize];
                let stored = source.skeleton.reordered(&geometry.views[usize::from(view)].from_frame);
                found.push(Found { slots: source.skeleton.slots(), source: source.skeleton, view, stored });
            }
        }
        Self::of(geometry, &found)
    }

    fn of(geometry: &Geometry, found: &[Found]) -> Self {
        let is_same_source = |a: &Found, b: &Found| a.source == b.source;
        let mut rows = Self { numbers: vec![FxHashMap::default(); geometry.courses.len()], ..Self::default() };
        for copies in found.chunk_by(is_same_source) {
            rows.add_row(geometry, &copies[0]);
        }
        rows.sources.reserve_exact(rows.len());
        for block in found.chunk_by(|a, b| a.slots == b.slots) {
            let first_source = rows.sources.len();
            let first_row = rows.len();
            for copies in block.chunk_by(is_same_source) {
                rows.add_source(geometry, copies);
            }
            let sources = first_source..rows.sources.len();
            rows.blocks.push(SlotBlock { slots: block[0].slots, sources, spare_rows: first_row..rows.len() });
        }
        rows
    }

    fn add_source(&mut self, geometry: &Geometry, copies: &[Found]) {
        let first_row = self.len() as u32;
        for copy in &copies[1..] {
            self.add_row(geometry, copy);
        }
        self.sources.push(SourceRow { skeleton: copies[0].source, spare_rows: first_row..self.len() as u32 });
    }

    fn add_row(&mut self, geometry: &Geometry, found: &Found) {
        let row = self.len() as u32;
        self.numbers[geometry.views[usize::from(found.view)].course].insert(found.stored, row);
        self.views.push(found.view);
    }

    pub fn len(&self) -> usize {
        self.views.len()
    }

    pub fn source_of(&self, row: u32) -> u32 {
        if (row as usize) < self.sources.len() {
            return row;
        }
        self.sources.partition_point(|source| source.spare_rows.end <= row) as u32
    }

    /// `None` for a skeleton that no legal move leaves.
    pub fn find(&self, course: usize, skeleton: Skeleton) -> Option<u32> {
        self.numbers.get(course)?.get(&skeleton).copied()
    }

    /// Each skeleton of one course that has a first row, with that row, in ascending order.
    pub fn index(&self, course: usize) -> Vec<(Skeleton, u32)> {
        let mut index: Vec<_> = self.numbers[course].iter().map(|(&skeleton, &row)| (skeleton, row)).collect();
        index.retain(|&(_, row)| (row as usize) < self.sources.len());
        index.sort_unstable();
        index
    }
}

//! The groups of a layer, and what the step that finishes the layer leaves of each.

use super::{Atlas, Family, Multiset, PADDING, Plan};
use crate::rules::game::Board;
use std::collections::BTreeMap;

/// The widest layer is worked in about this many slices.
const SLICES: u64 = 8;

/// A lesser slice would not keep many threads busy.
const LEAST_SLICE_VALUES: u64 = 1 << 22;

/// What a step leaves of one group. Each array is padded, unless it is empty.
#[derive(Clone, Copy, Default)]
pub struct Arrays<T> {
    /// The rows of its afterstates.
    pub values: T,
    /// For each source that has its big tiles in the layer two below, the mean of the positions after a new 4.
    pub means: T,
}

#[derive(Clone, Copy)]
pub struct Group {
    pub tiles: Multiset,
    pub width: usize,
    /// Without their padding. Either may be 0.
    pub lengths: Arrays<usize>,
    /// The values of its first rows, which a table keeps.
    pub stored: usize,
}

impl Group {
    pub fn padded_lengths(&self) -> Arrays<usize> {
        let padded = |length: usize| if length == 0 { 0 } else { length + PADDING };
        Arrays { values: padded(self.lengths.values), means: padded(self.lengths.means) }
    }

    /// The numbers that it takes in memory.
    pub fn room(&self) -> usize {
        let Arrays { values, means } = self.padded_lengths();
        values + means
    }

    /// The work on it is about that on so many values.
    pub fn load(&self) -> u64 {
        (self.stored + self.lengths.means).div_ceil(2) as u64
    }
}

/// How many rows a family has, and how many of them are first rows.
#[derive(Clone, Copy, Default)]
pub struct RowCounts {
    pub rows: usize,
    pub sources: usize,
}

pub struct LayerMap {
    /// In their turns.
    pub groups: Vec<Group>,
}

impl LayerMap {
    fn new(plan: &Plan, sum: u32, counts_of: impl Fn(Family) -> RowCounts) -> Self {
        let own = plan.layer(sum);
        let below = sum.checked_sub(2).map_or(&[][..], |below| plan.layer(below));
        let mut all = [own, below].concat();
        all.sort_by_cached_key(|tiles| tiles.turn());
        all.dedup();
        let group = |tiles: Multiset| {
            let width = tiles.width() as usize;
            let counts_in = |layer: &[Multiset], sum: u32| {
                layer.binary_search(&tiles).map(|_| counts_of(Family::of(tiles, sum))).unwrap_or_default()
            };
            let RowCounts { rows, sources } = counts_in(own, sum);
            let sources_below = counts_in(below, sum.saturating_sub(2)).sources;
            let lengths = Arrays { values: rows * width, means: sources_below * width };
            (rows + sources_below > 0).then_some(Group { tiles, width, lengths, stored: sources * width })
        };
        Self { groups: all.into_iter().filter_map(group).collect() }
    }

    pub fn stored_values(&self) -> u64 {
        self.groups.iter().map(|group| group.stored as u64).sum()
    }
}

/// Cuts groups, in their turns, into runs with at most this load, unless one group has more. Only a family with more is
/// ever split.
pub fn slices(groups: &[Group], most_values: u64) -> Vec<&[Group]> {
    let load_of = |groups: &[Group]| groups.iter().map(Group::load).sum::<u64>();
    let families = groups.chunk_by(|a, b| a.tiles.is_of_family(b.tiles));
    let pieces =
        families.flat_map(|family| family.chunks(if load_of(family) > most_values { 1 } else { family.len() }));
    let mut slices = Vec::new();
    let mut slice = 0..0;
    let mut load = 0;
    for piece in pieces {
        if load > 0 && load + load_of(piece) > most_values {
            slices.push(&groups[slice.clone()]);
            slice.start = slice.end;
            load = 0;
        }
        slice.end += piece.len();
        load += load_of(piece);
    }
    slices.push(&groups[slice]);
    slices
}

/// By tile sum, for every sum that a board can have.
pub struct LayerMaps(pub BTreeMap<u32, LayerMap>);

impl LayerMaps {
    pub fn new(plan: &Plan, sums: impl IntoIterator<Item = u32>, counts_of: impl Fn(Family) -> RowCounts) -> Self {
        Self(sums.into_iter().map(|sum| (sum, LayerMap::new(plan, sum, &counts_of))).collect())
    }

    pub fn stored_values(&self, sums: impl std::ops::RangeBounds<u32>) -> u64 {
        self.0.range(sums).map(|(_, map)| map.stored_values()).sum()
    }

    /// The load of a slice, where memory allows.
    pub fn slice_values(&self) -> u64 {
        let widest = self.0.values().map(LayerMap::stored_values).max().unwrap_or(0);
        (widest / SLICES).max(LEAST_SLICE_VALUES)
    }
}

impl Atlas {
    /// An afterstate's big tiles, and its place among the first rows of their group, if it has one.
    pub fn place_of(&self, afterstate: &Board) -> Option<(Multiset, usize)> {
        self.geometry.views.iter().find_map(|view| {
            let split = self.geometry.split(afterstate, view)?;
            let tiles = Multiset::of(&split.order);
            let rows = self.rows(Family::of(tiles, afterstate.tile_sum()));
            let row = rows.find(view.course, split.skeleton).filter(|&row| (row as usize) < rows.sources.len())?;
            Some((tiles, (u64::from(row) * tiles.width() + Self::bundling(tiles).lane_of(&split.order)) as usize))
        })
    }
}

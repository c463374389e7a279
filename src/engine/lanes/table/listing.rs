//! A lane table's boards, a layer at a time: one of each symmetry class, whether or not a game reaches it.

use super::{LaneTable, groups::StoredGroup, pairs};
use crate::engine::lanes::model::{Family, Skeleton};
use crate::rules::game::Board;
use crate::storage::{Listing, Scan, Side, Table, scan_by_afterstates};
use crate::sys::control::Job;
use crate::sys::error::{Error, Result};
use std::{
    collections::{BTreeMap, btree_map::Entry},
    ops::Range,
};

/// A layer uses about an eighth of the families, and a listed row takes 16 bytes, and 40 while it is being read.
const LISTED_BYTES_PER_INDEX_BLOCK: u64 = pairs::BLOCK_PAIRS as u64 * 32 / 8;

/// An afterstate's place is that of its value. The second place of one that is stored twice has no board. The starts
/// that have no stored value come last.
struct AfterstateListing<'a> {
    table: &'a LaneTable,
    sum: u32,
    groups: &'a [StoredGroup],
    /// The course and the skeleton of each row.
    rows: BTreeMap<Family, Vec<(usize, Skeleton)>>,
    unstored_starts: Vec<Board>,
}

impl<'a> AfterstateListing<'a> {
    fn new(table: &'a LaneTable, sum: u32) -> Result<Self> {
        let mut listing = Self { table, sum, groups: &[], rows: BTreeMap::new(), unstored_starts: Vec::new() };
        let Ok(layer) = table.overview().sums.binary_search(&sum) else { return Ok(listing) };
        listing.groups = &table.groups(layer)?.groups;
        for group in listing.groups {
            let family = Family::of(group.tiles, sum);
            if let Entry::Vacant(unread) = listing.rows.entry(family) {
                unread.insert(table.read_rows(family)?);
            }
        }
        let game = &table.geometry.game;
        for (start, _) in game.start_afterstates() {
            if start.tile_sum() == sum && table.spot_of(&start)?.is_none() {
                listing.unstored_starts.push(game.canonical(&start));
            }
        }
        listing.unstored_starts.sort_unstable();
        listing.unstored_starts.dedup();
        Ok(listing)
    }

    fn stored_places(&self) -> u64 {
        (self.table as &dyn Table).stored_values_in(self.sum)
    }

    /// `None` if the index and the list of groups do not agree.
    fn board_at(&self, place: u64) -> Option<Board> {
        let &StoredGroup { tiles, first, .. } =
            self.groups[..self.groups.partition_point(|group| group.first <= place)].last()?;
        let row = (place - first) / tiles.width();
        let order = self.table.bundling(tiles).order_of((place - first) % tiles.width());
        let &(course, skeleton) = self.rows[&Family::of(tiles, self.sum)].get(row as usize)?;
        self.table.geometry.join(course, skeleton, &order).filter(|board| board.tile_sum() == self.sum)
    }
}

impl Listing for AfterstateListing<'_> {
    fn sum(&self) -> u32 {
        self.sum
    }

    fn places(&self) -> u64 {
        self.stored_places() + self.unstored_starts.len() as u64
    }

    fn boards(&self, places: Range<u64>) -> Result<Vec<Board>> {
        let malformed = || {
            let reason = format!("its index does not match layer {}", self.sum);
            Error::damaged(&self.table.overview().folder.summary_path(), reason)
        };
        let mut boards = Vec::new();
        let stored_places = self.stored_places();
        for place in places {
            if let Some(start) = place.checked_sub(stored_places) {
                boards.push(self.unstored_starts[start as usize]);
                continue;
            }
            let board = self.board_at(place).ok_or_else(malformed)?;
            if self.table.spot_of(&board)?.ok_or_else(malformed)?.place_in_layer == place {
                boards.push(board);
            }
        }
        Ok(boards)
    }
}

impl LaneTable {
    /// The course and the skeleton of each row of a family.
    fn read_rows(&self, family: Family) -> Result<Vec<(usize, Skeleton)>> {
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
}

impl Scan for LaneTable {
    /// A listing holds the rows of some families, and the index has those of all.
    fn layer_bytes(&self) -> u64 {
        self.summary_file.len() as u64 * LISTED_BYTES_PER_INDEX_BLOCK
    }

    fn scan(
        &self,
        side: Side,
        sums: &[u32],
        job: &Job,
        visit: &mut dyn FnMut(&dyn Listing) -> Result<()>,
    ) -> Result<()> {
        scan_by_afterstates(self, |sum| AfterstateListing::new(self, sum), side, sums, job, visit)
    }
}

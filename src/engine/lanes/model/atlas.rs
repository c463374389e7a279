//! Everything about a game that does not depend on its values, shared by every thread.
//!
//! Rows are kept to the end. The rest is made when first needed, and is in caches of bounded size: it is a pure function
//! of the game, so losing some of it costs time and changes nothing.

use super::{
    Family, Geometry, Multiset, Plan,
    bundling::{Bundling, LaneShape},
    census::Census,
    closure::Closure,
    edges::{Edges, NO_ROW},
    geometry::SlotOrder,
    merges::Merges,
    multiset::{Kind, kind_of},
    orders::Orders,
    passage::{Passage, Slots},
    rows::Rows,
    skeleton::{Births, Pairs, Skeleton, Slid},
};
use crate::rules::game::{MAX_CELLS, RuleSet, tile_of};
use crate::rules::kernel::{
    bundles::{MOST_BUNDLE_LANES, Permutation},
    landing::Landing,
};
use crate::storage::BlockCache;
use crate::sys::{control::Job, error::Result};
use rayon::prelude::*;
use std::sync::{Arc, atomic::Ordering::Relaxed};

pub struct Atlas {
    pub geometry: Geometry,
    /// By the number of slots, and then by half the sum of the small tiles. Only those of a plan are listed.
    rows: Vec<Vec<Option<Rows>>>,
    no_rows: Rows,
    edges: BlockCache<Family, Edges>,
    orders: BlockCache<LaneShape, Orders>,
    /// By a shape, and the order of its slots.
    permutations: BlockCache<(LaneShape, SlotOrder), Permutation>,
    landings: BlockCache<Passage, Landing>,
    merges: BlockCache<(Multiset, Births), Merges>,
}

impl Atlas {
    /// It has no rows until they are listed, and caches nothing until it is given a bound.
    pub fn new(geometry: Geometry) -> Self {
        let half_sums = MAX_CELLS * tile_of(geometry.threshold - 1) as usize / 2 + 3;
        Self {
            rows: (0..=MAX_CELLS).map(|_| (0..half_sums).map(|_| None).collect()).collect(),
            no_rows: Rows::default(),
            edges: BlockCache::of_large_entries(0),
            orders: BlockCache::of_large_entries(0),
            permutations: BlockCache::of_large_entries(0),
            landings: BlockCache::of_large_entries(0),
            merges: BlockCache::of_large_entries(0),
            geometry,
        }
    }

    pub fn cache_up_to(&mut self, bytes: u64) {
        let sixteenth = bytes / 16;
        self.edges = BlockCache::of_large_entries(Self::edges_share(bytes));
        self.orders = BlockCache::of_large_entries(sixteenth / 2);
        self.permutations = BlockCache::of_large_entries(3 * sixteenth);
        self.landings = BlockCache::of_large_entries(3 * sixteenth / 2);
        self.merges = BlockCache::of_large_entries(sixteenth);
    }

    pub(super) fn edges_share(cache_bytes: u64) -> u64 {
        cache_bytes / 16 * 10
    }

    /// Lists the rows of a plan's families, unless it has them. No edges must have been made.
    pub fn list_rows(&mut self, plan: &Plan, job: &Job) -> Result<()> {
        let census = Census::new(&self.geometry);
        let mut families = plan.families();
        families.retain(|&family| self.listed(family).is_none());
        let list = |family| job.check_stop().map(|()| (family, Rows::new(&self.geometry, &census, family)));
        for (family, rows) in families.into_par_iter().with_max_len(1).map(list).collect::<Result<Vec<_>>>()? {
            self.rows[family.slots][family.small_sum as usize / 2] = Some(rows);
        }
        Ok(())
    }

    /// Keeps only those that some game might get to.
    pub fn narrow(&mut self, plan: &Plan, job: &Job) -> Result<()> {
        let closure = Closure::new(self, plan, job)?;
        for (slots, by_sum) in self.rows.iter_mut().enumerate() {
            by_sum.par_iter_mut().enumerate().with_max_len(1).for_each(|(half_sum, rows)| {
                let met = closure.of(Family { slots, small_sum: 2 * half_sum as u32 });
                if let Some((rows, met)) = rows.as_mut().zip(met) {
                    *rows = rows.narrowed(&self.geometry, |source| met[source].load(Relaxed));
                }
            });
        }
        Ok(())
    }

    fn listed(&self, family: Family) -> Option<&Rows> {
        self.rows[family.slots][family.small_sum as usize / 2].as_ref()
    }

    pub fn rows(&self, family: Family) -> &Rows {
        self.listed(family).unwrap_or(&self.no_rows)
    }

    /// The row of what a slide has left, or [`NO_ROW`] if the move is illegal. A family outside the plan has only groups
    /// that are won, whose rows are never read, so any number will do.
    #[inline(always)]
    pub(super) fn row_after(&self, family: Family, course: usize, skeleton: Skeleton) -> u32 {
        let row = match self.listed(family) {
            Some(rows) => rows.find(course, skeleton),
            None => self.geometry.allows(course, skeleton).then_some(0),
        };
        row.unwrap_or(NO_ROW)
    }

    /// Building edges is parallel work, in which a thread that waited for them could be needed. So this does not wait
    /// as [`BlockCache::get_or_make`] does, and two callers at once would both build them.
    pub(super) fn edges(&self, family: Family) -> Arc<Edges> {
        if let Some(edges) = self.edges.find(&family) {
            return edges;
        }
        let edges = Arc::new(Edges::new(self, family));
        self.edges.insert(family, edges.clone());
        edges
    }

    pub(super) fn merges(&self, tiles: Multiset, births: Births) -> Arc<Merges> {
        self.merges.get_or_make((tiles, births), || Merges::new(tiles, births, self.geometry.threshold))
    }

    /// How a solve numbers the lanes of a group.
    pub fn bundling(tiles: Multiset) -> Bundling {
        Bundling::new(tiles, MOST_BUNDLE_LANES as u64)
    }

    pub(super) fn landing(&self, passage: Passage) -> Landing {
        Landing::clone(&self.landings.get_or_make(passage, || passage.landing()))
    }

    /// Fills a row from one that has the tile of each slot in the slot that `order` gives for it.
    pub(super) fn permutation(&self, shape: LaneShape, order: &SlotOrder) -> Arc<Permutation> {
        let orders = || self.orders.get_or_make(shape, || Orders::new(shape));
        self.permutations.get_or_make((shape, *order), || orders().permutation(order))
    }

    /// Where the goal counts only on some cells, the lanes that have it on each of those, for these slots in the frame.
    pub(super) fn won_lanes(&self, tiles: Multiset, slots: Skeleton) -> Vec<Landing> {
        let options = self.geometry.game.options();
        let Some(goal) = options.goal else { return Vec::new() };
        let counts = |&kind: &Kind| options.rules == RuleSet::Standard || kind == kind_of(goal.ilog2() as u8);
        let mut won_lanes = Vec::new();
        for kind in tiles.kinds_from(goal).filter(counts) {
            for goal_slot in self.geometry.goal_slots(slots) {
                let mut slots = Slots::default();
                for slot in 0..tiles.len() {
                    slots.push((slot == usize::from(goal_slot)).then_some(kind));
                }
                let end = (&Self::bundling(tiles), &slots);
                won_lanes.push(self.landing(Passage::new(tiles.without(kind, 1), end, end)));
            }
        }
        won_lanes
    }

    /// Whether any group of a family has two big tiles that are not large.
    pub(super) fn can_merge(&self, family: Family) -> bool {
        let large_in_slots = self.geometry.game.options().large_count() - self.geometry.kept_tiles;
        family.slots >= large_in_slots + 2
    }

    pub(super) fn family_after(&self, before: Family, births: Births, merging: Pairs) -> Family {
        let born = births.count();
        Family {
            slots: before.slots + born - merging.count_ones() as usize,
            small_sum: before.small_sum - born as u32 * tile_of(self.geometry.threshold),
        }
    }

    /// The row that a slide leads to when some of its slots merge, or [`NO_ROW`] if that move is illegal.
    #[inline(always)]
    pub(super) fn merged_row(&self, before: Family, course: usize, slid: &Slid, merging: Pairs) -> u32 {
        let merged = slid.merged(&self.geometry.courses[course].lines, merging);
        self.row_after(self.family_after(before, slid.births, merging), course, merged)
    }
}

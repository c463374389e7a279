//! What the tasks of one family share in a step: the arrays that they read, and the groups that their slides lead to.
//!
//! Groups of one family have the same positions and moves, and between them they read all of each row that a merge leads
//! to. So they are worked together, and such a row comes from memory once.

use super::{
    Arrays, Atlas, Averaging, Family, Left, Multiset,
    bundling::Bundling,
    edges::Edges,
    merges::Merges,
    skeleton::{Births, Pairs},
};
use crate::rules::kernel::landing::Landing;
use std::sync::{Arc, OnceLock};

/// The rows of one group.
#[derive(Clone, Copy)]
pub struct GroupRows<'a> {
    values: &'a [u32],
    width: usize,
}

impl<'a> GroupRows<'a> {
    /// With all that follows it.
    #[inline(always)]
    pub fn padded_row(&self, row: u32) -> &'a [u32] {
        &self.values[row as usize * self.width..]
    }

    #[inline(always)]
    pub fn row(&self, row: u32) -> &'a [u32] {
        &self.padded_row(row)[..self.width]
    }
}

/// Where the values of the afterstates with some big tiles are.
#[derive(Clone, Copy)]
pub enum Target<'a> {
    Rows(GroupRows<'a>),
    /// They are all won, or else no planned afterstate leads to them and their value is never used.
    Same(u32),
}

/// One of the groups that are worked together.
pub struct Sibling<'a> {
    pub tiles: Multiset,
    pub bundling: Bundling,
    pub width: usize,
    /// The big tiles' share of every value.
    pub potential: u32,
    /// For the lanes in which nothing merges and nothing is born.
    pub own_rows: Option<GroupRows<'a>>,
    pub means: &'a [u32],
}

/// Some lanes of a position, and where the values of their afterstates are.
pub struct Fetch<'a> {
    pub landing: Landing,
    /// The big tiles of those.
    pub result: Multiset,
    pub target: Target<'a>,
}

/// What follows in each sibling when some pairs of slots merge.
pub struct Branch<'a> {
    /// Those of all siblings, and where each sibling's begin.
    fetches: Vec<Fetch<'a>>,
    firsts: Vec<usize>,
    /// All groups that they read.
    pub read: Vec<GroupRows<'a>>,
}

impl<'a> Branch<'a> {
    #[inline(always)]
    pub fn fetches_of(&self, sibling: usize) -> &[Fetch<'a>] {
        &self.fetches[self.firsts[sibling]..self.firsts[sibling + 1]]
    }
}

/// What follows the slides with some births.
struct Destinations<'a> {
    /// For each sibling.
    merges: Vec<Arc<Merges>>,
    /// In the order in which they are applied. Many never occur, so each branch is made when first needed.
    all_pairs: Vec<Pairs>,
    branches: Vec<OnceLock<Branch<'a>>>,
}

pub struct FamilyWork<'a> {
    pub atlas: &'a Atlas,
    pub averaging: Averaging,
    /// Of the positions.
    pub sum: u32,
    pub family: Family,
    above: &'a Left<'a>,
    pub edges: &'a Edges,
    pub siblings: Vec<Sibling<'a>>,
    /// By the number of their births.
    destinations: Vec<OnceLock<Destinations<'a>>>,
}

fn rows_of<'a>(above: &Left<'a>, tiles: Multiset) -> Option<GroupRows<'a>> {
    let values = above.get(&tiles)?.values;
    (!values.is_empty()).then(|| GroupRows { values, width: tiles.width() as usize })
}

impl<'a> FamilyWork<'a> {
    /// `groups` are the big tiles of one or more groups, whose positions have the tile sum `sum` and these edges.
    pub fn new(
        atlas: &'a Atlas,
        averaging: Averaging,
        sum: u32,
        above: &'a Left,
        groups: &[Multiset],
        edges: &'a Edges,
    ) -> Self {
        let sibling = |&tiles: &Multiset| Sibling {
            tiles,
            bundling: Atlas::bundling(tiles),
            width: tiles.width() as usize,
            potential: tiles.potential() as u32 * averaging.steps_per_point(),
            own_rows: rows_of(above, tiles),
            means: above.get(&tiles).map_or(&[], |&Arrays { means, .. }| means),
        };
        Self {
            atlas,
            averaging,
            sum,
            family: Family::of(groups[0], sum),
            above,
            edges,
            siblings: groups.iter().map(sibling).collect(),
            destinations: edges.births.iter().map(|_| OnceLock::new()).collect(),
        }
    }

    fn target(&self, tiles: Multiset) -> Target<'a> {
        match rows_of(self.above, tiles) {
            Some(rows) => Target::Rows(rows),
            None if self.atlas.geometry.is_won(tiles) => Target::Same(self.averaging.won()),
            None => Target::Same(0),
        }
    }

    /// Visits, in the order in which they are applied, the branches of a slide with these births and touching pairs.
    #[inline(always)]
    pub fn visit_branches<'w>(&'w self, births: u16, touching: Pairs, mut visit: impl FnMut(Pairs, &'w Branch<'a>)) {
        let births = usize::from(births);
        let destinations = self.destinations[births].get_or_init(|| self.destinations_of(self.edges.births[births]));
        for (&pairs, branch) in destinations.all_pairs.iter().zip(&destinations.branches) {
            if pairs & !touching == 0 {
                visit(pairs, branch.get_or_init(|| self.branch(&destinations.merges, pairs)));
            }
        }
    }

    fn destinations_of(&self, births: Births) -> Destinations<'a> {
        let merges: Vec<Arc<Merges>> =
            self.siblings.iter().map(|sibling| self.atlas.merges(sibling.tiles, births)).collect();
        let mut all_pairs: Vec<Pairs> = merges.iter().flat_map(|merges| merges.all_pairs()).collect();
        all_pairs.sort_unstable_by_key(|&pairs| Merges::turn_of(pairs));
        all_pairs.dedup();
        Destinations { merges, branches: all_pairs.iter().map(|_| OnceLock::new()).collect(), all_pairs }
    }

    fn branch(&self, merges: &[Arc<Merges>], pairs: Pairs) -> Branch<'a> {
        let mut branch = Branch { fetches: Vec::new(), firsts: vec![0], read: Vec::new() };
        for merges in merges {
            for outcome in merges.outcomes_of(pairs) {
                let target = self.target(outcome.result);
                branch.fetches.push(Fetch {
                    landing: merges.landing(outcome, self.atlas).clone(),
                    result: outcome.result,
                    target,
                });
                if let Target::Rows(rows) = target {
                    branch.read.push(rows);
                }
            }
            branch.firsts.push(branch.fetches.len());
        }
        branch.read.sort_unstable_by_key(|rows| rows.values.as_ptr());
        branch.read.dedup_by_key(|rows| rows.values.as_ptr());
        branch
    }
}

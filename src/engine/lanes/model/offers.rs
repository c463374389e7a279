//! The values that each move of a position offers, in the lanes of its view.
//!
//! They come from rows all over a layer, each of which would be a wait for memory. So a position's moves are listed
//! while the one before is still to be worked, and its rows are asked for during that work.

use super::{
    edges::{EdgeBlock, NO_ROW, Position, RowSlide},
    skeleton::{Pairs, Slid},
    work::{Branch, FamilyWork, Fetch, Target},
};
use crate::rules::kernel::machine::prefetch_far;
use std::ops::Range;

const LINE_LANES: usize = 16;

/// Wider rows would leave the cache before they are read, and the processor foresees them by itself.
const MOST_AWAITED_LANES: usize = 1 << 14;

/// Rows that will soon be read.
#[derive(Default)]
pub struct Lookahead<'a> {
    /// The last comes first.
    rows: Vec<&'a [u32]>,
    rest_of_row: &'a [u32],
}

impl<'a> Lookahead<'a> {
    #[inline(always)]
    fn add(&mut self, row: &'a [u32]) {
        if row.len() <= MOST_AWAITED_LANES {
            self.rows.push(row);
        }
    }

    /// Asks for about this many lanes.
    #[inline(always)]
    pub fn advance(&mut self, lanes: usize) {
        let mut lines = lanes / LINE_LANES + 1;
        while lines > 0 {
            if self.rest_of_row.is_empty() {
                let Some(row) = self.rows.pop() else { return };
                prefetch_far(row, row.len() - 1);
                self.rest_of_row = row;
            }
            let (now, later) = self.rest_of_row.split_at(self.rest_of_row.len().min(lines * LINE_LANES));
            (0..now.len()).step_by(LINE_LANES).for_each(|lane| prefetch_far(now, lane));
            lines -= now.len().div_ceil(LINE_LANES);
            self.rest_of_row = later;
        }
    }

    #[inline(always)]
    pub fn finish(&mut self) {
        self.advance(u32::MAX as usize);
    }
}

/// One move of a position, in every sibling at once.
struct ListedMove {
    view: u8,
    has_birth: bool,
    /// Where no big tile merges or is born.
    unmerged_row: u32,
    /// Its places in the list of branches.
    branches: Range<usize>,
}

/// The moves of one position.
#[derive(Default)]
pub struct MoveList<'w, 'a> {
    moves: Vec<ListedMove>,
    /// Each with the row that it leads to.
    branches: Vec<(&'w Branch<'a>, u32)>,
}

impl<'w, 'a> MoveList<'w, 'a> {
    /// Lists a position's moves, in place of those before, and adds their rows to the lookahead.
    #[inline(always)]
    pub fn list(
        &mut self,
        work: &'w FamilyWork<'a>,
        block: &EdgeBlock,
        position: &Position,
        ahead: &mut Lookahead<'a>,
    ) {
        self.moves.clear();
        self.branches.clear();
        for slide in &position.slides {
            let has_birth = slide.births != 0;
            let unmerged_row = if has_birth { NO_ROW } else { block.targets[slide.first_target as usize] };
            let first = self.branches.len();
            let mut slid = None;
            if has_birth || slide.touching != 0 {
                work.visit_branches(slide.births, slide.touching, |pairs, branch| {
                    self.branches.push((branch, target_row(work, block, position, slide, pairs, &mut slid)));
                });
            }
            let branches = first..self.branches.len();
            if unmerged_row != NO_ROW || !branches.is_empty() {
                self.moves.push(ListedMove { view: slide.view, has_birth, unmerged_row, branches });
            }
        }

        for rows in work.siblings.iter().rev().filter_map(|sibling| sibling.own_rows) {
            let legal = self.moves.iter().filter(|listed| listed.unmerged_row != NO_ROW);
            legal.for_each(|listed| ahead.add(rows.row(listed.unmerged_row)));
        }
        for &(branch, row) in self.branches.iter().filter(|&&(_, row)| row != NO_ROW) {
            branch.read.iter().for_each(|rows| ahead.add(rows.row(row)));
        }
    }

    pub fn len(&self) -> usize {
        self.moves.len()
    }

    /// A move's view and its row where nothing merges. Then, for the first sibling, what else can happen, each with its
    /// row. The first of those to name a lane is what does happen there.
    pub fn outcomes(&self, number: usize) -> (u8, u32, impl Iterator<Item = (&Fetch<'a>, u32)>) {
        let listed = &self.moves[number];
        let branches = self.branches[listed.branches.clone()].iter();
        let fetches = branches.flat_map(|&(branch, row)| branch.fetches_of(0).iter().map(move |fetch| (fetch, row)));
        (listed.view, listed.unmerged_row, fetches.rev())
    }

    /// A move's view, and its value in each lane of a sibling, 0 where it is illegal. `None` if it is so in every lane.
    /// `spare` is a row to work in.
    #[inline(always)]
    pub fn offered<'r>(
        &self,
        work: &FamilyWork<'a>,
        sibling: usize,
        number: usize,
        spare: &'r mut [u32],
    ) -> Option<(u8, &'r [u32])>
    where
        'a: 'r,
    {
        let listed = &self.moves[number];
        let width = work.siblings[sibling].width;
        let own_rows = work.siblings[sibling].own_rows.filter(|_| listed.unmerged_row != NO_ROW);
        let unmerged = own_rows.map(|rows| rows.padded_row(listed.unmerged_row));
        // With a birth, the first outcome fills every lane.
        let mut is_begun = listed.has_birth;
        for &(branch, row) in &self.branches[listed.branches.clone()] {
            for Fetch { landing, target, .. } in branch.fetches_of(sibling) {
                if !std::mem::replace(&mut is_begun, true) {
                    match unmerged {
                        Some(values) => spare[..width].copy_from_slice(&values[..width]),
                        None => spare[..width].fill(0),
                    }
                }
                match *target {
                    _ if row == NO_ROW => landing.fill(0, spare),
                    Target::Same(value) => landing.fill(value, spare),
                    Target::Rows(rows) => landing.copy(rows.padded_row(row), spare),
                }
            }
        }
        Some((listed.view, if is_begun { spare } else { unmerged? }))
    }
}

/// Several merges at once need the slide made again, which `slid` keeps for the others.
#[inline(always)]
fn target_row(
    work: &FamilyWork,
    block: &EdgeBlock,
    position: &Position,
    slide: &RowSlide,
    merging: Pairs,
    slid: &mut Option<Slid>,
) -> u32 {
    let targets = &block.targets[slide.first_target as usize..];
    match merging.count_ones() {
        0 => targets[0],
        1 => targets[1 + (slide.touching & (merging - 1)).count_ones() as usize],
        _ => {
            let geometry = &work.atlas.geometry;
            let view = &geometry.views[usize::from(slide.view)];
            let slid = slid.get_or_insert_with(|| geometry.slide_in(view, position.skeleton));
            work.atlas.merged_row(work.family, view.course, slid, merging)
        }
    }
}

//! The positions of one family, and where their spawns come from and their slides go, as rows.
//!
//! None of it depends on which big tiles fill the slots, so it is worked out once for every group of the family.

use super::{
    Atlas, Family,
    geometry::{MAX_VIEWS, SlotOrder},
    rows::{Rows, SlotBlock},
    skeleton::{Births, Pairs, Skeleton},
};
use crate::rules::game::{Move, cells_of, tile_of};
use crate::storage::Decoded;
use rayon::prelude::*;
use std::ops::Range;

/// Stands for the row of a move that is illegal.
pub const NO_ROW: u32 = u32::MAX;

/// Of a new 2 and a new 4.
const NEW_EXPONENTS: [u8; 2] = [1, 2];

/// The positions that a thread takes at a time. A family with no slots is one block, which can have millions.
const PIECE: usize = 1 << 12;

/// One move of a position.
#[derive(Clone, Copy)]
pub struct RowSlide {
    /// Where its rows start in the block's `targets`: that with no big tiles merging, and then that of each touching
    /// pair merging alone. The rows of several merges at once are too many to keep.
    pub first_target: u32,
    pub touching: Pairs,
    /// A place in the family's `births`.
    pub births: u16,
    pub view: u8,
}

pub struct Position {
    pub skeleton: Skeleton,
    /// Of its small tiles.
    pub potential: u32,
    pub slides: [RowSlide; 4],
}

/// The spawns of one new tile, on the block of the family below that has the same slots.
#[derive(Default)]
pub struct Spawns {
    /// That block's sources, and their spare rows.
    pub sources: Range<usize>,
    pub spare_rows: Range<usize>,
    /// The positions that follow each source, end to end.
    positions: Vec<u32>,
    ends: Vec<u32>,
}

impl Spawns {
    /// The positions that follow the block's source with this number. None does if the tile never appears.
    #[inline(always)]
    pub fn of(&self, source: usize) -> &[u32] {
        let Some(&end) = self.ends.get(source) else { return &[] };
        let start = source.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.positions[start as usize..end as usize]
    }
}

/// The positions with the same slots.
pub struct EdgeBlock {
    pub slots: Skeleton,
    /// For each view.
    pub slot_orders: [SlotOrder; MAX_VIEWS],
    pub positions: Vec<Position>,
    pub targets: Vec<u32>,
    pub twos: Spawns,
    pub fours: Spawns,
}

pub struct Edges {
    /// In ascending order of their slots.
    pub blocks: Vec<EdgeBlock>,
    /// The births that occur. The first is none.
    pub births: Vec<Births>,
}

impl Decoded for Edges {
    fn bytes(&self) -> usize {
        let of_spawns = |spawns: &Spawns| size_of_val(&spawns.positions[..]) + size_of_val(&spawns.ends[..]);
        let of_block = |block: &EdgeBlock| {
            let spawns = of_spawns(&block.twos) + of_spawns(&block.fours);
            size_of::<EdgeBlock>() + size_of_val(&block.positions[..]) + size_of_val(&block.targets[..]) + spawns
        };
        self.blocks.iter().map(of_block).sum()
    }
}

impl Edges {
    pub fn new(atlas: &Atlas, family: Family) -> Self {
        let below = NEW_EXPONENTS.map(|exponent| {
            let small_sum = family.small_sum.checked_sub(tile_of(exponent))?;
            Some(atlas.rows(Family { small_sum, ..family }))
        });
        let mut all_slots: Vec<Skeleton> =
            below.iter().flatten().flat_map(|rows| &rows.blocks).map(|block| block.slots).collect();
        all_slots.sort_unstable();
        all_slots.dedup();
        let draft = |&slots: &Skeleton| {
            let (skeletons, spawns) = spawn(atlas, slots, below);
            let pieces: Vec<EdgeDraft> =
                skeletons.par_chunks(PIECE).map(|some| EdgeDraft::new(atlas, family, some)).collect();
            (slots, spawns, pieces)
        };
        let drafts: Vec<_> = all_slots.par_iter().map(draft).collect();

        let mut edges = Self { blocks: Vec::new(), births: vec![Births::NONE] };
        for (slots, spawns, pieces) in drafts {
            edges.add_block(atlas, slots, spawns, pieces);
        }
        edges
    }

    /// Each piece has numbered its own targets, and the births as it met them.
    fn add_block(&mut self, atlas: &Atlas, slots: Skeleton, [twos, fours]: [Spawns; 2], pieces: Vec<EdgeDraft>) {
        let mut positions = Vec::with_capacity(pieces.iter().map(|piece| piece.positions.len()).sum());
        let mut targets = Vec::with_capacity(pieces.iter().map(|piece| piece.targets.len()).sum());
        for mut piece in pieces {
            let numbers: Vec<u16> = piece.births.iter().map(|&births| number_in(&mut self.births, births)).collect();
            for slide in piece.positions.iter_mut().flat_map(|position| &mut position.slides) {
                slide.births = numbers[usize::from(slide.births)];
                slide.first_target += targets.len() as u32;
            }
            positions.extend(piece.positions);
            targets.extend(piece.targets);
        }
        let slot_orders = atlas.geometry.slot_orders(slots);
        self.blocks.push(EdgeBlock { slots, slot_orders, positions, targets, twos, fours });
    }
}

/// The place of some births in a list, to which they are added if they are new.
fn number_in(list: &mut Vec<Births>, births: Births) -> u16 {
    let known = list.iter().position(|&other| other == births);
    known.unwrap_or_else(|| {
        list.push(births);
        list.len() - 1
    }) as u16
}

/// The positions with these slots, in ascending order, and which of them each new tile leads to.
fn spawn(atlas: &Atlas, slots: Skeleton, below: [Option<&Rows>; 2]) -> (Vec<Skeleton>, [Spawns; 2]) {
    let mut spawns: [Spawns; 2] = Default::default();
    let mut spawned: [Vec<Skeleton>; 2] = Default::default();
    for (tile, exponent) in NEW_EXPONENTS.into_iter().enumerate() {
        let Some(rows) = below[tile] else { continue };
        let Some(found) = find_block(rows, slots) else { continue };
        spawns[tile].sources = found.sources.clone();
        spawns[tile].spare_rows = found.spare_rows.clone();
        if !atlas.geometry.game.new_exponents().any(|new| new == exponent) {
            continue;
        }
        for source in &rows.sources[found.sources.clone()] {
            let empty_places = source.skeleton.places_of(0, atlas.geometry.places());
            spawned[tile].extend(empty_places.map(|place| source.skeleton.with(place, exponent)));
            spawns[tile].ends.push(spawned[tile].len() as u32);
        }
    }

    let mut skeletons = spawned.concat();
    skeletons.par_sort_unstable();
    skeletons.dedup();
    let number = |spawn: &Skeleton| skeletons.partition_point(|known| known < spawn) as u32;
    for (spawns, spawned) in spawns.iter_mut().zip(&spawned) {
        spawns.positions = spawned.par_iter().with_min_len(PIECE).map(number).collect();
    }
    (skeletons, spawns)
}

/// Some positions of a block, with their slides.
struct EdgeDraft<'a> {
    atlas: &'a Atlas,
    family: Family,
    positions: Vec<Position>,
    targets: Vec<u32>,
    births: Vec<Births>,
}

impl<'a> EdgeDraft<'a> {
    fn new(atlas: &'a Atlas, family: Family, skeletons: &[Skeleton]) -> Self {
        let mut piece = Self { atlas, family, positions: Vec::new(), targets: Vec::new(), births: Vec::new() };
        piece.positions = skeletons.iter().map(|&skeleton| piece.position(skeleton)).collect();
        piece
    }

    fn position(&mut self, skeleton: Skeleton) -> Position {
        Position {
            skeleton,
            potential: skeleton.potential(),
            slides: Move::ALL.map(|direction| self.slide(skeleton, direction)),
        }
    }

    fn slide(&mut self, position: Skeleton, direction: Move) -> RowSlide {
        let geometry = &self.atlas.geometry;
        let (view_number, slid) = geometry.slide(position, direction);
        let view = &geometry.views[view_number];
        let viewed = position.reordered(&view.from_frame);
        let family = self.atlas.family_after(self.family, slid.births, 0);
        let slide = RowSlide {
            first_target: self.targets.len() as u32,
            touching: if self.atlas.can_merge(self.family) { slid.touching } else { 0 },
            births: number_in(&mut self.births, slid.births),
            view: view_number as u8,
        };
        let has_moved = slid.skeleton != viewed;
        self.targets.push(if has_moved { self.atlas.row_after(family, view.course, slid.skeleton) } else { NO_ROW });
        for pair in cells_of(slide.touching) {
            self.targets.push(self.atlas.merged_row(self.family, view.course, &slid, 1 << pair));
        }
        slide
    }
}

fn find_block(rows: &Rows, slots: Skeleton) -> Option<&SlotBlock> {
    rows.blocks.binary_search_by_key(&slots, |block| block.slots).ok().map(|place| &rows.blocks[place])
}

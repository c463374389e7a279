//! Rows of 0s and 1s in one block, and the symmetries that take a row onto itself.

use crate::engine::lanes::model::{
    Atlas, Multiset, PADDING, Skeleton,
    geometry::{MAX_VIEWS, SlotOrder},
    views::Permutations,
};
use crate::rules::kernel::bundles::{Permuted, take_greatest};

pub struct BlockLanes<'a> {
    atlas: &'a Atlas,
    pub width: usize,
    pub into_frame: Permutations<'a>,
    pub into_view: Permutations<'a>,
    /// The views but the first that are images of the frame, and leave the block's slots where they are.
    images: Vec<u8>,
}

#[inline(always)]
pub fn count(row: &[u32]) -> u64 {
    row.iter().sum::<u32>().into()
}

impl<'a> BlockLanes<'a> {
    pub fn new(atlas: &'a Atlas, tiles: Multiset, slots: Skeleton, orders: &'a [SlotOrder; MAX_VIEWS]) -> Self {
        let shape = Atlas::bundling(tiles).shape;
        let images = atlas.geometry.images().skip(1).filter(|(_, view)| slots.reordered(&view.from_frame) == slots);
        Self {
            atlas,
            width: tiles.width() as usize,
            into_frame: Permutations::into_frame(atlas, shape, orders),
            into_view: Permutations::into_view(atlas, shape, orders),
            images: images.map(|(number, _)| number as u8).collect(),
        }
    }

    pub fn blank_rows(&self, rows: usize) -> Vec<u32> {
        vec![0; rows * self.width + PADDING]
    }

    /// It may write in the padding of `out`.
    #[inline(always)]
    pub fn copy(&self, row: Permuted, out: &mut [u32]) {
        take_greatest(0, [Some(row), None, None, None], out, self.width);
    }

    /// Raises each lane of `out` to that of a row.
    #[inline(always)]
    pub fn raise(&self, out: &mut [u32], row: &[u32]) {
        out[..self.width].iter_mut().zip(row).for_each(|(lane, &other)| *lane = other.max(*lane));
    }

    /// The images of a skeleton in this block, each with its view.
    pub fn images_of(&self, skeleton: Skeleton) -> impl Iterator<Item = (Skeleton, u8)> {
        let views = &self.atlas.geometry.views;
        self.images.iter().map(move |&view| (skeleton.reordered(&views[usize::from(view)].from_frame), view))
    }

    /// Raises each lane to the greatest of those that are the same board, as an image of the same skeleton.
    pub fn spread_over_images(&self, skeleton: Skeleton, row: &mut [u32], spare: &mut [u32]) {
        for (_, view) in self.images_of(skeleton).filter(|&(image, _)| image == skeleton) {
            self.copy(self.into_view.of(view, row), spare);
            self.raise(row, spare);
        }
    }

    /// Of those lanes, clears all but the last.
    pub fn keep_one_image(&self, skeleton: Skeleton, row: &mut [u32], spare: &mut [u32]) {
        if self.images_of(skeleton).all(|(image, _)| image != skeleton) {
            return;
        }
        let mut last_lanes: Vec<u32> = (0..(self.width + PADDING) as u32).collect();
        self.spread_over_images(skeleton, &mut last_lanes, spare);
        for (lane, (mark, last)) in (0..).zip(row[..self.width].iter_mut().zip(last_lanes)) {
            *mark &= u32::from(lane == last);
        }
    }
}

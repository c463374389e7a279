//! Turns rows of lanes between the frame and the views of one block.

use super::{
    Atlas,
    bundling::LaneShape,
    geometry::{MAX_VIEWS, SlotOrder, inverse},
};
use crate::rules::kernel::bundles::{Permutation, Permuted};
use std::{cell::OnceCell, sync::Arc};

/// A permutation for each view, one way or the other. Each is looked up when first needed.
pub struct Permutations<'a> {
    atlas: &'a Atlas,
    shape: LaneShape,
    orders: &'a [SlotOrder; MAX_VIEWS],
    is_into_view: bool,
    maps: [OnceCell<Arc<Permutation>>; MAX_VIEWS],
}

impl<'a> Permutations<'a> {
    pub fn into_frame(atlas: &'a Atlas, shape: LaneShape, orders: &'a [SlotOrder; MAX_VIEWS]) -> Self {
        Self { atlas, shape, orders, is_into_view: false, maps: Default::default() }
    }

    pub fn into_view(atlas: &'a Atlas, shape: LaneShape, orders: &'a [SlotOrder; MAX_VIEWS]) -> Self {
        Self { is_into_view: true, ..Self::into_frame(atlas, shape, orders) }
    }

    #[inline(always)]
    pub fn of<'r>(&'r self, view: u8, row: &'r [u32]) -> Permuted<'r> {
        let order = &self.orders[usize::from(view)];
        let find = || self.atlas.permutation(self.shape, &if self.is_into_view { inverse(order) } else { *order });
        Permuted { row, map: self.maps[usize::from(view)].get_or_init(find) }
    }
}

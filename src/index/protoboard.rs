//! The order of protoboards: by number of tiles, then by the mask's numeric value.
//!
//! A smaller board's masks are the first ones of each t in the 16-cell order, so one pair of tables serves every size.

use crate::game::{MAX_CELLS, Mask, Size};
use std::sync::LazyLock;

const CHOOSE: [[u32; MAX_CELLS + 1]; MAX_CELLS + 1] = {
    let mut table = [[0; MAX_CELLS + 1]; MAX_CELLS + 1];
    let mut n = 0;
    while n <= MAX_CELLS {
        table[n][0] = 1;
        let mut k = 1;
        while k <= n {
            table[n][k] = table[n - 1][k - 1] + table[n - 1][k];
            k += 1;
        }
        n += 1;
    }
    table
};

struct Order {
    by_tiles: [Vec<Mask>; MAX_CELLS + 1],
    ordinals: Vec<u16>,
}

static ORDER: LazyLock<Order> = LazyLock::new(|| {
    let mut by_tiles: [Vec<Mask>; MAX_CELLS + 1] = Default::default();
    let place = |mask: Mask| {
        let same_t = &mut by_tiles[mask.count_ones() as usize];
        same_t.push(mask);
        same_t.len() as u16 - 1
    };
    let ordinals = (0..=Mask::MAX).map(place).collect();
    Order { by_tiles, ordinals }
});

pub fn count(size: Size, tiles: usize) -> u32 {
    CHOOSE[size.cells()][tiles]
}

/// The protoboards with this many tiles, in order.
pub fn with_tiles(size: Size, tiles: usize) -> &'static [Mask] {
    &ORDER.by_tiles[tiles][..count(size, tiles) as usize]
}

/// A protoboard's place among those with as many tiles, from 0.
pub fn ordinal(mask: Mask) -> u32 {
    ORDER.ordinals[usize::from(mask)].into()
}

pub fn first_global_id(size: Size, tiles: usize) -> u32 {
    1 + CHOOSE[size.cells()][2..tiles].iter().sum::<u32>()
}

pub fn last_global_id(size: Size) -> u32 {
    first_global_id(size, size.cells())
}

pub fn from_global_id(size: Size, global_id: u32) -> Option<Mask> {
    let tiles = (2..=size.cells()).rfind(|&tiles| first_global_id(size, tiles) <= global_id)?;
    with_tiles(size, tiles).get((global_id - first_global_id(size, tiles)) as usize).copied()
}

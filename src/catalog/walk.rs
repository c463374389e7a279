//! Steps through a protoboard's boards like an odometer, and skips whole runs that are images of earlier boards.

use super::plan::{Plan, Segment};
use crate::game::{Board, MAX_CELLS, cells_of};

/// A board that a shard stores.
#[derive(Clone, Copy)]
pub struct Stored {
    pub board: Board,
    /// Its place, counted from the segment's first.
    pub offset: u32,
    /// The boards that it stands for.
    pub weight: u8,
}

impl Plan {
    /// Visits the stored boards of a segment, which spans under 2^32 places, in order.
    #[inline(always)]
    pub fn walk(&self, segment: &Segment, reduced: bool, mut visit: impl FnMut(Stored)) {
        let symmetries = &self.game.symmetries()[..if reduced { self.game.symmetries().len() } else { 1 }];
        let cells: Vec<usize> = cells_of(segment.mask).collect();
        // For each other symmetry of the protoboard, the pairs of cells to compare, and the last digit read by then.
        let comparisons: Vec<Vec<(u8, u8, u8)>> = (symmetries[1..].iter())
            .filter(|symmetry| symmetry.apply_to_mask(segment.mask) == segment.mask)
            .map(|symmetry| {
                let moved =
                    cells.iter().map(|&cell| (cell, symmetry.source(cell))).filter(|(cell, source)| cell != source);
                let read = |last: &mut usize, (cell, source): (usize, usize)| {
                    *last = cell.max(source).max(*last);
                    Some((cell as u8, source as u8, cells.partition_point(|&earlier| earlier < *last) as u8))
                };
                moved.scan(0, read).collect()
            })
            .collect();
        let weights: [u8; 9] = std::array::from_fn(|fixing| (symmetries.len() / fixing.max(1)) as u8);
        let strides: Vec<u128> =
            (0..cells.len()).rev().map(|later| self.ranking.boards_per_protoboard(later)).collect();
        let (radix, length) = (self.ranking.radix(), segment.locals.end - segment.locals.start);
        let (mut board, mut offset) = (self.ranking.join(segment.mask, segment.locals.start), 0u128);
        loop {
            let (mut fixing, mut beaten_at) = (1, None);
            'images: for pairs in &comparisons {
                for &(cell, source, digit) in pairs {
                    match board.cells[usize::from(source) % MAX_CELLS].cmp(&board.cells[usize::from(cell) % MAX_CELLS])
                    {
                        std::cmp::Ordering::Equal => {}
                        std::cmp::Ordering::Greater => continue 'images,
                        std::cmp::Ordering::Less => {
                            beaten_at = Some(usize::from(digit));
                            break 'images;
                        }
                    }
                }
                fixing += 1;
            }
            if beaten_at.is_none() {
                visit(Stored { board, offset: offset as u32, weight: weights[fixing] });
            }
            let mut digit = beaten_at.unwrap_or(cells.len() - 1);
            for later in digit + 1..cells.len() {
                offset += u128::from(radix - std::mem::replace(&mut board.cells[cells[later]], 1)) * strides[later];
            }
            offset += 1;
            if offset >= length {
                return;
            }
            while board.cells[cells[digit]] == radix {
                board.cells[cells[digit]] = 1;
                digit -= 1;
            }
            board.cells[cells[digit]] += 1;
        }
    }
}

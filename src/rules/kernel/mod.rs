//! The rules again, on packed boards in batches. For every game, they must give what `game/` gives a board at a time.
//!
//! A batch is turned into one byte vector a cell, 32 boards wide. A slide is then a few compares and selects, and a
//! symmetry is only a choice of vectors, so one kernel serves every shape and option without tables.
//!
//! | Word | Means | File |
//! | --- | --- | --- |
//! | slot | A nibble of a packed board, which holds one cell's exponent | `layout`, `choice` |
//! | plane | One slot of 32 boards, as a vector of bytes | `planes` |
//! | lane | A board's place in a plane, or in a batch | `planes` |
//! | edge | A step from a board to a successor: a move or a new tile | `slides`, `spawns`, `batch` |
//! | canonical | The least packed form among a board's symmetric images | `images` |
//!
//! `bundles`, `vectors` and `landing` move the lane engine's values. `machine` holds the rest of what depends on the processor. Vector code is `#[inline(always)]` throughout, because only what
//! is inlined into a `dispatch!` is compiled for the instruction set that it chose.

mod batch;
pub mod bundles;
mod choice;
mod images;
pub mod landing;
mod layout;
pub mod machine;
mod planes;
mod slides;
mod spawns;
pub mod vectors;

pub use batch::{BATCH, Batch, MAX_EDGES};
pub use layout::{Layout, SLOT_BITS, SLOT_MASK, SUFFIX_BITS, SUFFIX_CELLS, check_solvable};

use crate::rules::game::{Board, Game, Mask, Move, cells_of};
use images::Images;
use slides::SlotLines;

const MOVES: usize = Move::ALL.len();

/// Up to this tile, whatever a move makes and scores fits the kernel.
const MAX_TILE: u32 = 8192;
/// What the kernel gets in place of a board that it cannot take: the empty board, which has no edges.
pub const NOT_PACKED: u64 = 0;

fn has_cell(cells: Mask, cell: usize) -> bool {
    cells >> cell & 1 == 1
}

/// A game's rules in terms of slots. `slides` and `spawns` hold its two steps.
pub struct Kernel {
    pub game: Game,
    pub layout: Layout,
    pub isa: machine::Isa,
    images: Images,
    courses: [SlotLines; MOVES],
    /// The large tiles of a formation in which none may move.
    still_slots: Vec<u8>,
    varying_slots: Vec<u8>,
    /// Where the goal tile counts, if not everywhere.
    goal_slots: Option<Vec<u8>>,
    /// An afterstate must have large tiles on all the slots of one of these. Empty if there is nothing to check.
    keep_slots: Vec<Vec<u8>>,
}

impl Kernel {
    pub fn new(game: &Game, layout: Layout) -> Self {
        let options = game.options();
        let slots = |cells: Mask| cells_of(cells).map(|cell| layout.slot(cell)).collect::<Vec<u8>>();

        // Where every large tile is pinned, the courses keep them in place, and the formation needs no other check.
        let pinned = options.open_cells() & !layout.varying_cells();
        let still = if pinned.count_ones() as usize == options.large_count() { pinned } else { 0 };
        let keep_slots = if still == 0 { options.keep.iter().copied().map(slots).collect() } else { Vec::new() };
        Self {
            game: game.clone(),
            isa: machine::Isa::detect(),
            images: Images::new(game.symmetries(), &layout),
            courses: Move::ALL.map(|direction| SlotLines::new(game.lines(direction), still, &layout)),
            still_slots: slots(still),
            varying_slots: slots(layout.varying_cells()),
            goal_slots: options.goal_cells.map(slots),
            keep_slots,
            layout,
        }
    }

    /// For any position of the game. One that gives [`NOT_PACKED`] is left to the scalar rules.
    pub fn pack_position(&self, position: &Board) -> u64 {
        if self.can_move(position) { self.layout.pack(position).unwrap_or(NOT_PACKED) } else { NOT_PACKED }
    }

    /// Whether the kernel makes this position's moves, if it can be packed.
    #[inline]
    pub fn can_move(&self, position: &Board) -> bool {
        position.top_tile() <= MAX_TILE && !self.game.is_over(position) && !self.game.options().is_dead_end(position)
    }

    /// A kernel whose successors are not made canonical.
    pub fn without_symmetries(game: &Game, layout: Layout) -> Self {
        Self { images: Images::new(&game.symmetries()[..1], &layout), ..Self::new(game, layout) }
    }
}

//! The rules again, on packed boards in batches.
//!
//! A batch is turned into one byte vector a cell, 32 boards wide. A slide is then a few compares and selects, and a
//! symmetry is only a choice of vectors, so one kernel serves every shape and option without tables.

mod batch;
mod images;
mod layout;
pub mod machine;
mod planes;
mod slides;
mod spawns;

pub use batch::{BATCH, Batch, MAX_EDGES};
pub use layout::{Layout, SUFFIX_BITS, SUFFIX_CELLS};

use crate::game::{Game, Mask, Move, cells_of};
use images::Images;

/// How the tiles go in one move. Large tiles that may not move split their lines, as walls do.
struct Course {
    /// Each starts from the side that the tiles slide to.
    lines: Vec<Vec<usize>>,
    /// The slots that must end up filled, or a large tile would slide into them.
    props: Vec<u8>,
}

impl Course {
    fn new(lines: &[Vec<u8>], still: Mask, layout: &Layout) -> Self {
        let is_still = |cell: &u8| still >> cell & 1 == 1;
        let slot = |&cell: &u8| layout.slot(cell.into());
        let stretches = lines.iter().flat_map(|line| line.split(is_still)).filter(|cells| !cells.is_empty());
        let neighbours = lines.iter().flat_map(|line| line.windows(2));
        Self {
            lines: stretches.map(|cells| cells.iter().map(slot).map(usize::from).collect()).collect(),
            props: neighbours
                .filter(|pair| !is_still(&pair[0]) && is_still(&pair[1]))
                .map(|pair| slot(&pair[0]))
                .collect(),
        }
    }
}

/// A game's rules in terms of slots, the nibbles of a packed board.
pub struct Kernel {
    pub game: Game,
    pub layout: Layout,
    pub isa: machine::Isa,
    images: Images,
    courses: [Course; 4],
    /// The large tiles of a formation in which none may move.
    still_slots: Vec<u8>,
    varying_slots: Vec<u8>,
    goal_slots: Option<Vec<u8>>,
    keep_slots: Vec<Vec<u8>>,
}

impl Kernel {
    pub fn new(game: &Game, layout: Layout) -> Self {
        let options = game.options();
        let slots = |mask: Mask| cells_of(mask).map(|cell| layout.slot(cell)).collect::<Vec<u8>>();
        let pinned = options.open_cells() & !layout.varying_cells();
        let still = if pinned.count_ones() as usize == options.large_count() { pinned } else { 0 };
        Self {
            game: game.clone(),
            isa: machine::Isa::detect(),
            images: Images::new(game, &layout),
            courses: Move::ALL.map(|direction| Course::new(game.lines(direction), still, &layout)),
            still_slots: slots(still),
            varying_slots: slots(layout.varying_cells()),
            goal_slots: options.goal_cells.map(slots),
            keep_slots: options.keep.iter().filter(|_| still == 0).map(|&mask| slots(mask)).collect(),
            layout,
        }
    }
}

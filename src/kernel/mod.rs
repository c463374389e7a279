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

/// A game's rules in terms of slots, the nibbles of a packed board.
pub struct Kernel {
    pub game: Game,
    pub layout: Layout,
    pub isa: machine::Isa,
    images: Images,
    lines: [Vec<Vec<u8>>; 4],
    varying_slots: Vec<u8>,
    goal_slots: Option<Vec<u8>>,
    keep_slots: Vec<Vec<u8>>,
}

impl Kernel {
    pub fn new(game: &Game, layout: Layout) -> Self {
        let options = game.options();
        let slots = |mask: Mask| cells_of(mask).map(|cell| layout.slot(cell)).collect::<Vec<u8>>();
        let line_slots = |line: &Vec<u8>| line.iter().map(|&cell| layout.slot(cell.into())).collect();

        Self {
            game: game.clone(),
            isa: machine::Isa::detect(),
            images: Images::new(game, &layout),
            lines: Move::ALL.map(|direction| game.lines(direction).iter().map(line_slots).collect()),
            varying_slots: slots(layout.varying_cells()),
            goal_slots: options.goal_cells.map(slots),
            keep_slots: options.keep.iter().map(|&mask| slots(mask)).collect(),
            layout,
        }
    }
}

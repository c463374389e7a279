//! The rules again, on packed boards in batches. The only vector code.
//!
//! A batch is turned into one byte vector a cell, 32 boards wide. A slide is then a few compares and selects, and a
//! symmetry is only a choice of vectors, so one kernel serves every shape and option without tables.

mod batch;
mod layout;
pub mod machine;
mod planes;
mod slides;
mod spawns;

pub use batch::{BATCH, Batch};
pub use layout::{Layout, SUFFIX_CELLS};

use crate::game::{Game, Mask, Move, cells_of};
use layout::SLOTS;

/// A game's rules in terms of slots, the nibbles of a packed board.
pub struct Kernel {
    pub game: Game,
    pub layout: Layout,
    pub isa: machine::Isa,
    /// The bytes that a packed board uses.
    bytes: usize,
    /// For each symmetry, the slot that each slot's tile comes from.
    symmetries: Vec<[u8; SLOTS]>,
    lines: [Vec<Vec<u8>>; 4],
    open_slots: Vec<u8>,
    goal_slots: Vec<u8>,
    keep_slots: Vec<Vec<u8>>,
}

impl Kernel {
    pub fn new(game: &Game, layout: Layout) -> Self {
        let options = game.options();
        let slots = |mask: Mask| cells_of(mask).map(|cell| layout.slot(cell)).collect::<Vec<u8>>();
        let line_slots = |line: &Vec<u8>| line.iter().map(|&cell| layout.slot(cell.into())).collect();
        let sources = game
            .symmetries()
            .iter()
            .map(|symmetry| std::array::from_fn(|slot| layout.slot(symmetry.source(layout.cell(slot)))));
        Self {
            game: game.clone(),
            isa: machine::Isa::detect(),
            bytes: game.size().cells().div_ceil(2),
            symmetries: sources.collect(),
            lines: Move::ALL.map(|direction| game.lines(direction).iter().map(line_slots).collect()),
            open_slots: slots(options.open_cells()),
            goal_slots: slots(options.goal_cells.unwrap_or(Mask::MAX) & options.open_cells()),
            keep_slots: options.keep.iter().map(|&mask| slots(mask)).collect(),
            layout,
        }
    }
}

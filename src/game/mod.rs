//! Boards, rules and symmetry, a board at a time. No I/O.

mod board;
mod direction;
mod estimate;
pub mod formation;
mod naming;
mod options;
mod rules;
pub mod shuffle;
mod size;
mod starts;
mod symmetry;

pub use board::{Board, LARGE, MAX_EXPONENT, Mask, cells_of, exponent_of, subsets_of, tile_of};
pub use direction::{Move, Moves};
pub use naming::{mask_text, parse_mask};
pub use options::GameOptions;
pub use rules::{ALMOST_ONE, ALMOST_ZERO, Game, Reachability, Slide};
pub use size::{BySize, MAX_CELLS, Size};
pub use symmetry::Symmetry;

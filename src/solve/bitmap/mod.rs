//! The bitmap engine: forward by layer to find the boards that games reach, and then back to value them.
//!
//! `forward.rs` leaves every layer's boards in the [`trail`]. `plan.rs` derives the files and the scale from that.
//! `backward.rs` values the layers from the top down and writes them, holding only a [`frontier`] of two.

mod backward;
mod forward;
mod frontier;
mod plan;
mod starts;
mod trail;

use super::{Repair, session::Session};
use crate::error::{Advice, Result, ensure};
use crate::game::Game;
use crate::kernel::Layout;
use crate::layer::Sweeper;
use crate::store::Precision;
use starts::Starts;

/// What a position costs on large games, for estimates.
const CORE_SECONDS_PER_POSITION: f64 = 140e-9;
const BYTES_PER_POSITION: f64 = 2.0;

/// What both passes work with.
struct Solver<'a> {
    session: &'a Session<'a>,
    game: &'a Game,
    sweeper: Sweeper<'a>,
    starts: Starts,
}

/// Writes the solution, or only the files of a repair.
pub(super) fn solve(session: &Session, precision: Precision, repair: Option<Repair>) -> Result<()> {
    let game = session.folder.game();
    let layout = match repair {
        Some(repair) => repair.table.require_reached("this repair")?.layout().clone(),
        None => Layout::for_game(game),
    };
    let sweeper = Sweeper::new(game, layout, session.job);
    let solver = Solver { session, game, starts: Starts::new(&sweeper.kernel), sweeper };
    let trail = forward::run(&solver)?;
    backward::run(&solver, &trail, precision, repair)
}

/// A guess at the core-seconds and the bytes of disk that a solve takes.
pub(crate) fn estimated_cost(game: &Game) -> (f64, f64) {
    let positions = game.estimated_positions();
    (positions * CORE_SECONDS_PER_POSITION, positions * BYTES_PER_POSITION)
}

/// Fails if a start has a tile that does not fit a packed board.
pub(crate) fn check_solvable(game: &Game) -> Result<()> {
    let layout = Layout::for_game(game);
    for start in game.options().given_starts() {
        ensure!(
            layout.pack_canonical(start).is_some(),
            advice = Advice::ReadAsLarge,
            "from: the {} in {start} is too large for the solver",
            start.top_tile()
        );
        layout.check_sum(game, start.tile_sum())?;
    }
    Ok(())
}

/// Scratch files mean something only with the packing that they were written with.
fn scratch_context(layout: &Layout) -> String {
    format!("bitmap {:?} {}", layout.cells(), layout.alphabet())
}

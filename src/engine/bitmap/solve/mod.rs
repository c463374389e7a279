//! The bitmap engine: forward by layer to find the boards that games reach, and then back to value them.
//!
//! `forward.rs` leaves every layer's boards in the trail. `plan.rs` derives the files and the scale from that.
//! `backward.rs` values the layers from the top down.

mod backward;
mod forward;
mod plan;
mod trail;

use crate::engine::bitmap::model::{Starts, Sweeper};
use crate::engine::run::{backward::Pass, purpose::Purpose, session::Session};
use crate::rules::game::Game;
use crate::rules::kernel::Layout;
use crate::storage::{Encoding, Solved};
use crate::sys::error::Result;
use backward::Backward;

/// What both passes work with.
struct Solver<'a> {
    session: &'a Session<'a>,
    game: &'a Game,
    sweeper: Sweeper<'a>,
    starts: Starts,
}

/// Solves a game. It writes the solution, some files of it, or nothing. After a repair, the value means nothing.
pub fn solve(session: &Session, encoding: Encoding, purpose: Purpose) -> Result<Solved> {
    let precision = encoding.precision;
    let game = session.folder.game();
    let sweeper = Sweeper::new(game, Layout::for_game(game), session.job);
    let solver = Solver { session, game, starts: Starts::new(&sweeper.kernel), sweeper };
    let trail = forward::run(&solver)?;

    session.job.check_memory(plan::peak_memory(&trail, precision), "the forward pass is saved; the backward pass")?;
    let scale = plan::scale(&solver, &trail, precision)?;
    let parts = purpose.parts(|least_parts| plan::parts(trail.layers(), scale, least_parts));
    let mut pass = Backward::new(&solver, &trail, encoding);
    let parts = crate::engine::run::backward::run(&mut pass, session, parts, purpose)?;

    let solved = plan::solved(&trail, pass.start().mean(scale.chance));
    if purpose.writes_summary() {
        session.check_lock()?;
        plan::summary(&solver, &trail, scale, solved, parts).write(&session.folder, encoding.thinning)?;
    }
    Ok(solved)
}

/// Scratch files mean something only with the packing that they were written with.
fn scratch_context(layout: &Layout) -> String {
    format!("bitmap {:?} {}", layout.cells(), layout.alphabet())
}

//! The lane engine: one pass back over the layers that its plan allows, on any number of ranks.
//!
//! Each rank's [`pass`] holds a [`frontier`] of its own groups, on the heap or in a nameless file as [`memory`] decides.
//! Checkpoints fall between files, as in the bitmap engine, even when no file is written. The [`forward`] pass is
//! made only on request.

mod forward;
mod frontier;
mod laid;
mod memory;
mod pass;

pub use forward::count;
pub use memory::MemoryPlan;

use crate::engine::lanes::model::{Averaging, LaneSweeper, Owners, Schedule};
use crate::engine::lanes::table::{LaneForm, LaneSummary, Narrowing};
use crate::engine::run::{backward, purpose::Purpose, session::Session, start_value::StartValue};
use crate::rules::game::{Board, Game};
use crate::storage::{Encoding, Outcome};
use crate::sys::control::Job;
use crate::sys::error::{Result, ensure};
use frontier::Frontier;
use laid::Laid;
use pass::LanePass;
use std::collections::BTreeMap;

/// That of the table which a solve would write.
#[cfg(feature = "cli")]
pub fn todays_layout(game: &Game, threshold: u8, job: &Job) -> Result<u64> {
    Ok(Laid::out(game, threshold, job)?.hash)
}

/// Solves a game. It writes the solution, some files of it, or nothing. After a repair, the value means nothing.
pub fn solve(session: &Session, threshold: u8, encoding: Encoding, purpose: Purpose) -> Result<Outcome> {
    let game = session.folder.game();
    let job = session.job;
    let team = job.team;
    let mut laid = team.agree(Laid::out(game, threshold, job))?;
    team.agree(check_all_alike(laid.hash, job))?;

    let owners = Owners::new(&laid.atlas.geometry, &laid.maps, team.ranks);
    let slice_values = laid.maps.slice_values().min(MemoryPlan::new(&laid.size, 0.0, job).slice_values());
    let schedule =
        Schedule { geometry: &laid.atlas.geometry, maps: &laid.maps, owners: &owners, rank: team.rank, slice_values };
    let frontier_numbers = schedule.rehearse(0).length;
    let memory = MemoryPlan::new(&laid.size, (frontier_numbers * size_of::<u32>()) as f64, job);
    if team.gather(memory.is_spilled).contains(&true) {
        job.note("the layers do not fit the memory, so they are worked in slices, through files".into());
    }
    laid.atlas.cache_up_to(memory.cache_bytes);

    let Laid { atlas, maps, computed, hash, .. } = &laid;
    let schedule = Schedule { geometry: &atlas.geometry, maps, owners: &owners, rank: team.rank, slice_values };
    let stored = computed.narrowed(encoding.precision);
    let averaging = Averaging::new(game, computed.step());
    let mut pass = LanePass {
        session,
        atlas,
        sweeper: LaneSweeper::new(atlas, averaging, job),
        frontier: team.agree(Frontier::new(schedule, frontier_numbers, memory.is_spilled, session))?,
        maps,
        starts: starts_by_sum(game),
        narrowing: Narrowing { computed: *computed, stored, floor: encoding.thinning.floor },
        layout: *hash,
        start: StartValue::default(),
    };
    let parts = backward::run(&mut pass, session, purpose.parts(|least| laid.parts(stored, least)), purpose)?;
    let value = pass.start.mean(computed.chance);
    drop(pass);

    let error_per_layer = averaging.error_per_layer();
    if purpose.writes_summary() && team.leads() {
        let summary =
            LaneSummary { error_per_layer, thinning: encoding.thinning, ..laid.summary(value, stored, parts) };
        session.check_lock()?;
        LaneForm::BUNDLED.write_summary(&summary, &session.folder, atlas, &laid.families)?;
    }
    Ok(Outcome::of_lanes(value, error_per_layer * maps.0.len() as f64))
}

fn check_all_alike(layout: u64, job: &Job) -> Result<()> {
    ensure!(job.team.are_alike(layout), "the ranks lay the game out differently; they must all run the same release");
    Ok(())
}

fn starts_by_sum(game: &Game) -> BTreeMap<u32, Vec<(Board, f64)>> {
    let mut starts: BTreeMap<u32, Vec<(Board, f64)>> = BTreeMap::new();
    for (position, chance) in game.first_positions() {
        starts.entry(position.tile_sum()).or_default().push((position, chance));
    }
    starts
}

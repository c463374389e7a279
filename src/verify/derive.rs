//! Derives a solution's values again from their successors, by the scalar rules, which no engine uses.
//!
//! It reads the table as a query does, so it checks every kind of table alike.

use super::{VerifyOptions, random};
use crate::control::Job;
use crate::error::{Error, Result};
use crate::store::{Listing, Side, Table};
use rayon::prelude::*;
use std::ops::Range;

/// The afterstates of one task.
const TASK_PLACES: u64 = 1024;

/// Millions of starts add up with more rounding than one afterstate's successors.
const START_NOISE: f64 = 1e-9;

/// Returns the number of afterstates derived.
pub fn check_solution(table: &dyn Table, options: &VerifyOptions, job: &Job) -> Result<u64> {
    let total = table.stored_values();
    let sample = options.sample.filter(|&size| size < total).map(|size| draw_sample(size, total, options.seed));
    let mut passed = 0;
    let mut derived = 0;
    table.scan(Side::Afterstates, table.sums(), job, &mut |layer| {
        let tasks = choose_places(passed..passed + layer.places(), sample.as_deref());
        let check_task = |places: Range<u64>| job.check_stop().and_then(|()| check_places(table, layer, places));
        derived += tasks.into_par_iter().map(check_task).sum::<Result<u64>>()?;
        passed += layer.places();
        job.progress("derive", passed, total);
        Ok(())
    })?;
    check_start(table)?;
    Ok(derived)
}

/// Places in the whole table, in ascending order.
fn draw_sample(size: u64, total: u64, seed: u64) -> Vec<u64> {
    let mut sample: Vec<u64> = (0..size).map(|draw| random(seed, draw) % total).collect();
    sample.sort_unstable();
    sample
}

/// The places to check in a layer, counted from its first. `layer` is its range in the whole table.
fn choose_places(layer: Range<u64>, sample: Option<&[u64]>) -> Vec<Range<u64>> {
    let length = layer.end - layer.start;
    let Some(sample) = sample else {
        return (0..length).step_by(TASK_PLACES as usize).map(|first| first..length.min(first + TASK_PLACES)).collect();
    };
    let first = sample.partition_point(|&place| place < layer.start);
    let end = sample.partition_point(|&place| place < layer.end);
    sample[first..end].iter().map(|place| place - layer.start).map(|place| place..place + 1).collect()
}

fn check_places(table: &dyn Table, layer: &dyn Listing, places: Range<u64>) -> Result<u64> {
    let afterstates = layer.boards(places)?;
    for afterstate in &afterstates {
        let stored = table.afterstate_value(afterstate)?;
        let derived = table.game().expect(afterstate, |position| table.position_value(position))?;
        if !table.scale().agrees(stored, derived, table.error_per_layer()) {
            let reason =
                format!("the afterstate {afterstate} has the value {stored}, but its successors give {derived}");
            return Err(Error::damaged(&table.path_of(layer.sum()), reason));
        }
    }
    Ok(afterstates.len() as u64)
}

fn check_start(table: &dyn Table) -> Result<()> {
    let mut derived = 0.0;
    for (position, chance) in table.game().start_positions() {
        derived += chance * table.position_value(&position)?;
    }
    for (afterstate, chance) in table.game().start_afterstates() {
        derived += chance * table.afterstate_value(&afterstate)?;
    }
    let stored = table.start_value();
    if (derived - stored).abs() > table.scale().error_bound() + START_NOISE * derived {
        let reason = format!("the start has the value {stored}, but the stored afterstates give {derived}");
        return Err(Error::damaged(&table.folder().summary_path(), reason));
    }
    Ok(())
}

//! Checks a database, and rebuilds what is damaged.
//!
//! `check.rs` finds problems and names a remedy for each, and `repair.rs` applies those. A repair restores the
//! original bytes, and never touches a sound file, even one from another game or a later release.

mod check;
mod derive;
mod repair;
mod shards;

use crate::engine::solve;
use crate::storage::{Folder, Interval};
use crate::sys::control::Control;
use crate::sys::error::{Error, Result, ensure};
use check::Findings;
use std::path::Path;

/// Sound reachability can bring to light damage in a solution, a sound solution that in a catalog, and a restored request a
/// missing shard.
const REPAIR_ROUNDS: usize = 4;

/// How to run [`verify`].
#[derive(Clone, Debug, Default)]
pub struct VerifyOptions {
    /// Also derive every value and verdict again, by code other than the solver's kernel.
    pub deep: bool,
    /// Derive only about this many afterstates, and as many boards of each catalog.
    pub sample: Option<u64>,
    /// Chooses the sample.
    pub seed: u64,
    /// Restore the original bytes of whatever is damaged, and clear stale temporary files.
    pub repair: bool,
    /// The most bytes that the folder may hold while its solution is repaired.
    pub disk: Option<u64>,
    /// Threads, memory, stopping and progress.
    pub control: Control,
}

/// How much a check covered.
#[derive(Clone, Copy, Debug, Default)]
pub struct Checked {
    /// The files whose every block was checked.
    pub files: u64,
    /// The afterstates whose values were derived again.
    pub afterstates: u64,
    /// Those of a thin table that could only be checked against bounds.
    pub underived: u64,
    /// The catalogs' boards that were derived again.
    pub boards: u64,
    /// The bounds of a focused table's start, if all of it was derived again.
    pub bounds: Option<Interval>,
}

/// What [`verify`] found.
#[derive(Debug)]
pub struct Verified {
    pub checked: Checked,
    /// What is wrong. The database is sound if this is empty.
    pub problems: Vec<Error>,
    /// What was wrong before the repair.
    pub repaired: Vec<Error>,
    /// The stale temporary files that the repair removed.
    pub cleared: usize,
}

/// Checks every file of a database. Damage is listed in the result, and is no error.
pub fn verify(folder: impl AsRef<Path>, options: &VerifyOptions) -> Result<Verified> {
    let folder = Folder::open(folder.as_ref())?;
    let shown = folder.path().display();
    ensure!(
        !(options.repair && folder.is_packed()),
        "{shown} is a pack, which is never changed; copy or pack it again"
    );
    options.control.run(|job| {
        let mut findings = Findings::of(&folder, options, job)?;
        let mut repaired = Vec::new();
        let cleared = if options.repair { repair::clear_stale(&folder, job)? } else { 0 };
        for _ in 0..REPAIR_ROUNDS {
            if !options.repair || findings.remedies.is_empty() {
                break;
            }
            repair::apply(&folder, &findings.remedies, options.disk, job)?;
            let before = std::mem::replace(&mut findings, Findings::of(&folder, options, job)?);
            let remains = |old: &Error| findings.problems.iter().any(|new| new.problem() == old.problem());
            repaired.extend(before.problems.into_iter().filter(|old| !remains(old)));
        }
        if options.repair && findings.problems.is_empty() {
            solve::clear_finished_work(&folder, job)?;
        }
        Ok(Verified { checked: findings.checked, problems: findings.problems, repaired, cleared })
    })
}

/// A well-mixed number that depends only on its arguments.
fn random(seed: u64, draw: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&draw.to_le_bytes(), seed)
}

//! Finds out whether `mpirun` or `srun` has started this process as one of several, and joins the others if so.

use super::{CommandResult, job::number_in_environment};
use crate::sys::error::{Result, ensure};
use crate::sys::team::Team;

/// The number of processes as Open MPI, as MPICH and its kin, and as `srun` give it. The innermost launcher comes first.
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

const REMEDY: &str = "for each to solve by itself, pass --ranks 1";

/// The ranks of a solve that is about to run.
pub fn count(wanted: Option<usize>) -> Result<usize> {
    let sizes: Vec<Option<u64>> = SIZE_VARIABLES.into_iter().map(number_in_environment).collect::<Result<_>>()?;
    let started = sizes.into_iter().flatten().next().unwrap_or(1).max(1) as usize;
    let ranks = wanted.unwrap_or(started);
    ensure!(
        ranks == 1 || ranks == started,
        "ranks is {ranks}, but this is one of {started}; start it with `mpirun -n {ranks}`"
    );
    Ok(ranks)
}

/// Runs this rank's part of a command.
pub fn run(ranks: usize, command: impl FnOnce(Team) -> CommandResult) -> CommandResult {
    if ranks == 1 { command(Team::default()) } else { run_in_team(ranks, command) }
}

#[cfg(not(feature = "mpi"))]
fn run_in_team(ranks: usize, _: impl FnOnce(Team) -> CommandResult) -> CommandResult {
    let problem =
        format!("{ranks} processes were started, but this tb2048 was built without `--features mpi`; {REMEDY}");
    Err(crate::Error::invalid(problem).into())
}

#[cfg(feature = "mpi")]
fn run_in_team(ranks: usize, command: impl FnOnce(Team) -> CommandResult) -> CommandResult {
    use super::{Failure, exit_code, report};
    use crate::sys::error::{Hearing, invalid};
    use std::panic::{AssertUnwindSafe, catch_unwind};

    /// That of any Rust program which panics.
    const PANIC_EXIT_CODE: u8 = 101;

    let membership = crate::sys::team::Membership::join()?;
    if membership.team.ranks != ranks {
        let problem = format!("{ranks} processes were started, but MPI has joined {}", membership.team.ranks);
        return Err(invalid!("{problem}; give srun the --mpi type of this cluster, such as pmix, or {REMEDY}").into());
    }
    // The others would wait for ever for a rank that left by itself.
    let ended = catch_unwind(AssertUnwindSafe(|| command(membership.team)));
    let error = match ended.unwrap_or_else(|_| membership.abort(PANIC_EXIT_CODE)) {
        Err(Failure::Error(error)) => error,
        ended => return ended,
    };
    if error.hearing() != Hearing::FromAnother {
        report(&error);
    }
    if error.hearing() == Hearing::HereOnly {
        membership.abort(exit_code(error.kind()));
    }
    Err(Failure::Reported(error.kind()))
}

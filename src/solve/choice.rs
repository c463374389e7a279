//! Which engine solves a game: the one asked for, that of the work already in the folder, or one chosen by forecast.
//!
//! Left to itself, a solve keeps to the bitmap engine wherever that fits, because only its tables have counts and
//! decide reachability.

use super::{
    Method, Request, check_solvable,
    forecast::{Forecast, Prospects},
    method::check_option,
};
use crate::control::Job;
use crate::error::{Advice, Error, ErrorKind, Result, ensure, invalid};
use crate::lanes::Design;
use crate::platform::allotment;
use crate::store::{Encoding, Engine, Folder, Packing, Precision, encoding_of_any_part};
use crate::units;
use std::str::FromStr;

/// Below this guess at its positions, a game is solved within seconds, and no forecast is worth its time.
const FEW_POSITIONS: f64 = 1e8;

/// A hint is given if the lane engine would be this many times as fast, and save this many seconds.
const HINT_FACTOR: f64 = 3.0;
const HINT_SECONDS: f64 = 30.0;

/// Forecasts are rough, so only a solve that looks this many times too large for the disk gets a warning.
const HOPELESS_FACTOR: f64 = 4.0;

/// How the engine is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Choice {
    /// The bitmap engine wherever it fits this machine.
    #[default]
    Usual,
    Fastest,
    Only(Engine),
}

impl Choice {
    pub fn engine(self) -> Option<Engine> {
        if let Self::Only(engine) = self { Some(engine) } else { None }
    }
}

impl FromStr for Choice {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Fastest),
            "bitmap" => Ok(Self::Only(Engine::Bitmap)),
            "lanes" => Ok(Self::Only(Engine::Lanes)),
            _ => Err(invalid!("engine is `{name}`; it must be auto, bitmap or lanes")),
        }
    }
}

/// The method of a solve that is about to begin or go on. It fails if the folder holds work of another.
pub fn method(folder: &Folder, request: &Request, job: &Job) -> Result<Method> {
    let wanted = request.options.precision;
    // Until a file is written, the precision can still be changed.
    if let Some(begun) = encoding_of_any_part(folder)? {
        check_option(folder, "precision", begun.precision, wanted)?;
    }
    let method = match Method::surviving(folder)? {
        Some(mut begun) => {
            request.check_begun(folder, begun.encoding)?;
            if begun.encoding.thinning.played.is_some() {
                // Its scratch files are rounded already.
                check_option(folder, "precision", begun.encoding.precision, wanted)?;
            }
            check_option(folder, "value-only", begun.is_value_only, Some(request.is_value_only))?;
            begun.encoding.precision = wanted.unwrap_or(begun.encoding.precision);
            begun
        }
        None => {
            let packing = packing(folder, request, job)?;
            let encoding = Encoding { precision: wanted.unwrap_or_default(), packing, thinning: request.thinning };
            Method { encoding, is_value_only: request.is_value_only, is_rebuilding: false }
        }
    };
    if method.encoding.engine() == Engine::Lanes {
        check_lane_precision(method.encoding.precision)?;
    }
    if method.encoding.engine() == Engine::Bitmap || request.thinning.played.is_some() {
        check_solvable(folder.game())?;
    }
    Ok(method)
}

fn check_lane_precision(precision: Precision) -> Result<()> {
    ensure!(precision != Precision::Bits64, "the lane engine computes in 32 bits, so its precision is at most 32");
    Ok(())
}

/// The packing of a new solve.
fn packing(folder: &Folder, request: &Request, job: &Job) -> Result<Packing> {
    let game = folder.game();
    let in_lanes = |design: Design| Packing::Lanes { threshold: design.geometry.threshold };
    if request.choice == Choice::Only(Engine::Lanes) {
        let prospects = Prospects::of(game, request.threshold);
        if let Ok(lanes) = prospects.lanes(request.table_precision(), job) {
            warn_if_hopeless(folder, lanes, request, job);
        }
        return prospects.design.map(in_lanes);
    }
    if request.choice != Choice::Fastest && request.disk.is_none() && game.estimated_positions() < FEW_POSITIONS {
        return Ok(Packing::Bitmap);
    }
    let prospects = Prospects::of(game, None);
    let chosen = choose(folder, &prospects, request, job)?;
    explain(folder, &prospects, chosen, request, job);
    match chosen.engine {
        Engine::Bitmap => Ok(Packing::Bitmap),
        Engine::Lanes => prospects.design.map(in_lanes),
    }
}

/// The forecast of the engine that a new solve would use.
pub fn choose(folder: &Folder, prospects: &Prospects, request: &Request, job: &Job) -> Result<Forecast> {
    let precision = request.table_precision();
    let disk = folder.free_disk().min(request.disk.unwrap_or(u64::MAX)) as f64;
    let adjusted = |whole: Forecast| if request.thinning.played.is_some() { whole.in_stretches(disk) } else { whole };
    let bitmap = adjusted(prospects.bitmap(precision, job.threads));
    let lanes = check_lane_precision(precision.unwrap_or_default()).and_then(|()| prospects.lanes(precision, job));
    let lanes = lanes.map(adjusted);
    let fits = bitmap.memory_bytes <= allotment::memory().max(job.memory) as f64 && bitmap.peak_disk_bytes <= disk;
    Ok(match request.choice {
        Choice::Only(Engine::Lanes) => lanes?,
        Choice::Only(Engine::Bitmap) => bitmap,
        _ if lanes.is_err() => bitmap,
        _ if !fits => lanes?,
        // With no table, the counts are all that the bitmap engine would add.
        Choice::Usual if !request.is_value_only => bitmap,
        Choice::Usual | Choice::Fastest => adjusted(prospects.faster(precision, job)),
    })
}

/// Says which engine was chosen where the user left that open, and what else they should know before they wait.
fn explain(folder: &Folder, prospects: &Prospects, chosen: Forecast, request: &Request, job: &Job) {
    let time = units::duration(chosen.seconds.max(1.0));
    if request.choice == Choice::Fastest || chosen.engine == Engine::Lanes {
        job.note(format!("solving with the {} engine, in about {time}", chosen.engine));
    } else if request.choice == Choice::Usual
        && let Ok(lanes) = prospects.lanes(request.table_precision(), job)
        && chosen.seconds > HINT_FACTOR * lanes.seconds + HINT_SECONDS
    {
        let lanes_time = units::duration(lanes.seconds);
        job.hint(
            &format!("this takes about {time}, and would take about {lanes_time} without counts and reachability"),
            &Advice::UseLanes,
        );
    }
    warn_if_hopeless(folder, chosen, request, job);
}

fn warn_if_hopeless(folder: &Folder, chosen: Forecast, request: &Request, job: &Job) {
    let free = folder.free_disk() as f64;
    if request.thinning.is_whole() && chosen.peak_disk_bytes > HOPELESS_FACTOR * free {
        let time = units::duration(chosen.seconds.max(1.0));
        let disk = units::bytes(chosen.peak_disk_bytes);
        let problem = format!(
            "this game looks hopeless here: it may take {time} and {disk} of disk, of which {} is free",
            units::bytes(free)
        );
        job.warn(&Error::new(ErrorKind::DoesNotFit, problem).advise(Advice::SmallerGame));
    }
}

//! Which engine solves a game: the one asked for, that of the work already in the folder, or one chosen by forecast.
//!
//! The engine decides the bytes, so it follows from the game and the options alone, never from the machine or the
//! bounds on memory and disk. Left to itself, a solve takes the lane engine only where that gains much, because a bitmap
//! table is smaller, and has its counts and its reachability at no cost.

use super::{
    Request,
    focus::advise_focus,
    forecast::{Forecast, Prospects},
};
use crate::engine::run::disk::bytes_in;
use crate::rules::game::Game;
use crate::rules::kernel::check_solvable;
use crate::storage::{Encoding, Engine, Folder, Method, Precision, encoding_of_any_part, method::check_option};
use crate::sys::control::Job;
use crate::sys::error::{Advice, Error, ErrorKind, Result, ensure, invalid};
use crate::sys::units;
use std::str::FromStr;

/// A game is huge if the bitmap engine is forecast to need more memory or more disk than this.
const HUGE_MEMORY_BYTES: f64 = 16e9;
const HUGE_DISK_BYTES: f64 = 100e9;

/// The lane engine is much the faster if it is this many times as fast, and saves this many core-seconds.
const MUCH_FASTER_FACTOR: f64 = 3.0;
const MUCH_FASTER_SECONDS: f64 = 30.0;

/// What the forward pass adds to the lane engine's time.
const COUNTED_SLOWDOWN: f64 = 2.0;

/// Forecasts are rough, so only a solve that looks this many times too large gets a warning.
const HOPELESS_FACTOR: f64 = 4.0;

/// How the engine is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Choice {
    /// The bitmap engine, unless the game is huge or the lane engine is much the faster.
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
            let threshold = threshold(folder, request, job)?;
            let encoding = Encoding { precision: wanted.unwrap_or_default(), threshold, thinning: request.thinning };
            Method { encoding, is_value_only: request.is_value_only, ..Method::default() }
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

/// That of a new solve. `None` is the bitmap engine.
fn threshold(folder: &Folder, request: &Request, job: &Job) -> Result<Option<u8>> {
    if is_small_bitmap_solve(folder.game(), request) {
        return Ok(None);
    }
    let prospects = Prospects::of(folder.game(), request.threshold);
    let chosen = forecast(folder, &prospects, request, job)?;
    explain(&prospects, chosen, request, job);
    if let Some(shortfall) = chosen.shortfall(HOPELESS_FACTOR, job.spare_memory(), disk_for(folder, request)?) {
        let time = units::duration(chosen.seconds.max(1.0));
        let problem = format!("this game looks hopeless here: it may take {time}, and {shortfall}");
        job.warn(&advise_focus(Error::new(ErrorKind::DoesNotFit, problem).advise(Advice::SmallerGame), folder));
    }
    match chosen.engine {
        Engine::Bitmap => Ok(None),
        Engine::Lanes => prospects.design.map(|design| Some(design.geometry.threshold)),
    }
}

fn is_small_bitmap_solve(game: &Game, request: &Request) -> bool {
    matches!(request.choice, Choice::Usual | Choice::Only(Engine::Bitmap)) && Engine::is_bitmap_quick(game)
}

fn engine(game: &Game, prospects: &Prospects, request: &Request) -> Engine {
    if let Choice::Only(engine) = request.choice {
        return engine;
    }
    let precision = request.table_precision();
    let lane_cost = check_lane_precision(precision.unwrap_or_default()).and_then(|()| prospects.lane_cost(precision));
    let Some((lane_seconds, _)) = lane_cost.ok().filter(|_| !is_small_bitmap_solve(game, request)) else {
        return Engine::Bitmap;
    };
    let lane_seconds = lane_seconds * if request.options.reachability { COUNTED_SLOWDOWN } else { 1.0 };
    let bitmap = prospects.bitmap(precision, 1);
    let is_huge = bitmap.memory_bytes > HUGE_MEMORY_BYTES || bitmap.peak_disk_bytes > HUGE_DISK_BYTES;
    // With no table, the counts are all that the bitmap engine would add.
    let wants_fastest = request.choice == Choice::Fastest || request.is_value_only;
    let is_slower = lane_seconds < bitmap.seconds || check_solvable(game).is_err();
    let is_much_slower = MUCH_FASTER_FACTOR * lane_seconds + MUCH_FASTER_SECONDS < bitmap.seconds;
    if is_huge || is_much_slower || (wants_fastest && is_slower) { Engine::Lanes } else { Engine::Bitmap }
}

/// The most that the folder can come to hold.
pub fn disk_for(folder: &Folder, request: &Request) -> Result<u64> {
    let of_machine = folder.free_disk().saturating_add(bytes_in(folder.path())?);
    Ok(of_machine.min(request.disk.unwrap_or(u64::MAX)))
}

/// The forecast of the engine that a new solve would use.
pub fn forecast(folder: &Folder, prospects: &Prospects, request: &Request, job: &Job) -> Result<Forecast> {
    let precision = request.table_precision();
    let whole = match engine(folder.game(), prospects, request) {
        Engine::Bitmap => prospects.bitmap(precision, job.threads),
        Engine::Lanes => {
            check_lane_precision(precision.unwrap_or_default())?;
            let lanes = prospects.lanes(precision, job)?;
            Forecast {
                seconds: lanes.seconds * if request.options.reachability { COUNTED_SLOWDOWN } else { 1.0 },
                ..lanes
            }
        }
    };
    let Some(play) = request.thinning.played else { return Ok(whole) };
    Ok(prospects.played(whole, play, precision, disk_for(folder, request)? as f64, job.threads))
}

/// Says which engine was chosen where the user left that open, and whether only the other would fit.
fn explain(prospects: &Prospects, chosen: Forecast, request: &Request, job: &Job) {
    let time = units::duration(chosen.seconds.max(1.0));
    if request.choice.engine().is_some() {
        return;
    }
    if request.choice == Choice::Fastest || chosen.engine == Engine::Lanes {
        return job.note(format!("solving with the {} engine, in about {time}", chosen.engine));
    }
    let Ok(lanes) = prospects.lanes(request.table_precision(), job) else { return };
    if chosen.memory_bytes > job.memory as f64 && lanes.memory_bytes <= job.memory as f64 {
        job.hint("this may not fit the memory, and would if its layers could go through files", &Advice::UseLanes);
    }
}

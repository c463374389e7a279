//! A dry run: what a solve would take, and whether it would fit.

use super::{
    Choice, Forecast, Prospects, Request,
    choice::{disk_for, forecast},
    focus::advise_focus,
};
use crate::engine::lanes::model::Overhead;
use crate::rules::game::Game;
use crate::storage::{Folder, Method};
use crate::sys::control::Job;
use crate::sys::error::{Advice, Error, ErrorKind, Result};
use schemars::JsonSchema;
use serde::Serialize;
use std::path::Path;

/// A forecast, and whether the solve would fit.
#[derive(Serialize, JsonSchema)]
pub struct Outlook {
    #[serde(flatten)]
    pub forecast: Forecast,
    /// Whether the forecast is within the memory and the disk that this machine and the given bounds allow.
    pub fits: bool,
    /// For several ranks. The memory is then that of one, and the time leaves out that of the network.
    #[serde(flatten)]
    pub overhead: Option<Overhead>,
    #[serde(skip)]
    pub shortfall: Option<Error>,
    /// Whether it is a given bound that is too tight, so that no other machine would do.
    #[serde(skip)]
    pub breaks_bound: bool,
}

impl Request<'_> {
    /// What the whole solve takes, with the engine of any work already in the folder. It writes nothing.
    pub fn forecast(&self, game: &Game, path: &Path, ranks: usize) -> Result<Outlook> {
        self.check(game)?;
        let folder = Folder::for_build(path, game)?;
        let mut request = self.for_ranks(ranks)?;
        if let Some(begun) = Method::surviving(&folder)? {
            request.check_begun(&folder, begun.encoding)?;
            request.choice = Choice::Only(begun.encoding.engine());
            request.threshold = begun.encoding.threshold;
        }
        let prospects = Prospects::of(game, request.threshold);
        self.options
            .control
            .run(|job| outlook(&folder, &prospects, &request, ranks, job))
            .map_err(|error| advise_focus(error, &folder))
    }
}

fn outlook(folder: &Folder, prospects: &Prospects, request: &Request, ranks: usize, job: &Job) -> Result<Outlook> {
    let mut forecast = forecast(folder, prospects, request, job)?;
    let mut overhead = None;
    if ranks > 1 {
        // One rank makes the forward pass.
        let counting_seconds = forecast.seconds - prospects.lanes(request.table_precision(), job)?.seconds;
        let (shared, of_sharing) = prospects.lanes_on(ranks, request.table_precision(), job)?;
        forecast = Forecast { seconds: shared.seconds + counting_seconds, ..shared };
        overhead = Some(of_sharing);
    }
    let memory_bound = request.options.control.memory.map_or(u64::MAX, |_| job.spare_memory());
    let of_bounds = forecast.shortfall(1.0, memory_bound, request.disk.unwrap_or(u64::MAX));
    let breaks_bound = of_bounds.is_some();
    let shortfall = of_bounds.or(forecast.shortfall(1.0, job.spare_memory(), disk_for(folder, request)?));
    let as_error = |shortfall: String| {
        let error = Error::new(ErrorKind::DoesNotFit, format!("this solve will not fit: {shortfall}"));
        advise_focus(error.advise(Advice::SmallerGame), folder)
    };
    Ok(Outlook { forecast, overhead, fits: shortfall.is_none(), shortfall: shortfall.map(as_error), breaks_bound })
}

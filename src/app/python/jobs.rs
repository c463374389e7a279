//! Long jobs, run so that Python still sees Ctrl-C and can show progress.
//!
//! Only the caller's thread runs the progress function. An exception there stops the job, which saves its work first.

use super::{advice::advise, game::PyGame, json, network::PyNetwork};
use crate::engine::solve::Request;
use crate::sys::control::{Control, Event, Job, lock};
use crate::sys::error::Result;
use crate::{Board, EnumerateOptions, FocusOptions, Precision, Selection, SolveOptions};
use pyo3::prelude::*;
use rayon::prelude::*;
use std::{
    path::PathBuf,
    sync::{Arc, Mutex, atomic::Ordering, mpsc},
    time::Duration,
};

/// How often the caller's thread looks for signals and events.
const POLL: Duration = Duration::from_millis(100);

/// Quick work on up to this many boards stays on the caller's thread. More gets a job, with a pool of its own, because
/// the threads of rayon's shared pool do not survive a fork.
pub const SMALL_BATCH: usize = 2048;

/// The events that Python has not seen yet.
#[derive(Default)]
struct Inbox(Mutex<Vec<Event>>);

impl Inbox {
    /// A report of progress that nobody has seen gives way to the next event.
    fn post(&self, event: Event) {
        let mut events = lock(&self.0);
        events.pop_if(|last| matches!(last, Event::Progress { .. }));
        events.push(event);
    }

    /// Also lets Python handle its signals.
    fn deliver(&self, py: Python, progress: Option<&Py<PyAny>>) -> PyResult<()> {
        py.check_signals()?;
        let events = std::mem::take(&mut *lock(&self.0));
        let Some(progress) = progress else { return Ok(()) };
        for event in events {
            match event {
                Event::Progress { stage, done, total, .. } => progress.call1(py, (stage, done, total))?,
                Event::Note(text) => progress.call1(py, (text, py.None(), py.None()))?,
            };
        }
        Ok(())
    }
}

/// Runs `work` on another thread, while this one handles signals and calls `progress(stage, done, total)`.
/// A note comes as a stage with no numbers.
pub fn watched<T: Send>(
    py: Python,
    threads: Option<usize>,
    memory: Option<u64>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(Control) -> Result<T> + Send,
) -> PyResult<T> {
    let inbox = Arc::new(Inbox::default());
    let observed = inbox.clone();
    let observer = Arc::new(move |event| observed.post(event));
    let control = Control { threads, memory, observer: Some(observer), adviser: Some(advise), ..Control::default() };
    let stop = control.stop.clone();
    let attend = |py: Python| inbox.deliver(py, progress.as_ref());
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || sender.send(work(control)));
            loop {
                let result = receiver.recv_timeout(POLL);
                // The scope waits for the job, which saves its work first.
                Python::attach(attend).inspect_err(|_| stop.store(true, Ordering::Relaxed))?;
                match result {
                    Ok(result) => return Ok(result?),
                    Err(mpsc::RecvTimeoutError::Timeout) => {}
                    Err(mpsc::RecvTimeoutError::Disconnected) => {
                        return Err(pyo3::exceptions::PyRuntimeError::new_err("the job ended without a result"));
                    }
                }
            }
        })
    })
}

/// Runs a job that needs next to no memory, so that none is measured, and that reports no progress.
pub fn in_job<T: Send>(py: Python, work: impl FnOnce(&Job) -> Result<T> + Send) -> PyResult<T> {
    watched(py, None, Some(u64::MAX), None, |control| control.run(work))
}

/// Applies `work` to each board: on this thread if that is quick, and else on every core, where it can be stopped.
pub fn for_each_board<T: Send>(
    py: Python,
    boards: &[Board],
    is_quick: bool,
    work: impl Fn(&Board, &dyn Fn() -> bool) -> Result<T> + Send + Sync,
) -> PyResult<Vec<T>> {
    if is_quick && boards.len() <= SMALL_BATCH {
        return Ok(py.detach(|| boards.iter().map(|board| work(board, &|| false)).collect::<Result<_>>())?);
    }
    in_job(py, |job| {
        let unless_stopped =
            |board| work(board, &|| job.is_stopping()).and_then(|done| job.check_stop().map(|()| done));
        boards.par_iter().map(unless_stopped).collect()
    })
}

/// The precision, the threads, the memory and the progress function.
#[derive(FromPyObject)]
pub struct Resources(Option<u32>, Option<usize>, Option<u64>, Option<Py<PyAny>>);

#[pyfunction]
pub fn solve(
    py: Python,
    game: &PyGame,
    path: PathBuf,
    engine: Option<&str>,
    reachability: bool,
    resources: Resources,
) -> PyResult<String> {
    let choice = engine.map(str::parse).transpose()?.unwrap_or_default();
    let Resources(precision, threads, memory, progress) = resources;
    let precision = precision.map(Precision::try_from).transpose()?;
    let solved = watched(py, threads, memory, progress, |control| {
        let options = SolveOptions { precision, reachability, control, ..Default::default() };
        Request { choice, ..Request::new(&options) }.solve(&game.0, &path)
    })?;
    Ok(json(&solved))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct FocusKeywords {
    bytes: u64,
    minutes: Option<f64>,
    rounds: Option<u32>,
}

#[pyfunction]
pub fn solve_focused(
    py: Python,
    game: &PyGame,
    path: PathBuf,
    focus: FocusKeywords,
    leaves: Option<&PyNetwork>,
    resources: Resources,
) -> PyResult<()> {
    let Resources(precision, threads, memory, progress) = resources;
    let precision = precision.map(Precision::try_from).transpose()?;
    let leaves = leaves.map(|network| network.0.clone());
    let FocusKeywords { bytes, minutes, rounds } = focus;
    watched(py, threads, memory, progress, |control| {
        let solve = SolveOptions { precision, control, ..Default::default() };
        crate::solve_focused(&game.0, path, &FocusOptions { bytes, minutes, rounds, leaves, disk: None, solve })
            .map(drop)
    })
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct CatalogArguments {
    tiles: Option<(usize, usize)>,
    global_ids: Option<(u32, u32)>,
    ranks: Option<(u128, u128)>,
    max_tile: Option<u32>,
    depth: Option<u32>,
    effort: Option<u64>,
    job: Option<(u64, u64)>,
}

impl CatalogArguments {
    /// The package lets at most one of the three through.
    fn selection(&self) -> Selection {
        if let Some((first, last)) = self.tiles {
            Selection::Tiles(first..=last)
        } else if let Some((first, last)) = self.global_ids {
            Selection::GlobalIds(first..=last)
        } else if let Some((first, last)) = self.ranks {
            Selection::Ranks(first..=last)
        } else {
            Selection::default()
        }
    }
}

#[pyfunction]
pub fn enumerate(
    py: Python,
    game: &PyGame,
    path: PathBuf,
    catalog: CatalogArguments,
    leaves: Option<&PyNetwork>,
    resources: Resources,
) -> PyResult<String> {
    let Resources(precision, threads, memory, progress) = resources;
    let precision = precision.map(Precision::try_from).transpose()?;
    let selection = catalog.selection();
    let leaves = leaves.map(|network| network.0.clone());
    let CatalogArguments { max_tile, depth, effort, job, .. } = catalog;
    let enumerated = watched(py, threads, memory, progress, |control| {
        let options = EnumerateOptions { selection, max_tile, depth, leaves, effort, job, precision, control };
        crate::enumerate(&game.0, path, &options)
    })?;
    Ok(json(&enumerated))
}

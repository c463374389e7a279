//! Long jobs, run so that Python still sees Ctrl-C and can show progress.

use super::{arrays::Game, json};
use crate::control::{Control, Event, lock};
use crate::error::Result;
use crate::{EnumerateOptions, Precision, Selection, SolveOptions};
use pyo3::prelude::*;
use std::{
    path::PathBuf,
    sync::{Arc, Mutex, atomic::Ordering, mpsc},
    time::Duration,
};

/// Runs `work` on another thread, while this one handles signals and calls `progress(stage, done, total)`.
/// A note comes as a stage with no numbers.
pub fn watched<T: Send>(
    py: Python,
    threads: Option<usize>,
    memory: Option<u64>,
    progress: Option<Py<PyAny>>,
    work: impl FnOnce(Control) -> Result<T> + Send,
) -> PyResult<T> {
    let events = Arc::new(Mutex::new(Vec::new()));
    let inbox = events.clone();
    let observer = move |event: Event| {
        let mut inbox = lock(&inbox);
        inbox.pop_if(|last| matches!(last, Event::Progress { .. }));
        inbox.push(event);
    };
    let control = Control { threads, memory, observer: Some(Arc::new(observer)), ..Control::default() };
    let stop = control.stop.clone();
    let attend = |py: Python| {
        py.check_signals()?;
        let pending = std::mem::take(&mut *lock(&events));
        pending.into_iter().zip(progress.iter().cycle()).try_for_each(|(event, progress)| {
            let arguments = match event {
                Event::Progress { stage, done, total } => (stage.to_string(), Some(done), Some(total)),
                Event::Note(text) => (text, None, None),
            };
            progress.call1(py, arguments).map(drop)
        })
    };
    py.detach(|| {
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            scope.spawn(move || sender.send(work(control)));
            loop {
                let result = receiver.recv_timeout(Duration::from_millis(100));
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

#[derive(FromPyObject)]
pub struct Resources(Option<u32>, Option<usize>, Option<u64>, Option<Py<PyAny>>);

#[pyfunction]
pub fn solve(py: Python, game: &Game, path: PathBuf, resources: Resources) -> PyResult<String> {
    let Resources(precision, threads, memory, progress) = resources;
    let precision = precision.map(Precision::try_from).transpose()?;
    watched(py, threads, memory, progress, |control| {
        crate::solve(&game.0, path, &SolveOptions { precision, control, ..Default::default() })
    })
    .map(|solved| json(&solved))
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Catalog {
    tiles: Option<(usize, usize)>,
    global_ids: Option<(u32, u32)>,
    ranks: Option<(u128, u128)>,
    max_tile: Option<u32>,
    depth: Option<u32>,
    effort: Option<u64>,
    job: Option<(u64, u64)>,
}

#[pyfunction]
pub fn enumerate(py: Python, game: &Game, path: PathBuf, catalog: Catalog, resources: Resources) -> PyResult<String> {
    let (Resources(precision, threads, memory, progress), Catalog { max_tile, depth, effort, job, .. }) =
        (resources, &catalog);
    let precision = precision.map(Precision::try_from).transpose()?;
    let selection = (catalog.tiles.map(|(first, last)| Selection::Tiles(first..=last)))
        .or(catalog.global_ids.map(|(first, last)| Selection::GlobalIds(first..=last)))
        .or(catalog.ranks.map(|(first, last)| Selection::Ranks(first..=last)))
        .unwrap_or_default();
    let options = |control| EnumerateOptions {
        selection,
        max_tile: *max_tile,
        depth: *depth,
        effort: *effort,
        job: *job,
        precision,
        control,
    };
    watched(py, threads, memory, progress, |control| crate::enumerate(&game.0, path, &options(control)))
        .map(|enumerated| json(&enumerated))
}

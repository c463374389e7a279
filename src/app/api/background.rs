//! An analysis takes seconds or hours, so a server runs it once, behind the requests, and one at a time.

use super::{
    analyses::{Analysed, Subject},
    app::App,
    queues::half_the_cores,
};
use crate::sys::control::{Control, Event, lock};
use crate::sys::error::Result;
use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

#[derive(Default)]
pub struct Analyses {
    runs: Mutex<HashMap<Subject, AnalysisRun>>,
    running: Mutex<()>,
}

#[derive(Clone)]
struct AnalysisRun {
    so_far: Arc<Mutex<Result<Analysed>>>,
    stop: Arc<AtomicBool>,
}

impl AnalysisRun {
    fn begin(app: Arc<App>, subject: Subject) -> Self {
        let run = Self { so_far: Arc::new(Mutex::new(Ok(Analysed::at(0.0)))), stop: Arc::default() };
        let Self { so_far, stop } = run.clone();
        let observed = so_far.clone();
        let observer = Arc::new(move |event: Event| {
            if let Some(share) = event.share_of_job(["survey", "play"]) {
                *lock(&observed) = Ok(Analysed::at(share));
            }
        });
        let control = Control { threads: Some(half_the_cores()), stop, observer: Some(observer), ..Control::default() };
        tokio::task::spawn_blocking(move || {
            let _running = lock(&app.analyses.running);
            let analysed = subject.analyse(&app, control);
            *lock(&so_far) = analysed;
        });
        run
    }
}

pub fn so_far(app: &Arc<App>, subject: Subject, only_looks: bool) -> Result<Analysed> {
    let mut runs = lock(&app.analyses.runs);
    if only_looks && !runs.contains_key(&subject) {
        return Ok(Analysed::default());
    }
    let run = runs.entry(subject).or_insert_with(|| AnalysisRun::begin(app.clone(), subject));
    let result = lock(&run.so_far).clone();
    // A failure is told once and then tried afresh, since a file may only have been half copied.
    if result.is_err() {
        runs.remove(&subject);
    }
    result
}

pub fn cancel(app: &App, subject: Subject) -> Analysed {
    let mut runs = lock(&app.analyses.runs);
    let done = runs.get(&subject).and_then(|run| lock(&run.so_far).clone().ok()).filter(|analysed| analysed.ready);
    if done.is_none()
        && let Some(run) = runs.remove(&subject)
    {
        run.stop.store(true, Relaxed);
    }
    done.unwrap_or_default()
}

//! Says on standard error how many rows are done, once a list has taken a while.
//!
//! A thread of its own speaks, so one slow board does not silence it. It says nothing while the command only waits for
//! its input, or for the reader of its output.

use crate::cli::output::warn;
use crate::units;
use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant},
};

/// The first line comes this soon, and the later ones less and less often.
const FIRST_LINE: Duration = Duration::from_secs(3);
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

#[derive(Default)]
struct Counts {
    begun: AtomicU64,
    done: AtomicU64,
}

pub struct Pace {
    counts: Arc<Counts>,
    /// Dropping it ends the thread.
    _running: Sender<()>,
}

impl Pace {
    pub fn start() -> Self {
        let counts = Arc::<Counts>::default();
        let watched = Arc::clone(&counts);
        let (running, ended) = mpsc::channel();
        // The answers do not depend on the thread, so they still come where it cannot start.
        let _ = std::thread::Builder::new().spawn(move || report(&watched, &ended));
        Self { counts, _running: running }
    }

    pub fn expect_rows(&self, rows: usize) {
        self.counts.begun.fetch_add(rows as u64, Relaxed);
    }

    pub fn count_row(&self) {
        self.counts.done.fetch_add(1, Relaxed);
    }
}

fn report(counts: &Counts, ended: &Receiver<()>) {
    let began = Instant::now();
    let mut silence = FIRST_LINE;
    let mut reported = 0;
    while ended.recv_timeout(silence) == Err(RecvTimeoutError::Timeout) {
        let done = counts.done.load(Relaxed);
        let is_answering = counts.begun.load(Relaxed) > done;
        if is_answering || done > reported {
            warn(status(done, began.elapsed()));
            reported = done;
            silence = (began.elapsed() / 2).clamp(FIRST_LINE, LONGEST_SILENCE);
        }
    }
}

fn status(done: u64, elapsed: Duration) -> String {
    let seconds = elapsed.as_secs_f64();
    let progress = format!("rows: {} done in {}", units::grouped(done), units::duration(seconds.round()));
    let rate = done as f64 / seconds;
    if done == 0 {
        progress
    } else if rate < 1.0 {
        format!("{progress}, {} each", units::duration(1.0 / rate))
    } else {
        format!("{progress}, {} a second", units::roughly(rate))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rate_suits_fast_rows_and_slow_ones() {
        let after_8_seconds = |done| status(done, Duration::from_secs(8));
        assert_eq!(after_8_seconds(0), "rows: 0 done in 8 s");
        assert_eq!(after_8_seconds(2), "rows: 2 done in 8 s, 4 s each");
        assert_eq!(after_8_seconds(12_000), "rows: 12,000 done in 8 s, 1.5 thousand a second");
    }
}

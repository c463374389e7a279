//! Progress on standard error. No command works for three seconds without a sign of life.
//!
//! A job's stages show as a bar on a terminal, and as lines in a log. A [`Watch`] covers whatever reports nothing.
//! Lines come less and less often, so that the log of a long job stays short.

use super::output::warn;
use crate::control::{Event, lock};
use crate::platform::processes::processor_time;
use crate::units;
use indicatif::{ProgressBar, ProgressStyle, WeakProgressBar};
use std::{
    io::IsTerminal,
    sync::{
        Mutex,
        mpsc::{self, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

const FIRST_LINE: Duration = Duration::from_secs(2);
const SHORTEST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// How often the watch looks. It is also the head start of a stage's own line, which says more.
const TICK: Duration = Duration::from_millis(400);

/// A process that computed for less than this in a tick was waiting.
const LEAST_WORK: Duration = Duration::from_millis(20);

/// When something last appeared on standard error.
static LAST_SIGN: Mutex<Option<Instant>> = Mutex::new(None);

/// The bar that a line must not be written over.
static LATEST_BAR: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

pub fn note_sign_of_life() {
    *lock(&LAST_SIGN) = Some(Instant::now());
}

/// When a line is due, given when the last one came. Both count from the start of the work.
fn next_line(last_line: Duration) -> Duration {
    if last_line < FIRST_LINE {
        return FIRST_LINE;
    }
    last_line + (last_line / 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
}

fn warn_above_bar(line: String) {
    let bar = lock(&LATEST_BAR).as_ref().and_then(WeakProgressBar::upgrade);
    match bar {
        Some(bar) => bar.suspend(|| warn(line)),
        None => warn(line),
    }
}

/// What a silent command may be doing.
#[derive(Clone, Copy, PartialEq)]
pub enum Silence {
    Work,
    /// It may also be waiting for its input, or for the reader of its output.
    WorkOrWaiting,
}

/// Says that a silent command is still working, until this is dropped.
pub struct Watch {
    end: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Watch {
    pub fn start(silence: Silence) -> Self {
        let (end, ended) = mpsc::channel();
        // A command that cannot have a watch is still worth running.
        let thread = thread::Builder::new().spawn(move || watch(silence, &ended)).ok();
        Self { end, thread }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let _ = self.end.send(());
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn watch(silence: Silence, ended: &mpsc::Receiver<()>) {
    let mut began = Instant::now();
    let mut worked = Duration::ZERO;
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        if silence == Silence::WorkOrWaiting
            && let Some(worked_by_now) = processor_time()
        {
            if worked_by_now < worked + LEAST_WORK {
                began = Instant::now();
            }
            worked = worked_by_now;
        }
        let last_line = lock(&LAST_SIGN).map_or(Duration::ZERO, |sign| sign.saturating_duration_since(began));
        let elapsed = began.elapsed();
        if elapsed >= next_line(last_line) + TICK {
            warn_above_bar(format!("still working after {}", units::duration(elapsed.as_secs_f64())));
        }
    }
}

/// Shows the events of one job.
#[derive(Default)]
pub struct Display {
    stage: Option<Stage>,
}

impl Display {
    pub fn show(&mut self, event: Event) {
        match event {
            Event::Note(text) => warn_above_bar(text),
            Event::Progress { stage: name, done, total } => {
                self.stage.take_if(|stage| stage.name != name);
                let stage = self.stage.get_or_insert_with(|| Stage::new(name, done));
                stage.update(done, total);
                if done >= total {
                    self.stage = None;
                }
            }
        }
    }
}

struct Stage {
    name: &'static str,
    began: Instant,
    /// What an earlier run had done, which does not count toward the rate.
    first_done: u64,
    next_line: Duration,
    bar: Option<ProgressBar>,
}

impl Stage {
    fn new(name: &'static str, first_done: u64) -> Self {
        let style = ProgressStyle::with_template("{prefix:<9} {bar:24} {msg}").expect("the template is well formed");
        let bar = std::io::stderr().is_terminal().then(|| ProgressBar::no_length().with_style(style).with_prefix(name));
        // A dumb terminal draws no bar, and gets lines.
        let bar = bar.filter(|bar| !bar.is_hidden());
        *lock(&LATEST_BAR) = bar.as_ref().map(ProgressBar::downgrade);
        Self { name, began: Instant::now(), first_done, next_line: FIRST_LINE, bar }
    }

    fn update(&mut self, done: u64, total: u64) {
        let elapsed = self.began.elapsed();
        if let Some(bar) = &self.bar {
            bar.update(|state| {
                state.set_len(total);
                state.set_pos(done);
            });
            bar.set_message(self.status(done, total));
            note_sign_of_life();
        } else if elapsed >= self.next_line {
            warn(format_args!("{}: {}", self.name, self.status(done, total)));
            self.next_line = next_line(elapsed);
        }
    }

    fn status(&self, done: u64, total: u64) -> String {
        // The forward pass can only estimate its total.
        let guess = if self.name == "forward" { "perhaps " } else { "" };
        let share = format!("{} of {guess}{}", units::roughly(done as f64), units::roughly(total as f64));
        if done <= self.first_done {
            return share;
        }
        let seconds = self.began.elapsed().as_secs_f64().max(1e-3);
        let rate = ((done - self.first_done) as f64 / seconds).max(1.0);
        let left = units::duration(total.saturating_sub(done) as f64 / rate);
        format!("{share}, {} a second, {guess}{left} left", units::roughly(rate))
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if let Some(bar) = &self.bar {
            bar.finish_and_clear();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_is_due_within_three_seconds_and_later_ones_thin_out() {
        // A note at the start does not put off the first line. The watch is a tick behind, and may look a tick late.
        assert!(next_line(Duration::from_secs(1)) + 2 * TICK < Duration::from_secs(3));
        let due = [2, 60, 3600].map(|seconds| next_line(Duration::from_secs(seconds)).as_secs());
        assert_eq!(due, [7, 90, 3900]);
    }
}

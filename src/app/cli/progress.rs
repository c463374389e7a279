//! Progress on standard error. No command works for three seconds without a sign of life.
//!
//! The work only records how far it is. One thread, the [`Watch`], shows that: as a bar on a terminal, as lines in a
//! log, or as "still working" where nothing is counted. Lines come less and less often, so a long job's log stays short.

use crate::sys::control::{Event, lock};
use crate::sys::platform::processes::processor_time;
use crate::sys::units;
use indicatif::{ProgressBar, ProgressStyle};
use std::{
    fmt::Display,
    io::{self, Write},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

const FIRST_LINE: Duration = Duration::from_secs(2);
const SHORTEST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);

/// How often the watch looks.
const TICK: Duration = Duration::from_millis(400);

/// A process that computed for less than this in a tick was waiting.
const LEAST_WORK: Duration = Duration::from_millis(20);

static SCREEN: Mutex<Screen> = Mutex::new(Screen { meter: None, last_sign: None, is_unwatched: false });

/// What the current stage has done. It is apart from the screen, so that rows are counted without a lock.
static DONE: AtomicU64 = AtomicU64::new(0);

struct Screen {
    meter: Option<Meter>,
    /// When something last appeared on standard error.
    last_sign: Option<Instant>,
    is_unwatched: bool,
}

impl Screen {
    fn print(&mut self, line: impl Display) {
        let write = || _ = writeln!(io::stderr(), "{line}");
        match self.meter.as_ref().and_then(|meter| meter.bar.as_ref()) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
        self.last_sign = Some(Instant::now());
    }

    /// Goes on with the stage of this name, or begins it. One whose count has fallen is in a new round.
    fn enter(&mut self, stage: &'static str, done: u64) -> &mut Meter {
        let done_before = DONE.swap(done, Relaxed);
        self.meter.take_if(|meter| meter.stage != stage || done < done_before);
        let began = Instant::now();
        self.meter.get_or_insert(Meter { stage, began, first_done: done, shown_done: done, end: None, bar: None })
    }
}

/// Writes a line to standard error, above any bar, whether or not anybody still reads it.
pub fn warn(line: impl Display) {
    lock(&SCREEN).print(line);
}

/// For a rank whose leader shows the signs of life.
pub fn stop_watching() {
    lock(&SCREEN).is_unwatched = true;
}

/// Enters a stage whose size is not known, and whose items are told to [`count_one`].
pub fn count_in(stage: &'static str) {
    lock(&SCREEN).enter(stage, DONE.load(Relaxed));
}

pub fn count_one() {
    DONE.fetch_add(1, Relaxed);
}

/// Shows the events of one job. Dropping it clears the job's bar.
pub struct JobView;

impl JobView {
    pub fn show(&self, event: Event) {
        let mut screen = lock(&SCREEN);
        match event {
            Event::Note(text) => screen.print(text),
            Event::Progress { done, total, .. } if done >= total => screen.meter = None,
            Event::Progress { stage, done, total, is_estimate, time_left } => {
                screen.enter(stage, done).end = Some(StageEnd { total, is_estimate, time_left });
            }
        }
    }
}

impl Drop for JobView {
    fn drop(&mut self) {
        lock(&SCREEN).meter = None;
    }
}

/// As in [`Event::Progress`].
#[derive(Clone, Copy)]
struct StageEnd {
    total: u64,
    is_estimate: bool,
    time_left: Option<Duration>,
}

/// The stage that is running.
struct Meter {
    stage: &'static str,
    began: Instant,
    /// What an earlier run had done, which does not count toward the rate.
    first_done: u64,
    /// The count in its last line.
    shown_done: u64,
    end: Option<StageEnd>,
    /// It clears itself when dropped.
    bar: Option<ProgressBar>,
}

impl Meter {
    /// False if there is no bar: for a stage without an end, in a log, and on a dumb terminal.
    fn draw(&mut self, done: u64) -> bool {
        let Some(StageEnd { total, .. }) = self.end else { return false };
        let status = self.status(done, self.began.elapsed());
        let bar = self.bar.get_or_insert_with(|| {
            let style =
                ProgressStyle::with_template("{prefix:<9} {bar:24} {msg}").expect("the template is well formed");
            ProgressBar::no_length().with_style(style).with_prefix(self.stage)
        });
        bar.set_length(total);
        bar.set_position(done);
        bar.set_message(status);
        !bar.is_hidden()
    }

    fn status(&self, done: u64, elapsed: Duration) -> String {
        let seconds = elapsed.as_secs_f64().max(1e-3);
        let rate = done.saturating_sub(self.first_done) as f64 / seconds;
        let pace = match rate {
            0.0 => String::new(),
            ..1.0 => format!(", {} each", units::duration(1.0 / rate)),
            _ => format!(", {} a second", units::roughly(rate)),
        };
        let Some(StageEnd { total, is_estimate, time_left }) = self.end else {
            return format!("{} done in {}{pace}", units::grouped(done), units::duration(seconds.round()));
        };
        let guess = if is_estimate { "perhaps " } else { "" };
        let left = match time_left {
            Some(budget) => format!(", {} left", units::duration(budget.as_secs_f64())),
            None if rate == 0.0 => String::new(),
            None => format!(", {guess}{} left", units::duration(total.saturating_sub(done) as f64 / rate)),
        };
        format!("{} of {guess}{}{pace}{left}", units::roughly(done as f64), units::roughly(total as f64))
    }
}

/// What a silent command may be doing.
#[derive(Clone, Copy, PartialEq)]
pub enum Silence {
    Work,
    /// It may also be waiting for its input, or for the reader of its output.
    WorkOrWaiting,
}

/// Shows a command's progress, until this is dropped.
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
    let began = Instant::now();
    let mut busy_since = began;
    let mut worked = Duration::ZERO;
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        if silence == Silence::WorkOrWaiting
            && let Some(worked_by_now) = processor_time()
        {
            if worked_by_now < worked + LEAST_WORK {
                busy_since = Instant::now();
            }
            worked = worked_by_now;
        }
        let mut screen = lock(&SCREEN);
        let done = DONE.load(Relaxed);
        if screen.meter.as_mut().is_some_and(|meter| meter.draw(done)) {
            screen.last_sign = Some(Instant::now());
        }
        let last_line = screen.last_sign.map_or(Duration::ZERO, |sign| sign.saturating_duration_since(began));
        if screen.is_unwatched || began.elapsed() < next_line(last_line) {
            continue;
        }
        let is_busy = busy_since.elapsed() >= FIRST_LINE;
        let line = match &mut screen.meter {
            Some(meter) if is_busy || meter.shown_done != done => {
                meter.shown_done = done;
                format!("{}: {}", meter.stage, meter.status(done, meter.began.elapsed()))
            }
            None if is_busy => format!("still working after {}", units::duration(busy_since.elapsed().as_secs_f64())),
            _ => continue,
        };
        screen.print(line);
    }
}

/// When a line is due, given when the last one came. Both count from the start of the work.
fn next_line(last_line: Duration) -> Duration {
    if last_line < FIRST_LINE {
        return FIRST_LINE;
    }
    last_line + (last_line / 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_is_due_within_three_seconds_and_later_ones_thin_out() {
        // A note at the start does not put off the first line. The watch may look a tick late.
        assert!(next_line(Duration::from_secs(1)) + TICK < Duration::from_secs(3));
        let due = [2, 60, 3600].map(|seconds| next_line(Duration::from_secs(seconds)).as_secs());
        assert_eq!(due, [7, 90, 3900]);
    }

    #[test]
    fn a_status_suits_its_rate_and_what_is_known_of_the_end() {
        let after_8_seconds = |done, end| {
            let meter = Meter { stage: "", began: Instant::now(), first_done: 0, shown_done: 0, end, bar: None };
            meter.status(done, Duration::from_secs(8))
        };
        assert_eq!(after_8_seconds(0, None), "0 done in 8 s");
        assert_eq!(after_8_seconds(2, None), "2 done in 8 s, 4 s each");
        assert_eq!(after_8_seconds(12_000, None), "12,000 done in 8 s, 1.5 thousand a second");
        let guessed = StageEnd { total: 48, is_estimate: true, time_left: None };
        assert_eq!(after_8_seconds(16, Some(guessed)), "16 of perhaps 48, 2 a second, perhaps 16 s left");
        let timed = StageEnd { time_left: Some(Duration::from_secs(90)), ..guessed };
        assert_eq!(after_8_seconds(16, Some(timed)), "16 of perhaps 48, 2 a second, 1.5 min left");
    }
}

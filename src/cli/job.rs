//! What long commands share: their flags, signals, and progress on standard error.

use super::output::warn;
use crate::control::{Control, Event, lock};
use crate::units;
use indicatif::{ProgressBar, ProgressStyle};
use std::{
    io::IsTerminal,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

/// A log gets a line this soon, and then less and less often.
const FIRST_LINE: Duration = Duration::from_secs(5);
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

#[derive(clap::Args)]
#[command(next_help_heading = "Resources")]
pub struct JobArguments {
    /// The number of threads [default: the cores that this process may use]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// A bound on the heap, such as 512M or 8G [default: 4/5 of what the machine or its cgroup allows]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory: Option<u64>,
}

fn parse_bytes(text: &str) -> Result<u64, String> {
    let upper = text.trim().to_ascii_uppercase();
    let amount = upper.trim_end_matches('B').trim_end_matches('I');
    let power = amount.chars().last().and_then(|unit| "KMGT".find(unit)).map_or(0, |index| index as i32 + 1);
    let number = amount[..amount.len() - usize::from(power > 0)]
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|number| number.is_finite() && *number > 0.0);
    number.map(|number| (number * 1024f64.powi(power)) as u64).ok_or_else(|| "write a size such as 512M or 8G".into())
}

/// Reads `A-B`, or a single number. Digits may be grouped.
pub fn parse_range<T: std::str::FromStr + Copy>(text: &str) -> Result<std::ops::RangeInclusive<T>, String> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let number = |text: &str| crate::notation::whole_number(text).ok_or("write a number, or a range such as 2-5");
    Ok(number(first)?..=number(last)?)
}

impl JobArguments {
    /// For a job with nothing to save, which a signal may end at once.
    pub fn control(&self) -> Control {
        let display = Mutex::new(Display::default());
        Control {
            threads: self.threads,
            memory: self.memory,
            observer: Some(Arc::new(move |event| lock(&display).show(event))),
            adviser: Some(super::advice::advise),
            ..Control::default()
        }
    }

    /// For a job that saves its work when a signal comes.
    pub fn stoppable_control(&self) -> Control {
        use signal_hook::consts::signal;
        let control = self.control();
        #[cfg(unix)]
        let signals = [signal::SIGTERM, signal::SIGINT, signal::SIGUSR1];
        #[cfg(not(unix))]
        let signals = [signal::SIGTERM, signal::SIGINT];
        for signal in signals {
            // Without a handler the signal ends the process, which loses nothing that was saved.
            let _ = signal_hook::flag::register(signal, control.stop.clone());
        }
        // Past a limit on file size, a write should fail as it does on a full disk.
        #[cfg(unix)]
        let _ = signal_hook::flag::register(signal::SIGXFSZ, Arc::default());
        control
    }
}

struct Stage {
    name: &'static str,
    began: Instant,
    first_done: u64,
    next_line: Duration,
    bar: Option<ProgressBar>,
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

#[derive(Default)]
struct Display(Option<Stage>);

impl Display {
    fn show(&mut self, event: Event) {
        match event {
            Event::Note(text) => match self.0.as_ref().and_then(|stage| stage.bar.as_ref()) {
                Some(bar) => bar.suspend(|| warn(text)),
                None => warn(text),
            },
            Event::Progress { stage, done, total } => {
                self.0.take_if(|current| current.name != stage);
                self.0.get_or_insert_with(|| Stage::new(stage, done)).update(done, total);
                self.0.take_if(|_| done >= total);
            }
        }
    }
}

impl Stage {
    fn new(name: &'static str, first_done: u64) -> Self {
        let style = ProgressStyle::with_template("{prefix:<9} {bar:24} {msg}").expect("the template is well formed");
        let bar = std::io::stderr().is_terminal().then(|| ProgressBar::no_length().with_style(style).with_prefix(name));
        Self { name, began: Instant::now(), first_done, next_line: FIRST_LINE, bar }
    }

    fn update(&mut self, done: u64, total: u64) {
        let elapsed = self.began.elapsed();
        let status = || {
            let rate = (done.saturating_sub(self.first_done) as f64 / elapsed.as_secs_f64().max(1e-3)).max(1.0);
            let (left, guess) = (
                units::duration(total.saturating_sub(done) as f64 / rate),
                if self.name == "forward" { "perhaps " } else { "" },
            );
            format!(
                "{} of {guess}{}, {} a second, {guess}{left} left",
                units::roughly(done as f64),
                units::roughly(total as f64),
                units::roughly(rate)
            )
        };
        if let Some(bar) = &self.bar {
            bar.update(|state| {
                state.set_len(total);
                state.set_pos(done);
            });
            bar.set_message(status());
        } else if elapsed >= self.next_line {
            warn(format_args!("{}: {}", self.name, status()));
            self.next_line = elapsed + (elapsed / 2).clamp(FIRST_LINE, LONGEST_SILENCE);
        }
    }
}

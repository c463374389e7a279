//! The driver of a focused solve: rounds until the time, the rounds or the room are used up, and then the best table.
//!
//! Work is saved between rounds. A round that is cut short leaves no trace, so the bytes depend only on the number of
//! rounds that were finished.

mod draft;
mod round;
mod standing;

use crate::engine::focus::model::{Appraiser, Entries, Guide, LayerIndex, RoundPlan};
use crate::engine::focus::table::Coding;
use crate::engine::run::{disk::bytes_in, session::Session};
use crate::play::ntuple::Network;
use crate::storage::container::atomic;
use crate::storage::{Allowance, Encoding, FileKind, SUMMARY};
use crate::sys::control::FINISHING_GRACE;
use crate::sys::error::{Error, ErrorKind, Result, invalid};
use crate::sys::platform::Instant;
use crate::sys::units;
use draft::DraftForm;
use round::{Candidate, RoundWork};
use standing::Standing;
use std::time::Duration;

/// A round aims at this share of the size, so that it seldom comes out too large.
const AIMED_SHARE: f64 = 0.98;
/// More than a summary takes beside its description.
const FRAMING_BYTES: u64 = 128;

/// What the way down holds for each board of the widest layer. The flow checks the way up for itself.
const BYTES_PER_WIDTH: u64 = 2 * LayerIndex::BYTES_PER_BOARD + 3 * Entries::BYTES_EACH;

/// A shorter round gets no line in the log.
const NOTED_ROUND: Duration = Duration::from_secs(5);

struct FocusDriver<'a> {
    session: &'a Session<'a>,
    encoding: Encoding,
    bytes: u64,
    allowance: Allowance,
    appraiser: Appraiser,
    guide: Guide,
    guide_bytes: u64,
    standing: Standing,
    /// The names of the drafts that the checkpoint needs.
    saved_drafts: Vec<String>,
    began: Instant,
    earlier_seconds: f64,
}

/// Writes a focused table. `leaves` is the network that its encoding names.
pub fn solve(session: &Session, encoding: Encoding, allowance: Allowance, leaves: Option<&Network>) -> Result<()> {
    let began = Instant::now();
    let bytes = encoding.thinning.focus.expect("the encoding is that of a focused table").bytes;
    let appraiser = Appraiser::new(session.folder.game(), encoding.precision);
    let guide_bytes = Guide::bytes_for(&appraiser.kernel);
    session.job.check_memory(guide_bytes, "the guide")?;
    let mut guide = Guide::new(&appraiser.kernel, leaves, appraiser.greatest);
    let standing = Standing::resume(session, &mut guide)?;
    let saved_drafts = standing.drafts().map(|draft| draft.name.clone()).collect();
    let earlier_seconds = standing.seconds;
    let mut driver = FocusDriver {
        session,
        encoding,
        bytes,
        allowance,
        appraiser,
        guide,
        guide_bytes,
        standing,
        saved_drafts,
        began,
        earlier_seconds,
    };
    if !driver.standing.has_ended {
        driver.run_rounds()?;
    }
    driver.publish()
}

impl FocusDriver<'_> {
    fn seconds(&self) -> f64 {
        self.earlier_seconds + self.began.elapsed().as_secs_f64()
    }

    /// There is no end to the time until some table fits.
    fn seconds_left(&self) -> f64 {
        let minutes = self.allowance.minutes.filter(|_| self.standing.best.is_some());
        minutes.map_or(f64::INFINITY, |minutes| 60.0 * minutes - self.seconds())
    }

    fn run_rounds(&mut self) -> Result<()> {
        let mut last_took = Duration::ZERO;
        while self.allowance.rounds.is_none_or(|rounds| self.standing.rounds < rounds) && !self.standing.has_settled() {
            self.remove_unused_drafts()?;
            // No round is much shorter than the one before.
            if self.seconds_left() < last_took.as_secs_f64() {
                break;
            }
            let round_began = Instant::now();
            match self.run_round() {
                Err(error) if error.kind() == ErrorKind::Stopped && !self.session.job.is_stopping() => break,
                Err(error) if error.kind() == ErrorKind::DoesNotFit && self.may_end_early() => {
                    self.session.job.note(format!("the solve ends early: {}", error.problem()));
                    return self.remove_unused_drafts();
                }
                finished => finished?,
            }
            last_took = round_began.elapsed();
            if last_took >= NOTED_ROUND {
                self.note_round();
            }
            let session = self.session;
            session.checkpoint(session.job.check_stop(), self.guide_bytes, || self.save())?;
        }
        Ok(())
    }

    /// A given number of rounds, as in a repair, must give the same bytes on any machine.
    fn may_end_early(&self) -> bool {
        self.standing.best.is_some() && self.allowance.rounds.is_none()
    }

    /// The afterstates that fit the size, at the last round's bytes for each.
    fn room(&self) -> u64 {
        let Standing { last, last_bytes, .. } = &self.standing;
        let bytes_each = if last.afterstates() == 0 {
            Entries::BYTES_EACH as f64
        } else {
            *last_bytes as f64 / last.afterstates() as f64
        };
        (AIMED_SHARE * self.bytes as f64 / bytes_each) as u64
    }

    fn run_round(&mut self) -> Result<()> {
        let session = self.session;
        let job = session.job;
        let plan = RoundPlan::new(self.standing.rounds, &self.standing.last.layers, self.room());
        job.check_memory(
            self.guide_bytes + plan.widest() as u64 * BYTES_PER_WIDTH,
            "the widest layer of the next round",
        )?;

        let round_began = Instant::now();
        let seconds_left = self.seconds_left();
        let expected = 2 * plan.expected_afterstates(&self.standing.last.layers);
        let mut done = 0;
        let mut advance = |afterstates: u64| {
            done += afterstates;
            let seconds_left = seconds_left - round_began.elapsed().as_secs_f64();
            job.progress_toward("round", done, expected.max(done + 1), Duration::try_from_secs_f64(seconds_left).ok());
            if seconds_left < 0.0 {
                return Err(Error::new(ErrorKind::Stopped, "the time is up"));
            }
            job.check_stop_after(FINISHING_GRACE)
        };
        let form = DraftForm {
            scale: self.appraiser.scale,
            thinning: self.encoding.thinning,
            rounds: self.standing.rounds + 1,
            coding: if plan.is_sampled { Coding::Quick } else { Coding::Compact },
        };
        let mut work = RoundWork { session, appraiser: &self.appraiser, plan: &plan, form, advance: &mut advance };
        let round = work.run(&self.standing.last, &mut self.guide)?;
        let bytes = table_bytes(session, &round)?;
        self.standing.add(round, bytes, bytes <= self.bytes, plan.is_sampled);
        Ok(())
    }

    fn note_round(&self) {
        let Some(best) = &self.standing.best else { return };
        let rounds = self.standing.rounds;
        let time = units::duration(self.seconds());
        let size = units::bytes(self.standing.last_bytes as f64);
        self.session
            .job
            .note(format!("round {rounds}, {size}, after {time}: at least {} is proven", best.summary.bounds[0]));
    }

    fn save(&mut self) -> Result<()> {
        self.standing.seconds = self.seconds();
        self.standing.save(self.session, &self.guide)?;
        self.saved_drafts = self.standing.drafts().map(|draft| draft.name.clone()).collect();
        Ok(())
    }

    fn remove_unused_drafts(&self) -> Result<()> {
        let scratch = self.session.scratch.path();
        for name in atomic::list(scratch)? {
            let is_used = self.saved_drafts.contains(&name) || self.standing.drafts().any(|draft| draft.name == name);
            if !is_used && scratch.join(&name).is_dir() {
                self.session.check_lock()?;
                atomic::remove_folder(&scratch.join(name))?;
            }
        }
        Ok(())
    }

    /// Moves the best table's files into place, and writes its summary. A run that is killed on the way goes on here.
    fn publish(mut self) -> Result<()> {
        let session = self.session;
        let Some(Candidate { draft, summary }) = self.standing.best.clone() else {
            let [size, least] = [self.bytes, self.standing.last_bytes].map(|bytes| units::bytes(bytes as f64));
            let rounds = self.standing.rounds;
            return Err(invalid!("no table of this game fits {size} by round {rounds}, whose table took {least}"));
        };
        if !self.standing.has_ended {
            self.standing.has_ended = true;
            self.save()?;
        }
        let solution = session.folder.solution_path();
        for (part, path) in draft.parts.iter().zip(draft.paths(session)) {
            session.check_lock()?;
            if atomic::exists(&path)? {
                atomic::rename(&path, &part.path_in(&session.folder))?;
            }
        }
        atomic::sync_folder(&solution)?;
        session.commit(FileKind::FocusSummary.create(&session.folder, &solution)?, SUMMARY, &summary)
    }
}

fn table_bytes(session: &Session, round: &Candidate) -> Result<u64> {
    let description = serde_json::to_vec(&round.summary).expect("a summary is plain data");
    Ok(bytes_in(&round.draft.folder(session))? + description.len() as u64 + FRAMING_BYTES)
}

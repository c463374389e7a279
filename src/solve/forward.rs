//! The forward pass: which boards occur, a layer at a time.

use super::{
    Solver, scratch_stamp,
    trail::{LayerSurvey, SetSize, Side, Trail},
};
use crate::control::not_enough_disk;
use crate::error::{ErrorKind, Result};
use crate::layer::Layer;
use std::time::Instant;

/// Disk left untouched, so that the work can always be saved.
pub const DISK_RESERVE: u64 = 4 << 20;

/// The layers that the next one grows from.
#[derive(Default)]
struct Frontier {
    /// The afterstates two and four below.
    afterstates: [Layer; 2],
    /// Whether the trail still lacks the last layer's afterstates.
    unwritten: bool,
}

impl Frontier {
    fn bytes(&self) -> u64 {
        // The blocks of a layer that is being written are about as large as its words.
        2 * self.afterstates[0].bytes() + self.afterstates[1].bytes()
    }

    fn write_behind(&mut self, trail: &mut Trail) -> Result<()> {
        if std::mem::take(&mut self.unwritten) { trail.append(&self.afterstates[0], Side::Afterstates) } else { Ok(()) }
    }
}

impl Solver<'_> {
    pub(super) fn forward(&self) -> Result<Trail<'_>> {
        let mut trail = Trail::resume(self.folder, scratch_stamp(&self.sweeper.kernel.layout));
        let Some(first_sum) = trail.unsaved_from else { return Ok(trail) };
        let mut frontier = Frontier::default();
        if first_sum > 0 {
            self.job.note(format!("resuming the forward pass at layer {first_sum}"));
            for (layer, gap) in frontier.afterstates.iter_mut().zip([2, 4]) {
                *layer = trail.read(first_sum.saturating_sub(gap), Side::Afterstates)?;
            }
        }
        let estimate = self.folder.game.estimated_positions() as u64;
        let mut done: u64 = trail.layers.iter().map(|layer| layer.positions.boards).sum();
        let (mut next_sum, mut saved_at) = (Some(first_sum), Instant::now());
        while let Some(sum) = next_sum {
            match self.advance(sum, &mut frontier, &mut trail) {
                Ok(positions) => done += positions,
                Err(error) if matches!(error.kind(), ErrorKind::Stopped | ErrorKind::DoesNotFit) => {
                    return self.save(&mut frontier, &mut trail, next_sum).and(Err(error));
                }
                Err(error) => return Err(error),
            }
            self.job.progress("forward", done, estimate.max(done + done / 8));
            next_sum = if frontier.afterstates.iter().all(Layer::is_empty) {
                self.starts.next_sum(sum + 2)
            } else {
                Some(sum + 2)
            };
            if next_sum.is_none() || saved_at.elapsed() >= self.options.checkpoint_interval {
                self.save(&mut frontier, &mut trail, next_sum)?;
                saved_at = Instant::now();
            }
        }
        Ok(trail)
    }

    fn save(&self, frontier: &mut Frontier, trail: &mut Trail, next_sum: Option<u32>) -> Result<()> {
        frontier.write_behind(trail)?;
        trail.save(next_sum)
    }

    /// Finds one layer's positions and afterstates, and returns the number of positions.
    fn advance(&self, sum: u32, frontier: &mut Frontier, trail: &mut Trail) -> Result<u64> {
        let (sweeper, game) = (&self.sweeper, &self.folder.game);
        self.job.check_stop()?;
        self.check_scratch_space(sum, 2 * frontier.bytes())?;
        let below = trail.survey(sum.saturating_sub(if game.options().four_chance == 1.0 { 4 } else { 2 }));

        let positions = sweeper.collector(sum, below.positions.words, frontier.bytes())?;
        let sources: Vec<_> =
            game.new_exponents().map(|exponent| (&frontier.afterstates[usize::from(exponent - 1)], exponent)).collect();
        if let Some(starts) = self.starts.positions.get(&sum) {
            sweeper.collect_boards(&starts.boards, &positions)?;
        }
        sweeper.collect_positions(&sources, &positions)?;
        // Finishing a layer cannot keep every thread busy, so the writing is done beside it.
        let (positions, written) = rayon::join(|| positions.finish(), || frontier.write_behind(trail));
        written?;
        if !positions.is_empty() {
            sweeper.kernel.layout.check_sum(game, sum)?;
        }

        let afterstates = sweeper.collector(sum, below.afterstates.words, frontier.bytes() + 2 * positions.bytes())?;
        if let Some(starts) = self.starts.afterstates.get(&sum) {
            sweeper.collect_boards(&starts.boards, &afterstates)?;
        }
        let (won, lost) = sweeper.collect_afterstates(&positions, &afterstates)?;
        let (afterstates, written) = rayon::join(|| afterstates.finish(), || trail.append(&positions, Side::Positions));
        written?;

        let size = |layer: &Layer| SetSize { boards: layer.len() as u64, words: layer.words.len() as u64 };
        let survey = LayerSurvey { sum, positions: size(&positions), afterstates: size(&afterstates), won, lost };
        trail.layers.extend((survey.boards() > 0).then_some(survey));
        trail.top_exponent =
            sweeper.workers.all().map(|worker| worker.batch.top_exponent).fold(trail.top_exponent, u8::max);
        frontier.afterstates[1] = std::mem::replace(&mut frontier.afterstates[0], afterstates);
        frontier.unwritten = true;
        Ok(survey.positions.boards)
    }

    fn check_scratch_space(&self, sum: u32, bytes: u64) -> Result<()> {
        match self.folder.free_disk() {
            free if free >= bytes + DISK_RESERVE => Ok(()),
            free => {
                let advice =
                    "later layers need more; the work is saved, so free some space and run the same command again";
                Err(not_enough_disk(format_args!("layer {sum}"), (bytes + DISK_RESERVE) as f64, free, advice))
            }
        }
    }
}

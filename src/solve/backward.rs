//! The backward pass: every board's value, from the last layer to the first.

use super::{
    Repair, Solver, check_precision,
    checkpoint::{self, Frontier, ValuedPositions},
    forward::DISK_RESERVE,
    plan,
    trail::{LayerSurvey, Side, Trail},
};
use crate::control::not_enough_disk;
use crate::error::Result;
use crate::layer::Layer;
use crate::store::{Block, Part, PartDescription, Scale, TableKind, TableWriter, word_block};
use std::{
    thread::{self, ScopedJoinHandle},
    time::{Duration, Instant},
};

/// After a request to stop, the file in hand gets this long to be finished.
const FINISHING_GRACE: Duration = Duration::from_secs(3);

/// A file that is being made durable behind the computation.
type Commit<'scope> = Option<ScopedJoinHandle<'scope, Result<()>>>;

fn wait_for(commit: &mut Commit) -> Result<()> {
    commit.take().map_or(Ok(()), |thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

fn read_both(trail: &Trail, layer: Option<&LayerSurvey>) -> Result<(Layer, Layer)> {
    let Some(layer) = layer else { return Ok(Default::default()) };
    Ok((trail.read(layer.sum, Side::Positions)?, trail.read(layer.sum, Side::Afterstates)?))
}

impl Solver<'_> {
    /// Writes the solution, or repairs some of its files.
    pub(super) fn backward(&self, trail: &Trail, repair: Option<Repair>) -> Result<()> {
        let saved = checkpoint::find(self.folder, &self.sweeper.kernel.layout);
        let precision =
            saved.as_ref().map(|(checkpoint, _)| checkpoint.precision).or(self.options.precision).unwrap_or_default();
        check_precision(self.folder, precision, self.options.precision)?;
        self.job.check_memory(plan::peak_memory(trail, precision), "the forward pass is saved; the backward pass")?;
        let scale = self.scale(trail, precision)?;
        let mut parts =
            repair.map_or_else(|| plan::parts(&trail.layers, scale), |repair| repair.solution.summary.parts.clone());
        let only = repair.map(|repair| repair.parts);
        let is_written = |part: &Part| self.folder.solution_path().join(part.file_name()).exists();
        let saved = saved.filter(|(checkpoint, _)| {
            parts.iter().filter(|part| part.first_sum >= checkpoint.done_from).all(is_written)
        });

        let mut frontier = Frontier::default();
        if let Some((checkpoint, table)) = saved {
            self.job.note(format!("resuming the backward pass below layer {}", checkpoint.done_from));
            frontier = Frontier::restore(&checkpoint, &table, trail, &self.sweeper)?;
            parts.retain(|part| part.first_sum < checkpoint.done_from);
        }
        if let Some(only) = only {
            parts.retain(|part| only.iter().any(|wanted| wanted.first_sum <= part.first_sum));
        }
        self.write_parts(trail, &parts, only, &mut frontier)?;
        if only.is_none() {
            self.folder.write_summary(&self.summary(trail, scale, frontier.start.mean(scale.chance)))?;
        }
        Ok(())
    }

    fn write_parts(&self, trail: &Trail, parts: &[Part], only: Option<&[Part]>, frontier: &mut Frontier) -> Result<()> {
        thread::scope(|scope| {
            let (mut commit, mut saved_at) = (None, Instant::now());
            for (below, part) in parts.iter().enumerate().rev() {
                let wanted = only.is_none_or(|only| only.contains(part));
                let writer = wanted.then(|| {
                    TableWriter::create_in(&self.folder.solution_path(), TableKind::Layers, self.folder.fingerprint)
                });
                let mut writer = writer.transpose()?;
                self.value_part(trail, part, frontier, &mut writer)?;
                wait_for(&mut commit)?;
                let description = PartDescription::new(part, &self.sweeper.kernel.layout);
                commit = writer.map(|writer| scope.spawn(move || writer.commit(&part.file_name(), &description)));

                let Some(next) = parts[..below].last() else { break };
                let go_on = self.job.check_stop().and_then(|()| self.check_disk(trail, next, frontier));
                if only.is_none() && (go_on.is_err() || saved_at.elapsed() >= self.options.checkpoint_interval) {
                    wait_for(&mut commit)?;
                    if self.folder.free_disk() > frontier.stored_bytes() {
                        frontier.save(self.folder, trail, part.scale.precision, part.first_sum, self.job)?;
                    }
                    saved_at = Instant::now();
                }
                go_on?;
            }
            wait_for(&mut commit)
        })
    }

    /// Fails while there is still room for a checkpoint.
    fn check_disk(&self, trail: &Trail, next: &Part, frontier: &Frontier) -> Result<()> {
        let raw_bytes = |first_sum: u32| -> u64 {
            let layers = trail.layers.iter().filter(|layer| (first_sum..=next.last_sum).contains(&layer.sum));
            layers
                .map(|layer| {
                    layer.afterstates.boards * next.scale.precision.bytes() as u64 + 10 * layer.afterstates.words
                })
                .sum()
        };
        let (reserve, free) = (2 * frontier.stored_bytes() + DISK_RESERVE, self.folder.free_disk());
        if free >= raw_bytes(next.first_sum) + reserve {
            return Ok(());
        }
        let advice = "the work is saved, so free some space and run the same command again";
        Err(not_enough_disk("at most, the rest of the solve", (raw_bytes(0) + reserve) as f64, free, advice))
    }

    /// Values the layers of one file. Reading, indexing, compressing and writing run beside the two sweeps.
    fn value_part(
        &self,
        trail: &Trail,
        part: &Part,
        frontier: &mut Frontier,
        writer: &mut Option<TableWriter>,
    ) -> Result<()> {
        let total = trail.layers.iter().map(|layer| layer.positions.boards).sum();
        let mut done =
            trail.layers.iter().filter(|layer| layer.sum > part.last_sum).map(|layer| layer.positions.boards).sum();
        let mut layers =
            trail.layers.iter().rev().filter(|layer| (part.first_sum..=part.last_sum).contains(&layer.sum));
        let (mut positions, mut afterstates) = read_both(trail, layers.next())?;
        let (scale, mut unwritten) = (writer.is_some().then_some(part.scale), Vec::new());
        let mut write = |blocks: Vec<Block>| writer.as_mut().map_or(Ok(()), |writer| writer.append(&blocks));
        while !(positions.is_empty() && afterstates.is_empty()) {
            let sum = positions.sum;
            let (values, (index, written)) = rayon::join(
                || {
                    self.sweeper.afterstate_values(
                        &afterstates,
                        [frontier.at(sum + 2), frontier.at(sum + 4)],
                        FINISHING_GRACE,
                    )
                },
                || (self.sweeper.index(&afterstates), write(unwritten)),
            );
            let values = written.and(values)?;
            frontier.layers.retain(|layer| layer.sum == sum + 2);

            let next = layers.next();
            let compress =
                |scale: Scale| word_block::encode(TableKind::Layers, sum, &afterstates.words, Some((&values, scale)));
            let (position_values, (blocks, (position_index, next))) = rayon::join(
                || self.sweeper.position_values(&positions, (&index, &values), FINISHING_GRACE),
                || rayon::join(|| scale.map(compress), || (self.sweeper.index(&positions), read_both(trail, next))),
            );
            let valued = ValuedPositions { sum, index: position_index, values: position_values? };

            for (starts, index, values) in
                [(&self.starts.positions, &valued.index, &valued.values), (&self.starts.afterstates, &index, &values)]
            {
                for (&board, &chance) in
                    starts.get(&sum).iter().flat_map(|starts| starts.boards.iter().zip(&starts.chances))
                {
                    frontier.start.add(values[index.index_of(&self.sweeper.numbering, board)], chance);
                }
            }
            done += positions.len() as u64;
            self.job.progress("backward", done, total);
            frontier.layers.push(valued);
            unwritten = blocks.unwrap_or_default();
            (positions, afterstates) = next?;
        }
        write(unwritten)
    }
}

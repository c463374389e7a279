//! The backward pass: every board's value, from the last layer to the first.
//!
//! A layer's afterstates get their values from the positions two and four above it, and its positions from its own
//! afterstates. Only afterstates are written. Checkpoints fall between files, so they never move a file's bounds.

use super::{
    Solver,
    frontier::{self, Checkpoint, Frontier, ValuedLayer},
    plan,
    trail::{LayerSurvey, Trail},
};
use crate::container::{Block, Writer, atomic};
use crate::error::Result;
use crate::layer::Layer;
use crate::solve::{Repair, committer::Committer, scratch::Saved};
use crate::store::{
    FileKind, Part, Precision, Scale, Side,
    bitmap::{PartDescription, word_block},
};
use std::{thread, time::Duration};

/// After a request to stop, the file in hand gets this long to be finished.
const FINISHING_GRACE: Duration = Duration::from_secs(3);

/// Writes the solution, or repairs some of its files.
pub fn run(solver: &Solver, trail: &Trail, precision: Precision, repair: Option<Repair>) -> Result<()> {
    let session = solver.session;
    let saved = frontier::find_checkpoint(&session.scratch, &solver.sweeper.kernel.layout)?;
    session.job.check_memory(plan::peak_memory(trail, precision), "the forward pass is saved; the backward pass")?;

    let scale = plan::scale(solver, trail, precision)?;
    let mut parts = match repair {
        Some(repair) => repair.table.parts().to_vec(),
        None => plan::parts(trail.layers(), scale),
    };
    let mut pass = Backward { solver, trail, repair, frontier: Frontier::default(), positions_done: 0 };
    if let Some(saved) = saved {
        pass.resume(&saved, &mut parts)?;
    }
    if let Some(repair) = repair {
        // Nothing below the lowest damaged file is needed.
        parts.retain(|part| repair.parts.iter().any(|damaged| damaged.first_sum <= part.first_sum));
    }
    thread::scope(|scope| pass.write_parts(&parts, Committer::new(scope)))?;
    if repair.is_none() {
        session.check_lock()?;
        plan::summary(solver, trail, scale, pass.frontier.start.mean(scale.chance)).write(session.folder)?;
    }
    Ok(())
}

/// Both sides of one layer, as the forward pass found them.
struct Boards {
    positions: Layer,
    afterstates: Layer,
}

/// The file that a part's layers go to. Its blocks wait here, to be written beside the next sweep.
struct Output {
    writer: Writer,
    scale: Scale,
    unwritten: Vec<Block>,
}

impl Output {
    fn catch_up(&mut self) -> Result<()> {
        self.writer.append(&std::mem::take(&mut self.unwritten))
    }
}

struct Backward<'a> {
    solver: &'a Solver<'a>,
    trail: &'a Trail<'a>,
    repair: Option<Repair<'a>>,
    frontier: Frontier,
    positions_done: u64,
}

impl<'a> Backward<'a> {
    /// Takes up a checkpoint and drops the parts above it, unless one of those still has to be written.
    fn resume(&mut self, saved: &Saved<Checkpoint>, parts: &mut Vec<Part>) -> Result<()> {
        let session = self.solver.session;
        let done_from = saved.state.done_from;
        for part in parts.iter().filter(|part| part.first_sum >= done_from) {
            let is_done = match self.repair {
                Some(repair) => !repair.parts.contains(part),
                None => saved.state.wrote_every_file && atomic::exists(&part.path_in(session.folder))?,
            };
            if !is_done {
                return Ok(());
            }
        }
        session.job.note(format!("resuming the backward pass below layer {done_from}"));
        self.frontier = Frontier::restore(saved, self.trail, self.solver)?;
        let layers_done = self.trail.layers().iter().filter(|layer| layer.sum >= done_from);
        self.positions_done = layers_done.map(|layer| layer.positions.boards).sum();
        parts.retain(|part| part.first_sum < done_from);
        Ok(())
    }

    fn write_parts<'scope>(&mut self, parts: &[Part], mut committer: Committer<'scope, '_>) -> Result<()>
    where
        'a: 'scope,
    {
        let session = self.solver.session;
        for (number, &part) in parts.iter().enumerate().rev() {
            let mut output = self.open_output(&part)?;
            self.value_part(&part, &mut output)?;
            if let Some(Output { writer, .. }) = output {
                let description = PartDescription::new(&part, &self.solver.sweeper.kernel.layout);
                committer.start(move || session.commit(writer, &part.file_name(), &description))?;
            }

            let Some(next) = parts[..number].last() else { break };
            let go_on = session.job.check_stop().and_then(|()| self.check_disk(next));
            session.checkpoint(go_on, self.frontier.checkpoint_bytes(), || {
                committer.wait()?;
                self.trail.sync()?;
                self.frontier.save(self.solver, part.first_sum, self.repair.is_none())
            })?;
        }
        committer.wait()
    }

    /// `None` for a sound file that a repair only passes through.
    fn open_output(&self, part: &Part) -> Result<Option<Output>> {
        if self.repair.is_some_and(|repair| !repair.parts.contains(part)) {
            return Ok(None);
        }
        let folder = self.solver.session.folder;
        let writer = FileKind::Layers.create(folder, &folder.solution_path())?;
        Ok(Some(Output { writer, scale: part.scale, unwritten: Vec::new() }))
    }

    /// Fails while there is still room for a checkpoint beside the last one.
    fn check_disk(&self, next: &Part) -> Result<()> {
        let bytes_from = |first_sum: u32| {
            let layers = self.trail.layers().iter().filter(|layer| (first_sum..=next.last_sum).contains(&layer.sum));
            let raw_bytes: u64 = layers.map(|layer| plan::raw_bytes(layer, next.scale.precision)).sum();
            raw_bytes + 2 * self.frontier.checkpoint_bytes()
        };
        self.solver.session.check_disk(bytes_from(next.first_sum), "at most, the rest of the solve", bytes_from(0))
    }

    /// Values the layers of one file, from the top down. Neither sweep keeps every thread busy on a small layer, so
    /// each has the reading, indexing, compressing and writing that it does not depend on run beside it.
    fn value_part(&mut self, part: &Part, output: &mut Option<Output>) -> Result<()> {
        let trail = self.trail;
        let total = trail.positions();
        let mut layers = trail.layers().iter().rev().filter(|layer| part.holds(layer.sum));
        let mut in_hand = self.read(layers.next())?;
        while let Some(boards) = in_hand {
            let afterstates = self.value_afterstates(&boards.afterstates, output)?;
            // The layer four above is of no more use, and its memory is needed.
            self.frontier.layers.retain(|layer| layer.sum == afterstates.sum + 2);

            let (positions, read_ahead) = rayon::join(
                || self.value_positions(&boards.positions, &afterstates),
                || self.compress_and_read_ahead(&boards.afterstates, &afterstates.values, output, layers.next()),
            );
            let positions = positions?;
            in_hand = read_ahead?;

            self.add_starts(Side::Positions, &positions);
            self.add_starts(Side::Afterstates, &afterstates);
            self.positions_done += positions.values.len() as u64;
            self.solver.session.job.progress("backward", self.positions_done, total);
            self.frontier.layers.push(positions);
        }
        output.as_mut().map_or(Ok(()), Output::catch_up)
    }

    fn read(&self, layer: Option<&LayerSurvey>) -> Result<Option<Boards>> {
        let Some(layer) = layer else { return Ok(None) };
        let positions = self.trail.read(layer.sum, Side::Positions)?;
        let afterstates = self.trail.read(layer.sum, Side::Afterstates)?;
        Ok(Some(Boards { positions, afterstates }))
    }

    /// The first sweep. The blocks of the layer above are written meanwhile.
    fn value_afterstates(&self, afterstates: &Layer, output: &mut Option<Output>) -> Result<ValuedLayer> {
        let sweeper = &self.solver.sweeper;
        let sum = afterstates.sum;
        let above = [self.frontier.at(sum + 2), self.frontier.at(sum + 4)];
        let sweep = || sweeper.afterstate_values(afterstates, above, FINISHING_GRACE);
        let write_and_index = || {
            output.as_mut().map_or(Ok(()), Output::catch_up)?;
            Result::Ok(sweeper.index(afterstates))
        };
        let (values, index) = rayon::join(sweep, write_and_index);
        Ok(ValuedLayer { sum, index: index?, values: values? })
    }

    /// The second sweep.
    fn value_positions(&self, positions: &Layer, afterstates: &ValuedLayer) -> Result<ValuedLayer> {
        let sweeper = &self.solver.sweeper;
        let sweep = || sweeper.position_values(positions, (&afterstates.index, &afterstates.values), FINISHING_GRACE);
        let (values, index) = rayon::join(sweep, || sweeper.index(positions));
        Ok(ValuedLayer { sum: positions.sum, index, values: values? })
    }

    fn compress_and_read_ahead(
        &self,
        afterstates: &Layer,
        values: &[f64],
        output: &mut Option<Output>,
        next: Option<&LayerSurvey>,
    ) -> Result<Option<Boards>> {
        let compress = || {
            if let Some(output) = output {
                output.unwritten = word_block::encode_valued(afterstates, values, output.scale);
            }
        };
        let ((), read_ahead) = rayon::join(compress, || self.read(next));
        read_ahead
    }

    fn add_starts(&mut self, side: Side, layer: &ValuedLayer) {
        let Some(starts) = self.solver.starts.at(side, layer.sum) else { return };
        for (&board, &chance) in starts.boards.iter().zip(&starts.chances) {
            let index = layer.index.index_of(&self.solver.sweeper.numbering, board);
            self.frontier.start.add(layer.values[index], chance);
        }
    }
}

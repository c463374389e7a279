//! The backward pass: every board's value, from the last layer to the first.
//!
//! A layer's afterstates get their values from the positions two and four above it, and its positions from its own
//! afterstates. So only the positions of two layers are held, and only afterstates are written.

use super::{
    Solver, plan, scratch_context,
    trail::{LayerSurvey, Trail},
};
use crate::engine::bitmap::model::{IndexedLayer, Layer};
use crate::engine::bitmap::table::{PartDescription, word_block};
use crate::engine::run::{backward::Pass, start_value::StartValue};
use crate::rules::kernel::machine::zeroed;
use crate::storage::container::{Block, Container, Writer};
use crate::storage::{Encoding, FileKind, Part, Scale, Side, scratch};
use crate::sys::control::FINISHING_GRACE;
use crate::sys::error::Result;

/// Both sides of one layer, as the forward pass found them.
struct Boards {
    positions: Layer,
    afterstates: Layer,
}

/// One side of a layer, with a value for each board.
struct ValuedLayer {
    sum: u32,
    index: IndexedLayer,
    values: Vec<f64>,
}

/// The file that a part's layers go to. Its blocks wait here, to be written beside the next sweep.
struct PartWriter<'a> {
    writer: &'a mut Writer,
    scale: Scale,
    unwritten: Vec<Block>,
}

impl PartWriter<'_> {
    fn catch_up(&mut self) -> Result<()> {
        self.writer.append(&std::mem::take(&mut self.unwritten))
    }
}

pub struct Backward<'a> {
    solver: &'a Solver<'a>,
    trail: &'a Trail<'a>,
    encoding: Encoding,
    /// The positions of the lowest layer done, and of the one two above it.
    frontier: Vec<ValuedLayer>,
    start: StartValue,
    positions_done: u64,
}

impl Pass for Backward<'_> {
    type Description = PartDescription;

    fn file_kind(&self) -> FileKind {
        FileKind::CompactLayers
    }

    fn context(&self) -> String {
        scratch_context(&self.solver.sweeper.kernel.layout)
    }

    fn description(&self, part: &Part) -> PartDescription {
        PartDescription::new(part, &self.solver.sweeper.kernel.layout, self.encoding)
    }

    /// Neither sweep keeps every thread busy on a small layer, so each has the reading, indexing, compressing and
    /// writing that it does not depend on run beside it.
    fn value_part(&mut self, part: &Part, writer: Option<&mut Writer>) -> Result<()> {
        let output = &mut writer.map(|writer| PartWriter { writer, scale: part.scale, unwritten: Vec::new() });
        let trail = self.trail;
        let total = trail.positions();
        let mut layers = trail.layers().iter().rev().filter(|layer| part.holds(layer.sum));
        let mut in_hand = self.read(layers.next())?;
        while let Some(boards) = in_hand {
            let afterstates = self.value_afterstates(&boards.afterstates, output)?;
            // The layer four above is of no more use, and its memory is needed.
            self.frontier.retain(|layer| layer.sum == afterstates.sum + 2);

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
            self.frontier.push(positions);
        }
        output.as_mut().map_or(Ok(()), PartWriter::catch_up)
    }

    fn raw_bytes(&self, first_sum: u32, last_sum: u32) -> u64 {
        let layers = self.trail.layers().iter().filter(|layer| (first_sum..=last_sum).contains(&layer.sum));
        layers.map(|layer| plan::raw_bytes(layer, self.encoding.precision)).sum()
    }

    fn checkpoint_bytes(&self) -> u64 {
        self.frontier.iter().map(|layer| size_of_val(layer.values.as_slice()) as u64).sum()
    }

    fn start(&mut self) -> &mut StartValue {
        &mut self.start
    }

    /// Only the values are saved, at full precision. Their boards are in the trail, which must then be durable too.
    fn save(&self, writer: &mut Writer) -> Result<()> {
        self.trail.sync()?;
        for layer in &self.frontier {
            scratch::append_numbers(writer, layer.sum, &layer.values, self.solver.session.job)?;
        }
        Ok(())
    }

    fn restore(&mut self, checkpoint: &[Container], done_from: u32) -> Result<()> {
        let layers_done = self.trail.layers().iter().filter(|layer| layer.sum >= done_from);
        self.positions_done = layers_done.clone().map(|layer| layer.positions.boards).sum();
        for layer in layers_done.filter(|layer| layer.sum <= done_from + 2) {
            let positions = self.trail.read(layer.sum, Side::Positions)?;
            let mut values = zeroed(positions.len());
            scratch::read_numbers(&checkpoint[0], layer.sum, &mut values)?;
            self.frontier.push(ValuedLayer { sum: layer.sum, index: self.solver.sweeper.index(&positions), values });
        }
        Ok(())
    }
}

impl<'a> Backward<'a> {
    pub fn new(solver: &'a Solver, trail: &'a Trail, encoding: Encoding) -> Self {
        Self { solver, trail, encoding, frontier: Vec::new(), start: StartValue::default(), positions_done: 0 }
    }

    fn positions_at(&self, sum: u32) -> Option<(&IndexedLayer, &[f64])> {
        let layer = self.frontier.iter().find(|layer| layer.sum == sum)?;
        Some((&layer.index, &layer.values))
    }

    fn read(&self, layer: Option<&LayerSurvey>) -> Result<Option<Boards>> {
        let Some(layer) = layer else { return Ok(None) };
        let positions = self.trail.read(layer.sum, Side::Positions)?;
        let afterstates = self.trail.read(layer.sum, Side::Afterstates)?;
        Ok(Some(Boards { positions, afterstates }))
    }

    /// The first sweep. The blocks of the layer above are written meanwhile.
    fn value_afterstates(&self, afterstates: &Layer, output: &mut Option<PartWriter>) -> Result<ValuedLayer> {
        let sweeper = &self.solver.sweeper;
        let sum = afterstates.sum;
        let above = [self.positions_at(sum + 2), self.positions_at(sum + 4)];
        let sweep = || sweeper.afterstate_values(afterstates, above, FINISHING_GRACE);
        let write_and_index = || {
            output.as_mut().map_or(Ok(()), PartWriter::catch_up)?;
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
        output: &mut Option<PartWriter>,
        next: Option<&LayerSurvey>,
    ) -> Result<Option<Boards>> {
        let compress = || {
            if let Some(output) = output {
                output.unwritten =
                    word_block::encode_valued(afterstates, values, output.scale, self.encoding.thinning.floor);
            }
        };
        let ((), read_ahead) = rayon::join(compress, || self.read(next));
        read_ahead
    }

    fn add_starts(&mut self, side: Side, layer: &ValuedLayer) {
        let Some(starts) = self.solver.starts.at(side, layer.sum) else { return };
        for (&board, &chance) in starts.boards.iter().zip(&starts.chances) {
            let index = layer.index.index_of(&self.solver.sweeper.numbering, board);
            self.start.add(layer.values[index], chance);
        }
    }
}

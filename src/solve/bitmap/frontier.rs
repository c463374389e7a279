//! All that the backward pass needs of the layers above it, and the checkpoint that saves this at full precision.

use super::{Solver, scratch_context, trail::Trail};
use crate::error::Result;
use crate::kernel::{Layout, machine::zeroed};
use crate::layer::IndexedLayer;
use crate::solve::{
    scratch::{self, Saved, Scratch, Stamped},
    start_value::StartValue,
};
use crate::store::Side;
use serde::{Deserialize, Serialize};

const FILE_NAME: &str = "backward.tbl";

/// One side of a layer, with a value for each board.
pub struct ValuedLayer {
    pub sum: u32,
    pub index: IndexedLayer,
    pub values: Vec<f64>,
}

#[derive(Default)]
pub struct Frontier {
    /// The positions of the two lowest layers done.
    pub layers: Vec<ValuedLayer>,
    /// Of the starts in all the layers done.
    pub start: StartValue,
}

/// The description of a checkpoint. Its blocks hold the frontier's values, a group for each layer.
#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    /// Every layer from this sum up is valued.
    pub done_from: u32,
    /// False for a repair of some files, which skips the others and so cannot vouch for them.
    pub wrote_every_file: bool,
    sums: Vec<u32>,
    start: StartValue,
}

pub fn find_checkpoint(scratch: &Scratch, layout: &Layout) -> Result<Option<Saved<Checkpoint>>> {
    scratch.find(FILE_NAME, &scratch_context(layout))
}

impl Frontier {
    pub fn at(&self, sum: u32) -> Option<(&IndexedLayer, &[f64])> {
        let layer = self.layers.iter().find(|layer| layer.sum == sum)?;
        Some((&layer.index, &layer.values))
    }

    pub fn checkpoint_bytes(&self) -> u64 {
        self.layers.iter().map(|layer| size_of_val(layer.values.as_slice()) as u64).sum()
    }

    /// The files that were written must be durable first, and so must the trail.
    pub fn save(&self, solver: &Solver, done_from: u32, wrote_every_file: bool) -> Result<()> {
        let session = solver.session;
        let mut writer = session.scratch.create()?;
        for layer in &self.layers {
            scratch::append_numbers(&mut writer, layer.sum, &layer.values, session.job)?;
        }
        let sums = self.layers.iter().map(|layer| layer.sum).collect();
        let checkpoint = Checkpoint { done_from, wrote_every_file, sums, start: self.start };
        session.commit(writer, FILE_NAME, &Stamped::new(&scratch_context(&solver.sweeper.kernel.layout), checkpoint))
    }

    /// The boards come from the trail, and only their values from the checkpoint.
    pub fn restore(saved: &Saved<Checkpoint>, trail: &Trail, solver: &Solver) -> Result<Self> {
        let mut layers = Vec::new();
        for &sum in &saved.state.sums {
            let positions = trail.read(sum, Side::Positions)?;
            let mut values = zeroed(positions.len());
            scratch::read_numbers(&saved.file, sum, &mut values)?;
            layers.push(ValuedLayer { sum, index: solver.sweeper.index(&positions), values });
        }
        Ok(Self { layers, start: saved.state.start })
    }
}

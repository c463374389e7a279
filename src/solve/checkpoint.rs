//! The backward pass's frontier, and saving it at full precision.

use super::{
    scratch_path, scratch_stamp,
    starts::StartValue,
    trail::{Side, Trail},
};
use crate::control::Job;
use crate::error::Result;
use crate::kernel::{Layout, machine::zeroed};
use crate::layer::{IndexedLayer, Sweeper};
use crate::store::{Block, Folder, Precision, Scale, Table, TableKind, TableWriter, atomic};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use std::time::Duration;

const FILE_NAME: &str = "backward.tbl";
const BLOCK_VALUES: usize = 1 << 15;

/// After a request to stop, a checkpoint that is still being written by now is given up.
const SAVING_GRACE: Duration = Duration::from_secs(6);

pub struct ValuedPositions {
    pub sum: u32,
    pub index: IndexedLayer,
    pub values: Vec<f64>,
}

/// All that the layers below need of those above.
#[derive(Default)]
pub struct Frontier {
    /// The two lowest layers done.
    pub layers: Vec<ValuedPositions>,
    pub start: StartValue,
}

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    stamp: String,
    pub precision: Precision,
    /// Every file from this sum up is durable.
    pub done_from: u32,
    sums: Vec<u32>,
    start: StartValue,
}

impl Frontier {
    pub fn at(&self, sum: u32) -> Option<(&IndexedLayer, &[f64])> {
        self.layers.iter().find(|layer| layer.sum == sum).map(|layer| (&layer.index, layer.values.as_slice()))
    }

    pub fn stored_bytes(&self) -> u64 {
        self.layers.iter().map(|layer| 8 * layer.values.len() as u64).sum()
    }

    pub fn save(&self, folder: &Folder, trail: &Trail, precision: Precision, done_from: u32, job: &Job) -> Result<()> {
        trail.sync()?;
        let mut writer = TableWriter::create_in(&scratch_path(folder), TableKind::Scratch, folder.fingerprint)?;
        for layer in &self.layers {
            let blocks: Vec<(usize, &[f64])> = layer.values.chunks(BLOCK_VALUES).enumerate().collect();
            for stretch in blocks.chunks(4 * job.threads) {
                job.check_stop_after(SAVING_GRACE)?;
                let block = |&(number, values): &(usize, &[f64])| {
                    let mut raw = Vec::new();
                    Scale::UNROUNDED_SCORE.encode(values, &mut raw);
                    Block::new(TableKind::Scratch, layer.sum, number as u64, &raw)
                };
                writer.append(&stretch.par_iter().map(block).collect::<Vec<_>>())?;
            }
        }
        let sums = self.layers.iter().map(|layer| layer.sum).collect();
        writer.commit(
            FILE_NAME,
            &Checkpoint { stamp: trail.stamp.clone(), precision, done_from, sums, start: self.start },
        )
    }

    pub fn restore(checkpoint: &Checkpoint, table: &Table, trail: &Trail, sweeper: &Sweeper) -> Result<Self> {
        let restore_layer = |&sum: &u32| {
            let positions = trail.read(sum, Side::Positions)?;
            let (mut values, blocks) = (zeroed::<f64>(positions.len()), table.group(sum));
            if blocks.len() != values.len().div_ceil(BLOCK_VALUES) {
                return Err(table.damaged(format_args!("layer {sum} is incomplete")));
            }
            for (values, block) in values.chunks_mut(BLOCK_VALUES).zip(blocks) {
                let raw = Some(table.read(block)?)
                    .filter(|raw| raw.len() == 8 * values.len())
                    .ok_or_else(|| table.malformed(block))?;
                values
                    .iter_mut()
                    .enumerate()
                    .for_each(|(index, value)| *value = Scale::UNROUNDED_SCORE.decode(&raw, index));
                table.release();
            }
            Ok(ValuedPositions { sum, index: sweeper.index(&positions), values })
        };
        Ok(Self { layers: checkpoint.sums.iter().map(restore_layer).collect::<Result<_>>()?, start: checkpoint.start })
    }
}

/// The last checkpoint, if there is one that this release can read.
pub fn find(folder: &Folder, layout: &Layout) -> Option<(Checkpoint, Table)> {
    let table = Table::open(&scratch_path(folder).join(FILE_NAME), TableKind::Scratch, folder.fingerprint).ok()?;
    let checkpoint: Checkpoint = table.description().ok()?;
    (checkpoint.stamp == scratch_stamp(layout)).then_some((checkpoint, table))
}

pub fn remove(folder: &Folder) -> Result<()> {
    atomic::remove_if_there(&scratch_path(folder).join(FILE_NAME))
}

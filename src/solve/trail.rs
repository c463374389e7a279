//! What the forward pass leaves for the backward pass: every layer's boards, in scratch files.
//!
//! Each file is a checkpoint. It says where the next one starts, so a resumed solve follows the chain.

use super::scratch_path;
use crate::error::Result;
use crate::layer::Layer;
use crate::store::{Folder, Table, TableKind, TableWriter, atomic, word_block};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Positions,
    Afterstates,
}

/// Tile sums are even, which leaves a bit for the side.
fn group(sum: u32, side: Side) -> u32 {
    sum + side as u32
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct SetSize {
    pub boards: u64,
    pub words: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct LayerSurvey {
    pub sum: u32,
    /// Won positions included.
    pub positions: SetSize,
    pub afterstates: SetSize,
    pub won: u64,
    pub lost: u64,
}

impl LayerSurvey {
    pub fn boards(&self) -> u64 {
        self.positions.boards + self.afterstates.boards
    }
}

#[derive(Serialize, Deserialize)]
struct Stretch {
    stamp: String,
    layers: Vec<LayerSurvey>,
    top_exponent: u8,
    /// None once the pass is over.
    next_sum: Option<u32>,
}

pub struct Trail<'a> {
    folder: &'a Folder,
    pub stamp: String,
    /// Each file, by the sum that it starts from.
    files: Vec<(u32, Table)>,
    pub layers: Vec<LayerSurvey>,
    pub top_exponent: u8,
    /// The sum from which nothing is saved yet, or `None` once the pass is over.
    pub unsaved_from: Option<u32>,
    writer: Option<TableWriter>,
}

fn file_name(first_sum: u32) -> String {
    format!("forward-{first_sum:06}.tbl")
}

impl<'a> Trail<'a> {
    /// Takes up the files that can be read, from the first on.
    pub fn resume(folder: &'a Folder, stamp: String) -> Self {
        let mut trail = Self {
            folder,
            stamp,
            files: Vec::new(),
            layers: Vec::new(),
            top_exponent: 0,
            unsaved_from: Some(0),
            writer: None,
        };
        while let Some(first_sum) = trail.unsaved_from {
            let Ok((stretch, table)) = trail.open(first_sum) else { break };
            if stretch.stamp != trail.stamp || stretch.next_sum.is_some_and(|next| next <= first_sum) {
                break;
            }
            trail.files.push((first_sum, table));
            trail.layers.extend(stretch.layers);
            (trail.top_exponent, trail.unsaved_from) = (stretch.top_exponent, stretch.next_sum);
        }
        trail
    }

    fn open(&self, first_sum: u32) -> Result<(Stretch, Table)> {
        let table = Table::open(
            &scratch_path(self.folder).join(file_name(first_sum)),
            TableKind::Scratch,
            self.folder.fingerprint,
        )?;
        Ok((table.description()?, table))
    }

    pub fn append(&mut self, layer: &Layer, side: Side) -> Result<()> {
        let mut writer = self.take_writer()?;
        writer.append(&word_block::encode(TableKind::Scratch, group(layer.sum, side), &layer.words, None))?;
        self.writer = Some(writer);
        Ok(())
    }

    fn take_writer(&mut self) -> Result<TableWriter> {
        self.writer.take().map_or_else(
            || TableWriter::create_in(&scratch_path(self.folder), TableKind::Scratch, self.folder.fingerprint),
            Ok,
        )
    }

    /// Saves the layers appended so far.
    pub fn save(&mut self, next_sum: Option<u32>) -> Result<()> {
        let Some(first_sum) = self.unsaved_from.filter(|&first_sum| Some(first_sum) != next_sum) else { return Ok(()) };
        let layers = self.layers[self.layers.partition_point(|layer| layer.sum < first_sum)..].to_vec();
        let stretch = Stretch { stamp: self.stamp.clone(), layers, top_exponent: self.top_exponent, next_sum };
        let (file, name) = (self.take_writer()?.finish(&stretch)?, file_name(first_sum));
        // A pass that ended before its first checkpoint is worth little, and the solve may end before the next.
        if first_sum == 0 && next_sum.is_none() {
            file.commit_without_sync(name)?
        } else {
            file.commit(name)?
        }
        self.files.push((first_sum, self.open(first_sum)?.1));
        self.unsaved_from = next_sum;
        Ok(())
    }

    /// Makes the whole trail durable, as a checkpoint of the backward pass needs.
    pub fn sync(&self) -> Result<()> {
        atomic::sync(&scratch_path(self.folder).join(file_name(0)))
    }

    /// A saved layer. It is empty where play never has this sum.
    pub fn read(&self, sum: u32, side: Side) -> Result<Layer> {
        match self.files.iter().rfind(|(first_sum, _)| *first_sum <= sum) {
            Some((_, table)) => Ok(word_block::read_layer(table, group(sum, side), sum, 0)?.0),
            None => Ok(Layer::new(sum, Vec::new())),
        }
    }

    pub fn survey(&self, sum: u32) -> LayerSurvey {
        self.layers
            .binary_search_by_key(&sum, |layer| layer.sum)
            .map_or(LayerSurvey { sum, ..Default::default() }, |index| self.layers[index])
    }
}

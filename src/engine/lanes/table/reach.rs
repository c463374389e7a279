//! Which of a lane table's boards games reach. It is a lane table of its own, in a folder inside the solution, whose
//! numbers are single bits. It has the won afterstates too.

use super::{LaneForm, LanePartDescription, LaneSummary, LaneTable, values::BLOCK_VALUES};
use crate::engine::lanes::model::reach::{Headcount, MarkedLayer, Marks};
use crate::rules::game::{Board, MAX_EXPONENT, tile_of};
use crate::storage::container::{Block, Compression, Container, Writer};
use crate::storage::{Folder, Precision, SUMMARY, Scale, Solved};
use crate::sys::error::Result;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

const WORD: usize = u64::BITS as usize;

/// The blocks that are compressed side by side.
const BLOCKS_AT_ONCE: usize = 4096;

/// The description of `solution/reach/summary.tbl`, which is written last.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReachSummary {
    #[serde(flatten)]
    pub lanes: LaneSummary,
    pub counts: Headcount,
}

/// The description of a file of layers in `solution/reach/`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ReachPartDescription {
    #[serde(flatten)]
    pub lanes: LanePartDescription,
    /// Of these layers and all below them.
    pub counts: Headcount,
}

pub struct ReachTable {
    pub(super) bits: LaneTable,
    counts: Headcount,
}

impl ReachTable {
    /// A number is 0 or 1.
    pub const SCALE: Scale = Scale { precision: Precision::Bits8, step_exponent: 0, chance: true };

    pub fn summary_path(folder: &Folder) -> PathBuf {
        LaneForm::REACH.directory(folder).join(SUMMARY)
    }

    /// `None` if the solution has none.
    pub fn open(folder: &Folder) -> Result<Option<Self>> {
        let path = Self::summary_path(folder);
        if !folder.has(&path)? {
            return Ok(None);
        }
        let file = LaneForm::REACH.summary.open(folder, &path)?;
        let ReachSummary { counts, .. } = file.description()?;
        if counts.top_exponent > MAX_EXPONENT {
            return Err(file.damaged("its counts are impossible"));
        }
        Ok(Some(Self { bits: LaneTable::open(folder, file, LaneForm::REACH)?, counts }))
    }

    pub fn has(&self, afterstate: &Board) -> Result<bool> {
        self.bits.spot_of(afterstate)?.map_or(Ok(false), |spot| Ok(self.bits.steps_at(spot)? == 1))
    }

    /// With the size of each.
    pub fn files(&self) -> Result<Vec<(PathBuf, u64)>> {
        let summary = &self.bits.summary_file;
        let mut files = vec![(summary.path().into(), summary.file_bytes())];
        for part in &self.bits.overview.parts {
            let file = self.bits.open_part(part)?;
            files.push((file.path().into(), file.file_bytes()));
        }
        Ok(files)
    }
}

impl Headcount {
    pub fn with_value(self, value: f64) -> Solved {
        let Self { positions, lost, afterstates, top_exponent } = self;
        Solved { value, positions, lost, afterstates, top_tile: tile_of(top_exponent) }
    }
}

impl LaneTable {
    /// With the counts and the reachability that the folder has for it.
    pub fn with_reach(mut self) -> Result<Self> {
        let reach = ReachTable::open(&self.overview.folder)?;
        self.overview.solved = reach.as_ref().map(|reach| reach.counts.with_value(self.overview.start_value));
        self.reach = reach.map(Box::new);
        Ok(self)
    }
}

/// The words of each group's first rows: its marks, their place there, their place in the layer, and their bits.
fn words_of(layer: &MarkedLayer) -> impl Iterator<Item = (&Marks, usize, usize, usize)> {
    let mut end = 0;
    layer.0.values().flat_map(move |(group, marks)| {
        let first = end;
        end += group.stored;
        (0..group.stored).step_by(WORD).map(move |place| (marks, place, first + place, WORD.min(group.stored - place)))
    })
}

fn stored_bits(layer: &MarkedLayer) -> usize {
    layer.0.values().map(|(group, _)| group.stored).sum()
}

/// Writes a finished layer.
pub fn append_marks(writer: &mut Writer, sum: u32, layer: &MarkedLayer) -> Result<()> {
    writer.append(&super::encode_groups(sum, layer.0.values().map(|&(group, _)| group)))?;
    let bits = stored_bits(layer);
    let joined = Marks::new(bits);
    words_of(layer).for_each(|(marks, place, in_layer, count)| joined.add_word(in_layer, marks.word_at(place, count)));
    let encode = |&first: &usize| {
        let end = bits.min(first + BLOCK_VALUES);
        let mut raw: Vec<u8> =
            (first..end).step_by(WORD).flat_map(|place| joined.word_at(place, WORD).to_le_bytes()).collect();
        raw.truncate((end - first).div_ceil(8));
        Block::new(Compression::Plain, sum, first as u64, &raw)
    };
    let firsts: Vec<usize> = (0..bits).step_by(BLOCK_VALUES).collect();
    firsts
        .chunks(BLOCKS_AT_ONCE)
        .try_for_each(|firsts| writer.append(&firsts.par_iter().map(encode).collect::<Vec<_>>()))
}

/// The inverse of [`append_marks`], into a blank layer.
pub fn read_marks(file: &Container, sum: u32, layer: &MarkedLayer) -> Result<()> {
    let bits = stored_bits(layer);
    let joined = Marks::new(bits);
    for first in (0..bits).step_by(BLOCK_VALUES) {
        joined.add_row(first, &read_bits(file, sum, first as u64, BLOCK_VALUES.min(bits - first))?);
    }
    words_of(layer).for_each(|(marks, place, in_layer, count)| marks.add_word(place, joined.word_at(in_layer, count)));
    Ok(())
}

/// The block of a layer that starts at the place `first`. It must have `count` bits.
pub(super) fn read_bits(file: &Container, sum: u32, first: u64, count: usize) -> Result<Vec<u32>> {
    let block = file.find(sum, first).ok_or_else(|| file.damaged(format_args!("layer {sum} lacks a block")))?;
    let raw = file.read(block)?;
    if raw.len() != count.div_ceil(8) {
        return Err(file.malformed(block));
    }
    Ok((0..count).map(|place| (raw[place / 8] >> (place % 8) & 1).into()).collect())
}

//! Writes a played table from the bottom up, and saves its place between files.
//!
//! The files are cut by what they hold, so the bytes do not depend on how the whole table was cut or obtained.

use super::visits::{Chances, Follower};
use crate::engine::bitmap::table::{Kept, LayerCounts, PartDescription, PlayedSummary, word_block};
use crate::engine::flow::Crowd;
use crate::engine::run::{purpose::Purpose, session::Session};
use crate::storage::container::{Writer, atomic};
use crate::storage::{
    Encoding, FileKind, Part, Table,
    scratch::{self, Stamped},
};
use crate::sys::error::Result;
use serde::{Deserialize, Serialize};

pub const CHECKPOINT: &str = "played.tbl";

/// A file is ended once it has one in this many of the whole table's values, within these limits.
const PART_SHARE: u64 = 64;
const MIN_PART_VALUES: u64 = 1 << 8;
const MAX_PART_VALUES: u64 = 1 << 22;

/// What a layer takes in a description, at the most.
const BYTES_PER_LAYER: u64 = 256;

#[derive(Serialize, Deserialize)]
struct PlayedCheckpoint {
    kept: Kept,
    /// The tile sum and the length of each list of afterstates that follows. Its boards are the group with that sum, and
    /// their chances the next.
    crowds: Vec<(u32, usize)>,
}

struct OpenPart {
    writer: Writer,
    first_sum: u32,
    values: u64,
}

pub struct Keeper<'a> {
    session: &'a Session<'a>,
    encoding: Encoding,
    purpose: Purpose<'a>,
    /// Whatever the meaning of a checkpoint depends on.
    context: String,
    follower: Follower<'a>,
    kept: Kept,
    open: Option<OpenPart>,
}

impl<'a> Keeper<'a> {
    /// Takes up a checkpoint, if there is one whose files are all there.
    pub fn resume(
        session: &'a Session<'a>,
        whole: &dyn Table,
        encoding: Encoding,
        purpose: Purpose<'a>,
    ) -> Result<Self> {
        let follower = Follower::new(whole.game(), encoding.thinning, session.job)?;
        let context = format!("played {encoding:?} {:?} {}", follower.layout().cells(), whole.stored_values());
        let mut keeper = Self { session, encoding, purpose, context, follower, kept: Kept::default(), open: None };
        let Some(saved) = session.scratch.find::<PlayedCheckpoint>(CHECKPOINT, &keeper.context)? else {
            return Ok(keeper);
        };
        for part in &saved.state.kept.parts {
            if !atomic::exists(&part.path_in(&session.folder))? {
                return Ok(keeper);
            }
        }
        for &(sum, length) in &saved.state.crowds {
            let mut crowd = Crowd { boards: vec![0; length], chances: vec![Chances::default(); length] };
            scratch::read_numbers(&saved.file, sum, &mut crowd.boards)?;
            scratch::read_numbers(&saved.file, sum + 1, &mut crowd.chances)?;
            keeper.follower.flow.afterstates.insert(sum, crowd);
        }
        keeper.kept = saved.state.kept;
        session.job.note(format!("resuming the played table at layer {}", keeper.next_sum()));
        Ok(keeper)
    }

    /// No layer from this sum up is done.
    pub fn next_sum(&self) -> u32 {
        self.kept.layers.last().map_or(0, |layer| layer.sum + 1)
    }

    /// Goes on through the layers up to `last_sum`, which `whole` must be able to read.
    pub fn follow(&mut self, whole: &dyn Table, last_sum: u32) -> Result<()> {
        let job = self.session.job;
        let part_values = (whole.stored_values() / PART_SHARE).clamp(MIN_PART_VALUES, MAX_PART_VALUES);
        let first = self.kept.layers.len();
        let mut done: u64 = whole.sums()[..first].iter().map(|&sum| whole.stored_values_in(sum)).sum();
        for &sum in whole.sums()[first..].iter().take_while(|&&sum| sum <= last_sum) {
            let values = self.keep_layer(whole, sum)?;
            done += whole.stored_values_in(sum);
            job.progress("played", done, whole.stored_values());
            if values < part_values && Some(&sum) != whole.sums().last() {
                job.check_stop()?;
                continue;
            }
            self.end_part(whole, sum)?;
            let go_on = job.check_stop();
            let bytes = self.checkpoint_bytes();
            if go_on.is_err() || bytes <= self.session.disk.room()? {
                self.session.checkpoint(go_on, bytes, || self.save())?;
            }
        }
        Ok(())
    }

    /// Returns the number of values that the open file now has.
    fn keep_layer(&mut self, whole: &dyn Table, sum: u32) -> Result<u64> {
        let followed = self.follower.follow(whole, sum)?;
        let afterstates = followed.layer.len() as u64;
        let words = followed.layer.words.len() as u64;
        self.kept.layers.push(LayerCounts { sum, positions: followed.covered, afterstates, words });
        self.kept.share_leaving += followed.share_leaving;

        let folder = &self.session.folder;
        let open = match self.open.take() {
            Some(open) => open,
            None => {
                let writer = FileKind::CompactLayers.create(folder, &folder.solution_path())?;
                OpenPart { writer, first_sum: sum, values: 0 }
            }
        };
        let open = self.open.insert(open);
        let blocks =
            word_block::encode_valued(&followed.layer, &followed.stored, whole.scale(), self.encoding.thinning.floor);
        open.writer.append(&blocks)?;
        open.values += afterstates;
        Ok(open.values)
    }

    fn end_part(&mut self, whole: &dyn Table, last_sum: u32) -> Result<()> {
        let OpenPart { writer, first_sum, .. } = self.open.take().expect("a layer was just written");
        let part = Part::new(first_sum, last_sum, whole.scale());
        let description = PartDescription::new(&part, self.follower.layout(), self.encoding);
        if self.purpose.writes(&part) {
            self.session.commit(writer, &part.file_name(), &description)?;
        }
        self.kept.parts.push(part);
        Ok(())
    }

    fn checkpoint_bytes(&self) -> u64 {
        let crowds: usize = self.follower.flow.afterstates.values().map(Crowd::bytes).sum();
        crowds as u64 + BYTES_PER_LAYER * self.kept.layers.len() as u64
    }

    fn save(&self) -> Result<()> {
        let mut writer = self.session.scratch.create()?;
        let mut crowds = Vec::new();
        for (&sum, crowd) in &self.follower.flow.afterstates {
            scratch::append_numbers(&mut writer, sum, &crowd.boards, self.session.job)?;
            scratch::append_numbers(&mut writer, sum + 1, &crowd.chances, self.session.job)?;
            crowds.push((sum, crowd.boards.len()));
        }
        let checkpoint = PlayedCheckpoint { kept: self.kept.clone(), crowds };
        self.session.commit_checkpoint(writer, CHECKPOINT, &Stamped::new(&self.context, checkpoint))
    }

    /// Every layer must have been followed.
    pub fn finish(self, whole: &dyn Table) -> Result<()> {
        debug_assert!(self.open.is_none() && self.kept.layers.len() == whole.sums().len());
        if self.purpose.repair().is_some_and(|repair| repair.table.parts() == self.kept.parts) {
            return Ok(());
        }
        self.session.check_lock()?;
        PlayedSummary::new(whole, self.encoding.thinning, self.follower.layout(), self.kept).write(&self.session.folder)
    }
}

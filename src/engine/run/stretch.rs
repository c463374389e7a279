//! A backward pass for a table that is only needed once, from the bottom up, and need not fit the disk.
//!
//! Values come from the top down. So the pass writes only the lowest stretch of files that fits, and keeps checkpoints
//! on its way there, about a stretch apart. Once that stretch is used up, the next comes from the checkpoint above it.
//! Files and checkpoints alike only save work, so any of them may be removed to make room.

use super::{
    backward::Pass,
    checkpoint::{CHECKPOINT, Checkpoint, Stints},
    disk::{Disk, bytes_in},
    purpose::Needed,
    session::Session,
};
use crate::storage::container::atomic;
use crate::storage::{Folder, Part, Scratch};
use crate::sys::error::Result;
use std::path::PathBuf;

const KEPT_PREFIX: &str = "kept-";

/// What so many raw bytes usually come to once they are coded. A wrong guess costs time, and never breaks the bound.
fn guess(raw_bytes: u64) -> u64 {
    raw_bytes / 2
}

/// The most that they come to, with a file's directory and description.
fn at_most(raw_bytes: u64) -> u64 {
    raw_bytes + raw_bytes / 4 + (4 << 10)
}

fn kept_name(done_from: u32) -> String {
    format!("{KEPT_PREFIX}{done_from:06}.tbl")
}

/// Goes down through `parts`, which are in ascending order, to the lowest that is needed.
pub fn run<P: Pass>(pass: &mut P, session: &Session, parts: &[Part], needed: Needed) -> Result<()> {
    // The lowest file is written whatever else is.
    let needed = Needed { last_sum: needed.last_sum.max(parts.first().map_or(0, |part| part.last_sum)), ..needed };
    let stock = Stock::of(&session.folder);
    stock.keep_for(needed, &session.disk);
    let done_from = resume(pass, session, needed)?;
    let parts: Vec<&Part> =
        parts.iter().filter(|part| part.last_sum >= needed.first_sum && part.first_sum < done_from).collect();
    let mut skipped = 0;
    for (number, part) in parts.iter().enumerate().rev() {
        let raw_bytes = pass.raw_bytes(part.first_sum, part.last_sum);
        let room = session.disk.room()? + stock.bytes_of_parts()?;
        let the_rest = guess(pass.raw_bytes(parts[0].first_sum, part.last_sum));
        // Only a file that is needed now may take the room of checkpoints, or fail for lack of room.
        let fits = part.first_sum <= needed.last_sum || the_rest.max(at_most(raw_bytes)) <= room;
        if fits && !atomic::exists(&part.path_in(&session.folder))? {
            write(pass, session, part)?;
        } else {
            pass.value_part(part, None)?;
        }

        let Some(next) = parts[..number].last() else { break };
        if !fits {
            let with_next = skipped + guess(pass.raw_bytes(next.first_sum, part.last_sum));
            let is_far = with_next > spacing(room, skipped + the_rest, guess(pass.checkpoint_bytes()));
            skipped += guess(raw_bytes);
            if is_far && pass.checkpoint_bytes() <= session.disk.room()? {
                let name = kept_name(part.first_sum);
                session.if_bound_allows(0, || save(pass, session, &name, part.first_sum))?;
                atomic::remove_if_there(&session.scratch.path().join(CHECKPOINT))?;
                skipped = 0;
            }
        }

        // The usual checkpoint, against a kill, is made only where it takes no room from the stretch.
        let go_on = session.job.check_stop();
        let has_room = pass.checkpoint_bytes() + the_rest <= session.disk.room()?;
        if go_on.is_err() || has_room {
            session.checkpoint(go_on, pass.checkpoint_bytes(), || save(pass, session, CHECKPOINT, part.first_sum))?;
        }
    }
    Ok(())
}

/// The bytes of files between two checkpoints: one stretch, unless the checkpoints would then fill half the room.
/// A wider gap gets checkpoints of its own when its turn comes.
fn spacing(room: u64, all_files: u64, checkpoint: u64) -> u64 {
    let affordable = room / 2 / checkpoint.max(1);
    room.max(all_files / (affordable + 1))
}

/// The file is soon removed, and its checksums tell if a crash has damaged it, so nothing waits for the disk.
fn write<P: Pass>(pass: &mut P, session: &Session, part: &Part) -> Result<()> {
    let mut writer = pass.file_kind().create(&session.folder, &session.folder.solution_path())?;
    pass.value_part(part, Some(&mut writer))?;
    session.check_lock()?;
    writer.finish(&pass.description(part))?.commit_without_sync(part.file_name())
}

/// Takes up the lowest checkpoint above what is needed, and returns the least tile sum that it has done.
fn resume(pass: &mut impl Pass, session: &Session, needed: Needed) -> Result<u32> {
    let mut names = Stock::of(&session.folder).kept_names()?;
    names.push(CHECKPOINT.into());
    let mut usable = Vec::new();
    for name in names {
        let saved = session.scratch.find::<Checkpoint>(&name, &pass.context())?;
        usable.extend(saved.map(|saved| (saved.state, name)).filter(|(saved, _)| saved.done_from > needed.last_sum));
    }
    let Some((lowest, name)) = usable.into_iter().min_by_key(|(saved, _)| saved.done_from) else { return Ok(u32::MAX) };
    lowest.restore(pass, session, &name)?;
    Ok(lowest.done_from)
}

fn save(pass: &mut impl Pass, session: &Session, name: &str, done_from: u32) -> Result<()> {
    Checkpoint { done_from, wrote_every_file: false, stints: Stints::default(), start: *pass.start() }
        .save(pass, session, name)
}

/// The files and checkpoints that such passes have left in a folder.
#[derive(Clone)]
pub struct Stock {
    solution: PathBuf,
    scratch: PathBuf,
}

impl Stock {
    pub fn of(folder: &Folder) -> Self {
        Self { solution: folder.solution_path(), scratch: Scratch::of(folder).path().into() }
    }

    /// Lets any write take the room of whatever else is here.
    pub fn keep_for(&self, needed: Needed, disk: &Disk) {
        let stock = self.clone();
        disk.set_spare_files(move || stock.spare_files(needed));
    }

    /// What will be needed last comes first.
    fn spare_files(&self, needed: Needed) -> Result<Vec<PathBuf>> {
        let mut spare = vec![self.scratch.join(CHECKPOINT)];
        let above = self.parts()?.into_iter().rev().filter(|&(first_sum, _)| first_sum > needed.last_sum);
        spare.extend(above.map(|(_, path)| path));
        spare.extend(self.kept_names()?.iter().rev().map(|name| self.scratch.join(name)));
        Ok(spare)
    }

    /// The files of layers, in ascending order, each with its first tile sum.
    fn parts(&self) -> Result<Vec<(u32, PathBuf)>> {
        let with_path = |name: String| Some((Part::first_sum_in(&name)?, self.solution.join(name)));
        Ok(atomic::list(&self.solution)?.into_iter().filter_map(with_path).collect())
    }

    fn kept_names(&self) -> Result<Vec<String>> {
        let mut names = atomic::list(&self.scratch)?;
        names.retain(|name| name.starts_with(KEPT_PREFIX));
        Ok(names)
    }

    fn bytes_of_parts(&self) -> Result<u64> {
        self.parts()?.iter().map(|(_, path)| bytes_in(path)).sum()
    }

    /// Removes the files below the next tile sum that is needed, and the checkpoints that lead only to those.
    pub fn discard_below(&self, next_sum: u32) -> Result<()> {
        for (_, path) in self.parts()?.iter().filter(|&&(first_sum, _)| first_sum < next_sum) {
            atomic::remove_if_there(path)?;
        }
        for name in self.kept_names()?.iter().filter(|&name| *name <= kept_name(next_sum)) {
            atomic::remove_if_there(&self.scratch.join(name))?;
        }
        atomic::remove_if_there(&self.scratch.join(CHECKPOINT))
    }
}

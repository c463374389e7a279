//! A backward pass for a table that is only needed once, from the bottom up, and need not fit the disk.
//!
//! Values come from the top down. So the pass writes only the lowest stretch of files that fits, and keeps checkpoints
//! on its way there, about a stretch apart. Once that stretch is used up, the next comes from the checkpoint above it.
//! Files and checkpoints alike only save work, so any of them may be removed to make room.

use super::{
    backward::{self, CHECKPOINT, Checkpoint, Pass},
    disk::{Disk, bytes_in},
    scratch::Scratch,
    session::Session,
};
use crate::container::atomic;
use crate::error::Result;
use crate::store::{Folder, Part};
use std::path::PathBuf;

const KEPT_PREFIX: &str = "kept-";

/// The layers that must be on disk at the end of a pass. As many above them as fit are written too.
#[derive(Clone, Copy)]
pub struct Needed {
    pub first_sum: u32,
    pub last_sum: u32,
}

/// What so many raw bytes usually come to once they are coded. A wrong guess costs time, and never breaks the bound.
fn guess(raw_bytes: u64) -> u64 {
    raw_bytes / 2
}

fn kept_name(done_from: u32) -> String {
    format!("{KEPT_PREFIX}{done_from:06}.tbl")
}

/// Goes down through `parts`, which are in ascending order, to the lowest that is needed.
pub fn run<P: Pass>(pass: &mut P, session: &Session, parts: &[Part], needed: Needed) -> Result<()> {
    // The lowest file is written whatever else is.
    let needed = Needed { last_sum: needed.last_sum.max(parts.first().map_or(0, |part| part.last_sum)), ..needed };
    let stock = Stock { folder: session.folder, disk: &session.disk, needed };
    let done_from = resume(pass, session, needed)?;
    let parts: Vec<&Part> =
        parts.iter().filter(|part| part.last_sum >= needed.first_sum && part.first_sum < done_from).collect();
    let mut skipped = 0;
    for (number, part) in parts.iter().enumerate().rev() {
        let room = session.disk.room()? + stock.bytes_of_parts()?;
        let the_rest = guess(pass.raw_bytes(parts[0].first_sum, part.last_sum));
        let fits = the_rest <= room || part.first_sum <= needed.last_sum;
        if fits && !atomic::exists(&part.path_in(session.folder))? {
            stock.make_room(pass.raw_bytes(part.first_sum, part.last_sum))?;
            write(pass, session, part)?;
        } else {
            pass.value_part(part, None)?;
        }

        let Some(next) = parts[..number].last() else { break };
        if !fits {
            let this = guess(pass.raw_bytes(part.first_sum, part.last_sum));
            let with_next = skipped + guess(pass.raw_bytes(next.first_sum, part.last_sum));
            let is_far = with_next > spacing(room, skipped + the_rest, guess(pass.checkpoint_bytes()));
            skipped += this;
            if is_far && pass.checkpoint_bytes() <= session.disk.room()? {
                backward::save(pass, session, &kept_name(part.first_sum), part.first_sum, false)?;
                atomic::remove_if_there(&session.scratch.path().join(CHECKPOINT))?;
                skipped = 0;
            }
        }

        // The usual checkpoint, against a kill, is made only where it takes no room from the stretch.
        let go_on = session.job.check_stop();
        let has_room = pass.checkpoint_bytes() + the_rest <= session.disk.room()?;
        if go_on.is_err() || has_room {
            session.checkpoint(go_on, pass.checkpoint_bytes(), || {
                backward::save(pass, session, CHECKPOINT, part.first_sum, false)
            })?;
        }
    }
    stock.make_room(pass.summary_bytes())
}

/// The bytes of files between two checkpoints: one stretch, unless the checkpoints would then fill half the room.
/// A wider gap gets checkpoints of its own when its turn comes.
fn spacing(room: u64, all_files: u64, checkpoint: u64) -> u64 {
    let affordable = room / 2 / checkpoint.max(1);
    room.max(all_files / (affordable + 1))
}

/// The file is soon removed, and its checksums tell if a crash has damaged it, so nothing waits for the disk.
fn write<P: Pass>(pass: &mut P, session: &Session, part: &Part) -> Result<()> {
    let mut writer = pass.file_kind().create(session.folder, &session.folder.solution_path())?;
    pass.value_part(part, Some(&mut writer))?;
    session.check_lock()?;
    writer.finish(&pass.description(part))?.commit_without_sync(part.file_name())
}

/// Takes up the lowest checkpoint above what is needed, and returns the least tile sum that it has done.
fn resume(pass: &mut impl Pass, session: &Session, needed: Needed) -> Result<u32> {
    let mut names = kept_names(session.folder)?;
    names.push(CHECKPOINT.into());
    let mut usable = Vec::new();
    for name in names {
        let saved = session.scratch.find::<Checkpoint>(&name, &pass.context())?;
        usable.extend(saved.filter(|saved| saved.state.done_from > needed.last_sum));
    }
    let Some(lowest) = usable.into_iter().min_by_key(|saved| saved.state.done_from) else { return Ok(u32::MAX) };
    backward::restore(pass, &lowest)?;
    Ok(lowest.state.done_from)
}

fn kept_names(folder: &Folder) -> Result<Vec<String>> {
    let mut names = atomic::list(Scratch::of(folder).path())?;
    names.retain(|name| name.starts_with(KEPT_PREFIX));
    Ok(names)
}

/// The files and checkpoints that such passes have left in a folder.
pub struct Stock<'a> {
    pub folder: &'a Folder,
    pub disk: &'a Disk<'a>,
    pub needed: Needed,
}

impl Stock<'_> {
    /// The files of layers, in ascending order, each with its first tile sum.
    fn parts(&self) -> Result<Vec<(u32, PathBuf)>> {
        let directory = self.folder.solution_path();
        let with_path = |name: String| Some((Part::first_sum_in(&name)?, directory.join(name)));
        Ok(atomic::list(&directory)?.into_iter().filter_map(with_path).collect())
    }

    fn bytes_of_parts(&self) -> Result<u64> {
        self.parts()?.iter().map(|(_, path)| bytes_in(path)).sum()
    }

    /// Removes what will be needed last, until there is room for these bytes.
    pub fn make_room(&self, bytes: u64) -> Result<()> {
        if bytes <= self.disk.room()? {
            return Ok(());
        }
        let scratch = Scratch::of(self.folder);
        let mut spare = vec![scratch.path().join(CHECKPOINT)];
        let above = self.parts()?.into_iter().rev().filter(|&(first_sum, _)| first_sum > self.needed.last_sum);
        spare.extend(above.map(|(_, path)| path));
        spare.extend(kept_names(self.folder)?.iter().rev().map(|name| scratch.path().join(name)));
        for path in spare {
            atomic::remove_if_there(&path)?;
            if bytes <= self.disk.room()? {
                return Ok(());
            }
        }
        self.disk.check(bytes, "the next file", bytes)
    }

    /// Removes the files below the next tile sum that is needed, and the checkpoints that lead only to those.
    pub fn discard_below(&self, next_sum: u32) -> Result<()> {
        for (_, path) in self.parts()?.iter().filter(|&&(first_sum, _)| first_sum < next_sum) {
            atomic::remove_if_there(path)?;
        }
        let scratch = Scratch::of(self.folder);
        for name in kept_names(self.folder)?.iter().filter(|&name| *name <= kept_name(next_sum)) {
            atomic::remove_if_there(&scratch.path().join(name))?;
        }
        atomic::remove_if_there(&scratch.path().join(CHECKPOINT))
    }
}

//! What both engines' backward passes share: the files from the top down, checkpoints between them, and resuming.
//!
//! An engine only values the layers of one file at a time, and saves and restores what it holds. Checkpoints fall
//! between files, so they never move a file's bounds, and one is written only once the files above it are durable.

use super::{
    checkpoint::{CHECKPOINT, Checkpoint, Stints},
    committer::Committer,
    purpose::Purpose,
    session::Session,
    start_value::StartValue,
    stretch,
};
use crate::storage::container::{Container, Writer, atomic};
use crate::storage::{FileKind, Part};
use crate::sys::error::Result;
use crate::sys::platform::files;
use serde::Serialize;
use std::thread;

/// A table of more raw bytes is kept out of the system's cache, so that its files use the same memory in turn.
const MOST_CACHED_BYTES: u64 = 2 << 30;

/// An engine on its way down through the layers.
pub trait Pass {
    type Description: Serialize + Send + 'static;

    fn file_kind(&self) -> FileKind;

    /// Whatever the meaning of a checkpoint depends on, beside the game.
    fn context(&self) -> String;

    fn description(&self, part: &Part) -> Self::Description;

    /// Values the layers of the next file down, and appends them to the writer if there is one.
    fn value_part(&mut self, part: &Part, writer: Option<&mut Writer>) -> Result<()>;

    /// The most that the layers with these sums take on disk.
    fn raw_bytes(&self, first_sum: u32, last_sum: u32) -> u64;

    fn checkpoint_bytes(&self) -> u64;

    /// Of the starts in all the layers done.
    fn start(&mut self) -> &mut StartValue;

    /// Appends all that the layers below need of those above.
    fn save(&self, writer: &mut Writer) -> Result<()>;

    /// The inverse of `save`, which was called when every layer from `done_from` up was valued. There is a file for each
    /// rank that saved.
    fn restore(&mut self, checkpoint: &[Container], done_from: u32) -> Result<()>;
}

/// Goes down through `all_parts`, which are in ascending order, as far as the purpose needs. Gives the table's files.
pub fn run<P: Pass>(pass: &mut P, session: &Session, all_parts: Vec<Part>, purpose: Purpose) -> Result<Vec<Part>> {
    if let Purpose::Stretch(needed) = purpose {
        return stretch::run(pass, session, &all_parts, needed).map(|()| all_parts);
    }
    let team = session.job.team;
    let (done_from, mut stints) = resume(pass, session, &all_parts, purpose)?;
    stints.begin(done_from, team.ranks);
    let mut parts: Vec<Part> = all_parts.iter().copied().filter(|part| part.first_sum < done_from).collect();
    if let Some(repair) = purpose.repair() {
        // Nothing below the lowest damaged file is needed.
        parts.retain(|part| repair.parts.iter().any(|damaged| damaged.first_sum <= part.first_sum));
    }
    let is_large = pass.raw_bytes(0, u32::MAX) > MOST_CACHED_BYTES;
    thread::scope(|scope| {
        let mut committer = Committer::new(scope);
        for (number, &part) in parts.iter().enumerate().rev() {
            offer_spare_files(session, &parts[..number])?;
            if purpose.writes(&part) {
                let part = part.share_of(team.rank, team.ranks);
                let mut writer = pass.file_kind().create(&session.folder, &session.folder.solution_path())?;
                pass.value_part(&part, Some(&mut writer))?;
                let description = pass.description(&part);
                committer.start(move || {
                    session.commit(writer, &part.file_name(), &description)?;
                    if is_large {
                        files::uncache(&part.path_in(&session.folder));
                    }
                    Ok(())
                })?;
            } else {
                pass.value_part(&part, None)?;
            }

            let Some(next) = parts[..number].last() else { break };
            let go_on = session.job.check_stop().and_then(|()| check_disk(pass, session, next, purpose));
            session.checkpoint(go_on, pass.checkpoint_bytes(), || {
                team.agree(committer.wait())?;
                let checkpoint = Checkpoint {
                    done_from: part.first_sum,
                    wrote_every_file: purpose.is_whole_table(),
                    stints: stints.clone(),
                    start: *pass.start(),
                };
                checkpoint.save(pass, session, CHECKPOINT)
            })?;
        }
        team.agree(committer.wait())
    })?;
    Ok(all_parts.into_iter().flat_map(|part| stints.files_of(part)).collect())
}

/// A run that was stopped must fit the bound that an undisturbed one fits. So the files that it left `below` the one in
/// hand, and then its checkpoint, give way. The files of a finished table never do.
fn offer_spare_files(session: &Session, below: &[Part]) -> Result<()> {
    if !session.disk.is_bounded() {
        return Ok(());
    }
    session.disk.set_last_resort(session.scratch.path().join(CHECKPOINT));
    if !atomic::exists(&session.folder.summary_path())? {
        let paths: Vec<_> = below.iter().map(|part| part.path_in(&session.folder)).collect();
        session.disk.set_spare_files(move || Ok(paths.clone()));
    }
    Ok(())
}

/// Takes up a checkpoint if it can. Gives the least tile sum that is done, and the runs that got there.
fn resume(pass: &mut impl Pass, session: &Session, parts: &[Part], purpose: Purpose) -> Result<(u32, Stints)> {
    let team = session.job.team;
    let Some(checkpoint) = team.by_leader(|| usable_checkpoint(pass, session, parts, purpose))? else {
        return Ok((u32::MAX, Stints::default()));
    };
    session.job.note(format!("resuming the backward pass below layer {}", checkpoint.done_from));
    team.agree(checkpoint.restore(pass, session, CHECKPOINT))?;
    Ok((checkpoint.done_from, checkpoint.stints))
}

/// `None` if a file above it still has to be written, or a piece of it is lost.
fn usable_checkpoint(
    pass: &impl Pass,
    session: &Session,
    parts: &[Part],
    purpose: Purpose,
) -> Result<Option<Checkpoint>> {
    let Some(saved) = session.scratch.find::<Checkpoint>(CHECKPOINT, &pass.context())? else { return Ok(None) };
    let checkpoint = saved.state;
    let is_vouched_for = checkpoint.wrote_every_file && purpose.is_whole_table();
    let above = parts.iter().filter(|part| part.first_sum >= checkpoint.done_from && purpose.writes(part));
    for file in above.flat_map(|&part| checkpoint.stints.files_of(part)) {
        if !is_vouched_for || !atomic::exists(&file.path_in(&session.folder))? {
            return Ok(None);
        }
    }
    Ok(checkpoint.has_every_piece(session)?.then_some(checkpoint))
}

/// Fails while there is still room for a checkpoint beside the last one.
fn check_disk(pass: &impl Pass, session: &Session, next: &Part, purpose: Purpose) -> Result<()> {
    let bytes_from = |first_sum: u32| {
        let files = if purpose.writes(next) { pass.raw_bytes(first_sum, next.last_sum) } else { 0 };
        files + 2 * pass.checkpoint_bytes()
    };
    session.disk.check_free(bytes_from(next.first_sum), "at most, the rest of the solve", bytes_from(0))?;
    session.disk.make_room_in_bound(bytes_from(next.first_sum))
}

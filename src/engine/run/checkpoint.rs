//! What a backward pass saves between two files, on any number of ranks.
//!
//! Each rank writes a file of what it holds. The leader's is named last, once all others are durable, so a checkpoint
//! is whole just when that one is there. Any number of ranks can go on from it.

use super::{backward::Pass, session::Session, start_value::StartValue};
use crate::storage::container::{Container, atomic};
use crate::storage::{Part, scratch::Stamped};
use crate::sys::error::Result;
use crate::sys::platform::files;
use serde::{Deserialize, Serialize};

pub const CHECKPOINT: &str = "backward.tbl";

/// The files of the other ranks.
const PIECE_PREFIX: &str = "backward-";

/// One run's part in a pass: from the top, or from a checkpoint.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Stint {
    /// It went on below this tile sum.
    below: u32,
    ranks: usize,
}

/// The runs that have made a pass, in order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stints(Vec<Stint>);

impl Stints {
    pub fn begin(&mut self, below: u32, ranks: usize) {
        self.0.push(Stint { below, ranks });
    }

    fn ranks_at(&self, sum: u32) -> usize {
        self.0.iter().rfind(|stint| sum < stint.below).map_or(1, |stint| stint.ranks)
    }

    /// The files that were written for some layers.
    pub fn files_of(&self, part: Part) -> impl Iterator<Item = Part> + use<> {
        let ranks = self.ranks_at(part.first_sum);
        (0..ranks).map(move |rank| part.share_of(rank, ranks))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Checkpoint {
    /// Every layer from this tile sum up is valued.
    pub done_from: u32,
    /// False if some files were skipped, so that it cannot vouch for them.
    pub wrote_every_file: bool,
    pub stints: Stints,
    pub start: StartValue,
}

impl Checkpoint {
    fn piece_name(&self, rank: usize) -> String {
        format!("{PIECE_PREFIX}{:06}-rank{rank}of{}.tbl", self.done_from, self.stints.ranks_at(self.done_from))
    }

    fn piece_names(&self) -> Vec<String> {
        (1..self.stints.ranks_at(self.done_from)).map(|rank| self.piece_name(rank)).collect()
    }

    pub fn has_every_piece(&self, session: &Session) -> Result<bool> {
        let names = atomic::list(session.scratch.path())?;
        Ok(self.piece_names().iter().all(|name| names.contains(name)))
    }

    /// `name` is that of the leader's file.
    pub fn save(&self, pass: &impl Pass, session: &Session, name: &str) -> Result<()> {
        let team = session.job.team;
        let description = Stamped::new(&pass.context(), self);
        let write = || {
            let mut writer = session.scratch.create()?;
            pass.save(&mut writer)?;
            if team.leads() {
                return Ok(Some(writer));
            }
            session.commit_checkpoint(writer, &self.piece_name(team.rank), &description).map(|()| None)
        };
        let leaders = team.agree(write())?;
        let commit = |writer| {
            session.commit_checkpoint(writer, name, &description)?;
            self.remove_other_pieces(session)
        };
        team.agree(leaders.map_or(Ok(()), commit))
    }

    fn remove_other_pieces(&self, session: &Session) -> Result<()> {
        let own = self.piece_names();
        let names = atomic::list(session.scratch.path())?;
        let mut others = names.iter().filter(|&name| name.starts_with(PIECE_PREFIX) && !own.contains(name));
        others.try_for_each(|name| atomic::remove_if_there(&session.scratch.path().join(name)))
    }

    pub fn restore(&self, pass: &mut impl Pass, session: &Session, name: &str) -> Result<()> {
        let names = [name.to_owned()].into_iter().chain(self.piece_names());
        let saved: Vec<Container> = names.map(|name| session.scratch.open(&name)).collect::<Result<_>>()?;
        *pass.start() = self.start;
        pass.restore(&saved, self.done_from)?;
        saved.iter().for_each(|file| files::uncache(file.path()));
        Ok(())
    }
}

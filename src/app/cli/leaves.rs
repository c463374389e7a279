//! `--leaves`, which turns a search's values into a network's estimates.

use crate::play::ntuple::Network;
use crate::play::players::learned::Learned;
use crate::sys::error::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct LeavesArguments {
    /// End each search in the estimates of a network: builtin, or a file from `train --player ntuple` or `--player tables`
    #[arg(long, value_name = "NETWORK")]
    pub leaves: Option<PathBuf>,
}

impl LeavesArguments {
    pub fn open(&self) -> Result<Option<Network>> {
        self.leaves.as_deref().map(Network::named).transpose()
    }

    /// What estimates the moves of a replay.
    pub fn reviewer(&self, depth: Option<u32>) -> Result<Option<Learned>> {
        depth.map_or(Ok(()), crate::play::depth::check_depth)?;
        Ok(self.open()?.map(|network| Learned { network, depth }))
    }
}

//! What `train --player tables` reports.

use super::{
    output::{field, paragraphs},
    play::top_tiles_table,
};
use crate::play::ntuple::Training;
use crate::storage::container::Fingerprint;
use crate::sys::units::{bytes, counted, roughly};
use crate::{Network, Played};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct WholeGameReport {
    fingerprint: Fingerprint,
    /// Of the file.
    bytes: u64,
    /// Each of its games is one stage.
    training: Training,
    /// Those of its table.
    afterstates: u64,
    /// The whole games that its chances and estimates come from.
    played: Played,
}

impl WholeGameReport {
    pub fn new(player: &Network, played: Played) -> Self {
        let description = player.description();
        Self {
            fingerprint: player.fingerprint(),
            bytes: player.file().file_bytes(),
            training: description.training,
            afterstates: description.whole_game.as_ref().map_or(0, |risk| risk.afterstates),
            played,
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let Played { games, mean_score, interval: [low, high], .. } = self.played;
        let sample = format!("in {} (95% interval {low:.1} to {high:.1})", counted(games, "game"));
        let summary = vec![
            field("size", bytes(self.bytes as f64)),
            field("network", format_args!("{}, from {} moves", self.fingerprint, roughly(self.training.moves as f64))),
            field("table", counted(self.afterstates, "afterstate")),
            field("mean score", format_args!("{mean_score:.1}  {sample}")),
        ];
        paragraphs(&[summary, top_tiles_table(&self.played)])
    }
}

//! A whole-game player for 4x4: a network that estimates risk, a table of the tightest stages, and a ledger of its games.
//!
//! The score to come hardly tells a game's stages apart, and a network that learns it must learn each by itself. The
//! risk of losing soon is the same wherever the large tiles stand alike, so it is learnt once for all those stages.
//!
//! | Word | Means | File |
//! | --- | --- | --- |
//! | stage | The part of a game in which one more 512 is built | `stages` |
//! | stand-in | A board with the gaps between its large tiles closed, and its greatest tile in the last corner | `stages` |
//! | risk | The chance of losing, in which a loss counts for less the later it comes | `features` |
//! | safety | 1 less the risk | |
//! | ledger | How often the player lost in each kind of stage. It turns a safety into a chance or a score | `ledger` |
//!
//! `table` looks afterstates up, and `judge` chooses a move.

mod features;
#[cfg(feature = "api")]
mod judge;
mod ledger;
pub mod stages;
#[cfg(feature = "api")]
pub mod table;
#[cfg(feature = "cli")]
mod tally;

#[cfg(feature = "api")]
pub use judge::Judgement;
pub use ledger::{StageRecord, StageScale};
pub use stages::pack_any;
#[cfg(feature = "cli")]
pub use {
    features::{FEATURES, RiskFeatures, RiskIndices},
    tally::LedgerTally,
};

use super::{NetworkShape, SearchRoom, file::NetworkFile, total, units};
use crate::rules::game::{Game, Size};
use crate::rules::kernel::machine::Isa;
use crate::sys::error::{Result, ensure};
use crate::sys::math::logistic;
use features::{BOARDS_AT_ONCE, FIRST_BLUR};
use ledger::Ledger;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The units of the log odds of being safe that make 1.
pub const LOG_ODDS_UNITS: f32 = (1 << 24) as f32;

const MOST_BLUR_BITS: u32 = 24;

/// What a whole-game player's description has beyond a network's.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RiskDescription {
    /// Each blur has two to this power of entries.
    pub blur_bits: u32,
    /// A loss counts for this share less with each move that comes before it.
    pub discount: f32,
    /// Those of its table, which may be none.
    pub afterstates: u64,
    /// For each kind of stage, and each sixteenth of it.
    pub ledger: Vec<StageRecord>,
    /// For each stage from the first. One that has none goes by the ledger alone.
    #[serde(default)]
    pub scales: Vec<StageScale>,
}

impl RiskDescription {
    pub fn entries(&self, tuples: &[Vec<u8>]) -> usize {
        features::entries_of(tuples, self.blur_bits)
    }

    pub(super) fn check(&self, game: &Game, shape: &NetworkShape) -> Result<()> {
        check_whole_game(game)?;
        let has_its_shape = shape.tuples.len() == features::TUPLES && shape.stages.is_empty();
        ensure!(has_its_shape && self.blur_bits <= MOST_BLUR_BITS, "its features are impossible");
        ensure!(Ledger::is_sound(&self.ledger, &self.scales), "its ledger is impossible");
        Ok(())
    }
}

pub fn check_whole_game(game: &Game) -> Result<()> {
    let options = game.options();
    let is_whole = options.size == Size::STANDARD && options.walls == 0 && options.budget.is_none();
    ensure!(is_whole, "a whole-game player is for 4x4 with no walls and no tile budget, and not {game}");
    super::network::check_learnable(game)
}

pub struct RiskModel {
    file: Arc<NetworkFile>,
    features: features::RiskFeatures,
    pub ledger: Ledger,
    #[cfg(feature = "api")]
    tools: judge::JudgeTools,
}

impl RiskModel {
    /// `None` for the file of a plain network.
    pub(super) fn of(file: &Arc<NetworkFile>) -> Option<Self> {
        let description = file.description.whole_game.as_ref()?;
        Some(Self {
            file: file.clone(),
            features: features::RiskFeatures::new(&file.description.shape.tuples, description.blur_bits),
            ledger: Ledger::new(&description.ledger, &description.scales),
            #[cfg(feature = "api")]
            tools: judge::JudgeTools::new(&file.game),
        })
    }

    /// The safety of each packed afterstate, by the network alone.
    pub fn safeties(&self, afterstates: &[u64], safeties: &mut [f32]) {
        let NetworkFile { description, entries, .. } = &*self.file;
        let base = description.base as f32 / LOG_ODDS_UNITS;
        let step = (1 << description.shift) as f32 / LOG_ODDS_UNITS;
        Isa::detect().run(
            #[inline(always)]
            || {
                let mut all_indices = [features::RiskIndices::default(); BOARDS_AT_ONCE];
                for (boards, log_odds) in afterstates.chunks(BOARDS_AT_ONCE).zip(safeties.chunks_mut(BOARDS_AT_ONCE)) {
                    // A search's boards share most of their tuples' entries, so those are in the cache.
                    self.features.find_indices(boards, entries, FIRST_BLUR, &mut all_indices);
                    for (log_odds, indices) in log_odds.iter_mut().zip(&all_indices) {
                        *log_odds = base + step * total(&indices.0, |index| entries[index].into()) as f32;
                    }
                }
                safeties.iter_mut().for_each(|safety| *safety = logistic(*safety));
            },
        );
    }

    fn safeties_in<'a>(&self, afterstates: &[u64], room: &'a mut SearchRoom) -> &'a [f32] {
        room.safeties.resize(afterstates.len(), 0.0);
        self.safeties(afterstates, &mut room.safeties);
        &room.safeties
    }

    /// Appends the score to come after each packed afterstate, in units.
    pub(super) fn estimate_all(&self, afterstates: &[u64], room: &mut SearchRoom, estimates: &mut Vec<i32>) {
        let score = |(&board, &safety): (&u64, &f32)| units(self.ledger.score_to_come(board.into(), safety.into()));
        estimates.extend(afterstates.iter().zip(self.safeties_in(afterstates, room)).map(score));
    }
}

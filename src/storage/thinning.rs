//! What a table leaves out. A thin table keeps the bits that the whole table has, and a focused one only bounds.

use crate::rules::game::Game;
use crate::storage::container::Fingerprint;
use crate::sys::error::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::fmt;

/// What a table leaves out. The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Thinning {
    /// Chances below this are left out, and stored as 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub floor: Option<f64>,
    /// Only the moves of the positions that good play meets are kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub played: Option<Play>,
    /// Only some afterstates were valued, so each value is a lower bound.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub focus: Option<Focus>,
}

/// What a focused solve was asked for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Focus {
    /// The most that the table takes on disk.
    pub bytes: u64,
    /// The fingerprint of the network that the user gave to steer by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leaves: Option<Fingerprint>,
}

impl Focus {
    /// The size in the greatest binary unit that divides it, such as `2G`.
    fn size_text(self) -> String {
        const UNITS: [&str; 5] = ["", "K", "M", "G", "T"];
        let power = (self.bytes.trailing_zeros() as usize / 10).min(UNITS.len() - 1);
        format!("{}{}", self.bytes >> (10 * power), UNITS[power])
    }
}

/// Which positions a played table keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Play {
    /// Moves that lose less than this are followed too.
    pub margin: f64,
    /// The least chance that a game meets a position, or one of its images.
    pub min_visit: f64,
}

impl Thinning {
    #[cfg(feature = "cli")]
    pub fn at_floor(floor: f64) -> Self {
        Self { floor: Some(floor), ..Self::default() }
    }

    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }

    pub fn check(self, game: &Game) -> Result<()> {
        if let Some(floor) = self.floor {
            ensure!(
                game.has_goal(),
                "a floor is a chance, and {game} is played for score; keep what is played instead"
            );
            ensure!(floor > 0.0 && floor <= 1.0, "floor is {floor}; it must be a chance above 0, and at most 1");
        }
        if let Some(Play { margin, min_visit }) = self.played {
            ensure!(margin.is_finite() && margin >= 0.0, "margin is {margin}; it must be 0 or more");
            ensure!((0.0..=1.0).contains(&min_visit), "the least chance of a visit is {min_visit}; it must be 0 to 1");
        }
        Ok(())
    }

    /// Each option that is not at its default, by the name that the front ends share. A network needs a path, so it is left out.
    pub fn settings(self) -> Vec<(&'static str, String)> {
        let mut settings = Vec::new();
        settings.extend(self.floor.map(|floor| ("floor", format!("{floor:?}"))));
        if let Some(Play { margin, min_visit }) = self.played {
            settings.push(("played", String::new()));
            settings.extend((margin > 0.0).then(|| ("margin", format!("{margin:?}"))));
            settings.extend((min_visit > 0.0).then(|| ("min_visit", format!("{min_visit:?}"))));
        }
        settings.extend(self.focus.map(|focus| ("focus", focus.size_text())));
        settings
    }
}

impl fmt::Display for Thinning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words =
            |(name, value): (&str, String)| format!("{} {value}", name.replace('_', "-")).trim_end().to_string();
        let leaves = self.focus.and_then(|focus| focus.leaves).map(|network| ("leaves", network.to_string()));
        let settings: Vec<String> = self.settings().into_iter().chain(leaves).map(words).collect();
        if settings.is_empty() { f.pad("none") } else { f.pad(&settings.join(", ")) }
    }
}

//! The options that a solution's bytes depend on. They are recorded when a solve begins, so that it is resumed,
//! advised and repaired with the same ones.

use super::Scratch;
use crate::rules::game::tile_of;
use crate::storage::{Encoding, Engine, Folder, Precision, encoding_of_any_part};
use crate::sys::error::{Advice, Result, Task, ensure};
use serde::{Deserialize, Serialize};

pub const FILE_NAME: &str = "method.tbl";

/// How a solve was asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub encoding: Encoding,
    pub is_value_only: bool,
    /// `Some` if a repair, and not the user, began it.
    pub repair: Option<Scope>,
    #[serde(default)]
    pub allowance: Allowance,
}

/// When a focused solve ends, if that is before its table has filled its size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Allowance {
    pub minutes: Option<f64>,
    pub rounds: Option<u32>,
}

/// What a repair writes again.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scope {
    /// The files that fail their checks.
    DamagedFiles,
    Everything,
}

impl Method {
    /// That of the folder's unfinished solve.
    pub fn recorded(folder: &Folder) -> Result<Option<Self>> {
        Ok(Scratch::of(folder).find(FILE_NAME, "")?.map(|saved| saved.state))
    }

    /// That of the work in a folder whose summary is missing or damaged, as far as anything there shows it.
    pub fn surviving(folder: &Folder) -> Result<Option<Self>> {
        let of_parts = encoding_of_any_part(folder)?.map(|encoding| Self { encoding, ..Self::default() });
        Ok(Self::recorded(folder)?.or(of_parts))
    }

    /// The same, or else the usual method. `fallback` is the precision for a folder in which nothing shows it.
    pub fn former(folder: &Folder, fallback: Option<Precision>) -> Result<Self> {
        let encoding = Encoding { precision: fallback.unwrap_or_default(), ..Encoding::default() };
        Ok(Self::surviving(folder)?.unwrap_or(Self { encoding, ..Self::default() }))
    }

    /// The solve of a folder's game by this method.
    pub fn task(self, folder: &Folder) -> Task {
        let mut task = folder.task("solve");
        let usual = if self.encoding.thinning.focus.is_some() { Precision::FOCUSED } else { Precision::default() };
        if self.encoding.precision != usual {
            task = task.with("precision", self.encoding.precision);
        }
        let focus = self.encoding.thinning.focus;
        let is_engine_sure = self.encoding.engine() == Engine::Bitmap && Engine::is_bitmap_quick(folder.game());
        if focus.is_none() && !is_engine_sure {
            task = task.with("engine", self.encoding.engine());
        }
        let leaves = focus.and_then(|focus| focus.leaves).map(|network| folder.network_path(network));
        task.settings.extend(self.encoding.thinning.settings());
        task.settings.extend(leaves.map(|copy| ("leaves", copy.display().to_string())));
        task.settings.extend(self.allowance.minutes.map(|minutes| ("minutes", minutes.to_string())));
        task.settings.extend(self.allowance.rounds.map(|rounds| ("rounds", rounds.to_string())));
        if self.is_value_only { task.with("value_only", "") } else { task }
    }
}

/// The solve that would give a folder its solution.
pub fn unfinished_task(folder: &Folder, fallback: Option<Precision>) -> Task {
    Method::former(folder, fallback).unwrap_or_default().task(folder)
}

/// Fails if an option is asked for with another value than the folder's solution has.
pub fn check_option<T: PartialEq + std::fmt::Display>(
    folder: &Folder,
    name: &str,
    found: T,
    wanted: Option<T>,
) -> Result<()> {
    let Some(wanted) = wanted else { return Ok(()) };
    let path = folder.path().display();
    ensure!(
        found == wanted,
        advice = Advice::OtherFolder,
        "{path} holds a solution with other options: {name} is {found} there and {wanted} here"
    );
    Ok(())
}

/// Fails unless the folder's solution has just the encoding wanted.
#[cfg(feature = "cli")]
pub fn check_encoding(folder: &Folder, found: Encoding, wanted: Encoding) -> Result<()> {
    check_option(folder, "thinning", found.thinning, Some(wanted.thinning))?;
    check_precision(folder, found.precision, Some(wanted.precision))?;
    check_engine(folder, found, Some(wanted.engine()), wanted.threshold)
}

/// Fails if the folder's work is by another engine than was asked for, or has other tiles in lanes.
pub fn check_engine(folder: &Folder, found: Encoding, engine: Option<Engine>, threshold: Option<u8>) -> Result<()> {
    check_option(folder, "engine", found.engine(), engine)?;
    let Some(found) = found.threshold else { return Ok(()) };
    check_option(folder, "the least tile in lanes", tile_of(found), threshold.map(tile_of))
}

pub fn check_precision(folder: &Folder, found: Precision, wanted: Option<Precision>) -> Result<()> {
    check_option(folder, "precision", found, wanted)
}

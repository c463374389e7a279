//! A network's file: a container whose blocks are not compressed, so that it opens at once.

use super::{MAX_POINTS, NetworkShape, UNITS_PER_POINT, risk::RiskDescription};
use crate::rules::game::Game;
use crate::rules::kernel::machine::zeroed;
use crate::rules::notation::GameFile;
use crate::storage::FileKind;
use crate::storage::container::{ByteSource, Container};
use crate::sys::error::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::Path;
#[cfg(feature = "cli")]
use {
    super::Network,
    crate::storage::container::{Block, InMemory, MAX_BLOCK_BYTES},
};

/// The group of the blocks of entries. The other groups are the layers of a table.
const ENTRIES_GROUP: u32 = 0;

/// A sum of entries then stays far from the ends of 64 bits.
const MAX_SHIFT: u32 = 17;

/// How much a network has played while it learnt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Training {
    pub games: u64,
    pub moves: u64,
}

/// How a network's estimate of a new game compares with games that it played out. Only a whole-game player searched.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trial {
    pub games: u64,
    pub estimate: f64,
    pub mean_score: f64,
    /// The mean's 95% confidence interval.
    pub interval: [f64; 2],
}

/// The description of a network's file.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct NetworkDescription {
    pub game: GameFile,
    #[serde(flatten)]
    pub shape: NetworkShape,
    /// An estimate is `base` plus the sum of the entries times two to this power. It is in 256ths of a point, or for a
    /// whole-game player in 2^-24ths of the log odds of being safe.
    pub shift: u32,
    pub base: i32,
    pub training: Training,
    pub trial: Option<Trial>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub whole_game: Option<RiskDescription>,
}

impl NetworkDescription {
    #[inline(always)]
    pub fn units_of(&self, sum_of_entries: i32) -> i32 {
        let units = i64::from(self.base) + (i64::from(sum_of_entries) << self.shift);
        units.clamp(0, i64::from(MAX_POINTS * UNITS_PER_POINT)) as i32
    }

    fn entries(&self) -> usize {
        self.whole_game.as_ref().map_or_else(|| self.shape.entries(), |risk| risk.entries(&self.shape.tuples))
    }
}

#[cfg(feature = "cli")]
impl NetworkDescription {
    /// The least shift at which each of these weights fits an entry.
    pub fn shift_for(weights: impl Iterator<Item = i32>) -> u32 {
        let greatest = weights.map(i32::unsigned_abs).max().unwrap_or(0);
        (0..MAX_SHIFT).find(|&shift| greatest >> shift < i16::MAX as u32).unwrap_or(MAX_SHIFT)
    }

    /// `weight` gives each entry in units, and it is rounded to the shift.
    pub fn entry_blocks(&self, weight: impl Fn(usize) -> i32) -> impl Iterator<Item = Block> {
        const BLOCK_ENTRIES: usize = MAX_BLOCK_BYTES as usize / size_of::<i16>();
        let half_step = (1i64 << self.shift) / 2;
        let entry = move |index: usize| (((i64::from(weight(index)) + half_step) >> self.shift) as i16).to_le_bytes();
        let entries = self.entries();
        (0..entries).step_by(BLOCK_ENTRIES).map(move |first| {
            let entries: Vec<_> = (first..entries.min(first + BLOCK_ENTRIES)).map(&entry).collect();
            Block::uncompressed(ENTRIES_GROUP, first as u64, entries.into_flattened())
        })
    }

    /// The network of these blocks, in memory. `path` names it.
    pub fn network_of(&self, game: &Game, blocks: impl Iterator<Item = Block>, path: &Path) -> Result<Network> {
        let kind = if self.whole_game.is_some() { FileKind::WholeGame } else { FileKind::Network };
        Network::read(Box::new(InMemory(kind.in_memory(game.fingerprint(), blocks, self))), path)
    }
}

/// An open file. Its entries are in memory, and checked. A table's blocks are checked as they are read.
pub struct NetworkFile {
    pub container: Container,
    pub game: Game,
    pub description: NetworkDescription,
    pub entries: Vec<i16>,
}

impl NetworkFile {
    /// `path` names it in messages.
    pub fn read(source: Box<dyn ByteSource>, path: &Path) -> Result<Self> {
        let container = FileKind::open_alone(&[FileKind::Network, FileKind::WholeGame], source, path)?;
        let description: NetworkDescription = container.description()?;
        let wrong = |error: Error| Error::damaged(path, error.problem());
        let game = description.game.options().and_then(Game::new).map_err(wrong)?;
        super::network::check_learnable(&game).map_err(wrong)?;
        description.shape.check(&game).map_err(wrong)?;
        if let Some(risk) = &description.whole_game {
            risk.check(&game, &description.shape).map_err(wrong)?;
        }
        let entries = read_entries(&container, description.entries())?.filter(|_| description.shift <= MAX_SHIFT);
        let entries = entries.ok_or_else(|| container.damaged("its entries are not those of its tuples"))?;
        Ok(Self { container, game, description, entries })
    }
}

/// `None` unless there are just so many.
fn read_entries(container: &Container, count: usize) -> Result<Option<Vec<i16>>> {
    if (count * size_of::<i16>()) as u64 > container.file_bytes() {
        return Ok(None);
    }
    let mut entries = zeroed(count);
    let mut unfilled = &mut entries[..];
    for block in container.group(ENTRIES_GROUP) {
        let bytes = container.read_stored(block)?;
        let (stored, []) = bytes.as_chunks() else { return Ok(None) };
        let Some(filled) = unfilled.split_off_mut(..stored.len()) else { return Ok(None) };
        for (entry, &bytes) in filled.iter_mut().zip(stored) {
            *entry = i16::from_le_bytes(bytes);
        }
    }
    Ok(unfilled.is_empty().then_some(entries))
}

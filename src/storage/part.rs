//! How a solution is cut into files, each of some neighbouring layers, and the cache of those that are open.
//!
//! The cuts depend only on the game and the options, never on threads, memory or checkpoints.

use super::{
    Folder, Scale, Thinning,
    cache::{BlockCache, Decoded},
};
use crate::storage::container::Container;
use crate::sys::error::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The directories of the files that are open take at most this.
const DIRECTORIES_BYTES: u64 = 256 << 20;
const DIRECTORY_BYTES_PER_BLOCK: usize = 40;

/// An open file counts as at least this, which bounds their number.
const LEAST_FILE_BYTES: usize = 16 << 10;

/// The layers of one file.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Part {
    pub first_sum: u32,
    pub last_sum: u32,
    pub scale: Scale,
    /// If several ranks solved these layers of a lane table, each wrote a file with its own groups.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub share: Option<RankShare>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RankShare {
    /// From 0.
    pub rank: usize,
    pub ranks: usize,
}

impl Part {
    pub fn new(first_sum: u32, last_sum: u32, scale: Scale) -> Self {
        Self { first_sum, last_sum, scale, share: None }
    }

    /// The file that one of some ranks writes of these layers.
    pub fn share_of(self, rank: usize, ranks: usize) -> Self {
        Self { share: (ranks > 1).then_some(RankShare { rank, ranks }), ..self }
    }

    /// Groups layers, given in ascending order as their sums and sizes, into files of at most `limit` each.
    /// A layer that is larger has a file of its own.
    pub fn cut(layers: impl IntoIterator<Item = (u32, u64)>, limit: u64, scale: Scale) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        let mut filled = 0;
        for (sum, size) in layers {
            filled += size;
            match parts.last_mut() {
                Some(part) if filled <= limit => part.last_sum = sum,
                _ => {
                    parts.push(Self::new(sum, sum, scale));
                    filled = size;
                }
            }
        }
        parts
    }

    pub fn holds(&self, sum: u32) -> bool {
        (self.first_sum..=self.last_sum).contains(&sum)
    }

    pub fn file_name(&self) -> String {
        let share = self.share.map_or(String::new(), |RankShare { rank, ranks }| format!("-rank{rank}of{ranks}"));
        format!("layers-{:06}-{:06}{share}.tbl", self.first_sum, self.last_sum)
    }

    /// Whose file this is, for a message about one in the wrong place.
    pub fn owner(&self, thinning: Thinning) -> String {
        let thinned = if thinning.is_whole() { String::new() } else { format!(" ({thinning})") };
        format!("a {}-bit solution{thinned}, as its {}", self.scale.precision, self.file_name())
    }

    pub fn is_file_name(name: &str) -> bool {
        name.starts_with("layers-") && name.ends_with(".tbl")
    }

    /// The first tile sum of the part that has this file name.
    pub fn first_sum_in(name: &str) -> Option<u32> {
        name.strip_prefix("layers-")?.split_once('-')?.0.parse().ok()
    }

    pub fn path_in(&self, folder: &Folder) -> PathBuf {
        folder.solution_path().join(self.file_name())
    }
}

impl Decoded for Container {
    fn bytes(&self) -> usize {
        (self.len() * DIRECTORY_BYTES_PER_BLOCK).max(LEAST_FILE_BYTES)
    }
}

/// The parts that were opened most recently, by their first sums and their ranks.
pub struct OpenParts(BlockCache<(u32, usize), Container>);

impl OpenParts {
    pub fn new() -> Self {
        Self(BlockCache::new(DIRECTORIES_BYTES))
    }

    pub fn limit(&self, bytes: u64) {
        self.0.limit(bytes);
    }

    /// Runs `read` on a part's file. After a failure the file is opened afresh next time, since it may be replaced.
    pub fn read<T>(
        &self,
        part: &Part,
        open: impl FnOnce() -> Result<Container>,
        read: impl FnOnce(&Container) -> Result<T>,
    ) -> Result<T> {
        let key = (part.first_sum, part.share.map_or(0, |share| share.rank));
        let file = self.0.get(key, open)?;
        let result = read(&file);
        if result.is_err() {
            self.0.forget(&key);
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_layers_share_a_file_and_a_large_one_stands_alone() {
        let parts = Part::cut([(4, 3), (6, 7), (8, 1), (10, 50), (14, 2)], 10, Scale::UNROUNDED_SCORE);
        let sums: Vec<_> = parts.iter().map(|part| part.first_sum..=part.last_sum).collect();
        assert_eq!(sums, [4..=6, 8..=8, 10..=10, 14..=14]);
    }
}

//! What a run of an engine is for, and so which files it writes.

use crate::storage::{Part, Table};

/// A small game still gets about this many files, and so as many chances to stop.
pub const LEAST_PARTS: u64 = 6;
/// Small files let a stretch fit a tight bound on the disk.
const LEAST_STRETCH_PARTS: u64 = 64;

/// What a run of an engine is for.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    Table,
    /// Only the value of the start.
    Value,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line repairs"))]
    Repair(DamagedFiles<'a>),
    /// Some files of a table that a played one is made from.
    Stretch(Needed),
}

/// Some damaged files of a solution.
#[derive(Clone, Copy)]
pub struct DamagedFiles<'a> {
    pub table: &'a dyn Table,
    pub parts: &'a [Part],
}

impl<'a> Purpose<'a> {
    pub fn is_whole_table(self) -> bool {
        matches!(self, Self::Table)
    }

    pub fn repair(self) -> Option<DamagedFiles<'a>> {
        if let Self::Repair(repair) = self { Some(repair) } else { None }
    }

    /// The first pass for a stretch goes down to the start, and so learns all that a summary says.
    pub fn writes_summary(self) -> bool {
        self.is_whole_table() || matches!(self, Self::Stretch(needed) if needed.first_sum == 0)
    }

    /// The table's files. `cut` is told how many even a small game should get.
    pub fn parts(self, cut: impl FnOnce(u64) -> Vec<Part>) -> Vec<Part> {
        match self {
            Self::Repair(repair) => repair.table.parts().to_vec(),
            Self::Stretch(_) => cut(LEAST_STRETCH_PARTS),
            Self::Table | Self::Value => cut(LEAST_PARTS),
        }
    }

    pub fn writes(self, part: &Part) -> bool {
        let is_sound = |damaged: DamagedFiles| damaged.table.parts().contains(part) && !damaged.parts.contains(part);
        self.is_whole_table() || self.repair().is_some_and(|damaged| !is_sound(damaged))
    }
}

/// The layers that must be on disk at the end of a pass. As many above them as fit are written too.
#[derive(Clone, Copy)]
pub struct Needed {
    pub first_sum: u32,
    pub last_sum: u32,
}

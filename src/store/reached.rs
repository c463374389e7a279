//! What a table can tell if it holds just the boards that games reach: counts, and whole layers for sweeps.
//!
//! Analyses and exact catalogs visit every edge of a game, which would be far too slow a lookup at a time. They get
//! layers as `layer/` has them in memory, and never see how those are stored.

use super::{LayerCounts, Positions, Solved, Unpacked};
use crate::control::Job;
use crate::error::Result;
use crate::kernel::Layout;
use crate::layer::{Layer, Numbering};

pub trait Reached: Sync {
    fn solved(&self) -> Solved;

    /// Every layer that play reaches, in ascending order.
    fn layers(&self) -> &[LayerCounts];

    /// How the boards are packed. Another release may have chosen differently from this one.
    fn layout(&self) -> &Layout;

    fn numbering(&self) -> &Numbering;

    /// A whole layer's afterstates. It is empty where play never has this sum.
    fn read_layer(&self, sum: u32) -> Result<Layer>;

    /// Finds each layer's positions, which are not stored.
    fn positions<'a>(&'a self, job: &'a Job) -> Positions<'a>;

    /// Every value, ready for lookups by packed board.
    fn unpacked(&self, job: &Job) -> Result<Unpacked>;
}

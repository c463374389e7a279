//! A block of a lane table's values. They are the engine's own whole numbers, narrowed if the table has 16 bits.

use crate::container::{Block, Compression, Container};
use crate::error::Result;
use crate::store::{Precision, Scale};

/// Every block of a layer but its last holds this many values.
pub const BLOCK_VALUES: usize = 8192;

/// From the 32 bits in which values are computed to the bits of the table.
#[derive(Clone, Copy)]
pub struct Narrowing {
    pub computed: Scale,
    pub stored: Scale,
}

impl Narrowing {
    /// The block whose first value has this place in its layer.
    pub fn encode(self, sum: u32, first: usize, values: &[u32]) -> Block {
        debug_assert!(first.is_multiple_of(BLOCK_VALUES) && values.len() <= BLOCK_VALUES);
        let mut raw = Vec::new();
        if self.stored == self.computed {
            raw.extend(values.iter().flat_map(|value| value.to_le_bytes()));
        } else {
            let unrounded: Vec<f64> = values.iter().map(|&value| f64::from(value) * self.computed.step()).collect();
            self.stored.encode(&unrounded, &mut raw);
        }
        Block::new(Compression::Numbers, sum, first as u64, &raw)
    }
}

/// A block's values, as whole numbers of steps. It must have `count` of them.
pub fn read(file: &Container, block: usize, precision: Precision, count: usize) -> Result<Vec<u32>> {
    let raw = file.read(block)?;
    if raw.len() != count * precision.bytes() {
        return Err(file.malformed(block));
    }
    Ok(match precision {
        Precision::Bits16 => raw.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes).into()).collect(),
        _ => raw.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect(),
    })
}

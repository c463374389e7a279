//! The two maps that lead from a board to its place: a layer's list of groups, and a family's index of rows.
//!
//! Both are sorted pairs of numbers, so one coding serves both. A block's key is its first pair's key.

use crate::engine::lanes::model::{Atlas, Family, Group};
use crate::storage::container::{
    Block, Compression, Container,
    bytes::{Cursor, push_varint},
};
use crate::sys::error::Result;

pub const BLOCK_PAIRS: usize = 1024;

/// An index's group of blocks is numbered from its family and its course, which have at most these many values.
const HALF_SUMS: u32 = 1024;
const COURSES: u32 = 4;

/// Tile sums are even, and a layer's values have the sum itself as their group.
pub fn groups_group(sum: u32) -> u32 {
    sum + 1
}

pub fn index_group(family: Family, course: usize) -> u32 {
    debug_assert!(family.small_sum / 2 < HALF_SUMS && course < COURSES as usize);
    (family.slots as u32 * HALF_SUMS + family.small_sum / 2) * COURSES + course as u32
}

/// A multiset and the place of its group's first value, or a skeleton and its row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub key: u64,
    pub value: u64,
}

/// The key of a last pair that says where a file's values of a layer end. No board has so many tiles.
pub const END_OF_GROUPS: u64 = u64::MAX;

/// The groups are in ascending order of their tiles, and none is empty.
pub fn encode_groups(sum: u32, groups: impl Iterator<Item = Group>) -> Vec<Block> {
    let mut pairs = Vec::new();
    let mut first = 0;
    for group in groups {
        pairs.push(Pair { key: group.tiles.0, value: first });
        first += group.stored as u64;
    }
    pairs.push(Pair { key: END_OF_GROUPS, value: first });
    encode(groups_group(sum), &pairs)
}

pub fn encode_index(atlas: &Atlas, family: Family) -> Vec<Block> {
    let mut blocks = Vec::new();
    for course in 0..atlas.geometry.courses.len() {
        let index = atlas.rows(family).index(course);
        let pairs: Vec<Pair> =
            index.into_iter().map(|(skeleton, row)| Pair { key: skeleton.0, value: row.into() }).collect();
        blocks.extend(encode(index_group(family, course), &pairs));
    }
    blocks
}

fn encode(group: u32, pairs: &[Pair]) -> Vec<Block> {
    pairs
        .chunks(BLOCK_PAIRS)
        .map(|pairs| Block::new(Compression::Plain, group, pairs[0].key, &to_bytes(pairs)))
        .collect()
}

/// Each key is written as its gap from the one before, which for the first is the block's own key.
fn to_bytes(pairs: &[Pair]) -> Vec<u8> {
    let mut raw = Vec::new();
    let mut last_key = pairs[0].key;
    for pair in pairs {
        push_varint(&mut raw, pair.key - last_key);
        push_varint(&mut raw, pair.value);
        last_key = pair.key;
    }
    raw
}

fn from_bytes(mut cursor: Cursor, mut key: u64) -> Option<Vec<Pair>> {
    let mut pairs = Vec::with_capacity(BLOCK_PAIRS);
    while !cursor.0.is_empty() {
        key = key.checked_add(cursor.varint()?)?;
        pairs.push(Pair { key, value: cursor.varint()? });
    }
    pairs.shrink_to_fit();
    Some(pairs)
}

pub fn read_pairs(file: &Container, block: usize) -> Result<Vec<Pair>> {
    from_bytes(Cursor(&file.read(block)?), file.key(block)).ok_or_else(|| file.malformed(block))
}

/// Every pair of a group of blocks, in ascending order of their keys.
pub fn read_all_pairs(file: &Container, group: u32) -> Result<Vec<Pair>> {
    let blocks: Vec<Vec<Pair>> = file.group(group).map(|block| read_pairs(file, block)).collect::<Result<_>>()?;
    Ok(blocks.concat())
}

pub fn find(pairs: &[Pair], key: u64) -> Option<u64> {
    pairs.binary_search_by_key(&key, |pair| pair.key).ok().map(|place| pairs[place].value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_read_back() {
        let pairs = [Pair { key: 7, value: 300 }, Pair { key: u64::MAX, value: 0 }];
        assert_eq!(from_bytes(Cursor(&to_bytes(&pairs)), 7).unwrap(), pairs);
        assert_eq!(from_bytes(Cursor(&to_bytes(&pairs)), 8), None);
    }
}

//! A block of a lane table's values. They are the engine's own whole numbers, narrowed if the table has fewer bits.
//!
//! Boards that differ only in the order of tiles that no longer matter have equal values, so most values are the one
//! before them, or one seen a little earlier. Two quick passes take those out. That gives about the size that
//! zstd's own search does, several times as fast, so zstd is only asked for its least effort.

use crate::rules::kernel::machine::Isa;
use crate::storage::container::{Block, Compression, Container, Writer, bytes::Cursor};
use crate::storage::{Precision, Scale};
use crate::sys::error::Result;
use rayon::prelude::*;
use std::{borrow::Cow, hint::select_unpredictable};

/// Every block of a layer but its last holds this many values.
pub const BLOCK_VALUES: usize = 8192;

/// The blocks that each thread compresses while the last ones are written. A layer's last are written with the other
/// threads idle, so these are few.
const BLOCKS_AT_ONCE: usize = 32;

/// The values seen, each at the top byte of its product with this number.
type Recent = [u32; 256];
const HASH_FACTOR: u32 = 0x9e37_79b1;

/// Flags are found a word at a time.
const WORD_FLAGS: usize = 64;

#[inline(always)]
fn recent_place(value: u32) -> u8 {
    value.wrapping_mul(HASH_FACTOR).to_be_bytes()[0]
}

/// From the 32 bits in which values are computed to the bits of the table.
#[derive(Clone, Copy)]
pub struct Narrowing {
    pub computed: Scale,
    pub stored: Scale,
    /// Chances that would be stored below this are stored as 0.
    pub floor: Option<f64>,
}

impl Narrowing {
    /// For numbers that are kept as they are.
    pub fn none(scale: Scale) -> Self {
        Self { computed: scale, stored: scale, floor: None }
    }

    /// The block whose first value has this place in its layer.
    pub(super) fn encode(self, sum: u32, first: usize, values: &[u32]) -> Block {
        debug_assert!(first.is_multiple_of(BLOCK_VALUES) && values.len() <= BLOCK_VALUES);
        let raw = Isa::detect().run(
            #[inline(always)]
            || {
                if self.stored == self.computed && self.floor.is_none() {
                    return encode(values, self.stored.precision);
                }
                let least_kept = self.floor.map_or(0, |floor| (floor / self.stored.step()).ceil() as u32);
                let narrow = |&value: &u32| {
                    let steps = self.stored.steps_of(f64::from(value) * self.computed.step());
                    if steps < least_kept { 0 } else { steps }
                };
                encode(&values.iter().map(narrow).collect::<Vec<u32>>(), self.stored.precision)
            },
        );
        Block::new(Compression::Fastest, sum, first as u64, &raw)
    }
}

/// Arrays that are taken as one, end to end.
pub struct Joined<'a> {
    /// Each with the place of its first value.
    arrays: Vec<(usize, &'a [u32])>,
    length: usize,
}

impl<'a> Joined<'a> {
    pub fn new(arrays: impl IntoIterator<Item = &'a [u32]>) -> Self {
        let mut joined = Self { arrays: Vec::new(), length: 0 };
        for array in arrays {
            joined.arrays.push((joined.length, array));
            joined.length += array.len();
        }
        joined
    }

    /// The block that starts at this place.
    fn block(&self, first: usize) -> Cow<'a, [u32]> {
        let length = BLOCK_VALUES.min(self.length - first);
        let number = self.arrays.partition_point(|&(start, _)| start <= first) - 1;
        let (start, array) = self.arrays[number];
        let head = &array[first - start..];
        if head.len() >= length {
            return head[..length].into();
        }
        let later = self.arrays[number + 1..].iter().flat_map(|(_, array)| *array);
        head.iter().chain(later).take(length).copied().collect()
    }
}

/// Writes one group of blocks. Each stretch of them is compressed while the one before is written, and then `passed`
/// is called.
pub fn append_values(
    writer: &mut Writer,
    group: u32,
    values: &Joined,
    narrowing: Narrowing,
    passed: impl Fn() -> Result<()>,
) -> Result<()> {
    let mut unwritten: Vec<Block> = Vec::new();
    let firsts: Vec<usize> = (0..values.length).step_by(BLOCK_VALUES).collect();
    for stretch in firsts.chunks(BLOCKS_AT_ONCE * rayon::current_num_threads()) {
        let encode = |&first: &usize| narrowing.encode(group, first, &values.block(first));
        let compress = || stretch.par_iter().with_max_len(4).map(encode).collect();
        let (compressed, written) = rayon::join(compress, || writer.append(&unwritten));
        written?;
        unwritten = compressed;
        passed()?;
    }
    writer.append(&unwritten)
}

/// The inverse of [`append_values`]. The group must fill `values`.
pub fn read_values(file: &Container, group: u32, precision: Precision, values: &mut [u32]) -> Result<()> {
    let stretch_values = BLOCKS_AT_ONCE * rayon::current_num_threads() * BLOCK_VALUES;
    for (stretch, values) in values.chunks_mut(stretch_values).enumerate() {
        values.par_chunks_mut(BLOCK_VALUES).enumerate().try_for_each(|(block, values)| -> Result<()> {
            let first = stretch * stretch_values + block * BLOCK_VALUES;
            values.copy_from_slice(&read(file, group, first as u64, precision, values.len())?);
            Ok(())
        })?;
    }
    Ok(())
}

#[inline(always)]
fn push_flags(raw: &mut Vec<u8>, flags: u64, count: usize) {
    raw.extend_from_slice(&flags.to_le_bytes()[..count.div_ceil(8)]);
}

#[inline(always)]
fn encode(values: &[u32], precision: Precision) -> Vec<u8> {
    let mut raw = Vec::with_capacity(5 * values.len());
    let changes = take_changes(values, &mut raw);

    // Both lists get every value, and only the right one moves on.
    let mut recent: Recent = [0; _];
    let mut places = vec![0; changes.len() + 1];
    let mut news = vec![0; changes.len() + 1];
    let mut seen = 0;
    for (word, changes) in changes.chunks(WORD_FLAGS).enumerate() {
        let mut flags = 0;
        for (bit, &value) in changes.iter().enumerate() {
            let place = recent_place(value);
            let is_recent = std::mem::replace(&mut recent[usize::from(place)], value) == value;
            places[seen] = place;
            news[word * WORD_FLAGS + bit - seen] = value;
            seen += usize::from(is_recent);
            flags |= u64::from(is_recent) << bit;
        }
        push_flags(&mut raw, flags, changes.len());
    }
    raw.extend_from_slice(&places[..seen]);
    let news = news[..changes.len() - seen].iter();
    match precision {
        _ if precision <= Precision::Bits16 => raw.extend(news.flat_map(|&value| (value as u16).to_le_bytes())),
        _ if precision <= Precision::Bits24 => {
            raw.extend(news.flat_map(|value| value.to_le_bytes().into_iter().take(3)))
        }
        _ => raw.extend(news.flat_map(|value| value.to_le_bytes())),
    }
    raw
}

/// The values that differ from the one before, which for the first is 0. Their flags go to `raw`.
#[inline(always)]
fn take_changes(values: &[u32], raw: &mut Vec<u8>) -> Vec<u32> {
    let mut changes = Vec::with_capacity(values.len());
    // The value before a word, and then the word. With a fixed length, the comparisons are vector operations.
    let mut window = [0; 1 + WORD_FLAGS];
    for word in values.chunks(WORD_FLAGS) {
        window[0] = window[WORD_FLAGS];
        window[1..=word.len()].copy_from_slice(word);
        let mut flags = 0;
        for bit in 0..WORD_FLAGS {
            flags |= u64::from(window[bit] != window[bit + 1]) << bit;
        }
        flags &= u64::MAX >> (WORD_FLAGS - word.len());
        push_flags(raw, flags, word.len());
        changes.extend((0..flags.count_ones()).map(|_| {
            let bit = flags.trailing_zeros() as usize % WORD_FLAGS;
            flags &= flags - 1;
            window[1 + bit]
        }));
    }
    changes
}

/// The bytes of the next `count` flags, and how many are set. `None` if a bit past the last is set.
fn take_flags<'a>(cursor: &mut Cursor<'a>, count: usize) -> Option<(&'a [u8], usize)> {
    let flags = cursor.take(count.div_ceil(8))?;
    let spare_bits = flags.get(count / 8).map_or(0, |last| last >> (count % 8));
    let set = flags.iter().map(|byte| byte.count_ones() as usize).sum();
    (spare_bits == 0).then_some((flags, set))
}

/// `None` unless the bytes hold just `count` numbers.
fn read_news(bytes: &[u8], precision: Precision, count: usize) -> Option<Vec<u32>> {
    fn widen<const BYTES: usize>(bytes: &[u8], count: usize) -> Option<Vec<u32>> {
        let number = |bytes: &[u8; BYTES]| bytes.iter().rfold(0, |number, &byte| number << u8::BITS | u32::from(byte));
        (bytes.len() == BYTES * count).then(|| bytes.as_chunks().0.iter().map(number).collect())
    }
    match precision {
        _ if precision <= Precision::Bits16 => widen::<2>(bytes, count),
        _ if precision <= Precision::Bits24 => widen::<3>(bytes, count),
        _ => widen::<4>(bytes, count),
    }
}

/// `None` unless the bytes hold just `count` values. No branch depends on a flag, which a processor could not foresee.
fn decode(mut cursor: Cursor, precision: Precision, count: usize) -> Option<Vec<u32>> {
    let (change_flags, change_count) = take_flags(&mut cursor, count)?;
    let (recent_flags, recent_count) = take_flags(&mut cursor, change_count)?;
    let mut places = cursor.take(recent_count)?.to_vec();
    let mut news = read_news(cursor.0, precision, change_count - recent_count)?;

    // Both lists are read for every change, so each has one more item.
    places.push(0);
    news.push(0);
    let mut recent: Recent = [0; _];
    let mut changes = vec![0; 1 + change_count];
    let mut seen = 0;
    for (number, change) in changes[1..].iter_mut().enumerate() {
        let is_recent = recent_flags[number / 8] >> (number % 8) & 1 == 1;
        *change = select_unpredictable(is_recent, recent[usize::from(places[seen])], news[number - seen]);
        recent[usize::from(recent_place(*change))] = *change;
        seen += usize::from(is_recent);
    }

    let mut current = 0;
    let expand = |&flags: &u8| {
        std::array::from_fn(|bit| {
            current += usize::from(flags >> bit & 1);
            changes[current]
        })
    };
    let mut values = change_flags.iter().map(expand).collect::<Vec<[u32; 8]>>().into_flattened();
    values.truncate(count);
    Some(values)
}

/// The block of a group that starts at the place `first`, as whole numbers of steps. It must have `count` of them.
pub fn read(file: &Container, group: u32, first: u64, precision: Precision, count: usize) -> Result<Vec<u32>> {
    let block = file.find(group, first).ok_or_else(|| file.damaged(format_args!("layer {group} lacks a block")))?;
    decode(Cursor(&file.read(block)?), precision, count).ok_or_else(|| file.malformed(block))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_read_back_and_cut_ones_do_not() {
        for (count, precision) in
            [(1, Precision::Bits32), (67, Precision::Bits16), (300, Precision::Bits24), (1000, Precision::Bits32)]
        {
            // Runs, returns to earlier values, and values that push each other out.
            let value = |place: u32| if (200..400).contains(&place) { 7 } else { (place / 2).pow(2) % 701 };
            let values: Vec<u32> = (0..count).map(value).collect();
            let raw = encode(&values, precision);
            assert_eq!(decode(Cursor(&raw), precision, values.len()), Some(values.clone()));
            assert_eq!(decode(Cursor(&raw[..raw.len() - 1]), precision, values.len()), None);
        }
    }

    #[test]
    fn a_flag_past_the_last_value_is_refused() {
        let mut raw = encode(&[5, 6, 7], Precision::Bits16);
        raw[0] = 0b1011;
        assert_eq!(decode(Cursor(&raw), Precision::Bits16, 3), None);
    }
}

//! Compact, floored and played tables, and packs, read from schema/format.md alone.

use crate::format::{Table, boards_of_words, unsigned, word_keys};
use crate::reference::{Grid, Rules, Solver};
use crate::support::{assert_close, fixture, number};
use serde_json::Value;
use std::collections::HashMap;

pub struct CompactBlock {
    /// Each word's key and bits.
    pub words: Vec<(u64, u64)>,
    pub numbers: Vec<u32>,
}

impl CompactBlock {
    pub fn decode(first_key: u64, raw: &[u8]) -> Self {
        let (keys, at) = word_keys(first_key, raw);
        let (masks, mut rest) = raw[at..].split_at(keys.len());
        let mut words = Vec::new();
        for (key, mask) in keys.into_iter().zip(masks) {
            let places = (0..8).filter(|place| mask >> place & 1 == 1);
            words.push((key, places.map(|place| u64::from(*rest.split_off_first().unwrap()) << (8 * place)).sum()));
        }
        let count: u32 = words.iter().map(|&(_, bits): &(u64, u64)| bits.count_ones()).sum();
        let tokens = rest.split_off(..count as usize).unwrap();
        let greatest = unsigned(rest.split_off(..4).unwrap()) as u32;
        let mut bits = rest.iter().flat_map(|byte| (0..8).map(move |bit| u32::from(byte >> bit & 1)));
        let mut numbers: Vec<u32> = Vec::new();
        for token in tokens {
            let class = u32::from(token % 64);
            let low_bits = (class / 2).saturating_sub(1);
            let low: u32 = (0..low_bits).map(|place| bits.next().unwrap() << place).sum();
            let named = (class - 2 * low_bits) << low_bits | low;
            numbers.push(match token / 64 {
                0 => named,
                1 => greatest - named,
                _ => numbers[numbers.len() - named as usize],
            });
        }
        Self { words, numbers }
    }

    /// Every number is written as itself.
    pub fn encode(&self) -> Vec<u8> {
        let mut raw = (self.words.len() as u32).to_le_bytes().to_vec();
        for pair in self.words.windows(2) {
            let mut gap = pair[1].0 - pair[0].0;
            while gap >= 128 {
                raw.push(gap as u8 | 128);
                gap >>= 7;
            }
            raw.push(gap as u8);
        }
        let bytes = || self.words.iter().map(|(_, bits)| bits.to_le_bytes());
        raw.extend(bytes().map(|bytes| (0..8).map(|place| u8::from(bytes[place] != 0) << place).sum::<u8>()));
        raw.extend(bytes().flatten().filter(|&byte| byte != 0));
        let mut bits = Vec::new();
        for &number in &self.numbers {
            let low_bits = number.max(2).ilog2() - 1;
            raw.push((2 * low_bits + (number >> low_bits)) as u8);
            bits.extend((0..low_bits).map(|place| (number >> place & 1) as u8));
        }
        raw.extend(self.numbers.iter().max().unwrap().to_le_bytes());
        raw.extend(bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |byte, bit| byte << 1 | bit)));
        raw
    }
}

/// A table's summary, and each stored number times its step. `read` gives a file by its path in the database.
fn decode_table(read: impl Fn(&str) -> Vec<u8>) -> (Value, HashMap<Grid, f64>) {
    let summary = Table::parse(&read("solution/summary.tbl")).description;
    let step = number(&summary["scale"]["step_exponent"]).exp2();
    let mut stored = HashMap::new();
    for part in summary["parts"].as_array().unwrap() {
        let name = format!("solution/layers-{:06}-{:06}.tbl", number(&part["first_sum"]), number(&part["last_sum"]));
        let file = Table::parse(&read(&name));
        assert_eq!(&file.header[12..16], b"CLAY");
        let blocks: Vec<(u32, CompactBlock)> =
            file.blocks.iter().map(|(layer, key, raw)| (*layer, CompactBlock::decode(*key, raw))).collect();
        let words = blocks.iter().flat_map(|(layer, block)| block.words.iter().map(|&(key, bits)| (*layer, key, bits)));
        let numbers = blocks.iter().flat_map(|(_, block)| &block.numbers).map(|&steps| f64::from(steps) * step);
        stored.extend(boards_of_words(&summary, words).into_iter().zip(numbers));
    }
    (summary, stored)
}

fn decode_folder(name: &str) -> (Value, HashMap<Grid, f64>) {
    decode_table(|file| std::fs::read(fixture("../format-2").join(name).join(file)).unwrap())
}

#[test]
fn compact_and_floored_fixtures_decode_by_the_specification() {
    let chance = Rules { goal: Some(64), ..Rules::plain(2, 3) };
    for (name, rules, bound) in [("compact-32.tb", Rules::plain(2, 3), 3e-7), ("floor-20.tb", chance, 2e-6)] {
        let (summary, stored) = decode_folder(name);
        let floor = summary["thinning"]["floor"].as_f64().unwrap_or(0.0);
        let mut solver = Solver::new(&rules);
        solver.solve();
        assert_eq!(stored.len(), solver.afterstates.len());
        for (board, found) in stored {
            let (value, _) = solver.afterstates[&solver.least(&board)];
            assert_close(Some(found), Some(if value < floor { 0.0 } else { value }), bound, (name, board));
        }
    }
}

#[test]
fn a_played_fixture_from_lanes_decodes_by_the_specification() {
    let rules = Rules::plain(2, 3);
    let mut solver = Solver::new(&rules);
    solver.solve();
    let (summary, stored) = decode_folder("played-lanes.tb");
    assert!(summary["threshold"] == 3 && stored.len() > 1000 && stored.len() < solver.afterstates.len());
    for (board, found) in stored {
        let potential: u32 = board.iter().filter(|&&tile| tile > 0).map(|tile| (tile.ilog2() - 1) * tile).sum();
        let value = (found - f64::from(potential)).max(0.0);
        assert_close(Some(value), Some(solver.afterstates[&solver.least(&board)].0), 4e-5, board);
    }
}

#[test]
fn a_packed_fixture_decodes_by_the_specification() {
    let pack = std::fs::read(fixture("../format-2/played.tbp")).unwrap();
    assert_eq!(&pack[..8], b"tb2048pk");
    let (list, mut rest) = pack[16..].split_at(unsigned(&pack[8..16]) as usize);
    let list = Table::parse(list).description;
    assert_eq!(list["manifest"]["game"]["size"], "2x3");
    let mut files = HashMap::new();
    for file in list["files"].as_array().unwrap() {
        files.insert(file["name"].as_str().unwrap(), rest.split_off(..number(&file["bytes"]) as usize).unwrap());
    }
    assert!(rest.is_empty());

    let rules = Rules::plain(2, 3);
    let mut solver = Solver::new(&rules);
    solver.solve();
    let (_, stored) = decode_table(|name| files[name].to_vec());
    assert!(stored.len() > 1000 && stored.len() < solver.afterstates.len());
    for (board, found) in stored {
        assert_close(Some(found), Some(solver.afterstates[&solver.least(&board)].0), 3e-7, board);
    }
}

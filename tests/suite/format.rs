//! The file format, read and written from schema/format.md alone.

use crate::reference::{Grid, Rules, Solver, grid};
use crate::support::{assert_close, fixture, number};
use serde_json::Value;
use std::path::Path;
use xxhash_rust::xxh3::xxh3_64;

pub struct Table {
    pub header: Vec<u8>,
    /// Each block's group, key and raw bytes.
    pub blocks: Vec<(u32, u64, Vec<u8>)>,
    pub description: Value,
    pub other_sections: Vec<([u8; 4], Vec<u8>)>,
}

pub fn unsigned(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl Table {
    pub fn read(path: &Path) -> Self {
        Self::parse(&std::fs::read(path).unwrap())
    }

    pub fn parse(file: &[u8]) -> Self {
        let (end, start) = (file.len() - 16, unsigned(&file[file.len() - 16..][..8]) as usize);
        assert_eq!(&file[..8], b"tb2048\r\n");
        let version = match &file[12..16] {
            b"SUMM" | b"LAYR" | b"SHRD" | b"REQU" | b"SCRA" => 1,
            b"FSUM" | b"FLAY" | b"BSUM" | b"BLAN" | b"RSUM" | b"RLAY" | b"GAME" => 3,
            _ => 2,
        };
        assert_eq!(unsigned(&file[8..12]), version);
        assert_eq!(unsigned(&file[end + 8..]), xxh3_64(&[&file[..24], &file[start..end + 8]].concat()));
        let (mut table, mut sections, mut offset) = (
            Self {
                header: file[..24].to_vec(),
                blocks: Vec::new(),
                description: Value::Null,
                other_sections: Vec::new(),
            },
            &file[start..end],
            24,
        );
        while !sections.is_empty() {
            let (body, rest) = sections[12..].split_at(unsigned(&sections[4..12]) as usize);
            if &sections[..4] == b"DESC" {
                table.description = serde_json::from_slice(body).unwrap();
            }
            for entry in body.chunks(28).filter(|_| &sections[..4] == b"DIRE") {
                let stored = &file[offset..][..unsigned(&entry[12..16]) as usize];
                assert_eq!(xxh3_64(stored), unsigned(&entry[20..]));
                let raw = match &file[12..16] {
                    b"NTUP" | b"GAME" => stored.to_vec(),
                    _ => zstd::bulk::decompress(stored, unsigned(&entry[16..20]) as usize).unwrap(),
                };
                table.blocks.push((unsigned(&entry[..4]) as u32, unsigned(&entry[4..12]), raw));
                offset += stored.len();
            }
            sections = rest;
        }
        table
    }

    /// With valid checksums, whatever it holds.
    pub fn write(&self, path: &Path) {
        let (mut file, mut directory) = (self.header.clone(), Vec::new());
        for (group, key, raw) in &self.blocks {
            let stored = zstd::bulk::compress(raw, 3).unwrap();
            directory.extend(
                [
                    &group.to_le_bytes()[..],
                    &key.to_le_bytes(),
                    &(stored.len() as u32).to_le_bytes(),
                    &(raw.len() as u32).to_le_bytes(),
                    &xxh3_64(&stored).to_le_bytes(),
                ]
                .concat(),
            );
            file.extend(stored);
        }
        let sections = [(*b"DIRE", directory), (*b"DESC", self.description.to_string().into_bytes())]
            .into_iter()
            .chain(self.other_sections.clone());
        let mut trailer: Vec<u8> =
            sections.flat_map(|(tag, body)| [&tag[..], &(body.len() as u64).to_le_bytes(), &body].concat()).collect();
        trailer.extend((file.len() as u64).to_le_bytes());
        trailer.extend(xxh3_64(&[&self.header[..], &trailer].concat()).to_le_bytes());
        std::fs::write(path, [file, trailer].concat()).unwrap();
    }
}

/// A block of a layer: its keys, and the offset of its bitmaps.
pub fn word_keys(first_key: u64, raw: &[u8]) -> (Vec<u64>, usize) {
    let (mut keys, mut at) = (vec![first_key], 4);
    while keys.len() < unsigned(&raw[..4]) as usize {
        let length = raw[at..].iter().position(|byte| byte & 0x80 == 0).unwrap() + 1;
        keys.push(
            keys[keys.len() - 1]
                + raw[at..at + length].iter().rev().fold(0, |gap, byte| gap << 7 | u64::from(byte & 0x7f)),
        );
        at += length;
    }
    (keys, at)
}

/// The boards of some words, each given as its layer, its key and its bits. The game has no large tile.
pub fn boards_of_words(summary: &Value, words: impl Iterator<Item = (u32, u64, u64)>) -> Vec<Grid> {
    let tile = |packed: u64, slot: usize| (1 << (packed >> (4 * slot) & 15)) & !1;
    let sum = |packed: u64| (0..16).map(|slot| tile(packed, slot)).sum::<u32>();
    let alphabet = number(&summary["alphabet"]) as u64;
    let mut suffixes = std::collections::HashMap::<u32, Vec<u64>>::new();
    for suffix in (0..1 << 20).filter(|suffix| (0..5).all(|slot| alphabet >> (suffix >> (4 * slot) & 15) & 1 == 1)) {
        suffixes.entry(sum(suffix)).or_default().push(suffix);
    }
    let cells = summary["cells"].as_array().unwrap();
    let mut boards = Vec::new();
    for (layer, key, bits) in words {
        for bit in (0..64).filter(|bit| bits >> bit & 1 == 1) {
            let packed = key >> 8 << 20 | suffixes[&(layer - sum(key >> 8))][((key & 255) - 1) as usize * 64 + bit];
            let mut board = vec![0; cells.len()];
            cells.iter().enumerate().for_each(|(slot, cell)| board[number(cell) as usize] = tile(packed, slot));
            boards.push(board);
        }
    }
    boards
}

fn values(bytes: &[u8], scale: &Value) -> Vec<f64> {
    let decode = |stored: &[u8]| {
        if stored.len() == 8 {
            f64::from_bits(unsigned(stored))
        } else {
            unsigned(stored) as f64 * number(&scale["step_exponent"]).exp2()
        }
    };
    bytes.chunks(number(&scale["precision"]) as usize / 8).map(decode).collect()
}

#[test]
fn the_fixtures_decode_by_the_specification() {
    let rules = Rules::plain(2, 3);
    let mut solver = Solver::new(&rules);
    solver.solve();
    for (precision, bound) in [(16, 0.016), (32, 3e-7), (64, 0.0)] {
        let folder = fixture(&format!("score-{precision}.tb"));
        let summary = Table::read(&folder.join("solution/summary.tbl")).description;
        let mut decoded = 0;
        for part in summary["parts"].as_array().unwrap() {
            let name =
                format!("solution/layers-{:06}-{:06}.tbl", number(&part["first_sum"]), number(&part["last_sum"]));
            let mut words = Vec::new();
            let mut stored = Vec::new();
            for (layer, first_key, raw) in Table::read(&folder.join(name)).blocks {
                let (keys, at) = word_keys(first_key, &raw);
                stored.extend(values(&raw[at + 8 * keys.len()..], &summary["scale"]));
                words.extend(keys.into_iter().zip(raw[at..].chunks(8)).map(|(key, bits)| (layer, key, unsigned(bits))));
            }
            for (board, value) in boards_of_words(&summary, words.into_iter()).into_iter().zip(stored) {
                assert_close(Some(value), Some(solver.afterstates[&solver.least(&board)].0), bound, board);
                decoded += 1;
            }
        }
        assert_eq!(decoded, solver.afterstates.len());

        let shard = Table::read(&folder.join(format!("catalog-exact-{precision}bit-max128/t03-boards-0-6859.tbl")));
        let (raw, masks) = (&shard.blocks[0].2, (0..64u32).filter(|mask| mask.count_ones() == 3).collect::<Vec<_>>());
        let mut stored = values(&raw[3072..], &shard.description["scale"]).into_iter();
        for place in 0..6860 {
            let mut local = [49, 7, 1].map(|stride| char::from(b'1' + (place / stride % 7) as u8)).into_iter();
            let board = grid(
                &(0..6)
                    .map(|cell| if masks[place / 343] >> cell & 1 == 1 { local.next().unwrap() } else { '0' })
                    .collect::<String>(),
            );
            let [valued, reachable, open] =
                [0, 1024, 2048].map(|bitmap| raw[bitmap + place / 8] >> (place % 8) & 1 == 1);
            let expected = solver.positions.get(&solver.least(&board)).map(|worth| worth.0);
            assert_eq!((reachable, open), (expected.is_some(), false));
            assert_close(valued.then(|| stored.next().unwrap()), expected, bound, board);
        }
    }
}

//! Lane tables, read from schema/format.md alone.

use crate::format::Table;
use crate::reference::{Grid, LARGE, Rules, Solver, grid};
use crate::support::{Sandbox, assert_close, fixture, number};
use serde_json::Value;
use std::{collections::HashMap, path::Path};

fn take_leb128(bytes: &mut &[u8]) -> u64 {
    let length = bytes.iter().position(|byte| byte & 0x80 == 0).unwrap() + 1;
    bytes.split_off(..length).unwrap().iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f))
}

fn pairs(file: &Table, group: u32) -> HashMap<u64, u64> {
    let mut pairs = HashMap::new();
    for (_, first_key, raw) in file.blocks.iter().filter(|block| block.0 == group) {
        let mut key = *first_key;
        let mut bytes = &raw[..];
        while !bytes.is_empty() {
            key += take_leb128(&mut bytes);
            pairs.insert(key, take_leb128(&mut bytes));
        }
    }
    pairs
}

fn take_flags(bytes: &mut &[u8], count: usize) -> Vec<bool> {
    let flags = bytes.split_off(..count.div_ceil(8)).unwrap();
    (0..count).map(|flag| flags[flag / 8] >> (flag % 8) & 1 == 1).collect()
}

fn numbers(mut bytes: &[u8], count: usize, number_bytes: usize) -> Vec<u32> {
    let set = |flags: &[bool]| flags.iter().filter(|&&flag| flag).count();
    let changes = take_flags(&mut bytes, count);
    let recents = take_flags(&mut bytes, set(&changes));
    let mut places = bytes.split_off(..set(&recents)).unwrap().iter();
    let mut news =
        bytes.chunks(number_bytes).map(|new| new.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)));
    let mut recents = recents.into_iter();
    let mut recent = [0u32; 256];
    let mut current = 0;
    let mut numbers = Vec::new();
    for is_change in changes {
        if is_change {
            current = if recents.next().unwrap() {
                recent[usize::from(*places.next().unwrap())]
            } else {
                news.next().unwrap()
            };
            recent[(current.wrapping_mul(2_654_435_761) >> 24) as usize] = current;
        }
        numbers.push(current);
    }
    numbers
}

/// Every distinct order of some symbols, in lexicographic order.
fn orders(symbols: &[usize]) -> Vec<Vec<usize>> {
    let mut orders = vec![Vec::new()];
    for &symbol in symbols {
        let insertions = |order: &Vec<usize>| {
            (0..=order.len()).map(|at| [&order[..at], &[symbol], &order[at..]].concat()).collect::<Vec<_>>()
        };
        orders = orders.iter().flat_map(insertions).collect();
        orders.sort();
        orders.dedup();
    }
    orders
}

/// The lane of an order of big tiles, and their width.
fn lane_of(kinds: &[usize], most_in_bundle: usize) -> (usize, usize) {
    let present: Vec<usize> = (0..16).filter(|kind| kinds.contains(kind)).collect();
    let among = |set: usize| kinds.iter().copied().filter(|kind| set >> kind & 1 == 1).collect::<Vec<_>>();
    let subsets = (0..1usize << present.len())
        .map(|bits| present.iter().enumerate().map(|(at, kind)| (bits >> at & 1) << kind).sum());
    let lanes_in = |set: usize| orders(&among(set)).len();
    let fitting = subsets.filter(|&set: &usize| lanes_in(set) <= most_in_bundle);
    let bundled = fitting.max_by_key(|&set| (lanes_in(set), set)).unwrap_or(0);

    let mut sorted = present.clone();
    sorted.sort_by_key(|&kind| (bundled >> kind & 1, usize::MAX - among(1 << kind).len(), kind));
    let loose = present.len() - bundled.count_ones() as usize;
    let symbols = kinds.iter().map(|kind| sorted.iter().position(|other| other == kind).unwrap());
    let outer: Vec<usize> = symbols.clone().map(|symbol| symbol.min(loose)).collect();
    let inner: Vec<usize> = symbols.filter(|&symbol| symbol >= loose).collect();
    let number = |order: &Vec<usize>| orders(order).iter().position(|other| other == order).unwrap();
    (number(&outer) * lanes_in(bundled) + number(&inner), orders(kinds).len())
}

struct LaneTable {
    rules: Rules,
    summary: Table,
    files: Vec<Table>,
}

impl LaneTable {
    fn open(folder: &Path, kind: &[u8], rules: Rules) -> Self {
        let summary = Table::read(&folder.join("summary.tbl"));
        assert_eq!(&summary.header[8..16], kind);
        let read = |part: &Value| {
            let share =
                part.get("share").map_or(String::new(), |share| format!("-rank{}of{}", share["rank"], share["ranks"]));
            let [first, last] = ["first_sum", "last_sum"].map(|name| number(&part[name]));
            Table::read(&folder.join(format!("layers-{first:06}-{last:06}{share}.tbl")))
        };
        let files = summary.description["parts"].as_array().unwrap().iter().map(read).collect();
        Self { rules, summary, files }
    }

    /// The value of an image along one course, if it has a row there.
    fn value_along(&self, image: &Grid, course: usize) -> Option<f64> {
        let least_big_tile = 1 << number(&self.summary.description["threshold"]) as u32;
        let cells = self.summary.description["courses"][course].as_array().unwrap();
        let tiles: Vec<u32> = cells.iter().map(|cell| image[number(cell) as usize]).collect();
        let is_big = |tile: u32| tile >= least_big_tile && (tile != LARGE || self.rules.keep.is_empty());
        let nibble = |tile: u32| if is_big(tile) { 15 } else { tile.max(1).ilog2().min(14) };
        let skeleton = tiles.iter().rev().fold(0, |skeleton, &tile| skeleton << 4 | u64::from(nibble(tile)));
        let kinds: Vec<usize> =
            tiles.iter().filter(|&&tile| is_big(tile)).map(|tile| (tile.ilog2() as usize - 3).min(15)).collect();
        let small_sum: u32 = tiles.iter().filter(|&&tile| tile < least_big_tile).sum();
        let index = (kinds.len() as u32 * 1024 + small_sum / 2) * 4 + course as u32;
        let row = *pairs(&self.summary, index).get(&skeleton)?;

        let version = self.summary.header[8];
        let (lane, width) = lane_of(&kinds, if version == 2 { 0 } else { 24 });

        let small_tiles = || tiles.iter().copied().filter(|&tile| tile != 0 && tile != LARGE);
        let sum: u32 = small_tiles().sum();
        let multiset = kinds.iter().map(|kind| 1u64 << (4 * kind)).sum();
        let (file, groups) = self
            .files
            .iter()
            .map(|file| (file, pairs(file, sum + 1)))
            .find(|(_, groups)| groups.contains_key(&multiset))?;
        let place = groups[&multiset] as usize + row as usize * width + lane;

        let layers = self.summary.description["layers"].as_array().unwrap();
        let whole_layer = number(&layers.iter().find(|layer| layer["sum"] == sum).unwrap()["values"]) as u64;
        let layer_values = if version == 2 { whole_layer } else { groups[&u64::MAX] } as usize;
        let first = place / 8192 * 8192;
        let (_, _, raw) = file.blocks.iter().find(|block| (block.0, block.1) == (sum, first as u64)).unwrap();
        if file.header[12..16] == *b"RLAY" {
            return Some((raw[(place - first) / 8] >> (place % 8) & 1).into());
        }
        let scale = &self.summary.description["scale"];
        let stored =
            numbers(raw, (layer_values - first).min(8192), number(&scale["precision"]) as usize / 8)[place - first];
        let potential: u32 =
            if scale["chance"] == true { 0 } else { small_tiles().map(|tile| (tile.ilog2() - 1) * tile).sum() };
        Some((f64::from(stored) * number(&scale["step_exponent"]).exp2() - f64::from(potential)).max(0.0))
    }

    /// What each image that has a row gives. They must agree.
    fn value_of(&self, images: &[Grid]) -> Option<f64> {
        let courses = self.summary.description["courses"].as_array().unwrap().len();
        let found: Vec<f64> =
            images.iter().flat_map(|image| (0..courses).filter_map(|course| self.value_along(image, course))).collect();
        assert!(found.iter().all(|&other| other == found[0]), "{images:?}");
        found.first().copied()
    }
}

#[test]
fn the_fixtures_decode_by_the_specification() {
    let fixtures = [
        ("2/score-32.tb", Rules::plain(2, 3), 4e-5),
        ("2/chance-16.tb", Rules { goal: Some(32), ..Rules::plain(2, 3) }, 4e-5),
        ("2/large.tb", Rules { goal: Some(16), from: vec![grid("1x0x000xx")], ..Rules::plain(3, 3) }, 3e-8),
        ("3/lanes.tb", Rules { goal: Some(64), ..Rules::plain(2, 3) }, 4e-5),
    ];
    for (name, rules, bound) in fixtures {
        let kind = if name.starts_with('2') { b"\x02\0\0\0LSUM" } else { b"\x03\0\0\0BSUM" };
        let table = LaneTable::open(&fixture(&format!("../format-{name}/solution")), kind, rules.clone());
        let mut solver = Solver::new(&rules);
        solver.solve();
        for (afterstate, &(value, _)) in solver.afterstates.iter().filter(|(afterstate, _)| !rules.is_won(afterstate)) {
            assert_close(table.value_of(&solver.images(afterstate)), Some(value), bound, (name, afterstate));
        }
    }
}

#[test]
fn so_does_a_table_in_which_two_kinds_have_too_many_orders_for_a_bundle() {
    let rules = Rules { goal: Some(16), from: vec![grid("1x0x000xx")], ..Rules::plain(3, 3) };
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", rules.toml());
    sandbox.json("solve game.toml --lanes-from 8 -o db");
    let table = LaneTable::open(&sandbox.path("db/solution"), b"\x03\0\0\0BSUM", rules.clone());
    let mut solver = Solver::new(&rules);
    solver.solve();
    let has_three_eights = |grid: &Grid| grid.iter().filter(|&&tile| tile == 8).count() == 3 && !rules.is_won(grid);
    let crowded: Vec<_> = solver.afterstates.iter().filter(|(afterstate, _)| has_three_eights(afterstate)).collect();
    assert!(!crowded.is_empty());
    for (afterstate, &(value, _)) in crowded {
        assert_close(table.value_of(&solver.images(afterstate)), Some(value), 3e-8, afterstate);
    }
}

#[test]
fn so_does_the_reachability() {
    let rules = Rules { goal: Some(64), ..Rules::plain(2, 3) };
    let table = LaneTable::open(&fixture("../format-3/lanes.tb/solution/reach"), b"\x03\0\0\0RSUM", rules.clone());
    let mut solver = Solver::new(&rules);
    solver.solve();
    assert_eq!(table.summary.description["counts"]["afterstates"], solver.counts().2);
    for afterstate in solver.afterstates.keys() {
        let mut other = afterstate.clone();
        other.swap(0, 1);
        for board in [afterstate, &other] {
            let is_reached = solver.afterstates.contains_key(&solver.least(board));
            assert_eq!(table.value_of(&solver.images(board)) == Some(1.0), is_reached, "{board:?}");
        }
    }
}

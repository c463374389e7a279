//! Whole-game players: their files from schema/format.md alone, their proofs against the reference rules, and their builds.

use crate::format::{Table, unsigned};
use crate::reference::{Grid, Rules, Solver, digits, grid};
use crate::support::{Sandbox, assert_close, in_checkout, number};
use serde_json::{Value, json};
use std::{collections::BTreeMap, path::Path};

const MOVES: [&str; 4] = ["left", "right", "up", "down"];
const BUILTIN: &str = "src/play/ntuple/builtin.tbn";
const FIXTURE: &str = "tests/fixtures/format-3/player.tbn";
const TINY: &str = "train 4x4 --player tables --minutes 0.02 --disk 2300K";
/// The last stage before 32768.
const TIGHT: &str = "edcb249a32101001";

/// A player as the specification describes it.
struct Specified {
    rules: Rules,
    description: Value,
    entries: Vec<i16>,
    /// Each afterstate's bound and safety.
    table: BTreeMap<Grid, (f64, f64)>,
}

fn exponents(board: &Grid) -> Vec<u32> {
    board.iter().map(|&tile| tile.max(1).ilog2()).collect()
}

fn scramble(number: u64) -> u64 {
    let once = number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (once ^ once >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32
}

fn potential(tiles: impl Iterator<Item = u32>) -> f64 {
    tiles.filter(|&tile| tile > 0).map(|tile| f64::from(tile * (tile.ilog2() - 1))).sum()
}

impl Specified {
    fn read(path: &Path) -> Self {
        let file = Table::read(path);
        assert_eq!(&file.header[12..16], b"GAME");
        let (mut entries, mut table) = (Vec::new(), BTreeMap::new());
        for (group, key, bytes) in &file.blocks {
            if *group == 0 {
                entries.extend(bytes.chunks(2).map(|entry| unsigned(entry) as i16));
                continue;
            }
            assert_eq!(unsigned(&bytes[..8]), *key);
            for entry in bytes.chunks(12) {
                let board: Grid = (0..16).map(|cell| (1 << (unsigned(&entry[..8]) >> (4 * cell) & 15)) & !1).collect();
                assert_eq!(board.iter().sum::<u32>(), *group);
                table
                    .insert(board, (unsigned(&entry[8..10]) as f64 / 65535.0, unsigned(&entry[10..]) as f64 / 65535.0));
            }
        }
        assert_eq!(file.description["whole_game"]["afterstates"], table.len());
        Self { rules: Rules::plain(4, 4), description: file.description, entries, table }
    }

    fn upright(&self, board: &Grid) -> Grid {
        Solver::new(&self.rules).images(board).into_iter().max_by(|a, b| a.iter().rev().cmp(b.iter().rev())).unwrap()
    }

    fn safety(&self, afterstate: &Grid) -> f64 {
        let large: Vec<u32> = (9..16).map(|exponent| 1 << exponent).filter(|tile| afterstate.contains(tile)).collect();
        let closed = |&tile: &u32| match tile {
            ..1024 => tile,
            _ => 1024 << large.iter().filter(|other| (1024..tile).contains(other)).count(),
        };
        let stand_in = self.upright(&afterstate.iter().map(closed).collect());

        let (mut sum, mut rest) = (0.0, &self.entries[..]);
        let tuples: Vec<Vec<usize>> = serde_json::from_value(self.description["tuples"].clone()).unwrap();
        for tuple in tuples {
            for image in Solver::new(&self.rules).images(&stand_in).iter().map(exponents) {
                sum += f64::from(rest[tuple.iter().rfold(0, |index, &cell| 12 * index + image[cell].min(11)) as usize]);
            }
            rest = &rest[12usize.pow(tuple.len() as u32)..];
        }
        let blur_entries = 1 << self.description["whole_game"]["blur_bits"].as_u64().unwrap();
        for (blur, (least, greatest)) in (0..).zip([(0, 4), (0, 5), (4, 15), (5, 15), (6, 15), (7, 15), (9, 15)]) {
            let term = |(cell, exponent): (u64, u32)| {
                let seen = if exponent < least { 0 } else { exponent.min(greatest) };
                scramble(1 + (blur << 8) + (cell << 16) + (u64::from(seen) << 24))
                    % if cell < 5 { 512 } else { 1 << 32 }
            };
            sum += f64::from(rest[(0..).zip(exponents(&stand_in)).map(term).sum::<u64>() as usize % blur_entries]);
            rest = &rest[blur_entries..];
        }
        assert_eq!(rest.len(), 8192);
        let run = [512, 1024, 2048].iter().take_while(|tile| large.contains(tile)).count();
        sum += f64::from(rest[256 * (4 * large.len() + run) + afterstate.iter().sum::<u32>() as usize % 512 / 2]);
        let log_odds =
            (number(&self.description["base"]) + sum * number(&self.description["shift"]).exp2()) / 16_777_216.0;
        1.0 / (1.0 + (-log_odds).exp())
    }

    fn estimate(&self, afterstate: &Grid) -> f64 {
        let settled = |span: u32| (32 * span).saturating_sub(128);
        let record = |span: u32, field: &str| {
            let stage = settled(span) / 512;
            let kind = (2 * (stage / 2).count_ones() + stage % 2).min(15);
            let whole_game = &self.description["whole_game"];
            let of_kind = number(&whole_game["ledger"][(16 * kind + settled(span) / 32 % 16) as usize][field]);
            whole_game["scales"][stage as usize][field].as_f64().map_or(of_kind, |scale| (scale * of_kind).min(0.99))
        };
        let if_lost = |span: u32| potential((1..20).map(|exponent| settled(span) & 1 << exponent));
        let in_the_end = |first: u32| {
            let earlier =
                |later: f64, span| record(span, "lost") * if_lost(span) + (1.0 - record(span, "lost")) * later;
            (first..8192).rfold(if_lost(8192), earlier)
        };
        let sum: u32 = afterstate.iter().sum();
        let (span, part) = (sum / 32, f64::from(sum % 32) / 32.0);
        let at_stake = (1.0 - part) * in_the_end(span) + part * in_the_end(span + 1) - if_lost(span);
        let promise = self.safety(afterstate) / (1.0 - record(span, "risk"));
        (promise * at_stake.max(100.0) + promise.min(1.0) * (if_lost(span) - potential(afterstate.iter().copied())))
            .max(0.0)
    }

    fn proven_after(&self, afterstate: &Grid) -> f64 {
        if afterstate.contains(&32768) {
            1.0
        } else {
            self.table.get(&self.upright(afterstate)).map_or(0.0, |entry| entry.0)
        }
    }

    /// Fails if a bound is above what the next move's bounds prove.
    fn check_proof(&self) {
        for (afterstate, (proven, _)) in self.table.iter().step_by(7) {
            let best = |position: &Grid| {
                let slides = (0..4).filter_map(|way| self.rules.slide(position, way));
                slides.map(|(next, _)| self.proven_after(&next)).fold(0.0, f64::max)
            };
            let mean: f64 =
                self.rules.spawns(afterstate).iter().map(|(position, chance)| chance * best(position)).sum();
            assert!(*proven <= mean + 1.0 / 65535.0, "{}: {proven} > {mean}", digits(afterstate));
        }
    }

    /// Some positions that follow the stored afterstates with these tile sums.
    fn positions_at(&self, sums: std::ops::Range<u32>) -> Vec<Grid> {
        let stored = self.table.keys().filter(|board| sums.contains(&board.iter().sum()));
        stored.step_by(5).take(200).map(|afterstate| self.rules.spawns(afterstate).swap_remove(0).0).collect()
    }
}

fn with_fixture() -> (Sandbox, Specified) {
    let sandbox = Sandbox::new();
    sandbox.write("player", std::fs::read(in_checkout(FIXTURE)).unwrap());
    (sandbox, Specified::read(&in_checkout(FIXTURE)))
}

fn lines(positions: &[Grid]) -> String {
    positions.iter().map(digits).collect::<Vec<_>>().join("\n")
}

#[test]
fn estimates_are_as_specified() {
    let (sandbox, fixture) = with_fixture();
    let positions = ["1100000000000000", "0123001500070009", TIGHT, "b9d1e23c00500102", "fca9123456780121"].map(grid);
    for (name, player) in [("player", fixture), ("builtin", Specified::read(&in_checkout(BUILTIN)))] {
        for (position, row) in
            positions.iter().zip(sandbox.rows(&format!("eval --depth 1 --leaves {name}"), &lines(&positions)))
        {
            for (way, direction) in MOVES.into_iter().enumerate() {
                let expected =
                    player.rules.slide(position, way).map(|(after, score)| f64::from(score) + player.estimate(&after));
                // The logistic function is good to a ten-thousandth.
                assert_close(
                    row["moves"][direction].as_f64(),
                    expected,
                    1e-4 * number(&row["value"]) + 0.01,
                    (name, position),
                );
            }
        }
    }
}

#[test]
fn a_bound_is_proven_and_is_given_only_for_the_tables_own_boards() {
    let (sandbox, player) = with_fixture();
    player.check_proof();
    let positions = player.positions_at(32_700..32_760);
    let mut bounded = 0;
    for (position, row) in positions.iter().zip(sandbox.rows("eval --leaves player", &lines(&positions))) {
        for (direction, bounds) in row["next_tile"]["move_bounds"].as_object().into_iter().flatten() {
            let (afterstate, _) =
                player.rules.slide(position, MOVES.iter().position(|way| way == direction).unwrap()).unwrap();
            assert_eq!(*bounds, json!([player.proven_after(&afterstate), 1.0]));
            assert!(number(&row["next_tile"]["move_estimates"][direction]) >= number(&bounds[0]));
            bounded += 1;
        }
    }
    assert!(bounded > 20, "{bounded}");

    // With a 32768 in place of the 16384, the table still chooses, and proves nothing.
    let raised = |position: &Grid| position.iter().map(|&tile| if tile == 16384 { 32768 } else { tile }).collect();
    let later: Vec<Grid> = positions.iter().map(raised).collect();
    let rows = sandbox.rows("eval --leaves player", &lines(&later));
    assert!(rows.iter().all(|row| row["next_tile"]["tile"] == 65536 && row["next_tile"]["move_bounds"].is_null()));
    assert!(rows.iter().filter(|row| row["depth"] == 1 && !row["best"].is_null()).count() > 20);
}

#[test]
fn one_table_serves_every_stage_whose_large_tiles_stand_alike() {
    let (sandbox, player) = with_fixture();
    let positions = player.positions_at(31_400..31_600);
    let halved = |position: &Grid| position.iter().map(|&tile| if tile > 1024 { tile / 2 } else { tile }).collect();
    let earlier: Vec<Grid> = positions.iter().map(halved).collect();
    let own = sandbox.rows("eval --leaves player", &lines(&positions));
    let mut from_the_table = 0;
    for (own, alike) in own.iter().zip(sandbox.rows("eval --leaves player", &lines(&earlier))) {
        if own["depth"] == 1 && alike["depth"] == 1 {
            assert_eq!(own["best_moves"], alike["best_moves"]);
            from_the_table += usize::from(!own["best"].is_null());
        }
    }
    assert!(from_the_table > 20, "{from_the_table}");
}

#[test]
fn a_chance_is_exact_only_where_it_is_certain() {
    let sandbox = Sandbox::new();
    let next_tile = |board: &str| sandbox.json(&format!("eval {board} --leaves builtin"))["next_tile"].take();
    for (board, tile) in [("ee21123421010000", 32768), ("ff21123421010000", 65536), ("gg21123421010000", 131_072)] {
        let chances = next_tile(board);
        assert_eq!(
            (&chances["tile"], &chances["moves"]),
            (&json!(tile), &json!({"left": 1.0, "right": 1.0, "up": null, "down": null}))
        );
        assert!((0.0001..1.0).contains(&number(&chances["move_estimates"]["down"])), "{chances}");
    }
    // After the move down, the new tile has no neighbour to merge with.
    let doomed = next_tile("89ab456789ab4560");
    assert_eq!(doomed["moves"]["down"], 0.0);
    assert_eq!(next_tile("1100000000000000")["tile"], 2048);
    assert!(next_tile("hg21123421010000").is_null());
    assert!(sandbox.json(&format!("eval {TIGHT} --leaves builtin --depth 2"))["next_tile"].is_null());
}

#[test]
fn a_move_is_worth_its_merges_and_a_doomed_game_takes_its_tile() {
    let doomed = ["ee34567819531346", "4ee5678931535146"].map(grid);
    let positions = [&doomed[..], &[grid("hgfeabcd98763345"), grid(TIGHT)]].concat();
    let rows = Sandbox::new().rows("eval --leaves builtin", &lines(&positions));
    for (position, row) in positions.iter().zip(&rows) {
        assert_eq!(row["moves"][row["best"].as_str().unwrap()], row["value"], "{row}");
        for (way, direction) in MOVES.into_iter().enumerate() {
            if let Some((_, score)) = Rules::plain(4, 4).slide(position, way) {
                assert!(
                    (f64::from(score)..=number(&row["value"])).contains(&number(&row["moves"][direction])),
                    "{row}"
                );
            }
        }
    }
    for row in &rows[..doomed.len()] {
        assert_eq!(row["next_tile"]["moves"][row["best"].as_str().unwrap()], 1.0, "{row}");
    }
}

#[test]
fn a_review_gives_the_chances_at_a_mistake() {
    let sandbox = Sandbox::new();
    sandbox.json("play 4x4 --player random --games 1 --replays games");
    let review = sandbox.json("review games/game-0-000001.txt --leaves builtin");
    let moment = &review["moments"][0];
    let board = moment["board"].as_str().unwrap();
    assert_eq!(moment["next_tile"]["tile"], 2048);
    assert_eq!(moment["next_tile"], sandbox.json(&format!("eval {board} --leaves builtin"))["next_tile"]);
}

#[test]
fn the_images_of_a_board_are_judged_alike() {
    let (sandbox, player) = with_fixture();
    for position in [grid(TIGHT), grid("0123001500070009"), player.positions_at(32_500..32_600).swap_remove(0)] {
        let rows = sandbox.rows("eval --leaves player", &lines(&Solver::new(&player.rules).images(&position)));
        assert!(rows.iter().all(|row| row["value"] == rows[0]["value"]), "{}", digits(&position));
    }
}

#[test]
fn the_built_in_player_plays_well_and_finds_no_fault_with_itself() {
    let sandbox = Sandbox::new();
    assert!(std::fs::metadata(in_checkout(BUILTIN)).unwrap().len() < 3_000_000);
    let played = sandbox.json("play 4x4 --player ntuple --games 4 --replays games");
    assert!(number(&played["mean_score"]) > 200_000.0, "{played}");
    let (_, lowest) = played["reached"].as_object().unwrap().iter().next().unwrap();
    assert_eq!((&lowest["share"], &lowest["interval"][1]), (&json!(1.0), &json!(1.0)));

    sandbox.keep_lines("games/game-0-000001.txt", 2000);
    let review = sandbox.json("review games/game-0-000001.txt --leaves builtin");
    assert_eq!([&review["estimated"], &review["estimated_mistakes"]], [1999, 0]);
}

#[test]
fn the_player_merges_two_32768s_and_then_two_65536s() {
    let played = Sandbox::new().json("play 4x4 --from gfed000d00000011 --player ntuple --games 1");
    assert_eq!(played["reached"]["131072"]["share"], 1.0, "{played}");
}

#[test]
fn a_query_falls_back_on_the_player() {
    let (sandbox, _) = with_fixture();
    sandbox.json("solve L3 --goal 32 -o tables/L3");
    sandbox.refuses("query tables 0123001500070009", 3, "0123001500070009");
    let rows = sandbox.rows("query tables --leaves player", "ba92876112010100\n0123001500070009");
    assert_eq!([&rows[0]["value_kind"], &rows[1]["value_kind"]], ["chance", "estimate"]);
    assert_eq!(rows[1], sandbox.json("query player 0123001500070009"));
    assert_eq!(rows[1]["next_tile"], sandbox.json("eval 0123001500070009 --leaves player")["next_tile"]);
    sandbox.refuses("query player 0123001500070009 --after", 2, "need a database");
    sandbox.refuses("query player 0123001500070009 --leaves builtin", 2, "leave out --leaves");
}

#[test]
fn a_build_keeps_to_its_disk_and_proves_its_bounds() {
    let sandbox = Sandbox::new();
    let built = sandbox.json(&format!("{TINY} -o player"))["whole_game"].take();
    let bytes = std::fs::metadata(sandbox.path("player")).unwrap().len();
    assert!(sandbox.files("").len() == 1 && built["bytes"] == bytes && bytes <= 2300 << 10);
    let player = Specified::read(&sandbox.path("player"));
    assert!(!player.table.is_empty());
    player.check_proof();

    // Its ledger has scales, which the fixture's has not.
    assert!(player.description["whole_game"]["scales"][0].is_object());
    let row = sandbox.json("eval 0100000000000000 --depth 1 --leaves player");
    let expected = player.estimate(&grid("1000000000000000"));
    assert_close(row["moves"]["left"].as_f64(), Some(expected), 1e-3 * expected + 0.1, "a new game");
}

#[test]
#[cfg(unix)]
fn a_stopped_build_keeps_its_network() {
    let sandbox = Sandbox::new();
    let train = "train 4x4 --player tables --minutes 600 --disk 2M --checkpoint-every 0 -o player";
    sandbox.signal_at(train, "player.checkpoint", "TERM");
    let saved = Table::read(&sandbox.path("player.checkpoint"));
    assert!(number(&saved.description["progress"]["training"]["moves"]) > 0.0 && !sandbox.path("player").exists());
    sandbox.refuses(&format!("{train} --seed 1"), 2, "a run with other options");

    // With its time for learning spent, it goes on to the table and the trial.
    let mut nearly_done = saved;
    nearly_done.description["progress"]["seconds"] = 36_000.into();
    nearly_done.write(&sandbox.path("player.checkpoint"));
    let built = sandbox.json(train);
    assert_eq!(built["whole_game"]["training"], nearly_done.description["progress"]["training"]);
}

#[test]
fn what_cannot_be_a_whole_game_player_is_refused() {
    let (sandbox, player) = with_fixture();
    let refusals = [
        ("3x3", "is for 4x4"),
        ("4x4 --budget 8", "no tile budget"),
        ("4x4 --goal 2048", "no goal"),
        ("4x4 --disk 1M", "the smallest whole-game player takes"),
        ("4x4 --minutes 0", "above 0"),
        ("4x4 --tuples 4x6", "chooses its own network"),
        ("4x4 --games 10", "chooses its own network"),
        ("4x4 --memory 100M", "MiB of memory"),
    ];
    for (arguments, words) in refusals {
        sandbox.refuses(&format!("train {arguments} --player tables -o new"), 2, words);
    }
    sandbox.refuses("train 4x4 --player ntuple --disk 1G -o new", 2, "needs --player tables");
    assert_eq!(sandbox.files("").len(), 1);

    let mut bytes = std::fs::read(sandbox.path("player")).unwrap();
    let table_start = 24 + 2 * player.entries.len();
    bytes[table_start..][..12 * player.table.len()].iter_mut().step_by(12).for_each(|byte| *byte ^= 1);
    sandbox.write("player", bytes);
    let eval = format!("eval {} --leaves player", digits(&player.positions_at(32_500..32_600)[0]));
    sandbox.refuses(&eval, 1, "fails its checksum; `tb2048 train");
}

//! N-tuple networks: their files from schema/format.md alone, their searches against the reference rules, and training.

use crate::format::{Table, unsigned};
use crate::reference::{Grid, Rules, digits, grid};
use crate::server::Server;
use crate::support::{Random, Sandbox, assert_close, in_checkout, number};
use serde_json::Value;
use std::path::Path;

const MOVES: [&str; 4] = ["left", "right", "up", "down"];
const SMALL: &str = "train 2x3 --player ntuple --tuples 0134,012 --stages 32 --games 2000 --threads 1";

/// A network as the specification describes it.
struct Specified {
    rules: Rules,
    description: Value,
    entries: Vec<i16>,
}

impl Specified {
    fn read(path: &Path, rules: Rules) -> Self {
        let file = Table::read(path);
        assert_eq!(&file.header[12..16], b"NTUP");
        let bytes: Vec<u8> = file.blocks.into_iter().flat_map(|(_, _, raw)| raw).collect();
        let entries = bytes.chunks(2).map(|entry| unsigned(entry) as i16).collect();
        Self { rules, description: file.description, entries }
    }

    fn estimate(&self, afterstate: &Grid) -> f64 {
        let tuples: Vec<Vec<usize>> = serde_json::from_value(self.description["tuples"].clone()).unwrap();
        let stages: Vec<u32> = serde_json::from_value(self.description["stages"].clone()).unwrap();
        let stage = stages.iter().filter(|&&sum| afterstate.iter().sum::<u32>() >= sum).count();
        let mut table = &self.entries[stage * self.entries.len() / (stages.len() + 1)..];
        let images = crate::reference::Solver::new(&self.rules).images(afterstate);
        let mut sum = 0.0;
        for tuple in tuples {
            for image in &images {
                let digit = |&cell: &usize| image[cell].clamp(1, 32768).ilog2() as usize;
                let mut index = tuple.iter().map(digit).rfold(0, |index, digit| index * 16 + digit);
                if tuple.len() >= 6 {
                    index = index & !0x33_3ccc | (index & 0xccc) << 10 | index >> 10 & 0xccc;
                }
                sum += f64::from(table[index]);
            }
            table = &table[16usize.pow(tuple.len() as u32)..];
        }
        ((number(&self.description["base"]) + sum * number(&self.description["shift"]).exp2()) / 256.0).max(0.0)
    }

    fn moves(&self, position: &Grid, depth: u32) -> [Option<f64>; 4] {
        let value = |next: &Grid| self.moves(next, depth - 1).into_iter().flatten().fold(0.0, f64::max);
        let later = |after: &Grid| match depth {
            1 => self.estimate(after),
            _ => self.rules.spawns(after).iter().map(|(next, chance)| chance * value(next)).sum(),
        };
        [0, 1, 2, 3].map(|way| self.rules.slide(position, way).map(|(after, score)| f64::from(score) + later(&after)))
    }

    fn check(&self, sandbox: &Sandbox, arguments: &str, positions: &[Grid], depth: u32) {
        let input: Vec<String> = positions.iter().map(digits).collect();
        let rows = sandbox.rows(&format!("eval {arguments} --depth {depth}"), &input.join("\n"));
        assert_eq!(rows.len(), positions.len());
        for (position, row) in positions.iter().zip(rows) {
            assert_eq!(row["value_kind"], "estimate");
            for (way, expected) in MOVES.into_iter().zip(self.moves(position, depth)) {
                // Each mean is rounded to a 256th.
                assert_close(row["moves"][way].as_f64(), expected, f64::from(depth) / 512.0, (position, depth));
            }
        }
    }
}

fn random_positions(count: usize, rules: &Rules, exponents: usize) -> Vec<Grid> {
    let random = &mut Random(count as u64);
    let mut tile = |cell| if rules.walls.contains(&cell) { 0 } else { (1 << random.below(exponents)) & !1 };
    (0..count).map(|_| (0..rules.rows * rules.columns).map(&mut tile).collect()).collect()
}

#[test]
fn the_fixture_is_as_specified() {
    let sandbox = Sandbox::new();
    sandbox.write("net.tbn", std::fs::read(in_checkout("tests/fixtures/format-2/network.tbn")).unwrap());
    let network = Specified::read(&sandbox.path("net.tbn"), Rules::plain(2, 3));
    for depth in 1..=4 {
        network.check(&sandbox, "--leaves net.tbn", &random_positions(40, &network.rules, 7), depth);
    }
    let played = sandbox.json("play 2x3 --player net.tbn --games 500");
    assert!(number(&played["mean_score"]) > 300.0, "{played}");
}

#[test]
fn a_network_is_searched_rightly_with_tiles_of_any_size() {
    let sandbox = Sandbox::new();
    sandbox.json("train 4x4 --player ntuple --tuples 5x4 --games 300 --threads 1 -o net");
    let network = Specified::read(&sandbox.path("net"), Rules::plain(4, 4));
    let mut positions = random_positions(12, &network.rules, 6);
    positions.extend(["ff00123456780121", "eef0123456780121", "hgf1123456780121", "edcba98765432221"].map(grid));
    for depth in 1..=2 {
        network.check(&sandbox, "--leaves net", &positions, depth);
    }
    network.check(&sandbox, "--leaves net", &positions[12..], 3);
}

#[test]
fn every_shape_and_rule_can_be_learnt() {
    let sandbox = Sandbox::new();
    let games = [
        ("3x2", "--four-chance 0", Rules { four_chance: 0.0, ..Rules::plain(3, 2) }),
        ("2x2", "--four-chance 1", Rules { four_chance: 1.0, ..Rules::plain(2, 2) }),
        ("2x3", "--walls 100000", Rules { walls: vec![0], ..Rules::plain(2, 3) }),
        ("3x3", "--budget 4", Rules { budget: Some(4), ..Rules::plain(3, 3) }),
    ];
    for (size, flags, rules) in games {
        let tuples = if size == "3x3" { "0134,012" } else { "compact" };
        let trained = sandbox
            .json(&format!("train {size} {flags} --player ntuple --tuples {tuples} --games 15000 --threads 1 -o n"));
        let best = number(&sandbox.json(&format!("solve {size} {flags} --value-only"))["value"]);
        assert!(number(&trained["trial"]["mean_score"]) > 0.8 * best, "{size}: {trained} of {best}");
        let network = Specified::read(&sandbox.path("n"), rules);
        network.check(&sandbox, &format!("{flags} --leaves n"), &random_positions(30, &network.rules, 3), 3);
    }
}

#[test]
fn games_side_by_side_are_the_games_played_one_by_one() {
    let sandbox = Sandbox::new();
    // The second start leads to two 32768s.
    for (game, games) in [("4x4", 12), ("4x4 --from fedc89ab76540021", 60)] {
        let play = format!("play {game} --player ntuple --depth 1 --games {games} --seed 3");
        let one_by_one = sandbox.played(&format!("{play} --replays games"));
        assert_eq!(sandbox.played(&format!("{play} --threads 1")), one_by_one);
        assert_eq!(sandbox.played(&format!("{play} --threads 3")), one_by_one);
    }
}

#[test]
fn training_resumes_after_a_kill_to_the_same_bytes() {
    let sandbox = Sandbox::new();
    let train = SMALL.replace("2000", "30000");
    let calm = sandbox.json(&format!("{train} -o calm/net"));
    let curve = calm["curve"].as_array().unwrap();
    assert!(number(&curve.last().unwrap()["mean_score"]) > number(&curve[0]["mean_score"]));

    let mut child = sandbox.command(&format!("{train} --checkpoint-every 0 -o killed/net")).spawn().unwrap();
    while !sandbox.path("killed/net.checkpoint").exists() {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::yield_now();
    }
    child.kill().and_then(|()| child.wait()).unwrap();
    sandbox.refuses(&format!("{train} --seed 1 -o killed/net"), 2, "a run with other options");
    let resumed = sandbox.run(&format!("{train} -o killed/net"));
    assert!(resumed.err.contains("going on after"), "{}", resumed.err);
    assert_eq!(sandbox.files("killed"), sandbox.files("calm"));

    let mut portable = sandbox.command(&format!("{train} -o portable/net"));
    assert!(portable.env("TB2048_PORTABLE", "1").output().unwrap().status.success());
    assert_eq!(sandbox.files("portable"), sandbox.files("calm"));
}

#[test]
fn a_grade_is_exact_and_tells_how_far_off_the_estimates_are() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3");
    sandbox.json(&format!("{SMALL} -o net"));
    let grade = sandbox.json("grade 2x3.tb --player ntuple --leaves net");
    let played = sandbox.json("play 2x3 --player net --games 100000");
    assert_eq!(grade["exact"], true);
    assert_close(grade["value"].as_f64(), played["mean_score"].as_f64(), 3.0, "the mean of many games");
    let at_start = |depth: u64| {
        let errors = grade["estimate_errors"].as_array().unwrap();
        errors.iter().find(|error| error["sums"][0] == 0 && error["depth"] == depth).unwrap().clone()
    };
    assert_close(at_start(1)["exact"].as_f64(), grade["optimal"].as_f64(), 15.0, "the first few moves");
    assert!(number(&at_start(3)["bias"]) < 0.0 && number(&at_start(3)["mean_error"]) > 0.0, "{grade}");
}

#[test]
fn a_catalog_of_estimates_agrees_with_eval_and_stands_alone() {
    let sandbox = Sandbox::new();
    sandbox.json(&format!("{SMALL} -o net"));
    let boards = random_positions(300, &Rules::plain(2, 3), 6);
    let boards = boards.iter().filter(|board| board.iter().filter(|&&tile| tile > 0).count() >= 2);
    let input = boards.map(digits).collect::<Vec<_>>().join("\n");
    for depth in [1, 3] {
        let build = format!("enumerate 2x3 --max-tile 32 --depth {depth} --leaves net");
        sandbox.json(&format!("{build} -o whole"));
        for job in [2, 0, 1] {
            sandbox.json(&format!("{build} --job {job}/3 -o shares"));
        }
        assert_eq!(sandbox.files("shares"), sandbox.files("whole"));
        sandbox.json("pack whole -o pack.tbp");
        let searched = sandbox.rows(&format!("eval --depth {depth} --leaves net"), &input);
        for (stored, searched) in sandbox.rows("query pack.tbp", &input).iter().zip(&searched) {
            assert_eq!(stored["source"], "catalog");
            for field in ["value", "value_kind", "depth", "moves", "best"] {
                assert_eq!(stored[field], searched[field], "{field} of {stored}");
            }
        }
    }
    let fingerprint = sandbox.json("info whole")["catalogs"][0]["leaves"].as_str().unwrap().to_string();
    assert_eq!(
        u64::from_str_radix(&fingerprint, 16),
        Ok(unsigned(std::fs::read(sandbox.path("net")).unwrap().last_chunk::<8>().unwrap()))
    );

    let shard = sandbox.files("whole").into_keys().find(|name| name.contains("t03-classes")).unwrap();
    sandbox.write(&format!("whole/{shard}"), "damaged");
    sandbox.json("verify whole --deep --repair");
    std::fs::remove_file(sandbox.path(format!("whole/network-{fingerprint}.tbn"))).unwrap();
    sandbox.refuses("query whole 120000", 1, "with the same --leaves restores it");
    sandbox.refuses("verify whole", 1, "the file is missing");
    sandbox.json("enumerate 2x3 --max-tile 32 --depth 1 --leaves net -o whole");
    assert_eq!(sandbox.files("whole"), sandbox.files("shares"));
}

#[test]
fn a_whole_game_is_reviewed_exactly_where_a_table_covers_it() {
    let sandbox = Sandbox::new();
    sandbox.json("solve L3 --goal 32 -o tables/L3");
    sandbox
        .json("play 4x4 --from ba92876112010100 --player tables --database tables --depth 1 --games 1 --replays games");
    let replay = "games/game-0-000001.txt";
    sandbox.keep_lines(replay, 500);
    let exact = sandbox.json(&format!("review tables {replay}"));
    let mixed = sandbox.json(&format!("review tables {replay} --leaves builtin --depth 1"));
    let (estimated, covered): (Vec<Value>, Vec<Value>) =
        mixed["moves"].as_array().unwrap().iter().cloned().partition(|turn| turn["value_kind"] == "estimate");
    assert!(!covered.is_empty() && !estimated.is_empty());
    assert_eq!(Value::from(covered), exact["moves"]);
    assert_eq!(mixed["estimated"], estimated.len());
    assert_eq!(mixed["length"], mixed["moves"].as_array().unwrap().len());
    // The player followed just these two.
    assert_eq!([&mixed["mistakes"], &mixed["estimated_mistakes"]], [0, 0]);

    let alone = sandbox.json(&format!("review {replay} --leaves builtin --depth 2"));
    assert!(alone["estimated"] == alone["length"] && number(&alone["estimated_mistakes"]) > 0.0);
    let server = Server::start(&sandbox, "tables --leaves builtin");
    let (_, served) = server.send("POST /api/review", "localhost", &std::fs::read(sandbox.path(replay)).unwrap());
    assert_eq!(served, sandbox.json(&format!("review tables {replay} --leaves builtin")));
    let (_, row) = server.get("eval?board=1200000000000021&depth=3");
    assert_eq!(row, sandbox.json("eval 1200000000000021 --depth 3 --leaves builtin"));
    assert_eq!(server.get("eval?board=120000000&depth=3").1["value_kind"], "depth");
}

#[test]
fn what_cannot_be_a_network_is_refused() {
    let sandbox = Sandbox::new();
    let refusals = [
        ("3x3 --tuples 4x6", "are for 4x4"),
        ("3x3 --tuples 0129", "has no cell 9"),
        ("3x3 --tuples 0120", "twice"),
        ("3x3 --tuples big", "names no tuples"),
        ("4x4 --tuples 01234567", "it has 8 cells"),
        ("3x3 --walls 100000000 --tuples 012", "is a wall"),
        ("3x3 --stages 64,32", "must ascend"),
        ("3x3 --stages 100", "stages"),
        ("3x3 --goal 64", "no goal"),
        ("3x3 --minutes 0", "above 0"),
        ("3x3 --games 0", "at least one"),
        ("4x4 --memory 100M", "MiB of memory"),
    ];
    for (arguments, words) in refusals {
        sandbox.refuses(&format!("train {arguments} --player ntuple -o net"), 2, words);
    }
    sandbox.refuses("train 3x3 --player weights --minutes 1 -o net", 2, "need --player ntuple");
    sandbox.refuses("play 3x3 --player ntuple", 2, "is for 4x4, and not 3x3");
    sandbox.refuses("play 4x4 --player snake --leaves builtin", 2, "takes no leaves");
    sandbox.refuses("eval 1200000000000021 --depth 1 --four-chance 0.5 --leaves builtin", 2, "is for 4x4");
    sandbox.refuses("enumerate 4x4 --tiles 2 --leaves builtin", 2, "needs a depth");
    assert!(sandbox.files("").is_empty());

    let sound = std::fs::read(in_checkout("tests/fixtures/format-2/network.tbn")).unwrap();
    for place in [0, 9, 30, sound.len() / 2, sound.len() - 40, sound.len() - 1] {
        let mut changed = sound.clone();
        changed[place] ^= 1;
        for damaged in [&changed[..], &sound[..place]] {
            sandbox.write("net", damaged);
            sandbox.refuses("eval 120000 --depth 1 --leaves net", 1, "net is damaged");
        }
    }
}

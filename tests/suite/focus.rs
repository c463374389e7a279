//! Focused tables: no bound is above the truth, each is what a strategy gets, and none passes for a value.

use crate::format::{Table, unsigned};
use crate::properties::{game_of, random_rules};
use crate::reference::{Grid, LARGE, Rules, Solver, digits, grid};
use crate::server::Server;
use crate::support::{MOVES, Random, Sandbox, assert_close, in_checkout, number, seeded};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::collections::HashMap;

/// Too small for the whole game, which is worth 0.939264.
const CRAMPED: &str = "solve 2x3 --goal 64 --focus 24K -o db";

fn fixture(sandbox: &Sandbox) {
    sandbox.copy_in(&in_checkout("tests/fixtures/format-3/focus.tb"), "db");
}

fn fixture_rules() -> Rules {
    Rules { goal: Some(64), ..Rules::plain(2, 3) }
}

/// The bounds of a value that a row has either as a number or as bounds.
fn bounds(value: &Value, bounds: &Value) -> Option<[f64; 2]> {
    value.as_f64().map(|value| [value; 2]).or_else(|| Some([bounds[0].as_f64()?, bounds[1].as_f64()?]))
}

/// With no allowance for rounding but the reference's own.
#[track_caller]
fn assert_holds(bounds: Option<[f64; 2]>, truth: Option<f64>, what: impl std::fmt::Debug) {
    let holds =
        |([lower, upper], truth): ([f64; 2], f64)| lower <= truth * (1.0 + 1e-12) && truth <= upper * (1.0 + 1e-12);
    assert!(bounds.zip(truth).map_or(bounds.is_none() && truth.is_none(), holds), "{what:?}: {bounds:?}, {truth:?}");
}

/// Returns the start's lower bound and its true value.
fn compare(sandbox: &Sandbox, rules: &Rules, random: &mut Random) -> (f64, f64) {
    let info = sandbox.json("info db");
    let mut solver = Solver::new(rules);
    let truth = solver.solve();
    assert_holds(bounds(&Value::Null, &info["bounds"]), Some(truth), rules);
    assert_eq!(sandbox.json("verify db --deep")["bounds"], info["bounds"], "{rules:?}");

    let reachable = solver.positions.clone();
    let mut grids: Vec<&Grid> = reachable.keys().collect();
    grids.sort();
    let mut asked: Vec<Grid> = (0..60).map(|_| grids[random.below(grids.len())].clone()).collect();
    for grid in asked.iter_mut().step_by(3).filter(|grid| grid.len() < 16) {
        grid.iter_mut().filter(|tile| ![0, LARGE].contains(tile)).for_each(|tile| *tile = 2 << random.below(4));
    }
    let list: Vec<String> = asked.iter().map(|grid| format!("{{\"board\": \"{}\"}}", digits(grid))).collect();
    let rows = sandbox.rows("query db --file - --effort 50", &list.join("\n"));
    assert_eq!(rows.len(), asked.len());
    for (grid, row) in asked.iter().zip(rows) {
        let what = (rules, &row);
        let verdict = if reachable.contains_key(&solver.least(grid)) { "reachable" } else { "unreachable" };
        assert!(row["reachability"] == verdict || row["reachability"] == "open", "{what:?}");
        assert_holds(bounds(&row["value"], &row["bounds"]), Some(solver.position(grid).0), what);
        for (name, truth) in MOVES.into_iter().zip(solver.moves(grid)) {
            assert_holds(bounds(&row["moves"][name], &row["move_bounds"][name]), truth.map(|(value, _)| value), what);
        }
    }
    (number(&info["bounds"][0]), truth)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn random_focused_tables_hold_the_reference_values(seed in any::<u32>()) {
        let random = &mut Random(u64::from(seed) << 24);
        let rules = random_rules(random);
        prop_assume!(game_of(&rules).is_ok());
        let sandbox = Sandbox::new();
        sandbox.write("game.toml", rules.toml());
        let options = format!("--rounds {} --precision {}", 1 + random.below(6), [16, 24, 32][random.below(3)]);
        sandbox.json(&format!("solve game.toml --focus 1M {options} -o db"));
        compare(&sandbox, &rules, random);
    }
}

#[test]
fn with_room_enough_the_bound_is_the_value_but_for_rounding() {
    for rules in [Rules::plain(2, 2), fixture_rules(), Rules { goal_sum: Some(40), ..Rules::plain(2, 2) }] {
        let sandbox = Sandbox::new();
        sandbox.write("game.toml", rules.toml());
        sandbox.json("solve game.toml --focus 1M -o db");
        let (lower, truth) = compare(&sandbox, &rules, &mut Random(1));
        assert!(lower > truth * (1.0 - 1e-4), "{rules:?}: {lower} of {truth}");
    }
}

#[test]
fn a_table_keeps_its_size_and_its_bytes_depend_only_on_the_rounds() {
    let sandbox = Sandbox::new();
    let solved = sandbox.json(&format!("{CRAMPED} --threads 1"));
    assert!(solved["value"].is_null() && solved["bounds"][1] == 1.0);
    assert!((0.9..0.9392).contains(&number(&solved["bounds"][0])), "{solved}");
    assert!(number(&solved["estimate"]) >= number(&solved["bounds"][0]));
    assert!((12 << 10..=24 << 10).contains(&sandbox.json("info db")["bytes"].as_u64().unwrap()));

    let mut again = sandbox.command(&format!("{CRAMPED}-again --threads 3 --rounds {}", solved["rounds"]));
    assert!(again.env("TB2048_PORTABLE", "1").output().unwrap().status.success());
    assert_eq!(sandbox.files("db-again"), sandbox.files("db"));
}

#[test]
fn rounds_at_full_size_go_on_gaining() {
    let solved = Sandbox::new().json("solve 2x4 --goal 128 --focus 100K --rounds 158 -o db");
    assert!(number(&solved["bounds"][0]) > 0.95, "{solved}");
}

#[test]
fn on_a_roomy_board_play_is_kept_together() {
    let solved = Sandbox::new().json("solve 4x4 --goal 32 --focus 1M --rounds 30 -o db");
    assert!(number(&solved["bounds"][0]) > 0.7, "{solved}");
}

#[test]
fn the_time_ends_a_solve_with_a_table_that_its_rounds_give_again() {
    let sandbox = Sandbox::new();
    let game = "solve free10_512 --from 000f0021f2ff03ff --after --focus 4M";
    let solved = sandbox.json(&format!("{game} --minutes 0.01 -o timed"));
    assert_eq!(solved["game"], "free10 --goal 512 --from 000x0021x2xx03xx --after");
    sandbox.json(&format!("{game} --rounds {} -o counted", solved["rounds"]));
    assert_eq!(sandbox.files("timed"), sandbox.files("counted"));
}

#[test]
fn a_network_steers_and_a_repair_finds_it_again() {
    let sandbox = Sandbox::new();
    let game = "solve 4x4 --goal 32 --focus 1M --rounds 2";
    let steered = sandbox.json(&format!("{game} --leaves builtin -o db"));
    assert_ne!(steered["estimate"], sandbox.json(&format!("{game} -o plain"))["estimate"]);
    sandbox.refuses(&format!("{game} -o db"), 2, "other options");
    sandbox.refuses("solve 3x3 --focus 1M --leaves builtin", 2, "is for 4x4");
    let sound = sandbox.files("db");
    sandbox.flip_bit(&sandbox.parts("db")[0]);
    sandbox.json("verify db --repair --deep");
    assert_eq!(sandbox.files("db"), sound);
}

#[test]
fn a_round_that_does_not_fit_the_disk_ends_the_solve_with_the_best_so_far() {
    let sandbox = Sandbox::new();
    let game = "solve 2x4 --goal 64 --focus 1M --disk 500K";
    let ran = sandbox.run(&format!("{game} -o db"));
    assert!(ran.code == 0 && ran.err.contains("the solve ends early"), "{}", ran.err);
    assert!(number(&sandbox.json("verify db --deep")["bounds"][0]) > 0.0);
    sandbox.refuses(&format!("{game} --rounds 200 -o counted"), 2, "disk");
}

/// A block's boards, lower bounds and gaps, from schema/format.md alone.
fn decode((_, key, raw): &(u32, u64, Vec<u8>)) -> Vec<(u64, u32, f32)> {
    let count = unsigned(&raw[..4]) as usize;
    let (lengths, mut rest) = raw[4..].split_at(count - 1);
    let mut boards = vec![*key];
    for &length in lengths {
        let mut bytes = boards.last().unwrap().to_le_bytes();
        bytes[..length.into()].copy_from_slice(rest.split_off(..usize::from(length)).unwrap());
        boards.push(u64::from_le_bytes(bytes));
    }
    assert_eq!(rest.len(), 8 * count);
    let number = |first: usize| u32::from_le_bytes([0, 1, 2, 3].map(|byte| rest[first + byte * count]));
    (0..count).map(|index| (boards[index], number(index), f32::from_bits(number(4 * count + index)))).collect()
}

#[test]
fn the_fixture_is_a_certificate_by_the_specification_alone() {
    let sandbox = Sandbox::new();
    fixture(&sandbox);
    let rules = fixture_rules();
    let solver = Solver::new(&rules);
    let summary = Table::read(&sandbox.path("db/solution/summary.tbl")).description;
    let step = number(&summary["scale"]["step_exponent"]).exp2();
    let pack = |board: &Grid| u64::from_str_radix(&digits(board).chars().rev().collect::<String>(), 16).unwrap();
    let mut stored = HashMap::new();
    for part in sandbox.parts("db") {
        for (packed, lower, gap) in Table::read(&sandbox.path(part)).blocks.iter().flat_map(decode) {
            assert!(gap >= 0.0);
            stored.insert(packed, f64::from(lower) * step);
        }
    }
    let proven = |position: &Grid| {
        let of_afterstate = |(afterstate, _): (Grid, u32)| {
            let greatest = solver.images(&afterstate).iter().map(pack).max().unwrap();
            if rules.is_won(&afterstate) { 1.0 } else { stored.get(&greatest).copied().unwrap_or(0.0) }
        };
        (0..4).filter_map(|direction| rules.slide(position, direction)).map(of_afterstate).fold(0.0, f64::max)
    };
    let mean = |boards: Vec<(Grid, f64)>| boards.iter().map(|(board, chance)| chance * proven(board)).sum::<f64>();
    assert_eq!(json!(stored.len()), sandbox.json("info db")["afterstates"]);
    for (packed, &lower) in &stored {
        let afterstate = grid(&format!("{packed:06x}").chars().rev().collect::<String>());
        let derived = mean(rules.spawns(&afterstate));
        assert!(lower <= derived + 1e-14 && derived < lower + 2.0 * step, "{afterstate:?}");
    }
    assert_close(summary["bounds"][0].as_f64(), Some(mean(rules.starts())), 2.0 * step, "the start");
    compare(&sandbox, &rules, &mut Random(2));
}

#[test]
fn a_bound_that_was_raised_by_two_steps_is_rejected() {
    for block in [0, 9, 20] {
        let sandbox = Sandbox::new();
        fixture(&sandbox);
        let path = sandbox.path(&sandbox.parts("db")[0]);
        let mut table = Table::read(&path);
        let entries = decode(&table.blocks[block]);
        let index = entries.iter().position(|(_, lower, _)| lower % 256 < 254).unwrap();
        let raw = &mut table.blocks[block].2;
        let lowest_bytes = raw.len() - 8 * entries.len();
        raw[lowest_bytes + index] += 2;
        table.write(&path);
        sandbox.json("verify db");
        sandbox.refuses("verify db --deep", 1, "its successors give");
    }
    let sandbox = Sandbox::new();
    fixture(&sandbox);
    assert!(sandbox.json("verify db --deep --sample 10")["bounds"].is_null());
    let path = sandbox.path("db/solution/summary.tbl");
    let mut summary = Table::read(&path);
    summary.description["bounds"][0] = json!(number(&summary.description["bounds"][0]) + 1e-6);
    summary.write(&path);
    sandbox.refuses("verify db --deep", 1, "the start has the bounds");
}

#[test]
fn its_strategy_wins_as_often_as_it_says_and_is_never_graded_a_mistake() {
    let sandbox = Sandbox::new();
    fixture(&sandbox);
    let bound = number(&sandbox.json("info db")["bounds"][0]);
    let won = number(&sandbox.json("play db --player optimal --games 20000")["won"]);
    assert!(won > bound - 3.0 * (bound * (1.0 - bound) / 20000.0).sqrt(), "{won} of {bound}");

    sandbox.json("play db --player optimal --games 1 --replays games");
    let review = sandbox.json("review db games/game-0-000001.txt");
    assert_eq!(review["mistakes"], 0);
    let moves = review["moves"].as_array().unwrap();
    let unsettled: Vec<&Value> = moves.iter().filter(|reviewed| reviewed["best"].is_null()).collect();
    assert!(!unsettled.is_empty() && json!(unsettled.len()) == review["unsettled"]);
    assert!(unsettled.iter().all(|reviewed| reviewed["loss"].is_null() && reviewed["loss_bounds"][0] == 0.0));
    assert!(unsettled.iter().any(|reviewed| reviewed["proven"] == reviewed["played"]));
}

#[test]
fn every_front_end_tells_a_bound_from_a_value() {
    let sandbox = Sandbox::new();
    fixture(&sandbox);
    let row = sandbox.json("query db 110000");
    assert!(row["value"].is_null() && row["best_moves"] == json!([]) && row["source"] == "solution");
    assert_eq!(row["move_bounds"][row["best"].as_str().unwrap()][0], row["bounds"][0]);
    assert!(number(&row["estimate"]) >= number(&row["bounds"][0]));
    let text = sandbox.run("query db 110000").out;
    assert!(
        ["at least 0.9", "estimate      ~0.9", "proven strategy"].iter().all(|words| text.contains(words)),
        "{text}"
    );
    assert!(sandbox.run("query db 110000 --csv").out.lines().next().unwrap().ends_with("down_upper,estimate,error"));

    sandbox.json("pack db -o db.tbp");
    assert_eq!(sandbox.json("query db.tbp 110000")["move_bounds"], row["move_bounds"]);
    let server = Server::start(&sandbox, "db.tbp");
    assert_eq!(server.get("query?board=110000").1["move_estimates"], row["move_estimates"]);
    assert_eq!(server.get("drill?sum=30").0, 200);
    let listed = sandbox.rows("find db --sum 4 --classes", "");
    assert!(!listed.is_empty() && listed.iter().all(|row| row["value"].is_null() && row["bounds"][0].is_number()));

    for command in ["analyze db", "grade db --player random", "thin db --floor 0.1 -o thin", "enumerate db"] {
        sandbox.refuses(command, 2, "is a focused table");
    }
    for command in ["solve db", "solve db --value-only", "solve db --focus 1M"] {
        sandbox.refuses(command, 2, "other options");
    }
}

#[test]
fn a_solve_that_cannot_fit_gives_the_focused_command() {
    let sandbox = Sandbox::new();
    let focused = "run: tb2048 solve free11 --goal 1024 --focus 2G --minutes 60 -o free11-goal1024-focus.tb";
    sandbox.refuses("solve free11_1024 --dry-run --disk 100G", 2, focused);
    for (options, words) in [
        ("--focus 1K", "too small"),
        ("--focus 1M --minutes 0", "minutes is 0"),
        ("--focus 1M --minutes NaN", "minutes is NaN"),
        ("--focus 1M --rounds 0", "rounds is 0"),
        ("--focus 1M --precision 64", "16, 20, 24 or 32"),
        ("--focus 1M --played", "cannot be used with"),
        ("--minutes 5", "--focus"),
    ] {
        sandbox.refuses(&format!("solve 2x3 {options}"), 2, words);
    }
    assert!(sandbox.files("").is_empty());
}

//! The lane engine: its values against the reference solver, its bytes, and its tables in every command.

use crate::properties::{board_of, game_of, random_rules};
use crate::reference::{Grid, LARGE, Rules, Solver, digits, grid};
use crate::server::Server;
use crate::support::{Random, Sandbox, assert_close, data, fixture, number, seeded};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::collections::HashSet;
use tb2048::{Database, Move, Reachability, Source};

fn solve(sandbox: &Sandbox, rules: &Rules, options: &str) -> Value {
    sandbox.write("game.toml", rules.toml());
    sandbox.json(&format!("solve game.toml {options} -o db"))
}

#[track_caller]
fn assert_worth(found: Option<f64>, expected: Option<(f64, bool)>, bound: f64, rules: &Rules, grid: &Grid) {
    let what = (rules, digits(grid));
    assert_close(found, expected.map(|(value, _)| value), bound, &what);
    if let Some((found, (value, is_certain))) = found.zip(expected).filter(|_| rules.goal.is_some()) {
        assert_eq!((found == 1.0, found == 0.0), (is_certain, value == 0.0), "{what:?}");
    }
}

/// Compares the start, every reachable afterstate, and positions with random tiles.
fn compare(sandbox: &Sandbox, rules: &Rules, random: &mut Random) {
    let info = sandbox.json("info db");
    let bound = number(&info["error_bound"]);
    let mut solver = Solver::new(rules);
    assert_close(info["value"].as_f64(), Some(solver.solve()), number(&info["computing_error"]), rules);
    assert_eq!(sandbox.json("verify db --deep --sample 5000")["problems"], json!([]), "{rules:?}");

    let database = Database::open(sandbox.path("db")).unwrap();
    for (afterstate, &worth) in &solver.afterstates {
        let answer = database.query_afterstate(&board_of(database.game(), afterstate)).unwrap();
        assert_eq!(answer.source, Source::Solution, "{rules:?} {afterstate:?}");
        assert_ne!(answer.reachability, Reachability::Unreachable);
        assert_worth(Some(answer.valuation.value), Some(worth), bound, rules, afterstate);
    }
    let reachable = solver.positions.clone();
    let mut grids: Vec<&Grid> = reachable.keys().collect();
    grids.sort();
    for round in 0..90 {
        let mut grid = grids[random.below(grids.len())].clone();
        if round % 3 == 0 && grid.len() < 16 {
            grid.iter_mut().filter(|tile| ![0, LARGE].contains(tile)).for_each(|tile| *tile = 2 << random.below(4));
        }
        if round == 60 {
            database.preload(&Default::default()).unwrap();
        }
        let answer = database.query(&board_of(database.game(), &grid)).unwrap();
        let truth = Reachability::from(reachable.contains_key(&solver.least(&grid)));
        assert!([truth, Reachability::Open].contains(&answer.reachability), "{rules:?} {grid:?}");
        for (direction, expected) in Move::ALL.into_iter().zip(solver.moves(&grid)) {
            assert_worth(answer.valuation.moves[direction], expected, bound, rules, &grid);
        }
    }
}

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn random_games_agree_with_the_reference(seed in any::<u32>()) {
        let random = &mut Random(u64::from(seed) << 24);
        let rules = random_rules(random);
        prop_assume!(game_of(&rules).is_ok() && rules.goal != Some(4));
        let least_big_tile = (8 << random.below(3)).min(rules.goal.unwrap_or(u32::MAX));
        let sandbox = Sandbox::new();
        solve(&sandbox, &rules, &format!("--lanes-from {least_big_tile} --precision {}", [8, 16, 24, 32][random.below(4)]));
        compare(&sandbox, &rules, random);
    }
}

#[test]
fn crowded_games_agree_with_the_reference() {
    let formation = |after: &str, keep: Vec<Vec<usize>>| Rules {
        goal: Some(32),
        after: vec![grid(after)],
        keep,
        ..Rules::plain(3, 3)
    };
    let games = [
        // Several pairs of big tiles merge in one line.
        Rules::plain(1, 8),
        Rules { goal: Some(16), extra_sum: Some(12), ..Rules::plain(2, 4) },
        Rules { goal: Some(16), goal_cells: Some(vec![0, 4]), extra_sum: Some(50), ..Rules::plain(2, 3) },
        Rules { goal: Some(64), four_chance: 1e-9, ..Rules::plain(2, 3) },
        Rules { from: vec![grid("ee1000"), grid("dde210")], ..Rules::plain(2, 3) },
        formation("1000xx0xx", vec![vec![4, 5, 7, 8]]),
        formation("10x0x00xx", vec![vec![7, 8], vec![5, 8]]),
        formation("10x0xx00x", Vec::new()),
    ];
    for rules in games {
        let sandbox = Sandbox::new();
        solve(&sandbox, &rules, "--lanes-from 8");
        compare(&sandbox, &rules, &mut Random(0));
    }
}

#[test]
fn the_bound_holds_for_a_start_that_is_rounded_twice() {
    let after = vec![grid("100000000000")];
    let rules = Rules { four_chance: 0.5, walls: vec![1], budget: Some(3), after, ..Rules::plain(3, 4) };
    let sandbox = Sandbox::new();
    solve(&sandbox, &rules, "--engine lanes --precision 16");
    compare(&sandbox, &rules, &mut Random(0));
}

#[test]
fn the_known_values_come_out_and_nothing_is_kept() {
    let sandbox = Sandbox::new();
    let is_quick = |row: &&Vec<String>| row[1].parse::<u64>().is_ok_and(|positions| positions < 10_000_000);
    let games = data("games.csv");
    for row in games.iter().filter(is_quick) {
        let found = sandbox.json(&format!("solve {} --engine lanes --value-only", row[0]));
        assert_close(found["value"].as_f64(), row[6].parse().ok(), number(&found["computing_error"]), &row[0]);
        assert_eq!([&found["positions"], &found["lost"], &found["afterstates"], &found["top_tile"]], [&Value::Null; 4]);
    }
    assert!(games.iter().filter(is_quick).count() > 15);
    assert_eq!(sandbox.json("solve 2x3 --engine bitmap --value-only")["positions"], 21752);
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[test]
fn the_fixtures_hold_every_value() {
    let fixtures = [
        ("3/lanes.tb", Rules { goal: Some(64), ..Rules::plain(2, 3) }),
        ("2/score-32.tb", Rules::plain(2, 3)),
        ("2/chance-16.tb", Rules { goal: Some(32), ..Rules::plain(2, 3) }),
        ("2/formation.tb", crate::fixtures::formation()),
        ("2/large.tb", Rules { goal: Some(16), from: vec![grid("1x0x000xx")], ..Rules::plain(3, 3) }),
    ];
    for (name, rules) in fixtures {
        let sandbox = Sandbox::new();
        sandbox.copy_in(&fixture(&format!("../format-{name}")), "db");
        compare(&sandbox, &rules, &mut Random(0));
    }
}

#[test]
fn threads_and_code_paths_write_the_same_bytes() {
    for game in ["2x4 --lanes-from 8", "L3 --goal 16 --extra-sum 20 --engine lanes --precision 16"] {
        let sandbox = Sandbox::new();
        let build = |folder: &str, options: &str, portable: &str| {
            let mut command = sandbox.command(&format!("solve {game} {options} -o {folder}"));
            let output = command.env("TB2048_PORTABLE", portable).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            sandbox.files(folder)
        };
        let calm = build("calm", "--threads 1", "0");
        assert_eq!(build("threads", "--threads 5", "0"), calm);
        assert_eq!(build("portable", "--threads 2", "1"), calm);
    }
}

#[test]
fn layers_that_do_not_fit_the_memory_give_the_same_bytes() {
    const SOLVE: &str = "solve 3x4 --goal 32 --lanes-from 8 --threads 2";
    const SPILLED: &str = "worked in slices";
    let sandbox = Sandbox::new();
    assert!(!sandbox.run(&format!("{SOLVE} -o calm")).err.contains(SPILLED));
    let refusal = sandbox.refuses(&format!("{SOLVE} --memory 1M -o tight"), 2, "lane engine");
    let least = refusal.split("--memory ").nth(1).unwrap().split(' ').next().unwrap();
    let tight = sandbox.run(&format!("{SOLVE} --memory {least} -o tight"));
    assert!(tight.code == 0 && tight.err.contains(SPILLED), "{}", tight.err);
    assert_eq!(sandbox.files("tight"), sandbox.files("calm"));
}

#[test]
fn kills_at_seeded_moments() {
    const SOLVE: &str = "solve 2x4 --lanes-from 8 --checkpoint-every 0 --threads 2";
    let sandbox = Sandbox::new();
    let random = &mut Random(0);
    let began = std::time::Instant::now();
    let calm = sandbox.json(&format!("{SOLVE} -o calm"));
    let whole_run = began.elapsed();
    let mut resumed = 0;
    for kill in 0..12 {
        let build = format!("{SOLVE} -o db{kill} --json {}", if kill % 2 == 0 { "" } else { "--value-only" });
        let mut child = sandbox.command(&build).spawn().unwrap();
        // Most kills wait for the first checkpoint.
        let checkpoint = sandbox.path(format!("db{kill}/solution/scratch/backward.tbl"));
        while kill >= 4 && !checkpoint.exists() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        std::thread::sleep(whole_run * random.below(300) as u32 / 1000);
        child.kill().and_then(|()| child.wait()).unwrap();
        let ran = sandbox.run(&build);
        assert_eq!(ran.rows()[0]["value"], calm["value"], "{}", ran.err);
        if kill % 2 == 0 {
            assert_eq!(sandbox.files(&format!("db{kill}")), sandbox.files("calm"));
        } else {
            assert!(!sandbox.path(format!("db{kill}")).exists());
        }
        resumed += usize::from(ran.err.contains("resuming"));
    }
    assert!(resumed > 0);
}

#[test]
fn a_repair_restores_any_file() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --lanes-from 32 --precision 16 -o db");
    let original = sandbox.files("db");
    for name in original.keys().filter(|name| *name != "manifest.json") {
        let path = sandbox.path("db").join(name);
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[30] ^= 1;
        std::fs::write(&path, bytes).unwrap();
        sandbox.refuses("verify db", 1, name);
        sandbox.json("verify db --repair");
        assert_eq!(sandbox.files("db"), original, "{name}");
    }
}

#[test]
fn an_export_has_every_reachable_board_once() {
    let rules = Rules { after: vec![grid("010200")], goal: Some(32), ..Rules::plain(2, 3) };
    for rules in [Rules::plain(2, 3), rules] {
        let sandbox = Sandbox::new();
        solve(&sandbox, &rules, "--lanes-from 8");
        let mut solver = Solver::new(&rules);
        solver.solve();
        for (table, reachable) in [("positions", &solver.positions), ("afterstates", &solver.afterstates)] {
            sandbox.json(&format!("export db --table {table} --classes -o rows.jsonl"));
            let mut seen = HashSet::new();
            for line in std::fs::read_to_string(sandbox.path("rows.jsonl")).unwrap().lines() {
                let row: Value = serde_json::from_str(line).unwrap();
                let board = solver.least(&grid(row["board"].as_str().unwrap()));
                match reachable.get(&board) {
                    Some(&(value, _)) => assert_close(row["value"].as_f64(), Some(value), 1e-4, &row),
                    None => assert_eq!(row["reachability"], "open", "{row}"),
                }
                assert!(seen.insert(board), "{row}");
            }
            let is_listed = |board: &Grid| rules.is_won(board) || seen.contains(board);
            assert_eq!(reachable.keys().find(|board| !is_listed(board)), None, "{table}");
        }
    }
}

#[test]
fn review_grade_and_the_server_answer_from_a_lane_table() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --engine lanes -o lanes");
    sandbox.json("solve 2x3 -o bitmap");
    sandbox.json("play 2x3 --player snake --games 1 --replays games");
    let [lanes, bitmap] =
        ["lanes", "bitmap"].map(|folder| sandbox.json(&format!("review {folder} games/game-0-000001.txt")));
    assert!(number(&bitmap["mistakes"]) > 0.0 && lanes["mistakes"] == bitmap["mistakes"]);
    assert_close(
        sandbox.json("grade lanes --player optimal")["value"].as_f64(),
        Some(480.258_271_775_957_9),
        1e-4,
        "grade",
    );

    let server = Server::start(&sandbox, "lanes");
    assert_eq!(server.get("query?board=320001").1, sandbox.json("query lanes 320001"));
    assert_eq!(server.get("query?board=320001").1["reachability"], "open");
    assert_eq!(server.get("reach?board=320001&database=lanes").1["reachability"], "reachable");
    assert_eq!(server.get("info").1["positions"], Value::Null);
}

#[test]
fn what_lanes_cannot_do_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.refuses("solve 2x2 --goal 4 --engine lanes", 2, "a goal of 8 or more");
    sandbox.refuses("solve 1x9 --engine lanes", 2, "lines of at most 8 cells");
    sandbox.refuses("solve 2x2 --engine lanes --precision 64", 2, "computes in 32 bits");
    sandbox.refuses("solve 2x2 --goal 8 --lanes-from 16", 2, "goal must be");
    sandbox.refuses("solve 2x2 --engine fast", 2, "auto, bitmap or lanes");
    assert_eq!(sandbox.json("solve 3x3 --engine lanes --dry-run")["engine"], "lanes");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);

    sandbox.json("solve 2x3 --engine lanes -o db");
    let files = sandbox.files("db");
    sandbox.refuses("solve 2x3 --engine bitmap -o db", 2, "engine is lanes there and bitmap here");
    sandbox.refuses("solve db --lanes-from 64", 2, "the least tile in lanes is");
    assert_eq!(sandbox.json("solve db --dry-run")["engine"], "lanes");
    sandbox.refuses("solve db --ranks 2", 2, "mpirun -n 2");
    assert_eq!(sandbox.json("solve db")["engine"], "lanes");
    assert_eq!(sandbox.files("db"), files);
}

#[test]
fn lanes_are_chosen_where_they_gain_much() {
    let sandbox = Sandbox::new();
    let engine = |arguments: &str| sandbox.json(&format!("solve {arguments} --dry-run"))["engine"].clone();
    assert_eq!(engine("3x3"), "bitmap");
    assert_eq!(engine("free8 --goal 128"), "lanes");
    assert_eq!(engine("2x2 --goal 4 --engine auto"), "bitmap");
    let shared = sandbox.json("solve 3x3 --ranks 4 --dry-run");
    assert!(
        shared["engine"] == "lanes" && number(&shared["imbalance"]) > 1.0 && number(&shared["bytes_per_value"]) > 0.0
    );
    let ran = sandbox.run("solve 2x3 --engine auto --json");
    let chosen = ran.rows()[0]["engine"].as_str().unwrap().to_string();
    assert!(ran.err.contains(&format!("solving with the {chosen} engine")), "{}", ran.err);
}

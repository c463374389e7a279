//! Databases that earlier code wrote still open, whole. tests/fixtures/README.md says what each holds.

use crate::reference::{Grid, Rules, Solver, digits, grid};
use crate::support::{Sandbox, assert_close, fixture, number};
use serde_json::Value;
use tb2048::{Board, BoardReader, Database, Move, Source};

/// The game of `formation.tb`, in every format.
pub fn formation() -> Rules {
    Rules {
        four_chance: 0.25,
        goal: Some(16),
        walls: vec![0],
        after: vec![grid("01000x00x")],
        keep: vec![vec![8]],
        goal_cells: Some(vec![4, 7]),
        extra_sum: Some(12),
        ..Rules::plain(3, 3)
    }
}

fn solutions() -> Vec<(String, Rules)> {
    let plain = Rules::plain(2, 3);
    let budget =
        Rules { budget: Some(4), from: vec![grid("3110000000000000")], any_arrangement: true, ..Rules::plain(4, 4) };
    let mut all = vec![
        ("formation.tb".into(), formation()),
        ("budget.tb".into(), budget),
        ("reordered.tb".into(), plain.clone()),
    ];
    for precision in [16, 32, 64] {
        all.push((format!("score-{precision}.tb"), plain.clone()));
        all.push((format!("chance-{precision}.tb"), Rules { goal: Some(32), ..plain.clone() }));
    }
    all
}

fn check_solution(database: &Database, rules: &Rules) {
    let (mut solver, mut reader) = (Solver::new(rules), BoardReader::default());
    reader.size = Some(database.game().size());
    let board = |grid: &Grid| -> Board { reader.read(&digits(grid)).unwrap() };
    let (info, what) = (database.info().unwrap(), database.path());
    let (solution, value) = (info.solution.unwrap(), solver.solve());
    assert_close(Some(solution.solved.value), Some(value), 0.0, what);
    assert_eq!((info.complete, solution.solved.afterstates), (true, solver.counts().2), "{what:?}");
    for (afterstate, (value, _)) in &solver.afterstates {
        let answer = database.query_afterstate(&board(afterstate)).unwrap();
        assert_eq!(answer.source, Source::Solution);
        assert_close(Some(answer.valuation.value), Some(*value), solution.error_bound, (what, afterstate));
    }
    for position in solver.positions.keys().step_by(7).cloned().collect::<Vec<_>>() {
        let moves = database.query(&board(&position)).unwrap().valuation.moves;
        for (direction, expected) in Move::ALL.into_iter().zip(solver.moves(&position)) {
            assert_close(moves[direction], expected.map(|worth| worth.0), solution.error_bound, (what, &position));
        }
    }
}

/// Every board of a fixture's catalog, and the catalog's error bound.
fn catalog_rows(name: &str) -> (Vec<Value>, f64) {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&fixture(name), "db");
    sandbox.json("verify db --deep");
    sandbox.json("export db --table catalog -o rows.jsonl");
    let (text, info) = (std::fs::read_to_string(sandbox.path("rows.jsonl")).unwrap(), sandbox.json("info db"));
    let rows: Vec<Value> = text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(rows.len() as f64, info["tiles"].as_array().unwrap().iter().map(|t| number(&t["boards"])).sum::<f64>());
    (rows, number(&info["catalogs"][0]["error_bound"]))
}

#[test]
fn every_value_of_the_solutions() {
    for (name, rules) in solutions() {
        check_solution(&Database::open(fixture(&name)).unwrap(), &rules);
    }
}

#[test]
fn every_board_of_the_exact_catalogs() {
    for (name, rules) in solutions().iter().filter(|(name, _)| name.contains('-')) {
        let ((rows, bound), mut solver) = (catalog_rows(name), Solver::new(rules));
        solver.solve();
        assert_eq!(rows.len(), if name.starts_with("score") { 735 + 6860 } else { 46_625 });
        for row in rows {
            let expected = solver.positions.get(&solver.least(&grid(row["board"].as_str().unwrap())));
            assert_eq!(row["reachability"], if expected.is_some() { "reachable" } else { "unreachable" }, "{row}");
            assert_close(row["value"].as_f64(), expected.map(|worth| worth.0), bound, &row);
        }
    }
}

#[test]
fn every_board_of_the_depth_catalogs() {
    let rules = Rules::plain(2, 3);
    let mut solver = Solver::new(&rules);
    solver.solve();
    for precision in [16, 32, 64] {
        let (rows, bound) = catalog_rows(&format!("depth-{precision}.tb"));
        for verdict in ["reachable", "unreachable", "open"] {
            assert!(rows.iter().any(|row| row["reachability"] == verdict), "{verdict}");
        }
        for row in rows {
            let board = grid(row["board"].as_str().unwrap());
            let wrong = if solver.positions.contains_key(&solver.least(&board)) { "unreachable" } else { "reachable" };
            assert_ne!(row["reachability"], wrong, "{row}");
            assert_close(row["value"].as_f64(), Some(rules.depth_value(&board, 2)), bound, &row);
        }
    }
}

#[test]
fn a_repair_and_a_new_catalog_keep_to_the_layout_that_is_there() {
    for (name, rules) in solutions() {
        let sandbox = Sandbox::new();
        sandbox.copy_in(&fixture(&name), "db");
        let lost = sandbox.files("db").into_keys().find(|file| file.starts_with("solution/layers")).unwrap();
        std::fs::remove_file(sandbox.path("db").join(lost)).unwrap();
        sandbox.json("verify db --repair");
        if rules.after.is_empty() {
            sandbox.json("enumerate db --tiles 3 --max-tile 16 -o db");
        }
        sandbox.json("verify db --deep");
        check_solution(&Database::open(sandbox.path("db")).unwrap(), &rules);
    }
}

#[test]
fn files_in_two_layouts_are_never_mixed() {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&fixture("score-32.tb"), "db");
    sandbox.write("db/solution/summary.tbl", std::fs::read(fixture("reordered.tb/solution/summary.tbl")).unwrap());
    sandbox.refuses("query db 320001", 1, "packed another way");
    sandbox.json("verify db --repair");
    check_solution(&Database::open(sandbox.path("db")).unwrap(), &Rules::plain(2, 3));
}

#[test]
fn a_trained_player_still_plays_the_same_games() {
    let sandbox = Sandbox::new();
    sandbox.write("weights.json", std::fs::read(fixture("weights.json")).unwrap());
    assert_eq!(sandbox.json("play 2x3 --player weights.json --games 10")["mean_score"], 261.2);
}

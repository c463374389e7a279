//! A lane table's forward pass: its counts and verdicts against the reference solver and the bitmap engine.

use crate::properties::{board_of, game_of, random_rules};
use crate::reference::{Grid, LARGE, Rules, Solver, grid};
use crate::support::{Random, Sandbox, data, fixture, seeded};
use proptest::prelude::*;
use serde_json::{Value, json};
use tb2048::{Database, Reachability};

const COUNTS: [&str; 4] = ["positions", "lost", "afterstates", "top_tile"];

fn counts(report: &Value) -> [u64; 4] {
    COUNTS.map(|name| report[name].as_u64().unwrap())
}

/// Compares the counts, every reachable afterstate, and those with two cells exchanged.
fn compare(sandbox: &Sandbox, rules: &Rules, random: &mut Random) {
    let mut solver = Solver::new(rules);
    solver.solve();
    let (positions, lost, afterstates, top_tile) = solver.counts();
    assert_eq!(counts(&sandbox.json("info db")), [positions, lost, afterstates, top_tile.into()], "{rules:?}");

    let database = Database::open(sandbox.path("db")).unwrap();
    let mut grids: Vec<Grid> = solver.afterstates.keys().cloned().collect();
    grids.sort();
    for grid in &grids {
        let answer = database.query_afterstate(&board_of(database.game(), grid)).unwrap();
        assert_eq!(answer.reachability, Reachability::Reachable, "{rules:?} {grid:?}");
    }
    for mut grid in grids.into_iter().step_by(afterstates as usize / 200 + 1) {
        // With its large tiles elsewhere, a board might be turned to fit the formation.
        let open: Vec<usize> =
            (0..grid.len()).filter(|&cell| !rules.walls.contains(&cell) && grid[cell] != LARGE).collect();
        grid.swap(open[random.below(open.len())], open[random.below(open.len())]);
        // A board that is outside its game has no answer.
        let Ok(answer) = database.query_afterstate(&board_of(database.game(), &grid)) else { continue };
        let truth = Reachability::from(solver.afterstates.contains_key(&solver.least(&grid)));
        assert_eq!(answer.reachability, truth, "{rules:?} {grid:?}");
    }
}

fn solve_and_compare(rules: &Rules, least_big_tile: u32, random: &mut Random) {
    let sandbox = Sandbox::new();
    sandbox.write("game.toml", rules.toml());
    sandbox.json(&format!("solve game.toml --lanes-from {least_big_tile} --reachability -o db"));
    compare(&sandbox, rules, random);
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn random_games_agree_with_the_reference(seed in any::<u32>()) {
        let random = &mut Random(u64::from(seed) << 24);
        let rules = random_rules(random);
        prop_assume!(game_of(&rules).is_ok() && rules.goal != Some(4));
        solve_and_compare(&rules, (8 << random.below(3)).min(rules.goal.unwrap_or(u32::MAX)), random);
    }
}

#[test]
fn crowded_games_agree_with_the_reference() {
    let games = [
        Rules::plain(1, 8),
        Rules { goal: Some(16), goal_cells: Some(vec![0, 4]), extra_sum: Some(50), ..Rules::plain(2, 3) },
        Rules { goal: Some(32), is_egtb: true, extra_sum: Some(8), ..Rules::plain(2, 3) },
        Rules { goal: Some(32), after: vec![grid("10x0xx00x")], ..Rules::plain(3, 3) },
        crate::fixtures::formation(),
    ];
    for (rules, least_big_tile) in games.iter().flat_map(|rules| [(rules, 8), (rules, 16)]) {
        solve_and_compare(rules, least_big_tile, &mut Random(0));
    }
}

#[test]
fn the_known_counts_come_out() {
    let sandbox = Sandbox::new();
    for row in data("games.csv").iter().filter(|row| row[1].parse::<u64>().is_ok_and(|positions| positions < 1_000_000))
    {
        let found = sandbox.json(&format!("solve {} --engine lanes --value-only --reachability", row[0]));
        for (count, known) in counts(&found).iter().zip(&row[1..]).filter(|(_, known)| !known.is_empty()) {
            assert_eq!(count.to_string(), *known, "{}", row[0]);
        }
    }
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

#[test]
fn the_fixture_has_every_verdict() {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&fixture("../format-3/lanes.tb"), "db");
    compare(&sandbox, &Rules { goal: Some(64), ..Rules::plain(2, 3) }, &mut Random(0));
}

#[test]
fn a_table_of_version_2_gets_its_reachability() {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&fixture("../format-2/score-32.tb"), "db");
    sandbox.json("solve db --reachability");
    compare(&sandbox, &Rules::plain(2, 3), &mut Random(0));
}

#[test]
fn a_pass_that_was_cut_off_goes_on_and_a_repair_restores_any_file() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --lanes-from 8 --reachability -o db");
    let original = sandbox.files("db");
    let names: Vec<String> =
        sandbox.files("db/solution/reach").into_keys().map(|name| format!("db/solution/reach/{name}")).collect();
    assert!(names.len() > 4);
    for first_lost in 1..names.len() {
        names[first_lost..].iter().for_each(|name| std::fs::remove_file(sandbox.path(name)).unwrap());
        assert_eq!(sandbox.json("info db")["positions"], Value::Null);
        assert!(sandbox.run("solve db --reachability").err.contains("resuming the counts"));
        assert_eq!(sandbox.files("db"), original);
    }
    for name in &names {
        sandbox.flip_bit(name);
        sandbox.refuses("verify db", 1, name);
        sandbox.json("verify db --repair");
        assert_eq!(sandbox.files("db"), original, "{name}");
    }
}

#[test]
fn analyses_catalogs_and_packs_are_those_of_a_bitmap_table() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --goal 64 -o bitmap");
    sandbox.json("solve 2x3 --goal 64 --lanes-from 8 -o lanes");
    let [bitmap, lanes] = ["bitmap", "lanes"].map(|folder| sandbox.json(&format!("analyze {folder}")));
    for name in
        COUNTS.into_iter().chain(["max_score", "max_moves", "score_ranges", "positions_by_layer", "positions_by_t"])
    {
        assert!(lanes[name] == bitmap[name] && !lanes[name].is_null(), "{name}");
    }
    assert_eq!(counts(&bitmap), counts(&sandbox.json("info bitmap")));

    let refusal = sandbox.refuses("enumerate lanes", 2, "--reachability");
    sandbox.json(refusal.split("tb2048 ").last().unwrap().trim());
    assert_eq!(sandbox.json("enumerate lanes")["tiles"], sandbox.json("enumerate bitmap")["tiles"]);
    sandbox.json("pack lanes -o lanes.tbp");
    assert_eq!(counts(&sandbox.json("info lanes.tbp")), counts(&bitmap));
    assert_eq!(sandbox.json("verify lanes.tbp --deep")["problems"], json!([]));
}

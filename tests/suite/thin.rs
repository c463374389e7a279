//! Floors and played tables: what they keep is exact, and what they leave out lies within its bounds.

use crate::format::Table;
use crate::properties::{board_of, game_of, random_rules};
use crate::reference::{Grid, LARGE, Rules, Solver, digits};
use crate::server::Server;
use crate::support::{MOVES, Random, Sandbox, assert_close, fixture, number, seeded};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};
use tb2048::{BoundedAnswer, Database, ErrorKind, Interval, Move, Reachability};

#[track_caller]
fn assert_holds(bounds: Option<Interval>, value: Option<f64>, error: f64, what: impl std::fmt::Debug) {
    let holds = |(bounds, value): (Interval, f64)| {
        let slack = error + 1e-12 * value;
        bounds.lower - slack <= value && value <= bounds.upper + slack
    };
    let agree = bounds.zip(value).map_or(bounds.is_none() && value.is_none(), holds);
    assert!(agree, "{what:?}: {bounds:?} should hold {value:?}");
}

/// Checks a thin table's answers on reachable positions, and on boards with random tiles.
fn compare(sandbox: &Sandbox, name: &str, rules: &Rules, random: &mut Random) {
    let info = sandbox.json(&format!("info {name}"));
    let error = number(&info["error_bound"]);
    assert_eq!(sandbox.json(&format!("verify {name} --deep --sample 2000"))["problems"], json!([]), "{rules:?}");
    let database = Database::open(sandbox.path(name)).unwrap();
    let mut solver = Solver::new(rules);
    assert_close(info["value"].as_f64(), Some(solver.solve()), error, rules);
    let reachable = solver.positions.clone();
    let mut grids: Vec<&Grid> = reachable.keys().collect();
    grids.sort();
    for round in 0..60 {
        let mut grid = grids[random.below(grids.len())].clone();
        if round % 3 == 0 && grid.len() < 16 {
            grid.iter_mut().filter(|tile| ![0, LARGE].contains(tile)).for_each(|tile| *tile = 2 << random.below(4));
        }
        let board = board_of(database.game(), &grid);
        let what = (rules, &info["thinning"], digits(&grid));
        let BoundedAnswer { reachability, valuation, .. } = database.query_bounds(&board).unwrap();
        let truth = Reachability::from(reachable.contains_key(&solver.least(&grid)));
        assert!([truth, Reachability::Open].contains(&reachability), "{what:?}");
        let (value, _) = solver.position(&grid);
        assert_holds(Some(valuation.interval()), Some(value), error, &what);
        for (direction, expected) in Move::ALL.into_iter().zip(solver.moves(&grid)) {
            let expected = expected.map(|(value, _)| value);
            assert_holds(valuation.move_interval(direction), expected, error, &what);
            if valuation.best == Some(direction) {
                assert_close(expected, Some(value), 4.0 * error, &what);
            }
        }
        let released = database.query(&board).map_err(|error| error.kind());
        assert_eq!(released.err(), (!valuation.is_exact()).then_some(ErrorKind::NotCovered), "{what:?}");
    }
}

fn random_thinning(rules: &Rules, random: &mut Random) -> String {
    let floor = format!("--floor {}", [0.001, 0.3, 1.0][random.below(3)]);
    let margin = [0.0, 0.0, 0.05, 4.0][random.below(4)];
    let played = format!("--played --margin {margin} --min-visit {}", [0.0, 1e-4, 0.02][random.below(3)]);
    match random.below(3) {
        0 if rules.goal.is_some() => floor,
        1 if rules.goal.is_some() => format!("{floor} {played}"),
        _ => played,
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn random_thin_tables_agree_with_the_reference(seed in any::<u32>()) {
        let random = &mut Random(u64::from(seed) << 24);
        let rules = random_rules(random);
        prop_assume!(game_of(&rules).is_ok());
        let options = if rules.goal != Some(4) && random.below(2) == 0 {
            format!("--lanes-from 8 --precision {}", [12, 24, 32][random.below(3)])
        } else {
            format!("--precision {}", [8, 20, 32, 64][random.below(4)])
        };
        let thinning = random_thinning(&rules, random);
        let sandbox = Sandbox::new();
        sandbox.write("game.toml", rules.toml());
        sandbox.json(&format!("solve game.toml {options} -o whole"));
        sandbox.json(&format!("thin whole {thinning} -o thinned"));
        sandbox.json(&format!("solve game.toml {options} {thinning} -o solved"));
        assert_eq!(sandbox.files("thinned"), sandbox.files("solved"), "{rules:?} {options} {thinning}");
        compare(&sandbox, "thinned", &rules, random);
    }
}

#[test]
fn the_fixtures_hold_their_values() {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&fixture("../format-2"), ".");
    for name in ["compact-32.tb", "played-lanes.tb", "played.tbp"] {
        compare(&sandbox, name, &Rules::plain(2, 3), &mut Random(0));
    }
    compare(&sandbox, "floor-20.tb", &Rules { goal: Some(64), ..Rules::plain(2, 3) }, &mut Random(0));
}

fn exported(sandbox: &Sandbox, arguments: &str) -> BTreeMap<String, Value> {
    sandbox.json(&format!("export {arguments} -o rows.jsonl"));
    let text = std::fs::read_to_string(sandbox.path("rows.jsonl")).unwrap();
    let rows = text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.map(|row| (row["board"].as_str().unwrap().into(), row)).collect()
}

#[test]
fn a_floor_changes_no_value_that_it_keeps_and_leaves_format_1_alone() {
    let sandbox = Sandbox::new();
    sandbox.copy_in(&fixture("chance-32.tb"), "whole");
    let original = sandbox.files("whole");
    sandbox.json("thin whole --floor 0.5 -o thin");
    assert_eq!(sandbox.files("whole"), original);

    let whole = exported(&sandbox, "whole --table afterstates");
    let thin = exported(&sandbox, "thin --table afterstates");
    assert_eq!(whole.len(), thin.len());
    let mut left_out = 0;
    for (whole, thin) in whole.values().zip(thin.values()) {
        let is_below = number(&whole["value"]) < 0.5;
        let expected = if is_below { json!([null, 0.0, 0.5]) } else { json!([whole["value"], null, null]) };
        assert_eq!(json!([thin["value"], thin["lower"], thin["upper"]]), expected, "{thin}");
        left_out += usize::from(is_below);
    }
    assert!(left_out > 100);
}

/// Follows the reference's best moves, with ties broken evenly, and adds up the games that meet a missing move.
#[test]
fn the_share_inside_is_that_of_the_reference() {
    let rules = Rules::plain(2, 3);
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --precision 64 --played --min-visit 1e-3 -o db");
    let mut solver = Solver::new(&rules);
    let kept: HashSet<Grid> =
        exported(&sandbox, "db --table afterstates").keys().map(|board| crate::reference::grid(board)).collect();
    let mut waiting = BTreeMap::<(u32, Grid), f64>::new();
    let mut arrivals = rules.starts();
    let mut inside = 0.0;
    loop {
        for (position, chance) in arrivals.drain(..) {
            *waiting.entry((position.iter().sum(), solver.least(&position))).or_default() += chance;
        }
        let Some(((_, position), chance)) = waiting.pop_first() else { break };
        let afterstates = [0, 1, 2, 3].map(|direction| rules.slide(&position, direction).map(|(after, _)| after));
        if !afterstates.iter().flatten().all(|after| kept.contains(after)) {
            continue;
        }
        let (value, _) = solver.position(&position);
        let moves = solver.moves(&position);
        let is_best = |direction: &usize| moves[*direction].is_some_and(|(own, _)| value - own <= 1e-12 * value);
        let best: Vec<usize> = (0..4).filter(is_best).collect();
        inside += if best.is_empty() { chance } else { 0.0 };
        for &direction in &best {
            let spawns = rules.spawns(afterstates[direction].as_ref().unwrap());
            arrivals.extend(spawns.into_iter().map(|(next, spawn)| (next, chance * spawn / best.len() as f64)));
        }
    }
    assert!(0.5 < inside && inside < 0.99, "{inside}");
    assert_close(sandbox.json("info db")["share_inside"].as_f64(), Some(inside), 1e-9, "share");
    sandbox.json("solve 2x3 --played -o all");
    assert_eq!(sandbox.json("info all")["share_inside"], 1.0);
}

#[test]
fn a_bound_on_disk_changes_no_byte() {
    for (engine, disk) in [("--engine bitmap", "8M"), ("--lanes-from 8", "6M")] {
        let sandbox = Sandbox::new();
        sandbox.json(&format!("solve 2x4 {engine} -o whole"));
        sandbox.json("thin whole --played --min-visit 1e-6 -o thinned");
        sandbox.refuses(&format!("solve 2x4 {engine} --disk {disk} -o refused"), 2, "disk");
        sandbox.json(&format!("solve 2x4 {engine} --played --min-visit 1e-6 --disk {disk} -o bounded"));
        assert_eq!(sandbox.files("bounded"), sandbox.files("thinned"), "{engine}");
    }
}

#[test]
fn kills_at_seeded_moments() {
    const SOLVE: &str = "solve 2x4 --lanes-from 8 --played --min-visit 1e-6 --disk 6M --checkpoint-every 0";
    let sandbox = Sandbox::new();
    let random = &mut Random(0);
    let began = std::time::Instant::now();
    sandbox.json(&format!("{SOLVE} -o calm"));
    let whole_run = began.elapsed();
    for round in 0..2 {
        let build = format!("{SOLVE} -o db{round}");
        for _ in 0..4 {
            let mut child = sandbox.command(&build).spawn().unwrap();
            std::thread::sleep(whole_run * random.below(500) as u32 / 1000);
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        sandbox.json(&build);
        assert_eq!(sandbox.files(&format!("db{round}")), sandbox.files("calm"));
    }
}

#[test]
fn a_repair_restores_a_thin_table() {
    for options in ["--goal 64 --floor 0.1", "--goal 64 --lanes-from 8 --floor 0.1", "--played --lanes-from 8"] {
        let sandbox = Sandbox::new();
        sandbox.json(&format!("solve 2x3 {options} -o db"));
        let original = sandbox.files("db");
        for name in original.keys().rev().take(2) {
            sandbox.write(&format!("db/{name}"), "lost");
            sandbox.refuses("verify db", 1, name);
            sandbox.json("verify db --repair");
            assert_eq!(sandbox.files("db"), original, "{options} {name}");
        }
    }
}

#[test]
fn deep_verification_says_what_it_could_not_derive_and_finds_a_forged_value() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --played -o db");
    let verified = sandbox.json("verify db --deep");
    let [derived, underived] = ["afterstates", "underived"].map(|field| number(&verified[field]));
    assert!(derived > 0.0 && underived > 0.0);
    assert_eq!(derived + underived, number(&sandbox.json("info db")["stored_values"]));

    let name = sandbox.files("db").into_keys().filter(|name| name.contains("layers-")).nth(1).unwrap();
    let path = sandbox.path("db").join(name);
    let mut file = Table::read(&path);
    crate::damage::forge_block(&mut file.blocks[0], |block| block.numbers.iter_mut().for_each(|steps| *steps /= 2));
    file.write(&path);
    sandbox.json("verify db");
    sandbox.refuses("verify db --deep", 1, "successors");
}

#[test]
fn every_front_end_tells_a_bound_from_a_value_and_from_an_illegal_move() {
    const BOARD: &str = "446217";
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 -o whole");
    sandbox.json("thin whole --played --min-visit 0.01 -o thin");
    let whole = sandbox.json(&format!("query whole {BOARD}"));
    let row = sandbox.json(&format!("query thin {BOARD} --effort 0"));
    assert_eq!([&row["value"], &row["best"], &row["reachability"]], [&Value::Null, &Value::Null, &json!("open")]);
    assert!(
        number(&row["bounds"][0]) <= number(&whole["value"]) && number(&whole["value"]) < number(&row["bounds"][1])
    );
    for direction in MOVES {
        assert_eq!(row["moves"][direction], Value::Null);
        assert_eq!(row["move_bounds"][direction].is_null(), whole["moves"][direction].is_null(), "{direction}");
    }
    let text = sandbox.run(&format!("query thin {BOARD} --effort 0")).out;
    assert_eq!((text.matches("between").count(), text.matches(" -\n").count()), (3, 2), "{text}");
    let table = sandbox.run(&format!("query thin {BOARD} --effort 0 --csv")).out;
    let [names, cells] = [0, 1].map(|line| table.lines().nth(line).unwrap().split(',').collect::<Vec<_>>());
    let is_filled = |name: &str| !cells[names.iter().position(|other| *other == name).unwrap()].is_empty();
    assert_eq!(["value", "upper", "left", "left_upper", "up_upper"].map(is_filled), [false, true, false, true, false]);

    let searched = sandbox.json(&format!("query thin {BOARD}"));
    assert_eq!((&searched["source"], &searched["best"]), (&json!("search"), &whole["best"]));
    assert_close(searched["value"].as_f64(), whole["value"].as_f64(), 1e-6, "settled");

    sandbox.json("solve 2x3 --goal 128 --floor 0.5 -o floor");
    let below = sandbox.json("query floor 120000");
    assert_eq!((&below["value"], &below["bounds"]), (&Value::Null, &json!([0.0, 0.5])));
    assert!(sandbox.run("query floor 120000").out.contains("below 0.5"));
    assert_eq!(Server::start(&sandbox, "floor").get("query?board=120000").1, below);
}

#[test]
fn a_review_calls_a_move_a_mistake_only_where_the_bounds_prove_it() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --goal 64 -o whole");
    sandbox.json("thin whole --floor 0.935 -o thin");
    sandbox.json("play 2x3 --player snake --games 1 --replays games");
    let [whole, thin] = ["whole", "thin"].map(|name| sandbox.json(&format!("review {name} games/game-0-000001.txt")));
    assert!(number(&thin["unsettled"]) > 0.0 && number(&thin["mistakes"]) <= number(&whole["mistakes"]));
    for (whole, thin) in whole["moves"].as_array().unwrap().iter().zip(thin["moves"].as_array().unwrap()) {
        match thin["loss_bounds"].as_array() {
            Some(bounds) => {
                assert!((number(&bounds[0])..=number(&bounds[1])).contains(&number(&whole["loss"])), "{thin}");
                assert_eq!(thin["loss"], Value::Null);
            }
            None => assert_eq!(thin["loss"], whole["loss"]),
        }
    }
}

#[test]
fn what_a_thin_table_cannot_do_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 -o whole");
    let original = sandbox.files("whole");
    sandbox.refuses("thin whole -o thin", 2, "say what to keep");
    sandbox.refuses("thin whole --floor 0.1 -o thin", 2, "played for score");
    sandbox.refuses("solve 2x3 --goal 64 --floor 2", 2, "at most 1");
    sandbox.refuses("thin whole --played --margin -1 -o thin", 2, "0 or more");
    sandbox.refuses("thin whole --played -o whole", 2, "thinning");
    assert_eq!(sandbox.files("whole"), original);
    sandbox.json("thin whole --played -o thin");
    for command in ["thin thin --played -o again", "analyze thin", "enumerate thin", "grade thin --player snake"] {
        sandbox.refuses(command, 2, "is a thin table");
    }
}

//! Gaps, visits and borrowed policies against the reference solver, and walks through a formation's table.

use crate::reference::{Grid, Rules, Solver, digits, grid};
use crate::server::Server;
use crate::support::{MOVES, Sandbox, assert_close, number};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, HashMap};

const TIE: f64 = 1e-9;

fn with_goal(goal: u32, four_chance: f64) -> Rules {
    Rules { goal: Some(goal), four_chance, ..Rules::plain(2, 3) }
}

fn move_values(solver: &mut Solver, position: &Grid) -> Vec<(usize, f64)> {
    let moves = solver.moves(position).into_iter().enumerate();
    moves.filter_map(|(direction, worth)| Some((direction, worth?.0))).collect()
}

fn best_moves(solver: &mut Solver, position: &Grid) -> Vec<usize> {
    let values = move_values(solver, position);
    let best = values.iter().map(|&(_, value)| value).fold(0.0, f64::max);
    values.into_iter().filter(|&(_, value)| best - value <= TIE * best).map(|(direction, _)| direction).collect()
}

/// The chance of each position and of each afterstate in a game of `rules`, where the solver's best moves are made.
fn visits(rules: &Rules, solver: &mut Solver) -> [HashMap<Grid, f64>; 2] {
    let mut waiting = BTreeMap::<(u32, Grid), f64>::new();
    let [mut positions, mut afterstates] = [HashMap::new(), HashMap::new()];
    let mut arrivals = rules.starts();
    loop {
        for (position, chance) in arrivals.drain(..) {
            *waiting.entry((position.iter().sum(), position)).or_default() += chance;
        }
        let Some(((_, position), chance)) = waiting.pop_first() else { return [positions, afterstates] };
        let moves = best_moves(solver, &position);
        for &direction in &moves {
            let share = chance / moves.len() as f64;
            let (after, _) = rules.slide(&position, direction).unwrap();
            arrivals.extend(rules.spawns(&after).into_iter().map(|(next, spawn)| (next, share * spawn)));
            *afterstates.entry(after).or_default() += share;
        }
        positions.insert(position, chance);
    }
}

fn board_of(row: &Value) -> Grid {
    grid(row["board"].as_str().unwrap())
}

#[test]
fn rows_have_the_best_move_the_gap_and_the_visits() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x2 --precision 64 -o db");
    let rules = Rules::plain(2, 2);
    let solver = &mut Solver::new(&rules);
    let [positions, afterstates] = visits(&rules, solver);
    let rows = sandbox.rows("export db -o - --visits", "");
    for row in &rows {
        let position = board_of(row);
        let mut values: Vec<f64> = move_values(solver, &position).into_iter().map(|(_, value)| value).collect();
        values.sort_by(|one, other| other.total_cmp(one));
        assert_close(row["gap"].as_f64(), values.get(1).map(|second| values[0] - second), 1e-9, row);
        assert_eq!(row["best"].as_str(), best_moves(solver, &position).first().map(|&best| MOVES[best]), "{row}");
        assert_close(row["visits"].as_f64(), Some(positions.get(&position).copied().unwrap_or(0.0)), 1e-12, row);
    }
    for row in sandbox.rows("find db --table afterstates --visits", "") {
        assert_close(
            row["visits"].as_f64(),
            Some(afterstates.get(&board_of(&row)).copied().unwrap_or(0.0)),
            1e-12,
            &row,
        );
    }
    let total = |rows: &[Value]| Some(rows.iter().map(|row| number(&row["visits"])).sum());
    assert_close(total(&sandbox.rows("find db --visits --classes", "")), total(&rows), 1e-9, "classes");
}

#[test]
fn they_filter_and_sort_a_search_and_an_export() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --goal 32 -o db");
    let all = sandbox.rows("export db -o - --visits", "");
    let within =
        |row: &Value, field: &str, least, most| row[field].as_f64().is_some_and(|own| (least..=most).contains(&own));
    let is_wanted = |row: &&Value| {
        (row["best"] == "up" || row["best"] == "left")
            && within(row, "gap", 0.001, 0.25)
            && within(row, "visits", 1e-4, 0.01)
    };
    let filters = "--best up,left --min-gap 0.1% --max-gap 25% --min-visits 1e-4 --max-visits 1%";
    let wanted: Vec<&Value> = all.iter().filter(is_wanted).collect();
    assert!(wanted.len() > 9);
    for command in ["find db", "export db -o -"] {
        let boards = |flags: &str| {
            sandbox.rows(&format!("{command} {filters} {flags}"), "").iter().map(board_of).collect::<Vec<_>>()
        };
        assert!(boards("").into_iter().eq(wanted.iter().copied().map(board_of)));
        for (end, sign, measure) in [("top", -1.0, "gap"), ("bottom", 1.0, "gap"), ("top", -1.0, "visits")] {
            let mut sorted = wanted.clone();
            sorted.sort_by(|one, other| (sign * number(&one[measure])).total_cmp(&(sign * number(&other[measure]))));
            assert!(
                boards(&format!("--{end} 9 --by {measure}")).into_iter().eq(sorted.into_iter().take(9).map(board_of))
            );
        }
    }
    sandbox.refuses("find db --by gap", 2, "give top or bottom");
    sandbox.refuses("find db --best north", 2, "left, right, up or down");
    sandbox.json("thin db --floor 0.5 -o thin");
    sandbox.refuses("find thin --visits", 2, "is a thin table");
}

#[test]
fn filters_take_numbers_as_the_page_writes_them() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 -o points");
    sandbox.json("solve 2x3 --goal 32 -o chances");
    let counts = |search: &str| sandbox.rows(&format!("find {search} --count-by t"), "");
    assert_eq!(counts("chances --min-value '99.5 %'"), counts("chances --min-value 0.995"));
    assert_eq!(counts("points --min-value '≈ 400' --max-value 1,000.500"), counts("points --min-value 400"));
    assert!(counts("points --min-value 1,000").is_empty() && !counts("points --min-value 400").is_empty());
    sandbox.refuses("find points --min-value 99%", 2, "the values of this table are points");
    for search in
        ["points --min-value 0,500", "points --min-value 1,5", "chances --min-value 1,000", "chances --min-value 99,5%"]
    {
        sandbox.refuses(&format!("find {search}"), 2, "is no value");
    }
}

#[test]
fn a_policy_is_graded_in_another_game_and_the_boards_where_it_differs_are_listed() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --goal 64 --precision 64 -o usual");
    sandbox.json("solve 2x3 --goal 64 --four-chance 0.5 --precision 64 -o even");
    let [usual_rules, even_rules] = [0.1, 0.5].map(|four_chance| with_goal(64, four_chance));
    let [usual, even] = &mut [&usual_rules, &even_rules].map(Solver::new);

    let [met, _] = visits(&even_rules, usual);
    let won = met.iter().filter(|(position, _)| even_rules.is_won(position)).map(|(_, chance)| chance).sum();
    let grade = sandbox.json("grade even --player usual");
    assert_close(grade["value"].as_f64(), Some(won), 1e-9, &grade);
    assert!(grade["exact"] == true && won < even.solve() - 1e-4);

    let mut expected = BTreeMap::new();
    for position in sandbox.rows("find even", "").iter().map(board_of) {
        let (own, other) = (best_moves(even, &position), best_moves(usual, &position));
        if !own.is_empty() && other.iter().all(|direction| !own.contains(direction)) {
            expected.insert(digits(&position), Value::from(MOVES[other[0]]));
        }
    }
    let differing = sandbox.rows("find even --differs-from usual", "");
    assert!(expected.len() > 10);
    assert_eq!(
        BTreeMap::from_iter(differing.iter().map(|row| (digits(&board_of(row)), row["other_best"].clone()))),
        expected
    );

    sandbox.json("solve 2x2");
    sandbox.refuses("grade even --player 2x2.tb", 2, "2x2.tb is of 2x2, and the game is 2x3");
}

#[test]
fn steps_go_through_every_position_of_a_formation_and_back() {
    let sandbox = Sandbox::new();
    let keep = vec![vec![0]];
    let rules = Rules { goal: Some(16), keep, from: vec![grid("x00010")], ..Rules::plain(2, 3) };
    sandbox.write("game.toml", rules.toml());
    sandbox.json("solve game.toml -o db");
    let mut solver = Solver::new(&rules);
    solver.solve();
    let can_move = |position: &&Grid| (0..4).any(|direction| rules.slide(position, direction).is_some());
    let stored: BTreeSet<String> =
        solver.positions.keys().filter(can_move).map(|position| digits(position).replace('x', "a")).collect();

    assert!(stored.len() > 20);
    let server = Server::start(&sandbox, "db");
    let step = |board: &str, to: &str| {
        server.get(&format!("step?database=db&board={board}&to={to}")).1["board"].as_str().unwrap().to_owned()
    };
    let mut met = vec!["a00010".to_owned()];
    for _ in &stored {
        let board = &met[met.len() - 1];
        let next = step(board, "next");
        assert_eq!(&step(&next, "previous"), board);
        assert!(stored.contains(&step(board, "random")));
        met.push(next);
    }
    assert_eq!(met.first(), met.last());
    assert_eq!(BTreeSet::from_iter(met), stored);
}

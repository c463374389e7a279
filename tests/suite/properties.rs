//! The product against the reference solver, on random small games with their options mixed.

use crate::reference::{Grid, LARGE, Rules, Solver, digits};
use crate::support::{Random, Sandbox, assert_close, seeded};
use proptest::prelude::*;
use tb2048::{
    Board, BoardReader, Database, EnumerateOptions, Game, GameOptions, Move, Precision, Prover, Reachability,
    SolveOptions,
};

const PRECISIONS: [Precision; 3] = [Precision::Bits16, Precision::Bits32, Precision::Bits64];

pub fn random_rules(random: &mut Random) -> Rules {
    let (rows, columns) =
        [(1, 2), (1, 5), (2, 2), (2, 3), (3, 2), (6, 1), (2, 4), (3, 3), (3, 4), (4, 4)][random.below(10)];
    let cells = rows * columns;
    let mut rules = Rules { four_chance: [0.1, 0.1, 0.5, 0.0, 1.0][random.below(5)], ..Rules::plain(rows, columns) };
    let mut free: Vec<usize> = (0..cells).collect();
    let mut take = |count: usize, random: &mut Random| {
        (0..count.min(free.len())).map(|_| free.swap_remove(random.below(free.len()))).collect::<Vec<_>>()
    };
    rules.walls = take(random.below(3).saturating_sub(random.below(2)).min(cells - 2), random);
    let large = take(if random.below(3) == 0 { 1 + random.below(2) } else { 0 }, random);
    if !large.is_empty() || random.below(3) == 0 {
        let mut start: Grid = (0..cells).map(|cell| if large.contains(&cell) { LARGE } else { 0 }).collect();
        take(1 + random.below(2), random).into_iter().for_each(|cell| start[cell] = 2 << random.below(3));
        *[&mut rules.from, &mut rules.after][random.below(2)] = vec![start];
        rules.any_arrangement = !rules.from.is_empty() && cells <= 6 && random.below(3) == 0;
    }
    if random.below(2) == 0 {
        rules.goal = Some(4 << random.below(4));
        rules.extra_sum = (random.below(2) == 0).then(|| random.below(20) as u32);
        rules.goal_cells = (random.below(3) == 0).then(|| (0..cells).filter(|_| random.below(2) == 0).collect());
        rules.keep = (0..random.below(3).min(large.len())).map(|index| vec![large[index]]).collect();
    }
    match random.below(5) {
        0 if rules.goal.is_some() => {
            rules.goal = Some(16 << random.below(2));
            rules.is_egtb = true;
        }
        0 | 1 if rules.goal.is_none() => rules.goal_sum = Some(17 + random.below(30) as u32),
        _ => {}
    }
    // A budget keeps the larger boards quick.
    rules.budget = (cells > 6 || random.below(4) == 0)
        .then(|| (3 + random.below(2) - usize::from(cells > 9 && !large.is_empty())).min(cells));
    rules
}

pub fn game_of(rules: &Rules) -> tb2048::Result<Game> {
    Game::new(GameOptions::from_toml(&rules.toml())?)
}

pub fn board_of(game: &Game, grid: &Grid) -> Board {
    let mut reader = BoardReader::default();
    reader.size = Some(game.size());
    reader.read(&digits(grid)).unwrap()
}

/// Compares the counts, and then reachable positions and boards with random tiles.
fn compare(rules: &Rules, precision: Precision, with_catalog: bool, random: &mut Random) {
    let (game, sandbox, mut solver) = (game_of(rules).unwrap(), Sandbox::new(), Solver::new(rules));
    let folder = sandbox.path("db");
    let mut options = SolveOptions::default();
    options.precision = Some(precision);
    let solved = tb2048::solve(&game, &folder, &options).unwrap();
    assert_close(Some(solved.value), Some(solver.solve()), 0.0, rules);
    assert_eq!((solved.positions, solved.lost, solved.afterstates, solved.top_tile), solver.counts(), "{rules:?}");
    let reachable = solver.positions.clone();
    if with_catalog {
        let mut options = EnumerateOptions::default();
        options.max_tile = Some(solved.top_tile);
        let classes: u64 = tb2048::enumerate(&game, &folder, &options)
            .unwrap()
            .tiles
            .iter()
            .map(|counts| counts.reachable_classes)
            .sum();
        assert_eq!(
            classes as usize,
            reachable.keys().filter(|grid| grid.iter().filter(|&&tile| tile != 0).count() > 1).count(),
            "{rules:?}"
        );
    }
    assert_eq!(sandbox.json("verify db --deep --sample 3000")["problems"], serde_json::json!([]), "{rules:?}");

    let (database, prover) = (Database::open(&folder).unwrap(), Prover::new(&game));
    let bound = database.info().unwrap().solution.unwrap().error_bound;
    let mut grids: Vec<&Grid> = reachable.keys().collect();
    grids.sort();
    for round in 0..150 {
        let mut grid = grids[random.below(grids.len())].clone();
        if round % 3 == 0 && grid.len() < 16 {
            grid.iter_mut().filter(|tile| ![0, LARGE].contains(tile)).for_each(|tile| *tile = 2 << random.below(4));
        }
        if round == 100 {
            database.preload(&Default::default()).unwrap();
        }
        let (board, what) = (board_of(&game, &grid), (rules, digits(&grid)));
        let answer = database.query(&board).unwrap();
        assert_eq!(answer.reachability, reachable.contains_key(&solver.least(&grid)).into(), "{what:?}");
        assert_close(Some(answer.valuation.value), Some(solver.position(&grid).0), bound, &what);
        for (direction, expected) in Move::ALL.into_iter().zip(solver.moves(&grid)) {
            let found = answer.valuation.moves[direction];
            assert_close(found, expected.map(|worth| worth.0), bound, &what);
            if let Some((found, (value, certain))) = found.zip(expected).filter(|_| rules.has_goal()) {
                assert_eq!((found == 1.0, found == 0.0), (certain, value == 0.0), "{what:?}");
            }
        }
        if round < 30 {
            let proof = prover.prove(&board, 20_000).unwrap();
            assert!(
                [answer.reachability, Reachability::Open].contains(&proof.reachability),
                "{what:?}: {}",
                proof.reason
            );
            let witness = proof.witness.map(|boards| {
                boards.iter().map(|board| crate::reference::grid(&board.to_string())).collect::<Vec<_>>()
            });
            assert!(witness.is_none_or(|witness| rules.is_game(&witness)), "{what:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn random_games_agree_with_the_reference(seed in any::<u32>()) {
        let random = &mut Random(u64::from(seed) << 24);
        let rules = random_rules(random);
        let game = game_of(&rules);
        prop_assume!(game.is_ok());
        let has_large = rules.from.iter().chain(&rules.after).flatten().any(|&tile| tile == LARGE);
        compare(&rules, PRECISIONS[random.below(3)], !has_large && random.below(2) == 0, random);
    }
}

#[test]
fn long_lines_agree_with_the_reference() {
    for (rows, columns) in [(2, 8), (1, 16)] {
        compare(
            &Rules { goal: Some(8), extra_sum: Some(8), ..Rules::plain(rows, columns) },
            Precision::Bits64,
            false,
            &mut Random(0),
        );
    }
}

#[test]
fn formations_agree_with_the_reference() {
    // All the large tiles stay put, in a corner and inside a line; and then one of them is free.
    for (after, keep) in
        [("1000xx0xx", vec![4, 5, 7, 8]), ("1x00x00x0", vec![1, 4, 7]), ("10x0xx0xx", vec![4, 5, 7, 8])]
    {
        let after = vec![crate::reference::grid(after)];
        let rules = Rules { goal: Some(32), after, keep: vec![keep], ..Rules::plain(3, 3) };
        compare(&rules, Precision::Bits64, false, &mut Random(0));
    }
}

#[test]
fn certain_wins_and_losses_are_exact_at_every_precision() {
    for precision in PRECISIONS {
        for (goal, four_chance) in [(32, 0.1), (64, 0.1), (64, 1e-9)] {
            compare(&Rules { goal: Some(goal), four_chance, ..Rules::plain(2, 3) }, precision, true, &mut Random(0));
        }
    }
}

#[test]
fn the_greatest_tiles_merge() {
    let from = vec![crate::reference::grid("ee1000"), crate::reference::grid("dde210")];
    compare(&Rules { from, ..Rules::plain(2, 3) }, Precision::Bits64, false, &mut Random(0));
    let slide =
        Game::plain("1x4".parse().unwrap()).slide(&"32768 32768 65536 65536 /".parse().unwrap(), Move::Left).unwrap();
    assert_eq!((slide.afterstate.to_string(), slide.score), ("gh00".into(), 196_608));
}

//! The prover against solutions, and its witnesses against the reference rules.

use crate::reference::{Rules, grid};
use crate::support::{Random, Sandbox, data};
use rayon::prelude::*;
use tb2048::{Board, Database, Game, Proof, Prover, Ranking, Reachability};

fn assert_replays(board: &Board, proof: &Proof) {
    let positions: Vec<_> = proof.witness.as_ref().unwrap().iter().map(|board| grid(&board.to_string())).collect();
    assert!(
        Rules::plain(board.size().rows(), board.size().columns()).is_game(&positions)
            && proof.witness.as_ref().unwrap().last() == Some(board),
        "{board}"
    );
}

#[test]
fn known_boards() {
    let prover = Prover::new(&Game::plain("4x4".parse().unwrap()));
    for row in data("reachable.csv") {
        let board = row[0].parse().unwrap();
        let proof = prover.prove(&board, 100_000).unwrap();
        assert_eq!(proof.reachability.to_string(), row[1], "{board}");
        proof.witness.iter().for_each(|_| assert_replays(&board, &proof));
    }
    let row = Sandbox::new().json("reach b100000000000000");
    assert!(row["reason"].as_str().unwrap().contains("make a 2048"));
    assert_eq!(Sandbox::new().json("reach 8311000000000000 --effort 1")["reachability"], "open");
}

#[test]
fn boards_from_real_play() {
    let prover = Prover::new(&Game::plain("4x4".parse().unwrap()));
    data("played.csv")
        .par_iter()
        .step_by(10)
        .map(|row| row[0].parse().unwrap())
        .for_each(|board| assert_replays(&board, &prover.prove(&board, 500_000).unwrap()));
}

#[test]
fn every_2x3_board_is_decided_as_the_solution_does() {
    let sandbox = Sandbox::new();
    sandbox.json("enumerate 2x3 --depth 1 --effort 1000000");
    sandbox.json("solve 2x3");
    assert_eq!(sandbox.json("verify 2x3.tb --deep")["problems"], serde_json::json!([]));
    assert!(sandbox.json("info 2x3.tb")["tiles"].as_array().unwrap().iter().all(|counts| counts["open"] == 0));
}

fn assert_no_contradiction(size: &str, boards: usize) {
    let sandbox = Sandbox::new();
    sandbox.json(&format!("solve {size} -o db"));
    let database = Database::open(sandbox.path("db")).unwrap();
    let (prover, ranking, random) =
        (Prover::new(database.game()), Ranking::new(database.game().size()), &mut Random(0));
    let sample: Vec<Board> =
        (0..boards).map(|_| ranking.unrank(random.below(ranking.count() as usize) as u128).unwrap()).collect();
    let is_settled = |board: &&Board| {
        let verdict = prover.prove(board, 300).unwrap().reachability;
        let expected = database.reachability(board).unwrap();
        assert!([Reachability::Open, expected].contains(&verdict), "{board} is not {verdict}");
        verdict != Reachability::Open
    };
    assert!(sample.par_iter().filter(is_settled).count() > boards * 3 / 4);
}

#[test]
fn no_verdict_contradicts_2x4() {
    assert_no_contradiction("2x4", 5000);
}

#[test]
#[ignore = "takes minutes"]
fn no_verdict_contradicts_a_large_sample() {
    assert_no_contradiction("2x4", 15_000);
    assert_no_contradiction("3x3", 15_000);
}

fn is_packed(exponents: &[u8]) -> bool {
    let lines = |across: usize, along: usize| {
        (0..4).map(move |line| [0, 1, 2, 3].map(|step| exponents[line * across + step * along] != 0))
    };
    let all_lean =
        |across, along, far: bool| lines(across, along).all(|line| line.is_sorted_by_key(|&holds| holds == far));
    [(4, 1), (1, 4)].into_iter().any(|(across, along)| all_lean(across, along, false) || all_lean(across, along, true))
}

/// Replays a witness for the afterstates of boards with t tiles: one of each symmetry class, or every `step`-th.
fn assert_witnesses_replay(t: usize, step: usize) {
    let game = Game::plain("4x4".parse().unwrap());
    let (prover, ranking) = (Prover::new(&game), Ranking::new(game.size()));
    let first = |tiles: usize| ranking.rank(&format!("{:0<16}", "1".repeat(tiles)).parse().unwrap()).unwrap() as u64;
    let leads = |cells: &Vec<u8>| {
        cells.chunks(4).all(|row| row.is_sorted_by_key(|&exponent| exponent == 0))
            && *cells >= cells.chunks(4).rev().flatten().copied().collect::<Vec<u8>>()
    };
    let all =
        (first(t - 1)..first(t)).into_par_iter().map(|rank| ranking.unrank(rank.into()).unwrap().exponents().to_vec());
    let afterstates: Vec<Vec<u8>> = all.filter(leads).collect();
    let has_witness = |afterstate: &&Vec<u8>| {
        let with = |cells: &[u8], cell: usize, exponent: u8| [&cells[..cell], &[exponent], &cells[cell + 1..]].concat();
        // The new tile goes where no other tile could be the new one, so that the game passes through this afterstate.
        let is_sole = |cells: &Vec<u8>| {
            (0..16).filter(|&cell| [1, 2].contains(&cells[cell]) && is_packed(&with(cells, cell, 0))).count() == 1
        };
        let position =
            (0..16).filter(|&cell| afterstate[cell] == 0).map(|cell| with(afterstate, cell, 1)).find(is_sole);
        let board = Board::new(game.size(), &position.unwrap()).unwrap();
        let proof = prover.prove(&board, 5000).unwrap();
        proof.witness.iter().for_each(|_| assert_replays(&board, &proof));
        proof.witness.is_some()
    };
    assert!(afterstates.par_iter().step_by(step).filter(has_witness).count() > 50);
}

#[test]
fn witnesses_for_three_tiles_replay() {
    assert_witnesses_replay(3, 1);
}

#[test]
#[ignore = "takes a minute"]
fn witnesses_for_four_and_five_tiles_replay() {
    assert_witnesses_replay(4, 1);
    assert_witnesses_replay(5, 400);
}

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
    assert_no_contradiction("2x4", 50_000);
    assert_no_contradiction("3x3", 50_000);
}

/// Replays the witness of each reachable class of a catalog, or of a sample. Every reachable afterstate is before one.
fn assert_witnesses_replay(tiles: &str, sample: &str) {
    let sandbox = Sandbox::new();
    sandbox.json(&format!("enumerate 4x4 --depth 1 {tiles}"));
    sandbox.json(&format!("export 4x4.tb --classes {sample} -o boards.csv"));
    let (prover, text) = (
        Prover::new(&Game::plain("4x4".parse().unwrap())),
        std::fs::read_to_string(sandbox.path("boards.csv")).unwrap(),
    );
    let boards: Vec<Board> =
        text.lines().filter(|line| line.contains(",reachable,")).map(|line| line[..19].parse().unwrap()).collect();
    assert!(boards.len() > 100);
    boards.par_iter().for_each(|board| assert_replays(board, &prover.prove(board, 500_000).unwrap()));
}

#[test]
fn witnesses_of_two_and_three_tiles_replay() {
    assert_witnesses_replay("--tiles 2-3", "");
}

#[test]
#[ignore = "takes minutes"]
fn witnesses_of_four_and_five_tiles_replay() {
    assert_witnesses_replay("--tiles 4", "");
    assert_witnesses_replay("--global-ids 2517-2517", "--sample 2000");
}

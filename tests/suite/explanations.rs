//! Why a move is worth what it is, and the boards next to a board.

use crate::support::{MOVES, Random, Sandbox, assert_close, number};
use serde_json::Value;

fn spawns_add_up(rows: &[Value], bound: f64) {
    let mut moves = 0;
    for (row, name) in rows.iter().flat_map(|row| MOVES.map(|name| (row, name))) {
        let reason = &row["reasons"][name];
        let Some(spawns) = row["spawns"][name].as_array() else {
            assert!(row["moves"][name].is_null() && reason["legality"] != "legal", "{row}");
            continue;
        };
        let values = spawns.iter().map(|spawn| number(&spawn["value"]));
        let chances = spawns.iter().map(|spawn| number(&spawn["chance"]));
        let mean: f64 = values.clone().zip(chances.clone()).map(|(value, chance)| value * chance).sum();
        assert_close(Some(chances.sum()), Some(1.0), 0.0, row);
        assert_close(Some(mean + number(&reason["reward"])), row["moves"][name].as_f64(), bound, row);
        assert_eq!(values.reduce(f64::min), reason["worst"]["value"].as_f64());
        moves += 1;
    }
    assert!(moves > rows.len());
}

fn random_boards(count: usize, prefix: &str, cells: usize, exponents: usize) -> String {
    let mut random = Random(18);
    let mut board = || (0..cells).map(|_| random.below(exponents).to_string()).collect::<String>();
    (0..count).map(|_| format!("{prefix}{}\n", board())).collect()
}

#[test]
fn spawns_add_up_to_the_move() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3");
    spawns_add_up(&sandbox.rows("query 2x3.tb --explain --file -", &random_boards(10_000, "", 6, 7)), 1e-6);
    spawns_add_up(&sandbox.rows("eval --depth 2 --explain --file -", &random_boards(100, "", 9, 5)), 1e-9);
}

#[test]
fn a_formation_is_explained_as_the_user_has_it() {
    let sandbox = Sandbox::new();
    sandbox.json("solve L3 --goal 32 -o db");
    // The formation is at the bottom right here, and up would pull it from its place.
    let row = sandbox.json("query db --explain '. 2 4 8 / 2 8 2 4 / 4 4096 2048 1024 / 2 8192 16384 32768'");
    assert_eq!(row["reasons"]["down"]["legality"], "no_change");
    assert_eq!(row["spawns"]["left"][0]["board"], "123113122cba1def");
    assert_eq!(row["line"][0]["move"], row["best"]);
    spawns_add_up(&[row], 1e-6);
    let row = sandbox.json("query db --explain '2 . 4 8 / 2 8 2 4 / 4 4096 2048 1024 / 2 8192 16384 32768'");
    assert_eq!(row["reasons"]["up"]["legality"], "breaks_formation");
}

#[test]
fn a_board_past_the_goal_is_pointed_to_the_next() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 442 --goal 16 -o db");
    let row = sandbox.json("query db '32768 16384 8192 4096 / 2048 1024 8 2 / 64 32 4 8 / 2 8 2 .'");
    assert_eq!(row["value"], 0.0);
    assert!(row["hint"].as_str().unwrap().contains("the goal 128"));
}

#[test]
fn a_board_precedes_each_of_its_successors() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3");
    let boards = |row: &Value, side: &str| -> Vec<String> {
        row[side].as_array().unwrap().iter().map(|other| other["board"].as_str().unwrap().into()).collect()
    };
    for row in sandbox.rows("query 2x3.tb --neighbours --file -", &random_boards(8, "12", 4, 4)) {
        for (side, other_side) in [("successors", "predecessors"), ("predecessors", "successors")] {
            let others = sandbox.rows("query 2x3.tb --neighbours --file -", &boards(&row, side).join("\n"));
            for (other, listed) in others.iter().zip(row[side].as_array().unwrap()) {
                assert!(boards(other, other_side).iter().any(|board| row["board"] == *board));
                assert_eq!(other["rank"], listed["rank"]);
            }
        }
    }
}

#[test]
fn ranks_protoboards_and_folders() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 -o all/one");
    sandbox.json("enumerate 4x4 --tiles 2 --depth 1 -o all/two");
    assert_eq!(sandbox.json("query all/one --rank 110000")["rank"], "110000");
    assert_eq!(sandbox.json("query all/one 110000")["board"], "110000");
    let range = sandbox.json("unrank 3:286");
    assert_eq!(sandbox.json("rank 3:286:111")["rank"], range["first_rank"]);
    assert_eq!(sandbox.json("rank 3:286:BBB")["rank"], range["last_rank"]);
    assert_eq!(sandbox.rows("info all", "").len(), 2);
    sandbox.refuses("query all/two 1110000000000000", 3, "tb2048 eval");
}

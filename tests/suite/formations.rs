//! Real boards in formations, folders of databases, and the commands that cover a board.

use crate::reference::{Rules, Solver, grid};
use crate::support::{MOVES, Sandbox, assert_close, data};
use serde_json::{Value, json};

const L3: &str = "solve L3 --goal 16 --extra-sum 20 -o all/l3";

#[test]
fn a_real_board_is_answered_as_pasted() {
    let sandbox = Sandbox::new();
    sandbox.json(L3);
    let own = sandbox.json("query all/l3 102022100xxx1xxx");
    let pasted = sandbox.json("query all/l3 '32768 4096 . . / 16384 2048 2 4 / 8192 1024 4 . / 2 . 4 2'");
    assert_eq!(pasted["large_tiles"], json!([32768, 16384, 8192, 4096, 2048, 1024]));
    assert!(pasted.get("warnings").is_none() && own["best"].is_string());
    // Turned over its other diagonal, left is down and right is up.
    for (pasted_move, own_move) in MOVES.into_iter().zip(["down", "up", "right", "left"]) {
        assert_eq!(pasted["moves"][pasted_move], own["moves"][own_move]);
    }
    assert!(
        sandbox.json("query all/l3 102022100ff31fff")["warnings"][0].as_str().unwrap().contains("8 is below the goal")
    );
    assert!(
        sandbox.json("query all/l3 102022100aaf1fff")["warnings"][0]
            .as_str()
            .unwrap()
            .contains("two large tiles are 1024")
    );
    assert_eq!(sandbox.json("query all/l3 302022100ff31fff")["large_tiles"][5], 8);
    assert_eq!(
        sandbox.json("query all/l3 333333000xxx0xxx")["warnings"],
        json!(["its tile sum is 48, and the game ends above 36"])
    );
    sandbox.refuses("query all/l3 f02022100ff01fff", 3, "do not fill the formation's cells");
    assert_eq!(sandbox.json("query all/l3 --after 100000001fff2fff")["source"], "solution");
}

#[test]
fn a_folder_answers_from_the_databases_that_cover_a_board() {
    let sandbox = Sandbox::new();
    [L3, "solve 442 --goal 16 --extra-sum 20 -o all/442", "solve 2x3 -o all/score", "solve 2x3 --goal 64 -o all/goal"]
        .iter()
        .for_each(|command| _ = sandbox.json(command));
    let rows = sandbox.rows("query all 102022100fff1fff 1020021021ffffff 120001", "");
    assert_eq!(rows.iter().map(|row| &row["database"]).collect::<Vec<_>>(), ["l3", "442", "goal"]);
    assert_eq!(rows[2]["others"][0]["database"], "score");
    sandbox.json("solve 2x3 --walls 010000 -o walled/a");
    sandbox.json("solve 2x3 -o walled/b");
    assert_eq!(sandbox.json("query walled 302001")["game"], "2x3");
    sandbox.refuses("query all f00f0ff0f00f0011", 3, "no database covers");
}

#[test]
fn the_command_that_exit_3_prints_covers_the_board() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 3x3 --from a98067001 -o 'my tables/end'");
    for board in ["hg0000011", "000000aa1"] {
        let message = sandbox.refuses(&format!("query 'my tables/end' {board}"), 3, "run: tb2048 solve 3x3");
        let solved = sandbox.json(message.split_once("run: tb2048 ").unwrap().1);
        assert_eq!(
            sandbox.json(&format!("query '{}' {board}", solved["path"].as_str().unwrap()))["source"],
            "solution"
        );
    }
    sandbox.json("solve 4x4 --from 123456789abcde12 -o stuck");
    sandbox.refuses("query stuck 1100000000000000", 3, "no solve is within reach");
}

#[test]
fn every_formation_is_listed_and_solves() {
    let sandbox = Sandbox::new();
    let listed = sandbox.rows("formations", "");
    assert_eq!(listed.len(), 23);
    let offers: Vec<&Value> = listed.iter().flat_map(|row| row["tables"].as_array().unwrap()).collect();
    assert_eq!(offers.len(), 16);
    let beyond_any_disk = offers.iter().find(|offer| offer["name"] == "4442f_2048").unwrap();
    assert_eq!(beyond_any_disk["whole"], false);
    assert!(beyond_any_disk["command"].as_str().unwrap().starts_with("tb2048 solve 4442f --goal 2048 --focus 2G"));
    for name in listed.iter().map(|row| row["name"].as_str().unwrap()) {
        let (goal, extra_sum) = match name {
            "2432t" => (16, 12),
            _ if name.starts_with("free") => (8, 14),
            _ => (8, 12),
        };
        let solved = sandbox.json(&format!("solve {name}_{goal} --extra-sum {extra_sum}"));
        assert!(solved["game"].as_str().unwrap().starts_with(name), "{solved}");
        sandbox.json(&format!("verify {} --deep --sample 300", solved["path"].as_str().unwrap()));
    }
}

/// The rules of a row of `formations`.
fn rules_of(game: &Value) -> Rules {
    let texts = |name: &str| game[name].as_array().unwrap().iter().map(|text| text.as_str().unwrap());
    let cells = |mask: &str| mask.match_indices('1').map(|(cell, _)| cell).collect::<Vec<usize>>();
    let goal_cells = game["goal_cells"].as_str().map(cells);
    Rules {
        after: texts("after").map(grid).collect(),
        keep: texts("keep").map(cells).collect(),
        goal_cells,
        ..Rules::plain(4, 4)
    }
}

#[test]
fn formations_agree_with_the_reference_solver() {
    let sandbox = Sandbox::new();
    for row in sandbox.rows("formations", "").iter().filter(|row| row["game"]["after"].is_array()) {
        let name = row["name"].as_str().unwrap();
        let rules = rules_of(&row["game"]);
        let small_tiles = || rules.after[0].iter().copied().filter(|&tile| tile <= 8);
        let extra_sum = small_tiles().sum::<u32>().max(8);
        let goal = if small_tiles().any(|tile| tile == 8) { 16 } else { 8 };
        let rules = Rules { goal: Some(goal), extra_sum: Some(extra_sum), ..rules };
        let mut solver = Solver::new(&rules);
        let solved = sandbox.json(&format!("solve {name} --goal {goal} --extra-sum {extra_sum}"));
        assert_close(solved["value"].as_f64(), Some(solver.solve()), 0.0, name);
        assert_eq!(solved["positions"], solver.counts().0, "{name}");
    }
}

#[test]
fn the_egtb_rules_give_that_tools_values() {
    let sandbox = Sandbox::new();
    let rows = data("egtb.csv");
    for engine in ["bitmap", "lanes"] {
        for game in rows.chunk_by(|one, other| one[0] == other[0]) {
            let solved = sandbox.json(&format!("solve {} --engine {engine} -o '{engine} {}'", game[0][0], game[0][0]));
            let boards: String = game.iter().map(|row| format!("{}\n", row[1])).collect();
            let answers =
                sandbox.rows(&format!("query '{}' --after --file -", solved["path"].as_str().unwrap()), &boards);
            assert_eq!(answers.len(), game.len());
            for (answer, row) in answers.iter().zip(game) {
                assert_close(answer["value"].as_f64(), row[2].parse().ok(), 1e-7, row);
            }
        }
    }
}

#[test]
fn a_tile_sum_stands_in_for_the_goal() {
    let sandbox = Sandbox::new();
    let solved = sandbox.json("solve 442 --goal-sum 24");
    assert_eq!([&solved["game"], &solved["path"]], ["442 --goal-sum 24", "442-sum24.tb"]);
    assert_eq!(sandbox.json("query 442-sum24.tb 4300000000ffffff")["value"], 1.0);
    sandbox.refuses("solve 442 --goal-sum 24 --extra-sum 4", 2, "does not go with goal_sum");
    sandbox.refuses("solve 2x2 --goal-sum 8", 2, "must be above 8");
    sandbox.refuses("solve 4442f --goal 16 --rules egtb", 2, "above the start's tile sum, 16");
}

//! The figures in tests/data, and published ones.

use crate::support::{MOVES, Sandbox, assert_close, data, number};

/// Checks the games that are, or are not, quick to solve, at 64 bits and at 32.
fn check_games(quick: bool) {
    let (games, moves) = (data("games.csv"), data("moves.csv"));
    let mut names: Vec<&String> = games.iter().chain(&moves).map(|row| &row[0]).collect();
    names.sort();
    names.dedup();
    for name in names {
        let row = games.iter().find(|row| row[0] == *name);
        if quick != row.is_none_or(|row| row[1].parse::<u64>().unwrap() < 5_000_000) {
            continue;
        }
        for precision in [64, 32] {
            let sandbox = Sandbox::new();
            let solved = sandbox.json(&format!("solve {name} -o db --precision {precision}"));
            for (field, expected) in
                ["positions", "lost", "afterstates", "top_tile"].into_iter().zip(row.map_or(&[][..], |row| &row[1..]))
            {
                assert!(
                    expected.is_empty() || solved[field].as_u64() == expected.parse().ok(),
                    "{name}: {field} is {}",
                    solved[field]
                );
            }
            row.inspect(|row| assert_close(solved["value"].as_f64(), row[6].parse().ok(), 0.0, name));
            let bound = number(&sandbox.json("info db")["error_bound"]);
            let greatest = row.and_then(|row| row[5].parse().ok()).unwrap_or(1.0);
            assert!(bound <= greatest * 2f64.powi(-31), "{name}: the error bound is {bound}");

            let rows: Vec<_> = moves.iter().filter(|row| row[0] == *name).collect();
            let boards: String = rows.iter().map(|row| format!("{}\n", row[1])).collect();
            let answers = sandbox.rows("query db --file -", &boards);
            assert_eq!(answers.len(), rows.len());
            for (answer, row) in answers.iter().zip(rows) {
                assert_close(answer["value"].as_f64(), row[2].parse().ok(), bound, row);
                MOVES.iter().zip(&row[3..]).for_each(|(name, expected)| {
                    assert_close(answer["moves"][name].as_f64(), expected.parse().ok(), bound, row)
                });
            }
            let is_analysed = name != "3x3"
                && precision == 32
                && row.is_some_and(|row| !row[5].is_empty() && (!quick || number(&solved["positions"]) < 1e6));
            if is_analysed {
                assert_eq!(number(&sandbox.json("analyze db")["max_score"]), greatest, "{name}");
            }
        }
    }
}

#[test]
fn small_games_and_their_moves() {
    check_games(true);
}

#[test]
#[ignore = "takes minutes"]
fn large_games_and_their_moves() {
    check_games(false);
}

#[test]
fn depth_values() {
    for depth in ["1", "2", "3"] {
        let rows: Vec<_> = data("depth.csv").into_iter().filter(|row| row[1] == depth).collect();
        let answers = Sandbox::new().rows(
            &format!("eval --depth {depth}"),
            &rows.iter().map(|row| format!("{}\n", row[0])).collect::<String>(),
        );
        assert_eq!(answers.len(), rows.len());
        for (answer, row) in answers.iter().zip(&rows) {
            assert_close(answer["value"].as_f64(), row[2].parse().ok(), 0.0, row);
            MOVES.iter().zip(&row[3..]).for_each(|(name, expected)| {
                assert_close(answer["moves"][name].as_f64(), expected.parse().ok(), 0.0, row)
            });
        }
    }
}

fn counts(arguments: &str, field: &str) -> Vec<u64> {
    let catalog = Sandbox::new().json(&format!("enumerate {arguments}"));
    catalog["tiles"].as_array().unwrap().iter().map(|counts| counts[field].as_u64().unwrap()).collect()
}

#[test]
fn reachable_boards_of_small_games() {
    assert_eq!(counts("2x3", "reachable"), [120, 972, 7876, 33008, 43868]);
    assert_eq!(counts("2x2", "reachable").iter().sum::<u64>(), 662);
    assert_eq!(counts("2x4", "reachable").iter().sum::<u64>(), 19_920_382);
    assert_eq!(counts("4x4 --tiles 2-3 --depth 1", "reachable"), [840, 15_980]);
    assert_eq!(counts("4x4 --tiles 2-3 --depth 1", "unreachable"), [14_520 - 840, 745_360 - 15_980]);
}

#[test]
#[ignore = "takes minutes"]
fn reachable_boards_of_large_games() {
    assert_eq!(counts("3x3", "reachable").iter().sum::<u64>(), 388_921_077);
    assert_eq!(counts("4x4 --budget 6", "reachable_classes").iter().sum::<u64>(), 3_420_940);
}

#[test]
#[ignore = "takes minutes"]
fn chances_of_formations() {
    let chances = [
        ("442 --goal 128", "1000000021ffffff", 0.99971420923),
        ("442 --goal 256", "1000000021ffffff", 0.9878919),
        ("L3 --goal 128", "100000001fff2fff", 0.9999228),
        ("L3 --goal 256", "100000001fff2fff", 0.9937804),
        ("t --goal 32", "10000000f1fff2ff", 0.99999947212),
    ];
    for (game, afterstate, chance) in chances {
        let sandbox = Sandbox::new();
        sandbox.json(&format!("solve {game} -o db"));
        assert_close(
            sandbox.json(&format!("query db --after {afterstate}"))["value"].as_f64(),
            Some(chance),
            1e-7,
            game,
        );
    }
}

#[test]
#[ignore = "takes a minute"]
fn optimal_play_on_3x3() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 3x3");
    let analysis = sandbox.json("analyze 3x3.tb");
    assert_close(analysis["tile_chances"]["512"].as_f64(), Some(0.736648), 5e-5, 512);
    assert_close(analysis["tile_chances"]["1024"].as_f64(), Some(0.011115), 5e-5, 1024);
    assert_eq!([&analysis["score"]["median"], &analysis["max_score"]], [6220, 16352]);
    assert_close(analysis["score"]["mean"].as_f64(), Some(5468.486797), 0.01, "mean");
}

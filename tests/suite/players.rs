//! Analysis, bounds, players and grades.

use crate::reference::{Grid, Rules, grid};
use crate::support::{Sandbox, assert_close, data, number};
use std::collections::HashSet;

#[test]
fn score_ranges_lie_within_the_bounds() {
    let sandbox = Sandbox::new();
    for size in ["1x2", "1x3", "2x2", "1x5", "2x3", "1x7"] {
        sandbox.json(&format!("solve {size}"));
        let (analysis, bounds) =
            (sandbox.json(&format!("analyze {size}.tb --report report.html")), sandbox.json(&format!("bounds {size}")));
        let ranges = analysis["score_ranges"].as_array().unwrap();
        for row in data("score-ranges.csv").iter().filter(|row| row[0] == size) {
            assert!(
                ranges
                    .iter()
                    .any(|range| ["top_tile", "min_score", "max_score"].map(|field| range[field].to_string())
                        == row[1..]),
                "{row:?}"
            );
        }
        assert_eq!(
            [&analysis["max_score"], &analysis["top_tile"]],
            [&bounds["max_score"]["value"], &bounds["top_tile"]["value"]]
        );
        for (range, bound) in ranges.iter().zip(bounds["score_ranges"].as_array().unwrap()) {
            for (field, sign) in [("min_score", 1.0), ("max_score", -1.0)] {
                let slack = sign * (number(&range[field]) - number(&bound[field]["value"]));
                assert!(
                    slack == 0.0 || slack > 0.0 && bound[field]["attained"] == false,
                    "{size}: {range} against {bound}"
                );
            }
        }
        assert_close(analysis["score"]["mean"].as_f64(), analysis["value"].as_f64(), 1e-3, size);
    }
    assert_eq!(sandbox.json("bounds 4x4")["max_score"], serde_json::json!({ "value": 3_932_100, "attained": false }));
    assert_eq!(std::fs::read_to_string(sandbox.path("report.html")).unwrap().matches("<svg").count(), 6);
    assert!(sandbox.run("analyze 2x2.tb 2x3.tb").out.lines().count() == 3);
}

#[test]
fn analysis_follows_given_starts_and_goals() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --from 651000 --from 420001 -o from");
    let analysis = sandbox.json("analyze from");
    assert_close(analysis["score"]["mean"].as_f64(), analysis["value"].as_f64(), 1e-3, "from");
    assert_close(
        analysis["length"]["mean"].as_f64(),
        sandbox.json("play from --player optimal --games 20000")["mean_moves"].as_f64(),
        1.0,
        "length",
    );
    sandbox.json("solve 2x3 --goal 64 -o goal");
    let analysis = sandbox.json("analyze goal");
    assert_close(analysis["tile_chances"]["64"].as_f64(), analysis["value"].as_f64(), 1e-7, "goal");
    assert_close(
        sandbox.json("grade goal --player optimal")["value"].as_f64(),
        analysis["value"].as_f64(),
        1e-7,
        "goal",
    );
}

#[test]
fn exact_grades_lie_in_the_interval_of_simulated_games() {
    let sandbox = Sandbox::new();
    for row in data("random-player.csv") {
        sandbox.json(&format!("solve {}", row[0]));
        assert_close(
            sandbox.json(&format!("grade {}.tb --player random", row[0]))["value"].as_f64(),
            row[1].parse().ok(),
            0.0,
            &row,
        );
    }
    ["weights", "net-raw", "net-features"].iter().for_each(|player| {
        _ = sandbox.json(&format!("train 2x3 --player {player} --teacher optimal --games 50 -o {player}.json"))
    });
    for player in [
        "random",
        "snake",
        "weights",
        "weights --depth 1",
        "optimal",
        "weights.json",
        "net-raw.json",
        "net-features.json",
    ] {
        assert_agrees_with_games(&sandbox, player);
    }
    let optimal = sandbox.json("grade 2x3.tb --player optimal");
    assert_eq!([&optimal["loss"], &optimal["accuracy"], &optimal["by_progress"][0]["relative_loss"]], [0.0, 1.0, 0.0]);
    assert_eq!(sandbox.json("grade 2x3.tb --player genetic --games 20")["exact"], false);
}

fn assert_agrees_with_games(sandbox: &Sandbox, player: &str) {
    let (grade, played) = (
        sandbox.json(&format!("grade 2x3.tb --player {player}")),
        sandbox.json(&format!("play 2x3 --player {player} --games 10000")),
    );
    assert_eq!(grade["exact"], true);
    assert_close(
        grade["value"].as_f64(),
        played["mean_score"].as_f64(),
        3.29 * number(&played["deviation"]) / 100.0,
        player,
    );
    assert_close(Some(number(&grade["value"]) + number(&grade["loss"])), grade["optimal"].as_f64(), 1e-4, player);
    assert_close(grade["by_progress"][0]["alive"].as_f64(), Some(1.0), 1e-9, player);
}

#[test]
#[ignore = "takes a minute"]
fn the_survival_player_agrees_with_its_games() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3");
    assert_agrees_with_games(&sandbox, "survival");
}

/// The least chance that no move is left within so many more moves.
fn risk(rules: &Rules, afterstate: &Grid, moves: usize) -> f64 {
    if moves == 0 {
        return 0.0;
    }
    let least = |position: &Grid| {
        let slides = (0..4).filter_map(|way| rules.slide(position, way));
        slides.map(|(next, _)| risk(rules, &next, moves - 1)).fold(1.0, f64::min)
    };
    rules.spawns(afterstate).iter().map(|(position, chance)| chance * least(position)).sum()
}

fn assert_safest(rules: &Rules, position: &Grid, next: &Grid, moves: usize) {
    let afterstates = (0..4).filter_map(|way| rules.slide(position, way)).map(|(afterstate, _)| afterstate);
    let risks: Vec<(f64, Grid)> = afterstates.map(|afterstate| (risk(rules, &afterstate, moves), afterstate)).collect();
    let least = risks.iter().map(|(risk, _)| *risk).fold(1.0, f64::min);
    let mut safest = risks.iter().filter(|(risk, _)| *risk < least + 1e-9);
    assert!(safest.any(|(_, afterstate)| rules.spawns(afterstate).iter().any(|(spawned, _)| spawned == next)));
}

#[test]
fn every_reading_of_survival_makes_a_safest_move() {
    let sandbox = Sandbox::new();
    let rules = Rules::plain(2, 3);
    let mut all_games = HashSet::new();
    for reading in ["-first", "-score", "-room", "-risk", "-deep"] {
        let player = format!("survival{reading}");
        sandbox.json(&format!("play 2x3 --player {player} --games 1 --replays {player}"));
        let games = sandbox.files(&player);
        for name in games.keys() {
            let game = std::fs::read_to_string(sandbox.path(&player).join(name)).unwrap();
            let positions: Vec<Grid> = game.lines().map(|line| grid(&line.replace('_', ""))).collect();
            for pair in positions.windows(2) {
                let empty = pair[0].iter().filter(|&&tile| tile == 0).count();
                let moves = 5 + usize::from(reading.ends_with("-deep")) - empty / 2;
                assert_safest(&rules, &pair[0], &pair[1], moves.min(5));
            }
        }
        all_games.insert(games);
    }
    assert!(all_games.len() >= 3, "the readings break ties alike");
}

#[test]
fn games_are_the_same_on_any_threads_and_their_replays_are_read() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.played("play 3x3 --player genetic --games 6 --threads 1"),
        sandbox.played("play 3x3 --player genetic --games 6 --threads 3")
    );
    sandbox.json("solve 2x3");
    let played = sandbox.json("play 2x3 --player optimal --games 20 --replays games");
    let grade = sandbox.json("grade 2x3.tb --replays games");
    assert_eq!([&grade["value"], &grade["accuracy"]], [&played["mean_score"], &1.0.into()]);
    assert_eq!(sandbox.json("review 2x3.tb games/game-0-000001.txt")["mistakes"], 0);
    assert_eq!(
        number(&sandbox.json("train 2x3 --player net-raw --teacher games -o net.json")["examples"]),
        (20.0 * number(&played["mean_moves"])).round()
    );
}

#[test]
#[ignore = "trains three players"]
fn trained_players_beat_random_on_4x4() {
    let sandbox = Sandbox::new();
    let bound = |player: &str, sign: f64| {
        let played = sandbox.json(&format!("play 4x4 --player {player} --depth 1 --games 200"));
        number(&played["mean_score"]) + sign * 3.29 * number(&played["deviation"]) / 200f64.sqrt()
    };
    for player in ["weights", "net-raw", "net-features"] {
        sandbox.json(&format!("train 4x4 --player {player} --games 15 --epochs 2 -o trained.json"));
        assert!(bound("trained.json", -1.0) > bound("random", 1.0), "{player}");
    }
}

#[test]
fn a_player_that_cannot_play_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.json("train 2x2 --player weights -o model.json");
    sandbox.refuses("play 3x3 --player greedy", 2, "`greedy` is no player");
    sandbox.refuses("play 3x3 --player optimal", 2, "needs a solution");
    sandbox.refuses("play 3x3 --player model.json", 2, "trained for 2x2");
    sandbox.write("model.json", std::fs::read_to_string(sandbox.path("model.json")).unwrap().replace("[0.", "[1."));
    sandbox.refuses("play 2x2 --player model.json", 2, "fails its checksum");
    sandbox.refuses("solve 2x4 --memory 1M", 2, "memory");
    ["grade 2x4.tb --player random", "analyze 2x4.tb"]
        .iter()
        .for_each(|command| _ = sandbox.refuses(command, 3, "no finished solution"));
}

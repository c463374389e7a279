//! Which table speaks for a real board, and how much a list or a sample may cost.

use crate::server::Server;
use crate::support::{Random, Sandbox, number};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// `442` reads the 64 as the least of its large tiles, and `44` the 16.
const REAL: &str = "edcb456721001000";

fn solve_all(sandbox: &Sandbox, folder: &str, games: &[(&str, u32)]) {
    for (name, goal) in games {
        sandbox.json(&format!("solve {name} --goal {goal} --extra-sum 20 -o {folder}/{name}-{goal}"));
    }
}

#[test]
fn the_table_whose_goal_is_the_least_large_tile_speaks_everywhere() {
    let sandbox = Sandbox::new();
    solve_all(&sandbox, "all", &[("442", 16), ("442", 64), ("44", 8), ("44", 32)]);
    let row = sandbox.json(&format!("query all {REAL}"));
    assert_eq!(row["database"], "442-64");
    assert_eq!(row["moves"], sandbox.json(&format!("query all/442-64 {REAL}"))["moves"]);
    assert_eq!(row["others"].as_array().unwrap().iter().map(|other| &other["database"]).collect::<Vec<_>>(), ["44-8"]);

    let server = Server::start(&sandbox, "all");
    assert_eq!(server.get(&format!("query?board={REAL}")).1, row);
    for named in ["", "442-16", "44-8", "44-32"] {
        assert_eq!(server.get(&format!("cover?board={REAL}&database={named}")).1["database"], "442-64", "{named}");
    }

    sandbox.json(&format!("play 4x4 --from {REAL} --player tables --database all --depth 1 --games 1 --replays games"));
    let [alone, together] =
        ["all/442-64", "all"].map(|tables| sandbox.json(&format!("review {tables} games/game-0-000001.txt")));
    assert!(number(&alone["endgames"][0]["last"]) > 3.0, "{alone}");
    assert_eq!(alone["endgames"][0]["chance_kept"], 1.0);
    assert_eq!(together["endgames"][0], alone["endgames"][0]);
}

#[test]
fn a_table_that_would_mislead_never_speaks() {
    let sandbox = Sandbox::new();
    solve_all(&sandbox, "made", &[("442", 16)]);
    let message = sandbox.refuses(&format!("query made {REAL}"), 3, "the goal of 442-16 is already made");
    assert!(message.contains("tb2048 solve 442 --goal 64 --extra-sum 20"), "{message}");
    assert!(sandbox.json(&format!("query made/442-16 {REAL}"))["hint"].as_str().unwrap().contains("the goal 64"));
    let cover = Server::start(&sandbox, "made").get(&format!("cover?board={REAL}&database=442-16")).1;
    assert_eq!(cover, json!({"database": null, "misfit": "the goal of 442-16 is already made"}));

    solve_all(&sandbox, "merging", &[("44", 32), ("free8", 8)]);
    sandbox.refuses("query merging edcb456731001000", 3, "44-32 are still below its goal");
    // The two 64s are apart, but nothing holds them there.
    sandbox.refuses("query merging 6dcba9e012001006", 3, "a tile that free8-8 reads as large can merge");
}

#[test]
fn a_formation_gives_no_verdict_on_a_real_board() {
    let sandbox = Sandbox::new();
    solve_all(&sandbox, "all", &[("442", 16)]);
    let server = Server::start(&sandbox, "all");
    for (small_tiles, verdict) in [("1100000021", "reachable"), ("3300000033", "unreachable")] {
        let verdict_on =
            |large: &str| sandbox.json(&format!("query all/442-16 {small_tiles}{large}"))["reachability"].clone();
        assert_eq!(["xxxxxx", "ffffff", "65789a"].map(verdict_on), [verdict, verdict, "open"]);
        let proved = server.get(&format!("reach?board={small_tiles}65789a&database=442-16")).1;
        assert_eq!(proved["game"], "4x4");
    }
}

#[test]
fn the_boards_of_a_list_share_one_search() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 3x3 --from a98067001 -o end");
    // Play from the first never rejoins the table, and from the second it soon ends.
    let (hopeless, near) = ("110000000", "b98567431");
    let list = [hopeless, hopeless, hopeless, "b98567411", near, "a98067001"].join(" ");
    let ran = sandbox.run(&format!("query end --json {list}"));
    let rows = ran.rows();
    assert_eq!(ran.code, 3);
    assert!(rows[..3].iter().all(|row| row["error"].as_str().unwrap().contains("its list has used up its search")));
    assert_eq!(rows[3], sandbox.json("query end b98567411"));
    assert_eq!(rows[3..].iter().map(|row| &row["source"]).collect::<Vec<_>>(), ["search", "search", "solution"]);
}

/// Most are boards that no game reaches.
fn random_boards(count: usize) -> String {
    let random = &mut Random(0);
    let mut board = || (0..6).map(|_| random.below(7).to_string()).chain(["\n".into()]).collect::<String>();
    (0..count).map(|_| board()).collect()
}

#[test]
fn a_list_gets_the_values_that_its_boards_get_alone() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 -o db");
    sandbox.write("boards", random_boards(6000));
    let shared = sandbox.rows("query db --file boards", "");
    assert!(shared.iter().filter(|row| row["source"] == "search").count() > 1000);
    assert_eq!(shared, sandbox.rows("query db --file boards --effort 1000000", ""));
}

#[test]
fn a_lists_bounds_hold_and_do_not_depend_on_the_threads() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 -o whole");
    sandbox.json("thin whole --played --min-visit 0.01 -o thin");
    sandbox.write("boards", random_boards(3000));
    let on_threads = |threads: &str| {
        sandbox.command("query thin --file boards --json").env("RAYON_NUM_THREADS", threads).output().unwrap().stdout
    };
    let output = on_threads("1");
    assert!(output == on_threads("4"));
    let rows = serde_json::Deserializer::from_slice(&output).into_iter::<Value>().map(Result::unwrap);
    let mut unsettled = 0;
    for (thin, whole) in rows.zip(sandbox.rows("query whole --file boards", "")) {
        let bounds = thin["bounds"].as_array().cloned().unwrap_or(vec![thin["value"].clone(); 2]);
        assert!((number(&bounds[0]) - 1e-5..number(&bounds[1]) + 1e-5).contains(&number(&whole["value"])), "{thin}");
        unsettled += usize::from(thin["value"].is_null());
    }
    assert!(unsettled > 0);
}

#[test]
fn stored_values_alone_can_be_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 -o db");
    assert_eq!(sandbox.json("query db 770000")["source"], "search");
    let ran = sandbox.run("query db --stored --json 110000 770000");
    assert_eq!((ran.code, &ran.rows()[0]), (3, &sandbox.json("query db 110000")));
    assert!(ran.err.contains("only stored values were asked for"), "{}", ran.err);
    let server = Server::start(&sandbox, "db");
    let status = |parameters: &str| server.get(&format!("query?{parameters}")).0;
    let asked = ["board=110000&stored=true", "board=770000&stored=true", "board=770000&effort=1", "board=770000"];
    assert_eq!(asked.map(status), [200, 404, 404, 200]);
}

#[test]
fn a_sample_scans_the_table_once() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --goal 64 --floor 0.5 -o db");
    // Each scan ends by saying what it could not judge.
    let ran = sandbox.run("export db --sample 3 --min-value 0.25 -o -");
    assert_eq!((ran.out.lines().count(), ran.err.matches("passed over").count()), (4, 1), "{}", ran.err);
}

#[test]
fn a_sample_takes_every_row_alike_and_in_order() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x2 -o db");
    let exported = |options: &str| sandbox.run(&format!("export db --sum 4-6 -o - {options}")).out;
    let whole = exported("");
    assert_eq!(exported("--sample 1000"), whole);
    let rows: Vec<&str> = whole.lines().skip(1).collect();
    let mut times_taken = BTreeMap::<usize, usize>::new();
    for seed in 0..100 {
        let sample = exported(&format!("--sample {} --seed {seed}", rows.len() / 2));
        let places = sample.lines().skip(1).map(|row| rows.iter().position(|&other| other == row).unwrap());
        let places: Vec<usize> = places.collect();
        assert!(places.len() == rows.len() / 2 && places.is_sorted_by(|one, other| one < other));
        places.into_iter().for_each(|place| *times_taken.entry(place).or_default() += 1);
    }
    assert!(times_taken.len() == rows.len() && times_taken.values().all(|times| (30..70).contains(times)));
}

#[test]
fn an_option_may_stand_between_any_two_arguments() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x2 -o db");
    sandbox.json("solve 2x2 --goal 16 -o other");
    sandbox.json("play 2x2 --player random --games 1 --replays games");
    let commands: [&[&str]; 7] = [
        &["review", "db", "games/game-0-000001.txt"],
        &["query", "db", "1100", "2100"],
        &["eval --depth 1", "1100", "2100"],
        &["rank", "1100", "2100"],
        &["unrank", "0", "1"],
        &["reach", "1100", "2100"],
        &["analyze", "db", "other"],
    ];
    for words in commands {
        let expected = sandbox.rows(&words.join(" "), "");
        for place in 1..words.len() {
            let command = [&words[..place], &["--json"], &words[place..]].concat().join(" ");
            let ran = sandbox.run(&command);
            assert_eq!((ran.code, &ran.rows()), (0, &expected), "{command}: {}", ran.err);
        }
    }
    sandbox.json("review db --tolerance 1% games/game-0-000001.txt");
    sandbox.refuses("review db", 2, "name a database and then the replay");
}

//! Bad input gets an error that names the cause, and changes nothing.

use crate::support::Sandbox;
use std::io::{BufRead, BufReader};
use tb2048::{Board, Database, Game, GameOptions, SolveOptions};

#[test]
fn bad_boards_ids_and_ranks() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3");
    let cases = [
        ("query 2x3.tb 11z000", "row 1, column 3: `z`"),
        ("query 2x3.tb '2 4 100 / . . .'", "100 is no tile"),
        ("query 2x3.tb '2 4 262144 / . . .'", "above the greatest tile"),
        ("query 2x3.tb 110000000", "a 2x3 board has 6"),
        ("query 2x3.tb '2 2 / . . / . .'", "it is 3x2"),
        ("query 2x3.tb '2 2 . / . .'", "row 2 has 2 cells"),
        ("query 2x3.tb --after 123456", "full"),
        ("query 2x3.tb", "give a board"),
        ("rank 110000", "--size"),
        ("rank 1000", "two tiles"),
        ("rank 11111111111111111", "limit is 16"),
        ("unrank 2:121:11", "GlobalID 121 does not belong to t = 2"),
        ("unrank 2:1:111", "one digit a tile"),
        ("unrank 184884258895036239", "past the end"),
        ("unrank -- -1", "neither a rank"),
        ("eval 1100 --depth 0", "depth is 0"),
        ("verify .", "no manifest.json; name one of those inside it: 2x3.tb"),
        ("query 2x3 320001", "did you mean 2x3.tb?"),
        ("query 2x3.tb 8 4 . . . 2", "in quotes"),
        ("find 2x3.tb --sum 9-4", "runs backward"),
        ("find 2x3.tb --top-tile 9", "holds no tile"),
        ("find 2x3.tb --min-value high", "is no value"),
        ("find 2x3.tb --reachability likely", "reachable, unreachable or open"),
        ("find 2x3.tb --pattern '? ? / ? ?'", "the pattern"),
        ("export 2x3.tb -o rows.csv --tiles 9", "at most 6"),
    ];
    cases.into_iter().for_each(|(command, words)| _ = sandbox.refuses(command, 2, words));
    sandbox.refuses("query 2x3.tb --file absent.txt", 1, "absent.txt");
    assert!(sandbox.json("query 2x3.tb 100000")["id"].is_null());
}

#[test]
fn a_board_of_another_size_has_no_successors() {
    let (game, board) = (tb2048::Game::plain("3x3".parse().unwrap()), "0100".parse().unwrap());
    assert_eq!((game.spawns(&board).count(), game.slide(&board, tb2048::Move::Left)), (0, None));
}

#[test]
fn a_bad_board_in_a_list_keeps_its_place() {
    let ran = Sandbox::new().feed("rank --file - --json", "1100\n1z00\n0011\n");
    assert_eq!(
        (ran.code, ran.rows().iter().map(|row| row.get("error").is_some()).collect::<Vec<_>>()),
        (2, vec![false, true, false])
    );
    assert!(ran.err.contains("standard input, line 2"));
    assert!(Sandbox::new().feed("rank --file -", "1".repeat(2 << 20)).err.contains("limit of 1 MiB"));
}

#[test]
fn a_closed_pipe_ends_the_output_quietly() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command("unrank 0 --count 1000000000").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn options_that_contradict_each_other() {
    let sandbox = Sandbox::new();
    sandbox.write("misspelt.toml", "size = '3x3'\ngaol = 64\n");
    let cases = [
        ("solve 5x4", "2 to 16 cells"),
        ("solve L4", "no game"),
        ("solve misspelt.toml", "gaol"),
        ("solve 3x3 --goal 100", "goal: 100 is no tile"),
        ("solve 3x3 --four-chance 1.5", "four_chance"),
        ("solve 3x3 --walls 0101", "walls"),
        ("solve 3x3 --walls 100000000 --from 110000000", "in walls"),
        ("solve 3x3 --budget 3 --from 123400000", "breaks the budget"),
        ("solve L3 --goal 64 --from xx1000xx0x00100x", "breaks keep"),
        ("solve 3x3 --goal 64 --from 610000000", "goal is already on the board"),
        ("solve 3x3 --from g10000000", "too large for the solver"),
        ("solve 3x3 --from 553100000 --large 1", "tie"),
        ("solve L3", "needs a goal"),
        ("enumerate L3 --goal 64", "no catalog"),
        ("enumerate 4x4", "--tiles 2-5 --depth 2"),
        ("enumerate 4x4 --tiles 2-16 --depth 2", "--job 0/"),
        ("enumerate 4x4 --tiles 2-17 --depth 2", "from 2 to 16"),
        ("enumerate 4x4 --tiles 2 --depth 2 --job 4/4", "job 4/4 is out of range"),
        ("enumerate 2x3 --job 0/2", "tb2048 solve 2x3 -o 2x3.tb"),
    ];
    cases.into_iter().for_each(|(command, words)| _ = sandbox.refuses(command, 2, words));
    assert_eq!(sandbox.files("").len(), 1);
}

#[test]
fn a_folder_in_use_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x2 -o db");
    sandbox.write("mine/notes.txt", "mine");
    let files = sandbox.files("");
    sandbox.refuses("solve 2x2 --four-chance 0.2 -o db", 2, "four_chance is 0.1 there and 0.2 here");
    sandbox.refuses("enumerate 2x3 -o db", 2, "size is 2x2 there and 2x3 here");
    sandbox.refuses("solve 2x2 --precision 64 -o db", 2, "precision is 32 there and 64 here");
    sandbox.refuses("solve 2x2 -o mine", 2, "notes.txt, but no manifest.json");
    sandbox.refuses("solve 2x2 -o mine/notes.txt", 2, "is a file");
    assert_eq!(sandbox.files(""), files);
}

#[test]
fn a_database_named_as_the_game_is_built_further() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x2 --precision 16 -o mine");
    assert_eq!(sandbox.json("enumerate mine")["path"], "mine");
    assert_eq!(sandbox.json("solve mine --goal 16")["path"], "2x2-goal16.tb");
}

#[test]
fn a_catalog_with_gaps_is_exported_with_a_warning() {
    let sandbox = Sandbox::new();
    for part in ["--tiles 2", "--ranks 14520-14529", "--ranks 14530-14539"] {
        sandbox.json(&format!("enumerate 4x4 --depth 1 {part}"));
    }
    for (range, warns) in
        [("--tiles 2", false), ("--ranks 9-14539", false), ("--ranks 9-14540", true), ("--tiles 3", true), ("", false)]
    {
        let ran = sandbox.run(&format!("export 4x4.tb -o rows.csv {range}"));
        assert_eq!((ran.code, ran.err.contains("lacks some")), (0, warns), "{range}");
    }
    sandbox.refuses("analyze 4x4.tb", 3, "too large to solve");
}

#[test]
fn only_the_command_line_names_its_flags() {
    let sandbox = Sandbox::new();
    for (board, flag) in [("3 2 / 0 1", "add --exponents"), ("0x12", "--notation hex"), ("110000", "give --size")] {
        let message = board.parse::<Board>().unwrap_err().to_string();
        assert!(!message.contains("--"), "{message}");
        sandbox.refuses(&format!("rank '{board}'"), 2, flag);
    }
    sandbox.refuses("play 2x2 --player net-raw", 2, "run `tb2048 train 2x2 --player net-raw -o net-raw.json`");
    sandbox.json("solve 2x2");
    sandbox.write("replay", "2 2 / . .\n4 . / . 3\n4 2 / . 2\n");
    sandbox.refuses("review 2x2.tb replay", 2, "add --exponents");
}

#[test]
fn a_game_file_that_lists_too_much() {
    let sandbox = Sandbox::new();
    let cases = [
        ("from", "'2:1:11',".repeat(2_600_000), "2,600,000 starts and keep masks; on 4x4 the limit is 2,581,080"),
        ("keep", "'',".repeat(2_600_000), "the limit is 2,581,080"),
        ("from", "1,".repeat(20_000), "outside quotes and comments; the limit is 10,000"),
        ("from", "\n".repeat(6_000_000), "lines; the limit is 6,000,000"),
    ];
    for (key, list, words) in cases {
        sandbox.write("game.toml", format!("size = '4x4'\n{key} = [{list}]\n"));
        sandbox.refuses("solve game.toml", 2, words);
    }
    let starts = "'123456789a',".repeat(28);
    sandbox.write("game.toml", format!("size = '2x5'\nany_arrangement = true\nfrom = [{starts}]\n"));
    sandbox.refuses("solve game.toml", 2, "101,606,400 starts in all; the limit is 100,000,000");
    assert_eq!(sandbox.files("").len(), 1);
}

#[test]
#[ignore = "reads millions of starts"]
fn the_game_with_the_most_starts_reads_back() {
    let sandbox = Sandbox::new();
    let mut options = GameOptions::new("4x4".parse().unwrap());
    options.budget = Some(2);
    options.from = vec!["1200000000000000".parse().unwrap(); 2_581_081];
    assert!(Game::new(options.clone()).unwrap_err().to_string().contains("the limit is 2,581,080"));

    options.from.pop();
    let game = Game::new(options).unwrap();
    tb2048::solve(&game, sandbox.path("db"), &SolveOptions::default()).unwrap();
    assert!(*Database::open(sandbox.path("db")).unwrap().game() == game);
}

#[test]
fn a_quote_that_is_never_closed() {
    let sandbox = Sandbox::new();
    let long_lines = ("y".repeat(100_000) + "\n").repeat(20);
    for rest in [String::new(), "1100,b\n".repeat(500) + "\"\n", long_lines + "\"\n"] {
        let ran = sandbox.feed("rank --file - --json", format!("board,note\n0011,a\n1100,\"open\n{rest}"));
        assert_eq!((ran.code, ran.rows().len()), (2, 1));
        assert!(ran.err.contains("line 3: a quote is never closed"), "{}", ran.err);
    }
}

#[test]
fn a_long_list_reports_its_rows() {
    let sandbox = Sandbox::new();
    // Nothing reads the output, so the command cannot end first.
    let mut child = sandbox.command("unrank 0 --count 1000000000").spawn().unwrap();
    let lines = BufReader::new(child.stderr.take().unwrap()).lines();
    let report = lines.take(3).map(Result::unwrap).find(|line| line.starts_with("rows: "));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(report.is_some_and(|line| line.contains(" done in ")));
}

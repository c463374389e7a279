//! Reviews of games with planted mistakes, in every replay format.

use crate::reference::{Grid, Rules, digits, grid};
use crate::support::{Random, Sandbox, assert_close, number};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use tb2048::{Board, Database, Move};

/// Each position, with the move that led to it and the cell of its new tile.
pub type Game = Vec<(Grid, usize, usize)>;

/// Plays the best moves, but for a slightly worse one on three turns. Returns the game, and each mistake's number and loss.
fn with_mistakes(database: &Database, rules: &Rules, start: &str, length: usize) -> (Game, Vec<(f64, f64)>) {
    let mut game: Game = vec![(grid(start), 0, 0)];
    let mut mistakes: Vec<(f64, f64)> = Vec::new();
    let random = &mut Random(5);
    while game.len() <= length {
        let position = &game[game.len() - 1].0;
        let exponents: Vec<u8> = position.iter().map(|&tile| tile.max(1).ilog2() as u8).collect();
        let valuation = database.query(&Board::new(database.game().size(), &exponents).unwrap()).unwrap().valuation;
        let Some(best) = valuation.best else { break };
        let errs = |&(direction, value): &(Move, f64)| {
            mistakes.len() < 3 && !valuation.best_moves.contains(&direction) && value > 0.9 * valuation.value
        };
        let (played, value) = valuation.moves.legal().find(errs).unwrap_or((best, valuation.value));
        let after = rules.slide(position, played as usize).unwrap().0;
        // The new tile must show which move it was, or a list of boards could not.
        let is_telling = |next: &Grid| {
            (0..4)
                .filter_map(|direction| rules.slide(position, direction))
                .filter(|(after, _)| rules.spawns(after).iter().any(|(other, _)| other == next))
                .count()
                == 1
        };
        let mut spawns: Vec<Grid> = rules.spawns(&after).into_iter().map(|(next, _)| next).collect();
        if spawns.iter().any(is_telling) {
            spawns.retain(is_telling);
        }
        let next = spawns.swap_remove(random.below(spawns.len()));
        mistakes.extend((played != best).then_some((game.len() as f64, valuation.value - value)));
        game.push((next.clone(), played as usize, (0..next.len()).find(|&cell| next[cell] != after[cell]).unwrap()));
    }
    (game, mistakes)
}

fn list(game: &Game) -> Vec<u8> {
    game.iter().map(|(position, ..)| digits(position) + "\n").collect::<String>().into()
}

/// For 2x4 games that start with tiles on the first two cells.
pub fn verse(game: &Game) -> String {
    let alphabet: Vec<char> =
        ('0'..='9').chain('a'..='z').chain('A'..='Z').chain('\u{c0}'..='\u{ff}').chain(['\u{a4}', '\u{be}']).collect();
    let steps = [(&game[0].0, 2, 0), (&game[0].0, 2, 1)]
        .into_iter()
        .chain(game[1..].iter().map(|(position, direction, cell)| (position, *direction, *cell)));
    let record = |(position, direction, cell): (&Grid, usize, usize)| {
        let number = (direction ^ 2) | (position[cell] as usize / 4) << 2 | (cell % 4) << 4 | (cell / 4) << 7;
        [14, 7, 0].map(|shift| alphabet[number >> shift & 127])
    };
    "2x4-1_".chars().chain(steps.flat_map(record)).collect()
}

pub fn vrs(game: &Game) -> Vec<u8> {
    let record = |(position, direction, _): &(Grid, usize, usize)| {
        let board = u64::from_str_radix(&format!("ffff{}ffff", digits(position)), 16).unwrap();
        [&board.to_le_bytes()[..], &[0; 4], &[*direction as u8 + 1]].concat()
    };
    game.iter().flat_map(record).collect()
}

pub fn short_game() -> Game {
    vec![(grid("11000000"), 0, 0), (grid("20000001"), 0, 7), (grid("00021001"), 1, 4)]
}

fn new_tile_bits(position: &Grid, cell: usize) -> u8 {
    cell as u8 | (position[cell] as u8 / 4) << 4
}

/// The records of 2048next for such a game, with one move made twice and taken back between.
pub fn next(game: &Game) -> Vec<u8> {
    let mut bytes = b"RPL1\x24\x01\x02\xe8\x07\x00\x01\x83\x02\x04pow2".to_vec();
    for (number, (position, direction, cell)) in game.iter().enumerate().skip(1) {
        let record = [new_tile_bits(position, *cell) << 2 | [3, 1, 0, 2][*direction], 0xc8, 0x01];
        bytes.extend(record);
        if number == 2 {
            bytes.extend([0x80, 5].into_iter().chain(record));
        }
    }
    bytes
}

/// With its checksum, and as text.
pub fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    format!("REPLAY_v1RPL_B64_{}\n", BASE64_STANDARD.encode(bytes)).into()
}

fn older_verse(game: &Game) -> String {
    let alphabet: Vec<char> = (' '..='~').chain("ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜø£Ø×ƒá".chars()).collect();
    let steps = [(game[0].0.clone(), 2, 0), (game[0].0.clone(), 2, 1)].into_iter().chain(game[1..].iter().cloned());
    let record = |(position, direction, cell): (Grid, usize, usize)| {
        alphabet[[3, 1, 0, 2][direction] << 5 | (position[cell] as usize / 4) << 4 | (cell % 4) << 2 | (cell / 4)]
    };
    "replay_2x4".chars().chain(steps.map(record)).collect()
}

fn rpl(game: &Game) -> Vec<u8> {
    let record = |[(position, ..), (next, direction, cell)]: &[(Grid, usize, usize); 2]| {
        let board = u64::from_str_radix(&format!("ffff{}ffff", digits(position)), 16).unwrap();
        let change = direction << 5 | (cell + 4) << 1 | (next[*cell] as usize / 4);
        [&board.to_le_bytes()[..], &[change as u8], &[0; 16]].concat()
    };
    let end = [&[0; 8][..], &[88], &666_666_666u32.to_le_bytes(), &[0; 12]].concat();
    game.array_windows().flat_map(record).chain(end).collect()
}

fn mistakes_of(review: &Value) -> Vec<(f64, f64)> {
    let moves = review["moves"].as_array().unwrap().iter();
    moves
        .filter(|reviewed| reviewed["played"] != reviewed["best"])
        .map(|reviewed| (number(&reviewed["number"]), number(&reviewed["loss"])))
        .collect()
}

#[test]
fn planted_mistakes_are_found_in_every_format() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x4 -o db");
    let (game, mistakes) =
        with_mistakes(&Database::open(sandbox.path("db")).unwrap(), &Rules::plain(2, 4), "11000000", 30);
    assert_eq!((game.len(), mistakes.len()), (31, 3));
    let utf16 = format!("\u{feff}{}", verse(&game)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let mut illegal = game.clone();
    illegal[20] = (grid("33333333"), 0, 0);
    for (bytes, cut) in [
        (list(&game), 4),
        (verse(&game).into(), 1),
        (verse(&game).chars().map(|mark| mark as u8).collect(), 1),
        (utf16, 2),
        (vrs(&game), 5),
        (rpl(&game), 30),
    ] {
        sandbox.write("replay", &bytes);
        let review = sandbox.json("review db replay");
        assert_eq!(
            (mistakes_of(&review), &review["accuracy"], &review["cut_short"]),
            (mistakes.clone(), &0.9.into(), &Value::Null)
        );
        sandbox.write("replay", &bytes[..bytes.len() - cut]);
        let review = sandbox.json("review db replay");
        assert_eq!((&review["length"], &review["cut_short"]), (&29.into(), &"the file is cut short in move 30".into()));
    }
    for bytes in [older_verse(&game).into(), sealed(next(&game))] {
        sandbox.write("replay", bytes);
        assert_eq!(mistakes_of(&sandbox.json("review db replay")), mistakes);
    }
    sandbox.write("replay", &sealed(next(&game))[..120]);
    assert!(sandbox.json("review db replay")["cut_short"].as_str().unwrap().contains("checksum"));
    for bytes in [list(&illegal), verse(&illegal).into(), vrs(&illegal)] {
        sandbox.write("replay", bytes);
        sandbox.refuses("review db replay", 2, "move 20");
    }
}

#[test]
fn the_documented_verse_replay() {
    let sandbox = Sandbox::new();
    sandbox.json("enumerate 4x4 --tiles 2-3 --max-tile 16 --depth 1");
    // One more move shows where the replay had ended.
    let review = sandbox.rows("review 4x4.tb -", "4x4-1_00k00Q00S02O00O").remove(0);
    assert_eq!(review["moves"].as_array().unwrap().last().unwrap()["board"], "3200000000010000");
}

#[test]
fn a_game_that_enters_a_formation_in_another_corner() {
    let sandbox = Sandbox::new();
    sandbox.json("solve L3 --goal 32 --extra-sum 20 -o tables/l3");
    let (mut game, mistakes) =
        with_mistakes(&Database::open(sandbox.path("tables/l3")).unwrap(), &Rules::plain(4, 4), "cba0789112001000", 99);
    game.insert(0, (grid("cba0078900120001"), 0, 0));
    sandbox.write("replay", list(&game));
    let review = sandbox.json("review tables replay");
    assert_eq!((&review["moves"][0]["number"], &review["moves"][0]["database"]), (&2.into(), &"l3".into()));
    assert_eq!(mistakes_of(&review), mistakes.iter().map(|(number, loss)| (number + 1.0, *loss)).collect::<Vec<_>>());
    assert_eq!(review["mistakes"], 3);

    let moves = review["moves"].as_array().unwrap();
    let losing = moves.iter().filter(|reviewed| reviewed["loss"] != 0.0);
    let kept: f64 = losing.map(|reviewed| 1.0 - number(&reviewed["loss"]) / number(&reviewed["value"])).product();
    let [endgame] = &review["endgames"].as_array().unwrap()[..] else { panic!("{review}") };
    assert_eq!([number(&endgame["first"]), number(&endgame["chance_kept"])], [2.0, kept]);
    assert_eq!(review["uncovered"][0]["last"], 1);

    let lenient = sandbox.json("review tables replay --tolerance 50%");
    assert_eq!([&lenient["mistakes"], &lenient["endgames"][0]["notable"]], [3, 0]);
    assert!(sandbox.run("review tables replay --tolerance 0.5").out.contains("3 moves that lost under 50%"));
    let text = sandbox.run("review tables replay --tolerance 0").out;
    assert!(text.contains("chance kept") && text.contains("  4096 2048 1024"), "{text}");
}

#[test]
fn a_review_says_why_a_move_is_not_covered() {
    let sandbox = Sandbox::new();
    sandbox.json("solve L3 --goal 32 -o l3");
    let review = |boards: &str| sandbox.feed("review l3 - --json", boards).rows().remove(0);
    let merging = review("ba92877401320001\nba92884013201001\n");
    assert_eq!(merging["moves"], json!([]));
    assert_eq!(merging["uncovered"][0]["reason"], "a tile that l3 reads as large can merge");

    let apart = review("ba72798101320001\nba72798113201001\n");
    assert!(apart["endgames"][0]["warnings"][0].as_str().unwrap().contains("two large tiles are 128"), "{apart}");

    let elsewhere = review("dcba892101320001\ndcba892113201001\n");
    assert_eq!(elsewhere["uncovered"][0]["reason"], "the largest tiles are in no table's formation");
    assert_eq!(elsewhere["uncovered"][0]["would_cover"][0]["command"], "tb2048 solve 442 --goal 256");
}

#[test]
fn leaving_a_formation_loses_nothing_that_is_known() {
    let sandbox = Sandbox::new();
    sandbox.json("solve L3 --goal 32 -o l3");
    sandbox.write("replay", "cba1987212000000\n1000cb0098a11272\n000110cb98a11272\n");
    let review = sandbox.json("review l3 replay");
    let leaving = &review["moves"][0];
    assert_eq!([&leaving["leaves_table"], &leaving["loss"]], [&true.into(), &Value::Null]);
    assert_eq!(leaving["loss_bounds"], json!([0.0, leaving["value"]]));
    assert_eq!([&review["mistakes"], &review["moments"]], [&0.into(), &json!([])]);
    let endgame = &review["endgames"][0];
    assert_eq!([&endgame["outcome"], &endgame["chance_kept"]], [&json!("left"), &json!(1.0)]);
}

/// Games of `snake`, from a board that L3 covers.
fn with_whole_games(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.json("solve L3 --goal 32 -o tables/l3");
    sandbox.json(&format!("play 4x4 --from ba92876112010100 --player snake --games {count} --replays games"));
    sandbox
}

#[test]
fn a_review_leads_with_its_moments_and_keeps_estimates_apart() {
    let sandbox = with_whole_games(1);
    let command = "review tables games/game-0-000001.txt --leaves builtin --depth 1";
    let review = sandbox.json(command);
    let moves = review["moves"].as_array().unwrap();
    for (field, kind) in [("accuracy", "chance"), ("estimated_accuracy", "estimate")] {
        let settled = moves.iter().filter(|turn| turn["value_kind"] == kind && turn["loss"].is_number());
        let are_best: Vec<f64> = settled.map(|turn| f64::from(turn["played"] == turn["best"])).collect();
        let share = are_best.iter().sum::<f64>() / are_best.len() as f64;
        assert_close(review[field].as_f64(), Some(share), 1e-12, field);
    }
    let worst: Vec<(bool, f64)> = review["worst"]
        .as_array()
        .unwrap()
        .iter()
        .map(|turn| (turn["value_kind"] == "estimate", -number(&turn["loss"])))
        .collect();
    assert!(worst.is_sorted() && !worst[0].0 && worst[worst.len() - 1].0, "{worst:?}");

    let text = sandbox.run(command).out;
    let deciding = format!("move {}: ", review["moments"][0]["number"]);
    assert!(text.lines().take(12).any(|line| line.starts_with(&deciding)), "{text}");
    let listed = sandbox.run(&format!("{command} --moves")).out;
    assert_eq!(listed.lines().count(), text.lines().count() + moves.len() + 2);
}

#[test]
fn a_mistake_in_an_endgame_that_was_won_decided_nothing() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 --goal 32 -o db");
    sandbox.json("play 2x3 --player snake --games 12 --replays games");
    let mut outcomes = std::collections::BTreeSet::new();
    for game in sandbox.files("games").keys() {
        let review = sandbox.json(&format!("review db games/{game}"));
        let last = review["boards"].as_array().unwrap().last().unwrap().as_str().unwrap();
        let is_made = last.chars().any(|exponent| exponent >= '5');
        let endgame = &review["endgames"][0];
        assert_eq!(endgame["outcome"], if is_made { "made" } else { "lost" });
        if number(&endgame["notable"]) > 0.0 {
            assert_eq!(review["moments"] == json!([]), is_made);
            outcomes.insert(is_made);
        }
    }
    assert_eq!(outcomes.len(), 2);
}

#[test]
fn a_folder_of_games_gives_the_mistakes_that_recur() {
    let sandbox = with_whole_games(6);
    let games = sandbox.files("games");
    let reviews = games.keys().map(|game| sandbox.json(&format!("review tables games/{game}")));
    let moves = reviews.flat_map(|review| review["moves"].as_array().unwrap().clone());
    let mistakes: Vec<Value> = moves.filter(|turn| turn["notable"] == true).collect();

    sandbox.write("games/notes.txt", "no game");
    let ran = sandbox.run("review tables games --json");
    assert!(ran.code == 2 && ran.err.contains("notes.txt"), "{}", ran.err);
    let report = ran.rows().remove(0);
    assert_eq!(report["games"].as_array().unwrap().len(), games.len() + 1);
    assert!(report["habits"] != json!([]));
    for (list, field) in [("habits", "habit"), ("positions", "position")] {
        for recurrence in report[list].as_array().unwrap() {
            let alike = mistakes.iter().filter(|mistake| mistake[field] == recurrence["worst"][field]);
            let losses: Vec<f64> = alike.map(|mistake| number(&mistake["loss"])).collect();
            assert!(losses.len() > 1 && recurrence["count"] == losses.len());
            assert_close(recurrence["loss"].as_f64(), Some(losses.iter().sum()), 1e-12, list);
        }
    }
}

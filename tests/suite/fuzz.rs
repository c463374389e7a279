//! Mutated texts and replays must end in an answer or an error. `TB2048_FUZZ_SECONDS` makes each test run that long.

use crate::styles::{Style, random_exponents, random_size};
use crate::support::{Random, Sandbox, files_in, in_checkout};
use std::time::{Duration, Instant};
use tb2048::BoardReader;

const MARKS: &str = "0129afhkxX_ ,;/|\t\n\n\r[](){}:\".-+=#>eE×é│─\u{1b}\u{feff}";

/// A few rounds, or as many as fit the time.
fn rounds(few: usize) -> impl Iterator<Item = usize> {
    let seconds = std::env::var("TB2048_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    (0..).take_while(move |&round| round < few || Instant::now() < end)
}

fn seeds(is_wanted: impl Fn(&str) -> bool) -> Vec<Vec<u8>> {
    let folder = in_checkout("tests/data/inputs");
    files_in(&folder)
        .keys()
        .filter(|name| is_wanted(name))
        .map(|name| std::fs::read(folder.join(name)).unwrap())
        .collect()
}

fn mutated(random: &mut Random, seeds: &[Vec<u8>], mut bytes: Vec<u8>) -> Vec<u8> {
    let marks: Vec<char> = MARKS.chars().collect();
    for _ in 0..=random.below(5) {
        let at = random.below(bytes.len() + 1);
        let end = bytes.len().min(at + [0, 1, 1, 7, 999][random.below(5)]);
        let other = &seeds[random.below(seeds.len())];
        let inserted: Vec<u8> = match random.below(4) {
            0 => vec![random.below(256) as u8],
            1 => other.iter().skip(random.below(other.len())).take(random.below(60)).copied().collect(),
            _ => (0..random.below(3)).map(|_| marks[random.below(marks.len())]).collect::<String>().into(),
        };
        bytes.splice(at..end, inserted);
    }
    bytes
}

#[test]
fn texts() {
    let sandbox = Sandbox::new();
    let seeds = seeds(|name| !name.ends_with(".png") && !name.ends_with(".rpl"));
    let random = &mut Random(0);
    for round in rounds(20_000) {
        let (rows, columns) = random_size(random);
        let boards = [random_exponents(random, rows * columns)];
        let drawn = Style::random(random, rows, columns).text(random, &boards, columns).into();
        let seed = if round % 2 == 0 { drawn } else { seeds[random.below(seeds.len())].clone() };
        let bytes = mutated(random, &seeds, seed);
        let text = String::from_utf8_lossy(&bytes);
        let mut reader = BoardReader::default();
        reader.size = ["4x4", "3x3", "1x4", "4x1", "", ""][random.below(6)].parse().ok();
        reader.exponents = round % 7 == 0;
        let read = std::panic::catch_unwind(|| reader.read(&text)).unwrap_or_else(|_| panic!("{text:?}"));
        assert!(read.ok().is_none_or(|board| reader.size.is_none_or(|size| size == board.size())), "{text}");
        if round % 199 == 0 {
            assert!([0, 2].contains(&sandbox.feed("rank --csv --file -", &bytes).code), "{text:?}");
        }
    }
}

#[test]
fn replays() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 4x4 --budget 3 -o db");
    let mut seeds = seeds(|name| name.starts_with("replays") || name == "log.txt");
    let game = crate::replays::short_game();
    seeds.extend([crate::replays::verse(&game).into(), crate::replays::vrs(&game), crate::replays::next(&game)]);
    let random = &mut Random(0);
    for round in rounds(200) {
        let mut bytes = mutated(random, &seeds, seeds[round % seeds.len()].clone());
        if bytes.starts_with(b"RPL1") && round % 3 != 0 {
            bytes = crate::replays::sealed(bytes);
        }
        let ran = sandbox.feed("review db -", &bytes);
        assert!([0, 2, 3].contains(&ran.code), "{bytes:?}: {}", ran.err);
    }
}

//! Thin tables of large games against their whole tables.

use crate::format::Table;
use crate::format_compact::CompactBlock;
use crate::support::{Random, Sandbox, number};
use rayon::prelude::*;
use std::io::{BufRead, BufReader};
use tb2048::{Board, BoardReader, Database, Interval, Move, Source};

const FLOOR: f64 = 0.01;
const RANDOM_BOARDS: usize = 100_000;

/// The boards of an export, each with the text of its value.
fn exported(sandbox: &Sandbox, whole: &Database, arguments: &str) -> impl Iterator<Item = (Board, String)> + Send {
    sandbox.json(&format!("export {arguments} -o rows.csv"));
    let mut reader = BoardReader::default();
    reader.size = Some(whole.game().size());
    let lines = BufReader::new(std::fs::File::open(sandbox.path("rows.csv")).unwrap()).lines();
    lines.skip(1).map(Result::unwrap).map(move |line| {
        let cells: Vec<&str> = line.split(',').collect();
        (reader.read(cells[0]).unwrap(), cells[5].into())
    })
}

/// Each is up to three random moves away from best play, so they lie on both sides of a thin table's edge.
fn random_positions(sandbox: &Sandbox, whole: &Database) -> Vec<Board> {
    let game = whole.game();
    let random = &mut Random(0);
    let wander = |(mut position, _): (Board, String)| {
        for _ in 0..random.below(4) {
            let slides: Vec<_> = Move::ALL.into_iter().filter_map(|way| game.slide(&position, way)).collect();
            if !slides.is_empty() {
                let spawns: Vec<_> = game.spawns(&slides[random.below(slides.len())].afterstate).collect();
                position = spawns[random.below(spawns.len())].0;
            }
        }
        position
    };
    exported(sandbox, whole, &format!("whole --sample {RANDOM_BOARDS} --weighting optimal")).map(wander).collect()
}

fn compare_random(sandbox: &Sandbox, name: &str, whole: &Database, positions: &[Board], widest: f64) {
    let thin = Database::open(sandbox.path(name)).unwrap();
    let error = number(&sandbox.json("info whole")["error_bound"]);
    let is_bounded = |position: &&Board| {
        let expected = whole.query(position).unwrap().valuation;
        let found = thin.query_bounds(position).unwrap();
        let check = |bounds: Option<Interval>, value: Option<f64>| {
            assert_eq!(bounds.is_some(), value.is_some(), "{position}");
            let Some((Interval { lower, upper }, value)) = bounds.zip(value) else { return };
            // A search computes a value again from stored ones, and so rounds in another way.
            let slack = if found.source == Source::Search && lower == upper { 2.0 * error } else { 0.0 };
            assert!(lower - slack <= value && value <= upper + slack, "{position}: {value} in {lower} to {upper}");
            assert!(upper - lower <= widest, "{position}");
        };
        check(Some(found.valuation.interval()), Some(expected.value));
        Move::ALL.into_iter().for_each(|way| check(found.valuation.move_interval(way), expected.moves[way]));
        !found.valuation.is_exact()
    };
    let bounded = positions.par_iter().filter(is_bounded).count();
    println!("{} {name}: {bounded} of {} random boards have a bound", whole.game(), positions.len());
}

/// A floored table has the whole table's blocks, with other numbers.
fn compare_floored_blocks(sandbox: &Sandbox) {
    let names: Vec<String> = sandbox.files("floor").into_keys().filter(|name| name.contains("layers-")).collect();
    assert!(!names.is_empty());
    for name in names {
        let [whole, floor] = ["whole", "floor"].map(|folder| Table::read(&sandbox.path(folder).join(&name)));
        let step = number(&whole.description["scale"]["step_exponent"]).exp2();
        whole.blocks.par_iter().zip_eq(&floor.blocks).for_each(|blocks| {
            let [whole, floor] = [blocks.0, blocks.1].map(|(_, key, raw)| CompactBlock::decode(*key, raw));
            let kept = whole.numbers.iter().map(|&steps| if f64::from(steps) * step < FLOOR { 0 } else { steps });
            assert!(whole.words == floor.words && kept.eq(floor.numbers), "{name}");
        });
    }
}

fn check(game: &str) {
    let sandbox = Sandbox::new();
    sandbox.json(&format!("solve {game} --engine bitmap -o whole"));
    let whole = Database::open(sandbox.path("whole")).unwrap();
    let positions = random_positions(&sandbox, &whole);
    if game.contains("--goal") {
        sandbox.json(&format!("thin whole --floor {FLOOR} -o floor"));
        compare_floored_blocks(&sandbox);
        compare_random(&sandbox, "floor", &whole, &positions, FLOOR);
    }
    let played = sandbox.json("thin whole --played --min-visit 1e-8 -o played");
    let compare = |(afterstate, text): (Board, String)| {
        assert_eq!(text.parse(), Ok(whole.query_afterstate(&afterstate).unwrap().valuation.value), "{afterstate}");
    };
    let compared = exported(&sandbox, &whole, "played --table afterstates --classes").par_bridge().map(compare).count();
    assert_eq!(played["stored_values"], compared);
    println!("{played}");
    compare_random(&sandbox, "played", &whole, &positions, f64::INFINITY);
}

#[test]
#[ignore = "takes minutes"]
fn on_3x3() {
    check("3x3");
    check("3x3 --goal 1024");
}

#[test]
#[ignore = "takes minutes"]
fn on_l3() {
    check("L3 --goal 256");
}

#[test]
#[ignore = "takes minutes"]
fn on_free8() {
    check("free8 --goal 128");
}

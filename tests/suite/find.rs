//! `find` against a plain filter of the whole export, and the forms of an export.

use crate::support::{Random, Sandbox, number};
use serde_json::Value;
use std::collections::BTreeMap;

/// A row of a CSV export.
struct Row {
    exponents: Vec<u32>,
    rank: u64,
    global_id: u64,
    reachability: String,
    value: Option<f64>,
}

impl Row {
    fn tiles(&self) -> impl Iterator<Item = u64> {
        self.exponents.iter().filter(|&&exponent| exponent > 0).map(|exponent| 1 << exponent)
    }

    fn measure(&self, name: &str) -> u64 {
        match name {
            "tiles" | "t" => self.tiles().count() as u64,
            "global-ids" | "global-id" => self.global_id,
            "ranks" => self.rank,
            "sum" => self.tiles().sum(),
            _ => self.tiles().max().unwrap(),
        }
    }
}

fn rows_of(sandbox: &Sandbox, command: &str) -> Vec<Row> {
    let ran = sandbox.run(command);
    assert_eq!(ran.code, 0, "{command}: {}", ran.err);
    let mut lines = ran.out.lines();
    let header: Vec<&str> = lines.next().unwrap().split(',').collect();
    let places = ["board", "rank", "global_id", "reachability", "value"];
    let places = places.map(|name| header.iter().position(|&column| column == name).unwrap());
    let row = |line: &str| {
        let cells: Vec<&str> = line.split(',').collect();
        let [board, rank, global_id, reachability, value] = places.map(|place| cells[place]);
        Row {
            exponents: board.chars().filter_map(|digit| digit.to_digit(36)).collect(),
            rank: rank.parse().unwrap(),
            global_id: global_id.parse().unwrap(),
            reachability: reachability.into(),
            value: value.parse().ok(),
        }
    };
    lines.map(row).collect()
}

type Test = Box<dyn Fn(&Row) -> bool>;

/// Flags that `witness` passes, with what each means.
fn random_filters(random: &mut Random, all: &[Row], witness: &Row, columns: usize) -> Vec<(String, Test)> {
    let mut filters: Vec<(String, Test)> = Vec::new();
    for name in ["tiles", "global-ids", "ranks", "sum", "top-tile"] {
        let ends = [witness.measure(name), all[random.below(all.len())].measure(name)];
        let range = ends[0].min(ends[1])..=ends[0].max(ends[1]);
        let flag = format!("--{name} {}-{}", range.start(), range.end());
        filters.push((flag, Box::new(move |row| range.contains(&row.measure(name)))));
    }
    let verdict = witness.reachability.clone();
    filters.push((format!("--reachability {verdict}"), Box::new(move |row| row.reachability == verdict)));
    if let Some(value) = witness.value {
        filters.push((format!("--min-value {value}"), Box::new(move |row| row.value.is_some_and(|own| own >= value))));
        let most = 1.5 * value;
        filters.push((format!("--max-value {most}"), Box::new(move |row| row.value.is_some_and(|own| own <= most))));
    }
    let fixed: Vec<Option<u32>> = witness.exponents.iter().map(|&own| (random.below(3) == 0).then_some(own)).collect();
    let cell_text = |cell: &Option<u32>| match cell {
        None => "?".into(),
        Some(0) => ".".into(),
        Some(exponent) => (1 << exponent).to_string(),
    };
    let lines = fixed.chunks(columns).map(|line| line.iter().map(cell_text).collect::<Vec<String>>().join(" "));
    let flag = format!("--pattern '{}'", lines.collect::<Vec<_>>().join(" / "));
    let fits =
        move |row: &Row| fixed.iter().zip(&row.exponents).all(|(cell, own)| cell.is_none_or(|cell| cell == *own));
    filters.push((flag, Box::new(fits)));

    while filters.len() > 3 || filters.len() > 2 && random.below(2) == 0 {
        drop(filters.swap_remove(random.below(filters.len())));
    }
    filters
}

fn find_is_a_filter_of_the_export(sandbox: &Sandbox, source: &str, columns: usize) {
    let all = rows_of(sandbox, &format!("export {source} -o -"));
    let reachable: Vec<&Row> = all.iter().filter(|row| row.reachability == "reachable").collect();
    let mut random = Random(18);
    for case in 0..12 {
        let witness =
            if case % 2 == 0 { reachable[random.below(reachable.len())] } else { &all[random.below(all.len())] };
        let (flags, tests): (Vec<String>, Vec<Test>) =
            random_filters(&mut random, &all, witness, columns).into_iter().unzip();
        let find = format!("find {source} {}", flags.join(" "));
        let mut expected: Vec<&Row> = all.iter().filter(|row| tests.iter().all(|passes| passes(row))).collect();
        let brief = |row: &Row| (row.rank, row.value.map(f64::to_bits));
        let found = rows_of(sandbox, &format!("{find} --csv"));
        assert!(found.iter().map(brief).eq(expected.iter().copied().map(brief)), "{find}");

        let key = ["t", "global-id", "sum", "top-tile"][case % 4];
        let mut counts = BTreeMap::new();
        expected.iter().for_each(|row| *counts.entry(row.measure(key)).or_insert(0) += 1);
        let counted = sandbox.rows(&format!("{find} --count-by {key}"), "");
        let pair = |count: &Value| (number(&count["key"]) as u64, number(&count["count"]) as u64);
        assert!(counted.iter().map(pair).eq(counts), "{find} by {key}");

        let (end, sign) = if case % 3 == 0 { ("--bottom", 1.0) } else { ("--top", -1.0) };
        expected.retain(|row| row.value.is_some());
        expected.sort_by(|one, other| (sign * one.value.unwrap()).total_cmp(&(sign * other.value.unwrap())));
        let extremes = rows_of(sandbox, &format!("{find} {end} 11 --csv"));
        assert!(extremes.iter().map(brief).eq(expected.into_iter().take(11).map(brief)), "{find} {end}");
    }
}

#[test]
fn in_a_solution_of_2x4() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x4 --goal 32 -o db");
    find_is_a_filter_of_the_export(&sandbox, "db --table positions", 4);
}

#[test]
#[ignore = "exports every position of 2x4"]
fn in_all_of_2x4() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x4 -o db");
    find_is_a_filter_of_the_export(&sandbox, "db --table positions", 4);
}

#[test]
fn in_an_exact_catalog() {
    let sandbox = Sandbox::new();
    sandbox.json("enumerate 2x4 --tiles 2-4 -o db");
    find_is_a_filter_of_the_export(&sandbox, "db --table catalog", 4);
}

#[test]
fn in_a_catalog_of_4x4() {
    let sandbox = Sandbox::new();
    sandbox.json("enumerate 4x4 --tiles 2-3 --depth 1 -o db");
    find_is_a_filter_of_the_export(&sandbox, "db --table catalog", 4);
}

#[test]
fn a_json_array_holds_the_lines_of_json() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x2");
    for filter in ["", "--sum 4000"] {
        let lines = sandbox.run(&format!("export 2x2.tb -o - --format jsonl {filter}")).rows();
        let array = sandbox.run(&format!("export 2x2.tb -o - --format json-array {filter}")).out;
        assert_eq!(serde_json::from_str::<Vec<Value>>(&array).unwrap(), lines);
        assert_eq!(lines.is_empty(), !filter.is_empty());
    }
    let classes = sandbox.run("export 2x2.tb -o - --format jsonl --classes").rows();
    let boards: f64 = classes.iter().map(|row| number(&row["class_size"])).sum();
    assert_eq!(boards, number(&sandbox.json("export 2x2.tb -o all.csv")["rows"]));
}

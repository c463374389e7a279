//! The library's advice in Python's terms: keyword arguments, and calls that run as they are written.
//!
//! A shell command is named only for what the package cannot do.

use crate::sys::error::{Advice, Task};
use std::path::Path;

const MEBIBYTE: &str = "2**20";

pub fn advise(advice: &Advice) -> String {
    match advice {
        Advice::Repair => "the shell command `tb2048 verify DIR --repair` rebuilds it".into(),
        Advice::OtherFolder | Advice::EmptyFolder => format!("{advice} with path="),
        Advice::MakeDatabase => "tb2048.solve or tb2048.enumerate makes one".into(),
        Advice::MakeCatalog => "tb2048.enumerate builds one".into(),
        Advice::SeeInfo(folder) => format!("tb2048.Database({}).info() says what it holds", path_literal(folder)),
        Advice::Run(words, task) => format!("{words}: {}", call(task).unwrap_or_else(|| task.command_line())),
        Advice::MoreMemory { mebibytes } => format!("run it again with memory={mebibytes} * {MEBIBYTE} or more"),
        Advice::SmallerGame => "goal=, budget= or starts= makes a tb2048.Game smaller".into(),
        Advice::DepthValue => "the shell command `tb2048 eval BOARD --depth 3` gives a depth value".into(),
        Advice::DepthCatalog(_) => "exact values need the game solved, which is out of reach. \
             Try tiles=(2, 5), depth=2, or a tb2048.Game with a tile budget, such as budget=6"
            .into(),
        Advice::SmallerShare { most_tiles, jobs } => {
            format!("try tiles=(2, {most_tiles}), a range of ranks=, or one share at a time with job=(0, {jobs:.0})")
        }
        Advice::UseLanes => "engine=\"lanes\" does that".into(),
        Advice::AskForBounds => "bounds, move_bounds and query(bounds=True) say what is known".into(),
        Advice::AddGoal => "add one, such as goal=128".into(),
        Advice::ReadAsLarge => "read the top tiles as large with large=".into(),
        Advice::GreaterGoal => "choose a greater goal, or read its top tiles as large with large=".into(),
        Advice::ReadAsExponents => "if these are exponents, read them with tb2048.board(text, exponents=True)".into(),
        Advice::ReadAsTiles => "if these are tile values, leave out exponents=True".into(),
        Advice::ChooseNotation { hex, bitboard } => {
            format!("write {} if it is hex, or {} if it is a bitboard", literal(hex), literal(bitboard))
        }
        Advice::ChooseSize => "say which with size=".into(),
        Advice::SplitRows => "split the rows with `/`, or give size=".into(),
        // These name no argument, or come from what the package does not offer.
        _ => advice.to_string(),
    }
}

/// `None` if the task has a setting that the package does not take.
fn call(task: &Task) -> Option<String> {
    let mut arguments = vec![game(task)?, path_literal(&task.folder)];
    for (name, value) in &task.settings {
        let value = match *name {
            "precision" | "depth" | "effort" | "max_tile" | "minutes" | "rounds" => value.clone(),
            "focus" => crate::app::cli::job::parse_bytes(value).ok()?.to_string(),
            "tiles" | "global_ids" | "ranks" => pair(value, '-'),
            "engine" | "leaves" => literal(value),
            "reachability" => "True".into(),
            "job" => pair(value, '/'),
            _ => return None,
        };
        arguments.push(format!("{name}={value}"));
    }
    Some(format!("tb2048.{}({})", task.verb, arguments.join(", ")))
}

fn game(task: &Task) -> Option<String> {
    if task.game_settings.is_empty() {
        return Some(literal(&task.game));
    }
    let mut arguments = vec![literal(&task.game)];
    let mut starts = Vec::new();
    for (name, value) in &task.game_settings {
        match *name {
            "goal" | "four_chance" | "budget" | "extra_sum" | "goal_sum" => arguments.push(format!("{name}={value}")),
            "walls" | "rules" => arguments.push(format!("{name}={}", literal(value))),
            "after" => arguments.push("after=True".into()),
            "from" => starts.push(literal(value)),
            _ => return None,
        }
    }
    if !starts.is_empty() {
        arguments.push(format!("starts=[{}]", starts.join(", ")));
    }
    Some(format!("tb2048.Game({})", arguments.join(", ")))
}

/// Two numbers as a tuple. One number is a range of its own.
fn pair(text: &str, separator: char) -> String {
    let (first, second) = text.split_once(separator).unwrap_or((text, text));
    format!("({first}, {second})")
}

/// Every escape that serde_json writes means the same in a Python string.
fn literal(text: &str) -> String {
    super::json(&text)
}

fn path_literal(path: &Path) -> String {
    literal(&path.to_string_lossy())
}

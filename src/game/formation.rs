//! The named 4x4 endgames, as players know them from 2048EndgameTablebase.

use super::{Board, GameOptions, Size, parse_mask};

pub const NAMES: [&str; 13] =
    ["L3", "442", "t", "LL", "4431", "444", "4432", "4442", "free8", "free9", "free10", "free11", "free12"];

/// A formation's options, still without a goal. The name may be in either letter case.
pub fn named(name: &str) -> Option<GameOptions> {
    const ALL: &str = "1111111111111111";
    let name = NAMES.iter().find(|known| known.eq_ignore_ascii_case(name))?;
    let (after, keep, goal_cells, extra_sum): ([&str; 2], &[&str], &str, u32) = match *name {
        "L3" => (["100000001xxx2xxx", "000000012xxx1xxx"], &["0000000001110111"], ALL, 102),
        "442" => (["1000000021xxxxxx", "0000000112xxxxxx"], &["0000000000111111"], "0000000001000000", 102),
        "t" => (
            ["10000000x1xxx2xx", "00000001x2xxx1xx"],
            &["0000000010111011", "0000100010110011", "1000100000110011"],
            "0000001101000100",
            102,
        ),
        "LL" => (["1000000021xx12xx", "0000000112xx21xx"], &["0000000000110011"], "0000001101000100", 108),
        "4431" => (["10000000121x2xxx", "00000001121x2xxx"], &["0000000000010111"], "0000000000100000", 108),
        "444" => (["100000000000xxxx", "000000010000xxxx"], &["0000000000001111"], "0000000001100000", 120),
        "4432" => (["00001000121x21xx", "00010000121x21xx"], &["0000000000010011"], "0000000000100000", 110),
        "4442" => (["00001000000012xx", "00010000000021xx"], &["0000000000000011"], "0000000000110100", 102),
        free => return Some(with_free_cells(free.strip_prefix("free")?.parse().ok()?)),
    };
    let mask = |text: &&str| parse_mask(Size::STANDARD, text).expect("the masks above are well formed");
    Some(GameOptions {
        after: after.map(board).to_vec(),
        keep: keep.iter().map(mask).collect(),
        goal_cells: Some(mask(&goal_cells)),
        extra_sum: Some(extra_sum),
        ..GameOptions::new(Size::STANDARD)
    })
}

/// The goal at which a formation's values were compared with 2048EndgameTablebase v11.1, and agreed.
/// docs/performance.md gives the method.
pub fn checked_at(name: &str) -> Option<u32> {
    match name {
        "L3" | "442" | "t" | "LL" | "4431" => Some(32),
        "444" | "4432" | "4442" | "free8" | "free9" | "free10" | "free11" | "free12" => Some(16),
        _ => None,
    }
}

fn with_free_cells(free: usize) -> GameOptions {
    GameOptions {
        from: vec![board(&format!("0{}{}", "1".repeat(free - 1), "x".repeat(16 - free)))],
        any_arrangement: true,
        extra_sum: Some(2 * free as u32 + 68),
        ..GameOptions::new(Size::STANDARD)
    }
}

fn board(digits: &str) -> Board {
    Board::from_digits(Size::STANDARD, digits).expect("the boards above are well formed")
}

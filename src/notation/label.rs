//! The words around a board or a row: a label, a log's prefix, or a remark beside it.

use super::{
    cell,
    line::{is_rule, tokens},
    plain::is_word,
};
use crate::game::MAX_CELLS;

const BOARD_NAMES: [&str; 4] = ["board", "state", "position", "grid"];
/// Beside these, sixteen digits are a board, and no hash or seed.
const GAME_WORDS: [&str; 9] = ["move", "step", "turn", "next", "left", "right", "up", "down", "score"];
/// Only so many places are tried for the end of a label, which keeps a long line cheap.
const PLACES_TRIED: usize = 16;

pub fn names_board(label: &str) -> bool {
    let lower = label.to_lowercase();
    BOARD_NAMES.iter().any(|name| lower.contains(name))
}

/// What the labels of one board's rows have in common: all but their numbers, or a row's letter.
pub fn key_of(label: &str) -> String {
    let key: String = label.chars().filter(|&mark| mark.is_alphabetic() || mark == ':').collect();
    if key.len() > 1 { key } else { "-".into() }
}

/// The label, and the rest.
pub fn split(text: &str) -> Option<(&str, &str)> {
    before_cells(text).or_else(|| before_brackets(text))
}

/// The shortest prefix, such as `[12:00:00]` or `INFO:root:`, that leaves only cells.
fn before_cells(text: &str) -> Option<(&str, &str)> {
    let is_prefix = |(label, body): &(&str, &str)| {
        let first_group = body.split([']', ')']).next().unwrap_or(body);
        let is_cells = tokens(first_group).nth(1).is_some() && tokens(body).all(cell::is_like_cell);
        let is_label = match label.chars().last() {
            Some(']' | ')') => {
                tokens(label).count() == 1 && !label.contains("[[") || !tokens(label).all(cell::is_like_cell)
            }
            Some('|') => !body.contains('|') && tokens(body).nth(2).is_some() && tokens(label).any(is_word),
            Some('-') => label.ends_with(" -") && label.contains(" - ") && tokens(label).any(is_word),
            _ => !tokens(label).take(2).all(cell::is_like_cell),
        };
        is_cells && is_label && super::line::open_brackets(label) == 0
    };
    let ends = text.match_indices([':', '=', ']', ')', '>', '|', '-']).take(PLACES_TRIED);
    ends.map(|(place, _)| text.split_at(place + 1)).find(is_prefix)
}

/// What comes before the last `:` or `=`, or else before the first bracket, if it has a letter.
fn before_brackets(text: &str) -> Option<(&str, &str)> {
    let starts_cells = |&(place, _): &(usize, &str)| {
        let next = text[place..].trim_start_matches(['[', '(', ' ']);
        tokens(next).next().is_none_or(cell::is_like_cell) || is_rule(next)
    };
    let opening = text.match_indices(['[', '(', '|']).take(PLACES_TRIED).find(starts_cells).map(|(place, _)| place);
    let before = &text[..opening.unwrap_or(text.len())];
    let end = match (before.rfind([':', '=']), opening) {
        (Some(mark), Some(opening)) if before[mark..].contains(char::is_alphabetic) => opening,
        (Some(mark), _) => mark + 1,
        (None, opening) => opening.filter(|&opening| !text[opening..].starts_with('|'))?,
    };
    let (label, body) = text.split_at(end);
    let starts_as_row = tokens(label).take(2).all(cell::is_like_cell);
    (label.contains(char::is_alphabetic) && !starts_as_row).then_some((label, body))
}

/// A row of cells without the words that stand some spaces to its right.
pub fn without_side_text(text: &str) -> &str {
    let places = text.match_indices("  ").map(|(place, _)| place).filter(|&place| !text[place + 2..].starts_with(' '));
    let is_beside_cells = |&place: &usize| {
        let (cells, side) = text.split_at(place);
        let is_heading = tokens(side).next().is_some_and(|first| is_word(first) && first.ends_with(':'));
        is_heading && tokens(cells).nth(1).is_some() && tokens(cells).all(cell::is_like_cell)
    };
    places.take(PLACES_TRIED).find(is_beside_cells).map_or(text, |place| &text[..place])
}

/// The one board of sixteen digits in a line such as `move 12 3200000000010000 left`.
pub fn digits_among_words(text: &str) -> Option<&str> {
    let all: Vec<&str> = tokens(text).map(|token| token.trim_matches(['"', '\'', ':'])).collect();
    let is_board = |token: &&str| token.len() == MAX_CELLS && token.chars().all(|digit| digit.is_digit(18));
    let (boards, others): (Vec<&str>, Vec<&str>) = all.into_iter().partition(is_board);
    let is_of_game =
        |token: &&str| !is_word(token) || names_board(token) || GAME_WORDS.contains(&token.to_lowercase().as_str());
    match boards[..] {
        [] => None,
        // TDL2048 writes its digits in brackets, and in the other order.
        [board] if text.contains(&format!("[{board}")) => None,
        [board] => (!others.is_empty() || text.contains(['"', '\'']))
            .then_some(board)
            .filter(|_| others.iter().all(is_of_game)),
        // As it stands, the line is a broken board.
        _ => Some(text),
    }
}

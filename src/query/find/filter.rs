//! A filter as its user wrote it. The command line, HTTP and Python all fill this one struct, with text.

use super::outline::Outline;
use crate::rules::game::{Board, Game, LARGE, Move, Reachability, STAND_IN_EXPONENT};
use crate::rules::notation::{BoardReader, whole_number, whole_range};
use crate::storage::Interval;
use crate::sys::error::{Result, ensure, invalid};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{ops::RangeInclusive, str::FromStr};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum TableName {
    /// The solution's positions that are not won, with the value of each move
    Positions,
    /// The solution's afterstates
    Afterstates,
    /// The boards of the best catalog, reachable or not
    Catalog,
}

#[derive(Default, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Filters"))]
pub struct Filter {
    /// The boards to look through
    #[cfg_attr(feature = "cli", arg(long, value_enum))]
    pub table: Option<TableName>,
    /// Only the boards with these numbers of tiles
    #[cfg_attr(feature = "cli", arg(long, value_name = "A-B"))]
    pub(super) tiles: Option<String>,
    /// Only the boards of these protoboards
    #[cfg_attr(feature = "cli", arg(long, value_name = "A-B"))]
    pub(super) global_ids: Option<String>,
    /// Only the boards with these ranks
    #[cfg_attr(feature = "cli", arg(long, value_name = "A-B"))]
    pub(super) ranks: Option<String>,
    /// Only the boards with these tile sums
    #[cfg_attr(feature = "cli", arg(long, value_name = "A-B", visible_alias = "layers", aliases = ["layer", "sums"]))]
    pub(super) sum: Option<String>,
    /// Only the boards whose greatest tile is in this range, such as 256-1024
    #[cfg_attr(feature = "cli", arg(long, value_name = "A-B"))]
    top_tile: Option<String>,
    /// Only the boards that are reachable, unreachable or open. Several may be given, with commas between them
    #[cfg_attr(feature = "cli", arg(long, value_name = "R"))]
    reachability: Option<String>,
    /// Only the boards that are worth at least this, such as 5,000 or 99%
    #[cfg_attr(feature = "cli", arg(long, value_name = "X"))]
    min_value: Option<String>,
    /// Only the boards that are worth at most this
    #[cfg_attr(feature = "cli", arg(long, value_name = "X"))]
    max_value: Option<String>,
    /// Only the boards with this best move. Several may be given, with commas between them
    #[cfg_attr(feature = "cli", arg(long, value_name = "MOVE"))]
    best: Option<String>,
    /// Only the boards whose best move is worth at least this much more than the second best
    #[cfg_attr(feature = "cli", arg(long, value_name = "X"))]
    min_gap: Option<String>,
    /// Only those where it is worth at most this much more
    #[cfg_attr(feature = "cli", arg(long, value_name = "X"))]
    max_gap: Option<String>,
    /// Only the boards that best play visits with at least this chance
    #[cfg_attr(feature = "cli", arg(long, value_name = "X"))]
    min_visits: Option<String>,
    /// Only those that it visits with at most this chance
    #[cfg_attr(feature = "cli", arg(long, value_name = "X"))]
    max_visits: Option<String>,
    /// Only the boards like this one, where `?` is any tile or none
    #[cfg_attr(feature = "cli", arg(long, value_name = "BOARD"))]
    pattern: Option<String>,
}

/// Each is `None` if the filter leaves it free.
impl Filter {
    pub(super) fn top_tiles(&self) -> Result<Option<RangeInclusive<u32>>> {
        let Some(tiles) = range::<u32>("top tiles", &self.top_tile)? else { return Ok(None) };
        let least = tiles.start().checked_next_power_of_two();
        ensure!(
            least.is_some_and(|least| least <= *tiles.end()),
            "the range of top tiles holds no tile; write tile values, such as 256-1024"
        );
        Ok(Some(tiles))
    }

    pub(super) fn verdicts(&self) -> Result<Option<Vec<Reachability>>> {
        let verdict = |name: &str| {
            let is_named = |verdict: &Reachability| verdict.to_string().eq_ignore_ascii_case(name.trim());
            let named = Reachability::ALL.into_iter().find(is_named);
            named.ok_or_else(|| invalid!("reachability is `{name}`; it must be reachable, unreachable or open"))
        };
        self.reachability.as_ref().map(|names| names.split(',').map(verdict).collect()).transpose()
    }

    pub(super) fn best_moves(&self) -> Result<Option<Vec<Move>>> {
        let direction = |name: &str| {
            let named = Move::ALL.into_iter().find(|direction| direction.name().eq_ignore_ascii_case(name.trim()));
            named.ok_or_else(|| invalid!("the best move is `{name}`; it must be left, right, up or down"))
        };
        self.best.as_ref().map(|names| names.split(',').map(direction).collect()).transpose()
    }

    pub(super) fn values(&self, are_chances: bool) -> Result<Option<Interval>> {
        limits("value", [&self.min_value, &self.max_value], are_chances)
    }

    pub(super) fn gaps(&self, are_chances: bool) -> Result<Option<Interval>> {
        limits("gap", [&self.min_gap, &self.max_gap], are_chances)
    }

    pub(super) fn visits(&self) -> Result<Option<Interval>> {
        limits("chance of a visit", [&self.min_visits, &self.max_visits], true)
    }

    /// A pattern is read twice, with another tile for `?` each time. So it can be in any notation that boards can.
    pub(super) fn pattern(&self, game: &Game) -> Result<Option<Outline>> {
        let Some(text) = &self.pattern else { return Ok(None) };
        ensure!(!text.contains(':'), "a pattern is a board and not an ID, such as \"256 ? ? / ? ? .\"");
        let reader = BoardReader::of_size(game.size());
        let read_with = |tile: &str| -> Result<Board> {
            let board = reader.read(&text.replace('?', tile));
            let board = board.map_err(|error| error.within(format_args!("the pattern, with {tile} for each `?`")))?;
            let stand_ins = board.cells_where(|exponent| exponent == STAND_IN_EXPONENT);
            Ok(if game.options().large_count() > 0 { board.with_large(stand_ins) } else { board })
        };
        let mut outline = Outline { least: read_with("2")?, most: read_with("4")? };
        for (least, most) in outline.least.cells.iter_mut().zip(&mut outline.most.cells) {
            if least != most {
                *least = 0;
                *most = LARGE;
            }
        }
        Ok(Some(outline))
    }
}

pub(super) fn range<T: FromStr + Copy + PartialOrd>(
    name: &str,
    text: &Option<String>,
) -> Result<Option<RangeInclusive<T>>> {
    let Some(text) = text else { return Ok(None) };
    let range = whole_range(text);
    let range = range.ok_or_else(|| invalid!("{name} `{text}`: write a number, or a range such as 2-5"))?;
    ensure!(!range.is_empty(), "{name} {text} runs backward");
    Ok(Some(range))
}

fn limits(name: &str, [least, most]: [&Option<String>; 2], is_chance: bool) -> Result<Option<Interval>> {
    if least.is_none() && most.is_none() {
        return Ok(None);
    }
    let lower = least.as_deref().map_or(Ok(f64::NEG_INFINITY), |text| number(text, is_chance))?;
    let upper = most.as_deref().map_or(Ok(f64::INFINITY), |text| number(text, is_chance))?;
    ensure!(lower <= upper, "the least {name}, {lower}, is above the greatest, {upper}");
    Ok(Some(Interval { lower, upper }))
}

/// As the page writes it, such as `99%` or `≈ 5,468.490`. A decimal comma is refused.
fn number(text: &str, is_chance: bool) -> Result<f64> {
    let figure = text.trim().trim_start_matches(['≈', '~']).trim_start();
    let is_percentage = figure.ends_with('%');
    ensure!(is_chance || !is_percentage, "`{text}` is a chance, and the values of this table are points");
    let figure = figure.strip_suffix('%').unwrap_or(figure).trim_end();
    let (whole, fraction) = figure.split_at(figure.find('.').unwrap_or(figure.len()));
    // No chance runs to thousands, and no group of them starts with 0.
    let may_be_grouped = !is_chance && !whole.starts_with('0');
    let ungrouped = whole_number::<u64>(whole).filter(|_| may_be_grouped).map(|whole| format!("{whole}{fraction}"));
    let number = ungrouped.as_deref().unwrap_or(figure).parse().ok().filter(|number: &f64| !number.is_nan());
    let number = number.ok_or_else(|| invalid!("`{text}` is no value; write a number such as 0.99, 99% or 5,400"))?;
    Ok(if is_percentage { number / 100.0 } else { number })
}

//! `rank` and `unrank`: between boards and their IDs and ranks. A listing of any length is written as it is made.

use super::{
    Outcome,
    boards::BoardArguments,
    output::Output,
    rows::{CHUNK_ROWS, Rows},
};
use crate::database::{Identity, Rankings};
use crate::error::{Result, invalid};
use crate::notation::{Item, whole_number};
use crate::{Board, BoardId, Ranking, Size};
use std::ops::Range;

#[derive(clap::Args)]
pub struct RankArguments {
    /// The greatest tile that has a rank [default: 2048 on 4x4, and elsewhere the greatest that fits]
    #[arg(long, value_name = "N")]
    max_tile: Option<u32>,
    #[command(flatten)]
    boards: BoardArguments,
}

#[derive(clap::Args)]
pub struct UnrankArguments {
    /// IDs such as 2:119:AA, or ranks
    #[arg(value_name = "ID|RANK", required = true, allow_negative_numbers = true)]
    names: Vec<String>,
    /// List this many boards from each one on, or as many as are left
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// The board's size
    #[arg(long, default_value = "4x4")]
    size: Size,
    /// The greatest tile that has a rank [default: 2048 on 4x4, and elsewhere the greatest that fits]
    #[arg(long, value_name = "N")]
    max_tile: Option<u32>,
    /// Write CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub fn rank(RankArguments { max_tile, boards }: RankArguments, out: &mut Output) -> Outcome {
    let rankings = Rankings::new(max_tile)?;
    boards.answer(&boards.reader(), out, |board| {
        // A board without an ID is an error here, though `query` shows one.
        BoardId::of(board)?;
        Ok(Identity::new(board, rankings.of(board.size())))
    })
}

/// Reads a rank or an ID.
fn board_named(name: &str, ranking: &Ranking) -> Result<Board> {
    if let Some(rank) = whole_number(name) {
        return ranking.unrank(rank);
    }
    if name.contains(':') {
        return Ok(BoardId::parse(name.trim(), ranking.size())?.board());
    }
    Err(invalid!("`{name}` is neither a rank, from 0 to {}, nor an ID such as 2:119:AA", ranking.count() - 1))
}

/// The other ranks in a listing of `count` boards from the named one on.
fn ranks_after(name: &str, count: u64, ranking: &Ranking) -> Result<Range<u128>> {
    // A bad name is reported in its own row.
    let Ok(first) = board_named(name, ranking) else { return Ok(0..0) };
    match ranking.rank(&first) {
        Some(rank) => Ok(rank + 1..ranking.count().min(rank + u128::from(count))),
        None if count == 1 => Ok(0..0),
        None => {
            let max_tile = ranking.max_tile();
            Err(invalid!("{name} has a tile above {max_tile}, so no board follows it; give a greater --max-tile"))
        }
    }
}

pub fn unrank(arguments: UnrankArguments, out: &mut Output) -> Outcome {
    let ranking = Ranking::with_optional_max_tile(arguments.size, arguments.max_tile)?;
    let item = |text: String| Item { text, ..Item::default() };
    let answer = |item: &Item| -> Result<Identity> { Ok(Identity::new(&board_named(&item.text, &ranking)?, &ranking)) };
    let mut rows = Rows::begin::<Identity>(out, arguments.csv, &[])?;
    for name in &arguments.names {
        let later = ranks_after(name, arguments.count, &ranking)?;
        rows.write(&[item(name.clone())], answer)?;
        for start in later.clone().step_by(CHUNK_ROWS) {
            let end = later.end.min(start + CHUNK_ROWS as u128);
            let items: Vec<Item> = (start..end).map(|rank| item(rank.to_string())).collect();
            rows.write(&items, answer)?;
        }
    }
    rows.end()
}

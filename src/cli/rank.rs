use super::{
    Outcome,
    boards::BoardArguments,
    output::Output,
    rows::{CHUNK_ROWS, Rows},
};
use crate::database::{Identity, Rankings};
use crate::error::{Result, invalid};
use crate::notation::{Item, whole_number};
use crate::{BoardId, Ranking, Size};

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
        BoardId::of(board).map(|_| Identity::new(board, rankings.of(board.size())))
    })
}

pub fn unrank(arguments: UnrankArguments, out: &mut Output) -> Outcome {
    let ranking = Ranking::with_optional_max_tile(arguments.size, arguments.max_tile)?;
    let board_named = |name: &str| match whole_number(name) {
        Some(rank) => ranking.unrank(rank),
        None if name.contains(':') => Ok(BoardId::parse(name.trim(), arguments.size)?.board()),
        None => {
            Err(invalid!("`{name}` is neither a rank, from 0 to {}, nor an ID such as 2:119:AA", ranking.count() - 1))
        }
    };
    let item = |text: String| Item { text, ..Item::default() };
    let answer = |item: &Item| -> Result<Identity> { Ok(Identity::new(&board_named(&item.text)?, &ranking)) };
    let mut rows = Rows::begin::<Identity>(out, arguments.csv, &[])?;
    for name in &arguments.names {
        let first = board_named(name).ok().map(|board| ranking.rank(&board));
        if first == Some(None) && arguments.count > 1 {
            return Err(invalid!(
                "{name} has a tile above {}, so no board follows it; give a greater --max-tile",
                ranking.max_tile()
            )
            .into());
        }
        rows.write(&[item(name.clone())], answer)?;
        let later =
            first.flatten().map_or(0..0, |rank| rank + 1..ranking.count().min(rank + u128::from(arguments.count)));
        for start in later.clone().step_by(CHUNK_ROWS) {
            rows.write(
                &(start..later.end.min(start + CHUNK_ROWS as u128))
                    .map(|rank| item(rank.to_string()))
                    .collect::<Vec<_>>(),
                answer,
            )?;
        }
    }
    rows.end()
}

//! Routes that find the boards in a text or a picture.

use super::{Upload, advice::advise_on_page, app::App, parameters::Place};
use crate::query::database::Identity;
use crate::rules::notation::{BoardReader, screenshot::Screenshot};
use crate::sys::error::{Result, invalid};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const MAX_BOARDS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub struct BigTiles {
    /// A picture's tiles above 2048 in reading order, with commas between them, where their digits cannot be read.
    big: Option<String>,
}

impl BigTiles {
    fn tiles(&self) -> Result<Vec<u32>> {
        let words = self.big.as_deref().unwrap_or_default().split([',', ' ']).filter(|tile| !tile.is_empty());
        words
            .map(|tile| tile.parse().map_err(|_| invalid!("`{tile}`, among the tiles above 2048, is no tile")))
            .collect()
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Pictured {
    #[serde(flatten)]
    identity: Identity,
    /// The cells whose tiles are only likely, from 0 in reading order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unsure: Vec<usize>,
}

pub async fn screenshot(app: Arc<App>, big: BigTiles, upload: Upload) -> Result<Pictured> {
    let big = big.tiles()?;
    let Screenshot { board, unsure } = app.queues.pictures.run(move || Screenshot::read(upload.bytes(), &big)).await?;
    Ok(Pictured { identity: app.identity(&board), unsure })
}

#[derive(Deserialize, JsonSchema)]
pub struct ReadingBoards {
    /// `true` reads separated numbers as exponents.
    #[serde(default)]
    exponents: bool,
    /// How to read `0x…`, and nothing else: `hex` or `bitboard`.
    notation: Option<String>,
    #[serde(flatten)]
    big: BigTiles,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
enum ReadBoard {
    Sound(Identity),
    /// Its advice is in the terms of the page.
    Broken {
        error: String,
    },
}

#[derive(Serialize, JsonSchema)]
pub struct ReadBoards {
    /// The first 1,000.
    boards: Vec<ReadBoard>,
    /// Such as the lines that were passed over, or the unsure cells of a picture.
    notes: Vec<String>,
}

pub async fn boards(app: Arc<App>, asked: ReadingBoards, upload: Upload) -> Result<ReadBoards> {
    let reader = BoardReader {
        size: app.size(&asked.place)?,
        exponents: asked.exponents,
        notation: asked.notation.as_deref().map(str::parse).transpose()?,
        keeps_digits_in_order: true,
        ..BoardReader::default()
    };
    let big = asked.big.tiles()?;
    let read =
        app.queues.pictures.run(move || reader.read_any(upload.bytes().into(), "the text", &big, MAX_BOARDS)).await?;
    let row = |board: Result<_>| match board {
        Ok(board) => ReadBoard::Sound(app.identity(&board)),
        Err(error) => ReadBoard::Broken { error: error.explain(advise_on_page) },
    };
    Ok(ReadBoards { boards: read.boards.into_iter().map(row).collect(), notes: read.notes })
}

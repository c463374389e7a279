//! Routes that move through the space of boards.

use super::{App, Asked, Call, IsOver, Place, parsed};
use crate::database::{Identity, Question};
use crate::error::{Error, ErrorKind, Result, ensure, invalid};
use crate::game::{Board, Reachability, Size, cells_of, mask_text};
use crate::index::{Ranking, protoboard};
use crate::notation::whole_number;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const PAGE_PROTOBOARDS: usize = 120;
/// For each board on the way to the next reachable one.
const EFFORT: u64 = 2000;

impl App {
    pub(super) fn identity(&self, board: &Board) -> Identity {
        Identity::new(board, self.rankings.of(board.size()))
    }
}

pub async fn rank(Call { app, parameters, .. }: Call<Asked>) -> Result<Identity> {
    Ok(app.identity(&app.board(&parameters)?))
}

#[derive(Deserialize, JsonSchema)]
pub struct Unrank {
    /// A decimal number.
    rank: String,
    #[serde(flatten)]
    place: Place,
}

pub async fn unrank(Call { app, parameters: Unrank { rank, place }, .. }: Call<Unrank>) -> Result<Identity> {
    let rank = whole_number(&rank).ok_or_else(|| invalid!("`{rank}` is no rank; write a whole number from 0"))?;
    Ok(app.identity(&app.rankings.of(app.size(&place)?.unwrap_or(Size::STANDARD)).unrank(rank)?))
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Target {
    Next,
    Previous,
    Random,
    Reachable,
}

#[derive(Deserialize, JsonSchema)]
pub struct Step {
    to: Target,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn step(Call { app, parameters: Step { to, asked }, .. }: Call<Step>) -> Result<Identity> {
    let board = app.board(&asked)?;
    let ranking = app.rankings.of(board.size());
    let here = || ranking.rank(&board).ok_or_else(|| invalid!("board {board} has no rank, so no board is next to it"));
    let rank = match to {
        Target::Next => (here()? + 1) % ranking.count(),
        Target::Previous => (here()? + ranking.count() - 1) % ranking.count(),
        Target::Random => {
            // Nearly all boards are full, so t is drawn first.
            let mut dice = super::turns::fresh_dice();
            let ranks = ranking.ranks_with_tiles(2 + dice.below(board.size().cells() - 1));
            ranks.start + dice.below((ranks.end - ranks.start).min(usize::MAX as u128) as usize) as u128
        }
        Target::Reachable => {
            let after = here()?;
            app.clone()
                .search(move |app, is_over| {
                    next_reachable(app, &asked.place, app.rankings.of(board.size()), after, is_over)
                })
                .await?
        }
    };
    Ok(app.identity(&ranking.unrank(rank)?))
}

fn next_reachable(app: &App, place: &Place, ranking: &Ranking, after: u128, is_over: IsOver) -> Result<u128> {
    let (game, database) = (app.game(place, ranking.size())?, app.database(place)?);
    ensure!(game.options().large_count() == 0, "a game with large tiles has no order of reachable boards");
    let mut rank = after + 1;
    while rank < ranking.count() && !is_over() {
        let board = ranking.unrank(rank)?;
        let mask = board.occupied();
        let could_be = game.may_start_with(board.tile_count())
            || cells_of(mask).any(|cell| game.fits_afterstate(mask & !(1 << cell)));
        if !could_be || mask & game.options().walls != 0 {
            rank = ranking.ranks_of_protoboard(mask).end;
            continue;
        }
        let reachability = match database.map(|database| (database, database.table())) {
            Some((_, Some(solution))) => solution.reaches(&board)?,
            stored => match stored.and_then(|(database, _)| database.ask(&board, Question::STORED_POSITION).ok()) {
                Some(answer) => answer.reachability,
                None => app.prover(place, ranking.size())?.prove_until(&board, EFFORT, is_over)?.reachability,
            },
        };
        if reachability == Reachability::Reachable {
            return Ok(rank);
        }
        rank += 1;
    }
    Err(Error::new(
        ErrorKind::NotCovered,
        format!("no board from rank {} to {} is known to be reachable", after + 1, rank - 1),
    ))
}

#[derive(Deserialize, JsonSchema)]
pub struct Gallery {
    /// The number of tiles.
    t: String,
    /// A GlobalID that the page should hold.
    around: Option<String>,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize, JsonSchema)]
pub struct Protoboards {
    /// The GlobalIDs of this t.
    first: u32,
    last: u32,
    protoboards: Vec<Protoboard>,
}

#[derive(Serialize, JsonSchema)]
pub struct Protoboard {
    global_id: u32,
    /// One character a cell, `1` where there is a tile.
    mask: String,
}

pub async fn protoboards(Call { app, parameters, .. }: Call<Gallery>) -> Result<Protoboards> {
    let (size, tiles) =
        (app.size(&parameters.place)?.unwrap_or(Size::STANDARD), parsed("t", &Some(parameters.t))?.unwrap_or(0));
    ensure!((2..=size.cells()).contains(&tiles), "t must be 2 to {} on {size}", size.cells());
    let (first, masks) = (protoboard::first_global_id(size, tiles), protoboard::with_tiles(size, tiles));
    let last = first + masks.len() as u32 - 1;
    let skipped = (parsed("around", &parameters.around)?.unwrap_or(first).clamp(first, last) - first) as usize
        / PAGE_PROTOBOARDS
        * PAGE_PROTOBOARDS;
    let page = (first..).zip(masks).skip(skipped).take(PAGE_PROTOBOARDS);
    Ok(Protoboards {
        first,
        last,
        protoboards: page.map(|(global_id, &mask)| Protoboard { global_id, mask: mask_text(size, mask) }).collect(),
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct Screenshot {
    /// The tiles above 2048 in reading order, with commas between them.
    big: Option<String>,
}

pub async fn screenshot(Call { app, parameters, body }: Call<Screenshot>) -> Result<Identity> {
    let tiles = parameters.big.iter().flat_map(|big| big.split([',', ' '])).filter(|tile| !tile.is_empty());
    let big = tiles
        .map(|tile| tile.parse().map_err(|_| invalid!("big: `{tile}` is no tile")))
        .collect::<Result<Vec<u32>>>()?;
    app.search(move |app, _| Ok(app.identity(&crate::notation::screenshot::read(&body, &big)?))).await
}

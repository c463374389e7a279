//! Routes that move through the space of boards, in the order of their ranks, or through a formation's table.

use super::{
    app::App,
    parameters::{Asked, Place},
    queues::IsOver,
    turns::fresh_dice,
};
use crate::query::database::{Database, Identity, Question, RealBoard, drills, stepping::FormationWalk};
use crate::rules::game::{Board, Game, Reachability, Size, StartDeck, cells_of, mask_text};
use crate::rules::index::{Ranking, protoboard};
use crate::rules::notation::whole_number;
use crate::sys::error::{Error, Result, ensure, invalid};
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const PAGE_PROTOBOARDS: usize = 120;
/// The prover's effort for each board on the way to the next reachable one.
const EFFORT: u64 = 2000;

#[derive(Serialize, JsonSchema)]
pub struct Ranked {
    #[serde(flatten)]
    identity: Identity,
    /// Why `rank` is null, if it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    no_rank: Option<String>,
}

pub async fn rank(app: Arc<App>, asked: Asked) -> Result<Ranked> {
    let board = app.board(&asked)?;
    let identity = app.identity(&board);
    let no_rank = identity.rank.is_none().then(|| why_no_rank(app.rankings.of(board.size()), &board));
    Ok(Ranked { identity, no_rank })
}

fn why_no_rank(ranking: &Ranking, board: &Board) -> String {
    if board.tile_count() < 2 {
        "a board needs two tiles to have an ID and a rank".into()
    } else if board.large_cells() != 0 {
        "a large tile, written x, has no value to be ranked by".into()
    } else {
        format!(
            "the ranks of {} cover tiles up to {}, and this board has {}",
            board.size(),
            ranking.max_tile(),
            board.top_tile()
        )
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Unrank {
    /// A decimal number.
    rank: String,
    #[serde(flatten)]
    place: Place,
}

pub async fn unrank(app: Arc<App>, Unrank { rank, place }: Unrank) -> Result<Identity> {
    let rank = whole_number(&rank).ok_or_else(|| invalid!("`{rank}` is no rank; write a whole number from 0"))?;
    let ranking = app.rankings.of(app.size_or_standard(&place)?);
    Ok(app.identity(&ranking.unrank(rank)?))
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum StepTarget {
    Next,
    Previous,
    Random,
    Reachable,
    /// A rotation or a reflection that is the same to the game.
    Turned,
}

#[derive(Deserialize, JsonSchema)]
pub struct Stepping {
    to: StepTarget,
    #[serde(flatten)]
    asked: Asked,
}

pub async fn step(app: Arc<App>, Stepping { to, asked }: Stepping) -> Result<Identity> {
    let board = app.board(&asked)?;
    let size = board.size();
    let is_formation = |database: &Database| database.game().options().large_count() > 0;
    if !matches!(to, StepTarget::Turned) && app.database(&asked.place)?.is_some_and(is_formation) {
        let step = move |app: &App, is_over: IsOver| step_in_formation(app, &asked.place, &board, to, is_over);
        return Ok(app.identity(&app.look_up_or_search(step).await?));
    }
    let ranking = app.rankings.of(size);
    let here = || {
        ranking
            .rank(&board)
            .ok_or_else(|| invalid!("no board is next to {board}, since {}", why_no_rank(ranking, &board)))
    };
    let rank = match to {
        StepTarget::Next => (here()? + 1) % ranking.count(),
        StepTarget::Previous => here()?.checked_sub(1).unwrap_or(ranking.count() - 1),
        StepTarget::Random => random_rank(ranking),
        StepTarget::Turned => {
            return Ok(app.identity(&drills::turned(app.game(&asked.place, size)?, &board, &mut fresh_dice())));
        }
        StepTarget::Reachable => {
            let first = here()? + 1;
            app.look_up_or_search(move |app, is_over| first_reachable(app, &asked.place, size, first, is_over)).await?
        }
    };
    Ok(app.identity(&ranking.unrank(rank)?))
}

/// From a board outside the formation, the walk begins at a start.
fn step_in_formation(app: &App, place: &Place, board: &Board, to: StepTarget, is_over: IsOver) -> Result<Board> {
    let table = app.shelf.databases[app.required_index(place)?].finished_table()?;
    let game = table.game();
    let dice = &mut fresh_dice();
    let start = || RealBoard::of(game, &drills::with_stand_ins(StartDeck::new(game).draw(dice)));
    let from = RealBoard::of(game, board).ok().map_or_else(start, Ok)?;
    let walk = FormationWalk::new(table, from, !matches!(to, StepTarget::Previous));
    if matches!(to, StepTarget::Random) { walk.random(dice, is_over) } else { walk.next(is_over) }
}

/// Nearly all boards are full, so the number of tiles is drawn first.
fn random_rank(ranking: &Ranking) -> u128 {
    let mut dice = fresh_dice();
    let tiles = dice.random_range(2..=ranking.size().cells());
    dice.random_range(ranking.ranks_with_tiles(tiles))
}

/// The least rank from `first` whose board is known to be reachable.
fn first_reachable(app: &App, place: &Place, size: Size, first: u128, is_over: IsOver) -> Result<u128> {
    let game = app.game(place, size)?;
    let ranking = app.rankings.of(size);
    let mut rank = first;
    while rank < ranking.count() && !is_over() {
        let board = ranking.unrank(rank)?;
        if !protoboard_can_occur(game, &board) {
            rank = ranking.ranks_of_protoboard(board.occupied()).end;
        } else if reachability(app, place, &board, is_over)? == Reachability::Reachable {
            return Ok(rank);
        } else {
            rank += 1;
        }
    }
    let why = if rank < ranking.count() {
        format!("the time ran out there, so go to rank {rank} to search on")
    } else {
        "that is the last rank".into()
    };
    Err(Error::not_covered(format!("no board from rank {first} to {} is known to be reachable; {why}", rank - 1)))
}

/// Whether a start, or a new tile after a move, can fill just the cells that this board fills.
fn protoboard_can_occur(game: &Game, board: &Board) -> bool {
    let mask = board.occupied();
    let is_off_the_walls = mask & game.options().walls == 0;
    let could_be_new = |cell: usize| game.fits_afterstate(mask & !(1 << cell));
    is_off_the_walls && (game.may_start_with(board.tile_count()) || cells_of(mask).any(could_be_new))
}

/// What the database has stored, or else what a little proving finds.
fn reachability(app: &App, place: &Place, board: &Board, is_over: IsOver) -> Result<Reachability> {
    if let Some(database) = app.database(place)? {
        let stored = match database.table() {
            Some(table) => table.reaches(board),
            None => database.ask(board, Question::STORED_POSITION).map(|answer| answer.reachability),
        };
        match stored {
            // A lane table leaves most boards open, and the prover is asked about those.
            Ok(Reachability::Open) if database.table().is_some() => {}
            Err(error) if error.is_about_the_board() => {}
            settled => return settled,
        }
    }
    let proof = app.prover(place, board.size())?.prove_until(board, EFFORT, is_over)?;
    Ok(proof.reachability)
}

#[derive(Deserialize, JsonSchema)]
pub struct Gallery {
    /// The number of tiles. Without it, that of `around`.
    t: Option<usize>,
    /// A GlobalID that the page should hold.
    around: Option<String>,
    #[serde(flatten)]
    place: Place,
}

#[derive(Serialize, JsonSchema)]
pub struct Protoboards {
    t: usize,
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

pub async fn protoboards(app: Arc<App>, gallery: Gallery) -> Result<Protoboards> {
    let size = app.size_or_standard(&gallery.place)?;
    let global_id = |text: &String| whole_number(text).ok_or_else(|| invalid!("`{text}` is no GlobalID"));
    let around: Option<u32> = gallery.around.as_ref().map(global_id).transpose()?;
    let tiles = match (gallery.t, around) {
        (Some(tiles), _) => tiles,
        (None, Some(global_id)) => tiles_of(size, global_id)?,
        (None, None) => return Err(invalid!("give the parameter t, or around")),
    };
    ensure!((2..=size.cells()).contains(&tiles), "t must be 2 to {} on {size}", size.cells());
    let masks = protoboard::with_tiles(size, tiles);
    let first = protoboard::first_global_id(size, tiles);
    let last = first + masks.len() as u32 - 1;

    let around = around.unwrap_or(first).clamp(first, last);
    let page_number = (around - first) as usize / PAGE_PROTOBOARDS;
    let page = (first..).zip(masks).skip(page_number * PAGE_PROTOBOARDS).take(PAGE_PROTOBOARDS);
    let protoboards = page.map(|(global_id, &mask)| Protoboard { global_id, mask: mask_text(size, mask) }).collect();
    Ok(Protoboards { t: tiles, first, last, protoboards })
}

fn tiles_of(size: Size, global_id: u32) -> Result<usize> {
    let last = protoboard::first_global_id(size, size.cells());
    let tiles = (2..=size.cells()).rfind(|&tiles| protoboard::first_global_id(size, tiles) <= global_id);
    tiles.filter(|_| global_id <= last).ok_or_else(|| invalid!("the GlobalIDs of {size} run from 1 to {last}"))
}

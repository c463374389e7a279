//! The rows that the command line, HTTP and Python give for a board.

use super::{BoundedAnswer, Valuation};
use crate::error::Result;
use crate::game::{Board, BySize, Game, Size};
use crate::index::{BoardId, Ranking};
use crate::ntuple::Network;
use crate::reach::Proof;
use schemars::JsonSchema;
use serde::Serialize;

/// A board's names. All but `board` are null for a board of under two tiles.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Identity {
    pub board: Board,
    /// ROWSxCOLUMNS.
    pub size: String,
    /// t:GlobalID:LocalID.
    pub id: Option<String>,
    pub t: Option<usize>,
    pub global_id: Option<u32>,
    pub local_id: Option<String>,
    /// A decimal string, since it passes 2^53. Null when a tile is above the greatest that has a rank.
    pub rank: Option<String>,
}

impl Identity {
    pub fn new(board: &Board, ranking: &Ranking) -> Self {
        let id = BoardId::of(board).ok();
        Self {
            board: *board,
            size: board.size().to_string(),
            id: id.map(|id| id.to_string()),
            t: id.map(|id| id.tiles()),
            global_id: id.map(|id| id.global_id()),
            local_id: id.map(|id| id.local_id()),
            rank: ranking.rank(board).map(|rank| rank.to_string()),
        }
    }
}

/// One database's answer.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Verdict {
    /// The arguments of `solve` that give the game.
    pub game: String,
    #[serde(flatten)]
    pub answer: BoundedAnswer,
    /// The name of the database's folder.
    pub database: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct QueryRow {
    #[serde(flatten)]
    pub identity: Identity,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The answers of the other databases that cover the board.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<Verdict>,
}

/// A ranking for each size, made when first needed.
pub struct Rankings {
    max_tile: Option<u32>,
    by_size: BySize<Ranking>,
}

impl Rankings {
    pub fn new(max_tile: Option<u32>) -> Result<Self> {
        max_tile
            .map(|tile| crate::game::exponent_of(tile.into()).map_err(|error| error.within("max_tile")))
            .transpose()?;
        Ok(Self { max_tile, by_size: BySize::default() })
    }

    pub fn of(&self, size: Size) -> &Ranking {
        let make = || Ranking::with_optional_max_tile(size, self.max_tile).expect("the greatest tile was checked");
        self.by_size.get(size, make)
    }
}

#[derive(Serialize, JsonSchema)]
pub struct EvalRow {
    pub board: Board,
    #[serde(flatten)]
    pub valuation: Valuation,
    /// For an estimate, how far it can be trusted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl EvalRow {
    /// The row is meaningless once `is_over` is true.
    pub fn new(
        game: &Game,
        board: &Board,
        depth: u32,
        leaves: Option<&Network>,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Self> {
        leaves.map_or(Ok(()), |network| network.check_fits(game))?;
        game.check_board(board)?;
        let valuation = Valuation::search(game, board, depth, leaves, is_over);
        Ok(Self { board: *board, valuation, note: leaves.map(Network::caution) })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct ReachRow {
    pub board: Board,
    /// The arguments of `solve` that give the game.
    pub game: String,
    #[serde(flatten)]
    pub proof: Proof,
}

//! The rows that the command line, HTTP and Python give for a board.

use super::{BoundedAnswer, Database, Explanation, Neighbours, NextTile, RealBoard, Valuation, ValueKind};
use crate::play::ntuple::Network;
use crate::rules::game::{Board, BySize, Game, Size};
use crate::rules::index::{BoardId, Ranking};
use crate::rules::reach::Proof;
use crate::sys::error::Result;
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
        let id = BoardId::if_any(board);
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
    /// The name of the database's folder, or of the network.
    pub database: String,
    /// Why a chance of 0 or 1 need not mean that the game is over.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// From a whole-game player.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_tile: Option<NextTile>,
}

impl Verdict {
    pub fn new(database: &Database, given: &Board, answer: BoundedAnswer) -> Self {
        let valuation = &answer.valuation;
        let is_certain = valuation.value_kind == ValueKind::Chance && matches!(valuation.value, Some(0.0 | 1.0));
        let hint = if is_certain { next_goal_hint(database.game(), given, valuation.value == Some(1.0)) } else { None };
        Self { game: database.game_name().into(), answer, database: database.name(), hint, next_tile: None }
    }
}

/// For a board that can still move, and that has outgrown the goal.
fn next_goal_hint(game: &Game, given: &Board, is_won: bool) -> Option<String> {
    let goal = game.options().goal.filter(|&goal| given.top_tile() >= goal)?;
    let real = RealBoard::of(game, given).ok()?;
    let top = real.read.top_tile();
    let has_outgrown = if is_won { top > goal } else { top >= goal };
    (has_outgrown && real.can_move(game)).then(|| {
        let meaning = if is_won {
            format!("the goal {goal} is behind it")
        } else {
            format!("a 0 for the goal {goal} is no loss")
        };
        format!("it already has a {top}, so {meaning}; solve the game with the goal {}", 2 * top)
    })
}

/// What a row is to hold beside the values.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub explanation: bool,
    pub neighbours: bool,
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
    #[serde(flatten)]
    pub explanation: Option<Explanation>,
    #[serde(flatten)]
    pub neighbours: Option<Neighbours>,
}

impl QueryRow {
    pub fn new(identity: Identity, verdict: Verdict) -> Self {
        Self { identity, verdict, others: Vec::new(), explanation: None, neighbours: None }
    }

    /// For a position that no database covers.
    #[cfg(feature = "cli")]
    pub fn of_network(network: &Network, board: &Board, explains: bool, rankings: &Rankings) -> Result<Self> {
        let game = network.game();
        let EvalRow { valuation, next_tile, explanation, .. } =
            EvalRow::new(game, board, None, Some(network), explains, &|| false)?;
        let answer = BoundedAnswer {
            reachability: crate::rules::game::Reachability::Open,
            valuation: valuation.into(),
            source: super::Source::Search,
            large_tiles: Vec::new(),
            warnings: Vec::new(),
        };
        let verdict =
            Verdict { game: game.to_string(), answer, database: network.name().into(), hint: None, next_tile };
        Ok(Self { explanation, ..Self::new(Identity::new(board, rankings.of(board.size())), verdict) })
    }
}

/// A ranking for each size, made when first needed.
pub struct Rankings {
    max_tile: Option<u32>,
    by_size: BySize<Ranking>,
}

impl Rankings {
    pub fn new(max_tile: Option<u32>) -> Result<Self> {
        max_tile
            .map(|tile| crate::rules::game::exponent_of(tile.into()).map_err(|error| error.within("max_tile")))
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
    /// From a whole-game player, if no depth was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_tile: Option<NextTile>,
    /// For an estimate, how far it can be trusted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(flatten)]
    pub explanation: Option<Explanation>,
}

impl EvalRow {
    /// The row is meaningless once `is_over` is true.
    pub fn new(
        game: &Game,
        board: &Board,
        depth: Option<u32>,
        leaves: Option<&Network>,
        explains: bool,
        is_over: &dyn Fn() -> bool,
    ) -> Result<Self> {
        leaves.map_or(Ok(()), |network| network.check_fits(game))?;
        game.check_board(board)?;
        let (valuation, next_tile) = Valuation::estimate(game, board, depth, leaves, is_over)?;
        // A player may have chosen from its table, or by a search too deep to repeat for every move.
        let depth = depth.unwrap_or(super::next_tile::USUAL_DEPTH);
        let explain = || Explanation::of_search(game, board, valuation.best, depth, leaves, is_over);
        let explanation = explains.then(explain).transpose()?;
        Ok(Self { board: *board, valuation, next_tile, note: leaves.map(Network::caution), explanation })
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

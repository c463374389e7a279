//! A program written against the library of release b337308. **Never edit it:** if it stops compiling or passing, so
//! may a user's program. What a later release adds is checked in a file of its own.
//!
//! It names every export, signature, public field, variant and trait implementation. Most of it has only to compile.
//! `JsonSchema` is left out, as the library's documentation excludes it from the API.

// Signatures are spelled out in full, and a later deprecation is no break.
#![allow(clippy::type_complexity, deprecated)]

use serde::{Serialize, de::DeserializeOwned};
use std::{
    collections::BTreeMap,
    fmt::{Debug, Display},
    hash::Hash,
    ops::{Index, IndexMut, RangeInclusive},
    panic::{RefUnwindSafe, UnwindSafe},
    path::{Path, PathBuf},
    str::FromStr,
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};
use tb2048::{
    Answer, Board, BoardId, BoardReader, Control, Costly, Database, EnumerateOptions, Enumerated, Error, ErrorKind,
    Event, Game, GameOptions, Grade, GradeOptions, Info, Move, Moves, Notation, PlayOptions, Played, Player, Precision,
    Proof, Prover, Ranking, Reachability, Result, ScoreBin, Selection, Size, Slide, SolutionInfo, SolveOptions, Solved,
    Source, Stage, TileCounts, Valuation, ValueKind, enumerate, evaluate, grade, play, solve,
};

/// Compiles only if each of the types meets the bounds.
macro_rules! implement {
    ($($type:ty),+: $($bounds:tt)+) => {
        const _: fn() = || {
            fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

/// Compiles only if the type has these public fields, of exactly these types.
macro_rules! fields {
    ($type:ty { $($field:ident: $field_type:ty),+ $(,)? }) => {
        const _: fn(&mut $type) = |value| {
            $(let _: *mut $field_type = &raw mut value.$field;)+
        };
    };
}

/// Compiles only if the function has this signature.
macro_rules! signature {
    ($function:expr, $signature:ty) => {
        const _: $signature = $function;
    };
}

// Auto traits.
implement!(
    Answer, Board, BoardId, BoardReader, Control, Costly, Database, EnumerateOptions, Enumerated, Error, ErrorKind,
    Event, Game, GameOptions, Grade, GradeOptions, Info, Move, Moves, Notation, PlayOptions, Played, Precision, Proof,
    Prover, Ranking, Reachability, ScoreBin, Selection, Size, Slide, SolutionInfo, SolveOptions, Solved, Source, Stage,
    TileCounts, Valuation, ValueKind: Send + Sync + Unpin + Debug + 'static
);
implement!(
    Answer, Board, BoardId, BoardReader, Costly, Database, Enumerated, Error, ErrorKind, Event, Game, GameOptions,
    Grade, Info, Move, Moves, Notation, Played, Precision, Proof, Prover, Ranking, Reachability, ScoreBin, Selection,
    Size, Slide, SolutionInfo, Solved, Source, Stage, TileCounts, Valuation, ValueKind: UnwindSafe
);
implement!(
    Answer, Board, BoardId, BoardReader, Costly, Database, Enumerated, Error, ErrorKind, Event, Game, GameOptions,
    Grade, Info, Move, Moves, Notation, Played, Precision, Proof, Prover, Ranking, Reachability, ScoreBin, Selection,
    Size, Slide, SolutionInfo, Solved, Source, Stage, TileCounts, Valuation, ValueKind: RefUnwindSafe
);

// Other traits.
implement!(
    Answer, BoardReader, Control, EnumerateOptions, Enumerated, Error, Event, Game, GameOptions, Grade, GradeOptions,
    Info, PlayOptions, Played, Proof, Ranking, ScoreBin, Selection, SolutionInfo, SolveOptions, Valuation: Clone
);
implement!(
    Board, BoardId, Costly, ErrorKind, Move, Moves, Notation, Precision, Reachability, Size, Slide, Solved, Source,
    Stage, TileCounts, ValueKind: Copy
);
implement!(
    BoardReader, Control, EnumerateOptions, GradeOptions, Moves, PlayOptions, Precision, Selection, SolveOptions, Stage,
    TileCounts: Default
);
implement!(Answer, Game, GameOptions, Moves, Solved, Valuation: PartialEq);
implement!(BoardId, ErrorKind, Notation, Selection, Slide, Source, TileCounts, ValueKind: Eq);
implement!(Board, Move, Precision, Reachability, Size: Ord);
implement!(Board, BoardId, Move, Precision, Size: Hash);
implement!(Board, BoardId, Error, Game, Move, Precision, Reachability, Size: Display);
implement!(Board, Notation, Precision, Size: FromStr<Err = Error>);
implement!(
    Answer, Board, Costly, Enumerated, Grade, Info, Move, Moves, Played, Precision, Proof, Reachability, ScoreBin,
    SolutionInfo, Solved, Source, Stage, TileCounts, Valuation, ValueKind: Serialize
);
implement!(Move, Precision, Solved, TileCounts: DeserializeOwned);
implement!(Error: std::error::Error);
implement!(Moves: Index<Move, Output = Option<f64>> + IndexMut<Move>);
implement!(Reachability: From<bool>);
implement!(Precision: TryFrom<u32, Error = Error>);
implement!(u32: From<Precision>);
implement!(&dyn Player: Send + Sync);

// Fields.
fields!(Answer {
    reachability: Reachability,
    valuation: Valuation,
    source: Source,
    large_tiles: Vec<u32>,
    warnings: Vec<String>,
});
fields!(BoardReader { size: Option<Size>, exponents: bool, notation: Option<Notation> });
fields!(Control {
    threads: Option<usize>,
    memory: Option<u64>,
    stop: Arc<AtomicBool>,
    observer: Option<Arc<dyn Fn(Event) + Send + Sync>>,
});
fields!(Costly { board: Board, played: Move, best: Move, chance: f64, cost: f64 });
fields!(EnumerateOptions {
    selection: Selection,
    max_tile: Option<u32>,
    depth: Option<u32>,
    effort: Option<u64>,
    job: Option<(u64, u64)>,
    precision: Option<Precision>,
    control: Control,
});
fields!(Enumerated { tiles: Vec<TileCounts>, shards: u64, shards_written: u64 });
fields!(GameOptions {
    size: Size,
    four_chance: f64,
    goal: Option<u32>,
    budget: Option<usize>,
    walls: u16,
    from: Vec<Board>,
    after: Vec<Board>,
    any_arrangement: bool,
    keep: Vec<u16>,
    goal_cells: Option<u16>,
    extra_sum: Option<u32>,
});
fields!(Grade {
    value: f64,
    optimal: f64,
    exact: bool,
    games: Option<u64>,
    interval: Option<[f64; 2]>,
    loss: f64,
    accuracy: f64,
    by_progress: Vec<Stage>,
    costliest: Vec<Costly>,
});
fields!(GradeOptions { games: Option<u64>, seed: u64, control: Control });
fields!(Info {
    game: String,
    fingerprint: String,
    complete: bool,
    solution: Option<SolutionInfo>,
    unfinished_solve: Option<String>,
    tiles: Vec<TileCounts>,
});
fields!(Moves { left: Option<f64>, right: Option<f64>, up: Option<f64>, down: Option<f64> });
fields!(PlayOptions { games: u64, seed: u64, control: Control });
fields!(Played {
    games: u64,
    mean_score: f64,
    interval: [f64; 2],
    deviation: f64,
    mean_moves: f64,
    won: Option<f64>,
    top_tiles: BTreeMap<u32, f64>,
    histogram: Vec<ScoreBin>,
});
fields!(Proof { reachability: Reachability, reason: String, witness: Option<Vec<Board>> });
fields!(ScoreBin { from: u64, to: u64, top_tiles: BTreeMap<u32, u64> });
fields!(Slide { afterstate: Board, score: u32 });
fields!(SolutionInfo {
    solved: Solved,
    value_kind: ValueKind,
    precision: Precision,
    error_bound: f64,
    layers: usize,
    bytes: u64,
});
fields!(SolveOptions { precision: Option<Precision>, checkpoint_interval: Duration, control: Control });
fields!(Solved { value: f64, positions: u64, lost: u64, afterstates: u64, top_tile: u32 });
fields!(Stage { progress: u32, accuracy: f64, loss: f64, relative_loss: f64, alive: f64 });
fields!(TileCounts { t: usize, boards: u64, reachable: u64, unreachable: u64, open: u64, reachable_classes: u64 });
fields!(Valuation {
    value: f64,
    value_kind: ValueKind,
    depth: Option<u32>,
    best: Option<Move>,
    best_moves: Vec<Move>,
    moves: Moves,
});

// Functions.
signature!(evaluate, fn(&Game, &Board, u32) -> Result<Moves>);
signature!(grade, fn(&Database, &dyn Player, &GradeOptions) -> Result<Grade>);
signature!(play, fn(&Game, &dyn Player, &PlayOptions) -> Result<Played>);
signature!(Board::new, fn(Size, &[u8]) -> Result<Board>);
signature!(Board::size, fn(&Board) -> Size);
signature!(Board::exponents, fn(&Board) -> &[u8]);
signature!(Board::tile_sum, fn(&Board) -> u32);
signature!(Board::top_tile, fn(&Board) -> u32);
signature!(BoardId::of, fn(&Board) -> Result<BoardId>);
signature!(BoardId::parse, fn(&str, Size) -> Result<BoardId>);
signature!(BoardId::board, fn(&BoardId) -> Board);
signature!(BoardId::tiles, fn(&BoardId) -> usize);
signature!(BoardId::global_id, fn(&BoardId) -> u32);
signature!(BoardId::local_id, fn(&BoardId) -> String);
signature!(BoardReader::read, fn(&BoardReader, &str) -> Result<Board>);
signature!(Database::game, fn(&Database) -> &Game);
signature!(Database::path, fn(&Database) -> &Path);
signature!(Database::info, fn(&Database) -> Result<Info>);
signature!(Database::query, fn(&Database, &Board) -> Result<Answer>);
signature!(Database::query_afterstate, fn(&Database, &Board) -> Result<Answer>);
signature!(Database::reachability, fn(&Database, &Board) -> Result<Reachability>);
signature!(Database::move_values, fn(&Database, &[Board]) -> Result<Vec<Moves>>);
signature!(Database::preload, fn(&Database, &Control) -> Result<()>);
signature!(Error::kind, fn(&Error) -> ErrorKind);
signature!(Game::new, fn(GameOptions) -> Result<Game>);
signature!(Game::plain, fn(Size) -> Game);
signature!(Game::options, fn(&Game) -> &GameOptions);
signature!(Game::size, fn(&Game) -> Size);
signature!(Game::fingerprint, fn(&Game) -> u64);
signature!(Game::slide, fn(&Game, &Board, Move) -> Option<Slide>);
signature!(Game::is_won, fn(&Game, &Board) -> bool);
signature!(GameOptions::new, fn(Size) -> GameOptions);
signature!(GameOptions::from_toml, fn(&str) -> Result<GameOptions>);
signature!(GameOptions::formation, fn(&str) -> Option<GameOptions>);
signature!(Prover::new, fn(&Game) -> Prover);
signature!(Prover::prove, fn(&Prover, &Board, u64) -> Result<Proof>);
signature!(Ranking::new, fn(Size) -> Ranking);
signature!(Ranking::with_max_tile, fn(Size, u32) -> Result<Ranking>);
signature!(Ranking::size, fn(&Ranking) -> Size);
signature!(Ranking::max_tile, fn(&Ranking) -> u32);
signature!(Ranking::count, fn(&Ranking) -> u128);
signature!(Ranking::rank, fn(&Ranking, &Board) -> Option<u128>);
signature!(Ranking::unrank, fn(&Ranking, u128) -> Result<Board>);
signature!(Size::new, fn(usize, usize) -> Result<Size>);
signature!(Size::rows, fn(Size) -> usize);
signature!(Size::columns, fn(Size) -> usize);
signature!(Size::cells, fn(Size) -> usize);

/// The functions that take an `impl Trait` must take any such type, and not only a particular one.
fn generic_functions<P: AsRef<Path>, M: Into<String>>() {
    let _: fn(&Game, P, &SolveOptions) -> Result<Solved> = solve;
    let _: fn(&Game, P, &EnumerateOptions) -> Result<Enumerated> = enumerate;
    let _: fn(P) -> Result<Database> = Database::open;
    let _: fn(ErrorKind, M) -> Error = Error::new;
}
signature!(generic_functions::<PathBuf, String>, fn());

/// A returned iterator shows its auto traits too.
trait Portable<T>: Iterator<Item = T> + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T, I: Iterator<Item = T> + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Portable<T> for I {}

fn legal(moves: Moves) -> impl Portable<(Move, f64)> + 'static {
    Moves::legal(moves)
}

fn spawns<'a>(game: &'a Game, afterstate: &'a Board) -> impl Portable<(Board, f64)> + 'a {
    Game::spawns(game, afterstate)
}

// `Result` is the standard one, and its error type can be chosen.
signature!(|result| result, fn(Result<u8>) -> std::result::Result<u8, Error>);
signature!(|result| result, fn(Result<u8, String>) -> std::result::Result<u8, String>);

// Variants.
signature!(Selection::Tiles, fn(RangeInclusive<usize>) -> Selection);
signature!(Selection::GlobalIds, fn(RangeInclusive<u32>) -> Selection);
signature!(Selection::Ranks, fn(RangeInclusive<u128>) -> Selection);
signature!(Event::Note, fn(String) -> Event);
const _: fn(Event) -> Option<(&'static str, u64, u64)> = |event| match event {
    Event::Progress { stage, done, total, .. } => Some((stage, done, total)),
    _ => None,
};

// These two enums and this struct are exhaustive, so nothing may be added to them.
const _: fn(Move) = |direction| match direction {
    Move::Left | Move::Right | Move::Up | Move::Down => {}
};
const _: fn(Reachability) = |reachability| match reachability {
    Reachability::Unreachable | Reachability::Open | Reachability::Reachable => {}
};
const ONLY_UP: Moves = Moves { left: None, right: None, up: Some(1.0), down: None };

#[test]
fn variants_keep_their_numbers() {
    use ErrorKind::{Damaged, DoesNotFit, Invalid, Io, NotCovered, Stopped, Unsupported};
    let kinds = [Io, Damaged, Unsupported, Invalid, DoesNotFit, NotCovered, Stopped];
    assert_eq!(kinds.map(|kind| kind as u8), [0, 1, 2, 3, 4, 5, 6]);

    const ALL: [Move; 4] = Move::ALL;
    assert_eq!(ALL, [Move::Left, Move::Right, Move::Up, Move::Down]);
    assert_eq!(ALL.map(|direction| direction as u8), [0, 1, 2, 3]);
    assert_eq!([Reachability::Unreachable as u8, Reachability::Open as u8, Reachability::Reachable as u8], [0, 1, 2]);
    assert_eq!([Precision::Bits16 as u8, Precision::Bits32 as u8, Precision::Bits64 as u8], [16, 32, 64]);
    assert_eq!([ValueKind::Score as u8, ValueKind::Chance as u8, ValueKind::Depth as u8], [0, 1, 2]);
    assert_eq!([Source::Catalog as u8, Source::Solution as u8, Source::Search as u8], [0, 1, 2]);
    assert_eq!([Notation::Hex as u8, Notation::Bitboard as u8], [0, 1]);
    assert_eq!(Selection::default(), Selection::All);
}

/// Implements only what a player must.
struct FirstLegal;

impl Player for FirstLegal {
    fn choose(&self, game: &Game, position: &Board, _seed: u64) -> Result<Move> {
        let legal = Move::ALL.into_iter().find(|&direction| game.slide(position, direction).is_some());
        legal.ok_or_else(|| Error::new(ErrorKind::Invalid, "the game is over"))
    }
}

/// Overrides everything that a player may, and borrows, as a player need not be `'static`.
struct Borrowing<'a>(&'a dyn Player);

impl Player for Borrowing<'_> {
    fn choose(&self, game: &Game, position: &Board, seed: u64) -> Result<Move> {
        self.0.choose(game, position, seed)
    }

    fn plan(&self, game: &Game, position: &Board, seed: u64) -> Result<Vec<Move>> {
        self.0.plan(game, position, seed)
    }

    fn policy(&self, game: &Game, positions: &[Board]) -> Result<Vec<[f64; 4]>> {
        self.0.policy(game, positions)
    }

    fn policy_seconds(&self) -> Option<f64> {
        self.0.policy_seconds()
    }

    fn is_symmetric(&self) -> bool {
        self.0.is_symmetric()
    }
}

#[test]
fn a_game_is_solved_queried_and_played() -> Result<(), Box<dyn std::error::Error>> {
    let mut options = GameOptions::new("2x3".parse()?);
    options.goal = Some(64);
    let game = Game::new(options)?;
    let folder = tempfile::tempdir()?;
    let solved = solve(&game, folder.path(), &SolveOptions::default())?;
    assert!((solved.value - 0.939264).abs() < 1e-6);

    let database = Database::open(folder.path())?;
    let position: Board = "4 8 8 / 2 8 16".parse()?;
    let answer = database.query(&position)?;
    assert_eq!(answer.valuation.best, Some(Move::Right));
    assert_eq!(answer.source, Source::Solution);
    assert_eq!(database.info()?.solution.map(|info| info.solved), Some(solved));

    // A move is worth the mean of the positions that follow it.
    let slide = game.slide(&position, Move::Right).ok_or("right is legal")?;
    let mut mean = 0.0;
    for (next, chance) in spawns(&game, &slide.afterstate) {
        mean += chance * database.query(&next)?.valuation.value;
    }
    assert!((mean - answer.valuation.value).abs() < 1e-6);
    assert_eq!(legal(ONLY_UP).collect::<Vec<_>>(), [(Move::Up, 1.0)]);

    let graded = grade(&database, &Borrowing(&FirstLegal), &GradeOptions::default())?;
    assert!(graded.exact && graded.value < graded.optimal);
    Ok(())
}

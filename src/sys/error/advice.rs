//! What would help, as data. The words here suit any caller; a front end that has a flag or a parameter for the
//! remedy names it instead (`cli/advice.rs`, `api/advice.rs`, `python/advice.rs`).

use super::Task;
use std::{fmt, path::PathBuf};

/// Puts advice in one front end's terms. It gives no words for what its user cannot act on.
pub type Adviser = fn(&Advice) -> String;

/// A remedy for an error or a warning.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "front ends give some of it"))]
pub enum Advice {
    // Databases.
    Repair,
    Upgrade,
    /// The folder holds something else.
    OtherFolder,
    /// The path is a file, or a folder of other files.
    EmptyFolder,
    MakeDatabase,
    MakeCatalog,
    SeeInfo(PathBuf),
    /// Words such as "to finish it, run", and the build that they speak of.
    Run(String, Task),

    // Resources.
    FreeDisk,
    FreeDiskForSavedWork,
    /// There was no room for a checkpoint.
    FreeDiskForLostWork,
    /// The job stopped with its work saved.
    Continue,
    MoreMemory {
        mebibytes: u64,
    },
    /// A game is too large to solve.
    SmallerGame,
    /// A board is too far from any table.
    DepthValue,
    /// A game, named by these arguments, is too large for an exact catalog.
    DepthCatalog(String),
    /// A catalog is too large for the disk.
    SmallerShare {
        most_tiles: usize,
        jobs: f64,
    },

    /// The lane engine would fit the memory.
    UseLanes,
    /// The work needs values that a thin table leaves out.
    UseWholeTable,
    /// A caller that takes only exact values met some bounds.
    AskForBounds,
    /// The bound on the disk is too tight.
    MoreDisk,

    // Games.
    AddGoal,
    /// A start has tiles too great for the solver.
    ReadAsLarge,
    /// A start already holds the goal.
    GreaterGoal,

    // Boards.
    ReadAsExponents,
    ReadAsTiles,
    /// The two boards that `0x…` can be.
    ChooseNotation {
        hex: String,
        bitboard: String,
    },
    /// Cells make no square.
    SplitRows,
    /// Lines make boards in more than one way.
    SplitBoards,
    /// Lines make one board or another.
    ChooseSize,
    NameBigTiles,

    // Players.
    /// The optimal player lacks the solution of this game.
    NameSolution(String),
    /// A player, and its game, that must be trained first.
    Train {
        player: String,
        game: String,
    },
    MakePlayer,
    MakeNetwork,
    /// A database's copy of its network is lost.
    RestoreNetwork,
    /// A training run cannot go on from the checkpoint that is there.
    DeleteCheckpoint,
}

impl Advice {
    /// What joins the advice to its problem.
    pub(super) fn separator(&self) -> &'static str {
        match self {
            Self::ChooseNotation { .. } | Self::NameSolution(_) | Self::Train { .. } => ": ",
            _ => "; ",
        }
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Repair => write!(f, "a repair of the database rebuilds it"),
            Self::Upgrade => write!(f, "upgrade tb2048"),
            Self::OtherFolder => write!(f, "choose another folder"),
            Self::EmptyFolder => write!(f, "choose a new or empty folder"),
            Self::MakeDatabase => write!(f, "a solve or an enumeration makes one"),
            Self::MakeCatalog => write!(f, "an enumeration builds one"),
            Self::SeeInfo(folder) => write!(f, "the info of {} says what it holds", folder.display()),
            Self::Run(words, task) => write!(f, "{words}: {task}"),
            Self::FreeDisk => write!(f, "free some space and run it again"),
            Self::FreeDiskForSavedWork => write!(f, "the work is saved, so {}", Self::FreeDisk),
            Self::FreeDiskForLostWork => write!(f, "the work since the last checkpoint is lost; {}", Self::FreeDisk),
            Self::Continue => write!(f, "run it again to continue"),
            Self::MoreMemory { mebibytes } => write!(f, "run it again with a memory bound of {mebibytes} MiB or more"),
            Self::SmallerGame => write!(f, "a goal, a tile budget or a given start makes a game smaller"),
            Self::DepthValue => write!(f, "a search to a fixed depth gives a depth value"),
            Self::DepthCatalog(_) => {
                write!(f, "exact values need the game solved, which is out of reach. Try a depth, or a tile budget")
            }
            Self::SmallerShare { most_tiles, jobs } => {
                write!(f, "try at most {most_tiles} tiles, a range of ranks, or one of {jobs:.0} shares at a time")
            }
            Self::UseLanes => write!(f, "the lane engine does that"),
            Self::UseWholeTable => write!(f, "use the game's whole table"),
            Self::AskForBounds => write!(f, "a query for bounds says what is known"),
            Self::MoreDisk => write!(f, "run it again with a greater bound on the disk"),
            Self::AddGoal => write!(f, "add one, such as 128"),
            Self::ReadAsLarge => write!(f, "write the top tiles as large ones, with x"),
            Self::GreaterGoal => write!(f, "choose a greater goal, or write its top tiles as large ones, with x"),
            Self::ReadAsExponents => write!(f, "if these are exponents, have them read as exponents"),
            Self::ReadAsTiles => write!(f, "if these are tile values, do not have them read as exponents"),
            Self::ChooseNotation { hex, bitboard } => {
                write!(f, "in the hex notation it is {hex}, and in the bitboard notation it is {bitboard}")
            }
            Self::SplitRows => write!(f, "split the rows with `/`, or give the size"),
            Self::SplitBoards => write!(f, "give the size, or leave a blank line between boards"),
            Self::ChooseSize => write!(f, "give the size"),
            Self::NameBigTiles => write!(f, "give their values in that order"),
            Self::NameSolution(game) => write!(f, "solve {game}, or name its folder"),
            Self::Train { .. } => write!(f, "train it, and then pass its file"),
            Self::MakePlayer => write!(f, "training makes one"),
            Self::MakeNetwork => {
                write!(
                    f,
                    "`tb2048 train GAME --player ntuple` makes a network, and `--player tables` a whole-game player"
                )
            }
            Self::RestoreNetwork => write!(f, "enumerating again with the same network restores it"),
            Self::DeleteCheckpoint => write!(f, "delete it to start over, or write another file"),
        }
    }
}

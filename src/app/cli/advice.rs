//! The library's advice in the command line's terms: its flags and its commands.

use crate::sys::error::{Advice, Error, Task};

/// An error's whole message.
pub fn message(error: &Error) -> String {
    error.explain(advise)
}

pub fn advise(advice: &Advice) -> String {
    match advice {
        Advice::Repair => "`tb2048 verify DIR --repair` rebuilds it".into(),
        Advice::Upgrade | Advice::UseWholeTable | Advice::MakeNetwork | Advice::DeleteCheckpoint => advice.to_string(),
        Advice::OtherFolder | Advice::EmptyFolder => format!("{advice} with -o"),
        Advice::MakeDatabase => "`tb2048 solve` or `tb2048 enumerate` makes one".into(),
        Advice::MakeCatalog => "`tb2048 enumerate` builds one".into(),
        Advice::SeeInfo(folder) => format!("`tb2048 info {}` says what it holds", Task::shell_word(folder)),
        Advice::Run(words, task) => format!("{words}: {}", task.command_line()),
        Advice::FreeDisk => "free some space and run the same command again".into(),
        Advice::FreeDiskForSavedWork => format!("the work is saved, so {}", advise(&Advice::FreeDisk)),
        Advice::FreeDiskForLostWork => {
            format!("the work since the last checkpoint is lost; {}", advise(&Advice::FreeDisk))
        }
        Advice::Continue => "run the same command again to continue".into(),
        Advice::MoreMemory { mebibytes } => format!("run it again with --memory {mebibytes}M or more"),
        Advice::SmallerGame => "--goal, --budget or --from makes a game smaller".into(),
        Advice::DepthValue => "`tb2048 eval BOARD --depth 3` gives a depth value".into(),
        Advice::DepthCatalog(game) => format!(
            "exact values need the game solved, which is out of reach. \
             Try `tb2048 enumerate {game} --tiles 2-5 --depth 2`, or a game with a tile budget, such as --budget 6"
        ),
        Advice::SmallerShare { most_tiles, jobs } => {
            format!("try --tiles 2-{most_tiles}, a range of --ranks, or one share at a time with --job 0/{jobs:.0}")
        }
        Advice::UseLanes => "--engine lanes does that".into(),
        Advice::AskForBounds => "`tb2048 query` gives its bounds".into(),
        Advice::MoreDisk => "run it again with a greater --disk, or thin the table more".into(),
        Advice::RestoreNetwork => "`tb2048 enumerate` with the same --leaves restores it".into(),
        Advice::AddGoal => "add one, such as --goal 128".into(),
        Advice::ReadAsLarge => "read the top tiles as large with --large".into(),
        Advice::GreaterGoal => "choose a greater goal, or read its top tiles as large with --large".into(),
        Advice::ReadAsExponents => "if these are exponents, add --exponents".into(),
        Advice::ReadAsTiles => "if these are tile values, leave out --exponents".into(),
        Advice::ChooseNotation { hex, bitboard } => {
            format!("with --notation hex it is {hex}, and with --notation bitboard it is {bitboard}")
        }
        Advice::SplitRows => "split the rows with `/`, or give --size".into(),
        Advice::SplitBoards => "give --size, or leave a blank line between boards".into(),
        Advice::ChooseSize => "say which with --size".into(),
        Advice::NameBigTiles => format!("{advice}, as in --big 16384,8192"),
        Advice::NameSolution(game) => format!("run `tb2048 solve {game}`, or name its folder with --database"),
        Advice::Train { player, game } => {
            format!("run `tb2048 train {game} --player {player} -o {player}.json`, and then pass that file")
        }
        Advice::MakePlayer => "`tb2048 train` makes one".into(),
    }
}

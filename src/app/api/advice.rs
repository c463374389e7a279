//! The library's advice in the API's terms.
//!
//! It names only parameters that the route takes. Where nothing that a client can send would help, it gives the whole
//! command to run beside the server, never a flag alone.

use crate::sys::error::{Advice, Task};

pub fn advise_on_page(advice: &Advice) -> String {
    match advice {
        Advice::ReadAsExponents => "if these are exponents, tick “Numbers are exponents”".into(),
        Advice::ReadAsTiles => "if these are tile values, untick “Numbers are exponents”".into(),
        Advice::ChooseNotation { hex, bitboard } => {
            format!("it is {hex} from the top left, or {bitboard} from the bottom right; choose under “How to read it”")
        }
        Advice::SplitRows => "split the rows with `/`, or choose the size under “Game”".into(),
        Advice::SplitBoards => "choose the size under “Game”, or leave a blank line between boards".into(),
        Advice::ChooseSize => "choose the size under “Game”".into(),
        Advice::NameBigTiles => format!("{advice} under “How to read it”"),
        Advice::DepthValue => "the values shown look three moves ahead".into(),
        _ => advise(advice),
    }
}

/// For a route that reads its board from the parameters.
pub fn advise(advice: &Advice) -> String {
    match advice {
        Advice::ReadAsExponents => "if these are exponents, add the parameter exponents=true".into(),
        Advice::ReadAsTiles => "if these are tile values, leave out the parameter exponents".into(),
        Advice::ChooseNotation { hex, bitboard } => {
            format!("with notation=hex it is {hex}, and with notation=bitboard it is {bitboard}")
        }
        Advice::SplitRows => "split the rows with `/`, or give the parameter size".into(),
        Advice::SplitBoards => "give the parameter size, or leave a blank line between boards".into(),
        Advice::ChooseSize => "say which with the parameter size".into(),
        Advice::NameBigTiles => format!("{advice}, as in big=16384,8192"),
        Advice::DepthValue => "/api/eval with depth=3 gives a depth value".into(),

        Advice::Run(words, task) => format!("{words}: {}", task.command_line()),
        Advice::Repair => "`tb2048 verify DIR --repair` rebuilds it".into(),
        Advice::MakeDatabase => "`tb2048 solve` or `tb2048 enumerate` makes one".into(),
        Advice::MakeCatalog => "`tb2048 enumerate` builds one".into(),
        Advice::SeeInfo(folder) => format!("`tb2048 info {}` says what it holds", Task::shell_word(folder)),

        // The rest is about builds and players, and the library's own words name no flag.
        _ => advice.to_string(),
    }
}

/// For a route that reads a file, and so takes neither `exponents` nor `notation`.
pub fn advise_on_upload(advice: &Advice) -> String {
    match advice {
        Advice::ReadAsExponents => "if these are exponents, write them as tile values".into(),
        Advice::ChooseNotation { hex, bitboard } => format!("write it as {hex} or as {bitboard}"),
        _ => advise(advice),
    }
}

/// For a site, whose visitor has no command line, and does not look after its tables.
#[cfg(target_family = "wasm")]
pub fn advise_visitor(advice: &Advice) -> String {
    match advice {
        Advice::ReadAsExponents
        | Advice::ReadAsTiles
        | Advice::ChooseNotation { .. }
        | Advice::SplitRows
        | Advice::SplitBoards
        | Advice::ChooseSize
        | Advice::NameBigTiles => advise_on_page(advice),
        _ => String::new(),
    }
}

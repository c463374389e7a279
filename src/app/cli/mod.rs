//! The command line: one short file a command.
//!
//! Results go to standard output, and everything else to standard error. The exit code follows the error's kind.

mod advice;
mod analyze;
mod boards;
mod bounds;
mod enumerate;
mod eval;
mod explain;
mod export;
mod find;
mod formations;
mod game;
mod grade;
mod info;
pub(crate) mod job;
mod leaves;
mod output;
mod pack;
mod play;
mod progress;
mod query;
mod rank;
mod ranks;
mod reach;
mod review;
mod review_games;
mod review_text;
mod rows;
mod schemas;
mod search;
mod serve;
mod site;
mod solve;
mod thin;
mod train;
mod train_network;
mod train_whole_game;
mod verify;

use crate::sys::error::{Error, ErrorKind};
use clap::{CommandFactory, Parser, Subcommand};
use output::Output;
use progress::{Silence, Watch};
use std::ffi::OsString;
use std::{io::Write, process::ExitCode};

/// A tablebase for the game 2048: board IDs, reachability and exact expectimax values.
#[derive(Parser)]
#[command(
    name = "tb2048",
    version,
    after_help = "Start with: tb2048 enumerate 3x3 && tb2048 query 3x3.tb \"8 4 . / . . . / . . 2\""
)]
struct Arguments {
    /// Write one JSON object a line
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Solve a game exactly
    Solve(solve::Arguments),
    /// Make a smaller table from a whole one
    Thin(thin::Arguments),
    /// Make one file of a database, which every command reads in place
    Pack(pack::Arguments),
    /// Stream boards in ID order into a catalog of reachability and values
    Enumerate(enumerate::Arguments),
    /// Show a board's reachability, its value and the value of each move
    Query(query::Arguments),
    /// List, rank or count the boards that pass some filters
    Find(find::Arguments),
    /// Search a board to a fixed depth, with no database
    Eval(eval::Arguments),
    /// Give a board's ID and rank
    Rank(rank::RankArguments),
    /// Give the board with an ID or a rank
    Unrank(rank::UnrankArguments),
    /// Decide whether a board can occur in play, with no database
    Reach(reach::Arguments),
    /// Show what a database holds, and what it lacks
    Info(info::Arguments),
    /// Check a database, and repair it
    Verify(verify::Arguments),
    /// Write a solution or a catalog as CSV, JSON Lines, Parquet or NumPy
    Export(export::Arguments),
    /// Compute exact statistics of solved games
    Analyze(analyze::Arguments),
    /// Give the closed-form bounds on tiles and scores
    Bounds(bounds::Arguments),
    /// Find where a game was lost, or the mistakes that recur in a folder of games
    Review(review::Arguments),
    /// Let a player play seeded games
    Play(play::Arguments),
    /// Train a player, and save it as a file
    Train(train::Arguments),
    /// Measure a player against perfect play
    Grade(grade::Arguments),
    /// Explore boards and databases in a browser
    Serve(serve::Arguments),
    /// Write the page and some databases as a folder for any static host
    Site(site::Arguments),
    /// List the named formations
    Formations,
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the JSON Schemas and the OpenAPI description
    #[command(hide = true)]
    Schemas(schemas::Arguments),
}

impl Command {
    /// `None` for a command that is meant to run on in silence.
    fn silence(&self) -> Option<Silence> {
        match self {
            Self::Serve(_) => None,
            Self::Query(_) | Self::Eval(_) | Self::Rank(_) | Self::Unrank(_) | Self::Reach(_) | Self::Review(_) => {
                Some(Silence::WorkOrWaiting)
            }
            Self::Find(_) | Self::Export(_) => Some(Silence::WorkOrWaiting),
            _ => Some(Silence::Work),
        }
    }
}

/// Why a command ended early.
enum Failure {
    Error(Error),
    /// Already told to the user, row by row.
    Reported(ErrorKind),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        output_error(error).into()
    }
}

fn output_error(error: std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("standard output: {error}")).caused_by(error)
}

type CommandResult = Result<(), Failure>;

fn run(command: Command, out: &mut Output) -> CommandResult {
    match command {
        Command::Solve(arguments) => solve::run(arguments, out),
        Command::Thin(arguments) => thin::run(arguments, out),
        Command::Pack(arguments) => pack::run(arguments, out),
        Command::Enumerate(arguments) => enumerate::run(arguments, out),
        Command::Query(arguments) => query::run(arguments, out),
        Command::Find(arguments) => find::run(arguments, out),
        Command::Eval(arguments) => eval::run(arguments, out),
        Command::Rank(arguments) => rank::rank(arguments, out),
        Command::Unrank(arguments) => rank::unrank(arguments, out),
        Command::Reach(arguments) => reach::run(arguments, out),
        Command::Info(arguments) => info::run(arguments, out),
        Command::Verify(arguments) => verify::run(arguments, out),
        Command::Export(arguments) => export::run(arguments, out),
        Command::Analyze(arguments) => analyze::run(arguments, out),
        Command::Bounds(arguments) => bounds::run(arguments, out),
        Command::Review(arguments) => review::run(arguments, out),
        Command::Play(arguments) => play::run(arguments, out),
        Command::Train(arguments) => train::run(arguments, out),
        Command::Grade(arguments) => grade::run(arguments, out),
        Command::Serve(arguments) => serve::run(arguments, out),
        Command::Site(arguments) => site::run(arguments, out),
        Command::Formations => formations::run(out),
        Command::Schemas(arguments) => schemas::run(arguments),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "tb2048", &mut script);
            Ok(out.write_all(&script)?)
        }
    }
}

/// Runs the `tb2048` binary.
pub fn main() -> ExitCode {
    ExitCode::from(run_command(std::env::args_os()))
}

/// The first word is the program's name. Returns the exit code.
pub(crate) fn run_command(words: impl Iterator<Item = OsString>) -> u8 {
    let Arguments { json, command } = Arguments::parse_from(words.map(boards::shielded));
    crate::sys::platform::share_one_arena_if_limited();
    crate::sys::platform::signals::survive_file_size_limit();

    let mut out = Output::new(json);
    let watch = command.silence().map(Watch::start);
    let outcome = run(command, &mut out);
    drop(watch);

    let flushed = out.flush().map_err(Failure::from);
    let kind = match outcome.and(flushed) {
        Ok(()) => return 0,
        Err(Failure::Reported(kind)) => kind,
        Err(Failure::Error(error)) if out.is_closed && error.kind() == ErrorKind::Io => return 0,
        Err(Failure::Error(error)) => {
            report(&error);
            error.kind()
        }
    };
    exit_code(kind)
}

fn report(error: &Error) {
    output::warn(format_args!("error: {}", advice::message(error)));
}

fn exit_code(kind: ErrorKind) -> u8 {
    match kind {
        ErrorKind::Io | ErrorKind::Damaged | ErrorKind::Unsupported => 1,
        ErrorKind::Invalid | ErrorKind::DoesNotFit => 2,
        ErrorKind::NotCovered => 3,
        // EX_TEMPFAIL: try again.
        ErrorKind::Stopped => 75,
    }
}

//! `play`: lets a player play seeded games. Equal seeds give equal results and replays, whatever the threads.

use super::{
    CommandResult,
    game::GameArguments,
    job::JobArguments,
    leaves::LeavesArguments,
    output::{Output, field, paragraphs, percent, table},
};
use crate::play::players::{self, Ending, PlayOptions, Played, Reached};
use crate::query::analysis::{charts::tile_colour, report};
use crate::query::casting::{Cast, Casting};
use crate::rules::notation::csv_form;
use crate::storage::Folder;
use crate::storage::container::{
    atomic::{self, AtomicFile},
    output,
};
use crate::sys::control::Job;
use crate::sys::error::{AtPath, Result};
use crate::sys::units::roughly;
use crate::{Board, Database, Game, Move};
use schemars::JsonSchema;
use serde::Serialize;
use std::{
    io::{IsTerminal, Write},
    path::{Path, PathBuf},
    time::Instant,
};

/// The characters of the histogram's longest bar.
const BAR_WIDTH: u64 = 50;
const PATTERNS: [&str; 4] = ["█", "▒", "▓", "░"];

#[derive(clap::Args)]
pub struct Arguments {
    /// random, snake, survival, weights, genetic, optimal, ntuple, tables, a file from `train`, or the solution of another game
    #[arg(long, value_name = "NAME")]
    player: String,
    /// The number of games
    #[arg(long, value_name = "N", default_value_t = 100)]
    games: u64,
    /// Equal seeds give equal games
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Save each game in this folder, as a list of boards
    #[arg(long, value_name = "DIR")]
    replays: Option<PathBuf>,
    /// Also write the histogram as an HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    setting: PlayerArguments,
    #[command(flatten)]
    job: JobArguments,
}

/// A game, and what its players may need.
#[derive(clap::Args)]
pub struct PlayerArguments {
    /// How many moves a player looks at [default: 2 for `weights`, and 1 for a network; a whole-game player chooses]
    #[arg(long, value_name = "D")]
    depth: Option<u32>,
    #[command(flatten)]
    leaves: LeavesArguments,
    /// The solution that `optimal` follows [default: the game's usual folder], or the databases of `tables`
    #[arg(long, value_name = "DIR")]
    database: Option<PathBuf>,
    #[command(flatten)]
    game: GameArguments,
}

impl PlayerArguments {
    /// The game, and its database if `player` needs one and there is one.
    pub fn open(&self, player: &str) -> Result<(Game, Option<Database>)> {
        let game = self.game.game()?;
        if !player.eq_ignore_ascii_case("optimal") {
            return Ok((game, None));
        }
        let usual_folders = [PathBuf::from(&self.game.game), game.folder_name().into()];
        let usual = usual_folders.into_iter().find(|path| Folder::is_database(path));
        let database = self.database.clone().or(usual).map(Database::open).transpose()?;
        Ok((game, database))
    }

    pub fn cast<'a>(&'a self, name: &'a str, game: &'a Game, solution: Option<&'a Database>) -> Result<Cast<'a>> {
        let leaves = self.leaves.leaves.as_deref();
        Casting { name, game, depth: self.depth, leaves, solution, tables: self.database.as_deref() }.cast()
    }
}

#[derive(Serialize, JsonSchema)]
pub struct PlayReport {
    game: String,
    player: String,
    seed: u64,
    #[serde(flatten)]
    played: Played,
    /// On all threads together.
    moves_per_second: f64,
    /// For a network, the mean score that it expected.
    #[serde(skip_serializing_if = "Option::is_none")]
    estimate: Option<f64>,
}

/// Each top tile has a pattern, and on a terminal a colour too.
fn mark(tile: u32, width: usize) -> String {
    let pattern = PATTERNS[tile.max(1).ilog2() as usize % PATTERNS.len()].repeat(width);
    let (red, green, blue) = tile_colour(tile);
    let is_coloured = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    if is_coloured { format!("\x1b[38;2;{red};{green};{blue}m{pattern}\x1b[0m") } else { pattern }
}

fn summary(PlayReport { game, player, played, moves_per_second, estimate, .. }: &PlayReport) -> Vec<String> {
    let [low, high] = played.interval;
    let interval = if played.games > 1 { format!("(95% interval {low:.1} to {high:.1})") } else { String::new() };
    let mut lines = vec![
        field("game", game),
        field("player", player),
        field("games", played.games),
        field("mean score", format_args!("{:.1}  {interval}", played.mean_score)),
        field("mean moves", format_args!("{:.1}", played.mean_moves)),
        field("speed", format_args!("{} moves a second", roughly(*moves_per_second))),
    ];
    if let Some(estimate) = estimate {
        lines.push(field("estimate", format_args!("~{estimate:.1}  what the network expected")));
    }
    if let Some(won) = played.won {
        lines.push(field("won", percent(won)));
    }
    lines
}

pub fn top_tiles_table(played: &Played) -> Vec<String> {
    let row = |((&tile, &share), reached): ((&u32, &f64), &Reached)| {
        let [low, high] = reached.interval.map(percent);
        vec![tile.to_string(), percent(share), percent(reached.share), format!("{low} to {high}"), mark(tile, 2)]
    };
    let rows = played.top_tiles.iter().zip(played.reached.values()).map(row);
    table(&["top tile", "games", "made it", "95% interval", ""], rows)
}

fn histogram(played: &Played) -> Vec<String> {
    let tallest = played.histogram.iter().map(|bin| bin.top_tiles.values().sum()).max().unwrap_or(1);
    let mut rows = Vec::new();
    for bin in &played.histogram {
        let mut bar = String::new();
        for (&tile, games) in &bin.top_tiles {
            bar += &mark(tile, (games * BAR_WIDTH).div_ceil(tallest) as usize);
        }
        let games: u64 = bin.top_tiles.values().sum();
        rows.push(vec![format!("{}-{}", bin.from, bin.to), games.to_string(), bar]);
    }
    table(&["score", "games", ""], rows)
}

fn lines(report: &PlayReport) -> Vec<String> {
    paragraphs(&[summary(report), top_tiles_table(&report.played), histogram(&report.played)])
}

/// Unlike [`output::write`], this does not list the folder, which grows with every game.
fn save_replay(folder: &Path, name: &str, turns: &[(Board, Move)], ending: &Ending) -> Result<()> {
    let path = folder.join(name);
    let mut file = AtomicFile::create_in(folder)?;
    let positions = turns.iter().map(|(position, _)| position);
    for position in positions.chain([&ending.position]) {
        writeln!(file, "{}", csv_form(position)).at(&path)?;
    }
    file.commit(name)
}

fn play_games(
    game: &Game,
    cast: &Cast,
    options: &PlayOptions,
    replays: Option<&Path>,
    job: &Job,
) -> Result<Vec<Ending>> {
    if let Some(learned) = cast.learned().filter(|_| replays.is_none())
        && let Some(endings) = learned.endings(game, options, job)?
    {
        return Ok(endings);
    }
    let mut endings = Vec::new();
    players::play_all(game, cast.player(), options, job, |turns, ending| {
        endings.push(ending);
        let Some(folder) = replays else { return Ok(()) };
        let name = format!("game-{}-{:06}.txt", options.seed, endings.len());
        save_replay(folder, &name, &turns, &ending)
    })?;
    Ok(endings)
}

pub fn run(arguments: Arguments, out: &mut Output) -> CommandResult {
    let (game, database) = arguments.setting.open(&arguments.player)?;
    let cast = arguments.setting.cast(&arguments.player, &game, database.as_ref())?;
    let seed = arguments.seed;
    let options = PlayOptions { games: arguments.games, seed, ..Default::default() };
    if let Some(folder) = &arguments.replays {
        // A folder may allow writing and not listing.
        let _ = atomic::clear_stale(folder);
    }

    let replays = arguments.replays.as_deref();
    let began = Instant::now();
    let endings = arguments.job.control().run(|job| {
        if let Some(table) = database.as_ref().and_then(Database::table) {
            table.prepare_for_games(options.games, job)?;
        }
        play_games(&game, &cast, &options, replays, job)
    })?;

    let moves: u64 = endings.iter().map(|ending| ending.moves).sum();
    let moves_per_second = moves as f64 / began.elapsed().as_secs_f64();
    let played = Played::of(&game, &endings);
    let estimate = cast.learned().map(|learned| learned.estimate_of_start(&game)).transpose()?;
    let result = PlayReport {
        game: game.to_string(),
        player: arguments.player.clone(),
        seed,
        played,
        moves_per_second,
        estimate,
    };
    out.result(&result, lines)?;
    if let Some(path) = &arguments.report {
        let title = format!("{} on {game}", result.player);
        output::write(path, report::of_games(&title, &result.played).as_bytes())?;
    }
    Ok(())
}

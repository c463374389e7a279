use super::{
    Outcome,
    game::GameArguments,
    job::JobArguments,
    output::{Output, field, table},
};
use crate::analysis::{charts::tile_colour, report};
use crate::container::output;
use crate::error::Result;
use crate::notation::csv_form;
use crate::players::{self, PlayOptions, Played, named::named};
use crate::store::Folder;
use crate::{Database, Game};
use schemars::JsonSchema;
use serde::Serialize;
use std::{io::IsTerminal, path::PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// random, snake, survival, weights, genetic, optimal, or a file from `train`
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
    /// How many moves `weights` looks at
    #[arg(long, value_name = "D", default_value_t = 2)]
    pub depth: u32,
    /// The solution that `optimal` follows [default: the game's usual folder]
    #[arg(long, value_name = "DIR")]
    database: Option<PathBuf>,
    #[command(flatten)]
    game: GameArguments,
}

impl PlayerArguments {
    /// The game, and its database if `player` needs one and there is one.
    pub fn open(&self, player: &str) -> Result<(Game, Option<Database>)> {
        let game = self.game.game()?;
        let usual = [PathBuf::from(&self.game.game), game.folder_name().into()]
            .into_iter()
            .find(|path| Folder::is_database(path));
        let path = self.database.clone().or(usual).filter(|_| player.eq_ignore_ascii_case("optimal"));
        Ok((game, path.map(Database::open).transpose()?))
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Report {
    game: String,
    player: String,
    seed: u64,
    #[serde(flatten)]
    played: Played,
}

/// Each top tile has a pattern, and on a terminal a colour too.
fn mark(tile: u32, width: usize) -> String {
    let pattern = ["█", "▒", "▓", "░"][tile.max(1).ilog2() as usize % 4].repeat(width);
    let (red, green, blue) = tile_colour(tile);
    let is_coloured = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    if is_coloured { format!("\x1b[38;2;{red};{green};{blue}m{pattern}\x1b[0m") } else { pattern }
}

fn lines(Report { game, player, played, .. }: &Report) -> Vec<String> {
    let [low, high] = played.interval;
    let mut summary = vec![field("game", game), field("player", player), field("games", played.games)];
    let interval = if played.games > 1 { format!("(95% interval {low:.1} to {high:.1})") } else { String::new() };
    summary.push(field("mean score", format_args!("{:.1}  {interval}", played.mean_score)));
    summary.push(field("mean moves", format_args!("{:.1}", played.mean_moves)));
    summary.extend(played.won.map(|won| field("won", format_args!("{:.1}%", 100.0 * won))));
    let tiles = played
        .top_tiles
        .iter()
        .map(|(&tile, share)| vec![tile.to_string(), format!("{:.1}%", 100.0 * share), mark(tile, 2)]);
    let tallest = played.histogram.iter().map(|bin| bin.top_tiles.values().sum()).max().unwrap_or(1);
    let bins = played.histogram.iter().map(|bin| {
        let bar =
            bin.top_tiles.iter().map(|(&tile, games)| mark(tile, (games * 50).div_ceil(tallest) as usize)).collect();
        vec![format!("{}-{}", bin.from, bin.to), bin.top_tiles.values().sum::<u64>().to_string(), bar]
    });
    [summary, table(&["top tile", "games", ""], tiles), table(&["score", "games", ""], bins)].join(&String::new())
}

pub fn run(arguments: Arguments, out: &mut Output) -> Outcome {
    let (game, database) = arguments.setting.open(&arguments.player)?;
    let player = named(&arguments.player, &game, arguments.setting.depth, database.as_ref())?;
    let (options, mut endings) =
        (PlayOptions { games: arguments.games, seed: arguments.seed, ..Default::default() }, Vec::new());
    arguments.job.control().run(|job| {
        players::play_all(&game, &*player, &options, job, |turns, ending| {
            endings.push(ending);
            let Some(folder) = &arguments.replays else { return Ok(()) };
            let boards: String = turns
                .iter()
                .map(|(position, _)| position)
                .chain([&ending.position])
                .map(|position| csv_form(position) + "\n")
                .collect();
            output::write(&folder.join(format!("game-{}-{:06}.txt", options.seed, endings.len())), boards.as_bytes())
        })
    })?;
    let result = Report {
        game: game.to_string(),
        player: arguments.player,
        seed: options.seed,
        played: Played::of(&game, &endings),
    };
    out.result(&result, lines)?;
    let page = || report::of_games(&format!("{} on {game}", result.player), &result.played);
    Ok(arguments.report.map_or(Ok(()), |path| output::write(&path, page().as_bytes()))?)
}

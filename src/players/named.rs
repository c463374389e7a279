//! Players by name.

use super::{
    Optimal, Player,
    genetic::Genetic,
    model,
    random::Random,
    snake::Snake,
    survival::Survival,
    weights::{self, Weights},
};
use crate::database::Database;
use crate::error::{Result, ensure, invalid};
use crate::game::Game;
use std::path::Path;

/// A player's name, or the file of a trained one. `depth` is for `weights`, and `database` for `optimal`.
pub fn named<'a>(name: &str, game: &Game, depth: u32, database: Option<&'a Database>) -> Result<Box<dyn Player + 'a>> {
    crate::depth::check_depth(depth)?;
    Ok(match name.to_ascii_lowercase().as_str() {
        "random" => Box::new(Random),
        "snake" => Box::new(Snake),
        "survival" => Box::new(Survival),
        "genetic" => Box::new(Genetic),
        "weights" => Box::new(Weights { weights: weights::standard(game.size()), depth }),
        "optimal" => {
            let database = database.ok_or_else(|| {
                invalid!("optimal needs a solution: run `tb2048 solve {game}`, or name its folder with --database")
            })?;
            ensure!(
                database.game() == game,
                "{} holds another game: {}",
                database.path().display(),
                database.game().difference(game)
            );
            Box::new(Optimal(database.finished_table()?))
        }
        _ if Path::new(name).is_file() => model::load(Path::new(name), game, depth)?,
        "net-raw" | "net-features" => {
            return Err(invalid!(
                "{name} has to be trained: run `tb2048 train {game} --player {name} -o {name}.json`, and then pass that file"
            ));
        }
        _ => {
            return Err(invalid!(
                "`{name}` is no player and no file; the players are random, snake, survival, weights, genetic, optimal, and the files that `tb2048 train` makes"
            ));
        }
    })
}

//! Players by name. A built-in player's name wins over a file of the same name.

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
use crate::error::{Advice, Result, ensure, invalid};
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
            let database = database
                .ok_or_else(|| invalid!("optimal needs a solution").advise(Advice::NameSolution(game.to_string())))?;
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
            let advice = Advice::Train { player: name.into(), game: game.to_string() };
            return Err(invalid!("{name} has to be trained").advise(advice));
        }
        _ => {
            let players = "random, snake, survival, weights, genetic, optimal, and any trained player's file";
            let error = invalid!("`{name}` is no player and no file; the players are {players}");
            return Err(error.advise(Advice::MakePlayer));
        }
    })
}

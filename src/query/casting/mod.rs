//! Players by name. A built-in player's name wins over a file of the same name.
//!
//! Unlike the players that it names, this folder opens databases.

mod tables;

use crate::play::ntuple::Network;
use crate::play::players::{
    Genetic, Optimal, Player, Random, Snake, Survival,
    learned::Learned,
    model,
    weights::{self, Weights},
};
use crate::query::database::{BorrowedPolicy, Database, Shelf};
use crate::rules::game::Game;
use crate::storage::{Folder, container};
use crate::sys::error::{Advice, Result, ensure, invalid};
use std::path::Path;
use tables::Tables;

const WEIGHTS_DEPTH: u32 = 2;

/// A player's name, or the file of a trained one, and what it may need.
pub struct Casting<'a> {
    pub name: &'a str,
    pub game: &'a Game,
    pub depth: Option<u32>,
    /// The network of `ntuple` and of `tables`.
    pub leaves: Option<&'a Path>,
    /// The solution of `optimal`.
    pub solution: Option<&'a Database>,
    /// The databases of `tables`.
    pub tables: Option<&'a Path>,
}

pub enum Cast<'a> {
    /// It has an estimate to show, and a fast way to play.
    Learned(Learned),
    Other(Box<dyn Player + 'a>),
}

impl Cast<'_> {
    pub fn player(&self) -> &dyn Player {
        match self {
            Self::Learned(learned) => learned,
            Self::Other(player) => &**player,
        }
    }

    pub fn learned(&self) -> Option<&Learned> {
        if let Self::Learned(learned) = self { Some(learned) } else { None }
    }
}

impl<'a> Casting<'a> {
    pub fn cast(&self) -> Result<Cast<'a>> {
        let Self { name, game, .. } = *self;
        self.depth.map_or(Ok(()), crate::play::depth::check_depth)?;
        let depth = self.depth.unwrap_or(WEIGHTS_DEPTH);
        let lower_case = name.to_ascii_lowercase();
        let takes_leaves = matches!(lower_case.as_str(), "ntuple" | "tables");
        ensure!(
            takes_leaves || self.leaves.is_none(),
            "{name} takes no leaves; the players that do are ntuple and tables"
        );
        if let Some(survival) = Survival::named(&lower_case) {
            return Ok(Cast::Other(Box::new(survival)));
        }
        Ok(Cast::Other(match lower_case.as_str() {
            "random" => Box::new(Random),
            "snake" => Box::new(Snake),
            "genetic" => Box::new(Genetic),
            "weights" => Box::new(Weights { weights: weights::standard(game.size()), depth }),
            "optimal" => Box::new(self.optimal()?),
            _ if !takes_leaves && Folder::is_database(Path::new(name)) => {
                Box::new(BorrowedPolicy::new(Database::open(name)?, game)?)
            }
            _ if !takes_leaves && container::starts_like_one(Path::new(name)) => {
                return Ok(Cast::Learned(self.learned(Some(Path::new(name)))?));
            }
            "ntuple" => return Ok(Cast::Learned(self.learned(self.leaves)?)),
            "tables" => Box::new(self.tables()?),
            _ if Path::new(name).is_file() => model::load(Path::new(name), game, depth)?,
            "net-raw" | "net-features" => {
                let advice = Advice::Train { player: name.into(), game: game.to_string() };
                return Err(invalid!("{name} has to be trained").advise(advice));
            }
            _ => {
                let players = "random, snake, survival, weights, genetic, optimal, ntuple, tables, a solved database, and any trained player's file";
                let error = invalid!("`{name}` is no player and no file; the players are {players}");
                return Err(error.advise(Advice::MakePlayer));
            }
        }))
    }

    fn optimal(&self) -> Result<Optimal<'a>> {
        let game = self.game;
        let database = self
            .solution
            .ok_or_else(|| invalid!("optimal needs a solution").advise(Advice::NameSolution(game.to_string())))?;
        ensure!(
            database.game() == game,
            "{} holds another game: {}",
            database.path().display(),
            database.game().difference(game)
        );
        Ok(Optimal(database.finished_table()?))
    }

    fn learned(&self, file: Option<&Path>) -> Result<Learned> {
        let network = file.map_or_else(|| Ok(Network::builtin()), Network::named)?;
        network.check_fits(self.game)?;
        Ok(Learned { network, depth: self.depth })
    }

    fn tables(&self) -> Result<Tables> {
        let path = self.tables.ok_or_else(|| invalid!("tables needs a database, or a folder of them"))?;
        let shelf = Shelf::open(path)?;
        let size = self.game.size();
        let has_size = shelf.databases.iter().any(|database| database.game().size() == size);
        ensure!(has_size, "the game is {size}, and no database in {} is of that size", path.display());
        Ok(Tables { shelf, elsewhere: self.learned(self.leaves)? })
    }
}

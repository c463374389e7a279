//! What every request shares, and how its parameters become a database, a game and a board.
//!
//! A request names a database only by its entry in `names`, never by a path, so it cannot reach any other folder.

use super::{
    parameters::{Asked, Place, Truth},
    queues::{self, IsOver, Queues},
};
use crate::play::ntuple::Network;
use crate::play::players::learned::Learned;
use crate::query::database::{Database, Databases, Identity, Rankings, Shelf};
use crate::rules::game::{Board, BySize, Game, Size};
use crate::rules::notation::BoardReader;
use crate::rules::reach::Prover;
use crate::sys::control::Control;
use crate::sys::error::{Error, Result, invalid};
use std::sync::{Arc, OnceLock};

pub struct App {
    pub shelf: Shelf,
    /// The network for boards of its game, and the depth at which it reviews them.
    pub estimator: Option<Learned>,
    /// What each database is called in a request, in the shelf's order.
    pub names: Vec<String>,
    pub rankings: Rankings,
    pub queues: Queues,
    /// Keeps a job to the one core that its turn stands for.
    pub one_core: Control,
    #[cfg(feature = "cli")]
    pub(super) analyses: super::background::Analyses,
    /// Each database's prover, in the shelf's order.
    provers: Vec<OnceLock<Prover>>,
    plain_games: BySize<Game>,
    plain_provers: BySize<Prover>,
}

/// The folders' names, with a number after any that was already taken.
pub fn distinct_names(databases: &[Database]) -> Vec<String> {
    let mut names = Vec::new();
    for database in databases {
        let mut name = database.name();
        let mut number = 1;
        while names.contains(&name) {
            number += 1;
            name = format!("{} ({number})", database.name());
        }
        names.push(name);
    }
    names
}

/// A form sends an empty field for one that was left out.
fn filled(parameter: &Option<String>) -> Option<&str> {
    parameter.as_deref().filter(|text| !text.is_empty())
}

impl App {
    pub fn new(shelf: Shelf, estimator: Option<Learned>) -> Result<Self> {
        Ok(Self {
            names: distinct_names(&shelf.databases),
            rankings: Rankings::new(None)?,
            queues: Queues::new(queues::TIME_LIMIT),
            one_core: Control { threads: Some(1), adviser: Some(super::advice::advise), ..Control::default() },
            #[cfg(feature = "cli")]
            analyses: Default::default(),
            provers: shelf.databases.iter().map(|_| OnceLock::new()).collect(),
            plain_games: BySize::default(),
            plain_provers: BySize::default(),
            shelf,
            estimator,
        })
    }

    /// Where a database is on the shelf. `None` if the parameter names none.
    pub fn index_of(&self, parameter: &Option<String>) -> Result<Option<usize>> {
        let Some(name) = filled(parameter) else { return Ok(None) };
        match self.names.iter().position(|known| known == name) {
            Some(index) => Ok(Some(index)),
            None => Err(Error::not_covered(format!("no database here is called `{name}`"))),
        }
    }

    /// For a route about one database. With only one served, its name may be left out.
    pub fn required_index(&self, place: &Place) -> Result<usize> {
        match self.index_of(&place.database)? {
            Some(index) => Ok(index),
            None if self.names.len() == 1 => Ok(0),
            None => Err(invalid!("name a database with the parameter `database`")),
        }
    }

    pub fn database(&self, place: &Place) -> Result<Option<&Database>> {
        Ok(self.index_of(&place.database)?.map(|index| &self.shelf.databases[index]))
    }

    pub fn name_of(&self, database: &Database) -> String {
        let index = self.shelf.databases.iter().position(|served| std::ptr::eq(served, database));
        self.names[index.expect("the database is on the shelf")].clone()
    }

    /// The network, if it has learnt this game.
    pub fn leaves_for(&self, game: &Game) -> Option<&Network> {
        self.estimator.as_ref().map(|estimator| &estimator.network).filter(|network| network.fits(game))
    }

    /// The database named, or else all of them.
    pub fn databases(&self, place: &Place) -> Result<Databases<'_>> {
        Ok(match self.database(place)? {
            Some(database) => Databases::named(database),
            None => self.shelf.all(),
        })
    }

    /// The size of the database named, or else the size given.
    pub fn size(&self, place: &Place) -> Result<Option<Size>> {
        let given = filled(&place.size).map(str::parse).transpose()?;
        let of_database = self.database(place)?.map(|database| database.game().size());
        Ok(of_database.or(given))
    }

    pub fn size_or_standard(&self, place: &Place) -> Result<Size> {
        Ok(self.size(place)?.unwrap_or(Size::STANDARD))
    }

    pub fn plain_game(&self, size: Size) -> &Game {
        self.plain_games.get(size, || Game::plain(size))
    }

    /// The game of the database named, or else the plain game of this size.
    pub fn game(&self, place: &Place, size: Size) -> Result<&Game> {
        Ok(match self.database(place)? {
            Some(database) => database.game(),
            None => self.plain_game(size),
        })
    }

    /// The prover for [`game`](Self::game). It is kept, since it gets faster as it is used.
    pub fn prover(&self, place: &Place, size: Size) -> Result<&Prover> {
        let game = self.game(place, size)?;
        Ok(match self.index_of(&place.database)? {
            Some(index) => self.provers[index].get_or_init(|| Prover::new(game)),
            None => self.plain_provers.get(size, || Prover::new(game)),
        })
    }

    pub fn reader(&self, asked: &Asked) -> Result<BoardReader> {
        Ok(BoardReader {
            size: self.size(&asked.place)?,
            exponents: asked.exponents == Some(Truth::True),
            notation: asked.notation.as_deref().map(str::parse).transpose()?,
            ..BoardReader::default()
        })
    }

    pub fn board(&self, asked: &Asked) -> Result<Board> {
        self.reader(asked)?.read(&asked.board)
    }

    pub fn identity(&self, board: &Board) -> Identity {
        Identity::new(board, self.rankings.of(board.size()))
    }

    /// Runs work on one board as a lookup, and as a search only if it turns out to be one.
    pub async fn look_up_or_search<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl Fn(&Self, IsOver) -> Result<T> + Send + Sync + 'static,
    ) -> Result<T> {
        let app = self.clone();
        self.queues.search_if_needed(&self.queues.lookups, move |is_over| work(&app, is_over)).await
    }
}

//! The HTTP server: a thin skin over the library, and the page that is built into the binary.

mod browse;
mod guard;
mod insight;
pub mod routes;
mod turns;
mod values;

use crate::database::{Database, Rankings, Shelf};
use crate::error::{Error, ErrorKind, Result, invalid};
use crate::game::{Board, BySize, Game, Size};
use crate::notation::{BoardReader, Notation};
use crate::reach::Prover;
use schemars::JsonSchema;
use serde::Deserialize;
use std::{
    net::SocketAddr,
    sync::{Arc, OnceLock},
    time::{Duration, Instant},
};
use tokio::sync::Semaphore;

/// How long a search or a proof may run, and how long a request may wait for its turn to run one.
const TIME_LIMIT: Duration = Duration::from_secs(5);

pub struct App {
    shelf: Shelf,
    /// What each database is called in a request.
    names: Vec<String>,
    rankings: Rankings,
    plain_games: BySize<Game>,
    plain_provers: BySize<Prover>,
    provers: Vec<OnceLock<Prover>>,
    analyses: insight::Analyses,
    /// Searches get half the cores, so that lookups always have the rest.
    searches: Arc<Semaphore>,
}

/// What a handler gets: the server, the query parameters, and the body.
pub struct Call<P> {
    pub app: Arc<App>,
    pub parameters: P,
    pub body: Vec<u8>,
}

/// The game that a request is about.
#[derive(Deserialize, JsonSchema)]
pub struct Place {
    /// The name of a database. Without it, the plain game, or for a query every database.
    database: Option<String>,
    /// ROWSxCOLUMNS, where neither the board nor the database shows it.
    size: Option<String>,
}

/// A board, and the game that it is in.
#[derive(Deserialize, JsonSchema)]
pub struct Asked {
    /// A board in any notation, or an ID.
    board: String,
    /// `true` reads separated numbers as exponents.
    exponents: Option<String>,
    /// How to read `0x…`: `hex` or `bitboard`.
    notation: Option<String>,
    #[serde(flatten)]
    place: Place,
}

/// Flattened query parameters all arrive as text.
fn parsed<T: std::str::FromStr>(name: &str, text: &Option<String>) -> Result<Option<T>> {
    text.as_ref().map(|text| text.parse().map_err(|_| invalid!("the parameter {name} cannot be `{text}`"))).transpose()
}

type IsOver<'a> = &'a (dyn Fn() -> bool + Sync);

impl App {
    fn new(shelf: Shelf) -> Result<Self> {
        let mut names: Vec<String> = Vec::new();
        for name in shelf.databases.iter().map(Database::name) {
            let numbered = (2..).map(|number| format!("{name} ({number})"));
            names.extend(std::iter::once(name.clone()).chain(numbered).find(|name| !names.contains(name)));
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Ok(Self {
            provers: names.iter().map(|_| OnceLock::new()).collect(),
            analyses: insight::Analyses::default(),
            rankings: Rankings::new(None)?,
            plain_games: BySize::default(),
            plain_provers: BySize::default(),
            searches: Arc::new(Semaphore::new((cores / 2).max(1))),
            shelf,
            names,
        })
    }

    fn index(&self, place: &Place) -> Result<Option<usize>> {
        let find = |name: &String| {
            self.names
                .iter()
                .position(|known| known == name)
                .ok_or_else(|| Error::new(ErrorKind::NotCovered, format!("no database here is called `{name}`")))
        };
        place.database.as_ref().filter(|name| !name.is_empty()).map(find).transpose()
    }

    fn database(&self, place: &Place) -> Result<Option<&Database>> {
        Ok(self.index(place)?.map(|index| &self.shelf.databases[index]))
    }

    /// The database named, or else all of them.
    fn shelf(&self, place: &Place) -> Result<crate::database::Databases<'_>> {
        Ok(crate::database::Databases(self.database(place)?.map_or(&self.shelf.databases[..], std::slice::from_ref)))
    }

    fn size(&self, place: &Place) -> Result<Option<Size>> {
        let given = place.size.as_ref().filter(|size| !size.is_empty()).map(|size| size.parse()).transpose()?;
        Ok(self.database(place)?.map(|database| database.game().size()).or(given))
    }

    fn game(&self, place: &Place, size: Size) -> Result<&Game> {
        Ok(self.database(place)?.map_or_else(|| self.plain_games.get(size, || Game::plain(size)), Database::game))
    }

    fn prover(&self, place: &Place, size: Size) -> Result<&Prover> {
        let (game, index) = (self.game(place, size)?, self.index(place)?);
        Ok(index.map_or_else(
            || self.plain_provers.get(size, || Prover::new(game)),
            |index| self.provers[index].get_or_init(|| Prover::new(game)),
        ))
    }

    fn reader(&self, asked: &Asked) -> Result<BoardReader> {
        let notation = asked.notation.as_deref().map(str::parse::<Notation>);
        Ok(BoardReader {
            size: self.size(&asked.place)?,
            exponents: parsed("exponents", &asked.exponents)?.unwrap_or(false),
            notation: notation.transpose()?,
            ..BoardReader::default()
        })
    }

    fn board(&self, asked: &Asked) -> Result<Board> {
        self.reader(asked)?.read(&asked.board)
    }

    /// Runs slow work off the threads that answer lookups, within the time limit.
    async fn search<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&App, IsOver) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let busy = || Error::new(ErrorKind::Stopped, "the server is busy with other searches; try again");
        let turn =
            tokio::time::timeout(2 * TIME_LIMIT, self.searches.clone().acquire_owned()).await.map_err(|_| busy())?;
        let finished = tokio::task::spawn_blocking(move || {
            let (_turn, began) = (turn, Instant::now());
            work(&self, &|| began.elapsed() > TIME_LIMIT)
        });
        finished.await.map_err(|error| Error::new(ErrorKind::Io, error.to_string()))?
    }
}

/// Serves until the process ends. `ready` is told the address once it is bound.
pub fn serve(
    shelf: Shelf,
    address: SocketAddr,
    allowed_hosts: Vec<String>,
    ready: impl FnOnce(SocketAddr),
) -> Result<()> {
    let failed = |error: std::io::Error| {
        let advice = if error.kind() == std::io::ErrorKind::AddrInUse {
            "the port is in use; choose another with --port".into()
        } else {
            error.to_string()
        };
        Error::new(ErrorKind::Io, format!("cannot serve on {address}: {advice}"))
    };
    let router = routes::router(
        Arc::new(App::new(shelf)?),
        guard::Hosts { is_public: !address.ip().is_loopback(), names: allowed_hosts },
    );
    tokio::runtime::Builder::new_multi_thread().enable_all().build().map_err(failed)?.block_on(async {
        let listener = tokio::net::TcpListener::bind(address).await.map_err(failed)?;
        ready(listener.local_addr().map_err(failed)?);
        axum::serve(listener, router).await.map_err(failed)
    })
}

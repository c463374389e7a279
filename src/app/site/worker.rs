//! The static site's code. The worker puts a request and its body in the inbox, and calls the one export.

use crate::app::api::{
    App, Upload,
    advice::advise_visitor,
    problem::{Problem, status_of},
    queues::Queues,
    routes::ROUTES,
};
use crate::engine::solve::{SolveOptions, solve};
use crate::play::ntuple::Network;
use crate::play::players::learned::Learned;
use crate::query::database::{Database, Shelf};
use crate::rules::game::Game;
use crate::storage::Folder;
use crate::storage::container::{ByteSource, atomic};
use crate::sys::control::{Control, Event};
use crate::sys::error::{Result, invalid};
use crate::sys::platform::host::{self, Message};
use serde::Deserialize;
use serde_json::json;
use std::{
    borrow::Cow,
    io,
    ops::Range,
    path::Path,
    pin::pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll, Waker},
    time::Duration,
};

static APP: OnceLock<Arc<App>> = OnceLock::new();

/// For the worker that does the long work, which holds up nothing else and can be cancelled.
const LONG_TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum WorkerRequest {
    /// Comes once, before any route. The reply has each table's problem, or null.
    Open {
        tables: Vec<ListedPack>,
        is_long: bool,
    },
    Route {
        name: String,
        query: String,
    },
    /// The reply has the pack of the plain game of this size attached.
    Solve(String),
    /// The reply is the hash of the body, as it stands in the name of a piece.
    Hash,
}

#[derive(Deserialize)]
struct ListedPack {
    name: String,
    bytes: u64,
}

/// Its name ends in the hash of the source, by which `tb2048 site` tells its own code from older code.
// SAFETY: nothing else in the module has this name.
#[allow(unsafe_code)]
#[unsafe(export_name = concat!("tb2048_answer_", env!("TB2048_SOURCE_HASH")))]
extern "C" fn answer_request() {
    std::panic::set_hook(Box::new(|panic| host::send(Message::Crash, panic.to_string().as_bytes())));
    let request = serde_json::from_slice(&host::receive()).expect("the worker sends a request");
    let body = host::receive();
    let (status, result) = match answer(request, body) {
        Ok(result) => (200, result),
        Err(error) => (status_of(error.kind()), json!(Problem { error: error.explain(advise_visitor) }).to_string()),
    };
    host::send(Message::Reply, format!(r#"{{"status":{status},"result":{result}}}"#).as_bytes());
}

/// Gives JSON.
fn answer(request: WorkerRequest, body: Vec<u8>) -> Result<String> {
    match request {
        WorkerRequest::Open { tables, is_long } => open(&tables, is_long),
        WorkerRequest::Hash => Ok(json!(super::piece_hash(&body)).to_string()),
        WorkerRequest::Solve(size) => solve_and_attach(&Game::plain(size.parse()?)),
        WorkerRequest::Route { name, query } => {
            let app = APP.get().expect("the tables are opened first").clone();
            let route = ROUTES.iter().find(|route| route.name == name);
            let route = route.ok_or_else(|| invalid!("the page asked for `{name}`, which a site does not have"))?;
            finish(route.answer(app, &query, Upload(Box::new(body))))
        }
    }
}

/// A table that fails is left off the shelf, so that the others still answer.
fn open(tables: &[ListedPack], is_long: bool) -> Result<String> {
    let mut shelf = Shelf::default();
    let mut problems = Vec::new();
    for (number, table) in tables.iter().enumerate() {
        let source = Box::new(HostedPack { number, bytes: table.bytes });
        let opened = Folder::of_pack(source, Path::new(&table.name)).and_then(Database::in_folder);
        problems.push(opened.as_ref().err().map(|error| error.explain(advise_visitor)));
        shelf.databases.extend(opened);
    }
    let mut app = App::new(shelf, Some(Learned { network: Network::builtin(), depth: None }))?;
    app.one_core = reporting();
    if is_long {
        app.queues = Queues::new(LONG_TIME_LIMIT);
    }
    APP.set(Arc::new(app)).map_err(|_| invalid!("the tables are open already"))?;
    Ok(json!(problems).to_string())
}

/// A pack that the worker reads from the site's host, or from the user's disk.
struct HostedPack {
    number: usize,
    bytes: u64,
}

impl ByteSource for HostedPack {
    fn length(&self) -> u64 {
        self.bytes
    }

    fn read(&self, range: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        if range.end > self.bytes {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        host::read(self.number, range).map(Cow::Owned)
    }
}

/// Tells the page how far the work has come.
fn reporting() -> Control {
    let observer = Arc::new(|event: Event| {
        if let Some(share) = event.share_of_job(["forward", "backward"]) {
            host::send(Message::Progress, share.to_string().as_bytes());
        }
    });
    Control { threads: Some(1), observer: Some(observer), adviser: Some(advise_visitor), ..Control::default() }
}

fn solve_and_attach(game: &Game) -> Result<String> {
    let folder = Path::new("solved");
    let solved = solve(game, folder, &SolveOptions { control: reporting(), ..SolveOptions::default() })?;

    let database = Database::open(folder)?;
    let mut pack = Vec::new();
    Control::default().run(|job| {
        database.pack_into(job, &mut |bytes| {
            pack.extend(bytes);
            Ok(())
        })
    })?;
    atomic::remove_folder(folder)?;
    host::send(Message::Attachment, &pack);
    Ok(json!(solved).to_string())
}

fn finish<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => unreachable!("a handler waits only for its turn, and here it has every turn"),
    }
}

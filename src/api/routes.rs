//! The one list of routes.

use super::{App, Upload, browse, drills, find, insight, reading, turns, values};
use crate::error::Result;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use std::sync::Arc;

/// What takes the list. A handler has parameters `P`, and gives a reply `R` or the library's error.
pub trait Routes: Sized {
    fn get<P, R, F>(self, name: &str, handler: fn(Arc<App>, P) -> F, summary: &str) -> Self
    where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<R>> + Send + 'static;

    fn post<P, R, F>(self, name: &str, handler: fn(Arc<App>, P, Upload) -> F, summary: &str) -> Self
    where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<R>> + Send + 'static;
}

pub fn list<T: Routes>(routes: T) -> T {
    routes
        .get("databases", insight::databases, "The databases that are served")
        .get("info", insight::info, "What a database holds, and what it lacks")
        .get("rank", browse::rank, "A board's ID and rank")
        .get("unrank", browse::unrank, "The board with a rank")
        .get("step", browse::step, "The next, the previous, a random or the next reachable board")
        .get("protoboards", browse::protoboards, "A page of the protoboards with t tiles")
        .post("screenshot", reading::screenshot, "The board in a PNG or a JPEG")
        .post("boards", reading::boards, "The boards in a text, a table or a picture")
        .get("query", values::query, "A board's reachability, its value and the value of each move")
        .get("cover", values::cover, "The database that says the most about a board")
        .get("find", find::find, "The boards of a database that pass some filters, or their counts")
        .get("eval", values::eval, "A board's values to a fixed depth")
        .get("reach", values::reach, "Whether a board can occur, why, and a game that reaches it")
        .post("review", values::review, "A replay, move by move, against the best moves")
        .get("slides", turns::slides, "What each legal move does to a board")
        .get("spawn", drills::spawn, "A board with a new tile: a random one, the kindest or the cruellest")
        .get("drill", drills::drill, "A random position that best play meets at a tile sum, in any orientation")
        .get("start", turns::start, "A random start")
        .get("map", insight::map, "The shards of a database's catalogs, and their reachable shares")
}

/// The routes whose work outlasts a request, and so needs a thread of its own.
#[cfg(feature = "cli")]
pub fn list_lasting<T: Routes>(routes: T) -> T {
    use super::analyses;
    routes
        .get("analysis", analyses::analysis, "A solved game's statistics and charts; ask again until they are ready")
        .post("cancel-analysis", analyses::cancel, "Ends an analysis that is running")
}

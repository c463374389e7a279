//! The one list of routes. Each has the same type, whatever its handler takes and gives, so a front end needs one
//! piece of code for all.

use super::{App, Upload, analyses, browse, drills, find, insight, parameters, reading, reviews, turns, values};
use crate::sys::error::Result;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};
use std::{
    pin::Pin,
    sync::{Arc, LazyLock},
};

pub static ROUTES: LazyLock<Vec<Route>> = LazyLock::new(|| {
    vec![
        get("databases", insight::databases, "The databases that are served"),
        get("info", insight::info, "What a database holds, and what it lacks"),
        get("rank", browse::rank, "A board's ID and rank"),
        get("unrank", browse::unrank, "The board with a rank"),
        get(
            "step",
            browse::step,
            "The next, the previous, a random or the next reachable board, or the same one turned",
        ),
        get("protoboards", browse::protoboards, "A page of the protoboards with t tiles"),
        post("screenshot", reading::screenshot, "The board in a PNG or a JPEG"),
        post("boards", reading::boards, "The boards in a text, a table or a picture"),
        get("query", values::query, "A board's reachability, its value and the value of each move"),
        get("cover", values::cover, "The database that says the most about a board"),
        get("find", find::find, "The boards of a database that pass some filters, or their counts"),
        get("eval", values::eval, "A board's values to a fixed depth"),
        get("reach", values::reach, "Whether a board can occur, why, and a game that reaches it"),
        post("review", reviews::review, "A replay, move by move, against the best moves"),
        post("recurring", reviews::recurring, "What recurs in a JSON array of mistakes, each a `Lapse`"),
        get("slides", turns::slides, "What each legal move does to a board"),
        get("spawn", drills::spawn, "A board with a new tile: a random one, the kindest or the cruellest"),
        get("drill", drills::drill, "A random position that best play meets at a tile sum, in any orientation"),
        get("start", turns::start, "A random start"),
        get("map", insight::map, "The shards of a database's catalogs, and their reachable shares"),
        get("analysis", analyses::analysis, "A solved game's charts, or a policy's grade; ask again until it is ready"),
        // In a browser the work ends with its worker.
        #[cfg(feature = "cli")]
        post("cancel-analysis", analyses::cancel, "Ends an analysis that is running"),
    ]
});

/// A reply's JSON, once it is ready.
type PendingReply = Pin<Box<dyn Future<Output = Result<String>> + Send>>;
/// Takes a URL's query.
type Handler = Box<dyn Fn(Arc<App>, &str, Upload) -> Result<PendingReply> + Send + Sync>;

pub struct Route {
    pub name: &'static str,
    handler: Handler,
    #[cfg(feature = "cli")]
    pub signature: RouteSignature,
}

/// What a server says of a route in its OpenAPI description.
#[cfg(feature = "cli")]
pub struct RouteSignature {
    pub summary: &'static str,
    pub takes_upload: bool,
    pub parameters: schemars::Schema,
    pub reply: fn(&mut schemars::SchemaGenerator) -> schemars::Schema,
}

impl Route {
    #[cfg_attr(not(feature = "cli"), expect(unused_variables, reason = "a site describes no routes"))]
    fn new<P: DeserializeOwned + JsonSchema, R: Serialize + JsonSchema, F: Handling<R>>(
        name: &'static str,
        summary: &'static str,
        takes_upload: bool,
        handler: impl Fn(Arc<App>, P, Upload) -> F + Send + Sync + 'static,
    ) -> Self {
        let schema = parameters::schema_of::<P>();
        Self {
            name,
            #[cfg(feature = "cli")]
            signature: RouteSignature {
                summary,
                takes_upload,
                parameters: schema.clone(),
                reply: schemars::SchemaGenerator::subschema_for::<R>,
            },
            handler: Box::new(move |app, query, upload| {
                parameters::check_names(name, &schema, query)?;
                let reply = handler(app, parameters::read(query)?, upload);
                Ok(Box::pin(async { Ok(serde_json::to_string(&reply.await?).expect("a reply is plain data")) }))
            }),
        }
    }

    /// Gives JSON.
    pub async fn answer(&self, app: Arc<App>, query: &str, upload: Upload) -> Result<String> {
        (self.handler)(app, query, upload)?.await
    }
}

/// A handler at work on a reply `R`.
trait Handling<R>: Future<Output = Result<R>> + Send + 'static {}

impl<R, F: Future<Output = Result<R>> + Send + 'static> Handling<R> for F {}

fn get<P: DeserializeOwned + JsonSchema + 'static, R: Serialize + JsonSchema, F: Handling<R>>(
    name: &'static str,
    handler: fn(Arc<App>, P) -> F,
    summary: &'static str,
) -> Route {
    Route::new(name, summary, false, move |app, parameters, _| handler(app, parameters))
}

fn post<P: DeserializeOwned + JsonSchema + 'static, R: Serialize + JsonSchema, F: Handling<R>>(
    name: &'static str,
    handler: fn(Arc<App>, P, Upload) -> F,
    summary: &'static str,
) -> Route {
    Route::new(name, summary, true, handler)
}

//! The one list of routes. `aide` makes the OpenAPI description from the handlers' own types as they are added.

use super::{
    advice, analyses,
    app::App,
    browse, drills, find,
    guard::{self, Hosts},
    insight, page,
    parameters::Parameters,
    problem::{Problem, Refusal},
    reading, turns,
    upload::Upload,
    values,
};
use crate::error::Result;
use aide::{
    axum::{
        ApiRouter,
        routing::{get_with, post_with},
    },
    openapi::OpenApi,
    transform::TransformOperation,
};
use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    middleware,
    routing::get,
};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use std::sync::Arc;

fn list() -> Routes {
    Routes(ApiRouter::new())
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
        .get("analysis", analyses::analysis, "A solved game's statistics and charts; ask again until they are ready")
        .post("cancel-analysis", analyses::cancel, "Ends an analysis that is running")
        .get("map", insight::map, "The shards of a database's catalogs, and their reachable shares")
}

/// Routes under `/api`. A handler takes parameters `P`, and gives a reply `R` or the library's error.
struct Routes(ApiRouter<Arc<App>>);

impl Routes {
    fn get<P, R, F>(self, name: &str, handler: fn(Arc<App>, P) -> F, summary: &str) -> Self
    where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let handle = move |State(app): State<Arc<App>>, headers: HeaderMap, Parameters(parameters): Parameters<P>| async move {
            let result = handler(app, parameters).await;
            result.map(Json).map_err(|error| Refusal::of(&error, advice::for_client(&headers, advice::advise)))
        };
        let route = get_with(handle, |operation| describe::<R>(operation, name, summary));
        Self(self.0.api_route(&format!("/api/{name}"), route))
    }

    fn post<P, R, F>(self, name: &str, handler: fn(Arc<App>, P, Upload) -> F, summary: &str) -> Self
    where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let handle = move |State(app): State<Arc<App>>,
                           headers: HeaderMap,
                           Parameters(parameters): Parameters<P>,
                           upload: Upload| async move {
            let result = handler(app, parameters, upload).await;
            result
                .map(Json)
                .map_err(|error| Refusal::of(&error, advice::for_client(&headers, advice::advise_on_upload)))
        };
        let route = post_with(handle, |operation| describe::<R>(operation, name, summary));
        Self(self.0.api_route(&format!("/api/{name}"), route))
    }
}

fn describe<'a, R: JsonSchema>(operation: TransformOperation<'a>, name: &str, summary: &str) -> TransformOperation<'a> {
    operation
        .id(name)
        .summary(summary)
        .response_with::<200, Json<R>, _>(|reply| reply.description("The answer"))
        .default_response_with::<Json<Problem>, _>(|reply| reply.description("What is wrong"))
}

/// The routes, and what describes them.
struct Api {
    router: Router<Arc<App>>,
    description: OpenApi,
}

impl Api {
    fn new() -> Self {
        // OpenAPI 3.1 takes the draft of 2020, and a reply is described as it is written, not as it could be read.
        let mut settings = SchemaSettings::draft2020_12().for_serialize();
        settings.definitions_path = "/components/schemas".into();
        // aide keeps these for the thread, until `finish_api_with`.
        aide::generate::in_context(|context| context.schema = settings.into_generator());
        aide::generate::infer_responses(false);

        let mut description = OpenApi::default();
        let router = list().0.finish_api_with(&mut description, |api| api.title("tb2048").version("1"));
        Self { router, description }
    }
}

pub fn openapi() -> OpenApi {
    Api::new().description
}

/// The API, its description and the page, all behind the guard.
pub fn router(app: Arc<App>, hosts: Hosts) -> Router {
    let api = Api::new();
    let description = Arc::new(api.description);
    let no_route = async || Refusal::new(StatusCode::NOT_FOUND, "there is no such route; /api/openapi.json lists them");
    let no_method = async || Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method");
    api.router
        .with_state(app)
        .route("/api/openapi.json", get(async move || Json(OpenApi::clone(&description))))
        .merge(page::router())
        .fallback(no_route)
        .method_not_allowed_fallback(no_method)
        .layer(middleware::from_fn_with_state(Arc::new(hosts), guard::guard))
}

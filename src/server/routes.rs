//! The one list of routes, from which both the router and the OpenAPI description are made.

use super::{
    App, Call, browse,
    guard::{self, Hosts, Problem, problem, response_of},
    insight, turns, values,
};
use crate::error::Result;
use axum::{
    Json, Router,
    body::to_bytes,
    extract::{Query, Request, State},
    http::{Method, StatusCode, header},
    response::IntoResponse,
    routing::{MethodFilter, get, on},
};
use schemars::{JsonSchema, SchemaGenerator, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::sync::Arc;

const MAX_BODY_BYTES: usize = 8 << 20;

macro_rules! page_files {
    ($($name:literal),+) => { [$((concat!("/", $name), include_str!(concat!("page/", $name)))),+] };
}

const PAGE: [(&str, &str); 13] = page_files!(
    "index.html",
    "style.css",
    "icon.svg",
    "main.js",
    "api.js",
    "dom.js",
    "state.js",
    "board.js",
    "browse.js",
    "play.js",
    "reach.js",
    "insight.js",
    "review.js"
);

trait Routes {
    fn add<P, R, F>(&mut self, method: Method, name: &'static str, summary: &'static str, handler: fn(Call<P>) -> F)
    where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<R>> + Send + 'static;
}

fn list(routes: &mut impl Routes) {
    routes.add(Method::GET, "databases", "The databases that are served", insight::databases);
    routes.add(Method::GET, "info", "What a database holds, and what it lacks", insight::info);
    routes.add(Method::GET, "rank", "A board's ID and rank", browse::rank);
    routes.add(Method::GET, "unrank", "The board with a rank", browse::unrank);
    routes.add(Method::GET, "step", "The next, the previous, a random or the next reachable board", browse::step);
    routes.add(Method::GET, "protoboards", "A page of the protoboards with t tiles", browse::protoboards);
    routes.add(Method::POST, "screenshot", "The board in a PNG or a JPEG", browse::screenshot);
    routes.add(Method::GET, "query", "A board's reachability, its value and the value of each move", values::query);
    routes.add(Method::GET, "eval", "A board's values to a fixed depth", values::eval);
    routes.add(Method::GET, "reach", "Whether a board can occur, why, and a game that reaches it", values::reach);
    routes.add(Method::POST, "review", "A replay, move by move, against the best moves", values::review);
    routes.add(Method::GET, "slides", "What each legal move does to a board", turns::slides);
    routes.add(Method::GET, "spawn", "A board with a random new tile", turns::spawn);
    routes.add(Method::GET, "start", "A random start", turns::start);
    routes.add(
        Method::GET,
        "analysis",
        "A solved game's statistics and charts; ask again until they are ready",
        insight::analysis,
    );
    routes.add(Method::GET, "map", "The shards of a database's catalogs, and their reachable shares", insight::map);
}

fn parameters_of<P: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<P>().to_value()
}

impl Routes for Router<Arc<App>> {
    fn add<P, R, F>(&mut self, method: Method, name: &'static str, _: &'static str, handler: fn(Call<P>) -> F)
    where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + 'static,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let known = Arc::new(parameters_of::<P>()["properties"].take());
        let handle = move |State(app): State<Arc<App>>, request: Request| async move {
            let given = Query::<Vec<(String, String)>>::try_from_uri(request.uri()).unwrap_or_default();
            if let Some((unknown, _)) = given.iter().find(|(name, _)| known.get(name).is_none()) {
                let names: Vec<&String> = known.as_object().into_iter().flat_map(|known| known.keys()).collect();
                return problem(
                    StatusCode::BAD_REQUEST,
                    format!("{name} has no parameter {unknown:?}; it takes {names:?}"),
                );
            }
            let parameters = match Query::try_from_uri(request.uri()) {
                Ok(Query(parameters)) => parameters,
                Err(rejection) => return problem(StatusCode::BAD_REQUEST, rejection.body_text()),
            };
            let Ok(body) = to_bytes(request.into_body(), MAX_BODY_BYTES).await else {
                return problem(StatusCode::PAYLOAD_TOO_LARGE, "the body is cut short, or over the limit of 8 MiB");
            };
            handler(Call { app, parameters, body: body.into() })
                .await
                .map_or_else(|error| response_of(&error), |result| Json(result).into_response())
        };
        let filter = if method == Method::POST { MethodFilter::POST } else { MethodFilter::GET };
        *self = std::mem::take(self).route(&format!("/api/{name}"), on(filter, handle));
    }
}

pub fn router(app: Arc<App>, hosts: Hosts) -> Router {
    let mut router = Router::new().route("/api/openapi.json", get(async || Json(openapi())));
    list(&mut router);
    for (path, text) in PAGE {
        let (path, kind) = match path.rsplit('.').next() {
            Some("html") => ("/", "text/html; charset=utf-8"),
            Some("css") => (path, "text/css; charset=utf-8"),
            Some("svg") => (path, "image/svg+xml"),
            _ => (path, "text/javascript; charset=utf-8"),
        };
        router = router.route(
            path,
            get(async move || ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "no-cache")], text)),
        );
    }
    router
        .fallback(async || problem(StatusCode::NOT_FOUND, "there is no such route; /api/openapi.json lists them"))
        .method_not_allowed_fallback(async || {
            problem(StatusCode::METHOD_NOT_ALLOWED, "this route takes another method")
        })
        .layer(axum::middleware::from_fn_with_state(Arc::new(hosts), guard::guard))
        .with_state(app)
}

struct Description {
    generator: SchemaGenerator,
    paths: Value,
}

impl Routes for Description {
    fn add<P: JsonSchema, R: JsonSchema, F: Future<Output = Result<R>>>(
        &mut self,
        method: Method,
        name: &'static str,
        summary: &'static str,
        _: fn(Call<P>) -> F,
    ) {
        let fields = parameters_of::<P>();
        let is_required =
            |name: &String| fields["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
        let parameter =
            |(name, schema)| json!({ "name": name, "in": "query", "required": is_required(name), "schema": schema });
        let reply = |description: &str, schema| json!({ "description": description, "content": { "application/json": { "schema": schema } } });
        let mut operation = json!({
            "operationId": name,
            "summary": summary,
            "parameters": fields["properties"].as_object().into_iter().flatten().map(parameter).collect::<Vec<_>>(),
            "responses": { "200": reply("The answer", self.generator.subschema_for::<R>()), "default": reply("What is wrong", self.generator.subschema_for::<Problem>()) },
        });
        if method == Method::POST {
            operation["requestBody"] = json!({ "required": true, "content": { "application/octet-stream": {} } });
        }
        self.paths[format!("/api/{name}")] = json!({ method.as_str().to_lowercase(): operation });
    }
}

pub fn openapi() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with(|settings| settings.definitions_path = "/components/schemas".into());
    let mut description = Description { generator: settings.into_generator(), paths: json!({}) };
    list(&mut description);
    let schemas = description.generator.take_definitions(true);
    json!({ "openapi": "3.1.0", "info": { "title": "tb2048", "version": "1" }, "paths": description.paths, "components": { "schemas": schemas } })
}

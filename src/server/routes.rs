//! The API's routes over HTTP. `aide` makes the OpenAPI description from the handlers' own types as they are added.

use super::{
    guard::{self, Hosts},
    parameters::Parameters,
    refusal::Refusal,
    upload::{Received, UploadRoom},
};
use crate::api::{
    App, Upload, advice,
    problem::Problem,
    routes::{self, Routes},
};
use crate::error::{Adviser, Result};
use crate::page;
use aide::{
    axum::{
        ApiRouter,
        routing::{get_with, post_with},
    },
    openapi::OpenApi,
    transform::TransformOperation,
};
use axum::{
    Extension, Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    middleware,
    routing::get,
};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Serialize, de::DeserializeOwned};
use std::sync::Arc;

/// The page sends this, and gets advice that names its own controls.
const PAGE_HEADER: &str = "x-tb2048-page";

fn adviser(headers: &HeaderMap, usual: Adviser) -> Adviser {
    if headers.contains_key(PAGE_HEADER) { advice::advise_on_page } else { usual }
}

/// Routes under `/api`.
struct OverHttp(ApiRouter<Arc<App>>);

impl Routes for OverHttp {
    fn get<P, R, F>(self, name: &str, handler: fn(Arc<App>, P) -> F, summary: &str) -> Self
    where
        P: DeserializeOwned + JsonSchema + Send + 'static,
        R: Serialize + JsonSchema + 'static,
        F: Future<Output = Result<R>> + Send + 'static,
    {
        let handle = move |State(app): State<Arc<App>>, headers: HeaderMap, Parameters(parameters): Parameters<P>| async move {
            let result = handler(app, parameters).await;
            result.map(Json).map_err(|error| Refusal::of(&error, adviser(&headers, advice::advise)))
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
                           received: Received| async move {
            let result = handler(app, parameters, Upload(Box::new(received))).await;
            result.map(Json).map_err(|error| Refusal::of(&error, adviser(&headers, advice::advise_on_upload)))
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
        let all = routes::list_lasting(routes::list(OverHttp(ApiRouter::new())));
        let router = all.0.finish_api_with(&mut description, |api| api.title("tb2048").version("1"));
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
        .merge(page_router())
        .fallback(no_route)
        .method_not_allowed_fallback(no_method)
        .layer(Extension(UploadRoom::default()))
        .layer(middleware::from_fn_with_state(Arc::new(hosts), guard::guard))
}

fn page_router() -> Router {
    let mut router = Router::new();
    for file in page::FILES {
        let path = if file.name == page::INDEX.name { "/".into() } else { format!("/{}", file.name) };
        let headers = [(header::CONTENT_TYPE, content_type(file.name)), (header::CACHE_CONTROL, "no-cache")];
        router = router.route(&path, get(async move || (headers, file.text)));
    }
    router
}

fn content_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

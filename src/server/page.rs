//! The files of `page/`, built into the binary, so that serving them reads no disk.

use axum::{Router, http::header, routing::get};

const HTML: &str = "text/html; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";
const SVG: &str = "image/svg+xml";
const SCRIPT: &str = "text/javascript; charset=utf-8";

struct File {
    path: &'static str,
    content_type: &'static str,
    text: &'static str,
}

/// A file that is served under its own name.
macro_rules! named {
    ($name:literal, $content_type:expr) => {
        File { path: concat!("/", $name), content_type: $content_type, text: include_str!(concat!("page/", $name)) }
    };
}

const FILES: &[File] = &[
    File { path: "/", ..named!("index.html", HTML) },
    named!("style.css", CSS),
    named!("icon.svg", SVG),
    named!("actions.js", SCRIPT),
    named!("analysis.js", SCRIPT),
    named!("api.js", SCRIPT),
    named!("board.js", SCRIPT),
    named!("browse.js", SCRIPT),
    named!("dom.js", SCRIPT),
    named!("explain.js", SCRIPT),
    named!("find.js", SCRIPT),
    named!("gallery.js", SCRIPT),
    named!("link.js", SCRIPT),
    named!("main.js", SCRIPT),
    named!("map.js", SCRIPT),
    named!("notebook.js", SCRIPT),
    named!("play.js", SCRIPT),
    named!("reach.js", SCRIPT),
    named!("reading.js", SCRIPT),
    named!("record.js", SCRIPT),
    named!("review.js", SCRIPT),
    named!("settings.js", SCRIPT),
    named!("stage.js", SCRIPT),
    named!("store.js", SCRIPT),
    named!("values.js", SCRIPT),
];

pub fn router() -> Router {
    let mut router = Router::new();
    for file in FILES {
        let headers = [(header::CONTENT_TYPE, file.content_type), (header::CACHE_CONTROL, "no-cache")];
        router = router.route(file.path, get(async move || (headers, file.text)));
    }
    router
}

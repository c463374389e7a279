//! The static site: the page, with the API in a browser's worker in place of a server.
//!
//! `folder.rs` writes a site, and `worker.rs` is the code that runs in it. Of the scripts in `web/site`, `site.js` starts
//! the page, `engine.js` hands its requests to workers, and `worker.js` gives the code its tables.

#[cfg(feature = "cli")]
pub mod folder;
#[cfg(target_family = "wasm")]
mod worker;

/// Names a piece, so that no cache can mix two tables, and a download can be checked.
fn piece_hash(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

//! Writes a site's folder: the page, its code, and each database as a pack in pieces.
//!
//! Pieces fit any host's limit on a file's size, and one is small enough to fetch whole from a host that ignores ranges.
//! A table's drills and charts would take a browser thousands of reads, so they are worked out here, into a piece each.
//! The list of all pieces is written last.

use crate::app::api::{analyses::Analysed, distinct_names};
use crate::app::page;
use crate::query::database::{Database, drills::drills_by_sum};
use crate::storage::container::{atomic, output};
use crate::sys::control::Job;
use crate::sys::error::{Result, invalid};
use serde::Serialize;
use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};
use xxhash_rust::xxh3::Xxh3;

const LIST: &str = "tb2048-site.json";
const CODE: &str = "tb2048.wasm";
const TABLES: &str = "tables";
const PIECE_BYTES: usize = 4 << 20;
const PIECE_ENDING: &str = ".piece";

/// Charts take a minute or two at this size.
const MOST_VALUES_CHARTED: u64 = 100_000_000;

/// The export of `worker.rs` has this name, and then the hash of the source that it was built from.
const ENTRY: &str = "tb2048_answer_";

/// The service worker, which is told of all the other files.
const OFFLINE: &str = "offline.js";

/// No server sends headers for a static page, so it names its own policy.
const SERVED_HEAD: &str = r#"<script type="module" src="main.js">"#;
const STATIC_HEAD: &str = r#"<meta http-equiv="Content-Security-Policy" content="default-src 'self' 'wasm-unsafe-eval'; img-src 'self' data:">
  <script type="module" src="site.js">"#;

#[derive(Serialize)]
struct SiteList<'a> {
    piece_bytes: usize,
    tables: &'a [SiteTable],
}

#[derive(Serialize)]
pub struct SiteTable {
    pub name: String,
    pub bytes: u64,
    /// Their paths in the site.
    pieces: Vec<String>,
    /// The paths of two more, which hold JSON.
    drills: Option<String>,
    charts: Option<String>,
}

/// Which tables get the charts of `analyze`.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Charted {
    /// Every whole table
    All,
    /// Those of up to 100 million values
    Small,
    None,
}

/// Why these bytes cannot be the site's code. Code from other source could misread the page's requests, or the tables.
pub fn flaw_of_code(bytes: &[u8]) -> Option<&'static str> {
    let holds = |text: &str| bytes.windows(text.len()).any(|window| window == text.as_bytes());
    if !bytes.starts_with(b"\0asm") || !holds(ENTRY) {
        return Some("is not the site's code");
    }
    let own_entry = format!("{ENTRY}{}", env!("TB2048_SOURCE_HASH"));
    (!holds(&own_entry)).then_some("was built from other source than this program")
}

/// The folder must be empty or hold an earlier site, which is replaced.
pub fn write(
    folder: &Path,
    databases: &[Database],
    code: &[u8],
    charted: Charted,
    job: &Job,
) -> Result<Vec<SiteTable>> {
    claim(folder)?;
    let mut tables = Vec::new();
    for (database, name) in databases.iter().zip(distinct_names(databases)) {
        tables.push(write_table(folder, database, name, charted, job)?);
    }
    write_page(folder, code)?;
    write_list(folder, &tables)?;
    remove_unlisted_pieces(folder, &tables)?;
    Ok(tables)
}

/// Marks the folder as a site, so that a run which is stopped can be run again.
fn claim(folder: &Path) -> Result<()> {
    let names = atomic::list(folder)?;
    if names.iter().any(|name| name == LIST) {
        return Ok(());
    }
    // A checkout's `.git` is no reason to refuse.
    if let Some(name) = names.iter().find(|name| !name.starts_with('.')) {
        return Err(invalid!("{} holds files, such as {name}, but no site; name an empty folder", folder.display()));
    }
    write_list(folder, &[])
}

fn write_list(folder: &Path, tables: &[SiteTable]) -> Result<()> {
    let list = serde_json::to_vec(&SiteList { piece_bytes: PIECE_BYTES, tables }).expect("a list is plain data");
    output::write(&folder.join(LIST), &list)
}

/// Gives its path in the site.
fn write_piece(folder: &Path, bytes: &[u8]) -> Result<String> {
    let path = format!("{TABLES}/{}{PIECE_ENDING}", super::piece_hash(bytes));
    output::write(&folder.join(&path), bytes)?;
    Ok(path)
}

fn write_json_piece(folder: &Path, data: &impl Serialize) -> Result<String> {
    write_piece(folder, &serde_json::to_vec(data).expect("it is plain data"))
}

fn write_table(folder: &Path, database: &Database, name: String, charted: Charted, job: &Job) -> Result<SiteTable> {
    let mut pieces = Vec::new();
    let mut unwritten = Vec::new();
    let bytes = database.pack_into(job, &mut |more| {
        unwritten.extend_from_slice(more);
        while unwritten.len() > PIECE_BYTES {
            pieces.push(write_piece(folder, unwritten.drain(..PIECE_BYTES).as_slice())?);
        }
        Ok(())
    })?;
    pieces.push(write_piece(folder, &unwritten)?);

    let mut written = SiteTable { name, bytes, pieces, drills: None, charts: None };
    let Some(table) = database.table() else { return Ok(written) };
    written.drills = Some(write_json_piece(folder, &drills_by_sum(database, job)?)?);
    if table.is_whole() && charted != Charted::None {
        if charted == Charted::All || table.stored_values() <= MOST_VALUES_CHARTED {
            written.charts = Some(write_json_piece(folder, &Analysed::of(database, job)?)?);
        } else {
            job.note(format!("{} is large, and gets its charts only with --charts all", written.name));
        }
    }
    Ok(written)
}

fn write_page(folder: &Path, code: &[u8]) -> Result<()> {
    let mut files = BTreeMap::from([(CODE, code.to_vec())]);
    for file in page::files(&page::PAGE).chain(page::files(&page::SITE)) {
        files.insert(file.name, file.text.replace(SERVED_HEAD, STATIC_HEAD).into_bytes());
    }
    let offline = files.remove(OFFLINE).expect("it is one of the site's files");
    let mut version = Xxh3::new();
    for (name, bytes) in &files {
        output::write(&folder.join(name), bytes)?;
        version.update(bytes);
    }
    // A browser installs the script again when its text changes, and so stores the new files.
    let names: Vec<&str> = files.into_keys().chain([LIST]).collect();
    let site = serde_json::json!({ "version": format!("{:016x}", version.digest()), "files": names });
    output::write(&folder.join(OFFLINE), &[format!("const SITE = {site};\n\n").into_bytes(), offline].concat())
}

fn remove_unlisted_pieces(folder: &Path, tables: &[SiteTable]) -> Result<()> {
    let listed: HashSet<&String> =
        tables.iter().flat_map(|table| table.pieces.iter().chain(&table.drills).chain(&table.charts)).collect();
    for name in atomic::list(&folder.join(TABLES))? {
        let path = format!("{TABLES}/{name}");
        if name.ends_with(PIECE_ENDING) && !listed.contains(&path) {
            atomic::remove_if_there(&folder.join(path))?;
        }
    }
    Ok(())
}

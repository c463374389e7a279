//! Builds damaged files again, with the options that they had. The solution comes first, since exact shards need it.

use crate::engine::catalog::builder;
use crate::engine::catalog::table::{Catalog, CatalogKind, CatalogRequest, Shard, USUAL_EFFORT};
use crate::engine::open::open_table;
use crate::engine::solve::{self, Repair};
use crate::storage::container::atomic;
use crate::storage::{Folder, Part, Scratch, Table};
use crate::sys::control::Job;
use crate::sys::error::Result;
use std::collections::BTreeMap;

/// What would put a problem right.
#[derive(PartialEq)]
pub enum Remedy {
    Solution,
    Part(Part),
    Shard(CatalogKind, Shard),
    Request(CatalogKind, CatalogRequest),
}

/// Removes what dead writers left anywhere in a database, and counts the temporary files.
pub fn clear_stale(folder: &Folder, job: &Job) -> Result<usize> {
    let mut directories = vec![folder.path().into(), folder.solution_path(), Scratch::of(folder).path().into()];
    for catalog in Catalog::all_in(folder)? {
        directories.extend([catalog.path(), catalog.requests_path()]);
    }
    let cleared = directories.iter().map(|directory| atomic::clear_stale(directory)).sum();
    solve::clear_stale_lock(folder, job)?;
    cleared
}

pub fn apply(folder: &Folder, remedies: &[Remedy], disk: Option<u64>, job: &Job) -> Result<()> {
    // The next round sees what else is wrong.
    if remedies.contains(&Remedy::Solution) && solve::count_again_if_damaged(folder, disk, job)? {
        return Ok(());
    }
    let catalogs = Catalog::all_in(folder)?;
    repair_solution(folder, &catalogs, remedies, disk, job)?;
    // Depth catalogs can be repaired even if the solution cannot be read.
    let table = open_table(folder).unwrap_or(None);
    for catalog in &catalogs {
        repair_catalog(catalog, table.as_deref(), remedies, job)?;
    }
    Ok(())
}

fn repair_solution(
    folder: &Folder,
    catalogs: &[Catalog],
    remedies: &[Remedy],
    disk: Option<u64>,
    job: &Job,
) -> Result<()> {
    let exact_catalog = catalogs.iter().map(Catalog::kind).find(|kind| kind.depth.is_none());
    let everything = Repair { parts: None, fallback: exact_catalog.map(|kind| kind.precision), disk };
    if remedies.contains(&Remedy::Solution) {
        return everything.run(folder, job);
    }
    let mut parts = Vec::new();
    for remedy in remedies {
        if let Remedy::Part(part) = remedy {
            parts.push(*part);
        }
    }
    if parts.is_empty() { Ok(()) } else { Repair { parts: Some(&parts), ..everything }.run(folder, job) }
}

fn repair_catalog(catalog: &Catalog, table: Option<&dyn Table>, remedies: &[Remedy], job: &Job) -> Result<()> {
    let mut by_effort: BTreeMap<u64, Vec<Shard>> = BTreeMap::new();
    for remedy in remedies {
        match remedy {
            Remedy::Request(kind, request) if *kind == catalog.kind() => {
                let effort = kind.depth.map(|_| catalog.effort_seen(request));
                catalog.write_request(request, effort)?;
            }
            Remedy::Shard(kind, shard) if *kind == catalog.kind() => {
                let effort = catalog.effort_for(shard).unwrap_or(USUAL_EFFORT);
                by_effort.entry(effort).or_default().push(shard.clone());
            }
            _ => {}
        }
    }
    for (effort, shards) in by_effort {
        builder::rebuild(catalog, table, &shards, effort, job)?;
    }
    Ok(())
}

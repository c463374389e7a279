//! Chooses where a list of shards gets its entries, and builds them in turn.

use super::{
    Catalog, Shard, TileCounts,
    build::{Builder, Source},
    deep::Deep,
    exact::{Batched, Direct},
};
use crate::control::{Job, PerThread};
use crate::error::{Advice, Result, invalid};
use crate::kernel::Batch;
use crate::store::Table;

/// Writes these shards, whether or not they are there. An exact catalog needs its solution.
pub fn rebuild(
    catalog: &Catalog,
    solution: Option<&dyn Table>,
    shards: &[Shard],
    effort: u64,
    job: &Job,
) -> Result<Vec<TileCounts>> {
    let (folder, places) = (&catalog.folder, shards.iter().map(Shard::len).sum::<u128>());
    let mut source: Box<dyn Source> = match (catalog.kind().depth, solution) {
        _ if shards.is_empty() => return Ok(Vec::new()),
        (Some(depth), _) => Box::new(Deep::new(folder.game(), catalog.kind(), depth, effort, places, job)?),
        (None, Some(solution)) if places < u128::from(solution.stored_values() / 256) => Box::new(Direct(solution)),
        (None, Some(solution)) => Box::new(Batched::new(solution, job)?),
        (None, None) => {
            let task = crate::solve::unfinished_task(folder, Some(catalog.kind().precision));
            let error = invalid!("{} needs the solution", catalog.path().display());
            return Err(error.advise(Advice::Run("first run".into(), task)));
        }
    };
    // Progress is told in boards, of which a place of a whole t stands for several.
    let boards = |shard: &Shard, places: u64| {
        let lists = [false, shard.reduced].map(|reduced| catalog.plan.protoboards(shard.tiles, reduced).len() as u64);
        places * lists[0] / lists[1]
    };
    let (total, mut done) = (shards.iter().map(|shard| boards(shard, shard.len() as u64)).sum(), 0);
    let builder = Builder { catalog, job, batches: PerThread::new(Batch::new) };
    let build = |shard: &Shard| {
        source.between_shards();
        builder.build(shard, &*source, effort, |places| {
            done += boards(shard, places);
            job.progress("enumerate", done, total);
        })
    };
    shards.iter().map(build).collect()
}

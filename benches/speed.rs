//! Ranks, lookups and depth values.

#![allow(missing_docs)]

use criterion::{BatchSize, Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use std::{collections::HashSet, hint::black_box, time::Duration};
use tb2048::{Board, Database, EnumerateOptions, Game, Ranking, Reachability, Selection, SolveOptions};

fn random_ranks(end: u128) -> impl Iterator<Item = u128> {
    (0u64..).map(move |draw| xxhash_rust::xxh3::xxh3_128(&draw.to_le_bytes()) % end)
}

fn ranks(criterion: &mut Criterion) {
    for size in ["3x3", "4x4"] {
        let ranking = Ranking::new(size.parse().unwrap());
        let ranks: Vec<u128> = random_ranks(ranking.count()).take(1 << 14).collect();
        let boards: Vec<Board> = ranks.iter().map(|&rank| ranking.unrank(rank).unwrap()).collect();
        let (mut ranks, mut boards) = (ranks.iter().cycle(), boards.iter().cycle());
        criterion
            .bench_function(&format!("rank {size}"), |bencher| bencher.iter(|| ranking.rank(boards.next().unwrap())));
        criterion.bench_function(&format!("unrank {size}"), |bencher| {
            bencher.iter(|| ranking.unrank(*ranks.next().unwrap()))
        });
    }
}

fn lookups(criterion: &mut Criterion) {
    let (game, folder) = (Game::plain("3x3".parse().unwrap()), tempfile::tempdir().unwrap());
    tb2048::solve(&game, &folder, &SolveOptions::default()).unwrap();
    let (open, ranking, mut seen) = (|| Database::open(&folder).unwrap(), Ranking::new(game.size()), HashSet::new());
    let database = open();
    let boards = random_ranks(ranking.count()).map(|rank| ranking.unrank(rank).unwrap());
    let reachable =
        boards.filter(|board| database.reachability(board).unwrap() == Reachability::Reachable && seen.insert(*board));
    let positions: Vec<Board> = reachable.take(1_000_000).collect();

    let mut group = criterion.benchmark_group("3x3");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    // A hundred of some 8,000 blocks, so hardly two lookups share one.
    let afterstate = |position| {
        tb2048::Move::ALL
            .into_iter()
            .find_map(|direction| game.slide(position, direction))
            .map(|slide| slide.afterstate)
    };
    let afterstates: Vec<Board> = positions.iter().filter_map(afterstate).take(100).collect();
    let misses = |database: &mut Database| {
        afterstates.iter().for_each(|afterstate| _ = black_box(database.query_afterstate(afterstate).unwrap()))
    };
    group.throughput(Throughput::Elements(100)).bench_function("100 lookups that miss the cache", |bencher| {
        bencher.iter_batched_ref(open, misses, BatchSize::PerIteration)
    });
    group.throughput(Throughput::Elements(1_000_000)).measurement_time(Duration::from_secs(8));
    group.bench_function("a million positions, freshly opened", |bencher| {
        bencher.iter(|| open().move_values(&positions).unwrap())
    });
}

/// Both on one thread, over the boards with four tiles. Compare the boards a second.
fn depth_values(criterion: &mut Criterion) {
    let (game, ranking) = (Game::plain("4x4".parse().unwrap()), Ranking::new("4x4".parse().unwrap()));
    let mut options = EnumerateOptions::default();
    (options.selection, options.depth, options.effort) = (Selection::Tiles(4..=4), Some(2), Some(0));
    options.control.threads = Some(1);
    let catalog = || tb2048::enumerate(&game, tempfile::tempdir().unwrap(), &options).unwrap();
    let count = catalog().tiles[0].boards;
    let first = ranking.rank(&"1111000000000000".parse().unwrap()).unwrap();
    let boards: Vec<Board> =
        random_ranks(count.into()).take(10_000).map(|offset| ranking.unrank(first + offset).unwrap()).collect();
    let mut group = criterion.benchmark_group("depth 2");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements(count)).bench_function("as a catalog", |bencher| bencher.iter(catalog));
    let alone = || boards.iter().for_each(|board| _ = black_box(tb2048::evaluate(&game, board, 2).unwrap()));
    group
        .throughput(Throughput::Elements(10_000))
        .bench_function("each board by itself", |bencher| bencher.iter(alone));
}

criterion_group! {
    name = benches;
    config = Criterion::default().warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(2));
    targets = ranks, lookups, depth_values
}
criterion_main!(benches);

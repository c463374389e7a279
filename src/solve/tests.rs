use crate::store::{atomic, faults::failing_after};
use crate::{EnumerateOptions, ErrorKind, Game, SolveOptions};
use std::{path::Path, time::Duration};

fn contents(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let within = |name: String| match folder.join(&name) {
        path if path.is_dir() => contents(&path),
        path => vec![(name, std::fs::read(path).unwrap())],
    };
    atomic::list(folder).unwrap().into_iter().flat_map(within).collect()
}

#[test]
fn a_failure_at_any_write_fsync_or_rename_is_resumed() {
    let game = Game::new(crate::GameOptions {
        goal: Some(64),
        extra_sum: Some(0),
        ..crate::GameOptions::new("2x3".parse().unwrap())
    })
    .unwrap();
    let options = SolveOptions { checkpoint_interval: Duration::ZERO, ..Default::default() };
    let catalog = EnumerateOptions { max_tile: Some(8), ..Default::default() };
    let build =
        |folder: &Path| super::solve(&game, folder, &options).and_then(|_| crate::enumerate(&game, folder, &catalog));
    let calm = tempfile::tempdir().unwrap();
    build(calm.path()).unwrap();
    let fails = |&steps: &usize| {
        let folder = tempfile::tempdir().unwrap();
        let Err(error) = failing_after(folder.path(), steps, || build(folder.path())) else { return false };
        assert_eq!(error.kind(), ErrorKind::Io, "{error}");
        build(folder.path()).unwrap();
        assert!(contents(folder.path()) == contents(calm.path()), "after {steps} steps");
        true
    };
    assert!((0..).take_while(fails).count() > 300);
}

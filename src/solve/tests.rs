use crate::store::{
    atomic,
    faults::{failing_after, set_disk_size},
};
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
    // The builds mostly wait for the disk.
    let failures: usize = std::thread::scope(|scope| {
        let lanes = [0, 1, 2, 3].map(|first| scope.spawn(move || (first..).step_by(4).take_while(fails).count()));
        lanes.into_iter().map(|lane| lane.join().unwrap()).sum()
    });
    assert!(failures > 300);
}

#[test]
fn a_disk_that_runs_low_stops_either_pass_with_the_work_saved() {
    let game = Game::plain("2x3".parse().unwrap());
    let (calm, folder) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    super::solve(&game, &calm, &SolveOptions::default()).unwrap();
    let (options, mut messages) =
        (SolveOptions { checkpoint_interval: Duration::ZERO, ..Default::default() }, Vec::new());
    for spare in (0..).step_by(10_000) {
        set_disk_size(folder.path(), super::forward::DISK_RESERVE + spare);
        let Err(error) = super::solve(&game, &folder, &options) else { break };
        assert_eq!(error.kind(), ErrorKind::DoesNotFit, "{error}");
        messages.push(error.to_string());
    }
    assert!(
        messages[1].starts_with("layer ") && messages[messages.len() - 1].contains("the rest of the solve"),
        "{messages:?}"
    );
    assert!(contents(folder.path()) == contents(calm.path()));
}

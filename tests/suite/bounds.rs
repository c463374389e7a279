//! `--disk` and `--memory` bound what a job holds, and change no byte.

use crate::support::{Ran, Sandbox};
use std::{fs, path::Path};

const PLAYED: &str = "solve 2x4 --goal 128 --played --min-visit 1e-6";

/// Runs a command, and gives the greatest of a figure that is taken over and over meanwhile.
fn peak_of(sandbox: &Sandbox, arguments: &str, measure: impl Fn(u32) -> u64) -> (Ran, u64) {
    let mut child = sandbox.command(arguments).spawn().unwrap();
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        peak = peak.max(measure(child.id()));
        std::thread::sleep(std::time::Duration::from_micros(500));
    }
    (Ran::of(child.wait_with_output().unwrap()), peak)
}

fn sizes_in(path: &Path, sizes: &mut Vec<(std::path::PathBuf, u64)>) {
    for entry in fs::read_dir(path).into_iter().flatten().flatten() {
        match entry.metadata() {
            Ok(metadata) if metadata.is_dir() => sizes_in(&entry.path(), sizes),
            Ok(metadata) => sizes.push((entry.path(), metadata.len())),
            Err(_) => {}
        }
    }
}

/// A listing takes a while, so only the files that outlast it count. They were all there at one moment.
fn bytes_in(path: &Path) -> u64 {
    let mut sizes = Vec::new();
    sizes_in(path, &mut sizes);
    sizes.iter().filter(|(path, _)| path.exists()).map(|(_, bytes)| bytes).sum()
}

fn within_disk(sandbox: &Sandbox, arguments: &str, folder: &str, kilobytes: u64) -> i32 {
    let arguments = format!("{arguments} --disk {kilobytes}K");
    let (ran, peak) = peak_of(sandbox, &arguments, |_| bytes_in(&sandbox.path(folder)));
    assert!(peak <= kilobytes << 10, "{arguments} held {peak} bytes");
    assert!(ran.code == 0 || (ran.code == 2 && ran.err.contains("--disk")), "{arguments}: {}", ran.err);
    ran.code
}

#[test]
fn a_played_solve_keeps_to_its_disk_and_more_never_fails_it() {
    for engine in ["--engine bitmap --checkpoint-every 0", "--lanes-from 8"] {
        let sandbox = Sandbox::new();
        sandbox.json(&format!("{PLAYED} {engine} -o calm"));
        let mut codes = Vec::new();
        for kilobytes in [300, 1200, 1600, 2100, 2800] {
            let folder = format!("db{kilobytes}");
            codes.push(within_disk(&sandbox, &format!("{PLAYED} {engine} -o {folder}"), &folder, kilobytes));
            if codes.last() == Some(&0) {
                assert_eq!(sandbox.files(&folder), sandbox.files("calm"), "{engine} in {kilobytes}K");
            }
        }
        assert!(codes.is_sorted_by(|a, b| a >= b) && codes[0] == 2 && codes[4] == 0, "{engine}: {codes:?}");
    }
}

#[test]
fn a_whole_solve_and_a_repair_keep_to_their_disk() {
    let sandbox = Sandbox::new();
    for kilobytes in [100, 700, 2000] {
        let folder = format!("db{kilobytes}");
        assert_eq!(within_disk(&sandbox, &format!("solve 2x4 --engine bitmap -o {folder}"), &folder, kilobytes), 2);
    }
    sandbox.json(&format!("{PLAYED} -o played"));
    let original = sandbox.files("played");
    sandbox.flip_bit(&sandbox.parts("played")[3]);
    assert_eq!(within_disk(&sandbox, "verify played --repair", "played", 2800), 0);
    assert_eq!(sandbox.files("played"), original);
}

#[test]
fn what_a_killed_solve_left_gives_way_to_its_rerun() {
    const SOLVE: &str = "solve 2x4 --goal 64 --lanes-from 8";
    let sandbox = Sandbox::new();
    let fits = |kilobytes: &u64| sandbox.run(&format!("{SOLVE} --disk {kilobytes}K -o calm{kilobytes}")).code == 0;
    let least = (400..).step_by(200).find(fits).unwrap();
    // Such a solve has written every file, and no checkpoint.
    sandbox.copy_in(&sandbox.path(format!("calm{least}")), "db");
    fs::remove_file(sandbox.path("db/solution/summary.tbl")).unwrap();
    assert_eq!(within_disk(&sandbox, &format!("{SOLVE} -o db"), "db", least), 0);
    assert_eq!(sandbox.files("db"), sandbox.files(&format!("calm{least}")));
}

#[test]
fn a_stop_under_a_tight_disk_is_still_a_stop() {
    let sandbox = Sandbox::new();
    let solve = format!("{PLAYED} --engine bitmap --disk 1600K --threads 1 -o db");
    sandbox.json(&format!("{PLAYED} -o calm"));
    let mut stops = 0;
    for part in sandbox.parts("calm").iter().step_by(2) {
        let code = sandbox.signal_at(&solve, &part.replace("calm/", "db/"), "TERM");
        // A signal that comes before the program is ready for it has no exit code.
        assert!([75, 0, -1].contains(&code), "{code} at {part}");
        stops += usize::from(code == 75);
    }
    sandbox.json(&solve);
    assert!(stops > 0 && sandbox.files("db") == sandbox.files("calm"));
}

#[test]
fn the_engine_depends_on_no_bound() {
    let sandbox = Sandbox::new();
    for (game, expected) in [("2x4", "bitmap"), ("free8 --goal 128", "lanes"), ("free9 --goal 512", "lanes")] {
        for bounds in ["--disk 1M", "--memory 9000G --disk 9000G"] {
            let forecast = sandbox.run(&format!("solve {game} {bounds} --dry-run --json")).rows().remove(0);
            assert_eq!(forecast["engine"], expected, "{game} {bounds}");
        }
    }
}

#[test]
fn a_dry_run_says_that_a_solve_will_not_fit() {
    let sandbox = Sandbox::new();
    let solve = "solve free10 --goal 512 --played --min-visit 1e-8 --disk 100G --memory 12G --dry-run";
    sandbox.refuses(solve, 2, "will not fit");
    assert_eq!(sandbox.json("solve 2x3 --disk 1G --memory 1G --dry-run")["fits"], true);
}

/// Without the pages of the program itself, of which an unoptimised build has many.
#[cfg(target_os = "linux")]
fn held_memory(process: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kilobytes =
        status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.trim().strip_suffix(" kB")?.parse().ok());
    kilobytes.unwrap_or(0u64) << 10
}

#[test]
#[cfg(target_os = "linux")]
fn a_job_keeps_to_its_memory_or_names_a_figure_that_it_keeps_to() {
    let sandbox = Sandbox::new();
    let jobs = [
        "solve 3x3 --goal 256 --engine lanes -o lanes",
        "verify lanes --deep --sample 30000",
        "thin lanes --played --min-visit 1e-5 -o played",
        "thin lanes --floor 0.1 -o floor",
        "solve 3x3 --goal 256 -o bitmap",
        "verify bitmap --deep --sample 30000",
        "export bitmap --sample 1000 -o rows.csv",
    ];
    for job in jobs {
        let mut mebibytes = 8;
        loop {
            let (ran, peak) = peak_of(&sandbox, &format!("{job} --threads 2 --memory {mebibytes}M"), held_memory);
            if ran.code == 0 {
                assert!(peak <= mebibytes << 20, "{job} held {} MiB of {mebibytes}", peak >> 20);
                break;
            }
            let named = ran.err.split("--memory ").nth(1).unwrap_or_else(|| panic!("{job}: {}", ran.err));
            let named: u64 = named.split('M').next().unwrap().parse().unwrap();
            assert!(ran.code == 2 && named > mebibytes, "{job}: {}", ran.err);
            mebibytes = named;
        }
    }
}

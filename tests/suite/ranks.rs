//! One solve on several ranks, under Open MPI's `mpirun`.

use crate::support::{Ran, Sandbox, binary, number};
use serde_json::{Value, json};
use std::process::{Child, Command, Stdio};

const GAME: &str = "2x4 --goal 128 --lanes-from 8";

fn start(sandbox: &Sandbox, ranks: usize, arguments: &str) -> Child {
    let mut command = Command::new("mpirun");
    command.args(["--oversubscribe", "--timeout", "300", "-n", &ranks.to_string(), binary()]);
    command.args(shlex::split(&format!("solve {arguments} --threads 1 --json")).unwrap());
    // Open MPI refuses root unless it is told twice, and ranks that share a core must not spin.
    command.envs([("OMPI_ALLOW_RUN_AS_ROOT", "1"), ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")]);
    command.env("OMPI_MCA_mpi_yield_when_idle", "1").current_dir(sandbox.path(""));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

fn run(sandbox: &Sandbox, ranks: usize, arguments: &str) -> Ran {
    Ran::of(start(sandbox, ranks, arguments).wait_with_output().unwrap())
}

/// The one report of a solve that succeeds.
fn solve(sandbox: &Sandbox, ranks: usize, arguments: &str) -> Value {
    let ran = run(sandbox, ranks, arguments);
    assert!(ran.code == 0 && ran.rows().len() == 1, "{}{}", ran.out, ran.err);
    ran.rows().remove(0)
}

/// A hash of every afterstate with its value.
fn contents(sandbox: &Sandbox, folder: &str) -> u64 {
    sandbox.json(&format!("export {folder} --table afterstates --classes -o out/rows.csv"));
    sandbox.files("out")["rows.csv"]
}

/// Starts a solve that saves at every chance, and signals its last rank once there is a checkpoint.
fn interrupt(sandbox: &Sandbox, ranks: usize, folder: &str, signal: &str) -> Ran {
    let mut launcher = start(sandbox, ranks, &format!("{GAME} --checkpoint-every 0 -o {folder}"));
    let checkpoint = sandbox.path(folder).join("solution/scratch/backward.tbl");
    let children = format!("/proc/{0}/task/{0}/children", launcher.id());
    let last_rank = loop {
        assert!(launcher.try_wait().unwrap().is_none(), "it ended before its first checkpoint");
        if checkpoint.exists() {
            break std::fs::read_to_string(&children).unwrap().split_whitespace().last().unwrap().to_owned();
        }
        std::thread::sleep(std::time::Duration::from_millis(1));
    };
    Command::new("sh").args(["-c", &format!("kill -{signal} {last_rank}")]).status().unwrap();
    Ran::of(launcher.wait_with_output().unwrap())
}

#[test]
fn any_number_of_ranks_gives_the_same_values() {
    for game in ["2x3 --lanes-from 8", "L3 --goal 16 --extra-sum 8 --engine lanes --precision 16"] {
        let sandbox = Sandbox::new();
        let alone = sandbox.json(&format!("solve {game} -o alone"));
        for ranks in [2, 4] {
            let folder = format!("shared{ranks}");
            assert_eq!(solve(&sandbox, ranks, &format!("{game} -o {folder}"))["value"], alone["value"]);
            assert_eq!(sandbox.parts(&folder).len(), ranks * sandbox.parts("alone").len());
            assert_eq!(contents(&sandbox, &folder), contents(&sandbox, "alone"));
        }
    }
}

#[test]
fn three_ranks_lose_one_and_two_go_on() {
    let sandbox = Sandbox::new();
    let alone = sandbox.json(&format!("solve {GAME} -o alone"));
    let killed = interrupt(&sandbox, 3, "db", "KILL");
    assert!(killed.code != 0 && killed.out.is_empty(), "{}", killed.err);

    let resumed = run(&sandbox, 2, &format!("{GAME} -o db"));
    assert!(resumed.code == 0 && resumed.err.matches("resuming").count() == 1, "{}", resumed.err);
    assert_eq!(resumed.rows()[0]["value"], alone["value"]);
    for share in ["rank2of3", "rank1of2"] {
        assert!(sandbox.parts("db").iter().any(|name| name.contains(share)), "{share}");
    }
    assert_eq!(number(&sandbox.json("verify db")["files"]) as usize, sandbox.files("db/solution").len());
    assert_eq!(contents(&sandbox, "db"), contents(&sandbox, "alone"));
}

#[test]
fn a_stop_of_one_rank_stops_all_and_a_lost_piece_costs_only_its_work() {
    let sandbox = Sandbox::new();
    let stopped = interrupt(&sandbox, 2, "db", "USR1");
    assert!(stopped.code == 75 && stopped.err.matches("error: stopped").count() == 1, "{}", stopped.err);
    sandbox.copy_in(&sandbox.path("db"), "damaged");
    let alone = sandbox.run(&format!("solve {GAME} -o db --json"));
    assert!(alone.err.contains("resuming"), "{}", alone.err);

    let piece = sandbox.files("damaged").into_keys().find(|name| name.contains("scratch/backward-")).unwrap();
    sandbox.flip_bit(&format!("damaged/{piece}"));
    let again = run(&sandbox, 2, &format!("{GAME} -o damaged"));
    assert!(again.err.contains("done again"), "{}", again.err);
    assert_eq!(again.rows()[0]["value"], alone.rows()[0]["value"]);
}

#[test]
fn a_shared_table_is_counted_thinned_packed_and_repaired() {
    let sandbox = Sandbox::new();
    let alone = sandbox.json("solve 2x3 --goal 64 --lanes-from 8 --reachability -o alone");
    let shared = solve(&sandbox, 2, "2x3 --goal 64 --lanes-from 8 --reachability -o db");
    assert!(shared["positions"].is_u64() && shared["positions"] == alone["positions"]);
    for folder in ["db", "alone"] {
        sandbox.json(&format!("thin {folder} --floor 0.25 -o {folder}-floor"));
    }
    assert_eq!(contents(&sandbox, "db-floor"), contents(&sandbox, "alone-floor"));
    sandbox.json("pack db -o db.tbp");
    assert_eq!(sandbox.json("verify db.tbp --deep")["problems"], json!([]));

    sandbox.flip_bit(&sandbox.parts("db")[3]);
    sandbox.json("verify db --repair");
    assert_eq!(sandbox.files("db"), sandbox.files("alone"));
}

#[test]
fn what_needs_one_process_is_refused_once() {
    let sandbox = Sandbox::new();
    let refusals =
        [("--engine bitmap", "only the lane engine"), ("--played", "one process"), ("--focus 1M", "one process")];
    for (options, words) in refusals {
        let ran = run(&sandbox, 2, &format!("2x3 {options}"));
        assert!(ran.code == 2 && ran.err.matches(words).count() == 1, "{options}: {}", ran.err);
    }
    assert!(solve(&sandbox, 2, "2x3 --value-only")["value"].is_f64());
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 0);
}

//! The examples in the README and the docs, each page in an empty folder.
//!
//! A `sh` block's commands must succeed, and a `console` block's must print what it shows. A command whose comment
//! speaks of minutes or hours is started and then stopped, and so is one that is given to `sbatch`.

use crate::server::Server;
use crate::support::{Sandbox, in_checkout};
use rustix::process::{Pid, Signal, kill_process};
use std::io::{BufRead, BufReader, Read};
use std::process::Command;
use tb2048::{Game, GameOptions};

/// The commands that build and test the product, which cannot be run from within its tests, and those that need the
/// site's code, which tests/browser has.
const NOT_RUN: [&str; 4] = [
    "cargo test",
    "cargo install --locked --path .",
    "tb2048 site 2x4.tb -o public",
    "python3 -m http.server -d public",
];

/// The exit code of a build that a signal has stopped.
const STOPPED: i32 = 75;

struct Block {
    language: String,
    text: String,
}

fn fenced_blocks(page: &str) -> Vec<Block> {
    let page = std::fs::read_to_string(in_checkout(page)).unwrap();
    let mut blocks = Vec::new();
    for fenced in page.split("```").skip(1).step_by(2) {
        let (language, text) = fenced.split_once('\n').unwrap();
        blocks.push(Block { language: language.into(), text: text.into() });
    }
    blocks
}

struct Reader {
    sandbox: Sandbox,
    server: Option<Server>,
}

impl Reader {
    /// Returns what the command printed.
    fn run(&mut self, line: &str) -> String {
        let (command, comment) = line.split_once(" # ").unwrap_or((line, ""));
        let command = command.trim().replace("cargo run --release --", "tb2048");
        if let Some((submission, script)) = command.split_once(" scripts/") {
            start_and_stop(self.first_task(submission, script));
        } else if let Some(route) = command.strip_prefix("curl 'http://127.0.0.1:2048/api/") {
            assert_eq!(self.server.as_ref().unwrap().get(route.trim_end_matches('\'')).0, 200, "{line}");
        } else if let Some(arguments) = command.strip_prefix("tb2048 serve") {
            self.server = Some(Server::start(&self.sandbox, arguments));
        } else if comment.contains("minute") || comment.contains("hour") {
            start_and_stop(self.sandbox.command(command.strip_prefix("tb2048 ").unwrap()));
        } else if !NOT_RUN.contains(&command.as_str()) {
            let (arguments, file) = command.split_once(" > ").unwrap_or((&command, "printed"));
            let ran = self.sandbox.run(arguments.strip_prefix("tb2048 ").unwrap_or_else(|| panic!("{line}")));
            assert_eq!(ran.code, 0, "{line}: {}", ran.err);
            self.sandbox.write(file, &ran.out);
            return ran.out;
        }
        String::new()
    }

    /// What a script runs in the first task of a submission, such as `TB2048_JOBS=9 sbatch --array=3,7`.
    fn first_task(&self, submission: &str, script: &str) -> Command {
        let (script, arguments) = script.split_once(' ').unwrap();
        assert!(in_checkout("scripts").join(script).exists(), "there is no {script}");
        let mut command = self.sandbox.command(&format!("{} {arguments}", script.strip_suffix(".sbatch").unwrap()));
        for word in submission.split_whitespace() {
            match word.split_once('=') {
                Some(("--array", indices)) => {
                    command.env("SLURM_ARRAY_TASK_ID", indices.split([',', '-']).next().unwrap());
                }
                Some((name, value)) if !name.starts_with('-') => {
                    command.env(name, value);
                }
                _ => {}
            }
        }
        command
    }
}

/// Stops a long build once it has first reported. Only one that has passed all its checks and set to work then ends as
/// stopped: a refusal or a panic has another exit code, whatever was printed before it.
fn start_and_stop(mut command: Command) {
    let mut child = command.spawn().unwrap();
    let mut errors = BufReader::new(child.stderr.take().unwrap());
    let mut report = String::new();
    errors.read_line(&mut report).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    errors.read_to_string(&mut report).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(STOPPED), "{command:?}: {report}");
}

fn follow(page: &str) {
    let mut reader = Reader { sandbox: Sandbox::new(), server: None };
    for Block { language, text } in fenced_blocks(page) {
        match language.as_str() {
            "sh" => text.lines().for_each(|line| _ = reader.run(line)),
            "console" => {
                for (command, shown) in text.split("$ ").skip(1).map(|step| step.split_once('\n').unwrap()) {
                    assert_eq!(reader.run(command), shown, "{page}: {command}");
                }
            }
            "toml" => {
                assert_eq!(Game::new(GameOptions::from_toml(&text).unwrap()).unwrap().to_string(), "442 --goal 128")
            }
            // A diagram.
            "text" => assert_eq!(page, "docs/architecture.md"),
            // tests/python runs these.
            "python" => assert_eq!(page, "docs/python.md"),
            other => panic!("{page} has a `{other}` block, which nothing checks"),
        }
    }
}

#[test]
fn the_readme() {
    follow("README.md");
}

#[test]
fn every_page_of_the_docs() {
    let mut pages = 0;
    for entry in std::fs::read_dir(in_checkout("docs")).unwrap() {
        let page = format!("docs/{}", entry.unwrap().file_name().display());
        if page.ends_with(".md") {
            follow(&page);
            pages += 1;
        }
    }
    assert!(pages > 0);
}

#[test]
#[should_panic(expected = "out of range")]
fn a_long_example_that_reports_and_is_then_refused_fails() {
    let mut reader = Reader { sandbox: Sandbox::new(), server: None };
    reader.run("tb2048 enumerate 4x4 --depth 2 --job 3/3 # takes hours");
}

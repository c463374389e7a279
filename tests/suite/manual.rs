//! The examples in the README and the docs, each page in an empty folder.
//!
//! A `sh` block's commands must succeed, and a `console` block's must print what it shows. A command whose comment
//! speaks of minutes or hours is only started, and so is one that is given to `sbatch`.

use crate::server::Server;
use crate::support::{Sandbox, in_checkout};
use std::io::{BufRead, BufReader};
use tb2048::{Game, GameOptions};

/// Each fenced block's language and text.
fn blocks(page: &str) -> Vec<(String, String)> {
    let text = std::fs::read_to_string(in_checkout(page)).unwrap();
    let fenced = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    fenced.map(|(language, text)| (language.into(), text.into())).collect()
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
        if let Some((_, script)) = command.split_once(" scripts/") {
            let (script, arguments) = script.split_once(' ').unwrap();
            assert!(in_checkout("scripts").join(script).exists(), "{line}");
            self.start(&format!("{} {arguments}", script.strip_suffix(".sbatch").unwrap()));
        } else if let Some(route) = command.strip_prefix("curl 'http://127.0.0.1:2048/api/") {
            assert_eq!(self.server.as_ref().unwrap().get(route.trim_end_matches('\'')).0, 200, "{line}");
        } else if let Some(arguments) = command.strip_prefix("tb2048 serve") {
            self.server = Some(Server::start(&self.sandbox, arguments));
        } else if comment.contains("minute") || comment.contains("hour") {
            self.start(command.strip_prefix("tb2048 ").unwrap());
        } else if !["cargo test --release", "cargo install --locked --path ."].contains(&command.as_str()) {
            let (arguments, file) = command.split_once(" > ").unwrap_or((&command, "printed"));
            let ran = self.sandbox.run(arguments.strip_prefix("tb2048 ").unwrap_or_else(|| panic!("{line}")));
            assert_eq!(ran.code, 0, "{line}: {}", ran.err);
            self.sandbox.write(file, &ran.out);
            return ran.out;
        }
        String::new()
    }

    /// Lets a long command run until it first reports, which it does once it has accepted its arguments.
    fn start(&self, arguments: &str) {
        let (mut child, mut report) = (self.sandbox.command(arguments).spawn().unwrap(), String::new());
        BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut report).unwrap();
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(!report.is_empty() && !report.starts_with("error"), "{arguments}: {report}");
    }
}

fn follow(page: &str) {
    let mut reader = Reader { sandbox: Sandbox::new(), server: None };
    for (language, text) in blocks(page) {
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
    let names = std::fs::read_dir(in_checkout("docs")).unwrap().map(|entry| entry.unwrap().file_name());
    names
        .map(|name| format!("docs/{}", name.display()))
        .filter(|page| page.ends_with(".md"))
        .for_each(|page| follow(&page));
}

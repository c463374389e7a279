//! Running the binary in a scratch folder, and reading what it leaves.

use serde_json::Value;
use std::{
    collections::BTreeMap,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    sync::LazyLock,
};

pub const MOVES: [&str; 4] = ["left", "right", "up", "down"];

/// `TB2048` names another build to test, such as a release build.
pub fn binary() -> &'static str {
    static BINARY: LazyLock<String> =
        LazyLock::new(|| std::env::var("TB2048").unwrap_or_else(|_| env!("CARGO_BIN_EXE_tb2048").to_owned()));
    &BINARY
}

pub struct Sandbox(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), out: text(output.stdout), err: text(output.stderr) }
    }

    pub fn rows(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    /// The arguments are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(binary());
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        self.feed(arguments, "")
    }

    pub fn feed(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        let (mut child, input) =
            (self.command(arguments).stdin(Stdio::piped()).spawn().unwrap(), input.as_ref().to_vec());
        let mut stdin = child.stdin.take().unwrap();
        let writer = std::thread::spawn(move || stdin.write_all(&input));
        let output = child.wait_with_output().unwrap();
        let _ = writer.join();
        Ran::of(output)
    }

    pub fn rows(&self, arguments: &str, input: &str) -> Vec<Value> {
        let ran = self.feed(&format!("{arguments} --json"), input);
        assert_eq!(ran.code, 0, "{arguments}: {}", ran.err);
        ran.rows()
    }

    pub fn json(&self, arguments: &str) -> Value {
        self.rows(arguments, "").remove(0)
    }

    /// The result of `play`, less its speed.
    pub fn played(&self, arguments: &str) -> Value {
        let mut played = self.json(arguments);
        assert!(number(&played["moves_per_second"].take()) > 0.0);
        played
    }

    /// Cuts a file of lines short.
    pub fn keep_lines(&self, name: &str, count: usize) {
        let text = std::fs::read_to_string(self.path(name)).unwrap();
        self.write(name, text.split_inclusive('\n').take(count).collect::<String>());
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, code: i32, words: &str) -> String {
        let mut ran = self.run(arguments);
        // The tests write paths with `/` on every system.
        ran.err = ran.err.replace(std::path::MAIN_SEPARATOR, "/");
        assert!(ran.code == code && ran.err.contains(words), "{arguments} gave {} and: {}", ran.code, ran.err);
        ran.err
    }

    pub fn copy_in(&self, folder: &Path, name: &str) {
        for file in files_in(folder).keys() {
            self.write(&format!("{name}/{file}"), fs::read(folder.join(file)).unwrap());
        }
    }

    /// Damages a file in its first block, which opening it does not check.
    pub fn flip_bit(&self, name: &str) {
        let mut bytes = fs::read(self.path(name)).unwrap();
        bytes[30] ^= 1;
        self.write(name, bytes);
    }

    /// The files of layers of a database, in ascending order.
    pub fn parts(&self, folder: &str) -> Vec<String> {
        let names = self.files(folder).into_keys().filter(|name| name.starts_with("solution/layers-"));
        names.map(|name| format!("{folder}/{name}")).collect()
    }

    /// Starts a command, and sends it a signal once a file exists or it has ended.
    pub fn signal_at(&self, arguments: &str, file: &str, signal: &str) -> i32 {
        let mut child = self.command(arguments).spawn().unwrap();
        while !self.path(file).exists() && child.try_wait().unwrap().is_none() {
            std::thread::yield_now();
        }
        Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).output().unwrap();
        child.wait_with_output().unwrap().status.code().unwrap_or(-1)
    }

    pub fn files(&self, folder: &str) -> Files {
        files_in(&self.path(folder))
    }
}

/// Every file's hash, by its path within a folder.
pub type Files = BTreeMap<String, u64>;

pub fn files_in(folder: &Path) -> Files {
    let mut files = Files::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            files.extend(files_in(&entry.path()).into_iter().map(|(inner, hash)| (format!("{name}/{inner}"), hash)));
        } else {
            files.insert(name, xxhash_rust::xxh3::xxh3_64(&fs::read(entry.path()).unwrap()));
        }
    }
    files
}

pub fn in_checkout(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn fixture(name: &str) -> PathBuf {
    in_checkout("tests/fixtures/format-1").join(name)
}

/// The rows of a file in tests/data, without its header.
pub fn data(name: &str) -> Vec<Vec<String>> {
    let text = fs::read_to_string(in_checkout("tests/data").join(name)).unwrap();
    text.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
}

pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// Equal to 1e-12 relative, or within `bound`.
#[track_caller]
pub fn assert_close(found: Option<f64>, expected: Option<f64>, bound: f64, what: impl std::fmt::Debug) {
    let agree = found
        .zip(expected)
        .map_or(found == expected, |(found, expected)| (found - expected).abs() <= bound + 1e-12 * expected);
    assert!(agree, "{what:?}: {found:?} should be {expected:?}");
}

/// A small seeded generator.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 += 1;
        (xxhash_rust::xxh3::xxh3_64(&self.0.to_le_bytes()) % count as u64) as usize
    }
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2048),
        failure_persistence: None,
        ..Default::default()
    }
}

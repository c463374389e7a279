//! A database as one file.

use crate::server::Server;
use crate::support::{Random, Sandbox, fixture};
use serde_json::Value;
use tb2048::{Board, Database, ErrorKind};

fn without_its_name(mut row: Value) -> Value {
    row["database"] = Value::Null;
    row
}

#[test]
fn every_reader_gives_what_the_folder_gives() {
    for source in ["score-32.tb", "depth-16.tb", "../format-2/score-32.tb", "../format-2/played-lanes.tb"] {
        let sandbox = Sandbox::new();
        sandbox.copy_in(&fixture(source), "db");
        let original = sandbox.files("db");
        std::fs::create_dir(sandbox.path("shelf")).unwrap();
        sandbox.json("pack db -o shelf/db.tbp");
        assert_eq!(sandbox.files("db"), original);
        for command in ["query _ 120000", "info _", "verify _ --deep"] {
            let [folder, pack] = ["db", "shelf/db.tbp"].map(|path| sandbox.json(&command.replace('_', path)));
            assert_eq!(without_its_name(pack), without_its_name(folder), "{source}: {command}");
        }
        for (path, rows) in [("db", "a/rows.csv"), ("shelf/db.tbp", "b/rows.csv")] {
            sandbox.write(rows, "");
            sandbox.json(&format!("export {path} -o {rows}"));
        }
        assert_eq!(sandbox.files("a"), sandbox.files("b"));
        assert_eq!(Server::start(&sandbox, "shelf").get("query?board=120000").1, sandbox.json("query shelf 120000"));
        sandbox.json("pack shelf/db.tbp -o again.tbp");
        let [first, again] = ["shelf/db.tbp", "again.tbp"].map(|name| std::fs::read(sandbox.path(name)).unwrap());
        assert!(first == again, "{source}");
    }
}

#[test]
fn damage_anywhere_is_found_and_gives_no_wrong_value() {
    let sandbox = Sandbox::new();
    let original = std::fs::read(fixture("../format-2/played.tbp")).unwrap();
    let board: Board = "2 4 . / . . .".parse().unwrap();
    let right = Database::open(fixture("../format-2/played.tbp")).unwrap().query_bounds(&board).unwrap();
    let random = &mut Random(0);
    for round in 0..150 {
        let mut bytes = original.clone();
        // The list is short, so it gets a share of its own.
        let at = 8 + random.below(if round % 2 == 0 { 900 } else { original.len() - 8 });
        match round % 5 {
            0 => bytes.truncate(at),
            _ => bytes[at] ^= 1 << random.below(8),
        }
        sandbox.write("db.tbp", bytes);
        sandbox.refuses("verify db.tbp", 1, "db.tbp");
        match Database::open(sandbox.path("db.tbp")).and_then(|database| database.query_bounds(&board)) {
            Ok(answer) => assert_eq!(answer, right),
            Err(error) => assert_eq!(error.kind(), ErrorKind::Damaged, "{error}"),
        }
    }
}

#[test]
fn a_pack_is_never_built_in_and_never_made_of_damage() {
    let sandbox = Sandbox::new();
    sandbox.json("solve 2x3 -o db");
    sandbox.json("pack db -o db.tbp");
    let original = sandbox.files("");
    for command in ["solve 2x3 -o db.tbp", "enumerate db.tbp -o db.tbp", "thin db --played -o db.tbp"] {
        sandbox.refuses(command, 2, "db.tbp is a file");
    }
    sandbox.refuses("pack db -o db/solution/summary.tbl", 2, "db");
    assert_eq!(sandbox.files(""), original);

    let name = original.keys().find(|name| name.contains("layers-")).unwrap();
    let mut bytes = std::fs::read(sandbox.path(name)).unwrap();
    bytes[30] ^= 1;
    sandbox.write(name, bytes);
    sandbox.refuses("pack db -o damaged.tbp", 1, name);
    assert!(!sandbox.path("damaged.tbp").exists());
}

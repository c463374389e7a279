//! The bytes depend only on the game and the options.

use crate::support::Sandbox;
use tb2048::{Game, GameOptions};

#[test]
fn threads_and_code_paths_write_the_same_bytes() {
    for build in [
        "enumerate 2x4 --goal 64 --max-tile 64",
        "enumerate 2x3 --precision 64",
        "solve 4x4 --budget 5",
        "solve L3 --goal 16 --extra-sum 20",
        "enumerate 4x4 --tiles 2-3 --depth 2 --max-tile 64",
    ] {
        let sandbox = Sandbox::new();
        let files = [("1", "0"), ("2", "0"), ("5", "0"), ("2", "1")].map(|(threads, portable)| {
            let folder = format!("{threads}-{portable}");
            assert!(
                sandbox
                    .command(&format!("{build} --threads {threads} -o {folder}"))
                    .env("TB2048_PORTABLE", portable)
                    .output()
                    .unwrap()
                    .status
                    .success()
            );
            sandbox.files(&folder)
        });
        assert!(files[0].len() > 2 && files.iter().all(|other| *other == files[0]), "{build}");
    }
}

#[test]
fn a_memory_bound_writes_the_same_bytes() {
    let sandbox = Sandbox::new();
    sandbox.json("enumerate 2x4 --tiles 2-6 -o roomy");
    sandbox.json("enumerate 2x4 --tiles 2-6 -o tight --threads 2 --memory 32M");
    assert_eq!(sandbox.files("roomy"), sandbox.files("tight"));
}

#[test]
fn fingerprints_never_change() {
    let games = [
        ("size = '3x3'", "size=3x3", 0xf8324ac903923f7d),
        ("size = '3x3'\ngoal = 512\nfour_chance = 0.1", "size=3x3;goal=512", 0x4eca899d54c3967a),
        ("size = '2x3'\nfour_chance = 0.25", "size=2x3;four_chance=0.25", 0x45f97a62d6849380),
        (
            "size = '4x4'\nbudget = 6\nwalls = '1000000000000000'",
            "size=4x4;budget=6;walls=1000000000000000",
            0xbbb59932f2fb42b4,
        ),
        (
            "size = '2x3'\ngoal = 32\nafter = ['10001x', '01001x']\nkeep = '000001'\nextra_sum = 8",
            "size=2x3;goal=32;after=01001x,10001x;keep=000001;extra_sum=8",
            0x0e233e5462169a25,
        ),
    ];
    for (toml, canonical, pinned) in games {
        let fingerprint = Game::new(GameOptions::from_toml(toml).unwrap()).unwrap().fingerprint();
        assert_eq!([fingerprint; 2], [xxhash_rust::xxh3::xxh3_64(canonical.as_bytes()), pinned], "{canonical}");
    }
}

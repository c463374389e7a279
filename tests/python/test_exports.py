import json

import jsonschema
import numpy as np
import pandas as pd
import pyarrow.parquet
import pytest
import tb2048

VALUES = ["value", *tb2048.MOVES]


def read(path):
    if path.suffix == ".npy":
        records = np.load(path)
        frame = pd.DataFrame({name: records[name] for name in ["rank", *VALUES, "gap"]})
        frame["best"] = records["best"].astype(str)
        return frame.assign(board=["".join(np.base_repr(e, 18).lower() for e in b.flat) for b in records["board"]])
    if path.suffix == ".csv":
        exact_floats = dict.fromkeys([*VALUES, "gap"], lambda text: float(text or "nan"))
        frame = pd.read_csv(path, dtype={"rank": str}, converters=exact_floats)
        return frame.assign(board=frame["board"].str.replace("_", ""))
    if path.suffix == ".jsonl":
        return pd.DataFrame(map(json.loads, path.read_text().splitlines()))
    return pd.read_parquet(path)


def assert_agrees_with_query(cli, folder, frame, *flags):
    answers = cli("query", folder, *flags, text="\n".join(frame["board"]))
    assert [int(answer["rank"]) for answer in answers] == [int(rank) for rank in frame["rank"]]
    expected = [[answer["value"], *answer["moves"].values()] for answer in answers]
    np.testing.assert_array_equal(frame[VALUES].to_numpy(dtype=float), np.array(expected, dtype=float))
    assert frame["best"].fillna("").tolist() == [answer["best"] or "" for answer in answers]
    descending = -np.sort(-np.array(expected, dtype=float)[:, 1:])
    np.testing.assert_array_equal(frame["gap"].to_numpy(dtype=float), descending[:, 0] - descending[:, 1])


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet", ".npy"])
def test_exports_read_back_with_the_values_of_query(cli, database, tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    assert cli("export", database.path, "-o", path)[0]["rows"] == 85844
    assert_agrees_with_query(cli, database.path, read(path)[::7])
    for first, max_tile in [(2**57, 2048), (10**20, 131072)]:
        folder = tmp_path / str(max_tile)
        tb2048.enumerate("4x4", folder, ranks=(first, first + 99), depth=2, effort=5, max_tile=max_tile)
        cli("export", folder, "-o", path)
        assert [int(rank) for rank in read(path)["rank"]] == list(range(first, first + 100))
        assert_agrees_with_query(cli, folder, read(path), "--max-tile", max_tile)


def test_parts_and_samples(cli, database, tmp_path):
    def export(*flags):
        (tmp_path / "out.parquet").unlink(missing_ok=True)
        cli("export", database.path, "-o", tmp_path / "out.parquet", *flags)
        return read(tmp_path / "out.parquet")

    everything = export()
    assert len(export("--classes")) == 21752
    assert len(export("--classes", "--table", "afterstates")) == 14883
    assert len(export("--tiles", "3")) == 972
    assert len(export("--layers", "10-20")) == everything["sum"].between(10, 20).sum()
    assert len(export("--ranks", "100-5000")) == everything["rank"].between(100, 5000).sum()
    assert len(export("--table", "catalog", "--tiles", "3")) == 20 * 7**3
    sample = export("--sample", 4000, "--seed", 1)
    assert sample.equals(export("--sample", 4000, "--seed", 1))
    assert sample["board"].nunique() == 4000
    assert sample["value"].mean() == pytest.approx(everything["value"].mean(), rel=0.08)
    played = export("--sample", 4000, "--weighting", "optimal")
    assert len(played) == 4000
    assert played["value"].mean() > 2 * everything["value"].mean()


def test_output_follows_the_schemas(cli, database, repo):
    commands = [
        ("solve", "2x3", "-o", database.path),
        ("enumerate", "2x3", "-o", database.path),
        ("query", database.path, "120001", "100000", "bad"),
        ("query", database.path, "120001", "--explain", "--neighbours"),
        ("find", database.path, "--top", 2),
        ("find", database.path, "--count-by", "t"),
        ("eval", "1100", "--depth", 2),
        ("rank", "1100"),
        ("reach", "2210", "--witness"),
        ("info", database.path),
        ("verify", database.path),
        ("analyze", database.path),
        ("bounds", "3x3"),
        ("play", "2x2", "--player", "snake"),
        ("grade", database.path, "--player", "snake"),
        ("formations",),
    ]
    for command in commands:
        # A board that cannot be read still gets its row, and then fails the command.
        rows = cli(*command, exit_code=2 if "bad" in command else 0)
        assert rows, command
        for row in rows:
            jsonschema.validate(row, json.loads((repo / f"schema/{command[0]}.schema.json").read_text()))


def test_parquet_names_its_game(cli, database, tmp_path):
    cli("export", database.path, "-o", tmp_path / "out.parquet", "--tiles", 2)
    assert pyarrow.parquet.read_metadata(tmp_path / "out.parquet").metadata[b"tb2048.game"] == b"2x3"
    frame = read(tmp_path / "out.parquet")
    assert tb2048.board_id(frame["board"], "2x3").tolist() == frame["id"].tolist()


def test_pandas_keeps_every_digit_of_a_rank_beside_a_missing_one(cli, tmp_path):
    # A board with one tile has no rank.
    starts = ["--from", "1000000000000000", "--from", "1111111111111110"]
    cli("solve", "4x4", "--goal", 4, *starts, "-o", tmp_path / "game.tb")
    frames = {}
    for suffix in [".parquet", ".jsonl"]:
        cli("export", tmp_path / "game.tb", "-o", tmp_path / f"out{suffix}")
        frames[suffix] = read(tmp_path / f"out{suffix}")
    ranks = {suffix: [int(rank) for rank in frame["rank"].dropna()] for suffix, frame in frames.items()}
    assert frames[".parquet"]["rank"].isna().any() and max(ranks[".jsonl"]) > 2**53
    assert ranks[".parquet"] == ranks[".jsonl"]


def test_a_row_group_has_a_million_rows(cli, tmp_path):
    cli("solve", "2x4", "-o", tmp_path / "2x4.tb")
    rows = cli("export", tmp_path / "2x4.tb", "-o", tmp_path / "out.parquet", "--layers", "4-110")[0]["rows"]
    file = pyarrow.parquet.ParquetFile(tmp_path / "out.parquet")
    first, *rest = [file.metadata.row_group(group).num_rows for group in range(file.num_row_groups)]
    assert first >= 2**20 and rest == [rows - first]
    seam = file.read().slice(first - 50, 100).to_pandas()
    assert_agrees_with_query(cli, tmp_path / "2x4.tb", seam)

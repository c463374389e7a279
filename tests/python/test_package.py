import json
import os
import pydoc
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tb2048


def test_values_agree_with_the_known_ones(database, repo):
    lines = (repo / "tests/data/moves.csv").read_text().splitlines()
    rows = [line.split(",") for line in lines if line.startswith("2x3,")]
    boards = np.array([tb2048.board(row[1], "2x3") for row in rows])
    expected = np.array([[float(value or "nan") for value in row[2:]] for row in rows])
    np.testing.assert_allclose(database.values(boards), expected[:, 0], atol=3e-7)
    np.testing.assert_allclose(database.move_values(boards.reshape(-1, 6)), expected[:, 1:], atol=3e-7)
    assert database.values("446217") == database.query([[4, 4, 6], [2, 1, 7]])["moves"]["right"]
    assert database.info()["positions"] == 21752


def test_the_rules_over_arrays_give_the_stored_values(database):
    game = database.game
    boards = game.starts(3000, seed=1)
    for turn in range(8):
        boards = game.spawn(game.slide(boards, np.argmax(game.legal_moves(boards), axis=1))[0], seed=turn)
    after, scores, legal = game.slides(boards)
    np.testing.assert_array_equal(legal, ~np.isnan(database.move_values(boards)))
    stored = database.afterstate_values(after[legal])
    np.testing.assert_array_equal(stored + scores[legal], database.move_values(boards)[legal])
    positions, chances, indices = game.successors(after[legal])
    np.testing.assert_allclose(np.bincount(indices, chances * database.values(positions)), stored, atol=1e-6)
    assert game.slide("2 2 4 / . . .", "left")[0].tolist() == [[2, 2, 0], [0, 0, 0]]


def test_ranks_past_53_and_64_bits():
    assert tb2048.rank("2:119:AA") == 14386
    assert tb2048.board_id(tb2048.unrank(14386)) == "2:119:AA"
    ranks = np.array([0, 184884258895036238], dtype=np.uint64)
    np.testing.assert_array_equal(tb2048.rank(tb2048.unrank(ranks)), ranks)
    wide = [5, 10**20 + 1]
    assert tb2048.rank(tb2048.unrank(wide, max_tile=131072), max_tile=131072).tolist() == wide


def test_a_wrong_shape_or_dtype_is_named(database):
    with pytest.raises(ValueError, match=r"not \(5, 3, 3\)"):
        database.values(np.zeros((5, 3, 3), dtype=np.uint8))
    with pytest.raises(TypeError, match="float32"):
        database.move_values(np.zeros((5, 2, 3), dtype=np.float32))
    with pytest.raises(ValueError, match="tile values such as 256"):
        database.values([[256, 2, 0], [0, 0, 0]])
    with pytest.raises(TypeError, match="float64"):
        tb2048.unrank(np.array([1.0]))
    with pytest.raises(ValueError, match="goal"):
        tb2048.Game("3x3", goal=100)


@pytest.fixture
def ctrl_c():
    """A shell starts a background job with SIGINT ignored, and Python then leaves it so."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_stops_a_solve_and_the_same_call_continues_it(tmp_path):
    game = tb2048.Game("3x4", goal=16)
    with pytest.raises(KeyboardInterrupt):
        tb2048.solve(game, tmp_path, threads=1, progress=lambda *_: os.kill(os.getpid(), signal.SIGINT))
    with pytest.raises(tb2048.NotCoveredError):
        tb2048.Database(tmp_path).values("110000000000")
    stages = set()
    database = tb2048.solve(game, tmp_path, progress=lambda stage, *_: stages.add(stage))
    assert database.info()["positions"] == 898594
    assert "backward" in stages


def test_an_agent_is_graded(database):
    def uniform(boards):
        legal = database.game.legal_moves(boards)
        return legal / legal.sum(axis=1, keepdims=True)

    assert database.grade(uniform, symmetric=True)["value"] == pytest.approx(61.16888029529961, rel=1e-12)
    assert database.grade(uniform, games=300)["value"] == pytest.approx(61.17, abs=10)
    with pytest.raises(ValueError, match="illegal"):
        database.grade(lambda boards: np.zeros(len(boards), dtype=int))
    with pytest.raises(ZeroDivisionError):
        database.grade(lambda boards: 1 / 0)


@pytest.mark.parametrize("games", [None, 100])
def test_values_never_pass_for_chances(database, games):
    for agent in [database.move_values, lambda boards: np.nan_to_num(database.move_values(boards))]:
        with pytest.raises(ValueError, match="do not add up to 1"):
            database.grade(agent, games=games)


def test_the_rules_read_real_tiles_as_large_any_way_up():
    game = tb2048.Game("L3", goal=256)
    board = tb2048.board("32768 16384 8192 2 / 1024 2048 4096 4 / 64 32 4 8 / 2 8 2 .")
    right = tb2048.board("32768 16384 8192 2 / 1024 2048 4096 4 / 64 32 4 8 / . 2 8 2")
    down = tb2048.board("32768 16384 8192 . / 1024 2048 4096 2 / 64 32 4 4 / 2 8 2 8")
    assert game.legal_moves(board).tolist() == [False, True, False, True]
    assert (game.slides(board)[0] == [board, right, board, down]).all()
    # A quarter turn to the left makes right into up, and down into right.
    turned = [np.rot90(one) for one in [board, down, right, board]]
    assert (game.slides(np.rot90(board))[0] == turned).all()

    free = tb2048.Game("free9", goal=64)
    board = tb2048.board(". 1024 1024 512 / 4096 . 2048 8192 / . . . 512 / 2 2 . .")
    left = tb2048.board("1024 1024 512 . / 4096 2048 8192 . / 512 . . . / 4 . . .")
    afterstate, score, legal = free.slide(board, 0)
    assert (afterstate == left).all() and score == 4 and legal


def test_the_examples_in_the_docs_run(repo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", (repo / "docs/python.md").read_text(), re.S)), names)
    assert "of 480.3" in capsys.readouterr().out
    assert (tmp_path / "gap.png").stat().st_size > 0
    assert names["gaps"][-1] < names["gaps"][0] / 2


def test_help_names_what_users_write():
    text = pydoc.render_doc(tb2048, renderer=pydoc.plaintext)
    assert "class Database" in text and "positions: 'Boards'" in text
    assert "tb2048._" not in text and "numpy._typing" not in text


def test_a_lane_table_answers_as_a_bitmap_table_does(database, tmp_path):
    lanes = tb2048.solve("2x3", tmp_path, engine="lanes")
    info = lanes.info()
    assert (info["engine"], info["positions"]) == ("lanes", None)
    boards = database.game.starts(50, seed=0)
    assert lanes.move_values(boards) == pytest.approx(database.move_values(boards), abs=1e-4, nan_ok=True)
    with pytest.raises(ValueError, match="reachability=True"):
        tb2048.enumerate("2x3", tmp_path)
    counted = tb2048.solve("2x3", tmp_path, reachability=True).info()
    assert (counted["engine"], counted["positions"]) == ("lanes", database.info()["positions"])


def test_the_wheel_installs_the_command(database):
    command = Path(sys.executable).with_name("tb2048")
    ran = subprocess.run([command, "query", database.path, "446217", "bad", "--json"], capture_output=True, text=True)
    assert (ran.returncode, json.loads(ran.stdout.splitlines()[0])) == (2, database.query("446217"))


def test_the_wheel_holds_the_code_of_the_site(database, tmp_path):
    command = Path(sys.executable).with_name("tb2048")
    subprocess.run([command, "site", database.path, "-o", tmp_path / "site"], check=True)
    assert (tmp_path / "site/tb2048.wasm").read_bytes() == Path(tb2048.__file__).with_name("tb2048.wasm").read_bytes()

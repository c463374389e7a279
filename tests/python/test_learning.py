import gymnasium
import numpy as np
import pandas as pd
import pytest
import tb2048
from gymnasium.utils.env_checker import check_env

OPTIMAL = 480.2583


@pytest.fixture(scope="module")
def to_goal(tmp_path_factory):
    return tb2048.solve(tb2048.Game("2x3", goal=64), tmp_path_factory.mktemp("goal"))


@pytest.mark.filterwarnings("error")
def test_gymnasium_accepts_the_environment():
    check_env(gymnasium.make("tb2048.gym:tb2048/Game-v0", game="3x3").unwrapped)


def test_an_episode_of_one_move_is_truncated():
    env = gymnasium.make("tb2048.gym:tb2048/Game-v0", game="4x4")
    for seed in range(2):
        _, info = env.reset(seed=seed)
        illegal = 0
        for _ in range(1000):
            illegal += not info["action_mask"][0]
            _, _, terminated, truncated, info = env.step(0)
            if terminated or truncated:
                break
        assert (terminated, truncated, illegal) == (False, True, 100)


def test_a_legal_move_forgives_the_illegal_ones():
    env = gymnasium.make("tb2048.gym:tb2048/Game-v0", game="2x2")
    _, info = env.reset(seed=0)
    steps, terminated = 0, False
    while not terminated:
        mask = info["action_mask"]
        for move in [mask.argmin()] * (0 if mask.all() else 99) + [mask.argmax()]:
            _, _, terminated, truncated, info = env.step(move)
            assert not truncated
            steps += 1
    assert steps > 200


def test_action_masks_are_found_through_wrappers():
    env = gymnasium.make("tb2048.gym:tb2048/Game-v0", game="2x3")
    board, _ = env.reset(seed=0)
    terminated = False
    while not terminated:
        mask = env.get_wrapper_attr("action_masks")()
        assert mask.dtype == bool and mask.tolist() == env.unwrapped.game.legal_moves(board).tolist()
        board, _, terminated, _, _ = env.step(mask.argmax())


@pytest.mark.parametrize(
    "game",
    [
        tb2048.Game("3x3"),
        tb2048.Game("2x3", goal=16),
        tb2048.Game("L3", goal=32),
        tb2048.Game("4x4", budget=6),
        tb2048.Game("3x3", walls="000010000"),
        tb2048.Game("3x3", starts="8192 8192 2 / 16384 . . / . . ."),
    ],
    ids=repr,
)
def test_a_step_follows_the_rules(game):
    random = np.random.default_rng(0)
    games = tb2048.Environment(game, 300, seed=random, restart=False)
    for _ in range(60):
        before, moves = games.boards, random.integers(4, size=300)
        afterstates, scores, legal = game.slide(before, moves)
        boards, rewards, done = games.step(moves)
        np.testing.assert_array_equal((boards != afterstates).sum(axis=(1, 2)), legal)
        assert not afterstates[boards != afterstates].any()
        np.testing.assert_array_equal(rewards, game.won(boards) & legal if "goal" in repr(game) else scores)
        np.testing.assert_array_equal(games.legal, game.legal_moves(boards))
        np.testing.assert_array_equal(done, ~games.legal.any(axis=1))


def test_a_finished_game_starts_again():
    games = tb2048.Environment("2x2", 100, seed=1)
    ended = 0
    for _ in range(50):
        boards, _, done = games.step(games.legal.argmax(axis=1))
        assert ((boards[done] > 0).sum(axis=(1, 2)) == 2).all() and games.legal.any(axis=1).all()
        ended += done.sum()
    assert ended > 100


def test_exact_values_grade_as_perfect_play(database, to_goal):
    for table in [database, to_goal]:
        for kind, agent in [("q", table.move_values), ("value", table.values), ("afterstate", table.afterstate_values)]:
            grade = table.grade(agent, kind=kind, symmetric=True)
            assert grade["value"] == pytest.approx(grade["optimal"], rel=1e-7)
            error = table.error(lambda boards, agent=agent: agent(boards) - 2, kind=kind)
            assert error == pytest.approx({"bias": -2, "mae": 2, "rmse": 2, "max": 2})


def test_illegal_moves_are_masked(database):
    uniform = database.grade(lambda boards: np.full((len(boards), 4), 0.25), mask=True)
    assert uniform["value"] == pytest.approx(61.16888029529961, rel=1e-12)
    tempting = database.grade(lambda boards: np.nan_to_num(database.move_values(boards), nan=1e9), kind="q")
    assert tempting["value"] == pytest.approx(OPTIMAL, abs=1e-3)
    with pytest.raises(ValueError, match="NaN"):
        database.grade(lambda boards: np.full(len(boards), np.nan), kind="value")


def test_visits_samples_and_episodes_agree(database, to_goal):
    boards, chances = to_goal.visits()
    assert chances[to_goal.game.won(boards)].sum() == pytest.approx(0.939264, abs=1e-6)
    boards, chances = database.visits(epsilon=0.2)
    can_move = database.game.legal_moves(boards).any(axis=1)
    assert chances[~can_move].sum() == pytest.approx(1)

    episodes = database.episodes(3000, epsilon=0.2, seed=np.random.default_rng(0))
    assert len(episodes["move"]) / 3000 == pytest.approx(chances[can_move].sum(), rel=0.03)
    goes_on = ~episodes["done"][:-1]
    np.testing.assert_array_equal(episodes["next_board"][:-1][goes_on], episodes["board"][1:][goes_on])
    assert database.episodes(3000, seed=0)["reward"].sum() / 3000 == pytest.approx(OPTIMAL, rel=0.04)

    drawn, drawn_chances = database.sample(20000, epsilon=0.2, seed=0)
    by_rank = dict(zip(tb2048.rank(boards, "2x3"), chances, strict=True))
    assert drawn_chances.tolist() == [by_rank[rank] for rank in tb2048.rank(drawn, "2x3")]
    assert drawn.max(axis=(1, 2)).mean() == pytest.approx(
        np.average(boards.max(axis=(1, 2)), weights=chances), rel=0.01
    )


def test_symmetries_keep_the_values(database):
    game = database.game
    boards = database.sample(50, seed=0)[0]
    images, moves = game.symmetries(boards)
    for index, renamed in enumerate(moves):
        np.testing.assert_array_equal(database.move_values(images[:, index])[:, renamed], database.move_values(boards))
    np.testing.assert_array_equal(tb2048.rank(game.canonical(boards)), tb2048.rank(images).min(axis=1))


def test_pandas_columns_go_in_and_come_out(database):
    frame = pd.DataFrame(database.find(tiles=3, top_tile=(4, 8)))
    assert len(frame) == sum(database.count_by("global_id", tiles=3, top_tile=(4, 8)).values()) > 0
    np.testing.assert_array_equal(database.reachability(frame["board"]), frame["reachability"])
    reachable = frame[frame["reachability"] == 1]
    assert 0 < len(reachable) < len(frame)
    np.testing.assert_array_equal(database.values(reachable["board"].astype("string")), reachable["value"])
    np.testing.assert_array_equal(tb2048.rank(frame["board"]), frame["rank"].astype(int))
    np.testing.assert_array_equal(tb2048.board_id(tb2048.unrank(frame["rank"], "2x3")), frame["id"])
    with pytest.raises(TypeError, match="no filter"):
        database.find(tile=3)


def test_a_bad_board_can_fail_alone(database):
    good = database.values("110000")
    for boards in [pd.Series(["110000", "oops", None]), [[1, 1, 0, 0, 0, 0], [256] + [0] * 5, [-1] * 6]]:
        np.testing.assert_array_equal(database.values(boards, errors="nan"), [good, np.nan, np.nan])
        with pytest.raises(ValueError):
            database.values(boards)


def test_a_formation_reads_its_export_back_and_shares_a_folder(cli, tmp_path):
    formation = tb2048.solve(tb2048.Game("L3", goal=16), tmp_path / "L3")
    tb2048.solve("2x2", tmp_path / "small")
    cli("export", formation.path, "-o", tmp_path / "rows.npy", "--sample", 200)
    records = np.load(tmp_path / "rows.npy")
    assert records["board"].max() == 33
    np.testing.assert_array_equal(formation.values(records["board"]), records["value"])

    shelf = tb2048.Databases(tmp_path)
    assert sorted(shelf) == ["L3", "small"]
    assert shelf.query(records["board"][0])["value"] == records["value"][0]
    assert shelf.query("2 2 / . .")["database"] == "small"
    with pytest.raises(ValueError, match="large tile"):
        shelf["small"].game.slides([[33, 1], [0, 0]])


def test_find_has_the_visits_of_best_play_and_the_command_lines_rows(cli, database):
    boards, chances = database.visits()
    visited = dict(zip(tb2048.board_id(boards), chances, strict=True))
    found = database.find(best="up", min_gap=1, top=50, by="visits")
    np.testing.assert_allclose(found["visits"], [visited[name] for name in found["id"]])
    rows = cli("find", database.path, "--best", "up", "--min-gap", 1, "--top", 50, "--by", "visits")
    assert [(row["id"], row["best"], row["gap"]) for row in rows] == [
        *zip(found["id"], found["best"], found["gap"], strict=True)
    ]


def test_a_table_is_graded_in_another_game(cli, database, tmp_path):
    other = tb2048.solve(tb2048.Game("2x3", four_chance=0.5), tmp_path / "even.tb")
    assert [other.grade(database)] == cli("grade", other.path, "--player", database.path)
    found = other.find(differs_from=database)
    assert len(found["id"]) == sum(other.count_by("t", differs_from=database).values()) > 0
    assert (found["best"] != found["other_best"]).all()

import inspect
import multiprocessing
import pickle
import tempfile

import numpy as np
import pytest
import tb2048

# More than any call keeps to one thread.
MANY = 5000


def answers(database, network, shelf, games):
    game = database.game
    boards = game.starts(MANY, seed=0)
    after = game.slide(boards, game.legal_moves(boards).argmax(axis=1))[0]
    wide = network.game.starts(MANY, seed=0)
    with tempfile.TemporaryDirectory() as folder:
        built = {
            "solve": tb2048.solve("2x2", f"{folder}/one").values("1100"),
            "enumerate": tb2048.enumerate("2x2", f"{folder}/two").count_by("t"),
        }
    return {
        **built,
        "board": tb2048.board("2:119:AA"),
        "read_boards": tb2048.read_boards(b"1100\n" * MANY),
        "Databases.review": shelf.review(b"110000\n200001\n"),
        "board_id": tb2048.board_id(boards),
        "rank": tb2048.rank(boards),
        "unrank": tb2048.unrank(np.arange(MANY)),
        **{f"Game.{name}": getattr(game, name)(boards) for name in ["slides", "legal_moves", "successors", "won"]},
        **{f"Game.{name}": getattr(game, name)(boards) for name in ["symmetries", "canonical"]},
        "Game.starts": boards,
        "Game.slide": after,
        "Game.spawn": game.spawn(after, 1),
        **{f"Database.{name}": getattr(database, name)(boards) for name in ["values", "move_values", "reachability"]},
        **{f"Database.{name}": getattr(database, name)(boards) for name in ["bounds", "move_bounds", "estimates"]},
        "Database.afterstate_values": database.afterstate_values(after),
        "Database.preload": database.preload(),
        "Database.info": database.info(),
        "Database.query": database.query(boards[0], explain=True, neighbours=True),
        "Database.find": database.find(top=MANY),
        "Database.count_by": database.count_by("sum", min_value=100),
        "Database.grade": [database.grade(database.move_values, kind="q", games=games) for games in [None, 3]],
        "Database.error": database.error(lambda boards: boards.sum(axis=(1, 2))),
        "Database.visits": database.visits(),
        "Database.sample": database.sample(10, seed=0),
        "Database.episodes": database.episodes(10, seed=0),
        "Databases.query": shelf.query(boards[0]),
        "Environment.step": games.step(np.zeros(MANY, dtype=int)),
        "Environment.reset": games.reset(),
        "Network.info": network.info(),
        "Network.evaluate": network.evaluate(wide[:20]),
        **{f"Network.{name}": getattr(network, name)(wide) for name in ["values", "move_values", "afterstate_values"]},
    }


def entry_points():
    for name in tb2048.__all__:
        thing = getattr(tb2048, name)
        if inspect.isfunction(thing):
            yield name
        elif inspect.isclass(thing):
            yield from (f"{name}.{key}" for key, one in vars(thing).items() if key[0] != "_" and callable(one))


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_every_entry_point_answers_alike_in_a_worker(database, method):
    preloaded = tb2048.Database(database.path, preload=True)
    arguments = [preloaded, tb2048.Network(), tb2048.Databases(database.path), tb2048.Environment("2x3", MANY, seed=0)]
    expected = answers(*pickle.loads(pickle.dumps(arguments)))
    assert set(expected) == set(entry_points())
    with multiprocessing.get_context(method).Pool(1) as pool:
        np.testing.assert_equal(pool.apply_async(answers, arguments).get(120), expected)

import pickle

import numpy as np
import pytest
import tb2048


def test_batches_agree_with_the_rules_and_with_eval(cli):
    network = tb2048.Network()
    boards = network.game.starts(3000, seed=0)
    afterstates, scores, legal = network.game.slides(boards)
    expected = np.where(legal, scores + network.afterstate_values(afterstates), np.nan)
    np.testing.assert_array_equal(network.move_values(boards), expected)
    np.testing.assert_array_equal(network.values(boards), np.nanmax(expected, axis=1))

    row = cli("eval", "1200000000000021", "--depth", 3, "--leaves", "builtin")[0]
    assert pickle.loads(pickle.dumps(network)).values("1200000000000021", depth=3) == row["value"]
    assert network.values("1212212112122121") == 0


def test_a_catalog_records_its_network(repo, tmp_path):
    network = tb2048.Network(repo / "tests/fixtures/format-2/network.tbn")
    catalog = tb2048.enumerate("2x3", tmp_path, tiles=(2, 3), depth=2, leaves=network)
    assert catalog.info()["catalogs"][0]["leaves"] == network.info()["fingerprint"]
    assert catalog.query("120003")["value_kind"] == "estimate"
    assert catalog.values("120003") == network.values("120003", depth=2)
    with pytest.raises(ValueError, match="is for 4x4"):
        tb2048.enumerate("2x3", tmp_path, tiles=(2, 3), depth=2, leaves="builtin")


def test_a_whole_game_player_gives_the_chances_of_eval(cli):
    boards = ["edcb249a32101001", "ee21123421010000"]
    rows = tb2048.Network().evaluate(boards)
    assert rows == cli("eval", *boards, "--leaves", "builtin")
    assert rows[0]["next_tile"]["tile"] == 32768
    assert tb2048.Network().evaluate(boards[1])["next_tile"]["moves"]["left"] == 1

import csv

import numpy as np
import pytest
import tb2048


@pytest.mark.filterwarnings("ignore:.*passed over")
def test_every_kind_of_file_gives_its_boards(repo):
    folder = repo / "tests/data/inputs"
    for case in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        if not case["boards"]:
            with pytest.raises(ValueError, match="size="):
                tb2048.read_boards(folder / case["file"])
            continue
        expected = [tb2048.board(digits) for digits in case["boards"].split()]
        np.testing.assert_array_equal(
            tb2048.read_boards(folder / case["file"], exponents=bool(case["flags"])), expected
        )


def test_lines_of_words_are_counted(repo):
    with pytest.warns(UserWarning, match="passed over 4 lines"):
        tb2048.read_boards((repo / "tests/data/inputs/log.txt").read_text())

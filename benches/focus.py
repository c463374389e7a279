"""Holds a focused table against the whole table of its game, for the figures of docs/focus.md.

    python benches/focus.py FOCUSED WHOLE              boards of the focused table's own games, and boards at random
    python benches/focus.py FOCUSED WHOLE --entries    boards at which 4x4 games enter L3

It runs the `tb2048` on the path, and fails if a bound is above its value.
"""

import argparse
import itertools
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

Row = dict[str, Any]

BOARDS = 1000
GAMES_AT_ONCE = 500
CLOSE = 0.01
# Both tables are rounded to 32 bits or fewer, and a lane table may have 24.
ROUNDING = 1e-6

# The cells of L3's large tiles, in each corner and both ways round.
L3_BLOCKS = [
    {4 * row + column for row in rows for column in columns}
    for sides in itertools.product([(0, 1), (2, 3)], [(0, 1, 2), (1, 2, 3)])
    for rows, columns in itertools.permutations(sides)
]
LEAST_LARGE_DIGIT = "6"


def run(*arguments: object, boards: list[str] | None = None) -> list[Row]:
    command = ["tb2048", *map(str, arguments), "--json"]
    done = subprocess.run(command, input="\n".join(boards or []), stdout=subprocess.PIPE, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def games(game: str, player: str, count: int, seed: int = 0) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        run("play", game, "--player", player, "--games", count, "--seed", seed, "--replays", folder)
        return [replay.read_text().split() for replay in sorted(Path(folder).iterdir())]


def entries() -> Iterator[str]:
    """Each game's first board with six tiles of 64 or more in L3's block, and none elsewhere."""
    with tempfile.TemporaryDirectory() as folder:
        # The built-in player keeps its large tiles in a row, and so seldom gets there.
        network = str(Path(folder) / "small.tbn")
        run("train", "4x4", "--player", "ntuple", "--tuples", "5x4", "--games", 50_000, "--threads", 1, "-o", network)
        for seed in itertools.count():
            for game in games("4x4", network, GAMES_AT_ONCE, seed):
                yield from itertools.islice(filter(is_in_l3, game), 1)


def is_in_l3(board: str) -> bool:
    return {cell for cell, digit in enumerate(board.replace("_", "")) if digit >= LEAST_LARGE_DIGIT} in L3_BLOCKS


def played(focused: str) -> list[str]:
    boards = [board for game in games(focused, "optimal", 50) for board in game[:-1]]
    return boards[:: max(1, len(boards) // BOARDS)]


def at_random(focused: str) -> list[str]:
    return [row["board"] for row in run("export", focused, "--sample", BOARDS, "-o", "-")]


def lower(row: Row) -> float:
    return float(row["bounds"][0] if row["value"] is None else row["value"])


def report(title: str, boards: list[str], focused: str, whole: str) -> None:
    answers = run("query", focused, "--file", "-", boards=boards)
    truths = run("query", whole, "--file", "-", boards=boards)
    pairs = list(zip(answers, truths, strict=True))
    for answer, truth in pairs:
        if lower(answer) > truth["value"] + ROUNDING * max(1, truth["value"]):
            raise SystemExit(f"{answer['board']}: the bound {lower(answer)} is above {truth['value']}")

    errors = [answer["estimate"] - truth["value"] for answer, truth in pairs if answer.get("estimate") is not None]
    losses = [truth["value"] - truth["moves"][answer["best"]] for answer, truth in pairs if answer["best"]]
    figures = {
        "boards": len(pairs),
        "mean value": mean(truth["value"] for truth in truths),
        "share on the table": mean(answer["source"] == "solution" for answer in answers),
        "share within 1%": mean(lower(answer) >= (1 - CLOSE) * truth["value"] for answer, truth in pairs),
        "mean of value less bound": mean(truth["value"] - lower(answer) for answer, truth in pairs),
        "mean loss of the move": mean(losses),
        "mean error of the estimate": mean(map(abs, errors)),
        "greatest error of the estimate": max(map(abs, errors)),
    }
    print(title)
    for name, figure in figures.items():
        print(f"  {name:32}{figure:.4g}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("focused")
    parser.add_argument("whole")
    parser.add_argument("--entries", action="store_true")
    options = parser.parse_args()
    if options.entries:
        report("entries", list(itertools.islice(entries(), BOARDS)), options.focused, options.whole)
    else:
        report("played", played(options.focused), options.focused, options.whole)
        report("at random", at_random(options.focused), options.focused, options.whole)


if __name__ == "__main__":
    main()

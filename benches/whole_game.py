"""Holds a whole-game player's estimates and chances against its own games, for the figures of docs/whole-games.md.

    python benches/whole_game.py PLAYER --games 400

It runs the `tb2048` on the path. Each game gives one position for each great tile, at a tile sum that is drawn before
the game is looked at. So the outcomes are independent, and long games get no more weight than short ones.
"""

import argparse
import bisect
import itertools
import math
import random
import tempfile
from pathlib import Path
from statistics import mean, stdev

from focus import Row, run

GAMES_AT_ONCE = 50
GREAT_TILES = [2**exponent for exponent in range(11, 17)]
ESTIMATED_SUMS = [500, 3000, 10_000]
GROUP_ENDS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 1.0]
Z_95 = 1.96

# A position, and what came of it: the score that followed, or the game's top tile.
Sample = tuple[str, int]


def tiles(board: str) -> list[int]:
    return [1 << int(digit, 18) for digit in board if digit != "0"]


def tile_sum(board: str) -> int:
    return sum(tiles(board))


def score_of(game: list[str]) -> int:
    """What its tiles took to build from 2s, less the 4s that came by themselves."""
    first, last = (sum(tile * (tile.bit_length() - 2) for tile in tiles(board)) for board in (game[0], game[-1]))
    fours = (tile_sum(game[-1]) - tile_sum(game[0])) // 2 - (len(game) - 1)
    return last - first - 4 * fours


def rest_from(game: list[str], least_sum: int) -> list[str]:
    """Empty if no move was made from such a sum on."""
    rest = game[bisect.bisect_left(game, least_sum, key=tile_sum) :]
    return rest if len(rest) > 1 else []


def judged(player: str, samples: list[Sample]) -> list[tuple[Row, int]]:
    rows = run("eval", "--leaves", player, boards=[board for board, _ in samples])
    return [(row, outcome) for row, (_, outcome) in zip(rows, samples, strict=True)]


def report_estimates(player: str, least_sum: int, samples: list[Sample]) -> None:
    estimate = mean(row["value"] for row, _ in judged(player, samples))
    scores = [score for _, score in samples]
    margin = Z_95 * stdev(scores) / math.sqrt(len(scores))
    print(f"tile sum {least_sum}: estimate {estimate:.0f}, played out {mean(scores):.0f} ± {margin:.0f}")


def report_chances(player: str, samples: list[Sample]) -> None:
    groups: list[list[tuple[float, bool]]] = [[] for _ in GROUP_ENDS]
    for row, top_tile in judged(player, samples):
        chances = row["next_tile"]
        chance = chances["move_estimates"].get(row["best"], chances["moves"][row["best"]])
        groups[bisect.bisect_left(GROUP_ENDS, chance)].append((chance, top_tile >= chances["tile"]))
    for end, group in zip(GROUP_ENDS, groups, strict=True):
        if group:
            given, made = (mean(figures) for figures in zip(*group, strict=True))
            margin = Z_95 * math.sqrt(given * (1 - given) / len(group))
            print(f"chances up to {end:.0%}: {len(group)} positions, given {given:.1%} ± {margin:.1%}, made {made:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("player", help="builtin, or a file")
    parser.add_argument("--games", type=int, default=400)
    options = parser.parse_args()
    dice = random.Random(0)
    endings: list[tuple[int, int]] = []
    for_chances: list[Sample] = []
    for_estimates: dict[int, list[Sample]] = {least_sum: [] for least_sum in ESTIMATED_SUMS}
    for seed in itertools.takewhile(lambda _: len(endings) < options.games, itertools.count()):
        with tempfile.TemporaryDirectory() as folder:
            count = min(GAMES_AT_ONCE, options.games - len(endings))
            player = ["--player", "ntuple", "--leaves", options.player]
            run("play", "4x4", *player, "--games", count, "--seed", seed, "--replays", folder)
            for replay in sorted(Path(folder).iterdir()):
                game = [line.replace("_", "") for line in replay.read_text().split()]
                top_tile = max(tiles(game[-1]))
                endings.append((score_of(game), top_tile))
                for tile in GREAT_TILES:
                    rest = rest_from(game, dice.randrange(tile // 2, tile))
                    if rest and max(tiles(rest[0])) >= tile // 2:
                        for_chances.append((rest[0], top_tile))
                for least_sum, samples in for_estimates.items():
                    if rest := rest_from(game, least_sum):
                        samples.append((rest[0], score_of(rest)))

    scores = [score for score, _ in endings]
    print(f"{len(scores)} games: mean score {mean(scores):.0f} ± {Z_95 * stdev(scores) / math.sqrt(len(scores)):.0f}")
    for tile in GREAT_TILES:
        print(f"made {tile}: {mean(top_tile >= tile for _, top_tile in endings):.1%}")
    for least_sum, samples in for_estimates.items():
        report_estimates(options.player, least_sum, samples)
    report_chances(options.player, for_chances)


if __name__ == "__main__":
    main()

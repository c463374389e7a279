"""Samples of what a policy meets, and errors weighed by it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._agents import Policy
from ._boards import Seed
from ._environment import Environment
from ._game import Game

Visit = Callable[[NDArray[np.uint8], NDArray[np.float64]], None]
"""Takes the positions of one tile sum, and the chance that a game meets each."""


class Reservoir:
    """Draws positions in proportion to their chances, with replacement, while they pass a layer at a time."""

    def __init__(self, game: Game, count: int, seed: Seed) -> None:
        self.boards = np.zeros((count, *game.shape), dtype=np.uint8)
        self.chances = np.zeros(count)
        self._total = 0.0
        self._random = np.random.default_rng(seed)

    def add(self, boards: NDArray[np.uint8], chances: NDArray[np.float64]) -> None:
        weight = chances.sum()
        if weight == 0:
            return
        self._total += weight
        is_replaced = self._random.random(len(self.chances)) < weight / self._total
        drawn = self._random.choice(len(chances), int(is_replaced.sum()), p=chances / weight)
        self.boards[is_replaced] = boards[drawn]
        self.chances[is_replaced] = chances[drawn]


class Errors:
    """Weighted means of errors."""

    def __init__(self) -> None:
        self._weight = self._signed = self._absolute = self._squared = self._greatest = 0.0

    def add(self, errors: NDArray[np.float64], weights: NDArray[np.float64]) -> None:
        self._weight += float(weights.sum())
        self._signed += float((weights * errors).sum())
        self._absolute += float((weights * abs(errors)).sum())
        self._squared += float((weights * errors**2).sum())
        self._greatest = max(self._greatest, float(abs(errors[weights > 0]).max(initial=0)))

    def summary(self) -> dict[str, float]:
        weight = self._weight or 1.0
        return {
            "bias": self._signed / weight,
            "mae": self._absolute / weight,
            "rmse": (self._squared / weight) ** 0.5,
            "max": self._greatest,
        }


def _draw_moves(chances: NDArray[np.float64], random: np.random.Generator) -> NDArray[np.int64]:
    totals = chances.cumsum(axis=1)
    draws = random.random((len(chances), 1)) * totals[:, -1:]
    return np.asarray((totals > draws).argmax(axis=1), dtype=np.int64)


def play_episodes(game: Game, policy: Policy, count: int, seed: Seed) -> dict[str, NDArray[Any]]:
    random = np.random.default_rng(seed)
    games = Environment(game, count, seed=random, restart=False)
    steps: list[dict[str, NDArray[Any]]] = []
    playing = np.flatnonzero(games.legal.any(axis=1))
    if not len(playing):
        raise ValueError("no game has a move to make")
    while len(playing):
        boards = games.boards[playing]
        chances = policy(boards)
        moves = np.zeros(count, dtype=np.int64)
        moves[playing] = _draw_moves(chances, random)
        next_boards, rewards, done = games.step(moves)
        step = {
            "episode": playing,
            "step": np.full(len(playing), len(steps)),
            "board": boards,
            "move": moves[playing],
            "move_chance": chances[np.arange(len(playing)), moves[playing]],
            "reward": rewards[playing],
            "next_board": next_boards[playing],
            "done": done[playing],
        }
        steps.append(step)
        playing = playing[~done[playing]]
    columns = {name: np.concatenate([step[name] for step in steps]) for name in steps[0]}
    order = np.argsort(columns["episode"], kind="stable")
    return {name: column[order] for name, column in columns.items()}

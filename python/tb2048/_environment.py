"""Many games, stepped together."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._boards import Seed, move_indices, seed_of
from ._game import Game


class Environment:
    """`count` games that each make one move a step. A finished one starts again at once, unless `restart` is false.

    A reward is the score of a move's merges, or 1 for making the goal tile in a game with a goal. So the rewards
    still to come have the values of a database as their mean.
    """

    def __init__(self, game: Game | str, count: int, *, seed: Seed = None, restart: bool = True) -> None:
        self.game = game if isinstance(game, Game) else Game(game)
        self.count = count
        self._restart = restart
        self._random = np.random.default_rng(seed)
        self.reset()

    def __repr__(self) -> str:
        return f"<Environment of {self.count} games of {self.game!r}>"

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self.boards}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._start_from(state["_native"])

    def _start_from(self, boards: NDArray[np.uint8]) -> None:
        self._native = _native.Environment(self.game._native, boards.reshape(-1), self._restart)

    @property
    def boards(self) -> NDArray[np.uint8]:
        """The positions, as a new (count, rows, columns) array."""
        return self._native.boards().reshape(self.count, *self.game.shape)

    @property
    def legal(self) -> NDArray[np.bool_]:
        """Four flags for each position."""
        return self._native.legal().reshape(self.count, 4)

    def reset(self, seed: Seed = None) -> NDArray[np.uint8]:
        """Starts every game again, and returns the positions."""
        if seed is not None:
            self._random = np.random.default_rng(seed)
        self._start_from(self.game.starts(self.count, self._random))
        return self.boards

    def step(self, moves: ArrayLike) -> tuple[NDArray[np.uint8], NDArray[np.float64], NDArray[np.bool_]]:
        """Makes a move in each game, and returns the positions, the rewards, and which games are over.

        An illegal move changes nothing and earns 0. Where a game restarts, its position is the new game's first.
        """
        indices = move_indices(moves)
        if indices.shape != (self.count,):
            raise ValueError(f"moves must have the shape ({self.count},), not {indices.shape}")
        rewards, done = self._native.step(np.ascontiguousarray(indices), seed_of(self._random))
        return self.boards, rewards, done

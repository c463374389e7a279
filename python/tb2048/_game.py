"""The rules, over arrays of boards."""

import os
import secrets
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._boards import Boards, flatten, move_indices


def _seed(seed: int | None) -> int:
    return secrets.randbits(64) if seed is None else seed


class Game:
    """A size such as "3x3", a formation such as "L3", or a game file, with the options of `tb2048 solve`.

    `starts` is the command line's `--from`. In a game with large tiles, a board's greatest tiles are read as those,
    any way up, as a database reads them. The exponent 15 always stands for one.
    """

    def __init__(
        self,
        game: str | os.PathLike[str],
        *,
        goal: int | None = None,
        four_chance: float | None = None,
        budget: int | None = None,
        walls: str | None = None,
        starts: str | Sequence[str] = (),
        large: int | None = None,
        extra_sum: int | None = None,
    ) -> None:
        starts = [starts] if isinstance(starts, str) else list(starts)
        self._adopt(_native.Game(os.fspath(game), goal, four_chance, budget, walls, starts, large, extra_sum))

    def _adopt(self, native: _native.Game) -> "Game":
        self._native = native
        self._name, self._folder, rows, columns = native.describe()
        self.shape = (rows, columns)
        return self

    def __repr__(self) -> str:
        return f"<Game {self._name}>"

    def __getstate__(self) -> str:
        return self._native.to_json()

    def __setstate__(self, state: str) -> None:
        self._adopt(_native.Game.from_json(state))

    def slides(self, boards: Boards) -> tuple[NDArray[np.uint8], NDArray[np.uint32], NDArray[np.bool_]]:
        """For each board and each move: the afterstate, the score, and whether the move is legal.

        An illegal move leaves the board as it is.
        """
        cells, shape = flatten(boards, *self.shape)
        after, scores, legal = self._native.slides(cells)
        return after.reshape(*shape, 4, *self.shape), scores.reshape(*shape, 4), legal.reshape(*shape, 4)

    def slide(
        self, boards: Boards, moves: ArrayLike
    ) -> tuple[NDArray[np.uint8], NDArray[np.uint32], NDArray[np.bool_]]:
        """As `slides`, for one move, or for one move a board."""
        after, scores, legal = self.slides(boards)
        indices, shape = move_indices(moves), legal.shape[:-1]
        if indices.shape not in ((), shape):
            raise ValueError(f"moves must have the shape {shape}, not {indices.shape}")
        chosen = (*np.indices(shape), indices)
        return after[chosen], scores[chosen], legal[chosen]

    def legal_moves(self, boards: Boards) -> NDArray[np.bool_]:
        """Four flags for each board."""
        return self.slides(boards)[2]

    def spawn(self, afterstates: Boards, seed: int | None = None) -> NDArray[np.uint8]:
        """Adds a random new tile to each board. A full board stays as it is."""
        cells, shape = flatten(afterstates, *self.shape)
        return self._native.spawn(cells, _seed(seed)).reshape(*shape, *self.shape)

    def successors(self, afterstates: Boards) -> tuple[NDArray[np.uint8], NDArray[np.float64], NDArray[np.int64]]:
        """Every position that can follow, its chance, and the flat index of its afterstate."""
        positions, chances, indices = self._native.successors(flatten(afterstates, *self.shape)[0])
        return positions.reshape(-1, *self.shape), chances, indices

    def starts(self, count: int, seed: int | None = None) -> NDArray[np.uint8]:
        """Random first positions."""
        return self._native.starts(count, _seed(seed)).reshape(count, *self.shape)

"""Values for one board or an array of them."""

import json
import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._boards import Boards, flatten, move_indices
from ._game import Game
from ._progress import Progress, observer


class Database:
    """An open database. Lookups release the GIL, and a pickled one opens its folder again."""

    def __init__(self, path: str | os.PathLike[str], *, preload: bool = False) -> None:
        self.path = os.path.abspath(path)
        self._native = _native.Database(self.path)
        self.game = Game.__new__(Game)._adopt(self._native.game())
        self._preloaded = False
        if preload:
            self.preload()

    def __repr__(self) -> str:
        return f"Database({self.path!r})"

    def __getstate__(self) -> tuple[str, bool]:
        return self.path, self._preloaded

    def __setstate__(self, state: tuple[str, bool]) -> None:
        Database.__init__(self, state[0], preload=state[1])

    def preload(self) -> None:
        """Decodes the whole solution into memory, so that small random batches are fast from the first."""
        self._native.preload()
        self._preloaded = True

    def info(self) -> dict[str, Any]:
        """The fields of `tb2048 info --json`."""
        return dict(json.loads(self._native.info()))

    def query(self, board: Boards, *, after: bool = False, bounds: bool = False) -> dict[str, Any]:
        """The fields of `tb2048 query --json`, for one board.

        Where a thin table has only bounds for a value, this raises NotCoveredError unless `bounds` is true.
        """
        cells, shape = flatten(board, *self.game.shape)
        if shape:
            raise ValueError(f"query takes one board, not an array with the shape {shape}; move_values takes many")
        return dict(json.loads(self._native.query(cells, after, bounds)[0]))

    def values(self, positions: Boards) -> Any:
        """A float for one position, and else an array."""
        return self._values(positions, False)

    def afterstate_values(self, afterstates: Boards) -> Any:
        """A float for one afterstate, and else an array."""
        return self._values(afterstates, True)

    def _values(self, boards: Boards, after: bool) -> Any:
        cells, shape = flatten(boards, *self.game.shape)
        values = self._native.values(cells, after)
        return values.reshape(shape) if shape else float(values[0])

    def move_values(self, positions: Boards) -> NDArray[np.float64]:
        """Four values for each position, each with the score of its own merges. An illegal move is NaN."""
        cells, shape = flatten(positions, *self.game.shape)
        return self._native.move_values(cells).reshape(*shape, 4)

    def bounds(self, boards: Boards, *, after: bool = False, effort: int | None = None) -> NDArray[np.float64]:
        """The least and the most that each board is worth, on a last axis of two. They are equal for an exact value.

        `effort` is the number of afterstates that a search off a thin table may expand.
        """
        return self._bounds(boards, after, effort)[..., 0, :]

    def move_bounds(self, positions: Boards, *, effort: int | None = None) -> NDArray[np.float64]:
        """As `bounds`, for each of the four moves. An illegal move is NaN."""
        return self._bounds(positions, False, effort)[..., 1:, :]

    def _bounds(self, boards: Boards, after: bool, effort: int | None) -> NDArray[np.float64]:
        cells, shape = flatten(boards, *self.game.shape)
        return self._native.bounds(cells, after, effort).reshape(*shape, 5, 2)

    def grade(
        self,
        agent: Callable[[NDArray[np.uint8]], ArrayLike],
        *,
        symmetric: bool = False,
        games: int | None = None,
        seed: int = 0,
        progress: Progress = False,
    ) -> dict[str, Any]:
        """Grades an agent against perfect play, with the fields of `tb2048 grade --json`.

        The agent gets an (n, rows, columns) array, and returns n moves or an (n, 4) array of their chances. It is
        followed exactly over every board that it can meet, unless `games` asks for a sample.
        """

        def policy(cells: NDArray[np.uint8]) -> NDArray[np.float64]:
            boards = cells.reshape(-1, *self.game.shape)
            choice = np.asarray(agent(boards))
            if choice.shape == (len(boards),):
                choice = np.eye(4)[move_indices(choice)]
            if choice.shape != (len(boards), 4):
                raise ValueError(
                    f"the agent must return the shape ({len(boards)},) or ({len(boards)}, 4), not {choice.shape}"
                )
            return np.ascontiguousarray(choice, dtype=np.float64).reshape(-1)

        return dict(json.loads(self._native.grade(policy, symmetric, games, seed, observer(progress))))

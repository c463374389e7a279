"""Learned estimates, for boards that no table covers."""

from __future__ import annotations

import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._boards import Boards, flatten
from ._game import Game


class Network:
    """A network or a whole-game player: "builtin", or a file from `tb2048 train`. Its values are never exact."""

    def __init__(self, name: str | os.PathLike[str] = "builtin") -> None:
        self.name = "builtin" if name == "builtin" else os.path.abspath(name)
        self._native = _native.Network(self.name)
        self.game = Game.__new__(Game)._adopt(self._native.game())

    def __repr__(self) -> str:
        return f"Network({self.name!r})"

    def __reduce__(self) -> tuple[type[Network], tuple[str]]:
        return Network, (self.name,)

    def info(self) -> dict[str, Any]:
        """Its fingerprint, tuples and training, and the `trial` that compares its estimate with games played out."""
        return dict(json.loads(self._native.info()))

    def evaluate(self, positions: Boards) -> Any:
        """What `tb2048 eval --json` gives with no depth: a dict for one position, and else a flat list of them.

        A whole-game player uses its table and its own search, and `next_tile` has each move's chance.
        """
        cells, shape = flatten(positions, *self.game.shape)
        rows = [json.loads(row) for row in self._native.evaluate(cells)]
        return rows if shape else rows[0]

    def move_values(self, positions: Boards, *, depth: int = 1) -> NDArray[np.float64]:
        """Four estimates for each position, each with the score of its own merges. An illegal move is NaN.

        Depth 1 is no search.
        """
        cells, shape = flatten(positions, *self.game.shape)
        return self._native.move_values(cells, depth).reshape(*shape, 4)

    def values(self, positions: Boards, *, depth: int = 1) -> Any:
        """A float for one position, and else an array. A lost position is worth 0."""
        values = np.nan_to_num(self.move_values(positions, depth=depth)).max(axis=-1)
        return values if values.shape else float(values)

    def afterstate_values(self, afterstates: Boards) -> Any:
        """A float for one afterstate, and else an array."""
        cells, shape = flatten(afterstates, *self.game.shape)
        values = self._native.afterstate_values(cells)
        return values.reshape(shape) if shape else float(values[0])

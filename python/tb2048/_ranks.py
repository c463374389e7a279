"""IDs and ranks."""

from __future__ import annotations

import functools
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._boards import Boards, as_array, board, flatten, is_text

_ranking = functools.lru_cache(_native.Ranking)


def _size_of(boards: Boards, size: str | None) -> str:
    array = as_array(boards)
    if size is not None:
        return size
    shape = board(str(array.flat[0])).shape if is_text(array) and array.size else array.shape[-2:]
    if len(shape) < 2 or not 2 <= shape[0] * shape[1] <= 16 or array.ndim == 2 and shape[0] != shape[1]:
        raise ValueError(f"the shape {array.shape} does not show the size of the boards; pass size, such as '3x3'")
    return f"{shape[0]}x{shape[1]}"


def rank(boards: Boards, size: str | None = None, *, max_tile: int | None = None) -> Any:
    """An int for one board, and else an array: of uint64, or of ints where ranks can pass 64 bits."""
    ranking = _ranking(_size_of(boards, size), max_tile)
    rows, columns, count = ranking.describe()
    cells, shape = flatten(boards, rows, columns)
    low, high = ranking.rank(cells).reshape(-1, 2).T
    ranks = low.copy() if count <= 2**64 else high.astype(object) * 2**64 + low.astype(object)
    return ranks.reshape(shape) if shape else int(ranks[0])


def unrank(ranks: int | ArrayLike, size: str = "4x4", *, max_tile: int | None = None) -> NDArray[np.uint8]:
    """The board with each rank. A rank may be text, as JSON and `find` have it."""
    ranking = _ranking(size, max_tile)
    rows, columns, count = ranking.describe()
    # NumPy would make floats of a list that mixes small and very large ints.
    array = ranks if isinstance(ranks, np.ndarray) else np.array(ranks, dtype=object)
    if array.dtype.kind in "OUT":
        numbers = [int(number) if isinstance(number, str) else operator.index(number) for number in array.flat]
        array = np.array(numbers, dtype=object).reshape(array.shape)
    elif array.dtype.kind not in "iu":
        raise TypeError(f"ranks must have an integer dtype, not {array.dtype}")
    if array.size and not 0 <= int(array.min()) <= int(array.max()) < count:
        raise ValueError(f"ranks on {size} run from 0 to {count - 1}")
    flat = array.reshape(-1)
    halves = np.zeros((flat.size, 2), dtype=np.uint64)
    if array.dtype.kind == "O":
        halves[:, 0], halves[:, 1] = flat % 2**64, flat // 2**64
    else:
        halves[:, 0] = flat
    return ranking.unrank(halves.reshape(-1)).reshape(*array.shape, rows, columns)


def board_id(boards: Boards, size: str | None = None) -> Any:
    """t:GlobalID:LocalID, as a str for one board and else as an array. `board` reads it back."""
    ranking = _ranking(_size_of(boards, size), None)
    cells, shape = flatten(boards, *ranking.describe()[:2])
    ids = ranking.id(cells)
    return np.array(ids).reshape(shape) if shape else ids[0]

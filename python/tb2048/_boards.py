"""From what callers pass as boards to flat arrays of exponents."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

MOVES = ("left", "right", "up", "down")

Boards = str | Sequence[str] | ArrayLike
Shape = tuple[int, ...]

_MAX_EXPONENT = 17


def board(text: str, size: str | None = None, *, exponents: bool = False) -> NDArray[np.uint8]:
    """Reads a board in any notation, or an ID, as a (rows, columns) array of exponents."""
    rows, columns, cells = _native.read_board(text, size, exponents)
    return cells.reshape(rows, columns)


def flatten(boards: Boards, rows: int, columns: int) -> tuple[NDArray[np.uint8], Shape]:
    """Returns every cell in one array, and the shape that one result a board has."""
    array = np.asarray(boards)
    if array.dtype.kind in "UO" and all(isinstance(text, str) for text in array.flat):
        read = [board(text, f"{rows}x{columns}") for text in array.flat]
        return np.array(read, dtype=np.uint8).reshape(-1), array.shape
    if array.dtype.kind not in "iu":
        raise TypeError(f"boards must be exponents with an integer dtype, not {array.dtype}")
    if array.shape[-2:] == (rows, columns):
        shape = array.shape[:-2]
    elif array.shape[-1:] == (rows * columns,):
        shape = array.shape[:-1]
    else:
        raise ValueError(
            f"boards must have the shape (..., {rows}, {columns}) or (..., {rows * columns}), not {array.shape}"
        )
    if array.size and not 0 <= array.min() <= array.max() <= _MAX_EXPONENT:
        wrong = array.min() if array.min() < 0 else array.max()
        raise ValueError(f"boards hold exponents from 0 to {_MAX_EXPONENT}, not tile values such as {wrong}")
    return np.ascontiguousarray(array, dtype=np.uint8).reshape(-1), shape


def integers(name: str, values: ArrayLike) -> NDArray[np.int64]:
    array = np.asarray(values)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must have an integer dtype, not {array.dtype}")
    return array.astype(np.int64)


def move_indices(moves: ArrayLike) -> NDArray[np.int64]:
    """Takes names, or indices into `MOVES`."""
    array = np.asarray(moves)
    if array.dtype.kind == "U":
        numbers = [MOVES.index(name) if name in MOVES else -1 for name in array.flat]
        array = np.array(numbers, dtype=np.int64).reshape(array.shape)
    indices = integers("moves", array)
    if np.any((indices < 0) | (indices >= len(MOVES))):
        raise ValueError(f"a move is one of {MOVES}, or its index there")
    return indices

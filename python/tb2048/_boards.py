"""From what callers pass as boards to flat arrays of exponents."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

MOVES = ("left", "right", "up", "down")

Boards = str | Sequence[str] | ArrayLike
Shape = tuple[int, ...]
Seed = int | np.random.Generator | None
Errors = Literal["raise", "nan"]

MAX_EXPONENT = 17
# A large tile, as an export to .npy has it.
_LARGE = 33


def board(
    text: str, size: str | None = None, *, exponents: bool = False, notation: str | None = None
) -> NDArray[np.uint8]:
    """Reads a board in any notation, or an ID, as a (rows, columns) array of exponents.

    `notation` says how to read 0x…: "hex" or "bitboard".
    """
    rows, columns, cells = _native.read_board(text, (size, exponents, notation))
    return cells.reshape(rows, columns)


def is_text(array: NDArray[Any]) -> bool:
    """A pandas column of text has the dtype object, and NaN or None where a cell is missing."""
    return array.dtype.kind in "UT" or array.dtype.kind == "O" and any(isinstance(item, str) for item in array.flat)


def is_lenient(errors: Errors) -> bool:
    if errors not in ("raise", "nan"):
        raise ValueError(f'errors must be "raise" or "nan", not {errors!r}')
    return errors == "nan"


def as_array(boards: Boards) -> NDArray[Any]:
    """Also takes a pandas column whose cells are arrays, as Parquet and Series.apply give."""
    array = np.asarray(boards)
    if array.dtype.kind == "O" and not is_text(array):
        return np.array(array.tolist())
    return array


def flatten(boards: Boards, rows: int, columns: int, lenient: bool = False) -> tuple[NDArray[np.uint8], Shape]:
    """Returns every cell in one array, and the shape that one result a board has.

    If `lenient`, a wrong board is left for its own lookup to refuse.
    """
    array = as_array(boards)
    if is_text(array) or array.shape == (0,):
        texts = [str(text) for text in array.flat]
        return _native.read_boards(texts, f"{rows}x{columns}", lenient), array.shape
    if array.dtype.kind not in "iu":
        raise TypeError(f"boards must be exponents with an integer dtype, not {array.dtype}")
    if array.shape[-2:] == (rows, columns):
        shape = array.shape[:-2]
    elif array.shape[-1:] == (rows * columns,):
        shape = array.shape[:-1]
    else:
        hint = "; if these are boards written as digits, read them as text" if array.ndim == 1 else ""
        raise ValueError(
            f"boards must have the shape (..., {rows}, {columns}) or (..., {rows * columns}), not {array.shape}{hint}"
        )
    if array.size and not 0 <= array.min() <= array.max() <= MAX_EXPONENT:
        is_wrong = (array < 0) | (array > MAX_EXPONENT) & (array != _LARGE)
        if is_wrong.any() and not lenient:
            wrong = array[is_wrong].max()
            raise ValueError(f"boards hold exponents from 0 to {MAX_EXPONENT}, not tile values such as {wrong}")
        array = np.where(is_wrong, MAX_EXPONENT + 1, array)
    return np.ascontiguousarray(array, dtype=np.uint8).reshape(-1), shape


def seed_of(seed: Seed) -> int:
    """An int is kept as it is, and a generator is drawn from."""
    if isinstance(seed, int | np.integer):
        return int(seed)
    return int(np.random.default_rng(seed).integers(2**64, dtype=np.uint64))


def integers(name: str, values: ArrayLike) -> NDArray[np.int64]:
    array = np.asarray(values)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} must have an integer dtype, not {array.dtype}")
    return array.astype(np.int64, copy=False)


def move_indices(moves: ArrayLike) -> NDArray[np.int64]:
    """Takes names, or indices into `MOVES`."""
    array = np.asarray(moves)
    if is_text(array):
        numbers = [MOVES.index(name) if name in MOVES else -1 for name in array.flat]
        array = np.array(numbers, dtype=np.int64).reshape(array.shape)
    indices = integers("moves", array)
    if np.any((indices < 0) | (indices >= len(MOVES))):
        raise ValueError(f"a move is one of {MOVES}, or its index there")
    return indices

"""Boards from logs, tables and screenshots."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import _native

Source = bytes | str | os.PathLike[str]
"""A file's path, or its bytes. A str of several lines is the text itself."""


def contents(source: Source) -> tuple[bytes, str]:
    """The bytes, and what a message calls them."""
    if isinstance(source, bytes):
        return source, "the input"
    if isinstance(source, str) and "\n" in source:
        return source.encode(), "the text"
    return Path(source).read_bytes(), os.fspath(source)


def read_boards(
    source: Source,
    size: str | None = None,
    *,
    exponents: bool = False,
    notation: str | None = None,
    big: Sequence[int] = (),
) -> NDArray[np.uint8]:
    """Every board of a log, a table or a screenshot, as an (n, rows, columns) array.

    `source` is a path, a file's bytes, or a text of several lines. Lines that are passed over, and a picture's unsure
    cells, give a warning. `big` names a picture's tiles above 2048, where their digits cannot be read.
    """
    rows, columns, cells, notes = _native.read_file(*contents(source), (size, exponents, notation), list(big))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return cells.reshape(-1, rows, columns)

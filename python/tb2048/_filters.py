"""The filters of `find`, as the text that the command line takes."""

from __future__ import annotations

import json
import warnings
from collections.abc import Callable
from typing import Any

from . import _native

_RANGES = ("tiles", "global_ids", "ranks", "sum", "top_tile")
_LIMITS = ("min_value", "max_value", "min_gap", "max_gap", "min_visits", "max_visits")
_OTHERS = ("table", "reachability", *_LIMITS, "best", "pattern")


def _text(name: str, value: Any) -> str:
    if name not in _RANGES + _OTHERS:
        raise TypeError(f"{name!r} is no filter; they are {', '.join(_RANGES + _OTHERS)}")
    if isinstance(value, range):
        raise TypeError(f"give {name} as (first, last), which includes both ends")
    if isinstance(value, tuple | list):
        return ("-" if name in _RANGES else ",").join(map(str, value))
    return str(value)


def _warn(text: str, done: int | None, _total: int | None) -> None:
    if done is None:
        # The levels are this function, the method of Database, and its caller.
        warnings.warn(text, stacklevel=3)


def search(
    filters: dict[str, Any], classes: bool, differs_from: _native.Database | None
) -> tuple[str, bool, _native.Database | None, Callable[[str, int | None, int | None], None]]:
    texts = {name: _text(name, value) for name, value in filters.items() if value is not None}
    return json.dumps(texts), classes, differs_from, _warn

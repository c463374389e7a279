"""Building databases. Ctrl-C saves the work, and the same call continues it."""

from __future__ import annotations

import os

from . import _native
from ._database import Database
from ._game import Game
from ._network import Network
from ._progress import Progress, observer

Path = str | os.PathLike[str]


def _place(game: Game | str, path: Path | None) -> tuple[_native.Game, str]:
    game = game if isinstance(game, Game) else Game(game)
    return game._native, game._folder if path is None else os.fspath(path)


def _network(leaves: Network | Path | None) -> _native.Network | None:
    if leaves is None:
        return None
    return (leaves if isinstance(leaves, Network) else Network(leaves))._native


def solve(
    game: Game | str,
    path: Path | None = None,
    *,
    engine: str | None = None,
    reachability: bool = False,
    focus: int | None = None,
    minutes: float | None = None,
    rounds: int | None = None,
    leaves: Network | Path | None = None,
    precision: int | None = None,
    threads: int | None = None,
    memory: int | None = None,
    progress: Progress = False,
) -> Database:
    """Solves a game into a folder, and opens it. `memory` is in bytes.

    `engine` is "auto", "bitmap" or "lanes". By default it is lanes where that is much the faster.
    `reachability` gives a lane table its counts and its reachability, by one more pass.

    With `focus`, the table takes at most that many bytes, and has proven lower bounds in place of exact values.
    `minutes` or `rounds` ends that solve early, and `leaves` is a network for it to steer by.
    """
    native, folder = _place(game, path)
    resources = (precision, threads, memory, observer(progress))
    if focus is None:
        if (minutes, rounds, leaves) != (None, None, None):
            raise ValueError("minutes, rounds and leaves are options of a focused solve; give focus too")
        _native.solve(native, folder, engine, reachability, resources)
        return Database(folder)
    if engine is not None:
        raise ValueError("a focused solve has an engine of its own; give either focus or engine")
    if reachability:
        raise ValueError("a focused table does not decide reachability; give either focus or reachability")
    if path is None:
        folder = folder.removesuffix(".tb") + "-focus.tb"
    options = {"bytes": focus, "minutes": minutes, "rounds": rounds}
    _native.solve_focused(native, folder, options, _network(leaves), resources)
    return Database(folder)


def enumerate(
    game: Game | str,
    path: Path | None = None,
    *,
    tiles: tuple[int, int] | None = None,
    global_ids: tuple[int, int] | None = None,
    ranks: tuple[int, int] | None = None,
    max_tile: int | None = None,
    depth: int | None = None,
    leaves: Network | Path | None = None,
    effort: int | None = None,
    job: tuple[int, int] | None = None,
    precision: int | None = None,
    threads: int | None = None,
    memory: int | None = None,
    progress: Progress = False,
) -> Database:
    """Builds a catalog with the options of `tb2048 enumerate`, and opens its folder. Ranges include both ends."""
    selection = {"tiles": tiles, "global_ids": global_ids, "ranks": ranks}
    if sum(part is not None for part in selection.values()) > 1:
        raise ValueError("give only one of tiles, global_ids and ranks")
    native, folder = _place(game, path)
    catalog = {**selection, "max_tile": max_tile, "depth": depth, "effort": effort, "job": job}
    _native.enumerate(native, folder, catalog, _network(leaves), (precision, threads, memory, observer(progress)))
    return Database(folder)

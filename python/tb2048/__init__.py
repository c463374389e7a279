"""A tablebase for the game 2048: board IDs, reachability and exact expectimax values.

A board is text in any notation, or an integer array of exponents: 0 is empty, 1 is a 2, and 11 is a 2048. An array of
boards has the shape (..., rows, columns) or (..., cells). Moves are in the order of `MOVES`.
"""

from ._boards import MOVES, board
from ._build import enumerate, solve
from ._database import Database
from ._databases import Databases
from ._environment import Environment
from ._files import read_boards
from ._game import Game
from ._native import DamagedError, NotCoveredError, __version__
from ._network import Network
from ._ranks import board_id, rank, unrank

__all__ = [
    "MOVES",
    "DamagedError",
    "Database",
    "Databases",
    "Environment",
    "Game",
    "Network",
    "NotCoveredError",
    "__version__",
    "board",
    "board_id",
    "enumerate",
    "rank",
    "read_boards",
    "solve",
    "unrank",
]

# So that help() and pickles name each thing where users find it.
for _name in set(__all__) - {"MOVES", "__version__"}:
    globals()[_name].__module__ = __name__

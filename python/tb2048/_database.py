"""Values for one board or an array of them."""

from __future__ import annotations

import json
import os
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _agents, _filters, _native, _sampling
from ._agents import Agent, Kind, Policy
from ._boards import Boards, Errors, Seed, flatten, is_lenient, seed_of
from ._game import Game
from ._progress import Progress, observer


class Database:
    """An open database. Lookups release the GIL, and a pickled one opens its folder again.

    With `errors="nan"`, a board that is wrong or not covered gets NaN, and the rest of its batch is answered.

    The boards of a batch that are not stored share a second or two of searching. `effort` lets each of them expand that
    many afterstates instead, and with `stored` none is searched for.
    """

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

    def query(
        self,
        board: Boards,
        *,
        after: bool = False,
        bounds: bool = False,
        explain: bool = False,
        neighbours: bool = False,
        effort: int | None = None,
        stored: bool = False,
    ) -> dict[str, Any]:
        """The fields of `tb2048 query --json`, for one board.

        Where a thin or focused table has only bounds for a value, this raises NotCoveredError unless `bounds` is true.
        """
        cells, shape = flatten(board, *self.game.shape)
        if shape:
            raise ValueError(f"query takes one board, not an array with the shape {shape}; move_values takes many")
        extras = {"explain": explain, "neighbours": neighbours}
        asking = {"after": after, "bounds": bounds, "effort": effort, "stored": stored, **extras}
        return dict(json.loads(self._native.query(cells, asking)))

    def values(
        self, positions: Boards, *, effort: int | None = None, stored: bool = False, errors: Errors = "raise"
    ) -> Any:
        """A float for one position, and else an array."""
        return self._values(positions, False, (effort, stored), is_lenient(errors))

    def afterstate_values(
        self, afterstates: Boards, *, effort: int | None = None, stored: bool = False, errors: Errors = "raise"
    ) -> Any:
        """A float for one afterstate, and else an array."""
        return self._values(afterstates, True, (effort, stored), is_lenient(errors))

    def _values(self, boards: Boards, after: bool, searching: tuple[int | None, bool], lenient: bool) -> Any:
        cells, shape = flatten(boards, *self.game.shape, lenient)
        values = self._native.values(cells, after, searching, lenient)
        return values.reshape(shape) if shape else float(values[0])

    def move_values(
        self, positions: Boards, *, effort: int | None = None, stored: bool = False, errors: Errors = "raise"
    ) -> NDArray[np.float64]:
        """Four values for each position, each with the score of its own merges. An illegal move is NaN."""
        lenient = is_lenient(errors)
        cells, shape = flatten(positions, *self.game.shape, lenient)
        return self._native.move_values(cells, (effort, stored), lenient).reshape(*shape, 4)

    def bounds(
        self,
        boards: Boards,
        *,
        after: bool = False,
        effort: int | None = None,
        stored: bool = False,
        errors: Errors = "raise",
    ) -> NDArray[np.float64]:
        """The least and the most that each board is worth, on a last axis of two. They are equal if it is exact."""
        return self._bounds(boards, after, (effort, stored), is_lenient(errors))[..., 0, :]

    def move_bounds(
        self, positions: Boards, *, effort: int | None = None, stored: bool = False, errors: Errors = "raise"
    ) -> NDArray[np.float64]:
        """As `bounds`, for each of the four moves. An illegal move is NaN."""
        return self._bounds(positions, False, (effort, stored), is_lenient(errors))[..., 1:, :]

    def _bounds(
        self, boards: Boards, after: bool, searching: tuple[int | None, bool], lenient: bool
    ) -> NDArray[np.float64]:
        cells, shape = flatten(boards, *self.game.shape, lenient)
        return self._native.bounds(cells, after, searching, lenient).reshape(*shape, 5, 2)

    def estimates(self, boards: Boards, *, after: bool = False, errors: Errors = "raise") -> Any:
        """A focused table's guess at each board's value, or the value where it is known. NaN off the table."""
        lenient = is_lenient(errors)
        cells, shape = flatten(boards, *self.game.shape, lenient)
        estimates = self._native.estimates(cells, after, lenient)
        return estimates.reshape(shape) if shape else float(estimates[0])

    def reachability(self, positions: Boards) -> NDArray[np.int8]:
        """For each position: 1 if some game passes through it, 0 if none does, and -1 if that is open."""
        cells, shape = flatten(positions, *self.game.shape)
        return self._native.reachability(cells).reshape(shape)

    def find(
        self,
        *,
        top: int | None = None,
        bottom: int | None = None,
        limit: int | None = None,
        by: Literal["value", "gap", "visits"] | None = None,
        classes: bool = False,
        visits: bool = False,
        differs_from: Database | None = None,
        **filters: Any,
    ) -> dict[str, NDArray[Any]]:
        """The boards that pass the filters of `tb2048 find`, as columns that `pandas.DataFrame` takes.

        `tiles`, `global_ids`, `ranks`, `sum` and `top_tile` take a number or (first, last). The other filters are
        `table`, `reachability`, `best`, `pattern`, and `min_` or `max_` before `value`, `gap` or `visits`. `top` and
        `bottom` go `by` one of those three. `visits` adds that column, and `differs_from` keeps the boards where
        another table plays another move. Boards, ranks and moves are text, and reachability is as in `reachability`.
        """
        search = _filters.search(filters, classes, differs_from._native if differs_from else None)
        columns = _native.find(self._native, search, [top, bottom, limit], json.dumps(by), visits)
        return {name: np.array(cells, object) if isinstance(cells, list) else cells for name, cells in columns.items()}

    def count_by(
        self, key: str, *, classes: bool = False, differs_from: Database | None = None, **filters: Any
    ) -> dict[int | None, int]:
        """Counts the boards that pass the filters of `find`, by "t", "global_id", "sum" or "top_tile"."""
        search = _filters.search(filters, classes, differs_from._native if differs_from else None)
        return dict(_native.count_by(self._native, search, json.dumps(key.replace("_", "-"))))

    def grade(
        self,
        agent: Agent | Database,
        *,
        kind: Kind = "policy",
        mask: bool = False,
        symmetric: bool = False,
        games: int | None = None,
        seed: Seed = 0,
        progress: Progress = False,
    ) -> dict[str, Any]:
        """Grades an agent against perfect play, with the fields of `tb2048 grade --json`.

        The agent gets an (n, rows, columns) array. What it returns depends on `kind`:

            "policy"      n moves, or (n, 4) chances. `mask` gives an illegal move's chance to the others
            "q"           (n, 4) values of moves
            "value"       n values of positions
            "afterstate"  n values of afterstates

        From values, the first legal move of the greatest value is played. The agent is followed exactly over every
        board that it can meet, unless `games` asks for a sample. `symmetric` follows one board of each symmetry class,
        which is right for an agent that treats them alike.

        A `Database` of another game stands for its best moves.
        """
        if isinstance(agent, Database):
            grade = _native.grade_table(self._native, agent._native, games, seed_of(seed), observer(progress))
            return dict(json.loads(grade))
        policy = _agents.over_cells(self.game, _agents.policy_of(self.game, agent, kind, mask))
        grade = _native.grade(self._native, policy, symmetric, games, seed_of(seed), observer(progress))
        return dict(json.loads(grade))

    def error(self, agent: Agent, *, kind: Kind = "value", symmetric: bool = False) -> dict[str, float]:
        """The `bias`, `mae`, `rmse` and `max` of an agent's values, each weighed by its chance under best play.

        `kind` and `symmetric` are as in `grade`. It counts the positions that have a move for "value", all their legal
        moves for "q", and the afterstates of the best moves for "afterstate". Those that hold the goal are left out.
        """
        _agents.check_kind(kind)
        if kind == "policy":
            raise ValueError("a policy has no values to be wrong about; grade measures it")
        errors = _sampling.Errors()
        best = self._policy(None, "policy", False, 0)

        def add(boards: NDArray[np.uint8], chances: NDArray[np.float64]) -> None:
            afterstates, _, legal = self.game.slides(boards)
            can_move = legal.any(axis=1)
            boards, chances, legal = boards[can_move], chances[can_move], legal[can_move]
            if kind == "value":
                wrong_by, weights = _agents.numbers_from(agent, boards) - self.values(boards), chances
            elif kind == "q":
                wrong_by = (_agents.numbers_from(agent, boards, (4,)) - self.move_values(boards))[legal]
                weights = np.repeat(chances / legal.sum(axis=1), legal.sum(axis=1))
            else:
                shares = chances[:, None] * best(boards) * ~self.game.won(afterstates[can_move])
                met, weights = afterstates[can_move][shares > 0], shares[shares > 0]
                wrong_by = _agents.numbers_from(agent, met) - self.afterstate_values(met)
            _agents.require_numbers(wrong_by)
            errors.add(wrong_by, weights)

        self._follow(best, symmetric, add)
        return errors.summary()

    def visits(
        self,
        agent: Agent | None = None,
        *,
        kind: Kind = "policy",
        mask: bool = False,
        epsilon: float = 0,
        symmetric: bool = False,
    ) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
        """Every position that play can meet, and the exact chance that a game meets it.

        Play is best play, or the agent's as in `grade`. With the chance `epsilon` a move is any legal one. With
        `symmetric`, a board stands for its symmetry class, and has the chance of all of it.
        """
        layers: list[tuple[NDArray[np.uint8], NDArray[np.float64]]] = []
        policy = self._policy(agent, kind, mask, epsilon)
        self._follow(policy, symmetric, lambda boards, chances: layers.append((boards, chances)))
        boards, chances = zip(*layers, strict=True)
        return np.concatenate(boards), np.concatenate(chances)

    def sample(
        self,
        count: int,
        agent: Agent | None = None,
        *,
        kind: Kind = "policy",
        mask: bool = False,
        epsilon: float = 0,
        symmetric: bool = False,
        seed: Seed = None,
    ) -> tuple[NDArray[np.uint8], NDArray[np.float64]]:
        """`count` independent draws from `visits`, in proportion to their chances, and those chances."""
        reservoir = _sampling.Reservoir(self.game, count, seed)
        self._follow(self._policy(agent, kind, mask, epsilon), symmetric, reservoir.add)
        return reservoir.boards, reservoir.chances

    def episodes(
        self,
        count: int,
        agent: Agent | None = None,
        *,
        kind: Kind = "policy",
        mask: bool = False,
        epsilon: float = 0,
        seed: Seed = None,
    ) -> dict[str, NDArray[Any]]:
        """Plays `count` games as in `visits`, and returns their moves in order.

        The columns are `episode`, `step`, `board`, `move`, `move_chance`, `reward`, `next_board` and `done`.
        """
        return _sampling.play_episodes(self.game, self._policy(agent, kind, mask, epsilon), count, seed)

    def _policy(self, agent: Agent | None, kind: Kind, mask: bool, epsilon: float) -> Policy:
        if agent is None:
            return _agents.exploring(self.game, _agents.best_policy(self.move_values), epsilon)
        return _agents.exploring(self.game, _agents.policy_of(self.game, agent, kind, mask), epsilon)

    def _follow(self, policy: Policy, symmetric: bool, visit: _sampling.Visit) -> None:
        def visit_cells(cells: NDArray[np.uint8], chances: NDArray[np.float64]) -> None:
            visit(cells.reshape(-1, *self.game.shape), chances)

        _native.follow(self._native, _agents.over_cells(self.game, policy), symmetric, visit_cells)

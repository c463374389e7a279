"""From what an agent returns to the chance of each move."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._boards import Shape, move_indices
from ._game import Game

Agent = Callable[[NDArray[np.uint8]], ArrayLike]
Kind = Literal["policy", "q", "value", "afterstate"]
Policy = Callable[[NDArray[np.uint8]], NDArray[np.float64]]
"""Takes positions that have a legal move, and gives four chances for each."""

_KINDS = ("policy", "q", "value", "afterstate")
_CHANCE_TOLERANCE = 1e-6


def check_kind(kind: Kind) -> None:
    if kind not in _KINDS:
        raise ValueError(f"kind must be one of {_KINDS}, not {kind!r}")


def numbers_from(agent: Agent, boards: NDArray[np.uint8], shape: Shape = ()) -> NDArray[np.float64]:
    """`shape` is that of one board's result. A network's last axis of length one is dropped."""
    wanted = (len(boards), *shape)
    if not len(boards):
        return np.zeros(wanted)
    numbers = np.asarray(agent(boards), dtype=np.float64)
    if numbers.shape not in (wanted, (*wanted, 1)):
        raise ValueError(f"the agent must return the shape {wanted}, not {numbers.shape}")
    return numbers.reshape(wanted)


def require_numbers(numbers: NDArray[np.float64]) -> None:
    if np.isnan(numbers).any():
        raise ValueError("the agent gave NaN for a position or a legal move")


def _afterstate_values(game: Game, agent: Agent, kind: Kind, afterstates: NDArray[np.uint8]) -> NDArray[np.float64]:
    """The rules give the value wherever play ends, so an agent is asked only about boards that play goes on from."""
    if kind == "afterstate":
        values = game.won(afterstates).astype(np.float64)
        goes_on = values == 0
        values[goes_on] = numbers_from(agent, afterstates[goes_on])
        return values
    positions, chances, owners = game.successors(afterstates)
    values = game.won(positions).astype(np.float64)
    goes_on = game.legal_moves(positions).any(axis=1)
    values[goes_on] = numbers_from(agent, positions[goes_on])
    return np.bincount(owners, chances * values, len(afterstates)).astype(np.float64)


def _move_values(game: Game, agent: Agent, kind: Kind, boards: NDArray[np.uint8]) -> NDArray[np.float64]:
    """An illegal move is NaN."""
    afterstates, scores, legal = game.slides(boards)
    values = np.full(legal.shape, np.nan)
    if kind == "q":
        values[legal] = numbers_from(agent, boards, (4,))[legal]
    else:
        rewards = 0 if game._has_goal else scores[legal]
        values[legal] = rewards + _afterstate_values(game, agent, kind, afterstates[legal])
    require_numbers(values[legal])
    return values


def _are_greatest(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.asarray(values == np.nanmax(values, axis=1, keepdims=True))


def _shares(weights: NDArray[np.float64] | NDArray[np.bool_]) -> NDArray[np.float64]:
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _own_chances(game: Game, agent: Agent, mask: bool, boards: NDArray[np.uint8]) -> NDArray[np.float64]:
    choice = np.asarray(agent(boards))
    if choice.shape == (len(boards),):
        choice = np.eye(4)[move_indices(choice)]
    if choice.shape != (len(boards), 4):
        raise ValueError(f"the agent must return the shape ({len(boards)},) or ({len(boards)}, 4), not {choice.shape}")
    chances = choice.astype(np.float64)
    is_distribution = (chances >= 0).all(axis=1) & (abs(chances.sum(axis=1) - 1) < _CHANCE_TOLERANCE)
    if not is_distribution.all():
        wrong = chances[~is_distribution][0].tolist()
        raise ValueError(f'the agent gave the chances {wrong}, which do not add up to 1; for values, pass kind="q"')
    legal = game.legal_moves(boards)
    if not mask and chances[~legal].any():
        wrong = boards[(chances * ~legal).any(axis=1)][0].tolist()
        raise ValueError(f"the agent chose an illegal move on {wrong}; mask=True keeps it to the legal ones")
    if not mask:
        return chances
    allowed = chances * legal
    return _shares(np.where(allowed.any(axis=1, keepdims=True), allowed, legal))


def policy_of(game: Game, agent: Agent, kind: Kind, mask: bool) -> Policy:
    check_kind(kind)

    def policy(boards: NDArray[np.uint8]) -> NDArray[np.float64]:
        if kind == "policy":
            return _own_chances(game, agent, mask, boards)
        first_best = _are_greatest(_move_values(game, agent, kind, boards)).argmax(axis=1)
        return np.asarray(np.eye(4)[first_best])

    return policy


def best_policy(move_values: Policy) -> Policy:
    """Equally good moves share the chance, so that every orientation is treated alike."""
    return lambda boards: _shares(_are_greatest(move_values(boards)))


def exploring(game: Game, policy: Policy, epsilon: float) -> Policy:
    """With the chance `epsilon`, the move is any legal one."""
    if not 0 <= epsilon <= 1:
        raise ValueError(f"epsilon is a chance, from 0 to 1, not {epsilon}")
    if epsilon == 0:
        return policy
    return lambda boards: (1 - epsilon) * policy(boards) + epsilon * _shares(game.legal_moves(boards))


def over_cells(game: Game, policy: Policy) -> Policy:
    """The policy as the extension module calls it, with flat arrays."""
    return lambda cells: np.ascontiguousarray(policy(cells.reshape(-1, *game.shape))).reshape(-1)

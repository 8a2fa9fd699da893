"""Annealing on the objective itself, for plateaus, constraints and landscapes with no structure.

Temperatures are set by the share of losing moves that should pass, so the objective's scale does
not matter. A move that breaks a constraint may be followed by others that mend it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Floats, Ints, Record, Strings
from edatui.core.door import FEASIBLE_FLOOR, VALUELESS, new_record, stopped
from edatui.core.search import Search
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.jit.native import address_of, copy_bytes
from edatui.numerics.dice import below, new_dice, uniform
from edatui.numerics.memo import evaluate_once, follow, mark_shift, new_memo

_STAGES, _GROWTH = 8, 1.4
_HOTTEST = 0.08
#: `mending` is what may still be spent on moves that break a constraint.
_STATE = np.dtype(
    [(f, np.float64) for f in ("score", "best_score", "temperature")]
    + [(f, np.int64) for f in ("place", "losses", "mending")]
)


class MarkovChain(NamedTuple):
    state: Record
    memo: Record
    alphabet: Ints
    #: The positions that have a choice, in the order in which they are tried.
    order: Ints
    string: Strings
    backup: Strings
    best: Strings
    #: What the latest losing moves would have lost.
    losses: Floats


@inline_kernel
def _put(chain: MarkovChain, position: int, symbol: int) -> None:
    chain.memo.mark += mark_shift(position, symbol - chain.string[position])
    chain.string[position] = symbol


@inline_kernel
def _try_change(door: Record, chain: MarkovChain, dice: Record, position: int) -> float:
    size = chain.alphabet[position]
    symbol = chain.string[position] + 1 + below(dice, size - 1)
    _put(chain, position, symbol - size if symbol >= size else symbol)
    return evaluate_once(door, chain.memo, chain.string)


@inline_kernel
def _mend(door: Record, chain: MarkovChain, dice: Record, moved: int, score: float) -> float:
    """Make each change that lessens the violation, but for undoing the move, until feasible."""
    place = below(dice, chain.order.size)
    for _ in range(chain.order.size):
        place = place + 1 if place + 1 < chain.order.size else 0
        position = chain.order[place]
        if position != moved:
            symbol = chain.string[position]
            tried = _try_change(door, chain, dice, position)
            chain.state.mending -= 1
            if tried >= FEASIBLE_FLOOR:
                return tried
            if tried > score:
                score = tried
            else:
                _put(chain, position, symbol)
    return score


@fast_kernel
def _try_moves(door: Record, chain: MarkovChain, dice: Record, moves: int, until: int) -> int:
    """Try up to `moves` changes. Gives how many are left."""
    state, string = chain.state, chain.string
    follow(chain.memo, string)
    while moves and door.evaluations < until and not stopped(door):
        moves -= 1
        state.place = state.place + 1 if state.place + 1 < chain.order.size else 0
        position = chain.order[state.place]
        symbol = string[position]
        tried, feasible = _try_change(door, chain, dice, position), state.score >= FEASIBLE_FLOOR
        mark = chain.memo.mark
        state.mending = min(state.mending + 4, string.size)
        mends = feasible and VALUELESS < tried < FEASIBLE_FLOOR and state.mending > 0
        if mends:
            copy_bytes(address_of(chain.backup), address_of(string), string.size)
            tried = _mend(door, chain, dice, position, tried)
        loss = state.score - tried
        chance = 0.9 if loss == 0 else 1.0
        if loss > 0 and tried >= FEASIBLE_FLOOR:
            chain.losses[state.losses % chain.losses.size] = loss
            state.losses += 1
            chance = np.exp(-loss / state.temperature)
        elif loss > 0:
            chance = 0.0 if feasible else 1 / string.size
        if uniform(dice) < chance:
            state.score = tried
            if tried >= state.best_score:
                state.best_score = tried
                copy_bytes(address_of(chain.best), address_of(string), string.size)
        else:
            if mends:
                copy_bytes(address_of(string), address_of(chain.backup), string.size)
            chain.memo.mark = mark
            _put(chain, position, symbol)
    return moves


def temperature_for(losses: Floats, share: float) -> float:
    """The temperature at which about this share of these losses would be accepted."""
    if not losses.size:
        return 0.0
    unit = max(np.partition(losses, rank := int(share * losses.size))[rank], 1e-300)
    ladder = 2.0 ** np.arange(-4, 2, 0.125)
    passed = np.exp(-np.minimum(losses, 1e3 * unit) / unit / ladder[:, None]).mean(axis=1)
    return float(unit * np.interp(share, passed, ladder))


class Annealer:
    """Heats and cools a string, each time for longer and from higher."""

    def __init__(self, search: Search, string: Strings, score: float) -> None:
        self._search, self._dice = search, new_dice(search.rng)
        order = np.flatnonzero(search.alphabet > 1)
        strings = string.copy(), string.copy(), string.copy()
        self._chain = MarkovChain(
            new_record(_STATE)[0], new_memo(), search.alphabet, order, *strings, np.zeros(128)
        )
        self._chain.state["score"] = self._chain.state["best_score"] = score
        self._until = 0
        self._cycles = self._anneal()

    @property
    def best(self) -> tuple[Strings, float]:
        return self._chain.best, float(self._chain.state["best_score"])

    def offer(self, string: Strings, score: float) -> None:
        """Begin the next cycle from this string, if it is the best so far."""
        if score > self._chain.state["best_score"]:
            self._chain.best[:], self._chain.state["best_score"] = string, score

    def run(self, until: int) -> None:
        self._until = until
        next(self._cycles)

    def _anneal(self) -> Iterator[None]:
        search, chain, state = self._search, self._chain, self._chain.state
        sweep, sweeps = int((search.alphabet - 1).sum()), 4.0
        while True:
            search.rng.shuffle(chain.order)
            chain.string[:], state["score"] = self.best
            coldest = min(0.2 / chain.order.size, _HOTTEST / 8)
            for share in np.geomspace(min(_HOTTEST, sweeps / 200), coldest, _STAGES):
                state["temperature"] = temperature_for(chain.losses[: state["losses"]], share)
                moves = int(sweeps * sweep / _STAGES) + 1
                while moves:
                    # Repeats are free, so a turn is also limited in moves.
                    turn = min(moves, 4 * (self._until - search.evaluations) + 16)
                    moves -= turn - _try_moves(search.door, chain, self._dice, turn, self._until)
                    yield
            sweeps *= _GROWTH

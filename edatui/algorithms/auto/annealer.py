"""Annealing on the objective itself, for plateaus, constraints and landscapes with no structure.

Temperatures are set by the share of losing moves that should pass, so the objective's scale does
not matter. A move that breaks a constraint may be followed by others that mend it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edatui.algorithms.auto import tuning
from edatui.algorithms.auto.method import Method, Shared
from edatui.algorithms.auto.tuning import MENDING_TRIES, TIE_CHANCE
from edatui.core.arrays import Floats, Ints, Record, Strings
from edatui.core.door import FEASIBLE_FLOOR, VALUELESS, new_record, stopped
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.jit.native import address_of, copy_bytes
from edatui.numerics.dice import below, new_dice, uniform
from edatui.numerics.memo import evaluate_once, follow, mark_shift, new_memo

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
        state.mending = min(state.mending + MENDING_TRIES, string.size)
        mends = feasible and VALUELESS < tried < FEASIBLE_FLOOR and state.mending > 0
        if mends:
            copy_bytes(address_of(chain.backup), address_of(string), string.size)
            tried = _mend(door, chain, dice, position, tried)
        loss = state.score - tried
        chance = TIE_CHANCE if loss == 0 else 1.0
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


class Annealer(Method):
    """Heats and cools the best string, each time for longer and from higher."""

    name = "annealing"
    phase = "annealing"

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared)
        self._turns = self._anneal()
        #: The evaluation count when the methods began to share, and whether another has won since.
        self._began_at, self._outdone = 0, False

    def share(self) -> float:
        """More than a little only while it is the one that sets records."""
        evaluations, winner = self.search.evaluations, self.shared.winner
        self._began_at = self._began_at or evaluations
        if winner and winner is not self and winner.won_at > self._began_at:
            self._outdone = True
        elif max(self.won_at, self._began_at) > evaluations / 2 and not self.search.noisy:
            return tuning.LEADING_ANNEALING_SHARE if self._outdone else tuning.ONLY_WINNER_SHARE
        return tuning.ANNEALING_SHARE

    def advance(self) -> None:
        next(self._turns)

    def notice_noise(self) -> None:
        self._turns = self._anneal()

    def _anneal(self) -> Iterator[None]:
        search, incumbent, dice = self.search, self.incumbent, new_dice(self.search.rng)
        order = np.flatnonzero(search.alphabet > 1)
        string, backup, best = np.zeros((3, search.n), np.int8)
        state, losses = new_record(_STATE)[0], np.zeros(tuning.KEPT_LOSSES)
        chain = MarkovChain(state, new_memo(), search.alphabet, order, string, backup, best, losses)
        state["best_score"] = -np.inf
        sweep, sweeps = int((search.alphabet - 1).sum()), tuning.FIRST_SWEEPS
        coldest = min(tuning.LAST_LOSSES_PER_SWEEP / order.size, tuning.HOTTEST / tuning.STAGES)
        while True:
            search.rng.shuffle(order)
            if search.noisy or incumbent.score > state["best_score"]:
                chain.best[:], state["best_score"] = incumbent.best, incumbent.score
            chain.string[:], state["score"] = chain.best, state["best_score"]
            hottest = min(tuning.HOTTEST, sweeps * tuning.HEAT_PER_SWEEP)
            for share in np.geomspace(hottest, coldest, tuning.STAGES):
                state["temperature"] = temperature_for(losses[: state["losses"]], share)
                moves = int(sweeps * sweep / tuning.STAGES) + 1
                while moves:
                    until, before = self.shared.until, state["best_score"]
                    # Repeats are free, so a turn is also limited in moves.
                    turn = min(moves, 4 * max(until - search.evaluations, 0) + 16)
                    moves -= turn - _try_moves(search.door, chain, dice, turn, until)
                    if state["best_score"] > before:
                        incumbent.offer(chain.best, float(state["best_score"]))
                    yield
            sweeps *= tuning.CYCLE_GROWTH

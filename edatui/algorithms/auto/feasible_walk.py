"""Annealing among the feasible strings, by moves that repair the constraint.

What is annealed is the objective, or a model of it, or nothing at all: then the walk only looks for
a feasible string, or wanders among them.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edatui.algorithms.auto.annealer import temperature_for
from edatui.algorithms.auto.method import Shared
from edatui.core.arrays import Floats, Record, Strings
from edatui.core.door import FEASIBLE_FLOOR, evaluate, new_record, stopped
from edatui.jit.kernel import inline_kernel
from edatui.jit.native import address_of, copy_bytes
from edatui.models.feasible.budget import Budget
from edatui.models.feasible.repair import Chain, change, end, new_chain, repair
from edatui.models.terms.annealing import AnnealingState, new_annealing_state, set_step
from edatui.models.terms.factor_graph import FactorGraph, gain_of, graph_of
from edatui.numerics.dice import below, new_dice, uniform

#: Work is counted in calls of a compiled constraint, a clock that is the same on every machine.
#: A call in Python is worth this many, and a step in a model of the constraint or objective this.
PYTHON_CALL_WORK, MODEL_STEP_WORK = 100.0, 0.05
#: The work of one turn, a few hundredths of a second, after which the run can pause or show a view.
TURN_WORK = 200_000
#: A cycle has this many temperatures. The first one lasts this many sweeps, and each is this much
#: longer than the last, since the length that a problem needs is unknown.
STAGES, FIRST_SWEEPS, CYCLE_GROWTH = 8, 4.0, 1.4
#: The share of losing moves that pass at a cycle's start. A chain changes several positions, so
#: this is hot enough to forget the string. At its end, so many pass in a sweep.
HOTTEST, LAST_LOSSES_PER_SWEEP = 0.1, 0.05
#: A short cycle starts cooler, at this share for each of its sweeps, to have time to cool again.
HEAT_PER_SWEEP = 0.005
#: The share of moves on a model that begin with a whole term. Single changes do the fine work.
TERM_MOVES = 0.3
#: With no budget to stand in for the constraint, a few moves may be all that a string is worth.
MOVES_BETWEEN_LOOKS = 4
#: The temperature is set from this many of the latest losses.
KEPT_LOSSES = 256

_NOTHING, _MODEL, _OBJECTIVE = range(3)
_STATE = np.dtype(
    [(f, np.float64) for f in ("score", "best_score", "temperature", "work", "call_work")]
    + [(f, np.int64) for f in ("annealed", "losses", "moves")]
)


class Walker(NamedTuple):
    state: Record
    best: Strings
    #: What the latest losing moves would have lost.
    losses: Floats


@inline_kernel
def _update_model(
    walker: Walker, chain: Chain, graph: FactorGraph, model: AnnealingState, symbols: Strings
) -> float:
    """Give the model these symbols at the chain's positions. Gives what it gains by them."""
    gain = 0.0
    for position in chain.changed[: chain.state.length]:
        first = position * graph.symbols
        gain += model.worth[first + symbols[position]] - model.worth[first + model.steps[position]]
        walker.state.work += MODEL_STEP_WORK * set_step(graph, model, position, symbols[position])
    return gain


@inline_kernel
def _begin_move(chain: Chain, graph: FactorGraph, dice: Record) -> None:
    """Make a random term hold, which single changes may never find; or else change one position."""
    if graph.weights.size and uniform(dice) < TERM_MOVES:
        term = below(dice, graph.weights.size)
        for at in range(graph.term_starts[term], graph.term_starts[term + 1]):
            if graph.weights[term] > 0 and chain.string[graph.positions[at]] != graph.steps[at]:
                change(chain, graph.positions[at], graph.steps[at])
    if not chain.state.length:
        position = chain.variable[below(dice, chain.variable.size)]
        size = chain.alphabet[position]
        change(chain, position, (chain.string[position] + 1 + below(dice, size - 1)) % size)


@inline_kernel
def _walk(
    door: Record,
    walker: Walker,
    chain: Chain,
    graph: FactorGraph,
    model: AnnealingState,
    dice: Record,
    until: int,
) -> None:
    """Try the moves that are left, for one turn. One that ends a violation is the last."""
    state = walker.state
    enough = state.work + TURN_WORK
    while state.moves and state.work < enough and not stopped(door):
        state.moves -= 1
        chain.state.calls = 0
        _begin_move(chain, graph, dice)
        keep = repair(door, chain, dice)
        state.work += state.call_work * chain.state.calls
        if keep and state.annealed != _NOTHING:
            if state.annealed == _MODEL:
                score = state.score + _update_model(walker, chain, graph, model, chain.string)
            else:
                score = evaluate(door, chain.string)
                enough = 0 if door.evaluations >= until else enough
            if FEASIBLE_FLOOR <= score < state.score:
                walker.losses[state.losses % walker.losses.size] = state.score - score
                state.losses += 1
            keep = score >= state.score + state.temperature * np.log(1 - uniform(dice))
            if keep:
                state.score = score
                if score > state.best_score:
                    state.best_score = score
                    copy_bytes(address_of(walker.best), address_of(chain.string), door.n)
            elif state.annealed == _MODEL:
                _update_model(walker, chain, graph, model, chain.old)
        end(chain, keep)
        if chain.state.violation == 0 < chain.state.level:
            state.moves = 0


@inline_kernel
def _load(graph: FactorGraph, model: AnnealingState, string: Strings) -> None:
    for position in range(string.size):
        if string[position]:
            set_step(graph, model, position, string[position])


class Moves:
    """What all walks of a run have learned of the constraint, and the work that they have done."""

    def __init__(self, shared: Shared) -> None:
        self.shared, self.search = shared, shared.search
        self.chain, self.dice = new_chain(self.search.alphabet), new_dice(self.search.rng)
        #: The moves that try each single change once.
        self.sweep = int((self.search.alphabet - 1).sum())
        #: If one is known, it stands in for the constraint.
        self.budget: Budget | None = None
        self.work = 0.0
        self.asking_work = PYTHON_CALL_WORK if self.search.door["on_constraint"] else 1.0

    def violation(self, string: Strings) -> float:
        if self.budget:
            return self.budget.violation(string)
        return float(self.search.violations(string[None])[0])


def cycles() -> Iterator[float]:
    """The sweeps of each cycle of annealing."""
    return (FIRST_SWEEPS * CYCLE_GROWTH**cycle for cycle in itertools.count())


class Walk:
    """One string that moves. Its score is the `graph`'s, or starts as the objective's `score`."""

    def __init__(
        self,
        moves: Moves,
        start: Strings,
        graph: FactorGraph | None = None,
        score: float | None = None,
    ) -> None:
        self._moves, search = moves, moves.search
        self.string, self.violation = start.copy(), moves.violation(start)
        self._budget = moves.budget
        self._state = state = new_record(_STATE)[0]
        self._walker = Walker(state, start.copy(), np.zeros(KEPT_LOSSES))
        self._graph = graph or graph_of(search.alphabet, np.zeros(0), *np.zeros((2, 0), np.int64))
        self._model = new_annealing_state(self._graph)
        if graph:
            _load(graph, self._model, self.string)
            state["annealed"], score = _MODEL, gain_of(graph, self._model.steps)
        elif score is not None:
            state["annealed"] = _OBJECTIVE
        state["score"] = state["best_score"] = score or 0.0

    @property
    def best(self) -> tuple[Strings, float]:
        return self._walker.best, float(self._state["best_score"])

    def turn(self, moves: int, passing: float = 0.0, repairs: bool = True) -> int:
        """Try up to so many moves, passing this share of the losing ones. Gives those left."""
        shared, state, chain = self._moves, self._state, self._moves.chain
        if self._budget is not shared.budget:
            self._budget, self.violation = shared.budget, shared.violation(self.string)
        chain.string[:], chain.state["violation"] = self.string, self.violation
        chain.state["has_budget"], chain.state["repairs"] = bool(shared.budget), repairs
        if budget := shared.budget:
            chain.costs[:], chain.state["cost"] = budget.costs, budget.total(self.string)
            chain.state["least"], chain.state["most"] = budget.least, budget.most
        losses = self._walker.losses[: state["losses"]]
        state["temperature"] = temperature_for(losses, passing) if passing else 0.0
        state["moves"], state["work"] = moves, 0
        state["call_work"] = MODEL_STEP_WORK if budget else shared.asking_work
        door, until = shared.search.door, shared.shared.until
        _walk(door, self._walker, chain, self._graph, self._model, shared.dice, until)
        shared.work += state["work"]
        self.string[:], self.violation = chain.string, float(chain.state["violation"])
        return int(state["moves"])

    def wander(self, sweeps: float, passing: float, work: float) -> Iterator[None]:
        """So many sweeps at one temperature; fewer if it has moved and done this much work."""
        moves, start = self._moves, self.string.copy()
        left, enough = int(sweeps * moves.sweep) + 1, moves.work + work
        while left > 0 and (moves.work < enough or np.array_equal(start, self.string)):
            now = left if moves.budget else MOVES_BETWEEN_LOOKS
            left += self.turn(now, passing) - now
            yield

    def cool(self, sweeps: float) -> Iterator[None]:
        """One cycle of annealing, which pauses after each turn."""
        sweep = self._moves.sweep
        hottest = min(HOTTEST, sweeps * HEAT_PER_SWEEP)
        coldest = min(LAST_LOSSES_PER_SWEEP / sweep, hottest / STAGES)
        for passing in np.geomspace(hottest, coldest, STAGES):
            left = int(sweeps * sweep / STAGES) + 1
            while left:
                # The temperature is set anew soon, while few losses are known.
                now = min(left, max(self._state["losses"], KEPT_LOSSES))
                left += self.turn(now, passing) - now
                yield

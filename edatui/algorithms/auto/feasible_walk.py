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
#: A move is worth one, a call in Python this many, and a step in a model of either function this.
PYTHON_CALL_WORK, MODEL_STEP_WORK = 100.0, 0.05
#: The work of one turn, a few hundredths of a second, after which the run can pause or show a view.
WALK_TURN_WORK = 200_000
#: An evaluation is worth this much, so that a turn has too few repeats to seem converged.
WALK_EVALUATION_WORK = 10
#: A cycle has this many temperatures. The first one lasts this many sweeps, and each is this much
#: longer than the last, since the length that a problem needs is unknown.
WALK_STAGES, WALK_FIRST_SWEEPS, WALK_CYCLE_GROWTH = 8, 4.0, 1.4
#: The share of losing moves that pass at a cycle's start. A chain changes several positions, so
#: this is hot enough to forget the string. At its end, so many pass in a sweep.
WALK_HOTTEST, WALK_LAST_LOSSES_PER_SWEEP = 0.1, 0.05
#: A short cycle starts cooler, at this share for each of its sweeps, to have time to cool again.
WALK_HEAT_PER_SWEEP = 0.005
#: The share of moves on a model that begin with a whole term. Single changes do the fine work.
WALK_TERM_MOVES = 0.3
#: The share of moves on a model that are repaired whatever they lose. Only they show the losses.
WALK_UNPRUNED_MOVES = 0.05
#: The temperature is set from this many of the latest losses; and nothing is pruned before so many.
WALK_KEPT_LOSSES, WALK_FIRST_LOSSES = 256, 16

_NOTHING, _MODEL, _OBJECTIVE = range(3)
_STATE = np.dtype(
    [(f, np.float64) for f in ("score", "best_score", "temperature", "work", "enough", "call_work")]
    + [(f, np.int64) for f in ("annealed", "losses", "moves", "kept", "most_kept")]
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
        symbol = symbols[position]
        if symbol != model.steps[position]:
            walker.state.work += MODEL_STEP_WORK * set_step(graph, model, position, symbol)
    return gain


@inline_kernel
def _begin_move(chain: Chain, graph: FactorGraph, dice: Record) -> None:
    """Make a random term hold, which single changes may never find; or else change one position."""
    if graph.weights.size and uniform(dice) < WALK_TERM_MOVES:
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
    while state.moves and state.work < state.enough and not stopped(door):
        state.moves -= 1
        chain.state.calls, chain.state.credit = 0, np.inf
        _begin_move(chain, graph, dice)
        score, least = state.score, state.score + state.temperature * np.log(1 - uniform(dice))
        if state.annealed == _MODEL:
            score += _update_model(walker, chain, graph, model, chain.string)
            if state.losses >= WALK_FIRST_LOSSES and uniform(dice) > WALK_UNPRUNED_MOVES:
                chain.state.credit = score - least
        keep = chain.state.credit >= 0 and repair(door, chain, model.worth, dice)
        state.work += 1 + state.call_work * chain.state.calls
        if keep and state.annealed == _MODEL:
            score += _update_model(walker, chain, graph, model, chain.string)
        elif keep and state.annealed == _OBJECTIVE:
            score = evaluate(door, chain.string)
            state.work += WALK_EVALUATION_WORK
            state.enough *= door.evaluations < until
        if FEASIBLE_FLOOR <= score < state.score and keep and chain.state.credit == np.inf:
            walker.losses[state.losses % walker.losses.size] = state.score - score
            state.losses += 1
        keep = keep and score >= least
        if keep:
            state.score, state.kept = score, state.kept + 1
            if score > state.best_score:
                state.best_score = score
                copy_bytes(address_of(walker.best), address_of(chain.string), door.n)
        elif state.annealed == _MODEL:
            _update_model(walker, chain, graph, model, chain.old)
        end(chain, keep)
        if chain.state.violation == 0 < chain.state.level or state.kept == state.most_kept:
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
    return (WALK_FIRST_SWEEPS * WALK_CYCLE_GROWTH**cycle for cycle in itertools.count())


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
        self._walker = Walker(state, start.copy(), np.zeros(WALK_KEPT_LOSSES))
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

    def turn(
        self,
        moves: int,
        passing: float = 0.0,
        work: float = WALK_TURN_WORK,
        most_kept: int = -1,
        repairs: bool = True,
    ) -> int:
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
        state["moves"], state["kept"], state["most_kept"] = moves, 0, most_kept
        state["work"], state["enough"] = 0, work
        state["call_work"] = MODEL_STEP_WORK if budget else shared.asking_work
        door, until = shared.search.door, shared.shared.until
        _walk(door, self._walker, chain, self._graph, self._model, shared.dice, until)
        shared.work += state["work"]
        self.string[:], self.violation = chain.string, float(chain.state["violation"])
        return int(state["moves"])

    def wander(self, sweeps: float, passing: float, work: float) -> None:
        """So many sweeps at one temperature; fewer once it has done this much work, and moved."""
        start = self.string.copy()
        left = self.turn(int(sweeps * self._moves.sweep) + 1, passing, work)
        if np.array_equal(start, self.string):
            self.turn(left, passing, most_kept=1)

    def cool(self, sweeps: float) -> Iterator[None]:
        """One cycle of annealing, which pauses after each turn."""
        for passing, left in _stages(sweeps, self._moves.sweep):
            while left:
                # The temperature is set anew soon, while few losses are known.
                now = min(left, max(self._state["losses"], WALK_FIRST_LOSSES) * WALK_FIRST_LOSSES)
                left += self.turn(now, passing) - now
                yield

    def cool_in_batches(self, sweeps: float, score: float) -> Iterator[tuple[Strings, float]]:
        """A cycle on the objective for workers: the best of a batch of moves is the one to pass."""
        search, losses = self._moves.search, np.zeros(0)
        for passing, moves in _stages(sweeps, self._moves.sweep):
            for _ in range(0, moves, search.width):
                start, strings = self.string, np.empty((search.width, search.n), np.int8)
                for row in strings:
                    row[:] = start
                    self.string = row
                    self.turn(moves, most_kept=1)
                scores = search.evaluate(strings)
                lost = score - scores[(scores >= FEASIBLE_FLOOR) & (scores < score)]
                losses, best = np.append(losses, lost)[-WALK_KEPT_LOSSES:], scores.argmax()
                self.string = start
                if (
                    score - scores[best]
                    <= temperature_for(losses, passing) * search.rng.exponential()
                ):
                    self.string, score = strings[best], scores[best]
                yield strings[best], float(scores[best])


def _stages(sweeps: float, sweep: int) -> Iterator[tuple[float, int]]:
    """For each temperature of a cycle: the share of losing moves that pass, and the moves."""
    hottest = min(WALK_HOTTEST, sweeps * WALK_HEAT_PER_SWEEP)
    coldest = min(WALK_LAST_LOSSES_PER_SWEEP / sweep, hottest / WALK_STAGES)
    for passing in np.geomspace(hottest, coldest, WALK_STAGES):
        yield passing, int(sweeps * sweep / WALK_STAGES) + 1

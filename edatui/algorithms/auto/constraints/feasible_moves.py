"""The kernel of a walk among feasible strings: a move, its repair, and whether it passes."""

from typing import NamedTuple

import numpy as np

from edatui.algorithms.auto import tuning
from edatui.core.arrays import Floats, Record, Strings
from edatui.core.door import FEASIBLE_FLOOR, evaluate, stopped
from edatui.jit.kernel import inline_kernel
from edatui.jit.native import address_of, copy_bytes
from edatui.models.feasible.repair import Chain, change, end, repair
from edatui.models.terms.annealing import AnnealingState, set_step
from edatui.models.terms.factor_graph import FactorGraph
from edatui.numerics.dice import below, uniform
from edatui.numerics.memo import follow

#: What is annealed.
NOTHING, MODEL, OBJECTIVE = range(3)
#: With a `price`, moves are not repaired but pay that for each unit of violation. A turn ends once
#: its `work` is `enough`, or it has `kept` the `most_kept` moves.
WALKER_STATE = np.dtype(
    [
        (f, np.float64)
        for f in ("score", "best_score", "temperature", "price", "work", "enough", "call_work")
    ]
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
            walker.state.work += tuning.MODEL_STEP_WORK * set_step(graph, model, position, symbol)
    return gain


@inline_kernel
def _begin_move(chain: Chain, graph: FactorGraph, dice: Record) -> None:
    """Make a random term hold, which single changes may never find; or else change one position."""
    if graph.weights.size and uniform(dice) < tuning.WALK_TERM_MOVES:
        term = below(dice, graph.weights.size)
        for at in range(graph.term_starts[term], graph.term_starts[term + 1]):
            if graph.weights[term] > 0 and chain.string[graph.positions[at]] != graph.steps[at]:
                change(chain, graph.positions[at], graph.steps[at])
    if not chain.state.length:
        position = chain.variable[below(dice, chain.variable.size)]
        size = chain.alphabet[position]
        change(chain, position, (chain.string[position] + 1 + below(dice, size - 1)) % size)


@inline_kernel
def try_moves(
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
    follow(chain.memo, chain.string)
    while state.moves and state.work < state.enough and not stopped(door):
        state.moves -= 1
        chain.state.looks, chain.state.calls, chain.state.credit = 0, 0, np.inf
        _begin_move(chain, graph, dice)
        score, least = state.score, state.score + state.temperature * np.log(1 - uniform(dice))
        if state.annealed == MODEL:
            score += _update_model(walker, chain, graph, model, chain.string)
            if (
                state.losses >= tuning.WALK_FIRST_LOSSES
                and uniform(dice) > tuning.WALK_UNPRUNED_MOVES
            ):
                chain.state.credit = score - least
        chain.state.credit += state.price * chain.state.violation
        keep = chain.state.credit >= 0 and repair(door, chain, model.worth, dice)
        if state.price and chain.state.credit >= 0:
            keep, least = True, least + state.price * (chain.state.violation - chain.state.level)
        state.work += (
            1 + tuning.MODEL_STEP_WORK * chain.state.looks + state.call_work * chain.state.calls
        )
        if keep and state.annealed == MODEL:
            score += _update_model(walker, chain, graph, model, chain.string)
        elif keep and state.annealed == OBJECTIVE:
            score = evaluate(door, chain.string)
            state.work += tuning.WALK_EVALUATION_WORK
            state.enough *= door.evaluations < until
        if FEASIBLE_FLOOR <= score < state.score and keep and chain.state.credit == np.inf:
            walker.losses[state.losses % walker.losses.size] = state.score - score
            state.losses += 1
        keep = keep and score >= least
        if keep:
            state.score, state.kept = score, state.kept + 1
            if score > state.best_score and not chain.state.violation:
                state.best_score = score
                copy_bytes(address_of(walker.best), address_of(chain.string), door.n)
        elif state.annealed == MODEL:
            _update_model(walker, chain, graph, model, chain.old)
        end(chain, keep)
        if chain.state.violation == 0 < chain.state.level or state.kept == state.most_kept:
            state.moves = 0


@inline_kernel
def load_string(graph: FactorGraph, model: AnnealingState, string: Strings) -> None:
    for position in range(string.size):
        if string[position] != model.steps[position]:
            set_step(graph, model, position, string[position])

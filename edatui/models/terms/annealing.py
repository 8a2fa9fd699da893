"""Simulated annealing on the model, with each literal's worth kept up to date."""

from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Floats, Ints, Record
from edatui.core.door import stopped
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.models.terms.factor_graph import FactorGraph
from edatui.numerics.dice import below, uniform


class AnnealingState(NamedTuple):
    steps: Ints
    #: For each literal, the weights of its terms whose other literals are all held.
    worth: Floats
    #: For each term, how many of its literals are not held (from bit 32 up), and their sum.
    lacking: Ints


def new_annealing_state(graph: FactorGraph) -> AnnealingState:
    """The reference string."""
    literals = graph.positions * graph.symbols + graph.steps
    tokens = np.where(graph.steps > 0, literals + 2**32, 0)
    lacking, sizes = np.add.reduceat(tokens, graph.term_starts[:-1]), np.diff(graph.term_starts)
    others_held = lacking.repeat(sizes) == tokens
    worth = np.zeros(graph.literal_starts.size - 1)
    np.add.at(worth, literals[others_held], graph.weights.repeat(sizes)[others_held])
    return AnnealingState(np.zeros(graph.alphabet.size, np.int64), worth, lacking)


@inline_kernel
def _switch(graph: FactorGraph, state: AnnealingState, literal: int, sign: int) -> None:
    """Take a literal on (sign 1) or off (-1)."""
    token = literal + 2**32
    for link in range(graph.literal_starts[literal], graph.literal_starts[literal + 1]):
        term = graph.terms[link]
        others = state.lacking[term] - (token if sign > 0 else 0)
        state.lacking[term] -= sign * token
        if others == 0:
            for at in range(graph.term_starts[term], graph.term_starts[term + 1]):
                member = graph.positions[at] * graph.symbols + graph.steps[at]
                state.worth[member] += sign * graph.weights[term] * (member != literal)
        elif others < 2**33:
            state.worth[others - 2**32] += sign * graph.weights[term]


@inline_kernel
def set_step(graph: FactorGraph, state: AnnealingState, position: int, step: int) -> int:
    """Change one position. Gives a count of the work done."""
    old, state.steps[position], work = state.steps[position], step, 0
    for sign in range(-1, 2, 2):
        literal = position * graph.symbols + (step if sign > 0 else old)
        _switch(graph, state, literal, sign)
        work += graph.literal_starts[literal + 1] - graph.literal_starts[literal]
    return work


@fast_kernel
def anneal(
    door: Record, graph: FactorGraph, state: AnnealingState, dice: Record, temperatures: Floats
) -> int:
    """Sweep the positions once at each temperature. Gives a count of the work done."""
    work = 0
    for temperature in temperatures:
        if stopped(door):
            break
        for position in range(state.steps.size):
            size, first = graph.alphabet[position], position * graph.symbols
            old = state.steps[position]
            new = old + 1 + (below(dice, size - 1) if size > 2 else 0)
            new -= size if new >= size else 0
            loss = state.worth[first + old] - state.worth[first + new]
            # Even a free move is sometimes left out, or ties would flip in step for ever.
            if loss > 8 * temperature or uniform(dice) > 0.9 * np.exp(-loss / temperature):
                continue
            work += set_step(graph, state, position, new)
        work += state.steps.size
    return work

"""Simulated annealing on the model, with each literal's worth kept up to date."""

from typing import NamedTuple

import numpy as np

from edatui.algorithms.auto.network import Network
from edatui.core.arrays import Floats, Ints, Record
from edatui.core.door import stopped
from edatui.jit.kernel import fast_kernel, inline_kernel
from edatui.numerics.dice import below, uniform


class Melt(NamedTuple):
    steps: Ints
    #: For each literal, the weights of its terms whose other literals are all held.
    worth: Floats
    #: For each term, how many of its literals are not held (from bit 32 up), and their sum.
    lacking: Ints


def new_melt(network: Network) -> Melt:
    """The reference string."""
    literals = network.positions * network.symbols + network.steps
    lacking = np.add.reduceat(literals + 2**32, network.term_starts[:-1])
    worth, single = np.zeros(network.literal_starts.size - 1), lacking >> 32 == 1
    worth[lacking[single] - 2**32] = network.weights[single]
    return Melt(np.zeros(network.alphabet.size, np.int64), worth, lacking)


@inline_kernel
def _switch(network: Network, melt: Melt, literal: int, sign: int) -> None:
    """Take a literal on (sign 1) or off (-1)."""
    token = literal + 2**32
    for link in range(network.literal_starts[literal], network.literal_starts[literal + 1]):
        term = network.terms[link]
        others = melt.lacking[term] - (token if sign > 0 else 0)
        melt.lacking[term] -= sign * token
        if others == 0:
            for at in range(network.term_starts[term], network.term_starts[term + 1]):
                member = network.positions[at] * network.symbols + network.steps[at]
                melt.worth[member] += sign * network.weights[term] * (member != literal)
        elif others < 2**33:
            melt.worth[others - 2**32] += sign * network.weights[term]


@fast_kernel
def anneal(door: Record, network: Network, melt: Melt, dice: Record, temperatures: Floats) -> int:
    """Sweep the positions once at each temperature. Gives a count of the work done."""
    work = 0
    for temperature in temperatures:
        if stopped(door):
            break
        for position in range(melt.steps.size):
            size, first = network.alphabet[position], position * network.symbols
            old = melt.steps[position]
            new = old + 1 + (below(dice, size - 1) if size > 2 else 0)
            new -= size if new >= size else 0
            loss = melt.worth[first + old] - melt.worth[first + new]
            # Even a free move is sometimes left out, or ties would flip in step for ever.
            if loss > 8 * temperature or uniform(dice) > 0.9 * np.exp(-loss / temperature):
                continue
            melt.steps[position] = new
            for sign in range(-1, 2, 2):
                literal = first + (new if sign > 0 else old)
                _switch(network, melt, literal, sign)
                work += network.literal_starts[literal + 1] - network.literal_starts[literal]
        work += melt.steps.size
    return work

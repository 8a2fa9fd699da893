"""The model laid out for searching it. A string is held as its steps from the reference."""

from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Floats, Ints


class FactorGraph(NamedTuple):
    alphabet: Ints
    symbols: int
    weights: Floats
    #: Term t has the members from `term_starts[t]` on, each a position and a step.
    term_starts: Ints
    positions: Ints
    steps: Ints
    #: Literal l is in the terms from `terms[literal_starts[l]]` on.
    literal_starts: Ints
    terms: Ints


def graph_of(alphabet: Ints, weights: Floats, literals: Ints, sizes: Ints) -> FactorGraph:
    """From the terms' weights, their literals end to end, and each term's size."""
    symbols = int(alphabet.max())
    counts = np.bincount(literals, minlength=alphabet.size * symbols)
    owners = np.arange(sizes.size).repeat(sizes)
    return FactorGraph(
        alphabet,
        symbols,
        weights,
        np.append(0, sizes.cumsum()),
        *np.divmod(literals, symbols),
        np.append(0, counts.cumsum()),
        np.sort(literals << 32 | owners) & (2**32 - 1),
    )


def gain_of(graph: FactorGraph, steps: Ints) -> float:
    """What the model expects of a string, over the reference."""
    if not graph.weights.size:
        return 0.0
    held = steps[graph.positions] == graph.steps
    return float(graph.weights[np.logical_and.reduceat(held, graph.term_starts[:-1])].sum())

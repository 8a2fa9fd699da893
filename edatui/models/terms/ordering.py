"""A careful order of elimination, for a model that a breadth-first one cannot take whole."""

import heapq

import numpy as np

from edatui.core.arrays import Ints
from edatui.models.terms.factor_graph import FactorGraph
from edatui.models.terms.structure import pairs_within


def least_degree_order(graph: FactorGraph, widest: int, rng: np.random.Generator) -> Ints:
    """Positions, the last to be eliminated first, such that none has over `widest` neighbours.

    Where all have more, the busiest one near the thinnest is left out, to be held.
    """
    near: list[set[int]] = [set() for _ in graph.alphabet]
    for first, second in pairs_within(graph.positions, np.diff(graph.term_starts)).tolist():
        near[first].add(second)
        near[second].add(first)
    tie_break = rng.random(len(near)).tolist()
    waiting = set(np.flatnonzero(graph.alphabet > 1).tolist())
    queue = sorted((len(near[position]), tie_break[position], position) for position in waiting)
    order = []
    while queue:
        degree, _, position = queue[0]
        if position not in waiting or degree != len(near[position]):
            heapq.heappop(queue)
            continue
        if degree > widest:
            position = max(near[position], key=lambda other: len(near[other]) + tie_break[other])
        else:
            order.append(position)
        waiting.remove(position)
        for other in near[position]:
            if degree <= widest:
                near[other] |= near[position]
            near[other] -= {position, other}
            heapq.heappush(queue, (len(near[other]), tie_break[other], other))
    return np.array(order[::-1], np.int64)

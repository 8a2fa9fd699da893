"""The best string within a budget, for a model that falls into small separate parts."""

import numpy as np

from edatui.core.arrays import Strings
from edatui.models.feasible.budget import Budget
from edatui.models.feasible.knapsack import best_within
from edatui.models.terms.factor_graph import FactorGraph

#: Each pattern of a part is tabulated, so a part may have no more than this many.
_MOST_PATTERNS = 1024


def best_by_parts(graph: FactorGraph, budget: Budget) -> Strings | None:
    """A knapsack with a choice of patterns for each part. None if a part is too large."""
    # Here, since scipy is slow to load and a linear objective never needs it.
    from scipy.sparse import coo_array, csgraph

    n, firsts = graph.alphabet.size, graph.positions[graph.term_starts[:-1]]
    links = firsts.repeat(np.diff(graph.term_starts)), graph.positions
    count, labels = csgraph.connected_components(coo_array((links[0] >= 0, links), (n, n)), False)
    if (sizes := np.bincount(labels, np.log2(graph.alphabet))).max() > np.log2(_MOST_PATTERNS):
        return None
    parts = [np.flatnonzero(labels == label) for label in range(count)]
    patterns = [np.indices([*graph.alphabet[part]]).reshape(part.size, -1) for part in parts]
    gains, costs = np.zeros((2, count, round(2 ** sizes.max())))
    for label, (part, pattern) in enumerate(zip(parts, patterns, strict=True)):
        costs[label, : pattern.shape[1]] = budget.costs[part[:, None], pattern].sum(axis=0)
        gains[label, pattern.shape[1] :] = -np.inf
    for term, label in enumerate(labels[firsts]):
        span = slice(*graph.term_starts[term : term + 2])
        symbols = patterns[label][parts[label].searchsorted(graph.positions[span])]
        held = (symbols == graph.steps[span, None]).all(axis=0)
        gains[label, : held.size] += graph.weights[term] * held
    choices = best_within(gains, costs, budget.most)
    if costs[np.arange(count), choices].sum() < budget.least:
        # With cost itself a large gain, the budget is spent in full.
        reward = 2 * np.abs(graph.weights).sum() / costs[costs > 0].min()
        choices = best_within(gains + reward * costs, costs, budget.most)
    string = np.empty(n, np.int8)
    for part, pattern, choice in zip(parts, patterns, choices, strict=True):
        string[part] = pattern[:, choice]
    return string

"""Under a budget, a linear objective is read from the neighbours of the cheapest string."""

from collections.abc import Iterator

import numpy as np

from edatui.algorithms.auto.incumbent import Incumbent
from edatui.core.door import FEASIBLE_FLOOR
from edatui.core.search import Search
from edatui.models.feasible.budget import Budget, single_changes
from edatui.models.feasible.knapsack import best_within

#: The strings of one turn, which workers can share.
BATCH = 32
#: Scores beyond this are infeasible or valueless, or too large to add up.
LARGEST_SCORE = -FEASIBLE_FLOOR / 2**30
#: As a share of all costs, what single precision may add to a total that just fits.
ROUNDING = 1e-6


def solve_as_knapsack(search: Search, incumbent: Incumbent, budget: Budget) -> Iterator[None]:
    """Read each change's gain, and try the best string by those."""
    rows, cheapest = np.arange(search.n), budget.cheapest
    base = search.evaluate(cheapest)
    incumbent.offer(cheapest, base)
    if abs(base) > LARGEST_SCORE:
        return
    gains = np.full(budget.costs.shape, -np.inf)
    gains[rows, cheapest] = 0
    for changes, strings in single_changes(search.alphabet, cheapest, max(BATCH, search.width)):
        scores = search.evaluate(strings)
        incumbent.offer(strings[scores.argmax()], scores.max())
        gains[*changes] = np.where(np.abs(scores) < LARGEST_SCORE, scores - base, -np.inf)
        yield
    costs = np.where(gains > -np.inf, budget.costs, 0)
    for room in (budget.most, max(budget.most - ROUNDING * costs.sum(), 0)):
        string = best_within(gains, costs, room).astype(np.int8)
        if (score := search.evaluate(string)) >= FEASIBLE_FLOOR:
            incumbent.offer(string, score)
            return

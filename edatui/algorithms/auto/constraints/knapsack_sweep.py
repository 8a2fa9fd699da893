"""Under a budget, a linear objective is read from the neighbours of the cheapest string."""

from collections.abc import Generator

import numpy as np

from edatui.algorithms.auto import tuning
from edatui.algorithms.auto.incumbent import Incumbent
from edatui.core.arrays import Floats
from edatui.core.search import Search
from edatui.models.feasible.budget import Budget, single_changes
from edatui.models.feasible.knapsack import best_within
from edatui.models.terms.link import LARGEST_SCORE

#: As a share of all costs, what single precision may add to a total that just fits.
_ROUNDING = 1e-6


def solve_as_knapsack(
    search: Search, incumbent: Incumbent, budget: Budget
) -> Generator[None, None, Floats | None]:
    """Try the best string by each change's gain. Gives the score with each symbol in the cheapest.

    None if the best string by the budget is infeasible, so that the constraint is more than that.
    """
    rows, cheapest = np.arange(search.n), budget.cheapest
    found = np.full(budget.costs.shape, np.nan)
    found[rows, cheapest] = base = search.evaluate(cheapest)
    incumbent.offer(cheapest, base)
    if abs(base) > LARGEST_SCORE:
        return found
    for changes, strings in single_changes(
        search.alphabet, cheapest, max(tuning.KNAPSACK_BATCH, search.width)
    ):
        found[*changes] = scores = search.evaluate(strings)
        incumbent.offer(strings[scores.argmax()], scores.max())
        yield
    gains = np.where(np.abs(found) < LARGEST_SCORE, found - base, -np.inf)
    costs = np.where(gains > -np.inf, budget.costs, 0)
    for room in (budget.most, max(budget.most - _ROUNDING * costs.sum(), 0)):
        string = best_within(gains, costs, room).astype(np.int8)
        if not search.violations(string[None])[0]:
            incumbent.offer(string, search.evaluate(string))
            return found if room == budget.most else None
    return None

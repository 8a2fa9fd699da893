"""A constraint that is a budget: each symbol has a cost, and the total is limited.

Costs are read from infeasible strings, and gains from the neighbours of the cheapest string. The
knapsack that they make is then solved for free.
"""

from collections.abc import Generator, Iterator

import numpy as np

from edatui.algorithms.auto.incumbent import Incumbent
from edatui.core.arrays import Bools, Floats, Ints, Strings
from edatui.core.door import FEASIBLE_FLOOR, violations_of
from edatui.core.search import Search

_BATCH = 32
#: The positions that are searched exactly, and the most partial solutions that are kept.
_CORE, _MOST_STATES = 64, 4096


def solve_as_knapsack(search: Search, incumbent: Incumbent, infeasible: Strings) -> Iterator[None]:
    """Try the best string within the budget, unless the constraint turns out not to be one."""
    rows = np.arange(search.n)
    exists = np.arange(search.symbols) < search.alphabet[:, None]
    string, costs = infeasible, np.full(exists.shape, np.nan)
    excess = violations_of(search.evaluate(string[None]))[0]
    # A change that reaches feasibility hides its cost, so it is retried from the dearest string.
    for _ in range(2):
        unknown = (np.isnan(costs) & exists).any(axis=1)
        scores = yield from _neighbours(search, incumbent, string, exists & unknown[:, None])
        costs[unknown] = (violations_of(scores) - excess)[unknown]
        costs[rows[unknown], string[unknown]] = 0
        dearest = np.nanargmax(costs, axis=1).astype(np.int8)
        excess += (costs[rows, dearest] - costs[rows, string]).sum()
        string = dearest
        if not np.isclose(violations_of(search.evaluate(string[None]))[0], excess, rtol=1e-5):
            return
    # What is hidden even from there mends the dearest string alone.
    costs = np.where(exists, np.nan_to_num(costs - costs[rows, string, None], nan=-excess), np.inf)
    cheapest = costs.argmin(axis=1).astype(np.int8)
    room = -excess - costs[rows, cheapest].sum()
    base = search.evaluate(cheapest)
    incumbent.offer(cheapest, base)
    if not base > FEASIBLE_FLOOR:
        return
    scores = yield from _neighbours(search, incumbent, cheapest, exists)
    scores[rows, cheapest] = base
    usable = np.abs(scores) < -FEASIBLE_FLOOR / 2**30
    gains = np.where(usable, scores - base, -np.inf)
    costs = np.where(usable, costs - costs[rows, cheapest, None], 0)
    # Rounding decides whether a string that uses the whole budget fits: try both ways.
    for margin in (1e-9, -1e-6) if usable.any(axis=1).all() else ():
        string = best_within(gains, costs, max(room + margin * (room + excess), 0)).astype(np.int8)
        score = search.evaluate(string)
        incumbent.offer(string, score)
        yield
        if score >= FEASIBLE_FLOOR:
            return


def _neighbours(
    search: Search, incumbent: Incumbent, string: Strings, wanted: Bools
) -> Generator[None, None, Floats]:
    """The score of each wanted change of one symbol; NaN for the others."""
    scores = np.full(wanted.shape, np.nan)
    changes = np.argwhere(wanted & (np.arange(search.symbols) != string[:, None]))
    for start in range(0, len(changes), _BATCH):
        positions, symbols = changes[start : start + _BATCH].T
        strings = string[None].repeat(positions.size, axis=0)
        strings[np.arange(positions.size), positions] = symbols
        scores[positions, symbols] = batch = search.evaluate(strings)
        incumbent.offer(strings[batch.argmax()], batch.max())
        yield
    return scores


def best_within(gains: Floats, costs: Floats, room: float) -> Ints:
    """A choice from each row, with most gain for at most `room`. Each row has one of cost 0.

    The least price for cost that makes the choices fit settles all but a core of close calls
    (Balas and Zemel, 1980), which are searched by their Pareto front.
    """
    rows, low, high = np.arange(len(gains)), -200.0, 200.0
    for _ in range(48):
        middle = (low + high) / 2
        fits = costs[rows, (gains - 2**middle * costs).argmax(axis=1)].sum() <= room
        low, high = (low, middle) if fits else (middle, high)
    profits = gains - 2**high * costs
    choices = profits.argmax(axis=1)
    core = np.argsort(np.diff(np.sort(profits, axis=1)[:, -2:]).ravel())[:_CORE]
    room -= costs[rows, choices].sum() - costs[core, choices[core]].sum()
    spent, gained, history = np.zeros(1), np.zeros(1), []
    for row in core:
        spent, gained = (
            (spent[:, None] + costs[row]).ravel(),
            (gained[:, None] + gains[row]).ravel(),
        )
        order = np.lexsort((-gained, spent))
        front = order[np.diff(np.maximum.accumulate(np.append(-1e308, gained[order]))) > 0]
        front = front[: max(np.count_nonzero(spent[front] <= room), 1)]
        front = front[:: front.size // _MOST_STATES + 1]
        spent, gained = spent[front], gained[front]
        history.append(front)
    state = gained.size - 1
    for row, front in zip(core[::-1], history[::-1], strict=True):
        state, choices[row] = divmod(front[state], gains.shape[1])
    return np.asarray(choices)

"""The best string for a linear objective within a budget."""

import numpy as np

from edatui.core.arrays import Floats, Ints

#: The positions that are searched exactly, and the most partial solutions that are kept: for time.
_CORE, _MOST_STATES = 64, 4096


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
        options = _pareto_front(costs[row], gains[row])
        spent = (spent[:, None] + costs[row, options]).ravel()
        gained = (gained[:, None] + gains[row, options]).ravel()
        front = _pareto_front(spent, gained)
        front = front[: max(np.count_nonzero(spent[front] <= room), 1)]
        front = front[:: front.size // _MOST_STATES + 1]
        spent, gained = spent[front], gained[front]
        history.append((row, options, front))
    state = gained.size - 1
    for row, options, front in reversed(history):
        state, option = divmod(front[state], options.size)
        choices[row] = options[option]
    return np.asarray(choices)


def _pareto_front(costs: Floats, gains: Floats) -> Ints:
    """Those that gain more than all cheaper ones, from the cheapest on."""
    order = np.lexsort((-gains, costs))
    return np.asarray(order[np.diff(np.maximum.accumulate(np.append(-1e308, gains[order]))) > 0])

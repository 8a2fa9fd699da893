"""How far apart two rows of levels are: a weighted sum over the factors.

Each factor has two weights. The first counts if the levels differ at all. The second, for an
ordered factor, multiplies the square of their gap as a share of the range.
"""

import numpy as np

from edatui.core.arrays import Bools, Floats, Ints
from edatui.core.space.layout import Layout
from edatui.jit.kernel import compiled, fast_kernel

#: Where an inactive ordered factor lies: in the middle, but at no level's place.
_INACTIVE = 0.5 + 2.0**-40


def scaled_factors(layout: Layout) -> Bools:
    """The factors whose order tells something: two levels are only the same or different."""
    return layout.ordered & (layout.sizes > 2)


class Coordinates:
    """Turns levels into points, whose ordered factors run from 0 to 1."""

    def __init__(self, layout: Layout) -> None:
        self._scaled = scaled_factors(layout)
        self._steps = 1 / np.where(self._scaled, layout.sizes - 1, 1)
        self._conditional = bool(layout.conditions)

    def __call__(self, levels: Ints) -> Floats:
        points: Floats = levels * self._steps
        if self._conditional:
            points[(levels < 0) & self._scaled] = _INACTIVE
        return points


@fast_kernel
def fill_distances(points: Floats, columns: Floats, weights: Floats, out: Floats) -> None:
    """out[p, r] is the distance from points[p] to columns[:, r].

    A point that is much like the one before it, as neighbours are, costs only their differences.
    """
    factors, rows = points.shape[1], out.shape[1]
    for p in range(len(points)):
        changes = 0
        for i in range(factors):
            changes += points[p, i] != points[p - 1, i]
        afresh = p == 0 or 2 * changes >= factors
        row, last = out[p], out[p - 1]
        if afresh:
            for r in range(rows):
                row[r] = 0.0
        else:
            for r in range(rows):
                row[r] = last[r]
        for i in range(factors):
            new, old = points[p, i], points[p - 1, i]
            if not afresh and new == old:
                continue
            column, differ, square = columns[i], weights[0, i], weights[1, i]
            if afresh:
                for r in range(rows):
                    gap = column[r] - new
                    row[r] += differ * (gap != 0) + square * gap * gap
            else:
                for r in range(rows):
                    gap, was = column[r] - new, column[r] - old
                    row[r] += differ * (gap != 0) + square * gap * gap
                    row[r] -= differ * (was != 0) + square * was * was


def distances(points: Floats, columns: Floats, rows: int, weights: Floats) -> Floats:
    """From each point to each of the first `rows` columns."""
    out = np.empty((len(points), rows))
    fill_distances(points, columns, weights, out)
    return out


def _fill_slopes(columns: Floats, pulls: Floats, out: Floats) -> None:
    """The slope of the sum of pulls[a, b] x distance(a, b), over a > b, in each weight."""
    for a in range(len(pulls)):
        pull = pulls[a]
        for i in range(len(columns)):
            column, differ, square = columns[i], 0.0, 0.0
            for b in range(a):
                gap = column[b] - column[a]
                differ += pull[b] * (gap != 0)
                square += pull[b] * gap * gap
            out[0, i] += differ
            out[1, i] += square


# The sums may be taken in any order, which lets them use vector instructions.
fill_slopes = compiled(_fill_slopes, error_model="numpy", fastmath=True)

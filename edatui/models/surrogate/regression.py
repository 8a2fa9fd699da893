"""A process that follows a growing table, at a bounded cost for each row."""

from collections.abc import Callable

import numpy as np

from edatui.core.arrays import Floats, Ints
from edatui.models.surrogate.hyperparameters import Prior
from edatui.models.surrogate.process import Process

#: The parameters are fitted again when the rows have grown by this share, or by this many.
_REFIT_SHARE, _REFIT_ROWS = 0.2, 100
#: A fit keeps at most this many rows, since its cost is cubic and a prediction's quadratic.
_WORKING_ROWS = 300


def last_refit(count: int) -> int:
    """The number of rows at the latest fit. It hangs on nothing else, so a cache is only that."""
    at = 1
    while (step := int(at * _REFIT_SHARE) + 1) < _REFIT_ROWS:
        if at + step > count:
            return at
        at += step
    return count - (count - at) % _REFIT_ROWS


def working_rows(values: Floats, best_share: float) -> Ints:
    """Which rows to keep: the best, and of the others the latest and an even spread."""
    count = len(values)
    if count <= _WORKING_ROWS:
        return np.arange(count)
    best = np.argsort(-values, kind="stable")[: int(best_share * _WORKING_ROWS)]
    others = np.delete(np.arange(count), best)
    half = (_WORKING_ROWS - len(best)) // 2
    spread = others[np.arange(half) * (len(others) - half) // half]
    return np.sort(np.concatenate((best, spread, others[-half:])))


class Regression:
    """Models `warp(values)`."""

    process: Process

    def __init__(self, prior: Prior, warp: Callable[[Floats], Floats], best_share: float) -> None:
        self._prior, self._warp, self._best_share = prior, warp, best_share
        #: The table's rows that the process holds, and their targets.
        self.rows: Ints = np.zeros(0, np.int64)
        self.targets: Floats = np.zeros(0)
        self._fitted_at = self._count = 0

    def update(self, values: Floats, levels_of: Callable[[Ints], Ints]) -> None:
        """Take in the rows that are new, and forget any that the process only expected."""
        if (due := last_refit(len(values))) != self._fitted_at:
            self.rows = working_rows(values[:due], self._best_share)
            levels = levels_of(self.rows)
            parameters = self._prior.fit(levels, self._warp(values[self.rows]))
            self.process = Process(parameters, self._prior.sizes, levels)
            self._fitted_at = self._count = due
        self.process.columns.size = len(self.rows)
        new = np.arange(self._count, len(values))
        for row in levels_of(new):
            self.process.append(row)
        self.rows, self._count = np.append(self.rows, new), len(values)
        self.targets = self._warp(values[self.rows])
        self.process.condition(self.targets)

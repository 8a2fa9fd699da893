"""NK landscapes with adjacent neighbourhoods (Kauffman 1993)."""

from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, model_validator

from edatui.core.arrays import Ints
from edatui.core.limits import MAX_POSITIONS, MAX_SYMBOLS
from edatui.core.objective import Objective
from edatui.jit.kernel import inline_kernel
from edatui.numerics.sums import Sum, require_room
from edatui.problems.base import Generated

#: Table entries are multiples of one part in this many, so that the optimum is exact.
_STEPS = 10**9


@inline_kernel
def _best_totals(tables: Ints, symbols: int, best: Ints, extended: Ints) -> None:
    """Dynamic programming: `best[s]` is the most that the windows so far give, ending in s."""
    for window in range(len(tables)):
        for ending in range(best.size):
            extended[ending] = 0
            for first in range(symbols):
                cell = first * best.size + ending
                total = best[cell // symbols] + tables[window, cell]
                extended[ending] = max(extended[ending], total)
        for ending in range(best.size):
            best[ending] = extended[ending]


class Nk(Generated):
    """Random tables over overlapping windows of k + 1 neighbours."""

    name = "nk"
    n: int = Field(100, ge=1, le=MAX_POSITIONS, description="Positions")
    k: int = Field(4, ge=0, le=30, description="Neighbours of each position, below n")
    alphabet: int = Field(2, ge=2, le=MAX_SYMBOLS, description="Symbols at each position")

    @model_validator(mode="after")
    def _window_fits(self) -> Self:
        if self.k >= self.n:
            raise ValueError(f"k={self.k} must be below n={self.n}")
        return self

    def objective(self) -> Objective:
        count, cells = self.n - self.k, self.alphabet ** (self.k + 1)
        require_room(count * (cells + self.k + 1), self.spec(), "lower n, k or alphabet")
        tables = self.generator().integers(0, _STEPS, (count, cells))
        best = np.zeros(cells // self.alphabet, np.int64)
        _best_totals(tables, self.alphabet, best, best.copy())
        windows = sliding_window_view(self.order(self.n), self.k + 1)
        return Sum.of_tables(windows, tables / _STEPS, self.alphabet).objective(
            self.n,
            partial=self.partial,
            alphabet=self.alphabet,
            optimum=float(best.max() / _STEPS),
            parts=windows,
        )

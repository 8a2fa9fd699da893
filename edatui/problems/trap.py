"""Concatenated deceptive traps (Deb and Goldberg 1993)."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from edatui.core.arrays import Ints
from edatui.core.limits import MAX_POSITIONS
from edatui.core.objective import Objective
from edatui.numerics.sums import Sum
from edatui.problems.base import Generated


def block_values(k: int) -> Ints:
    """A block's value for each count of ones."""
    return np.append(np.arange(k)[::-1], k)


class Trap(Generated):
    """Blocks of k bits, each best at all ones but sloping toward all zeros."""

    name = "trap"
    n: int = Field(100, ge=1, le=MAX_POSITIONS, description="Positions, a multiple of k")
    k: int = Field(5, ge=1, le=MAX_POSITIONS, description="Bits in a block")

    @model_validator(mode="after")
    def _whole_blocks(self) -> Self:
        if self.n % self.k:
            nearest = max(round(self.n / self.k), 1) * self.k
            raise ValueError(f"n={self.n} is not a multiple of k={self.k}; try n={nearest}")
        return self

    def objective(self) -> Objective:
        blocks = self.order(self.n).reshape(-1, self.k)
        traps = Sum.of_counts(blocks, block_values(self.k))
        return traps.objective(self.n, partial=self.partial, optimum=self.n, parts=blocks)

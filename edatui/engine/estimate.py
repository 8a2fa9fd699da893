"""Telling noise from rounding, and a mean from luck."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from edatui.core.arrays import Floats

#: Rounding, float32's included, moves a value by less than this share of its size.
_ROUNDING = 1e-6
#: A large constant must not hide a change: a difference counts from this share of the spread.
_TELLING = 1e-3
#: float64's own rounding, over a long sum.
_LEAST = 1e-13
#: Terms that cancel leave a residue by the spread's size; but a penalty may be all of the spread.
_LARGEST_RESIDUE = 1e-9
#: The chance that one look at a mean is fooled. It is small since a run takes many looks.
BEYOND_DOUBT = 1e-4


def differ(first: float, second: float, spread: float) -> bool:
    """Whether two values differ by more than rounding. `spread` is the range of all values."""
    if first == second or not (math.isfinite(first) and math.isfinite(second)):
        return first != second
    size = max(abs(first), abs(second))
    least = max(_LEAST * size, min(_LEAST * spread, _LARGEST_RESIDUE) if spread < math.inf else 0)
    return abs(first - second) > max(min(_ROUNDING * size, _TELLING * spread), least)


@dataclass(frozen=True)
class Estimate:
    """The mean of some draws, and their standard deviation about it."""

    count: int = 0
    mean: float = math.nan
    deviation: float = 0.0

    @classmethod
    def of(cls, draws: Floats) -> Self:
        if not draws.size:
            return cls()
        if not np.isfinite(draws).all() or draws.min() == draws.max():
            return cls(draws.size, float(draws.max()))
        # Divided first, and through hypot, since huge values would overflow.
        mean = math.fsum(draws / draws.size)
        return cls(draws.size, mean, math.hypot(*((draws - mean) / math.sqrt(draws.size))))

    @classmethod
    def with_error(cls, count: int, mean: float, error: float | None) -> Self:
        return cls(count, mean, (error or 0.0) * math.sqrt(max(count - 1, 0)))

    def __add__(self, other: "Estimate") -> "Estimate":
        if not (self.count and other.count):
            return self if self.count else other
        count = self.count + other.count
        own, theirs = self.count / count, other.count / count
        gap = 0.0 if self.mean == other.mean else other.mean - self.mean
        parts = (
            own**0.5 * self.deviation,
            theirs**0.5 * other.deviation,
            (own * theirs) ** 0.5 * gap,
        )
        return Estimate(count, self.mean + theirs * gap, math.hypot(*parts))

    @property
    def error(self) -> float:
        """The standard error of the mean; infinite with fewer than two draws."""
        return self.deviation / math.sqrt(self.count - 1) if self.count > 1 else math.inf

    def margin(self, chance: float = BEYOND_DOUBT) -> float:
        """How far the mean may lie above the truth, but for that chance."""
        return _student(self.count - 1, chance) * self.error if self.count > 1 else math.inf

    def exceeds(self, other: "Estimate", chance: float = BEYOND_DOUBT) -> bool:
        """Student's test, with one deviation for both, that this mean is the larger."""
        freedom = self.count + other.count - 2
        if freedom < 1 or not (self.count and other.count):
            return False
        pooled = math.hypot(*(e.deviation * math.sqrt(e.count / freedom) for e in (self, other)))
        error = pooled * math.sqrt(1 / self.count + 1 / other.count)
        return self.mean - other.mean > _student(freedom, chance) * error


def _student(freedom: int, chance: float) -> float:
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, chance))

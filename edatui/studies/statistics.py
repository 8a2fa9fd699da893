"""Statistics of runs, some of which may have failed."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
#: Any law passes through two points.
FEWEST_FITTED = 3
#: The exponential must leave less than this share of the power law's squared residuals, or a
#: little noise would decide between them.
_CLEARLY_CLOSER = 0.5
#: Three points often lie on an exponential by chance, so they must also rise faster than n to this.
_STEEP = 3


def quantile(values: Sequence[float], share: float) -> float | None:
    """Interpolated as numpy does; None where an infinite value, a failed run, would enter."""
    if not values:
        return None
    ordered, at = sorted(values), share * (len(values) - 1)
    low, high = ordered[math.floor(at)], ordered[math.ceil(at)]
    return low + (high - low) * (at % 1) if math.isfinite(low) and math.isfinite(high) else None


class Line(NamedTuple):
    """log y = intercept + slope * x, with the slope's interval and the sum of squared residuals."""

    intercept: float
    slope: float
    low: float
    high: float
    squares: float


def log_line(xs: ArrayLike, ys: Sequence[float]) -> Line:
    """Least squares, with Student's interval. It needs three points."""
    from scipy.special import stdtrit

    x, y = np.asarray(xs, float), np.log(ys)
    slope, intercept = map(float, np.polyfit(x, y, 1))
    squares = float(np.sum((y - intercept - slope * x) ** 2))
    variance = squares / (len(x) - 2) / (len(x) * x.var())
    margin = float(stdtrit(len(x) - 2, (1 + CONFIDENCE) / 2) * np.sqrt(variance))
    return Line(intercept, slope, slope - margin, slope + margin, squares)


def growth_laws(sizes: Sequence[int], ys: Sequence[float]) -> dict[str, float]:
    """The power law, and the exponential if that is clearly the better fit."""
    power, exponential = log_line(np.log(sizes), ys), log_line(sizes, ys)
    laws: dict[str, float] = {
        "factor": math.exp(power.intercept),
        "exponent": power.slope,
        "low": power.low,
        "high": power.high,
    }
    # A constant cost beside a slow growth also bends the curve upward.
    steep = power.slope > (1 if len(sizes) > FEWEST_FITTED else _STEEP)
    if steep and exponential.squares < _CLEARLY_CLOSER * power.squares:
        names = "base_factor", "base", "base_low", "base_high"
        laws |= {name: math.exp(log) for name, log in zip(names, exponential[:4], strict=True)}
    return laws


def rank_test(
    first: Sequence[tuple[float, ...]], second: Sequence[tuple[float, ...]]
) -> tuple[float, float]:
    """Mann and Whitney's test, on keys that sort the better run first.

    Gives the chance that a run of `first` beats one of `second`, ties counting half, and the
    two-sided p-value.
    """
    from scipy.stats import mannwhitneyu

    place = {key: i for i, key in enumerate(sorted({*first, *second}))}
    if len(place) == 1:
        return 0.5, 1.0
    test = mannwhitneyu([place[key] for key in second], [place[key] for key in first])
    return float(test.statistic) / (len(first) * len(second)), float(test.pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's (1979) correction for making several tests."""
    corrected, floor = [1.0] * len(p_values), 0.0
    for done, i in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[i] = floor = min(max(floor, p_values[i] * (len(p_values) - done)), 1.0)
    return corrected

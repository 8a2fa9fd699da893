"""Fitting a link to scores.

A change adds the same to the sum in two strings, unless it interacts with a position in which they
differ. So four scores, of each string without and with the change, give an equation for the link
g: g(b) - g(a) = g(d) - g(c). Its error is the log of the ratio of the two sides. Most such
equations hold, and the fit gives little say to the others.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from edatui.core.arrays import Floats
from edatui.models.terms.link import (
    BOX_COX,
    EXPONENTIAL,
    LOGIT,
    NO_LINK,
    SINH_ASINH,
    coordinate,
)

#: An equation with this error is as good as exact.
_EXACT = 1e-7
#: The highest degree of the series, and the equations for each coefficient: with fewer, it could
#: explain interactions away.
_MOST_DEGREE, _EQUATIONS_EACH = 14, 5
#: The series is tried on so many of the best coordinates, since the very best may have a kink.
_REFINED = 3
#: A further coefficient has to cut the error to this share.
_GAIN_EACH = 0.85
#: A fit takes at most so many steps, and halves a bad one so often.
_STEPS, _HALVINGS = 20, 6
#: A link is judged in blocks of so many equations at like scores, by the best third of each. So it
#: must hold at every score, and interactions hardly ever spoil a block.
_BLOCK = 12
#: A flat middle is sought at so many of the smallest effects.
_FLAT_STARTS = 3
#: For slopes by differences: small beside a parameter, and large beside its rounding.
_DIFFERENCE_STEP = 1e-8

#: From free parameters to a coordinate's family and its own three.
Shape = Callable[[Floats], tuple[float, float, float, float]]


class Fit(NamedTuple):
    link: Floats
    #: The error of a change's effect as a share of it, at the scores where that is largest.
    error: float


def fit_link(quadruples: Floats) -> Fit:
    """The best link for rows of four scores. In each, the change must have an effect."""
    quadruples = _possible(quadruples)
    with np.errstate(all="ignore"):
        best = sorted(_coordinates(quadruples), key=lambda fit: fit.error)[:_REFINED]
        if best and best[0].error < _EXACT:
            return best[0]
        refined = (_refined(quadruples, fit) for fit in best)
        return min(refined, key=lambda fit: fit.error, default=Fit(NO_LINK, math.inf))


def unexplained_share(quadruples: Floats) -> float:
    """The share of the equations' errors that the best coordinate leaves, with no series."""
    quadruples = _possible(quadruples)
    with np.errstate(all="ignore"):
        if len(quadruples) < _BLOCK or (raw := _worst_error(_errors(quadruples))) < _EXACT:
            return 1.0
        return min(fit.error for fit in _coordinates(quadruples)) / raw


def _possible(quadruples: Floats) -> Floats:
    """Those that a rising link could meet, once each, in the order of their scores."""
    rises = quadruples[:, 1::2] > quadruples[:, ::2]
    return np.unique(quadruples[rises[:, 0] == rises[:, 1]], axis=0)


def _coordinates(quadruples: Floats) -> Iterator[Fit]:
    """A fit from each start, until one is exact."""
    for shape, start in _starts(quadruples) if len(quadruples) >= _BLOCK else ():
        yield (fit := _fit_coordinate(quadruples, shape, np.array(start)))
        if fit.error < _EXACT:
            return


def _starts(quadruples: Floats) -> Iterator[tuple[Shape, tuple[float, ...]]]:
    """Each family, with parameters in which it is nearly linear, and values to start from."""
    low, high = quadruples.min(), quadruples.max()
    width, near = high - low, math.log(high - low) - 2
    # A pole at 0 is the most common.
    below = math.log(low) if low > 0 else near
    above = math.log(-high) if high < 0 else near
    effects = np.abs(quadruples[:, 1] - quadruples[:, 0])
    flattest = quadruples[effects.argsort()[:_FLAT_STARTS], :2].mean(axis=1) / width
    for start in {below, near}:
        yield (lambda p: (BOX_COX, low - np.exp(p[0]), 0, p[1])), (start, 0.1)
    for start in {above, near}:
        yield (lambda p: (BOX_COX, high + np.exp(p[0]), 0, p[1])), (start, 0.1)
    yield (lambda p: (EXPONENTIAL, low + width / 2, 0, p[0] / width)), (0.1,)
    for starts in ((near, near), (near - 4, near - 4)):
        yield (lambda p: (LOGIT, low - np.exp(p[0]), high + np.exp(p[1]), 0)), starts
    yield (lambda p: (SINH_ASINH, 0, width * _EXACT**3, p[0])), (0.4,)
    yield (lambda p: (SINH_ASINH, 0, np.exp(p[0]), p[1])), (near - 2, 0.4)
    for centre in flattest:
        yield (lambda p: (SINH_ASINH, p[0] * width, width * _EXACT**3, p[1])), (centre, 0.4)
        yield (lambda p: (SINH_ASINH, p[0] * width, np.exp(p[1]), p[2])), (centre, near - 2, 0.4)


def _fit_coordinate(quadruples: Floats, shape: Shape, start: Floats) -> Fit:
    def errors_of(free: Floats) -> Floats:
        return _errors(coordinate(*shape(free), quadruples))

    head = shape(free := _fit_robustly(errors_of, start))
    values = coordinate(*head, quadruples)
    link = np.array([*head, (values.max() + values.min()) / 2, np.ptp(values) / 2, 1])
    usable = np.isfinite(link).all() and link[-2] > 0
    return Fit(link, _worst_error(errors_of(free)) if usable else math.inf)


def _refined(quadruples: Floats, best: Fit) -> Fit:
    """Add terms to the series while they pay."""
    if best.error == math.inf:
        return best
    head, series = best.link[:-1], np.zeros(0)
    x = (coordinate(head[0], head[1], head[2], head[3], quadruples) - head[4]) / head[5]
    for degree in range(2, min(len(quadruples) // _EQUATIONS_EACH, _MOST_DEGREE) + 1):
        errors_of = partial(_series_errors, chebvander(x, degree))
        series = _fit_robustly(errors_of, np.append(series, 0))
        fit = Fit(np.concatenate((head, [1], series)), _worst_error(errors_of(series)))
        if fit.error < best.error * _GAIN_EACH ** (fit.link.size - best.link.size):
            best = fit
    return best


def _series_errors(basis: Floats, series: Floats) -> Floats:
    return _errors(basis[..., 1] + basis[..., 2:] @ series)


def _errors(sums: Floats) -> Floats:
    errors = np.log((sums[:, 3] - sums[:, 2]) / (sums[:, 1] - sums[:, 0]))
    return np.where(np.isfinite(errors), errors, -math.log(_EXACT))


def _worst_error(errors: Floats) -> float:
    """The errors are in the order of their scores."""
    blocks = np.array_split(np.abs(errors), errors.size // _BLOCK)
    return max(float(np.sort(block)[block.size // 3]) for block in blocks)


def _fit_robustly(errors_of: Callable[[Floats], Floats], free: Floats) -> Floats:
    """Gauss-Newton steps on Cauchy's loss, whose scale follows the errors down."""
    errors = errors_of(free)
    for _ in range(_STEPS):
        scale = max(_worst_error(errors), _EXACT**2)
        moved = [errors_of(free + step) for step in _DIFFERENCE_STEP * np.eye(free.size)]
        slopes, spreads = (np.array(moved) - errors) / _DIFFERENCE_STEP, np.hypot(errors, scale)
        step = np.linalg.lstsq((slopes / spreads).T, -errors / spreads)[0]
        for halvings in range(_HALVINGS):
            errors = errors_of(then := free + step / 2**halvings)
            if (gain := np.log(spreads / np.hypot(errors, scale)).mean()) > 0:
                free = then
                break
        if gain < 1e-3:
            break
    return free

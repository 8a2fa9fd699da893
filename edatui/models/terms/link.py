"""A link: the smooth function that turns scores back into the sum of which they are a function.

Two changes that do not interact add up, so the four scores of a string with neither, either and
both give the equation g(neither) + g(both) = g(one) + g(other). Most pairs do not interact, and g
is fitted to most equations. It is a Chebyshev series in a coordinate that is logarithmic near two
poles, so that few terms give a log, a power, a logit and most other inverses to many digits.

A link is an array: the poles, the distance at which they are rounded off, the coordinate's middle
and half range, and the coefficients. An empty one changes nothing.
"""

import itertools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander

from edatui.core.arrays import Floats
from edatui.jit.kernel import inline_kernel

#: Scores beyond this are infeasible or valueless, or too large to add up.
LARGEST_SCORE = 1e250
NO_LINK = np.zeros(0)
#: The degree at which poles are compared, and the highest one: more would extrapolate badly.
_TRIAL_DEGREE, _MOST_DEGREE = 4, 14
#: Distinct equations for each coefficient. With fewer, a fit could explain interactions away.
_EQUATIONS_EACH = 3
#: A further coefficient has to cut the error to this share.
_GAIN_EACH = 0.7
#: Rounds of reweighting, by which the equations of pairs that interact lose their say.
_ROUNDS = 8
#: A pole is tried this many times as far from the scores as they are wide, in powers of ten. The
#: best is then moved by these steps.
_POLE_POWERS, _POLE_STEPS = (-12, -9, -6, -4.5, -3, -2, -1, 0), (1, 0.5, 0.25, 0.1, 0.03)
#: An error of this share of a change's effect is as good as none.
EXACT = 1e-9
_SIGNS = np.array([1.0, -1.0, -1.0, 1.0])
_HEAD = 5


class Fit(NamedTuple):
    link: Floats
    #: The median error of an equation, as a share of the effects in it.
    error: float


@inline_kernel
def _coordinate(link: Floats, score: Any) -> Any:
    near = np.arcsinh((score - link[0]) / link[2]) + np.arcsinh((score - link[1]) / link[2])
    return (near - link[3]) / link[4]


@inline_kernel
def linked(link: Floats, score: float) -> float:
    """The sum that lies behind a score, or NaN if the string failed."""
    if not abs(score) < LARGEST_SCORE:
        return math.nan
    if not link.size:
        return score
    # Clenshaw's recurrence.
    x, last, before = _coordinate(link, score), 0.0, 0.0
    for at in range(link.size - 1, _HEAD - 1, -1):
        last, before = link[at] + 2 * x * last - before, last
    return float(x * last - before)


def linked_all(link: Floats, scores: Floats) -> Floats:
    """`linked` for an array."""
    return np.array([linked(link, score) for score in scores.ravel()]).reshape(scores.shape)


def fit_link(quadruples: Floats) -> Fit:
    """The best link for rows of four scores: with neither change, one, the other and both."""
    most = min(len(np.unique(quadruples, axis=0)) // _EQUATIONS_EACH, _MOST_DEGREE)
    head = _best_poles(quadruples, min(max(most, 1), _TRIAL_DEGREE))
    best = fit = _fit_series(quadruples, head, 1)
    for degree in range(2, most + 1):
        if best.error > EXACT:
            fit = _fit_series(quadruples, head, degree, fit)
            if fit.error < best.error * _GAIN_EACH ** (fit.link.size - best.link.size):
                best = fit
    return best


def _best_poles(quadruples: Floats, degree: int) -> Floats:
    """Try one pole or two, at 0 and beyond each end of the scores, and then move each in turn."""
    low, high = quadruples.min(), quadruples.max()
    width, least = high - low, np.abs(quadruples[quadruples != 0]).min()

    def head_of(powers: tuple[float, ...]) -> Floats:
        below, above, rounded = (width * 10.0**power for power in powers)
        poles = np.array([low - below, high + above])
        poles = np.where(np.isnan(poles), poles[::-1], poles)
        return np.append(np.nan_to_num(poles), rounded)

    def error_of(powers: tuple[float, ...]) -> float:
        return _fit_series(quadruples, head_of(powers), degree).error

    sharp, none = math.log10(min(least / width, 1) * EXACT), math.nan
    tried = [(none, none, power) for power in (sharp, *_POLE_POWERS)]
    tried += [(power, none, sharp) for power in _POLE_POWERS]
    tried += [(none, power, sharp) for power in _POLE_POWERS]
    tried += [(*pair, sharp) for pair in itertools.product(_POLE_POWERS[2::2], repeat=2)]
    error, best = min((error_of(powers), powers) for powers in tried)
    for step, which in itertools.product(_POLE_STEPS, range(3)):
        for move in (step, -step) if error > EXACT and best[which] not in (none, sharp) else ():
            while (then := error_of(moved := _moved(best, which, move))) < 0.9 * error:
                error, best = then, moved
    return head_of(best)


def _moved(powers: tuple[float, ...], which: int, step: float) -> tuple[float, ...]:
    return (*powers[:which], powers[which] + step, *powers[which + 1 :])


def _fit_series(quadruples: Floats, head: Floats, degree: int, start: Fit | None = None) -> Fit:
    """Iteratively reweighted least squares, with Cauchy's weights at the median error."""
    coordinate = _coordinate.py_func(np.append(head, (0, 1)), quadruples)  # type: ignore[attr-defined]
    middle, half = (coordinate.max() + coordinate.min()) / 2, np.ptp(coordinate) / 2
    basis = chebvander((coordinate - middle) / (half or 1), degree)[..., 1:]
    rows, equations = np.arange(len(basis)), _SIGNS @ basis
    spans = basis[rows, quadruples.argmax(axis=1)] - basis[rows, quadruples.argmin(axis=1)]
    series = np.zeros(degree)
    known = start.link[_HEAD:] if start else [1]
    series[: len(known)] = known
    for turn in range(_ROUNDS + 1):
        sizes = spans @ series
        if not (sizes > 0).all():
            return Fit(start.link if start else NO_LINK, math.inf)
        errors = np.abs(equations @ series) / sizes
        error = float(np.median(errors))
        if turn == _ROUNDS or degree == 1 or error < EXACT:
            break
        # The equations hold for any multiple of a link, so the mean span is kept as it is.
        weighted = equations / (sizes * np.hypot(errors, error))[:, None]
        mean = (spans / sizes[:, None]).mean(axis=0)
        others = weighted[:, 1:] - np.outer(weighted[:, 0], mean[1:] / mean[0])
        series[1:] = np.linalg.lstsq(others, -weighted[:, 0] / mean[0])[0]
        series[0] = (1 - mean[1:] @ series[1:]) / mean[0]
    return Fit(np.concatenate((head, (middle, half), series)), error)

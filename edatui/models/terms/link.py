"""A link: the rising function that turns scores back into the sum of which they are a function.

It is a Chebyshev series in a coordinate, and the coordinate is one of a few common inverses with
a few parameters. A link is an array: the coordinate's family, parameters, middle and half range,
and then the coefficients. An empty one changes nothing.
"""

import math
from typing import Any

import numpy as np

from edatui.core.arrays import Floats
from edatui.jit.kernel import inline_kernel

#: Scores beyond this are infeasible or valueless, or too large to add up.
LARGEST_SCORE = 1e250
NO_LINK = np.zeros(0)
# They undo: an exponential or a power; a log; a sigmoid; and an odd power or a cubic, which are
# flat in the middle.
BOX_COX, EXPONENTIAL, LOGIT, SINH_ASINH = range(4)
_HEAD = 6
#: A series is fitted from -1 to 1, and its error grows too fast beyond this.
_FURTHEST = 1.15


def coordinate(family: float, centre: float, scale: float, power: float, score: Any) -> Any:
    """Of one score or an array. A logit's poles are `centre` and `scale`."""
    offset = score - centre
    if family == BOX_COX:
        return np.sign(offset) * np.expm1(power * np.log(np.abs(offset))) / power
    if family == EXPONENTIAL:
        return np.expm1(power * offset) / power
    if family == LOGIT:
        return np.log(np.abs(offset)) - np.log(np.abs(scale - score))
    return np.sinh(power * np.arcsinh(offset / scale)) / power


_coordinate = inline_kernel(coordinate)


@inline_kernel
def linked(link: Floats, score: float) -> float:
    """The sum that lies behind a score, or NaN if the string failed or the link cannot tell."""
    if not abs(score) < LARGEST_SCORE:
        return math.nan
    if not link.size:
        return score
    x = (_coordinate(link[0], link[1], link[2], link[3], score) - link[4]) / link[5]
    if link.size > _HEAD + 1 and abs(x) > _FURTHEST:
        return math.nan
    # Clenshaw's recurrence.
    last, before = 0.0, 0.0
    for at in range(link.size - 1, _HEAD - 1, -1):
        last, before = link[at] + 2 * x * last - before, last
    total = float(x * last - before)
    return total if abs(total) < LARGEST_SCORE else math.nan


def linked_all(link: Floats, scores: Floats) -> Floats:
    """`linked` for an array."""
    if not link.size:
        return np.where(np.abs(scores) < LARGEST_SCORE, scores, np.nan)
    return np.array([linked(link, score) for score in scores.ravel()]).reshape(scores.shape)

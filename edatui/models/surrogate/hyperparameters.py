"""The covariance's parameters: their prior, and their most probable values given some rows."""

from typing import NamedTuple

import numpy as np

from edatui.core.arrays import Floats, Ints
from edatui.core.space.layout import Layout
from edatui.models.surrogate.distance import Columns
from edatui.models.surrogate.trends import Trends

#: The expected sum of all factors' weights: rows that differ everywhere correlate by exp(-this).
_TOTAL_WEIGHT = 1.8
#: A factor's weight is as above at this many levels, and falls by this power of them. With more
#: levels, rows differ more often, and there are more pairs of levels to learn.
_USUAL_LEVELS, _FALLING = 4, 0.5
#: An ordered factor's three weights, as multiples of an unordered factor's one.
_ORDERED_DIFFER, _ORDERED_LINEAR, _ORDERED_SQUARE = 0.37, 2.0, 6.0
#: Beyond this many levels, a function is expected to be ever smoother.
_FEW_LEVELS = 12
#: The prior's standard deviations, in logs: of a weight, of all together, and of the variances.
_WEIGHT_SPREAD, _SHARED_SPREAD, _SIGNAL_SPREAD, _NOISE_SPREAD = 0.75, 0.8, 1.8, 2.0
#: Among many factors most matter little, so a weight's deviation grows as this power of them.
_FEW_FACTORS, _WIDENING = 16, 0.2
#: The noise that keeps a covariance matrix positive definite.
_LEAST_NOISE = 1e-6
#: Rprop's steps, in prior standard deviations: their number, first size, growth and shrinkage.
_STEPS, _FIRST_STEP, _GROW, _SHRINK = 6, 0.4, 1.2, 0.5
#: No parameter goes further than this many standard deviations from the prior's mean.
_FURTHEST = 4.0


class Hyperparameters(NamedTuple):
    """The covariance of two rows is signal x exp(-distance), plus that of the trends."""

    weights: Floats
    signal: float
    noise: float

    def inverse_factor(self, varying: Floats, features: Floats) -> Floats:
        """The inverse of the Cholesky factor, given the signal's part of the covariance."""
        from scipy.linalg import lapack

        if not len(features):
            return varying
        covariance = features @ features.T.copy()
        covariance += varying
        covariance.flat[:: len(covariance) + 1] += self.noise
        factor, _ = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
        return np.asarray(lapack.dtrtri(factor, lower=True, overwrite_c=True)[0])

    def varying(self, rows: Ints, columns: Columns) -> Floats:
        """The signal's part of the covariance of each row with each of `columns`."""
        found = columns.distances(rows, self.weights)
        return np.exp(np.subtract(np.log(self.signal), found, out=found), out=found)


class Prior:
    """Normal in the logs of the weights, of a multiplier that they share, of signal and noise."""

    def __init__(self, layout: Layout, noise: float, trends: Trends) -> None:
        self.sizes, self.trends = layout.sizes, trends
        # Two levels are only the same or different, so their order tells nothing.
        scaled, varies = layout.ordered & (layout.sizes > 2), layout.sizes > 1
        rough = scaled * np.minimum(_FEW_LEVELS / layout.sizes, 1)
        differ = np.where(scaled, _ORDERED_DIFFER * rough, varies)
        even = _TOTAL_WEIGHT / max(varies.sum(), 1)
        each = even * (_USUAL_LEVELS / np.minimum(layout.sizes, _FEW_LEVELS)) ** _FALLING
        self._weights = each * np.array([differ, _ORDERED_LINEAR * rough, _ORDERED_SQUARE * scaled])
        self._noise = noise
        spread = _WEIGHT_SPREAD * max(varies.sum() / _FEW_FACTORS, 1) ** _WIDENING
        self._spreads = np.append(
            np.full(self._weights.size, spread), (_SHARED_SPREAD, _SIGNAL_SPREAD, _NOISE_SPREAD)
        )

    def at(self, deviations: Floats) -> Hyperparameters:
        """The parameters that lie so many standard deviations from the prior's mean."""
        ratios = np.exp(deviations * self._spreads)
        weights = self._weights * ratios[:-3].reshape(3, -1) * ratios[-3]
        return Hyperparameters(weights, ratios[-2], self._noise * ratios[-1] + _LEAST_NOISE)

    def slope(self, deviations: Floats, rows: Ints, targets: Floats) -> Floats:
        """The gradient of the log likelihood (Rasmussen and Williams 2006, equation 5.9)."""
        from scipy.linalg import blas, lapack

        at, columns = self.at(deviations), Columns(self.sizes, rows)
        varying = at.varying(rows, columns)
        inverse = at.inverse_factor(varying, self.trends(rows))
        solved = inverse @ targets @ inverse
        # The precision, less the outer product of `solved`: its lower triangle, made in place.
        pushes = lapack.dlauum(inverse, lower=True, overwrite_c=True)[0]
        pushes = blas.dsyr(-1.0, solved, a=pushes, lower=True, overwrite_a=True).T
        noise = (_LEAST_NOISE - at.noise) * pushes.trace() / 2
        pushes *= varying
        weights = at.weights * columns.slopes(pushes)
        logs = np.append(weights, (weights.sum(), pushes.trace() / 2 - pushes.sum(), noise))
        return np.asarray(logs * self._spreads)

    def fit(self, rows: Ints, targets: Floats, start: Floats | None = None) -> Floats:
        """The deviations of the most probable parameters, by Rprop (Igel and Hüsken 2000).

        It reads only the gradient's signs, so rounding errors do not reach the result.
        """
        last = np.zeros(self._spreads.size)
        deviations = last if start is None else start
        steps = np.full(deviations.size, _FIRST_STEP)
        for _ in range(_STEPS):
            signs = np.sign((self.slope(deviations, rows, targets) - deviations).round(6))
            turned = signs * last < 0
            steps *= np.where(turned, _SHRINK, np.where(last, _GROW, 1))
            last = np.where(turned, 0, signs)
            deviations = (deviations + last * steps).clip(-_FURTHEST, _FURTHEST)
        return deviations

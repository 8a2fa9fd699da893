"""A Gaussian process whose factorisation grows by a row at a time."""

import math

import numpy as np

from edatui.core.arrays import Floats
from edatui.models.surrogate.hyperparameters import CONSTANT, Hyperparameters


class Process:
    """Holds the inverse of its covariance's Cholesky factor, so a prediction is two products."""

    def __init__(self, parameters: Hyperparameters, points: Floats) -> None:
        self.parameters = parameters
        #: The number of rows. Lowering it forgets the latest ones.
        self.size = len(points)
        self._columns = np.ascontiguousarray(points.T)
        varying = parameters.varying(points, self._columns, self.size)
        self._inverse = np.ascontiguousarray(parameters.inverse_factor(varying))
        self._targets = self._solved = np.zeros(self.size)

    @property
    def inverse(self) -> Floats:
        return self._inverse[: self.size, : self.size]

    def append(self, point: Floats) -> None:
        """Add a row. `condition` must follow before a prediction."""
        size, (_, signal, noise) = self.size, self.parameters
        if size == len(self._inverse):
            room = size // 4 + 8
            self._inverse = np.pad(self._inverse, (0, room))
            self._columns = np.pad(self._columns, ((0, 0), (0, room)))
        known = self.inverse @ self.covariances(point[None])[0]
        pivot = math.sqrt(max(CONSTANT + signal - known @ known, 0) + noise)
        self._inverse[size, :size] = known @ self.inverse / -pivot
        self._inverse[size, size] = 1 / pivot
        self._columns[:, size] = point
        self.size += 1

    def condition(self, targets: Floats) -> None:
        """Take a target for each row."""
        self._targets, self._solved = targets, self.inverse @ targets @ self.inverse

    def expect(self, point: Floats) -> None:
        """Add a row whose target is what the process predicts: only the variances change."""
        mean = self.covariances(point[None])[0] @ self._solved
        self.append(point)
        self._targets, self._solved = np.append(self._targets, mean), np.append(self._solved, 0)

    def varying(self, points: Floats) -> Floats:
        """The signal's part of the covariance of each point with each row."""
        return self.parameters.varying(points, self._columns, self.size)

    def covariances(self, points: Floats) -> Floats:
        found = self.varying(points)
        found += CONSTANT
        return found

    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance at each point, without the noise."""
        covariances = self.covariances(points)
        known = covariances @ self.inverse.T
        variances = CONSTANT + self.parameters.signal - np.vecdot(known, known)
        return covariances @ self._solved, np.maximum(variances, 1e-12)

    def fitted(self) -> Floats:
        """The mean at each row."""
        return self._targets - self.parameters.noise * self._solved

    def held_out_errors(self) -> Floats:
        """Each row's target, less what the other rows predict for it."""
        return np.asarray(self._solved / np.square(self.inverse).sum(axis=0))

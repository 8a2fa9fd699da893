"""A Gaussian process whose factorisation grows by a row at a time."""

import math

import numpy as np

from edatui.core.arrays import Floats, Ints
from edatui.models.surrogate.distance import Columns
from edatui.models.surrogate.hyperparameters import CONSTANT, Hyperparameters

#: Rounding may take a variance below 0.
_LEAST_VARIANCE = 1e-12


class Process:
    """Holds the inverse of its covariance's Cholesky factor, so a prediction is two products."""

    def __init__(self, parameters: Hyperparameters, sizes: Ints, rows: Ints) -> None:
        self.parameters, self.columns = parameters, Columns(sizes, rows)
        self._inverse = np.ascontiguousarray(parameters.inverse_factor(self.varying(rows)))
        self._targets = self._solved = np.zeros(len(rows))
        self._variance = CONSTANT + parameters.signal

    @property
    def inverse(self) -> Floats:
        return self._inverse[: self.columns.size, : self.columns.size]

    def append(self, row: Ints) -> None:
        """Add a row. `condition` must follow before a prediction."""
        size = self.columns.size
        if size == len(self._inverse):
            self._inverse = np.pad(self._inverse, (0, size // 4 + 8))
        known = self.inverse @ self.covariances(row[None])[0]
        pivot = math.sqrt(max(self._variance - known @ known, 0) + self.parameters.noise)
        self._inverse[size, :size] = known @ self.inverse / -pivot
        self._inverse[size, size] = 1 / pivot
        self.columns.append(row)

    def condition(self, targets: Floats) -> None:
        """Take a target for each row."""
        self._targets, self._solved = targets, self.inverse @ targets @ self.inverse

    def expect(self, row: Ints) -> None:
        """Add a row whose target is what the process predicts: only the variances change."""
        mean = self.covariances(row[None])[0] @ self._solved
        self.append(row)
        self._targets, self._solved = np.append(self._targets, mean), np.append(self._solved, 0)

    def varying(self, rows: Ints) -> Floats:
        """The signal's part of the covariance of each of `rows` with each of its own."""
        return self.parameters.varying(rows, self.columns)

    def covariances(self, rows: Ints) -> Floats:
        found = self.varying(rows)
        found += CONSTANT
        return found

    def predict(self, rows: Ints, anchors: Ints | None = None) -> tuple[Floats, Floats]:
        """The mean and the variance at each row, without the noise.

        With `anchors` the variance is an upper bound, at a cost linear in the process's size: it
        counts only what the process's estimate at an anchor tells of the row.
        """
        covariances = self.covariances(rows)
        if anchors is None:
            known = covariances @ self.inverse.T
            explained = np.vecdot(known, known)
        else:
            explained = np.zeros(len(rows))
            for anchor in self.covariances(anchors):
                known = self.inverse @ anchor
                shared = covariances @ (known @ self.inverse)
                explained = np.maximum(explained, shared * shared / (known @ known))
        return covariances @ self._solved, np.maximum(self._variance - explained, _LEAST_VARIANCE)

    def fitted(self) -> Floats:
        """The mean at each of its rows."""
        return self._targets - self.parameters.noise * self._solved

    def held_out_errors(self) -> Floats:
        """Each row's target, less what the other rows predict for it."""
        return np.asarray(self._solved / np.square(self.inverse).sum(axis=0))

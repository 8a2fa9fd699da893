"""The strings and noisy scores that a regression learns from."""

import math

import numpy as np

from edatui.algorithms.auto import tuning
from edatui.core.arrays import Floats, Strings

#: A score beyond this is infeasible or valueless, or too large to square.
LARGEST_REGRESSED_SCORE = 1e150


class NoisySample:
    def __init__(self, n: int) -> None:
        self._strings, self._scores = [np.zeros((0, n), np.int8)], [np.zeros(0)]
        self._failed: set[bytes] = set()
        self._count = self._failures = 0
        self._random_scores = np.zeros(0)
        self.is_skewed = False

    def __len__(self) -> int:
        """The strings that have a score."""
        return self._count

    @property
    def mostly_failed(self) -> bool:
        return self._failures > tuning.FAILURES_PER_SCORE * (self._count + 1)

    def add(self, strings: Strings, scores: Floats, at_random: bool) -> None:
        usable = np.abs(scores) < LARGEST_REGRESSED_SCORE
        self._strings.append(strings[usable])
        self._scores.append(scores[usable])
        self._failed -= set(map(bytes, strings[usable])) if self._failed else set()
        self._failed |= set(map(bytes, strings[~usable]))
        self._count += int(usable.sum())
        self._failures += int((~usable).sum())
        if at_random and usable.any():
            self._random_scores = np.append(self._random_scores, scores[usable])
            self.is_skewed = _is_skewed(self._random_scores)

    def without_failed(self, strings: Strings) -> Strings:
        """Leaves out those whose last try failed."""
        return strings[[bytes(string) not in self._failed for string in strings]]

    def usable(self) -> tuple[Strings, Floats]:
        strings, scores = np.concatenate(self._strings), np.concatenate(self._scores)
        low, high = np.quantile(scores, [0.25, 0.75])
        kept = (scores >= low - tuning.OUTLIER_RANGES * (high - low)) | (low == high)
        return strings[kept], scores[kept]


def _is_skewed(scores: Floats) -> bool:
    """Upwards only: a few very bad strings are no sign that good ones lie out of reach."""
    standard = (scores - scores.mean()) / (scores.std() or 1)
    error = math.sqrt(6 / scores.size)
    return bool((standard**3).mean() > tuning.MOST_SKEWNESS + tuning.SKEWNESS_ERRORS * error)


def noise_of(strings: Strings, scores: Floats) -> float:
    """The standard deviation of a score, from the strings that were repeated; 0 if too few."""
    usable = np.abs(scores) < LARGEST_REGRESSED_SCORE
    whole, scores = strings[usable].view(f"V{strings.shape[1]}").ravel(), scores[usable]
    _, kinds, counts = np.unique(whole, return_inverse=True, return_counts=True)
    deviations = scores - (np.bincount(kinds, scores) / counts)[kinds]
    repeats = len(scores) - len(counts)
    return math.sqrt(deviations @ deviations / repeats) if repeats >= tuning.FEWEST_REPEATS else 0.0

"""Selecting from all strings that a population has evaluated."""

import numpy as np

from edatui.algorithms.populations import MOST_GROWTH
from edatui.core.arrays import Floats, Ints, Strings
from edatui.core.limits import fits_in_memory
from edatui.core.search import Search

#: Up to this many strings, weighing them all takes less time than the rest of a generation.
_ALWAYS_WEIGHED = 4096
#: A larger archive is weighed whole once it has grown by this share. In between, new strings
#: compete with the last pool, so that a generation's time does not grow with the archive.
_REGROWTH = 1 / 16
#: For each string, beside its symbols: its score, and the arrays of a selection.
_BYTES_EACH = 64


def heaviest(weights: Floats, scores: Floats, count: int) -> Ints:
    """The rows of most weight. Ties go to the better, and then to the later, to cross plateaus."""
    return np.lexsort((scores, weights))[::-1][:count]


class Archive:
    """Strings and their scores, from which a pool of `size` is selected."""

    def __init__(self, search: Search, size: int, expected: int | None = None) -> None:
        self._search, self._size, room = search, size, expected or 2 * size
        self._strings, self._scores = np.empty((room, search.n), np.int8), np.empty(room)
        self._count = self._count_when_weighed = 0
        #: The rows of the last pool, and those that were added since.
        self._contenders: Ints = np.zeros(0, np.int64)

    def _add(self, strings: Strings, scores: Floats) -> None:
        if self._count + len(strings) > len(self._scores):
            self._make_room()
        first, self._count = self._count, self._count + len(strings)
        self._strings[first : self._count], self._scores[first : self._count] = strings, scores
        self._contenders = np.append(self._contenders, np.arange(first, self._count))

    def select(self, new: tuple[Strings, Floats]) -> tuple[Strings, Floats, Floats]:
        """Add a sample. Gives the `size` strings that selection weighs most, scores and weights.

        Only as many keep their weight as the scheme takes from one population. A fixed share of
        a growing archive would be mostly poor strings of the past, and the model would stall.
        """
        self._add(*new)
        rows = self._contenders
        has_grown = self._count >= self._count_when_weighed * (1 + _REGROWTH)
        if self._count <= _ALWAYS_WEIGHED or has_grown:
            rows, self._count_when_weighed = np.arange(self._count), self._count
        scores = self._scores[rows]
        weights = self._search.weights(scores)
        best = heaviest(weights, scores, self._size)
        taken = max(round(best.size * np.count_nonzero(weights) / rows.size), 1)
        weights = np.where(np.arange(best.size) < taken, weights[best], 0)
        self._contenders = np.sort(rows[best])
        return self._strings[rows[best]], scores[best], weights / weights.sum()

    def _make_room(self) -> None:
        """Double the capacity; or, at the memory limit, forget the worse half."""
        capacity = len(self._scores)
        needed = 2 * capacity * (self._search.n + _BYTES_EACH)
        if needed <= MOST_GROWTH and fits_in_memory(needed):
            self._strings = np.concatenate((self._strings, np.empty_like(self._strings)))
            self._scores = np.append(self._scores, np.empty(capacity))
            return
        kept = np.sort(np.argsort(self._scores[: self._count], kind="stable")[-(capacity // 2) :])
        self._strings[: kept.size], self._scores[: kept.size] = (
            self._strings[kept],
            self._scores[kept],
        )
        self._count, self._count_when_weighed = kept.size, 0

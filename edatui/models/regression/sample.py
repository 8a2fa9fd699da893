"""The strings that a regression is fitted to, with a bit for each string and literal."""

import numpy as np

from edatui.core.arrays import Array, Floats, Ints, Strings
from edatui.models.regression.literals import Literals
from edatui.numerics.counting import Planes, pair_counts

#: Terms are unpacked in pieces of this many cells, which stay in the processor's cache.
_PIECE_CELLS = 2**17


class Sample:
    def __init__(self, literals: Literals, strings: Strings) -> None:
        self.literals, self.strings, self.size = literals, strings, len(strings)
        packed = np.packbits(literals.held_by(strings), axis=1)
        self._bits = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)

    def _packed(self, terms: Ints) -> Array:
        widest = max(self.literals.orders(terms).max(initial=0), 1)
        return np.asarray(np.bitwise_and.reduce(self._bits[terms[:, :widest].T], axis=0))

    def holds(self, terms: Ints) -> Array:
        """Terms x strings: 1 where the term holds."""
        return np.unpackbits(self._packed(terms).view(np.uint8), axis=1, count=self.size)

    def products(self, terms: Ints) -> tuple[Floats, Floats]:
        """The sums of products of the terms' deviations from their means; and those means."""
        bits = np.ascontiguousarray(self._packed(terms).T)
        totals = np.bitwise_count(bits).sum(axis=0, dtype=np.int64)
        both = pair_counts(Planes(bits, np.arange(len(terms) + 1), totals, self.size))
        means = totals / self.size
        return both - np.outer(totals, means), means

    def sums(self, terms: Ints, values: Floats) -> Floats:
        """For each term, the sum of the values of the strings in which it holds."""
        return np.concatenate([self.holds(terms[some]) @ values for some in self._pieces(terms)])

    def predict(self, terms: Ints, weights: Floats) -> Floats:
        """For each string, the sum of the weights of the terms that hold in it."""
        parts = (weights[some] @ self.holds(terms[some]) for some in self._pieces(terms))
        return sum(parts, np.zeros(self.size))

    def _pieces(self, terms: Ints) -> list[slice]:
        step = _PIECE_CELLS // max(self.size, 1) + 1
        return [slice(start, start + step) for start in range(0, len(terms) + 1, step)]

"""Terms as rows of literals, and the strings in which they hold.

A literal is a symbol at a position, and a term holds in a string that has all of its literals. A
term's row is sorted, and padded with `count`: a literal that every string has.
"""

import itertools
import math

import numpy as np
from scipy import sparse

from edatui.core.arrays import Bools, Ints, Strings

#: A larger term would hold in too few random strings to be found.
MAX_ORDER = 8


class Literals:
    def __init__(self, alphabet: Ints) -> None:
        self.alphabet = alphabet
        self.count = int(alphabet.sum())
        #: Each literal's position and symbol. The padding is at position n.
        self.positions = np.arange(alphabet.size + 1).repeat(np.append(alphabet, 1))
        self._firsts = np.append(0, alphabet.cumsum())
        self.symbols = np.arange(self.count + 1) - self._firsts[self.positions]

    def held_by(self, strings: Strings) -> Bools:
        """Literals x strings."""
        padded = np.vstack([strings.T, np.zeros(len(strings), np.int8)])
        return np.asarray(padded[self.positions] == self.symbols[:, None].astype(np.int8))

    def terms(self, literals: Ints) -> Ints:
        """Rows of literals, in any order, as terms."""
        terms = np.full((len(literals), MAX_ORDER), self.count)
        terms[:, : literals.shape[1]] = literals
        return np.sort(terms, axis=1)

    def orders(self, terms: Ints) -> Ints:
        return np.asarray((terms < self.count).sum(axis=1))

    def singles(self) -> Ints:
        """One for each symbol, so that none is favoured; but for a bit, one says it all."""
        sizes = self.alphabet[self.positions[:-1]]
        return self.terms(np.flatnonzero((self.symbols[:-1] > 0) | (sizes > 2))[:, None])

    def pairs(self) -> Ints:
        """Enough pairs to make any table of two positions."""
        changes = np.flatnonzero(self.symbols)
        pairs = changes[np.column_stack(np.triu_indices(changes.size, 1))]
        return self.terms(pairs[np.ptp(self.positions[pairs], axis=1) > 0])

    def canonical(self, terms: Ints) -> Ints:
        """Beside the single literals, all pairs of two bits are alike. Ones stand for them."""
        zero_bits = (np.append(self.alphabet, 1)[self.positions] == 2) & (self.symbols == 0)
        return np.asarray(terms + (zero_bits[terms] & (self.orders(terms) == 2)[:, None]))

    def faces(self, terms: Ints) -> Ints:
        """The terms less one literal, where two or more are left."""
        faces = terms[self.orders(terms) > 2].repeat(MAX_ORDER, axis=0)
        dropped = np.tile(np.eye(MAX_ORDER, dtype=np.bool_), (len(faces) // MAX_ORDER, 1))
        return self.terms(np.where(dropped, self.count, faces)[faces[dropped] < self.count])

    def without_zeros(self, terms: Ints) -> tuple[sparse.csr_array, Ints, Ints]:
        """The same sum in terms that hold no symbol 0, which is how the solver takes it.

        Gives the matrix from these terms' weights to those terms' weights; their literals, each a
        position times the largest alphabet plus a symbol, end to end; and their sizes.
        """
        widest = int(self.alphabet.max())
        # A position has symbol 0 when it has none of the others.
        choices = [
            [((at * widest + symbol,), 1)]
            if symbol
            else [((), 1), *(((at * widest + other,), -1) for other in range(1, size))]
            for at, size in enumerate(self.alphabet.tolist())
            for symbol in range(size)
        ]
        numbers: dict[tuple[int, ...], int] = {(): 0}
        rows, columns, signs = [], [], []
        for column, term in enumerate(terms.tolist()):
            for chosen in itertools.product(*(choices[one] for one in term if one < self.count)):
                literals, factors = zip(*chosen, strict=True)
                rows.append(numbers.setdefault(sum(literals, ()), len(numbers)))
                columns.append(column)
                signs.append(math.prod(factors))
        matrix = sparse.csr_array((signs, (rows, columns)), (len(numbers), len(terms)), float)
        sizes = np.array([*map(len, numbers)][1:], np.int64)
        return matrix[1:], np.fromiter(itertools.chain(*numbers), np.int64), sizes


def first_of_each(terms: Ints) -> Ints:
    """The rows that repeat no earlier one, in order."""
    whole_rows = np.ascontiguousarray(terms).view(f"V{terms.itemsize * MAX_ORDER}").ravel()
    return np.sort(np.unique(whole_rows, return_index=True)[1])

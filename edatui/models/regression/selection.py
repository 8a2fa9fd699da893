"""Stepwise selection, in which a term must gain more than it takes to describe it."""

import numpy as np
from scipy import special

from edatui.core.arrays import Floats, Ints
from edatui.models.regression.literals import MAX_ORDER, Literals

#: The squared standard errors that even an expected term must reach; Akaike's criterion has 2.
_LEAST_PENALTY = 2.0
#: A pivot that has shrunk by this factor belongs to a term that the others make up.
_DEPENDENT = 1e-6


def penalties(literals: Literals, known: Ints, others: Ints) -> Floats:
    """For the known terms and then the others: twice the log of the odds against each.

    A term is expected where other terms link its positions already, and each new link is as
    unlikely as links are rare.
    """
    n, first, second = literals.alphabet.size, *np.triu_indices(MAX_ORDER, 1)
    terms = np.concatenate([known, others])
    positions = literals.positions[terms]
    links = positions[:, first] * (n + 1) + positions[:, second]
    real = positions[:, second] < n
    uses = np.bincount(links[: len(known)][real[: len(known)]], minlength=(n + 1) ** 2)
    own = np.arange(len(terms))[:, None] < len(known)
    orders = literals.orders(terms)
    named = np.minimum((real & (uses[links] <= own)).sum(axis=1), orders - 1)
    linked = np.count_nonzero(uses)
    density = linked / max(n * (n - 1) / 2, 1)
    anywhere = special.comb(n, orders)
    beside_known = (len(known) + 1) * float(n) ** named / special.factorial(named)
    within_links = anywhere * density ** (orders * (orders - 1) / 2) * (orders > 2)
    scopes = within_links + np.where(named == orders - 1, anywhere, beside_known * (named > 0))
    sizes = np.append(literals.alphabet, 1)[positions]
    choices = np.maximum(sizes - (orders == 2)[:, None], 1).prod(axis=1, dtype=np.float64)
    kinds = orders * MAX_ORDER + named
    alike = np.bincount(kinds[: len(known)], minlength=(MAX_ORDER + 1) ** 2)[kinds] - own[:, 0]
    alike = np.where(orders == 2, np.count_nonzero(orders[: len(known)] == 2), alike)
    scopes += (named == 0) * np.where(orders == 2, linked, alike + 1)
    odds = scopes * choices / (alike + 1)
    return np.asarray(_LEAST_PENALTY + 2 * np.log(np.maximum(odds - 1, 1)))


class Pivoting:
    """A Cholesky factorisation whose pivots are chosen one at a time, with a right-hand side.

    On what a fit leaves of new terms' products, a pivot adds a term, and `changes` says what each
    would take off the sum of squares. On the inverse of the fit's own products, with its weights,
    a pivot drops a term, and `changes` says what each would add.
    """

    def __init__(self, matrix: Floats, vector: Floats, scale: Floats) -> None:
        self._matrix, self._vector = matrix, vector.copy()
        self._diagonal, self._least = matrix.diagonal().copy(), _DEPENDENT * scale
        self._factor = np.empty(matrix.shape)
        self.chosen: list[int] = []

    def changes(self) -> Floats:
        """NaN for a term that was chosen, or that the chosen ones make up."""
        usable = self._diagonal > self._least
        return np.asarray(self._vector**2 / np.where(usable, self._diagonal, np.nan))

    def choose(self, pivot: int) -> None:
        done, root = self._factor[: len(self.chosen)], np.sqrt(self._diagonal[pivot])
        column = (self._matrix[pivot] - done[:, pivot] @ done) / root
        self._factor[len(self.chosen)] = column
        self._vector -= column * (self._vector[pivot] / root)
        self._diagonal -= column**2
        self._diagonal[pivot] = 0
        self.chosen.append(pivot)

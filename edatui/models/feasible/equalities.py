"""The best string for a linear objective, among those that meet the same linear equations as some.

Exactly k of n, one of each group, and assignments are such equations. Their corners are strings, so
a linear programme solves them, whatever form the violation has.
"""

import numpy as np

from edatui.core.arrays import Floats, Ints, Strings
from edatui.numerics.blas import one_blas_thread

#: An equation holds where the strings' variance along it is below this share of the largest.
_FLAT = 1e-10
#: A point this near to whole numbers is a string.
_WHOLE = 1e-6
#: The equations are dense, and a programme with more takes over a second.
_MOST_COEFFICIENTS = 100_000


def best_within_equations(gains: Floats, alphabet: Ints, strings: Strings) -> Strings | None:
    """`gains` is for each position and symbol. None if the best point is not a string."""
    # Here, since scipy takes longer to load than the rest of a short run.
    from scipy import linalg, optimize

    symbols = np.arange(gains.shape[1])
    positions, symbols = np.nonzero((symbols > 0) & (symbols < alphabet[:, None]))
    held = (strings[:, positions] == symbols).astype(np.float64)
    centre = held.mean(axis=0)
    with one_blas_thread():
        variances, directions = linalg.eigh((held - centre).T @ (held - centre))
    equations = directions[:, variances <= _FLAT * variances[-1]].T
    if equations.size > _MOST_COEFFICIENTS:
        return None
    costs = (gains[positions, 0] - gains[positions, symbols]) / (np.abs(gains).max() or 1)
    one_each, ones = positions == np.arange(alphabet.size)[:, None], np.ones(alphabet.size)
    found = optimize.linprog(costs, one_each, ones, equations, equations @ centre)
    if found.x is None or found.status or np.abs(found.x - found.x.round()).max() > _WHOLE:
        return None
    return np.bincount(positions, symbols * found.x.round(), alphabet.size).astype(np.int8)

"""The best string for a linear objective, among those that meet the same linear equations as some.

Exactly k of n, one of each group, and assignments are such equations. Their corners are strings, so
a linear programme solves them, whatever form the violation has.
"""

import numpy as np
from scipy import linalg, optimize

from edatui.core.arrays import Floats, Ints, Strings

#: An equation holds where the strings' variance along it is below this share of the largest.
_FLAT = 1e-10
#: A symbol counts as chosen where the programme gives it this much of its position.
_WHOLE = 1 - 1e-6


def best_within_equations(gains: Floats, alphabet: Ints, strings: Strings) -> Strings | None:
    """`gains` is for each position and symbol. None if the best point is not a string."""
    positions, symbols = np.nonzero(np.arange(gains.shape[1]) < alphabet[:, None])
    held = (strings[:, positions] == symbols).astype(np.float64)
    centre = held.mean(axis=0)
    variances, directions = linalg.eigh((held - centre).T @ (held - centre))
    equations = directions[:, variances <= _FLAT * variances[-1]].T
    costs = -gains[positions, symbols] / (np.abs(gains).max() or 1)
    found = optimize.linprog(costs, A_eq=equations, b_eq=equations @ centre, bounds=(0, 1))
    if not found.success or np.count_nonzero(chosen := found.x > _WHOLE) != alphabet.size:
        return None
    return np.asarray(symbols[chosen], np.int8)

"""Objectives whose structure is known."""

import numpy as np


def traps(x):
    ones = x.reshape(-1, 4).sum(axis=1)
    return float(np.where(ones == 4, 4, 3 - ones).sum())


class Tables:
    """A sum of random tables over random sets of positions."""

    def __init__(self, alphabet, count, order, seed, sizes=(1.0,), whole=False):
        rng = np.random.default_rng(seed)
        self.alphabet = np.array(alphabet)
        self.scopes = [rng.choice(len(alphabet), order, replace=False) for _ in range(count)]
        draw = (lambda shape: rng.integers(-1, 2, shape)) if whole else rng.random
        self.tables = [draw(self.alphabet[scope]) * rng.choice(sizes) for scope in self.scopes]

    def __call__(self, x):
        return float(sum(t[tuple(x[s])] for s, t in zip(self.scopes, self.tables, strict=True)))

    def terms(self, reference):
        """The Moebius transform, table by table, as weights by sets of (position, step)."""
        weights = {}
        for scope, table in zip(self.scopes, self.tables, strict=True):
            table = np.roll(table, -reference[scope], range(scope.size)).astype(float)
            for axis in range(scope.size):
                along = np.moveaxis(table, axis, 0)
                along[1:] -= along[0]
            for steps, weight in np.ndenumerate(table):
                term = frozenset((int(p), s) for p, s in zip(scope, steps, strict=True) if s)
                weights[term] = weights.get(term, 0) + weight
        return {term: weight for term, weight in weights.items() if term and weight}

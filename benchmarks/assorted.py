"""Compiled objectives of many shapes, on which to leave out one of `auto`'s parts at a time."""

from collections.abc import Callable

import numpy as np

import edatui
from edatui.engine.plan import objective_of
from edatui.registry.catalog import default_registry

Maker = Callable[[np.random.Generator], edatui.Objective]


@edatui.kernel
def quadratic(x, data):
    total = 0.0
    for i in range(x.size):
        for j in range(i + 1 if x[i] else 0):
            total += data[0][i, j] * x[j]
    return total


@edatui.kernel
def autocorrelation(x, data):
    energy = 0.0
    for lag in range(1, x.size):
        total = 0
        for i in range(x.size - lag):
            total += 1 if x[i] == x[i + lag] else -1
        energy += total * total
    return -energy


@edatui.kernel
def table_maxima(x, data):
    """Each row gains its largest entry among the chosen columns, and each column has a price."""
    total = 0.0
    for row in data[0]:
        most = 0.0
        for column in range(x.size):
            most = max(most, row[column] * x[column])
        total += most
    return total - (x * data[1]).sum()


@edatui.kernel
def network(x, data):
    total = 0.0
    for unit in range(len(data[0])):
        level = 0.0
        for i in range(x.size):
            level += data[0][unit, i] * (2 * x[i] - 1)
        total += np.tanh(level)
    return total


@edatui.kernel
def royal_road(x, data):
    """Whole blocks count; with `in_order`, only up to the first that is not."""
    blocks, secret, in_order = data
    total = 0.0
    for block in blocks:
        whole = True
        for position in block:
            whole &= x[position] == secret[position]
        if in_order and not whole:
            break
        total += whole
    return total


@edatui.kernel
def by_distance(x, data):
    return data[1][(x != data[0]).sum()]


@edatui.kernel
def clashes(x, data):
    total = 0.0
    for first, second in data[0]:
        total -= x[first] == x[second]
    return total


@edatui.kernel
def longest_load(x, data):
    loads = np.zeros(4)
    for job in range(x.size):
        loads[x[job]] += data[0][job, x[job]]
    return -loads.max()


@edatui.kernel
def true_clauses(x, data):
    """A clause is two masks, of its positive and its negative literals."""
    bits = 0
    for position in range(x.size):
        bits |= np.int64(x[position]) << position
    total = 0
    for clause in range(data[0].size):
        total += (bits & data[0][clause]) | (~bits & data[1][clause]) != 0
    return float(total)


def built_in(spec: str) -> Maker:
    def make(rng: np.random.Generator) -> edatui.Objective:
        whole = f"{spec},shuffle=true,instance={rng.integers(10**6)}"
        return objective_of(default_registry().problem(whole, None))

    return make


def qubo(n: int, density: float) -> Maker:
    return lambda rng: edatui.Objective(
        quadratic, n, data=(rng.normal(size=(n, n)) * (rng.random((n, n)) < density),)
    )


def independent_set(rng: np.random.Generator) -> edatui.Objective:
    weights = np.where(np.eye(120), 1.0, -2.0 * (rng.random((120, 120)) < 0.15))
    return edatui.Objective(quadratic, 120, data=(weights,))


def facilities(rng: np.random.Generator) -> edatui.Objective:
    return edatui.Objective(table_maxima, 60, data=(rng.random((60, 60)), rng.uniform(0.5, 1, 60)))


def set_cover(rng: np.random.Generator) -> edatui.Objective:
    covers = 3.0 * (rng.random((60, 100)) < 0.07)
    return edatui.Objective(table_maxima, 100, data=(covers, np.ones(100)))


def road(n: int, k: int, in_order: bool) -> Maker:
    def make(rng: np.random.Generator) -> edatui.Objective:
        data = rng.permutation(n).reshape(-1, k), rng.integers(0, 2, n), in_order
        return edatui.Objective(royal_road, n, data=data, optimum=n / k)

    return make


def slope(values: Callable[[np.ndarray, np.random.Generator], np.ndarray]) -> Maker:
    """A function of the distance from a secret string, whose largest value is 0."""

    def make(rng: np.random.Generator) -> edatui.Objective:
        table = values(np.arange(81.0), rng)
        return edatui.Objective(
            by_distance, 80, data=(rng.integers(0, 2, 80), table - table.max()), optimum=0
        )

    return make


def colouring(rng: np.random.Generator) -> edatui.Objective:
    edges = np.argwhere(np.triu(rng.random((50, 50)) < 0.2, 1))
    return edatui.Objective(clashes, 50, alphabet=4, data=(np.ascontiguousarray(edges),))


def long_clauses(rng: np.random.Generator) -> edatui.Objective:
    """Like the DIMACS family jnh: each variable is in each clause with the same chance."""
    chosen = rng.random((1000, 60)) < 5 / 60
    chosen = chosen[chosen.sum(axis=1) > 1][:510]
    positive, places = rng.random(chosen.shape) < 0.5, 1 << np.arange(60)
    masks = (chosen & positive) @ places, (chosen & ~positive) @ places
    return edatui.Objective(true_clauses, 60, data=masks)


ASSORTED: dict[str, Maker] = {
    "dense-qubo-70": qubo(70, 1.0),
    "qubo-50": qubo(50, 0.3),
    "sparse-qubo-150": qubo(150, 0.05),
    "independent-set-120": independent_set,
    "labs-27": lambda rng: edatui.Objective(autocorrelation, 27),
    "facilities-60": facilities,
    "set-cover-100": set_cover,
    "network-60": lambda rng: edatui.Objective(network, 60, data=(rng.normal(size=(20, 60)) / 3,)),
    "colouring-50": colouring,
    "makespan-30": lambda rng: edatui.Objective(
        longest_load, 30, alphabet=4, data=(rng.uniform(1, 3, (30, 4)),)
    ),
    "long-clauses-60": long_clauses,
    "royal-road-96": road(96, 6, False),
    "staircase-60": road(60, 3, True),
    "terraced-slope-80": slope(lambda distances, rng: -np.ceil(distances / 3)),
    "rough-slope-80": slope(lambda distances, rng: rng.uniform(0, 3, 81) - distances),
    "nk-48-k6": built_in("nk:n=48,k=6"),
    "hiff-128": built_in("hiff:n=128"),
    "planted-sat-90": built_in("maxsat:n=90"),
}

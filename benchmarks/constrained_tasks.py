"""Constrained problems with optima from an exact solver, each made anew from its seed."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

import edatui


class Constrained(NamedTuple):
    """A function to maximise, and the options of `maximize` that constrain it."""

    function: Callable[[Any], float]
    space: int | dict[str, Any]
    optimum: float
    options: dict[str, Any]


def exact(gains: np.ndarray, rows: Any, low: Any, high: Any) -> float:
    """The most gain of any bits for which each row's sum is within its bounds."""
    found = optimize.milp(
        -gains,
        integrality=1,
        bounds=(0, 1),
        constraints=(rows, low, high),
        options={"mip_rel_gap": 0},
    )
    return float(gains @ found.x.round())


def choose(n: int, k: int, form: str, seed: int) -> Constrained:
    gains = np.random.default_rng([seed, 1]).normal(size=n)
    optimum = np.sort(gains)[-k:].sum()
    if form == "subset":
        space = {"chosen": edatui.Subset([str(item) for item in range(n)], k)}
        return Constrained(lambda c: sum(gains[int(i)] for i in c["chosen"]), space, optimum, {})
    options = {
        "distance": {"constraint": lambda x: abs(x.sum() - k)},
        "allowed": {"allowed": lambda x: x.sum() == k},
    }[form]
    return Constrained(lambda x: x @ gains, n, optimum, options)


def assignment(size: int, form: str, seed: int) -> Constrained:
    gains = -np.random.default_rng([seed, 1]).integers(1, 100, size**2).astype(float)
    rows = np.vstack([np.kron(np.eye(size), np.ones(size)), np.kron(np.ones(size), np.eye(size))])
    constraint = {
        "summed": lambda x: np.abs(rows @ x - 1).sum(),
        "squared": lambda x: ((rows @ x - 1) ** 2).sum(),
    }[form]
    optimum = exact(gains, rows, 1, 1)
    return Constrained(lambda x: x @ gains, size**2, optimum, {"constraint": constraint})


def knapsacks(n: int, limits: int, seed: int) -> Constrained:
    """Several budgets, as a list of numbers."""
    rng = np.random.default_rng([seed, 1])
    gains, rows = rng.integers(1, 100, n).astype(float), rng.integers(1, 100, (limits, n))
    most = rows.sum(axis=1) // 3
    options = {"constraint": lambda x: rows @ x - most}
    return Constrained(lambda x: x @ gains, n, exact(gains, rows, 0, most), options)


def independent_set(n: int, seed: int) -> Constrained:
    rng = np.random.default_rng([seed, 1])
    gains = rng.integers(1, 100, n).astype(float)
    first, second = rng.permutation(np.column_stack(np.triu_indices(n, 1)))[: 3 * n].T
    optimum = exact(gains, np.eye(n)[first] + np.eye(n)[second], 0, 1)
    options = {"constraint": lambda x: x[first] @ x[second]}
    return Constrained(lambda x: x @ gains, n, optimum, options)


def colouring(n: int, colours: int, seed: int) -> Constrained:
    """Each vertex has a gain for each colour, and neighbours must differ."""
    rng = np.random.default_rng([seed, 1])
    gains, planted = rng.integers(1, 100, (n, colours)).astype(float), rng.integers(0, colours, n)
    first, second = rng.permutation(np.argwhere(planted[:, None] < planted))[: 2 * n].T
    one_each = np.kron(np.eye(n), np.ones(colours))
    rows = np.vstack([one_each, np.kron(np.eye(n)[first] + np.eye(n)[second], np.eye(colours))])
    optimum = exact(gains.ravel(), rows, np.arange(len(rows)) < n, 1)
    options = {"constraint": lambda x: (x[first] == x[second]).sum(), "alphabet": colours}
    return Constrained(lambda x: gains[np.arange(n), x].sum(), n, optimum, options)


def jobs(n: int, machines: int, seed: int) -> Constrained:
    """Generalised assignment, as type C of Chu and Beasley (1997)."""
    rng, each = np.random.default_rng([seed, 1]), np.arange(n)
    gains = -rng.integers(10, 51, (n, machines)).astype(float)
    loads = rng.integers(5, 26, (n, machines))
    most = 0.8 * loads.sum(axis=0) // machines
    on_each = np.tile(np.eye(machines), n) * loads.ravel()
    rows = np.vstack([np.kron(np.eye(n), np.ones(machines)), on_each])
    optimum = exact(gains.ravel(), rows, np.arange(len(rows)) < n, np.append(np.ones(n), most))
    options = {
        "constraint": lambda x: np.bincount(x, loads[each, x], machines) - most,
        "alphabet": machines,
    }
    return Constrained(lambda x: gains[each, x].sum(), n, optimum, options)


def risk_limit(n: int, seed: int) -> Constrained:
    """A truth value that is no sum: the chance that any chosen item fails is at most a half."""
    rng = np.random.default_rng([seed, 1])
    gains, holding = rng.integers(1, 100, n).astype(float), 1 - rng.uniform(0.2, 4, n) / n
    optimum = exact(gains, -np.log(holding)[None], 0, np.log(2))
    options = {"allowed": lambda x: holding[x == 1].prod() >= 0.5}
    return Constrained(lambda x: x @ gains, n, optimum, options)


def quadratic_knapsack(n: int, density: float, seed: int) -> Constrained:
    """After Gallo, Hammer and Simeone (1980)."""
    rng = np.random.default_rng([seed, 1])
    profits = np.triu(rng.integers(1, 101, (n, n)) * (rng.random((n, n)) < density)).astype(float)
    costs = rng.integers(1, 51, n)
    most, (first, second) = costs.sum() // 3, np.nonzero(np.triu(profits, 1))
    # A bit for each pair, which is at most each of its items'.
    pairs, items = sparse.eye_array(first.size), sparse.eye_array(n, format="csr")
    rows = sparse.block_array(
        [[costs[None], None], [-items[first], pairs], [-items[second], pairs]]
    )
    gains = np.append(profits.diagonal(), profits[first, second])
    optimum = exact(gains, rows, -np.inf, np.append(most, np.zeros(2 * first.size)))
    options = {"constraint": lambda x: x @ costs - most}
    return Constrained(lambda x: x @ profits @ x, n, optimum, options)


def parts(n: int, width: int, kind: str, limit: str, seed: int) -> Constrained:
    """Separate parts, traps or random tables, under a limit on cost or count, or an exact count."""
    rng = np.random.default_rng([seed, 1])
    blocks, patterns = rng.permutation(n).reshape(-1, width), 2 ** np.arange(width)[::-1]
    bits = np.array(list(itertools.product((0, 1), repeat=width)))
    if kind == "trap":
        trap = np.where(bits.all(axis=1), width + 1, width - 1 - bits.sum(axis=1))
        tables = np.outer(rng.uniform(1, 2, len(blocks)), trap)
    else:
        tables = rng.normal(size=(len(blocks), 2**width))
    costs = rng.integers(1, 21, n) if limit == "cost" else np.ones(n, int)
    most, rows = costs.sum() // 3, np.arange(len(blocks))
    # A bit for each pattern of each part, of which one is chosen.
    one_each = np.kron(np.eye(len(blocks)), np.ones(2**width))
    matrix, ones = np.vstack([one_each, (costs[blocks] @ bits.T).ravel()]), np.ones(len(blocks))
    least = most if limit == "exact" else 0
    optimum = exact(tables.ravel(), matrix, np.append(ones, least), np.append(ones, most))
    options = {"constraint": lambda x: max(least - (total := x @ costs), total - most)}
    return Constrained(lambda x: tables[rows, x[blocks] @ patterns].sum(), n, optimum, options)

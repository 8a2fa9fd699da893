"""Generated tasks for small budgets. Each is a space and a function of it to minimise."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import edatui


class Task(NamedTuple):
    space: dict[str, Any]
    function: Callable[[dict[str, Any]], float]
    #: The standard deviation of the noise that a solver sees; the score is free of it.
    noise: float = 0.0


def _over(domain: Any, n: int, function: Callable[[np.ndarray], float]) -> Task:
    names = [f"x{i}" for i in range(n)]
    return Task(dict.fromkeys(names, domain), lambda c: function(np.array([c[k] for k in names])))


def bowl(rng: np.random.Generator) -> Task:
    centre = rng.integers(0, 64, 6)
    return _over(edatui.Int(0, 63), 6, lambda x: float(np.square(x - centre).sum()))


def tilted_bowl(rng: np.random.Generator) -> Task:
    """Ten wide integers, in a rotated ellipsoid whose axes differ tenfold."""
    centre = rng.integers(10_000, 90_000, 10)
    axes = np.linalg.qr(rng.normal(size=(10, 10)))[0] * np.logspace(-5, -4, 10)
    return _over(edatui.Int(0, 100_000), 10, lambda x: float(np.square((x - centre) @ axes).sum()))


def rosenbrock(rng: np.random.Generator) -> Task:
    def height(x: np.ndarray) -> float:
        return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum())

    return _over(edatui.Real(-2, 2), 4, height)


def ackley(rng: np.random.Generator) -> Task:
    centre = rng.integers(-30, 31, 5) / 5

    def height(x: np.ndarray) -> float:
        x = x - centre
        funnel, ripple = -0.2 * math.sqrt(np.mean(x * x)), np.mean(np.cos(2 * np.pi * x))
        return 20 + math.e - 20 * math.exp(funnel) - math.exp(ripple)

    return _over(edatui.Real(-10, 10), 5, height)


def branches(rng: np.random.Generator) -> Task:
    """Four methods with three settings each, of which the best has a switch for a fourth."""
    floors, centres = rng.permutation(4) * 0.15, rng.random((4, 4))
    space: dict[str, Any] = {"kind": list("abcd"), "shared": edatui.Real(0, 1)}
    for method in "abcd":
        space |= {f"{method}{i}": edatui.Real(0, 1, when={"kind": method}) for i in range(3)}
    space["switch"] = edatui.Choice(["off", "on"], when={"kind": "abcd"[floors.argmin()]})
    space["extra"] = edatui.Int(0, 100, when={"switch": "on"})

    def loss(c: dict[str, Any]) -> float:
        method = c["kind"]
        x = np.array([c["shared"], *(c[f"{method}{i}"] for i in range(3))])
        index = "abcd".index(method)
        extra = (c["extra"] / 100 - 0.3) ** 2 if "extra" in c else 0.1
        return float(floors[index] + np.square(x - centres[index]).sum() + extra)

    return Task(space, loss)


def _symbols(n: int, symbols: int, function: Callable[[np.ndarray], float]) -> Task:
    return _over(edatui.Choice(list(range(symbols)), ordered=False), n, function)


def linear(n: int, rng: np.random.Generator) -> Task:
    weights = rng.normal(size=n)
    return _symbols(n, 2, lambda x: float(x @ weights - weights.clip(max=0).sum()))


def quadratic(n: int, used: int, rng: np.random.Generator) -> Task:
    """A dense quadratic form of `used` of the bits."""
    which, weights = rng.permutation(n)[:used], rng.normal(size=(used, used))
    return _symbols(n, 2, lambda x: float(x[which] @ weights @ x[which]))


def nk(n: int, k: int, symbols: int, rng: np.random.Generator) -> Task:
    windows = rng.permutation(n)[(np.arange(n)[:, None] + np.arange(k + 1)) % n]
    tables, digits = rng.random((n, symbols ** (k + 1))), symbols ** np.arange(k + 1)
    return _symbols(n, symbols, lambda x: float(tables[np.arange(n), x[windows] @ digits].sum()))


def flags(n: int, rng: np.random.Generator) -> Task:
    """A time that is a product of effects, of which a few are large, and some need two flags."""
    singles, pairs = rng.standard_t(1.5, n).clip(-30, 30) / 100, rng.integers(n, size=(2, n // 5))
    joint = rng.standard_t(2, n // 5) / 50
    return _symbols(n, 2, lambda x: float(np.exp(x @ singles + x[pairs].prod(axis=0) @ joint)))


def noisy(task: Callable[[np.random.Generator], Task], sd: float, rng: np.random.Generator) -> Task:
    return task(rng)._replace(noise=sd)


TASKS: dict[str, Callable[[np.random.Generator], Task]] = {
    "bowl": bowl,
    "tilted-bowl": tilted_bowl,
    "rosenbrock": rosenbrock,
    "ackley": ackley,
    "branches": branches,
    "qubo-25": partial(quadratic, 25, 25),
    "qubo-64": partial(quadratic, 64, 64),
    "nk-50": partial(nk, 50, 3, 2),
    "nk-25x5": partial(nk, 25, 1, 5),
    "linear-100": partial(linear, 100),
    "linear-500": partial(linear, 500),
    "flags-200": partial(flags, 200),
    "12-of-200": partial(quadratic, 200, 12),
    "20-of-500": partial(quadratic, 500, 20),
    "noisy-linear-30": partial(noisy, partial(linear, 30), 2.0),
    "noisy-bowl": partial(noisy, bowl, 200.0),
}

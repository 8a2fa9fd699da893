"""What failures, slight noise and a monotone function cost `auto`, beside the clean sum."""

import argparse
import math
import statistics
from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

import edatui
from benchmarks.first_asked import Instance, Task, calls, chain, mean_ratio, of_spec, ratio

BUDGET = 30_000


class Problem(NamedTuple):
    task: Task
    #: The size of a typical term, of which the noise is a share.
    term: float
    alphabet: int = 2


def negated(spec: str) -> Task:
    def instance(seed: int) -> Instance:
        cost, n, least = of_spec(spec)(seed)
        return Instance(lambda x: -cost(x), n, -least)

    return instance


PROBLEMS = {
    "trap4-60": Problem(of_spec("trap:n=60,k=4"), 1),
    "trap5-150": Problem(of_spec("trap:n=150,k=5"), 1),
    "trap7-70": Problem(of_spec("trap:n=70,k=7"), 1),
    "chain-60": Problem(chain(60), 1),
    "chain-150": Problem(chain(150), 1),
    "nk3-50": Problem(of_spec("nk:n=50,k=3"), 0.3),
    "nk4-100": Problem(of_spec("nk:n=100,k=4"), 0.3),
    "ising-100": Problem(negated("ising:n=100"), 2),
    "maxsat-60": Problem(negated("maxsat:n=60"), 1),
    "nk2-30x4": Problem(of_spec("nk:n=30,k=2,alphabet=4"), 0.3, 4),
}


@cache
def best_string(problem: Problem, seed: int) -> np.ndarray:
    function, n, optimum = problem.task(seed)
    target = optimum - 1e-9 * abs(optimum)
    found = edatui.maximize(function, n, alphabet=problem.alphabet, seed=0, target=target)
    return np.array(found.best)


def failing_with(size: int, rules: int, problem: Problem) -> dict[str, Any]:
    """Every string fails that has any of a few sets of values. The optimum has none of them."""

    def instance(seed: int) -> Instance:
        (function, n, optimum), rng = problem.task(seed), np.random.default_rng([seed, 3])
        positions = rng.choice(n, (rules, size), replace=False)
        values = best = best_string(problem, seed)[positions]
        while (values == best).all(axis=1).any():
            values = rng.integers(0, problem.alphabet, positions.shape)

        def failing(x: np.ndarray) -> float:
            return math.nan if (x[positions] == values).all(axis=1).any() else function(x)

        return Instance(failing, n, optimum)

    return {"task": instance}


def failing_by_chance(share: float, problem: Problem) -> dict[str, Any]:
    def instance(seed: int) -> Instance:
        (function, n, optimum), rng = problem.task(seed), np.random.default_rng([seed, 3])

        def failing(x: np.ndarray) -> float:
            value = function(x)
            return math.nan if rng.random() < share and not math.isclose(value, optimum) else value

        return Instance(failing, n, optimum)

    return {"task": instance}


def warped(warp: Callable[[float], float], problem: Problem) -> dict[str, Any]:
    """`warp` is given the sum, scaled to 0 at the mean of random strings and 1 at the optimum."""

    def instance(seed: int) -> Instance:
        (function, n, optimum), rng = problem.task(seed), np.random.default_rng([seed, 3])
        mean = statistics.fmean(map(function, rng.integers(0, problem.alphabet, (20, n))))
        return Instance(lambda x: warp((function(x) - mean) / (optimum - mean)), n, warp(1))

    return {"task": instance}


def noisy(share: float, problem: Problem) -> dict[str, Any]:
    return {"noise": share * problem.term}


CONDITIONS: dict[str, Callable[[Problem], dict[str, Any]]] = {
    "fail-hash": lambda problem: {"failing": 0.05},
    "fail-chance": partial(failing_by_chance, 0.05),
    "fail-value": partial(failing_with, 1, 1),
    "fail-pairs": partial(failing_with, 2, 3),
    **{f"noise-{share}": partial(noisy, share) for share in (0.001, 0.01, 0.03, 0.05)},
    "warp-exp": partial(warped, lambda s: math.exp(12 * s)),
    "warp-cube": partial(warped, lambda s: s**3),
    "warp-root": partial(warped, lambda s: math.sqrt(s + 2)),
    "warp-log": partial(warped, lambda s: math.log(s + 2)),
    "warp-logistic": partial(warped, lambda s: 1 / (1 + math.exp(2 - 6 * s))),
    "warp-tanh": partial(warped, lambda s: math.tanh(2 * s)),
    "warp-erf": partial(warped, lambda s: math.erf(1.5 * s)),
    "warp-softplus": partial(warped, lambda s: math.log1p(math.exp(8 * s - 3))),
    "warp-shifted-cube": partial(warped, lambda s: 3 + (s - 0.3) ** 3),
    "warp-cubic": partial(warped, lambda s: 5 * s + (5 * s) ** 3),
    "warp-arctan": partial(warped, lambda s: math.atan(4 * s - 2)),
}


def counts(problem: Problem, algorithm: str, seeds: range, **condition: Any) -> list[int]:
    settings = {"task": problem.task, "alphabet": problem.alphabet, "budget": BUDGET} | condition
    return calls(algorithm=algorithm, seeds=seeds, **settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=11)
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    parser.add_argument("--only", nargs="+", default=[""], help="the rows whose names start so")
    given = parser.parse_args()
    problems = [PROBLEMS[name] for name in given.problems]
    measure = partial(counts, algorithm=given.algorithm, seeds=range(given.seeds))
    clean = [measure(problem) for problem in problems]
    print(f"| | {' | '.join(given.problems)} | geometric mean |\n{'|---' * (len(clean) + 2)}|")
    print(f"| clean calls | {' | '.join(f'{statistics.median(c):,.0f}' for c in clean)} | |")
    for name, condition in CONDITIONS.items():
        if name.startswith(tuple(given.only)):
            rough = [measure(problem, **condition(problem)) for problem in problems]
            pairs = list(zip(rough, clean, strict=True))
            cells = " | ".join(str(ratio(*pair)) for pair in pairs)
            print(f"| {name} | {cells} | {mean_ratio(pairs)} |", flush=True)


if __name__ == "__main__":
    main()

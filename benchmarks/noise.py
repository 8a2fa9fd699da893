"""How often each kind of noise goes unnoticed, and what the checks for it cost."""

import itertools
import math
import statistics
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import edatui

N, BUDGET, RUNS = 30, 2000, 20
Function = Callable[[Any], float]


def _drop(rng: np.random.Generator) -> tuple[Function, Function]:
    calls = itertools.count()
    return lambda x: x.sum() - 20 * (next(calls) >= 20), lambda x: x.sum() - 20


def _clipped_mean(x: Any) -> float:
    level, normal = x.sum() - 20, statistics.NormalDist()
    return level * normal.cdf(level) + normal.pdf(level)


#: From a generator to a noisy function and its true mean.
KINDS: dict[str, Callable[[np.random.Generator], tuple[Function, Function]]] = {
    "A spike of 20 in 1 call of 20": lambda rng: (
        lambda x: x.sum() + 20 * (rng.random() < 0.05),
        lambda x: x.sum() + 1,
    ),
    "Pass or fail": lambda rng: (lambda x: float(rng.random() < x.mean()), np.mean),
    "Successes in 20 tries": lambda rng: (
        lambda x: rng.binomial(20, x.mean()),
        lambda x: 20 * x.mean(),
    ),
    "Clipped at 0": lambda rng: (lambda x: max(0, x.sum() - 20 + rng.normal()), _clipped_mean),
    "Beside a constant of 1e7": lambda rng: (
        lambda x: 1e7 + x.sum() + rng.normal(),
        lambda x: 1e7 + x.sum(),
    ),
    "A level that drops after 20 calls": _drop,
}


def repeats_in(strings: Sequence[Any]) -> int:
    return len(strings) - len(set(strings))


def _repeats_until_noticed(result: edatui.Result) -> int:
    """The repeats up to the first that gave another value; all of them, if none did."""
    first: dict[bytes, float] = {}
    repeats = 0
    for trial in result.trials:
        key = trial["string"].tobytes()
        repeats += key in first
        if first.setdefault(key, trial["value"]) != trial["value"]:
            break
    return repeats


def _row(name: str, results: list[edatui.Result], errors: list[float]) -> str:
    repeats = list(map(_repeats_until_noticed, results))
    missed = sum(not result.noisy for result in results)
    cost = f"{statistics.median(repeats):g}, at most {max(repeats)}"
    return f"| {name} | {missed} | {cost} | {math.fsum(map(abs, errors)) / len(errors):.2f} |"


def main() -> None:
    print(f"| Noise | Missed, of {RUNS} | Repeats until noticed | Mean error of the value |")
    print("|---|--:|---|--:|")
    kinds = KINDS | {"None": lambda rng: (np.sum, np.sum)}
    for name, make in kinds.items():
        results, errors = [], []
        for seed in range(RUNS):
            draw, mean = make(np.random.default_rng(seed))
            results.append(result := edatui.maximize(draw, N, budget=BUDGET, seed=seed))
            errors.append(result.value - mean(result.best))
        print(_row(name, results, errors))
    noisy_constraint()


def noisy_constraint() -> None:
    results = [
        edatui.maximize(
            np.sum,
            N,
            constraint=lambda x, rng=rng: x.sum() - 10 + rng.normal(0, 3),
            budget=BUDGET,
            seed=seed,
        )
        for seed, rng in enumerate(map(np.random.default_rng, range(RUNS)))
    ]
    broken = sum(result.best.sum() > 10 for result in results)
    missed = sum(not result.noisy for result in results)
    print(f"| In the constraint | {missed} | 0 | {broken} results break it on average |")


if __name__ == "__main__":
    main()

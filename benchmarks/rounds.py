"""How much sooner 8 workers finish a budget than one, on a sum of parts and on HIFF."""

import argparse
import math
import time
from collections import Counter

import numpy as np

import edatui
from benchmarks.first_asked import Instance, chain, hiff, ratio, trap4

WORKERS = 8
TASKS = {
    "trap4-100": trap4(100),
    "chain-100": chain(100),
    "hiff-64": hiff(64),
    "hiff-256": hiff(256),
}


def rounds(instance: Instance, seed: int, budget: int) -> tuple[Counter[str], Counter[str]]:
    """The calls of each method, and the rounds that they take if all calls take equally long."""
    parts_of_rounds: list[float] = []

    def batched(rows: np.ndarray) -> list[float]:
        parts_of_rounds.extend([math.ceil(len(rows) / WORKERS) / len(rows)] * len(rows))
        return [instance.function(row) for row in rows]

    result = edatui.maximize(
        batched, instance.n, vectorized=True, batch=WORKERS, seed=seed, budget=budget
    )
    methods, taken = [trial["method"] for trial in result.trials], Counter[str]()
    for method, part in zip(methods, parts_of_rounds, strict=True):
        taken[method] += part
    return Counter(methods), taken


def seconds(instance: Instance, workers: int, budget: int, sleep: float) -> float:
    def sleeping(string: np.ndarray) -> float:
        time.sleep(sleep)
        return instance.function(string)

    started = time.perf_counter()
    edatui.maximize(sleeping, instance.n, workers=workers, seed=1, budget=budget, progress=False)
    return time.perf_counter() - started


def print_rounds(names: list[str], seeds: range, budget: int) -> None:
    print("| Problem | Calls a round | For each method |\n|---|---|---|")
    for name in names:
        calls, taken = zip(*(rounds(TASKS[name](s), s, budget) for s in seeds), strict=True)
        whole = ratio([one.total() for one in calls], [one.total() for one in taken])
        calls, taken = sum(calls, Counter()), sum(taken, Counter())
        each = ", ".join(f"{method} {calls[method] / taken[method]:.1f}" for method in calls)
        print(f"| {name} | {whole} | {each} |", flush=True)


def print_seconds(names: list[str], budget: int, sleep: float) -> None:
    print(f"| Problem | One worker's sleep | {WORKERS} workers | Times sooner |\n|---|---|---|---|")
    for name in names:
        # One worker cannot take less than its sleep, so it need not be run.
        alone, together = budget * sleep, seconds(TASKS[name](1), WORKERS, budget, sleep)
        print(f"| {name} | {alone:.0f} s | {together:.1f} s | {alone / together:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--budget", type=int, default=20_000)
    parser.add_argument("--sleep", type=float, help="time real workers, at these seconds a call")
    given = parser.parse_args()
    if given.sleep:
        print_seconds(given.only, given.budget, given.sleep)
    else:
        print_rounds(given.only, range(given.seeds), given.budget)


if __name__ == "__main__":
    main()

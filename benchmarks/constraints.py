"""Calls until the optimum is first asked for under a constraint, and what the constraint costs."""

import argparse
import contextlib
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import edatui
from benchmarks import constrained_tasks as tasks
from benchmarks.constrained_tasks import Constrained

TASKS: dict[str, Callable[[int], Constrained]] = {
    "10-of-200": partial(tasks.choose, 200, 10, "distance"),
    "10-of-200-allowed": partial(tasks.choose, 200, 10, "allowed"),
    "10-of-200-subset": partial(tasks.choose, 200, 10, "subset"),
    "assignment-10": partial(tasks.assignment, 10, "summed"),
    "assignment-10-squared": partial(tasks.assignment, 10, "squared"),
    "5-knapsacks-50": partial(tasks.knapsacks, 50, 5),
    "independent-set-80": partial(tasks.independent_set, 80),
    "colouring-30": partial(tasks.colouring, 30, 4),
    "jobs-20-on-4": partial(tasks.jobs, 20, 4),
    "risk-limit-40": partial(tasks.risk_limit, 40),
    "quadratic-knapsack-40": partial(tasks.quadratic_knapsack, 40, 0.25),
    "traps-60-cost": partial(tasks.parts, 60, 4, "trap", "cost"),
    "tables-60-cost": partial(tasks.parts, 60, 3, "table", "cost"),
    "tables-60-exact": partial(tasks.parts, 60, 3, "table", "exact"),
}


class Outcome(NamedTuple):
    #: The budget, if no optimum was asked for; and then the share by which the best fell short.
    calls: int
    gap: float
    constraint_calls: int
    seconds: float


def outcome(task: Constrained, algorithm: str, seed: int, budget: int, **options: Any) -> Outcome:
    """The run is told no target, and is ended at the first optimum."""
    values, asked, began = [], 0, time.process_time()
    enough = task.optimum - 1e-9 * abs(task.optimum)

    def function(x: Any) -> float:
        values.append(task.function(x))
        if values[-1] >= enough:
            raise StopIteration
        return values[-1]

    def counted(rule: Callable[[Any], Any], x: Any) -> Any:
        nonlocal asked
        asked += 1
        return rule(x)

    for name, given in task.options.items():
        options[name] = partial(counted, given) if callable(given) else given
    with contextlib.suppress(edatui.ObjectiveError):
        edatui.maximize(
            function, task.space, algorithm=algorithm, seed=seed, budget=budget, **options
        )
    gap = max(enough - max(values, default=-np.inf), 0) / abs(task.optimum)
    return Outcome(budget if gap else len(values), gap, asked, time.process_time() - began)


def median_with_interval(values: list[int]) -> str:
    """The 95% interval is by order statistics, and the whole range for under 6 values."""
    ordered, rank = np.sort(values), max(int(stats.binom.ppf(0.025, len(values), 0.5)) - 1, 0)
    return f"{np.median(values):,.0f} ({ordered[rank]:,} to {ordered[-1 - rank]:,})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="TASK", help=f"of {', '.join(TASKS)}")
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--seeds", type=int, default=11, help="each makes another instance")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--budget", type=int, default=3000)
    given = parser.parse_args()
    if unknown := set(given.names) - set(TASKS):
        parser.error(f"there is no task {min(unknown)!r}")
    print("| Task | Solved | Calls (95%) | Mean gap | Constraint calls | CPU seconds |")
    print("|---|---|---|---|---|---|")
    for name in given.names or TASKS:
        seeds = range(given.first_seed, given.first_seed + given.seeds)
        runs = [outcome(TASKS[name](s), given.algorithm, s, given.budget) for s in seeds]
        calls, gaps, asked, seconds = map(list, zip(*runs, strict=True))
        print(
            f"| {name} | {gaps.count(0)}/{len(runs)} | {median_with_interval(calls)} "
            f"| {np.mean(gaps):.1%} | {np.median(asked):,.0f} | {np.median(seconds):.1f} |",
            flush=True,
        )

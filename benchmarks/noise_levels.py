"""`auto` beside `p3`, `ecga` and `umda` under noise: calls to the optimum, and what is returned."""

import argparse
import statistics

import numpy as np

import edatui
from benchmarks.first_asked import Task, calls, chain, mean_ratio, of_spec, ratio
from benchmarks.roughness import negated

RIVALS = ("p3", "ecga", "umda")
MOST_CALLS = 60_000
#: Each problem, with the standard deviations of its noise, and a budget for the string returned.
PROBLEMS: dict[str, tuple[Task, tuple[float, ...], int]] = {
    "onemax-50": (of_spec("onemax:n=50"), (1, 3), 3000),
    "trap4-60": (of_spec("trap:n=60,k=4"), (0.5, 2), 6000),
    "chain-60": (chain(60), (0.5, 2), 6000),
    # These three were not used in tuning.
    "trap5-80": (of_spec("trap:n=80,k=5"), (0.3, 1), 10_000),
    "nk2-60": (of_spec("nk:n=60,k=2"), (0.1, 0.5), 6000),
    "ising-81": (negated("ising:n=81"), (0.7, 3), 6000),
}


def shortfalls(task: Task, algorithm: str, seeds: range, noise: float, budget: int) -> np.ndarray:
    """For each seed, how far the true value of the string returned lies below the optimum."""

    def shortfall(seed: int) -> float:
        (function, n, optimum), rng = task(seed), np.random.default_rng([seed, 2])
        result = edatui.maximize(
            lambda x: function(x) + rng.normal(0, noise),
            n,
            algorithm=algorithm,
            seed=seed,
            budget=budget,
            progress=False,
        )
        return max(optimum - function(np.array(result.best)), 0.0)

    return np.array([shortfall(seed) for seed in seeds])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=11)
    parser.add_argument("--problems", nargs="+", choices=PROBLEMS, default=list(PROBLEMS))
    given = parser.parse_args()
    seeds, pairs = range(100, 100 + given.seeds), []
    print("| Problem | Noise | `auto` | Best other | Ratio | Budget | Shortfall | Best other's |")
    print("|---|--:|--:|---|---|--:|--:|---|")
    for name in given.problems:
        task, levels, budget = PROBLEMS[name]
        for noise in levels:
            counts = {
                one: calls(task, one, seeds, noise=noise, budget=MOST_CALLS)
                for one in ("auto", *RIVALS)
            }
            lost = {one: shortfalls(task, one, seeds, noise, budget).mean() for one in counts}
            quickest = min(RIVALS, key=lambda one: statistics.median(counts[one]))
            closest = min(RIVALS, key=lost.__getitem__)
            pairs.append((counts["auto"], counts[quickest]))
            own, other = map(statistics.median, pairs[-1])
            rival = f"`{quickest}` {other:,.0f}" if other < MOST_CALLS else f"over {other:,.0f}"
            print(
                f"| {name} | {noise} | {own:,.0f} | {rival} | {ratio(*pairs[-1])} | {budget:,} "
                f"| {lost['auto']:.2f} | `{closest}` {lost[closest]:.2f} |",
                flush=True,
            )
    print(f"\nGeometric mean of the ratios: {mean_ratio(pairs)}")


if __name__ == "__main__":
    main()

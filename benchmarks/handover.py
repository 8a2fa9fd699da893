"""What the surrogate costs `auto` on structured problems, and how busy it keeps workers."""

import statistics
import time
from typing import Any

import numpy as np

import edatui
from edatui.engine.plan import calls_of, objective_of
from edatui.registry.catalog import default_registry

SEEDS = range(1, 32)
PROBLEMS = (
    "onemax:n=50",
    "onemax:n=200",
    "onemax:n=1000",
    "trap:n=60,k=4,shuffle=true",
    "trap:n=100,k=5,shuffle=true",
    "nk:n=100,k=4",
    "ising:n=100",
    "hiff:n=64",
    "maxsat:n=50",
    "leadingones:n=100",
)
WORKERS, BUDGET, SHORTEST_SECONDS = 8, 240, 0.03


def calls_to_optimum(spec: str) -> tuple[float, float]:
    """Compiled, the problem gets `auto` without the surrogate; as a Python function, with it."""
    compiled = objective_of(default_registry().problem(spec, None))
    # The surrogate soon tries a string of equal symbols, so the optimum is moved away from those.
    mask, calls = (
        np.random.default_rng(0).integers(0, 2, compiled.n, np.int8),
        calls_of(compiled)[0],
    )
    function = edatui.Objective(
        lambda x: calls.one(x ^ mask), compiled.n, sense=compiled.sense, optimum=compiled.optimum
    )
    without, with_surrogate = (
        statistics.median(edatui.run(problem, seed=seed, budget=10**6).best_at for seed in SEEDS)
        for problem in (spec, function)
    )
    return without, with_surrogate


def uneven_bowl(seed: int, scale: float) -> Any:
    # Not the search's own seed, whose first draw would be the centre.
    centre = np.random.default_rng([seed, 1]).integers(0, 64, 8)

    def height(config: dict[str, int]) -> float:
        time.sleep(scale * np.random.default_rng().uniform(1, 10))
        return float(np.square(np.array(list(config.values())) - centre).sum())

    return height


def busy_workers(seed: int) -> tuple[float, float]:
    """The share of time that workers were busy, and their time to the quality of one, over its."""
    space = {f"x{i}": range(64) for i in range(8)}
    alone = edatui.minimize(uneven_bowl(seed, 0), space, budget=BUDGET // 4, seed=seed)
    slow = uneven_bowl(seed, SHORTEST_SECONDS)
    shared = edatui.minimize(slow, space, budget=BUDGET, seed=seed, workers=WORKERS, progress=False)
    trials = list(shared.trials)
    starts = np.array([np.datetime64(t["started"][:-6]) for t in trials]).astype(float) / 1000
    seconds = np.array([trial["seconds"] for trial in trials])
    ends = starts - starts.min() + seconds
    reached = ends[np.array([trial["value"] for trial in trials]) <= alone.value].min(
        initial=np.inf
    )
    return seconds.sum() / (WORKERS * ends.max()), reached / (alone.best_at * seconds.mean())


def main() -> None:
    print("| Problem | Without the surrogate | With it | Cost |\n|---|--:|--:|--:|")
    for spec in PROBLEMS:
        without, with_surrogate = calls_to_optimum(spec)
        cost = f"{with_surrogate - without:+,.0f} ({with_surrogate / without:.2f}x)"
        print(f"| `{spec}` | {without:,.0f} | {with_surrogate:,.0f} | {cost} |", flush=True)
    busy, times = zip(*map(busy_workers, SEEDS[:11]), strict=True)
    print(
        f"\n{WORKERS} workers were {statistics.median(busy):.0%} busy, and reached one worker's "
        f"value in {statistics.median(times):.2f} of its time."
    )


if __name__ == "__main__":
    main()

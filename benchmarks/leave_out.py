"""What `auto` needs beside `p3`, and without each of its methods, on assorted problems."""

import argparse

import numpy as np

import edatui
from benchmarks.assorted import ASSORTED, Maker
from benchmarks.first_asked import mean_ratio, ratio

#: The other methods have no part on a compiled objective with no noise and no constraint.
METHODS = ("climb", "terms", "annealing", "p3")
ALGORITHMS = {"p3": "p3", "auto": "auto"} | {
    f"no {out}": f"auto:methods=[{','.join(m for m in METHODS if m != out)}]" for out in METHODS
}
#: Where no optimum is known, the target is the best of a separate run of `p3` of this length.
TARGET_BUDGET = 10_000
#: A run that does not reach its target counts as this many calls.
BUDGET = 40_000


def calls(make: Maker, seed: int) -> list[int]:
    objective = make(np.random.default_rng([seed, 1]))
    if (target := objective.optimum) is None:
        target = edatui.run(
            objective, algorithm="p3", seed=seed + 2**20, budget=TARGET_BUDGET
        ).value
    return [
        edatui.run(objective, algorithm=spec, seed=seed, budget=BUDGET, target=target).evaluations
        for spec in ALGORITHMS.values()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=ASSORTED, default=list(ASSORTED))
    parser.add_argument("--seeds", type=int, default=11)
    given = parser.parse_args()
    columns = ["Problem", "auto / p3", *(f"{name} / auto" for name in list(ALGORITHMS)[2:])]
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    rows = []
    for name in given.only:
        p3, auto, *fewer = zip(*(calls(ASSORTED[name], s) for s in range(given.seeds)), strict=True)
        rows.append([(auto, p3), *((counts, auto) for counts in fewer)])
        print(f"| {name} | {' | '.join(str(ratio(*pair)) for pair in rows[-1])} |", flush=True)
    means = (str(mean_ratio(column)) for column in zip(*rows, strict=True))
    print(f"| geometric mean | {' | '.join(means)} |")


if __name__ == "__main__":
    main()

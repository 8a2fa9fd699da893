"""Mean ranks on problems that were designed elsewhere, beside other optimisers.

Needs `ioh` and `scikit-learn`, and for the peers `gomea`, `nevergrad` and `optuna`. The peers take
many minutes a seed, so give `--results`: runs found in that file are not made again.
"""

import argparse
import contextlib
import json
import math
import statistics
from collections import defaultdict
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np

import edatui

BUDGETS = (300, 3_000, 30_000)
PROBLEMS = (*(f"F{number}" for number in range(1, 26)), "digits")
#: The functions whose stated optimum is wrong or missing, as far as a run may stop at it.
_NO_OPTIMUM = {"F18", "F22", "F25"}

Function = Callable[[np.ndarray], float]


class Finished(Exception):
    """The budget is spent, or the optimum found."""


class Meter:
    """Counts the calls of a function, and notes its best value at each budget."""

    def __init__(self, function: Function, n: int, optimum: float, budget: int) -> None:
        self.function, self.n, self.optimum, self.budget = function, n, optimum, budget
        self.calls, self.best = 0, {limit: -math.inf for limit in BUDGETS if limit <= budget}
        self.highest = -math.inf

    def __call__(self, string: np.ndarray) -> float:
        if self.calls >= self.budget or self.highest >= self.optimum:
            raise Finished
        value = self.function(np.asarray(string, np.int64))
        self.calls += 1
        if value > self.highest:
            self.highest = value
            self.best |= {limit: value for limit in self.best if self.calls <= limit}
        return value


@cache
def feature_selection() -> Function:
    """Held-out accuracy of a ridge classifier on the chosen pixels, less 0.002 for each."""
    from sklearn.datasets import load_digits

    pixels, labels = load_digits(return_X_y=True)
    table = np.column_stack([pixels / 16, np.ones(len(pixels))])
    train, held_out, truth = table[::2], table[1::2], labels[1::2]
    gram = train.T @ train + np.eye(table.shape[1])
    moments = train.T @ np.eye(10)[labels[::2]]

    def accuracy(string: np.ndarray) -> float:
        kept = np.flatnonzero(np.append(string, 1))
        weights = np.linalg.solve(gram[np.ix_(kept, kept)], moments[kept])
        right = (held_out[:, kept] @ weights).argmax(axis=1) == truth
        return float(right.mean() - 0.002 * string.sum())

    return accuracy


def meter_for(problem: str, seed: int, budget: int) -> Meter:
    if problem == "digits":
        return Meter(feature_selection(), 64, math.inf, budget)
    import ioh

    # Instances 2 to 50 flip bits and rescale the values, and 51 to 100 shuffle the positions.
    instance = (2 if seed % 2 else 51) + seed % 49
    function = ioh.get_problem(int(problem[1:]), instance, 100, ioh.ProblemClass.PBO)
    optimum = math.inf if problem in _NO_OPTIMUM else function.optimum.y - 1e-9
    # A shuffle alone leaves the optimum at all ones, which the surrogate would guess.
    flips = np.random.default_rng([seed, 1]).integers(0, 2, 100)
    return Meter(lambda string: float(function((flips ^ string).tolist())), 100, optimum, budget)


def run_ours(algorithm: str, meter: Meter, seed: int) -> None:
    target = meter.optimum if math.isfinite(meter.optimum) else None
    # The run ends by itself, after it has measured the optimum again.
    meter.optimum = math.inf
    edatui.maximize(
        meter, meter.n, algorithm=algorithm, seed=seed, budget=meter.budget, target=target
    )


def run_gomea(meter: Meter, seed: int) -> None:
    import gomea

    class Problem(gomea.fitness.BBOFitnessFunctionDiscrete):
        def objective_function(self, objective_index: int, variables: np.ndarray) -> float:
            with contextlib.suppress(Finished):
                return meter(variables)
            return meter.highest

    problem, tree = Problem(meter.n), gomea.linkage.LinkageTree()
    gomea.DiscreteGOMEA(
        fitness=problem,
        linkage_model=tree,
        random_seed=seed,
        max_number_of_evaluations=meter.budget,
    ).run()


def run_nevergrad(optimiser: str, meter: Meter, seed: int) -> None:
    import nevergrad

    np.random.seed(seed)
    space = nevergrad.p.TransitionChoice([0, 1], repetitions=meter.n, ordered=False)
    space.value = np.random.randint(0, 2, meter.n).tolist()
    search = nevergrad.optimizers.registry[optimiser](space, budget=meter.budget)
    while True:
        candidate = search.ask()
        search.tell(candidate, -meter(candidate.value))


def run_tpe(meter: Meter, seed: int) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    while True:
        trial = study.ask()
        bits = [trial.suggest_categorical(f"x{i}", (0, 1)) for i in range(meter.n)]
        study.tell(trial, meter(np.array(bits)))


SOLVERS: dict[str, Callable[[Meter, int], None]] = {
    **{name: partial(run_ours, name) for name in ("auto", "hillclimb", "p3")},
    "gomea": run_gomea,
    "ng-lengler": partial(run_nevergrad, "DiscreteLenglerOnePlusOne"),
    "ng-discrete": partial(run_nevergrad, "DiscreteOnePlusOne"),
    "tpe": run_tpe,
}
#: The best value at each budget, by solver, problem and seed.
Results = dict[tuple[str, str, int], dict[int, float]]


def collect(solvers: list[str], seeds: int, file: Path | None) -> Results:
    results: Results = {}
    for line in file.read_text().splitlines() if file and file.exists() else []:
        solver, problem, seed, best = json.loads(line)
        results[solver, problem, seed] = dict(best)
    for seed in range(1, seeds + 1):
        for solver in solvers:
            for problem in PROBLEMS:
                if (solver, problem, seed) in results:
                    continue
                meter = meter_for(problem, seed, BUDGETS[0 if solver == "tpe" else -1])
                with contextlib.suppress(Finished):
                    SOLVERS[solver](meter, seed)
                results[solver, problem, seed] = meter.best
                if file:
                    with file.open("a") as stream:
                        print(
                            json.dumps([solver, problem, seed, [*meter.best.items()]]), file=stream
                        )
    return results


def print_ranks(results: Results, solvers: list[str], seeds: int, budget: int) -> None:
    """Solvers are ranked on each problem and seed, with ties sharing their places."""
    solvers = [solver for solver in solvers if budget in results[solver, PROBLEMS[0], 1]]
    ranks = defaultdict(list)
    for problem in PROBLEMS:
        for seed in range(1, seeds + 1):
            values = np.round([results[solver, problem, seed][budget] for solver in solvers], 6)
            for solver, value in zip(solvers, values, strict=True):
                rank = (values > value).sum() + ((values == value).sum() + 1) / 2
                ranks[solver, problem].append(rank)
                ranks[solver, "mean"].append(rank)
    print(f"\n| Budget {budget:,} | {' | '.join(solvers)} |\n|---|{'---|' * len(solvers)}")
    for row in (*PROBLEMS, "mean"):
        cells = (f"{statistics.mean(ranks[solver, row]):.2f}" for solver in solvers)
        print(f"| {row} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=list(SOLVERS)[:3])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--results", type=Path, help="a file that keeps finished runs")
    given = parser.parse_args()
    results = collect(given.solvers, given.seeds, given.results)
    for budget in BUDGETS:
        print_ranks(results, given.solvers, given.seeds, budget)


if __name__ == "__main__":
    main()

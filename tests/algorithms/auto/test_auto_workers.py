"""`auto` with workers: each method fills its batches, and they are not wasted."""

import math
import statistics

import numpy as np
import pytest

import edatui
from tests.algorithms.functions import traps

WIDTH = 8


def rounds_of(function, n, methods, budget, seed=1, **settings):
    """The rounds that WIDTH workers would need, and the result."""
    sizes = []

    def batched(rows):
        sizes.append(len(rows))
        return [function(row) for row in rows]

    result = edatui.maximize(
        batched,
        n,
        algorithm=f"auto:methods={methods}",
        vectorized=True,
        batch=WIDTH,
        seed=seed,
        budget=budget,
        **settings,
    )
    return sum(math.ceil(size / WIDTH) for size in sizes), result


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize("methods", ["p3", "[climb,annealing,p3]"])
def test_workers_stay_busy_long_after_the_optimum(methods, noise):
    rng = np.random.default_rng(0)
    rounds, result = rounds_of(lambda x: traps(x) + rng.normal(0, noise), 32, methods, 6000)
    assert traps(result.best) == 32
    assert result.evaluations > 6 * rounds


@pytest.mark.parametrize("alphabet", [2, 5])
@pytest.mark.parametrize(("method", "speedup"), [("climb", 4), ("annealing", 2), ("p3", 0.9)])
def test_a_linear_objective_takes_fewer_rounds_than_a_sweep(method, speedup, alphabet):
    gains = np.random.default_rng(0).normal(size=(120, alphabet))
    target = gains.max(axis=1).sum() - 1e-9
    rounds, result = rounds_of(
        lambda x: gains[np.arange(120), x].sum(),
        120,
        method,
        9000,
        alphabet=alphabet,
        target=target,
    )
    assert result.stop == "target"
    sweeps = 6 if method == "annealing" else 1
    assert speedup * rounds < sweeps * 120 * (alphabet - 1)


def test_a_plateau_is_crossed_in_fewer_rounds():
    def staircase(x):
        return np.cumprod(x.reshape(-1, 3).all(axis=1)).sum()

    rounds, result = rounds_of(staircase, 60, "climb", 9000, target=20)
    alone = edatui.maximize(staircase, 60, algorithm="auto:methods=climb", seed=1, target=20)
    assert result.stop == alone.stop == "target"
    assert 1.5 * rounds < alone.evaluations


def test_strings_that_go_up_together_need_few_more_calls():
    def calls(**settings):
        problem, algorithm = "hiff:n=32,shuffle=true", "auto:methods=p3"
        runs = (edatui.run(problem, algorithm=algorithm, seed=s, **settings) for s in range(9))
        return statistics.median(run.evaluations for run in runs)

    assert calls(batch=WIDTH) < 2 * calls()


def test_a_batch_is_the_same_run_on_any_number_of_workers():
    def values(workers):
        algorithm = "auto:methods=[climb,annealing,p3]"
        result = edatui.maximize(
            np.std, 24, algorithm=algorithm, batch=4, workers=workers, seed=1, budget=500
        )
        return [trial["value"] for trial in sorted(result.trials, key=lambda trial: trial["id"])]

    assert values(1) == values(2)

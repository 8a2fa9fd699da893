"""`auto` under constraints. The optima are an exact solver's."""

import numpy as np
import pytest

import edatui
from benchmarks import constrained_tasks as tasks
from benchmarks.constraints import outcome
from tests.algorithms.functions import traps

ALONE = "auto:methods=constraint"


@pytest.mark.parametrize(
    ("task", "budget"),
    [
        (lambda: tasks.choose(60, 5, "distance", 1), 130),
        (lambda: tasks.choose(60, 5, "allowed", 1), 130),
        (lambda: tasks.assignment(6, "summed", 1), 100),
        (lambda: tasks.independent_set(30, 1), 100),
        (lambda: tasks.colouring(12, 4, 1), 120),
        (lambda: tasks.risk_limit(20, 1), 80),
        (lambda: tasks.parts(24, 3, "table", "exact", 1), 400),
        (lambda: tasks.knapsacks(24, 3, 1), 120),
        (lambda: tasks.quadratic_knapsack(24, 0.2, 1), 450),
    ],
)
def test_the_optimum_takes_a_few_calls_for_each_term(task, budget):
    assert outcome(task(), ALONE, 1, budget).gap == 0


def test_a_budget_stands_in_for_the_constraint():
    assert outcome(tasks.choose(60, 5, "distance", 1), ALONE, 1, 130).constraint_calls < 5000


def test_interactions_are_shown_and_then_the_others_get_the_evaluations():
    result = edatui.maximize(
        traps,
        24,
        algorithm="auto:methods=[constraint,p3]",
        constraint=lambda x: x.sum() - 12,
        budget=1500,
        seed=1,
    )
    assert result.value == 3 * 4 + 3 * 3
    assert sorted(result.groups) == np.arange(24).reshape(6, 4).tolist()
    assert [trial["method"] for trial in result.trials[-500:]].count("p3") > 300


def test_terms_are_learned_from_a_cheapest_string_that_is_not_zeros():
    mask = np.random.default_rng(0).integers(0, 2, 40)
    result = edatui.maximize(
        lambda x: traps(x ^ mask),
        40,
        algorithm=ALONE,
        constraint=lambda x: (x ^ mask).sum() - 16,
        target=4 * 4 + 6 * 3,
        budget=400,
        seed=1,
    )
    assert result.stop == "target"


def test_a_constraint_that_only_seems_a_budget_is_kept():
    gains = np.arange(30.0)
    result = edatui.maximize(
        lambda x: x @ gains,
        30,
        algorithm=ALONE,
        constraint=lambda x: max(x.sum() - 5, x[-5:].prod()),
        target=29 + 28 + 27 + 26 + 24,
        budget=200,
        seed=1,
    )
    assert result.stop == "target"


def test_noise_is_averaged_by_the_model():
    rng, gains = np.random.default_rng(0), np.isin(np.arange(30), [3, 11, 17, 24])
    result = edatui.maximize(
        lambda x: x @ gains + rng.normal(0, 0.7),
        30,
        algorithm=ALONE,
        constraint=lambda x: abs(x.sum() - 4),
        noisy=True,
        budget=500,
        seed=1,
    )
    assert result.best.tolist() == gains.tolist()


@pytest.mark.parametrize("most_changes", [0, 1000])
def test_workers_get_full_batches_from_the_model_and_from_annealing(most_changes, monkeypatch):
    monkeypatch.setattr("edatui.algorithms.auto.tuning.FEASIBLE_MOST_CHANGES", most_changes)
    task, sizes = tasks.choose(40, 4, "distance", 1), []
    result = edatui.maximize(
        lambda rows: sizes.append(len(rows)) or task.function(rows),
        40,
        algorithm=ALONE,
        vectorized=True,
        batch=8,
        target=task.optimum - 1e-9,
        budget=1000,
        seed=1,
        **task.options,
    )
    assert result.stop == "target"
    assert result.evaluations > 4 * sum(-(-size // 8) for size in sizes)


def test_a_long_feasible_string_is_reached_in_few_calls_of_the_constraint():
    asked = []
    result = edatui.maximize(
        np.sum, 600, constraint=lambda x: asked.append(1) or abs(x.sum() - 20), target=20, seed=1
    )
    assert result.stop == "target"
    assert len(asked) < 30 * 600


def test_the_search_for_a_feasible_string_ends_where_there_is_none():
    result = edatui.maximize(
        np.sum, 8, algorithm=ALONE, constraint=lambda x: abs(x.sum() - 2.5), seed=1
    )
    assert (result.feasible, result.violation, result.evaluations) == (False, 0.5, 0)

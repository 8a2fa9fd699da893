"""Noise is noticed, at little cost, and no lucky draw is reported."""

import itertools
import math
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import edatui
from benchmarks.noise import KINDS, repeats_in
from edatui.engine.estimate import Estimate
from tests.support import Logged, rugged

QUICK = {"algorithm": "p3"}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_noise_is_noticed_and_its_mean_reported(kind):
    for seed in range(5):
        draw, mean = KINDS[kind](np.random.default_rng(seed))
        result = edatui.maximize(draw, 30, budget=2000, seed=seed, **QUICK)
        assert result.noisy and result.samples >= 50 and result.evaluations == 2000
        # Draws that all agreed have no error, though a rare one might have differed.
        assert abs(result.value - mean(result.best)) <= max(4.5 * result.value_error, 0.06)


@pytest.mark.parametrize("budget", [3, 30, 99, 100, 250, 2000])
@pytest.mark.parametrize("algorithm", ["p3", "umda:population=300"])
def test_an_exact_run_spends_little_on_checks_and_sees_its_best_twice(budget, algorithm):
    f = Logged(rugged(40))
    result = edatui.maximize(f, 40, algorithm=algorithm, budget=budget, seed=1)
    assert not result.noisy and result.value_error is None
    assert len(f.strings) == budget and repeats_in(f.strings) <= 3 + budget // 100
    assert f.strings.count(tuple(result.best)) >= 2


@pytest.mark.parametrize("limit", [{"time": 0.3}, {"target": 12}, {"budget": 10**6}])
def test_the_best_is_seen_twice_however_the_run_ends(limit):
    f = Logged(rugged(12) if "budget" in limit else rugged(60))
    result = edatui.maximize(f, 12 if "budget" in limit else 60, seed=1, **limit, **QUICK)
    assert f.strings.count(tuple(result.best)) >= 2


def test_rounding_is_no_noise():
    rng, weights = np.random.default_rng(0), np.random.default_rng(1).random(200)

    def summed_in_any_order(x):
        return float(rng.permutation(weights * x).astype(np.float32).sum())

    assert not edatui.maximize(summed_in_any_order, 200, budget=1000, seed=1, **QUICK).noisy


@pytest.mark.parametrize("after", [20, 700, 1900])
def test_a_level_that_drops_gives_a_fresh_value(after):
    calls = itertools.count()
    result = edatui.maximize(
        lambda x: x.sum() - 20 * (next(calls) >= after), 30, budget=2000, seed=1, **QUICK
    )
    assert result.noisy and result.value == result.best.sum() - 20


def test_noise_that_shows_only_at_the_end_gives_a_fresh_value():
    calls = itertools.count(1)
    result = edatui.maximize(lambda x: x.sum() + 99 * (next(calls) == 40), 30, budget=50, **QUICK)
    assert result.noisy and result.value == result.best.sum()


# With the last two, the compiled run's best string fails its last check, and another takes over.
@pytest.mark.parametrize("seed", [0, 1, 49, 99])
@pytest.mark.parametrize("compiled", [False, True])
def test_a_noisy_constraint_must_hold_on_average(seed, compiled):
    rng = np.random.default_rng(seed)
    function, constraint = np.sum, lambda x: x.sum() - 10 + rng.normal(0, 3)
    # Where all is compiled, infeasible strings cost budget too.
    budget = 2000 if compiled else 300
    if compiled:
        edatui.kernel(lambda seed: np.random.seed(seed))(seed)
        function = edatui.kernel(lambda x: x.sum())
        constraint = edatui.kernel(lambda x: x.sum() - 10 + np.random.normal(0, 3))
    result = edatui.maximize(function, 30, constraint=constraint, budget=budget, seed=seed, **QUICK)
    assert result.noisy and result.feasible and 8 <= result.value == result.best.sum() <= 10


def test_a_target_is_not_met_by_luck():
    for seed in range(40):
        rng = np.random.default_rng(seed)
        settings = {"target": 21, "budget": 600, "seed": seed, **QUICK}
        result = edatui.maximize(lambda x, rng=rng: x.sum() + rng.normal(0, 5), 20, **settings)
        assert result.stop == "budget"


def test_a_lucky_pass_is_not_the_target():
    for seed in range(20):
        rng = np.random.default_rng(seed)
        settings = {"target": 1, "budget": 2000, "seed": seed, "algorithm": "random"}
        result = edatui.maximize(lambda x, rng=rng: 9 * (rng.random() < 0.5) - 8, 20, **settings)
        assert result.noisy and result.stop == "budget"


def test_a_target_that_is_clearly_met_ends_a_noisy_run():
    rng = np.random.default_rng(0)
    result = edatui.maximize(
        lambda x: x.sum() + rng.normal(0, 0.5), 20, target=17.5, budget=5000, seed=1, **QUICK
    )
    assert result.stop == "target" and result.best.sum() >= 18


def test_a_small_noisy_space_is_never_exhausted():
    rng = np.random.default_rng(0)
    result = edatui.maximize(lambda x: x.sum() + rng.normal(), 2, budget=200, seed=1, **QUICK)
    assert (result.stop, result.best.tolist()) == ("budget", [1, 1])


@pytest.mark.parametrize("declared", [False, True])
def test_an_initial_string_gives_way_only_to_one_that_is_shown_better(declared):
    def run(seed, initial, deviation):
        rng = np.random.default_rng(seed)
        settings = {"initial": initial, "budget": 500, "seed": seed, "noisy": declared, **QUICK}
        return edatui.maximize(lambda x: x.sum() + rng.normal(0, deviation), 20, **settings)

    assert sum(run(seed, "1" * 20, 5).best.sum() < 20 for seed in range(20)) <= 1
    assert all(run(seed, "0" * 20, 2).best.sum() >= 10 for seed in range(5))


DRAWS = st.lists(st.floats(-1e3, 1e3), min_size=2, max_size=30).map(np.array)


@given(DRAWS, DRAWS)
def test_estimates_add_up_like_their_draws(first, second):
    both, draws = Estimate.of(first) + Estimate.of(second), np.concatenate([first, second])
    assert both.mean == pytest.approx(draws.mean(), abs=1e-9)
    assert both.error == pytest.approx(stats.sem(draws), abs=1e-9)


@pytest.mark.parametrize("seed", range(10))
def test_one_mean_exceeds_another_as_in_student_s_test(seed):
    first, second = np.random.default_rng(seed).normal([[1], [0]], 1, (2, 9))
    chance = stats.ttest_ind(first, second, alternative="greater").pvalue
    assert Estimate.of(first).exceeds(Estimate.of(second), chance * 1.01)
    assert not Estimate.of(first).exceeds(Estimate.of(second), chance * 0.99)


def test_huge_noisy_values_have_a_finite_mean():
    rng = np.random.default_rng(0)
    result = edatui.maximize(lambda x: 1e306 * (x.sum() + rng.normal()), 12, budget=600, **QUICK)
    assert math.isclose(result.value, 1e306 * result.best.sum(), abs_tol=5 * result.value_error)


@pytest.mark.parametrize("penalty", [1e15, sys.maxsize, 1e308])
@pytest.mark.parametrize("deviation", [0, 2])
def test_a_penalty_neither_hides_noise_nor_makes_any(penalty, deviation):
    def function(x):
        return penalty if x[:3].all() else x.sum() + rng.normal(0, deviation)

    rng = np.random.default_rng(0)
    result = edatui.minimize(function, 20, algorithm="random", budget=400, seed=1)
    assert result.noisy == bool(deviation)


def test_a_false_verdict_on_a_noisy_constraint_is_not_reported():
    rng, looks = np.random.default_rng(0), itertools.count()

    def constraint(x):
        lucky = x.all() and next(looks) < 8
        return -9 if lucky else x.sum() - 2.5 + rng.normal(0, 0.5)

    settings = {"algorithm": "random", "initial": "0000", "budget": 300, "seed": 1}
    result = edatui.maximize(np.sum, 4, constraint=constraint, **settings)
    assert next(looks) > 8 and result.value == 2


@pytest.mark.parametrize("budget", [59, 60, 62])
def test_a_review_just_before_the_last_does_not_leave_a_poor_initial_string_unopposed(budget):
    rng = np.random.default_rng(0)
    settings = {"algorithm": "umda", "budget": budget, "seed": 0, "initial": "000000"}
    result = edatui.maximize(lambda x: x.sum() + rng.normal(), 6, noisy=True, **settings)
    assert result.best.sum() >= 4

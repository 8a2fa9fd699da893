"""Under noise, the string that an algorithm believes best is reported unless it is beaten."""

import numpy as np
import pytest

import edatui

N = 20
ONES, ZEROS = np.ones(N, np.int8), np.zeros(N, np.int8)


def believing(string):
    class Believer(edatui.Algorithm):
        def steps(self, search):
            search.favourite = string
            while True:
                search.evaluate(search.random_strings(10))
                yield edatui.View(np.full((N, 2), 0.5))

    return Believer()


def run(favourite, noise, seed=0, **options):
    rng = np.random.default_rng(seed)
    options = {"algorithm": believing(favourite), "budget": 1000, "noisy": noise > 0} | options
    return edatui.maximize(lambda x: x.sum() + rng.normal(0, noise), N, seed=seed, **options)


def test_a_good_favourite_is_reported_with_its_own_mean():
    for seed in range(5):
        result = run(ONES, 8.0, seed)
        assert (result.best == ONES).all() and result.evaluations == 1000
        assert abs(result.value - N) < 4 * result.value_error


def test_a_bad_favourite_is_given_up():
    assert all(run(ZEROS, 1.0, seed).best.sum() >= 14 for seed in range(5))


def test_a_favourite_is_not_measured_where_it_breaks_the_constraint():
    result = run(ONES, 1.0, constraint=lambda x: x.sum() - 15)
    assert result.best.sum() <= 15 and max(trial["value"] for trial in result.trials) < 19


def test_a_favourite_has_to_beat_the_users_string_like_any_other():
    assert (run(ZEROS, 1.0, initial=[ONES]).best == ONES).all()
    assert (run(ONES, 1.0, initial=[ZEROS]).best == ONES).all()


def test_an_exact_run_reports_what_it_measured():
    assert run(ONES, 0.0).best.sum() < N


def test_a_favourite_outside_the_space_is_refused():
    with pytest.raises(edatui.EdatuiError, match="favourite must be one string of the space"):
        run(2 * ONES, 1.0)

"""`auto` under noise that is too large for exact probes."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edatui
from edatui.algorithms.auto.noisy_sample import NoisySample, noise_of
from tests.algorithms.functions import traps


def noisy(function, size, seed=0):
    rng = np.random.default_rng(seed)
    return lambda x: function(x) + rng.normal(0, size)


@pytest.mark.parametrize("seed", range(2))
def test_noisy_traps_are_solved_and_their_blocks_shown(seed):
    result = edatui.maximize(noisy(traps, 0.7, seed), 32, seed=seed, budget=1200)
    assert traps(result.best) == 32
    assert sorted(map(list, result.groups)) == np.arange(32).reshape(8, 4).tolist()


def test_the_optimum_is_returned_where_no_race_could_tell_it_from_its_neighbours():
    assert edatui.maximize(noisy(np.sum, 4.0), 30, seed=1, budget=2000).best.all()


def test_failures_and_huge_penalties_do_not_spoil_the_fit():
    rng = np.random.default_rng(1)

    def rough(x):
        return rng.choice([traps(x) + rng.normal(0, 0.5), math.nan, -1e9], p=[0.93, 0.05, 0.02])

    only = "auto:methods=[regression]"
    result = edatui.maximize(rough, 24, algorithm=only, noisy=True, seed=1, budget=800)
    assert sorted(map(list, result.groups)) == np.arange(24).reshape(6, 4).tolist()


def test_the_noise_is_pooled_over_the_repeated_strings():
    strings = np.array([[0, 0]] * 3 + [[0, 1]] * 3 + [[1, 1]] * 2, np.int8)
    scores = np.array([1, 2, 3, 10, 10, 13, 50, np.nan])
    assert noise_of(strings, scores) == pytest.approx(math.sqrt((2 + 6) / 4))
    assert noise_of(strings[1:], scores[1:]) == 0


@given(st.integers(0, 1000))
def test_a_geometric_distribution_is_told_from_a_sum(seed):
    rng, strings = np.random.default_rng(seed), np.zeros((400, 1), np.int8)
    for scores, skewed in [(rng.geometric(0.5, 400), True), (rng.binomial(20, 0.5, 400), False)]:
        sample = NoisySample(1)
        sample.add(strings, scores.astype(float), at_random=True)
        assert sample.is_skewed == skewed

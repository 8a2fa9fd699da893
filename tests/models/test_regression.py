import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edatui.models.regression.model import TermRegression
from edatui.models.terms.factor_graph import gain_of, graph_of


def fitted(alphabet, function, count, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    strings = rng.integers(0, alphabet, (count, len(alphabet)), dtype=np.int8)
    model = TermRegression(np.array(alphabet))
    model.fit(strings, function(strings) + noise * rng.normal(size=count))
    return model


def traps(strings):
    ones = strings.reshape(len(strings), -1, 4).sum(axis=2)
    return np.where(ones == 4, 4, 3 - ones).sum(axis=1)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 3), min_size=4, max_size=6), st.integers(0, 99))
def test_a_chain_of_tables_is_known_on_every_string(alphabet, seed):
    tables = np.random.default_rng(seed).normal(size=(len(alphabet) - 2, 3, 3, 3))

    def chain(x):
        return 1e6 + sum(t[x[:, i], x[:, i + 1], x[:, i + 2]] for i, t in enumerate(tables))

    model = fitted(alphabet, chain, 1500)
    every = np.array(list(itertools.product(*map(range, alphabet))), np.int8)
    values, graph = chain(every), graph_of(np.array(alphabet), *model.terms())
    assert model.predict(every) == pytest.approx(values, abs=1e-4)
    gains = [gain_of(graph, string) for string in every]
    assert gains == pytest.approx(values - values[0], abs=1e-4)


def test_traps_are_found_under_noise_and_the_error_is_the_noise():
    model = fitted([2] * 40, traps, 700, noise=0.5)
    large = {tuple(scope) for scope in model.scopes(margin=20) if len(scope) == 4}
    assert large == {tuple(range(i, i + 4)) for i in range(0, 40, 4)}
    assert model.error == pytest.approx(0.5, rel=0.15)


def test_pure_noise_gives_hardly_a_term():
    models = [fitted([2] * 30, lambda x: 0, 300, noise=1, seed=seed) for seed in range(10)]
    assert sum(len(model.scopes()) for model in models) <= 5


def test_a_dense_quadratic_needs_few_more_strings_than_terms():
    weights = np.triu(np.random.default_rng(1).normal(size=(20, 20)))
    model = fitted([2] * 20, lambda x: ((x @ weights) * x).sum(axis=1), 240)
    assert model.predict(np.ones((1, 20), np.int8)) == pytest.approx(weights.sum(), abs=1e-4)


def test_a_linear_function_is_exact_on_strings_with_a_fixed_count_of_ones():
    rng = np.random.default_rng(2)
    weights = rng.normal(size=60)
    strings = rng.permuted(np.tile(np.arange(60) < 6, (200, 1)), axis=1).astype(np.int8)
    model = TermRegression(np.full(60, 2))
    model.fit(strings[:90], strings[:90] @ weights)
    assert model.predict(strings) == pytest.approx(strings @ weights, abs=1e-3)


def test_draws_spread_as_the_standard_error_of_a_difference_of_means():
    model, rng = fitted([2], lambda x: x[:, 0], 400, noise=2), np.random.default_rng(0)
    draws = [model.terms(rng)[0][0] for _ in range(300)]
    assert np.std(draws) == pytest.approx(2 * np.sqrt(1 / 200 + 1 / 200), rel=0.2)

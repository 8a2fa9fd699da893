"""The groups that `auto` reports, against the true interactions."""

import itertools

import numpy as np
import pytest

import edatui
from edatui.algorithms.auto.algorithm import METHODS, Auto
from edatui.algorithms.auto.linked_optima import linked_blocks
from edatui.core.picture import take_picture
from tests.algorithms.functions import Tables, traps


def groups_of(function, n, surrogate=False, **settings):
    """Those of the run's last view. The surrogate is slow, so few tests have it."""
    steps, methods = [], [m.name for m in METHODS if surrogate or m.name != "surrogate"]

    class Watched(Auto):
        def steps(self, search):
            for step in super().steps(search):
                steps[:] = [(step, search.alphabet)]
                yield step

    edatui.maximize(function, n, algorithm=Watched(methods=methods), **settings)
    step, alphabet = steps[0]
    return take_picture(step(), alphabet, whole=False).groups


def links(groups):
    return {frozenset(pair) for group in groups for pair in itertools.combinations(group, 2)}


def chain(n, rng):
    return lambda x: (x[1:] != x[:-1]).sum(), [[i, i + 1] for i in range(n - 1)]


def one_pair(n, rng):
    return lambda x: x.sum() + 8 * x[0] * x[1], [[0, 1]]


def shuffled_traps(n, rng):
    order = rng.permutation(n)
    return lambda x: traps(x[order]), order.reshape(-1, 4).tolist()


def penalties(n, rng):
    blocks = rng.permutation(n).reshape(-1, 4)
    return lambda x: x.sum() - 6 * x[blocks].all(axis=1).sum(), blocks.tolist()


def clauses(n, rng):
    scopes = np.array([rng.choice(n, 3, replace=False) for _ in range(2 * n)])
    signs = rng.integers(0, 2, scopes.shape)
    return lambda x: (x[scopes] == signs).any(axis=1).sum(), scopes.tolist()


def cancelling_tables(n, rng):
    function = Tables([2] * n, n // 5, 5, rng, whole=True)
    return function, [scope.tolist() for scope in function.scopes]


@pytest.mark.parametrize("n", [20, 60])
@pytest.mark.parametrize("kind", [chain, shuffled_traps, penalties, clauses, cancelling_tables])
def test_at_any_budget_each_link_is_a_true_one(kind, n):
    found = 0
    for seed, each in itertools.product(range(2), (6, 15, 30, 60)):
        function, parts = kind(n, np.random.default_rng(seed))
        shown = links(groups_of(function, n, budget=each * n + 7 * seed, seed=seed))
        assert shown <= links(parts), (seed, each)
        found += len(shown)
    assert found


@pytest.mark.parametrize(("n", "seed"), [(20, 0), (20, 1), (60, 2)])
@pytest.mark.parametrize("kind", [one_pair, chain, shuffled_traps, penalties])
def test_with_budget_enough_the_groups_are_the_parts(kind, n, seed):
    function, parts = kind(n, np.random.default_rng(seed))
    budget = 50 * n if kind is one_pair else 200 * n
    assert sorted(groups_of(function, n, budget=budget, seed=seed)) == sorted(map(sorted, parts))


@pytest.mark.parametrize("kind", [chain, penalties])
def test_the_surrogate_shows_no_false_link(kind):
    function, parts = kind(16, np.random.default_rng(0))
    assert links(groups_of(function, 16, surrogate=True, budget=90, seed=1)) <= links(parts)


def test_overlapping_terms_with_no_smaller_ones_within_are_shown():
    scopes = np.arange(5) + 4 * np.arange(10)[:, None]
    groups = groups_of(
        lambda x: x.sum() + (1 - x[scopes]).all(axis=1).sum(), 41, budget=9000, seed=1
    )
    assert sorted(groups) == scopes.tolist()


def test_what_was_learned_before_the_model_was_given_up_is_kept():
    def function(x):
        return np.nan if x[10:18].sum() == 0 else x.sum() + 8.0 * x[0] * x[1]

    # A probe with no value ends the learning, before or after the pair is found.
    found = [groups_of(function, 40, budget=3000, seed=seed) for seed in range(8)]
    assert [[0, 1]] in found and all(groups in ([], [[0, 1]]) for groups in found)


@pytest.mark.parametrize("budget", [300, 3000])
def test_noise_and_constraints_make_no_links(budget):
    rng = np.random.default_rng(budget)
    assert groups_of(lambda x: x.sum() + rng.normal(), 24, budget=budget, seed=1) == []
    assert groups_of(np.sum, 24, constraint=lambda x: x.sum() - 12, budget=budget, seed=1) == []


def test_under_noise_the_climbs_show_the_blocks():
    rng = np.random.default_rng(0)
    groups = groups_of(lambda x: traps(x) + rng.normal(0, 0.05), 24, budget=8000, seed=1)
    assert sorted(groups) == np.arange(24).reshape(6, 4).tolist()


def test_a_block_needs_many_strings_and_no_link_to_the_outside():
    rng, alphabet = np.random.default_rng(0), np.full(9, 2)
    block, alone = rng.integers(0, 2, (2, 500, 1))
    walk = (rng.random((500, 5)) < [0.5, 0.15, 0.15, 0.15, 0.15]).cumsum(axis=1) % 2
    strings = np.hstack((block, alone, block, 1 - block, walk)).astype(np.int8)
    assert [group.tolist() for group in linked_blocks(strings, alphabet)] == [[0, 2, 3]]
    assert linked_blocks(strings[:12], alphabet) == []


def test_a_change_that_fails_alone_is_not_linked_to_the_one_that_lets_it_work():
    def function(x):
        return np.nan if x[0] > x[-1] else x[0] - 2.0 * x[-1] + x[1:-1] @ np.arange(1, 15)

    settings = {"algorithm": "auto:methods=terms", "initial": [[0] + [1] * 14 + [0]]}
    assert edatui.maximize(function, 16, budget=300, seed=1, **settings).groups == []


@pytest.mark.parametrize(("budget", "seed"), [(150, 2), (200, 3)])
def test_a_half_learned_model_within_a_constraint_shows_no_false_link(budget, seed):
    groups = groups_of(traps, 24, constraint=lambda x: abs(x.sum() - 8), budget=budget, seed=seed)
    assert links(groups) <= links(np.arange(24).reshape(6, 4).tolist())

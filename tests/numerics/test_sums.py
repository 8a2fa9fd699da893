import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edatui import InputError, PluginError
from edatui.numerics.sums import Sum


def value(objective, x):
    return objective.function(np.array(x, np.int8), objective.data)


def linear(weights):
    return Sum.of_counts(np.arange(len(weights))[:, None], np.outer(weights, (0, 1)))


def test_decimals_add_as_decimals():
    assert value(linear([0.1, 0.2]).objective(2), [1, 1]) == 0.3


@given(st.lists(st.integers(-(2**54), 2**54) | st.integers(-9, 9), min_size=1, max_size=5))
def test_whole_numbers_are_added_exactly_or_refused(weights):
    try:
        objective = linear(weights).objective(len(weights))
    except InputError:
        assert sum(map(abs, weights)) >= 2**53
        return
    for x in itertools.product((0, 1), repeat=len(weights)):
        assert value(objective, x) == sum(itertools.compress(weights, x))


@pytest.mark.parametrize("largest", [1, 1e9])
def test_partial_values_never_drift_among_mixed_magnitudes(largest):
    rng = np.random.default_rng(1)
    weights = rng.normal(size=20) * np.where(np.arange(20) < 3, largest, 1e-3)
    stepped, fresh = linear(weights).objective(20), linear(weights).objective(20, partial=False)
    x = np.zeros(20, np.int8)
    now = value(stepped, x)
    for position in rng.integers(0, 20, 1000):
        previous, x = x, x ^ (np.arange(20) == position)
        now = stepped.partial(x, previous, np.array([position]), now, stepped.data)
        assert now == value(fresh, x)
        assert now == pytest.approx(math.fsum(weights * x), rel=1e-13, abs=1e-15)


@pytest.mark.parametrize(
    "make",
    [
        lambda: linear([1e150 / 3, 1 / 3]),
        lambda: linear([1e15, 0.01]),
        lambda: linear([1, 1e-20]),
        lambda: Sum.of_counts([[0], [1]], [0, 1], constant=2**60),
        lambda: Sum.of_counts([[0], [1]], [0, 0], constant=2**60 + 1),
        lambda: Sum.of_tables([[0]], [[0.0, 2**70 + 1]]),
        lambda: Sum.of_pairs([[0, 1]], np.array([2**53 + 1]), (0, 1, 0)),
        lambda: Sum.of_pairs([[0, 1]], [2**53 - 1], (0, 3, 0)),
        lambda: Sum.of_clauses(np.array([1]), np.array([1]), [2**53 + 1]),
    ],
)
def test_a_sum_that_would_lose_a_number_is_refused(make):
    with pytest.raises(InputError, match=r"would be rounded|more digits than a float"):
        make().objective(2)


def test_only_totals_that_can_be_reached_count_and_residues_do_not():
    assert value(linear([2**53 - 1, -(2**53) + 2]).objective(2), [1, 1]) == 1
    assert value(linear([1, 0.3 - 0.1 * 3]).objective(2), [1, 1]) == 1 + (0.3 - 0.1 * 3)


def test_large_whole_numbers_do_not_wrap_around():
    weights = [2.0**62] * 5
    assert Fraction(value(linear(weights).objective(5), [1] * 5)) == 5 * 2**62


def test_tables_are_indexed_with_the_first_symbol_highest():
    objective = Sum.of_tables([[1, 0]], [np.arange(9)], symbols=3).objective(2, alphabet=3)
    assert value(objective, [1, 2]) == 7


def test_parts_list_each_position_once_and_leave_out_empty_clauses():
    clauses = Sum.of_clauses(np.array([2, -2, 1, 3]), np.array([3, 0, 1]))
    assert list(clauses.objective(3).declared_parts()) == [[1, 0], [2]]


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        (Sum.of_counts([[0, 2]], [0, 1, 2]), "positions"),
        (Sum.of_counts([[0, 1]], [0, 1]), "too short"),
        (Sum.of_counts([[0, 1]], [0, 1, np.nan]), "finite"),
    ],
)
def test_a_sum_that_kernels_could_not_read_safely_is_refused(terms, message):
    with pytest.raises(PluginError, match=message):
        terms.objective(2)

"""What is read off a constraint, and the best strings for a linear objective within it."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

import edatui
from edatui.models.feasible.budget import Budget, read_budget
from edatui.models.feasible.equalities import best_within_equations
from edatui.models.feasible.knapsack import best_within
from edatui.models.feasible.separable import best_by_parts
from edatui.models.terms.factor_graph import gain_of, graph_of

COSTS = np.array([[0, 3, 1], [2, 0, 7], [0, 0, 4], [5, 1, 0], [0, 2, 2], [0, 6, 3]])
STRINGS = np.array(list(itertools.product(range(3), repeat=6)))


def cost(x):
    return COSTS[np.arange(6), x].sum()


def budget_of(**rule):
    found = []

    class Reader(edatui.Algorithm):
        name = "reader"

        def steps(self, search):
            worst = STRINGS[search.violations(STRINGS).argmax()].astype(np.int8)
            found.extend([read_budget(search, worst), search.violations(STRINGS) == 0])
            assert search.evaluations == 0
            search.evaluate(STRINGS[found[1]][0])
            yield from ()

    edatui.maximize(np.sum, 6, alphabet=3, algorithm=Reader(), seed=1, **rule)
    return found


@pytest.mark.parametrize(
    "rule",
    [
        {"constraint": lambda x: 0.1 * cost(x) - 0.95},
        {"constraint": lambda x: abs(cost(x) - 9)},
        {"constraint": lambda x: [7 - cost(x), cost(x) - 11]},
        {"constraint": lambda x: (np.count_nonzero(x) - 2) ** 2},
        {"allowed": lambda x: 2 <= np.count_nonzero(x) <= 3},
    ],
)
def test_a_budget_admits_what_the_constraint_does(rule):
    budget, feasible = budget_of(**rule)
    assert [budget.violation(x) == 0 for x in STRINGS] == feasible.tolist()


@pytest.mark.parametrize(
    "rule",
    [
        {"constraint": lambda x: [cost(x) - 9, x.sum() - 5]},
        {"constraint": lambda x: (x[1:] == x[:-1]).sum()},
        {"allowed": lambda x: np.count_nonzero(x) % 2 == 0},
    ],
)
def test_other_constraints_are_no_budget(rule):
    assert budget_of(**rule)[0] is None


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(2, 3), st.integers(0, 40))
def test_the_knapsack_is_solved_exactly(seed, rows, options, room):
    rng = np.random.default_rng(seed)
    gains = rng.normal(1, 1, (rows, options))
    costs = rng.integers(0, 15, (rows, options)) * np.arange(options).clip(0, 1).astype(float)
    everywhere = np.arange(rows)
    choices = itertools.product(range(options), repeat=rows)
    best = max(gains[everywhere, c].sum() for c in choices if costs[everywhere, c].sum() <= room)
    chosen = best_within(gains, costs, room)
    assert costs[everywhere, chosen].sum() <= room
    assert gains[everywhere, chosen].sum() == pytest.approx(best)


@pytest.mark.parametrize(("least", "most"), [(0, 4), (0, 9), (20, 20)])
def test_separate_parts_are_solved_exactly(least, most):
    # Terms on positions 0 and 3, and on 1, 2 and 5; none on 4.
    literals, sizes = np.array([1, 11, 0, 10, 4, 8, 7, 15, 5, 17]), np.array([2, 2, 2, 2, 1, 1])
    costs = COSTS.astype(float)
    for weights in np.random.default_rng(0).normal(size=(5, 6)):
        graph = graph_of(np.full(6, 3), weights, literals, sizes)
        best = best_by_parts(graph, Budget(costs, least, most))
        within = [gain_of(graph, x) for x in STRINGS if least <= cost(x) <= most]
        assert least <= cost(best) <= most
        assert gain_of(graph, best) == pytest.approx(max(within))


def test_random_permutations_show_the_equations_of_an_assignment():
    rng = np.random.default_rng(0)
    gains = rng.normal(size=(7, 7))
    strings = np.array([rng.permutation(np.eye(7, dtype=np.int8)).ravel() for _ in range(60)])
    of_bits = np.column_stack([np.zeros(49), gains.ravel()])
    best = best_within_equations(of_bits, np.full(49, 2), strings)
    columns = optimize.linear_sum_assignment(gains, maximize=True)[1]
    assert best.reshape(7, 7).tolist() == np.eye(7)[columns].tolist()

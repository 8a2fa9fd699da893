"""The learned model against brute-force Moebius transforms, and its search against enumeration."""

import itertools

import numpy as np
import pytest

import edatui
from edatui.algorithms.auto.terms.calibration import Calibration, Unsuited
from edatui.algorithms.auto.terms.learner import Learner
from edatui.models.terms.factor_graph import gain_of, graph_of
from edatui.models.terms.model import live_terms
from edatui.models.terms.solver import Solver
from edatui.models.terms.structure import structure_of
from tests.algorithms.functions import Tables


def with_learner(function, alphabet, use=lambda search, learner: learner, paths=150):
    """Learn a model around a random string, and give what `use` makes of it."""
    made = []

    class Learning(edatui.Algorithm):
        name = "learning"

        def steps(self, search):
            reference = search.random_strings(1)[0]
            singles = np.full((search.n, search.symbols), np.nan)
            calibration = Calibration(search, reference, search.evaluate(reference), singles)
            try:
                list(calibration.measure())
                learner = Learner(search, calibration)
                list(learner.begin())
                for path in range(paths):
                    steps = learner.steps_to(search.random_strings(1)[0])
                    steps = steps if path % 2 else np.maximum(steps, search.alphabet > 1)
                    list(learner.learn_path(steps))
                made.append(use(search, learner))
            except Unsuited:
                made.append(None)
            yield None

    # Spare positions keep the space from running out, which would end the run.
    sizes = [*alphabet, *[2] * 24]
    edatui.maximize(function, len(sizes), alphabet=sizes, algorithm=Learning(), seed=1)
    return made[0]


def learned_terms(learner):
    weights, literals, sizes = live_terms(learner.model)
    members = (
        divmod(literal, int(learner.model.state["symbols"])) for literal in literals.tolist()
    )
    return {
        frozenset(itertools.islice(members, size)): weight
        for weight, size in zip(weights, sizes, strict=True)
    }


@pytest.mark.parametrize(
    "function",
    [
        Tables([2] * 30, 20, 4, seed=1),
        Tables([2] * 30, 60, 3, seed=2, whole=True),
        Tables([2] * 20, 150, 2, seed=3, whole=True),
        Tables([1, 2, 3, 4, 5] * 4, 12, 3, seed=4),
        Tables([2] * 30, 25, 3, seed=5, sizes=(1e-3, 1, 1e4)),
    ],
    ids=["bits", "cancelling terms", "dense", "mixed alphabets", "mixed sizes"],
)
def test_the_model_is_the_moebius_transform(function):
    learner = with_learner(function, function.alphabet)
    assert learned_terms(learner) == pytest.approx(function.terms(learner.reference), abs=1e-8)


@pytest.mark.parametrize(
    "rounded",
    [np.float32, lambda value: float(np.float32(value)) / 3, lambda value: round(value, 5)],
    ids=["float32", "float32 then scaled", "five decimals"],
)
def test_rounding_makes_no_terms(rounded):
    function = Tables([2] * 60, 50, 3, seed=6)
    learner = with_learner(lambda x: rounded(function(x)), function.alphabet)
    assert learned_terms(learner).keys() == function.terms(learner.reference).keys()


def test_a_function_of_no_small_parts_is_given_up():
    assert with_learner(lambda x: float(x.sum() % 2), [2] * 10) is None


def test_the_structure_is_the_largest_parts():
    def function(x):
        return float(3 * x[0] * x[4] * x[7] + 2 * (x[4] == x[5]) + x[9])

    groups, edges = structure_of(with_learner(function, [3] * 10).model)
    assert sorted(group.tolist() for group in groups) == [[0, 4, 7], [4, 5]]
    assert edges.tolist() == [[0, 4], [0, 7], [4, 5], [4, 7]]


def solved(rounds):
    def use(search, learner):
        solver = Solver(search, graph_of(search.alphabet, *live_terms(learner.model)))
        for _ in range(rounds):
            solver.search_on()
        assert solver.gain == gain_of(solver.graph, solver.best)
        return learner.string_at(solver.best), solver.exact

    return use


def highest(function):
    grid = np.indices(function.alphabet, sparse=True)
    parts = zip(function.scopes, function.tables, strict=True)
    return sum(table[tuple(grid[position] for position in scope)] for scope, table in parts).max()


@pytest.mark.parametrize("seed", range(6))
def test_elimination_is_exact_on_a_thin_graph(seed):
    function = Tables([2, 3, 1, 4] * 3, 8, 3, seed)
    best, exact = with_learner(function, function.alphabet, solved(1))
    assert exact
    assert function(best) == pytest.approx(highest(function))


@pytest.mark.parametrize("alphabet", [[2] * 18, [3] * 11])
def test_the_search_solves_a_dense_model(alphabet):
    function = Tables(alphabet, 200, 2, seed=7)
    best, exact = with_learner(function, alphabet, solved(40), paths=40)
    assert not exact
    assert function(best) == pytest.approx(highest(function))

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edatui
from edatui.algorithms import cga
from edatui.algorithms.sga import Mating
from edatui.core.space.layout import Layout
from edatui.evaluator.evaluator import Evaluator
from edatui.numerics.frequencies import uniform_frequencies


def contest(vector, winner, loser):
    vector.pair[:], vector.pair_scores[:] = (loser, winner), (0.0, 1.0)
    cga.learn(vector)
    return cga.probabilities(vector)


def test_the_worked_example_moves_three_positions_by_an_eighth():
    vector = cga.new_vector(np.full((4, 2), 0.5), 8)
    assert contest(vector, [0, 1, 1, 1], [1, 1, 0, 0])[:, 1].tolist() == [
        3 / 8,
        4 / 8,
        5 / 8,
        5 / 8,
    ]


@given(st.lists(st.integers(1, 6), min_size=1, max_size=8), st.integers(2, 40), st.integers(0, 99))
def test_the_vector_follows_the_rule_on_any_alphabet(sizes, population, seed):
    alphabet, rng = np.array([2, *sizes]), np.random.default_rng(seed)
    vector, rows = (
        cga.new_vector(uniform_frequencies(alphabet), population),
        np.arange(alphabet.size),
    )
    expected = (np.arange(alphabet.max()) < alphabet[:, None]) / alphabet[:, None]
    for winner, loser in rng.integers(0, alphabet, (30, 2, alphabet.size)):
        moved = np.minimum(expected[rows, loser], 1 / population)
        expected[rows, loser] -= moved
        expected[rows, winner] += moved
        assert np.allclose(contest(vector, winner, loser), expected, atol=1e-6)


def test_the_compact_ga_needs_no_more_memory_for_a_larger_population():
    def peak(population):
        tracemalloc.start()
        edatui.run("onemax:n=2000", algorithm=f"cga:population={population}", budget=3000, seed=1)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(100)
    assert peak(100_000_000) < 1.1 * peak(100) < 2_000_000


@pytest.mark.parametrize("algorithm", ["cga", "sga"])
@pytest.mark.parametrize("problem", ["onemax:n=100", "nk:n=20,k=0,alphabet=4"])
def test_each_solves_a_linear_problem_at_its_defaults(algorithm, problem):
    assert edatui.run(problem, algorithm=algorithm, budget=1_000_000, seed=1).stop == "target"


@pytest.mark.parametrize("population", [16, 32, 64])
def test_the_two_reach_about_equal_quality_at_equal_population(population):
    def quality(name):
        spec = f"{name}:population={population}"
        runs = [edatui.run("onemax:n=100", algorithm=spec, budget=10**6, seed=s) for s in range(20)]
        assert {run.stop for run in runs} <= {"converged", "target"}
        return np.mean([run.value for run in runs])

    assert quality("cga") == pytest.approx(quality("sga"), abs=5 if population == 16 else 2)


def mate(strings, alphabet, crossover, mutation):
    search = edatui.Search(Evaluator(Layout.plain(alphabet), 1.0, False).door, alphabet, 1)
    mating = Mating(strings, np.ones(len(strings)), alphabet.max(), crossover, mutation)
    return mating.sample(len(strings), search)


def test_crossover_swaps_half_the_positions_and_keeps_each_symbol():
    parents = np.repeat(np.array([[1], [2]], np.int8), 10_001, axis=1)
    children = mate(parents, np.full(10_001, 3), 1.0, 0.0)
    assert (children.sum(axis=0) == 3).all()
    assert (children[0] == 1).mean() == pytest.approx(0.5, abs=0.02)
    assert sorted(mate(parents, np.full(10_001, 3), 0.0, 0.0).tolist()) == parents.tolist()


@pytest.mark.parametrize("rate", [0.02, 0.5, 1.0])
def test_mutation_changes_its_share_of_positions_to_any_other_symbol(rate):
    children = mate(np.zeros((20_000, 3), np.int8), np.array([1, 2, 4]), 1.0, rate)
    shares = [np.bincount(column, minlength=4) / len(children) for column in children.T]
    expected = [[1, 0, 0, 0], [1 - rate, rate, 0, 0], [1 - rate, *[rate / 3] * 3]]
    assert np.allclose(shares, expected, atol=0.015)

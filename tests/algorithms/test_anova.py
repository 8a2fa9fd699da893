import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edatui
from edatui.algorithms.anova import Anova, optimum_of
from edatui.core.door import DOOR, new_record
from edatui.models.effects import Effects, contrasts, fit_effects, strongest_tree
from edatui.models.terms.factor_graph import gain_of
from edatui.numerics.frequencies import uniform_frequencies


def predict(effects, x):
    value = effects.mean + effects.single[np.arange(len(x)), x].sum()
    pairs = itertools.combinations(range(len(x)), 2) if effects.pairs is not None else ()
    return value + sum(effects.pairs[i, x[i], j, x[j]] for i, j in pairs)


def search_over(alphabet):
    return edatui.Search(new_record(DOOR)[0], np.array(alphabet), seed=1)


def all_strings(alphabet):
    return np.array(list(itertools.product(*map(range, alphabet))), np.int8)


def test_it_recovers_the_coefficients_of_a_random_quadratic():
    rng, n = np.random.default_rng(1), 20
    linear, quadratic = rng.normal(size=n), np.triu(rng.normal(size=(n, n)), 1)
    strings = rng.integers(0, 2, (500, n), np.int8)
    spins = 2.0 * strings - 1
    values = 3 + spins @ linear + ((spins @ quadratic) * spins).sum(axis=1)
    effects = fit_effects(strings, values, np.full((n, 2), 0.5), ~np.eye(n, dtype=bool))
    assert effects.mean == pytest.approx(3, abs=1e-5)
    assert np.allclose(effects.single, np.outer(linear, [-1, 1]), atol=1e-5)
    assert np.allclose(effects.pairs[:, 1, :, 1], quadratic + quadratic.T, atol=1e-5)
    assert np.allclose(effects.pairs[:, 0, :, 1], -quadratic - quadratic.T, atol=1e-5)


@given(st.lists(st.integers(1, 4), max_size=3), st.booleans(), st.integers(0, 99))
def test_on_any_function_it_predicts_as_numpys_least_squares(sizes, with_pairs, seed):
    alphabet, rng = np.array([2, *sizes]), np.random.default_rng(seed)
    strings = rng.integers(0, alphabet, (200, alphabet.size)).astype(np.int8)
    values, n = rng.normal(size=200), alphabet.size
    columns = [strings[:, i] == s for i in range(n) for s in range(alphabet[i])]
    columns += [a & b for a, b in itertools.combinations(columns, 2)] * with_pairs
    design = np.array(columns, float).T
    linked = ~np.eye(n, dtype=bool) if with_pairs else None
    effects = fit_effects(strings, values, uniform_frequencies(alphabet), linked)
    expected = design @ np.linalg.lstsq(design, values)[0]
    assert np.allclose([predict(effects, x) for x in strings], expected, atol=1e-5)


def test_contrasts_are_orthonormal_under_their_distribution():
    table = np.array([[0.1, 0.2, 0.3, 0.4]])
    basis = np.vstack([np.ones(4), contrasts(table)[0]])
    assert np.allclose(basis * table @ basis.T, np.eye(4))


@pytest.mark.parametrize("seed", range(5))
def test_the_tree_and_its_optimum_equal_those_of_brute_force(seed):
    rng, n = np.random.default_rng(seed), 6
    edges = [(int(rng.integers(child)), child) for child in range(1, n)]
    pairs = np.zeros((n, 3, n, 3))
    for i, j in edges:
        pairs[i, :, j] = rng.normal(size=(3, 3))
    effects = Effects(0.0, rng.normal(size=(n, 3)), pairs + pairs.transpose(2, 3, 0, 1))
    tree = strongest_tree(effects.strengths())
    assert sorted(map(sorted, tree.tolist())) == sorted(map(list, edges))
    best = max(all_strings([3] * n), key=lambda x: predict(effects, x))
    assert optimum_of(effects, search_over([3] * n)).tolist() == best.tolist()


def test_a_tree_is_solved_exactly_on_the_largest_alphabet():
    rng, pairs = np.random.default_rng(0), np.zeros((3, 127, 3, 127))
    pairs[0, :, 1], pairs[1, :, 2] = left, right = rng.normal(size=(2, 127, 127))
    effects = Effects(0.0, np.zeros((3, 127)), pairs + pairs.transpose(2, 3, 0, 1))
    best = optimum_of(effects, search_over([127] * 3))
    assert predict(effects, best) == pytest.approx((left[:, :, None] + right).max())


@given(st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(0, 99))
def test_its_terms_are_the_same_function(sizes, seed):
    alphabet, rng = np.array([2, *sizes]), np.random.default_rng(seed)
    strings, linked = all_strings(alphabet), ~np.eye(alphabet.size, dtype=bool)
    table = uniform_frequencies(alphabet)
    effects = fit_effects(strings, rng.normal(size=len(strings)), table, linked)
    reference = rng.choice(strings)
    graph = effects.as_terms(reference, alphabet)
    gains = [gain_of(graph, (x - reference) % alphabet) for x in strings]
    assert np.allclose(gains, [predict(effects, x) - predict(effects, reference) for x in strings])


def test_one_sample_and_one_more_evaluation_solve_a_dense_quadratic():
    matrix = np.random.default_rng(3).normal(size=(14, 14))
    everything = all_strings([2] * 14).astype(float)
    result = edatui.maximize(
        lambda x: x @ matrix @ x, 14, algorithm="anova:order=2,population=200", budget=999, seed=1
    )
    assert result.value == pytest.approx(((everything @ matrix) * everything).sum(axis=1).max())
    assert result.stop == "converged"
    assert result.evaluations <= 203


@pytest.mark.parametrize(
    ("problem", "algorithm"),
    [
        ("onemax:n=100", "anova"),
        ("nk:n=30,k=0,alphabet=4", "anova"),
        ("nk:n=30,k=1,shuffle=true", "anova:order=2"),
        ("nk:n=30,k=1,shuffle=true", "anova:tree=true"),
        ("nk:n=10,k=1,alphabet=3", "anova:order=2"),
    ],
)
def test_it_solves_its_class_at_its_defaults(problem, algorithm):
    assert edatui.run(problem, algorithm=algorithm, budget=1_000_000, seed=1).stop == "target"


def test_rounds_solve_what_one_small_sample_cannot():
    def stop(rounds):
        spec = f"anova:population=60,rounds={rounds}"
        return edatui.run("onemax:n=100", algorithm=spec, budget=10_000, seed=1).stop

    assert (stop(1), stop(30)) == ("converged", "target")


def test_its_view_shows_the_true_pairs(tmp_path):
    path = tmp_path / "a.eda"
    edatui.run("nk:n=12,k=1", algorithm="anova:tree=true,population=300", seed=1, session=path)
    edges = edatui.load(path).best_frame.picture.edges
    assert sorted(map(sorted, edges.tolist())) == [[i, i + 1] for i in range(11)]


def test_a_tree_model_has_no_other_pairs():
    search = search_over([2] * 8)
    strings, table = search.random_strings(100), np.full((8, 2), 0.5)
    effects, tree = Anova(tree=True).fit(search, strings, search.rng.random(100), table)
    assert np.argwhere(np.triu(effects.strengths())).tolist() == sorted(map(sorted, tree.tolist()))


def test_a_tree_of_order_one_is_refused():
    with pytest.raises(edatui.InputError, match="order=1 has none"):
        edatui.run("onemax", algorithm="anova:order=1,tree=true")

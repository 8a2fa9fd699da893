"""The term learner under failures, noise, a monotone function and workers."""

import math
import statistics
import zlib

import numpy as np
import pytest

import edatui
from edatui.models.terms.link import linked_all
from edatui.models.terms.link_fit import fit_link, unexplained_share
from tests.algorithms.functions import traps

LEARNER = "auto:methods=[climb,terms,p3]"
N = 48
_ORDER = np.random.default_rng(0).permutation(N)
_TABLES = np.random.default_rng(1).normal(size=(N - 2, 8))


def chain(x):
    bits = x[_ORDER]
    return _TABLES[np.arange(N - 2), 4 * bits[:-2] + 2 * bits[1:-1] + bits[2:]].sum()


def best_of_chain():
    best = np.zeros(4)
    for table in _TABLES:
        best = (best.repeat(2) + table).reshape(2, 4).max(axis=0)
    return best.max()


SUMS = {"traps": (lambda x: traps(x[_ORDER]), N), "chain": (chain, best_of_chain())}


def rounds(name, rough=lambda x, value, rng: value, batch=1):
    """The median rounds of so many calls until the optimum is asked for, which never fails."""
    function, optimum = SUMS[name]

    def count(seed):
        sizes, rng = [], np.random.default_rng(seed)

        def measured(rows):
            sizes.append(len(rows))
            values = [function(x) for x in rows]
            if max(values) > optimum - 1e-9:
                raise StopIteration
            return [rough(x, value, rng) for x, value in zip(rows, values, strict=True)]

        settings = {"algorithm": LEARNER, "vectorized": True, "batch": batch, "budget": 4000}
        with pytest.raises(edatui.EdatuiError, match="StopIteration"):
            edatui.maximize(measured, N, seed=seed, **settings)
        return sum(math.ceil(size / batch) for size in sizes)

    return statistics.median(map(count, range(3)))


@pytest.fixture(scope="module", params=SUMS)
def clean(request):
    return request.param, rounds(request.param)


ROUGHNESS = {
    "by hash": lambda x, value, rng: value if zlib.crc32(x.tobytes()) % 20 else np.nan,
    "by chance": lambda x, value, rng: value if rng.random() > 0.05 else np.nan,
    "faint noise": lambda x, value, rng: rng.normal(value, 0.001),
    "slight noise": lambda x, value, rng: rng.normal(value, 0.03),
    "exp": lambda x, value, rng: np.exp(value),
    "erf": lambda x, value, rng: math.erf(value / 40),
}


@pytest.mark.parametrize("kind", ROUGHNESS)
def test_roughness_at_most_doubles_the_calls(clean, kind):
    name, calls = clean
    assert rounds(name, ROUGHNESS[kind]) <= 2 * calls


def test_eight_workers_cut_the_rounds_even_on_so_few_positions(clean):
    name, calls = clean
    assert rounds(name, batch=8) <= calls / 3.5


def test_it_finds_the_best_string_that_does_not_fail():
    # Two of the traps cannot both be solved, and the next best has one of them at its zeros.
    def function(x):
        return np.nan if x[0] == x[7] == 1 else traps(x)

    assert edatui.maximize(function, N, algorithm=LEARNER, seed=1, budget=1000).value == N - 1


def test_it_steps_back_from_loud_noise_at_once():
    rng = np.random.default_rng(0)
    result = edatui.maximize(
        lambda x: rng.normal(chain(x), 1), N, algorithm=LEARNER, noisy=True, seed=1, budget=1500
    )
    assert 0 < sum(trial["method"] == "terms" for trial in result.trials) <= 40


@pytest.mark.parametrize(
    "warp",
    [
        lambda s: np.exp(3 * s),
        lambda s: -np.exp(-s),
        lambda s: np.log(s + 4),
        lambda s: s**3,
        lambda s: s + s**3,
        np.tanh,
        np.arctan,
    ],
)
def test_a_link_undoes_a_function_though_some_equations_are_false(warp):
    rng = np.random.default_rng(0)
    starts, effects = rng.uniform(-2, 2, (2, 120)), rng.uniform(0.1, 0.3, 120)
    others = effects + rng.normal(0, 0.1, 120) * (rng.random(120) < 0.2)
    sums = np.column_stack((starts[0], starts[0] + effects, starts[1], starts[1] + others))
    gaps = np.diff(linked_all(fit_link(warp(sums)).link, warp(np.linspace(-1.9, 2, 30))))
    assert gaps == pytest.approx(abs(gaps.mean()), rel=1e-3)


@pytest.mark.filterwarnings("error")
def test_random_scores_with_ties_suggest_no_link():
    assert unexplained_share(np.random.default_rng(0).integers(0, 6, (90, 4)).astype(float)) > 0.5

"""`archive=true` against a plain list of all strings."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import edatui
from edatui.algorithms import archive
from edatui.algorithms.archive import Archive
from edatui.core.door import DOOR, new_record
from edatui.selection.boltzmann import Boltzmann
from edatui.selection.truncation import Truncation
from tests.support import SELECTIONS


def selections(scheme, size, generations, seed=0):
    """After each random sample: what the archive selects, and all strings and scores so far."""
    search = edatui.Search(new_record(DOOR)[0], np.full(12, 2), seed, scheme)
    strings, scores = (
        search.random_strings(size * generations),
        search.rng.random(size * generations),
    )
    kept = Archive(search, size)
    for end in range(size, len(strings) + 1, size):
        new = strings[end - size : end], scores[end - size : end]
        yield kept.select(new), strings[:end], scores[:end]


def counting(scheme, counts):
    class Counting(edatui.Selection):
        def weights(self, values, rng):
            counts.append(values.size)
            return scheme.weights(values, rng)

    return Counting()


@given(st.integers(1, 10), st.sampled_from([0.25, 0.5, 1.0]), st.integers(0, 99))
def test_truncation_takes_the_best_of_all_strings(quarter, fraction, seed):
    size = 4 * quarter
    steps = selections(Truncation(fraction=fraction), size, 12, seed)
    for (chosen, _, weights), strings, scores in steps:
        best = np.argsort(-scores)[: int(fraction * size)]
        assert np.array_equal(chosen[weights > 0], strings[best])
        assert weights[weights > 0] == pytest.approx(1 / best.size)


def test_weights_are_the_schemes_own():
    for (_, chosen, weights), _, scores in selections(Boltzmann(beta=30), 8, 20):
        best = np.sort(scores)[::-1][:8]
        assert np.array_equal(chosen, best)
        assert weights == pytest.approx(np.exp(30 * best) / np.exp(30 * best).sum())


def test_a_long_run_selects_the_same_for_no_more_work_a_generation():
    counts = []
    for (_, chosen, _), _, scores in selections(counting(Truncation(), counts), 100, 1000):
        if len(scores) % 3700 == 0:
            assert np.array_equal(chosen[:50], np.sort(scores)[::-1][:50])
    assert max(counts) > 90_000
    assert np.mean(counts[500:]) < 20 * 100


def test_at_the_memory_limit_the_worst_are_forgotten(monkeypatch):
    monkeypatch.setattr(archive, "MOST_GROWTH", 10_000)
    counts = []
    for (_, chosen, _), _, scores in selections(counting(Truncation(), counts), 10, 50):
        assert np.array_equal(chosen[:5], np.sort(scores)[::-1][:5])
    assert max(counts) == 80


def test_a_run_shows_the_scheme_every_string():
    counts, algorithm = [], "umda:population=10,archive=true,margins=true"
    scheme = counting(Truncation(), counts)
    edatui.run("onemax:n=200", algorithm=algorithm, selection=scheme, budget=300, seed=1)
    assert counts == list(range(10, 301, 10))


@pytest.mark.parametrize("scheme", SELECTIONS)
def test_it_does_not_stall_under_any_scheme(scheme):
    algorithm = "umda:population=100,archive=true"
    result = edatui.run("onemax:n=60", algorithm=algorithm, selection=scheme, budget=2500, seed=1)
    assert result.stop == "target"

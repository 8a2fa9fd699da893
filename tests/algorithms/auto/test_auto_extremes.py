"""Runs at the edges of what `auto` is given: they must end, and without a warning."""

from types import SimpleNamespace

import numpy as np
import pytest

import edatui
from edatui.algorithms.auto.incumbent import Incumbent

pytestmark = pytest.mark.filterwarnings("error")


def test_annealing_alone_ends_once_it_recalls_all_its_moves():
    result = edatui.maximize(
        np.sum,
        8,
        constraint=lambda x: abs(x.sum() - 3),
        algorithm="auto:methods=annealing",
        budget=2000,
        time=60,
        seed=1,
    )
    assert (result.stop, result.value) == ("converged", 3)


def test_the_smallest_floats_are_annealed_without_overflow():
    def function(x):
        return 1e-320 * (x[1:] != x[:-1]).sum()

    result = edatui.maximize(function, 20, algorithm="auto:methods=[terms,p3]", budget=1500, seed=1)
    assert result.value == 19e-320


def test_a_close_race_ends_with_the_run():
    # The held string's first draws, and then one of a rival that is barely ahead.
    draws, waits = iter([0.0, 2.0, 0.0, 2.0, 1.1]), iter(range(10))

    def evaluate(strings):
        scores = np.array([next(draws) for _ in strings])
        search.stopped = scores[-1] == 1.1
        return scores

    strings = np.eye(2, dtype=np.int8)
    search = SimpleNamespace(n=2, noisy=True, stopped=False, initial=strings, evaluate=evaluate)
    search.finish_pending = waits.__next__
    incumbent = Incumbent(search)
    assert incumbent.offer(strings[0], 1.0)
    assert not incumbent.offer(strings[1], 5.0)

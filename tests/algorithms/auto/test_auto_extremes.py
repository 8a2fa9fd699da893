"""Runs at the edges of what `auto` is given: they must end, and without a warning."""

import numpy as np
import pytest

import edatui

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

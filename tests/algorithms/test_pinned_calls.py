"""Each algorithm's calls for one seed, so that no change of its path goes unnoticed."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest

import edatui
from tests.support import ALGORITHMS, Logged, optimise

PINNED = json.loads(Path(__file__).with_name("pinned_calls.json").read_text())
TABLES = np.random.default_rng(0).integers(0, 1000, (24, 8))


def windows(x):
    return int(TABLES[np.arange(24), 4 * x + 2 * np.roll(x, -1) + np.roll(x, -2)].sum())


def path_of(algorithm):
    """A checksum of the first strings asked of a function, and a compiled run's outcome."""
    f = Logged(windows)
    optimise(f, 24, algorithm, budget=400)
    distinct = np.array(list(dict.fromkeys(f.strings))[:350], np.int8)
    budget = 200 if algorithm == "surrogate" else 3000
    compiled = edatui.run("trap:n=40,k=4", algorithm=algorithm, seed=1, budget=budget)
    return [zlib.crc32(distinct), compiled.value, compiled.best_at, compiled.evaluations]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_calls_are_the_pinned_ones(algorithm):
    assert path_of(algorithm) == PINNED[algorithm]

import functools
import sys

import numpy as np
import pytest

import edatui
from edatui.registry.discovery import load_file
from edatui.workers.file_function import FileFunction
from edatui.workers.pools import start_workers

NOISY = """
import random
import numpy as np
import noise_model

np.random.seed(3)
random.seed(4)
rng, legacy, plain = np.random.default_rng(1), np.random.RandomState(1), random.Random(1)
DATA = rng.random(), legacy.normal(), plain.random(), np.random.normal(), random.random()

class Simulator:
    def __init__(self):
        self.rng = np.random.Generator(np.random.Philox(1))

simulator = Simulator()

def f(_):
    own = rng.random(), legacy.normal(), plain.random(), np.random.normal(), random.random()
    return DATA, (*own, simulator.rng.random(), noise_model.rng.random())
"""

LAZY = {
    "global": """
DATA = None
def load():
    return rng.random()
def f(_):
    global DATA
    if DATA is None:
        DATA = load()
    return DATA, noise.random()
""",
    "cache": """
@functools.cache
def load():
    return rng.random()
def f(_):
    return load(), noise.random()
""",
    "replayed": """
def f(_):
    return copy.deepcopy(rng).random(), noise.random()
""",
}


def calls_in_two_workers(task, scheduler=None):
    """Five calls in one worker and five in another."""
    outcomes = []
    for _ in range(2):
        with start_workers(task, 1, scheduler) as workers:
            outcomes += [workers.perform(None) for _ in range(5)]
    return outcomes


@pytest.fixture
def from_file(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))

    def load(source):
        (path := tmp_path / "objective.py").write_text(source)
        return FileFunction(path, path.read_bytes(), "f", load_file(path).f)

    return load


def test_workers_share_the_data_and_no_draw(where, from_file, tmp_path):
    (tmp_path / "noise_model.py").write_text("import numpy\nrng = numpy.random.default_rng(2)")
    task = from_file(NOISY)
    data, draws = zip(*calls_in_two_workers(task, where), strict=True)
    assert set(data) == {task(None)[0]}
    assert len(np.unique(draws)) == 70


def test_a_closure_s_generator_is_not_copied_into_each_worker():
    rng = np.random.default_rng(1)
    assert len(set(calls_in_two_workers(lambda _: rng.random()))) == 10


@pytest.mark.parametrize("kind", LAZY)
def test_data_drawn_on_first_use_are_the_same_in_all_workers(kind, from_file):
    head = "import copy, functools, numpy\nrng, noise = map(numpy.random.default_rng, (1, 2))"
    data, draws = zip(*calls_in_two_workers(from_file(head + LAZY[kind])), strict=True)
    assert set(data) == {np.random.default_rng(1).random()}
    assert len(set(draws)) >= 9


def test_a_cached_function_travels_unless_its_draws_would_be_lost():
    rng = np.random.default_rng(1)

    @functools.cache
    def data(depth):
        return data(depth - 1) if depth else rng.random()

    assert set(calls_in_two_workers(lambda _: data(2))) == {data(2)}
    with pytest.raises(edatui.InputError, match="data has cached draws"):
        start_workers(lambda _: data(2), 1, None)

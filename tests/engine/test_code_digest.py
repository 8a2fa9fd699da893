import functools
import itertools
import subprocess
import sys
import time

import numpy as np
import pytest

from edatui.engine.code_digest import code_digest
from edatui.registry.discovery import load_file
from edatui.workers.command import Command
from edatui.workers.file_function import FileFunction
from tests.support import ENVIRONMENT, Logged

HELPERS = """
BONUS = 11
LIMIT = 12
def bonus(x):
    return BONUS * x[0]
def unrelated():
    return 90
"""

SOURCE = """
import dataclasses, functools, os, sys, tempfile, time
import numpy as np
import digest_helpers
from digest_helpers import LIMIT

BASE = 13
WEIGHT = BASE * 2
TABLE = np.arange(14)
PID, START = os.getpid(), time.perf_counter()
FOLDER = tempfile.mktemp()
LABEL = os.environ.get("LABEL", "") + str(sys.argv)
UNUSED = 91
CALLS = 0
LOG, rng, model = [], np.random.default_rng(), None

@functools.cache
def cached(k):
    return k + 15

@dataclasses.dataclass
class Part:
    SCALE = 16
    calls = 0
    def __post_init__(self):
        self.lazy = None
    def __call__(self, x):
        self.calls += 1
        Part.calls += 1
        self.lazy = cached
        return self.inner(x) * self.SCALE
    def inner(self, x):
        return x[1] + 17
    def plot(self):
        return 92

def make(factor):
    count, born = 0, time.perf_counter()
    def scaled(x):
        nonlocal count
        count += 1
        return factor * x[2] + 0 * born
    return scaled

part, scaled = Part(), make(18)
second = lambda x: x[0] + 19; other = lambda x: 94

def f(x, offset=20, *, stamp=time.perf_counter()):
    # A comment.
    global CALLS, model
    CALLS += 1
    model = model or Part()
    LOG.append((PID, START, FOLDER, LABEL, rng.random(), x[0] in {"a", "b", "c"}))
    total = digest_helpers.bonus(x) + LIMIT + WEIGHT + TABLE[3] + cached(1) + part(x)
    return total + scaled(x) + second(x) + offset + 21
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    folders = (tmp_path / str(number) for number in itertools.count())

    def load(old="", new=""):
        (folder := next(folders)).mkdir()
        (folder / "helpers.py").write_text(HELPERS.replace(old, new))
        monkeypatch.setitem(sys.modules, "digest_helpers", load_file(folder / "helpers.py"))
        (folder / "objective.py").write_text(SOURCE.replace(old, new))
        return load_file(folder / "objective.py").f

    return load


@pytest.mark.parametrize("number", range(11, 22))
def test_an_edit_of_anything_reached_is_seen(number, load):
    assert code_digest(load()) != code_digest(load(str(number), "7"))


@pytest.mark.parametrize(
    "edit",
    [
        ("90", "7"),
        ("91", "7"),
        ("92", "7"),
        ("94", "7"),
        ("# A comment.", '"""A docstring."""\n\n    # Another comment.'),
        ("\nBASE", "\n\n\nBASE"),
        ("def inner(self, x):", "def inner(self, x: list) -> int:"),
    ],
)
def test_other_edits_are_not(edit, load):
    assert code_digest(load()) == code_digest(load(*edit))


def test_state_is_left_out(load):
    logged = Logged(load())
    before = code_digest(logged)
    logged(np.ones(5))
    assert code_digest(logged) == before != code_digest(Logged(load("21", "7")))


def test_it_is_the_same_in_another_process(load, tmp_path):
    (tmp_path / "digest_helpers.py").write_text(HELPERS)
    ending = "from edatui.engine.code_digest import code_digest\nprint(code_digest(f))"
    (tmp_path / "script.py").write_text(SOURCE + ending)
    words, environment = [sys.executable, tmp_path / "script.py"], ENVIRONMENT | {"LABEL": "x"}
    assert subprocess.check_output(words, env=environment, text=True).strip() == code_digest(load())


def test_each_kind_of_callable_is_told_from_its_edited_self(tmp_path):
    import numba

    def times(x, factor):
        return factor * x

    def closure(factor):
        inner = {2: lambda x: 2 * x, 3: lambda x: 3 * x}[factor]
        return wrapping(inner)

    def wrapping(inner):
        return lambda x: inner(x)

    def typed_in(factor):
        exec(f"K = {factor}\ndef f(x): return K * x", names := {})
        return names["f"]

    def in_file(factor):
        (path := tmp_path / "in_file.py").write_text(f"def f(x): return {factor} * x")
        return FileFunction(path, path.read_bytes(), "f", load_file(path).f)

    for make in (
        closure,
        typed_in,
        in_file,
        lambda factor: functools.partial(times, factor=closure(factor)),
        lambda factor: Logged(closure(factor)).__call__,
        lambda factor: numba.njit(closure(factor)),
        lambda factor: Command(f"echo {factor}", 2),
        lambda factor: {2: np.sum, 3: np.prod}[factor],
        lambda factor: {2: lambda x: x + 1, 3: lambda x: x - 1}[factor],
    ):
        assert code_digest(make(2)) == code_digest(make(2)) != code_digest(make(3))


def test_a_factory_s_arguments_are_data_and_not_code():
    def make(pause):
        return lambda x: time.sleep(pause) or x

    assert code_digest(make(0)) == code_digest(make(9))
    assert code_digest(functools.partial(make, 0)) == code_digest(functools.partial(make, 9))


def test_code_without_source_ignores_its_layout():
    def digest(text):
        exec(text, names := {})
        return code_digest(names["f"])

    plain = "def f(x):\n if x: return 1\n return 2"
    assert digest(plain) == digest('\n\ndef f(x):\n "Doc."\n if x:\n  return 1\n\n return 2')
    assert digest(plain) != digest(plain.replace("if x", "if not x"))

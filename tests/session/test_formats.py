"""A session of each released format must open, whole, for ever."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

import edatui
from edatui.session.schema import FORMAT_VERSION
from tests.support import ENVIRONMENT

CALLS = []
FRAMES = {1: 51, 2: 44}


def alternations(x):
    CALLS.append(tuple(x.tolist()))
    return int((x[1:] != x[:-1]).sum())


def sample(version, folder):
    return shutil.copy(Path(__file__).with_name(f"format-{version}.eda"), folder)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_format_opens(version, tmp_path):
    session = edatui.load(sample(version, tmp_path))
    result, calls = session.result, session.evaluations
    assert (result.algorithm, result.seed, result.evaluations, result.stop) == (
        "p3",
        1,
        120,
        "budget",
    )
    assert len(calls) == 120 and all(value == alternations(x) for x, value in calls)
    assert result.value == alternations(result.best) == max(call.value for call in calls)
    assert session.improvements[-1] == (result.best_at, result.value)
    assert [frame.probabilities.shape for frame in session.frames] == [(12, 3)] * FRAMES[version]


SETTINGS = {"alphabet": 3, "constraint": lambda x: x.sum() - 8, "budget": 150}


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_reading_changes_nothing(version, tmp_path):
    path = Path(sample(version, tmp_path))
    before = path.read_bytes()
    with edatui.load(path) as session:
        assert [t["value"] for t in session.trials] == [c.value for c in session.evaluations]
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_released_format_resumes_with_all_that_it_paid_for(version, tmp_path):
    path = sample(version, tmp_path)
    with edatui.load(path) as session:
        paid = [(tuple(x), value) for x, value in session.evaluations]
        frames = session.timeline["evaluations"][:-1].tolist()
    del CALLS[:]
    result = edatui.maximize(alternations, 12, resume=path, **SETTINGS)
    assert result.evaluations == 150 == 120 + len(CALLS) - result.extra_calls
    # Three checks of the objective, two for noise, and the best measured twice at the end.
    assert sum(x in dict(paid) for x in CALLS) <= 3 + 2 + 2
    assert result.value >= max(value for _, value in paid)
    with edatui.load(path) as session:
        assert session.store.version == FORMAT_VERSION
        assert [(tuple(x), value) for x, value in session.evaluations[:120]] == paid
        assert set(frames) <= set(session.timeline["evaluations"].tolist())


KILLED_MIGRATION = """
import os, sys, edatui
from edatui.session.store import Store

rows = Store.rows

def dying(store, query, *parameters):
    found = rows(store, query, *parameters)
    if query.startswith(sys.argv[2]):
        # Pages that were changed reach the file first, as they would in a large session.
        store.connection.execute("PRAGMA cache_size = 0")
        store.connection.execute("INSERT INTO run VALUES ('filler', zeroblob(200000))")
        os._exit(9)
    return found

Store.rows = dying
f = lambda x: int((x[1:] != x[:-1]).sum())
edatui.maximize(f, 12, alphabet=3, constraint=lambda x: x.sum() - 8, resume=sys.argv[1])
"""


@pytest.mark.parametrize("after", ["INSERT INTO trials", "PRAGMA user_version = 2"])
def test_a_killed_migration_loses_nothing(after, tmp_path):
    path = sample(1, tmp_path)
    words = [sys.executable, "-c", KILLED_MIGRATION, path, after]
    assert subprocess.run(words, env=ENVIRONMENT).returncode == 9
    with edatui.load(path) as session:
        assert (session.store.version, len(session.evaluations)) == (1, 120)
    assert edatui.maximize(alternations, 12, resume=path, **SETTINGS).evaluations == 150


def test_a_study_folder_of_format_1_opens_and_goes_on(tmp_path):
    """It holds all 3 runs of p3, and none of umda's."""
    shutil.copy(Path(__file__).with_name("format-1-study.sqlite"), tmp_path / "study.sqlite")
    stored = stored_runs(tmp_path)
    result = edatui.study("trap:n=20,k=4", ["p3", "umda"], seeds=3, budget=2000, output=tmp_path)
    assert result.complete and len(stored) == 3
    assert stored_runs(tmp_path)[:3] == stored and len(stored_runs(tmp_path)) == 6


def stored_runs(folder):
    with contextlib.closing(sqlite3.connect(folder / "study.sqlite")) as database:
        return database.execute("SELECT * FROM runs").fetchall()

"""`edatui study` in real processes: with workers, on a cluster, and under signals."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

import edatui
from tests.support import ENVIRONMENT, all_ended, command, start, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")

# While the file `trap` exists, the first process to make 1,500 calls takes it and hangs.
OBJECTIVE = """
import os, time

HERE, calls = os.path.dirname(__file__), [0]

def ones(x):
    calls[0] += 1
    if calls[0] == 1500:
        try:
            os.rename(f"{HERE}/trap", f"{HERE}/stuck-{os.getpid()}")
            time.sleep(600)
        except FileNotFoundError:
            pass
    return float(x.sum())
"""
STUDY = "study f.py:ones --maximize --sizes 24,30 --target 24 -a umda -a random --bisect --seeds 5"
STUDY = [*STUDY.split(), "--budget", 600, "--json"]


def figures(output):
    report = json.loads(output)
    return [cell | {"median_seconds": 0} for cell in report["cells"]], report["comparisons"]


@pytest.fixture(scope="module")
def expected():
    def ones(x):
        return float(x.sum())

    ones.__name__ = "f.py:ones"
    settings = {"sizes": [24, 30], "target": 24, "bisect": True, "seeds": 5, "budget": 600}
    return figures(
        edatui.study(edatui.Objective(ones, 1), ["umda", "random"], **settings).to_json()
    )


@pytest.fixture
def stuck(tmp_path):
    """Waits for a process to hang in the objective, and gives it."""
    (tmp_path / "f.py").write_text(OBJECTIVE)
    (tmp_path / "trap").touch()

    def wait():
        wait_until(lambda: any(tmp_path.glob("stuck-*")))
        return psutil.Process(int(next(tmp_path.glob("stuck-*")).name.removeprefix("stuck-")))

    return wait


@pytest.fixture
def scheduler(tmp_path):
    pytest.importorskip("distributed")
    details = tmp_path / "scheduler.json"
    with contextlib.ExitStack() as stack:

        def launch(*words):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            words = [sys.executable, "-m", "dask", *words, *local, "--scheduler-file", details]
            process = subprocess.Popen(words, env=ENVIRONMENT, stderr=subprocess.DEVNULL)
            stack.enter_context(process)
            stack.callback(process.kill)

        launch("scheduler", "--port", "0")
        for _ in range(2):
            launch("worker", "--nthreads", "1", "--no-nanny")
        wait_until(lambda: details.exists() and details.read_text().endswith("}"))
        yield json.loads(details.read_text())["address"]


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_worker_killed_midway_changes_no_figure(tmp_path, stuck, expected, request, on_cluster):
    where = (
        ["--scheduler", request.getfixturevalue("scheduler")] if on_cluster else ["--workers", 2]
    )
    process = start(*STUDY, *where, cwd=tmp_path)
    stuck().send_signal(signal.SIGKILL if on_cluster else signal.SIGTERM)
    output, errors = process.communicate(timeout=200)
    assert process.returncode == 0, errors
    assert figures(output) == expected


@pytest.mark.parametrize(("name", "workers"), [("SIGINT", 2), ("SIGKILL", 1)])
def test_the_same_command_continues_after_a_signal(tmp_path, stuck, expected, name, workers):
    process = start(*STUDY, "--output", "out", "--workers", workers, cwd=tmp_path)
    hung = stuck()
    os.killpg(process.pid, getattr(signal, name))
    output, errors = process.communicate(timeout=60)
    if name == "SIGINT":
        assert (process.returncode, json.loads(output)["complete"]) == (130, False)
        assert "Traceback" not in errors
    wait_until(lambda: all_ended([hung]), 30)
    done = command(*STUDY, "--output", "out", cwd=tmp_path)
    assert "already holds" in done.stderr
    assert figures(done.stdout) == expected
    assert {path.suffix for path in (tmp_path / "out" / "plots").iterdir()} == {".pdf", ".png"}


def test_without_json_it_prints_tables(tmp_path):
    done = command("study", "onemax", "-a", "hillclimb", "--sizes", "50,150,500", cwd=tmp_path)
    lines = [line.split() for line in done.stdout.splitlines()]
    assert lines[0][:5] == ["problem", "algorithm", "n", "solved", "median"]
    assert lines[1][:4] == ["onemax", "hillclimb", "50", "11/11"]
    assert "n^1.0" in done.stdout or "n^0.9" in done.stdout
    assert "budget is 2,000,000" in done.stderr

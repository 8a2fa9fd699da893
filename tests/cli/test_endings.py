"""Signals and kills, sent to real processes."""

import json
import os
import signal
import sys

import psutil
import pytest

import edatui
from tests.support import all_ended, command, start, wait_until

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")

# Quick until it has been called 30 times, and then as good as endless.
SLOW = """
import os, time

def fitness(x):
    if os.path.exists("calls") and os.path.getsize("calls") >= 30 and not os.path.exists("quick"):
        open("stuck", "w").close()
        time.sleep(600)
    with open("calls", "a") as calls:
        calls.write(".")
    return float(x @ range(40) % 101)
"""
RUN = (
    "run",
    "slow.py:fitness",
    "-n",
    40,
    "--maximize",
    "-a",
    "umda:population=50",
    "--seed",
    1,
    "--json",
)


def stuck_run(folder, workers):
    (folder / "slow.py").write_text(SLOW)
    process = start(*RUN, "--session", "a.eda", "--workers", workers, cwd=folder)
    wait_until((folder / "stuck").exists)
    return process, psutil.Process(process.pid).children(recursive=True)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_ends_a_slow_run_and_keeps_the_best(tmp_path, name, workers):
    process, children = stuck_run(tmp_path, workers)
    os.killpg(process.pid, getattr(signal, name))
    output, errors = process.communicate(timeout=60)
    result, session = json.loads(output), edatui.load(tmp_path / "a.eda")
    assert (process.returncode, result["stop"]) == (130, "interrupted")
    assert "Traceback" not in errors
    assert (
        result["value"] == session.result.value == max(call.value for call in session.evaluations)
    )
    assert len(session.evaluations) >= (30 if workers == 1 else 2)
    wait_until(lambda: all_ended(children), 30)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_killed_run_resumes_as_if_never_stopped(tmp_path, workers):
    process, children = stuck_run(tmp_path, workers)
    wait_until(
        lambda: len(edatui.load(tmp_path / "a.eda").evaluations) >= (30 if workers == 1 else 2)
    )
    process.kill()
    process.communicate(timeout=60)
    wait_until(lambda: all_ended(children), 30)
    assert edatui.load(tmp_path / "a.eda").result.stop == "interrupted"
    (tmp_path / "quick").touch()
    resumed = json.loads(command(*RUN, "--resume", "a.eda", "--budget", 200, cwd=tmp_path).stdout)
    if workers == 1:
        assert len((tmp_path / "calls").read_text()) == 200 + resumed["extra_calls"] <= 203
    whole = json.loads(command(*RUN, "--budget", 200, cwd=tmp_path).stdout)
    for key in ("value", "best", "best_at", "evaluations", "top", "probabilities"):
        assert resumed[key] == whole[key]


def test_a_signal_ends_a_program_and_its_children(tmp_path):
    program = "touch stuck; sleep 600 | cat"
    process = start("run", "--command", program, "-n", 8, "--maximize", cwd=tmp_path)
    wait_until(
        lambda: (
            len(psutil.Process(process.pid).children(recursive=True)) >= 3
            and (tmp_path / "stuck").exists()
        )
    )
    children = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    process.communicate(timeout=60)
    assert process.returncode == 130
    wait_until(lambda: all_ended(children), 30)


def test_runs_started_together_get_separate_sessions(tmp_path):
    processes = [start("run", "onemax", "--json", cwd=tmp_path) for _ in range(3)]
    results = [json.loads(process.communicate(timeout=200)[0]) for process in processes]
    assert len({result["session"] for result in results}) == 3
    assert all(edatui.load(tmp_path / r["session"]).result.seed == r["seed"] for r in results)

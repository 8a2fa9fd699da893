"""`new`, `ask` and `tell`, and several processes on one session."""

import csv
import json
import os
import subprocess
import sys

import pytest

import edatui
from tests.support import COMMAND, ENVIRONMENT, command, wait_until


@pytest.fixture
def run(tmp_path):
    (tmp_path / "space.toml").write_text('salt = ["NaCl", "KCl"]\nheat = {low = 20, high = 60}\n')

    def run(line, status=0):
        done = command(*line.split(), cwd=tmp_path)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done.stdout + done.stderr

    run("new lab.eda --space space.toml --maximize -a umda")
    return run


def test_a_round_of_work(run, tmp_path):
    plate = tmp_path / "plate.csv"
    assert "exists already" in run("new lab.eda --space space.toml --maximize", 2)
    run("ask lab.eda --count 4 --output plate.csv")
    head, *rows = plate.read_text().splitlines()
    assert head == "id,salt,heat,value"
    plate.write_text(filled := "\n".join([head, rows[0] + "5", rows[1] + "8", *rows[2:]]))
    assert "not told" in run("ask lab.eda --output plate.csv", 2)
    assert "no plate" in run("ask lab.eda --output space.toml", 2)
    assert "2 done, 1 given up, 1 pending" in run("tell lab.eda plate.csv --give-up 3")
    assert "plate-1.csv" in run("ask lab.eda --pending --output plate.csv")
    assert plate.read_text().splitlines() == [head, rows[3]]
    assert (tmp_path / "plate-1.csv").read_text() == filled
    exported = csv.DictReader(run("export lab.eda --to csv --table trials").splitlines())
    assert [row["state"] for row in exported] == ["done", "done", "given up", "pending"]
    assert json.loads(run("export lab.eda --to json"))["result"]["value"] == 8
    assert "1&#160;pending" in run("export lab.eda --to svg").replace(" ", "&#160;")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_failed_write_loses_no_trial(run, tmp_path):
    run("ask lab.eda --output space.toml/plate.csv", 2)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        words = [*COMMAND, "ask", "lab.eda", "--count", "3"]
        done = subprocess.run(
            words, cwd=tmp_path, env=ENVIRONMENT, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 2 and done.stderr.endswith("--pending lists them\n")
    assert [trial.id for trial in edatui.Optimizer(session=tmp_path / "lab.eda").pending] == [
        1,
        2,
        3,
    ]


WORKER = """
import os, edatui

lab = edatui.Optimizer(16, sense="max", seed=1, algorithm="umda", session="lab.eda")
with open(f"{os.getpid()}.log", "w", buffering=1) as log:
    while True:
        for trial in lab.ask(2):
            lab.tell(trial.id, trial.config.sum())
            print(trial.id, file=log)
            os.sched_yield()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="kills by signal")
def test_processes_share_a_session_and_a_kill_loses_nothing_told(tmp_path):
    words = [sys.executable, "-c", WORKER]
    workers = [subprocess.Popen(words, cwd=tmp_path, env=ENVIRONMENT) for _ in range(3)]

    def logs():
        return [log.read_text().split() for log in tmp_path.glob("*.log")]

    try:
        wait_until(lambda: sum(len(log) >= 10 for log in logs()) == 3, 50)
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    told = [int(id) for log in logs() for id in log]
    rows = {row["id"]: row for row in edatui.load(tmp_path / "lab.eda").trials}
    assert len(set(told)) == len(told)
    assert all(rows[id]["value"] == rows[id]["string"].sum() for id in told)
    assert len({row["string"].tobytes() for row in rows.values()}) == len(rows)
    assert edatui.Optimizer(session=tmp_path / "lab.eda").ask()[0].id == len(rows) + 1
